//! Joints that are given by frames, and the general joint's six axes.

use core::f32::consts::PI;

use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{
    AxisDef, BodyDef, BodyId, JointAxis, JointDef, JointFrame, JointId, JointKind, Motor, Shape, Spring,
};
use sim_core::{Error, OwnedWorld, Random, Settings, World};
use tests::{GRAVITY, any_point, any_rotation, ground, run, samples, turn, world};

use crate::near;

const ORIGINS: [JointFrame; 2] = [JointFrame::at(Vec3::ZERO); 2];
const BLOCK: BodyDef = BodyDef::dynamic(Shape::cuboid(0.3, 0.2, 0.4)).with_mass(2.0);

fn held(gravity: f32, block: BodyDef) -> (OwnedWorld, [BodyId; 2]) {
    let mut world = world(Settings::default().with_gravity(Vec3::NEG_Y * gravity).with_sleep(false));
    let bodies = [BodyDef::fixed(Shape::sphere(0.1)), block].map(|it| world.physics.create(&it).unwrap());
    (world, bodies)
}

/// Two frames, and a block that is where they agree but for `offset` and `turned` in A's frame.
fn posed(random: &mut Random, offset: Vec3, turned: Quat) -> ([JointFrame; 2], BodyDef) {
    let [a, b] = [(); 2].map(|()| JointFrame::new(any_point(random, 0.4), any_rotation(random)));
    let rotation = a.rotation * turned * b.rotation.inverse();
    ([a, b], BLOCK.at(a.position + a.rotation * offset - rotation * b.position).with_rotation(rotation))
}

fn positions(world: &World<'_>, joint: JointId) -> [f32; 6] {
    JointAxis::ALL.map(|axis| world.physics.joint_axis(joint, axis).unwrap().position)
}

#[test]
fn a_joint_that_is_added_in_any_pose_measures_from_its_frames() {
    samples(40, |random| {
        for kind in [JointKind::Hinge, JointKind::Slider, JointKind::Ball] {
            let start = random.range(-2.0, 0.4);
            let (offset, turned) = if kind == JointKind::Slider {
                (Vec3::X * start, Quat::IDENTITY)
            } else {
                (Vec3::ZERO, Quat::from_rotation_x(start))
            };
            let (frames, block) = posed(random, offset, turned);
            let (mut world, [a, b]) = held(0.0, block);
            let joint =
                JointDef::from_frames(kind, a, b, frames).with_limits([-2.0, 0.5]).with_motor(Motor::new(3.0, 500.0));
            let joint = world.physics.add_joint(&joint).unwrap();
            near("its start", world.physics.joint(joint).unwrap().position, start, 1e-4);
            run(&mut world, 90);
            near("its end", world.physics.joint(joint).unwrap().position, 0.5, 0.005);
        }
    });
}

#[test]
fn a_joint_pulls_its_frames_together_and_gives_them_back() {
    samples(20, |random| {
        let (offset, turned) = (any_point(random, 1.0), turn(random.direction(), 100.0));
        let (frames, block) = posed(random, offset, turned);
        let (mut world, [a, b]) = held(GRAVITY, block);
        let joint = world.physics.add_joint(&JointDef::from_frames(JointKind::Fixed, a, b, frames)).unwrap();
        run(&mut world, 60);
        let (body, joint) = (world.physics.body(b).unwrap(), world.physics.joint(joint).unwrap());
        assert!(
            joint.anchors[0].distance(joint.anchors[1]) < 0.002
                && (body.rotation * frames[1].rotation).angle_between(frames[0].rotation) < 0.01
        );
        assert!(
            joint.frames[1].position == frames[1].position
                && joint.frames[1].rotation.angle_between(frames[1].rotation) < 2e-3
        );
    });
}

