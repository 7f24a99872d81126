//! Getting the host's world or its journal, and trusting neither.

use std::fmt::Display;
use std::time::Instant;

use sample_rules::{Course, Game};
use sim_core::particles::Pool;
use sim_core::{Error, World};

use super::prediction::Prediction;
use crate::coop::packet::{Cargo, Chunk, Request};
use crate::coop::transfer::Receiver;
use crate::coop::{PATIENCE, Side};

/// In a row.
const MOST_ATTEMPTS: u32 = 3;

pub struct Download {
    /// The number of the latest transfer that it has had whole, and used.
    pub finished: u32,
    receiver: Receiver,
    /// What is on its way.
    cargo: Option<Cargo>,
    /// How long the host has been heard from with no new chunk.
    stalled: Option<Instant>,
    failures: u32,
    spare: Vec<u8>,
    course: Course,
}

impl Download {
    /// The host sends the world unasked.
    pub fn new(world: &World<'_>) -> Result<Self, Error> {
        Ok(Self {
            finished: 0,
            receiver: Receiver::default(),
            cargo: Some(Cargo::World),
            stalled: None,
            failures: 0,
            spare: vec![0; world.capacities().max_snapshot_bytes()],
            course: Game::read(world)?.course,
        })
    }

    pub fn request(&self) -> Option<Request<'_>> {
        Some(Request { number: self.receiver.number(), cargo: self.cargo?, received: self.receiver.acknowledgement() })
    }

    /// Asks for it, unless something else is still on its way.
    pub fn want(&mut self, side: &Side, cargo: Option<Cargo>) {
        if self.cargo.is_none() && cargo.is_some() && !side.has_failed() {
            self.receiver.start_next();
            (self.cargo, self.stalled) = (cargo, None);
        }
    }

    pub fn accept(&mut self, side: &mut Side, chunk: Chunk<'_>) {
        match self.cargo.map(|_| self.receiver.accept(chunk)) {
            Some(Ok(true)) => self.stalled = None,
            Some(Err(fault)) => {
                side.link.bad_packets += 1;
                self.refuse(side, fault);
            }
            _ => {}
        }
    }

    /// A host that is silent is dealt with elsewhere. This is for one that speaks, and sends nothing of use.
    pub fn note_update(&mut self, side: &mut Side) {
        if self.cargo.is_some() && self.stalled.get_or_insert_with(Instant::now).elapsed() > 2 * PATIENCE {
            self.refuse(side, "it has stopped coming");
        }
    }

    /// Returns whether the world is now the host's. One that is refused is as it was.
    pub fn import(
        &mut self,
        side: &mut Side,
        world: &mut World<'_>,
        prediction: &mut Prediction,
    ) -> Result<bool, Error> {
        let whole = self.receiver.whole().filter(|_| self.cargo == Some(Cargo::World));
        // The rows may be behind it.
        let Some((offer, delta)) = whole.filter(|it| u64::from(it.0.ticks) <= side.ledger.settled()) else {
            return Ok(false);
        };
        prediction.save(world)?;
        let imported = world.import_delta(&side.opening, delta, &mut self.spare).and_then(|()| {
            let ticks = world.ticks();
            if ticks != u64::from(offer.ticks) || ticks < side.ledger.confirmed || !side.ledger.reaches(ticks) {
                return Err(Error::Malformed { what: "game", reason: "it is from another tick" });
            }
            sample_rules::validate(world, &self.course)
        });
        if let Err(cause) = imported {
            self.refuse(side, cause);
            return prediction.restore(world).map(|()| false);
        }
        world.particles.clear(Pool::Cosmetic);
        world.forget_future();
        self.succeed(side, offer.bytes);
        Ok(true)
    }

    /// It may allocate.
    pub fn adopt_journal(&mut self, side: &mut Side) {
        let Some((offer, journal)) = self.receiver.whole().filter(|_| self.cargo == Some(Cargo::Journal)) else {
            return;
        };
        side.ledger.adopt_journal(journal);
        if side.ledger.has_gap() {
            self.refuse(side, "it ends too soon");
        } else {
            self.succeed(side, offer.bytes);
        }
    }

    fn succeed(&mut self, side: &mut Side, bytes: u32) {
        (self.finished, self.cargo, self.failures) = (self.receiver.number(), None, 0);
        side.transfer_bytes += u64::from(bytes);
    }

    fn refuse(&mut self, side: &mut Side, cause: impl Display) {
        self.failures += 1;
        match (self.cargo.take(), self.failures < MOST_ATTEMPTS) {
            (Some(Cargo::World), true) => {
                side.bulletin.warn(format_args!("the host's game is refused, and asked for again: {cause}"));
            }
            (Some(Cargo::World), false) => {
                side.bulletin.fail(format_args!("the host's game is refused, {MOST_ATTEMPTS} times over: {cause}"));
            }
            (_, true) => {}
            (_, false) => {
                side.bulletin
                    .warn(format_args!("no replay can be written, since the host's journal is refused: {cause}"));
                side.recording.give_up("the host could not send the ticks from before this side joined");
                self.failures = 0;
            }
        }
    }
}
