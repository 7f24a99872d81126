//! Joints, against mechanics.

use std::f32::consts::PI;

use sim_assets::scene::Scene;
use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, JointDef, JointId, JointKind, Motor, Shape, Spring};
use sim_core::{OwnedWorld, Settings, World};
use tests::{GRAVITY, any_point, any_rotation, play, run, samples, turn, world};

use crate::near;

const CUBE: BodyDef = BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5));

/// A world that never sleeps, with a static post and one more body.
fn rig(gravity: f32, body: &BodyDef) -> (OwnedWorld, BodyId, BodyId) {
    let mut world = world(Settings::default().with_sleep(false).with_gravity(Vec3::NEG_Y * gravity));
    let [post, body] = [&BodyDef::fixed(Shape::sphere(0.02)), body].map(|it| world.physics.create(it).unwrap());
    (world, post, body)
}

fn parting(world: &World<'_>, joint: JointId) -> f32 {
    let [a, b] = world.physics.joint(joint).unwrap().anchors;
    a.distance(b)
}

#[test]
fn a_pendulum_keeps_its_length_and_its_period() {
    samples(30, |random| {
        let (length, angle, heading) =
            (random.range(0.7, 6.0), random.range(0.05, 0.25), turn(Vec3::Y, random.range(0.0, 360.0)));
        let start = heading * vec3(angle.sin(), -angle.cos(), 0.0) * length;
        let (mut world, post, bob) = rig(GRAVITY, &BodyDef::dynamic(Shape::sphere(random.range(0.03, 0.1))).at(start));
        let joints = [
            JointDef::hinge(post, bob, Vec3::ZERO, heading * Vec3::Z),
            JointDef::ball(bob, post, Vec3::ZERO),
            JointDef::distance(post, bob, Vec3::ZERO, start),
        ];
        world.physics.add_joint(&joints[random.below(3) as usize]).unwrap();
        run(&mut world, (60.0 * 3.0 * PI * (length / GRAVITY).sqrt()).round() as u32);
        let place = world.physics.body(bob).unwrap().position;
        near("length", place.length(), length, 0.002);
        near("after three half periods", place.distance(start * vec3(-1.0, 1.0, -1.0)), 0.0, length * angle * 0.03);
    });
}

#[test]
fn a_wide_swing_keeps_its_energy() {
    let (mut world, post, bob) = rig(GRAVITY, &BodyDef::dynamic(Shape::cuboid(0.2, 0.1, 0.05)).at(Vec3::X));
    world.physics.add_joint(&JointDef::hinge(post, bob, Vec3::ZERO, Vec3::Z)).unwrap();
    run(&mut world, 450);
    let heights = (0..150).map(|_| (run(&mut world, 1), world.physics.body(bob).unwrap().position.y).1);
    near("height after ten seconds", heights.fold(f32::MIN, f32::max), 0.0, 0.05);
}

#[test]
fn a_long_arm_on_a_small_body_does_not_sag() {
    samples(20, |random| {
        let place = random.direction().with_y(0.0).normalize() * random.range(1.0, 4.0);
        let (mut world, post, body) = rig(
            GRAVITY,
            &BodyDef::dynamic(Shape::cuboid(0.1, 0.05, 0.2)).at(place).with_rotation(any_rotation(random)),
        );
        let joints = [
            JointDef::fixed(post, body, Vec3::ZERO),
            JointDef::hinge(post, body, Vec3::ZERO, Vec3::Y),
            JointDef::slider(body, post, Vec3::ZERO, Vec3::X),
        ];
        let joint = world.physics.add_joint(&joints[random.below(3) as usize]).unwrap();
        run(&mut world, 120);
        let (state, weight) = (world.physics.joint(joint).unwrap(), world.physics.body(body).unwrap().mass * GRAVITY);
        near("sag", world.physics.body(body).unwrap().position.distance(place), 0.0, 0.003);
        near("force", state.force, weight, weight * 0.02);
        near("torque", state.torque, weight * place.length(), weight * 0.08);
    });
}

