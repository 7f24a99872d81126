//! Flat pictures over the scene: sprites and panels, and through them tiles and text.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::{ImageId, RenderQueue};
use crate::settings::builders;

/// Part of a texture on a parallelogram, in pixels from the picture's top left.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Sprite {
    /// Where the source's top left corner goes.
    pub origin: Vec2,
    /// From there to where its top right goes.
    pub across: Vec2,
    /// From there to where its bottom left goes.
    pub down: Vec2,
    /// The left, top, width and height of the part, in texels.
    pub source: [f32; 4],
    /// Multiplies its colours. The default is white.
    pub tint: [u8; 4],
    /// One of the renderer's images, or [`PLAIN`](Self::PLAIN).
    pub texture: ImageId,
    /// A higher one covers a lower, and within one layer a later sprite covers an earlier. The default is 0.
    pub layer: i32,
}

impl Sprite {
    /// In place of a texture, this is white all over.
    pub const PLAIN: ImageId = ImageId(u32::MAX);

    /// At its own size, with its top left corner at `position`.
    pub const fn new(texture: ImageId, source: [f32; 4], position: Vec2) -> Self {
        let (across, down) = (Vec2::new(source[2], 0.0), Vec2::new(0.0, source[3]));
        Self { origin: position, across, down, source, tint: [255; 4], texture, layer: 0 }
    }

    /// A rectangle of one colour.
    pub const fn panel(position: Vec2, size: Vec2, colour: [u8; 4]) -> Self {
        Self::new(Self::PLAIN, [0.0, 0.0, 1.0, 1.0], position).with_size(size).with_tint(colour)
    }

    builders! {
        with_tint(tint: [u8; 4]),
        on_layer(layer: i32),
    }

    /// Stretches it to an upright rectangle, from the same corner.
    #[must_use]
    pub const fn with_size(self, size: Vec2) -> Self {
        Self { across: Vec2::new(size.x, 0.0), down: Vec2::new(0.0, size.y), ..self }
    }

    /// Swaps its left and right, or its top and bottom, or both, in place.
    #[must_use]
    pub fn flipped(mut self, left_and_right: bool, top_and_bottom: bool) -> Self {
        for (is_flipped, edge) in [(left_and_right, &mut self.across), (top_and_bottom, &mut self.down)] {
            if is_flipped {
                (self.origin, *edge) = (self.origin + *edge, -*edge);
            }
        }
        self
    }

    /// Turns it clockwise about a point.
    #[must_use]
    pub fn turned(self, pivot: Vec2, degrees: f32) -> Self {
        let (sine, cosine) = libm::sincosf(degrees.to_radians());
        let turn = |vector: Vec2| vector * cosine + vector.perp() * sine;
        Self { origin: pivot + turn(self.origin - pivot), across: turn(self.across), down: turn(self.down), ..self }
    }

    /// Its middle.
    pub fn centre(&self) -> Vec2 {
        self.origin + (self.across + self.down) / 2.0
    }
}

impl RenderQueue<'_> {
    /// Adds a sprite, if any of it is in the picture.
    #[inline]
    pub fn sprite(&mut self, sprite: Sprite) {
        let (half, middle) = ((sprite.across.abs() + sprite.down.abs()) / 2.0, self.camera.size.as_vec2() / 2.0);
        if (sprite.centre() - middle).abs().cmplt(half + middle).all() {
            self.sprites.push(sprite);
        }
    }
}
