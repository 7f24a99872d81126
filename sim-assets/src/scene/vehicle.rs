//! Reads a `[[vehicle]]`.

use std::sync::Arc;

use sim_core::glam::Vec3;
use sim_core::physics::{BodyId, BodyKind, Controls, EngineDef, Physics, SlipCurve, Suspension, VehicleDef, WheelDef};

use super::names::{Bearer, Names};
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
    /// Each body of this name gets the wheels.
    pub body: Arc<str>,
    /// At the start.
    pub controls: Controls,
    /// All but the lists that follow.
    rest: VehicleDef<'static>,
    wheels: Vec<WheelDef>,
    curve: Vec<[f32; 2]>,
    gears: Vec<f32>,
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
        physics.add_vehicle(body, &self.definition())?;
        physics.drive(body, self.controls)
    }
}

pub(super) fn read(whole: Value<'_>, names: &Names) -> Result<SceneVehicle, Fault> {
    let table = whole.table(&[keys(VEHICLE, &["name", "body", "wheels", "engine"]), keys(CONTROLS, &[])].concat())?;
    let (value, wheels) = (table.require("body")?, table.require("wheels")?);
    let body = match names.find(value)? {
        (name, Bearer::Body(body, _)) if body.kind == BodyKind::Dynamic => name,
        (name, _) => {
            return Err(value.fault(format!("a vehicle's `body` must be a dynamic body, and `{name}` is none")));
        }
    };
    let (name, controls) = (table.get("name").map(Value::string).transpose()?.map(Arc::from), Controls::default());
    let mut vehicle = SceneVehicle {
        name,
        body,
        controls,
        rest: VehicleDef::new(&[]),
        wheels: wheels.all(wheel)?,
        curve: Vec::new(),
        gears: Vec::new(),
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
    table.fill(&mut vehicle.controls, CONTROLS, Controls::validate)?;
    Ok(vehicle)
}

fn wheel(value: Value<'_>) -> Result<WheelDef, Fault> {
    let table = value.table(&keys(WHEEL, &[]))?;
    table.require("position").and(table.require("radius"))?;
    value.record(WheelDef::new(Vec3::ZERO, 1.0), WHEEL, WheelDef::validate)
}

fn gear(value: Value<'_>) -> Result<Option<i32>, Fault> {
    if value.string().is_ok() {
        return value.choice(&[("automatic", None), ("reverse", Some(-1)), ("neutral", Some(0))]);
    }
    value.whole(EngineDef::MAX_GEARS as u64).map(|gear| Some(gear as i32))
}
