//! What crosses the network. A packet is its kind, its body, and an XXH3 of those. That is seeded with the guest's
//! token, except in a greeting, so that no damaged or stale packet is read.

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::greeting::Greeting;

/// No path has to split one of this length. A longer one is cut off, and so fails its check.
pub const MOST_BYTES: usize = 1200;
/// What a message may carry beside its own fields.
pub const PAYLOAD_BYTES: usize = 1024;
const SEAL_BYTES: usize = size_of::<u64>();

const GREETING: u8 = b'H';
const MESSAGE: u8 = b'G';

/// In postcard. Ticks are 32 bits, which last two years and cannot overflow a sum in 64.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Message<'a> {
    Report(#[serde(borrow)] Report<'a>),
    Request(#[serde(borrow)] Request<'a>),
    Update(#[serde(borrow)] Update<'a>),
    Chunk(#[serde(borrow)] Chunk<'a>),
}

/// From a guest, in each tick.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Report<'a> {
    /// By the guest's clock, in microseconds.
    pub stamp: u64,
    pub stance: Stance,
    /// Whether someone watches, so that the game has to keep real time.
    pub has_window: bool,
    /// It has every row before this one.
    pub settled: u32,
    /// The latest tick in which its game parted from the host's.
    pub desync_tick: Option<u32>,
    /// The number of the latest transfer that it needs no more of.
    pub finished_transfer: u32,
    pub first_input: u32,
    /// Packed: all that the host has not acknowledged.
    pub inputs: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stance {
    InStep,
    /// It is joining, being repaired, catching up or at its end, so it is not worth waiting for.
    Idle,
    Leaving,
}

/// From a guest: asks for a transfer, and acknowledges what has come of it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Request<'a> {
    pub number: u32,
    pub cargo: Cargo,
    /// A bit for each chunk.
    pub received: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cargo {
    /// A delta against the opening.
    World,
    /// Every tick's inputs, from the first.
    Journal,
}

/// From the host, in each tick.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Update<'a> {
    /// The guest's seat, or a higher number for a spectator.
    pub place: u8,
    /// The first tick whose row the guest is sent.
    pub admitted_tick: u32,
    /// The stamp of the guest's latest report.
    pub echo: u64,
    /// The host needs no input for an earlier tick.
    pub next_input: u32,
    /// How many ticks the game has, once the host is leaving.
    pub final_ticks: Option<u32>,
    pub first_row: u32,
    /// Packed: those that the guest has not acknowledged.
    pub rows: &'a [u8],
}

/// From the host: one piece of a transfer.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Chunk<'a> {
    pub offer: Offer,
    pub index: u32,
    pub bytes: &'a [u8],
}

/// What a whole transfer is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub number: u32,
    /// How many the host had run as it began.
    pub ticks: u32,
    pub bytes: u32,
}

pub enum Packet<'a> {
    Greeting(Greeting),
    Message(Message<'a>),
}

impl<'a> Packet<'a> {
    /// Without a `token`, only a greeting can be read.
    pub fn open(packet: &'a [u8], token: Option<u64>) -> Option<Self> {
        let (sealed, seal) = packet.split_last_chunk::<SEAL_BYTES>()?;
        let is_sealed_by = |seed| XxHash3_64::oneshot_with_seed(seed, sealed).to_le_bytes() == *seal;
        match sealed.split_first()? {
            (&GREETING, body) if is_sealed_by(0) => Greeting::read(body).map(Self::Greeting),
            (&MESSAGE, body) if is_sealed_by(token?) => postcard::from_bytes(body).ok().map(Self::Message),
            _ => None,
        }
    }

    pub fn seal<'b>(&self, token: u64, buffer: &'b mut [u8; MOST_BYTES]) -> &'b [u8] {
        let body = &mut buffer[1..MOST_BYTES - SEAL_BYTES];
        let (kind, seed, length) = match self {
            Self::Greeting(greeting) => {
                body[..size_of::<Greeting>()].copy_from_slice(bytemuck::bytes_of(greeting));
                (GREETING, 0, size_of::<Greeting>())
            }
            Self::Message(message) => {
                (MESSAGE, token, postcard::to_slice(message, body).expect("a payload leaves room for the rest").len())
            }
        };
        buffer[0] = kind;
        let (sealed, seal) = buffer[..1 + length + SEAL_BYTES].split_at_mut(1 + length);
        seal.copy_from_slice(&XxHash3_64::oneshot_with_seed(seed, sealed).to_le_bytes());
        &buffer[..1 + length + SEAL_BYTES]
    }
}
