//! The rules one at a time, on a small yard with a wall and a pit.

use sample_game::level::LevelName;
use sample_game::packs::Packs;
use sample_game::{Stage, Start, Theatre, scene};
use sample_rules::controls::*;
use sample_rules::{Chaser, Crate, Game, Gem, LENS_METRES, LEVEL_ONLY, Player, is_in_sight};
use sim_core::World;
use sim_core::glam::{Vec3, vec3};
use sim_core::input::{Button, Gatherer};
use sim_core::lanes::{Lanes, Simd};
use sim_core::physics::{BodyDef, Shape};

use crate::command::*;
use crate::house::*;
use crate::playthroughs::{is_won, play_until, step};

const HOME: Vec3 = vec3(0.0, 0.01, 8.0);

/// The player is at `feet`, looking along -z, with 500 points. A wall stands at x = 6, and a gem at z = -9.
fn yard(feet: Vec3, more: &[String]) -> Stage {
    let folder = Folder::new();
    let mut blocks = house()[..4].to_vec();
    blocks.extend([[vec3(6.0, 0.0, -4.0), vec3(6.2, 3.0, 4.0)], [PIT[0] - Vec3::Y, PIT[1].with_y(PIT[0].y)]]);
    blocks.extend(walls(PIT));
    let placed = new_game(&write_level(&folder, "yard", &blocks), 0).scene.text();
    let text = format!(
        "{}[game]\nticks = 0\nscore = 500\ncatches = 0\nticks_since_win = 0\n\
         [player]\nposition = {feet}\nhome = {HOME}\nwalk = [0, 0, 0]\ndrift = [0, 0, 0]\nyaw = 0\npitch = 0.3\nfacing = 0\n\
         reload_ticks = 0\nshield_ticks = 0\nhome_yaw = 0\n\
         [[collectable]]\nposition = [0, 0.9, -9]\ntaken = false\n{}\n[end]\nentities = {}\n",
        placed.split("[game]").next().unwrap(),
        more.join("\n"),
        3 + more.len(),
    );
    theatre().stage(Start::Save { path: &folder.write("yard.toml", text), level: None }).unwrap()
}

fn crate_at(position: Vec3) -> String {
    format!("[[crate]]\nsize = 0.6\nposition = {position}\nhome = [9, 0.3, 9]")
}

fn chaser_at(position: Vec3) -> String {
    format!("[[chaser]]\nhome = {position}\nposition = {position}\naway_ticks = 0")
}

/// Returns where the feet were after each tick.
fn hold(world: &mut World<'_>, buttons: &[Button], ticks: usize) -> Vec<Vec3> {
    let mut controls = Gatherer::default();
    buttons.iter().for_each(|&button| controls.set_button(button, true));
    Vec::from_iter((0..ticks).map(|_| {
        step(world, &controls.take());
        feet(world)
    }))
}

fn feet(world: &World<'_>) -> Vec3 {
    world.physics.character(game(world).player(0).body).unwrap().position
}

fn game(world: &World<'_>) -> Game {
    Game::read(world).unwrap()
}

fn crates(world: &World<'_>) -> Vec<Vec3> {
    let table = world.tables.view::<Crate>().unwrap();
    table.columns().body.iter().map(|&body| world.physics.body(body).unwrap().position).collect()
}

#[test]
fn running_is_at_full_speed_within_a_sixth_of_a_second_and_follows_the_camera() {
    let mut stage = yard(HOME, &[]);
    let world = &mut stage.world();
    let path = hold(world, &[FORWARD], 11);
    assert!(((path[10] - path[9]) * 60.0).distance(Vec3::NEG_Z * 6.5) < 0.01);
    let mut mouse = Gatherer::default();
    mouse.move_axis(LOOK_X, std::f32::consts::FRAC_PI_2 / 3.0);
    step(world, &mouse.take());
    let path = hold(world, &[FORWARD], 20);
    assert!(((path[19] - path[18]) * 60.0).distance(Vec3::X * 6.5) < 0.01);
}

#[test]
fn a_held_jump_rises_as_its_speed_and_gravity_say_and_a_tap_less_and_there_is_none_in_the_air() {
    let mut stage = yard(HOME, &[]);
    let world = &mut stage.world();
    let peak = |path: Vec<Vec3>| path.iter().map(|it| it.y).fold(0.0, Lanes::max);
    hold(world, &[], 10);
    assert!((peak(hold(world, &[JUMP], 60)) - 8.2 * 8.2 / (2.0 * 2.4 * 9.81)).abs() < 0.02);
    let tapped =
        peak([hold(world, &[JUMP], 1), hold(world, &[], 12), hold(world, &[JUMP], 1), hold(world, &[], 60)].concat());
    assert!((0.7..1.1).contains(&tapped), "{tapped}");
}

