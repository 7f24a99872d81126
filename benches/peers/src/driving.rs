//! A scene's vehicles on rapier3d's ray-cast controller, with springs and grip like ours.

use std::time::Instant;

use rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use rapier3d::prelude::*;
use serde_json::{Value, json};
use sim_assets::scene::Scene;

use crate::engine::{Given, Loaded, Tuning};
use crate::rapier::{Rapier, vector};

const SAG_METRES: f32 = 0.1;
const STRUT_METRES: f32 = 0.3;

/// Every body that moves is a car, like the scene's first.
pub fn time(scene: &Scene, tuning: Tuning) -> Given<Value> {
    let (mut loaded, given) =
        (Loaded::<Rapier>::new_bodies(scene, tuning)?, scene.vehicles().first().ok_or("no vehicle")?);
    let (vehicle, controls) = (given.definition(), given.controls);
    // Its springs and dampers are for each kilogram of the whole car.
    let (count, driven) = (vehicle.wheels.len() as f32, vehicle.wheels.iter().filter(|it| it.driven).count() as f32);
    let (stiffness, damping) = (9.81 / SAG_METRES / count, 1.2 * (9.81 / SAG_METRES).sqrt() / count);
    let wheel_tuning = WheelTuning {
        suspension_stiffness: stiffness,
        suspension_compression: damping,
        suspension_damping: damping,
        friction_slip: vehicle.grip,
        max_suspension_force: 1e6,
        ..WheelTuning::default()
    };
    let mut cars = Vec::from_iter(loaded.moving.iter().map(|&body| DynamicRayCastVehicleController::new(body)));
    for car in &mut cars {
        for it in vehicle.wheels {
            let top = vector(it.position) + Vector::Y * (STRUT_METRES - SAG_METRES);
            let wheel = car.add_wheel(top, -Vector::Y, Vector::Z, STRUT_METRES, it.radius, &wheel_tuning);
            wheel.steering = if it.steers { controls.steer } else { 0.0 };
            wheel.engine_force =
                if it.driven { controls.throttle * vehicle.torque / (driven * it.radius) } else { 0.0 };
        }
    }

    let (world, start) = (&mut loaded.engine.world, Instant::now());
    for _ in 0..scene.ticks {
        for car in &mut cars {
            let (others, dispatcher) =
                (QueryFilter::default().exclude_rigid_body(car.chassis), world.narrow_phase.query_dispatcher());
            let queries =
                world.broad_phase.as_query_pipeline_mut(dispatcher, &mut world.bodies, &mut world.colliders, others);
            car.update_vehicle(world.integration_parameters.dt, queries);
        }
        world.step();
    }
    let tick_ms = start.elapsed().as_secs_f64() * 1e3 / scene.ticks as f64;
    let speeds = cars.iter().map(|car| world.bodies[car.chassis].linvel().length());
    Ok(json!({ "tick_ms": tick_ms, "outcome": speeds.sum::<f32>() / cars.len() as f32 }))
}
