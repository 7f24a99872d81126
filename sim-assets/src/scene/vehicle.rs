//! Reads a `[[vehicle]]`.

use std::sync::Arc;

use sim_core::glam::Vec3;
use sim_core::physics::verbatim::{Gearbox, WheelCarry};
use sim_core::physics::{BodyId, BodyKind, Controls, EngineDef, Physics, SlipCurve, Suspension, VehicleDef, WheelDef};

use super::names::{Bearer, BodyRef, Names};
use super::value::{Fault, Field, Value, fields, keys};

pub(super) const CONTROLS: &[Field<Controls>] = fields![
    throttle: Value::number,
    brake: Value::number,
    steer: Value::number,
    handbrake: Value::number,
    gear: gear,
];

const VEHICLE: &[Field<VehicleDef<'static>>] = fields![
    torque: Value::number,
    grip: Value::number,
    tyres: |it| it.record(SlipCurve::ROAD, TYRES, |_| Ok(())),
    suspension: |it| it.record(Suspension::SUITED, SUSPENSION, Suspension::validate),
    brake_torque: |it| it.number().map(Some),
    limited_slip: Value::number,
    anti_lock: Value::boolean,
    traction_control: Value::boolean,
    rolling_resistance: Value::number,
];

const WHEEL: &[Field<WheelDef>] = fields![
    position: Value::vector,
    radius: Value::number,
    width: |it| it.number().map(Some),
    steers: Value::boolean,
    driven: Value::boolean,
    handbrake: |it| it.boolean().map(Some),
    grip: |it| it.number().map(Some),
    inertia: |it| it.number().map(Some),
];

const WHEEL_CARRY: &[Field<WheelCarry>] =
    fields![rim_speed: Value::number, angle: Value::number, compression: Value::number];

const GEARBOX: &[Field<Gearbox>] = fields![
    gear: |it| it.integer().map(|gear| gear.clamp(i32::MIN.into(), i32::MAX.into()) as i32),
    rpm: Value::number,
    shifting_seconds: Value::number,
];

const TYRES: &[Field<SlipCurve>] = fields![
    peak_slip: Value::number,
    sliding_slip: Value::number,
    peak_angle: Value::number,
    sliding_angle: Value::number,
    sliding_grip: Value::number,
];

const SUSPENSION: &[Field<Suspension>] = fields![
    hertz: |it| it.number().map(Some),
    damping_ratio: Value::number,
    travel: |it| it.number().map(Some),
    anti_roll: Value::number,
];

const ENGINE: &[Field<EngineDef<'static>>] = fields![
    torque: Value::number,
    idle_rpm: Value::number,
    max_rpm: Value::number,
    reverse: Value::number,
    final_drive: Value::number,
    shift_seconds: Value::number,
];

/// A vehicle as its scene describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneVehicle {
    /// Several may share one.
    pub name: Option<Arc<str>>,
    /// Each body of this name gets the wheels. One that is given by its index is `#` and that.
    pub body: Arc<str>,
    /// Of such a one.
    pub(super) handle: Option<BodyId>,
    /// At the start.
    pub controls: Controls,
    /// All but the lists that follow.
    rest: VehicleDef<'static>,
    wheels: Vec<WheelDef>,
    curve: Vec<[f32; 2]>,
    gears: Vec<f32>,
    gearbox: Option<Gearbox>,
    carries: Vec<Option<WheelCarry>>,
}

impl SceneVehicle {
    /// What its bodies are given.
    pub fn definition(&self) -> VehicleDef<'_> {
        let mut vehicle: VehicleDef<'_> = self.rest;
        vehicle.wheels = &self.wheels;
        vehicle.engine = vehicle.engine.map(|engine| engine.with_curve(&self.curve).with_gears(&self.gears));
        vehicle
    }

    pub(super) fn fit(&self, physics: &mut Physics<'_>, body: BodyId) -> Result<(), sim_core::Error> {
        if self.handle.is_some() || self.gearbox.is_some() || self.carries.iter().any(Option::is_some) {
            physics.restore_vehicle(body, &self.definition(), self.gearbox, &self.carries)?;
        } else {
            physics.add_vehicle(body, &self.definition())?;
        }
        physics.drive(body, self.controls)
    }
}