#[test]
fn a_chaser_goes_round_a_wall_and_its_catch_costs_score_and_knocks_the_player_back() {
    let mut stage = yard(vec3(5.0, 0.01, 0.0), &[chaser_at(vec3(7.0, 0.0, 0.0))]);
    let world = &mut stage.world();
    while game(world).progress.catches == 0 {
        assert!(world.ticks() < 600);
        hold(world, &[], 1);
    }
    // Round the wall's end is over 8 m, at 4.4 m/s.
    assert!(world.ticks() > 110 && game(world).progress.score == 450);
    let (caught_at, path) = (feet(world), hold(world, &[], 60));
    assert!(path[59].distance(caught_at) > 2.0 && path[10].y > 0.4 && game(world).progress.catches == 1);
}

#[test]
fn a_blast_throws_crates_and_bursts_chasers_but_not_through_a_wall() {
    let (near, walled) = (vec3(3.5, 0.3, 0.0), vec3(7.0, 0.3, 0.0));
    let more = [crate_at(near), crate_at(walled), chaser_at(vec3(5.0, 0.0, 3.0)), chaser_at(vec3(7.0, 0.0, 1.0))];
    let mut stage = yard(vec3(5.0, 0.01, 0.0), &more);
    let world = &mut stage.world();
    hold(world, &[BLAST], 30);
    assert!(crates(world)[0].x < near.x - 2.0 && crates(world)[1].distance(walled) < 0.01, "{:?}", crates(world));
    assert_eq!((world.agents.len(), game(world).progress.score), (1, 505));
    assert!(world.tables.view::<Chaser>().unwrap().columns().away_ticks[0] > 0);
}

#[test]
fn a_wall_of_crates_hardly_slows_a_run() {
    let wall =
        Vec::from_iter((0..15).map(|at| crate_at(vec3((at % 5 - 2) as f32 * 0.62, (at / 5) as f32 * 0.6 + 0.3, 5.0))));
    let mut stage = yard(HOME, &wall);
    let run = HOME.z - hold(&mut stage.world(), &[FORWARD], 90)[89].z;
    assert!(run > 0.7 * 6.5 * 1.5, "{run}");
}

#[test]
fn what_falls_out_of_the_level_comes_back_and_so_does_a_player_in_a_pit() {
    let mut stage = yard(vec3(20.0, 0.0, 0.0), &[crate_at(vec3(-20.0, 0.0, 0.0)), crate_at(vec3(-20.0, 0.0, 5.0))]);
    let world = &mut stage.world();
    hold(world, &[], 200);
    assert!(feet(world).distance(HOME) < 0.02 && game(world).progress.score == 475);
    assert!(
        [0.3, 0.9].iter().all(|&y| crates(world).iter().any(|it| it.distance(vec3(9.0, y, 9.0)) < 0.05)),
        "{:?}",
        crates(world)
    );

    let mut stage = yard(vec3(-4.0, 0.0, -4.0), &[]);
    let path = hold(&mut stage.world(), &[], 240);
    assert!((path[100].y - PIT[0].y).abs() < 0.01 && path[239].distance(HOME) < 0.02);
}

#[test]
fn the_last_gem_wins_and_stops_the_timer() {
    let mut stage = yard(HOME, &[]);
    let world = &mut stage.world();
    hold(world, &[FORWARD], 200);
    let progress = game(world).progress;
    // It is 15.9 m to the gem's reach, at 6.5 m/s, and so 238 whole seconds under four minutes.
    assert!(is_won(world) && (146..156).contains(&progress.ticks) && Gem::tally(world) == Ok([1, 1]), "{progress:?}");
    assert_eq!(progress.score, 500 + 100 + 5 * 238);
}

#[test]
fn the_autopilot_makes_a_detour_round_a_wall_that_its_walk_graph_lacks() {
    let mut stage = yard(HOME, &[]);
    let mut world = stage.world();
    world.physics.create(&BodyDef::fixed(Shape::cuboid(3.0, 3.0, 0.2)).at(vec3(0.0, 0.0, 2.0))).unwrap();
    play_until(&mut world, is_won);
    assert!(world.ticks() < 900 && game(&world).progress.score > 1700, "{}", world.ticks());
}

