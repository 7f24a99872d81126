//! The replays of a shared game: the one that `--record` asks for, and one in case of a desync.
//!
//! A replay starts at tick 0 and has no import in it, so that any later release can play it. After a late join or a
//! repair, a twin of the world therefore runs the journal from the opening, a little between each two frames. Once it is
//! level with the game and has its hash, the game's own ticks are recorded again.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use sim_assets::replay::{Opening, Recorder};
use sim_core::World;
use sim_core::threads::{Serial, with_default_float_mode};

use super::Name;
use super::ledger::{Inputs, Ledger, short_hash};
use super::packing::Cursor;
use crate::stage::{GAME, Twin};
use crate::{Arguments, Error, Stage, config, warn};

/// The twin's time between two frames; and the same while a repair waits for it.
const BUDGET: Duration = Duration::from_millis(2);
const URGENT_BUDGET: Duration = Duration::from_millis(40);

/// A desync whose replay is still to be written.
#[derive(Clone, Copy)]
pub enum Desync {
    /// A guest has told the host of one.
    Reported,
    /// A guest's world stands after the tick that went wrong, which had these inputs.
    Found(Inputs),
}

pub struct Recording {
    pub desync: Option<Desync>,
    /// Whose it is, as a desync's file is named.
    pub name: Name,
    twin: Twin,
    text: String,
    folder: Option<PathBuf>,
    record: Option<PathBuf>,
    recorders: Recorders,
    /// How many ticks the recorders have.
    ticks: u64,
    /// Whether they follow the game, and not the twin.
    is_live: bool,
    cursor: Cursor<Inputs>,
    /// Why no replay can be written.
    obstacle: Option<&'static str>,
}

type Begun = Result<(Recorder, PathBuf), sim_assets::Error>;

#[derive(Default)]
struct Recorders {
    name: Option<Name>,
    asked: Option<Begun>,
    spare: Option<Begun>,
}

impl Recorders {
    fn record(&mut self, world: &World<'_>, inputs: &Inputs) {
        let begun = self.asked.iter_mut().chain(&mut self.spare).flatten();
        begun.for_each(|(recorder, _)| recorder.record(world, bytemuck::bytes_of(inputs)));
    }
}

impl Recording {
    pub fn new(stage: &Stage, arguments: &Arguments, name: Name) -> Result<Self, Error> {
        let mut recording = Self {
            desync: None,
            name,
            twin: with_default_float_mode(|| stage.twin())?,
            text: stage.scene.text(),
            folder: arguments.config_dir.clone(),
            record: arguments.record.clone(),
            recorders: Recorders::default(),
            ticks: 0,
            is_live: true,
            cursor: Cursor::default(),
            obstacle: None,
        };
        recording.restart();
        recording.is_live = true;
        recording.recorders.asked.take_if(|begun| begun.is_err()).transpose()?;
        Ok(recording)
    }

    pub fn is_asked_for(&self) -> bool {
        self.record.is_some()
    }

    pub fn is_possible(&self) -> bool {
        self.obstacle.is_none()
    }

    pub fn give_up(&mut self, obstacle: &'static str) {
        self.obstacle.get_or_insert(obstacle);
    }

    /// Adds a tick that is final, if it is the next. It does not allocate.
    pub fn record(&mut self, world: &World<'_>, inputs: &Inputs) {
        if self.is_live && world.ticks() == self.ticks + 1 {
            self.recorders.record(world, inputs);
            self.ticks += 1;
        }
    }

    /// For between frames: runs the twin, and writes a desync's replay once that is level.
    pub fn follow(&mut self, world: &World<'_>, ledger: &Ledger) {
        let budget = if matches!(self.desync, Some(Desync::Found(_))) { URGENT_BUDGET } else { BUDGET };
        self.follow_for(world, ledger, budget);
    }

    fn follow_for(&mut self, world: &World<'_>, ledger: &Ledger, budget: Duration) {
        let goal = ledger.confirmed - u64::from(matches!(self.desync, Some(Desync::Found(_))));
        if self.recorders.name != Some(self.name) || (self.is_live && self.ticks != goal) {
            self.restart();
        }
        if !self.is_live && self.is_possible() {
            if with_default_float_mode(|| self.run_twin(ledger, goal, budget)).is_err() {
                self.give_up("the host's earlier inputs cannot be played");
            }
            let has_hash = |tick| ledger.row(tick).is_some_and(|row| row.hash == short_hash(&self.twin.world()));
            self.is_live = self.ticks == goal && goal.checked_sub(1).is_none_or(has_hash);
        }
        if let Some(desync) = self.desync.take_if(|_| self.ticks == goal || self.obstacle.is_some()) {
            let cure = "`sim diff` on it and the other side's names the tick and the streams";
            match self.write_desync(world, desync) {
                Ok(path) => warn(format_args!("this side's replay of the desync is {}; {cure}", path.display())),
                Err(fault) => warn(format_args!("the desync has no replay on this side: {fault}")),
            }
            self.restart();
        }
    }

    fn run_twin(&mut self, ledger: &Ledger, goal: u64, budget: Duration) -> Result<(), sim_core::Error> {
        let (started, mut twin) = (Instant::now(), self.twin.world());
        while self.ticks < goal
            && started.elapsed() < budget
            && let Some(inputs) = self.cursor.read(ledger.journal())
        {
            sample_rules::tick(&mut twin, &inputs)?;
            twin.tick(&Serial);
            self.recorders.record(&twin, &inputs);
            self.ticks += 1;
        }
        Ok(())
    }

    fn write_desync(&mut self, world: &World<'_>, desync: Desync) -> Result<PathBuf, Error> {
        self.obstacle.map_or(Ok(()), |obstacle| Err(obstacle.to_owned()))?;
        let (mut recorder, path) = self.recorders.spare.take().expect("each start makes one")?;
        if let Desync::Found(inputs) = desync {
            recorder.record(world, bytemuck::bytes_of(&inputs));
        }
        Ok(recorder.finish().map(|()| path)?)
    }

    fn restart(&mut self) {
        self.twin.reset();
        let level = self.twin.level.clone();
        let (opening, twin) = (Opening::new(GAME, &self.text, Some(&level.collision)), self.twin.world());
        let begin =
            |path: PathBuf| Recorder::create(&path, opening, &twin, size_of::<Inputs>() as u32).map(|it| (it, path));
        let spare =
            config::desync_file(self.folder.as_deref(), &self.name.to_string().to_lowercase().replace(' ', "-"));
        self.recorders =
            Recorders { name: Some(self.name), asked: self.record.clone().map(begin), spare: Some(begin(spare)) };
        (self.ticks, self.is_live, self.cursor) = (0, false, Cursor::default());
    }

    /// Writes what is still to be written, however long the twin takes.
    pub fn finish(&mut self, world: &World<'_>, ledger: &Ledger) -> Result<(), Error> {
        if ledger.has_gap() {
            self.give_up("the host did not send the ticks from before this side joined");
        }
        if self.desync.is_some() {
            self.follow_for(world, ledger, Duration::MAX);
        }
        let Some(path) = self.record.clone() else { return Ok(()) };
        self.follow_for(world, ledger, Duration::MAX);
        if let Some(obstacle) = self.obstacle {
            return Err(sim_assets::Error::new(&path, format!("cannot write the replay: {obstacle}")).into());
        }
        if !self.is_live && self.twin.world().hash() != world.hash() {
            let cause = "the game did not follow from its inputs, so the replay plays out differently";
            warn(format_args!("{}: {cause}", path.display()));
        }
        self.recorders.asked.take().map_or(Ok(()), |begun| Ok(begun?.0.finish()?))
    }
}
