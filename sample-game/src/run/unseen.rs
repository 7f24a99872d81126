//! The game loop with no GPU. The rules, and then the world's tick, with each frame timed and watched.

use std::time::Instant;

use alloc_guard::{Audit, Guard, Policy};
use sim_core::input::Input;
use sim_core::telemetry::Telemetry;
use sim_core::threads::WorkerThreads;
use sim_core::{Phase, World};

use super::report::{Report, Totals};
use super::session::Session;
use crate::Error;

pub fn run(world: &mut World<'_>, session: &mut Session<'_>, threads: usize) -> Result<Report, Error> {
    let workers = WorkerThreads::new(threads).map_err(|cause| format!("cannot start the threads: {cause}"))?;
    let (guard, epoch, mut totals) = (Guard::new(Policy::default()), Instant::now(), Totals::default());
    let mut telemetry = Telemetry::<_, 1>::new(|| epoch.elapsed().as_nanos() as u64);
    session.started = Some(epoch);
    let audit = Audit::start();
    guard.watch(|| {
        while !session.is_over(world) {
            telemetry.begin_frame();
            let input = session.input(world, Input::default())?;
            session.tick(world, input)?;
            telemetry.finished(Phase::Rules);
            totals.dropped +=
                world.tick_observed(&guard.executor(&workers), |it| telemetry.finished(it)).dropped.total();
            session.ticked(world);
            telemetry.finished(Phase::Rules);
            session.measure(&telemetry.end_frame());
            audit.finished("tick");
        }
        Ok::<_, sim_core::Error>(())
    })?;
    drop(audit);
    totals.allocations = guard.allocations();
    session.finish(world)?;
    Ok(Report::new(world, session, totals, None)?)
}
