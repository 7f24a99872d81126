use std::collections::BTreeMap;

use sim_core::glam::{Quat, Vec2, Vec3};
use sim_core::physics::{BodyDef, Shape};
use sim_core::tables::{Id, Plain};
use sim_core::threads::{Serial, WorkerThreads};
use sim_core::{Capacities, OwnedWorld, Settings, internals, kernel, table};
use tests::*;

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Team(u8, u8, u8);

impl Plain for Team {}

table! {
    #[derive(Debug, PartialEq)]
    struct Ship {
        position: Vec3,
        team: Team,
        heading: Quat,
        fuel: f32,
        serial: u64,
        escort: Id<Ship>,
    }
}

table! {
    struct Coin { value: u8 }
}

kernel! {
    fn cruise(Ship { mut position, heading, mut fuel }, forward: Vec3, burn: f32) {
        position += heading.rotate(forward) * L::select(fuel.gt(L::zero()), L::splat(1.0), L::zero());
        fuel -= burn;
    }
}

fn ship(serial: u64) -> Ship {
    let (position, team) = (Vec3::new(serial as f32, 1.0, 2.0), Team(serial as u8, 1, 2));
    Ship {
        position,
        team,
        heading: Quat::from_xyzw(0.0, 1.0, 0.0, 0.0),
        fuel: (serial % 3) as f32,
        serial,
        escort: Id::NONE,
    }
}

fn fleet(rows: u32, ships: u64) -> OwnedWorld {
    let mut world =
        world_with(Capacities::for_bodies(2).with_table::<Ship>(rows).with_table::<Coin>(9), Settings::default());
    let mut table = world.tables.reserve::<Ship>(rows).unwrap();
    (0..ships).for_each(|serial| _ = table.create(ship(serial)).unwrap());
    world
}

#[test]
fn a_table_behaves_like_a_map_through_creating_removing_deferring_growing_and_restoring() {
    samples(20, |random| {
        let (mut world, mut rows) = (world_with(*fleet(300, 0).capacities(), Settings::default()), 5);
        world.tables.reserve::<Ship>(rows).unwrap();
        let coin = world.tables.reserve::<Coin>(9).unwrap().create(Coin { value: 7 }).unwrap();
        // Each row's value, whether it waits to be created, and whether it waits to be removed.
        let (mut model, mut known) = (BTreeMap::<Id<Ship>, (Ship, bool, bool)>::new(), vec![Id::NONE]);
        let mut saved = (snapshot(&world), model.clone(), rows);
        for serial in 0..1500 {
            let (id, mut ships) = (
                known[known.len().saturating_sub(1 + random.below(30) as usize)],
                world.tables.open::<Ship>().unwrap(),
            );
            match random.below(20) {
                kind @ 0..9 => match if kind < 4 {
                    ships.later().create(ship(serial))
                } else {
                    ships.create(ship(serial))
                } {
                    Ok(id) => (assert!(model.insert(id, (ship(serial), kind < 4, false)).is_none()), known.push(id)).0,
                    refusal => (assert_eq!(model.len(), rows as usize), says(refusal, "no room for another Ship")).0,
                },
                9..12 => assert_eq!(ships.remove(id).ok(), model.remove(&id).map(|it| it.0)),
                12..14 => (ships.later().remove(id), model.entry(id).and_modify(|it| it.2 = true)).0,
                14 => assert_eq!(
                    ships.update(id, |it| it.escort = id).ok(),
                    model.get_mut(&id).map(|it| it.0.escort = id)
                ),
                15 | 16 => {
                    world.tick(&Serial);
                    model.retain(|_, it| (it.1 = false, !it.2).1);
                }
                17 => rows = world.tables.reserve::<Ship>((rows + random.below(9)).min(300)).unwrap().capacity() as u32,
                18 => saved = (snapshot(&world), model.clone(), rows),
                _ if serial % 5 == 0 => {
                    internals::scribble(&mut world, 0xFF);
                    world.restore(&saved.0).unwrap();
                    (model, rows) = (saved.1.clone(), saved.2);
                }
                _ => {}
            }
            let ships = world.tables.view::<Ship>().unwrap();
            let living: BTreeMap<_, _> = model.iter().filter(|it| !it.1.1).map(|(&id, it)| (id, it.0)).collect();
            assert_eq!((BTreeMap::from_iter(ships.iter()), ships.len()), (living.clone(), living.len()));
            assert_eq!(
                (ships.get(id).ok(), ships.contains(id)),
                (model.get(&id).map(|it| it.0), living.contains_key(&id))
            );
            assert_eq!(world.tables.view::<Coin>().unwrap().get(coin).unwrap().value, 7);
        }
    });
}

