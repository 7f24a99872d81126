//! A dump of a loaded dump is the same file.

use sim_assets::scene::Scene;
use sim_core::glam::{DVec3, Vec3};
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, CharacterDef, JointDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Settings, World, internals};
use tests::*;

use crate::calls::{self, Caller};
use crate::{Tally, features, load, reload};

fn scenes_in(folder: &str) -> impl Iterator<Item = (String, Scene)> {
    let paths = repository().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).filter_map(|path| {
        let name = path.file_stem()?.to_str()?.to_owned();
        let scene = if name == "level" { benchmark_scene(&name)? } else { Scene::load(&path).unwrap() };
        Some((name, scene))
    })
}

/// Larger scenes stop sooner, but with `EVENFRAME_WHOLE_SCENES` each runs to its end.
fn check_scenes_in(folder: &str) -> usize {
    let check = |(name, scene): (String, Scene)| {
        let (mut world, stage) = play(&scene);
        let is_whole = std::env::var_os("EVENFRAME_WHOLE_SCENES").is_some();
        let last = scene.ticks.min(if is_whole { u64::MAX } else { 40_000 / world.physics.ids().len() as u64 });
        for stop in [0, last / 3, last] {
            while world.ticks() < stop {
                stage.growth_at(world.ticks()).into_iter().for_each(|larger| world.grow(larger).unwrap());
                stage.apply_events(&mut world).unwrap();
                world.tick(&Serial);
            }
            println!("{name} at tick {stop}");
            let (loaded, loaded_stage) = reload(&world, Some(&stage));
            let [before, after] = [(&world, &stage), (&loaded, &loaded_stage)].map(|(world, stage)| {
                let living = stage.bodies(world).chain(stage.characters()).filter(|it| world.physics.contains(it.0));
                std::collections::BTreeMap::from_iter(living)
            });
            assert!(before.iter().all(|(&id, name)| after[&loaded_stage.handles().get(id).unwrap()] == *name));
        }
    };
    scenes_in(folder).map(check).count()
}

#[test]
fn for_each_benchmark_scene() {
    assert!(check_scenes_in("scenes") >= 10);
}

#[test]
fn for_each_scene_of_the_gallery() {
    assert!(check_scenes_in("scenes/gallery") >= 15);
}

#[test]
fn for_the_medley() {
    let room = Capacities::new().with_game_bytes(medley::MEMORY_BYTES as u32);
    let mut memory = HeapRegion::new(&room).unwrap();
    let (world, _) = medley::play(&mut memory, Simd::widest(), &Serial).unwrap();
    reload(&world, None).0.tick(&Serial);
}

#[test]
fn for_the_town() {
    let size = TownSize { agents: 100, knights: 10, bodies: 60 };
    let (mut world, town) = benches::poses::with_figure(|figure| Town::load(size, None, figure, 1));
    for _ in 0..3 {
        reload(&world, None);
        (0..70).for_each(|_| _ = town.tick(&mut world, &Serial));
    }
}

#[test]
fn for_worlds_that_random_calls_have_made() {
    samples(10, |random| {
        let room =
            Capacities::for_bodies(24).with_colliders(40).with_joints(16).with_characters(2).with_ignored_pairs(4);
        let room = features::with_any_room(room.with_shapes(8).with_shape_bytes(60_000), random);
        let mut regions = [(); 2].map(|()| HeapRegion::new(&room).unwrap());
        let settings = any_tick_rate(random);
        let mut worlds = regions.each_mut().map(|region| World::new(region, &room, &settings).unwrap());
        worlds.iter_mut().for_each(|world| world.set_panic_on_drop(false));
        let [content, _] = worlds.each_mut().map(|world| features::Content::store(world).unwrap());
        let centre = Vec3::splat([0.0, 0.0, 255.0, -1e6][random.below(4) as usize]);
        let (mut caller, mut tally) = (Caller::new(random.bits(), content, centre), Tally::default());
        for round in 0..12 {
            (0..3).for_each(|_| caller.call(&mut worlds, calls::on_content, &mut tally));
            // Quiet rounds let bodies fall asleep.
            for _ in 0..15 {
                worlds.iter_mut().for_each(|world| _ = world.tick(&Serial));
                (0..if round < 8 { 4 } else { 0 }).for_each(|_| caller.call(&mut worlds, calls::on_state, &mut tally));
            }
            let mut loaded = reload(&worlds[0], None).0;
            for _ in 0..3 {
                loaded.tick(&Serial);
                internals::check_invariants(&loaded);
            }
        }
        assert!(tally.refused < tally.calls * 3 / 4);
    });
}

#[test]
fn for_hulls_whose_corners_are_all_but_on_a_face() {
    samples(40, |random| {
        let mut world = roomy_world(Settings::default());
        let rough = |point: Vec3| (point * 3.0).clamp(Vec3::NEG_ONE, Vec3::ONE) + any_point(random, 2e-5);
        let points = Vec::from_iter(any_stone::<40>(&mut sim_core::Random::new(1), 1.0).into_iter().map(rough));
        let hull = world.physics.add_hull(&points).unwrap();
        world.physics.create(&BodyDef::dynamic(hull.into())).unwrap();
        reload(&world, None);
    });
}

#[test]
fn for_what_is_beyond_the_limits_of_a_definition() {
    let mut world = world(Settings::default());
    let edge = DVec3::new(0.0, -1.01e7, 0.0);
    let [ground, ball] = [ground(), BodyDef::dynamic(Shape::sphere(1.0)).at_precise(edge + DVec3::X * 9.0)]
        .map(|it| world.physics.create(&it).unwrap());
    world.physics.create_character(&CharacterDef::default().at_precise(edge)).unwrap();
    run(&mut world, 60);
    let hanging = world.physics.create(&BodyDef::dynamic(Shape::sphere(1.0)).at(Vec3::X * 5e6)).unwrap();
    let joint = world.physics.add_joint(&JointDef::ball(ground, hanging, Vec3::X * 5e6)).unwrap();

    let first = sim_assets::scene::Dump::new(&world).text();
    let (loaded, stage) = load(&first);
    crate::assert_same_text(&first, &sim_assets::scene::Dump::new(&loaded).text());
    assert_eq!(loaded.physics.body(stage.handles().get(ball).unwrap()).unwrap().precise_position.y, edge.y);
    assert_eq!(loaded.physics.joint(stage.handles().get(joint).unwrap()).unwrap().anchors, [Vec3::X * 5e6; 2]);
}
