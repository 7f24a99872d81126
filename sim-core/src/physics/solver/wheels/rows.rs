//! A wheel's three rows: its suspension along the ground's normal, and its tyre along and across its heading.
//!
//! ```text
//! For each direction d:  J = [d, r x d, -d, -(rG x d)]
//! Suspension:            force = max(0, k pressed - c J v), by an implicit step, or whatever keeps gap >= 0
//! ```

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Group;
use super::tyre::{self, Patch};
use crate::lanes::{BLOCK_LANES, Block, Lanes, Vec3s};
use crate::memory::NONE;
use crate::physics::solver::motion::{Motions, Responses, Twist, Twists};
use crate::physics::solver::sub_step::Pass;
use crate::physics::vehicles::{FootingLanes, Outcome};

/// A wheel that is past its stop lifts the body by this share of that in a sub-step, and no faster than this.
const PUSH_OUT_SHARE: f32 = 0.2;
const PUSH_OUT_METRES_PER_SECOND: f32 = 1.0;

/// One footing of each of sixteen vehicles.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    pub footing: FootingLanes,
    left: [Block; 3],
    /// The scaled torque of a unit impulse along each row.
    arms: [[Block; 3]; 3],
    /// The same for a unit torque about the normal.
    yaw_arm: [Block; 3],
    couplings: [Block; 3],
    impulses: [Block; 3],
    /// How far the tyre's rows have been turned with the body.
    yaw: Block,
    /// With the impulses as they are. The footing has it at the start of the sub-step.
    rim_speed: Block,
    slips: [Block; 2],
    sunk: Block,
    /// These three are stale unless the group moves its ground.
    ground_rows: [u32; BLOCK_LANES],
    ground_arms: [[Block; 3]; 3],
    ground_inverse_mass: [Block; 3],
}

#[derive(Clone, Copy)]
pub struct Stage {
    pub pass: Pass,
    pub seconds: f32,
    /// How far into the tick the bodies have moved.
    pub elapsed: f32,
}

impl Slot {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn prepare<L: Lanes>(&mut self, group: &Group, lane: usize, motions: &Motions<'_>, seconds: f32) {
        let (rows, footing) = (&group.rows[lane..][..L::WIDTH], &self.footing);
        let basis = Responses::<L>::gather(|lane| &motions.responses[rows[lane] as usize]).basis;
        let (normal, forward) = (Vec3s::<L>::get(&footing.normal, lane), Vec3s::<L>::get(&footing.forward, lane));
        let (directions, inverse_mass) =
            ([normal, forward, normal.cross(forward)], Vec3s::get(&group.inverse_mass, lane));
        for (row, direction) in directions.into_iter().enumerate() {
            let arm = basis.transposed_mul(Vec3s::get(&footing.arm, lane).cross(direction));
            arm.set(&mut self.arms[row], lane);
            self.couplings[row].set(lane, (direction * inverse_mass).dot(direction) + arm.length_squared());
            self.impulses[row].set(lane, footing.forces[row].get::<L>(lane) * seconds);
        }
        directions[2].set(&mut self.left, lane);
        basis.transposed_mul(normal).set(&mut self.yaw_arm, lane);
        self.yaw.set(lane, L::zero());
        self.rim_speed.set(lane, footing.rim_speed.get::<L>(lane));
    }

    /// From a dynamic ground's row, its arm and its inverse mass.
    pub fn set_ground(&mut self, lane: usize, ground: Option<(u32, Vec3, Vec3)>, motions: &Motions<'_>) {
        self.ground_rows[lane] = ground.map_or(NONE, |it| it.0);
        let Some((row, arm, inverse_mass)) = ground else { return };
        let (basis, inverse_mass) =
            (Responses::<f32>::gather(|_| &motions.responses[row as usize]).basis, Vec3s::splat(inverse_mass));
        for (index, blocks) in [&self.footing.normal, &self.footing.forward, &self.left].into_iter().enumerate() {
            let direction = Vec3s::<f32>::get(blocks, lane);
            let arm = basis.transposed_mul(Vec3s::splat(arm).cross(direction));
            arm.set(&mut self.ground_arms[index], lane);
            self.couplings[index].0[lane] += (direction * inverse_mass).dot(direction) + arm.length_squared();
        }
        inverse_mass.set(&mut self.ground_inverse_mass, lane);
    }