#[test]
fn limits_stop_hinges_and_sliders_at_either_end() {
    samples(30, |random| {
        let (axis, limits, way) =
            (random.direction(), [random.range(-4.0, 0.0), random.range(0.0, 4.0)], random.below(2) as usize);
        let (kind, (mut world, post, body)) = (
            [JointKind::Hinge, JointKind::Slider][random.below(2) as usize],
            rig(0.0, &CUBE.with_rotation(any_rotation(random))),
        );
        let motor = Motor::new([-5.0, 5.0][way], 30.0);
        let joint = world
            .physics
            .add_joint(
                &JointDef::new(kind, post, body, Vec3::ZERO).with_axis(axis).with_limits(limits).with_motor(motor),
            )
            .unwrap();
        let start = world.physics.body(body).unwrap();
        run(&mut world, 120);
        let (end, position) = (world.physics.body(body).unwrap(), limits[way]);
        near("position", world.physics.joint(joint).unwrap().position, position, 0.003);
        let (slid, turned) = if kind == JointKind::Slider { (position, 0.0) } else { (0.0, position) };
        assert!(
            end.position.distance(axis * slid) < 0.003
                && end.rotation.angle_between(turn(axis, turned.to_degrees()) * start.rotation) < 0.005
        );
    });
}

#[test]
fn a_motor_has_its_speed_and_no_more_than_its_force() {
    samples(10, |random| {
        let (torque, speed, (mut world, post, wheel)) =
            (random.range(2.0, 10.0), random.range(20.0, 120.0), rig(GRAVITY, &CUBE));
        let joint = world
            .physics
            .add_joint(&JointDef::hinge(post, wheel, Vec3::ZERO, Vec3::X).with_motor(Motor::new(speed, torque)))
            .unwrap();
        run(&mut world, 15);
        near("spin at full torque", world.physics.body(wheel).unwrap().spin.x, torque * 6.0 * 0.25, 0.01);
        run(&mut world, 700);
        near("top spin", world.physics.body(wheel).unwrap().spin.x, speed, 0.01);
        assert!(parting(&world, joint) < 1e-3 && world.physics.joint(joint).unwrap().position > 100.0);
    });
}

#[test]
fn a_spring_obeys_hookes_law_and_has_its_period() {
    samples(10, |random| {
        let (stiffness, (mut world, post, body)) = (random.range(10.0, 80.0), rig(GRAVITY, &CUBE.at(Vec3::NEG_Y)));
        let kinds = [
            JointDef::slider(post, body, Vec3::ZERO, Vec3::Y),
            JointDef::distance(post, body, Vec3::ZERO, Vec3::NEG_Y),
        ];
        let joint =
            world.physics.add_joint(&kinds[random.below(2) as usize].with_spring(Spring::new(stiffness, 0.0))).unwrap();
        let (sag, rest) = (GRAVITY / stiffness, world.physics.joint(joint).unwrap().position);
        run(&mut world, (60.0 * PI / stiffness.sqrt()).round() as u32);
        near("the lowest point", -1.0 - world.physics.body(body).unwrap().position.y, 2.0 * sag, 0.08 * sag);
        world.physics.set_spring(joint, Some(Spring::new(stiffness, 10.0).with_rest(rest))).unwrap();
        run(&mut world, 400);
        near("at rest", -1.0 - world.physics.body(body).unwrap().position.y, sag, 0.01 * sag);
    });
}

