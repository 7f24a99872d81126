//! Hulls, compounds and height fields: their geometry and mass against parry3d, which rapier3d takes them from.

use sim_core::glam::{Mat3, Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, Material, PlacedShape, QueryFilter, Shape};
use sim_core::{Random, Settings, internals};
use tests::{
    GRAVITY, any_compound, any_point, any_rotation, any_stone, corners, grid_mesh, ground, height_field, run, samples,
    world,
};

use crate::near;
use crate::oracle::{Twin, ours, pose, theirs};

/// Clouds that trouble hull builders: on a sphere, on a lattice, repeated, thin, a cylinder, and far from the origin.
fn any_cloud(random: &mut Random, sort: u32) -> Vec<Vec3> {
    let (count, rotation) = (8 + random.below(300) as usize, any_rotation(random));
    let point = |index: usize| match sort {
        0 => any_point(random, 1.0),
        1 => random.direction(),
        2 => (any_point(random, 2.5).round() * 0.25).max(Vec3::splat(-0.5)),
        3 => rotation * corners(vec3(1.0, 0.5, 0.2))[index % 8],
        4 => rotation * (any_point(random, 1.0) * vec3(1.0, 0.02, 1.0)),
        5 => {
            rotation
                * vec3(
                    ((index / 2 % 24) as f32 * 0.2618).cos(),
                    (index % 2) as f32,
                    ((index / 2 % 24) as f32 * 0.2618).sin(),
                )
        }
        _ => any_point(random, 1.0) + 30.0,
    };
    (0..count).map(point).collect()
}

#[test]
fn the_hull_of_any_cloud_is_parrys() {
    samples(30, |random| {
        for sort in 0..7 {
            let (mut world, points) = (world(Settings::default()), any_cloud(random, sort));
            let twin = Twin::hull(&mut world.physics, &points);
            let body = world.physics.create(&BodyDef::dynamic(twin.shape)).unwrap();
            let volume = twin.mass.mass();
            near("volume", world.physics.body(body).unwrap().mass, volume, volume * 2e-3);
            let distance =
                |point| world.physics.closest_point(point, 100.0, &QueryFilter::SOLID).unwrap().unwrap().distance;
            assert!(points.iter().all(|&point| distance(point) < 1e-4), "a point of sort {sort} is outside");
            assert!(twin.corners.iter().all(|&point| distance(point) > -1e-4), "a corner of sort {sort} is inside");
        }
    });
}

#[test]
fn a_hull_of_many_thousand_points_keeps_its_shape() {
    let (mut world, mut random) = (world(Settings::default()), Random::new(3));
    let points: Vec<_> = (0..5000).map(|_| random.direction()).collect();
    let shape = world.physics.add_hull(&points).unwrap();
    let ball = world.physics.create(&BodyDef::dynamic(shape.into()).at(Vec3::Y * 2.0)).unwrap();
    world.physics.create(&ground()).unwrap();
    run(&mut world, 120);
    near("mass", world.physics.body(ball).unwrap().mass, 4.18879, 0.06);
    near("height", world.physics.body(ball).unwrap().position.y, 1.0, 0.01);
}

#[test]
fn mass_properties_are_rapiers() {
    samples(300, |random| {
        let (mut world, density) = (world(Settings::default()), random.range(0.5, 2000.0));
        let physics = &mut world.physics;
        let twin =
            if random.below(2) == 0 { Twin::any_convex(physics, random) } else { Twin::any_compound(physics, random) };
        let (id, expected) = (physics.create(&BodyDef::dynamic(twin.shape).with_density(density)).unwrap(), twin.mass);
        near("mass", physics.body(id).unwrap().mass / density, expected.mass(), expected.mass() * 1e-4);
        assert!(physics.body(id).unwrap().centre_of_mass.distance(ours(expected.local_com)) < 1e-4);
        let inertia = Mat3::from_cols_array(&expected.reconstruct_inertia_matrix().to_cols_array());
        let tolerance = 1e-3 * expected.principal_inertia().max_element();
        assert!(
            (physics.inertia(id).unwrap() / density).abs_diff_eq(inertia, tolerance),
            "{} for {inertia}",
            physics.inertia(id).unwrap()
        );
    });
}

