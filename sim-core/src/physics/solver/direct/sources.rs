//! Fills the direct solver's rows from the schedule's blocks, and hands their impulses back.

use glam::Vec3;

use super::body::Body;
use super::matrix::dot;
use super::rows::{Kind, Row};
use crate::lanes::{BLOCK_LANES, Block, Lanes, Vec3s};
use crate::physics::constants::{JOINT_CORRECTION_PER_SECOND, MOST_IMPULSE, PUSH_OUT_METRES_PER_SECOND};
use crate::physics::solver::contacts::{self, BounceMeter, ContactBlock, rolling};
use crate::physics::solver::entry::readable;
use crate::physics::solver::joints::JointBlock;
use crate::physics::solver::members::Members;
use crate::physics::solver::motion::{Response, Twist};
use crate::physics::solver::riders::Rider;

/// The share of an overlap or of a joint's error that one sub-step takes away. It makes no momentum, so it can be large.
const CORRECTION_SHARE: f64 = 0.8;
/// A row is no stiffer than this many times its lighter body, which leaves the factors five good digits.
const MOST_STIFFNESS_RATIO: f64 = 1e11;

/// What the rows of a batch are read from.
pub struct Sources<'a> {
    pub contacts: &'a [ContactBlock],
    pub joints: &'a [JointBlock],
    pub riders: &'a [Rider],
    pub responses: &'a [Response],
    /// Of the rows from `first_other` on, which include every body that cannot be moved.
    pub others: &'a [Twist],
    pub first_other: usize,
    pub seconds: f64,
}

/// What a row is filled for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// The velocity with which to move through a sub-step.
    Move,
    /// The velocity at the end of the tick.
    Rest,
}

/// How stiff a system's rigid rows are: along a line, and about an axis.
pub type Rigidity = [f64; 2];

/// One row of a block's lane: the direction of its force, and its scaled torque on A and on B.
struct Jacobian {
    direction: Vec3,
    arms: [Vec3; 2],
}

impl Jacobian {
    fn new(direction: Vec3, arms: &[[Block; 3]; 2], lane: usize) -> Self {
        Self { direction, arms: [vector(&arms[0], lane), vector(&arms[1], lane)] }
    }
}

fn vector(blocks: &[Block; 3], lane: usize) -> Vec3 {
    Vec3s::get(blocks, lane).into()
}

fn split(place: u32) -> (usize, usize) {
    (place as usize / BLOCK_LANES, place as usize % BLOCK_LANES)
}