#[test]
fn a_ball_joint_stays_in_its_cone_and_its_twist() {
    samples(20, |random| {
        let (cone, twist) = (random.range(0.2, 1.8), [random.range(-1.5, -0.1), random.range(0.1, 1.5)]);
        let (mut world, post, limb) = rig(GRAVITY, &BodyDef::dynamic(Shape::capsule(0.15, 0.3)).at(Vec3::Y * 0.5));
        let joint = world
            .physics
            .add_joint(&JointDef::ball(post, limb, Vec3::ZERO).with_cone(cone).with_limits(twist))
            .unwrap();
        let (mut widest, mut twists) = (0.0_f32, [0.0_f32; 2]);
        for tick in 0..600 {
            if tick % 20 == 0 {
                world.physics.apply_impulse(limb, Vec3::ZERO, any_point(random, 0.005)).unwrap();
            }
            run(&mut world, 1);
            let rotation = world.physics.body(limb).unwrap().rotation;
            let angle = 2.0 * (rotation.y / rotation.w).atan();
            (widest, twists) =
                (widest.max((rotation * Vec3::Y).y.acos()), [twists[0].min(angle), twists[1].max(angle)]);
            assert!(parting(&world, joint) < 0.005);
        }
        near("the widest swing", widest, cone, 0.03);
        assert!(twists[0] > twist[0] - 0.05 && twists[1] < twist[1] + 0.05, "{twists:?} for {twist:?}");
        assert!(twists[0] < twist[0] + 0.05 || twists[1] > twist[1] - 0.05, "{twists:?} never reached {twist:?}");
    });
}

#[test]
fn a_rope_is_slack_until_it_is_taut() {
    let (mut world, post, body) = rig(GRAVITY, &CUBE.at(Vec3::NEG_Y));
    world.physics.add_joint(&JointDef::distance(post, body, Vec3::ZERO, Vec3::NEG_Y).with_limits([0.0, 3.0])).unwrap();
    run(&mut world, 30);
    near("in free fall", world.physics.body(body).unwrap().velocity.y, -GRAVITY / 2.0, 0.01);
    run(&mut world, 60);
    near("hanging", world.physics.body(body).unwrap().position.y, -3.0, 0.002);
}

#[test]
fn a_joint_breaks_above_its_force_and_not_below() {
    samples(10, |random| {
        let mut world = world(Settings::default());
        let (post, mass) =
            (world.physics.create(&BodyDef::fixed(Shape::sphere(0.1))).unwrap(), random.range(0.1, 500.0));
        let [weak, strong] = [(-2.0, 0.9), (2.0, 1.3)].map(|(x, share)| {
            let body = world.physics.create(&CUBE.at(Vec3::X * x).with_mass(mass)).unwrap();
            world
                .physics
                .add_joint(&JointDef::fixed(post, body, Vec3::X * x).with_breaking_force(share * mass * GRAVITY))
                .unwrap()
        });
        let broken: Vec<_> =
            (0..60).flat_map(|_| (run(&mut world, 1), world.physics.events().broken_joints.to_vec()).1).collect();
        assert!(broken.iter().map(|it| it.joint).eq([weak]) && world.physics.joint_ids().eq([strong]));
        assert!(world.physics.body(broken[0].b).unwrap().position.y < -4.0);
    });
}

