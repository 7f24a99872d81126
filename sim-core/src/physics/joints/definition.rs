//! How a game describes, names and reads a joint.

use core::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::memory::slots::Handle;
use crate::physics::BodyId;
use crate::physics::constants::MAX_LOAD;
use crate::settings::builders;
use crate::{Error, check};

/// Names a joint. It is plain data, and the default names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct JointId(pub(super) Handle);

/// What a joint leaves free. Its position is measured along that, and limits, springs and motors act on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointKind {
    /// Every turn about the anchor. The position is the twist about the axis. A spring also pulls the axis straight, and
    /// a motor also brakes its swing, so a motor with no speed is friction.
    Ball,
    /// The turn about the axis. The position is in radians from the start, and counts whole turns.
    Hinge,
    /// The slide along the axis. The position is in metres from the start.
    Slider,
    /// Nothing.
    Fixed,
    /// The position is the distance between two anchors. With no limits, spring or motor, it stays as it starts.
    Distance,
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

/// A joint to add. Points and directions are in the world's frame, with the bodies where they are now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointDef {
    /// What it leaves free.
    pub kind: JointKind,
    /// Positions are those of `b` against `a`.
    pub a: BodyId,
    /// The other body.
    pub b: BodyId,
    /// Where it holds `a` and `b`. Only a distance joint has two different ones.
    pub anchors: [Vec3; 2],
    /// Of a hinge or a slider, or of a ball's cone and twist.
    pub axis: Vec3,
    /// The least and greatest position.
    pub limits: Option<[f32; 2]>,
    /// How far a ball joint's axis may swing from where it starts, in radians.
    pub cone: Option<f32>,
    /// A motor, if it has one.
    pub motor: Option<Motor>,
    /// A spring, if it has one.
    pub spring: Option<Spring>,
    /// It breaks when its mean force over a tick is greater.
    pub breaking_force: Option<f32>,
    /// The same for its torque.
    pub breaking_torque: Option<f32>,
    /// Whether its two bodies collide with each other. The default is false.
    pub collide: bool,
}

impl JointDef {
    /// With its axis along y.
    pub const fn new(kind: JointKind, a: BodyId, b: BodyId, anchor: Vec3) -> Self {
        Self {
            kind,
            a,
            b,
            anchors: [anchor; 2],
            axis: Vec3::Y,
            limits: None,
            cone: None,
            motor: None,
            spring: None,
            breaking_force: None,
            breaking_torque: None,
            collide: false,
        }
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
        with_breaking_force(breaking_force: f32),
        with_breaking_torque(breaking_torque: f32),
    }

    /// The checks that [`add_joint`](crate::physics::Physics::add_joint) makes, apart from room and the handles.
    pub fn validate(&self) -> Result<(), Error> {
        let unsupported = |reason| Err(Error::Unsupported { reason });
        self.anchors.into_iter().try_for_each(|anchor| check::vector("a joint's anchor", anchor).map(drop))?;
        check::direction("a joint's axis", self.axis)?;
        if self.kind != JointKind::Distance && self.anchors[0] != self.anchors[1] {
            return unsupported("only a distance joint has two different anchors");
        }
        if self.kind == JointKind::Fixed && (self.limits.is_some() || self.motor.is_some() || self.spring.is_some()) {
            return unsupported("a fixed joint does not move, so it takes no limits, motor or spring");
        }
        if self.kind != JointKind::Ball && self.cone.is_some() {
            return unsupported("only a ball joint has a cone");
        }
        let (least, most) = match self.kind {
            JointKind::Ball => (-PI, PI),
            JointKind::Distance => (0.0, check::MAX_MAGNITUDE),
            _ => (-check::MAX_MAGNITUDE, check::MAX_MAGNITUDE),
        };
        if let Some([lower, upper]) = self.limits {
            check::range("a joint's lower limit", lower, least, most)?;
            if check::range("a joint's upper limit", upper, least, most)? < lower {
                return Err(Error::ReversedLimits { what: "the joint's limits", lower, upper });
            }
        }
        self.cone.map(|cone| check::range("a joint's cone", cone, 0.0, PI)).transpose()?;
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
    /// As its [kind](JointKind) defines it, at the end of the last tick in which it was awake.
    pub position: f32,
    /// Its limits, if it has any.
    pub limits: Option<[f32; 2]>,
    /// Its motor, if it has one with any force.
    pub motor: Option<Motor>,
    /// Its spring, if it has one with any stiffness or damping.
    pub spring: Option<Spring>,
    /// The size of its mean force over its last tick, in newtons.
    pub force: f32,
    /// The same for its torque about the anchor, in newton metres.
    pub torque: f32,
}
