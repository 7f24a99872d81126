//! Sixteen joints as the solver sees them.

use core::mem::offset_of;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::drive::DriveRow;
use super::form::{ANY, Direction, Form, for_rows};
use crate::lanes::{BLOCK_LANES, Block, Lanes, Quats, Vec3s};
use crate::physics::joints::JointKind;
use crate::physics::joints::{AxisSettingLanes, DriveLanes, ImpulseLanes, KINDS, RowLayout, ServoLanes};
use crate::physics::solver::members::Members;

/// One of a joint's bodies. Both of these are against the body's attitude.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Side {
    /// From its centre to the anchor.
    pub arm: [Block; 3],
    pub frame: [Block; 4],
}

/// How that body gives way.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Mobility {
    /// Along each of the world's axes.
    pub inverse_mass: [Block; 3],
    pub weight: Block,
    /// The sum of the squares of its basis, which no turn changes.
    pub spin_gain: Block,
}

/// One way in which a joint pushes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    /// The scaled torque of a unit impulse, on A and on B.
    pub arms: [[Block; 3]; 2],
    /// C: how far the joint is from zero along it.
    pub offset: Block,
    /// The mean rate of C over the next sub-step, less J v. Without it, whatever whirls or swings loses energy.
    pub curvature: Block,
    /// Its coupling with each row up to itself, with the locked rows eliminated.
    pub factors: [Block; 6],
    /// Of the force. It is kept only if the form does not say it, or for the direct solver.
    pub direction: [Block; 3],
}

/// What every pass reads comes first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct JointBlock {
    pub members: Members,
    pub mobilities: [Mobility; 2],
    /// The share of an error that is closed in a second.
    pub closing_rate: Block,
    /// How fast a small tear may be closed.
    pub closing_speed: Block,
    pub impulses: ImpulseLanes,
    /// What the impulses lack, because the rows have moved since they were applied: a force and a torque on each body.
    pub owed: [[Block; 3]; 3],
    pub rows: [Row; 6],

    /// From A's centre to B's, at the start of the tick.
    pub apart: [Block; 3],
    /// Of the impulses, over the sub-steps.
    pub force_sum: [Block; 3],
    pub torque_sum: [Block; 3],
    pub sides: [Side; 2],
    pub position: Block,
    /// Within a half turn of zero.
    pub twist: Block,
    /// The way that the axis has swung, as shares of the two swing rows.
    pub swing_shares: [Block; 2],
    pub swing_angle: Block,
    pub layouts: [RowLayout; BLOCK_LANES],
    /// These two are by free row. Only a general joint has more than the first settings.
    pub drives: [DriveLanes; 6],
    pub all_settings: [AxisSettingLanes; 6],
    /// These two are stale unless some joint has a drive.
    pub servo: ServoLanes,
    pub drive_rows: [DriveRow; 3],
}

impl JointBlock {
    #[inline(always)]
    pub fn kind(&self) -> JointKind {
        KINDS[self.members.form as usize % KINDS.len()]
    }

    /// Of the joints in a vector of its lanes, which all have the same.
    #[inline(always)]
    pub fn layout(&self, lane: usize) -> RowLayout {
        self.layouts[lane % BLOCK_LANES]
    }

    #[inline(always)]
    pub(super) fn form<const FORM: usize>(&self, lane: usize) -> Form<FORM> {
        Form::new(self.kind(), self.layout(lane))
    }

    #[inline(always)]
    pub fn settings(&self, free: usize) -> &AxisSettingLanes {
        &self.all_settings[self.form::<ANY>(0).settings(free)]
    }

    #[inline(always)]
    pub fn has_target(&self, free: usize) -> bool {
        self.form::<ANY>(0).has_target(free)
    }

    /// Those that every pass reads, if it has this many rows, up to the rows.
    #[inline(always)]
    pub(super) fn bytes_of_head(rows: usize) -> Range<usize> {
        0..offset_of!(Self, impulses) + rows * size_of::<Block>()
    }

    /// Those that are in use, but for its direction.
    #[inline(always)]
    pub(super) fn bytes_of_row(index: usize) -> Range<usize> {
        let start = offset_of!(Self, rows) + index * size_of::<Row>();
        start..start + offset_of!(Row, factors) + (index + 1) * size_of::<Block>()
    }

    /// The whole impulse along each row.
    #[inline(always)]
    pub(super) fn totals<L: Lanes, const FORM: usize>(&self, form: Form<FORM>, lane: usize) -> [L; 6] {
        let ((locked, count), impulses, mut totals) = (form.counts(), &self.impulses, [L::zero(); 6]);
        for_rows!(FORM, row in 0..count, {
            totals[row] = impulses.rigid[row].get(lane);
            if let Some(free) = row.checked_sub(locked) {
                if !form.has_target(free) {
                    totals[row] = impulses.cone.get::<L>(lane) * self.swing_shares[free - 1].get::<L>(lane);
                }
                if self.members.has_motors | self.members.has_springs != 0 {
                    totals[row] += self.drives[free].motor_impulse.get::<L>(lane) + self.drives[free].spring_impulse.get::<L>(lane);
                }
                if self.members.has_drives != 0 {
                    totals[row] += self.drives[free].drive_impulse.get::<L>(lane);
                }
            }
        });
        totals
    }

    /// The force of some impulses along the rows, and their scaled torque on each body.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn effect<L: Lanes, const FORM: usize>(
        &self,
        form: Form<FORM>,
        lane: usize,
        impulses: &[L; 6],
    ) -> [Vec3s<L>; 3] {
        let (mut force, mut on_a, mut on_b) = ([L::zero(); 3], Vec3s::zero(), Vec3s::zero());
        for_rows!(FORM, index in 0..form.counts().1, {
            let (row, impulse) = (&self.rows[index], impulses[index]);
            match form.direction(index) {
                Direction::None => {}
                Direction::Axis(axis) => force[axis] = impulse,
                Direction::Given => force = (Vec3s::from_array(force) + Vec3s::get(&row.direction, lane) * impulse).to_array(),
            }
            let [of_a, of_b] = [Vec3s::get(&row.arms[0], lane) * impulse, Vec3s::get(&row.arms[1], lane) * impulse];
            (on_a, on_b) = if index == 0 { (of_a, of_b) } else { (on_a + of_a, on_b + of_b) };
        });
        [Vec3s::from_array(force), on_a, on_b]
    }
}

impl Mobility {
    /// The trace of its inverse inertia.
    #[inline(always)]
    pub fn inverse_inertia_trace<L: Lanes>(&self, lane: usize) -> L {
        self.spin_gain.get::<L>(lane) * self.weight.get::<L>(lane)
    }
}

impl Side {
    #[inline(always)]
    pub fn frame<L: Lanes>(&self, lane: usize) -> Quats<L> {
        let [x, y, z, w] = &self.frame;
        Quats::from_row([x.get(lane), y.get(lane), z.get(lane), w.get(lane)])
    }
}
