//! Creating, reading, changing and destroying joints.

use bytemuck::{CheckedBitPattern, NoUninit};
use sim_core::glam::{DVec3, Quat, Vec3};
use sim_core::physics::{
    AxisDef, BodyId, JointAxis, JointDef, JointDrive, JointFrame, JointKind, Motor, Physics, Spring,
};

use self::efJointKind::*;
use super::ids::{Id, change, create, efBodyId, efJointId, efWorldId, get};
use super::math::{efPos, efQuat, efVec3};
use super::worlds::read_world;
use crate::boundary::{Definition, Flag, In, List, Out, Outcome, Raw, UNSET, definition, efResult, fail, optional};

/// What a joint leaves free. Its position is measured along that, and limits, springs and motors act on it.
#[derive(Clone, Copy, CheckedBitPattern, NoUninit)]
#[repr(i32)]
pub enum efJointKind {
    /// Every turn about the anchor. The position is the twist about the axis.
    EF_JOINT_BALL = 0,
    /// The turn about the axis, in radians. It counts whole turns.
    EF_JOINT_HINGE = 1,
    /// The slide along the axis.
    EF_JOINT_SLIDER = 2,
    /// Nothing.
    EF_JOINT_FIXED = 3,
    /// The position is the distance between two anchors. With no limits, spring or motor, it stays as it starts.
    EF_JOINT_DISTANCE = 4,
    /// Whatever its six axes do.
    EF_JOINT_GENERAL = 5,
}

impl From<efJointKind> for JointKind {
    fn from(kind: efJointKind) -> Self {
        match kind {
            EF_JOINT_BALL => Self::Ball,
            EF_JOINT_HINGE => Self::Hinge,
            EF_JOINT_SLIDER => Self::Slider,
            EF_JOINT_FIXED => Self::Fixed,
            EF_JOINT_DISTANCE => Self::Distance,
            EF_JOINT_GENERAL => Self::General,
        }
    }
}

impl From<JointKind> for efJointKind {
    fn from(kind: JointKind) -> Self {
        let named = [EF_JOINT_BALL, EF_JOINT_HINGE, EF_JOINT_SLIDER, EF_JOINT_FIXED, EF_JOINT_DISTANCE];
        named.into_iter().find(|&it| JointKind::from(it) == kind).unwrap_or(EF_JOINT_GENERAL)
    }
}

/// One of the six ways in which a general joint's frame on `b` can move against that on `a`.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(i32)]
pub enum efJointAxis {
    EF_AXIS_X = 0,
    EF_AXIS_Y = 1,
    EF_AXIS_Z = 2,
    EF_AXIS_ANGULAR_X = 3,
    EF_AXIS_ANGULAR_Y = 4,
    EF_AXIS_ANGULAR_Z = 5,
}

/// The least and the greatest position. With both unset there are none.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efLimits {
    pub lower: f32,
    pub upper: f32,
}

impl efLimits {
    fn of(limits: Option<[f32; 2]>) -> Self {
        let [lower, upper] = limits.unwrap_or([UNSET; 2]);
        Self { lower, upper }
    }

    fn get(self) -> Option<[f32; 2]> {
        Some([self.lower, self.upper]).filter(|&it| it != [UNSET; 2])
    }
}

/// Drives a joint at a speed. With both zero there is none.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efMotor {
    /// In radians or metres a second.
    pub speed: f32,
    /// The most torque or force that it has.
    pub max_force: f32,
}

impl efMotor {
    fn of(motor: Option<Motor>) -> Self {
        let Motor { speed, max_force, .. } = motor.unwrap_or(Motor::new(0.0, 0.0));
        Self { speed, max_force }
    }

    fn get(self) -> Option<Motor> {
        (self.speed != 0.0 || self.max_force != 0.0).then_some(Motor::new(self.speed, self.max_force))
    }
}

/// Pulls a joint toward a position, and is stable at any stiffness. With no stiffness, damping or rest there is none.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efSpring {
    /// Newtons for each metre, or newton metres for each radian.
    pub stiffness: f32,
    /// The same, for each metre or radian a second.
    pub damping: f32,
    /// The position at which it is slack. Unset, it is where the joint is.
    pub rest: f32,
}

impl efSpring {
    fn of(spring: Option<Spring>) -> Self {
        let Spring { stiffness, damping, rest, .. } = spring.unwrap_or(Spring::new(0.0, 0.0));
        Self { stiffness, damping, rest: rest.unwrap_or(UNSET) }
    }

