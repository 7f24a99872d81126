//! Layers, ignored pairs, one-way platforms and conveyors.

use sim_core::Settings;
use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, Shape};
use tests::{GRAVITY, any_primitive, grid_mesh, ground, run, samples, turn, world};

use crate::near;

#[test]
fn a_pair_collides_when_each_layer_meets_the_other_mask() {
    samples(40, |random| {
        let [floor_layer, floor_mask, layer, mask] = [(); 4].map(|()| random.below(4));
        let (mut world, speed) = (world(Settings::default()), random.range(0.0, 100.0));
        world.physics.create(&ground().with_layer(floor_layer).with_mask(floor_mask)).unwrap();
        let ball = BodyDef::dynamic(Shape::sphere(0.2)).at(Vec3::Y).with_velocity(Vec3::NEG_Y * speed);
        let ball = world.physics.create(&ball.with_layer(layer).with_mask(mask)).unwrap();
        run(&mut world, 60);
        assert_eq!(
            world.physics.body(ball).unwrap().position.y > 0.0,
            layer & floor_mask != 0 && floor_layer & mask != 0
        );
    });
}

#[test]
fn an_ignored_pair_collides_again_when_told_and_its_slot_is_not_inherited() {
    let mut world = world(Settings::default());
    let (floor, cube) =
        (world.physics.create(&ground()).unwrap(), BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(Vec3::Y * 0.5));
    let first = world.physics.create(&cube).unwrap();
    world.physics.set_ignored(first, floor, true).unwrap();
    run(&mut world, 10);
    assert!(world.physics.body(first).unwrap().position.y < 0.4);
    world.physics.set_ignored(floor, first, false).unwrap();
    run(&mut world, 60);
    near("pushed back out", world.physics.body(first).unwrap().position.y, 0.5, 0.01);
    world.physics.set_ignored(floor, first, true).unwrap();
    world.physics.remove(first).unwrap();
    let second = world.physics.create(&cube).unwrap();
    run(&mut world, 60);
    near("its successor", world.physics.body(second).unwrap().position.y, 0.5, 0.01);
}

#[test]
fn a_one_way_platform_is_passed_from_below_and_landed_on() {
    samples(40, |random| {
        let (mut world, shape, apex) =
            (world(Settings::default()), any_primitive(random, 0.15, 0.4), random.range(1.5, 30.0));
        let sheet = world.physics.add_mesh(&grid_mesh([6, 6], 1.0, |_, _| 0.0).definition()).unwrap();
        let platform = [BodyDef::fixed(Shape::cuboid(3.0, 0.1, 3.0)).at(Vec3::Y * -0.1), BodyDef::fixed(sheet.into())];
        world.physics.create(&platform[random.below(2) as usize].with_one_way(Vec3::Y)).unwrap();
        let thrown = |x: f32, apex: f32| {
            BodyDef::dynamic(shape)
                .at(vec3(x, -2.0, 0.2))
                .with_velocity(Vec3::Y * (2.0 * GRAVITY * (apex + 2.0)).sqrt())
        };
        let [clears, falls_short] =
            [thrown(-1.0, apex), thrown(1.0, 0.05)].map(|it| world.physics.create(&it).unwrap());
        run(&mut world, 400);
        assert!(
            (0.1..0.81).contains(&world.physics.body(clears).unwrap().position.y),
            "{:?}",
            world.physics.body(clears)
        );
        assert!(world.physics.body(falls_short).unwrap().position.y < -5.0);
    });
}

#[test]
fn a_conveyor_drags_by_friction_and_wakes_its_load_when_it_starts() {
    samples(10, |random| {
        let (mut world, speed, rotation) =
            (world(Settings::default()), random.range(2.0, 5.0), turn(Vec3::Y, random.range(0.0, 360.0)));
        let belt = ground().with_rotation(rotation);
        let [id, load] = [belt, BodyDef::dynamic(Shape::cuboid(0.3, 0.1, 0.3)).at(Vec3::Y * 0.1)]
            .map(|it| world.physics.create(&it).unwrap());
        run(&mut world, 60);
        world.physics.redefine(id, &belt.with_surface_velocity(Vec3::X * speed)).unwrap();
        run(&mut world, 15);
        near("speed while it slips", world.physics.body(load).unwrap().velocity.length(), 0.6 * GRAVITY * 0.25, 0.05);
        run(&mut world, 60);
        assert!(world.physics.body(load).unwrap().velocity.distance(rotation * Vec3::X * speed) < 0.01);
    });
}
