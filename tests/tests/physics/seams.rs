//! No ghost collisions where pieces of ground abut, and real ones where they do not.

use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, BodyKind, Physics, PlacedShape, Shape};
use sim_core::{Random, Settings};
use tests::{box_mesh, corners, grid_mesh, ground, height_field, run, samples, turn, world};

use crate::near;

/// A frictionless floor of some sort, two tiles wide and from x = 0 to 24 tiles along, with its top at y = 0.
fn lay_floor(physics: &mut Physics<'_>, kind: BodyKind, sort: u32, size: f32, heading: Quat) {
    let (half, places) = (
        vec3(size / 2.0, 0.25, size / 2.0),
        (0..48).map(|index| vec3((index / 2) as f32, 0.0, (index % 2) as f32 - 0.5) * size),
    );
    let (tile, sunk) = match sort {
        0 | 1 => (Shape::Box { half_extents: half }, half.y),
        2 => (physics.add_hull(&corners(half)).unwrap().into(), half.y),
        3 => (box_mesh(physics, half), half.y),
        4 => (physics.add_mesh(&grid_mesh([2, 2], size / 2.0, |_, _| 0.0).definition()).unwrap().into(), 0.0),
        _ => (height_field(physics, 3, size / 3.0, |_, _| 0.0), 0.0),
    };
    let parts: Vec<_> = places.map(|place| PlacedShape::new(tile).at(place - Vec3::Y * sunk)).collect();
    let parts = if sort == 1 { vec![PlacedShape::new(physics.add_compound(&parts).unwrap().into())] } else { parts };
    for part in parts {
        physics
            .create(
                &BodyDef::new(kind, part.shape).at(heading * part.position).with_rotation(heading).with_friction(0.0),
            )
            .unwrap();
    }
}

/// A shape of some sort, as it lies with its centre `half` above the ground.
fn slider(physics: &mut Physics<'_>, sort: u32, half: f32, random: &mut Random) -> BodyDef {
    let yaw = turn(Vec3::Y, if random.below(2) == 0 { 0.0 } else { random.range(0.0, 90.0) });
    let (cube, pair) = (
        Shape::cuboid(half, half, half),
        [-half, half].map(|x| PlacedShape::new(Shape::cuboid(half, half, half)).at(Vec3::X * x)),
    );
    let (shape, rotation) = match sort {
        0 => (cube, yaw),
        1 => (Shape::sphere(half), yaw),
        2 => (Shape::capsule(half, half), yaw * turn(Vec3::Z, 90.0)),
        3 => (physics.add_hull(&corners(Vec3::splat(half))).unwrap().into(), yaw),
        4 => (Shape::cylinder(half, half), yaw),
        5 => (Shape::cylinder(half, half), yaw * turn(Vec3::Z, 90.0)),
        6 => (Shape::cone(1.5 * half, half), yaw),
        _ => (physics.add_compound(&pair).unwrap().into(), yaw),
    };
    BodyDef::dynamic(shape).with_rotation(rotation).with_friction(0.0)
}

#[test]
fn every_shape_slides_over_the_seams_of_every_floor() {
    samples(8, |random| {
        for (floor, sort) in (0..6).flat_map(|floor| (0..8).map(move |sort| (floor, sort))) {
            let (mut world, size, speed) =
                (world(Settings::default()), random.range(0.8, 2.0), random.range(0.5, 12.0));
            let (half, heading) =
                (random.range(0.08, 0.25), turn(Vec3::Y, random.below(2) as f32 * random.range(0.0, 360.0)));
            let kind = if random.below(4) == 0 { BodyKind::Kinematic } else { BodyKind::Static };
            lay_floor(&mut world.physics, kind, floor, size, heading);
            let (start, velocity) =
                (heading * vec3(size, half, random.range(-0.1, 0.1)), heading * vec3(speed, 0.0, 0.0));
            let body = slider(&mut world.physics, sort, half, random).at(start).with_velocity(velocity);
            let id = world.physics.create(&body).unwrap();
            for _ in 0..(60.0 * 20.0 * size / speed).min(300.0) as u32 {
                run(&mut world, 1);
                let body = world.physics.body(id).unwrap();
                assert!(
                    body.velocity.with_y(0.0).distance(velocity) < 0.01 * speed
                        && (body.position.y - half).abs() < 0.004,
                    "shape {sort} of {half} on floor {floor} of {size} at {speed}, tick {}: {body:?}",
                    world.ticks()
                );
            }
        }
    });
}

