//! Makes the contacts' rows from their manifolds.

use glam::Vec3;

use super::block::{ContactBlock, PointRow, couplings_of};
use super::bounce::outlasts;
use super::extras::ContactExtras;
use super::rolling;
use crate::lanes::{Ahead, BLOCK_LANES, Lanes, Mask, Vec3s, prefetch};
use crate::physics::collide::UNUSED;
use crate::physics::constants::{CONTACT_SAG, DEEP_SHARE, PUSH_OUT_METRES_PER_SECOND, SPECULATIVE_METRES, SUB_STEPS};
use crate::physics::contacts::{Link, Manifold, Manifolds};
use crate::physics::solver::body_view::BodyView;
use crate::physics::solver::entry::Entry;
use crate::physics::solver::members::{Members, indices};
use crate::physics::solver::motion::{Motions, Responses};
use crate::physics::solver::sub_step::SubStep;

const LEAST_PUSH_OUT_SHARE: f32 = 0.1;

pub struct Inputs<'a> {
    pub view: &'a BodyView<'a>,
    pub manifolds: &'a [Manifold],
    pub links: &'a [Link],
    pub rolling_impulses: &'a [Vec3],
    pub motions: &'a Motions<'a>,
    pub step: SubStep,
}

#[inline(always)]
pub fn prepare<L: Lanes>(inputs: &Inputs<'_>, entries: &[[Entry; BLOCK_LANES]], blocks: &mut [ContactBlock]) {
    for index in 0..blocks.len() {
        let (ahead, block) = (Ahead::new(blocks.get(index + 1).unwrap_or(&blocks[index])), &mut blocks[index]);
        for next in entries.get(index + 1).into_iter().flatten() {
            inputs.manifolds.get(next.constraint as usize).into_iter().for_each(prefetch);
        }
        block.members = Members::of(&entries[index]);
        for lane in block.members.offsets::<L>() {
            ahead.fetch::<L>(0..ContactBlock::bytes_of_point(0).end, lane);
            let members = &block.members;
            let mut manifolds = [&Manifold::EMPTY; BLOCK_LANES];
            for (manifold, &contact) in manifolds.iter_mut().zip(indices::<L>(&members.constraints, lane)) {
                *manifold = inputs.manifolds.get(contact as usize).unwrap_or(manifold);
            }
            let contacts = indices::<L>(&members.constraints, lane);
            let extras = if members.extra != 0 {
                Some(ContactExtras::<L>::gather(inputs.view, inputs.links, contacts))
            } else {
                None
            };
            let (of_a, of_b) = (
                members.side::<L>(0, lane).of(inputs.motions.responses),
                members.side::<L>(1, lane).of(inputs.motions.responses),
            );
            let mut contact = Contact {
                extras,
                manifold: Manifolds::<L>::gather(|lane| manifolds[lane]),
                a: Responses::gather(of_a),
                b: Responses::gather(of_b),
            };
            if !inputs.view.bodies.extras.is_empty() {
                contact.move_anchors(Responses::gather_centres(of_a), Responses::gather_centres(of_b));
            }
            for point in 1..block.members.points() {
                ahead.skip(point * size_of::<PointRow>()).fetch::<L>(ContactBlock::bytes_of_point(0), lane);
            }
            if block.members.points() > 1 {
                ahead.fetch::<L>(
                    ContactBlock::bytes_of_couplings(1).start..ContactBlock::bytes_of_couplings(3).end,
                    lane,
                );
            }
            contact.prepare(block, lane, inputs.step.scale);
            contact.prepare_push_out(block, lane, inputs.step);
            if block.members.bouncy != 0 {
                contact.prepare_bounce(inputs, block, lane);
            }
        }
        if block.members.resists != 0 {
            rolling::prepare(inputs, block);
        }
    }
}

struct Contact<L> {
    manifold: Manifolds<L>,
    a: Responses<L>,
    b: Responses<L>,
    extras: Option<ContactExtras<L>>,
}

impl<L: Lanes> Contact<L> {
    /// From the bodies' origins to their centres.
    #[inline(always)]
    fn move_anchors(&mut self, a: Vec3s<L>, b: Vec3s<L>) {
        self.manifold.offset += a - b;
        for anchor in &mut self.manifold.anchor {
            *anchor -= a;
        }
    }

