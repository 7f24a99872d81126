use std::collections::VecDeque;

use sim_assets::scene::Scene;
use sim_core::glam::Vec3;
use sim_core::lanes::Simd;
use sim_core::physics::{BodyDef, Shape};
use sim_core::threads::{Executor, RayonExecutor, Serial, WorkerThreads};
use sim_core::{Capacities, Capacity, Random, SIMULATION_REVISION, Settings, internals};
use tests::*;

const TICKS: u32 = 900;

/// The hash and the drops after each tick.
fn churn(capacities: Capacities, simd: Simd, executor: &impl Executor) -> Vec<(u64, u64)> {
    let (mut world, game) = Churn::load(capacities, 1);
    world.set_simd(simd);
    (0..TICKS).map(|_| (game.tick(&mut world, executor).dropped.total(), world.hash())).collect()
}

fn reference() -> Vec<(u64, u64)> {
    churn(Churn::CAPACITIES, Simd::SCALAR, &Serial)
}

#[test]
fn a_change_of_bits_raises_the_simulation_revision() {
    // Add a line for each revision, and never edit an old one. One that changes only baking keeps the hash.
    const PINNED: &[(u32, u64)] = &[
        (1, 0x5341_941f_79a2_0bed),
        (2, 0x6861_e755_e22a_8d3b),
        (3, 0x2f4b_57ae_2c17_dd3c),
        (4, 0x2f4b_57ae_2c17_dd3c),
        (5, 0x9a8f_5b3e_0166_10b9),
        (6, 0x135f_d286_e337_a98a),
        (7, 0x9b7e_6d24_c302_f89a),
        (8, 0x5eec_a610_147b_444a),
        (9, 0xee9a_1160_7e52_fd7d),
        (10, 0x667c_af57_63f0_74f2),
    ];
    let hash = reference()[TICKS as usize - 1].1;
    assert_eq!(PINNED.last(), Some(&(SIMULATION_REVISION, hash)), "raise SIMULATION_REVISION and pin {hash:#018x}");
}

#[test]
fn every_back_end_gives_the_same_hashes() {
    let expected = reference();
    assert!(expected.iter().all(|tick| tick.0 == 0));
    for simd in internals::testable_back_ends() {
        assert!(churn(Churn::CAPACITIES, simd, &Serial) == expected, "{simd}");
    }
}

#[test]
fn larger_capacities_give_the_same_hashes() {
    let mut larger = Capacities::new();
    Capacity::ALL.iter().for_each(|&capacity| larger.set(capacity, Churn::CAPACITIES.get(capacity) * 10 + 3));
    assert!(churn(larger, Simd::widest(), &Serial) == reference());
}

#[test]
fn the_high_water_marks_are_just_enough() {
    let (mut world, game) = Churn::load(Churn::CAPACITIES, 1);
    (0..TICKS).for_each(|_| _ = game.tick(&mut world, &Serial));
    let marks = world.high_water_marks();
    assert!(churn(marks, Simd::widest(), &Serial) == reference());
    for less in [marks.with_contacts(marks.contacts - 1), marks.with_pairs(marks.pairs - 1)] {
        assert!(churn(less, Simd::widest(), &Serial).iter().any(|tick| tick.0 > 0), "{less:?}");
    }
}

#[test]
fn drops_are_the_same_on_every_back_end_and_thread_count() {
    let tight = Churn::CAPACITIES.with_contacts(20).with_pairs(45).with_particles(100);
    let expected = churn(tight, Simd::SCALAR, &Serial);
    assert!(expected.iter().filter(|tick| tick.0 > 0).count() > 100);
    for simd in internals::testable_back_ends() {
        assert!(churn(tight, simd, &WorkerThreads::new(2).unwrap()) == expected, "{simd}");
    }
}

#[test]
fn rolling_back_eight_ticks_after_every_tick_changes_nothing() {
    let ((mut world, game), mut past) = (Churn::load(Churn::CAPACITIES, 1), VecDeque::new());
    for (_, expected) in reference() {
        past.push_back(snapshot(&world));
        game.tick(&mut world, &Serial);
        if past.len() == 8 {
            world.restore(&past.pop_front().unwrap()).unwrap();
            (0..8).for_each(|_| _ = game.tick(&mut world, &Serial));
        }
        assert_eq!(world.hash(), expected);
    }
}

fn scene_hash(scene: &Scene, ticks: u32, simd: Simd, executor: &impl Executor) -> (u64, u64) {
    let mut world = play(scene).0;
    world.set_simd(simd);
    let dropped = (0..ticks).map(|_| world.tick(executor).dropped.total()).sum();
    internals::check_invariants(&world);
    (dropped, world.hash())
}

