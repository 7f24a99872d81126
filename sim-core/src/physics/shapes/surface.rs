//! Two-sided triangles under a tree: what a mesh and a height field have in common.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::height_field::{Field, TILE_TRIANGLES};
use crate::lanes::{BLOCK_LANES, Lanes};
use crate::physics::collide::Triangles;
use crate::physics::geometry::{Aabb, Leaf, Overlaps, PackedTree};
use crate::{Error, check};

/// The surface of some triangles, in place of their body's.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Material {
    /// As [a body's](crate::physics::BodyDef::friction).
    pub friction: f32,
    /// As [a body's](crate::physics::BodyDef::restitution).
    pub restitution: f32,
}

impl Material {
    /// In place of a material's index, this leaves the triangle out.
    pub const HOLE: u8 = u8::MAX;
    pub(super) const MOST: usize = Self::HOLE as usize;

    /// From its two values.
    pub const fn new(friction: f32, restitution: f32) -> Self {
        Self { friction, restitution }
    }

    /// The checks that are made wherever a material is used.
    pub fn validate(&self) -> Result<(), Error> {
        check::magnitude("friction", self.friction)?;
        check::range("restitution", self.restitution, 0.0, 1.0).map(drop)
    }

    /// With no materials, index 0 stands for the body's own.
    pub(super) fn validate_all(materials: &[Self], indices: &[u8], triangles: usize) -> Result<(), Error> {
        check::range("the number of materials", materials.len() as f32, 0.0, Self::MOST as f32)?;
        materials.iter().try_for_each(Self::validate)?;
        if !indices.is_empty() && indices.len() != triangles {
            let what = "material indices, one for each triangle";
            return Err(Error::WrongCount { what, found: indices.len(), needed: triangles });
        }
        match indices.iter().position(|&index| index != Self::HOLE && usize::from(index) >= materials.len().max(1)) {
            Some(triangle) => {
                Err(Error::MaterialIndex { triangle, index: indices[triangle], materials: materials.len() })
            }
            None => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Triangle {
    /// Three corners, each followed by one component of the unit normal, as rows for a gather.
    pub rows: [[f32; 4]; 3],
    /// Its number in the definition, above its material's index.
    pub tag: u32,
}

impl Triangle {
    pub const MOST: usize = 1 << 24;

    /// `None` for a hole, or for a triangle with no area to speak of, which has no normal and which its neighbours cover.
    pub fn new([a, b, c]: [Vec3; 3], number: usize, materials: &[u8]) -> Option<Self> {
        // In double precision, so that slivers get a true normal.
        let (u, v) = (b.as_dvec3() - a.as_dvec3(), c.as_dvec3() - a.as_dvec3());
        let (normal, material) = (u.cross(v), materials.get(number).copied().unwrap_or(0));
        let Vec3 { x, y, z } = (normal / normal.length()).as_vec3();
        let rows = [[a.x, a.y, a.z, x], [b.x, b.y, b.z, y], [c.x, c.y, c.z, z]];
        let has_area = normal.length() > 1e-6 * (u.length() + v.length());
        (has_area && material != Material::HOLE)
            .then_some(Self { rows, tag: (number as u32) << 8 | u32::from(material) })
    }

    #[inline(always)]
    pub fn corners(&self) -> [Vec3; 3] {
        let [a, b, c] = &self.rows;
        [Vec3::from_slice(a), Vec3::from_slice(b), Vec3::from_slice(c)]
    }

    #[inline(always)]
    pub fn normal(&self) -> Vec3 {
        Vec3::new(self.rows[0][3], self.rows[1][3], self.rows[2][3])
    }

    pub fn number(&self) -> u32 {
        self.tag >> 8
    }

    pub fn material(&self) -> u8 {
        self.tag as u8
    }
}

impl Leaf for Triangle {
    #[inline]
    fn bounds(&self) -> Aabb {
        let [a, b, c] = self.corners();
        Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    fn tie_break(&self, other: &Self) -> Ordering {
        self.tag.cmp(&other.tag)
    }
}

/// One mesh or height field, in its own frame.
#[derive(Clone, Copy)]
pub struct Surface<'a> {
    pub tree: PackedTree<'a>,
    pub materials: &'a [Material],
    pub(super) source: Source<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// In the order of the tree's leaves.
    Mesh(&'a [Triangle]),
    Field(Field<'a>),
}

impl Surface<'_> {
    /// The triangles of one leaf of the tree.
    #[inline(always)]
    pub fn leaf(&self, leaf: usize) -> impl Iterator<Item = Triangle> {
        let count = if matches!(self.source, Source::Mesh(_)) { 1 } else { TILE_TRIANGLES };
        (0..count).filter_map(move |place| match &self.source {
            Source::Mesh(triangles) => Some(triangles[leaf]),
            Source::Field(field) => field.triangle(leaf, place),
        })
    }

    #[inline(always)]
    pub fn batches<L: Lanes>(&self, query: Aabb) -> Batches<'_> {
        let (overlaps, indices) = (self.tree.overlapping::<L>(query), [0; BLOCK_LANES]);
        Batches { source: &self.source, query, overlaps, indices, tile: (0, TILE_TRIANGLES), made: None }
    }
}

/// The triangles whose bounds overlap a box, a vector at a time.
pub struct Batches<'a> {
    source: &'a Source<'a>,
    query: Aabb,
    overlaps: Overlaps<'a>,
    /// Of the last batch's triangles, in a mesh or in `made`.
    indices: [usize; BLOCK_LANES],
    /// A height field's present leaf, and its next triangle.
    tile: (usize, usize),
    /// A height field's triangles in the last batch.
    made: Option<[Triangle; BLOCK_LANES]>,
}

impl Batches<'_> {
    /// The triangles, and the lanes that hold one.
    #[inline(always)]
    pub fn next<L: Lanes>(&mut self) -> Option<(Triangles<L>, L::Mask)> {
        let mut count = 0;
        while count < L::WIDTH {
            if let Source::Field(field) = self.source
                && self.tile.1 < TILE_TRIANGLES
            {
                count += usize::from(self.make(field, count));
                continue;
            }
            let Some(leaf) = self.overlaps.next::<L>() else { break };
            match self.source {
                Source::Mesh(_) => (self.indices[count], count) = (leaf, count + 1),
                Source::Field(_) => self.tile = (leaf, 0),
            }
        }
        if count == 0 {
            return None;
        }
        let all = self.all();
        Some((Triangles::gather(|lane| &all[self.indices[lane]]), L::first(count)))
    }

    /// One of the last batch.
    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> &Triangle {
        &self.all()[self.indices[lane]]
    }

    #[inline(always)]
    fn all(&self) -> &[Triangle] {
        match (self.source, &self.made) {
            (Source::Mesh(triangles), _) => triangles,
            (_, made) => made.as_ref().map_or(&[], |made| made),
        }
    }

    /// Puts the tile's next triangle into `lane`, if it is near.
    #[inline(never)]
    fn make(&mut self, field: &Field<'_>, lane: usize) -> bool {
        let triangle = field.triangle(self.tile.0, self.tile.1).filter(|it| it.bounds().overlaps(&self.query));
        self.tile.1 += 1;
        if let Some(triangle) = triangle {
            (self.made.get_or_insert_with(Zeroable::zeroed)[lane], self.indices[lane]) = (triangle, lane);
        }
        triangle.is_some()
    }
}
