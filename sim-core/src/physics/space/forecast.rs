//! Where a body will go in the coming tick, if nothing stops it.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Space;
use crate::Capacities;
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Quats, Vec3s};
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;
use crate::physics::bodies::Extras;
use crate::physics::collide::RoundedBox;
use crate::physics::constants::{FALL_SHARE, MAX_METRES_PER_SECOND};
use crate::physics::geometry::Pose;
use crate::physics::parameters::Parameters;
use crate::position::Origin;

/// A body whose points move less than this in a tick, and less than the share of its half thickness, is served by contacts
/// that are found where it is.
const SLOW_METRES: f32 = 0.004;
const SLOW_SHARE: f32 = 0.04;
/// No more turn than this is foreseen, since poses cannot tell a half turn from its reverse.
const MOST_RADIANS: f32 = 3.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Forecast {
    /// Of its centre.
    pub shift: Vec3,
    /// The furthest that its turn moves any part of its surface across itself. It is zero for a ball.
    pub turn_metres: f32,
    /// About the world's axes, in radians.
    pub turn: Vec3,
    /// How many it has, or −1 unless it is awake and dynamic.
    pub contacts: f32,
}

impl Forecast {
    pub const STILL: Self = Self { shift: Vec3::ZERO, turn_metres: 0.0, turn: Vec3::ZERO, contacts: -1.0 };

    /// The turn, unless that moves no part of its surface.
    #[inline(always)]
    pub fn visible_turn(&self) -> Vec3 {
        if self.turn_metres > 0.0 { self.turn } else { Vec3::ZERO }
    }

    /// Where `fraction` of it takes a pose of the body's centre.
    #[inline]
    pub fn apply(&self, pose: Pose<f32>, fraction: f32) -> Pose<f32> {
        let turn = Quats::from_turn(Vec3s::splat(self.visible_turn() * fraction));
        Pose::new(pose.origin() + self.shift * fraction, turn * pose.rotation)
    }

    #[inline(always)]
    pub fn rows(&self) -> [[f32; 4]; 2] {
        bytemuck::cast(*self)
    }
}

/// By awake row. Slow bodies are taken to be still, and it is empty if all are.
#[derive(Clone, Copy)]
pub struct Forecasts<'a>(pub &'a [Forecast]);

impl<'a> Forecasts<'a> {
    pub const fn scratch_bytes(capacities: &Capacities) -> u64 {
        bytes_of::<Forecast>(padded(capacities.moving_bodies() as usize) as u64)
    }

    /// Bodies that have woken since are still too.
    #[inline(always)]
    pub fn of(&self, row: usize) -> &'a Forecast {
        self.0.get(row).unwrap_or(&Forecast::STILL)
    }
}

impl Space<'_> {
    /// Fills `out` for a vector of rows, and returns the awake ones that are fast.
    ///
    /// Gravity is left out for a body that has contacts, since they most likely bear it.
    #[inline(always)]
    pub fn forecast<L: Lanes>(&self, row: usize, parameters: &Parameters, out: &mut [Forecast]) -> L::Mask {
        let (bodies, seconds, rows) = (&self.bodies, parameters.tick_seconds, padded(self.bodies.awake()));
        let (live, fixtures) = (bodies.awake() - row, &self.colliders.own.fixture.padded(rows)[row..][..L::WIDTH]);
        let core = RoundedBox::from_row(L::gather(|lane| fixtures[lane].core_row()));
        let [thickness, ..] = L::gather(|lane| fixtures[lane].surface_row());
        let (velocity, spin) =
            (Vec3s::<L>::load(&bodies.velocity.columns(rows), row), Vec3s::<L>::load(&bodies.spin.columns(rows), row));
        let inverse_mass = L::load(&bodies.inverse_mass.columns(rows)[0][row..]);
        let (push, is_dynamic) =
            (Vec3s::load(&bodies.force.columns(rows), row) * inverse_mass, inverse_mass.gt(L::zero()));
        let speed = sum(velocity.abs()) + sum(spin.abs()) * sum(core.half) + sum(push.abs()) * seconds;
        let is_fast = L::first(live) & (speed * seconds).ge((thickness * SLOW_SHARE).min(L::splat(SLOW_METRES)));

        let mut counts = [0.0; BLOCK_LANES];
        for (count, colours) in counts.iter_mut().zip(&bodies.colours.padded(rows)[row..][..L::WIDTH]) {
            *count = colours.count_ones() as f32;
        }
        let contacts = L::select(is_dynamic, L::load(&counts), L::splat(-1.0));
        let mut lanes = [[L::zero(); 4], Vec3s::zero().to_row(contacts)];
        if is_fast.any() {
            let mut gravity = Vec3s::select(contacts.le(L::zero()), Vec3s::splat(parameters.gravity), Vec3s::zero());
            let (mut coasting, mut push, mut eccentricity) = (velocity * L::splat(seconds), push, L::zero());
            if let Some(extra) = Extras::<L>::of_rows(&bodies.extras, &bodies.extra.padded(rows)[row..], live) {
                (gravity, push) = (gravity * extra.movement * extra.gravity_gain, push * extra.movement);
                (coasting, eccentricity) = (coasting * extra.linear_decay, extra.eccentricity);
            }
            let free = coasting + (gravity + push) * L::splat(FALL_SHARE * seconds * seconds);
            let shift =
                Vec3s::select(is_dynamic, capped(free, MAX_METRES_PER_SECOND * seconds), velocity * L::splat(seconds));
            let (turn, [x, y, z, w]) = (capped(spin * L::splat(seconds), MOST_RADIANS), bodies.rotation.columns(rows));
            let rotation = Quats { xyz: Vec3s::<L>::load(&[x, y, z], row), w: L::load(&w[row..]) };
            let turn_metres = core.swept_by(rotation.conjugate().rotate(turn)) + turn.length() * eccentricity;
            lanes = [
                Vec3s::select(is_fast, shift, Vec3s::zero()).to_row(L::select(is_fast, turn_metres, L::zero())),
                Vec3s::select(is_fast, turn, Vec3s::zero()).to_row(contacts),
            ];
        }
        let out = &mut out[..L::WIDTH];
        L::scatter_twice(lanes, |lane, rows| out[lane] = bytemuck::cast(rows));
        is_fast
    }

    /// Of the point that a body turns about.
    #[inline]
    pub fn centre_pose(&self, row: usize, origin: Origin) -> Pose<f32> {
        Pose::new(self.bodies.centre(row, origin), self.bodies.axes(row).rotation)
    }
}

#[inline(always)]
fn sum<L: Lanes>(vector: Vec3s<L>) -> L {
    vector.x + vector.y + vector.z
}

#[inline(always)]
fn capped<L: Lanes>(vector: Vec3s<L>, most: f32) -> Vec3s<L> {
    vector * (L::splat(most) / vector.length().max(L::splat(most)))
}
