//! An export goes on bit for bit wherever there is room, and is otherwise refused by name.

use sim_assets::scene::{Scene, Stage};
use sim_core::glam::Vec3;
use sim_core::physics::{BodyDef, Shape};
use sim_core::threads::{Executor, Serial, WorkerThreads};
use sim_core::{
    Capacities, Capacity, Error, ExportFault, OwnedWorld, Random, Settings, World, apply_delta, internals, table,
};
use tests::*;

table! {
    struct Ship { position: Vec3, crew: [u8; 3] }
}
table! {
    struct Shot { ticks_left: u16 }
}

fn play_on(world: &mut OwnedWorld, stage: &Stage, ticks: u64, executor: &dyn Executor) {
    while world.ticks() < ticks {
        stage.growth_at(world.ticks()).into_iter().for_each(|more| grow_by(world, more));
        stage.apply_events(world).unwrap();
        assert_eq!(world.tick(executor).dropped.total(), 0);
    }
}

fn grow_by(world: &mut OwnedWorld, more: &Capacities) {
    let mut larger = *world.capacities();
    larger.raise_to(more);
    world.grow(&larger).unwrap();
}

#[test]
fn each_scene_goes_on_bit_for_bit_in_other_capacities_back_ends_and_threads() {
    let in_folder = |folder: &'static str| {
        let paths = repository().join("scenes").join(folder).read_dir().unwrap().map(|it| it.unwrap().path());
        paths.filter(|it| it.is_file()).map(move |it| format!("{folder}{}", it.file_stem().unwrap().display()))
    };
    let mut names = Vec::from_iter(in_folder("").chain(in_folder("gallery/")));
    names.sort();
    let (back_ends, workers) = (Vec::from_iter(internals::testable_back_ends()), WorkerThreads::new(2).unwrap());
    // `EVENFRAME_TICKS` cuts the longest scenes short, and by default to keep this quick.
    let most: u64 = std::env::var("EVENFRAME_TICKS").map_or(100, |it| it.parse().expect("a whole number"));
    for (index, name) in names.iter().enumerate() {
        let Some::<Scene>(scene) = benchmark_scene(name) else { continue };
        let ((mut unbroken, stage), mut joiner, ticks) = (play(&scene), play(&scene).0, most.min(scene.ticks));
        play_on(&mut unbroken, &stage, ticks / 2, &Serial);
        let sent = export(&unbroken);

        let mut other = *unbroken.capacities();
        Capacity::ALL.iter().for_each(|&it| {
            other.set(it, other.get(it) + other.get(it) / 8 + 64 * u32::from(it != Capacity::StaticBodies))
        });
        grow_by(&mut joiner, &other);
        joiner.set_simd(back_ends[index % (back_ends.len() - 1).max(1)]);
        import(&mut joiner, &sent).unwrap_or_else(|error| panic!("{name}: {error}"));
        play_on(&mut unbroken, &stage, ticks, &Serial);
        play_on(&mut joiner, &stage, ticks, &workers);
        assert_eq!(joiner.hash(), unbroken.hash(), "{name}");
    }
    assert!(names.len() > 20);
}

#[test]
fn a_game_with_tables_follows_a_chain_of_deltas_into_just_enough_room() {
    let (mut server, game) = Churn::load(Churn::CAPACITIES, 1);
    let (mut client, mut spare) = (Churn::load(Churn::CAPACITIES.with_draw_bytes(999), 2).0, vec![0; 1 << 22]);
    let ([mut delta, mut next], mut base) =
        ([(); 2].map(|()| vec![0; Churn::CAPACITIES.max_export_bytes()]), export(&server));
    for _ in 0..100 {
        (0..7).for_each(|_| _ = game.tick(&mut server, &Serial));
        let bytes = server.export_delta(&base, &mut delta).unwrap();
        client.import_delta(&base, &delta[..bytes], &mut spare).unwrap();
        assert_eq!(client.hash(), server.hash());
        let bytes = apply_delta(&base, &delta, &mut next).unwrap();
        base = next[..bytes].to_vec();
        assert!(base == export(&server));
        game.tick(&mut client, &Serial);
    }
    let mut tight = Churn::load(server.high_water_marks(), 3).0;
    import(&mut tight, &base).unwrap();
    assert_eq!(tight.hash(), server.hash());
}

fn fleet(capacities: Capacities, bodies: u32) -> OwnedWorld {
    let mut world = world_with(capacities, Settings::default());
    for index in 0..bodies {
        world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::X * index as f32)).unwrap();
    }
    run(&mut world, 2);
    world
}

#[track_caller]
fn refuses(world: &mut World<'_>, export: &[u8], words: &str) -> Error {
    let (before, outcome) = (snapshot(world), import(world, export));
    assert!(snapshot(world) == before, "a refusal changed the world");
    says(outcome, words);
    outcome.unwrap_err()
}

#[test]
fn every_flipped_bit_and_every_cut_is_refused() {
    let (sent, mut world) = (export(&fleet(Capacities::for_bodies(4), 4)), fleet(Capacities::for_bodies(4), 1));
    for bit in 0..8 * sent.len() {
        let mut damaged = sent.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        refuses(&mut world, &damaged, "export");
    }
    (1..sent.len()).for_each(|length| _ = refuses(&mut world, &sent[..length], "cut off"));
    let own = snapshot(&world);
    refuses(&mut world, &own, "not an export");
    import(&mut world, &sent).unwrap();
}

