//! What colliders are shaped like.
//!
//! Primitives are plain values. The others are content: stored between ticks, shared by any number of colliders, and left
//! out of snapshots.

mod capsule;
pub(super) mod compound;
mod cone;
mod convex;
mod cuboid;
mod cylinder;
mod feature;
mod frustum;
pub(super) mod height_field;
pub(super) mod hull;
pub(super) mod hull_builder;
mod mass;
pub(super) mod mesh;
mod piece;
mod quickhull;
mod sphere;
mod store;
mod surface;
mod table;
mod triangle;

pub(super) use self::compound::Part;
pub use self::compound::PlacedShape;
pub(super) use self::convex::{Convex, Core};
pub(super) use self::feature::{Feature, MAX_FEATURE_CORNERS};
pub use self::height_field::HeightFieldDef;
pub(super) use self::hull::{Face, Hull, MAX_SMALL_CORNERS};
pub(super) use self::mass::MassProperties;
pub use self::mesh::MeshDef;
pub(super) use self::piece::Piece;
pub(super) use self::quickhull::Cloud;
pub use self::store::ShapeId;
pub(super) use self::store::{SHAPES, Shapes};
pub use self::surface::Material;
pub(super) use self::surface::{Batches, Surface};
pub use self::table::Shape;
pub(super) use self::table::{Geometry, PackedShape, ShapeKind};
pub(super) use self::triangle::{Sheared, Triangle};
use crate::capacities::saturate_u32;

/// The most of [`Capacities::shape_bytes`](crate::Capacities::shape_bytes) that one stored shape takes. Add them up.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ShapeBytes;

impl ShapeBytes {
    /// The hull of this many points. Most of it is needed only while the hull is built.
    pub const fn hull(points: u32) -> u32 {
        saturate_u32(hull_builder::most_bytes(points as usize))
    }

    /// A compound of this many parts, counting those of the compounds in it.
    pub const fn compound(parts: u32) -> u32 {
        saturate_u32(compound::bytes(parts as usize))
    }

    /// A mesh of this many triangles: about 78 bytes for each.
    pub const fn mesh(triangles: u32) -> u32 {
        saturate_u32(mesh::bytes(triangles as usize, Material::MOST))
    }

    /// A height field of this many heights along x and z: about 13 bytes for each.
    pub const fn height_field(columns: u32, rows: u32) -> u32 {
        saturate_u32(height_field::bytes(columns as usize, rows as usize, Material::MOST))
    }
}
