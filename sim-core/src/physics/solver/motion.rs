//! The awake bodies as the solver sees them, from the start of the tick to its end.

use bytemuck::Zeroable;
use glam::{Quat, Vec3};

use super::free_rotation;
use super::shared_bodies::Bodies;
use super::twist::{Response, Responses, Twist, Twists};
use crate::Capacities;
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Mat3s, Quats, Vec3s, dispatch};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;
use crate::physics::Physics;
use crate::physics::bodies::{Collider, Extra, Extras, Travel};
use crate::physics::collide::Convex;
use crate::physics::constants::{
    MAX_METRES_PER_SECOND, MAX_RADIANS_PER_SECOND, MAX_TUMBLE_RADIANS_PER_SUB_STEP, STILL_METRES_PER_SECOND,
    STILL_SECONDS, SUB_STEPS,
};
use crate::threads::split::split_struct;
use crate::threads::team::ThreadTeam;

const BODIES_PER_CHUNK: usize = 16 * BLOCK_LANES;
const FLOATS_PER_CHUNK: usize = 8 * BODIES_PER_CHUNK;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let rows = padded(capacities.bodies as usize) as u64 + 1;
    4 * bytes_of::<Twist>(rows) + bytes_of::<Response>(rows) + bytes_of::<[f32; 4]>(rows)
}

/// One row for each awake body, padding, and then one row that stands for every body at rest.
pub(super) struct Motions<'a> {
    awake: usize,
    pub velocities: &'a mut [Twist],
    pub displacements: &'a mut [Twist],
    pub responses: &'a mut [Response],
    /// What gravity and forces add in a sub-step.
    gains: &'a mut [Twist],
    /// The velocities as they would be in this sub-step without contacts.
    unconstrained: &'a mut [Twist],
    start_rotations: &'a mut [[f32; 4]],
}

