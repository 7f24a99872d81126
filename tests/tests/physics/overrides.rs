//! Mass overrides, damping, gravity scale, locked axes, and changing a body.

use sim_core::Settings;
use sim_core::glam::{BVec3, Mat3, Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, BodyKind, Shape};
use tests::{GRAVITY, any_point, any_rotation, ground, run, samples, turn, world};

use crate::near;

const CUBE: Shape = Shape::cuboid(0.5, 0.5, 0.5);

#[test]
fn damping_and_gravity_scale_follow_their_equations() {
    samples(10, |random| {
        let (mut world, rate, scale) = (world(Settings::default()), random.range(0.2, 3.0), random.range(-2.0, 2.0));
        let damped = BodyDef::dynamic(Shape::sphere(0.5))
            .with_linear_damping(rate)
            .with_angular_damping(2.0 * rate)
            .with_gravity_scale(scale);
        let id = world.physics.create(&damped.with_velocity(Vec3::X * 9.0).with_spin(Vec3::Y * 20.0)).unwrap();
        run(&mut world, 60);
        let (body, left) = (world.physics.body(id).unwrap(), (-rate).exp());
        near("speed", body.velocity.x, 9.0 * left, 1e-3);
        near("spin", body.spin.y, 20.0 * left * left, 1e-3);
        near("fall", body.velocity.y, -GRAVITY * scale / rate * (1.0 - left), 1e-3);
    });
}

#[test]
fn overridden_mass_and_inertia_answer_an_impulse() {
    let mut world = world(Settings::default());
    let definition =
        BodyDef::dynamic(CUBE).with_mass(8.0).with_inertia(vec3(1.0, 2.0, 4.0)).with_centre_of_mass(Vec3::X);
    let id = world.physics.create(&definition).unwrap();
    world.physics.apply_impulse_at(id, Vec3::Y * 4.0, Vec3::ZERO).unwrap();
    let body = world.physics.body(id).unwrap();
    assert_eq!((body.velocity, body.spin, body.centre_of_mass), (Vec3::Y * 0.5, Vec3::NEG_Z, Vec3::X));
    let scaled = world.physics.create(&BodyDef::dynamic(CUBE).with_mass(12.0)).unwrap();
    assert!(world.physics.inertia(scaled).unwrap().abs_diff_eq(Mat3::IDENTITY * 2.0, 1e-5));
}

#[test]
fn a_ball_that_is_heavy_on_one_side_comes_to_rest_on_that_side() {
    samples(8, |random| {
        let (mut world, centre) = (world(Settings::default()), random.direction() * 0.25);
        world.physics.create(&ground()).unwrap();
        let ball = BodyDef::dynamic(Shape::sphere(0.5))
            .at(Vec3::Y * 2.0)
            .with_centre_of_mass(centre)
            .with_angular_damping(4.0);
        let id = world.physics.create(&ball).unwrap();
        run(&mut world, 900);
        near("the ball's height", world.physics.body(id).unwrap().position.y, 0.5, 0.003);
        near("its centre's height", world.physics.body(id).unwrap().centre_of_mass.y, 0.25, 0.005);
    });
}

#[test]
fn locked_axes_hold_exactly_and_the_others_stay_free() {
    samples(12, |random| {
        let mut world = world(Settings::default());
        world.physics.create(&ground().with_rotation(turn(Vec3::X, random.range(-30.0, 30.0)))).unwrap();
        let flat = BodyDef::dynamic(Shape::cuboid(0.5, 0.2, 0.3)).with_locked_movement(BVec3::new(false, false, true));
        let flat = flat.with_locked_turning(BVec3::new(true, true, false)).with_spin(any_point(random, 5.0));
        let (rotation, mut place) = (any_rotation(random), vec3(0.0, 2.0, 0.0));
        let bodies = [(); 4].map(|()| {
            place += vec3(random.range(-0.2, 0.2), 1.3, 0.0);
            world.physics.create(&flat.at(place).with_rotation(rotation).with_velocity(any_point(random, 1.0))).unwrap()
        });
        world.physics.apply_impulse(bodies[0], Vec3::Z, vec3(1.0, 1.0, 0.0)).unwrap();
        run(&mut world, 600);
        for body in bodies.map(|id| world.physics.body(id).unwrap()) {
            assert!(body.position.z == 0.0 && (body.rotation * rotation.inverse() * Vec3::Z).z > 0.999_99, "{body:?}");
            assert!(body.asleep && (0.0..3.0).contains(&body.position.y), "{body:?}");
        }
    });
}

