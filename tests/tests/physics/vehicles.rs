//! Vehicles against mechanics, from toys to lorries.

use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{Body, BodyDef, BodyId, Controls, EngineDef, Material, MeshDef, Shape, VehicleDef, WheelDef};
use sim_core::{Capacities, OwnedWorld, Random, Settings, World};
use tests::*;

use crate::near;

/// A box on four wheels, on ground whose top passes through the origin.
#[derive(Clone, Copy, Debug)]
struct Car {
    /// One for a family car.
    size: f32,
    mass: f32,
    /// Between the tyres and the ground.
    friction: f32,
    drives: [bool; 2],
    tick_rate: f32,
}

impl Car {
    const FAMILY: Self = Self { size: 1.0, mass: 1200.0, friction: 1.0, drives: [false, true], tick_rate: 60.0 };

    fn any(random: &mut Random) -> Self {
        let size = log_range(random, 0.08, 2.5);
        Self {
            size,
            mass: log_range(random, 600.0, 2400.0) * size.powi(3),
            friction: random.range(0.5, 1.0),
            drives: [[true, false], [false, true], [true, true]][random.below(3) as usize],
            tick_rate: [30.0, 60.0, 120.0][random.below(3) as usize],
        }
    }

    fn wheels(self) -> [WheelDef; 4] {
        [[1.3, 0.8], [1.3, -0.8], [-1.3, 0.8], [-1.3, -0.8]].map(|[x, z]| {
            let wheel = WheelDef::new(vec3(x, -0.2, z) * self.size, 0.35 * self.size);
            wheel.with_steers(x > 0.0).with_driven(self.drives[usize::from(x < 0.0)])
        })
    }

    fn world(self) -> OwnedWorld {
        let capacities =
            Capacities::for_bodies(64).with_vehicles(2).with_wheels(16).with_shapes(1).with_shape_bytes(1 << 20);
        world_with(capacities, Settings::default().with_tick_rate(self.tick_rate))
    }

    /// Full throttle would give it this acceleration.
    fn add(self, world: &mut World<'_>, tilt: Quat, speed: f32, acceleration: f32) -> BodyId {
        let body =
            BodyDef::dynamic(Shape::cuboid(2.0 * self.size, 0.25 * self.size, 0.9 * self.size)).with_mass(self.mass);
        let body = body.at(tilt * Vec3::Y * 0.55 * self.size).with_rotation(tilt).with_velocity(tilt * Vec3::X * speed);
        let (car, torque) = (world.physics.create(&body).unwrap(), self.mass * acceleration * 0.35 * self.size);
        world.physics.add_vehicle(car, &VehicleDef::new(&self.wheels()).with_torque(torque)).unwrap();
        car
    }

    fn start(self, tilt: Quat, speed: f32, acceleration: f32) -> (OwnedWorld, BodyId) {
        let (mut world, ground) = (self.world(), BodyDef::fixed(Shape::cuboid(3000.0, 1.0, 3000.0)));
        world
            .physics
            .create(&ground.at(tilt * Vec3::NEG_Y).with_rotation(tilt).with_friction(self.friction.powi(2)))
            .unwrap();
        let car = self.add(&mut world, tilt, speed, acceleration);
        (world, car)
    }
}

fn drive(world: &mut World<'_>, car: BodyId, controls: Controls, seconds: f32) -> Body {
    world.physics.drive(car, controls).unwrap();
    run_seconds(world, seconds, |_| ());
    world.physics.body(car).unwrap()
}

fn throttle(share: f32) -> Controls {
    Controls::default().with_throttle(share)
}

#[test]
fn it_rests_where_its_wheels_were_given_and_they_bear_its_weight() {
    samples(12, |random| {
        let spec = Car::any(random);
        let (mut world, car) = spec.start(Quat::IDENTITY, 0.0, 1.0);
        let body = drive(&mut world, car, Controls::default(), 3.0);
        near("its height", body.position.y / spec.size, 0.55, 0.005);
        near("the load", world.physics.wheels(car).unwrap().map(|it| it.load).sum::<f32>() / spec.mass, GRAVITY, 0.1);
        assert!(body.asleep && body.position.with_y(0.0).length() < 1e-3, "{spec:?} {body:?}");
    });
}

