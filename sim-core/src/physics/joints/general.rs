//! The six axes of a general joint.

use core::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};

use super::record::{AxisSettings, Drive, Record, RowLayout};
use super::{Motor, Spring};
use crate::lanes::{Lanes, Quats};
use crate::physics::constants::MAX_LOAD;
use crate::settings::builders;
use crate::{Error, check};

/// One of the six ways in which the frame on `b` can move against the frame on `a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is along or about that axis of the frames")]
pub enum JointAxis {
    X,
    Y,
    Z,
    AngularX,
    AngularY,
    AngularZ,
}

impl JointAxis {
    /// All six.
    pub const ALL: [Self; 6] = [Self::X, Self::Y, Self::Z, Self::AngularX, Self::AngularY, Self::AngularZ];
}

/// What a general joint does along or about one axis.
///
/// ```
/// use sim_core::glam::Vec3;
/// use sim_core::physics::{AxisDef, BodyId, JointAxis, JointDef, JointFrame, Motor, Spring};
///
/// // A driven wheel on a sprung strut, in one joint.
/// let frames = [JointFrame::at(Vec3::new(1.3, -0.3, 0.8)), JointFrame::at(Vec3::ZERO)];
/// let wheel = JointDef::general(BodyId::default(), BodyId::default(), frames)
///     .with_joint_axis(JointAxis::Y, AxisDef::limited(-0.1, 0.2).with_spring(Spring::new(4e4, 3e3)))
///     .with_joint_axis(JointAxis::AngularZ, AxisDef::FREE.with_motor(Motor::new(-30.0, 500.0)));
/// assert!(wheel.validate().is_ok());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AxisDef {
    /// A locked axis is held at zero, and has none of the rest.
    pub locked: bool,
    /// The least and greatest position, in metres or radians. A turn's are within ±π.
    pub limits: Option<[f32; 2]>,
    /// A motor, if it has one.
    pub motor: Option<Motor>,
    /// A spring, if it has one.
    pub spring: Option<Spring>,
}

impl AxisDef {
    /// Held at zero.
    pub const LOCKED: Self = Self { locked: true, ..Self::FREE };
    /// With no limits, motor or spring.
    pub const FREE: Self = Self { locked: false, limits: None, motor: None, spring: None };

    /// Free between two positions.
    pub const fn limited(lower: f32, upper: f32) -> Self {
        Self::FREE.with_limits([lower, upper])
    }

    builders! {
        some:
        with_limits(limits: [f32; 2]),
        with_motor(motor: Motor),
        with_spring(spring: Spring),
    }

    pub(super) fn is_limited_or_driven(&self) -> bool {
        self.limits.is_some() || self.motor.is_some() || self.spring.is_some()
    }

    pub(in crate::physics) fn validate(&self, axis: JointAxis) -> Result<(), Error> {
        if self.locked && self.is_limited_or_driven() {
            return Err(Error::LockedAxisCannotMove);
        }
        let most = if axis as usize >= 3 { PI } else { check::MAX_MAGNITUDE };
        self.validate_within(-most, most)
    }

    pub(super) fn validate_within(&self, least: f32, most: f32) -> Result<(), Error> {
        if let Some([lower, upper]) = self.limits {
            check::range("a joint's lower limit", lower, least, most)?;
            if check::range("a joint's upper limit", upper, least, most)? < lower {
                return Err(Error::ReversedLimits { what: "the joint's limits", lower, upper });
            }
        }
        let load = |what, value| check::range(what, value, 0.0, MAX_LOAD);
        if let Some(motor) = self.motor {
            check::range("a motor's speed", motor.speed, -check::MAX_MAGNITUDE, check::MAX_MAGNITUDE)?;
            load("a motor's max_force", motor.max_force)?;
        }
        if let Some(spring) = self.spring {
            load("a spring's stiffness", spring.stiffness)?;
            load("a spring's damping", spring.damping)?;
            spring.rest.map(|rest| check::range("a spring's rest", rest, least, most)).transpose()?;
        }
        Ok(())
    }

