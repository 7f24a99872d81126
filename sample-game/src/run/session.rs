//! One game from its start to its end: who plays it, and what is recorded and measured.

use std::time::{Duration, Instant};

use sample_rules::{Autopilot, Game};
use sim_assets::replay::{Opening, Recorder, Replay};
use sim_assets::timing::Samples;
use sim_core::input::Input;
use sim_core::telemetry::FrameTimes;
use sim_core::{Phase, World};

use crate::scene::{self, Origin};
use crate::stage::GAME;
use crate::{Arguments, Error, Stage};

pub enum Driver {
    Person,
    Autopilot(Box<Autopilot>),
    Replay(Box<Replay>),
}

pub struct Session<'a> {
    pub origin: Origin,
    pub driver: Driver,
    pub tick_limit: Option<u64>,
    pub stops_at_win: bool,
    /// When its first frame began.
    pub started: Option<Instant>,
    pub frame_times: Samples,
    pub physics_times: Samples,
    pub submit_times: Samples,
    pub wait_times: Samples,
    /// Absent behind the title, where nothing is to be saved or recorded.
    outputs: Option<&'a Arguments>,
    recorder: Option<Recorder>,
    input: Input,
    has_parted: bool,
}

impl<'a> Session<'a> {
    pub fn new(stage: &mut Stage, driver: Driver, outputs: Option<&'a Arguments>) -> Result<Self, Error> {
        let (level, origin) = (stage.level.clone(), stage.scene.origin.clone());
        let record = |path| {
            let text = stage.scene.text();
            let opening = Opening::new(GAME, &text, Some(&level.collision));
            Recorder::create(path, opening, &stage.world(), size_of::<Input>() as u32)
        };
        let recorder = outputs.and_then(|it| it.record.as_deref()).map(record).transpose()?;
        Ok(Self {
            origin,
            has_parted: matches!(&driver, Driver::Replay(replay) if !replay.matches(&stage.world())),
            driver,
            tick_limit: None,
            stops_at_win: false,
            started: None,
            frame_times: Samples::default(),
            physics_times: Samples::default(),
            submit_times: Samples::default(),
            wait_times: Samples::default(),
            outputs,
            recorder,
            input: Input::default(),
        })
    }

    /// What the driver does in the next tick, given what the person does.
    pub fn input(&mut self, world: &mut World<'_>, person: Input) -> Result<Input, sim_core::Error> {
        match &mut self.driver {
            Driver::Person => Ok(person),
            Driver::Autopilot(autopilot) => autopilot.play(world),
            Driver::Replay(replay) => {
                let recorded = replay.input(world.ticks()).and_then(|it| bytemuck::try_pod_read_unaligned(it).ok());
                recorded
                    .ok_or(sim_core::Error::Malformed { what: "replay", reason: "a tick has no input of this game" })
            }
        }
    }

    pub fn tick(&mut self, world: &mut World<'_>, input: Input) -> Result<(), sim_core::Error> {
        self.input = input;
        sample_rules::tick(world, &input)
    }

    pub fn ticked(&mut self, world: &World<'_>) {
        if let Some(recorder) = &mut self.recorder {
            recorder.record(world, bytemuck::bytes_of(&self.input));
        }
        self.has_parted |= matches!(&self.driver, Driver::Replay(replay) if !replay.matches(world));
    }

    pub fn is_over(&self, world: &World<'_>) -> bool {
        let has_ended = match &self.driver {
            Driver::Replay(replay) => self.has_parted || world.ticks() >= replay.ticks(),
            _ => self.stops_at_win && Game::read(world).is_ok_and(|game| game.progress.is_won()),
        };
        has_ended || self.tick_limit.is_some_and(|limit| world.ticks() >= limit)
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

    /// Writes the replay and the save, and fails if the game parted from the replay that it was playing.
    pub fn finish(&mut self, world: &World<'_>) -> Result<(), Error> {
        let Some(outputs) = self.outputs else { return Ok(()) };
        let recorded = self.recorder.take().map_or(Ok(()), Recorder::finish);
        if let (Driver::Replay(replay), Some(path)) = (&self.driver, &outputs.replay)
            && let Some(divergence) = replay.divergence(world)
        {
            return Err(sim_assets::Error::new(path, divergence).into());
        }
        if let Some(path) = &outputs.save {
            scene::capture(world, &self.origin)?.save(path)?;
        }
        Ok(recorded?)
    }
}
