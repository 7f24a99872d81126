//! The ticks that the host has settled: the latest as rows, to send and to run, and all of them as a journal.

use bytemuck::{Pod, Zeroable};
use sample_rules::SEATS;
use sim_core::World;
use sim_core::input::Input;

use super::packing;

/// Half a minute. A guest that falls further behind needs the world again.
const ROWS: u64 = 2048;
/// Twenty minutes or more, so that few games ever need it to grow.
const JOURNAL_BYTES: usize = 1 << 22;

pub type Inputs = [Input; SEATS];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    pub inputs: Inputs,
    /// Of the host's world after the tick.
    pub hash: u32,
}

/// Half of it misses one desync in four thousand million, and then only for a tick.
pub fn short_hash(world: &World<'_>) -> u32 {
    world.hash() as u32
}

pub struct Ledger {
    /// This side's game is final up to here. It is never beyond [`settled`](Self::settled).
    pub confirmed: u64,
    /// By tick, round and round.
    rows: Vec<Row>,
    kept: std::ops::Range<u64>,
    /// The inputs of every tick from the first, packed.
    journal: Vec<u8>,
    journal_ticks: u64,
    last_entry: Inputs,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            confirmed: 0,
            rows: vec![Row::zeroed(); ROWS as usize],
            kept: 0..0,
            journal: Vec::with_capacity(JOURNAL_BYTES),
            journal_ticks: 0,
            last_entry: Inputs::default(),
        }
    }
}

impl Ledger {
    /// For a guest, which is sent no row from before it was admitted.
    pub fn start_at(&mut self, tick: u64) {
        self.kept = tick..tick;
    }

    /// How many ticks are known to have rows.
    pub fn settled(&self) -> u64 {
        self.kept.end
    }

    /// Whether the game can go on from this many ticks.
    pub fn reaches(&self, ticks: u64) -> bool {
        (self.kept.start..=self.kept.end).contains(&ticks)
    }

    pub fn row(&self, tick: u64) -> Option<Row> {
        self.kept.contains(&tick).then(|| self.rows[(tick % ROWS) as usize])
    }

    pub fn push(&mut self, row: Row) {
        self.rows[(self.kept.end % ROWS) as usize] = row;
        self.kept = self.kept.start.max((self.kept.end + 1).saturating_sub(ROWS))..self.kept.end + 1;
    }

    /// Drops the rows that have not been run, for a guest that goes on alone.
    pub fn end_at_confirmed(&mut self) {
        self.kept = self.kept.start.min(self.confirmed)..self.confirmed;
    }

    pub fn journal(&self) -> &[u8] {
        &self.journal
    }

    /// Whether the journal lacks ticks that only the host has.
    pub fn has_gap(&self) -> bool {
        self.journal_ticks < self.kept.start.min(self.confirmed)
    }

    /// Adds the confirmed rows to the journal, as far as it has room.
    pub fn update_journal(&mut self) {
        while let Some(row) = self.row(self.journal_ticks).filter(|_| self.journal_ticks < self.confirmed)
            && self.journal.capacity() - self.journal.len() >= packing::most_bytes::<Inputs>()
        {
            self.enter(row.inputs);
        }
    }

    /// It may allocate, and so is for between frames.
    pub fn reserve_journal(&mut self) {
        self.journal.reserve(ROWS as usize * packing::most_bytes::<Inputs>());
    }

    /// Fills the gap from the host's journal. It may allocate.
    pub fn adopt_journal(&mut self, journal: &[u8]) {
        let entries = packing::unpack_all(journal).take(self.confirmed as usize);
        entries.skip(self.journal_ticks as usize).for_each(|inputs| self.enter(inputs));
    }

    fn enter(&mut self, inputs: Inputs) {
        let mut entry = [0; packing::most_bytes::<Inputs>()];
        let length = packing::pack(&self.last_entry, &inputs, &mut entry).expect("no entry is longer");
        self.journal.extend_from_slice(&entry[..length]);
        (self.last_entry, self.journal_ticks) = (inputs, self.journal_ticks + 1);
    }
}
