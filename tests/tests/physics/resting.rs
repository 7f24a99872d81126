use sim_core::Settings;
use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, Shape};
use tests::*;

use crate::near;

#[test]
fn a_sliding_box_stops_after_v_squared_over_two_mu_g() {
    samples(40, |random| {
        let (speed, mine, theirs) = (random.range(2.0, 12.0), random.range(0.2, 0.9), random.range(0.2, 0.9));
        let (size, heading) = (random.range(0.1, 1.0), turn(Vec3::Y, random.range(0.0, 360.0)) * Vec3::X);
        let mut world = world(Settings::default());
        world.physics.create(&ground().with_friction(theirs)).unwrap();
        let slider = BodyDef::dynamic(Shape::cuboid(size, size / 2.0, size)).at(Vec3::Y * size / 2.0);
        let id = world.physics.create(&slider.with_velocity(heading * speed).with_friction(mine)).unwrap();
        run(&mut world, 400);
        let distance = speed * speed / (2.0 * (mine * theirs).sqrt() * GRAVITY);
        let end = world.physics.body(id).unwrap().position.with_y(0.0);
        near("miss", end.distance(heading * distance), 0.0, distance * 0.03);
    });
}

#[test]
fn a_sliding_ball_rolls_on_at_five_sevenths_of_its_speed() {
    samples(30, |random| {
        let (speed, radius) = (random.range(1.0, 20.0), random.range(0.05, 1.5));
        let mut world = world(Settings::default());
        world.physics.create(&ground()).unwrap();
        let ball = BodyDef::dynamic(Shape::sphere(radius)).at(Vec3::Y * radius).with_velocity(Vec3::X * speed);
        let id = world.physics.create(&ball).unwrap();
        run(&mut world, 180);
        near("speed", world.physics.body(id).unwrap().velocity.x, speed * 5.0 / 7.0, speed * 0.005);
    });
}

#[test]
fn a_box_holds_on_a_slope_below_the_friction_angle_and_slides_above_it() {
    samples(30, |random| {
        let friction: f32 = random.range(0.2, 0.9);
        for excess in [-2.0, 5.0] {
            let degrees = friction.atan().to_degrees() + excess;
            let (mut world, tilt) = (world(Settings::default().with_sleep(false)), turn(Vec3::Z, degrees));
            world.physics.create(&ground().at(tilt * -Vec3::Y).with_rotation(tilt).with_friction(friction)).unwrap();
            let block = BodyDef::dynamic(Shape::cuboid(0.5, 0.2, 0.5)).at(tilt * Vec3::Y * 0.2).with_rotation(tilt);
            let id = world.physics.create(&block.with_friction(friction)).unwrap();
            run(&mut world, 120);
            let (sine, cosine) = degrees.to_radians().sin_cos();
            let distance = 2.0 * GRAVITY * (sine - friction * cosine).max(0.0);
            near(
                "slide",
                world.physics.body(id).unwrap().position.distance(block.position),
                distance,
                0.005 + distance * 0.03,
            );
        }
    });
}

#[test]
fn a_spinning_box_is_stopped_by_twist_friction() {
    let mut world = world(Settings::default());
    world.physics.create(&ground()).unwrap();
    let top = BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(Vec3::Y * 0.5).with_spin(Vec3::Y * 10.0);
    let id = world.physics.create(&top).unwrap();
    run(&mut world, 12);
    // Its weight rests on four corners, and its inertia is a sixth of its mass.
    near("spin", world.physics.body(id).unwrap().spin.y, 10.0 - 0.2 * 0.6 * GRAVITY * 0.5_f32.sqrt() * 6.0, 0.3);
}

#[test]
fn a_body_rebounds_to_restitution_squared_of_its_drop() {
    samples(60, |random| {
        let (height, restitution, size) = (random.range(0.5, 8.0), random.range(0.3, 1.0), random.range(0.05, 1.0));
        let shape = [Shape::sphere(size), Shape::cuboid(size, size, size)][random.below(2) as usize];
        let mut world = world(Settings::default());
        world.physics.create(&ground()).unwrap();
        let body = BodyDef::dynamic(shape).at(Vec3::Y * (height + size)).with_restitution(restitution);
        let id = world.physics.create(&body).unwrap();
        run(&mut world, (60.0 * (2.0 * height / GRAVITY).sqrt() * (1.0 + restitution)).round() as u32);
        let body = world.physics.body(id).unwrap();
        near("rebound", body.position.y - size, height * restitution * restitution, height * 0.03);
        near("spin", body.spin.length() * size, 0.0, 0.05);
    });
}

#[test]
fn a_ball_bounces_however_slowly_it_lands_and_yet_comes_to_rest() {
    let mut world = world(Settings::default());
    world.physics.create(&ground()).unwrap();
    let ball = BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::Y * 0.53).with_restitution(0.9);
    let id = world.physics.create(&ball).unwrap();
    run(&mut world, 9);
    near("its height at the top of the bounce", world.physics.body(id).unwrap().position.y, 0.5 + 0.03 * 0.81, 0.003);
    run(&mut world, 120);
    assert!(world.physics.body(id).unwrap().asleep);
}

