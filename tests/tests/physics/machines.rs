//! Motors hold their place, and what whirls or swings keeps its energy, at 30 to 144 ticks a second.

use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, CharacterDef, JointDef, JointKind, Motor, Shape, Spring};
use sim_core::{OwnedWorld, Settings};
use tests::*;

use crate::near;

fn hooked(settings: Settings, body: &BodyDef) -> (OwnedWorld, BodyId, BodyId) {
    let mut world = roomy_world(settings.with_sleep(false));
    let [hook, body] =
        [&BodyDef::fixed(Shape::sphere(0.01)).with_mask(0), body].map(|it| world.physics.create(it).unwrap());
    (world, hook, body)
}

#[test]
fn a_crane_whose_motors_stand_still_holds_its_load() {
    samples(24, |random| {
        let (segments, ratio, length) = (1 + random.below(8), log_range(random, 1.0, 1e4), log_range(random, 0.2, 3.0));
        let start = Vec3::X * (segments as f32 + 0.3) * length;
        let load = BodyDef::dynamic(Shape::cuboid(0.3 * length, 0.3 * length, 0.3 * length)).at(start).with_mass(ratio);
        let (mut world, mut last, load) = hooked(any_tick_rate(random), &load);
        let kind = [JointKind::Hinge, JointKind::Ball][random.below(2) as usize];
        for index in 0..segments {
            let (anchor, half) = (Vec3::X * index as f32 * length, 0.5 * length);
            let segment = BodyDef::dynamic(Shape::cuboid(half, 0.1 * half, 0.1 * half)).at(anchor + Vec3::X * half);
            let segment = world.physics.create(&segment.with_mass(1.0)).unwrap();
            let joint = JointDef::new(kind, last, segment, anchor)
                .with_axis([Vec3::Z, Vec3::X][usize::from(kind == JointKind::Ball)]);
            world.physics.add_joint(&joint.with_motor(Motor::new(0.0, 1e9))).unwrap();
            last = segment;
        }
        world.physics.add_joint(&JointDef::fixed(last, load, Vec3::X * segments as f32 * length)).unwrap();
        run_seconds(&mut world, 10.0, |_| ());
        let droop = world.physics.body(load).unwrap().position.distance(start) / start.x;
        assert!(droop < 0.005, "{droop} for {segments} of {length}, at {ratio} to 1");
    });
}

#[test]
fn a_motor_under_load_keeps_time_and_one_that_slips_does_not_spring_back() {
    samples(12, |random| {
        let (arm, speed) =
            (BodyDef::dynamic(Shape::cuboid(1.0, 0.1, 0.1)).at(Vec3::X).with_mass(1.0), random.range(0.2, 8.0));
        let (mut world, hook, body) = hooked(any_tick_rate(random), &arm);
        let joint = JointDef::hinge(hook, body, Vec3::ZERO, Vec3::Z).with_motor(Motor::new(speed, 1e6));
        let joint = world.physics.add_joint(&joint).unwrap();
        run_seconds(&mut world, 20.0, |_| ());
        near("the angle", world.physics.joint(joint).unwrap().position, 20.0 * speed, 0.01);

        world.physics.set_motor(joint, Some(Motor::new(0.0, 3.0 * GRAVITY))).unwrap();
        let mut last = world.physics.joint(joint).unwrap().position;
        run_seconds(&mut world, 2.0, |world| {
            let position = world.physics.joint(joint).unwrap().position;
            assert!(position > core::mem::replace(&mut last, position) - 0.003);
        });
        near("the spin", world.physics.body(body).unwrap().spin.length(), 0.0, 0.005);
    });
}

#[test]
fn a_rotor_keeps_its_speed() {
    samples(24, |random| {
        let (speed, arm, rotation) = (log_range(random, 2.0, 80.0), log_range(random, 0.1, 3.0), any_rotation(random));
        let blade = BodyDef::dynamic(Shape::cuboid(arm, 0.04 * arm, 0.2 * arm))
            .at(rotation * Vec3::X * arm)
            .with_rotation(rotation);
        let blade = blade.with_spin(rotation * Vec3::Y * speed).with_velocity(rotation * Vec3::NEG_Z * arm * speed);
        let (mut world, hook, blade) = hooked(any_tick_rate(random).with_gravity(Vec3::ZERO), &blade);
        world.physics.add_joint(&JointDef::hinge(hook, blade, Vec3::ZERO, rotation * Vec3::Y)).unwrap();
        run_seconds(&mut world, 5.0, |_| ());
        near("the spin", world.physics.body(blade).unwrap().spin.length(), speed, 0.01 * speed);
    });
}