    pub fn outcome(&self, lane: usize, seconds: f32) -> Outcome {
        let (of, rate) = (|block: &Block| block.0[lane].flushed(), 1.0 / seconds);
        let [load, along, across] = &self.impulses;
        Outcome {
            forces: [of(load) * rate, of(along) * rate, of(across) * rate],
            rim_speed: of(&self.rim_speed),
            slips: [of(&self.slips[0]), of(&self.slips[1])],
            sunk: of(&self.sunk),
            padding: 0.0,
        }
    }
}

/// A body and the ground under one of its wheels.
struct Pair<'a, L, const MOVES_GROUND: bool> {
    slot: &'a mut Slot,
    lane: usize,
    directions: [Vec3s<L>; 3],
    inverse_mass: Vec3s<L>,
    /// The velocities of the two.
    motion: [Twists<L>; 2],
    has_ground: bool,
}

/// Only a single lane may move its ground.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn apply<L: Lanes, const MOVES_GROUND: bool>(
    group: &Group,
    slots: &mut [Slot],
    lane: usize,
    stage: Stage,
    motions: &mut Motions<'_>,
) {
    let (rows, inverse_mass) = (&group.rows[lane..][..L::WIDTH], Vec3s::get(&group.inverse_mass, lane));
    let moved = Twists::<L>::gather(|lane| motions.displacements[rows[lane] as usize]);
    let mut velocity = Twists::<L>::gather(|lane| motions.velocities[rows[lane] as usize]);
    let (mut total_load, mut mean_rim_speed, mut mean_bias) = (L::zero(), L::zero(), L::zero());
    for Slot { footing, impulses, .. } in &*slots {
        total_load += L::select(footing.share.get::<L>(lane).gt(L::zero()), impulses[0].get(lane), L::zero());
        mean_rim_speed += footing.rim_speed.get::<L>(lane) * footing.driven_share.get::<L>(lane);
    }
    for Slot { footing, .. } in &*slots {
        mean_bias +=
            tyre::torque_bias(footing, lane, mean_rim_speed, stage.seconds) * footing.driven_share.get::<L>(lane);
    }
    for slot in slots {
        let ground = if MOVES_GROUND { slot.ground_rows[lane] as usize } else { usize::MAX };
        let of_ground = |all: &[Twist]| all.get(ground).copied().unwrap_or_default();
        let [ground_moved, ground_velocity] =
            [of_ground(motions.displacements), of_ground(motions.velocities)].map(splat::<L>);
        let bias = tyre::torque_bias(&slot.footing, lane, mean_rim_speed, stage.seconds) - mean_bias;
        let (normal, forward) = (Vec3s::get(&slot.footing.normal, lane), Vec3s::get(&slot.footing.forward, lane));
        let (directions, has_ground) =
            ([normal, forward, Vec3s::get(&slot.left, lane)], ground < motions.velocities.len());
        let mut pair = Pair::<L, MOVES_GROUND> {
            slot,
            lane,
            directions,
            inverse_mass,
            motion: [velocity, ground_velocity],
            has_ground,
        };
        if stage.pass == Pass::WarmStart {
            for row in 0..3 {
                pair.push(row, pair.slot.impulses[row].get(lane));
            }
        } else {
            pair.turn_with_body(moved.angular);
            pair.support([moved, ground_moved], stage);
            pair.grip(total_load, bias, stage);
        }
        velocity = pair.motion[0];
        if MOVES_GROUND && has_ground {
            pair.motion[1].scatter(|_, twist| motions.velocities[ground] = twist);
        }
    }
    let live = &rows[..(group.vehicles as usize - lane).min(L::WIDTH)];
    velocity
        .scatter(|lane, twist| live.get(lane).into_iter().for_each(|&row| motions.velocities[row as usize] = twist));
}

#[cfg_attr(not(unoptimised), inline(always))]
fn splat<L: Lanes>([linear, angular]: Twist) -> Twists<L> {
    Twists { linear: Vec3s::splat(Vec3::from_slice(&linear)), angular: Vec3s::splat(Vec3::from_slice(&angular)) }
}

