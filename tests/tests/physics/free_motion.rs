use std::f32::consts::PI;

use parry3d::mass_properties::MassProperties;
use sim_core::Settings;
use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{Body, BodyDef, Shape};
use tests::*;

use crate::near;

fn weightless() -> Settings {
    Settings::default().with_gravity(Vec3::ZERO)
}

#[test]
fn a_body_falls_half_g_t_squared_at_any_tick_rate() {
    for rate in [30.0, 60.0, 144.0] {
        let mut world = world(Settings::default().with_tick_rate(rate));
        let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5))).unwrap();
        run(&mut world, 2 * rate as u32);
        near("height", world.physics.body(ball).unwrap().position.y, -2.0 * GRAVITY, 0.1);
    }
}

#[test]
fn mass_and_inertia_agree_with_parry() {
    samples(30, |random| {
        let (size, density) = (vec3(random.range(0.1, 2.0), random.range(0.1, 2.0), 0.7), random.range(0.5, 900.0));
        let capsule = parry3d::shape::Capsule::new_y(size.y, size.x).segment;
        for (shape, expected) in [
            (Shape::sphere(size.x), MassProperties::from_ball(density, size.x)),
            (Shape::capsule(size.x, size.y), MassProperties::from_capsule(density, capsule.a, capsule.b, size.x)),
            (Shape::Box { half_extents: size }, MassProperties::from_cuboid(density, size.to_array().into())),
        ] {
            let mut world = world(weightless());
            let id = world.physics.create(&BodyDef::dynamic(shape).with_density(density)).unwrap();
            world.physics.apply_impulse(id, Vec3::X, Vec3::ONE).unwrap();
            let body = world.physics.body(id).unwrap();
            near("mass", body.mass / expected.mass(), 1.0, 1e-4);
            near("momentum", body.velocity.x * body.mass, 1.0, 1e-5);
            let moments = Vec3::from_array(expected.principal_inertia().to_array());
            assert!((body.spin * moments).abs_diff_eq(Vec3::ONE, 1e-3), "{shape:?}: {} {moments}", body.spin);
        }
    });
}

#[test]
fn a_force_acts_for_one_tick_and_off_centre_it_turns_the_body() {
    let mut world = world(weightless());
    let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(1.0)).with_density(3.0 / (4.0 * PI))).unwrap();
    world.physics.apply_force_at(ball, vec3(60.0, 0.0, 0.0), Vec3::Y).unwrap();
    run(&mut world, 10);
    let body = world.physics.body(ball).unwrap();
    assert!(body.velocity.abs_diff_eq(Vec3::X, 1e-4), "{}", body.velocity);
    assert!(body.spin.abs_diff_eq(vec3(0.0, 0.0, -1.0 / 0.4), 1e-4), "{}", body.spin);
}

#[test]
fn a_steady_spin_turns_by_its_rate() {
    samples(20, |random| {
        let (mut world, spin) = (world(weightless()), random.direction() * random.range(0.5, 100.0));
        let cube = world.physics.create(&BodyDef::dynamic(Shape::cuboid(1.0, 1.0, 1.0)).with_spin(spin)).unwrap();
        run(&mut world, 60);
        let expected = sim_core::glam::Quat::from_scaled_axis(spin);
        near("angle off", world.physics.body(cube).unwrap().rotation.angle_between(expected), 0.0, 2e-3);
    });
}

/// The angular momentum and the energy of a box, for each kilogram.
fn invariants(half: Vec3, body: &Body) -> (Vec3, f32) {
    let momentum =
        body.rotation * ((half.length_squared() - half * half) / 3.0 * (body.rotation.inverse() * body.spin));
    (momentum, momentum.dot(body.spin) / 2.0)
}

#[test]
fn a_tumbling_box_keeps_its_angular_momentum_and_energy() {
    samples(40, |random| {
        let half = vec3(random.range(0.02, 1.0), random.range(0.02, 1.0), random.range(0.02, 1.0));
        let definition = BodyDef::dynamic(Shape::Box { half_extents: half }).with_rotation(any_rotation(random));
        let mut world = world(weightless());
        let id = world.physics.create(&definition.with_spin(random.direction() * random.range(1.0, 30.0))).unwrap();
        let before = invariants(half, &world.physics.body(id).unwrap());
        run(&mut world, 600);
        let after = invariants(half, &world.physics.body(id).unwrap());
        near("change of momentum", before.0.distance(after.0) / before.0.length(), 0.0, 0.005);
        near("energy", after.1 / before.1, 1.0, 0.01);
    });
}

#[test]
fn a_box_spun_about_its_middle_axis_flips() {
    let mut world = world(weightless());
    let id =
        world.physics.create(&BodyDef::dynamic(Shape::cuboid(0.1, 0.3, 0.6)).with_spin(vec3(0.2, 4.0, 0.2))).unwrap();
    run(&mut world, 150);
    assert!((world.physics.body(id).unwrap().rotation * Vec3::Y).y < -0.5);
}

#[test]
fn a_collision_keeps_momentum_and_an_elastic_one_keeps_energy() {
    samples(40, |random| {
        let (speed, density) = (random.range(2.0, 10.0), random.range(0.2, 10.0));
        let (mut world, restitution) = (world(weightless()), random.below(2) as f32);
        let ball =
            BodyDef::dynamic(Shape::sphere(0.5)).with_restitution(restitution).with_friction(0.6 - 0.6 * restitution);
        let a = world.physics.create(&ball.with_velocity(Vec3::X * speed)).unwrap();
        let b = world.physics.create(&ball.at(vec3(3.0, random.range(0.0, 0.6), 0.0)).with_density(density)).unwrap();
        run(&mut world, 120);
        let [a, b] = [a, b].map(|id| world.physics.body(id).unwrap().velocity);
        assert!(b.x > 0.1, "the second ball was not hit");
        near("change of momentum", (a + b * density).distance(Vec3::X * speed), 0.0, speed * 1e-4);
        let energy = (a.length_squared() + density * b.length_squared()) / (speed * speed);
        if restitution == 1.0 { near("energy", energy, 1.0, 0.01) } else { assert!(energy < 1.0) }
    });
}

#[test]
fn a_body_keeps_400_metres_a_second_and_absurd_loads_stay_finite() {
    let mut world = world(weightless());
    let fast = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.1)).with_velocity(Vec3::X * 400.0)).unwrap();
    let needle = world.physics.create(&BodyDef::dynamic(Shape::capsule(1e-3, 0.1)).at(vec3(0.0, 0.1, 9.0))).unwrap();
    world.physics.create(&ground().at(vec3(0.0, -1.0, 105.0))).unwrap();
    for _ in 0..60 {
        world.physics.apply_force(needle, Vec3::splat(-1e12), Vec3::splat(1e12)).unwrap();
        world.physics.apply_impulse(needle, Vec3::splat(-1e12), Vec3::splat(1e12)).unwrap();
        run(&mut world, 1);
    }
    near("distance", world.physics.body(fast).unwrap().position.x, 400.0, 0.01);
    let needle = world.physics.body(needle).unwrap();
    assert!(needle.position.is_finite() && needle.rotation.is_normalized() && needle.spin.is_finite(), "{needle:?}");
}
