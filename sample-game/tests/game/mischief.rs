//! What a relay does beyond delaying, losing and doubling packets.

use sample_game::coop::ledger::Row;
use sample_game::coop::packet::{Chunk, Message, Offer, PAYLOAD_BYTES, Report, Update};
use sample_game::coop::packing::{pack_all, unpack_all};
use sample_game::coop::transfer::CHUNK_BYTES;
use sample_rules::controls::{JOIN, LEAVE};
use sim_core::Random;
use sim_core::input::Input;

pub enum Mischief {
    None,
    /// Adds damaged copies, and whole ones from another address.
    Junk,
    /// Adds what a faulty peer might send: packets that pass their check, and make no sense.
    Nonsense,
    /// Flips a bit of the hash in each row.
    WrongHashes,
    /// Flips a bit in each transfer up to this number, and mends the packet's check.
    DamagedTransfers(u32),
    OversizedTransfers,
    /// Passes only the start of each.
    StalledTransfers,
    /// Sends this in the place of each.
    OtherTransfer(Vec<u8>),
}

impl Mischief {
    /// The packets to send in the place of a message, unless that passes as it is.
    pub fn forge(&self, real: Message<'_>, seal: &dyn Fn(Message<'_>) -> Vec<u8>) -> Option<Vec<Vec<u8>>> {
        let chunk = |chunk: Chunk<'_>| Some(vec![seal(Message::Chunk(chunk))]);
        match (self, real) {
            (Self::Nonsense, Message::Report(it)) => Some([vec![seal(real)], nonsense_to_host(it, seal)].concat()),
            (Self::Nonsense, Message::Update(it)) => Some([vec![seal(real)], nonsense_to_guest(it, seal)].concat()),
            (Self::WrongHashes, Message::Update(it)) => {
                let rows = unpack_all(it.rows).map(|row: Row| Row { hash: row.hash ^ 1, ..row });
                Some(vec![seal(Message::Update(Update { rows: pack_all(rows, &mut [0; PAYLOAD_BYTES]).0, ..it }))])
            }
            (Self::DamagedTransfers(last), Message::Chunk(it)) if it.offer.number <= *last && it.index == 1 => {
                let mut bytes = it.bytes.to_vec();
                bytes[0] ^= 4;
                chunk(Chunk { bytes: &bytes, ..it })
            }
            (Self::OversizedTransfers, Message::Chunk(it)) => {
                chunk(Chunk { offer: Offer { bytes: u32::MAX, ..it.offer }, ..it })
            }
            (Self::StalledTransfers, Message::Chunk(it)) if it.index > 0 => Some(Vec::new()),
            (Self::OtherTransfer(bytes), Message::Chunk(it)) => {
                let offer = Offer { bytes: bytes.len() as u32, ..it.offer };
                let pieces = (0..).zip(bytes.chunks(CHUNK_BYTES));
                Some(pieces.map(|(index, bytes)| seal(Message::Chunk(Chunk { offer, index, bytes }))).collect())
            }
            _ => None,
        }
    }

    pub fn junk(&self, packet: &[u8], random: &mut Random) -> Option<Vec<u8>> {
        let (mut junk, at) = (packet.to_vec(), random.below(packet.len() as u32) as usize);
        match random.below(15) {
            _ if !matches!(self, Self::Junk) => return None,
            0 => junk.truncate(at),
            1 => junk[at] ^= 1 << random.below(8),
            2 => junk.resize([2049, 9000, 16_000][at % 3], 0xFF),
            3 => junk.clear(),
            4 => junk.iter_mut().skip(1).for_each(|byte| *byte = random.bits() as u8),
            _ => return None,
        }
        Some(junk)
    }
}

/// Each has the latest of stamps, so one that was believed would shut out every real report after it.
fn nonsense_to_host(real: Report<'_>, seal: &dyn Fn(Message<'_>) -> Vec<u8>) -> Vec<Vec<u8>> {
    let real = Report { stamp: u64::MAX, ..real };
    let pressing = |button| pack_all([Input::default().with_tap(button)].into_iter(), &mut [0; 99]).0.to_vec();
    let (join, leave) = (pressing(JOIN), pressing(LEAVE));
    let reports = [
        Report { settled: u32::MAX, ..real },
        Report { desync_tick: Some(u32::MAX), ..real },
        Report { first_input: u32::MAX, inputs: &[0], ..real },
        Report { first_input: real.settled, inputs: &[0; 1000], ..real },
        Report { inputs: &join, ..real },
        Report { inputs: &leave, ..real },
    ];
    let offer = Offer { number: 1, ticks: 0, bytes: 0 };
    let backward = Message::Chunk(Chunk { offer, index: 0, bytes: &[] });
    reports.map(Message::Report).into_iter().chain([backward]).map(seal).collect()
}

fn nonsense_to_guest(real: Update<'_>, seal: &dyn Fn(Message<'_>) -> Vec<u8>) -> Vec<Vec<u8>> {
    let updates = [
        Update { place: 0, ..real },
        Update { place: u8::MAX, ..real },
        Update { echo: u64::MAX, ..real },
        Update { first_row: u32::MAX, rows: &[0; 1000], ..real },
        Update { rows: &[1, 200, 0, 0], ..real },
    ];
    updates.map(Message::Update).map(seal).into()
}