#[test]
fn a_kernel_gives_the_scalar_result_everywhere_and_spares_the_rows_that_wait() {
    for (simd, count) in internals::testable_back_ends().flat_map(|simd| [0, 1, 21, 20_003].map(|count| (simd, count)))
    {
        let mut world = fleet(count as u32 + 1, count);
        world.set_simd(simd);
        let mut ships = world.tables.open::<Ship>().unwrap();
        let waiting = ships.later().create(ship(1)).unwrap();
        ships.run(cruise(Vec3::X, 1.0));
        ships.par_run(&WorkerThreads::new(3).unwrap(), cruise(Vec3::X, 1.0));
        for (serial, (_, found)) in (0..).zip(ships.iter()) {
            let before = ship(serial);
            assert_eq!(
                found,
                Ship { position: before.position - Vec3::X * before.fuel, fuel: before.fuel - 2.0, ..before }
            );
        }
        assert_eq!((ships.len(), ships.get(waiting)), (count as usize, Ok(ship(1))));
    }
}

#[test]
fn parallel_loops_leave_the_same_bits_as_serial_ones() {
    let keep = |id: Id<Ship>, ship: &mut Ship| (ship.escort = id, !ship.serial.is_multiple_of(3)).1;
    let (mut serial, mut parallel, workers) = (fleet(5000, 5000), fleet(5000, 5000), WorkerThreads::new(4).unwrap());
    serial.tables.open::<Ship>().unwrap().retain(keep);
    serial.tables.open::<Ship>().unwrap().for_each(|_, ship| ship.fuel += 1.0);
    parallel.tables.open::<Ship>().unwrap().par_retain(&workers, keep);
    parallel.tables.open::<Ship>().unwrap().par_for_each(&workers, |_, ship| ship.fuel += 1.0);
    let ships = parallel.tables.view::<Ship>().unwrap();
    assert!(ships.len() == 3333 && ships.iter().all(|(id, ship)| ship.escort == id && ship.fuel >= 2.0));
    assert_eq!(serial.hash(), parallel.hash());
}

#[test]
fn columns_are_aligned_slices_and_a_loop_over_them_can_defer() {
    let mut world = fleet(8, 3);
    let mut ships = world.tables.open::<Ship>().unwrap();
    let (columns, mut later) = ships.split();
    assert!(columns.position.iter().all(|it| it.as_ptr().addr() % 64 == 0) && columns.serial.as_ptr().addr() % 64 == 0);
    assert_eq!(columns.position[0], [0.0, 1.0, 2.0]);
    later.remove(later.id_at(0));
    later.create(ship(9)).unwrap();
    columns.serial[1] = 5;
    ships.flush();
    assert_eq!(ships.columns().serial, [9, 5, 2]);
    ships.clear();
    assert!(ships.is_empty() && ships.high_water_mark() == 4);
}

#[test]
fn hashes_and_snapshots_follow_the_living_rows_and_not_the_room() {
    let (small, mut large) = (fleet(10, 10), fleet(100_000, 10));
    assert_eq!((small.hash(), small.snapshot_bytes()), (large.hash(), large.snapshot_bytes()));
    large.tables.open::<Ship>().unwrap().columns_mut().team[9].2 ^= 1;
    assert_ne!(small.hash(), large.hash());
    assert!(large.tables.hashes().zip(small.tables.hashes()).all(|(a, b)| a.0 == "Ship" && a.1 != b.1));

    let (saved, mut other) = (snapshot(&small), world_with(*small.capacities(), Settings::default()));
    (0..saved.len()).for_each(|cut| says(other.restore(&saved[..cut]), "not a whole snapshot"));
    other.restore(&saved).unwrap();
    assert_eq!(other.hash(), small.hash());
}

