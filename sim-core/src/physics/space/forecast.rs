//! Where a body will go in the coming tick, if nothing stops it.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Space;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::physics::collide::RoundedBox;
use crate::physics::constants::{MAX_METRES_PER_SECOND, SUB_STEPS};
use crate::physics::geometry::Pose;
use crate::physics::parameters::Parameters;

/// A body whose points move less than this in a tick, and less than the share of its half thickness, is served by contacts
/// that are found where it is.
const SLOW_METRES: f32 = 0.004;
const SLOW_SHARE: f32 = 0.04;
/// No more turn than this is foreseen, since poses cannot tell a half turn from its reverse.
const MOST_RADIANS: f32 = 3.0;
/// How far semi-implicit Euler moves a body from rest, as a share of acceleration times the square of the tick.
const FALL_SHARE: f32 = (SUB_STEPS + 1) as f32 / (2 * SUB_STEPS) as f32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Forecast {
    /// Of its centre.
    pub shift: Vec3,
    /// The furthest that its turn moves any part of its surface across itself. It is zero for a ball.
    pub turn_metres: f32,
    /// About the world's axes, in radians.
    pub turn: Vec3,
}

impl Forecast {
    pub const STILL: Self = Self { shift: Vec3::ZERO, turn_metres: 0.0, turn: Vec3::ZERO };

    /// Where `fraction` of it takes a pose of the body's centre.
    pub fn apply(&self, pose: Pose<f32>, fraction: f32) -> Pose<f32> {
        let (origin, angle) = (pose.origin() + self.shift * fraction, self.turn.length());
        if self.turn_metres == 0.0 || angle == 0.0 {
            return Pose::new(origin, pose.rotation);
        }
        let (sine, w) = libm::sincosf(0.5 * angle * fraction);
        Pose::new(origin, Quats { xyz: Vec3s::splat(self.turn * (sine / angle)), w } * pose.rotation)
    }
}

/// By awake row. Slow bodies are taken to be still, and it is empty if all are.
#[derive(Clone, Copy)]
pub struct Forecasts<'a>(pub &'a [Forecast]);

impl Forecasts<'_> {
    /// Bodies that have woken since are still too.
    #[inline(always)]
    pub fn of(&self, row: usize) -> &Forecast {
        self.0.get(row).unwrap_or(&Forecast::STILL)
    }
}

impl Space<'_> {
    /// For an awake row.
    #[inline(always)]
    pub fn is_slow(&self, row: usize, seconds: f32) -> bool {
        let (bodies, shape) = (&self.bodies, &self.colliders.own.fixture[row].shape);
        let (speed, spin) = (bodies.velocity_of(row).abs().element_sum(), bodies.spin_of(row).abs().element_sum());
        let pushed = Vec3::from_array(bodies.force.get(row)).abs().element_sum() * bodies.inverse_mass.get(row)[0];
        (speed + spin * shape.half.element_sum() + pushed * seconds) * seconds
            < Lanes::min(SLOW_METRES, SLOW_SHARE * shape.thickness)
    }

    /// Gravity is left out for a body that has contacts, since they most likely bear it.
    #[inline]
    pub fn forecast(&self, row: usize, parameters: &Parameters) -> Forecast {
        let (bodies, seconds) = (&self.bodies, parameters.tick_seconds);
        if row >= bodies.awake() {
            return Forecast::STILL;
        }
        let (extra, mut shift) = (bodies.extra(row), bodies.velocity_of(row) * seconds);
        if bodies.is_dynamic(row) {
            let gravity = parameters.gravity * if bodies.colours[row] == 0 { extra.gravity_gain } else { 0.0 };
            let acceleration = gravity + Vec3::from_array(bodies.force.get(row)) * bodies.inverse_mass.get(row)[0];
            shift = shift * extra.linear_decay + acceleration * extra.movement * (FALL_SHARE * seconds * seconds);
            shift = shift.clamp_length_max(MAX_METRES_PER_SECOND * seconds);
        }
        if bodies.spin_of(row) == Vec3::ZERO {
            return Forecast { shift, ..Forecast::STILL };
        }
        let turn = (bodies.spin_of(row) * seconds).clamp_length_max(MOST_RADIANS);
        let core = RoundedBox::<f32>::splat(self.own(row).shape().core_row());
        let turn_metres = core.swept_by(Vec3s::splat(bodies.pose(row).unturn(turn)))
            + Vec3s::<f32>::splat(turn).length() * extra.eccentricity;
        Forecast { shift, turn_metres, turn }
    }

    /// Of the point that a body turns about.
    pub fn centre_pose(&self, row: usize) -> Pose<f32> {
        Pose::new(self.bodies.centre(row), self.bodies.pose(row).rotation)
    }
}