impl<L: Lanes, const MOVES_GROUND: bool> Pair<'_, L, MOVES_GROUND> {
    /// J times a motion of the two bodies, less what the surface does by itself in `seconds`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn along(&self, row: usize, [body, ground]: [Twists<L>; 2], seconds: f32) -> L {
        let (slot, lane) = (&*self.slot, self.lane);
        let linear = body.linear - Vec3s::get(&slot.footing.ground_velocity, lane) * L::splat(seconds);
        let own = self.directions[row].dot(linear) + Vec3s::get(&slot.arms[row], lane).dot(body.angular);
        if !(MOVES_GROUND && self.has_ground) {
            return own;
        }
        own - self.directions[row].dot(ground.linear) - Vec3s::get(&slot.ground_arms[row], lane).dot(ground.angular)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn push_centres(&mut self, impulse: Vec3s<L>) {
        self.motion[0].linear += impulse * self.inverse_mass;
        if MOVES_GROUND && self.has_ground {
            self.motion[1].linear -= impulse * Vec3s::get(&self.slot.ground_inverse_mass, self.lane);
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn push(&mut self, row: usize, impulse: L) {
        self.push_centres(self.directions[row] * impulse);
        self.motion[0].angular += Vec3s::get(&self.slot.arms[row], self.lane) * impulse;
        if MOVES_GROUND && self.has_ground {
            self.motion[1].angular -= Vec3s::get(&self.slot.ground_arms[row], self.lane) * impulse;
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn set_impulse(&mut self, row: usize, impulse: L) {
        self.push(row, impulse - self.slot.impulses[row].get::<L>(self.lane));
        self.slot.impulses[row].set(self.lane, impulse);
    }

    /// A body turns by as much in a tick as a tyre slips, so the rows follow it, and so do the impulses that are warm started.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn turn_with_body(&mut self, turned: Vec3s<L>) {
        let ([_, forward, left], lane) = (self.directions, self.lane);
        let yaw = Vec3s::get(&self.slot.yaw_arm, lane).dot(turned).within(L::splat(0.25));
        let (along, across) = (self.slot.impulses[1].get::<L>(lane), self.slot.impulses[2].get::<L>(lane));
        self.push_centres((left * along - forward * across) * (yaw - self.slot.yaw.get::<L>(lane)));
        self.slot.yaw.set(lane, yaw);
        (self.directions[1], self.directions[2]) = (forward + left * yaw, left - forward * yaw);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn support(&mut self, moved: [Twists<L>; 2], Stage { pass, seconds, elapsed }: Stage) {
        let (footing, lane, sunk) = (&self.slot.footing, self.lane, -self.along(0, moved, elapsed));
        let (pressed, gap) = (footing.pressed.get::<L>(lane) + sunk, footing.gap.get::<L>(lane) - sunk);
        let (stiffness, coupling) = (footing.stiffness.get::<L>(lane), self.slot.couplings[0].get::<L>(lane));
        let unaided = self.along(0, self.motion, 1.0) - self.slot.impulses[0].get::<L>(lane) * coupling;
        let drag = (footing.damping.get::<L>(lane) + stiffness * seconds) * seconds;
        let force = stiffness * pressed + footing.preload.get::<L>(lane);
        let of_spring =
            L::select(pressed.ge(L::zero()), (force * seconds - drag * unaided) / (drag * coupling + 1.0), L::zero());
        let closing = gap.min(L::splat(1e6)) * (1.0 / seconds);
        let push_out = if pass == Pass::Push {
            (closing * PUSH_OUT_SHARE).max(L::splat(-PUSH_OUT_METRES_PER_SECOND))
        } else {
            L::zero()
        };
        let of_stop = -(L::select(gap.gt(L::zero()), closing, push_out) + unaided) * coupling.recip_above(1e-30);
        self.slot.sunk.set(lane, sunk);
        self.set_impulse(0, of_spring.max(of_stop).max(L::zero()));
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn grip(&mut self, total_load: L, bias: L, Stage { pass, seconds, .. }: Stage) {
        let (slot, lane) = (&*self.slot, self.lane);
        let patch = Patch {
            speeds: [self.along(1, self.motion, 1.0), self.along(2, self.motion, 1.0)],
            couplings: [slot.couplings[1].get(lane), slot.couplings[2].get(lane)],
            impulses: [slot.impulses[1].get(lane), slot.impulses[2].get(lane)],
            rim_speed: slot.rim_speed.get(lane),
            load: slot.impulses[0].get(lane),
            total_load,
            bias,
        };
        let (solved, slips) = patch.solve(&slot.footing, lane, seconds);
        self.set_impulse(1, solved.impulses[0]);
        self.set_impulse(2, solved.impulses[1]);
        self.slot.rim_speed.set(lane, solved.rim_speed);
        if pass == Pass::Relax {
            self.slot.footing.rim_speed.set(lane, solved.rim_speed);
            self.slot.slips[0].set(lane, slips[0]);
            self.slot.slips[1].set(lane, slips[1]);
        }
    }
}