/// These are large enough for every pass to be shared between threads.
fn assert_same_everywhere(scene: &Scene, ticks: u32) -> u64 {
    let expected = scene_hash(scene, ticks, Simd::widest(), &Serial);
    for (simd, threads) in internals::testable_back_ends().zip([2, 5].into_iter().cycle()) {
        assert_eq!(
            scene_hash(scene, ticks, simd, &WorkerThreads::new(threads).unwrap()),
            expected,
            "{simd} × {threads}"
        );
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    assert_eq!(RayonExecutor::install(&pool, |executor| scene_hash(scene, ticks, Simd::widest(), executor)), expected);
    expected.0
}

#[test]
fn the_benchmark_scenes_are_the_same_on_every_back_end_and_thread_count() {
    for (name, ticks) in [("pile", 60), ("pyramid", 40), ("mixed", 45), ("level", 160), ("rubble", 65), ("junk", 65)] {
        if let Some(scene) = benchmark_scene(name) {
            assert_eq!(assert_same_everywhere(&scene, ticks), 0, "{name} dropped work");
        }
    }
}

#[test]
fn three_hundred_bodies_at_one_point_part_the_same_way_with_room_and_without() {
    let bodies = ["sphere = 0.5", "capsule = [0.3, 0.3]", "box = [0.5, 0.5, 0.5]"]
        .map(|shape| format!("[[body]]\nshape = {{ {shape} }}\nrepeat = {{ count = [100, 1, 1] }}\n"));
    for (capacities, drops) in [("", false), ("[capacities]\npairs = 20000\ncontacts = 5000\n", true)] {
        let scene = Scene::parse(&(capacities.to_owned() + &bodies.concat()), "heap.toml".as_ref()).unwrap();
        assert_eq!(assert_same_everywhere(&scene, 4) > 0, drops);
    }
}

/// Wide back ends have a kernel for each usual form of joint, and the scalar one has one for all.
#[test]
fn every_form_of_joint_is_the_same_on_every_back_end_and_thread_count() {
    let forms = [
        "kind = 'ball'",
        "kind = 'ball'\ncone = 0.5\ntwist = [-0.3, 0.3]",
        "kind = 'hinge'\naxis = [0, 0, 1]\nlimits = [-0.6, 0.6]",
        "kind = 'hinge'\naxis = [0, 1, 0]\nmotor = { speed = 2, max_force = 50 }",
        "kind = 'slider'\naxis = [1, 0, 0]\nlimits = [-0.1, 0.1]",
        "kind = 'fixed'",
    ];
    for form in forms {
        let (mut random, mut text) =
            (Random::new(3), "[[body]]\nkind = 'static'\nshape = { box = [50, 1, 50] }\n".to_owned());
        for (chain, link) in (0..21).flat_map(|chain| (0..4).map(move |link| (chain, link))) {
            let (spin, shape) = (random.direction() * 6.0, ["box = [0.4, 0.1, 0.2]", "sphere = 0.3"][link % 2]);
            text += &format!(
                "[[body]]\nname = '{chain} {link}'\nshape = {{ {shape} }}\nposition = [{link}, 2, {chain}]\nspin = {spin}\n"
            );
            if link > 0 {
                text += &format!(
                    "[[joint]]\n{form}\na = '{chain} {}'\nb = '{chain} {link}'\nanchor = [{}.5, 2, {chain}]\n",
                    link - 1,
                    link - 1
                );
            }
        }
        assert_eq!(assert_same_everywhere(&Scene::parse(&text, "chains.toml".as_ref()).unwrap(), 45), 0, "{form}");
    }
}

#[test]
fn hulls_that_tumble_down_rough_ground_are_the_same_on_every_back_end_and_thread_count() {
    let (mut random, ground) =
        (Random::new(4), grid_mesh([24, 24], 0.4, |x, z| 0.1 * x + 0.2 * libm::sinf(2.0 * x) * libm::sinf(3.0 * z)));
    let list = |points: &[Vec3]| format!("{:?}", Vec::from_iter(points.iter().map(Vec3::to_array)));
    let mut text = format!(
        "[[body]]\nkind = 'static'\nshape = {{ mesh = {{ vertices = {}, triangles = {:?} }} }}\n",
        list(&ground.vertices),
        ground.triangles
    );
    for (index, corners) in [6, 12, 30, 60].into_iter().enumerate() {
        let hull = format!("{{ hull = {} }}", list(&Vec::from_iter((0..corners).map(|_| random.direction() * 0.4))));
        let pair = format!("{{ compound = [{{ shape = {hull} }}, {{ shape = {hull}, position = [0.5, 0, 0] }}] }}");
        for (shape, z) in [(&hull, -3.5), (&pair, 0.5)] {
            text += &format!(
                "[[body]]\nshape = {shape}\nposition = [{}, 1.5, {z}]\nvelocity = [0, -9, 0]\nspin = [3, 0, 8]\n",
                1.6 * index as f32 - 2.5
            );
            text += "repeat = { count = [1, 1, 4], step = [0, 0, 1] }\n";
        }
    }
    assert_eq!(assert_same_everywhere(&Scene::parse(&text, "hulls.toml".as_ref()).unwrap(), 60), 0);
}

/// Each sensor holds more than a thread has room to note, or few.
#[test]
fn every_visit_to_crowded_sensors_is_seen_on_any_number_of_threads() {
    for (half, in_each) in [(30.0, 400), (0.4, 1)] {
        let (zones, balls) = (Shape::cuboid(half, 1.0, half), BodyDef::dynamic(Shape::sphere(0.2)));
        for threads in [1, 3] {
            let capacities = Capacities::for_bodies(500).with_events(40_000).with_touches(40_000);
            let mut world = world_with(capacities, Settings::default().with_gravity(Vec3::ZERO));
            for index in 0..400 {
                let place = Vec3::new((index % 20) as f32, 0.0, (index / 20) as f32);
                world.physics.create(&balls.at(place)).unwrap();
                if index % 4 == 0 {
                    world.physics.create(&BodyDef::fixed(zones).at(place).with_sensor(true)).unwrap();
                }
            }
            let workers = WorkerThreads::new(threads).unwrap();
            for entered in [100 * in_each, 0] {
                assert_eq!(world.tick(&workers).dropped.total(), 0);
                let events = world.physics.events();
                assert_eq!((events.sensors_entered.len(), events.in_sensors.len()), (entered, 100 * in_each));
            }
        }
    }
}
