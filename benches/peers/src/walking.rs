//! A crowd on rapier3d's character controller, with the size, step and slope of ours.

use std::time::Instant;

use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::*;
use serde_json::{Value, json};
use sim_assets::scene::Scene;
use sim_core::physics::{BodyKind, CharacterDef};

use crate::engine::{Engine, Given, Tuning};
use crate::rapier::{Rapier, vector};
use crate::walkers;

/// Among a scene's static bodies.
pub fn time(scene: &Scene, tuning: Tuning) -> Given<Value> {
    let mut engine = Rapier::new(&scene.settings, tuning);
    for body in scene.bodies().iter().filter(|it| it.definition.kind == BodyKind::Static) {
        engine.add(&body.definition, body.shared.as_ref().map(|it| &*it.0), false)?;
    }
    let (world, CharacterDef { radius, height, step_height, .. }) = (&mut engine.world, CharacterDef::default());
    let step = CharacterLength::Absolute(step_height);
    let controller = KinematicCharacterController {
        autostep: Some(CharacterAutostep { max_height: step, ..CharacterAutostep::default() }),
        snap_to_ground: Some(step),
        ..KinematicCharacterController::default()
    };
    let shape = SharedShape::capsule_y(0.5 * height - radius, radius);
    let mut crowd = Vec::from_iter(walkers::all().into_iter().map(|[feet, velocity]| {
        let body = RigidBodyBuilder::kinematic_position_based().translation(vector(feet) + Vector::Y * (0.5 * height));
        (world.insert(body, ColliderBuilder::new(shape.clone())).0, vector(velocity))
    }));
    world.step();

    let (start, seconds) = (Instant::now(), world.integration_parameters.dt);
    for _ in 0..walkers::TICKS {
        for (body, velocity) in &mut crowd {
            let (pose, others) = (*world.bodies[*body].position(), QueryFilter::default().exclude_rigid_body(*body));
            *velocity += world.gravity * seconds;
            let queries = world.query_pipeline_with_filter(others);
            let moved = controller.move_shape(seconds, &queries, &*shape, &pose, *velocity * seconds, |_| ());
            velocity.y = if moved.grounded { 0.0 } else { velocity.y };
            world.bodies[*body].set_next_kinematic_translation(pose.translation + moved.translation);
        }
        world.step();
    }
    let tick_ms = start.elapsed().as_secs_f64() * 1e3 / f64::from(walkers::TICKS);
    let heights = crowd.iter().map(|(body, _)| world.bodies[*body].translation().y - 0.5 * height);
    Ok(json!({ "tick_ms": tick_ms, "mean_height": heights.sum::<f32>() / crowd.len() as f32 }))
}