    #[inline(always)]
    fn prepare(&self, block: &mut ContactBlock, lane: usize, scale: f32) {
        let (manifold, points) = (&self.manifold, block.members.points());
        let (normal, linear) = (manifold.normal, self.linear(manifold.normal, manifold.normal, true));
        normal.set(&mut block.normal, lane);
        block.inverse_masses[0].set(lane, self.a.inverse_mass);
        block.inverse_masses[1].set(lane, self.b.inverse_mass);
        block.friction.set(lane, manifold.friction);

        let middle = self.middle(points);
        let exact = match &self.extras {
            Some(extras) => normal.dot(extras.exact_inverse_mass(self.a.inverse_mass, self.b.inverse_mass) * normal),
            None => linear,
        };
        for index in 0..points {
            let (earlier, [point, ..]) = block.points.split_at_mut(index) else { break };
            let arms = self.arms(manifold.anchor[index], normal);
            let weighed = [arms[0] * self.a.weight, arms[1] * self.b.weight];
            for (coupling, other) in block.couplings[couplings_of(index)].iter_mut().zip(earlier) {
                let [of_a, of_b] = &other.row.arms;
                coupling.set(
                    lane,
                    exact + (weighed[0].dot(Vec3s::get(of_a, lane)) + weighed[1].dot(Vec3s::get(of_b, lane))),
                );
            }
            point.row.set(lane, arms, manifold.impulse[index] * scale);
            point.mass.set(lane, effective_mass(linear + self.coupling(arms, arms)));
            point.separation.set(lane, manifold.separation[index]);
            point.start_separation.set(lane, manifold.separation[index]);
            point.lever.set(lane, (manifold.anchor[index] - middle).cross(normal).length());
        }

        let tangent = normal.perpendicular();
        let bitangent = normal.cross(tangent);
        let (first, second) = (self.arms(middle, tangent), self.arms(middle, bitangent));
        tangent.set(&mut block.tangent, lane);
        block.tangents[0].set(lane, first, manifold.friction_impulse.dot(tangent) * scale);
        block.tangents[1].set(lane, second, manifold.friction_impulse.dot(bitangent) * scale);
        let k11 = self.linear(tangent, tangent, true) + self.coupling(first, first);
        let k22 = self.linear(bitangent, bitangent, true) + self.coupling(second, second);
        let k12 = self.linear(tangent, bitangent, false) + self.coupling(first, second);
        if let Some(extras) = &self.extras {
            block.set_movement(0, lane, extras.movements[0]);
            block.set_movement(1, lane, extras.movements[1]);
            block.drift[0].set(lane, extras.drift.dot(tangent));
            block.drift[1].set(lane, extras.drift.dot(bitangent));
        }
        // Rounding must not make a needle's matrix singular.
        let share = effective_mass((k11 * k22 - k12 * k12).max(k11 * k22 * 1e-4));
        Vec3s::new(k22 * share, k11 * share, -k12 * share).set(&mut block.tangent_mass, lane);

        if block.members.has_twist() {
            let arms = [self.a.basis.transposed_mul(normal), self.b.basis.transposed_mul(normal)];
            block.twist.set(lane, arms, manifold.twist_impulse * scale);
            block.twist_mass.set(lane, effective_mass(self.coupling(arms, arms)));
            block.twist_couplings[0].set(lane, self.coupling(arms, first));
            block.twist_couplings[1].set(lane, self.coupling(arms, second));
        }
    }

    /// A contact stays deep while two dynamic bodies overlap by far more than its load explains.
    #[inline(always)]
    fn prepare_push_out(&self, block: &mut ContactBlock, lane: usize, step: SubStep) {
        // A spring of more sub-steps bears as much at a lower speed, and would fling a heavy body at the full one.
        let share = Lanes::min(Lanes::max(step.scale, LEAST_PUSH_OUT_SHARE), 1.0);
        block.push_out.set(lane, L::splat(PUSH_OUT_METRES_PER_SECOND * share));
        if block.members.deep == 0 {
            return;
        }
        let ([s0, s1, s2, s3], [i0, i1, i2, i3]) = (self.manifold.separation, self.manifold.impulse);
        let (overlap, impulse) = (-s0.min(s1).min(s2.min(s3)), (i0 + i1 + i2 + i3) * step.scale);
        let sag = impulse * (self.a.inverse_mass + self.b.inverse_mass) * (CONTACT_SAG * step.seconds);
        let is_deep = (self.a.weight * self.b.weight).gt(L::zero())
            & overlap.gt(self.a.thickness.min(self.b.thickness) * DEEP_SHARE + sag * 8.0);
        block.members.deep &= !((!is_deep & L::first(L::WIDTH)).bits() << lane);
        for lane in (lane..lane + L::WIDTH).filter(|lane| block.members.deep >> lane & 1 == 1) {
            block.push_out.0[lane] = 0.0;
        }
    }

