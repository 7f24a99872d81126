//! How a game describes, names and reads a joint.

use core::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Quat, Vec3};

use super::drive::JointDrive;
use super::general::{AxisDef, JointAxis};
use crate::memory::slots::Handle;
use crate::physics::bodies::BodyId;
use crate::physics::constants::MAX_LOAD;
use crate::position::Position;
use crate::settings::builders;
use crate::{Error, check};

/// Names a joint. It is plain data, and the default names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct JointId(pub(super) Handle);

impl crate::plain::Plain for JointId {}

/// What a joint leaves free. Its position is measured along that, and limits, springs and motors act on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointKind {
    /// Every turn about the anchor. The position is the twist about the axis. A spring also pulls the axis straight, and
    /// a motor also brakes its swing, so a motor with no speed is friction.
    Ball,
    /// The turn about the axis. The position is in radians from where its frames agree, and counts whole turns.
    Hinge,
    /// The slide along the axis. The position is in metres from where its frames agree.
    Slider,
    /// Nothing.
    Fixed,
    /// The position is the distance between two anchors. With no limits, spring or motor, it stays as it starts.
    Distance,
    /// Whatever its [`axes`](JointDef::axes) do, each of which has a position of its own.
    General,
}

/// A place and three axes on a body, in the body's own frame. A joint's axis is along x.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointFrame {
    /// The anchor.
    pub position: Vec3,
    /// It is normalised.
    pub rotation: Quat,
}

impl JointFrame {
    /// From its two values.
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// With the body's own axes.
    pub const fn at(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }
}

/// Drives a joint at a speed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motor {
    /// In radians or metres a second.
    pub speed: f32,
    /// The most torque or force that it has.
    pub max_force: f32,
}

impl Motor {
    /// From its two values.
    pub const fn new(speed: f32, max_force: f32) -> Self {
        Self { speed, max_force }
    }
}

/// Pulls a joint toward a position. It is stable at any stiffness.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spring {
    /// Newtons for each metre, or newton metres for each radian.
    pub stiffness: f32,
    /// The same, for each metre or radian a second.
    pub damping: f32,
    /// The position at which it is slack. The default is the joint's position when the spring is set.
    pub rest: Option<f32>,
}

impl Spring {
    /// Slack where the joint is.
    pub const fn new(stiffness: f32, damping: f32) -> Self {
        Self { stiffness, damping, rest: None }
    }

    builders! {
        some:
        with_rest(rest: f32),
    }
}

/// A joint to add: by anchors and an axis in the world, with the bodies where they are now, or by a frame on each body.
///
/// ```
/// use sim_core::glam::Vec3;
/// use sim_core::physics::{BodyDef, JointDef, JointFrame, JointKind, Motor, Shape};
/// use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial};
///
/// const CAPACITIES: Capacities = Capacities::for_bodies(2).with_joints(1);
/// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
/// let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
/// let mill = world.physics.create(&BodyDef::fixed(Shape::cuboid(1.0, 5.0, 1.0)))?;
/// let sail = world.physics.create(&BodyDef::dynamic(Shape::cuboid(0.1, 3.0, 0.3)).at(Vec3::X * 1.2))?;
///
/// let frames = [JointFrame::at(Vec3::X * 1.2), JointFrame::at(Vec3::ZERO)];
/// let axle = JointDef::from_frames(JointKind::Hinge, mill, sail, frames).with_motor(Motor::new(2.0, 1e4));
/// let axle = world.physics.add_joint(&axle)?;
/// (0..60).for_each(|_| _ = world.tick(&Serial));
/// assert!((world.physics.joint(axle)?.position - 2.0).abs() < 0.01);
/// # Ok::<(), sim_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointDef {
    /// What it leaves free.
    pub kind: JointKind,
    /// Positions are those of `b` against `a`.
    pub a: BodyId,
    /// The other body.
    pub b: BodyId,
    /// Where it holds `a` and `b`, in the world. Only a distance joint has two different ones.
    pub anchors: [Vec3; 2],
    /// What those lost in rounding, far from the world's origin. [`with_precise_anchors`](Self::with_precise_anchors) sets both.
    pub remainders: [Vec3; 2],
    /// Of a hinge or a slider, or of a ball's cone and twist, in the world.
    pub axis: Vec3,
    /// On `a` and on `b`, in place of the anchors and the axis. They need not agree now: the joint pulls them together.
    pub frames: Option<[JointFrame; 2]>,
    /// Those of a general joint, in the order of [`JointAxis::ALL`]. All are locked by default.
    pub axes: [AxisDef; 6],
    /// The least and greatest position.
    pub limits: Option<[f32; 2]>,
    /// How far a ball joint's axis may swing from that of `a`, in radians.
    pub cone: Option<f32>,
    /// A motor, if it has one.
    pub motor: Option<Motor>,
    /// A spring, if it has one.
    pub spring: Option<Spring>,
    /// A drive, if it is a ball joint or a hinge and has one.
    pub drive: Option<JointDrive>,
    /// It breaks when its mean force over a tick is greater.
    pub breaking_force: Option<f32>,
    /// The same for its torque.
    pub breaking_torque: Option<f32>,
    /// Whether its two bodies collide with each other. The default is false.
    pub collide: bool,
}

