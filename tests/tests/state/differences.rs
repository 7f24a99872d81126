use sim_core::glam::{Vec3, vec3};
use sim_core::threads::Serial;
use sim_core::{Capacities, Random, Settings, World, internals, table};
use tests::*;

table! {
    struct Ship {
        position: Vec3,
        hull: u8,
    }
}

type Found = (String, Option<String>, [usize; 2], [Option<u32>; 2]);

fn differences(a: &World<'_>, b: &World<'_>) -> Vec<Found> {
    let mut found = Vec::new();
    a.differences(b, |it| {
        found.push((it.stream.to_string(), it.table.map(Into::into), [it.element, it.column], it.bits))
    });
    found
}

#[test]
fn any_flipped_bit_is_found_in_the_stream_whose_hash_it_changes() {
    let [a, mut b] = [0, 1].map(|_| {
        let (mut world, game) = Churn::load(Churn::CAPACITIES, 1);
        (0..100).for_each(|_| _ = game.tick(&mut world, &Serial));
        world
    });
    let (mut random, mut flipped) = (Random::new(0), 0);
    let hashes = |world: &World<'_>| {
        let mut all = Vec::new();
        world.hash_streams(|name, hash| all.push((name.to_string(), hash)));
        all
    };
    assert_eq!(differences(&a, &b), []);
    for bit in (0..60).map(|_| random.below(8 * a.snapshot_bytes() as u32) as usize) {
        if internals::flip_live_bit(&mut b, bit) {
            let [(stream, _, _, [Some(ours), Some(theirs)])] = &differences(&a, &b)[..] else { panic!("bit {bit}") };
            assert_eq!(hashes(&a).iter().zip(hashes(&b)).find(|(a, b)| *a != b).unwrap().1.0, *stream);
            assert_eq!((ours ^ theirs).count_ones(), 1);
            flipped += u32::from(internals::flip_live_bit(&mut b, bit));
        }
    }
    assert!(flipped > 40);
}

#[test]
fn a_table_is_named_with_the_row_the_column_and_both_values() {
    let fleet = |ships: &[(f32, u8)]| {
        let mut world = world_with(Capacities::new().with_table::<Ship>(4), Settings::default());
        let mut table = world.tables.reserve::<Ship>(4).unwrap();
        ships.iter().for_each(|&(y, hull)| _ = table.create(Ship { position: vec3(7.0, y, 0.0), hull }).unwrap());
        world
    };
    for (others, place, bits) in [
        (&[(1.0, 3), (2.5, 4)][..], [1, 1], [Some(2_f32.to_bits()), Some(2.5_f32.to_bits())]),
        (&[(1.0, 9), (2.0, 4)], [0, 3], [Some(3), Some(9)]),
        (&[(1.0, 3)], [1, 0], [Some(7_f32.to_bits()), None]),
    ] {
        let found = differences(&fleet(&[(1.0, 3), (2.0, 4)]), &fleet(others));
        assert_eq!(found, [("tables".to_owned(), Some("Ship".to_owned()), place, bits)]);
    }
}

#[test]
fn a_float_of_the_games_own_is_shown_whole_at_its_offset() {
    let [a, b] = [1.5_f32, 1.5_f32.next_up()].map(|speed| {
        let mut world = world_with(Capacities::new().with_game_bytes(64), Settings::default());
        world.game.initialize([0.0, 0.0, speed]).unwrap();
        world
    });
    let mut found = Vec::new();
    a.differences(&b, |it| found.push(it.to_string()));
    assert_eq!(found, ["game.data: element 0, column 0, byte 8: 0x3fc00000 against 0x3fc00001"]);
}
