//! What must hold of the edited layers, and of the maps that have colliders.

use super::editing::{Edit, chunk_places};
use super::{LayerKind, MAPS, Tilemaps};
use crate::Capacities;
use crate::invariant::{Checked, require};
use crate::memory::Arena;
use crate::subsystem::Exportable;

impl Exportable for Tilemaps<'_> {
    fn needs(&self, needs: &mut Capacities) {
        self.maps.needs(MAPS, needs);
        needs.editable_chunks = self.chunks.len() as u32;
    }

    fn check(&self, scratch: &Arena<'_>) -> Checked {
        self.maps.check(self.edits.iter().map(|it| it.map).chain(self.solids.iter().map(|it| it.map)), scratch)?;
        let mut next = 0;
        for (index, edit) in self.edits.iter().enumerate() {
            let (map, chunks) = (self.view(edit.map), self.chunks.get(edit.chunks.range()));
            let layer = map
                .layers
                .get(edit.layer as usize)
                .filter(|it| it.kind == LayerKind::TILES && it.bounds[0].cmplt(it.bounds[1]).all());
            let (layer, chunks) = layer.zip(chunks).ok_or("an edited layer is not its map's")?;
            let is_first = Edit::find(&self.edits[..index], edit.map, edit.layer as usize).is_none();
            let covers_it = chunks.iter().map(|it| it.at).eq(chunk_places(layer.bounds));
            require(edit.chunks.first as usize == next && is_first && covers_it, "an edited layer is not its map's")?;
            let mut cells = chunks.iter().flat_map(|it| it.cells.as_flattened());
            require(cells.all(|&cell| map.check_cell(cell).is_ok()), "a cell has a tile that its map lacks")?;
            next += chunks.len();
        }
        require(next == self.chunks.len(), "a chunk has no layer")?;
        let is_sound = |(index, it): (usize, &super::colliders::Record)| {
            it.space().validate(&self.view(it.map)).is_ok()
                && self.solids[..index].iter().all(|other| other.map != it.map)
        };
        require(self.solids.iter().enumerate().all(is_sound), "a map's colliders are out of range")
    }
}
