//! Lights, in the units of glTF's punctual lights. Their colours are linear.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::RenderQueue;
use crate::lanes::Lanes;
use crate::settings::builders;

/// A point or a spot light.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Light {
    /// In the world.
    pub position: Vec3,
    /// It lights nothing further away.
    pub range: f32,
    /// Its colour times its strength, in candela.
    pub intensity: Vec3,
    /// The cosine of the angle from its direction within which it is at full strength: -1 for a point.
    pub inner_cosine: f32,
    /// The way that a spot shines, of unit length.
    pub direction: Vec3,
    /// The cosine of the angle beyond which it is dark. It is always less than the inner one.
    pub outer_cosine: f32,
}

impl Light {
    /// One that shines every way.
    pub const fn point(position: Vec3, intensity: Vec3, range: f32) -> Self {
        Self { position, range, intensity, inner_cosine: -1.0, direction: Vec3::NEG_Z, outer_cosine: -2.0 }
    }

    /// Narrows it to a spot. The angles are from its direction to where it starts to dim, and to where it is dark.
    #[must_use]
    pub fn with_cone(self, direction: Vec3, inner_degrees: f32, outer_degrees: f32) -> Self {
        let [inner, outer_cosine] = [inner_degrees, outer_degrees].map(|degrees| libm::cosf(degrees.to_radians()));
        let inner_cosine = Lanes::max(inner, outer_cosine + 1e-3);
        Self { direction: direction.normalize_or(Vec3::NEG_Z), inner_cosine, outer_cosine, ..self }
    }
}

/// A light from far away.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sun {
    /// The way that its light travels. It is normalised.
    pub direction: Vec3,
    /// Its colour times its strength, in lux.
    pub illuminance: Vec3,
    /// How far from the camera there are shadows. The default is 60; with 0 there are none.
    pub shadow_distance: f32,
}

impl Sun {
    /// One that casts shadows.
    pub const fn new(direction: Vec3, illuminance: Vec3) -> Self {
        Self { direction, illuminance, shadow_distance: 60.0 }
    }

    builders! {
        with_shadow_distance(shadow_distance: f32),
    }
}

impl RenderQueue<'_> {
    /// Adds a light, if its range reaches the view.
    pub fn light(&mut self, light: Light) {
        if self.frustum.may_see(light.position, light.range) {
            self.lights.push(light);
        }
    }

    /// Sets the frame's one sun.
    pub fn sun(&mut self, sun: Sun) {
        self.sun = Some(Sun { direction: sun.direction.normalize_or(Vec3::NEG_Y), ..sun });
    }
}
