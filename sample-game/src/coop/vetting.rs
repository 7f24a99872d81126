//! Which of the peer's messages may reach ggrs. It believes every length and frame number in them, and one that no
//! real game would send can make it allocate without bound, or panic.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ggrs::{Frame, NULL_FRAME};
use sample_rules::SEATS;
use serde::Deserialize;

use super::INPUT_DELAY_TICKS;
use super::timeline::{WINDOW_TICKS, Words};

/// How far a side's inputs can be ahead of the last that it has of the other's, since it then waits.
const MOST_LEAD: Frame = (WINDOW_TICKS + INPUT_DELAY_TICKS + 1) as Frame;
/// In one message. Those that are not yet acknowledged span two leads at most.
const MOST_INPUTS: usize = 4 * MOST_LEAD as usize;
/// An input, after its length.
const RECORD_BYTES: usize = size_of::<u16>() + size_of::<Words>();
/// ggrs keeps each hash that it cannot compare, and has forgotten its own by this age.
const OLDEST_HASH_TICKS: Frame = 256;
/// ggrs multiplies it in 32 bits.
const LONGEST_ROUND_TRIP: Duration = Duration::from_secs(600);

/// ggrs's `Message` after its header, as postcard writes it. Its own fields are private.
#[derive(Deserialize)]
#[expect(dead_code, reason = "some fields are only passed over")]
enum Body<'a> {
    SyncRequest(u32),
    SyncReply(u32),
    Input(#[serde(borrow)] Inputs<'a>),
    InputAck(Frame),
    QualityReport { frame_advantage: i16, ping: u128 },
    QualityReply { pong: u128 },
    ChecksumReport { checksum: u128, frame: Frame },
    KeepAlive,
}

#[derive(Deserialize)]
struct Inputs<'a> {
    /// The length of the next field, which is a `Vec` there.
    seats: usize,
    /// Whether each is disconnected, and its last frame.
    statuses: [(bool, Frame); SEATS],
    disconnect_requested: bool,
    start_frame: Frame,
    ack_frame: Frame,
    run_lengths: &'a [u8],
}

pub struct Vetting {
    /// The frame of this side's latest input.
    last_sent: Frame,
}

impl Vetting {
    pub fn new() -> Self {
        Self { last_sent: NULL_FRAME }
    }

    pub fn note_sent(&mut self, message: &[u8]) {
        if let Some(Body::Input(inputs)) = body(message) {
            self.last_sent = self.last_sent.max(inputs.last_frame().unwrap_or(NULL_FRAME));
        }
    }

    /// It does not allocate.
    pub fn admits(&self, message: &[u8]) -> bool {
        body(message).is_some_and(|body| match body {
            Body::Input(inputs) => {
                // A peer leaves by a farewell, never by ggrs's own disconnection.
                let is_connected = !inputs.disconnect_requested && inputs.statuses.iter().all(|status| !status.0);
                inputs.seats == SEATS
                    && is_connected
                    && (NULL_FRAME..=self.last_sent).contains(&inputs.ack_frame)
                    && inputs.last_frame().is_some_and(|last| last - MOST_LEAD <= inputs.ack_frame)
            }
            Body::QualityReply { pong } => {
                let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
                pong >= now.saturating_sub(LONGEST_ROUND_TRIP).as_millis()
            }
            Body::ChecksumReport { frame, .. } => {
                (self.last_sent - OLDEST_HASH_TICKS..=self.last_sent).contains(&frame)
            }
            _ => true,
        })
    }
}

fn body(message: &[u8]) -> Option<Body<'_>> {
    postcard::from_bytes::<(u16, Body<'_>)>(message).ok().map(|(_magic, body)| body)
}

impl Inputs<'_> {
    /// None unless it holds whole inputs, and not too many.
    fn last_frame(&self) -> Option<Frame> {
        let mut buffer = [0; MOST_INPUTS * RECORD_BYTES];
        let (records, rest) = expand(self.run_lengths, &mut buffer)?.as_chunks::<RECORD_BYTES>();
        let is_whole = rest.is_empty() && records.iter().all(|it| it[..2] == (size_of::<Words>() as u16).to_le_bytes());
        self.start_frame.checked_add(records.len() as Frame - 1).filter(|_| is_whole && self.start_frame >= 0)
    }
}

/// The `bitfield-rle` crate's code, which that crate cannot even measure without panicking on a cut. Each run starts
/// with a varint: `length << 1` before literal bytes, and `length << 2 | 1` for zeroes or `| 3` for ones.
fn expand<'a>(mut code: &[u8], buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let mut filled = 0;
    while !code.is_empty() {
        let header: u16;
        (header, code) = postcard::take_from_bytes(code).ok()?;
        let length = usize::from(header >> (1 + (header & 1)));
        let run = buffer.get_mut(filled..filled + length)?;
        match header & 3 {
            1 => run.fill(0),
            3 => run.fill(u8::MAX),
            _ => run.copy_from_slice(code.split_off(..length)?),
        }
        filled += length;
    }
    Some(&buffer[..filled])
}