#[test]
fn acceleration_is_torque_over_radius_and_mass_until_the_tyres_give_out() {
    samples(16, |random| {
        let (spec, wanted) = (Car::any(random), random.range(0.5, 1.8));
        let (mut world, car) = spec.start(Quat::IDENTITY, 0.0, wanted);
        near("its acceleration", drive(&mut world, car, throttle(1.0), 3.0).velocity.x / 3.0 / wanted, 1.0, 0.05);
        let (mut world, car) = spec.start(Quat::IDENTITY, 0.0, 40.0);
        let shift = spec.friction * 0.55 / 2.6;
        let share = [0.5 / (1.0 + shift), 0.5 / (1.0 - shift), 1.0]
            [usize::from(spec.drives[0]) + 2 * usize::from(spec.drives[1]) - 1];
        let body = drive(&mut world, car, throttle(1.0), 3.0);
        near("its greatest acceleration", body.velocity.x / 3.0 / (share * spec.friction * GRAVITY), 1.0, 0.1);
        near("its drift", body.position.z / body.position.x, 0.0, 0.01);
    });
}

#[test]
fn it_brakes_in_the_square_of_its_speed_over_twice_its_grip() {
    samples(16, |random| {
        let spec = Car::any(random);
        let speed = random.range(10.0, 40.0) * spec.size.sqrt();
        let (mut world, car) = spec.start(Quat::IDENTITY, speed, 1.0);
        let body = drive(&mut world, car, Controls::default().with_brake(1.0), 2.0 + speed / 4.0);
        near("its braking distance", body.position.x / (speed * speed / (2.0 * spec.friction * GRAVITY)), 1.0, 0.1);
        assert!(body.velocity.length() < 0.01 && body.position.z.abs() < 0.01 * body.position.x, "{spec:?} {body:?}");
    });
}

#[test]
fn its_turning_circle_is_its_wheelbase_over_the_tangent_of_its_steer() {
    samples(16, |random| {
        let (spec, steer) = (Car::any(random), random.range(0.1, 0.6).copysign(random.range(-1.0, 1.0)));
        let (mut world, car) = spec.start(Quat::IDENTITY, 2.0 * spec.size.sqrt(), 1.0);
        let body = drive(&mut world, car, Controls::default().with_steer(steer), 2.0);
        let radius = (body.rotation * Vec3::X).dot(body.velocity) / body.spin.y;
        near("the radius at its rear axle", radius / (2.6 * spec.size / steer.tan()), 1.0, 0.05);
    });
}

#[test]
fn it_corners_no_faster_than_the_root_of_its_grip_times_the_radius() {
    samples(12, |random| {
        let (spec, steer) = (Car::any(random), random.range(0.08, 0.25));
        let ((mut world, car), mut most, mut wanted) = (spec.start(Quat::IDENTITY, 0.0, 3.0), 0.0_f32, 0.0);
        let limit = (spec.friction * GRAVITY * 2.6 * spec.size / steer.tan()).sqrt();
        for _ in 0..200 {
            let (before, speed) =
                (world.physics.body(car).unwrap().velocity, world.physics.vehicle(car).unwrap().speed);
            wanted += 1.3 * limit / 200.0;
            let body =
                drive(&mut world, car, throttle(((wanted - speed) * 0.5).clamp(0.0, 1.0)).with_steer(steer), 0.2);
            most = most.max(body.velocity.length() * before.angle_between(body.velocity).max(0.0) / 0.2);
            assert!((body.rotation * Vec3::Y).y > 0.95, "{spec:?} tipped");
        }
        near("its greatest cornering speed", (most / (spec.friction * GRAVITY)).sqrt(), 1.0, 0.1);
    });
}

#[test]
fn braked_on_a_slope_of_twenty_degrees_it_stays_and_sleeps() {
    samples(16, |random| {
        let (spec, tilt) = (Car::any(random), turn(Vec3::Z, 20.0) * turn(Vec3::Y, random.range(0.0, 360.0)));
        let ((mut world, car), brake) = (spec.start(tilt, 0.0, 1.0), Controls::default().with_brake(1.0));
        let (settled, later) = (drive(&mut world, car, brake, 1.5), drive(&mut world, car, brake, 10.0));
        near("its creep", later.position.distance(settled.position), 0.0, 0.005);
        assert!(
            later.asleep && later.position.distance(tilt * Vec3::Y * 0.55 * spec.size) < 0.06 * spec.size + 0.005,
            "{spec:?} {later:?}"
        );
    });
}

#[test]
fn a_brake_holds_as_well_with_sleep_forbidden() {
    let (mut world, car) = Car::FAMILY.start(turn(Vec3::Z, 20.0), 0.0, 1.0);
    let settled = drive(&mut world, car, Controls::default().with_brake(1.0), 3.0);
    (0..600).for_each(|_| _ = (world.physics.wake(car), run(&mut world, 1)));
    near("its creep", world.physics.body(car).unwrap().position.distance(settled.position), 0.0, 0.005);
}

