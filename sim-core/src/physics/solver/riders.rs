//! A character that stands on a dynamic body, as a point mass that rests on it and moves only along y.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::body_view::BodyView;
use super::motion::{Motions, Responses, Twists};
use super::sub_step::SubStep;
use crate::Capacities;
use crate::lanes::{Lanes, Vec3s};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::characters::Characters;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Rider>(capacities.characters as u64)
}

// C = y of the rider - y of the foothold >= 0
// J = [1; -up, -(r x up)]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rider {
    /// Of its ground.
    pub row: u32,
    pub mass: f32,
    gravity: f32,
    /// Its ground's, along y.
    inverse_mass: f32,
    /// r x up: in the world until [`prepare`](Self::prepare), and then scaled.
    pub arm: Vec3,
    /// Upward, as it would be after this sub-step with nothing under it.
    pub free_speed: f32,
    pub impulse: f32,
}

pub(super) fn list<'a>(view: &BodyView<'_>, characters: &Characters<'_>, scratch: &'a Arena<'_>) -> &'a mut [Rider] {
    let room = scratch.scratch::<Rider>(characters.list.len());
    let riders = characters.riders(view.bodies).filter(|&(_, _, mass)| mass > 0.0).map(|(row, lever, mass)| Rider {
        row: row as u32,
        mass,
        gravity: Lanes::min(view.gravity.y, 0.0),
        inverse_mass: view.inverse_mass(row) * view.extra(row).movement.y,
        arm: lever.cross(Vec3::Y),
        ..Rider::zeroed()
    });
    let count = room.iter_mut().zip(riders).map(|(place, rider)| *place = rider).count();
    &mut room[..count]
}

/// Keeps those whose ground is `wanted`, in order.
pub(super) fn retain(riders: &mut [Rider], wanted: impl Fn(u32) -> bool) -> &mut [Rider] {
    let mut count = 0;
    for index in 0..riders.len() {
        riders[count] = riders[index];
        count += usize::from(wanted(riders[index].row));
    }
    &mut riders[..count]
}

impl Rider {
    pub fn on(&self, row: u32) -> Self {
        Self { row, ..*self }
    }

    /// By ground. Two that are equal in this are the same in every way.
    pub fn order(&self) -> (u32, [u32; 4]) {
        (self.row, self.arm.extend(self.mass).to_array().map(f32::to_bits))
    }

    pub fn weight(&self) -> f32 {
        -self.gravity * self.mass
    }

    /// It starts at its foothold's speed, and borne by it.
    pub fn prepare(&mut self, motions: &Motions<'_>, step: SubStep) {
        let basis = Responses::<f32>::gather(|_| &motions.responses[self.row as usize]).basis;
        self.arm = basis.transposed_mul(Vec3s::splat(self.arm)).into();
        self.impulse = self.weight() * step.seconds;
        self.free_speed = self.foothold_speed(motions) - self.impulse / self.mass;
    }

    pub fn accelerate(&mut self, step: SubStep) {
        self.free_speed += self.impulse / self.mass + self.gravity * step.seconds;
    }

    pub fn warm_start(&self, motions: &mut Motions<'_>) {
        self.apply(self.impulse, motions);
    }

    pub fn solve(&mut self, motions: &mut Motions<'_>) {
        let parting = self.free_speed + self.impulse / self.mass - self.foothold_speed(motions);
        let coupling = 1.0 / self.mass + self.inverse_mass + self.arm.length_squared();
        let impulse = Lanes::max(self.impulse - parting / coupling, 0.0);
        self.apply(impulse - self.impulse, motions);
        self.impulse = impulse;
    }

    fn foothold_speed(&self, motions: &Motions<'_>) -> f32 {
        let ground = Twists::<f32>::gather(|_| motions.velocities[self.row as usize]);
        ground.linear.y + self.arm.dot(ground.angular.into())
    }

    fn apply(&self, impulse: f32, motions: &mut Motions<'_>) {
        let velocity = &mut motions.velocities[self.row as usize];
        let mut ground = Twists::<f32>::gather(|_| *velocity);
        ground.linear.y -= impulse * self.inverse_mass;
        ground.angular -= Vec3s::splat(self.arm * impulse);
        ground.scatter(|_, twist| *velocity = twist);
    }
}
