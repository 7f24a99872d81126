//! Cylinders and cones at rest and rolling, and resistance to rolling and spinning.

use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, ColliderDef, Shape};
use sim_core::{Capacities, Settings, World};
use tests::{GRAVITY, any_rotation, grid_mesh, ground, height_field, run, samples, turn, world, world_with};

use crate::near;

/// With its axis along z, to roll along x.
fn barrel(radius: f32, half_height: f32) -> BodyDef {
    BodyDef::dynamic(Shape::cylinder(radius, half_height)).at(Vec3::Y * radius).with_rotation(turn(Vec3::X, 90.0))
}

/// Level at y = 0, from x = -6 to 54: a box, a mesh, a height field, tiles, or tiles that are one body's colliders.
fn floor(world: &mut World<'_>, sort: u32) {
    let (physics, tile) = (&mut world.physics, Shape::cuboid(1.0, 0.25, 3.0));
    let places = (0..30).map(|index| vec3(index as f32 * 2.0 - 5.0, -0.25, 0.0));
    let shape = match sort {
        0 => return physics.create(&ground()).map(drop).unwrap(),
        1 => physics.add_mesh(&grid_mesh([60, 6], 1.0, |_, _| 0.0).definition()).unwrap().into(),
        2 => height_field(physics, 40, 1.5, |_, _| 0.0),
        3 => return places.for_each(|place| _ = physics.create(&BodyDef::fixed(tile).at(place)).unwrap()),
        _ => {
            let tiles: Vec<_> = places.map(|place| ColliderDef::new(tile).at(place)).collect();
            return physics.create_with_colliders(&BodyDef::fixed(Shape::Empty), &tiles).map(drop).unwrap();
        }
    };
    physics.create(&BodyDef::fixed(shape).at(vec3(24.0, 0.0, 0.1))).unwrap();
}

#[test]
fn a_sliding_barrel_rolls_at_two_thirds_of_its_speed_and_keeps_it_on_every_floor() {
    samples(6, |random| {
        for sort in 0..5 {
            let (radius, half, speed) = (random.range(0.1, 0.6), random.range(0.05, 0.8), random.range(1.0, 9.0));
            let mut world = world(Settings::default());
            floor(&mut world, sort);
            let id = world.physics.create(&barrel(radius, half).with_velocity(Vec3::X * speed)).unwrap();
            run(&mut world, 60);
            let start = world.physics.body(id).unwrap().position.x;
            for _ in 0..360 {
                run(&mut world, 1);
                let body = world.physics.body(id).unwrap();
                let context =
                    format!("{radius} by {half} at {speed} on floor {sort}, tick {}: {body:?}", world.ticks());
                assert!(body.velocity.distance(Vec3::X * speed * 2.0 / 3.0) < 0.01 * speed, "{context}");
                assert!(
                    (body.position.y - radius).abs() < 0.002
                        && (body.spin.z * radius + body.velocity.x).abs() < 0.01 * speed,
                    "{context}"
                );
            }
            near(
                "the way that it rolled",
                world.physics.body(id).unwrap().position.x - start,
                4.0 * speed,
                0.04 * speed,
            );
        }
    });
}

#[test]
fn fifteen_poker_chips_stack_and_sleep() {
    samples(6, |random| {
        let (mut world, half, gap) = (world(Settings::default()), 0.00165, random.below(2) as f32 * 0.0005);
        floor(&mut world, random.below(3));
        let chips: Vec<BodyId> = (0..15)
            .map(|index| {
                let place = (random.direction() * 0.002).with_y(half + index as f32 * (2.0 * half + gap));
                let chip = BodyDef::dynamic(Shape::cylinder(0.0195, half)).at(place).with_density(2900.0);
                world.physics.create(&chip.with_rotation(turn(Vec3::Y, random.range(0.0, 360.0)))).unwrap()
            })
            .collect();
        run(&mut world, 180);
        for (index, body) in chips.iter().map(|&chip| world.physics.body(chip).unwrap()).enumerate() {
            assert!(body.asleep && body.position.with_y(0.0).length() < 0.003, "chip {index}: {body:?}");
            near(
                "a chip's height",
                body.position.y,
                half * (2 * index + 1) as f32,
                0.02 * 2.0 * half * (index + 1) as f32,
            );
        }
    });
}