#[test]
fn a_hulls_contacts_are_as_deep_as_parry_says() {
    samples(1500, |random| {
        let mut world = world(Settings::default());
        let (stone, other) = (any_stone::<16>(random, 0.7), Twin::any_convex(&mut world.physics, random));
        let (hull, position, rotation) =
            (Twin::hull(&mut world.physics, &stone), random.direction() * random.range(0.7, 1.5), any_rotation(random));
        let body = world.physics.create(&BodyDef::dynamic(hull.shape)).unwrap();
        world.physics.create(&BodyDef::dynamic(other.shape).at(position).with_rotation(rotation)).unwrap();
        let mut deepest = (Vec3::ZERO, 0.0);
        internals::find_contacts(&mut world, body, &mut |normal, gap| {
            deepest = if gap < deepest.1 { (normal, gap) } else { deepest }
        });
        let poses = [pose(Vec3::ZERO, Quat::IDENTITY), pose(position, rotation)];
        let expected = parry3d::query::contact(&poses[0], &*hull.oracle, &poses[1], &*other.oracle, 0.0).unwrap();
        // parry's iteration may stop short, so its exact support functions confirm the depth along our normal.
        let reach = |twin: &Twin, side: usize, way: Vec3| {
            ours(twin.oracle.as_support_map().unwrap().support_point(&poses[side], theirs(way))).dot(way)
        };
        if deepest.1 < 0.0 {
            near("depth", -deepest.1, reach(&hull, 0, deepest.0) + reach(&other, 1, -deepest.0), 1e-3);
        }
        let least = expected
            .map_or(0.0, |it| (reach(&hull, 0, ours(it.normal1)) + reach(&other, 1, -ours(it.normal1))).max(0.0));
        assert!(
            -deepest.1 < least + 1e-3 && -deepest.1 > expected.map_or(0.0, |it| -it.dist) - 2e-3,
            "{deepest:?} for {expected:?}"
        );
    });
}

#[test]
fn hulls_and_compounds_come_to_rest_on_every_ground() {
    samples(24, |random| {
        let mut world = world(Settings::default());
        let (physics, size) = (&mut world.physics, random.range(0.15, 1.0));
        let floor = match random.below(4) {
            0 => ground(),
            1 => BodyDef::fixed(physics.add_mesh(&grid_mesh([20, 20], 1.0, |_, _| 0.0).definition()).unwrap().into()),
            2 => BodyDef::fixed(height_field(physics, 40, 0.5, |_, _| 0.0)),
            _ => BodyDef::fixed(physics.add_hull(&corners(vec3(20.0, 1.0, 20.0))).unwrap().into()).at(Vec3::NEG_Y),
        };
        physics.create(&floor).unwrap();
        let stone = physics.add_hull(&any_stone::<14>(random, size).map(|point| point + 20.0)).unwrap();
        let compound = any_compound(physics, random, size).unwrap();
        let bodies = [
            BodyDef::dynamic(stone.into()).at(vec3(-23.0, -17.0, -20.0)),
            BodyDef::dynamic(compound).at(vec3(3.0, 3.0, 0.0)),
        ]
        .map(|it| physics.create(&it.with_angular_damping(1.0).with_spin(random.direction() * 3.0)).unwrap());
        run(&mut world, 900);
        for id in bodies {
            let (body, shape) = (world.physics.body(id).unwrap(), world.physics.definition(id).unwrap().shape);
            let placed = PlacedShape::new(shape).at(body.position).with_rotation(body.rotation);
            near(
                "gap",
                world.physics.closest(&placed, 1.0, &QueryFilter::SOLID.with_dynamic(false)).unwrap().unwrap().distance,
                0.0,
                0.003,
            );
            assert!(body.asleep && body.centre_of_mass.y > 0.0, "{body:?}");
        }
    });
}

