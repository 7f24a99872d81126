//! The colliders of one body, when it has several or one away from its origin: a list, and what they add up to.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3, Vec3};

use crate::lanes::Quats;
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::shapes::MassProperties;

/// Where an attached collider is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Attachment {
    /// The slot of its body.
    pub body: u32,
    /// In its body's list. In a free one, `next` is the next free one.
    pub(super) previous: u32,
    pub(super) next: u32,
    pub position: Vec3,
    pub rotation: [f32; 4],
}

impl Attachment {
    /// In its body's frame.
    #[inline]
    pub fn pose(&self) -> Pose<f32> {
        Pose::new(self.position, Quats::from_row(self.rotation))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Assembly {
    pub moments: Moments,
    /// Of those that are no sensors, in the body's frame.
    pub bounds: Aabb,
    /// In a free one, `first` is the next free one.
    pub(super) first: u32,
    pub(super) last: u32,
}

/// Sums of mass about a body's origin. A collider is added and taken away in constant time, so they are in double
/// precision, to keep what is left exact.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Moments {
    pub kilograms: f64,
    first: DVec3,
    inertia: DMat3,
}

impl Moments {
    /// A density below zero takes a part away.
    pub fn add(&mut self, part: MassProperties, density: f32) {
        let (mass, centre) = (f64::from(part.volume) * f64::from(density), part.centre.as_dvec3());
        self.kilograms += mass;
        self.first += centre * mass;
        self.inertia += (part.inertia.as_dmat3() + of_point(centre)) * mass;
    }

    /// Whether they are the `exact` ones, but for rounding.
    pub fn are_near(&self, exact: &Self) -> bool {
        let (mass, inertia) =
            (exact.kilograms, exact.inertia.x_axis.x + exact.inertia.y_axis.y + exact.inertia.z_axis.z);
        (self.kilograms - mass).abs() <= 1e-6 * mass
            && (self.first - exact.first).length_squared() <= 1e-12 * mass * inertia
            && self.inertia.abs_diff_eq(exact.inertia, 1e-6 * inertia)
    }

    /// For some mass, which takes the place of the volume.
    pub fn properties(&self) -> MassProperties {
        let centre = self.first / self.kilograms;
        let inertia = self.inertia * (1.0 / self.kilograms) - of_point(centre);
        MassProperties { volume: self.kilograms as f32, centre: centre.as_vec3(), inertia: inertia.as_mat3() }
    }
}

/// The inertia of a kilogram at a point.
fn of_point(at: DVec3) -> DMat3 {
    DMat3::IDENTITY * at.length_squared() - DMat3::from_cols(at * at.x, at * at.y, at * at.z)
}