    /// The points' mean, in which those that will touch later count for little.
    #[inline(always)]
    fn middle(&self, points: usize) -> Vec3s<L> {
        let ([s0, s1, s2, s3], mut sum, mut total) = (self.manifold.separation, Vec3s::zero(), L::zero());
        let gap = s0.min(s1).min(s2.min(s3)).max(L::zero());
        for (&anchor, &separation) in self.manifold.anchor.iter().zip(&self.manifold.separation).take(points) {
            let nearness =
                ((separation - gap) * (-4.0 / SPECULATIVE_METRES) + 1.25).max(L::splat(1e-3)).min(L::splat(1.0));
            let weight = L::select(separation.lt(L::splat(UNUSED * 0.5)), nearness, L::zero());
            // From the first point, so that a single point is its own middle exactly.
            sum += (anchor - self.manifold.anchor[0]) * weight;
            total += weight;
        }
        self.manifold.anchor[0] + sum * total.recip_above(0.0)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn arms(&self, anchor: Vec3s<L>, direction: Vec3s<L>) -> [Vec3s<L>; 2] {
        [
            self.a.basis.transposed_mul(anchor.cross(direction)),
            self.b.basis.transposed_mul((anchor + self.manifold.offset).cross(direction)),
        ]
    }

    /// How much an impulse along one direction changes the speed along the same or another, by moving the bodies.
    #[inline(always)]
    fn linear(&self, one: Vec3s<L>, other: Vec3s<L>, is_same: bool) -> L {
        match &self.extras {
            Some(extras) => one.dot(extras.inverse_mass(self.a.inverse_mass, self.b.inverse_mass) * other),
            None if is_same => self.a.inverse_mass + self.b.inverse_mass,
            None => L::zero(),
        }
    }

    /// How much an impulse along one row changes the speed along another, by turning the bodies.
    #[inline(always)]
    fn coupling(&self, one: [Vec3s<L>; 2], other: [Vec3s<L>; 2]) -> L {
        one[0].dot(other[0]) * self.a.weight + one[1].dot(other[1]) * self.b.weight
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn prepare_bounce(&self, inputs: &Inputs<'_>, block: &mut ContactBlock, lane: usize) {
        let (manifold, [a, b]) = (&self.manifold, block.members.twists::<L>(lane, inputs.motions.velocities));
        let [a_gain, b_gain] = self.extras.as_ref().map_or([L::splat(1.0); 2], |it| it.gravity_gains);
        let gravity = Vec3s::splat(inputs.view.gravity);
        let pull = manifold.normal.dot(gravity) * (self.a.weight * a_gain - self.b.weight * b_gain);
        block.pull.set(lane, pull);
        block.restitution.set(lane, manifold.restitution);
        for index in 0..block.members.points() {
            let turning = block.points[index].row.turning(lane, a.angular, b.angular);
            let approach = (a.linear - b.linear).dot(manifold.normal) - turning;
            // The speed at the moment of touching, which is a little before or after the start of the tick.
            let squared = approach * approach + pull * manifold.separation[index] * 2.0;
            let load =
                manifold.impulse[index] * block.points[index].mass.get::<L>(lane).recip_above(0.0) * SUB_STEPS as f32;
            let bounces = outlasts(approach * manifold.restitution, load.max(pull.abs() * inputs.view.tick_seconds));
            let rebound = squared * manifold.restitution * manifold.restitution;
            block.rebound[index].set(lane, L::select(bounces, rebound, L::zero()));
        }
    }
}

#[inline(always)]
fn effective_mass<L: Lanes>(inverse: L) -> L {
    inverse.recip_above(1e-30)
}
