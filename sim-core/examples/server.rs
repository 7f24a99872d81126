//! Many matches side by side. Worlds share nothing, so each thread ticks its own with no lock.

use std::thread;

use sim_core::glam::Vec3;
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};

const MATCHES: u64 = 64;
const CAPACITIES: Capacities = Capacities::for_bodies(21);

/// A match is only its region, so it can be stored, cloned, or handed to another thread.
fn new_match(seed: u64) -> Result<HeapRegion, Error> {
    let mut region = HeapRegion::new(&CAPACITIES)?;
    let mut world = World::new(&mut region, &CAPACITIES, &Settings::default().with_seed(seed))?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(50.0, 1.0, 50.0)).at(Vec3::NEG_Y))?;
    for _ in 1..CAPACITIES.bodies {
        let place = world.random().direction() * 3.0 + Vec3::Y * 4.0;
        world.physics.create(&BodyDef::dynamic(Shape::cuboid(0.3, 0.3, 0.3)).at(place))?;
    }
    Ok(region)
}

/// Three seconds of each of these matches, a tick of each in turn.
fn serve(regions: &mut [HeapRegion]) -> Result<(), Error> {
    let mut worlds = regions.iter_mut().map(|region| World::resume(region)).collect::<Result<Vec<_>, _>>()?;
    for _ in 0..180 {
        worlds.iter_mut().for_each(|world| _ = world.tick(&Serial));
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let mut regions = (0..MATCHES).map(new_match).collect::<Result<Vec<_>, _>>()?;
    let mut alone = [regions[7].clone()];
    let threads = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let shares = regions.chunks_mut((MATCHES as usize).div_ceil(threads));
        let running: Vec<_> = shares.map(|share| scope.spawn(|| serve(share))).collect();
        running.into_iter().try_for_each(|thread| thread.join().expect("a match does not panic"))
    })?;

    // So a client that runs its one match stays in step with the server.
    serve(&mut alone)?;
    assert_eq!(World::resume(&mut regions[7])?.hash(), World::resume(&mut alone[0])?.hash());
    println!("{MATCHES} matches of {} KiB each ran on {threads} threads", CAPACITIES.region_bytes() >> 10);
    Ok(())
}
