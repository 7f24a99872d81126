//! One game from its start to its end: how it moves on, and what is recorded and measured.

use std::time::Duration;

use alloc_guard::ExitWhenFull;
use frontend_desktop::Ticker;
use sample_rules::{Game, SEATS};
use sim_assets::effort::EffortTally;
use sim_assets::replay::{Opening, Recorder};
use sim_assets::timing::Samples;
use sim_core::input::Input;
use sim_core::telemetry::FrameTimes;
use sim_core::{Phase, World};
use web_time::Instant;

use super::driver::Driver;
use crate::config::controls::REWIND;
use crate::coop::{Coop, Link};
use crate::rewind::Rewinder;
use crate::scene::{self, Origin};
use crate::stage::GAME;
use crate::{Arguments, Error, Stage, both};

/// Ten minutes of play. With no window, nobody could stop a game that is never won.
pub const HEADLESS_TICKS: u64 = 36_000;

/// When a game stops by itself.
#[derive(Clone, Copy)]
pub struct Ending {
    pub ticks: Option<u64>,
    pub at_win: bool,
}

pub struct Session<'a> {
    pub origin: Origin,
    pub driver: Driver,
    pub ending: Ending,
    pub coop: Option<Coop>,
    pub rewinder: Option<Rewinder>,
    /// When its first frame began.
    pub started: Option<Instant>,
    pub frame_times: Samples,
    pub physics_times: Samples,
    pub submit_times: Samples,
    pub wait_times: Samples,
    pub effort: EffortTally,
    /// Absent behind the title, where nothing is to be saved or recorded.
    outputs: Option<&'a Arguments>,
    /// A shared game keeps its own.
    recorder: Option<Recorder>,
    /// How many seats' inputs are recorded.
    seats: usize,
    has_parted: bool,
    /// Left set by an error or a panic.
    is_mid_tick: bool,
}

impl Ending {
    fn has_come(self, world: &World<'_>) -> bool {
        self.ticks.is_some_and(|limit| world.ticks() >= limit)
            || (self.at_win && Game::read(world).is_ok_and(|game| game.progress.is_won()))
    }
}

impl<'a> Session<'a> {
    pub fn new(
        stage: &mut Stage,
        (driver, link): (Driver, Option<Link>),
        ending: Ending,
        is_window: bool,
        outputs: Option<&'a Arguments>,
    ) -> Result<Self, Error> {
        ExitWhenFull::say("out of memory for the snapshots and the recording");
        let (level, origin) = (stage.level.clone(), stage.scene.origin.clone());
        let coop = link.zip(outputs).map(|(link, it)| Coop::new(link, stage, it, is_window)).transpose()?;
        let record = outputs.and_then(|it| it.record.as_ref()).filter(|_| coop.is_none());
        let (record, world) = (record.map(|path| (path, stage.scene.text())), stage.world());
        let seats = if let Driver::Replay(it) = &driver { it.input_bytes() as usize / size_of::<Input>() } else { 1 };
        let recorder = record.map(|(path, text)| {
            let opening = Opening::new(GAME, &text, Some(&level.collision));
            Recorder::create(path, opening, &world, (seats * size_of::<Input>()) as u32)
        });
        Ok(Self {
            origin,
            has_parted: matches!(&driver, Driver::Replay(replay) if replay.is_desynced(&world)),
            driver,
            ending,
            rewinder: (is_window && outputs.is_some() && coop.is_none()).then(|| Rewinder::new(&world)).transpose()?,
            coop,
            started: None,
            frame_times: Samples::default(),
            physics_times: Samples::default(),
            submit_times: Samples::default(),
            wait_times: Samples::default(),
            effort: EffortTally::default(),
            outputs,
            recorder: recorder.transpose()?,
            seats,
            is_mid_tick: false,
        })
    }

