//! Reads `[[joint]]` and `[[ignore]]`.

use sim_core::Capacity;
use sim_core::glam::{DVec3, Quat, Vec3};
use sim_core::lanes::{Quats, Vec3s};
use sim_core::physics::verbatim::JointCarry;
use sim_core::physics::{AxisDef, BodyId, JointDef, JointDrive, JointFrame, JointKind, Motor, Spring};

use super::handles::Raw;
use super::names::{BodyRef, Names};
use super::shape::rotation;
use super::value::{Fault, Field, Table, Value, fields, keys};

pub(super) const KINDS: &[(&str, JointKind)] = &[
    ("ball", JointKind::Ball),
    ("hinge", JointKind::Hinge),
    ("slider", JointKind::Slider),
    ("fixed", JointKind::Fixed),
    ("distance", JointKind::Distance),
    ("general", JointKind::General),
];

const AXES: &[Field<JointDef>] = &[
    axis_field::<0>("x"),
    axis_field::<1>("y"),
    axis_field::<2>("z"),
    axis_field::<3>("angular_x"),
    axis_field::<4>("angular_y"),
    axis_field::<5>("angular_z"),
];

const FRAMES: [&str; 2] = ["frame_a", "frame_b"];
/// Frames take the place of these.
const IN_THE_WORLD: [&str; 5] = ["anchor", "anchor_a", "anchor_b", "axis", "twist_axis"];

const COMMON: &[Field<JointDef>] = fields![
    breaking_force: |it| it.number().map(Some),
    breaking_torque: |it| it.number().map(Some),
    collide: Value::boolean,
];

pub(super) const TWIST_AXES: [(&str, u8); 3] = [("x", 0), ("y", 1), ("z", 2)];

const CARRY: &[Field<JointCarry>] = fields![
    position: |it| it.number().map(Some),
    twist_axis as "twists_about": |it| it.choice(&TWIST_AXES).map(Some),
    drive as "frame_drive": drive,
    slack: Value::boolean,
    far_anchors: |it| it.array(Value::vector).map(Some),
    strain: |it| it.array(Value::number),
];

/// What a dump says of a joint beside its definition. A joint that has this keeps its frames to the bit.
#[derive(Clone, Copy, Debug)]
pub(super) struct ResumedJoint {
    pub handle: Option<Raw>,
    pub carry: JointCarry,
}

/// The two bodies of a joint, or of an ignored pair. A joint's definition has no handles until it is realised.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Between(pub [BodyRef; 2]);

/// The keys of a kind that an event may change.
pub(super) fn drives(kind: JointKind) -> &'static [Field<JointDef>] {
    match kind {
        JointKind::Hinge => fields![limits: range, motor: motor, spring: spring, drive: drive],
        JointKind::Slider => fields![limits: range, motor: motor, spring: spring],
        JointKind::Ball => {
            fields![limits as "twist": range, motor as "twist_motor": motor, spring: spring, drive: drive]
        }
        JointKind::Distance => fields![limits as "range": range, motor as "winch": motor, spring: spring],
        JointKind::General => AXES,
        _ => &[],
    }
}

/// Those that it may not, apart from its anchors.
fn fixtures(kind: JointKind) -> &'static [Field<JointDef>] {
    match kind {
        JointKind::Hinge | JointKind::Slider => fields![axis: Value::vector],
        JointKind::Ball => fields![axis as "twist_axis": Value::vector, cone: |it| it.number().map(Some)],
        _ => &[],
    }
}

fn own_keys(kind: JointKind) -> Vec<&'static str> {
    let anchors: &[&str] = if kind == JointKind::Distance { &["anchor_a", "anchor_b"] } else { &["anchor"] };
    [anchors, &keys(fixtures(kind), &[]), &keys(drives(kind), &[])].concat()
}

