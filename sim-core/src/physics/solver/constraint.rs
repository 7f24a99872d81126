//! Sixteen contacts as the solver sees them: made from manifolds before the sub-steps, and written back after.
//!
//! Friction acts at the middle of a contact's points, as a force along the surface and a twist about the normal.

use bytemuck::{Pod, Zeroable};

use super::peculiar::Peculiar;
use super::schedule::Entry;
use super::twist::{Response, Responses, Twist, Twists};
use crate::lanes::{BLOCK_LANES, Block, Lanes, Vec3s, prefetch};
use crate::physics::Physics;
use crate::physics::collide::UNUSED;
use crate::physics::constants::{BOUNCE_METRES_PER_SECOND, SPECULATIVE_METRES};
use crate::physics::contacts::{Manifold, Manifolds};

/// Marks the row of a body that contacts do not move. It puts the row out of range, so writes to it are skipped.
pub(super) const READ_ONLY: u32 = 1 << 31;

/// Which contacts or joints a block has, and their bodies.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Members {
    pub constraints: [u32; BLOCK_LANES],
    /// Of body A, then of body B.
    pub rows: [[u32; BLOCK_LANES]; 2],
    /// The lanes in use, from the first.
    pub count: u32,
    /// The most that any of its contacts has. Deciding by the block keeps the width out of the results.
    pub points: u32,
    pub bouncy: u32,
    /// Whether any of its bodies has an [`Extra`](crate::physics::bodies::Extra).
    pub extra: u32,
    pub unused: [u32; 12],
}

/// One direction in which a contact pushes, with its impulse over a sub-step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Row {
    /// The scaled torque of a unit impulse, on A and on B.
    pub arms: [[Block; 3]; 2],
    pub impulse: Block,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PointRow {
    pub row: Row,
    pub mass: Block,
    pub separation: Block,
    pub start_separation: Block,
    /// From the middle, for the twist that its friction can resist.
    pub lever: Block,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Constraints {
    pub members: Members,
    pub normal: [Block; 3],
    pub inverse_masses: [Block; 2],
    pub friction: Block,
    pub tangent: [Block; 3],
    pub slides: [Row; 2],
    /// The two diagonal elements of the friction's effective mass, then the other.
    pub slide_mass: [Block; 3],
    pub twist: Row,
    pub twist_mass: Block,
    pub points: [PointRow; 4],
    /// The rest is filled only in a bouncy block. The square of the speed that each point rebounds with.
    pub rebound: [Block; 4],
    /// Each point's greatest impulse, which tells whether it was really hit.
    pub peak: [Block; 4],
    /// How fast gravity closes the gap.
    pub pull: Block,
    /// The rest is filled only in a block with extras. One along the axes on which each body may move, else zero.
    pub movements: [[Block; 3]; 2],
    /// How fast B's surface runs against A's, along the tangents.
    pub drift: [Block; 2],
}

impl Constraints {
    /// All that a pass reads, if it has this many points and is plain.
    #[inline(always)]
    pub fn bytes_for(&self, points: usize) -> &[u8] {
        &bytemuck::bytes_of(self)[..core::mem::offset_of!(Self, points) + points * size_of::<PointRow>()]
    }
}

impl Members {
    /// The first lane of each vector that holds a contact.
    #[inline(always)]
    pub fn offsets<L: Lanes>(&self) -> impl Iterator<Item = usize> + use<L> {
        crate::lanes::offsets::<L>().take((self.count as usize).div_ceil(L::WIDTH))
    }
}

/// A vector's worth of a block's indices.
#[inline(always)]
pub(super) fn indices<L: Lanes>(all: &[u32; BLOCK_LANES], lane: usize) -> &[u32] {
    &all[lane & (BLOCK_LANES - L::WIDTH)..][..L::WIDTH]
}

/// The row that an entry of [`Members::rows`] names.
#[inline(always)]
pub(super) fn readable(row: u32) -> usize {
    (row & !READ_ONLY) as usize
}

pub(super) struct Inputs<'a> {
    pub physics: &'a Physics<'a>,
    pub responses: &'a [Response],
    pub velocities: &'a [Twist],
}

