//! A ragdoll from a rig that was made elsewhere.
#![allow(clippy::disallowed_methods, reason = "expected values may use any arithmetic")]

use sim_assets::Model;
use sim_core::animation::Play;
use sim_core::ragdolls::{BoneDef, RagdollDef};
use sim_core::{Capacities, Settings};
use tests::*;

const BONES: [&str; 11] = [
    "hips",
    "chest",
    "head",
    "upperarm.l",
    "lowerarm.l",
    "upperarm.r",
    "lowerarm.r",
    "upperleg.l",
    "lowerleg.l",
    "upperleg.r",
    "lowerleg.r",
];

#[test]
fn a_knight_follows_its_run_and_then_falls_limp_and_sleeps() {
    let Some(data) = data_folder(Town::KNIGHT) else { return };
    let capacities =
        Capacities::for_bodies(1).and_ragdolls(1, 11).with_rigs(1).with_rig_bytes(1 << 23).with_animators(1);
    let mut owned = world_with(capacities.with_frame_bytes(1 << 16), Settings::default());
    let (world, model) = (&mut *owned, Model::load(&data.join(Town::KNIGHT)).unwrap());
    world.physics.create(&ground()).unwrap();
    let id = model.with_rig(|rig| world.animation.add_rig(rig)).unwrap();
    let rig = world.animation.rig(id).unwrap();
    let (mut nodes, clip) = (BONES.map(|name| rig.node(name).unwrap()), rig.clip("Running_A").unwrap());
    let animator = world.animation.create(id).unwrap();
    world.animation.play(animator, &Play::looped(clip), 0.0).unwrap();
    says(world.add_ragdoll(&RagdollDef::new(animator, &[nodes[2], nodes[0]].map(BoneDef::new))), "in rising order");
    nodes.sort_unstable();
    let ragdoll = world.add_ragdoll(&RagdollDef::new(animator, &nodes.map(BoneDef::new))).unwrap();

    run(world, 30);
    run_seconds(world, 2.0, |world| {
        let [animated, simulated] =
            [0.0, 1.0].map(|weight| world.ragdoll_pose(ragdoll, weight, 1.0, &world.frame).unwrap());
        for (wanted, got) in animated.palette.iter().zip(simulated.palette) {
            let error = wanted.rotation().angle_between(got.rotation()).to_degrees();
            assert!(error < 3.0, "a joint is {error} degrees off");
        }
    });
    world.ragdolls.set_strength(ragdoll, 0.0).unwrap();
    run(world, 900);
    for bone in world.ragdolls.bodies(ragdoll).unwrap().map(|it| world.physics.body(it).unwrap()) {
        assert!(bone.asleep && (0.0..0.6).contains(&bone.position.y), "{bone:?}");
    }
}
