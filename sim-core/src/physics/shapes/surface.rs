//! Two-sided triangles under a tree: what a mesh and a height field have in common.

use bytemuck::{Pod, Zeroable};

use super::Triangle;
use super::height_field::{Field, TILE_TRIANGLES};
use crate::lanes::{BLOCK_LANES, Lanes};
use crate::physics::geometry::{Aabb, Leaf, Overlaps, PackedTree};
use crate::{Error, check};

/// The surface of some triangles, in place of their collider's.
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

impl<'a> Surface<'a> {
    /// In the order of the tree's leaves. A height field has none stored.
    pub fn mesh_triangles(&self) -> Option<&'a [Triangle]> {
        if let Source::Mesh(triangles) = self.source { Some(triangles) } else { None }
    }

    /// Calls `visit` with the triangles of one leaf of the tree.
    #[inline(always)]
    pub fn for_each_in(&self, leaf: usize, region: &Aabb, mut visit: impl FnMut(&Triangle)) {
        let mut made;
        for place in 0..if matches!(self.source, Source::Mesh(_)) { 1 } else { TILE_TRIANGLES } {
            visit(match &self.source {
                Source::Mesh(triangles) => &triangles[leaf],
                Source::Field(field) => {
                    made = field.is_near(leaf, place, region).then(|| field.triangle(leaf, place)).flatten();
                    let Some(triangle) = &made else { continue };
                    triangle
                }
            });
        }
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
    /// Moves to the next batch, and returns the lanes that hold a triangle.
    #[inline(always)]
    pub fn next<L: Lanes>(&mut self) -> Option<L::Mask> {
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
        (count > 0).then_some(L::first(count))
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
