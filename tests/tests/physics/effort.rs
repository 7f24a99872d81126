//! Hard islands get effort within the budget, and others are none the worse for it.

use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, JointKind, Physics, Shape};
use sim_core::threads::{Executor, Serial, WorkerThreads};
use sim_core::{Capacities, Effort, OwnedWorld, Settings, World, internals};
use tests::*;

fn swings(physics: &mut Physics<'_>, count: u32) -> Vec<Chain> {
    let top = |index: u32| vec3(0.0, 9.0, 5.0 + 2.0 * index as f32);
    (0..count).map(|index| Chain::new(physics, JointKind::Ball, top(index), Vec3::X * 0.3, 12, 1000.0)).collect()
}

fn column(physics: &mut Physics<'_>, foot: Vec3, half: Vec3, masses: &[f32]) -> Vec<BodyId> {
    let body = BodyDef::dynamic(Shape::cuboid(half.x, half.y, half.z));
    let layers = masses
        .iter()
        .zip(0_u8..)
        .map(|(&mass, layer)| body.at(foot + Vec3::Y * half.y * f32::from(2 * layer + 1)).with_mass(mass));
    layers.map(|body| physics.create(&body).unwrap()).collect()
}

fn yard(settings: Settings) -> OwnedWorld {
    let mut world = world_with(Capacities::for_bodies(3000).with_joints(3000), settings.with_sleep(false));
    world.physics.create(&ground()).unwrap();
    world
}

#[test]
fn equal_masses_cost_nothing_more() {
    let mut world = yard(Settings::default());
    column(&mut world.physics, Vec3::ZERO, Vec3::splat(0.5), &[1.0; 6]);
    for _ in 0..200 {
        let Effort { spent, islands, ran_out, .. } = world.tick(&Serial).effort;
        assert_eq!((spent, islands, ran_out), (0, 0, false));
    }
}

#[test]
fn a_hard_island_changes_nothing_for_an_easy_one() {
    let [alone, beside] = [0, 3].map(|count| {
        let mut world = yard(Settings::default());
        let top = column(&mut world.physics, Vec3::Y * 0.01, Vec3::splat(0.5), &[1.0; 5])[4];
        swings(&mut world.physics, count);
        assert!((0..100).all(|_| world.tick(&Serial).effort.islands == count));
        world.physics.body(top).map(|body| (body.position, body.velocity)).unwrap()
    });
    assert_eq!(alone, beside);
}

#[test]
fn the_budget_is_never_passed_and_the_report_says_when_it_ran_out() {
    for (budget, count, runs_out) in [(0, 2, true), (5000, 20, true), (100_000, 10, false), (100_000, 200, true)] {
        let mut world = yard(Settings::default().with_solver_budget(budget));
        let (chains, mut ran_out) = (swings(&mut world.physics, count), false);
        for _ in 0..150 {
            let effort = world.tick(&Serial).effort;
            assert!(effort.spent <= budget && effort.budget == budget, "{effort:?}");
            ran_out |= effort.ran_out;
            // What gets nothing stretches, but does not fly apart.
            for ball in chains.iter().map(|chain| world.physics.body(chain.end()).unwrap()) {
                assert!(ball.velocity.length() < 20.0 && ball.position.y > 0.0, "{ball:?} with a budget of {budget}");
            }
        }
        assert_eq!(ran_out, runs_out, "{count} with a budget of {budget}");
    }
}

/// Something for every kind of effort: direct solves whole and in part, and more sub-steps.
fn hard_yard(budget: u32) -> OwnedWorld {
    let mut world = yard(Settings::default().with_solver_budget(budget));
    let physics = &mut world.physics;
    swings(physics, 3);
    column(physics, Vec3::X * 10.0, Vec3::splat(0.4), &[1.0, 30.0, 2000.0]);
    column(physics, Vec3::X * 12.0, vec3(0.03, 0.001, 0.04), &[0.01; 12]);
    (0..20).for_each(|index| _ = column(physics, vec3(14.0, 0.02, index as f32), vec3(0.03, 0.001, 0.04), &[0.01]));
    Chain::new(physics, JointKind::Hinge, vec3(-20.0, 4.5, 0.0), Vec3::X * 0.3, 12, 1000.0);
    for index in 0..64 {
        let foot = vec3(-20.0 + 0.3 * (index / 8) as f32, 0.0, 0.3 * (index % 8) as f32 - 1.0);
        column(physics, foot, Vec3::splat(0.15), &[20.0; 4]);
    }
    world
}

#[test]
fn hard_islands_have_the_same_bits_everywhere_and_after_a_rollback() {
    for budget in [100_000, 6000] {
        let history = |world: &mut World<'_>, executor: &dyn Executor, ticks| -> Vec<_> {
            (0..ticks).map(|_| (world.tick(executor), world.hash())).collect()
        };
        let expected = history(&mut hard_yard(budget), &Serial, 90);
        assert!(expected.iter().any(|(report, _)| report.effort.islands > 3));
        for (simd, threads) in internals::testable_back_ends().zip([2, 3, 1, 2, 3]) {
            let (mut world, workers) = (hard_yard(budget), WorkerThreads::new(threads).unwrap());
            world.set_simd(simd);
            assert!(history(&mut world, &workers, 55) == expected[..55], "{simd} on {threads}");
            let saved = snapshot(&world);
            history(&mut world, &workers, 5);
            internals::scribble(&mut world, 0xFF);
            world.restore(&saved).unwrap();
            assert!(history(&mut world, &workers, 35) == expected[55..], "{simd} on {threads}, after a rollback");
        }
    }
}

#[test]
fn more_stacks_than_the_budget_serves_take_turns_and_none_is_crushed() {
    for (count, layers, half) in [(80, 20, 0.01), (60, 24, 0.01), (90, 20, 0.012)] {
        let mut world = world_with(Capacities::for_bodies(2000), Settings::default());
        world.physics.create(&ground()).unwrap();
        let (foot, masses) = (|index: u32| vec3((index % 10) as f32, 0.0, (index / 10) as f32), vec![1.0; layers]);
        let stacks =
            Vec::from_iter((0..count).map(|it| column(&mut world.physics, foot(it), vec3(0.2, half, 0.2), &masses)));
        assert!((0..600).filter(|_| world.tick(&Serial).effort.ran_out).count() > 0);
        for top in stacks.iter().map(|stack| world.physics.body(stack[layers - 1]).unwrap()) {
            assert!(top.asleep && (top.position.y - half * (2 * layers - 1) as f32).abs() < 0.004, "{top:?}");
        }
    }
}

#[test]
fn a_stack_at_any_threshold_of_effort_falls_asleep() {
    for (rate, half) in [(30.0, 0.3), (60.0, 0.15), (60.0, 0.25), (60.0, 0.5), (144.0, 0.05)] {
        for layers in 2..=16 {
            let mut world = tests::world(Settings::default().with_tick_rate(rate));
            world.physics.create(&ground()).unwrap();
            column(&mut world.physics, Vec3::ZERO, Vec3::splat(half), &vec![1.0; layers]);
            run_seconds(&mut world, 4.0, |_| ());
            assert_eq!(world.physics.streams().awake, 0, "{layers} of {half} at {rate}");
        }
    }
}
