//! The ranges of size and distance from the origin that the manual states.

use sim_core::Settings;
use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, CharacterDef, JointDef, QueryFilter, Ray, Shape};
use tests::{any_rotation, ground, run, samples, world};

use crate::near;

#[test]
fn bodies_from_two_centimetres_to_forty_metres_land_and_sleep() {
    samples(4, |random| {
        for half in [0.01, 0.1, 2.0, 20.0] {
            let mut world = world(Settings::default());
            world.physics.create(&BodyDef::fixed(Shape::cuboid(500.0, 1.0, 500.0)).at(Vec3::NEG_Y)).unwrap();
            let shapes = [(-4.0, Shape::cuboid(half, half, half)), (4.0, Shape::sphere(half))];
            let bodies = shapes.map(|(x, shape)| {
                let body = BodyDef::dynamic(shape).at(vec3(x, 2.0, 0.0) * half).with_rotation(any_rotation(random));
                world.physics.create(&body).unwrap()
            });
            run(&mut world, 1800);
            for body in bodies.map(|id| world.physics.body(id).unwrap()) {
                assert!(body.asleep && (body.position.y - half).abs() < 0.002, "{half}: {body:?}");
            }
        }
    });
}

#[test]
fn everything_works_four_kilometres_from_the_origin() {
    let (mut world, far) = (world(Settings::default()), vec3(4000.0, 0.0, -4000.0));
    let physics = &mut world.physics;
    let mut add = |body: BodyDef| physics.create(&body.at(body.position + far)).unwrap();
    let floor = add(ground());
    let top = (0..5)
        .map(|level| add(BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(vec3(0.0, 0.5 + level as f32, 9.0))))
        .last();
    (0..20).for_each(|x| _ = add(BodyDef::fixed(Shape::cuboid(0.5, 0.125, 3.0)).at(vec3(x as f32 + 2.0, 0.125, 0.0))));
    let puck = add(BodyDef::dynamic(Shape::cuboid(0.3, 0.3, 0.3))
        .at(vec3(2.0, 0.55, 2.0))
        .with_velocity(Vec3::X * 4.0)
        .with_friction(0.0));
    let bob = add(BodyDef::dynamic(Shape::sphere(0.2)).at(vec3(-7.0, 5.0, 0.0)));
    physics.add_joint(&JointDef::ball(floor, bob, far + vec3(-9.0, 5.0, 0.0))).unwrap();
    let walker = physics.create_character(&CharacterDef::default().at(far)).unwrap();
    physics.walk(walker, Vec3::X * 2.0).unwrap();
    assert!((0..240).all(|_| (run(&mut world, 1), world.physics.character(walker).unwrap().grounded).1));

    let place = |body| world.physics.body(body).unwrap().position - far;
    near("the stack's drift", place(top.unwrap()).distance(vec3(0.0, 4.5, 9.0)), 0.0, 0.01);
    near("the puck's way", place(puck).distance(vec3(18.0, 0.55, 2.0)), 0.0, 0.05);
    near("the pendulum's length", place(bob).distance(vec3(-9.0, 5.0, 0.0)), 2.0, 0.005);
    near("the walker's way", place(walker).distance(vec3(8.0, 1.15, 0.0)), 0.0, 0.05);
    let ray = Ray::new(far + vec3(15.5, 9.0, -2.0), Vec3::NEG_Y, 20.0);
    near(
        "a ray down a seam",
        world.physics.cast_ray(&ray, &QueryFilter::SOLID).unwrap().unwrap().distance,
        8.75,
        0.002,
    );
}
