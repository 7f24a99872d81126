//! The scene of `tests/c/scene.c`, made through `sim-core` alone. It writes an export from half way to the file that it is
//! given, and prints the last hash. Few fields keep their defaults, so that C's hash differs if any is passed on wrongly.

use std::error::Error;

use sim_core::glam::{BVec3, Quat, Vec3, dvec3, vec2, vec3};
use sim_core::physics::{
    AxisDef, BodyDef, BodyId, ColliderDef, Controls, EngineDef, HeightFieldDef, JointAxis, JointDef, JointDrive,
    JointFrame, JointId, Material, MeshDef, Motor, Physics, PlacedShape, Shape, SlipCurve, Spring, Suspension,
    VehicleDef, WheelDef,
};
use sim_core::threads::Serial;
use sim_core::{Capacities, OwnedWorld, Settings};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const TICKS: u64 = 180;
const TILT: Quat = Quat::from_xyzw(0.1, 0.2, 0.3, 0.9);

fn level(physics: &mut Physics<'_>) -> Outcome<BodyId> {
    let ground = physics.create(&BodyDef::fixed(Shape::cuboid(60.0, 1.0, 50.0)).at(Vec3::NEG_Y))?;
    let materials = [Material::new(0.9, 0.1), Material::new(0.2, 0.4)];
    let corners = [vec3(-2.0, 0.0, -2.0), vec3(2.0, 1.0, -2.0), vec3(2.0, 1.0, 2.0), vec3(-2.0, 0.0, 2.0)];
    let ramp =
        physics.add_mesh(&MeshDef::new(&corners, &[[0, 2, 1], [0, 3, 2]]).with_materials(&materials, &[1, 0]))?;
    physics.create(&BodyDef::fixed(ramp.into()).at(vec3(3.0, 0.0, 0.0)))?;
    let field = HeightFieldDef::new(&[0.0, 0.5, 0.25, 0.75, 0.0, 0.5], 3, vec2(1.5, 3.0));
    let field = physics.add_height_field(&field.with_materials(&materials, &[0, 1, Material::HOLE, 1]))?;
    physics.create(&BodyDef::fixed(field.into()).at(vec3(-2.0, 0.0, 0.0)))?;
    physics.create(&BodyDef::fixed(Shape::sphere(2.0)).with_sensor(true))?;
    let belt = BodyDef::fixed(Shape::cuboid(1.0, 0.1, 1.0)).at(vec3(10.0, 1.0, 0.0)).with_one_way(Vec3::Y);
    physics.create(&belt.with_surface_velocity(vec3(0.5, 0.0, 0.25)))?;
    physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at_precise(dvec3(1_000_000.123, 5.0, -2_000_000.456)))?;
    Ok(ground)
}

fn heap(physics: &mut Physics<'_>) -> Outcome {
    let hull = physics.add_hull(&[Vec3::ZERO, Vec3::X * 0.5, Vec3::Y * 0.5, Vec3::Z * 0.5])?;
    let arm = PlacedShape::new(Shape::cuboid(0.25, 0.1, 0.1)).at(Vec3::Y * 0.125).with_rotation(TILT);
    let compound = physics.add_compound(&[PlacedShape::new(hull.into()), arm])?;
    let shapes = [
        Shape::sphere(0.3),
        Shape::cuboid(0.3, 0.2, 0.25),
        Shape::capsule(0.2, 0.15),
        Shape::cylinder(0.3, 0.2),
        Shape::cone(0.25, 0.3),
        hull.into(),
        compound.into(),
    ];
    for n in 0..140 {
        let place = vec3((n % 7) as f32 - 3.0, (n / 28) as f32 + 2.0, (n / 7 % 4) as f32 - 1.5);
        physics.create(&BodyDef::dynamic(shapes[n % 7]).at(place).with_rotation(TILT).with_events(n % 2 == 0))?;
    }
    Ok(())
}