    fn get(self) -> Option<Spring> {
        let mut spring = Spring::new(self.stiffness, self.damping);
        spring.rest = optional(self.rest);
        ([self.stiffness, self.damping, spring.rest.unwrap_or(0.0)] != [0.0; 3]).then_some(spring)
    }
}

/// What a general joint does along or about one axis. Start from `efDefaultAxisDef` or `efJoint_GetAxis`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efAxisDef {
    /// A locked axis is held at zero, and has none of the rest. The default is true.
    pub locked: Flag,
    /// Those of a turn are within half a turn of zero.
    pub limits: efLimits,
    pub motor: efMotor,
    pub spring: efSpring,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efAxisDef, efDefaultAxisDef);

impl efAxisDef {
    fn of(def: AxisDef) -> Self {
        Self {
            locked: def.locked.into(),
            limits: efLimits::of(def.limits),
            motor: efMotor::of(def.motor),
            spring: efSpring::of(def.spring),
            internal_value: Self::SIGNATURE,
        }
    }

    fn get(self) -> Outcome<AxisDef> {
        let mut def = if self.locked.get("locked")? { AxisDef::LOCKED } else { AxisDef::FREE };
        (def.limits, def.motor, def.spring) = (self.limits.get(), self.motor.get(), self.spring.get());
        Ok(def)
    }
}

/// Turns a ball joint or a hinge toward a rotation, like a muscle. Start from `efDefaultDriveDef`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efDriveDef {
    /// The turn of `b` against `a` from where the joint's frames agree, about the axes of `a`.
    pub target: efQuat,
    /// How fast the target turns through the next tick, about the axes of `a`.
    pub spin: efVec3,
    /// The frequency at which it would swing about the target with no damping. The default is 30.
    pub hertz: f32,
    /// The default is 1, which gets there soonest with no overshoot.
    pub damping_ratio: f32,
    /// The default is as good as no limit.
    pub max_torque: f32,
    /// What the frequency is reckoned for, in kg m^2. Unset, it is that of the two bodies alone.
    pub inertia: f32,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efDriveDef, efDefaultDriveDef);

impl efDriveDef {
    fn get(self) -> JointDrive {
        let mut drive = JointDrive::toward(self.target.into()).with_spin(self.spin.into()).with_hertz(self.hertz);
        drive.inertia = optional(self.inertia);
        drive.with_damping_ratio(self.damping_ratio).with_max_torque(self.max_torque)
    }
}

/// A joint's anchor and three axes, in a body's own frame. The joint's axis is along x.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct efJointFrame {
    pub position: efVec3,
    pub rotation: efQuat,
}

impl efJointFrame {
    fn of(frame: JointFrame) -> Self {
        Self { position: frame.position.into(), rotation: frame.rotation.into() }
    }

    fn unset() -> Self {
        Self::of(JointFrame::at(Vec3::splat(UNSET)))
    }

    fn get(self) -> JointFrame {
        JointFrame::new(self.position.optional().unwrap_or(Vec3::ZERO), self.rotation.into())
    }
}

/// A joint to create: by an anchor and an axis in the world, with the bodies where they are now, or by a frame on each
/// body. Start from `efDefaultJointDef`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efJointDef {
    pub kind: Raw<efJointKind>,
    /// Positions are those of `b` against `a`. To hold a body to the world, join it to any static body.
    pub a: efBodyId,
    pub b: efBodyId,
    /// Where it holds them. Unset, it is the origin of `b`, or for a distance joint that of `a`.
    pub anchor: efPos,
    /// Where a distance joint holds `b`. Unset, it is the origin of `b`.
    pub anchor_b: efPos,
    /// Of a hinge or a slider, or of a ball's cone and twist. The default is y, and x for a general joint.
    pub axis: efVec3,
    /// If you change either frame, leave the anchors and the axis alone: the joint pulls the frames together. A position
    /// that is left unset is then the body's origin.
    pub frame_a: efJointFrame,
    pub frame_b: efJointFrame,
    /// Those of a general joint, by `efJointAxis`. All are locked by default.
    pub axes: [efAxisDef; 6],
    /// The default is none, as it is of the next two.
    pub limits: efLimits,
    pub motor: efMotor,
    pub spring: efSpring,
    /// Null for none.
    pub drive: In<efDriveDef>,
    /// How far a ball joint's axis may swing from that of `a`, in radians. Unset, it swings freely.
    pub cone: f32,
    /// If it is set, the joint breaks when its mean force over a tick is greater.
    pub breaking_force: f32,
    /// The same for its torque.
    pub breaking_torque: f32,
    /// Whether its two bodies collide with each other. The default is false.
    pub collide: Flag,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efJointDef, efDefaultJointDef);