pub(super) fn read(whole: Value<'_>, names: &Names) -> Result<(JointDef, Between, Option<ResumedJoint>), Fault> {
    let of_any_kind: Vec<_> = KINDS.iter().flat_map(|kind| own_keys(kind.1)).collect();
    let of_dumps = keys(CARRY, &["handle"]);
    let table =
        whole.table(&[&keys(COMMON, &["name", "kind", "a", "b"])[..], &FRAMES, &of_any_kind, &of_dumps].concat())?;
    let kind_value = table.require("kind")?;
    let (kind, own) = (kind_value.choice(KINDS)?, own_keys(kind_value.choice(KINDS)?));
    if let Some((key, value)) =
        of_any_kind.iter().filter(|key| !own.contains(key)).find_map(|&key| Some((key, table.get(key)?)))
    {
        return Err(value.fault(format!(
            "a {} joint takes no `{key}`: its keys are `{}`",
            kind_value.string()?,
            own.join("`, `")
        )));
    }
    let between = between(table, names, "joint")?;
    let mut joint = JointDef::new(kind, BodyId::default(), BodyId::default(), Vec3::ZERO);
    if FRAMES.into_iter().any(|key| table.get(key).is_some()) {
        if let Some((key, value)) = IN_THE_WORLD.into_iter().find_map(|key| Some((key, table.get(key)?))) {
            return Err(value.fault(format!("a joint with frames takes no `{key}`: they say where it is")));
        }
        let [a, b] = FRAMES.map(|key| frame(table.require(key)?));
        joint.frames = Some([a?, b?]);
    } else {
        let anchors = if kind == JointKind::Distance { ["anchor_a", "anchor_b"] } else { ["anchor"; 2] };
        let mut places = [DVec3::ZERO; 2];
        for (side, key) in anchors.into_iter().enumerate() {
            let value = table.require(key)?;
            places[side] = value.precise_vector()?;
            value.check(joint.with_precise_anchors([places[side]; 2]).validate())?;
        }
        joint = joint.with_precise_anchors(places);
        if own.contains(&"axis") {
            table.require("axis")?;
        }
    }
    [fixtures(kind), drives(kind), COMMON]
        .into_iter()
        .try_for_each(|fields| table.fill(&mut joint, fields, JointDef::validate))?;
    let (mut carry, handle) = (JointCarry::default(), table.handle("handle", "joint", Capacity::Joints.limit())?);
    table.fill(&mut carry, CARRY, |it| it.validate(kind))?;
    if let Some(value) = table.get("drive").and(table.get("frame_drive")) {
        return Err(value.fault("a joint has a `drive` or a `frame_drive`, not both"));
    }
    let is_resumed = of_dumps.into_iter().any(|key| table.get(key).is_some());
    Ok((joint, between, is_resumed.then_some(ResumedJoint { handle, carry })))
}

/// The `a` and `b` of a table that is called `what`.
pub(super) fn between(table: Table<'_>, names: &Names, what: &str) -> Result<Between, Fault> {
    let (a, b) = (names.body(table.require("a")?, what)?, names.body(table.require("b")?, what)?);
    if a == b {
        return Err(table
            .require("b")?
            .fault(format!("the {what} is from `{}` to itself: name two different bodies", a.label())));
    }
    Ok(Between([a, b]))
}

fn frame(value: Value<'_>) -> Result<JointFrame, Fault> {
    let validate = |it: &JointFrame| JointDef::general(BodyId::default(), BodyId::default(), [*it; 2]).validate();
    value.record(JointFrame::at(Vec3::ZERO), fields![position: Value::vector, rotation: rotation], validate)
}

const fn axis_field<const AXIS: usize>(key: &'static str) -> Field<JointDef> {
    Field {
        key,
        read: |joint, value| axis(value).map(|it| joint.axes[AXIS] = it),
        copy: |to, from| to.axes[AXIS] = from.axes[AXIS],
    }
}

/// A word, or a table for a free axis with limits, a motor or a spring.
fn axis(value: Value<'_>) -> Result<AxisDef, Fault> {
    if value.string().is_ok() {
        return value.choice(&[("locked", AxisDef::LOCKED), ("free", AxisDef::FREE)]);
    }
    value.record(AxisDef::FREE, fields![limits: range, motor: motor, spring: spring], |_| Ok(()))
}

fn range(value: Value<'_>) -> Result<Option<[f32; 2]>, Fault> {
    value.array(Value::number).map(Some)
}

fn motor(value: Value<'_>) -> Result<Option<Motor>, Fault> {
    let table = value.table(&["speed", "max_force"])?;
    Ok(Some(Motor::new(table.get("speed").map_or(Ok(0.0), Value::number)?, table.require("max_force")?.number()?)))
}

fn drive(value: Value<'_>) -> Result<Option<JointDrive>, Fault> {
    let fields: &[Field<JointDrive>] = fields![target: rotation, spin: Value::vector, hertz: Value::number, damping_ratio: Value::number, max_torque: Value::number, inertia: |it| it.number().map(Some)];
    value.table(&keys(fields, &[]))?.require("target")?;
    value.record(JointDrive::toward(Quat::IDENTITY), fields, |_| Ok(())).map(Some)
}

/// A scene's target is about the world's axes, as they were when its first body had the rotation `start`.
pub(super) fn about_own_axes(drive: JointDrive, start: Quat) -> JointDrive {
    let start = Quats::<f32>::splat(start);
    let spin =
        Some(drive.spin).filter(|&it| it != Vec3::ZERO).map(|it| start.conjugate().rotate(Vec3s::splat(it)).into());
    drive
        .with_target((start.conjugate() * Quats::splat(drive.target) * start).into())
        .with_spin(spin.unwrap_or_default())
}

fn spring(value: Value<'_>) -> Result<Option<Spring>, Fault> {
    let fields: &[Field<Spring>] =
        fields![stiffness: Value::number, damping: Value::number, rest: |it| it.number().map(Some)];
    value.record(Spring::new(0.0, 0.0), fields, |_| Ok(())).map(Some)
}
