use std::collections::HashSet;

use sim_core::animation::{NodeDef, RigDef};
use sim_core::audio::Cue;
use sim_core::glam::{Vec3, vec3};
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::particles::{Pool, Spray};
use sim_core::physics::{
    AxisDef, BodyDef, CharacterDef, ClothDef, ColliderDef, FabricDef, JointAxis, JointDef, JointFrame, Shape,
    ShapeBytes, VehicleDef, WaterDef, Wave, WheelDef,
};
use sim_core::ragdolls::{BoneDef, RagdollDef};
use sim_core::threads::Serial;
use sim_core::{Capacities, OwnedWorld, Settings, World, internals};
use tests::*;

#[test]
fn a_snapshot_carries_on_in_a_world_that_was_overwritten() {
    let (mut original, game) = Churn::load(Churn::CAPACITIES, 2);
    let (mut sleeps, mut wakes, mut awake) = (0, 0, 0);
    for (round, simd) in (0..20).zip(internals::testable_back_ends().collect::<Vec<_>>().into_iter().cycle()) {
        let (mut other, _) = Churn::load(Churn::CAPACITIES, 99);
        other.set_simd(simd);
        internals::scribble(&mut other, if round % 4 == 3 { 0x3F } else { 0xFF });
        other.restore(&snapshot(&original)).unwrap();
        for _ in 0..130 {
            let report = game.tick(&mut original, &Serial);
            assert_eq!(game.tick(&mut other, &Serial), report);
            assert_eq!((other.hash(), Churn::handles(&other)), (original.hash(), Churn::handles(&original)));
            sleeps += u32::from(report.awake_bodies + 2 < awake);
            wakes += u32::from(report.awake_bodies > awake + 2);
            awake = report.awake_bodies;
        }
    }
    assert!(sleeps > 5 && wakes > 5, "the game must sleep and wake islands: {sleeps} and {wakes} times");
}

/// Notes the streams whose hashes changed.
fn flip_every_bit(world: &mut World<'_>, changed: &mut HashSet<usize>) {
    let mut streams = Vec::new();
    world.hash_streams(|_, hash| streams.push(hash));
    let (before, mut hashes, mut bit) = (world.hash(), HashSet::from([world.hash()]), 0);
    while internals::flip_live_bit(world, bit) {
        assert!(hashes.insert(world.hash()), "bit {bit}");
        if bit % 32 == 0 {
            let mut index = 0..;
            world.hash_streams(|_, hash| {
                _ = index.next().filter(|&it| streams[it] != hash).map(|it| changed.insert(it))
            });
        }
        internals::flip_live_bit(world, bit);
        bit += 1;
    }
    assert_eq!(world.hash(), before);
    // Apart from its framing and its tables, a snapshot is just those bits.
    assert!(world.tables.hashes().count() > 0 || (bit / 8..bit / 8 + 1000).contains(&world.snapshot_bytes()));
}

/// A car, water, a cloth, a ragdoll and particles, where positions have remainders.
fn far_harbour() -> OwnedWorld {
    let (far, sheet) = (Vec3::X * 1e6, FabricDef::grid([Vec3::ZERO, Vec3::X, Vec3::Z], [2, 2]).with_pinned(&[0]));
    let room = Capacities::for_bodies(1).with_vehicles(1).with_wheels(1).with_waters(1).with_waves(1).with_particles(1);
    let room = room.and_cloth(&sheet).and_ragdolls(1, 2).with_rigs(1).with_rig_bytes(4096).with_animators(1);
    let mut world = world_with(room, Settings::default());
    let car = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(far)).unwrap();
    world.physics.add_vehicle(car, &VehicleDef::new(&[WheelDef::new(Vec3::NEG_Y, 0.3)])).unwrap();
    world.physics.add_water(&WaterDef::new(Vec3::ONE, 1000.0).at(far)).unwrap();
    world.physics.set_wave(car, Some(Wave::new(0.1, Default::default()))).unwrap();
    let fabric = world.cloths.add_fabric(&sheet).unwrap();
    world.cloths.create(&ClothDef::new(fabric)).unwrap();
    let nodes = [NodeDef::new("hips").at(Vec3::Y), NodeDef::new("tail").at(Vec3::X * 0.4).with_parent(0)];
    let rig = world.animation.add_rig(&RigDef::new(&nodes, &[])).unwrap();
    let animator = world.animation.create(rig).unwrap();
    world.add_ragdoll(&RagdollDef::new(animator, &[0, 1].map(BoneDef::new))).unwrap();
    world.particles.burst(&Spray::default().at(far), 1).unwrap();
    run(&mut world, 1);
    world
}