fn oddity(physics: &mut Physics<'_>) -> Outcome<BodyId> {
    let body = BodyDef::dynamic(Shape::cuboid(0.4, 0.3, 0.2))
        .at(vec3(10.0, 3.0, 0.0))
        .with_velocity(vec3(0.1, 0.2, 0.3))
        .with_spin(vec3(1.0, 2.0, 3.0))
        .with_density(3.0)
        .with_friction(0.4)
        .with_restitution(0.3)
        .with_rolling_resistance(0.02)
        .with_spinning_resistance(0.05)
        .with_mass(7.0)
        .with_centre_of_mass(vec3(0.1, 0.0, 0.05))
        .with_inertia(vec3(0.5, 0.6, 0.7))
        .with_linear_damping(0.1)
        .with_angular_damping(0.2)
        .with_gravity_scale(0.8)
        .with_locked_movement(BVec3::new(false, false, true))
        .with_locked_turning(BVec3::new(true, false, false))
        .with_layer(3)
        .with_mask(5);
    let knob = ColliderDef::new(Shape::sphere(0.2))
        .at(vec3(0.5, 0.1, 0.0))
        .with_rotation(TILT)
        .with_density(4.0)
        .with_friction(0.7)
        .with_restitution(0.2)
        .with_rolling_resistance(0.01)
        .with_spinning_resistance(0.03)
        .with_layer(7)
        .with_mask(9);
    let body = physics.create_with_colliders(&body, &[knob])?;
    physics.add_collider(body, &ColliderDef::new(Shape::sphere(1.0)).with_sensor(true))?;
    Ok(body)
}

/// One of each kind, each with a body of its own.
fn joints(physics: &mut Physics<'_>, ground: BodyId) -> Outcome<JointId> {
    let place = |n: usize| vec3(2.0 * n as f32, 4.0, 10.0);
    let mut bodies = [BodyId::default(); 6];
    for (n, body) in bodies.iter_mut().enumerate() {
        *body = physics.create(&BodyDef::dynamic(Shape::cuboid(0.3, 0.3, 0.3)).at(place(n) + Vec3::X * 0.5))?;
    }
    let drive = JointDrive::toward(TILT).with_spin(Vec3::Y).with_hertz(5.0).with_damping_ratio(0.7);
    let drive = drive.with_max_torque(40.0).with_inertia(0.5);
    physics.add_joint(&JointDef::ball(ground, bodies[0], place(0)).with_cone(0.8).with_drive(drive))?;
    let hinge = JointDef::hinge(ground, bodies[1], place(1), Vec3::Z).with_motor(Motor::new(2.0, 50.0));
    let hinge = physics.add_joint(&hinge.with_collide(true))?;
    let slider = JointDef::slider(ground, bodies[2], place(2), Vec3::Y).with_limits([-0.5, 0.25]);
    physics.add_joint(&slider.with_spring(Spring::new(20.0, 1.0).with_rest(0.1)))?;
    physics
        .add_joint(&JointDef::fixed(ground, bodies[3], place(3)).with_breaking_force(90.0).with_breaking_torque(0.5))?;
    physics.add_joint(&JointDef::distance(ground, bodies[4], place(4) + Vec3::Y, place(4)))?;
    let frames = [JointFrame::new(place(5) + Vec3::Y, TILT), JointFrame::at(Vec3::ZERO)];
    let general = JointDef::general(ground, bodies[5], frames)
        .with_joint_axis(JointAxis::Y, AxisDef::limited(-0.1, 0.2).with_spring(Spring::new(30.0, 2.0)))
        .with_joint_axis(JointAxis::AngularZ, AxisDef::FREE.with_motor(Motor::new(-3.0, 5.0)));
    physics.add_joint(&general)?;
    Ok(hinge)
}

