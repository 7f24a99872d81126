//! Height fields. They keep only heights and a tree over tiles of four cells, and make triangles as they are asked for.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::store::Summary;
use super::surface::Source;
use super::{Material, ShapeId, ShapeKind, Shapes, Surface, Triangle};
use crate::memory::layout::{Reader, bytes_of};
use crate::physics::constants::SIZE_METRES;
use crate::physics::geometry::{Aabb, Leaf, Node, PackedTree};
use crate::{Error, check};

pub(super) const TILE_TRIANGLES: usize = 8;
const MAX_SIDE: usize = u16::MAX as usize;

/// A height field to [store](crate::physics::Physics::add_height_field). Its grid is centred on the origin.
///
/// Each cell is two triangles, parted by the diagonal from its +x corner to its +z corner. Triangles are numbered cell
/// by cell with x running fastest, and in a cell the one toward -x and -z is first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeightFieldDef<'a> {
    /// Row after row, from -z to +z. A row runs from -x to +x.
    pub heights: &'a [f32],
    /// The heights in a row.
    pub columns: usize,
    /// From one height to the next, along x and along z.
    pub spacing: Vec2,
    /// As [a mesh's](super::MeshDef::materials).
    pub materials: &'a [Material],
    /// As [a mesh's](super::MeshDef::triangle_materials).
    pub triangle_materials: &'a [u8],
}

impl<'a> HeightFieldDef<'a> {
    /// With no materials of its own.
    pub const fn new(heights: &'a [f32], columns: usize, spacing: Vec2) -> Self {
        Self { heights, columns, spacing, materials: &[], triangle_materials: &[] }
    }

    /// Sets the materials, and which of them each triangle has.
    #[must_use]
    pub const fn with_materials(self, materials: &'a [Material], triangle_materials: &'a [u8]) -> Self {
        Self { materials, triangle_materials, ..self }
    }

    /// The checks that storing it makes, apart from room.
    pub fn validate(&self) -> Result<(), Error> {
        let side = |what, count: usize| check::range(what, count as f32, 2.0, MAX_SIDE as f32);
        side("a height field's number of columns", self.columns)?;
        let (found, rows) = (self.heights.len(), self.heights.len().div_ceil(self.columns));
        side("a height field's number of rows", rows)?;
        if found != rows * self.columns {
            return Err(Error::WrongCount { what: "heights, to fill whole rows", found, needed: rows * self.columns });
        }
        if triangles(self.columns, rows) > Triangle::MOST as u64 {
            return Err(Error::TooMany { what: "cells", of: "a height field", most: Triangle::MOST / 2 });
        }
        for (spacing, count) in [(self.spacing.x, self.columns), (self.spacing.y, rows)] {
            check::range("a height field's spacing", spacing, 10.0 * SIZE_METRES.0, SIZE_METRES.1)?;
            check::magnitude("a height field's width", spacing * (count - 1) as f32)?;
        }
        self.heights.iter().try_for_each(|&height| check::vector("a height", Vec3::splat(height)).map(drop))?;
        Material::validate_all(self.materials, self.triangle_materials, triangles(self.columns, rows) as usize)
    }
}

/// The column and row of a tile's first cell.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tile([u16; 2]);

/// Tiles are sorted by their place in the grid alone.
impl Leaf for Tile {
    fn bounds(&self) -> Aabb {
        Aabb::around(Vec3::new(self.0[0].into(), 0.0, self.0[1].into()), Vec3::ZERO)
    }

    fn tie_break(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    /// In the order of the tree's leaves.
    tiles: &'a [Tile],
    heights: &'a [f32],
    triangle_materials: &'a [u8],
    size: [usize; 2],
    spacing: Vec2,
}

impl<'a> Surface<'a> {
    /// What a height field was made from. A mesh has none.
    pub fn height_field(&self) -> Option<HeightFieldDef<'a>> {
        let Source::Field(Field { heights, triangle_materials, size, spacing, .. }) = self.source else { return None };
        Some(HeightFieldDef::new(heights, size[0], spacing).with_materials(self.materials, triangle_materials))
    }
}