    /// How far it may turn. Of those that have no limits, one that is driven round goes furthest.
    fn reach(&self) -> f32 {
        let unlimited =
            if self.motor.is_some() { 3.0 } else { 2.0 } * TAU - if self.spring.is_some() { TAU } else { 0.0 };
        if self.locked {
            -1.0
        } else {
            self.limits.map_or(unlimited, |[lower, upper]| Lanes::max(lower.abs(), upper.abs()))
        }
    }
}

/// A copy of the state of one axis of a general joint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AxisState {
    /// What the joint does there.
    pub definition: AxisDef,
    /// In metres or radians. The turn that has the most room counts whole turns.
    pub position: f32,
}

/// What only a general joint has, by free row.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GeneralRows {
    pub settings: [AxisSettings; 6],
    pub drives: [Drive; 6],
    /// Of its joint.
    pub(super) slot: u32,
}

impl Record {
    /// A turn is parted into a twist, which may be of any size, and a swing, which must stay short of a half turn. So the
    /// frames are rolled to have the axis with the most room first. This is an axis's place once they are.
    pub(super) fn rolled(&self, axis: JointAxis) -> usize {
        axis as usize / 3 * 3 + (axis as usize + 3 - usize::from(self.roll)) % 3
    }

    pub(super) fn axis(&self, rows: &GeneralRows, axis: JointAxis) -> AxisDef {
        match usize::from(self.layout.rows[self.rolled(axis)]).checked_sub(self.layout.locked()) {
            None => AxisDef::LOCKED,
            Some(free) => rows.settings[free].definition(),
        }
    }

    /// Rolls the frames to suit these axes. Returns whether that changed them.
    pub(super) fn roll_frames(&mut self, axes: &[AxisDef; 6]) -> bool {
        let (before, reach) = (self.roll, |roll: u8| axes[3 + usize::from(roll)].reach());
        let roll = (0..3).fold(before, |best, roll| if reach(roll) > reach(best) { roll } else { best });
        for _ in 0..(roll + 3 - before) % 3 {
            self.frames = self.frames.map(|frame| (Quats::from_row(frame) * THIRD_TURN).to_row());
        }
        self.roll = roll;
        roll != before
    }

    /// As they were given.
    pub(super) fn unrolled_frames(&self) -> [Quats<f32>; 2] {
        self.frames.map(|frame| (0..self.roll).fold(Quats::from_row(frame), |frame, _| frame * THIRD_TURN.conjugate()))
    }

    /// Lays its rows out: the locked ones, and then those with settings. `positions` are by rolled axis.
    pub(super) fn set_axes(&mut self, rows: &mut GeneralRows, axes: &[AxisDef; 6], positions: [f32; 6]) {
        let settings = JointAxis::ALL.map(|axis| AxisSettings::new(&axes[axis as usize], positions[self.rolled(axis)]));
        let class = |axis: JointAxis| {
            if axes[axis as usize].locked { 0 } else { 2 - u8::from(settings[axis as usize].is_any()) }
        };
        let mut order = JointAxis::ALL;
        order.sort_unstable_by_key(|&axis| (class(axis), self.rolled(axis)));
        let below = |limit: u8| order.into_iter().filter(|&axis| class(axis) < limit).count() as u8;
        let mut layout = RowLayout { counts: [below(1), below(2)], rows: [0; 6] };
        rows.settings = [AxisSettings::NONE; 6];
        for (row, axis) in order.into_iter().enumerate() {
            layout.rows[self.rolled(axis)] = row as u8;
            if let Some(free) = row.checked_sub(layout.locked()) {
                rows.settings[free] = settings[axis as usize];
            }
        }
        if core::mem::replace(&mut self.layout, layout) != layout {
            (self.impulses, rows.drives) = Zeroable::zeroed();
        }
        self.roles = rows.settings.map(|it| it.roles());
    }
}

/// It takes x to y, y to z and z to x.
pub(super) const THIRD_TURN: Quats<f32> = Quats { xyz: crate::lanes::Vec3s { x: 0.5, y: 0.5, z: 0.5 }, w: 0.5 };
