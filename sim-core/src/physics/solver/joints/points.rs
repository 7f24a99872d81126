//! Ball joints with no limit, spring or motor, as in ropes and nets. Their three rows lie along the world's axes, which saves most
//! of the work and the memory of the general case.
//!
//! ```text
//! C = (pB + rB) - (pA + rA)
//! J = [-I, skew(rA), I, -skew(rB)]
//! ```

use super::block::JointBlock;
use super::factors::{LEAST_MASS_SHARE, LEAST_PIVOT_SHARE};
use super::rows::{End, gap_between, join_arms, twist_between};
use super::solve::{closing, push, push_owed, store};
use crate::lanes::{Block, Lanes, Mat3s, Vec3s, prefetch};
use crate::physics::constants::{JOINT_GIVE, MOST_IMPULSE};
use crate::physics::solver::motion::Motions;
use crate::physics::solver::shared_bodies::SharedBodies;
use crate::physics::solver::sub_step::{Pass, SubStep};

/// Of the coupling, as L D Lᵀ.
struct Factors<L> {
    masses: Vec3s<L>,
    /// The elements of L below its diagonal: yx, zx and zy.
    shares: Vec3s<L>,
}

impl JointBlock {
    /// For each axis in turn, the scaled torque of a unit impulse on one body.
    #[inline(always)]
    fn arms<L: Lanes>(&self, lane: usize, side: usize) -> Mat3s<L> {
        let [x, y, z, ..] = &self.rows;
        Mat3s {
            x: Vec3s::get(&x.arms[side], lane),
            y: Vec3s::get(&y.arms[side], lane),
            z: Vec3s::get(&z.arms[side], lane),
        }
    }

    #[inline(always)]
    fn point_impulses(&mut self) -> &mut [Block; 3] {
        self.impulses.rigid.first_chunk_mut().expect("it has six")
    }

    /// The first row has no use for its direction, nor the second.
    #[inline(always)]
    fn point_factors<L: Lanes>(&self, lane: usize) -> Factors<L> {
        Factors { masses: Vec3s::get(&self.rows[0].direction, lane), shares: Vec3s::get(&self.rows[1].direction, lane) }
    }

