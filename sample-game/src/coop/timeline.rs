//! Doing what ggrs asks: saving, going back, and running ticks again with better inputs.

use std::time::Instant;

use ggrs::{Config, GgrsRequest, InputPredictor};
use sample_rules::SEATS;
use serde::Serialize;
use sim_assets::timing::{Samples, Spread};
use sim_core::input::Input;
use sim_core::{Error, SnapshotRing, World};
use twox_hash::XxHash3_64;

use crate::rewind::{Tick, snapshot_ring};

/// How far the game may run ahead of the peer's inputs, and so the deepest rollback: a fifth of a second.
pub const WINDOW_TICKS: usize = 12;
/// How far back a farewell's hash can be checked.
const HASHES: usize = 128;

/// An [`Input`], in a form that serde knows.
pub type Words = [u32; size_of::<Input>() / size_of::<u32>()];

/// The types that ggrs works with. It is given no state, since the ring keeps that.
pub struct Terms;

impl Config for Terms {
    type Input = Words;
    type InputPredictor = Self;
    type State = ();
    type Address = ();
}

impl InputPredictor<Words> for Terms {
    fn predict(previous: Words) -> Words {
        bytemuck::cast(bytemuck::cast::<_, Input>(previous).continued())
    }
}

pub struct Timeline {
    ring: SnapshotRing<Vec<u8>>,
    /// By tick, round and round. Each folds in the one before, so a difference that heals is still found.
    hashes: [u64; HASHES],
    /// How many rollbacks there were of each depth.
    depths: [u64; WINDOW_TICKS + 1],
    times: Samples,
}

#[derive(Serialize)]
pub struct Rollbacks {
    pub count: u64,
    pub mean_ticks: Option<f64>,
    pub max_ticks: usize,
    /// Of a restore, and the ticks, hashes and snapshots that follow it.
    pub ms: Spread,
}

impl Timeline {
    pub fn new(world: &World<'_>) -> Result<Self, String> {
        let ring = snapshot_ring(world, WINDOW_TICKS + 1, "rolling back")?;
        Ok(Self { ring, hashes: [0; _], depths: [0; _], times: Samples::default() })
    }

    /// A world that `has_ended` stands still while ggrs goes on, until a rollback shows that it had not.
    pub fn serve(
        &mut self,
        requests: Vec<GgrsRequest<Terms>>,
        world: &mut World<'_>,
        has_ended: &dyn Fn(&World<'_>) -> bool,
        tick: &mut Tick<'_>,
    ) -> Result<(), Error> {
        let (present, mut rollback) = (world.ticks(), None);
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let hash = (world.ticks() == frame as u64).then(|| self.hash(world.ticks()).into());
                    cell.save(frame, None, hash);
                    self.ring.save(world)?;
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    let started = Instant::now();
                    self.ring.restore(world, world.ticks().min(frame as u64))?;
                    rollback = (world.ticks() < present).then_some((started, present - world.ticks()));
                }
                GgrsRequest::AdvanceFrame { .. } if has_ended(world) => {}
                GgrsRequest::AdvanceFrame { inputs } => {
                    let before = self.hash(world.ticks());
                    tick(world, &std::array::from_fn::<_, SEATS, _>(|seat| bytemuck::cast(inputs[seat].0)))?;
                    self.hashes[world.ticks() as usize % HASHES] =
                        XxHash3_64::oneshot_with_seed(before, &world.hash().to_le_bytes());
                    if let Some((started, depth)) = rollback.take_if(|_| world.ticks() == present) {
                        self.depths[depth as usize] += 1;
                        self.times.add(started.elapsed());
                    }
                }
            }
        }
        Ok(())
    }

    /// Of every state up to a recent tick.
    pub fn hash(&self, ticks: u64) -> u64 {
        self.hashes[ticks as usize % HASHES]
    }

    /// Whether the peer's hash is this side's, or is too old or too new to tell.
    pub fn agrees(&self, confirmed_ticks: u64, ticks: u64, hash: u64) -> bool {
        confirmed_ticks.checked_sub(ticks).is_none_or(|age| age > HASHES as u64 / 2 || self.hash(ticks) == hash)
    }

    /// Undoes the ticks that were only predicted.
    pub fn go_back(&self, world: &mut World<'_>, confirmed_ticks: u64) -> Result<(), Error> {
        if confirmed_ticks < world.ticks() { self.ring.restore(world, confirmed_ticks) } else { Ok(()) }
    }

    pub fn rollbacks(&self) -> Rollbacks {
        let count = self.depths.iter().sum();
        let ticks: u64 = (0..).zip(self.depths).map(|(depth, count)| depth * count).sum();
        let max_ticks = self.depths.iter().rposition(|&count| count > 0).unwrap_or(0);
        let mean_ticks = (count > 0).then(|| ticks as f64 / count as f64);
        Rollbacks { count, mean_ticks, max_ticks, ms: self.times.spread() }
    }
}