#[inline(always)]
pub(super) fn prepare<L: Lanes>(inputs: &Inputs<'_>, entries: &[[Entry; BLOCK_LANES]], blocks: &mut [Constraints]) {
    for (index, block) in blocks.iter_mut().enumerate() {
        for next in entries.get(index + 1).into_iter().flatten() {
            inputs.physics.contacts.manifolds.get(next.contact as usize).into_iter().for_each(prefetch);
        }
        block.members = Entry::members(&entries[index]);
        for lane in block.members.offsets::<L>() {
            let members = &block.members;
            let (a_rows, b_rows) = (indices::<L>(&members.rows[0], lane), indices::<L>(&members.rows[1], lane));
            let mut manifolds = [&Manifold::EMPTY; BLOCK_LANES];
            for (manifold, &contact) in manifolds.iter_mut().zip(indices::<L>(&members.constraints, lane)) {
                *manifold = inputs.physics.contacts.manifolds.get(contact as usize).unwrap_or(manifold);
            }
            let contacts = indices::<L>(&members.constraints, lane);
            let peculiar =
                if members.extra != 0 { Some(Peculiar::<L>::gather(inputs.physics, contacts)) } else { None };
            let mut contact = Contact {
                peculiar,
                manifold: Manifolds::<L>::gather(|lane| manifolds[lane]),
                a: Responses::gather(|lane| &inputs.responses[readable(a_rows[lane])]),
                b: Responses::gather(|lane| &inputs.responses[readable(b_rows[lane])]),
            };
            if let Some(peculiar) = &contact.peculiar {
                peculiar.move_anchors(&mut contact.manifold);
            }
            contact.prepare(block, lane);
            if block.members.bouncy != 0 {
                contact.prepare_bounce(inputs, block, lane);
            }
        }
    }
}

struct Contact<L> {
    manifold: Manifolds<L>,
    a: Responses<L>,
    b: Responses<L>,
    peculiar: Option<Peculiar<L>>,
}

impl<L: Lanes> Contact<L> {
    #[inline(always)]
    fn prepare(&self, block: &mut Constraints, lane: usize) {
        let (manifold, points) = (&self.manifold, block.members.points as usize);
        let (normal, linear) = (manifold.normal, self.linear(manifold.normal, manifold.normal, true));
        normal.set(&mut block.normal, lane);
        block.inverse_masses[0].set(lane, self.a.inverse_mass);
        block.inverse_masses[1].set(lane, self.b.inverse_mass);
        block.friction.set(lane, manifold.friction);

        let middle = self.middle(points);
        for (index, point) in block.points[..points].iter_mut().enumerate() {
            let arms = self.arms(manifold.anchor[index], normal);
            point.row.set(lane, arms, manifold.impulse[index]);
            point.mass.set(lane, effective_mass(linear + self.coupling(arms, arms)));
            point.separation.set(lane, manifold.separation[index]);
            point.start_separation.set(lane, manifold.separation[index]);
            point.lever.set(lane, (manifold.anchor[index] - middle).cross(normal).length());
        }

        let tangent = normal.perpendicular();
        let bitangent = normal.cross(tangent);
        let (first, second) = (self.arms(middle, tangent), self.arms(middle, bitangent));
        tangent.set(&mut block.tangent, lane);
        block.slides[0].set(lane, first, manifold.friction_impulse.dot(tangent));
        block.slides[1].set(lane, second, manifold.friction_impulse.dot(bitangent));
        let k11 = self.linear(tangent, tangent, true) + self.coupling(first, first);
        let k22 = self.linear(bitangent, bitangent, true) + self.coupling(second, second);
        let k12 = self.linear(tangent, bitangent, false) + self.coupling(first, second);
        if let Some(peculiar) = &self.peculiar {
            peculiar.movements[0].set(&mut block.movements[0], lane);
            peculiar.movements[1].set(&mut block.movements[1], lane);
            block.drift[0].set(lane, peculiar.drift.dot(tangent));
            block.drift[1].set(lane, peculiar.drift.dot(bitangent));
        }
        // Rounding must not make a needle's matrix singular.
        let scale = effective_mass((k11 * k22 - k12 * k12).max(k11 * k22 * 1e-4));
        Vec3s::new(k22 * scale, k11 * scale, -k12 * scale).set(&mut block.slide_mass, lane);

        if points > 1 {
            let arms = [self.a.basis.transposed_mul(normal), self.b.basis.transposed_mul(normal)];
            block.twist.set(lane, arms, manifold.twist_impulse);
            block.twist_mass.set(lane, effective_mass(self.coupling(arms, arms)));
        }
    }