const UNSET_ANCHOR: DVec3 = DVec3::splat(UNSET as f64);

impl efJointDef {
    fn within(&self, world: efWorldId, physics: &Physics<'_>) -> Outcome<JointDef> {
        let (kind, a, b) = (self.kind.get()?.into(), self.a.within(world)?, self.b.within(world)?);
        let [anchor, anchor_b] =
            [self.anchor, self.anchor_b].map(|it| Some(it.into()).filter(|&it| it != UNSET_ANCHOR));
        let (origin_a, origin_b) = (physics.body(a)?.precise_position, physics.body(b)?.precise_position);
        let anchors = match kind {
            JointKind::Distance => [anchor.unwrap_or(origin_a), anchor_b.unwrap_or(origin_b)],
            _ => [anchor, anchor_b.or(anchor)].map(|it| it.unwrap_or(origin_b)),
        };
        let mut def = JointDef::new(kind, a, b, Vec3::ZERO).with_precise_anchors(anchors);
        let frames = [self.frame_a, self.frame_b];
        def.frames = (frames != [efJointFrame::unset(); 2]).then(|| frames.map(efJointFrame::get));
        if def.frames.is_some() && (anchor.or(anchor_b).is_some() || def.axis != self.axis.into()) {
            fail!(
                EF_ERROR_INVALID_ARGUMENT,
                "give a joint frames, or anchors and an axis, but not both: a frame's axis is its x"
            );
        }
        for (axis, given) in def.axes.iter_mut().zip(self.axes) {
            *axis = given.checked()?.get()?;
        }
        if !self.drive.is_null() {
            def.drive = Some(self.drive.definition("drive")?.get());
        }
        (def.limits, def.motor, def.spring) = (self.limits.get(), self.motor.get(), self.spring.get());
        [def.cone, def.breaking_force, def.breaking_torque] =
            [self.cone, self.breaking_force, self.breaking_torque].map(optional);
        Ok(def.with_axis(self.axis.into()).with_collide(self.collide.get("collide")?))
    }
}

/// A copy of a joint's state.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efJointState {
    pub kind: efJointKind,
    pub a: efBodyId,
    pub b: efBodyId,
    /// Where it holds `a` now.
    pub anchor_a: efPos,
    /// Where it holds `b` now.
    pub anchor_b: efPos,
    /// With these two the same joint can be made again.
    pub frame_a: efJointFrame,
    pub frame_b: efJointFrame,
    /// As its kind defines it. It is zero for a general joint: see `efJoint_GetAxis`.
    pub position: f32,
    pub limits: efLimits,
    pub motor: efMotor,
    pub spring: efSpring,
    pub has_drive: bool,
    /// The size of its mean force over its last tick.
    pub force: f32,
    /// The same for its torque about the anchor.
    pub torque: f32,
}

/// A joint whose bodies are still to be named.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultJointDef(kind: Raw<efJointKind>) -> efJointDef {
    let nobody = BodyId::default();
    let def = JointDef::new(kind.known().map_or(JointKind::Ball, JointKind::from), nobody, nobody, Vec3::ZERO);
    efJointDef {
        kind,
        a: efBodyId::default(),
        b: efBodyId::default(),
        anchor: UNSET_ANCHOR.into(),
        anchor_b: UNSET_ANCHOR.into(),
        axis: def.axis.into(),
        frame_a: efJointFrame::unset(),
        frame_b: efJointFrame::unset(),
        axes: def.axes.map(efAxisDef::of),
        limits: efLimits::of(def.limits),
        motor: efMotor::of(def.motor),
        spring: efSpring::of(def.spring),
        drive: In::NULL,
        cone: UNSET,
        breaking_force: UNSET,
        breaking_torque: UNSET,
        collide: def.collide.into(),
        internal_value: efJointDef::SIGNATURE,
    }
}

/// A locked axis.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultAxisDef() -> efAxisDef {
    efAxisDef::of(AxisDef::LOCKED)
}

/// A drive toward where the joint's frames agree.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultDriveDef() -> efDriveDef {
    let JointDrive { target, spin, hertz, damping_ratio, max_torque, .. } = JointDrive::toward(Quat::IDENTITY);
    efDriveDef {
        target: target.into(),
        spin: spin.into(),
        hertz,
        damping_ratio,
        max_torque,
        inertia: UNSET,
        internal_value: efDriveDef::SIGNATURE,
    }
}

