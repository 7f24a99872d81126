//! How a loaded dump moves on.

use sim_assets::scene::{Dump, Stage};
use sim_core::animation::{NodeDef, RigDef};
use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, JointId, Physics, Shape};
use sim_core::ragdolls::{BoneDef, RagdollDef};
use sim_core::{Capacities, OwnedWorld, Settings, World};
use tests::*;

use crate::reload;

fn stack(world: &mut World<'_>) -> Vec<BodyId> {
    world.physics.create(&ground()).unwrap();
    let crate_at = |level: u8| {
        let place = vec3(0.02 * f32::from(level % 3), 0.5 + f32::from(level), 0.0);
        BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(place).with_density(if level == 9 { 50.0 } else { 1.0 })
    };
    (0..10).map(|level| world.physics.create(&crate_at(level)).unwrap()).collect()
}

#[test]
fn a_dumped_stack_stays_standing_whether_it_slept_or_not() {
    for sleep in [false, true] {
        let mut world = world(Settings::default().with_sleep(sleep));
        let crates = stack(&mut world);
        run(&mut world, 300);
        assert_eq!(world.physics.body(crates[0]).unwrap().asleep, sleep);
        let ((mut loaded, stage), mut furthest) = (reload(&world, None), 0.0_f32);
        let twins = Vec::from_iter(crates.iter().map(|&it| stage.handles().get(it).unwrap()));
        for tick in 0..600 {
            (tick == 300).then(|| loaded.physics.wake(twins[0]).unwrap());
            run(&mut loaded, 1);
            for (&old, &new) in crates.iter().zip(&twins) {
                let (old, new) = (world.physics.body(old).unwrap(), loaded.physics.body(new).unwrap());
                furthest = furthest.max(old.position.distance(new.position));
                assert!(tick != 300 || !new.asleep, "its island wakes as one");
            }
        }
        println!("sleep {sleep}: a crate moved by at most {furthest} m");
        assert!(furthest < 0.01, "{furthest}");
    }
}

#[test]
fn a_body_that_was_dumped_asleep_has_the_ground_under_it_in_the_tick_that_it_is_struck() {
    let mut world = world(Settings::default());
    world.physics.create(&ground()).unwrap();
    let plate = world.physics.create(&BodyDef::dynamic(Shape::cuboid(1.0, 0.1, 1.0)).at(Vec3::Y * 0.1)).unwrap();
    run(&mut world, 60);
    let (mut loaded, stage) = reload(&world, None);
    let plate = stage.handles().get(plate).unwrap();
    assert!(loaded.physics.body(plate).unwrap().asleep);
    let larger = loaded.capacities().with_bodies(3);
    loaded.grow(&larger).unwrap();
    loaded.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::Y).with_velocity(Vec3::NEG_Y * 2.0)).unwrap();
    for _ in 0..20 {
        run(&mut loaded, 1);
        assert!(loaded.physics.body(plate).unwrap().position.y > 0.098);
    }
    assert!(!loaded.physics.body(plate).unwrap().asleep);
}

/// A spine of four bones, with an arm of two.
fn ragdoll(random: &mut sim_core::Random) -> OwnedWorld {
    let room = Capacities::for_bodies(12)
        .with_joints(8)
        .with_ignored_pairs(30)
        .with_colliders(8)
        .with_ragdolls(1)
        .with_bones(8);
    let mut world = world_with(
        room.with_rigs(1).with_rig_bytes(1 << 13).with_animators(1).with_frame_bytes(1 << 14),
        Settings::default(),
    );
    world.physics.create(&ground()).unwrap();
    let child = |parent: u32, at: Vec3| NodeDef::new("").with_parent(parent).at(at * 0.35);
    let nodes = [
        NodeDef::new(""),
        child(0, Vec3::Y),
        child(1, Vec3::Y),
        child(2, Vec3::Y),
        child(2, Vec3::X),
        child(4, Vec3::X),
    ];
    let rig = world.animation.add_rig(&RigDef::new(&nodes, &[])).unwrap();
    let animator = world.animation.create(rig).unwrap();
    let bones = [0, 1, 2, 3, 4, 5].map(|node| BoneDef::new(node).with_radius(0.07).with_range(CONE));
    let definition = RagdollDef::new(animator, &bones).at(Vec3::Y * 2.0).with_rotation(any_rotation(random));
    let ragdoll = world.add_ragdoll(&definition).unwrap();
    world.ragdolls.set_strength(ragdoll, 0.0).unwrap();
    world
}

const CONE: f32 = 0.5;
const TWIST: [f32; 2] = [-CONE, CONE];