#[test]
fn a_light_body_on_a_rail_stops_a_heavy_one_that_hits_it_from_the_side() {
    let mut world = world(Settings::default().with_gravity(Vec3::ZERO));
    let railed =
        BodyDef::dynamic(CUBE).with_locked_movement(BVec3::new(true, false, true)).with_locked_turning(BVec3::TRUE);
    world.physics.create(&railed).unwrap();
    let heavy = world
        .physics
        .create(&BodyDef::dynamic(CUBE).at(Vec3::X * -2.0).with_density(50.0).with_velocity(Vec3::X * 2.0))
        .unwrap();
    run(&mut world, 60);
    assert!(world.physics.body(heavy).unwrap().position.x < -0.99);
}

#[test]
fn a_definition_reads_back_as_it_was_given() {
    let mut world = world(Settings::default());
    let plain = BodyDef::dynamic(Shape::capsule(0.2, 0.4)).at(Vec3::ONE).with_friction(0.1).with_density(3.0);
    let fancy = plain.with_mass(2.0).with_inertia(Vec3::ONE).with_centre_of_mass(Vec3::ZERO).with_linear_damping(0.5);
    let fancy = fancy.with_layer(4).with_mask(5).with_events(true).with_one_way(Vec3::Y).with_gravity_scale(0.0);
    let id = world.physics.create(&plain).unwrap();
    for definition in
        [fancy, plain, fancy.with_locked_turning(BVec3::TRUE).with_sensor(true).with_surface_velocity(Vec3::X)]
    {
        world.physics.redefine(id, &definition).unwrap();
        assert_eq!(world.physics.definition(id), Ok(definition));
    }
}

#[test]
fn a_sleeper_falls_when_its_support_is_moved_shrunk_filtered_or_set_loose() {
    for change in 0..5 {
        let mut world = world(Settings::default());
        let shelf = BodyDef::fixed(CUBE).at(Vec3::Y * 9.0);
        let [support, sleeper] =
            [shelf, BodyDef::dynamic(CUBE).at(Vec3::Y * 10.0)].map(|it| world.physics.create(&it).unwrap());
        run(&mut world, 60);
        assert!(world.physics.body(sleeper).unwrap().asleep);
        match change {
            0 => world.physics.teleport(support, Vec3::X * 9.0, Quat::IDENTITY),
            1 => world.physics.set_kind(support, BodyKind::Dynamic),
            2 => world.physics.redefine(support, &shelf.with_mask(2)),
            3 => world.physics.set_ignored(support, sleeper, true),
            _ => world.physics.set_shape(support, Shape::cuboid(0.5, 0.01, 0.5)),
        }
        .unwrap();
        run(&mut world, 30);
        near(
            "height",
            world.physics.body(sleeper).unwrap().position.y,
            if change == 4 { 9.51 } else { 10.0 - 1.23 },
            0.03,
        );
    }
}

#[test]
fn a_body_that_is_frozen_bears_others_and_falls_again_when_thawed() {
    let mut world = world(Settings::default());
    let [lower, upper] = [5.0, 6.5].map(|y| world.physics.create(&BodyDef::dynamic(CUBE).at(Vec3::Y * y)).unwrap());
    world.physics.set_kind(lower, BodyKind::Static).unwrap();
    run(&mut world, 90);
    near("on the frozen one", world.physics.body(upper).unwrap().position.y, 6.0, 0.005);
    world.physics.set_kind(lower, BodyKind::Dynamic).unwrap();
    run(&mut world, 60);
    near("mass", world.physics.body(lower).unwrap().mass, 1.0, 1e-6);
    near("both falling", world.physics.body(upper).unwrap().velocity.y, -GRAVITY, 0.05);
}
