//! How a pool of particles looks.

use super::{ImageId, RenderQueue};
use crate::particles::Pool;
use crate::settings::builders;
use crate::{Error, check};

/// How a pool of particles looks. The default is plain discs that cover what is behind them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleStyle {
    /// One of the renderer's, in place of the disc. Each particle's colour multiplies it.
    pub image: Option<ImageId>,
    /// The image's columns and rows of frames, which a particle shows in turn over its life. The default is one.
    pub frames: [u32; 2],
    /// At 0, the default, they are alpha blended. Otherwise they are additive, and this multiplies their light.
    pub glow: f32,
    /// They fade out over this many metres as they near the surface behind them. The default is 0, a hard edge.
    pub softness: f32,
    /// What a particle's size has been multiplied by at the end of its life. The default is 1.
    pub growth: f32,
    /// Whether each is turned in the picture by the heading of its flight, so that they do not all look alike.
    pub turned: bool,
}

impl Default for ParticleStyle {
    fn default() -> Self {
        Self::new()
    }
}

impl ParticleStyle {
    /// The default.
    pub const fn new() -> Self {
        Self { image: None, frames: [1, 1], glow: 0.0, softness: 0.0, growth: 1.0, turned: false }
    }

    builders! {
        with_frames(frames: [u32; 2]),
        with_glow(glow: f32),
        with_softness(softness: f32),
        with_growth(growth: f32),
        with_turned(turned: bool),
    }

    builders! {
        some:
        with_image(image: ImageId),
    }
}

impl RenderQueue<'_> {
    /// Adds a pool of particles. Its streams are borrowed, not copied.
    pub fn particles(&mut self, pool: Pool) {
        self.particles[pool as usize] = Some(self.world.particles.streams(pool));
    }

    /// Adds a pool of particles that add light to what is behind them, like sparks. A `glow` above 1 makes them bloom.
    pub fn glowing_particles(&mut self, pool: Pool, glow: f32) -> Result<(), Error> {
        self.styled_particles(pool, &ParticleStyle::new().with_glow(check::range("glow", glow, 1e-3, 1e3)?))
    }

    /// Adds a pool of particles that are textured, soft or additive. A frame has one style for each pool.
    pub fn styled_particles(&mut self, pool: Pool, style: &ParticleStyle) -> Result<(), Error> {
        check::range("glow", style.glow, 0.0, 1e3)?;
        check::range("softness", style.softness, 0.0, 1e6)?;
        check::range("growth", style.growth, 0.0, 1e3)?;
        for count in style.frames {
            check::range("the columns or rows of frames", count as f32, 1.0, 256.0)?;
        }
        self.particle_styles[pool as usize] = *style;
        self.particles(pool);
        Ok(())
    }
}