impl JointDef {
    /// With its axis along y. A general joint has the world's axes.
    pub const fn new(kind: JointKind, a: BodyId, b: BodyId, anchor: Vec3) -> Self {
        Self {
            kind,
            a,
            b,
            anchors: [anchor; 2],
            remainders: [Vec3::ZERO; 2],
            axis: if matches!(kind, JointKind::General) { Vec3::X } else { Vec3::Y },
            frames: None,
            axes: [AxisDef::LOCKED; 6],
            limits: None,
            cone: None,
            motor: None,
            spring: None,
            drive: None,
            breaking_force: None,
            breaking_torque: None,
            collide: false,
        }
    }

    /// A joint that is the same in whatever pose it is added.
    pub const fn from_frames(kind: JointKind, a: BodyId, b: BodyId, frames: [JointFrame; 2]) -> Self {
        Self { frames: Some(frames), ..Self::new(kind, a, b, Vec3::ZERO) }
    }

    /// A [general](JointKind::General) joint, with every axis locked.
    pub const fn general(a: BodyId, b: BodyId, frames: [JointFrame; 2]) -> Self {
        Self::from_frames(JointKind::General, a, b, frames)
    }

    /// Sets one of the [`axes`](Self#structfield.axes).
    #[must_use]
    pub const fn with_joint_axis(mut self, axis: JointAxis, definition: AxisDef) -> Self {
        self.axes[axis as usize] = definition;
        self
    }

    /// A [ball](JointKind::Ball) joint.
    pub const fn ball(a: BodyId, b: BodyId, anchor: Vec3) -> Self {
        Self::new(JointKind::Ball, a, b, anchor)
    }

    /// A [hinge](JointKind::Hinge).
    pub const fn hinge(a: BodyId, b: BodyId, anchor: Vec3, axis: Vec3) -> Self {
        Self::new(JointKind::Hinge, a, b, anchor).with_axis(axis)
    }

    /// A [slider](JointKind::Slider).
    pub const fn slider(a: BodyId, b: BodyId, anchor: Vec3, axis: Vec3) -> Self {
        Self::new(JointKind::Slider, a, b, anchor).with_axis(axis)
    }

    /// A [fixed](JointKind::Fixed) joint.
    pub const fn fixed(a: BodyId, b: BodyId, anchor: Vec3) -> Self {
        Self::new(JointKind::Fixed, a, b, anchor)
    }

    /// A [distance](JointKind::Distance) joint.
    pub const fn distance(a: BodyId, b: BodyId, anchor_a: Vec3, anchor_b: Vec3) -> Self {
        Self { anchors: [anchor_a, anchor_b], ..Self::new(JointKind::Distance, a, b, anchor_a) }
    }

    /// Sets the [`anchors`](Self#structfield.anchors) in double precision, for a large world.
    pub fn with_precise_anchors(self, anchors: [DVec3; 2]) -> Self {
        let places = anchors.map(Position::of);
        Self { anchors: places.map(|it| it.rounded), remainders: places.map(|it| it.remainder), ..self }
    }

