//! Baking a graph: find each column's floors, link those that a walker can step between, and number the regions.

use glam::{Vec3, Vec3Swizzles};

use super::graph::{Header, Node};
use super::terrain::{Solids, Terrain};
use super::{GRAPHS, Navigation, WalkGraphId};
use crate::memory::NONE;
use crate::memory::layout::{Carver, bytes_of};
use crate::physics::Physics;
use crate::settings::builders;
use crate::{Error, check};

/// The walker that a graph is for, and where to bake it. The defaults are those of a
/// [character](crate::physics::CharacterDef).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WalkDef {
    /// The width of a column, 0.25 by default. A gap may be missed unless it is two of these wider than the walker.
    pub cell: f32,
    /// How far it keeps from walls and ledges. It must be at least half a cell.
    pub radius: f32,
    /// The headroom that it needs.
    pub height: f32,
    /// The tallest step that it climbs.
    pub step_height: f32,
    /// The steepest floor that it stands on, in radians.
    pub max_slope: f32,
    /// The layers of the static bodies that count.
    pub mask: u32,
    /// The least and the greatest corner of what to bake. By default that is all there is.
    pub area: Option<[Vec3; 2]>,
}

impl Default for WalkDef {
    fn default() -> Self {
        Self {
            cell: 0.25,
            radius: 0.3,
            height: 1.8,
            step_height: 0.3,
            max_slope: 45_f32.to_radians(),
            mask: u32::MAX,
            area: None,
        }
    }
}

impl WalkDef {
    builders! {
        with_cell(cell: f32),
        with_radius(radius: f32),
        with_height(height: f32),
        with_step_height(step_height: f32),
        with_max_slope(max_slope: f32),
        with_mask(mask: u32),
    }

    builders! {
        some:
        with_area(area: [Vec3; 2]),
    }

    /// The [`walk_graph_bytes`](crate::Capacities::walk_graph_bytes) of a graph of `columns` columns, with `floors`
    /// cells of floor over them all.
    pub const fn graph_bytes(columns: u32, floors: u32) -> u32 {
        crate::capacities::saturate_u32(graph_bytes(columns as u64, floors as u64))
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        check::range("cell", self.cell, 0.01, 1e3)?;
        check::range("radius (which is at least half a cell)", self.radius, self.cell / 2.0, 1e3)?;
        check::range("height", self.height, 0.1, 1e3)?;
        check::range("step_height", self.step_height, 0.0, self.height)?;
        check::range("max_slope, in radians,", self.max_slope, 0.0, 80_f32.to_radians())?;
        let [least, most] = self.area.unwrap_or_default();
        let (least, most) = (check::vector("area", least)?, check::vector("area", most)?);
        let reversed = (0..3).find(|&axis| least[axis] > most[axis]);
        reversed.map_or(Ok(()), |at| {
            Err(Error::ReversedLimits { what: "the area's corners", lower: least[at], upper: most[at] })
        })
    }
}

const fn graph_bytes(columns: u64, nodes: u64) -> u64 {
    bytes_of::<Header>(1) + bytes_of::<u32>(columns + 1) + bytes_of::<Node>(nodes)
}

/// Graphs are content, not state: bake them between ticks, but never from rules that may be rolled back. Baking does
/// not allocate, and gives the same bytes on every machine.
impl Navigation<'_> {
    /// Bakes the floors of the static bodies that are solid. It makes a few queries for each cell of floor.
    pub fn bake(&mut self, physics: &Physics<'_>, walker: &WalkDef) -> Result<WalkGraphId, Error> {
        walker.validate()?;
        let area = walker.area.or_else(|| physics.static_bounds(walker.mask));
        let area = area.ok_or(Error::NothingToBake)?;
        self.bake_terrain(&Solids::new(physics, walker, area), walker, area)
    }

    pub(super) fn bake_terrain(
        &mut self,
        terrain: &dyn Terrain,
        walker: &WalkDef,
        [least, most]: [Vec3; 2],
    ) -> Result<WalkGraphId, Error> {
        let [across, deep] = ((most - least).xz() / walker.cell).to_array().map(libm::ceilf);
        let what = "the area's width in cells";
        let columns =
            [check::range(what, across, 0.0, 65_535.0)? as u32, check::range(what, deep, 0.0, 65_535.0)? as u32];
        let header = Header { corner: least.xz(), cell: walker.cell, headroom: walker.height, columns, nodes: 0 };
        let heap = &mut self.graphs.heap;
        let slot = heap.reserve_all(GRAPHS)?;
        let Some(bytes) = build(heap.get_mut(slot), header, terrain) else {
            heap.remove(slot);
            return Err(heap.full(GRAPHS));
        };
        Ok(WalkGraphId(heap.seal(slot, bytes, 0)))
    }
}

/// Returns the bytes used, or `None` if there are too few.
fn build(room: &mut [u8], header: Header, terrain: &dyn Terrain) -> Option<u64> {
    let [across, deep] = header.columns.map(|count| count as usize);
    let columns = across as u64 * deep as u64;
    let spare = (room.len() as u64).checked_sub(graph_bytes(columns, 0))? as usize;
    let mut carver = Carver(room);
    let (stored, starts) = (carver.value::<Header>(), carver.slice::<u32>(across * deep + 1));
    let nodes: &mut [Node] = bytemuck::cast_slice_mut(&mut carver.0[..spare - spare % size_of::<Node>()]);

    let mut count = 0;
    for index in 0..across * deep {
        let column = [(index % across) as u16, (index / across) as u16];
        terrain.floors(header.centre(column, 0.0), &mut |height| {
            if let Some(node) = nodes.get_mut(count) {
                *node = Node { height, column, region: count as u32, links: [NONE; 4] };
            }
            count += 1;
        });
        starts[index + 1] = (count <= nodes.len()).then_some(count as u32)?;
        // Only the columns before this one are there to link to.
        for (direction, before) in [(2, 1), (3, across)].into_iter().filter(|&(direction, _)| column[direction - 2] > 0)
        {
            for here in starts[index]..starts[index + 1] {
                let centre = |node: u32| header.centre(nodes[node as usize].column, nodes[node as usize].height);
                let joins = |&there: &u32| {
                    nodes[there as usize].links[direction - 2] == NONE && terrain.joins(centre(there), centre(here))
                };
                if let Some(there) = (starts[index - before]..starts[index - before + 1]).find(joins) {
                    link(nodes, [here, there], direction);
                }
            }
        }
    }
    // A node's region is never a later node, so one pass settles them all.
    (0..count).for_each(|node| nodes[node].region = nodes[nodes[node].region as usize].region);
    *stored = Header { nodes: count as u32, ..header };
    Some(graph_bytes(columns, count as u64))
}

/// Links two nodes, and unites their regions.
fn link(nodes: &mut [Node], [here, there]: [u32; 2], direction: usize) {
    (nodes[here as usize].links[direction], nodes[there as usize].links[direction - 2]) = (there, here);
    let [a, b] = [here, there].map(|mut node| {
        while nodes[node as usize].region != node {
            nodes[node as usize].region = nodes[nodes[node as usize].region as usize].region;
            node = nodes[node as usize].region;
        }
        node
    });
    nodes[a.max(b) as usize].region = a.min(b);
}