split_struct! {
    struct Begin<'a> {
        rotation: [&'a [f32]; 4],
        velocity: [&'a [f32]; 3],
        spin: [&'a [f32]; 3],
        force: [&'a [f32]; 3],
        torque: [&'a [f32]; 3],
        inverse_mass: [&'a [f32]; 1],
        inverse_inertia: [&'a [f32]; 3],
        extra: &'a [u32],
        velocities: &'a mut [Twist],
        unconstrained: &'a mut [Twist],
        displacements: &'a mut [Twist],
        gains: &'a mut [Twist],
        responses: &'a mut [Response],
        start_rotations: &'a mut [[f32; 4]],
    }
}

split_struct! {
    struct Finish<'a> {
        position: [&'a mut [f32]; 3],
        rotation: [&'a mut [f32]; 4],
        velocity: [&'a mut [f32]; 3],
        spin: [&'a mut [f32]; 3],
        still_seconds: [&'a mut [f32]; 1],
        loads: [[&'a mut [f32]; 3]; 2],
        inverse_inertia: [&'a [f32]; 3],
        extra: &'a [u32],
        colliders: &'a [Collider],
        travel: &'a mut [Travel],
        velocities: &'a [Twist],
        displacements: &'a [Twist],
        responses: &'a [Response],
    }
}

impl<'a> Motions<'a> {
    pub fn begin(physics: &Physics<'_>, sub_step_seconds: f32, scratch: &'a Arena<'_>, team: &ThreadTeam<'_>) -> Self {
        let (awake, bodies) = (physics.awake(), &physics.bodies);
        let rows = padded(awake);
        let motions = Self {
            awake,
            velocities: scratch.scratch(rows + 1),
            displacements: scratch.scratch(rows + 1),
            responses: scratch.scratch(rows + 1),
            gains: scratch.scratch(rows),
            unconstrained: scratch.scratch(rows),
            start_rotations: scratch.scratch(rows),
        };
        let streams = Begin {
            rotation: bodies.rotation.columns(rows),
            velocity: bodies.velocity.columns(rows),
            spin: bodies.spin.columns(rows),
            force: bodies.force.columns(rows),
            torque: bodies.torque.columns(rows),
            inverse_mass: bodies.inverse_mass.columns(rows),
            inverse_inertia: bodies.inverse_inertia.columns(rows),
            extra: bodies.extra.padded(rows),
            velocities: motions.velocities,
            unconstrained: motions.unconstrained,
            displacements: motions.displacements,
            gains: motions.gains,
            responses: motions.responses,
            start_rotations: motions.start_rotations,
        };
        let least_inertia = super::joints::least_inertia(physics, sub_step_seconds, scratch);
        let (simd, gravity, extras) = (team.simd, physics.header.gravity, &*physics.extras);
        team.for_each(streams, rows, BODIES_PER_CHUNK, |first, part| {
            let least_inertia = least_inertia.get(first..).unwrap_or_default();
            dispatch!(simd, begin_rows(part, extras, least_inertia, awake - first, gravity, sub_step_seconds));
        });
        (motions.velocities[rows], motions.displacements[rows], motions.responses[rows]) = Zeroable::zeroed();
        motions
    }

    #[expect(unsafe_code)]
    pub fn bodies(&mut self) -> Bodies<'_> {
        // SAFETY: threads share only one colour at a time, and both schedules see to it that its rows differ.
        unsafe { Bodies::new(self.velocities, self.displacements) }
    }

    pub fn resting_row(&self) -> u32 {
        padded(self.awake) as u32
    }

    /// Starts a sub-step: adds gravity and forces, and warm starts.
    ///
    /// A warm start applies every contact's impulse of the last sub-step again. What those impulses did to a body is
    /// just how far it ended from its unconstrained velocity, so only the tick's first sub-step visits the contacts.
    pub fn accelerate(&mut self, team: &ThreadTeam<'_>) {
        let (simd, floats) = (team.simd, self.awake * 8);
        let streams = ((flat(self.velocities), flat(self.unconstrained)), &*flat(self.gains));
        team.for_each(streams, floats.next_multiple_of(BLOCK_LANES), FLOATS_PER_CHUNK, |_, (outputs, gains)| {
            dispatch!(simd, accelerate_floats(outputs.0, outputs.1, gains));
        });
    }

    pub fn advance(&mut self, seconds: f32, team: &ThreadTeam<'_>) {
        let (simd, floats) = (team.simd, self.awake * 8);
        let streams = (flat(self.displacements), &*flat(self.velocities));
        team.for_each(streams, floats.next_multiple_of(BLOCK_LANES), FLOATS_PER_CHUNK, |_, (moved, velocities)| {
            dispatch!(simd, advance_floats(moved, velocities, seconds));
        });
    }

    /// Writes the bodies' new state, and returns their rotations from before.
    pub fn finish(self, physics: &mut Physics<'_>, team: &ThreadTeam<'_>) -> &'a [[f32; 4]] {
        let (awake, rows, bodies) = (self.awake, padded(self.awake), &mut physics.bodies);

        let streams = Finish {
            position: bodies.position.columns_mut(rows),
            rotation: bodies.rotation.columns_mut(rows),
            velocity: bodies.velocity.columns_mut(rows),
            spin: bodies.spin.columns_mut(rows),
            still_seconds: bodies.still_seconds.columns_mut(rows),
            loads: [bodies.force.columns_mut(rows), bodies.torque.columns_mut(rows)],
            inverse_inertia: bodies.inverse_inertia.columns(rows),
            extra: bodies.extra.padded(rows),
            colliders: bodies.collider.padded(rows),
            travel: bodies.travel.padded_mut(rows),
            velocities: self.velocities,
            displacements: self.displacements,
            responses: self.responses,
        };
        let (simd, seconds, extras) = (team.simd, physics.header.tick_seconds, &*physics.extras);
        team.for_each(streams, rows, BODIES_PER_CHUNK, |first, part| {
            dispatch!(simd, finish_rows(part, extras, awake - first, seconds));
        });
        self.start_rotations
    }
}

fn flat(twists: &mut [Twist]) -> &mut [f32] {
    twists.as_flattened_mut().as_flattened_mut()
}

#[inline(always)]
fn accelerate_floats<L: Lanes>(velocities: &mut [f32], unconstrained: &mut [f32], gains: &[f32]) {
    let outputs = velocities.chunks_exact_mut(L::WIDTH).zip(unconstrained.chunks_exact_mut(L::WIDTH));
    for ((velocity, unconstrained), gain) in outputs.zip(gains.chunks_exact(L::WIDTH)) {
        let (by_contacts, free) = (L::load(velocity) - L::load(unconstrained), L::load(velocity) + L::load(gain));
        free.store(unconstrained);
        (free + by_contacts).store(velocity);
    }
}

#[inline(always)]
fn advance_floats<L: Lanes>(displacements: &mut [f32], velocities: &[f32], seconds: f32) {
    for (moved, velocity) in displacements.chunks_exact_mut(L::WIDTH).zip(velocities.chunks_exact(L::WIDTH)) {
        (L::load(moved) + L::load(velocity) * seconds).store(moved);
    }
}

/// Whether a body's moments of inertia differ, so that it wobbles or tumbles as it spins.
#[inline(always)]
fn tumbles<L: Lanes>(Vec3s { x, y, z }: Vec3s<L>) -> L::Mask {
    x.min(y).min(z).lt(x.max(y).max(z))
}

/// Shortens `vector` to `most` in the lanes of `mask`.
#[cfg_attr(not(unoptimised), inline(always))]
fn capped<L: Lanes>(vector: Vec3s<L>, most: L, mask: L::Mask) -> Vec3s<L> {
    let too_long = mask & vector.length_squared().gt(most * most);
    if !too_long.any() {
        return vector;
    }
    // Scaled down first, since the square of a huge vector overflows.
    let Vec3s { x, y, z } = vector.abs();
    let direction = vector * x.max(y).max(z).recip_above(0.0);
    Vec3s::select(too_long, direction * (most / direction.length()), vector)
}

#[inline(always)]
fn spin_cap<L: Lanes>(tumbles: L::Mask, sub_step_seconds: f32) -> L {
    L::select(tumbles, L::splat(MAX_TUMBLE_RADIANS_PER_SUB_STEP / sub_step_seconds), L::splat(MAX_RADIANS_PER_SECOND))
}

#[inline(always)]
fn load_rotation<L: Lanes>([x, y, z, w]: &[impl AsRef<[f32]>; 4], row: usize) -> Quats<L> {
    Quats { xyz: Vec3s::load(&[x.as_ref(), y.as_ref(), z.as_ref()], row), w: L::load(&w.as_ref()[row..]) }
}

#[inline(always)]
fn begin_rows<L: Lanes>(
    part: Begin<'_>,
    extras: &[Extra],
    least_inertia: &[f32],
    awake: usize,
    gravity: Vec3,
    seconds: f32,
) {
    let (one, zero) = (L::splat(1.0), L::zero());
    for row in (0..part.gains.len().min(awake)).step_by(L::WIDTH) {
        let (inverse_mass, moments) =
            (L::load(&part.inverse_mass[0][row..]), Vec3s::<L>::load(&part.inverse_inertia, row));
        let (dynamic, rotation) = (inverse_mass.gt(zero), load_rotation::<L>(&part.rotation, row));
        let extra = Extras::<L>::of_rows(extras, &part.extra[row..], awake - row);
        let principal = if let Some(extra) = &extra { extra.principal(rotation) } else { rotation };
        // Any axes serve a body that does not tumble, and the world's add no rounding.
        let axes = Mat3s::from_rotation(Quats::select(tumbles(moments), principal, Quats::splat(Quat::IDENTITY)));
        let most = if least_inertia.is_empty() { L::splat(f32::MAX) } else { one / L::load(&least_inertia[row..]) };
        let roots = Vec3s::new(moments.x.min(most).sqrt(), moments.y.min(most).sqrt(), moments.z.min(most).sqrt());
        let scale = Vec3s::select(dynamic, roots, Vec3s::splat(Vec3::ONE));
        let mut basis = Mat3s { x: axes.x * scale.x, y: axes.y * scale.y, z: axes.z * scale.z };
        let weight = L::select(dynamic, one, zero);

        let mut linear = capped(Vec3s::load(&part.velocity, row), L::splat(MAX_METRES_PER_SECOND), dynamic);
        let mut spin = capped(Vec3s::load(&part.spin, row), spin_cap(tumbles(moments), seconds), dynamic);
        let (mut pull, mut push) = (Vec3s::splat(gravity) * weight, Vec3s::load(&part.force, row) * inverse_mass);
        if let Some(extra) = &extra {
            (linear, spin) = (linear * extra.movement * extra.linear_decay, spin * extra.turning * extra.angular_decay);
            (pull, push) = (pull * extra.movement * extra.gravity_gain, push * extra.movement);
            basis = extra.lock(basis);
        }
        let (spin, acceleration) = (axes.transposed_mul(spin), pull + push);
        let angular = Vec3s::new(spin.x / scale.x, spin.y / scale.y, spin.z / scale.z);
        let gain = Twists {
            linear: acceleration * L::splat(seconds),
            angular: basis.transposed_mul(Vec3s::load(&part.torque, row)) * L::splat(seconds),
        };

        let lanes = row..row + L::WIDTH;
        let (velocities, gains) = (&mut part.velocities[lanes.clone()], &mut part.gains[lanes.clone()]);
        let (responses, start_rotations) = (&mut part.responses[lanes.clone()], &mut part.start_rotations[lanes]);
        Twists { linear, angular }.scatter(|lane, twist| velocities[lane] = twist);
        gain.scatter(|lane, twist| gains[lane] = twist);
        Responses { basis, inverse_mass, weight }.scatter(responses);
        L::scatter(rotation.to_row(), |lane, values| start_rotations[lane] = values);
    }
    part.unconstrained.copy_from_slice(part.velocities);
    part.displacements.fill(Twist::zeroed());
}

#[inline(always)]
fn finish_rows<L: Lanes>(mut part: Finish<'_>, extras: &[Extra], awake: usize, seconds: f32) {
    let (sub_step_seconds, rows) = (seconds / SUB_STEPS as f32, part.travel.len().min(awake));
    part.loads.as_flattened_mut().iter_mut().for_each(|column| column[..rows].fill(0.0));
    for row in (0..rows).step_by(L::WIDTH) {
        // The lanes past the last awake body may hold bodies at rest, which must not change.
        let (live, lanes) = (L::first(awake - row), row..row + L::WIDTH);
        let (velocities, displacements) = (&part.velocities[lanes.clone()], &part.displacements[lanes.clone()]);
        let (responses, colliders) = (&part.responses[lanes.clone()], &part.colliders[lanes.clone()]);
        let Responses { basis, weight, .. } = Responses::<L>::gather(|lane| &responses[lane]);
        let end = Twists::<L>::gather(|lane| velocities[lane]);
        let moved = Twists::<L>::gather(|lane| displacements[lane]);
        let shape = Convex::from_row(L::gather(|lane| colliders[lane].core_row()));
        let (moments, start) = (Vec3s::<L>::load(&part.inverse_inertia, row), load_rotation::<L>(&part.rotation, row));
        let (dynamic, mut tumbling) = (live & weight.gt(L::zero()), live & tumbles(moments));

        let (speed_cap, spin_cap) = (L::splat(MAX_METRES_PER_SECOND), spin_cap::<L>(tumbling, sub_step_seconds));
        let (velocity, mut spin) =
            (capped(end.linear, speed_cap, dynamic), capped(basis * end.angular, spin_cap, dynamic));
        let shift = capped(moved.linear, speed_cap * seconds, dynamic).flushed();
        let turn = capped(basis * moved.angular, spin_cap * seconds, dynamic);
        let extra = Extras::<L>::of_rows(extras, &part.extra[row..], awake - row);
        let (mut rotation, mut principal) = (free_rotation::steady(turn) * start, start);
        if let Some(extra) = &extra {
            (tumbling, principal) = (tumbling & extra.turns_freely(), extra.principal(start));
        }
        if tumbling.any() {
            let (mut tumbled, new_spin) = free_rotation::tumble(principal, moments, turn, spin, seconds, tumbling);
            if let Some(extra) = &extra {
                tumbled = Quats::select(extra.is_skewed(), tumbled * extra.axes.conjugate(), tumbled);
            }
            (rotation, spin) = (Quats::select(tumbling, tumbled, rotation), Vec3s::select(tumbling, new_spin, spin));
        }
        let rotation = rotation.normalized();
        let rotation = Quats::select(live, Quats { xyz: rotation.xyz.flushed(), w: rotation.w.flushed() }, start);

        let position = Vec3s::load(&part.position, row);
        let (mut moved_to, mut eccentricity) = (position + shift, L::zero());
        if let Some(extra) = &extra {
            // The origin swings about the centre.
            let swing = (start.rotate(extra.centre) - rotation.rotate(extra.centre)).flushed();
            (moved_to, eccentricity) = (position + (shift + swing), extra.eccentricity);
        }
        Vec3s::select(live, moved_to, position).store(&mut part.position, row);
        for (column, values) in part.rotation.iter_mut().zip(rotation.to_row()) {
            values.store(&mut column[row..]);
        }
        Vec3s::select(dynamic, velocity.flushed(), Vec3s::load(&part.velocity, row)).store(&mut part.velocity, row);
        Vec3s::select(dynamic, spin.flushed(), Vec3s::load(&part.spin, row)).store(&mut part.spin, row);
        let swept = shape.swept_by(start.conjugate().rotate(turn)) + turn.length() * eccentricity;
        let travel = &mut part.travel[lanes][..L::WIDTH.min(awake - row)];
        L::scatter(shift.to_row(swept.flushed()), |lane, values| {
            travel.get_mut(lane).into_iter().for_each(|travel| *travel = bytemuck::cast(values));
        });

        // By how it moved, since joints and contacts that disagree leave a speed that goes nowhere. A kinematic body must
        // stop dead.
        let speed = (shift.length() + swept + turn.length() * shape.radius) * (1.0 / seconds);
        let still = speed.le(weight * STILL_METRES_PER_SECOND);
        let before = L::load(&part.still_seconds[0][row..]);
        let after = L::select(still, (before + seconds).min(L::splat(STILL_SECONDS)), L::zero());
        L::select(live, after, before).store(&mut part.still_seconds[0][row..]);
    }
}