impl Sources<'_> {
    /// All but the impulse, the centre of a rigid row, and the bounds of friction.
    pub fn fill(&self, row: &mut Row, bodies: &[Body], rigidity: Rigidity, aim: Aim) {
        let slop = row.bodies.iter().filter_map(|&body| bodies.get(body as usize)).map(|body| body.slop_metres);
        let slop = slop.fold(f64::MAX, |least, slop| if slop < least { slop } else { least });
        (row.bias, row.closing) = (0.0, 0.0);
        match row.role.kind() {
            Kind::Rider => self.fill_rider(row, bodies),
            Kind::Normal | Kind::Tangent | Kind::Twist => self.fill_contact(row, bodies, rigidity, slop),
            _ => self.fill_joint(row, bodies, rigidity, slop, aim),
        }
    }

    /// Its mass is a spring that gives way by the speed that the impulse adds to it.
    fn fill_rider(&self, row: &mut Row, bodies: &[Body]) {
        let (rider, ground) = (&self.riders[row.place as usize], &bodies[row.bodies[0] as usize]);
        let [x, y, z] = (-rider.arm).as_dvec3().to_array();
        row.jacobian[0] = [0.0, -ground.scale[1], 0.0, x, y, z];
        (row.target, row.stiffness, row.centre) = ((-rider.free_speed).into(), rider.mass.into(), 0.0);
        (row.lower, row.upper) = (0.0, MOST_IMPULSE.into());
    }

    fn fill_contact(&self, row: &mut Row, bodies: &[Body], rigidity: Rigidity, slop: f64) {
        let ((block, lane), index) = (split(row.place), row.role.index());
        let block = &self.contacts[block];
        let (normal, tangent) = (vector(&block.normal, lane), vector(&block.tangent, lane));
        let direction = match row.role.kind() {
            Kind::Normal => normal,
            Kind::Tangent if index == 0 => tangent,
            Kind::Tangent if index == 1 => normal.cross(tangent),
            _ => Vec3::ZERO,
        };
        let jacobian = match contact_row(block, row) {
            Ok(source) => Jacobian::new(direction, &source.arms, lane),
            Err(rolling) => Jacobian {
                direction,
                arms: rolling::Rows::<f32>::new(block, lane, self.responses).arms[rolling].map(Vec3::from),
            },
        };
        self.set_jacobian(row, &jacobian, (&block.members, lane), bodies, rigidity);
        if row.role.is(Kind::Normal) {
            row.friction = [block.friction.0[lane], block.friction.0[lane] * block.points[index].lever.0[lane]];
            self.keep_above(row, block.points[index].separation.0[lane].into(), slop, PUSH_OUT_METRES_PER_SECOND);
        } else if direction != Vec3::ZERO && block.members.extra != 0 {
            row.target -= f64::from(block.drift[index].0[lane]);
        } else if block.members.resists != 0 {
            row.friction[0] = block.resistances[usize::from(row.role.is(Kind::Twist))].0[lane];
        }
    }

    fn fill_joint(&self, row: &mut Row, bodies: &[Body], rigidity: Rigidity, slop: f64, aim: Aim) {
        let ((block, lane), kind, index) = (split(row.place), row.role.kind(), row.role.index());
        let (block, seconds) = (&self.joints[block], self.seconds);
        let (first, lent) = (
            match kind {
                Kind::Locked => 0,
                Kind::Transverse => 1,
                _ => block.layout(lane).locked(),
            },
            row.stiffness,
        );
        let source = &block.rows[first + index];
        let mut jacobian = Jacobian::new(vector(&source.direction, lane), &source.arms, lane);
        let (position, mut curvature) = (f64::from(source.offset.0[lane]), source.curvature.0[lane]);
        if kind == Kind::Cone {
            let [_, first, second] = block.layout(lane).torque_rows().map(|row| &block.rows[row]);
            let [y, z] = block.swing_shares.each_ref().map(|share| -share.0[lane]);
            jacobian.arms =
                [0, 1].map(|side| vector(&first.arms[side], lane) * y + vector(&second.arms[side], lane) * z);
            curvature = first.curvature.0[lane] * y + second.curvature.0[lane] * z;
        } else if kind == Kind::UpperLimit {
            (jacobian, curvature) =
                (Jacobian { direction: -jacobian.direction, arms: jacobian.arms.map(|arm| -arm) }, -curvature);
        }
        self.set_jacobian(row, &jacobian, (&block.members, lane), bodies, rigidity);
        row.curvature = if aim == Aim::Move { curvature } else { 0.0 };
        row.target -= f64::from(row.curvature);
        if jacobian.direction != Vec3::ZERO {
            let first = usize::from(row.first_side);
            row.arms = [first, 1 - first].map(|side| vector(&block.sides[side].arm, lane).length());
        }

        let (settings, of) = (block.settings(index), |values: &Block| f64::from(values.0[lane]));
        let (below, above) = (position - of(&settings.lower_limit), of(&settings.upper_limit) - position);
        let slop = if jacobian.direction == Vec3::ZERO { 1e-5 } else { 0.1 * slop + 1e-6 };
        (row.lower, row.upper) = ((-MOST_IMPULSE).into(), MOST_IMPULSE.into());
        match kind {
            Kind::Spring => {
                let stretch = position - if block.has_target(index) { of(&settings.rest) } else { 0.0 };
                let (stiffness, ahead) = (of(&settings.stiffness), if aim == Aim::Move { seconds } else { 0.0 });
                let drag = (of(&settings.damping) + stiffness * ahead) * seconds + f64::MIN_POSITIVE;
                let share = if drag > row.stiffness { row.stiffness / drag } else { 1.0 };
                (row.stiffness, row.centre) = (drag * share, -stiffness * stretch * seconds * share);
            }
            Kind::Motor => {
                let within = |speed: f64| match block.has_target(index) {
                    true => clamp(speed, -at_least_zero(below) / seconds, at_least_zero(above) / seconds),
                    false => speed,
                };
                let speed = within(if block.has_target(index) { of(&settings.motor_speed) } else { 0.0 });
                row.target += speed;
                row.bias = within(speed + self.bias(of(&block.drives[index].motor_error), slop)) - speed;
                row.upper = of(&settings.motor_force) * seconds;
                row.lower = -row.upper;
            }
            Kind::Drive => {
                let drive = &block.drive_rows[index];
                let drag = (of(&drive.damping) + of(&drive.stiffness) * seconds) * seconds + f64::MIN_POSITIVE;
                let share = if drag > row.stiffness { row.stiffness / drag } else { 1.0 };
                (row.stiffness, row.centre) =
                    (drag * share, -of(&drive.stiffness) * of(&drive.error) * seconds * share);
                row.target += of(&drive.speed);
                row.set_bound(of(&drive.max_torque) * seconds);
            }
            Kind::LowerLimit => self.keep_above(row, below, slop, JOINT_CORRECTION_PER_SECOND),
            Kind::UpperLimit => self.keep_above(row, above, slop, JOINT_CORRECTION_PER_SECOND),
            Kind::Cone => {
                self.keep_above(row, of(&settings.cone) - of(&block.swing_angle), slop, JOINT_CORRECTION_PER_SECOND)
            }
            Kind::Transverse => (row.stiffness, row.bending) = (lent, block.rows[0].offset.0[lane].recip_above(1e-4)),
            Kind::BothLimits => row.bias = self.bias(below, slop),
            _ => row.bias = self.bias(position, slop),
        }
    }

    /// Also starts the target, from the speed of a body that cannot be moved, and makes the row rigid.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn set_jacobian(
        &self,
        row: &mut Row,
        jacobian: &Jacobian,
        (members, lane): (&Members, usize),
        bodies: &[Body],
        rigidity: Rigidity,
    ) {
        (row.target, row.is_force) = (0.0, (jacobian.direction != Vec3::ZERO).into());
        for (place, side) in [usize::from(row.first_side), 1 - usize::from(row.first_side)].into_iter().enumerate() {
            let sign = if side == 0 { -1.0 } else { 1.0 };
            let (linear, angular) = ((jacobian.direction * sign).as_dvec3(), (jacobian.arms[side] * sign).as_dvec3());
            let with =
                |[x, y, z]: [f64; 3]| [linear.x * x, linear.y * y, linear.z * z, angular.x, angular.y, angular.z];
            if let Some(body) = bodies.get(row.bodies[place] as usize) {
                row.jacobian[place] = with(body.scale);
            } else {
                let [[x, y, z, _], [a, b, c, _]] = self.others[readable(members.rows[side][lane]) - self.first_other];
                row.target = -dot(&with([1.0; 3]), &[x, y, z, a, b, c].map(f64::from));
            }
        }
        let (wanted, coupling) = (rigidity[usize::from(jacobian.direction == Vec3::ZERO)], row.coupling());
        row.stiffness = if wanted * coupling > MOST_STIFFNESS_RATIO { MOST_STIFFNESS_RATIO / coupling } else { wanted };
    }

    /// C = room >= 0. A gap may close in this sub-step, and an overlap is corrected.
    fn keep_above(&self, row: &mut Row, room: f64, slop: f64, most_speed: f32) {
        (row.lower, row.upper) = (0.0, MOST_IMPULSE.into());
        if room > slop {
            row.closing = (room / self.seconds) as f32;
            row.target -= room / self.seconds;
        } else {
            row.bias = clamp(self.bias(room, slop), 0.0, most_speed.into());
        }
    }

    fn bias(&self, error: f64, slop: f64) -> f64 {
        let most = f64::from(JOINT_CORRECTION_PER_SECOND);
        if error.abs() > slop { clamp(-error * CORRECTION_SHARE / self.seconds, -most, most) } else { 0.0 }
    }

    /// Of the last tick.
    pub fn stored_impulse(&self, row: &Row) -> f64 {
        let ((block, lane), index) = (split(row.place), row.role.index());
        let limit = || self.joints[block].impulses.rigid[self.joints[block].layout(lane).locked() + index].0[lane];
        let impulse = match row.role.kind() {
            Kind::Rider => self.riders[row.place as usize].impulse,
            Kind::Normal | Kind::Tangent | Kind::Twist => {
                let block = &self.contacts[block];
                contact_row(block, row).map_or_else(|rolling| &block.rolling_impulses[rolling], |it| &it.impulse).0
                    [lane]
            }
            Kind::Locked => self.joints[block].impulses.rigid[index].0[lane],
            Kind::Spring => self.joints[block].drives[index].spring_impulse.0[lane],
            Kind::Motor => self.joints[block].drives[index].motor_impulse.0[lane],
            Kind::Drive => self.joints[block].drives[index].drive_impulse.0[lane],
            Kind::BothLimits => limit(),
            Kind::LowerLimit => Lanes::max(limit(), 0.0),
            Kind::UpperLimit => Lanes::max(-limit(), 0.0),
            Kind::Cone => -self.joints[block].impulses.cone.0[lane],
            Kind::Transverse => 0.0,
        };
        impulse.into()
    }

    /// The speed at which a normal is to rebound, if it was hit.
    pub fn rebound(&self, normal: &Row) -> Option<f64> {
        let ((block, lane), index) = (split(normal.place), normal.role.index());
        let block = Some(&self.contacts[block]).filter(|block| block.members.bouncy != 0 && normal.was_hit != 0)?;
        (block.rebound[index].0[lane] > 0.0).then(|| block.rebound_speed::<f32>(index, lane).into())
    }
}

