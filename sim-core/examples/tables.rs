//! A whole game in two tables, with no physics: a turret shoots at drones that circle in on it.

use sim_core::glam::Vec3;
use sim_core::memory::HeapRegion;
use sim_core::tables::Id;
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World, kernel, table};

table! {
    struct Drone {
        position: Vec3,
        velocity: Vec3,
        armour: i32,
    }
}

table! {
    struct Missile {
        position: Vec3,
        target: Id<Drone>,
    }
}

kernel! {
    /// Runs on as many drones at once as the CPU has lanes.
    fn close_in(Drone { mut position, mut velocity }, seconds: f32) {
        velocity -= (position + velocity * L::splat(0.2)) * seconds;
        position += velocity * seconds;
    }
}

const DRONES: u32 = 1000;
const MISSILES: u32 = 200;
const SECONDS: f32 = 1.0 / 60.0;

fn rules(world: &mut World<'_>) -> Result<(), Error> {
    let (mut drones, mut missiles) = world.tables.open_many::<(Drone, Missile)>()?;
    drones.run(close_in(SECONDS));

    // A row at a time, as a plain struct. A handle to a drone that is gone is simply an error.
    missiles.retain(|_, missile| {
        let Ok(drone) = drones.get(missile.target) else { return false };
        missile.position = missile.position.move_towards(drone.position, 60.0 * SECONDS);
        let has_hit = missile.position.distance(drone.position) < 0.5;
        !has_hit || drones.update(missile.target, |drone| drone.armour -= 1).is_err()
    });

    // Creating and removing from within a loop waits for the next tick.
    drones.for_each_with(|id, drone, later| {
        if drone.armour <= 0 {
            later.remove(id);
        }
    });

    let nearest = drones.iter().min_by(|a, b| a.1.position.length().total_cmp(&b.1.position.length()));
    if let Some((target, _)) = nearest.filter(|_| missiles.len() < missiles.capacity()) {
        missiles.create(Missile { position: Vec3::ZERO, target })?;
    }
    Ok(())
}

fn play(world: &mut World<'_>, ticks: u32) -> Result<(), Error> {
    for _ in 0..ticks {
        rules(world)?;
        world.tick(&Serial);
    }
    let drones = world.tables.view::<Drone>()?;
    let armour: i32 = drones.columns().armour.iter().sum();
    println!("tick {}: {} drones with {armour} armour, hash {:016x}", world.ticks(), drones.len(), world.hash());
    Ok(())
}

fn main() -> Result<(), Error> {
    let capacities = Capacities::new().with_table::<Drone>(DRONES).with_table::<Missile>(MISSILES);
    let mut region = HeapRegion::new(&capacities)?;
    let mut world = World::new(&mut region, &capacities, &Settings::default())?;
    world.tables.reserve::<Drone>(DRONES)?;
    world.tables.reserve::<Missile>(MISSILES)?;
    for _ in 0..DRONES {
        let (position, velocity) = (world.random().direction() * 40.0, world.random().direction() * 20.0);
        world.tables.open()?.create(Drone { position, velocity, armour: 2 })?;
    }

    play(&mut world, 300)?;
    let mut snapshot = vec![0; world.snapshot_bytes()];
    world.save(&mut snapshot)?;
    play(&mut world, 300)?;
    println!("back to tick 300");
    world.restore(&snapshot)?;
    play(&mut world, 300)
}