#[test]
fn a_hanging_chain_of_thirty_links_hardly_stretches() {
    samples(16, |random| {
        let (half, way) = (random.range(0.05, 0.5), if random.below(2) == 0 { Vec3::NEG_Y } else { Vec3::X });
        let (mut world, kind) = (world(Settings::default().with_sleep(false)), random.below(3));
        let mut above = world.physics.create(&BodyDef::fixed(Shape::sphere(0.01))).unwrap();
        let links = [
            Shape::capsule(0.2 * half, 0.7 * half),
            Shape::cuboid(0.2 * half, 0.9 * half, 0.2 * half),
            Shape::sphere(0.5 * half),
        ];
        let link = BodyDef::dynamic(links[random.below(3) as usize]).with_rotation(turn(Vec3::Z, 90.0 * way.x));
        let joints: Vec<_> = (0..30)
            .map(|index| {
                let (anchor, centre) = (way * (2.0 * half * index as f32), way * (2.0 * half * (index as f32 + 0.5)));
                let (a, b) = (above, world.physics.create(&link.at(centre)).unwrap());
                above = b;
                let kinds = [
                    JointDef::ball(a, b, anchor),
                    JointDef::hinge(a, b, anchor, Vec3::Z),
                    JointDef::ball(b, a, anchor),
                ];
                world.physics.add_joint(&kinds[kind as usize]).unwrap()
            })
            .collect();
        let stretches = (0..600)
            .map(|_| (run(&mut world, 1), joints.iter().map(|&it| parting(&world, it)).sum::<f32>() / (60.0 * half)).1);
        let worst = stretches.fold(0.0, f32::max);
        println!("links of {:.2} m along {way}: at worst {:.2}%", 2.0 * half, 100.0 * worst);
        // One that falls from level cracks like a whip, for a tick or two.
        assert!(worst < if way.x == 0.0 { 0.001 } else { 0.02 }, "{worst} with links of {half}, along {way}");
    });
}

#[test]
fn a_hundred_ragdolls_come_to_rest_and_sleep() {
    for count in [[10, 1, 10], [5, 4, 5]] {
        let scene = Scene::parse(&benches::ragdolls::scene(count, 0), "ragdolls.toml".as_ref()).unwrap();
        let (mut world, stage) = play(&scene);
        while world.ticks() < 1800 && world.physics.streams().awake > 0 {
            run(&mut world, 1);
        }
        println!("{count:?} ragdolls: {} bodies awake after {} ticks", world.physics.streams().awake, world.ticks());
        assert_eq!((world.physics.streams().awake, stage.joints().len()), (0, 1000));
        let widest = stage.joints().map(|(joint, _)| parting(&world, joint)).fold(0.0, f32::max);
        println!("their widest joint is parted by {widest} m");
        // In the heap, light limbs bear whole bodies.
        assert!(widest < if count[1] == 1 { 0.01 } else { 0.04 });
    }
}

#[test]
fn jointed_bodies_sleep_together_and_follow_a_kinematic_one() {
    let mut world = world(Settings::default());
    let hook = world.physics.create(&BodyDef::kinematic(Shape::sphere(0.1))).unwrap();
    let [upper, lower] = [-2.0, -5.0].map(|y| world.physics.create(&CUBE.at(Vec3::Y * y)).unwrap());
    world.physics.add_joint(&JointDef::ball(hook, upper, Vec3::ZERO)).unwrap();
    world.physics.add_joint(&JointDef::ball(upper, lower, Vec3::Y * -3.0)).unwrap();
    run(&mut world, 90);
    assert_eq!(world.physics.streams().awake, 0);
    world.physics.set_velocity(hook, Vec3::Y, Vec3::ZERO).unwrap();
    run(&mut world, 60);
    near("lifted", world.physics.body(lower).unwrap().position.y, -4.0, 0.01);
    world.physics.remove(hook).unwrap();
    run(&mut world, 60);
    assert!(world.physics.body(lower).unwrap().velocity.y < -8.0 && world.physics.joint_ids().len() == 1);
}

#[test]
fn more_joints_than_colours_on_one_body_all_hold() {
    let (mut world, post, hub) = rig(GRAVITY, &CUBE.with_mass(5000.0));
    world.physics.add_joint(&JointDef::fixed(post, hub, Vec3::ZERO)).unwrap();
    let spokes: Vec<_> = (0..40)
        .map(|index| {
            let place = turn(Vec3::Y, 9.0 * index as f32) * Vec3::X * 9.0;
            let body = world.physics.create(&CUBE.at(place - Vec3::Y)).unwrap();
            world.physics.add_joint(&JointDef::ball(hub, body, place)).unwrap()
        })
        .collect();
    run(&mut world, 60);
    assert!(spokes.iter().all(|&joint| parting(&world, joint) < 0.01));
}

