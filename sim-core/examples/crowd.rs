//! A crowd finds its way around a wall and up a ramp, by a flow field over a graph that is baked from the bodies.

use sim_core::glam::{Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::navigation::{Search, WalkDef};
use sim_core::physics::{BodyDef, Shape, ShapeBytes};
use sim_core::steering::Flock;
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};

fn main() -> Result<(), Error> {
    let capacities = Capacities::for_bodies(4).with_shapes(1).with_shape_bytes(ShapeBytes::hull(6));
    let capacities = capacities.with_walk_graphs(1).with_walk_graph_bytes(WalkDef::graph_bytes(120 * 120, 16_000));
    let capacities = capacities.with_flow_fields(1).with_flocks(1).with_agents(50);
    let mut region = HeapRegion::new(&capacities)?;
    let mut world = World::new(&mut region, &capacities, &Settings::default())?;

    let ramp = [-2.0, 2.0].map(|z| [vec3(1.0, 0.0, z), vec3(7.0, 0.0, z), vec3(7.0, 3.0, z)]);
    let ramp = world.physics.add_hull(ramp.as_flattened())?;
    let (floor, terrace) = (Shape::cuboid(15.0, 0.5, 15.0), Shape::cuboid(4.0, 0.1, 4.0));
    world.physics.create(&BodyDef::fixed(floor).at(vec3(0.0, -0.5, 0.0)))?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(0.2, 2.0, 9.0)).at(vec3(-4.0, 2.0, 0.0)))?;
    world.physics.create(&BodyDef::fixed(ramp.into()))?;
    world.physics.create(&BodyDef::fixed(terrace).at(vec3(11.0, 2.9, 0.0)))?;

    let goal = vec3(12.0, 3.0, 0.0);
    let graph = world.navigation.bake(&world.physics, &WalkDef::default())?;
    let field = world.navigation.add_field(graph)?;
    world.navigation.aim_field(field, &[goal], &Search::default())?;
    let flock = Flock::default().with_field(field).with_follow(1.0).with_separation(0.5).with_spacing(0.6);
    let flock = world.agents.add_flock(&flock)?;
    for _ in 0..50 {
        let start = vec3(-10.0, 0.0, 0.0) + (world.random().direction() * 3.0).with_y(0.0);
        world.agents.create(flock, start)?;
    }

    for second in 1..=14 {
        (0..60).for_each(|_| _ = world.tick(&Serial));
        let middle = Vec3::from(world.agents.streams().position.map(|column| column.iter().sum::<f32>() / 50.0));
        println!("{second:2} s: around {middle:5.1}, {} at the goal", world.agents.within(goal, 3.0).count());
    }
    Ok(())
}