impl Field<'_> {
    pub fn triangle(&self, leaf: usize, place: usize) -> Option<Triangle> {
        let [column, row] = self.tiles[leaf].0.map(usize::from);
        let (column, row, half) = (column + place / 2 % 2, row + place / 4, place % 2);
        if column + 1 >= self.size[0] || row + 1 >= self.size[1] {
            return None;
        }
        let steps = if half == 0 { [(0, 0), (0, 1), (1, 0)] } else { [(0, 1), (1, 1), (1, 0)] };
        let number = 2 * (row * (self.size[0] - 1) + column) + half;
        Triangle::new(steps.map(|(x, z)| self.vertex(column + x, row + z)), number, self.triangle_materials)
    }

    /// Whether a triangle's cell is over or under `region`. That costs far less than to make it.
    #[inline]
    pub fn is_near(&self, leaf: usize, place: usize, region: &Aabb) -> bool {
        let [column, row] = self.tiles[leaf].0.map(usize::from);
        let (column, row) = (column + place / 2 % 2, row + place / 4);
        (self.along(column, 0) <= region.max.x)
            & (self.along(column + 1, 0) >= region.min.x)
            & (self.along(row, 1) <= region.max.z)
            & (self.along(row + 1, 1) >= region.min.z)
    }

    #[inline]
    fn along(&self, index: usize, axis: usize) -> f32 {
        (index as u32 as f32 - 0.5 * (self.size[axis] - 1) as u32 as f32) * self.spacing[axis]
    }

    fn vertex(&self, column: usize, row: usize) -> Vec3 {
        Vec3::new(self.along(column, 0), self.heights[row * self.size[0] + column], self.along(row, 1))
    }

    fn bounds_of(&self, tile: &Tile) -> Aabb {
        let along = |axis: usize, step: usize| (usize::from(tile.0[axis]) + step).min(self.size[axis] - 1);
        Aabb::of_points((0..9).map(|index| self.vertex(along(0, index % 3), along(1, index / 3))))
    }
}

const fn triangles(columns: usize, rows: usize) -> u64 {
    (columns.saturating_sub(1) as u64).saturating_mul(2 * rows.saturating_sub(1) as u64)
}

const fn tiles(columns: usize, rows: usize) -> usize {
    (columns / 2) * (rows / 2)
}

pub(super) const fn bytes(columns: usize, rows: usize, materials: usize) -> u64 {
    if columns > MAX_SIDE || rows > MAX_SIDE {
        return u64::MAX;
    }
    bytes_of::<Node>(PackedTree::node_count(tiles(columns, rows)) as u64)
        + bytes_of::<Tile>(tiles(columns, rows) as u64)
        + bytes_of::<f32>(columns as u64 * rows as u64)
        + bytes_of::<u8>(triangles(columns, rows))
        + bytes_of::<Vec2>(1)
        + bytes_of::<Material>(materials as u64)
}

pub fn add(shapes: &mut Shapes<'_>, definition: &HeightFieldDef<'_>) -> Result<ShapeId, Error> {
    definition.validate()?;
    let HeightFieldDef { heights, columns, spacing, materials, triangle_materials } = *definition;
    let rows = heights.len() / columns;
    let (count, size) = (tiles(columns, rows), bytes(columns, rows, materials.len()));
    let slot = shapes.reserve(size)?;
    let mut room = shapes.bytes_mut(slot);
    let (nodes, tiles) = (room.slice(PackedTree::node_count(count)), room.slice::<Tile>(count));
    room.slice(heights.len()).copy_from_slice(heights);
    room.slice(triangles(columns, rows) as usize)[..triangle_materials.len()].copy_from_slice(triangle_materials);
    *room.value() = spacing;
    room.slice(materials.len()).copy_from_slice(materials);
    for (index, tile) in tiles.iter_mut().enumerate() {
        *tile = Tile([index % (columns / 2), index / (columns / 2)].map(|it| 2 * it as u16));
    }
    PackedTree::sort(tiles);
    let field = Field { tiles, heights, triangle_materials, size: [columns, rows], spacing };
    let summary = Summary {
        kind: ShapeKind::HeightField as u32,
        counts: [columns as u32, rows as u32, materials.len() as u32, 0],
        bounds: PackedTree::build(nodes, tiles.iter().map(|tile| field.bounds_of(tile))).bounds(),
        thickness: f32::MAX,
        ..Summary::zeroed()
    };
    Ok(shapes.seal(slot, summary, size))
}

#[inline]
pub(super) fn open<'a>(bytes: &mut Reader<'a>, summary: &Summary) -> Surface<'a> {
    let [columns, rows, materials, _] = summary.counts.map(|count| count as usize);
    let count = tiles(columns, rows);
    let tree = PackedTree::open(bytes.slice(PackedTree::node_count(count)), count);
    let field = Field {
        tiles: bytes.slice(count),
        heights: bytes.slice(columns * rows),
        triangle_materials: bytes.slice(triangles(columns, rows) as usize),
        spacing: bytes.slice(1)[0],
        size: [columns, rows],
    };
    Surface { tree, source: Source::Field(field), materials: bytes.slice(materials) }
}
