//! What the overlay shows, gathered whether it is shown or not.

use alloc_guard::{Audit, Guard, Library};
use render_wgpu::{FrameReport, Quality};
use sim_assets::effort::EffortTally;
use sim_core::render::{DroppedDraws, Frame};
use sim_core::telemetry::{Budget, FrameTimes, Telemetry};
use sim_core::{Dropped, Effort, Phase};
use web_time::Instant;

pub const FRAMES: usize = 120;

pub struct Meters {
    pub telemetry: Telemetry<Box<dyn FnMut() -> u64 + Send>, FRAMES>,
    pub budget: Budget,
    pub adapter: String,
    /// Over this play.
    pub dropped: Dropped,
    pub efforts: EffortTally,
    pub allocations: Option<Allocations>,
    pub last_effort: Effort,
    pub last: Drawn,
}

#[derive(Clone, Copy, Default)]
pub struct Allocations {
    /// Over this play.
    pub ours: u64,
    pub foreign: [u64; Library::ALL.len()],
    pub foreign_in_last_frame: [u64; Library::ALL.len()],
}

#[derive(Clone, Copy, Default)]
pub struct Drawn {
    pub report: FrameReport,
    pub dropped: DroppedDraws,
    pub instances: usize,
    pub lights: usize,
    pub quality: &'static str,
}

impl Meters {
    pub fn new(budget: Budget, adapter: String) -> Self {
        let epoch = Instant::now();
        let telemetry =
            Telemetry::<Box<dyn FnMut() -> u64 + Send>, _>::new(Box::new(move || epoch.elapsed().as_nanos() as u64));
        Self {
            telemetry,
            budget,
            adapter,
            dropped: Dropped::default(),
            efforts: EffortTally::default(),
            allocations: None,
            last_effort: Effort::default(),
            last: Drawn::default(),
        }
    }

    pub fn restart(&mut self) {
        (self.dropped, self.efforts, self.allocations) = Default::default();
    }

    pub fn note_effort(&mut self, effort: Effort) {
        self.last_effort = effort;
        self.efforts.add(effort);
    }

    pub fn finished(&mut self, phase: Phase, audit: &Audit) {
        self.telemetry.finished(phase);
        audit.finished(phase.name());
    }

    pub fn note_drawn(&mut self, frame: &Frame<'_>, report: FrameReport, quality: Quality) {
        let (instances, lights) = (frame.instances.len(), frame.lights.len());
        self.last = Drawn { report, dropped: frame.dropped, instances, lights, quality: quality.name() };
    }

    pub fn end_frame(&mut self, guard: Option<&Guard>) -> FrameTimes {
        let before = self.allocations.unwrap_or_default().foreign;
        self.allocations = guard.map(|guard| {
            let foreign = std::array::from_fn(|at| guard.foreign_allocations(Library::ALL[at]));
            let foreign_in_last_frame = std::array::from_fn(|at| foreign[at] - before[at]);
            Allocations { ours: guard.allocations(), foreign, foreign_in_last_frame }
        });
        self.telemetry.end_frame()
    }
}
