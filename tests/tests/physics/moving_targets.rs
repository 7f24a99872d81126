//! Fast bodies, against bodies that move.

use sim_core::Settings;
use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, BodyKind, Shape};
use tests::{any_compound, any_primitive, any_rotation, any_stone, grid_mesh, run, samples, world};

use crate::near;

fn space() -> sim_core::OwnedWorld {
    world(Settings::default().with_gravity(Vec3::ZERO))
}

#[test]
fn a_bullet_does_not_pass_through_a_plate_of_any_kind_however_either_moves() {
    samples(200, |random| {
        let (mut world, speed, plate_speed) =
            (space(), random.range(20.0, 400.0), random.below(2) as f32 * random.range(-150.0, 10.0));
        let physics = &mut world.physics;
        let (thin, sheet) = (
            Shape::cuboid(0.02, 60.0, 60.0),
            physics.add_mesh(&grid_mesh([2, 2], 60.0, |_, _| 0.0).definition()).unwrap(),
        );
        let plates = [
            BodyDef::dynamic(thin),
            BodyDef::kinematic(thin),
            BodyDef::kinematic(sheet.into()).with_rotation(tests::turn(Vec3::Z, 90.0)),
        ];
        let plate = physics
            .create(&plates[random.below(3) as usize].at(Vec3::X * 12.0).with_velocity(Vec3::X * plate_speed))
            .unwrap();
        let shape = match random.below(4) {
            0 => physics.add_hull(&any_stone::<12>(random, 0.08)).unwrap().into(),
            1 => any_compound(physics, random, 0.15).unwrap(),
            _ => any_primitive(random, 0.03, 0.2),
        };
        if plate_speed == 0.0 {
            run(&mut world, 40);
        }
        let bullet = BodyDef::dynamic(shape).with_rotation(any_rotation(random)).with_velocity(vec3(speed, 1.0, 2.0));
        let bullet = world.physics.create(&bullet).unwrap();
        run(&mut world, 90);
        let [bullet, plate] = [bullet, plate].map(|id| world.physics.body(id).unwrap());
        assert!(bullet.centre_of_mass.x < plate.position.x, "{bullet:?} passed {plate:?}");
    });
}

#[test]
fn bullets_meet_head_on_and_hand_over_their_momentum() {
    samples(40, |random| {
        let (mut world, speeds) = (space(), [random.range(30.0, 300.0), random.range(-300.0, 0.0)]);
        let ball = BodyDef::dynamic(Shape::sphere(random.range(0.03, 0.2)));
        let balls =
            [ball.with_velocity(Vec3::X * speeds[0]), ball.at(Vec3::X * 9.0).with_velocity(Vec3::X * speeds[1])];
        let ids = balls.map(|it| world.physics.create(&it).unwrap());
        run(&mut world, 30);
        let [first, second] = ids.map(|id| world.physics.body(id).unwrap());
        assert!(first.position.x < second.position.x);
        near("their speed", first.velocity.x, (speeds[0] + speeds[1]) / 2.0, 1.0);
        near("momentum", first.velocity.x + second.velocity.x, speeds[0] + speeds[1], 0.01);
    });
}

#[test]
fn a_moving_plate_does_not_carry_a_bullet_through_a_wall() {
    let mut world = space();
    world.physics.create(&BodyDef::fixed(Shape::cuboid(0.05, 5.0, 5.0)).at(Vec3::X)).unwrap();
    world
        .physics
        .create(
            &BodyDef::new(BodyKind::Kinematic, Shape::cuboid(0.05, 5.0, 5.0))
                .at(-Vec3::X)
                .with_velocity(Vec3::X * 240.0),
        )
        .unwrap();
    let bullet = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.1))).unwrap();
    run(&mut world, 5);
    assert!((0.5..1.0).contains(&world.physics.body(bullet).unwrap().position.x));
}

#[test]
fn fast_hulls_and_compounds_do_not_pass_through_static_ground() {
    samples(60, |random| {
        let mut world = world(Settings::default());
        let physics = &mut world.physics;
        let floors = [Shape::cuboid(400.0, 0.02, 400.0), tests::height_field(physics, 20, 40.0, |_, _| 0.0)];
        physics.create(&BodyDef::fixed(floors[random.below(2) as usize])).unwrap();
        let shapes = [
            physics.add_hull(&any_stone::<12>(random, 0.1).map(|it| it + 1.0)).unwrap().into(),
            any_compound(physics, random, 0.3).unwrap(),
        ];
        let thrown = shapes.map(|shape| {
            let body = BodyDef::dynamic(shape)
                .at(vec3(random.range(-9.0, 9.0), 9.0, 0.0))
                .with_spin(random.direction() * 10.0);
            physics.create(&body.with_velocity(Vec3::NEG_Y * random.range(10.0, 150.0))).unwrap()
        });
        run(&mut world, 120);
        thrown.into_iter().for_each(|id| assert!(world.physics.body(id).unwrap().centre_of_mass.y > 0.0));
    });
}
