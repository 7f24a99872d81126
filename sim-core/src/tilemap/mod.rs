//! Tilemaps: layers of tiles, images and objects, as Tiled makes them.
//!
//! A map is content, [added](Tilemaps::add) from its binary encoding. A layer that is
//! [made editable](Tilemaps::make_editable) becomes state. Solid tiles can be
//! [colliders](crate::World::add_tile_colliders) and the walls of a [walk
//! graph](crate::navigation::Navigation::bake_tilemap), and a [render queue](crate::render::RenderQueue::tilemap) draws
//! the rest.
//!
//! Cells are counted from the top left, with y going down, and may be negative. Other positions are in pixels.

mod colliders;
mod editing;
mod encoding;
mod grid;
mod invariants;
mod records;
mod view;

pub use self::colliders::TileSpace;
pub use self::encoding::Tilemap;
pub use self::grid::{Grid, Orientation};
pub use self::records::{Cell, Chunk, Layer, LayerKind, Object, ObjectShape, Property, Span, Tile, TileFrame};
pub use self::view::TilemapView;
use crate::memory::heap::{ContentId, Kind};
use crate::memory::library::{Holdings, Library};
use crate::memory::slots::id;
use crate::memory::state::state;
use crate::memory::stream::Stream;
use crate::subsystem::Subsystem;
use crate::{Capacities, Capacity, Error};

const MAPS: Kind = Kind { name: "tilemap", count: Capacity::Tilemaps, bytes: Capacity::TilemapBytes };

id! {
    /// Names a tilemap.
    TilemapId(ContentId)
}

state! {
    /// A world's tilemaps.
    ///
    /// ```
    /// # use sim_core::{Capacities, Settings, World, memory::FixedRegion};
    /// use sim_core::glam::{UVec2, Vec2};
    /// # const CAPACITIES: Capacities = Capacities::new().with_tilemaps(1).with_tilemap_bytes(4096);
    /// # let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
    /// # let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
    /// // `sim_assets::Map` makes the encoding from a Tiled file.
    /// let (mut source, mut encoded) = (sim_core::tilemap::Tilemap::default(), Vec::new());
    /// (source.grid.size, source.grid.cell_size) = (UVec2::new(8, 8), Vec2::splat(16.0));
    /// source.encode(|bytes| encoded.extend_from_slice(bytes))?;
    ///
    /// let map = world.tilemaps.add(&encoded)?;
    /// assert_eq!(world.tilemaps.get(map)?.grid.cell_at(Vec2::new(40.0, 20.0)).to_array(), [2, 1]);
    /// # Ok::<(), sim_core::Error>(())
    /// ```
    pub struct Tilemaps<'r>(capacities: &Capacities) {
        maps: Library<'r> = (capacities, MAPS),
        edits: Stream<'r, editing::Edit> = capacities.editable_chunks,
        /// Those of each edit in turn.
        chunks: Stream<'r, Chunk> = capacities.editable_chunks,
        solids: Stream<'r, colliders::Record> = capacities.tilemaps,
    }
}

impl Tilemaps<'_> {
    /// Checks and stores an [encoded](Tilemap::encode) map, which need not be aligned. It takes its length of
    /// [`tilemap_bytes`](Capacities::tilemap_bytes), which is always a multiple of 64.
    ///
    /// A map is content, not state: add and remove maps between ticks, but never from rules that may be rolled back.
    pub fn add(&mut self, encoded: &[u8]) -> Result<TilemapId, Error> {
        let heap = &mut self.maps.heap;
        let slot = heap.reserve(encoded.len() as u64, MAPS)?;
        heap.get_mut(slot)[..encoded.len()].copy_from_slice(encoded);
        if let Err(fault) = Tilemap::decode(&heap.get(slot)[..encoded.len()]) {
            heap.remove(slot);
            return Err(fault);
        }
        Ok(TilemapId(heap.seal(slot, encoded.len() as u64, 0)))
    }

    /// A map as it is now, edits included.
    pub fn get(&self, map: TilemapId) -> Result<TilemapView<'_>, Error> {
        self.maps.heap.find(map.0, MAPS).map(|slot| self.view(slot))
    }

    /// Frees a map that has no editable layer and no colliders.
    pub fn remove(&mut self, map: TilemapId) -> Result<(), Error> {
        self.maps.remove(map.0, MAPS, "call World::reset_tilemap")
    }

    fn view(&self, slot: u32) -> TilemapView<'_> {
        TilemapView {
            map: Tilemap::open(self.maps.heap.get(slot)),
            slot,
            edits: &self.edits,
            edited: &self.chunks,
            left_out: &[],
        }
    }
}

impl Subsystem for Tilemaps<'_> {
    fn holdings(&self) -> Option<Holdings<'_>> {
        Some(self.maps.holdings(MAPS))
    }

    fn usage(&self, usage: &mut Capacities) {
        self.maps.heap.report_marks(usage, MAPS);
        usage.editable_chunks = self.chunks.len() as u32;
    }
}
