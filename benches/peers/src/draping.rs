//! The sheet as a soft body of rapier3d's, at its quickest: with no extra iterations, and no surface unless there is something to meet.

use std::time::Instant;

use rapier3d::prelude::*;
use serde_json::{Value, json};
use sim_assets::scene::Scene;
use sim_core::glam::Vec3;

use crate::engine::{Given, Loaded, Tuning};
use crate::rapier::Rapier;
use crate::sheet::{self, METRES, SIDE};

/// Stiffer than its sub-steps can resolve, so that it stretches as little as it can.
const EDGE_HERTZ: f32 = 1e4;

pub fn time(scene: &Scene, tuning: Tuning) -> Given<Value> {
    let (mut loaded, given) = (Loaded::<Rapier>::new_bodies(scene, tuning)?, scene.cloths().first().ok_or("no cloth")?);
    let (spacing, edge_softness) = (METRES / (SIDE - 1) as f32, SpringCoefficients::new(EDGE_HERTZ, 1.0));
    let cloth = SoftBodyBuilder::cloth(Vector::ZERO, Vector::Z * spacing, Vector::X * spacing, SIDE, SIDE)
        .mass(given.definition.mass.ok_or("no mass")?)
        .pinned_particles(given.fabric().pinned.iter().copied())
        .material(SoftBodyMaterial { edge_softness, ..SoftBodyMaterial::default() })
        .linear_damping(given.definition.damping)
        .additional_pgs_iterations(0)
        .can_sleep(false);
    let world = &mut loaded.engine.world;
    let cloth = world.insert_soft_body(if scene.bodies().is_empty() { cloth.no_surface_collider() } else { cloth });

    let start = Instant::now();
    (0..scene.ticks).for_each(|_| world.step());
    let tick_ms = start.elapsed().as_secs_f64() * 1e3 / scene.ticks as f64;
    let points =
        Vec::from_iter(world.soft_bodies[cloth].particle_positions().map(|it| Vec3::from_array(it.to_array())));
    Ok(json!({ "tick_ms": tick_ms, "outcome": sheet::stretch(&points) }))
}