#[test]
fn it_is_steady_at_eighty_metres_a_second_and_after_a_flick_of_the_wheel() {
    for tick_rate in [30.0, 60.0] {
        let (mut world, car) = Car { tick_rate, ..Car::FAMILY }.start(Quat::IDENTITY, 80.0, 1.0);
        drive(&mut world, car, Controls::default().with_steer(0.01), 0.3);
        drive(&mut world, car, Controls::default(), 4.0);
        run_seconds(&mut world, 5.0, |world| {
            let body = world.physics.body(car).unwrap();
            assert!(
                body.spin.length() < 0.005 && (body.position.y - 0.55).abs() < 0.003 && body.velocity.length() > 78.0,
                "{body:?}"
            );
        });
    }
}

#[test]
fn seams_are_not_felt_and_a_kerb_is_climbed() {
    samples(8, |random| {
        let (spec, speed) = (Car { tick_rate: 60.0, ..Car::FAMILY }, random.range(3.0, 25.0));
        let (mut world, mesh) = (spec.world(), grid_mesh([120, 8], 0.7, |_, _| 0.0));
        let floor = world.physics.add_mesh(&MeshDef::new(&mesh.vertices, &mesh.triangles)).unwrap();
        world.physics.create(&BodyDef::fixed(floor.into()).at(vec3(30.0, 0.0, random.range(-0.5, 0.5)))).unwrap();
        let height = random.range(0.05, 0.15);
        world.physics.create(&BodyDef::fixed(Shape::cuboid(200.0, height, 50.0)).at(Vec3::X * 230.0)).unwrap();
        let car = spec.add(&mut world, Quat::IDENTITY, speed, 1.0);
        run_seconds(&mut world, 27.0 / speed, |world| {
            near("its height", world.physics.body(car).unwrap().position.y, 0.55, 0.002)
        });
        let body = drive(&mut world, car, Controls::default(), 6.0);
        near("its height on the kerb", body.position.y, 0.55 + height, 0.005);
        assert!(
            (0.8 * (speed * speed - 2.0 * GRAVITY * height).sqrt()..speed).contains(&body.velocity.x),
            "{speed} {body:?}"
        );
    });
}

#[test]
fn each_wheel_takes_the_friction_of_its_own_triangle() {
    let (mut world, mesh) = (Car::FAMILY.world(), grid_mesh([2, 2], 200.0, |_, _| 0.0));
    let (materials, indices) = ([Material::new(1.0, 0.0), Material::new(0.04, 0.0)], [0, 0, 1, 1, 0, 0, 1, 1]);
    let floor =
        world.physics.add_mesh(&MeshDef::new(&mesh.vertices, &mesh.triangles).with_materials(&materials, &indices));
    world.physics.create(&BodyDef::fixed(floor.unwrap().into())).unwrap();
    let car = Car::FAMILY.add(&mut world, Quat::IDENTITY, 0.0, 1.0);
    run(&mut world, 5);
    for wheel in world.physics.wheels(car).unwrap() {
        let ground = wheel.ground.unwrap();
        assert_eq!((ground.material, ground.friction), if wheel.position.z > 0.0 { (1, 0.04) } else { (0, 1.0) });
    }
}

#[test]
fn wheels_push_back_on_a_raft_so_that_momentum_is_kept() {
    let mut world = Car::FAMILY.world();
    world.physics.create(&ground().at(Vec3::Y * -1.4).with_friction(0.0)).unwrap();
    let raft = world
        .physics
        .create(&BodyDef::dynamic(Shape::cuboid(20.0, 0.2, 5.0)).at(Vec3::Y * -0.2).with_mass(2400.0))
        .unwrap();
    let car = Car::FAMILY.add(&mut world, Quat::IDENTITY, 0.0, 2.0);
    let speed = drive(&mut world, car, throttle(1.0), 2.0).velocity.x;
    near("the car's speed", speed, 4.0, 0.3);
    near("the raft's speed", world.physics.body(raft).unwrap().velocity.x, -speed / 2.0, 0.02);
}

