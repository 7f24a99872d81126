//! The game loop of `run` and `replay`.

use std::mem::ManuallyDrop;
use std::path::Path;

use alloc_guard::{Guard, Policy, process_allocations};
use sim_assets::replay::{Recorder, Replay};
use sim_assets::scene::{Scene, Stage};
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::threads::{Executor, RayonExecutor, Serial};
use sim_core::{Dropped, World};

use crate::Failure;
use crate::arguments::Options;
use crate::event_log::EventLog;
use crate::progress::Progress;
use crate::report::Report;
use crate::rollback::{Mismatch, SyncTest};
use crate::timing::TickTimes;
use crate::trace::Trace;

/// What to run, and what to do after each tick.
pub struct Plan<'a> {
    pub path: &'a Path,
    pub scene: &'a Scene,
    pub ticks: u64,
    pub rollback: u16,
    pub record: Option<&'a Path>,
    pub replay: Option<&'a Replay>,
}

/// What the ticks added up to.
pub struct Tally {
    pub times: TickTimes,
    pub dropped: Dropped,
    pub allocations: u64,
    pub threads: usize,
    pub events: Option<EventLog>,
}

enum Stop {
    OutOfSync(Mismatch),
    PartedFromReplay,
    EventRefused(sim_core::Error),
}

struct Loop<'a, 'r> {
    plan: &'a Plan<'a>,
    world: World<'r>,
    stage: Stage,
    /// One for each time that the scene grows, the next last.
    spare_regions: Vec<&'r mut [u8]>,
    sync_test: Option<SyncTest>,
    recorder: Option<Recorder>,
    trace: Option<Trace>,
    progress: Progress,
    tally: Tally,
}

pub fn run(plan: &Plan<'_>, options: &Options) -> Result<Report, Failure> {
    let in_file = |cause: &dyn std::fmt::Display| format!("{}: {cause}", plan.path.display());
    let simd = Simd::named(&options.simd)?;
    let mut region = HeapRegion::new(&plan.scene.capacities()?).map_err(|cause| in_file(&cause))?;
    let (mut world, stage) = plan.scene.realise(&mut region)?;
    let spare_regions = stage.growths().iter().rev().map(|growth| HeapRegion::new(&growth.1).map(HeapRegion::leak));
    let spare_regions = spare_regions.collect::<Result<_, _>>().map_err(|cause| in_file(&cause))?;
    let largest = stage.growths().last().map_or(*world.capacities(), |growth| growth.1);
    world.set_simd(simd);
    let mut game = Loop {
        plan,
        sync_test: (plan.rollback > 0).then(|| SyncTest::new(plan.rollback, &world, &largest)),
        recorder: plan.record.map(|path| Recorder::create(path, plan.scene, &world, 0)).transpose()?,
        trace: options.trace.as_deref().map(Trace::create).transpose()?,
        progress: Progress::new("tick", !options.json),
        tally: Tally {
            times: TickTimes::new(),
            dropped: Dropped::default(),
            allocations: 0,
            threads: 1,
            events: options.events.then(EventLog::new),
        },
        spare_regions,
        world,
        stage,
    };

    let outcome = if options.threads == 1 {
        game.play(&Serial)
    } else {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads.into()).build();
        let pool = pool.map_err(|cause| format!("cannot start {} threads: {cause}", options.threads))?;
        // Never shut down: its threads allocate as they end, in a race with the end of the process.
        RayonExecutor::install(&ManuallyDrop::new(pool), |executor| game.play(executor))
    };

    // Also of a run that failed, which is when it is most wanted.
    let traced = game.trace.map_or(Ok(()), Trace::finish);
    match outcome {
        Ok(()) => game.recorder.map_or(Ok(()), Recorder::finish).and(traced)?,
        Err(Stop::OutOfSync(Mismatch { tick, first, second })) => {
            let cause = format!("tick {tick} gave hash {first:016x}, but {second:016x} after a rollback");
            return Err(in_file(&cause).into());
        }
        Err(Stop::EventRefused(cause)) => {
            return Err(in_file(&format!("an event at tick {} failed: {cause}", game.world.ticks())).into());
        }
        Err(Stop::PartedFromReplay) => {
            let divergence = plan.replay.and_then(|replay| replay.divergence(&game.world));
            return Err(in_file(&divergence.expect("the replay has just failed to match")).into());
        }
    }
    Ok(Report::new(&mut game.world, &game.stage, game.tally, options.bodies).map_err(|cause| in_file(&cause))?)
}

impl Loop<'_, '_> {
    fn play(&mut self, executor: &impl Executor) -> Result<(), Stop> {
        let guard = Guard::new(Policy::default());
        // The whole process is counted, so that nothing a worker does between ticks is missed either.
        let before = process_allocations();
        let outcome = guard.watch(|| {
            self.check_replay()?;
            (0..self.plan.ticks).try_for_each(|_| self.frame(&guard.executor(executor)))
        });
        (self.tally.allocations, self.tally.threads) = (process_allocations() - before, executor.threads());
        outcome
    }

    fn frame(&mut self, executor: &impl Executor) -> Result<(), Stop> {
        self.grow().map_err(Stop::EventRefused)?;
        let (world, stage) = (&mut self.world, &self.stage);
        let ticked = self.tally.times.tick(world, executor, |world| stage.apply_events(world));
        let (report, times) = ticked.map_err(Stop::EventRefused)?;
        self.tally.dropped += report.dropped;
        self.trace.iter_mut().for_each(|trace| trace.record(world.ticks() - 1, &times, &report));
        self.tally.events.iter_mut().for_each(|log| log.record(world));
        if let Some(sync_test) = &mut self.sync_test {
            let again = |world: &mut World<'_>| {
                stage.apply_events(world).expect("they were applied to the same state before");
                world.tick(executor);
            };
            sync_test.check(world, again).map_err(Stop::OutOfSync)?;
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.record(world, &[]);
        }
        self.progress.show(world.ticks(), self.plan.ticks);
        self.check_replay()
    }

    fn grow(&mut self) -> Result<(), sim_core::Error> {
        let now = self.world.ticks();
        for (_, capacities) in self.stage.growths().iter().filter(|growth| growth.0 == now) {
            self.world = self.world.grow(self.spare_regions.pop().expect("each growth has a region"), capacities)?;
            self.sync_test.iter_mut().for_each(|test| test.restart(&self.world));
        }
        Ok(())
    }

    fn check_replay(&self) -> Result<(), Stop> {
        self.plan.replay.is_none_or(|replay| replay.matches(&self.world)).then_some(()).ok_or(Stop::PartedFromReplay)
    }
}
