//! How one play went.

use alloc_guard::Library;
use sim_core::{Capacities, Dropped};

use crate::warn;

/// How one play went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Whether the window was closed, by the player or by a [signal](crate::DeferredSignals). If not, the game
    /// [stopped](crate::Shell::stop), or reached its tick limit headless.
    pub is_closed: bool,
    /// Whether a sound device was open.
    pub had_sound: bool,
    /// How many were drawn.
    pub frames: u64,
    /// What the ticks had no room for.
    pub dropped: Dropped,
    /// What an owned world grew for. Those allocations are not among the [others](Self::allocations).
    pub grown: Dropped,
    /// What the frames had no room for.
    pub dropped_draws: u64,
    /// Ours and the game's, in frames and on the sound and gamepad threads, if the guarded allocator is installed.
    pub allocations: Option<u64>,
    pub(crate) foreign: [u64; Library::ALL.len()],
    /// The world's [high-water marks](sim_core::World::high_water_marks) at the end.
    pub needed: Capacities,
}

impl Report {
    /// Says on standard error what grew or was dropped, if anything, and what to raise.
    pub fn warn_of_drops(&self, capacities: &Capacities) {
        for (capacity, _) in self.grown.by_capacity() {
            let needed = self.needed.get(capacity);
            warn(format_args!("the world grew: start with Capacities::{capacity} at {needed} or more"));
        }
        for (capacity, count) in self.dropped.by_capacity() {
            let (now, needed) = (capacities.get(capacity), self.needed.get(capacity));
            let how_far =
                if needed > now { format!(" well past the {needed} that one tick needed") } else { String::new() };
            warn(format_args!("{count} {capacity} were dropped: raise Capacities::{capacity} (now {now}){how_far}"));
        }
        if self.dropped_draws > 0 {
            warn(format_args!("{} draws were dropped: raise the draw limits; F3 shows which", self.dropped_draws));
        }
    }

    /// Those that a library made in the frames, if they were counted.
    pub fn foreign_allocations(&self, library: Library) -> Option<u64> {
        self.allocations.map(|_| self.foreign[library as usize])
    }
}
