//! The game loop of `run` and `replay`.

use std::mem::ManuallyDrop;
use std::path::Path;

use alloc_guard::{Guard, Policy, process_allocations};
use sim_assets::effort::EffortTally;
use sim_assets::files::Output;
use sim_assets::replay::{Recorder, Replay};
use sim_assets::scene::{Dump, Scene, Stage};
use sim_core::lanes::Simd;
use sim_core::threads::{Executor, RayonExecutor, Serial};
use sim_core::{Capacities, Dropped, World};

use crate::arguments::{Options, Transfers};
use crate::event_log::EventLog;
use crate::export::Export;
use crate::progress::Progress;
use crate::report::Report;
use crate::rollback::{Mismatch, SyncTest};
use crate::room::{Growth, Regions, Room};
use crate::timing::TickTimes;
use crate::trace::Trace;
use crate::{Failure, import, memory};

/// What to run, and what to do after each tick.
pub struct Plan<'a> {
    pub path: &'a Path,
    pub scene: &'a Scene,
    pub ticks: u64,
    pub rollback: u16,
    pub record: Option<&'a Path>,
    pub transfers: Transfers,
    pub replay: Option<&'a Replay>,
}

/// What the ticks added up to.
pub struct Tally {
    pub first_tick: u64,
    pub times: TickTimes,
    pub dropped: Dropped,
    pub grown: Vec<Growth>,
    pub effort: EffortTally,
    pub allocations: u64,
    pub threads: usize,
    pub events: Option<EventLog>,
}

enum Stop {
    OutOfSync(Mismatch),
    PartedFromReplay,
    EventRefused(sim_core::Error),
    /// The tick is to be run again, with room for these.
    OutOfRoom(Dropped),
}

struct Loop<'a> {
    plan: &'a Plan<'a>,
    /// The world's ticks when the run is over.
    end: u64,
    stage: Stage,
    room: Room<'a>,
    sync_test: Option<SyncTest>,
    recorder: Option<Recorder>,
    trace: Option<Trace>,
    progress: Progress,
    tally: Tally,
}

pub fn run(plan: &Plan<'_>, options: &Options) -> Result<Report, Failure> {
    if options.threads == 1 {
        return run_on(&Serial, plan, options);
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads.into()).build();
    let pool = pool.map_err(|cause| format!("cannot start {} threads: {cause}", options.threads))?;
    // Never shut down: its threads allocate as they end, in a race with the end of the process.
    RayonExecutor::install(&ManuallyDrop::new(pool), |executor| run_on(executor, plan, options))
}

fn run_on(executor: &impl Executor, plan: &Plan<'_>, options: &Options) -> Result<Report, Failure> {
    let in_file = |cause: sim_core::Error| sim_assets::Error::new(plan.path, cause);
    let simd = Simd::named(&options.simd)?;
    memory::is_for(plan.path, "the world: use fewer bodies, or lower its [capacities]");
    let largest = plan.scene.growths()?.pop().map(|growth| growth.1);
    let mut regions = Regions::new(&plan.scene.capacities()?, largest.as_ref()).map_err(in_file)?;
    let (mut world, stage) = plan.scene.realise(&mut regions.current)?;
    world.set_simd(simd);
    world.set_panic_on_drop(false);
    let mut grown = Vec::new();
    if let Some(path) = &plan.transfers.import {
        memory::is_for(path, "the world that it holds");
        grown = import::import(path, plan.scene, &stage, &mut regions)?;
        world = World::resume(&mut regions.current).map_err(in_file)?;
    }
    let (mut game, guard) = (Loop::new(plan, options, &world, stage)?, Guard::new(Policy::default()));
    game.room.growths = grown;

    memory::is_for(plan.path, "the world, as it grew");
    // The whole process is counted, so that nothing a worker does between ticks is missed either.
    let (before, mut of_growing) = (process_allocations(), 0);
    let mut outcome = game.check_replay(&world);
    while world.ticks() < game.end || matches!(outcome, Err(Stop::OutOfRoom(_))) {
        let start = process_allocations();
        let larger = match outcome {
            Ok(()) => game.asked_growth(&world),
            Err(Stop::OutOfRoom(dropped)) => {
                let larger = game.room.wanted(world.capacities(), &dropped).expect("it was wanted just now");
                game.room.go_back(&mut world, &larger, &game.stage, executor).map_err(in_file)?;
                Some(larger)
            }
            Err(_) => break,
        };
        if let Some(larger) = larger {
            regions.grow(&larger).map_err(in_file)?;
            world = World::resume(&mut regions.current).map_err(in_file)?;
            game.room.restart(&world);
            game.sync_test.iter_mut().for_each(|test| test.restart(&world));
            of_growing += process_allocations() - start;
        }
        outcome = guard.watch(|| game.frame(&mut world, &guard.executor(executor)));
    }
    (game.tally.allocations, game.tally.threads) = (process_allocations() - before - of_growing, executor.threads());
    game.tally.grown = std::mem::take(&mut game.room.growths);
    memory::is_for(plan.path, "what is recorded and reported");
    game.finish(&mut world, outcome, options)
}

