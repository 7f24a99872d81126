//! Running ahead of the host, and going back. Only the last confirmed tick is ever returned to, so one snapshot does.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde::Serialize;
use sim_assets::timing::{Samples, Spread};
use sim_core::input::Input;
use sim_core::{Error, World};

use crate::coop::ledger::{Inputs, Ledger};
use crate::coop::{MOST_LEAD_TICKS, Turn, packing};

/// Each input acts this much later, which makes rollbacks that much shallower.
pub const INPUT_DELAY_TICKS: u64 = 2;
/// Those that have not been settled, and as many again that the host may still take late.
const KEPT_INPUTS: u64 = 2 * MOST_LEAD_TICKS;
/// A rollback waits until it confirms one tick in this many, which bounds its cost on a slow link; but not for long.
const TICKS_A_CONFIRMED: u64 = 6;
const LONGEST_DELAY: Duration = Duration::from_millis(100);

pub struct Prediction {
    /// Of the last confirmed tick, while the world is beyond it.
    snapshot: Vec<u8>,
    /// This player's, by tick, round and round.
    inputs: [Input; KEPT_INPUTS as usize],
    given: Range<u64>,
    /// When the latest rollback began, and how long it took.
    rolled_back: Instant,
    cost: Duration,
    /// The ticks that the latest rollback undid, until they have all run again.
    undone: Option<Range<u64>>,
    count: u64,
    total_ticks: u64,
    max_ticks: u64,
    times: Samples,
}

#[derive(Default, Serialize)]
pub struct Rollbacks {
    pub count: u64,
    pub mean_ticks: Option<f64>,
    pub max_ticks: u64,
    /// Of a restore, and the ticks, hashes and snapshot that follow it.
    pub ms: Spread,
}

impl Prediction {
    pub fn new(world: &World<'_>) -> Self {
        Self {
            snapshot: vec![0; world.capacities().max_snapshot_bytes()],
            inputs: [Input::default(); _],
            given: 0..0,
            rolled_back: Instant::now(),
            cost: Duration::ZERO,
            undone: None,
            count: 0,
            total_ticks: 0,
            max_ticks: 0,
            times: Samples::default(),
        }
    }

    /// The first tick that this player has given no input for.
    pub fn given(&self) -> u64 {
        self.given.end
    }

    fn input(&self, tick: u64) -> Option<Input> {
        self.given.contains(&tick).then(|| self.inputs[(tick % KEPT_INPUTS) as usize])
    }

    /// From `first` on, or from the oldest that it has; and which that is.
    pub fn pack_inputs<'a>(&self, first: u64, buffer: &'a mut [u8]) -> (u64, &'a [u8]) {
        let first = first.max(self.given.start);
        (first, packing::pack_all((first..).map_while(|tick| self.input(tick)), buffer).0)
    }

    pub fn save(&mut self, world: &World<'_>) -> Result<(), Error> {
        world.save(&mut self.snapshot).map(drop)
    }

    pub fn restore(&self, world: &mut World<'_>) -> Result<(), Error> {
        world.restore(&self.snapshot)
    }

    /// Undoes the ticks that were only predicted.
    pub fn go_back(&self, world: &mut World<'_>, confirmed: u64) -> Result<(), Error> {
        if world.ticks() > confirmed { self.restore(world) } else { Ok(()) }
    }

    pub fn is_rollback_due(&self, world: &World<'_>, ledger: &Ledger, is_urgent: bool) -> bool {
        let [waiting, depth] = [ledger.settled(), world.ticks()].map(|ticks| ticks - ledger.confirmed);
        // On a slow machine, the rollback itself would use up the delay.
        let is_overdue = self.rolled_back.elapsed() > LONGEST_DELAY + 2 * self.cost;
        waiting > 0 && (is_urgent || waiting * TICKS_A_CONFIRMED >= depth || is_overdue)
    }

    pub fn begin_rollback(&mut self, world: &mut World<'_>, confirmed: u64) -> Result<(), Error> {
        (self.rolled_back, self.undone) = (Instant::now(), Some(confirmed..world.ticks()).filter(|it| !it.is_empty()));
        self.go_back(world, confirmed)
    }

    /// Gives inputs for the ticks before `goal`, and predicts all but the last few. A world that has ended stands
    /// still, until a rollback shows that it had not.
    pub fn run_ahead(
        &mut self,
        world: &mut World<'_>,
        ledger: &Ledger,
        turn: &mut Turn<'_>,
        seat: usize,
        goal: u64,
    ) -> Result<(), Error> {
        if self.given.end < ledger.settled() {
            self.given = ledger.settled()..ledger.settled();
        }
        let latest = ledger.settled().checked_sub(1).and_then(|tick| ledger.row(tick));
        let guess = latest.map_or(Inputs::default(), |row| row.inputs.map(|input| input.continued()));
        // Ticks that have been seen are not taken back for want of a smaller goal.
        let present = goal.max(self.given.end) - INPUT_DELAY_TICKS;
        loop {
            let (tick, has_ended) = (world.ticks(), (turn.has_ended)(world));
            self.measure(tick);
            while self.given.end < if has_ended { goal } else { goal.min(tick + INPUT_DELAY_TICKS + 1) } {
                self.inputs[(self.given.end % KEPT_INPUTS) as usize] = turn.input(world, seat)?;
                self.given = self.given.start.max((self.given.end + 1).saturating_sub(KEPT_INPUTS))..self.given.end + 1;
            }
            if has_ended || tick >= present {
                self.undone = None;
                return Ok(());
            } else if tick == ledger.confirmed {
                self.save(world)?;
            }
            let mut inputs = guess;
            inputs[seat] = self.input(tick).unwrap_or_default();
            (turn.tick)(world, &ledger.row(tick).map_or(inputs, |row| row.inputs))?;
        }
    }

    fn measure(&mut self, tick: u64) {
        if let Some(undone) = self.undone.take_if(|undone| tick >= undone.end) {
            let depth = undone.end - undone.start;
            (self.count, self.total_ticks, self.max_ticks) =
                (self.count + 1, self.total_ticks + depth, self.max_ticks.max(depth));
            self.cost = self.rolled_back.elapsed();
            self.times.add(self.cost);
        }
    }

    pub fn rollbacks(&self) -> Rollbacks {
        let mean_ticks = (self.count > 0).then(|| self.total_ticks as f64 / self.count as f64);
        Rollbacks { count: self.count, mean_ticks, max_ticks: self.max_ticks, ms: self.times.spread() }
    }
}
