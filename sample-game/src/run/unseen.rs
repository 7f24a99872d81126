//! The game loop with no GPU. The rules, and then the world's tick, with each frame timed and watched.

use std::time::{Duration, Instant};

use alloc_guard::{Audit, Guard, Library, Policy};
use sim_core::input::Input;
use sim_core::telemetry::Telemetry;
use sim_core::threads::WorkerThreads;
use sim_core::{Phase, World};

use super::report::{Report, Totals};
use super::session::Session;
use crate::Error;

/// While it waits for a peer.
const NAP: Duration = Duration::from_micros(500);

pub fn run(world: &mut World<'_>, session: &mut Session<'_>, threads: usize) -> Result<Report, Error> {
    let workers = WorkerThreads::new(threads).map_err(|cause| format!("cannot start the threads: {cause}"))?;
    let (guard, epoch, mut totals) = (Guard::new(Policy::default()), Instant::now(), Totals::default());
    let mut telemetry = Telemetry::<_, 1>::new(|| epoch.elapsed().as_nanos() as u64);
    session.started = Some(epoch);
    let audit = Audit::start();
    guard.watch(|| {
        while !session.is_over(world) {
            telemetry.begin_frame();
            let mut has_ticked = false;
            session.advance(world, Input::default(), &mut |world| {
                telemetry.finished(Phase::Rules);
                let report = world.tick_observed(&guard.executor(&workers), |phase| telemetry.finished(phase));
                (totals.dropped, has_ticked) = (totals.dropped + report.dropped.total(), true);
                report
            })?;
            telemetry.finished(Phase::Rules);
            if has_ticked {
                session.measure(&telemetry.end_frame())
            } else {
                std::thread::sleep(NAP)
            }
            audit.finished("tick");
        }
        Ok::<_, sim_core::Error>(())
    })?;
    drop(audit);
    totals.allocations = guard.allocations();
    totals.foreign = std::array::from_fn(|at| guard.foreign_allocations(Library::ALL[at]));
    session.finish(world)?;
    Ok(Report::new(world, session, totals, None)?)
}
