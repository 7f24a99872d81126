//! The robot as a driven ragdoll.
#![allow(clippy::disallowed_methods, reason = "expected values may use any arithmetic")]

use sample_rules::Motion;
use sim_core::animation::{AnimatorId, ClipId, Play};
use sim_core::glam::{DVec3, Quat, Vec3};
use sim_core::physics::{BodyDef, Shape};
use sim_core::ragdolls::{BoneDef, RagdollDef, RagdollId};
use sim_core::threads::Serial;
use sim_core::{Capacities, OwnedWorld, Random, Settings};

use super::figure::{self, BONES, Bone};

/// The rules' strides a second, and metres a second, at a full run.
const STRIDES: f32 = 1.7;
const SPEED: f32 = 6.5;

struct Runner {
    world: OwnedWorld,
    animator: AnimatorId,
    ragdoll: RagdollId,
}

impl Runner {
    fn new(tick_rate: f32, start: DVec3) -> Self {
        let capacities = Capacities::for_bodies(1).and_ragdolls(1, BONES as u32).with_frame_bytes(1 << 14);
        let capacities = capacities.with_rigs(1).with_rig_bytes(1 << 16).with_animators(1);
        let mut world = OwnedWorld::new(&capacities, &Settings::default().with_tick_rate(tick_rate)).unwrap();
        world.physics.create(&BodyDef::fixed(Shape::cuboid(500.0, 1.0, 500.0)).at_precise(start - DVec3::Y)).unwrap();
        let rig = figure::with_rig(|rig| world.animation.add_rig(rig)).unwrap();
        let animator = world.animation.create(rig).unwrap();
        world
            .animation
            .play(animator, &Play::looped(ClipId::new(Motion::Run as u32)).with_speed(STRIDES), 0.0)
            .unwrap();
        let bones: [_; BONES] = std::array::from_fn(|node| BoneDef::new(node as u32));
        let ragdoll = world.add_ragdoll(&RagdollDef::new(animator, &bones).at_precise(start)).unwrap();
        Self { world, animator, ragdoll }
    }

    /// The worst error of any bone in any tick, in degrees.
    fn run(&mut self, seconds: f32, speed: f32) -> f32 {
        let (world, mut worst) = (&mut *self.world, 0.0_f32);
        for _ in 0..(seconds / world.physics.tick_seconds()) as u32 {
            let place = world.ragdolls.get(self.ragdoll).unwrap().position
                + DVec3::Z * f64::from(speed * world.physics.tick_seconds());
            world.ragdolls.place(self.ragdoll, place, Quat::IDENTITY).unwrap();
            world.tick(&Serial);
            let wanted = world.animation.pose(self.animator, &world.frame).unwrap().nodes;
            for (wanted, got) in
                wanted.iter().zip(world.ragdoll_pose(self.ragdoll, 1.0, 1.0, &world.frame).unwrap().nodes)
            {
                worst = worst.max(wanted.rotation().angle_between(got.rotation()).to_degrees());
            }
        }
        worst
    }

    fn place_of(&self, bone: Bone, weight: f32) -> Vec3 {
        self.world.ragdoll_pose(self.ragdoll, weight, 1.0, &self.world.frame).unwrap().nodes[bone as usize]
            .translation()
    }
}

#[test]
fn it_follows_the_running_clip_within_three_degrees() {
    for (tick_rate, start) in
        [(60.0, DVec3::ZERO), (30.0, DVec3::ZERO), (144.0, DVec3::ZERO), (60.0, DVec3::splat(1e6))]
    {
        let mut runner = Runner::new(tick_rate, start);
        runner.run(1.0, SPEED);
        let error = runner.run(5.0, SPEED);
        println!("at {tick_rate} ticks a second it is within {error:.2} degrees");
        assert!(error < 3.0 && runner.place_of(Bone::Head, 1.0).distance(runner.place_of(Bone::Head, 0.0)) < 0.02);
    }
}

#[test]
fn it_staggers_from_a_shove_and_recovers() {
    for mut random in (0..8).map(Random::new) {
        let mut runner = Runner::new(60.0, DVec3::ZERO);
        runner.run(random.range(0.5, 1.5), SPEED);
        let struck = runner.world.ragdolls.bodies(runner.ragdoll).unwrap().nth(1 + random.below(2) as usize).unwrap();
        runner.world.ragdolls.stagger(runner.ragdoll, 1.0).unwrap();
        runner
            .world
            .physics
            .apply_impulse(struck, random.direction().with_y(0.0).normalize() * 150.0, Vec3::ZERO)
            .unwrap();
        let [reeling, recovered] = [1.2, 2.0].map(|seconds| runner.run(seconds, SPEED));
        assert!(reeling > 15.0 && recovered < 3.0, "{reeling} and then {recovered}");
    }
}

#[test]
fn limp_it_falls_and_sleeps_and_then_it_gets_up_with_no_jump() {
    for seconds in [0.3, 0.7, 1.1] {
        let mut runner = Runner::new(60.0, DVec3::ZERO);
        runner.run(seconds, SPEED);
        runner.world.ragdolls.set_strength(runner.ragdoll, 0.0).unwrap();
        runner.run(10.0, 0.0);
        let hips =
            runner.world.physics.body(runner.world.ragdolls.bodies(runner.ragdoll).unwrap().next().unwrap()).unwrap();
        assert!(hips.asleep && (0.0..0.35).contains(&runner.place_of(Bone::Head, 1.0).y), "{hips:?}");

        runner.world.ragdolls.place(runner.ragdoll, hips.position.with_y(0.0), Quat::IDENTITY).unwrap();
        runner.world.ragdolls.get_up(runner.ragdoll, 1.0).unwrap();
        for _ in 0..70 {
            let before = runner.place_of(Bone::Head, 1.0);
            runner.run(1.01 / 60.0, 0.0);
            assert!(runner.place_of(Bone::Head, 1.0).distance(before) < 0.06);
        }
        assert!(runner.run(1.0, 0.0) < 3.0 && !runner.world.ragdolls.get(runner.ragdoll).unwrap().getting_up);
    }
}

#[test]
fn a_bone_with_no_strength_hangs_while_the_rest_run_on() {
    let mut runner = Runner::new(60.0, DVec3::ZERO);
    runner.world.ragdolls.set_bone_strength(runner.ragdoll, Bone::Arm as usize, 0.0).unwrap();
    assert!(runner.run(3.0, 0.0) > 30.0);
    assert!(runner.place_of(Bone::Shin, 1.0).distance(runner.place_of(Bone::Shin, 0.0)) < 0.02);
    runner.world.remove_ragdoll(runner.ragdoll).unwrap();
    assert_eq!((runner.world.physics.ids().len(), runner.world.physics.joint_ids().len()), (1, 0));
}
