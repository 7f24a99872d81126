//! Running time backward. A snapshot of every tenth tick and the input of each are enough to reach any of them.

use sample_rules::{SEATS, TICKS_A_SECOND};
use sim_core::input::Input;
use sim_core::particles::Pool;
use sim_core::{Error, SnapshotRing, World};

/// Between snapshots. Each step back runs up to this many ticks again.
const SPACING_TICKS: u64 = 10;
/// What the ring holds however full the world is. A usual game takes much less room, and so goes back further.
const LEAST_TICKS: u64 = 5 * TICKS_A_SECOND as u64;
const MOST_TICKS: u64 = 30 * TICKS_A_SECOND as u64;
/// Time runs backward this much faster than forward.
const SPEED: u64 = 2;

/// The rules, and then the world's tick.
pub type Tick<'a> = dyn FnMut(&mut World<'_>, &[Input; SEATS]) -> Result<(), Error> + 'a;

/// One with room for `count` of the world's largest snapshots, or an error if the system has not that much.
fn snapshot_ring(world: &World<'_>, count: usize) -> Result<SnapshotRing<Vec<u8>>, String> {
    let bytes = world.capacities().ring_bytes(count);
    let refusal = |()| format!("out of memory: the snapshots for rewinding need {} MiB", bytes.div_ceil(1 << 20));
    bytemuck::try_zeroed_vec(bytes).map(SnapshotRing::new).map_err(refusal)
}

/// It allocates only as it is made.
pub struct Rewinder {
    ring: SnapshotRing<Vec<u8>>,
    /// By tick, round and round.
    inputs: Vec<[Input; SEATS]>,
    /// The inputs of earlier ticks have been written over.
    first_input: u64,
    is_rewinding: bool,
}

impl Rewinder {
    pub fn new(world: &World<'_>) -> Result<Self, String> {
        let ring = snapshot_ring(world, (LEAST_TICKS / SPACING_TICKS) as usize + 1)?;
        Ok(Self { ring, inputs: vec![Default::default(); MOST_TICKS as usize], first_input: 0, is_rewinding: false })
    }

    pub fn is_rewinding(&self) -> bool {
        self.is_rewinding
    }

    /// Runs a tick that can be undone.
    pub fn forward(
        &mut self,
        world: &mut World<'_>,
        inputs: &[Input; SEATS],
        tick: &mut Tick<'_>,
    ) -> Result<(), Error> {
        if std::mem::take(&mut self.is_rewinding) {
            world.forget_future();
        }
        if world.ticks().is_multiple_of(SPACING_TICKS) {
            self.ring.save(world)?;
        }
        self.inputs[(world.ticks() % MOST_TICKS) as usize] = *inputs;
        self.first_input = self.first_input.max((world.ticks() + 1).saturating_sub(MOST_TICKS));
        tick(world, inputs)
    }

    /// Goes back to its latest snapshot, as from a tick that failed half way.
    pub fn recover(&self, world: &mut World<'_>) -> Result<(), Error> {
        self.ring.restore_at_or_before(world, world.ticks()).map(drop)
    }

    /// Spends one tick's time going back, unless that is as far as it remembers.
    pub fn back(&mut self, world: &mut World<'_>, tick: &mut Tick<'_>) -> Result<(), Error> {
        let Some(kept) = self.ring.kept_ticks() else { return Ok(()) };
        let earliest = self.first_input.next_multiple_of(SPACING_TICKS).max(*kept.start());
        let goal = world.ticks().saturating_sub(SPEED).max(earliest);
        // Sparks are not state, and would hang in the air.
        world.particles.clear(Pool::Cosmetic);
        self.is_rewinding = true;
        let restored = self.ring.restore_at_or_before(world, goal)?;
        (restored..goal).try_for_each(|number| tick(world, &self.inputs[(number % MOST_TICKS) as usize]))
    }
}