#[test]
fn a_pendulum_keeps_swinging() {
    samples(24, |random| {
        let (length, settings) = (log_range(random, 0.3, 10.0), any_tick_rate(random));
        let (mut world, hook, bob) =
            hooked(settings, &BodyDef::dynamic(Shape::sphere(0.02 * length)).at(Vec3::X * length));
        let joints = [
            JointDef::ball(hook, bob, Vec3::ZERO),
            JointDef::hinge(hook, bob, Vec3::ZERO, Vec3::Z),
            JointDef::distance(hook, bob, Vec3::ZERO, Vec3::X * length),
        ];
        let joint = joints[random.below(3) as usize];
        world.physics.add_joint(&joint).unwrap();
        run_seconds(&mut world, 30.0, |_| ());
        let mut highest = f32::MIN;
        run_seconds(&mut world, 2.0 * length.sqrt(), |world| {
            highest = highest.max(world.physics.body(bob).unwrap().position.y)
        });
        assert!(
            (highest / length).abs() < 0.05,
            "{} for a {:?} of {length}, at {}",
            highest / length,
            joint.kind,
            settings.tick_rate
        );
    });
}

#[test]
fn a_gyroscope_stays_level_and_precesses() {
    samples(16, |random| {
        let (speed, arm, moment) = (random.range(40.0, 85.0), random.range(0.05, 0.25), random.range(0.03, 0.1));
        let precession = GRAVITY * arm / (moment * speed);
        let wheel = BodyDef::dynamic(Shape::sphere(0.04))
            .at(Vec3::X * arm)
            .with_mass(1.0)
            .with_inertia(vec3(1.0, 0.5, 0.5) * moment);
        let wheel = wheel.with_spin(vec3(speed, precession, 0.0)).with_velocity(Vec3::NEG_Z * precession * arm);
        let (mut world, hook, wheel) = hooked(any_tick_rate(random), &wheel);
        world.physics.add_joint(&JointDef::ball(hook, wheel, Vec3::ZERO)).unwrap();
        run_seconds(&mut world, 4.0, |_| ());
        let way = world.physics.body(wheel).unwrap().position.normalize();
        near("the tilt in degrees", way.y.asin().to_degrees(), 0.0, 3.0);
        near(
            "the turn",
            way.angle_between(turn(Vec3::Y, (4.0 * precession).to_degrees()) * Vec3::X),
            0.0,
            0.2 * precession,
        );
    });
}

#[test]
fn a_whirling_chain_keeps_its_energy() {
    samples(12, |random| {
        let (links, ratio, spin) = (1 + random.below(12), log_range(random, 1.0, 1e4), log_range(random, 1.0, 15.0));
        let mut world = roomy_world(any_tick_rate(random).with_gravity(Vec3::ZERO));
        let chain = Chain::new(&mut world.physics, JointKind::Ball, Vec3::ZERO, Vec3::X * 0.3, links, ratio);
        for &body in &chain.bodies {
            let velocity = (Vec3::Y * spin).cross(world.physics.body(body).unwrap().position);
            world.physics.set_velocity(body, velocity, Vec3::Y * spin).unwrap();
        }
        let speed = world.physics.body(chain.end()).unwrap().velocity.length();
        run_seconds(&mut world, 5.0, |_| ());
        let kept = world.physics.body(chain.end()).unwrap().velocity.length() / speed;
        let error = chain.error(&world.physics) / 0.3;
        assert!(
            (kept - 1.0).abs() < 0.03 && error < 0.01,
            "{kept} and {error} for {links} links at {spin}, and {ratio} to 1"
        );
    });
}