#[test]
fn a_sleeping_car_falls_when_its_ground_goes_and_lands_with_no_gain() {
    let (mut world, car) = Car::FAMILY.start(Quat::IDENTITY, 0.0, 1.0);
    assert!(drive(&mut world, car, Controls::default(), 3.0).asleep);
    let floor = world.physics.wheels(car).unwrap().next().unwrap().ground.unwrap().body;
    world.physics.teleport(floor, Vec3::Y * -9.0, Quat::IDENTITY).unwrap();
    run_seconds(&mut world, 6.0, |world| {
        let body = world.physics.body(car).unwrap();
        assert!(
            body.position.y > -7.8 && body.position.y + body.velocity.length_squared() / (2.0 * GRAVITY) < 0.56,
            "{body:?}"
        );
    });
    near("its height", world.physics.body(car).unwrap().position.y, -7.45, 0.005);
}

#[test]
fn an_engine_shifts_up_to_the_speed_of_its_top_gear_and_reverses() {
    let ((mut world, car), wheels) = (Car::FAMILY.start(Quat::IDENTITY, 0.0, 1.0), Car::FAMILY.wheels());
    world
        .physics
        .add_vehicle(car, &VehicleDef::new(&wheels).with_engine(EngineDef::new(300.0).with_max_rpm(4000.0)))
        .unwrap();
    let top = 4000.0 / 60.0 * std::f32::consts::TAU / (0.8 * 3.5) * 0.35;
    near("its top speed", drive(&mut world, car, throttle(1.0), 35.0).velocity.x, top, 0.02 * top);
    assert_eq!(world.physics.vehicle(car).unwrap().gear, 5);
    drive(&mut world, car, Controls::default().with_brake(1.0), 7.0);
    assert!(
        drive(&mut world, car, throttle(-1.0), 2.0).velocity.x < -3.0 && world.physics.vehicle(car).unwrap().gear == -1
    );
}

#[test]
fn a_tall_lorry_on_three_axles_pulls_away_turns_and_stops_upright() {
    let (mut world, _) = Car::FAMILY.start(Quat::IDENTITY, 0.0, 1.0);
    let lorry = BodyDef::dynamic(Shape::cuboid(4.5, 1.0, 1.25)).at(vec3(0.0, 1.7, 20.0)).with_mass(18_000.0);
    let axle =
        |x: f32| [1.1, -1.1].map(|z| WheelDef::new(vec3(x, -1.15, z), 0.55).with_steers(x > 0.0).with_driven(x < 0.0));
    let (lorry, wheels) = (world.physics.create(&lorry).unwrap(), [3.2, -1.8, -3.1].map(axle));
    world.physics.add_vehicle(lorry, &VehicleDef::new(wheels.as_flattened()).with_torque(9900.0)).unwrap();
    near("its speed", drive(&mut world, lorry, throttle(1.0), 6.0).velocity.x, 6.0, 0.3);
    let body = drive(&mut world, lorry, throttle(0.1).with_steer(-0.3), 5.0);
    near("its radius", (body.rotation * Vec3::X).dot(body.velocity) / -body.spin.y / (5.65 / 0.3_f32.tan()), 1.0, 0.15);
    let body = drive(&mut world, lorry, Controls::default().with_brake(1.0), 6.0);
    assert!(body.asleep && (body.rotation * Vec3::Y).y > 0.999, "{body:?}");
}

#[test]
fn a_kerb_higher_than_its_travel_is_a_jolt() {
    samples(8, |random| {
        let ((mut world, car), height) =
            (Car::FAMILY.start(Quat::IDENTITY, random.range(8.0, 30.0), 1.0), random.range(0.17, 0.22));
        world.physics.create(&BodyDef::fixed(Shape::cuboid(200.0, height, 50.0)).at(Vec3::X * 205.0)).unwrap();
        run_seconds(&mut world, 3.0, |world| assert!(world.physics.body(car).unwrap().position.y < 0.8 + height));
        near("its height on the kerb", world.physics.body(car).unwrap().position.y, 0.55 + height, 0.01);
    });
}

#[test]
fn parked_on_a_board_of_any_mass_it_sleeps() {
    for mass in [0.05, 2.0, 15.0, 200.0] {
        let mut world = Car::FAMILY.world();
        world.physics.create(&ground().at(Vec3::Y * -1.1)).unwrap();
        world
            .physics
            .create(&BodyDef::dynamic(Shape::cuboid(3.0, 0.05, 1.5)).at(Vec3::Y * -0.05).with_mass(mass))
            .unwrap();
        let car = Car::FAMILY.add(&mut world, Quat::IDENTITY, 0.0, 1.0);
        let body = drive(&mut world, car, Controls::default().with_brake(1.0), 4.0);
        assert!(body.asleep && body.position.distance(Vec3::Y * 0.55) < 0.01, "{mass}: {body:?}");
    }
}
