//! The state of which there is one, and the world that it needs.

use bytemuck::{Pod, Zeroable};
use sim_core::audio::{Bus, Cue, SoundId};
use sim_core::lanes::Lanes;
use sim_core::particles::Pool;
use sim_core::{Capacities, Error, Settings, World};

use crate::{Chaser, Course, Crate, Gem, OrbitLight, Player, SEATS, Sound, motions};

/// The rules count time in ticks.
pub const TICKS_A_SECOND: u32 = 60;
pub(crate) const TICK_SECONDS: f32 = 1.0 / TICKS_A_SECOND as f32;

/// A win is worth these points for each second that it comes before [`PAR_SECONDS`].
const POINTS_A_SECOND: u32 = 5;
const PAR_SECONDS: u32 = 240;

/// The root of the game's state.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Game {
    /// The timer and the score.
    pub progress: Progress,
    /// By seat. An empty seat is all zeroes.
    pub players: [Player; SEATS],
    /// What the rules know of the level.
    pub course: Course,
}

/// How a game is going.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Progress {
    /// The timer. It stops at the win.
    pub ticks: u32,
    /// It never goes below zero.
    pub score: u32,
    /// How often the swarm has caught the player.
    pub catches: u32,
    /// Zero until the last gem is taken.
    pub ticks_since_win: u32,
}

/// Room for the rules. The level's mesh and walk graph need their bytes on top.
pub const fn capacities() -> Capacities {
    let seats = SEATS as u32;
    Capacities::for_bodies(Crate::MOST + 1 + seats)
        .with_characters(seats)
        .with_shapes(1)
        .with_walk_graphs(1)
        .with_flow_fields(seats)
        .with_flocks(seats)
        .with_agents(Chaser::MOST)
        .with_rigs(1)
        .with_rig_bytes(motions::RIG_BYTES)
        .with_animators(seats)
        .with_cosmetic_particles(8192)
        .with_sounds(128)
        .with_sound_loops(1)
        .with_game_bytes(1024)
        .with_frame_bytes(seats << 14)
        .with_table::<Crate>(Crate::MOST)
        .with_table::<Gem>(Gem::MOST)
        .with_table::<Chaser>(Chaser::MOST)
        .with_table::<OrbitLight>(OrbitLight::MOST)
}

/// What the world starts with. Only a knock that is worth a sound is an impact.
pub fn settings(seed: u64) -> Settings {
    Settings::default().with_tick_rate(TICKS_A_SECOND as f32).with_seed(seed).with_impact_speed(3.0)
}

impl Game {
    /// Starts the world's game, with one player and empty tables.
    pub fn start(world: &mut World<'_>, course: Course, player: Player, progress: Progress) -> Result<(), Error> {
        world.tables.reserve::<Crate>(Crate::MOST)?;
        world.tables.reserve::<Gem>(Gem::MOST)?;
        world.tables.reserve::<Chaser>(Chaser::MOST)?;
        world.tables.reserve::<OrbitLight>(OrbitLight::MOST)?;
        world.particles.set_gravity_scale(Pool::Cosmetic, 0.25)?;
        world.particles.set_drag(Pool::Cosmetic, 2.5)?;
        world.audio.set_loop(0, &Cue::new(SoundId::new(Sound::Music as u32)).on(Bus::MUSIC).with_fade_seconds(0.5))?;
        let mut players = [Player::zeroed(); SEATS];
        players[0] = player;
        world.game.initialize(Self { progress, players, course }).map(drop)
    }

    /// A copy of the world's game.
    pub fn read(world: &World<'_>) -> Result<Self, Error> {
        Ok(world.game[world.game.root::<Self>()?])
    }

    pub(crate) fn write(self, world: &mut World<'_>) -> Result<(), Error> {
        world.game.root::<Self>().map(|root| world.game[root] = self)
    }
}

impl Progress {
    /// Whether every gem is taken.
    pub fn is_won(&self) -> bool {
        self.ticks_since_win > 0
    }

    /// What a win at this time adds to the score.
    pub fn time_bonus(&self) -> u32 {
        PAR_SECONDS.saturating_sub(self.ticks / TICKS_A_SECOND) * POINTS_A_SECOND
    }

    pub(crate) fn add_points(&mut self, points: i32) {
        self.score = self.score.saturating_add_signed(points);
    }

    pub(crate) fn count_tick(&mut self) {
        let clock = if self.is_won() { &mut self.ticks_since_win } else { &mut self.ticks };
        *clock = clock.saturating_add(1);
    }
}

/// The share of a gap that one tick closes, if most of it is to close in `seconds`.
pub(crate) fn easing(seconds: f32) -> f32 {
    Lanes::min(TICK_SECONDS / seconds, 1.0)
}
