//! Chains of up to 100 links hold up to 10,000 times a link's mass, at 30 to 144 ticks a second.

use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, JointDef, JointKind, Shape};
use sim_core::{OwnedWorld, Random};
use tests::*;

use crate::near;

const KINDS: [JointKind; 3] = [JointKind::Ball, JointKind::Hinge, JointKind::Distance];

struct Sample {
    world: OwnedWorld,
    chain: Chain,
    link: f32,
    name: String,
}

impl Sample {
    fn new(random: &mut Random, least_ratio: f32, way: Vec3) -> Self {
        let (links, ratio) = (log_range(random, 2.0, 100.0) as u32, log_range(random, least_ratio, 1e4));
        let (link, kind, settings) =
            (log_range(random, 0.1, 1.0), KINDS[random.below(3) as usize], any_tick_rate(random));
        let mut world = roomy_world(settings.with_sleep(false));
        let chain = Chain::new(&mut world.physics, kind, Vec3::ZERO, way * link, links, ratio);
        Self {
            world,
            chain,
            link,
            name: format!("{links} {kind:?} links of {link} at {ratio} to 1, at {}", settings.tick_rate),
        }
    }

    /// Of the links and the ball, with none from their spins.
    fn energy(&self) -> f32 {
        let bodies = self.chain.bodies.iter().map(|&body| self.world.physics.body(body).unwrap());
        let rolling = self
            .world
            .physics
            .body(self.chain.end())
            .map(|it| 0.2 * it.mass * (1.3 * self.link).powi(2) * it.spin.length_squared());
        bodies.map(|it| it.mass * (0.5 * it.velocity.length_squared() + GRAVITY * it.position.y)).sum::<f32>()
            + rolling.unwrap()
    }

    /// As a share of a link.
    fn worst_error(&mut self, seconds: f32) -> f32 {
        let mut worst = 0.0_f32;
        run_seconds(&mut self.world, seconds, |world| worst = worst.max(self.chain.error(&world.physics) / self.link));
        worst
    }

    fn depth_energy(&self) -> f32 {
        let bodies = self.chain.bodies.iter().map(|&body| self.world.physics.body(body).unwrap());
        bodies.map(|it| it.mass * GRAVITY * it.position.length()).sum()
    }
}

#[test]
fn a_hanging_chain_keeps_its_length() {
    samples(30, |random| {
        let mut it = Sample::new(random, 1.0, Vec3::NEG_Y);
        it.world.physics.set_velocity(it.chain.end(), Vec3::X * 0.3, Vec3::ZERO).unwrap();
        let error = it.worst_error(4.0);
        assert!(error < 0.01, "{error} for {}", it.name);
    });
}

#[test]
fn a_wrecking_ball_keeps_its_chain_whole_and_its_energy() {
    samples(30, |random| {
        let mut it = Sample::new(random, 100.0, Vec3::X);
        let (scale, error) = (it.depth_energy(), it.worst_error(6.0));
        let gain = it.energy() / scale;
        // A short chain goes slack behind its wobbling ball, and loses energy each time that it is jerked.
        let least = if it.chain.joints.len() > 10 { -0.05 } else { -0.75 };
        assert!(error < 0.01 && (least..0.01).contains(&gain), "{error} and {gain} for {}", it.name);
    });
}

#[test]
fn a_chain_that_cracks_like_a_whip_holds_and_makes_no_energy() {
    samples(20, |random| {
        let mut it = Sample::new(random, 1.0, Vec3::X);
        let light = it.world.physics.definition(it.chain.end()).unwrap().with_mass(1.0);
        it.world.physics.redefine(it.chain.end(), &light).unwrap();
        let (scale, error) = (it.depth_energy(), it.worst_error(6.0));
        let gain = it.energy() / scale;
        assert!(error < 0.01 && gain < 0.01, "{error} and {gain} for {}", it.name);
    });
}

