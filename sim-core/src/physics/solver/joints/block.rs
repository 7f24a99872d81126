//! Sixteen joints as the solver sees them: made from their records before the sub-steps, and written back after.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::lanes::{BLOCK_LANES, Block, Lanes, Mat3s, Quats, Vec3s};
use crate::physics::bodies::Extra;
use crate::physics::constants::{LOAD_FADE_PER_SECOND, SETTLING_MASS_RATIO, STILL_SECONDS};
use crate::physics::joints::{KINDS, Record};
use crate::physics::solver::constraint::{Members, indices, readable};
use crate::physics::solver::twist::{Response, Responses};
use crate::physics::{JointKind, Physics};

/// Places in [`JointBlock::impulses`]. The locked rows come first; motors and springs have one for each free row.
pub const MOTOR: usize = 6;
pub const SPRING: usize = 9;
pub const LIMIT: usize = 12;
pub const CONE: usize = 13;
/// Not an impulse, but kept from tick to tick with them.
pub const POSITION: usize = 15;

/// One of a joint's bodies, at the start of the tick.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Side {
    /// From its centre to the anchor.
    pub arm: [Block; 3],
    pub frame: [Block; 4],
    pub basis: [[Block; 3]; 3],
    /// Along each of the world's axes.
    pub inverse_mass: [Block; 3],
    pub weight: Block,
}

/// One way in which a joint pushes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    /// Of the force, if it is a force and not a torque.
    pub direction: [Block; 3],
    /// The scaled torque of a unit impulse, on A and on B.
    pub arms: [[Block; 3]; 2],
    /// How far the joint is from zero along it.
    pub offset: Block,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct JointBlock {
    pub members: Members,
    /// The kind, and how many rows are in use. Deciding by the block keeps the width out of the results.
    form: [u32; BLOCK_LANES],
    pub sides: [Side; 2],
    /// From A's centre to B's.
    pub apart: [Block; 3],
    /// As in a [`Record`].
    pub drive: [Block; 4],
    pub range: [Block; 4],
    /// One where the joint [is settling](is_settling), and else zero.
    pub settling: Block,
    pub impulses: [Block; 16],
    pub rows: [Row; 6],
    /// The lower triangle of the rows' coupling, with the locked rows eliminated.
    pub factors: [[Block; 6]; 6],
    /// The way that the axis has swung, as shares of the two swing rows, and the angle.
    pub swing: [Block; 3],
    /// What the impulses lack, because the rows have moved since they were applied: a force and a torque on each body.
    pub owed: [[Block; 3]; 3],
    /// The sums of the impulses over the sub-steps: the force, and the rows that are torques.
    pub load: [[Block; 3]; 2],
}

impl JointBlock {
    #[inline(always)]
    pub fn kind(&self) -> JointKind {
        KINDS[self.form[0] as usize % KINDS.len()]
    }

    /// How many rows are locked, and how many there are.
    #[inline(always)]
    pub fn counts(&self) -> (usize, usize) {
        let locked = match self.kind() {
            JointKind::Ball => 3,
            JointKind::Hinge | JointKind::Slider => 5,
            JointKind::Fixed => 6,
            JointKind::Distance => 0,
        };
        (locked, (self.form[1] as usize).min(6))
    }

    /// The whole impulse along each row.
    #[inline(always)]
    pub fn totals<L: Lanes>(&self, lane: usize) -> [L; 6] {
        let ((locked, count), mut totals) = (self.counts(), [L::zero(); 6]);
        for (row, total) in totals[..count].iter_mut().enumerate() {
            *total = match row.checked_sub(locked) {
                None => self.impulses[row].get(lane),
                Some(free) => {
                    let driven =
                        self.impulses[MOTOR + free].get::<L>(lane) + self.impulses[SPRING + free].get::<L>(lane);
                    match free {
                        0 => driven + self.impulses[LIMIT].get::<L>(lane),
                        _ => driven + self.impulses[CONE].get::<L>(lane) * self.swing[free - 1].get::<L>(lane),
                    }
                }
            };
        }
        totals
    }

    /// The force of some impulses along the rows, and their scaled torque on each body.
    #[inline(always)]
    pub fn effect<L: Lanes>(&self, lane: usize, impulses: &[L; 6]) -> [Vec3s<L>; 3] {
        let mut effect = [Vec3s::zero(); 3];
        for (row, &impulse) in self.rows[..self.counts().1].iter().zip(impulses) {
            effect[0] += Vec3s::get(&row.direction, lane) * impulse;
            effect[1] += Vec3s::get(&row.arms[0], lane) * impulse;
            effect[2] += Vec3s::get(&row.arms[1], lane) * impulse;
        }
        effect
    }

    pub fn remember(&self, records: &mut [Record], per_second: f32) {
        for (lane, &joint) in self.members.constraints[..self.members.count as usize].iter().enumerate() {
            let record = &mut records[joint as usize];
            for (kept, impulses) in record.impulses.as_flattened_mut().iter_mut().zip(&self.impulses) {
                *kept = if impulses.0[lane].abs() < 1e-18 { 0.0 } else { impulses.0[lane] };
            }
            record.load = self.load.each_ref().map(|sum| Vec3s::<f32>::get(sum, lane).length() * per_second);
            for (recent, load) in record.recent_load.iter_mut().zip(record.load) {
                *recent = Lanes::max(*recent * (1.0 - LOAD_FADE_PER_SECOND / per_second), load).flushed();
            }
        }
    }
}

