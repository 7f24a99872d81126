//! Inside a game that already has its entities in hecs, and its own loop and threads. Evenframe only moves the bodies.

use std::thread;

use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, Shape};
use sim_core::threads::WorkerThreads;
use sim_core::{Capacities, OwnedWorld, Settings};

/// The game's own components. An entity that has a body also has a `BodyId`.
struct Position(Vec3);
struct Fuse(u32);

const BARRELS: u32 = 400;

fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    // The world is `Send`, and may tick on any thread of the game's.
    thread::Builder::new().name("game".into()).spawn(play)?.join().expect("the game does not panic")
}

fn play() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let (mut entities, capacities) = (hecs::World::new(), Capacities::for_bodies(BARRELS + 1));
    let mut world = OwnedWorld::new(&capacities, &Settings::default())?;
    // Helpers for the tick. To lend it the threads of a job system, implement `Executor` instead.
    let workers = WorkerThreads::new(2)?;

    world.physics.create(&BodyDef::fixed(Shape::cuboid(50.0, 1.0, 50.0)).at(Vec3::NEG_Y))?;
    for index in 0..BARRELS {
        let place = vec3((index % 10) as f32, (index / 100) as f32 + 1.0, (index / 10 % 10) as f32);
        let body = world.physics.create(&BodyDef::dynamic(Shape::capsule(0.3, 0.15)).at(place))?;
        entities.spawn((Position(place), body, Fuse(60 + index)));
    }

    let mut commands = hecs::CommandBuffer::new();
    for _ in 0..300 {
        // The game's systems go first. Whoever despawns an entity removes its body.
        for (entity, &body, fuse) in entities.query_mut::<(hecs::Entity, &BodyId, &mut Fuse)>() {
            fuse.0 -= 1;
            if fuse.0 == 0 {
                world.physics.remove(body)?;
                commands.despawn(entity);
            }
        }
        commands.run_on(&mut entities);
        world.tick(&workers);
        for (&body, position) in entities.query_mut::<(&BodyId, &mut Position)>() {
            position.0 = world.physics.body(body)?.position;
        }
    }

    // A snapshot would cover the bodies but not the hecs world. For rollback, keep the fuses in `world.tables`.
    assert_eq!(entities.len() as usize, world.physics.ids().len() - 1);
    let heights: f32 = entities.query_mut::<&Position>().into_iter().map(|position| position.0.y).sum();
    println!("{} barrels are left, at a mean height of {:.2} m", entities.len(), heights / entities.len() as f32);
    Ok(())
}