/// A block of 2 tonnes on a light link calls for the direct solver.
fn general(random: &mut Random, axes: &[(JointAxis, AxisDef)], is_heavy: bool) -> (OwnedWorld, JointId, BodyId) {
    let (frames, block) = posed(random, Vec3::ZERO, Quat::IDENTITY);
    let (mut world, [mut a, b]) = held(GRAVITY, block.with_mass(if is_heavy { 2000.0 } else { 2.0 }));
    if is_heavy {
        let link = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.2)).with_mass(2.0).with_mask(0)).unwrap();
        world.physics.add_joint(&JointDef::fixed(a, link, Vec3::ZERO).with_collide(false)).unwrap();
        world.physics.set_ignored(a, b, true).unwrap();
        a = link;
    }
    let joint = axes.iter().fold(JointDef::general(a, b, frames), |joint, &(axis, it)| joint.with_joint_axis(axis, it));
    let joint = world.physics.add_joint(&joint).unwrap();
    (world, joint, b)
}

#[test]
fn each_axis_alone_is_driven_through_many_turns_while_the_others_hold() {
    samples(6, |random| {
        for (index, axis) in JointAxis::ALL.into_iter().enumerate() {
            let (speed, is_heavy) = (if index < 3 { 0.3 } else { 5.0 }, random.below(2) == 0);
            let (mut world, joint, _) =
                general(random, &[(axis, AxisDef::FREE.with_motor(Motor::new(speed, 1e7)))], is_heavy);
            run(&mut world, 180);
            for (other, position) in positions(&world, joint).into_iter().enumerate() {
                near(
                    &format!("axis {other} with {axis:?} driven"),
                    position,
                    if other == index { 3.0 * speed } else { 0.0 },
                    0.01,
                );
            }
        }
    });
}

#[test]
fn any_mix_of_locks_and_limits_holds_under_gravity_and_blows() {
    samples(120, |random| {
        let ranges =
            JointAxis::ALL.map(|_| (random.below(3) > 0).then(|| [random.range(-0.6, 0.0), random.range(0.0, 0.6)]));
        let axes: Vec<_> = JointAxis::ALL
            .into_iter()
            .zip(ranges)
            .filter_map(|(axis, it)| Some((axis, AxisDef::FREE.with_limits(it?))))
            .collect();
        let is_heavy = random.below(3) == 0;
        let (mut world, joint, block) = general(random, &axes, is_heavy);
        for tick in 0..180 {
            if tick % 60 == 0 {
                world.physics.set_velocity(block, any_point(random, 1.0), any_point(random, 2.0)).unwrap();
            }
            run(&mut world, 1);
            for (axis, (position, range)) in positions(&world, joint).into_iter().zip(ranges).enumerate() {
                let ([lower, upper], give) = (range.unwrap_or_default(), if axis < 3 { 0.01 } else { 0.03 });
                assert!(
                    position > lower - give && position < upper + give,
                    "tick {tick}: axis {axis} is at {position} in {ranges:?}"
                );
            }
        }
    });
}

#[test]
fn springs_on_all_six_axes_reach_their_rests_and_sag_by_weight_over_stiffness() {
    let (mut world, [a, b]) = held(GRAVITY, BLOCK);
    let rests = [0.3, 0.1, -0.2, 0.5, -0.4, 0.3];
    let sprung = |rest: f32| AxisDef::FREE.with_spring(Spring::new(200.0, 20.0).with_rest(rest));
    let joint = JointAxis::ALL
        .into_iter()
        .zip(rests)
        .fold(JointDef::general(a, b, ORIGINS), |it, (axis, rest)| it.with_joint_axis(axis, sprung(rest)));
    let joint = world.physics.add_joint(&joint).unwrap();
    run(&mut world, 180);
    for (axis, position) in positions(&world, joint).into_iter().enumerate() {
        near("a position", position, rests[axis] - if axis == 1 { 2.0 * GRAVITY / 200.0 } else { 0.0 }, 0.002);
    }
}

