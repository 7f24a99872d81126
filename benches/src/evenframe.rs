//! Evenframe as an [engine for the hard cases](crate::cases::Engine).

use std::error::Error;
use std::time::Instant;

use sim_assets::scene::Scene;
use sim_core::memory::HeapRegion;
use sim_core::physics::BodyKind;
use sim_core::threads::Serial;

use crate::cases::{BodyState, Stop, Tick};

/// Runs a scene at its own settings. It fails if anything is dropped.
pub fn run(scene: &Scene) -> Result<Vec<Tick>, Stop> {
    ticks_of(scene).map_err(|cause| Stop::Failed(cause.to_string()))
}

fn ticks_of(scene: &Scene) -> Result<Vec<Tick>, Box<dyn Error>> {
    let mut region = HeapRegion::new(&scene.capacities()?)?;
    let ((mut world, stage), mut ticks) = (scene.realise(&mut region)?, Vec::new());
    for _ in 0..scene.ticks {
        stage.apply_events(&mut world)?;
        let start = Instant::now();
        let report = world.tick(&Serial);
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        if let Some((capacity, count)) = report.dropped.by_capacity().next() {
            return Err(format!("dropped {count} {capacity}").into());
        }
        let (physics, events) = (&world.physics, world.physics.events());
        let bodies = stage.bodies(&world).flat_map(|it| physics.body(it.0)).filter(|it| it.kind != BodyKind::Static);
        let states = bodies.map(|body| BodyState {
            position: body.position.as_dvec3(),
            rotation: body.rotation.as_dquat(),
            velocity: body.velocity.as_dvec3(),
            spin: body.spin.as_dvec3(),
            asleep: body.asleep,
        });
        let characters = stage.characters().flat_map(|it| physics.character(it.0));
        ticks.push(Tick {
            bodies: states.collect(),
            characters: characters.map(|it| it.position.as_dvec3()).collect(),
            sensor_entries: events.sensors_entered.len(),
            impact_speeds: events.impacts.iter().map(|impact| impact.speed.into()).collect(),
            milliseconds,
        });
    }
    Ok(ticks)
}