#[test]
fn a_world_with_too_little_room_names_the_capacity() {
    let sent = export(&fleet(Capacities::for_bodies(99), 10));
    let fault = refuses(&mut fleet(Capacities::for_bodies(9), 1), &sent, "raise Capacities::bodies to 10 (now 9)");
    assert_eq!(fault, ExportFault::NoRoom { capacity: Capacity::Bodies, needed: 10, here: 9 }.into());
    refuses(&mut fleet(Capacities::for_bodies(4).and_static_bodies(20), 1), &sent, "bodies to 30 (now 24)");
    refuses(&mut fleet(Capacities::for_bodies(10).with_pairs(8), 1), &sent, "pairs to 9 (now 8)");
    import(&mut fleet(Capacities::for_bodies(10).with_pairs(9), 1), &sent).unwrap();

    let mut growing = OwnedWorld::new(&Capacities::new().with_bodies(10), &Settings::default()).unwrap();
    import(&mut growing, &sent).unwrap();
    says(growing.export(&mut [0; 99]), "the buffer is too small");
    assert_eq!(growing.export(&mut []), Err(Error::BufferTooSmall { bytes: 0, needed: sent.len() }));
    says(growing.import(&sent, &mut [0; 99]), "the buffer is too small");
}

#[test]
fn content_must_be_the_same_only_where_it_is_used() {
    let with_stones = |seeds: [u64; 2]| {
        let mut world = world(Settings::default());
        let shapes = seeds
            .map(|seed| world.physics.add_hull(&[seed, 7, 8, 9, 10].map(|it| Random::new(it).direction())).unwrap());
        (world, shapes[0])
    };
    let (mut server, stone) = with_stones([1, 2]);
    server.physics.create(&BodyDef::dynamic(stone.into())).unwrap();
    import(&mut with_stones([1, 3]).0, &export(&server)).unwrap();
    refuses(&mut with_stones([3, 2]).0, &export(&server), "shape 0 is missing or different");
    refuses(&mut world(Settings::default()), &export(&server), "shape 0 is missing or different");
}

#[test]
fn a_delta_needs_its_own_base() {
    let (mut world, mut spare, mut delta) = (fleet(Capacities::for_bodies(4), 4), vec![0; 1 << 16], vec![0; 1 << 16]);
    let base = export(&world);
    run(&mut world, 1);
    world.export_delta(&base, &mut delta).unwrap();
    let other = export(&world);
    says(world.import_delta(&other, &delta, &mut spare), "not made against this base");
    says(apply_delta(&other, &delta, &mut spare), "not made against this base");
    says(world.export_delta(&delta, &mut spare), "this is a delta");
    refuses(&mut world, &delta, "this is a delta");
}

#[test]
fn tables_arrive_whether_or_not_they_were_reserved_and_keep_their_room() {
    let room = Capacities::for_bodies(1).with_table::<Ship>(500).with_table::<Shot>(500);
    let mut server = fleet(room, 1);
    let (empty, body) = (export(&server), server.physics.ids().next().unwrap());
    server.tables.reserve::<Shot>(300).unwrap().create(Shot { ticks_left: 9 }).unwrap();
    let ship = server.tables.reserve::<Ship>(3).unwrap().create(Ship { position: Vec3::X, crew: [1, 2, 3] }).unwrap();
    server.physics.set_owner(body, ship).unwrap();
    let sent = export(&server);

    for (capacities, ships, expected) in
        [(room, 0, [300, 3]), (room, 400, [300, 400]), (room.with_table_bytes(5000), 2, [1, 3])]
    {
        let mut client = fleet(capacities, 0);
        (ships > 0).then(|| client.tables.reserve::<Ship>(ships).map(drop).unwrap());
        import(&mut client, &sent).unwrap();
        assert_eq!((client.hash(), client.physics.owner::<Ship>(body)), (server.hash(), Some(ship)));
        assert_eq!(
            [client.tables.view::<Shot>().unwrap().capacity(), client.tables.view::<Ship>().unwrap().capacity()],
            expected
        );
    }
    refuses(&mut fleet(room.with_table_bytes(2000), 0), &sent, "table_bytes");

    // Tables that have gone since the base are gone from the sum.
    let [mut delta, mut sum] = [[0; 4096]; 2];
    import(&mut server, &empty).unwrap();
    server.export_delta(&sent, &mut delta).unwrap();
    assert!(apply_delta(&sent, &delta, &mut sum).is_ok_and(|bytes| sum[..bytes] == empty));
}

#[test]
fn a_table_is_known_by_its_fields_in_a_program_that_declares_it_elsewhere() {
    mod elsewhere {
        use sim_core::glam::Vec3;
        sim_core::table! {
            pub struct Ship { position: Vec3, crew: [u8; 3] }
        }
        sim_core::table! {
            pub struct Shot { ticks_left: u32 }
        }
    }
    let room = Capacities::for_bodies(1).with_table::<Ship>(9).with_table::<elsewhere::Shot>(9);
    let (mut server, mut client) = (fleet(room, 1), fleet(room, 0));
    let body = server.physics.ids().next().unwrap();
    let ship = server.tables.reserve::<Ship>(9).unwrap().create(Ship { position: Vec3::X, crew: [1, 2, 3] }).unwrap();
    server.physics.set_owner(body, ship).unwrap();
    client.tables.reserve::<elsewhere::Ship>(9).unwrap();
    import(&mut client, &export(&server)).unwrap();
    let found = client.physics.owner::<elsewhere::Ship>(body).unwrap();
    assert!(client.tables.view::<elsewhere::Ship>().unwrap().contains(found));

    server.tables.reserve::<Shot>(9).unwrap();
    client.tables.reserve::<elsewhere::Shot>(9).unwrap();
    refuses(&mut client, &export(&server), "table 1 has other fields");
}