#[test]
fn flipping_any_one_bit_of_live_state_changes_the_hash() {
    let ((mut world, game), mut changed) = (Churn::load(Churn::CAPACITIES, 3), HashSet::new());
    (0..12).for_each(|_| _ = game.tick(&mut world, &Serial));
    world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::new(30.0, 0.0, 0.0))).unwrap();
    run(&mut world, 40);
    let doomed = world.physics.ids().next().unwrap();
    world.physics.remove(doomed).unwrap();
    flip_every_bit(&mut world, &mut changed);

    // Events last for a tick, so a small world is caught at each kind.
    let mut world = tests::world(Settings::default());
    let ball = BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::Y).with_events(true);
    let [floor, _, ball] =
        [ground(), ground().with_sensor(true).at(Vec3::ZERO), ball].map(|it| world.physics.create(&it).unwrap());
    let apart = world.physics.create(&ground()).unwrap();
    world.physics.add_joint(&JointDef::fixed(floor, apart, Vec3::Y)).unwrap();
    world.physics.add_joint(&JointDef::fixed(floor, ball, Vec3::Y).with_breaking_force(0.0)).unwrap();
    world.physics.create_character(&CharacterDef::default().at(Vec3::X * 9.0)).unwrap();
    world.physics.set_ignored(floor, apart, true).unwrap();
    let wheel = BodyDef::dynamic(Shape::sphere(0.5)).at(vec3(-9.0, 0.5, 0.0)).with_rolling_resistance(0.1);
    let wheel = world.physics.create(&wheel).unwrap();
    let spare = [1.0, 2.0].map(|y| {
        world.physics.add_collider(wheel, &ColliderDef::new(Shape::cuboid(0.5, 0.5, 0.5)).at(Vec3::Y * y)).unwrap()
    });
    world.physics.remove_collider(spare[1]).unwrap();
    let frames = [JointFrame::at(vec3(-9.0, 1.0, 0.0)), JointFrame::at(Vec3::ZERO)];
    let strut = JointDef::general(apart, wheel, frames).with_joint_axis(JointAxis::Y, AxisDef::FREE);
    world.physics.add_joint(&strut).unwrap();
    for tick in 0..91 {
        if tick == 90 {
            world.physics.remove(ball).unwrap();
            world.physics.remove_collider(spare[0]).unwrap();
            flip_every_bit(&mut world, &mut changed);
        }
        run(&mut world, 1);
        let events = world.physics.events();
        if tick % 90 == 0 || events.contacts_begun.len() + events.slept.len() > 0 {
            flip_every_bit(&mut world, &mut changed);
        }
    }
    let (mut world, town) = benches::poses::with_figure(|figure| Town::load(TownSize::TINY, None, figure, 1));
    (0..2).for_each(|_| _ = town.tick(&mut world, &Serial));
    flip_every_bit(&mut world, &mut changed);
    flip_every_bit(&mut far_harbour(), &mut changed);
    let mut index = 0..;
    world.hash_streams(|name, _| {
        assert!(changed.contains(&index.next().unwrap()) || name.to_string() == "tables", "{name} was never live");
    });
}

#[test]
fn a_copy_of_the_region_resumes_at_its_new_address() {
    let scene = benchmark_scene("demo").unwrap();
    let mut region = HeapRegion::new(&scene.capacities().unwrap()).unwrap();
    run(&mut scene.realise(&mut region).unwrap().0, 100);
    let mut copy = region.clone();
    let hashes = [&mut region, &mut copy].map(|region| {
        let mut world = World::resume(region).unwrap();
        run(&mut world, 100);
        world.hash()
    });
    let mut unbroken = play(&scene).0;
    run(&mut unbroken, 200);
    assert_eq!(hashes, [unbroken.hash(); 2]);
}

