//! What the world asks of each of its subsystems, apart from a tick.

use crate::invariant::Checked;
use crate::lanes::Simd;
use crate::memory::Arena;
use crate::memory::library::Holdings;
use crate::memory::state::State;
use crate::{Capacities, Random, Settings};

/// One that a feature can leave out keeps every hashed stream empty, or all zeroes, until a game uses it. A hash then
/// does not depend on whether it was built.
pub(crate) trait Subsystem: State + Sync {
    /// Begins in a zeroed region.
    fn start(&mut self, _settings: &Settings, _seeds: Random) {}

    /// Takes the back end for its work outside a tick.
    fn set_simd(&mut self, _simd: Simd) {}

    /// Its content, which a snapshot is checked against.
    fn holdings(&self) -> Option<Holdings<'_>> {
        None
    }

    /// Sets each of its own capacities to what is in use, or to the most that has been.
    fn usage(&self, usage: &mut Capacities);

    /// Mends what it keeps outside the state, after a snapshot has replaced that.
    fn note_restore(&mut self) {}

    /// See [`World::forget_future`](crate::World::forget_future).
    fn forget_future(&mut self) {}
}

/// What an export and an import ask of each part of the state. It is apart from [`Subsystem`], so that a program that makes
/// neither links none of it.
pub(crate) trait Exportable: State {
    /// Sets each of its own capacities to the least that holds its state.
    fn needs(&self, needs: &mut Capacities);

    /// Sets what it has of the world's clock, which an export from a build without it lacks.
    fn follow_clock(&mut self, _ticks: u64, _tick_seconds: f32) {}

    /// That all its invariants hold. Its streams may hold anything, and its content is sound.
    fn check(&self, scratch: &Arena<'_>) -> Checked;
}