#[test]
fn a_slack_chain_snaps_taut_and_makes_no_energy() {
    samples(20, |random| {
        let mut it = Sample::new(random, 1.0, Vec3::NEG_Y);
        let reach = it.world.physics.body(it.chain.end()).unwrap().position.length();
        let toss = vec3(0.1, 1.0, 0.0) * (GRAVITY * reach.min(2.0)).sqrt();
        it.chain
            .bodies
            .iter()
            .skip(it.chain.bodies.len() / 2)
            .for_each(|&body| it.world.physics.set_velocity(body, toss, Vec3::ZERO).unwrap());
        let (scale, before, error) = (it.depth_energy(), it.energy(), it.worst_error(3.0));
        let gain = (it.energy() - before) / scale;
        assert!(error < 0.01 && gain < 0.01, "{error} and {gain} for {}", it.name);
    });
}

#[test]
fn a_bridge_with_no_slack_bears_a_lorry() {
    samples(12, |random| {
        let (half, ratio, slope) = (2 + random.below(20) as i32, log_range(random, 1.0, 1e4), random.range(5.0, 20.0));
        let (mut world, (sine, cosine)) = (roomy_world(any_tick_rate(random)), f32::to_radians(slope).sin_cos());
        let pin = |index: i32| vec3(index as f32 * cosine, index.abs() as f32 * sine, 0.0);
        let bank = world.physics.create(&BodyDef::fixed(Shape::sphere(0.01)).with_mask(0)).unwrap();
        let mut last = bank;
        for index in -half..=half {
            let rotation = turn(Vec3::Z, if index < 0 { -slope } else { slope });
            let plank = BodyDef::dynamic(Shape::cuboid(0.48, 0.05, 1.0)).at((pin(index) + pin(index + 1)) / 2.0);
            let next = if index == half {
                bank
            } else {
                world.physics.create(&plank.with_rotation(rotation).with_mass(1.0)).unwrap()
            };
            world.physics.add_joint(&JointDef::hinge(last, next, pin(index), Vec3::Z)).unwrap();
            last = next;
        }
        let start = Vec3::Y * (0.3 + 0.4 * sine / cosine + 0.05 / cosine);
        let lorry =
            world.physics.create(&BodyDef::dynamic(Shape::cuboid(0.4, 0.3, 0.8)).at(start).with_mass(ratio)).unwrap();
        run_seconds(&mut world, 6.0, |_| ());
        let joints = world.physics.joint_ids().map(|joint| world.physics.joint(joint).unwrap().anchors);
        near("the worst joint", joints.map(|[a, b]| a.distance(b)).fold(0.0, f32::max), 0.0, 0.01);
        let sag = start.y - world.physics.body(lorry).unwrap().position.y;
        assert!(sag < 0.1, "{sag} for {half} planks a side at {slope}°, and {ratio} to 1");
    });
}

#[test]
fn a_wrecking_ball_holds_as_it_goes_through_a_wall() {
    samples(3, |random| {
        let mut world = roomy_world(any_tick_rate(random));
        world.physics.create(&ground()).unwrap();
        let chain = Chain::new(&mut world.physics, JointKind::Ball, Vec3::Y * 5.0, Vec3::X * 0.3, 12, 1000.0);
        let bricks: Vec<_> = (0..240)
            .map(|index| {
                let (row, place) = ((index / 20) as f32, (index % 20) as f32 + (index / 20 % 2) as f32 / 2.0);
                let brick = BodyDef::dynamic(Shape::cuboid(0.15, 0.125, 0.25)).at(vec3(
                    0.0,
                    0.125 + 0.25 * row,
                    0.5 * place - 5.0,
                ));
                world.physics.create(&brick.with_mass(20.0)).unwrap()
            })
            .collect();
        let mut worst = 0.0_f32;
        run_seconds(&mut world, 3.0, |world| worst = worst.max(chain.error(&world.physics) / 0.3));
        let moved = bricks.iter().filter(|&&brick| world.physics.body(brick).unwrap().position.x.abs() > 0.5).count();
        assert!(worst < 0.01 && moved > 10, "{worst}, with {moved} bricks moved");
    });
}