#[test]
fn the_initialized_flag_is_the_first_word_of_the_region() {
    let capacities = Capacities::new().with_game_bytes(64);
    let mut region = HeapRegion::new(&capacities).unwrap();
    region.fill(0xFF);
    assert!(!World::new(&mut region, &capacities, &Settings::default()).unwrap().game.is_initialized());
    assert_eq!(region[..4], 0_u32.to_ne_bytes());
    World::resume(&mut region).unwrap().game.initialize(7_u64).unwrap();
    assert_eq!(region[..4], 1_u32.to_ne_bytes());
    let world = World::resume(&mut region).unwrap();
    assert_eq!(world.game[world.game.root::<u64>().unwrap()], 7);
}

#[test]
fn a_snapshot_follows_what_is_in_use_and_never_outgrows_its_bound() {
    let sizes =
        [100, 10_000].map(|bodies| world_with(Capacities::for_bodies(bodies), Settings::default()).snapshot_bytes());
    assert_eq!(sizes[0], sizes[1]);

    let full = Capacities::new().with_bodies(64).with_particles(256).with_game_bytes(128);
    let mut world = world_with(full, Settings::default());
    while world.physics.create(&ground()).is_ok() {}
    world.particles.burst(&Default::default(), 256).unwrap();
    world.game.alloc([0_u8; 128]).unwrap();
    assert!(world.snapshot_bytes() <= full.max_snapshot_bytes());
    assert!(
        world_with(Capacities::new(), Settings::default()).snapshot_bytes() <= Capacities::new().max_snapshot_bytes()
    );
}

#[test]
fn mesh_slots_and_room_are_reused_without_disturbing_other_meshes() {
    let mut world = world_with(
        Capacities::for_bodies(4).with_shapes(2).with_shape_bytes(2 * ShapeBytes::mesh(200)),
        Settings::default(),
    );
    let floor = |height: f32| grid_mesh([10, 10], 1.0, move |_, _| height);
    let mut older = world.physics.add_mesh(&floor(-1.0).definition()).unwrap();
    for height in (0..10).map(|storey| storey as f32) {
        let newer = world.physics.add_mesh(&floor(height).definition()).unwrap();
        let body = world.physics.create(&BodyDef::fixed(Shape::Stored(newer))).unwrap();
        world.physics.remove_shape(older).unwrap();
        let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::Y * (height + 1.0))).unwrap();
        run(&mut world, 40);
        assert!((world.physics.body(ball).unwrap().position.y - height - 0.5).abs() < 0.002);
        [ball, body].into_iter().for_each(|id| world.physics.remove(id).unwrap());
        older = newer;
    }
}

#[test]
fn a_resumed_world_keeps_its_back_end_and_its_panic_on_drop() {
    let capacities = Capacities::for_bodies(2).with_pairs(0);
    let mut region = HeapRegion::new(&capacities).unwrap();
    let hash = World::new(&mut region, &capacities, &Settings::default()).unwrap().hash();
    for simd in Simd::available() {
        World::resume(&mut region).unwrap().set_simd(simd);
        assert_eq!(World::resume(&mut region).unwrap().simd(), simd);
    }
    World::resume(&mut region).unwrap().set_panic_on_drop(true);
    let mut world = World::resume(&mut region).unwrap();
    assert_eq!(world.hash(), hash);
    (0..2).for_each(|_| _ = world.physics.create(&BodyDef::dynamic(Shape::sphere(1.0))).unwrap());
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| world.tick(&Serial))).is_err());
}

/// That is why its hash is the same in a build that leaves them out, which `.ci/features` tries.
#[test]
fn subsystems_that_a_game_does_not_use_hash_the_same_whatever_the_clock_and_the_settings() {
    let optional_streams = |settings: Settings, ticks: u32| {
        let capacities = Capacities::new().with_particles(9).with_cosmetic_particles(9).with_sounds(9).with_agents(9);
        let mut world = OwnedWorld::new(&capacities, &settings).unwrap();
        (0..ticks).for_each(|_| _ = world.tick(&Serial));
        let before = world.hash();
        world.particles.burst(&Spray::default().in_pool(Pool::Cosmetic), 5).unwrap();
        world.audio.play(&Cue::new(Default::default())).unwrap();
        assert_eq!(world.hash(), before);
        let mut streams = Vec::new();
        world.hash_streams(|name, hash| streams.push((name.to_string(), hash)));
        streams.retain(|(name, _)| !["physics", "clock"].iter().any(|it| name.starts_with(it)));
        streams
    };
    let other = Settings::default().with_seed(7).with_tick_rate(90.0);
    assert_eq!(optional_streams(Settings::default(), 0), optional_streams(other, 10));
}