pub(super) fn read(whole: Value<'_>, names: &Names) -> Result<SceneVehicle, Fault> {
    let table = whole
        .table(&[keys(VEHICLE, &["name", "body", "wheels", "engine", "gearbox"]), keys(CONTROLS, &[])].concat())?;
    let (value, wheels) = (table.require("body")?, table.require("wheels")?);
    let (body, (definitions, carries)) = (chassis(value, names)?, wheels.all(wheel)?.into_iter().unzip());
    let (name, controls) = (table.get("name").map(Value::string).transpose()?.map(Arc::from), Controls::default());
    let mut vehicle = SceneVehicle {
        name,
        body: body.label(),
        handle: if let BodyRef::Handle(handle) = body { Some(handle) } else { None },
        controls,
        rest: VehicleDef::new(&[]),
        wheels: definitions,
        curve: Vec::new(),
        gears: Vec::new(),
        gearbox: None,
        carries,
    };
    wheels.check(vehicle.definition().validate())?;
    table.fill(&mut vehicle.rest, VEHICLE, |it| {
        let mut whole: VehicleDef<'_> = *it;
        whole.wheels = &vehicle.wheels;
        whole.validate()
    })?;
    if let Some(value) = table.get("engine") {
        let (table, mut engine) = (value.table(&keys(ENGINE, &["curve", "gears"]))?, EngineDef::new(0.0));
        table.require("torque")?;
        table.fill(&mut engine, ENGINE, |_| Ok(()))?;
        vehicle.curve =
            table.get("curve").map_or(Ok(engine.curve.to_vec()), |it| it.all(|point| point.array(Value::number)))?;
        vehicle.gears = table.get("gears").map_or(Ok(engine.gears.to_vec()), |it| it.all(Value::number))?;
        vehicle.rest.engine = Some(engine);
        value.check(vehicle.definition().validate())?;
    }
    let gearbox = |value: Value<'_>| value.record(Gearbox::default(), GEARBOX, |it| it.validate(&vehicle.definition()));
    vehicle.gearbox = table.get("gearbox").map(gearbox).transpose()?;
    table.fill(&mut vehicle.controls, CONTROLS, Controls::validate)?;
    Ok(vehicle)
}

/// By its index it may be of any kind, since a body keeps its wheels when that changes.
fn chassis(value: Value<'_>, names: &Names) -> Result<BodyRef, Fault> {
    if value.bits().is_ok() {
        return names.body(value, "vehicle");
    }
    match names.find(value)? {
        (name, Bearer::Body(body, _)) if body.kind == BodyKind::Dynamic => Ok(BodyRef::Named(name)),
        (name, _) => Err(value.fault(format!("a vehicle's `body` must be a dynamic body, and `{name}` is none"))),
    }
}

fn wheel(value: Value<'_>) -> Result<(WheelDef, Option<WheelCarry>), Fault> {
    let table = value.table(&keys(WHEEL, &keys(WHEEL_CARRY, &[])))?;
    table.require("position").and(table.require("radius"))?;
    let (mut wheel, mut carry) = (WheelDef::new(Vec3::ZERO, 1.0), WheelCarry::default());
    table.fill(&mut wheel, WHEEL, WheelDef::validate)?;
    table.fill(&mut carry, WHEEL_CARRY, WheelCarry::validate)?;
    Ok((wheel, WHEEL_CARRY.iter().any(|it| table.get(it.key).is_some()).then_some(carry)))
}

fn gear(value: Value<'_>) -> Result<Option<i32>, Fault> {
    if value.string().is_ok() {
        return value.choice(&[("automatic", None), ("reverse", Some(-1)), ("neutral", Some(0))]);
    }
    value.whole(EngineDef::MAX_GEARS as u64).map(|gear| Some(gear as i32))
}
