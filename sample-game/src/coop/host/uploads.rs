//! Serving the guests' transfers, within one rate for them all.

use std::time::{Duration, Instant};

use sim_core::World;

use super::Members;
use crate::coop::packet::{Cargo, Message, Offer, Request};
use crate::coop::transfer::{self, Sender, Throttle};
use crate::coop::{PLACES, Side, TICK};

/// Between one guest's exports, so that no guest can keep the host busy with them.
const EXPORT_INTERVAL: Duration = Duration::from_millis(250);

/// The latest transfer that a guest has asked for.
pub struct Upload {
    number: u32,
    cargo: Cargo,
    sender: Option<Sender>,
    is_finished: bool,
    not_before: Instant,
}

impl Upload {
    /// Every guest starts with this one, which saves it a round trip.
    pub fn of_world() -> Self {
        Self { number: 1, cargo: Cargo::World, sender: None, is_finished: false, not_before: Instant::now() }
    }

    pub fn hear(&mut self, request: &Request<'_>) {
        if request.number > self.number {
            (self.number, self.cargo, self.sender, self.is_finished) = (request.number, request.cargo, None, false);
        } else if let Some(sender) = self.sender.as_mut().filter(|_| request.number == self.number) {
            sender.acknowledge(request.received);
        }
    }

    pub fn finish(&mut self, number: u32) {
        self.is_finished |= number >= self.number;
    }

    /// Lets a frame end first, so that the replay of a desync is written before its repair.
    pub fn defer(&mut self) {
        self.not_before = self.not_before.max(Instant::now() + TICK);
    }
}

pub struct Uploads {
    /// By place. The system gives each its pages only as it is used.
    deltas: [Vec<u8>; PLACES],
    throttle: Throttle,
    /// The place that is served first, which goes round.
    turn: usize,
}

impl Uploads {
    pub fn new(world: &World<'_>) -> Self {
        let bytes = world.capacities().max_export_bytes().min(transfer::MOST_BYTES);
        let deltas = std::array::from_fn(|place| vec![0; if place > 0 { bytes } else { 0 }]);
        Self { deltas, throttle: Throttle { spent: Instant::now() }, turn: 0 }
    }

    pub fn serve(&mut self, side: &mut Side, members: &mut Members, world: &World<'_>) {
        let now = Instant::now();
        let mut budget = self.throttle.take(now);
        if budget == 0 {
            return;
        }
        self.turn = (self.turn + 1) % PLACES;
        for place in (self.turn..PLACES).chain(0..self.turn) {
            let Some(member) = members[place].as_mut().filter(|it| it.is_here() && !it.upload.is_finished) else {
                continue;
            };
            let (upload, delta) = (&mut member.upload, &mut self.deltas[place]);
            if upload.sender.is_none() && now >= upload.not_before {
                side.ledger.update_journal();
                // What is too large goes as nothing, which the guest refuses.
                let bytes = match upload.cargo {
                    Cargo::World => world.export_delta(&side.opening, delta).ok(),
                    Cargo::Journal => Some(side.ledger.journal().len()).filter(|&it| it <= transfer::MOST_BYTES),
                };
                let (ticks, bytes) = (side.ledger.confirmed as u32, bytes.unwrap_or(0) as u32);
                upload.sender = Some(Sender::new(Offer { number: upload.number, ticks, bytes }));
                upload.not_before = now + EXPORT_INTERVAL;
                side.transfer_bytes += u64::from(bytes);
            }
            let cargo = if upload.cargo == Cargo::World { delta } else { side.ledger.journal() };
            if let Some(sender) = &mut upload.sender {
                budget -=
                    sender.send(cargo, budget, |it| side.link.send(member.address, member.token, Message::Chunk(it)));
            }
        }
    }
}