#[test]
fn a_tower_of_hulls_stands_and_a_table_bears_a_load() {
    let mut world = world(Settings::default().with_sleep(false));
    let physics = &mut world.physics;
    physics.create(&ground()).unwrap();
    let cube = physics.add_hull(&corners(Vec3::splat(0.5))).unwrap();
    let tower: Vec<_> = (0..8)
        .map(|level| physics.create(&BodyDef::dynamic(cube.into()).at(Vec3::Y * (0.5 + level as f32))).unwrap())
        .collect();
    let legs =
        corners(vec3(0.9, 0.0, 0.4)).map(|at| PlacedShape::new(Shape::cuboid(0.05, 0.4, 0.05)).at(at + Vec3::Y * 0.4));
    let legs = physics.add_compound(&[legs[0], legs[1], legs[4], legs[5]]).unwrap();
    let table = physics
        .add_compound(&[
            PlacedShape::new(legs.into()),
            PlacedShape::new(Shape::cuboid(1.0, 0.05, 0.5)).at(Vec3::Y * 0.85),
        ])
        .unwrap();
    physics.create(&BodyDef::dynamic(table.into()).at(Vec3::X * 5.0)).unwrap();
    let balls =
        [0.2, 1.1].map(|y| physics.create(&BodyDef::dynamic(Shape::sphere(0.2)).at(vec3(5.0, y, 0.0))).unwrap());
    run(&mut world, 600);
    for (body, place) in [(tower[7], Vec3::Y * 7.5), (balls[0], vec3(5.0, 0.2, 0.0)), (balls[1], vec3(5.0, 1.1, 0.0))] {
        near("drift", world.physics.body(body).unwrap().position.distance(place), 0.0, 0.02);
    }
}

#[test]
fn a_free_body_turns_about_its_centre_of_mass_and_keeps_its_momentum() {
    samples(20, |random| {
        let mut world = world(Settings::default().with_gravity(Vec3::ZERO));
        let (shape, velocity) = (any_compound(&mut world.physics, random, 1.0).unwrap(), random.direction());
        let definition = BodyDef::dynamic(shape)
            .with_rotation(any_rotation(random))
            .with_velocity(velocity)
            .with_spin(random.direction() * 5.0);
        let id = world.physics.create(&definition).unwrap();
        let (inertia, before) = (world.physics.inertia(id).unwrap(), world.physics.body(id).unwrap());
        run(&mut world, 180);
        let after = world.physics.body(id).unwrap();
        let [then, now] = [before, after].map(|it| it.rotation * (inertia * (it.rotation.inverse() * it.spin)));
        near("the centre's stray", after.centre_of_mass.distance(before.centre_of_mass + velocity * 3.0), 0.0, 1e-3);
        near("change of momentum", now.distance(then) / then.length(), 0.0, 0.01);
    });
}

#[test]
fn each_triangle_has_its_own_friction_and_bounce() {
    samples(6, |random| {
        let (mut world, friction, speed) = (world(Settings::default()), random.range(0.3, 0.9), random.range(3.0, 6.0));
        let mesh = grid_mesh([40, 4], 1.0, |_, _| 0.0);
        let materials = [Material::new(0.0, 0.0), Material::new(friction, 0.0), Material::new(0.0, 0.8)];
        let indices: Vec<_> =
            (0..320).map(|triangle| if triangle < 16 { 2 } else { u8::from(triangle >= 160) }).collect();
        let shape = world.physics.add_mesh(&mesh.definition().with_materials(&materials, &indices)).unwrap();
        world.physics.create(&BodyDef::fixed(shape.into())).unwrap();
        let puck =
            BodyDef::dynamic(Shape::cuboid(0.05, 0.02, 0.05)).at(vec3(-5.0, 0.02, 0.3)).with_velocity(Vec3::X * speed);
        let puck = world.physics.create(&puck.with_friction(friction)).unwrap();
        let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.2)).at(vec3(-19.0, 2.2, 0.0))).unwrap();
        run(&mut world, 69);
        near("rebound", world.physics.body(ball).unwrap().position.y, 0.2 + 2.0 * 0.64, 0.1);
        run(&mut world, 200);
        near("stop", world.physics.body(puck).unwrap().position.x, speed * speed / (2.0 * friction * GRAVITY), 0.15);
    });
}