#[test]
fn a_body_leads_back_to_its_row_until_it_is_removed() {
    let (mut world, ball) = (fleet(2, 2), BodyDef::dynamic(Shape::sphere(1.0)));
    let (row, body) =
        (world.tables.view::<Ship>().unwrap().ids().last().unwrap(), world.physics.create(&ball).unwrap());
    world.physics.set_owner(body, row).unwrap();
    assert_eq!((world.physics.owner::<Ship>(body), world.physics.owner::<Coin>(body)), (Some(row), None));
    world.physics.remove(body).unwrap();
    let heir = world.physics.create(&ball).unwrap();
    assert_eq!([body, heir].map(|it| world.physics.owner::<Ship>(it)), [None; 2]);
}

#[test]
fn a_flat_kernel_stores_one_kind_of_nan_and_a_namesake_is_another_table() {
    table! {
        struct Coin { value: i8 }
    }
    table! {
        struct Mote { way: Vec2 }
    }
    kernel! {
        fn aim(Mote { mut way }, target: Vec2) {
            way = (target - way) * (L::splat(1.0) / (target - way).length());
        }
    }
    let mut world = world_with(Capacities::new().with_table::<Mote>(2).with_table::<Coin>(1), Settings::default());
    world.tables.reserve::<self::Coin>(1).unwrap();
    says(world.tables.view::<Coin>(), "no table of Coin");
    let mut motes = world.tables.reserve::<Mote>(2).unwrap();
    [Vec2::X * 4.0, Vec2::X].into_iter().for_each(|way| _ = motes.create(Mote { way }).unwrap());
    motes.run(aim(Vec2::X * 4.0));
    assert!(motes.columns().way[0].iter().map(|it| it.to_bits()).eq([0x7FC0_0000, 1_f32.to_bits()]));
}

#[test]
fn mistakes_are_errors_that_say_what_to_do() {
    let mut world = fleet(2, 2);
    says(world.tables.open::<Coin>(), "call Tables::reserve::<Coin> first");
    says(world.tables.reserve::<Coin>(u32::MAX), "raise Capacities::table_bytes");
    says(world.tables.open_many::<(Ship, Ship)>(), "opened twice");
    says(world.tables.open::<Ship>().unwrap().get(Id::NONE), "this Ship was removed");
}

mod mint {
    sim_core::table! {
        pub struct Coin { pub value: u8 }
    }
}

#[test]
fn two_declarations_with_the_same_text_have_a_table_each() {
    let capacities = Capacities::for_bodies(1).with_table::<Coin>(4).with_table::<mint::Coin>(4);
    let mut world = world_with(capacities, Settings::default());
    let coin = world.tables.reserve::<Coin>(4).unwrap().create(Coin { value: 1 }).unwrap();
    says(world.tables.view::<mint::Coin>(), "Coin");
    let twin = world.tables.reserve::<mint::Coin>(4).unwrap().create(mint::Coin { value: 2 }).unwrap();
    let (coins, twins) = world.tables.open_many::<(Coin, mint::Coin)>().unwrap();
    assert_eq!((coins.len(), twins.len(), twins.get(twin).unwrap().value), (1, 1, 2));

    let body = world.physics.create(&BodyDef::dynamic(Shape::sphere(1.0))).unwrap();
    world.physics.set_owner(body, coin).unwrap();
    let saved = snapshot(&world);
    world.physics.set_owner(body, twin).unwrap();
    assert_eq!((world.physics.owner::<Coin>(body), world.physics.owner(body)), (None, Some(twin)));
    world.restore(&saved).unwrap();
    assert_eq!((world.physics.owner(body), world.physics.owner::<mint::Coin>(body)), (Some(coin), None));
}

#[test]
fn moving_a_declaration_changes_no_hash() {
    fn hash_with<R: sim_core::tables::Row>(row: R) -> u64 {
        let mut world = world_with(Capacities::for_bodies(1).with_table::<R>(4), Settings::default());
        let id = world.tables.reserve::<R>(4).unwrap().create(row).unwrap();
        let body = world.physics.create(&BodyDef::dynamic(Shape::sphere(1.0))).unwrap();
        world.physics.set_owner(body, id).unwrap();
        world.hash()
    }
    assert_eq!(hash_with(Coin { value: 7 }), hash_with(mint::Coin { value: 7 }));
}
