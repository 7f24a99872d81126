//! Fog.

use glam::Vec3;

use crate::settings::builders;
use crate::{Error, check};

/// Fog that may thin with height. Of the light that crosses `d` metres of it, `exp(-density * d)` arrives.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// The linear light of fog that nothing is seen through, in the sky's units.
    pub colour: Vec3,
    /// Its extinction for each metre, at its `height`.
    pub density: f32,
    /// In the world, whatever the camera's origin. The default is 0.
    pub height: f32,
    /// The density is multiplied by `exp(-falloff)` with each metre up. The default is 0, which also hides the sky.
    pub falloff: f32,
}

impl Fog {
    /// The same at every height.
    pub const fn new(colour: Vec3, density: f32) -> Self {
        Self { colour, density, height: 0.0, falloff: 0.0 }
    }

    builders! {
        with_height(height: f32),
        with_falloff(falloff: f32),
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        for light in self.colour.to_array() {
            check::range("the fog's colour", light, 0.0, 1e9)?;
        }
        check::range("the fog's density", self.density, 0.0, 1e3)?;
        check::range("the fog's height", self.height, -1e9, 1e9)?;
        check::range("the fog's falloff", self.falloff, 0.0, 1e3).map(drop)
    }
}