    pub(super) fn places(&self) -> [Position; 2] {
        [0, 1].map(|side| Position::given(self.anchors[side], self.remainders[side]))
    }

    builders! {
        with_axis(axis: Vec3),
        with_collide(collide: bool),
    }

    builders! {
        some:
        with_limits(limits: [f32; 2]),
        with_cone(cone: f32),
        with_motor(motor: Motor),
        with_spring(spring: Spring),
        with_drive(drive: JointDrive),
        with_breaking_force(breaking_force: f32),
        with_breaking_torque(breaking_torque: f32),
    }

    /// The checks that [`add_joint`](crate::physics::Physics::add_joint) makes, apart from room and the handles.
    pub fn validate(&self) -> Result<(), Error> {
        self.places().into_iter().try_for_each(|anchor| anchor.checked("a joint's anchor").map(drop))?;
        check::direction("a joint's axis", self.axis)?;
        if self.kind != JointKind::Distance && self.places()[0] != self.places()[1] {
            return Err(Error::TwoAnchors);
        }
        for frame in self.frames.iter().flatten() {
            check::vector("a joint frame's position", frame.position)?;
            check::rotation(frame.rotation)?;
        }
        let own = AxisDef {
            locked: self.kind == JointKind::Fixed,
            limits: self.limits,
            motor: self.motor,
            spring: self.spring,
        };
        match (self.kind, own.is_limited_or_driven()) {
            (JointKind::Fixed, true) => return Err(Error::FixedJointCannotMove),
            (JointKind::General, true) => return Err(Error::GeneralJointHasAxes),
            (JointKind::General, false) => {
                JointAxis::ALL.into_iter().try_for_each(|axis| self.axes[axis as usize].validate(axis))?
            }
            _ if self.axes != [AxisDef::LOCKED; 6] => return Err(Error::NotGeneralJoint),
            _ => {}
        }
        if self.kind != JointKind::Ball && self.cone.is_some() {
            return Err(Error::NotBallJoint);
        }
        let (least, most) = match self.kind {
            JointKind::Ball => (-PI, PI),
            JointKind::Distance => (0.0, check::MAX_MAGNITUDE),
            _ => (-check::MAX_MAGNITUDE, check::MAX_MAGNITUDE),
        };
        own.validate_within(least, most)?;
        self.drive.iter().try_for_each(|drive| drive.validate(self.kind))?;
        self.cone.map(|cone| check::range("a joint's cone", cone, 0.0, PI)).transpose()?;
        let load = |what, value| check::range(what, value, 0.0, MAX_LOAD);
        self.breaking_force.map(|force| load("breaking_force", force)).transpose()?;
        self.breaking_torque.map(|torque| load("breaking_torque", torque)).transpose().map(drop)
    }
}

/// A copy of one joint's state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// What it leaves free.
    pub kind: JointKind,
    /// The first body.
    pub a: BodyId,
    /// The other.
    pub b: BodyId,
    /// Where it holds each of them now, in the world.
    pub anchors: [Vec3; 2],
    /// The same in double precision, for a large world.
    pub precise_anchors: [DVec3; 2],
    /// On each of them, from which the same joint can be made again.
    pub frames: [JointFrame; 2],
    /// As its [kind](JointKind) defines it, at the end of the last tick in which it was awake. It is zero for a general joint:
    /// see [`joint_axis`](crate::physics::Physics::joint_axis).
    pub position: f32,
    /// Its limits, if it has any.
    pub limits: Option<[f32; 2]>,
    /// Its motor, if it has one with any force.
    pub motor: Option<Motor>,
    /// Its spring, if it has one with any stiffness or damping.
    pub spring: Option<Spring>,
    /// Its drive, if it has one.
    pub drive: Option<JointDrive>,
    /// The size of its mean force over its last tick, in newtons.
    pub force: f32,
    /// The same for its torque about the anchor, in newton metres.
    pub torque: f32,
}

/// A joint that was overloaded, and is gone.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct BrokenJoint {
    /// Its handle, which is stale now.
    pub joint: JointId,
    /// Its first body.
    pub a: BodyId,
    /// The other.
    pub b: BodyId,
    /// The force that it bore, in newtons.
    pub force: f32,
    /// The torque, in newton metres.
    pub torque: f32,
}