impl Side {
    #[inline(always)]
    pub fn basis<L: Lanes>(&self, lane: usize) -> Mat3s<L> {
        Mat3s {
            x: Vec3s::get(&self.basis[0], lane),
            y: Vec3s::get(&self.basis[1], lane),
            z: Vec3s::get(&self.basis[2], lane),
        }
    }

    /// The trace of its inverse inertia.
    #[inline(always)]
    pub fn agility<L: Lanes>(&self, lane: usize) -> L {
        let Mat3s { x, y, z } = self.basis::<L>(lane);
        (x.length_squared() + y.length_squared() + z.length_squared()) * self.weight.get::<L>(lane)
    }

    #[inline(always)]
    pub fn frame<L: Lanes>(&self, lane: usize) -> Quats<L> {
        let [x, y, z, w] = &self.frame;
        Quats::from_row([x.get(lane), y.get(lane), z.get(lane), w.get(lane)])
    }
}

#[inline(always)]
fn set_four<L: Lanes>(blocks: &mut [Block], lane: usize, values: [L; 4]) {
    for (block, value) in blocks.iter_mut().zip(values) {
        block.set(lane, value);
    }
}

#[inline(always)]
pub fn prepare<L: Lanes>(physics: &Physics<'_>, responses: &[Response], blocks: &mut [JointBlock]) {
    for block in blocks {
        // Spare lanes repeat the first joint, on bodies that cannot move.
        let (list, joints) = (&*physics.joints.list, block.members.constraints);
        let records = joints.map(|joint| list.get(joint as usize).unwrap_or(&list[joints[0] as usize]));
        block.settling.0 = records.map(|record| f32::from(is_settling(physics, record)));
        let count = match records[0].kind() {
            JointKind::Distance => 1,
            JointKind::Ball
                if block.settling == Block::zeroed() && !records.iter().any(|record| record.is_restrained()) =>
            {
                3
            }
            _ => 6,
        };
        [block.form[0], block.form[1]] = [records[0].kind.into(), count];
        for lane in block.members.offsets::<L>() {
            let records = &records[lane..][..L::WIDTH];
            let a = prepare_side::<L>(physics, responses, block, lane, records, 0);
            let b = prepare_side::<L>(physics, responses, block, lane, records, 1);
            ((b[0] - a[0]) + (b[1] - a[1])).set(&mut block.apart, lane);
            set_four(&mut block.drive, lane, L::gather(|lane| records[lane].drive));
            set_four(&mut block.range, lane, L::gather(|lane| records[lane].range));
            for row in 0..4 {
                set_four(&mut block.impulses[4 * row..], lane, L::gather(|lane| records[lane].impulses[row]));
            }
            Vec3s::<L>::zero().set(&mut block.load[0], lane);
            Vec3s::<L>::zero().set(&mut block.load[1], lane);
        }
    }
}

/// Whether it turns freely, on a body of like mass that has lain still for a while.
fn is_settling(physics: &Physics<'_>, record: &Record) -> bool {
    let (bodies, [a, b]) = (&physics.bodies, record.bodies.map(|slot| physics.slots.row(slot)));
    let holds_still = |base: usize, limb: usize| {
        bodies.colours[base] != 0
            && bodies.still_seconds.get(base)[0] >= 0.5 * STILL_SECONDS
            && bodies.inverse_mass.get(limb)[0] < bodies.inverse_mass.get(base)[0] * SETTLING_MASS_RATIO
    };
    record.is_limp() && (holds_still(a, b) || holds_still(b, a))
}

/// Returns the body's origin, and the way from there to its centre.
#[cfg_attr(not(unoptimised), inline(always))]
fn prepare_side<L: Lanes>(
    physics: &Physics<'_>,
    responses: &[Response],
    block: &mut JointBlock,
    lane: usize,
    records: &[&Record],
    side: usize,
) -> [Vec3s<L>; 2] {
    let (mut rows, mut extras) = ([0; BLOCK_LANES], [&Extra::PLAIN; BLOCK_LANES]);
    for (index, record) in records.iter().enumerate() {
        rows[index] = physics.slots.row(record.bodies[side]);
        extras[index] = physics.extra(rows[index]);
    }
    let row = |vector: Vec3| [vector.x, vector.y, vector.z, 0.0];
    let pose = physics.bodies.poses::<L>(&rows);
    let (anchor, _) = Vec3s::from_row(L::gather(|lane| row(records[lane].anchors[side])));
    let (centre, _) = Vec3s::from_row(L::gather(|lane| row(extras[lane].centre)));
    let (movement, _) = Vec3s::from_row(L::gather(|lane| row(extras[lane].movement)));
    let frame = pose.rotation * Quats::from_row(L::gather(|lane| records[lane].frames[side]));
    let solver_rows = indices::<L>(&block.members.rows[side], lane);
    let response = Responses::<L>::gather(|lane| &responses[readable(solver_rows[lane])]);

    let out = &mut block.sides[side];
    pose.rotation.rotate(anchor - centre).set(&mut out.arm, lane);
    set_four(&mut out.frame, lane, frame.to_row());
    for (column, values) in out.basis.iter_mut().zip([response.basis.x, response.basis.y, response.basis.z]) {
        values.set(column, lane);
    }
    (movement * response.inverse_mass).set(&mut out.inverse_mass, lane);
    out.weight.set(lane, response.weight);
    [pose.position, pose.rotation.rotate(centre)]
}