#[test]
fn the_camera_is_never_in_a_wall_or_behind_one_however_it_is_swung() {
    let folder = Folder::new();
    let mut stage = new_game(&write_level(&folder, "house", &house()), 2);
    let (mut world, mut nearest, mut furthest) = (stage.world(), f32::MAX, 0.0);
    play_until(&mut world, |world| {
        let (player, head) = (game(world).player(0), feet(world) + Vec3::Y * 1.3);
        let (mut view, mut random) = (player.last_view.toward(player.view, 0.5), sim_core::Random::new(world.ticks()));
        for _ in 0..4 {
            let [eye, _] = view.eye(world, feet(world)).unwrap();
            assert_in_the_open(world, eye, feet(world));
            assert!([1.3, 0.6, 1.6].iter().any(|&up| is_in_sight(world, eye, feet(world) + Vec3::Y * up)));
            (nearest, furthest) = (Lanes::min(nearest, eye.distance(head)), Lanes::max(furthest, eye.distance(head)));
            (view.yaw, view.pitch) = (random.range(-3.2, 3.2), random.range(-0.6, 1.3));
        }
        is_won(world)
    });
    assert!(nearest < 2.0 && furthest > 5.0);
}

#[track_caller]
fn assert_in_the_open(world: &World<'_>, eye: Vec3, feet: Vec3) {
    assert_eq!(world.physics.closest_point(eye, LENS_METRES - 0.02, &LEVEL_ONLY), Ok(None), "{}", world.ticks());
    // The knight's helmet is wider than the capsule, by less than this.
    let (margin, spine) = (0.2, eye.y.clamp(feet.y + Player::RADIUS, feet.y + Player::HEIGHT - Player::RADIUS));
    let gap = eye.distance(feet.with_y(spine)) - Player::RADIUS - LENS_METRES;
    assert!(gap > margin, "the lens is {gap} m from the player at tick {}", world.ticks());
}

#[test]
fn under_the_autopilot_the_camera_is_never_inside_the_character_or_a_wall_on_any_level() {
    let packs = cooked_packs();
    for level in LevelName::BUILT_IN.into_iter().filter(|it| *it == LevelName::Arena || packs.is_some()) {
        let mut theatre = packs.map_or_else(theatre, |it| Theatre::new(Packs::new(Some(it)), Simd::widest()));
        let mut stage = theatre.stage(Start::New { level, seed: 0 }).unwrap();
        let mut world = stage.world();
        let mut last_feet = feet(&world);
        let (mut last_view, mut jumps) = (None, 0);
        play_until(&mut world, |world| {
            let (player, now) = (game(world).player(0), feet(world));
            let before = Some(std::mem::replace(&mut last_feet, now)).filter(|it| it.distance(now) < 1.0);
            for fraction in [0.25, 0.5, 0.75, 1.0] {
                let feet = before.unwrap_or(now).lerp(now, fraction);
                let [eye, _] = player.last_view.toward(player.view, fraction).eye(world, feet).unwrap();
                assert_in_the_open(world, eye, feet);
            }
            let [eye, ahead] = player.view.eye(world, now).unwrap();
            if let (Some([last_eye, last_ahead]), Some(_)) = (last_view.replace([eye, ahead]), before) {
                let (metres, degrees) =
                    (eye.distance(last_eye), 2.0 * libm::asinf(ahead.distance(last_ahead) / 2.0).to_degrees());
                assert!(degrees < 40.0, "it cuts by {degrees}° at tick {}", world.ticks());
                jumps += u64::from(metres > 0.6);
            }
            // With the camera's circling after the win.
            game(world).progress.ticks_since_win > 180
        });
        // Only what comes from overhead, such as a lintel, may still bring it in at once.
        assert!(jumps * 300 < world.ticks(), "{jumps} jumps in {} ticks", world.ticks());
    }
}

#[test]
fn a_game_that_is_saved_in_mid_jump_lands_when_it_would_have() {
    let mut stage = yard(HOME, &[]);
    hold(&mut stage.world(), &[], 5);
    hold(&mut stage.world(), &[JUMP, FORWARD], 25);
    let (origin, level) = (stage.scene.origin.clone(), stage.level.clone());
    let scene = scene::capture(&stage.world(), &origin).unwrap();
    let mut loaded = theatre().build(level, Some(scene), 0).unwrap();
    let [straight, resumed] = [&mut stage, &mut loaded].map(|it| hold(&mut it.world(), &[FORWARD], 30));
    assert!(straight[0].y > 1.0 && straight.iter().zip(resumed).all(|(a, b)| a.distance(b) < 0.01));
}
