//! A ragdoll of ball joints and hinges is shoved over, and comes to rest.

use sim_core::glam::{Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, JointDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};

fn main() -> Result<(), Error> {
    let capacities = Capacities::for_bodies(11).with_joints(9);
    let mut region = HeapRegion::new(&capacities)?;
    let mut world = World::new(&mut region, &capacities, &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(100.0, 1.0, 100.0)).at(vec3(0.0, -1.0, 0.0)))?;
    let physics = &mut world.physics;
    let part = |shape, x: f32, y: f32| BodyDef::dynamic(shape).at(vec3(x, y, 0.0)).with_density(1000.0);

    let torso = physics.create(&part(Shape::cuboid(0.18, 0.3, 0.1), 0.0, 1.2))?;
    let head = physics.create(&part(Shape::sphere(0.11), 0.0, 1.64))?;
    physics.add_joint(&JointDef::ball(torso, head, Vec3::Y * 1.52).with_cone(0.6).with_limits([-0.8, 0.8]))?;
    for side in [-1.0, 1.0] {
        // An arm and a leg: where it hangs from, the length of each half, its swing and its bend.
        for (x, top, length, cone, bend) in [(0.26, 1.45, 0.3, 1.5, [-2.2, 0.0]), (0.1, 0.9, 0.44, 1.0, [0.0, 2.2])] {
            let (x, bone) = (x * side, Shape::capsule(0.06, length / 2.0 - 0.06));
            let upper = physics.create(&part(bone, x, top - 0.5 * length))?;
            let lower = physics.create(&part(bone, x, top - 1.5 * length))?;
            physics
                .add_joint(&JointDef::ball(torso, upper, vec3(x, top, 0.0)).with_cone(cone).with_limits([-0.5, 0.5]))?;
            physics.add_joint(&JointDef::hinge(upper, lower, vec3(x, top - length, 0.0), Vec3::X).with_limits(bend))?;
        }
    }

    physics.apply_impulse(head, vec3(5.0, 0.0, 30.0), Vec3::ZERO)?;
    while world.tick(&Serial).awake_bodies > 0 && world.ticks() < 3600 {}
    println!("after {} ticks its head lies at {:.2}", world.ticks(), world.physics.body(head)?.position);
    Ok(())
}