#[test]
fn a_steered_wheel_spins_freely_and_is_braked_where_it_is() {
    let (mut world, [a, b]) = held(GRAVITY, BodyDef::dynamic(Shape::sphere(0.3)).with_mass(20.0));
    let servo = AxisDef::limited(-0.7, 0.7).with_spring(Spring::new(1e4, 200.0).with_rest(0.5));
    let joint = JointDef::general(a, b, ORIGINS)
        .with_joint_axis(JointAxis::AngularY, servo)
        .with_joint_axis(JointAxis::AngularZ, AxisDef::FREE);
    let joint = world.physics.add_joint(&joint).unwrap();
    run(&mut world, 60);
    let axle = Quat::from_rotation_y(0.5) * Vec3::Z;
    world.physics.set_velocity(b, Vec3::ZERO, axle * 40.0).unwrap();
    run(&mut world, 120);
    let wheel = world.physics.body(b).unwrap();
    assert!(wheel.spin.distance(axle * 40.0) < 0.2 && (wheel.rotation * Vec3::Z).distance(axle) < 0.005, "{wheel:?}");
    near("its turns", positions(&world, joint)[5], 80.0, 0.3);

    let brake = AxisDef::FREE.with_motor(Motor::new(0.0, 1e5));
    world.physics.set_joint_axis(joint, JointAxis::AngularZ, &brake).unwrap();
    run(&mut world, 10);
    assert_eq!(world.physics.joint_axis(joint, JointAxis::AngularZ).unwrap().definition, brake);
    assert!(world.physics.body(b).unwrap().spin.length() < 0.01 && (positions(&world, joint)[5] - 80.0).abs() < 0.5);
    world.physics.set_joint_axis(joint, JointAxis::AngularZ, &AxisDef::LOCKED).unwrap();
    assert!(positions(&world, joint)[5].abs() <= PI);
}

#[test]
fn a_car_with_one_joint_for_each_cylinder_wheel_drives_at_their_speed() {
    let mut world = world(Settings::default());
    world.physics.create(&ground().with_friction(1.0)).unwrap();
    let chassis = BodyDef::dynamic(Shape::cuboid(2.0, 0.2, 0.7)).at(vec3(-80.0, 0.7, 0.0)).with_mass(1200.0);
    let (car, upright) = (world.physics.create(&chassis).unwrap(), turn(Vec3::X, 90.0));
    for hub in [[1.3, 0.9], [1.3, -0.9], [-1.3, 0.9], [-1.3, -0.9]].map(|[x, z]| vec3(x, -0.35, z)) {
        let wheel = BodyDef::dynamic(Shape::cylinder(0.35, 0.1))
            .at(chassis.position + hub)
            .with_rotation(upright)
            .with_mass(20.0);
        let frames = [JointFrame::at(hub), JointFrame::new(Vec3::ZERO, upright.inverse())];
        let strut = JointDef::general(car, world.physics.create(&wheel.with_friction(1.0)).unwrap(), frames)
            .with_joint_axis(JointAxis::Y, AxisDef::limited(-0.1, 0.2).with_spring(Spring::new(4e4, 3e3)))
            .with_joint_axis(JointAxis::AngularZ, AxisDef::FREE.with_motor(Motor::new(-20.0 / 0.35, 600.0)));
        world.physics.add_joint(&strut).unwrap();
    }
    run(&mut world, 420);
    let car = world.physics.body(car).unwrap();
    assert!(car.velocity.distance(Vec3::X * 20.0) < 0.2 && car.position.z.abs() < 0.5, "{car:?}");
    near("its height", car.position.y, 0.7 - 300.0 * GRAVITY / 4e4, 0.01);
}

#[test]
fn what_makes_no_sense_is_refused() {
    let (mut world, [a, b]) = held(0.0, BLOCK);
    let (general, hinge) = (JointDef::general(a, b, ORIGINS), JointDef::hinge(a, b, Vec3::ZERO, Vec3::Y));
    assert_eq!(general.with_limits([0.0, 1.0]).validate(), Err(Error::GeneralJointHasAxes));
    assert_eq!(hinge.with_joint_axis(JointAxis::X, AxisDef::FREE).validate(), Err(Error::NotGeneralJoint));
    assert_eq!(
        general.with_joint_axis(JointAxis::X, AxisDef::LOCKED.with_limits([0.0; 2])).validate(),
        Err(Error::LockedAxisCannotMove)
    );
    assert!(matches!(
        general.with_joint_axis(JointAxis::AngularX, AxisDef::limited(0.0, 4.0)).validate(),
        Err(Error::OutOfRange { .. })
    ));
    let hinge = world.physics.add_joint(&hinge).unwrap();
    assert_eq!(world.physics.joint_axis(hinge, JointAxis::X), Err(Error::NotGeneralJoint));
}
