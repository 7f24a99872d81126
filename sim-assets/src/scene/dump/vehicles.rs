//! Writes each `[[vehicle]]`.

use sim_core::physics::verbatim::{Gearbox, WheelCarry};
use sim_core::physics::{BodyKind, Controls, EngineDef, SlipCurve, Suspension, VehicleDef, WheelDef};

use super::labels::Reference;
use super::text::{Keys, Lines, MOST, differing};
use super::{Writer, Written};

impl Writer<'_> {
    pub(super) fn vehicles(&mut self) -> Written {
        let physics = &self.world.physics;
        for id in physics.vehicle_ids() {
            // A name must be that of a dynamic body.
            let is_dynamic = physics.body(id)?.kind == BodyKind::Dynamic;
            let mut keys = Keys::default().with("name", self.labels.vehicle_name(id));
            keys.put("body", if is_dynamic { self.labels.reference(id) } else { Reference::Index(id) });
            put_controls(&mut keys, physics.vehicle(id)?.controls);
            physics.read_vehicle(id, |vehicle, gearbox, wheels| put_vehicle(&mut keys, vehicle, gearbox, wheels))?;
            keys.write_section("[[vehicle]]", &mut self.out);
        }
        Ok(())
    }
}

fn put_controls(keys: &mut Keys, controls: Controls) {
    differing!(keys, controls, Controls::default(); throttle, brake, steer, handbrake);
    if controls.gear == Some(-1) {
        keys.put("gear", "reverse")
    } else {
        keys.put("gear", controls.gear)
    };
}

fn put_vehicle(keys: &mut Keys, vehicle: &VehicleDef<'_>, gearbox: Option<Gearbox>, carries: &[WheelCarry]) {
    differing!(keys, vehicle, VehicleDef::new(&[]);
        torque, grip, brake_torque, limited_slip, anti_lock, traction_control, rolling_resistance);
    let (mut tyres, mut suspension, mut gearing) = (Keys::default(), Keys::default(), Keys::default());
    differing!(tyres, vehicle.tyres, SlipCurve::ROAD; peak_slip, sliding_slip, peak_angle, sliding_angle, sliding_grip);
    differing!(suspension, vehicle.suspension, Suspension::SUITED; hertz, damping_ratio, travel, anti_roll);
    if let Some(Gearbox { gear, rpm, shifting_seconds }) = gearbox {
        gearing.put("gear", gear).put("rpm", rpm).unless("shifting_seconds", shifting_seconds, 0.0);
    }
    keys.put("tyres", tyres).put("suspension", suspension).put("engine", vehicle.engine.map(engine));
    keys.put("gearbox", gearing).put("wheels", Lines(vehicle.wheels.iter().zip(carries).map(wheel).collect()));
}

fn engine(engine: EngineDef<'_>) -> Keys {
    let mut keys = Keys::default().with("torque", engine.torque);
    differing!(keys, engine, EngineDef::new(0.0); curve, idle_rpm, max_rpm, gears, reverse, final_drive, shift_seconds);
    keys
}

fn wheel((wheel, carry): (&WheelDef, &WheelCarry)) -> Keys {
    let mut keys = Keys::default().with("position", wheel.position).with("radius", wheel.radius);
    differing!(keys, wheel, WheelDef::new(wheel.position, wheel.radius); width, steers, driven, handbrake, grip, inertia);
    keys.put("rim_speed", carry.rim_speed.clamp(-MOST, MOST));
    differing!(keys, carry, WheelCarry::default(); angle, compression);
    keys
}
