//! Baking a graph from a tilemap.

use glam::{IVec2, Vec3};

use super::terrain::Terrain;
use super::{Navigation, WalkDef, WalkGraphId};
use crate::Error;
use crate::tilemap::{TileSpace, TilemapView};

impl Navigation<'_> {
    /// Bakes the tiles that are not solid now, of a map that lies flat. Of the walker, only the cell, the radius and
    /// the area count.
    pub fn bake_tilemap(
        &mut self,
        map: &TilemapView<'_>,
        space: &TileSpace,
        walker: &WalkDef,
    ) -> Result<WalkGraphId, Error> {
        walker.validate()?;
        let tiles = Tiles::new(map, space, walker.radius)?;
        self.bake_terrain(&tiles, walker, walker.area.unwrap_or(tiles.area()))
    }
}

struct Tiles<'a> {
    map: &'a TilemapView<'a>,
    space: &'a TileSpace,
    radius: f32,
}

impl<'a> Tiles<'a> {
    fn new(map: &'a TilemapView<'a>, space: &'a TileSpace, radius: f32) -> Result<Self, Error> {
        space.validate(map)?;
        if space.upright {
            return Err(Error::UprightMap);
        }
        Ok(Self { map, space, radius })
    }

    fn area(&self) -> [Vec3; 2] {
        self.map.extent().map(|corner| self.space.to_world(corner.as_vec2()))
    }
}

impl Terrain for Tiles<'_> {
    fn floors(&self, centre: Vec3, found: &mut dyn FnMut(f32)) {
        // A little less, so that a walker as wide as a tile fits one.
        let reach = Vec3::splat(self.radius * 0.999);
        let [least, most] = [centre - reach, centre + reach].map(|corner| self.space.to_cells(corner));
        let (first, last) = (least.floor().as_ivec2(), most.floor().as_ivec2());
        let cells = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        let mut solids = cells.filter_map(|cell| Some(self.map.solid(cell)?.map(|corner| cell.as_vec2() + corner)));
        if !solids.any(|[low, high]| low.cmplt(most).all() && high.cmpgt(least).all()) {
            found(self.space.origin.y);
        }
    }

    fn joins(&self, _: Vec3, _: Vec3) -> bool {
        true
    }
}
