//! Sending many bytes over a link that loses, doubles and reorders packets. Neither end reads a clock or allocates.
//!
//! The sender goes round and round the chunks that are not acknowledged, so a lost one costs a lap and no timeout. Each
//! acknowledgement is a bit for every chunk, so any one of them says it all.

use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use super::packet::{Chunk, Offer, PAYLOAD_BYTES};

pub const CHUNK_BYTES: usize = PAYLOAD_BYTES;
/// As many as one acknowledgement has bits.
const MOST_CHUNKS: usize = 8 * PAYLOAD_BYTES;
pub const MOST_BYTES: usize = MOST_CHUNKS * CHUNK_BYTES;

/// How many chunks may go before any is acknowledged, and so all that a peer that has vanished can cost.
pub const MOST_CREDIT: usize = 256;
/// For each chunk that arrives, and for each acknowledgement. A link that loses over half is sent to ever more slowly.
const EARNED_CREDIT: usize = 2;
/// A sender gives up after this many times its chunks, and [`SPARE_CHUNKS`].
pub const MOST_LAPS: usize = 8;
pub const SPARE_CHUNKS: usize = 1024;

/// A megabyte a second.
const CHUNK_TIME: Duration = Duration::from_millis(1);
/// At once, after a slow frame. A usual socket's buffer holds them.
const MOST_BURST: u32 = 64;
/// Waiting for this many spaces out the laps of a short transfer.
const LEAST_BURST: u32 = 8;

/// The rate that all of a host's transfers share.
pub struct Throttle {
    /// The time up to here is used or lost.
    pub spent: Instant,
}

impl Throttle {
    /// How many chunks may go now.
    pub fn take(&mut self, now: Instant) -> usize {
        let owed = (now - self.spent).min(CHUNK_TIME * MOST_BURST);
        let chunks = (owed.as_nanos() / CHUNK_TIME.as_nanos()) as u32;
        if chunks < LEAST_BURST {
            return 0;
        }
        self.spent = now - (owed - CHUNK_TIME * chunks);
        chunks as usize
    }
}

struct Bitmap([u8; MOST_CHUNKS / 8]);

impl Bitmap {
    const EMPTY: Self = Self([0; _]);

    fn has(&self, index: usize) -> bool {
        self.0[index / 8] >> (index % 8) & 1 == 1
    }

    /// Returns whether it is new.
    fn insert(&mut self, index: usize) -> bool {
        let is_new = !self.has(index);
        self.0[index / 8] |= 1 << (index % 8);
        is_new
    }
}

impl Offer {
    /// Even an empty transfer has one.
    fn chunks(&self) -> usize {
        (self.bytes as usize).div_ceil(CHUNK_BYTES).max(1)
    }

    fn span(&self, index: usize) -> std::ops::Range<usize> {
        index * CHUNK_BYTES..((index + 1) * CHUNK_BYTES).min(self.bytes as usize)
    }
}

pub struct Sender {
    offer: Offer,
    acknowledged: Bitmap,
    cursor: usize,
    credit: usize,
    allowance: usize,
}

impl Sender {
    /// Panics if it is of more than [`MOST_BYTES`].
    pub fn new(offer: Offer) -> Self {
        assert!(offer.bytes as usize <= MOST_BYTES);
        let allowance = MOST_LAPS * offer.chunks() + SPARE_CHUNKS;
        Self { offer, acknowledged: Bitmap::EMPTY, cursor: 0, credit: MOST_CREDIT, allowance }
    }

    pub fn acknowledge(&mut self, received: &[u8]) {
        let indices = 0..self.offer.chunks().min(8 * received.len());
        let arrived = indices.filter(|index| received[index / 8] >> (index % 8) & 1 == 1);
        let new = arrived.filter(|&index| self.acknowledged.insert(index)).count();
        self.credit = MOST_CREDIT.min(self.credit + EARNED_CREDIT * (new + 1));
    }

    /// Sends up to `most` chunks of `cargo`, none of them twice, and returns how many.
    pub fn send(&mut self, cargo: &[u8], most: usize, mut post: impl FnMut(Chunk<'_>)) -> usize {
        let (offer, first, mut sent) = (self.offer, self.cursor, 0);
        let lap = (first..offer.chunks()).chain(0..first).filter(|&index| !self.acknowledged.has(index));
        for index in lap.take(most.min(self.credit).min(self.allowance)) {
            post(Chunk { offer, index: index as u32, bytes: &cargo[offer.span(index)] });
            (self.cursor, sent) = (index + 1, sent + 1);
        }
        (self.credit, self.allowance) = (self.credit - sent, self.allowance - sent);
        sent
    }
}

/// Why a chunk is not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    TooLarge { bytes: u32 },
    Misfit,
}

impl Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge { bytes } => write!(out, "it has {bytes} bytes, and a transfer may have {MOST_BYTES}"),
            Self::Misfit => write!(out, "its pieces do not fit together"),
        }
    }
}

pub struct Receiver {
    buffer: Vec<u8>,
    number: u32,
    offer: Option<Offer>,
    received: Bitmap,
    count: usize,
}

impl Default for Receiver {
    /// For transfer number 1.
    fn default() -> Self {
        Self { buffer: vec![0; MOST_BYTES], number: 1, offer: None, received: Bitmap::EMPTY, count: 0 }
    }
}

impl Receiver {
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Forgets this transfer, whole or not.
    pub fn start_next(&mut self) {
        (self.number, self.offer, self.received, self.count) = (self.number + 1, None, Bitmap::EMPTY, 0);
    }

    /// Returns whether the chunk is new. One of another transfer is not.
    pub fn accept(&mut self, Chunk { offer, index, bytes }: Chunk<'_>) -> Result<bool, Fault> {
        let index = index as usize;
        if offer.number != self.number {
            return Ok(false);
        } else if offer.bytes as usize > MOST_BYTES {
            return Err(Fault::TooLarge { bytes: offer.bytes });
        } else if self.offer.is_some_and(|it| it != offer)
            || index >= offer.chunks()
            || bytes.len() != offer.span(index).len()
        {
            return Err(Fault::Misfit);
        }
        let is_new = self.received.insert(index);
        if is_new {
            self.buffer[offer.span(index)].copy_from_slice(bytes);
            (self.offer, self.count) = (Some(offer), self.count + 1);
        }
        Ok(is_new)
    }

    pub fn acknowledgement(&self) -> &[u8] {
        &self.received.0[..self.offer.map_or(0, |offer| offer.chunks().div_ceil(8))]
    }

    /// Once every chunk has come.
    pub fn whole(&self) -> Option<(Offer, &[u8])> {
        self.offer.filter(|offer| offer.chunks() == self.count).map(|it| (it, &self.buffer[..it.bytes as usize]))
    }
}