/// The angle between the axes of these `frames` on a joint's bodies.
fn swing(physics: &Physics<'_>, joint: JointId, frames: [Quat; 2]) -> f32 {
    let joint = physics.joint(joint).unwrap();
    let [a, b] = [(joint.a, frames[0]), (joint.b, frames[1])]
        .map(|(body, frame)| physics.body(body).unwrap().rotation * frame * Vec3::X);
    libm::atan2f(a.cross(b).length(), a.dot(b))
}

#[test]
fn a_ragdoll_that_is_dumped_while_it_is_bent_keeps_its_limits() {
    samples(6, |random| {
        let mut world = ragdoll(random);
        let frames = |id| (id, world.physics.joint(id).unwrap().frames.map(|it| it.rotation));
        // Its root has a joint with no limits.
        let limited = world.physics.joint_ids().filter(|&it| world.physics.joint(it).unwrap().limits.is_some());
        let joints = Vec::from_iter(limited.map(frames));
        let mut toss = |world: &mut World<'_>| {
            for body in Vec::from_iter(world.physics.ids().filter(|&it| world.physics.inertia(it).is_ok())) {
                world
                    .physics
                    .set_velocity(body, any_point(random, 1.5) + Vec3::Y * 2.0, any_point(random, 4.0))
                    .unwrap();
            }
        };
        toss(&mut world);
        run(&mut world, 90);
        assert!(joints.iter().any(|&(id, frames)| swing(&world.physics, id, frames) > 0.6 * CONE), "it is not bent");

        let ((mut loaded, stage), mut widest, mut beyond) = (reload(&world, None), 0.0_f32, 0.0_f32);
        for tick in 0..400 {
            (tick % 40 == 20).then(|| toss(&mut loaded));
            run(&mut loaded, 1);
            for &(id, frames) in &joints {
                let id = stage.handles().get(id).unwrap();
                let twist = loaded.physics.joint(id).unwrap().position;
                widest = widest.max(swing(&loaded.physics, id, frames));
                beyond = beyond.max(twist - TWIST[1]).max(TWIST[0] - twist);
            }
        }
        println!("past its cone by {} rad, and its twist by {beyond}", widest - CONE);
        assert!((widest - CONE).abs() < 0.03 && beyond < 0.03, "{widest} {beyond}");
    });
}

/// Where the body called `last` is after `more` ticks: as it runs on, and as a dump after `ticks` does.
fn both_futures(scene: &str, ticks: u32, more: u32) -> [Vec3; 2] {
    let play_on = |(world, stage): &mut (OwnedWorld, Stage), ticks| {
        for _ in 0..ticks {
            stage.apply_events(world).unwrap();
            run(world, 1);
        }
        world.physics.body(stage.named(world, "last").next().unwrap()).unwrap().position
    };
    let mut first = crate::load(scene);
    play_on(&mut first, ticks);
    let mut loaded = crate::load(&Dump::new(&first.0).with_stage(&first.1).text());
    [&mut first, &mut loaded].map(|it| play_on(it, more))
}

#[test]
fn a_ball_breaks_through_a_pane_whichever_tick_it_is_dumped_in() {
    const SCENE: &str = r#"gravity = [0, 0, 0]
        [[body]]
        kind = "static"
        colliders = [{ shape.box = [0.05, 1, 1], breaking_impulse = 5 }, { shape.sphere = 0.1, position = [0, 0, 2] }]
        [[body]]
        name = "last"
        shape.sphere = 0.2
        mass = 10
        position = [-2, 0, 0]
        velocity = [20, 0, 0]"#;
    for ticks in 3..10 {
        let [unbroken, loaded] = both_futures(SCENE, ticks, 20);
        assert!(unbroken.x > 3.0 && loaded.distance(unbroken) < 0.1, "after {ticks}: {loaded} and {unbroken}");
    }
}

#[test]
fn a_joint_that_is_dumped_under_strain_is_solved_with_as_much_effort() {
    const SCENE: &str = r#"tick_rate = 30
        [[body]]
        kind = "static"
        shape.box = [50, 1, 50]
        position = [0, -1, 0]
        [[body]]
        name = "last"
        shape.cone = [0.223, 0.428]
        position = [1.654, 1.4, 2.733]
        [[character]]
        name = "walker"
        position = [0, 1.5, 0]
        walk = [1.339, 0, -1.937]
        height = 0.6
        [[joint]]
        kind = "hinge"
        a = "last"
        b = "walker"
        anchor = [0.026, 0.8, -0.105]
        axis = [-0.925, -0.837, 0.937]
        drive = { target = [0, 0, 0.383, 0.924] }
        limits = [-0.3, 0.5]"#;
    for ticks in (20..60).step_by(4) {
        let [unbroken, loaded] = both_futures(SCENE, ticks, 2);
        assert!(loaded.distance(unbroken) < 0.1, "after {ticks}: {loaded} and {unbroken}");
    }
}