    /// One part of all that a pass reads, since to ask for all at once would stall.
    #[inline(always)]
    fn prefetch_points(&self, part: usize) {
        match part % 4 {
            0 => (prefetch(&self.members), prefetch(&self.layouts[0]), prefetch(&self.owed)),
            1 => (prefetch(&self.rows[0]), prefetch(&self.closing_rate), prefetch(&self.closing_speed)),
            2 => (prefetch(&self.rows[1]), prefetch(&self.sides[0].inverse_mass), prefetch(&self.impulses.rigid[..3])),
            _ => (prefetch(&self.rows[2]), prefetch(&self.sides[1].inverse_mass), prefetch(&self.sides[1].weight)),
        };
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn refresh<L: Lanes>(
    block: &mut JointBlock,
    next: Option<&JointBlock>,
    motions: &Motions<'_>,
    step: SubStep,
    done: u32,
) {
    for lane in block.members.offsets::<L>() {
        let next = next.filter(|_| lane == 0);
        next.inspect(|next| (0..2).for_each(|part| next.prefetch_points(part)));
        let (mut a, mut b) = (End::<L>::new(motions, block, lane, 0), End::<L>::new(motions, block, lane, 1));
        let gap = gap_between(block, lane, [&a, &b]);
        join_arms(&mut a, &mut b, gap);
        next.inspect(|next| (2..4).for_each(|part| next.prefetch_points(part)));
        let curvature = b.curvature_velocity(step.seconds) - a.curvature_velocity(step.seconds);
        let (on_a, on_b, impulse) = (arms_of(&a), arms_of(&b), Vec3s::<L>::get(block.point_impulses(), lane));

        let mut owed = [impulse, on_a * impulse, on_b * impulse];
        if done > 0 {
            owed = [Vec3s::zero(), owed[1] - block.arms(lane, 0) * impulse, owed[2] - block.arms(lane, 1) * impulse];
            (Vec3s::get(&block.force_sum, lane) + impulse).set(&mut block.force_sum, lane);
        }
        for (place, owed) in block.owed.iter_mut().zip(owed) {
            owed.set(place, lane);
        }
        let rows = [
            (on_a.x, on_b.x, gap.x, curvature.x),
            (on_a.y, on_b.y, gap.y, curvature.y),
            (on_a.z, on_b.z, gap.z, curvature.z),
        ];
        for (row, (on_a, on_b, offset, curvature)) in block.rows.iter_mut().zip(rows) {
            on_a.set(&mut row.arms[0], lane);
            on_b.set(&mut row.arms[1], lane);
            row.offset.set(lane, offset);
            row.curvature.set(lane, curvature);
        }
        let inverse_mass =
            Vec3s::get(&block.sides[0].inverse_mass, lane) + Vec3s::get(&block.sides[1].inverse_mass, lane);
        let Factors { masses, shares } = Factors::of(inverse_mass, [(on_a, a.weight), (on_b, b.weight)]);
        masses.set(&mut block.rows[0].direction, lane);
        shares.set(&mut block.rows[1].direction, lane);
        if done == step.count {
            block.position.set(lane, twist_between(block, lane, [&a, &b]));
        }
    }
}

#[inline(always)]
fn arms_of<L: Lanes>(end: &End<L>) -> Mat3s<L> {
    let (Mat3s { x, y, z }, arm) = (end.basis.transposed(), end.arm);
    Mat3s { x: y * arm.z - z * arm.y, y: z * arm.x - x * arm.z, z: x * arm.y - y * arm.x }
}

impl<L: Lanes> Factors<L> {
    #[inline(always)]
    fn of(linear: Vec3s<L>, sides: [(Mat3s<L>, L); 2]) -> Self {
        let (mut diagonal, mut below) = (linear, Vec3s::zero());
        for (Mat3s { x, y, z }, weight) in sides {
            diagonal += Vec3s::new(x.dot(x), y.dot(y), z.dot(z)) * weight;
            below += Vec3s::new(y.dot(x), z.dot(x), z.dot(y)) * weight;
        }
        let least = linear.x.max(linear.y).max(linear.z) * LEAST_MASS_SHARE;
        let x = diagonal.x.max(least).recip_above(1e-30);
        let (yx, zx) = (below.x * x, below.y * x);
        let y = (diagonal.y - yx * below.x).max(least.max(diagonal.y * LEAST_PIVOT_SHARE)).recip_above(1e-30);
        let across = below.z - zx * below.x;
        let zy = across * y;
        let z = (diagonal.z - zx * below.y - zy * across).max(least.max(diagonal.z * LEAST_PIVOT_SHARE));
        Self { masses: Vec3s::new(x, y, z.recip_above(1e-30)), shares: Vec3s::new(yx, zx, zy) }
    }

    /// The impulse that changes the speed by so much.
    #[inline(always)]
    fn solve(&self, speed: Vec3s<L>) -> Vec3s<L> {
        let Vec3s { x: yx, y: zx, z: zy } = self.shares;
        let along_y = speed.y - yx * speed.x;
        let z = (speed.z - zx * speed.x - zy * along_y) * self.masses.z;
        let y = along_y * self.masses.y - zy * z;
        Vec3s::new(speed.x * self.masses.x - yx * y - zx * z, y, z)
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn apply<L: Lanes>(pass: Pass, bodies: &SharedBodies<'_>, block: &mut JointBlock, next: Option<&JointBlock>) {
    for lane in block.members.offsets::<L>() {
        let next = next.filter(|_| lane == 0);
        next.inspect(|next| next.prefetch_points(0));
        let mut pair = bodies.velocities_of::<L>(&block.members, lane);
        if pass != Pass::Relax {
            push_owed(&mut pair, block, lane);
        }
        next.inspect(|next| next.prefetch_points(1));
        if pass != Pass::WarmStart {
            let ([a, b], [x, y, z, ..]) = (&pair, &block.rows);
            let (on_a, on_b, mut firmness) = (block.arms::<L>(lane, 0), block.arms::<L>(lane, 1), 1.0);
            let mut speed = (b.linear - a.linear) + (on_b.transposed_mul(b.angular) - on_a.transposed_mul(a.angular));
            if pass == Pass::Push {
                speed.x += x.curvature.get::<L>(lane) + closing::<L>(block, lane, x.offset.get(lane));
                speed.y += y.curvature.get::<L>(lane) + closing::<L>(block, lane, y.offset.get(lane));
                speed.z += z.curvature.get::<L>(lane) + closing::<L>(block, lane, z.offset.get(lane));
                firmness -= JOINT_GIVE;
            }
            next.inspect(|next| next.prefetch_points(2));
            let (before, most) = (Vec3s::<L>::get(block.point_impulses(), lane), L::splat(MOST_IMPULSE));
            let impulse = (before - block.point_factors(lane).solve(speed)).within(Vec3s::new(most, most, most))
                * L::splat(firmness);
            impulse.set(block.point_impulses(), lane);
            push(&mut pair, block, lane, [impulse - before, on_a * (impulse - before), on_b * (impulse - before)]);
        }
        next.inspect(|next| next.prefetch_points(3));
        store(bodies, block, lane, pair);
    }
}