fn car(physics: &mut Physics<'_>) -> Outcome<BodyId> {
    let car = BodyDef::dynamic(Shape::cuboid(2.0, 0.3, 0.9)).at(vec3(-20.0, 0.75, -20.0)).with_mass(1200.0);
    let car = physics.create(&car)?;
    let mut wheels = [[1.3, 0.8], [1.3, -0.8], [-1.3, 0.8], [-1.3, -0.8]]
        .map(|[x, z]| WheelDef::new(vec3(x, -0.3, z), 0.4).with_steers(x > 0.0).with_driven(x < 0.0));
    wheels[0] = wheels[0].with_width(0.3).with_grip(1.2).with_inertia(1.5).with_handbrake(true);
    wheels[3] = wheels[3].with_handbrake(false);
    let engine = EngineDef::new(300.0)
        .with_curve(&[[0.1, 0.6], [0.9, 1.0]])
        .with_idle_rpm(800.0)
        .with_max_rpm(6000.0)
        .with_gears(&[3.0, 1.5])
        .with_reverse(2.5)
        .with_final_drive(4.0)
        .with_shift_seconds(0.1);
    let tyres = SlipCurve::ROAD.with_peak_slip(0.07).with_sliding_slip(0.25).with_peak_angle(0.06);
    let vehicle = VehicleDef::new(&wheels)
        .with_engine(engine)
        .with_grip(1.1)
        .with_tyres(tyres.with_sliding_angle(0.3).with_sliding_grip(0.8))
        .with_suspension(
            Suspension::SUITED.with_hertz(1.6).with_damping_ratio(0.5).with_travel(0.15).with_anti_roll(0.3),
        )
        .with_brake_torque(4000.0)
        .with_limited_slip(0.2)
        .with_anti_lock(false)
        .with_rolling_resistance(0.015);
    physics.add_vehicle(car, &vehicle)?;
    Ok(car)
}

fn main() -> Outcome {
    let capacities = Capacities::for_bodies(200).with_colliders(8).with_joints(8).with_ignored_pairs(1);
    let capacities = capacities.with_characters(1).with_vehicles(1).with_wheels(4);
    let settings = Settings::default().with_tick_rate(50.0).with_gravity(vec3(0.0, -9.0, 0.1)).with_impact_speed(0.5);
    let settings = settings.with_solver_budget(50_000).with_seed(0x1234_5678_9ABC);
    let mut world = OwnedWorld::new(&capacities.with_shapes(4).with_shape_bytes(1 << 16), &settings)?;

    let physics = &mut world.physics;
    let ground = level(physics)?;
    heap(physics)?;
    let (oddity, hinge, car) = (oddity(physics)?, joints(physics, ground)?, car(physics)?);
    let lift = physics.create(&BodyDef::kinematic(Shape::cuboid(1.0, 0.1, 1.0)).at(vec3(0.0, 0.5, -4.0)))?;
    physics.set_ignored(oddity, lift, true)?;
    let player = sim_core::physics::CharacterDef::default().at(vec3(0.0, 0.0, 5.0)).with_radius(0.35).with_height(1.7);
    let player = player.with_step_height(0.25).with_max_slope(0.7).with_mass(60.0).with_push_force(400.0);
    let player = physics.create_character(&player.with_gravity_scale(1.5).with_layer(5).with_mask(3))?;

    for tick in 0..TICKS {
        if tick == TICKS / 2 {
            let mut export = vec![0; world.capacities().max_export_bytes()];
            let bytes = world.export(&mut export)?;
            std::fs::write(std::env::args_os().nth(1).ok_or("name a file for the export")?, &export[..bytes])?;
        }
        let physics = &mut world.physics;
        let controls = Controls::default().with_throttle(0.9).with_steer(0.2);
        let braking = controls.with_brake(0.3).with_handbrake(0.1).with_gear(2);
        physics.drive(car, if tick < 150 { controls } else { braking })?;
        physics.walk(player, vec3(0.2, 0.0, -1.5))?;
        physics.move_to(lift, dvec3(0.0, 0.5, tick as f64 / 64.0 - 4.0), Quat::IDENTITY)?;
        physics.apply_force(oddity, Vec3::X, Vec3::Y * 0.5)?;
        physics.apply_force_at(oddity, Vec3::Y, dvec3(10.0, 1.0, 0.0))?;
        if tick % 50 == 25 {
            physics.jump(player, Vec3::Y * 4.0)?;
            physics.apply_impulse(oddity, Vec3::Y * 9.0, Vec3::Z)?;
            physics.apply_impulse_at(oddity, Vec3::X, dvec3(10.0, 2.0, 0.0))?;
            physics.set_motor(hinge, Some(Motor::new(tick as f32 / -32.0, 60.0)))?;
            physics
                .create(&BodyDef::dynamic(Shape::sphere(0.4)).at(Vec3::Y * 9.0).with_velocity(Vec3::NEG_Y * 30.0))?;
        }
        world.tick(&Serial);
    }
    println!("{:016x}", world.hash());
    Ok(())
}