/// A bevel's faces and edges lean just off the floor, so they give axes that part it from the next triangle without being the nearest.
#[test]
fn bevelled_crates_slide_over_flat_seams() {
    samples(6, |random| {
        let (mut world, half, bevel) = (world(Settings::default()), vec3(0.4, 0.2, 0.3), random.range(0.001, 0.008));
        let floor = world.physics.add_mesh(&grid_mesh([60, 8], 0.4, |_, _| 0.0).definition()).unwrap();
        world.physics.create(&BodyDef::new(BodyKind::Static, floor.into()).with_friction(0.0)).unwrap();
        let points = Vec3::AXES.map(|axis| corners(half - (Vec3::ONE - axis) * bevel)).concat();
        let shape = BodyDef::dynamic(world.physics.add_hull(&points).unwrap().into()).with_friction(0.0);
        for _ in 0..40 {
            let (start, velocity) =
                (vec3(random.range(-9.0, -8.0), half.y, random.range(-0.4, 0.4)), Vec3::X * random.range(1.0, 10.0));
            let id = world.physics.create(&shape.at(start).with_velocity(velocity)).unwrap();
            run(&mut world, 60);
            let body = world.physics.body(id).unwrap();
            assert!(body.velocity.distance(velocity) < 0.05, "a bevel of {bevel} from {start} at {velocity}: {body:?}");
            world.physics.remove(id).unwrap();
        }
    });
}

/// Its edge has no thickness, so the least sinking puts it under the next triangle.
#[test]
fn a_blade_slides_edge_first_over_flat_seams() {
    samples(40, |random| {
        let (mut world, cell, back) = (world(Settings::default()), random.range(0.15, 0.5), random.range(0.01, 0.1));
        let floor = world.physics.add_mesh(&grid_mesh([160, 10], cell, |_, _| 0.0).definition()).unwrap();
        world.physics.create(&BodyDef::new(BodyKind::Static, floor.into()).with_friction(0.0)).unwrap();
        let points = [-0.3, 0.3].map(|z| [vec3(0.5, 0.0, z), vec3(-0.5, 0.0, z), vec3(-0.5, back, z)]).concat();
        let (start, velocity) = (vec3(random.range(-9.0, -8.0), 0.0, 0.0), Vec3::X * random.range(3.0, 10.0));
        let blade = BodyDef::dynamic(world.physics.add_hull(&points).unwrap().into()).with_friction(0.0);
        let blade = blade.with_rotation(turn(Vec3::Y, random.range(-60.0, 60.0))).at(start).with_velocity(velocity);
        let id = world.physics.create(&blade).unwrap();
        run(&mut world, 90);
        let body = world.physics.body(id).unwrap();
        assert!(body.velocity.distance(velocity) < 0.05, "{back} thick on cells of {cell} at {velocity}: {body:?}");
    });
}

#[test]
fn a_box_slides_from_a_floor_onto_a_ramp_that_abuts_it() {
    samples(12, |random| {
        let (mut world, rotation) = (world(Settings::default()), turn(Vec3::Z, random.range(3.0, 15.0)));
        let slab = BodyDef::fixed(Shape::cuboid(10.0, 0.5, 5.0)).with_friction(0.0);
        world.physics.create(&slab.at(vec3(-10.0, -0.5, 0.0))).unwrap();
        world.physics.create(&slab.at(rotation * vec3(10.0, -0.5, 0.0)).with_rotation(rotation)).unwrap();
        let cube = BodyDef::dynamic(Shape::cuboid(0.3, 0.2, 0.3)).at(vec3(random.range(-2.0, -1.0), 0.2, 0.0));
        let id = world.physics.create(&cube.with_velocity(Vec3::X * 5.0)).unwrap();
        run(&mut world, 60);
        assert!(world.physics.body(id).unwrap().position.x > 2.0, "{:?}", world.physics.body(id));
    });
}

#[test]
fn a_real_kerb_or_wall_on_the_floor_still_stops_a_box() {
    samples(24, |random| {
        let (mut world, height, half) =
            (world(Settings::default()), [0.01, 0.05, 1.0][random.below(3) as usize], random.range(0.01, 0.3));
        world.physics.create(&ground().with_friction(0.0)).unwrap();
        let size = vec3(1.0, height / 2.0, 3.0);
        let kerb =
            if random.below(2) == 0 { Shape::Box { half_extents: size } } else { box_mesh(&mut world.physics, size) };
        world.physics.create(&BodyDef::fixed(kerb).at(vec3(2.0, height / 2.0, 0.0))).unwrap();
        let slab = BodyDef::dynamic(Shape::cuboid(0.4, half, 0.4)).at(Vec3::Y * half).with_velocity(Vec3::X * 0.6);
        let id = world.physics.create(&slab).unwrap();
        run(&mut world, 180);
        let x = world.physics.body(id).unwrap().position.x;
        near("where it stopped", x.max(0.6), 0.6, 0.02);
    });
}