    /// The points' mean, in which those that do not touch yet count for little.
    #[inline(always)]
    fn middle(&self, points: usize) -> Vec3s<L> {
        let (mut sum, mut total) = (Vec3s::zero(), L::zero());
        for (&anchor, &separation) in self.manifold.anchor.iter().zip(&self.manifold.separation).take(points) {
            let nearness = (separation * (-4.0 / SPECULATIVE_METRES) + 1.25).max(L::splat(1e-3)).min(L::splat(1.0));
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
        match &self.peculiar {
            Some(peculiar) => one.dot(peculiar.inverse_mass(self.a.inverse_mass, self.b.inverse_mass) * other),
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
    fn prepare_bounce(&self, inputs: &Inputs<'_>, block: &mut Constraints, lane: usize) {
        let (manifold, rows) = (&self.manifold, &block.members.rows);
        let (a_rows, b_rows) = (indices::<L>(&rows[0], lane), indices::<L>(&rows[1], lane));
        let a = Twists::<L>::gather(|lane| inputs.velocities[readable(a_rows[lane])]);
        let b = Twists::<L>::gather(|lane| inputs.velocities[readable(b_rows[lane])]);
        let [a_gain, b_gain] = self.peculiar.as_ref().map_or([L::splat(1.0); 2], |it| it.gravity_gains);
        let gravity = Vec3s::splat(inputs.physics.header.gravity);
        let pull = manifold.normal.dot(gravity) * (self.a.weight * a_gain - self.b.weight * b_gain);
        block.pull.set(lane, pull);
        for index in 0..block.members.points as usize {
            let turning = block.points[index].row.turning(lane, a.angular, b.angular);
            let approach = (a.linear - b.linear).dot(manifold.normal) - turning;
            // The speed at the moment of touching, which is a little before or after the start of the tick.
            let squared = approach * approach + pull * manifold.separation[index] * 2.0;
            let bounces = approach.gt(L::splat(BOUNCE_METRES_PER_SECOND));
            let rebound = squared * manifold.restitution * manifold.restitution;
            block.rebound[index].set(lane, L::select(bounces, rebound, L::zero()));
            block.peak[index].set(lane, L::zero());
        }
    }
}

#[inline(always)]
fn effective_mass<L: Lanes>(inverse: L) -> L {
    inverse.recip_above(1e-30)
}

impl Row {
    #[inline(always)]
    fn set<L: Lanes>(&mut self, lane: usize, [a, b]: [Vec3s<L>; 2], impulse: L) {
        a.set(&mut self.arms[0], lane);
        b.set(&mut self.arms[1], lane);
        self.impulse.set(lane, impulse);
    }

    /// How fast B moves from A along this row because of their scaled spins.
    #[inline(always)]
    pub fn turning<L: Lanes>(&self, lane: usize, a: Vec3s<L>, b: Vec3s<L>) -> L {
        Vec3s::get(&self.arms[1], lane).dot(b) - Vec3s::get(&self.arms[0], lane).dot(a)
    }
}

#[inline(always)]
pub(super) fn remember<L: Lanes>(blocks: &[Constraints], write_row: impl Fn(u32, usize, [f32; 4])) {
    for block in blocks {
        let points = block.members.points as usize;
        for lane in block.members.offsets::<L>() {
            let (mut separation, mut impulse) = ([L::splat(UNUSED); 4], [L::zero(); 4]);
            for (index, point) in block.points[..points].iter().enumerate() {
                (separation[index], impulse[index]) = (point.separation.get(lane), flushed(&point.row, lane));
            }
            let (normal, tangent) = (Vec3s::<L>::get(&block.normal, lane), Vec3s::<L>::get(&block.tangent, lane));
            let slide = tangent * flushed::<L>(&block.slides[0], lane)
                + normal.cross(tangent) * flushed::<L>(&block.slides[1], lane);
            let twist = if points > 1 { flushed(&block.twist, lane) } else { L::zero() };

            let contacts = indices::<L>(&block.members.constraints, lane);
            let write = |lane: usize, index: usize, row| write_row(contacts[lane], index, row);
            L::scatter(slide.to_row(twist), |lane, row| write(lane, Manifold::FRICTION_ROW, row));
            L::scatter(separation, |lane, row| write(lane, Manifold::SEPARATION_ROW, row));
            L::scatter(impulse, |lane, row| write(lane, Manifold::IMPULSE_ROW, row));
        }
    }
}

/// A row's impulse, or zero if it is too small to matter to the lightest body.
#[inline(always)]
fn flushed<L: Lanes>(row: &Row, lane: usize) -> L {
    let impulse = row.impulse.get::<L>(lane);
    L::select(impulse.abs().lt(L::splat(1e-18)), L::zero(), impulse)
}
