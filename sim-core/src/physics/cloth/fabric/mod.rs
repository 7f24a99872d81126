//! A fabric: the part of a cloth that never changes. It is content, so any number of cloths share it.

mod definition;
mod edges;
mod fans;
mod tethers;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub use self::definition::FabricDef;
use self::fans::Fans;
use crate::Error;
use crate::lanes::{BLOCK_LANES, Block, Lanes};
use crate::memory::layout::{Carver, Reader, bytes_of};

/// A point is tethered to the nearest pin in each of up to this many groups.
pub const MOST_TETHERS: usize = 4;

/// Sixteen distance rows, no two of which share a point. Those that are not needed join the spare point to itself.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Edges {
    pub ends: [[u32; BLOCK_LANES]; 2],
    pub squared_length: Block,
}

/// For each of sixteen points, a pin and how far it is from there through the fabric.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tethers {
    pub anchors: [u32; BLOCK_LANES],
    pub length: Block,
}

/// For each of sixteen points, the other corners of one of its triangles.
pub type Neighbours = [[u32; BLOCK_LANES]; 2];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Summary {
    points: u32,
    triangles: u32,
    pins: u32,
    pub groups: u32,
    /// The blocks that resist bending, shear and stretch.
    edge_blocks: [u32; 3],
    /// The side of a square that has one point's share of the area.
    pub spacing: f32,
    pub area: f32,
}

/// A stored fabric, from [`Cloths::fabric`](super::Cloths::fabric).
#[derive(Clone, Copy)]
pub struct Fabric<'a> {
    /// At rest, in its own frame.
    pub points: &'a [Vec3],
    /// The three points of each.
    pub triangles: &'a [[u32; 3]],
    /// The points that may be pinned, in rising order.
    pub pinned: &'a [u32],
    pub(super) summary: &'a Summary,
    pub(super) neighbours: &'a [Neighbours],
    /// Those of each block of points in turn.
    pub(super) tethers: &'a [Tethers],
    pub(super) edges: [&'a [Edges]; 3],
}

impl<'a> Fabric<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Self {
        let mut reader = Reader(bytes);
        let summary: &Summary = &reader.slice(1)[0];
        let blocks = (summary.points as usize).div_ceil(BLOCK_LANES);
        Self {
            summary,
            points: reader.slice(summary.points as usize),
            triangles: reader.slice(summary.triangles as usize),
            neighbours: reader.slice(blocks),
            pinned: reader.slice(summary.pins as usize),
            tethers: reader.slice(blocks * summary.groups as usize),
            edges: summary.edge_blocks.map(|count| reader.slice(count as usize)),
        }
    }

    /// The other two corners of one of a point's triangles, anticlockwise.
    pub(crate) fn neighbours_of(&self, point: usize) -> [usize; 2] {
        self.neighbours[point / BLOCK_LANES].map(|side| side[point % BLOCK_LANES] as usize)
    }
}

/// The most that is kept, and what more is needed while it is built.
pub(super) const fn bytes(points: u64, triangles: u64) -> [u64; 2] {
    let blocks = points.div_ceil(BLOCK_LANES as u64);
    let kept = bytes_of::<Summary>(1)
        + bytes_of::<Vec3>(points)
        + bytes_of::<[u32; 3]>(triangles)
        + bytes_of::<Neighbours>(blocks)
        + bytes_of::<u32>(points)
        + bytes_of::<Tethers>(blocks * MOST_TETHERS as u64)
        + bytes_of::<Edges>(edges::most_blocks(triangles));
    [kept, Fans::bytes(points, triangles) + tethers::spare_bytes(points) + edges::spare_bytes(points)]
}

/// Fills zeroed `room` from a definition that has been checked. Returns how many of its bytes are to be kept.
pub(super) fn build(definition: &FabricDef<'_>, room: &mut [u8]) -> Result<u64, Error> {
    let (count, triangle_count) = (definition.point_count(), definition.triangle_count());
    let (kept, spare) = room.split_at_mut(bytes(count as u64, triangle_count as u64)[0] as usize);
    let (most, mut kept, spare) = (kept.len(), Carver(kept), &mut Carver(spare));
    let (summary, points, triangles) =
        (kept.value::<Summary>(), kept.slice::<Vec3>(count), kept.slice::<[u32; 3]>(triangle_count));
    points.iter_mut().enumerate().for_each(|(index, point)| *point = definition.point(index));
    triangles.iter_mut().enumerate().for_each(|(index, triangle)| *triangle = definition.triangle(index));

    let fans = Fans::new(points, triangles, spare);
    let neighbours = kept.slice::<Neighbours>(count.div_ceil(BLOCK_LANES));
    for point in 0..count {
        let largest = fans
            .around(point as u32)
            .max_by(|a, b| fans.area(point as u32, *a).total_cmp(&fans.area(point as u32, *b)));
        let corners = largest.ok_or(Error::LoosePoint { point: point as u32 })?;
        (0..2).for_each(|side| neighbours[point / BLOCK_LANES][side][point % BLOCK_LANES] = corners[side]);
    }
    let (pins, groups) = tethers::build(&fans, definition, &mut kept, spare);
    let edge_blocks = edges::build(&fans, definition.grid_size(), &mut kept, spare)?;
    let area = triangles.iter().map(|&[a, b, c]| f64::from(fans.area(a, [b, c]))).sum::<f64>() as f32;
    let (points, triangles) = (count as u32, triangle_count as u32);
    let spacing = Lanes::sqrt(2.0 * area / triangles as f32);
    *summary = Summary { points, triangles, pins, groups, edge_blocks, spacing, area };
    Ok((most - kept.0.len()) as u64)
}
