//! The game loop with no GPU. The rules, and then the world's tick, with each frame timed and watched.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use alloc_guard::{Audit, Guard, Library, Policy};
use frontend_desktop::DeferredSignals;
use sim_core::input::Input;
use sim_core::telemetry::Telemetry;
use sim_core::threads::{WorkerThreads, with_default_float_mode};
use sim_core::{Phase, World};
use web_time::Instant;

use super::report::{Report, Totals};
use super::session::Session;
use crate::{Error, both, warn};

/// While it waits for a peer, or for the next tick of a game that keeps real time.
const NAP: Duration = Duration::from_millis(1);

/// However the frames end, the session is finished.
pub fn run(world: &mut World<'_>, session: &mut Session<'_>, threads: usize) -> Result<Report, Error> {
    let workers = WorkerThreads::new(threads).map_err(|cause| format!("cannot start the threads: {cause}"))?;
    let (_signals, mut totals) = (DeferredSignals::new(), Totals::default());
    let played = catch_unwind(AssertUnwindSafe(|| frames(world, session, &workers, &mut totals)));
    let finished = session.finish(world);
    let played = played.unwrap_or_else(|panic| {
        _ = finished.as_ref().inspect_err(|fault| warn(fault));
        resume_unwind(panic)
    });
    both(played, finished)?;
    Ok(Report::new(world, session, totals, None)?)
}

fn frames(
    world: &mut World<'_>,
    session: &mut Session<'_>,
    workers: &WorkerThreads,
    totals: &mut Totals,
) -> Result<(), Error> {
    let (guard, epoch) = (Guard::new(Policy::default()), Instant::now());
    let mut telemetry = Telemetry::<_, 1>::new(|| epoch.elapsed().as_nanos() as u64);
    session.started = Some(epoch);
    let audit = Audit::start();
    while !session.is_over(world) {
        if DeferredSignals::is_pending() {
            return Err(Error::Interrupted);
        }
        let frame = || {
            telemetry.begin_frame();
            let mut has_ticked = false;
            session.advance(world, Input::default(), &mut |world| {
                telemetry.finished(Phase::Rules);
                let report = world.tick_observed(&guard.executor(workers), |phase| telemetry.finished(phase));
                (totals.dropped, has_ticked) = (totals.dropped + report.dropped.total(), true);
                report
            })?;
            telemetry.finished(Phase::Rules);
            if has_ticked {
                session.measure(&telemetry.end_frame())
            } else {
                std::thread::sleep(NAP)
            }
            Ok::<_, sim_core::Error>(())
        };
        guard.watch(|| with_default_float_mode(frame))?;
        audit.finished("tick");
        session.between_frames(world);
        audit.finished("between_frames");
    }
    totals.allocations = guard.allocations();
    totals.foreign = std::array::from_fn(|at| guard.foreign_allocations(Library::ALL[at]));
    Ok(())
}
