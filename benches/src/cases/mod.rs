//! Scenes that game physics engines usually get wrong, each with its answer from mechanics.
//!
//! The peers' program includes this folder, so all engines are given the same scenes and are judged by the same code.

#![expect(clippy::disallowed_methods, reason = "scenes are rounded to f32, and no hash of one is kept")]

mod check;
mod energy;
pub mod grid;
mod run;
mod text;
mod tunnelling;
pub mod weight;

use serde::{Deserialize, Serialize};

pub use self::check::Check;
pub use self::run::{BodyState, Engine, Stop, Tick};

/// Metres a second squared, as in a scene by default.
const GRAVITY: f64 = 9.81;

/// The ticks of `pile` that are timed, by which its cubes have landed.
pub const PILE_TICKS: u64 = 120;

/// What a case measured. The first check has its main figure.
pub type Outcome = Result<Vec<Check>, Stop>;

/// A name, and a function that runs some scenes and measures them.
pub type Case = (&'static str, fn(&Engine<'_>) -> Outcome);

macro_rules! cases {
    ($($module:ident::$case:ident,)*) => { &[$((stringify!($case), $module::$case)),*] };
}

/// Rigid things are rigid, whatever they weigh.
pub const WEIGHT: &[Case] = cases![
    weight::heavy_rests_on_light,
    weight::heavy_lands_on_light_on_a_mesh,
    weight::dead_weight_does_not_bounce,
    weight::welded_plate_does_not_bounce,
    weight::stack_grows_heavier_upward,
    weight::boards_keep_their_thickness,
    weight::tall_tower_stands,
    weight::wrecking_ball,
    weight::bridge_bears_a_lorry,
    weight::crane_holds_its_load,
    energy::gyroscope_stays_level,
    energy::rotor_keeps_its_speed,
    energy::pendulum_keeps_swinging,
    energy::crowded_spawn_is_gentle,
];

/// Nothing passes through anything, and collisions keep their energy.
pub const SPEED: &[Case] = cases![
    tunnelling::thrown_balls_meet_a_loose_plate,
    tunnelling::thrown_balls_meet_a_kinematic_plate,
    tunnelling::bat_hits_resting_balls,
    tunnelling::balls_meet_head_on,
    tunnelling::near_miss_is_a_miss,
    tunnelling::ball_clears_a_corner,
    tunnelling::tables_stay_above_a_mesh,
    tunnelling::thrown_sensor_sees_its_target,
    tunnelling::crash_reports_its_speed,
    tunnelling::car_keeps_its_wheels,
    tunnelling::fast_door_does_not_pass_a_character,
    tunnelling::car_shoves_a_character,
    energy::newtons_cradle,
    energy::break_keeps_its_energy,
    energy::cut_shot_follows_the_line_of_centres,
    energy::soft_shot_still_bounces,
    energy::elastic_ball_keeps_its_height,
    energy::bounces_lose_no_time,
    energy::marble_keeps_its_speed_in_a_bend,
];

/// One engine's outcomes, in the order of [`WEIGHT`] and of [`SPEED`].
#[derive(Serialize, Deserialize)]
pub struct Outcomes(pub [Vec<Outcome>; 2]);

/// Runs every case.
pub fn run_all(engine: &Engine<'_>) -> Outcomes {
    Outcomes([WEIGHT, SPEED].map(|cases| cases.iter().map(|case| case.1(engine)).collect()))
}

/// The mean tick at the start of the `pile` scene.
pub fn pile_milliseconds(engine: &Engine<'_>) -> Result<f64, Stop> {
    Ok(run::run(engine, PILE_TICKS, include_str!("../../../scenes/pile.toml"))?.mean_milliseconds())
}