impl<'a> Loop<'a> {
    fn new(plan: &'a Plan<'a>, options: &Options, world: &World<'_>, stage: Stage) -> Result<Self, Failure> {
        let room = Room::new(plan.scene, world);
        memory::is_for(plan.path, &format!("the snapshots of --rollback {}: go back fewer ticks", plan.rollback));
        let sync_test = (plan.rollback > 0).then(|| SyncTest::new(plan.rollback, world));
        memory::is_for(plan.path, "what is recorded and reported");
        Ok(Self {
            plan,
            end: world.ticks().saturating_add(plan.ticks),
            stage,
            room,
            sync_test,
            recorder: plan.record.map(|path| Recorder::create(path, plan.scene, world, 0)).transpose()?,
            trace: options.trace.as_deref().map(Trace::create).transpose()?,
            progress: Progress::new("tick", !options.json),
            tally: Tally {
                first_tick: world.ticks(),
                times: TickTimes::new(),
                dropped: Dropped::default(),
                grown: Vec::new(),
                effort: EffortTally::default(),
                allocations: 0,
                threads: 1,
                events: options.events.then(EventLog::new),
            },
        })
    }

    /// What the scene's events raise just before the next tick. The world may have grown past some of it already.
    fn asked_growth(&self, world: &World<'_>) -> Option<Capacities> {
        let mut larger = *self.stage.growth_at(world.ticks())?;
        larger.raise_to(world.capacities());
        Some(larger)
    }

    fn finish(self, world: &mut World<'_>, outcome: Result<(), Stop>, options: &Options) -> Result<Report, Failure> {
        // Also of a run that failed, which is when it is most wanted.
        let traced = self.trace.map_or(Ok(()), Trace::finish);
        let cause = match outcome {
            Ok(()) => {
                self.recorder.map_or(Ok(()), Recorder::finish).and(traced)?;
                let report = Report::new(world, &self.stage, self.tally, options.bodies);
                let report = report.map_err(|cause| sim_assets::Error::new(self.plan.path, cause))?;
                let Transfers { export, dump, .. } = &self.plan.transfers;
                export.iter().try_for_each(|path| Output::new(path, Export::KIND)?.write(&report.export.contents))?;
                dump.iter().try_for_each(|path| Dump::new(world).with_stage(&self.stage).save(path))?;
                return Ok(report);
            }
            Err(Stop::OutOfSync(Mismatch { tick, first, second })) => {
                format!("tick {tick} gave hash {first:016x}, but {second:016x} after a rollback")
            }
            Err(Stop::EventRefused(cause)) => format!("an event at tick {} failed: {cause}", world.ticks()),
            Err(Stop::OutOfRoom(_)) => unreachable!("the loop has grown the world"),
            Err(Stop::PartedFromReplay) => {
                let divergence = self.plan.replay.and_then(|replay| replay.divergence(world));
                divergence.expect("the replay has just failed to match").to_string()
            }
        };
        Err(sim_assets::Error::new(self.plan.path, cause).into())
    }

    fn frame(&mut self, world: &mut World<'_>, executor: &impl Executor) -> Result<(), Stop> {
        let stage = &self.stage;
        let ticked = self.tally.times.tick(world, executor, |world| stage.apply_events(world));
        let (report, times) = ticked.map_err(Stop::EventRefused)?;
        if self.room.wanted(world.capacities(), &report.dropped).is_some() {
            return Err(Stop::OutOfRoom(report.dropped));
        }
        self.room.remember(world);
        self.tally.dropped += report.dropped;
        self.tally.effort.add(report.effort);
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
        self.progress.show(world.ticks() - self.tally.first_tick, self.plan.ticks);
        self.check_replay(world)
    }

    fn check_replay(&self, world: &World<'_>) -> Result<(), Stop> {
        self.plan.replay.is_none_or(|replay| replay.matches(world)).then_some(()).ok_or(Stop::PartedFromReplay)
    }
}