/// Joins two bodies. Like every change to a joint, it wakes them.
#[unsafe(no_mangle)]
pub extern "C" fn efCreateJoint(world: efWorldId, def: In<efJointDef>, joint: Out<efJointId>) -> efResult {
    create(world, (joint, "joint"), |physics| Ok(physics.add_joint(&def.definition("def")?.within(world, physics)?)?))
}

/// Removes a joint.
#[unsafe(no_mangle)]
pub extern "C" fn efDestroyJoint(joint: efJointId) -> efResult {
    change(joint, |physics, joint| Ok(physics.remove_joint(joint)?))
}

/// Reads a joint's state.
#[unsafe(no_mangle)]
pub extern "C" fn efJoint_GetState(joint: efJointId, state: Out<efJointState>) -> efResult {
    get(joint, (state, "state"), |physics, handle| {
        let it = physics.joint(handle)?;
        Ok(efJointState {
            kind: it.kind.into(),
            a: Id::new(joint.world, it.a),
            b: Id::new(joint.world, it.b),
            anchor_a: it.precise_anchors[0].into(),
            anchor_b: it.precise_anchors[1].into(),
            frame_a: efJointFrame::of(it.frames[0]),
            frame_b: efJointFrame::of(it.frames[1]),
            position: it.position,
            limits: efLimits::of(it.limits),
            motor: efMotor::of(it.motor),
            spring: efSpring::of(it.spring),
            has_drive: it.drive.is_some(),
            force: it.force,
            torque: it.torque,
        })
    })
}

/// Gives a joint limits. `EF_UNSET` for both takes them away.
#[unsafe(no_mangle)]
pub extern "C" fn efJoint_SetLimits(joint: efJointId, lower: f32, upper: f32) -> efResult {
    change(joint, |physics, joint| Ok(physics.set_limits(joint, efLimits { lower, upper }.get())?))
}

/// Gives a joint a motor. Zero for both takes it away.
#[unsafe(no_mangle)]
pub extern "C" fn efJoint_SetMotor(joint: efJointId, speed: f32, max_force: f32) -> efResult {
    change(joint, |physics, joint| Ok(physics.set_motor(joint, efMotor { speed, max_force }.get())?))
}

/// Gives a joint a spring, as `efSpring` describes. Zero for all takes it away. A stiff one whose rest is moved is a servo.
#[unsafe(no_mangle)]
pub extern "C" fn efJoint_SetSpring(joint: efJointId, stiffness: f32, damping: f32, rest: f32) -> efResult {
    change(joint, |physics, joint| Ok(physics.set_spring(joint, efSpring { stiffness, damping, rest }.get())?))
}

/// Gives a ball joint or a hinge a drive.
#[unsafe(no_mangle)]
pub extern "C" fn efJoint_SetDrive(joint: efJointId, def: In<efDriveDef>) -> efResult {
    change(joint, |physics, joint| Ok(physics.set_drive(joint, Some(def.definition("def")?.get()))?))
}

/// Takes its drive away.
#[unsafe(no_mangle)]
pub extern "C" fn efJoint_ClearDrive(joint: efJointId) -> efResult {
    change(joint, |physics, joint| Ok(physics.set_drive(joint, None)?))
}

/// Reads what a general joint does on one axis, and where it is on that, in metres or radians.
#[unsafe(no_mangle)]
pub extern "C" fn efJoint_GetAxis(
    joint: efJointId,
    axis: Raw<efJointAxis>,
    def: Out<efAxisDef>,
    position: Out<f32>,
) -> efResult {
    get(joint, (def, "def"), |physics, joint| {
        let it = physics.joint_axis(joint, JointAxis::ALL[axis.get()? as usize])?;
        position.place("position")?.put(it.position);
        Ok(efAxisDef::of(it.definition))
    })
}

/// Changes one axis of a general joint.
#[unsafe(no_mangle)]
pub extern "C" fn efJoint_SetAxis(joint: efJointId, axis: Raw<efJointAxis>, def: In<efAxisDef>) -> efResult {
    change(joint, |physics, joint| {
        Ok(physics.set_joint_axis(joint, JointAxis::ALL[axis.get()? as usize], &def.definition("def")?.get()?)?)
    })
}

/// Lists every joint.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_GetJoints(
    world: efWorldId,
    joints: Out<efJointId>,
    capacity: usize,
    count: Out<usize>,
) -> efResult {
    read_world(world, |it| {
        let all = it.world.physics.joint_ids().map(|it| Id::new(world, it));
        List::new(joints, capacity, "joints")?.fill(all, &count.place("count")?)
    })
}