pub fn meter_bounce(row: &Row, contacts: &[ContactBlock], meter: BounceMeter<'_>) {
    let ((block, lane), impulse) = (split(row.place), row.saved_impulse as f32);
    if row.role.is(Kind::Normal) && impulse != 0.0 && contacts[block].members.measured >> lane & 1 == 1 {
        let ContactBlock { members, normal, .. } = &contacts[block];
        meter(members.constraints[lane], (Vec3s::<f32>::get(normal, lane) * impulse).into(), impulse);
    }
}

/// Rows come in their constraint's order, so a lower limit is before its upper.
pub fn store_impulse(row: &Row, contacts: &mut [ContactBlock], joints: &mut [JointBlock], riders: &mut [Rider]) {
    let ((block, lane), index, impulse) = (split(row.place), row.role.index(), row.impulse as f32);
    match row.role.kind() {
        Kind::Rider => riders[row.place as usize].impulse = impulse,
        Kind::Normal => contacts[block].points[index].row.impulse.0[lane] = impulse,
        Kind::Tangent if index < 2 => contacts[block].tangents[index].impulse.0[lane] = impulse,
        Kind::Tangent => contacts[block].rolling_impulses[index - 2].0[lane] = impulse,
        Kind::Twist => contacts[block].twist.impulse.0[lane] = impulse,
        Kind::Locked => joints[block].impulses.rigid[index].0[lane] = impulse,
        Kind::Spring => joints[block].drives[index].spring_impulse.0[lane] = impulse,
        Kind::Motor => joints[block].drives[index].motor_impulse.0[lane] = impulse,
        Kind::Drive => joints[block].drives[index].drive_impulse.0[lane] = impulse,
        kind @ (Kind::BothLimits | Kind::LowerLimit | Kind::UpperLimit) => {
            let row = joints[block].layout(lane).locked() + index;
            let kept = &mut joints[block].impulses.rigid[row].0[lane];
            *kept = if kind == Kind::UpperLimit { *kept - impulse } else { impulse };
        }
        Kind::Cone => joints[block].impulses.cone.0[lane] = -impulse,
        Kind::Transverse => {}
    }
}

/// Or which of the rows against rolling it is.
fn contact_row<'a>(block: &'a ContactBlock, row: &Row) -> Result<&'a contacts::Row, usize> {
    let index = row.role.index();
    match row.role.kind() {
        Kind::Normal => Ok(&block.points[index].row),
        Kind::Tangent => block.tangents.get(index).ok_or_else(|| index - 2),
        _ => Ok(&block.twist),
    }
}

pub fn clamp(value: f64, least: f64, most: f64) -> f64 {
    if value < least {
        least
    } else if value > most {
        most
    } else {
        value
    }
}

fn at_least_zero(value: f64) -> f64 {
    if value > 0.0 { value } else { 0.0 }
}
