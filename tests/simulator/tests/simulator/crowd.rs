//! An episode with so many bodies that every pass of a tick is shared among the threads.

use sim_core::glam::Vec3;
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, JointDef, Shape};
use sim_core::threads::{Executor, Serial};
use sim_core::{Capacities, Random, Settings, World, internals};
use simulator::{any_primitive, any_rotation, ground};

const SIDE: u32 = 22;
const LAYERS: u32 = 3;
const TICKS: u32 = 40;

pub fn episode(seed: u64, executor: &impl Executor) {
    let capacities = Capacities::for_bodies(SIDE * SIDE * LAYERS + 1).with_joints(SIDE * SIDE);
    let mut regions = [(); 2].map(|()| HeapRegion::new(&capacities).unwrap());
    let [mut alone, mut shared] = regions.each_mut().map(|region| {
        let mut world = World::new(region, &capacities, &Settings::default()).unwrap();
        fill(&mut world, &mut Random::new(seed));
        world
    });
    let before = alloc_guard::process_allocations();
    for _ in 0..TICKS {
        assert_eq!((shared.tick(executor), shared.hash()), (alone.tick(&Serial), alone.hash()));
    }
    assert_eq!(alloc_guard::process_allocations(), before, "something allocated");
    internals::check_invariants(&shared);
}

/// Short stacks, of which some are jointed and some have a great weight on top.
fn fill(world: &mut World<'_>, random: &mut Random) {
    let physics = &mut world.physics;
    physics.create(&ground()).unwrap();
    for place in 0..SIDE * SIDE {
        let foot = Vec3::new((place % SIDE) as f32, 0.0, (place / SIDE) as f32) * 1.5;
        let [base, middle] = [0.3, 0.9].map(|height| {
            physics.create(&BodyDef::dynamic(Shape::cuboid(0.4, 0.3, 0.4)).at(foot + Vec3::Y * height)).unwrap()
        });
        let top = BodyDef::dynamic(any_primitive(random, 0.15, 0.25)).at(foot + Vec3::Y * 1.7);
        let mass = if random.below(20) == 0 { 1e5 } else { 100.0 };
        physics.create(&top.with_rotation(any_rotation(random)).with_mass(mass)).unwrap();
        if random.below(2) == 0 {
            physics.add_joint(&JointDef::ball(base, middle, foot + Vec3::Y * 0.6).with_collide(true)).unwrap();
        }
    }
}