#[test]
fn a_tower_stands() {
    samples(20, |random| {
        let (storeys, half) = (5 + random.below(15), random.range(0.05, 1.0));
        let mut world = world(Settings::default().with_sleep(false));
        world.physics.create(&ground()).unwrap();
        let cube =
            |storey| BodyDef::dynamic(Shape::cuboid(half, half, half)).at(Vec3::Y * half * (2 * storey + 1) as f32);
        let ids: Vec<_> = (0..storeys).map(|storey| world.physics.create(&cube(storey)).unwrap()).collect();
        run(&mut world, 600);
        let moved = world.physics.body(ids[ids.len() - 1]).unwrap().position - cube(storeys - 1).position;
        near("sideways drift", moved.with_y(0.0).length(), 0.0, 0.02);
        near("sag", moved.y, 0.0, 0.05);
    });
}

#[test]
fn any_shape_dropped_any_way_never_gains_energy_and_ends_on_the_ground() {
    samples(100, |random| {
        let size = vec3(random.range(0.02, 1.0), random.range(0.02, 1.0), random.range(0.02, 1.0));
        let shape = [Shape::Box { half_extents: size }, Shape::capsule(size.x / 4.0, size.y)][random.below(2) as usize];
        let mut world = world(Settings::default());
        world.physics.create(&ground()).unwrap();
        let body = BodyDef::dynamic(shape).at(Vec3::Y * 3.0).with_rotation(any_rotation(random));
        let id = world.physics.create(&body.with_spin(random.direction() * 3.0)).unwrap();
        for _ in 0..400 {
            run(&mut world, 1);
            let body = world.physics.body(id).unwrap();
            let energy = body.velocity.length_squared() / 2.0 + GRAVITY * body.position.y;
            assert!(energy < GRAVITY * 3.0 + 0.1, "{shape:?} has gained energy: {body:?}");
        }
        // A slender box rocks for a long time, as a real one does.
        run(&mut world, 900);
        let body = world.physics.body(id).unwrap();
        let up = (body.rotation.inverse() * Vec3::Y).abs();
        let reach =
            if let Shape::Capsule { radius, half_length } = shape { radius + up.y * half_length } else { up.dot(size) };
        near("gap", body.position.y - reach, 0.0, 0.003);
        assert!(body.asleep || matches!(shape, Shape::Capsule { .. }), "{shape:?} is still moving: {body:?}");
    });
}

#[test]
fn a_plate_under_more_boxes_than_there_are_colours_carries_them_all() {
    let mut world = world(Settings::default());
    world.physics.create(&ground()).unwrap();
    world.physics.create(&BodyDef::dynamic(Shape::cuboid(4.0, 0.1, 4.0)).at(Vec3::Y * 0.1)).unwrap();
    let place = |index: u32| vec3((index % 7) as f32 - 3.0, 0.5, (index / 7) as f32 - 3.0);
    let cube = BodyDef::dynamic(Shape::cuboid(0.3, 0.3, 0.3));
    let ids: Vec<_> = (0..49).map(|index| world.physics.create(&cube.at(place(index))).unwrap()).collect();
    run(&mut world, 120);
    for (id, index) in ids.into_iter().zip(0..) {
        near("movement", world.physics.body(id).unwrap().position.distance(place(index)), 0.0, 0.005);
    }
}

/// As a scanned or decomposed model has. A contact is of one small face, and the hull tips slowly onto the next.
#[test]
fn a_hull_with_almost_level_faces_sleeps_on_the_ground_and_not_in_it() {
    samples(40, |random| {
        let (mut world, half) = (world(Settings::default()), vec3(0.4, 0.2, 0.3));
        let mesh = world.physics.add_mesh(&grid_mesh([2, 2], 20.0, |_, _| 0.0).definition()).unwrap();
        world.physics.create(&if random.below(2) == 0 { ground() } else { BodyDef::fixed(mesh.into()) }).unwrap();
        let middles = Vec3::AXES.into_iter().flat_map(|axis| [axis * half, -axis * half]);
        let points = Vec::from_iter(corners(half).into_iter().chain(middles).map(|it| it + random.direction() * 5e-4));
        let hull = BodyDef::dynamic(world.physics.add_hull(&points).unwrap().into()).at(vec3(3.0, 1.0, 9.0));
        let id = world.physics.create(&hull.with_rotation(turn(random.direction(), random.range(0.0, 180.0)))).unwrap();
        run(&mut world, 480);
        let body = world.physics.body(id).unwrap();
        assert!(body.asleep, "{body:?}");
        let lowest = points.iter().map(|&it| (body.position + body.rotation * it).y).fold(f32::MAX, f32::min);
        near("the lowest corner", lowest, 0.0, 0.0015);
    });
}