    /// Spends one tick's time, given what the person does: on a tick, on going back, or on keeping in step.
    pub fn advance(
        &mut self,
        world: &mut World<'_>,
        person: Input,
        ticker: &mut Ticker<'_>,
    ) -> Result<(), sim_core::Error> {
        self.is_mid_tick = true;
        let Self { driver, recorder, ending, seats, effort, .. } = self;
        let (desync_tick, panic_tick) = self.outputs.map_or((None, None), |it| (it.plant_desync, it.plant_panic));
        let tick = &mut |world: &mut World<'_>, inputs: &[Input; SEATS]| {
            sample_rules::tick(world, inputs)?;
            assert!(panic_tick != Some(world.ticks()), "as --plant-panic asks");
            if desync_tick == Some(world.ticks()) {
                world.game.root::<Game>().map(|root| world.game[root].progress.score ^= 1)?;
            }
            effort.add(ticker(world).effort);
            recorder.iter_mut().for_each(|it| it.record(world, bytemuck::cast_slice(&inputs[..*seats])));
            Ok(())
        };
        match (&mut self.coop, &mut self.rewinder) {
            (Some(coop), _) => {
                let drive =
                    &mut |world: &mut World<'_>, seat: usize, person| Ok(driver.inputs(world, seat, person)?[seat]);
                coop.advance(world, person, &|world| ending.has_come(world), drive, tick)?;
            }
            (None, Some(rewinder)) if person.held(REWIND) => rewinder.back(world, tick)?,
            (None, rewinder) => {
                let inputs = driver.inputs(world, 0, person)?;
                match rewinder {
                    Some(rewinder) => rewinder.forward(world, &inputs, tick)?,
                    None => tick(world, &inputs)?,
                }
            }
        }
        self.is_mid_tick = false;
        self.has_parted |= matches!(&self.driver, Driver::Replay(replay) if replay.is_desynced(world));
        Ok(())
    }

    pub fn is_over(&self, world: &World<'_>) -> bool {
        let has_ended = self.ending.has_come(world);
        match (&self.driver, &self.coop) {
            (Driver::Replay(replay), _) => {
                self.has_parted || world.ticks() >= replay.ticks().min(self.ending.ticks.unwrap_or(u64::MAX))
            }
            (_, Some(coop)) => coop.is_over(world, has_ended),
            (_, None) => has_ended,
        }
    }

    /// Whether the game goes on, whatever this side does.
    pub fn is_shared(&self) -> bool {
        self.coop.as_ref().is_some_and(Coop::is_shared)
    }

    pub fn is_spectator(&self) -> bool {
        self.coop.as_ref().is_some_and(Coop::is_spectator)
    }

    /// Whose eyes it is seen through.
    pub fn seat(&self) -> usize {
        self.coop.as_ref().map_or(0, Coop::seat)
    }

    /// All that may allocate.
    pub fn between_frames(&mut self, world: &World<'_>) {
        let Some(coop) = &mut self.coop else { return };
        coop.between_frames(world);
        if self.outputs.is_some_and(|it| it.ticks.is_none()) {
            // The host's game may be older than the limit.
            self.ending.ticks = self.ending.ticks.map(|_| coop.joined_tick() + HEADLESS_TICKS);
        }
    }

    pub fn measure(&mut self, times: &FrameTimes) {
        let physics = Phase::ALL.iter().filter(|phase| phase.is_physics()).map(|&phase| times.phase(phase)).sum();
        self.frame_times.add(Duration::from_nanos(times.nanoseconds()));
        // A frame may have no tick, or no picture.
        for (samples, nanoseconds) in
            [(&mut self.physics_times, physics), (&mut self.submit_times, times.phase(Phase::Submit))]
        {
            if nanoseconds > 0 {
                samples.add(Duration::from_nanos(nanoseconds));
            }
        }
    }

    /// Takes leave of any peers, and writes the replay and the save; each even if the other cannot be. It fails if a
    /// shared game did, or if the game parted from a replay of this revision.
    pub fn finish(&mut self, world: &mut World<'_>) -> Result<(), Error> {
        let Some(outputs) = self.outputs else { return Ok(()) };
        ExitWhenFull::say("out of memory for the replay and the save");
        let recorded = match self.coop.as_mut().map(|coop| (coop.finish(world), coop.has_game())) {
            Some((failure, false)) => return failure,
            Some((finished, true)) => finished,
            None => self.finish_recording(world),
        };
        if let (Driver::Replay(replay), Some(path), false) = (&self.driver, &outputs.replay, self.is_mid_tick)
            && replay.other_revision().is_none()
            && let Some(divergence) = replay.divergence(world)
        {
            return Err(sim_assets::Error::new(path, divergence).into());
        }
        if let Some(rewinder) = self.rewinder.as_ref().filter(|_| self.is_mid_tick) {
            // If that fails, half a tick is still better than no save.
            _ = rewinder.recover(world);
        }
        let saved = outputs.save.as_ref().map_or(Ok(()), |path| Ok(scene::capture(world, &self.origin)?.save(path)?));
        both(recorded, saved)
    }

    fn finish_recording(&mut self, world: &World<'_>) -> Result<(), Error> {
        let Some(mut recorder) = self.recorder.take() else { return Ok(()) };
        if !self.is_mid_tick {
            recorder.go_back(world);
        }
        Ok(recorder.finish()?)
    }
}