#[test]
fn a_pile_of_logs_between_two_walls_sleeps_at_its_true_height() {
    let (mut world, radius) = (world(Settings::default()), 0.2);
    world.physics.create(&ground()).unwrap();
    for side in [-1.0, 1.0] {
        world.physics.create(&BodyDef::fixed(Shape::cuboid(0.1, 1.0, 3.0)).at(vec3(side * 0.9, 0.0, 0.0))).unwrap();
    }
    let places = (0..4).flat_map(|layer| (0..4 - layer).map(move |at| (layer as f32, at as f32)));
    let places: Vec<_> =
        places.map(|(layer, at)| vec3(2.0 * at + layer - 3.0, 1.0 + layer * 3_f32.sqrt(), 0.0) * radius).collect();
    let logs: Vec<_> =
        places.iter().map(|&place| world.physics.create(&barrel(radius, 1.0).at(place)).unwrap()).collect();
    run(&mut world, 120);
    for (log, place) in logs.into_iter().map(|log| world.physics.body(log).unwrap()).zip(places) {
        assert!(log.asleep && log.position.distance(place) < 0.004, "{log:?} is not at {place}");
    }
}

#[test]
fn dropped_cylinders_and_cones_come_to_rest_on_a_face_or_a_side() {
    samples(60, |random| {
        let (mut world, radius, half) = (world(Settings::default()), random.range(0.1, 0.5), random.range(0.1, 0.5));
        floor(&mut world, random.below(3));
        let is_cone = random.below(2) == 0;
        let shape = if is_cone { Shape::cone(radius, half) } else { Shape::cylinder(radius, half) };
        let body = BodyDef::dynamic(shape).at(vec3(20.0, 1.2, 0.0)).with_rotation(any_rotation(random));
        let id = world.physics.create(&body.with_rolling_resistance(0.05)).unwrap();
        run(&mut world, 900);
        let body = world.physics.body(id).unwrap();
        let heights =
            if is_cone { [0.5 * half, 1.5 * half * radius / radius.hypot(2.0 * half)] } else { [half, radius] };
        assert!(
            body.asleep && heights.iter().any(|height| (body.centre_of_mass.y - height).abs() < 0.003),
            "{shape:?}: {body:?}"
        );
    });
}

#[test]
fn a_cone_on_its_side_rolls_round_its_tip() {
    let (mut world, radius, half) = (world(Settings::default()), 0.2_f32, 0.4);
    world.physics.create(&ground()).unwrap();
    let rotation = Quat::from_rotation_z(core::f32::consts::FRAC_PI_2 + (radius / (2.0 * half)).atan());
    let (centre, spin) = (rotation * Vec3::NEG_Y * 1.5 * half, Vec3::X * 4.0);
    let cone = BodyDef::dynamic(Shape::cone(radius, half)).at(rotation * Vec3::NEG_Y * half).with_rotation(rotation);
    let id = world.physics.create(&cone.with_spin(spin).with_velocity(spin.cross(centre))).unwrap();
    run(&mut world, 300);
    let body = world.physics.body(id).unwrap();
    assert!((body.position + body.rotation * Vec3::Y * half).length() < 0.03, "{body:?}");
    near("its speed", body.velocity.length(), spin.cross(centre).length(), 0.03);
}

