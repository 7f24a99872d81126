//! Sixteen points at a time, and the planes that keep them out of colliders.

use bytemuck::{Pod, Zeroable};

use crate::lanes::{BLOCK_LANES, Block};

pub const PLANES: usize = 3;
/// In place of a proxy.
pub const STATIC: f32 = -1.0;
pub const FAR_METRES: f32 = 1e9;

/// Sixteen points, from their cloth's origin. Lanes past the last point repeat it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PointBlock {
    pub position: [Block; 3],
    pub velocity: [Block; 3],
}

/// One for each of sixteen points. A lane with none has no normal, and is far away.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Plane {
    pub normal: [Block; 3],
    /// Of the surface, along the normal.
    pub offset: Block,
    /// How far from that the point is kept.
    pub margin: Block,
    pub friction: Block,
    /// Its index, or [`STATIC`].
    pub proxy: Block,
}

impl Plane {
    pub const NONE: Self = {
        let zero = Block([0.0; BLOCK_LANES]);
        Self {
            normal: [zero; 3],
            offset: Block([-FAR_METRES; _]),
            margin: zero,
            friction: zero,
            proxy: Block([STATIC; _]),
        }
    };
}