#[test]
fn what_is_jointed_to_a_character_or_a_kinematic_body_keeps_up_with_it() {
    samples(12, |random| {
        let (mut world, speed) = (roomy_world(any_tick_rate(random)), random.range(1.0, 8.0));
        world.physics.create(&ground()).unwrap();
        let walker = world.physics.create_character(&CharacterDef::default()).unwrap();
        let carrier = world.physics.create(&BodyDef::kinematic(Shape::sphere(0.2)).at(vec3(0.0, 1.0, 5.0))).unwrap();
        let joints = [(walker, 0.0), (carrier, 5.0)].map(|(holder, z)| {
            let load =
                world.physics.create(&BodyDef::dynamic(Shape::cuboid(0.2, 0.1, 0.1)).at(vec3(0.6, 1.0, z))).unwrap();
            world.physics.add_joint(&JointDef::fixed(holder, load, vec3(0.4, 1.0, z))).unwrap()
        });
        run_seconds(&mut world, 1.5, |_| ());
        for tick in 0..90 {
            let velocity = Vec3::X * speed * [1.0, 0.0, -1.0][tick / 30];
            world.physics.walk(walker, velocity).unwrap();
            if tick == 40 {
                world.physics.jump(walker, Vec3::Y * 4.0).unwrap();
            }
            let place = world.physics.body(carrier).unwrap().position + velocity * world.physics.tick_seconds();
            world.physics.move_to(carrier, place, Quat::IDENTITY).unwrap();
            run(&mut world, 1);
            for [a, b] in joints.map(|joint| world.physics.joint(joint).unwrap().anchors) {
                near("the lag", a.distance(b), 0.0, 0.004);
            }
        }
    });
}

#[test]
fn a_jointed_car_corners_without_shudder() {
    samples(8, |random| {
        let (mass, speed, steer) = (log_range(random, 200.0, 5000.0), random.range(4.0, 9.0), random.range(0.1, 0.2));
        let mut world = roomy_world(any_tick_rate(random));
        let physics = &mut world.physics;
        physics.create(&ground().with_friction(1.0)).unwrap();
        let part = |shape, at, mass| {
            BodyDef::dynamic(shape).at(at).with_mass(mass).with_layer(2).with_mask(1).with_friction(1.0)
        };
        let car = physics.create(&part(Shape::cuboid(1.8, 0.2, 0.8), Vec3::Y * 0.6, mass)).unwrap();
        for at in [[1.3, 0.9], [1.3, -0.9], [-1.3, 0.9], [-1.3, -0.9]].map(|[x, z]| vec3(x, 0.35, z)) {
            let [strut, hub, wheel] = [0.15, 0.15, 0.35]
                .map(|radius| physics.create(&part(Shape::sphere(radius), at, 60.0 * radius)).unwrap());
            let spring = Spring::new(30.0 * mass, 3.0 * mass);
            physics
                .add_joint(&JointDef::slider(car, strut, at, Vec3::Y).with_limits([-0.1, 0.25]).with_spring(spring))
                .unwrap();
            let lock = if at.x > 0.0 { steer } else { 0.0 };
            physics
                .add_joint(
                    &JointDef::hinge(strut, hub, at, Vec3::Y).with_limits([0.0, lock]).with_motor(Motor::new(1.0, 1e6)),
                )
                .unwrap();
            let drive = Motor::new(speed / 0.35, if at.x > 0.0 { 0.0 } else { 0.4 * mass });
            physics.add_joint(&JointDef::hinge(hub, wheel, at, Vec3::NEG_Z).with_motor(drive)).unwrap();
        }
        run_seconds(&mut world, 8.0, |_| ());
        let mut spins = Vec::new();
        run_seconds(&mut world, 3.0, |world| spins.push(world.physics.body(car).unwrap().spin));
        let turning = spins.iter().map(|spin| spin.y).sum::<f32>() / spins.len() as f32;
        let shudder = spins.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f32::max);
        assert!(
            turning > 0.3 * speed * steer / 2.6 && shudder < 0.02 * turning,
            "{shudder} at {turning} rad/s, for {mass} kg"
        );
    });
}

#[test]
fn a_ball_that_whirls_on_a_rod_keeps_its_speed() {
    samples(8, |random| {
        let (speed, settings) = (random.range(5.0, 60.0), any_tick_rate(random));
        let mut world = roomy_world(settings.with_gravity(Vec3::ZERO));
        let ball = BodyDef::dynamic(Shape::sphere(0.1)).at(Vec3::X).with_velocity(Vec3::Z * speed);
        let [hook, ball] = [BodyDef::fixed(Shape::sphere(0.01)), ball].map(|it| world.physics.create(&it).unwrap());
        world.physics.add_joint(&JointDef::distance(hook, ball, Vec3::ZERO, Vec3::X)).unwrap();
        run_seconds(&mut world, 10.0, |_| ());
        near("its speed", world.physics.body(ball).unwrap().velocity.length(), speed, 0.03 * speed);
    });
}