/// `inertia` is in units of m r². A great load calls for the direct solver.
fn slowing(shape: Shape, radius: f32, inertia: f32, resistance: f32, heading: Quat, is_on_a_board: bool) {
    let mut world = world(Settings::default());
    world.physics.create(&ground().at(Vec3::Y * if is_on_a_board { -1.02 } else { -1.0 })).unwrap();
    if is_on_a_board {
        world
            .physics
            .create(&BodyDef::dynamic(Shape::cuboid(9.0, 0.01, 9.0)).at(Vec3::Y * -0.01).with_mass(1.0))
            .unwrap();
    }
    let body =
        BodyDef::dynamic(shape).at(Vec3::Y * radius).with_rotation(heading * turn(Vec3::X, 90.0)).with_mass(1000.0);
    let body = body.with_velocity(heading * Vec3::X * 2.0).with_spin(heading * Vec3::NEG_Z * 2.0 / radius);
    let id = world.physics.create(&body.with_rolling_resistance(resistance)).unwrap();
    run(&mut world, 60);
    let (body, loss) = (world.physics.body(id).unwrap(), resistance * GRAVITY / (1.0 + inertia));
    assert!(
        body.velocity.distance(heading * Vec3::X * (2.0 - loss)) < 0.02 * loss + 0.002,
        "{shape:?} should lose {loss}: {body:?}"
    );
    run(&mut world, (60.0 * 2.0 / loss) as u32);
    assert!(world.physics.body(id).unwrap().asleep, "{shape:?}");
}

#[test]
fn rolling_resistance_slows_a_ball_at_five_sevenths_and_a_barrel_at_two_thirds_of_it_times_g() {
    samples(8, |random| {
        let (radius, resistance) = (random.range(0.05, 0.5), random.range(0.04, 0.15));
        let (heading, is_on_a_board) = (turn(Vec3::Y, random.range(0.0, 360.0)), random.below(2) == 0);
        slowing(Shape::sphere(radius), radius, 0.4, resistance, heading, is_on_a_board);
        slowing(Shape::cylinder(radius, 0.3), radius, 0.5, resistance, heading, is_on_a_board);
    });
}

#[test]
fn a_ball_stays_on_a_slope_that_is_less_than_the_larger_resistance() {
    for (slope, stays) in [(0.08_f32, true), (0.12, false)] {
        let (mut world, tilt) = (world(Settings::default().with_sleep(false)), Quat::from_rotation_z(slope.atan()));
        world
            .physics
            .create(&ground().at(tilt * Vec3::NEG_Y).with_rotation(tilt).with_rolling_resistance(0.1))
            .unwrap();
        let ball = BodyDef::dynamic(Shape::sphere(0.2)).at(tilt * Vec3::Y * 0.2).with_rolling_resistance(0.01);
        let id = world.physics.create(&ball).unwrap();
        run(&mut world, 300);
        let way = world.physics.body(id).unwrap().position.distance(ball.position);
        let rolled = 0.5 * 5.0 / 7.0 * GRAVITY * (slope - 0.1) / slope.hypot(1.0) * 25.0;
        near(
            "the way that it rolled",
            way,
            if stays { 0.0 } else { rolled },
            if stays { 0.002 } else { 0.05 * rolled },
        );
    }
}

#[test]
fn spinning_resistance_stops_a_ball_that_spins_on_the_spot() {
    let ball = BodyDef::dynamic(Shape::sphere(0.25)).at(Vec3::Y * 0.25).with_spin(Vec3::Y * 10.0);
    let cases = [(ball, 0.0), (ball.with_spinning_resistance(0.04), 0.04), (ball.with_rolling_resistance(0.02), 0.02)];
    for (ball, resistance) in
        cases.into_iter().chain([(ball.with_rolling_resistance(0.1).with_spinning_resistance(0.0), 0.0)])
    {
        let mut world = world_with(Capacities::for_bodies(2), Settings::default());
        let [_, id] = [ground(), ball].map(|body| world.physics.create(&body).unwrap());
        run(&mut world, 60);
        near("its spin", world.physics.body(id).unwrap().spin.y, 10.0 - resistance * GRAVITY / (0.4 * 0.25), 0.05);
    }
}
