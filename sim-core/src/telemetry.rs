//! Where each frame's time went. The core has no clock, so the platform lends one. Nothing here is state.
//!
//! [`Telemetry`] has an example.

use bytemuck::{Pod, Zeroable};

use crate::Phase;
use crate::memory::Ring;

const PHASES: usize = Phase::ALL.len();
/// A phase's usual time follows about this many of the latest frames.
const USUAL_FRAMES: u64 = 16;

/// The time that one frame may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Budget {
    /// 16.66 ms.
    Hz60,
    /// 8.33 ms.
    Hz120,
    /// 6.94 ms.
    Hz144,
}

impl Budget {
    /// Every budget, the longest first.
    pub const ALL: &[Self] = &[Self::Hz60, Self::Hz120, Self::Hz144];

    /// A frame that takes longer has overrun.
    pub const fn nanoseconds(self) -> u64 {
        match self {
            Self::Hz60 => 16_660_000,
            Self::Hz120 => 8_330_000,
            Self::Hz144 => 6_940_000,
        }
    }
}

/// One frame's times, in nanoseconds. In a frame of several ticks, each phase has their sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct FrameTimes {
    start: u64,
    phases: [u64; PHASES],
}

impl FrameTimes {
    /// The clock's reading as the frame began.
    pub fn start(&self) -> u64 {
        self.start
    }

    /// The whole frame.
    pub fn nanoseconds(&self) -> u64 {
        self.phases.iter().sum()
    }

    /// One phase.
    pub fn phase(&self, phase: Phase) -> u64 {
        self.phases[phase as usize]
    }
}

/// The frames that overran one budget.
///
/// Each is blamed on the phase that went furthest beyond its usual time in the frames that kept the budget. So a spike
/// is blamed on what spiked, and a game that never keeps it on its longest phase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overruns {
    blamed: [u64; PHASES],
    usual: Option<[u64; PHASES]>,
}

impl Overruns {
    /// How many.
    pub fn frames(&self) -> u64 {
        self.blamed.iter().sum()
    }

    /// Each phase that was to blame, and for how many frames.
    pub fn blamed(&self) -> impl Iterator<Item = (Phase, u64)> + use<> {
        Phase::ALL.iter().copied().zip(self.blamed).filter(|&(_, frames)| frames > 0)
    }

    fn judge(&mut self, frame: &FrameTimes, budget: Budget) {
        if frame.nanoseconds() <= budget.nanoseconds() {
            for (usual, time) in self.usual.get_or_insert(frame.phases).iter_mut().zip(frame.phases) {
                *usual = (*usual * (USUAL_FRAMES - 1) + time) / USUAL_FRAMES;
            }
        } else {
            let usual = self.usual.unwrap_or_default();
            let worst = (0..PHASES).max_by_key(|&phase| frame.phases[phase].saturating_sub(usual[phase]));
            self.blamed[worst.expect("there are phases")] += 1;
        }
    }
}

/// Times phases with a clock that counts nanoseconds, and keeps the last `FRAMES` frames. It never allocates.
///
/// ```
/// # use sim_core::{Capacities, Phase, Settings, World, memory::FixedRegion, threads::Serial};
/// use sim_core::telemetry::{Budget, Telemetry};
/// # let mut region = FixedRegion::<{ Capacities::new().region_bytes() }>::new();
/// # let mut world = World::new(&mut region, &Capacities::new(), &Settings::default())?;
/// let epoch = std::time::Instant::now();
/// let mut telemetry = Telemetry::<_, 256>::new(move || epoch.elapsed().as_nanos() as u64);
///
/// telemetry.begin_frame();
/// // The game's rules run here.
/// telemetry.finished(Phase::Rules);
/// world.tick_observed(&Serial, |phase| telemetry.finished(phase));
/// let frame = telemetry.end_frame();
///
/// let is_late = frame.nanoseconds() > 1_000_000_000 / 144;
/// assert_eq!(telemetry.overruns(Budget::Hz144).frames() == 1, is_late);
/// # Ok::<(), sim_core::Error>(())
/// ```
pub struct Telemetry<Clock, const FRAMES: usize> {
    clock: Clock,
    last_reading: u64,
    open: FrameTimes,
    frames: Ring<FrameTimes, FRAMES>,
    overruns: [Overruns; Budget::ALL.len()],
}

impl<Clock: FnMut() -> u64, const FRAMES: usize> Telemetry<Clock, FRAMES> {
    /// Starts with no frames.
    pub fn new(mut clock: Clock) -> Self {
        let open = FrameTimes { start: clock(), ..FrameTimes::zeroed() };
        Self { clock, last_reading: open.start, open, frames: Ring::new(), overruns: Default::default() }
    }

    /// Starts a frame. The time since the last one ended, such as a wait for the display, counts for nothing.
    pub fn begin_frame(&mut self) {
        self.last_reading = (self.clock)();
        self.open = FrameTimes { start: self.last_reading, ..FrameTimes::zeroed() };
    }

    /// Gives `phase` the time since the last phase finished, or since the frame began.
    pub fn finished(&mut self, phase: Phase) {
        let now = (self.clock)().max(self.last_reading);
        self.open.phases[phase as usize] += now - core::mem::replace(&mut self.last_reading, now);
    }

    /// Ends the frame where its last phase finished, holds it against each budget, and returns it.
    pub fn end_frame(&mut self) -> FrameTimes {
        let frame = core::mem::replace(&mut self.open, FrameTimes { start: self.last_reading, ..FrameTimes::zeroed() });
        self.overruns.iter_mut().zip(Budget::ALL).for_each(|(overruns, &budget)| overruns.judge(&frame, budget));
        self.frames.overwrite(frame);
        frame
    }

    /// The latest frames, oldest first.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = FrameTimes> + ExactSizeIterator {
        self.frames.iter()
    }

    /// All the frames that overran a budget, those that have left the ring too.
    pub fn overruns(&self, budget: Budget) -> &Overruns {
        &self.overruns[budget as usize]
    }
}