#[test]
fn a_motor_of_any_strength_stops_at_a_limit() {
    samples(20, |random| {
        let (kind, (mut world, post, body)) =
            ([JointKind::Hinge, JointKind::Slider][random.below(2) as usize], rig(GRAVITY, &CUBE.at(Vec3::X)));
        let motor = Motor::new(random.range(1.0, 9.0), 10_f32.powf(random.range(2.0, 12.0)));
        let joint = world
            .physics
            .add_joint(&JointDef::new(kind, post, body, Vec3::ZERO).with_limits([-1.5, 1.5]).with_motor(motor))
            .unwrap();
        run(&mut world, 300);
        let state = world.physics.joint(joint).unwrap();
        near("position", state.position, 1.5, 0.003);
        assert_eq!((state.limits, state.motor, state.spring), (Some([-1.5, 1.5]), Some(motor), None));
    });
}

#[test]
fn a_chain_of_small_beads_holds_a_wrecking_ball() {
    for ratio in [10.0, 50.0, 200.0, 1000.0] {
        let (mut world, mut above, first) =
            rig(GRAVITY, &BodyDef::dynamic(Shape::sphere(0.05)).at(Vec3::X * 0.15).with_mass(1.0));
        for index in 0..10 {
            let link = BodyDef::dynamic(Shape::sphere(0.05)).at(Vec3::X * (0.15 + 0.3 * index as f32));
            let link = if index == 0 {
                first
            } else {
                world.physics.create(&link.with_mass(if index == 9 { ratio } else { 1.0 })).unwrap()
            };
            world.physics.add_joint(&JointDef::ball(above, link, Vec3::X * 0.3 * index as f32)).unwrap();
            above = link;
        }
        let reaches = (0..900).map(|_| (run(&mut world, 1), world.physics.body(above).unwrap().position.length()).1);
        let stretch = reaches.fold(0.0, f32::max) / 2.85 - 1.0;
        println!("at {ratio} to 1, the chain stretches by {:.1}%", 100.0 * stretch);
        assert!(stretch < 0.005);
    }
}

#[test]
fn a_row_of_welded_boxes_is_a_beam() {
    let (mut world, mut last, _) = rig(GRAVITY, &CUBE.at(Vec3::Z * 9.0));
    for index in 0..10 {
        let cube = world
            .physics
            .create(&BodyDef::dynamic(Shape::cuboid(0.25, 0.25, 0.25)).at(Vec3::X * (0.25 + 0.5 * index as f32)))
            .unwrap();
        world.physics.add_joint(&JointDef::fixed(last, cube, Vec3::X * 0.5 * index as f32)).unwrap();
        last = cube;
    }
    run(&mut world, 600);
    let tip = world.physics.body(last).unwrap();
    println!("the beam droops by {:.3} m", -tip.position.y);
    assert!(tip.position.y > -0.005 && tip.velocity.length() < 0.1, "{tip:?}");
}

#[test]
fn a_swing_on_a_heavy_frame_that_stands_on_the_ground_keeps_swinging() {
    let mut world = world(Settings::default());
    world.physics.create(&tests::ground()).unwrap();
    let frame = world
        .physics
        .create(&BodyDef::dynamic(Shape::cuboid(2.0, 2.0, 2.0)).at(Vec3::Y * 2.0).with_mass(5000.0))
        .unwrap();
    let seat = world.physics.create(&CUBE.at(vec3(0.7, 2.0, 0.0)).with_mass(20.0)).unwrap();
    world.physics.add_joint(&JointDef::hinge(frame, seat, Vec3::Y * 4.0, Vec3::Z)).unwrap();
    run(&mut world, 600);
    let reaches = (0..200).map(|_| (run(&mut world, 1), world.physics.body(seat).unwrap().position.x).1);
    near("its swing", reaches.fold(0.0, f32::max), 0.7, 0.02);
}
