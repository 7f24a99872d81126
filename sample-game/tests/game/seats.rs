//! The rules with several players, and with a game that another machine made.

use std::cell::RefCell;

use sample_game::scene;
use sample_rules::controls::{BLAST, JOIN, JUMP, LEAVE, RESTART};
use sample_rules::{Autopilot, Chaser, Crate, Game, Gem, OrbitLight, SEATS, validate};
use sim_core::input::{Button, Input};
use sim_core::tables::Row;
use sim_core::threads::Serial;
use sim_core::{Error, Random, World};
use tests::samples;

use crate::command::*;
use crate::playthroughs::{is_won, play_until};

fn step(world: &mut World<'_>, inputs: [Input; SEATS]) -> Game {
    sample_rules::tick(world, &inputs).unwrap();
    assert_eq!(world.tick(&Serial).dropped.total(), 0);
    Game::read(world).unwrap()
}

fn tap(button: Button) -> Input {
    Input::default().with_tap(button)
}

#[test]
fn four_share_out_the_gems_and_the_swarm_and_a_restart_seats_them_all_again() {
    let mut stage = new_game("arena", 1);
    let mut world = stage.world();
    let homes = step(&mut world, [tap(JOIN); SEATS]).players.map(|player| player.home);
    assert!((0..SEATS).all(|seat| homes[..seat].iter().all(|other| other.distance(homes[seat]) > 0.6)), "{homes:?}");
    let mut autopilots: [_; SEATS] = std::array::from_fn(Autopilot::new);
    while !is_won(&world) {
        assert!(world.ticks() < 3000);
        let inputs = autopilots.each_mut().map(|autopilot| autopilot.play(&mut world).unwrap());
        let course = step(&mut world, inputs).course;
        assert_eq!(validate(&world, &course), Ok(()));
    }
    let game = step(&mut world, std::array::from_fn(|seat| if seat == 3 { tap(RESTART) } else { Input::default() }));
    let feet = game.players.map(|player| world.physics.character(player.body).unwrap().position);
    assert!((0..SEATS).all(|seat| feet[seat].distance(homes[seat]) < 0.1));
    let (mut game, mut caught) = (step(&mut world, [tap(BLAST); SEATS]), [false; SEATS]);
    while caught.iter().filter(|&&it| it).count() < 2 {
        assert!(game.progress.ticks < 3000);
        game = step(&mut world, Default::default());
        caught = std::array::from_fn(|seat| caught[seat] || game.players[seat].is_stunned());
    }
}

#[test]
fn players_come_and_go_without_end_and_the_last_cannot_leave() {
    let mut stage = new_game("arena", 0);
    let (mut world, mut random, mut seated) = (stage.world(), Random::new(5), [true, false, false, false]);
    for _ in 0..1000 {
        let wishes: [_; SEATS] = std::array::from_fn(|_| [JOIN, LEAVE].get(random.below(12) as usize).copied());
        (0..SEATS).for_each(|seat| seated[seat] |= wishes[seat] == Some(JOIN));
        for seat in (0..SEATS).filter(|&seat| wishes[seat] == Some(LEAVE)) {
            seated[seat] &= seated.iter().filter(|&&it| it).count() == 1;
        }
        let game = step(&mut world, wishes.map(|wish| wish.map(tap).unwrap_or_default()));
        assert_eq!(game.players.map(|player| player.is_present()), seated);
        assert_eq!(validate(&world, &game.course), Ok(()));
    }
}

fn hostile_word(random: &mut Random) -> u32 {
    let floats = [f32::NAN, f32::INFINITY, f32::MIN, 1e20, -9e5, 7.5, 1e-40].map(f32::to_bits);
    let words = [0, 1, 255, u32::MAX, u32::MAX - 9, random.bits() as u32];
    *floats.iter().chain(&words).nth(random.below(13) as usize).unwrap()
}

fn spoil<T: bytemuck::Pod>(value: &mut T, random: &mut Random) {
    let words: &mut [u32] = bytemuck::cast_slice_mut(bytemuck::bytes_of_mut(value));
    words[random.below(words.len() as u32) as usize] = hostile_word(random);
}

fn spoil_row<R: Row>(world: &mut World<'_>, random: &mut Random, change: impl FnOnce(&mut R, &mut Random)) {
    let rows = world.tables.view::<R>().unwrap();
    let id = rows.id_at(random.below(rows.len() as u32) as usize).unwrap();
    world.tables.open::<R>().unwrap().update(id, |row| change(row, random)).unwrap();
}

fn spoil_game(world: &mut World<'_>, random: &mut Random) {
    match random.below(10) {
        0 => spoil_row(world, random, |it: &mut Gem, random| match random.below(2) {
            0 => spoil(&mut it.position, random),
            _ => it.is_taken = hostile_word(random) as u8,
        }),
        1 => spoil_row(world, random, |it: &mut Crate, random| match random.below(3) {
            0 => spoil(&mut it.body, random),
            1 => spoil(&mut it.size, random),
            _ => spoil(&mut it.home, random),
        }),
        2 => spoil_row(world, random, |it: &mut Chaser, random| match random.below(3) {
            0 => spoil(&mut it.agent, random),
            1 => spoil(&mut it.away_ticks, random),
            _ => spoil(&mut it.home, random),
        }),
        3 => spoil_row(world, random, |it: &mut OrbitLight, random| match random.below(3) {
            0 => spoil(&mut it.arm, random),
            1 => spoil(&mut it.radius, random),
            _ => spoil(&mut it.speed, random),
        }),
        _ => {
            let root = world.game.root::<Game>().unwrap();
            spoil(&mut world.game[root], random);
        }
    }
}

#[test]
fn a_game_with_any_value_in_its_root_or_columns_is_refused_or_plays_and_saves() {
    let mut stage = new_game("arena", 0);
    let origin = stage.scene.origin.clone();
    let mut world = stage.world();
    let course = step(&mut world, [tap(JOIN), tap(JOIN), Input::default(), tap(JOIN)]).course;
    play_until(&mut world, |world| world.ticks() > 240);
    let (sound, shared) = (tests::snapshot(&world), RefCell::new((world, [0; 2])));
    samples(400, |random| {
        let (world, verdicts) = &mut *shared.borrow_mut();
        world.restore(&sound).unwrap();
        spoil_game(world, random);
        let is_accepted = validate(world, &course).is_ok();
        verdicts[usize::from(is_accepted)] += 1;
        let mut autopilot = Autopilot::new(random.below(SEATS as u32) as usize);
        let mut play = |button| {
            let input = autopilot.play(world)?;
            sample_rules::tick(world, &[input, tap(button), tap(button), input])?;
            world.tick(&Serial);
            scene::capture(world, &origin).map(drop)
        };
        if is_accepted {
            assert_eq!([JUMP, JOIN, LEAVE, RESTART, JUMP].into_iter().try_for_each(&mut play), Ok::<_, Error>(()));
        }
    });
    let verdicts = shared.into_inner().1;
    assert!(verdicts.iter().all(|&count| count > 50), "{verdicts:?}");
}
