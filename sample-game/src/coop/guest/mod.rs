//! A side that follows the host: a player, who predicts, or a spectator, who does not.

mod connection;
mod download;
mod prediction;
mod stepping;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use sample_rules::{Game, SEATS};
use sim_core::{Error, World};

use self::connection::Connection;
pub use self::connection::{fail_unanswered, fail_unsuited, say_why};
use self::download::Download;
use self::prediction::Prediction;
pub use self::prediction::Rollbacks;
use super::packet::{Cargo, Message, PAYLOAD_BYTES, Report, Stance};
use super::seating::seat_players;
use super::{LONGEST_PARTING, Side, Status, TICK, Turn};

/// A farewell gets no answer, so it is sent this many times.
const FAREWELLS: usize = 8;

pub struct Guest {
    pub joined_tick: u64,
    /// From its first frame until it was in the game.
    pub join_time: Option<Duration>,
    connection: Connection,
    download: Download,
    prediction: Prediction,
    /// Whether its confirmed world is the host's. It stands still while it is not.
    is_in_sync: bool,
    desync_tick: Option<u32>,
    /// When it last reported, and how many inputs it had given by then.
    reported: Option<(Instant, u64)>,
}

impl Guest {
    pub fn new(side: &mut Side, host: SocketAddr, world: &World<'_>) -> Result<Self, Error> {
        side.bulletin.say(format_args!("Waiting for player 0, the host, at {host}."));
        Ok(Self {
            joined_tick: 0,
            join_time: None,
            connection: Connection::new(host),
            download: Download::new(world)?,
            prediction: Prediction::new(world),
            is_in_sync: false,
            desync_tick: None,
            reported: None,
        })
    }

    pub fn advance(&mut self, side: &mut Side, world: &mut World<'_>, turn: &mut Turn<'_>) -> Result<(), Error> {
        if matches!(side.status, Status::Left | Status::Lost) {
            return self.play_alone(side, world, turn);
        }
        self.receive(side, world)?;
        let stance = if self.is_in_sync { self.step(side, world, turn)? } else { Stance::Idle };
        self.report(side, stance);
        self.watch_host(side, world, (turn.has_ended)(world))
    }

    /// Whether nothing in the world is predicted or in doubt.
    pub fn is_confirmed(&self, side: &Side, world: &World<'_>) -> bool {
        self.is_in_sync && side.ledger.confirmed == world.ticks()
    }

    /// Why the game stands still, if it does.
    pub fn hold_up(&self, side: &Side) -> Option<&'static str> {
        match side.status {
            Status::Waiting if self.connection.place.is_none() => Some("Waiting for the host"),
            Status::Waiting => Some("Getting the game from the host"),
            Status::Together if self.connection.is_stalled() => Some("Waiting for the host"),
            Status::Together if !self.is_in_sync => Some("Out of step: getting the game from the host"),
            Status::Together if side.ledger.settled() == 0 => Some("Waiting for the others to join"),
            _ => None,
        }
    }

    pub fn rollbacks(&self) -> Rollbacks {
        self.prediction.rollbacks()
    }

    pub fn adopt_journal(&mut self, side: &mut Side) {
        self.download.adopt_journal(side);
    }

    /// Goes back to the last confirmed tick. It stays for a repair that is due, and for what its replay lacks.
    pub fn part(&mut self, side: &mut Side, world: &mut World<'_>) -> Result<(), Error> {
        self.prediction.go_back(world, side.ledger.confirmed)?;
        let started = Instant::now();
        while side.status == Status::Together
            && (!self.is_in_sync
                || (side.recording.is_asked_for() && side.recording.is_possible() && side.ledger.has_gap()))
            && !(side.has_failed() || self.connection.is_lost(side) || started.elapsed() > LONGEST_PARTING)
        {
            self.receive(side, world)?;
            self.report(side, Stance::Idle);
            self.adopt_journal(side);
            side.tidy(world);
            std::thread::sleep(TICK / 4);
        }
        if matches!(side.status, Status::Waiting | Status::Together) {
            self.bid_farewell(side);
        }
        self.connection.part(side);
        Ok(())
    }

    fn seat(&self) -> Option<usize> {
        self.connection.place.filter(|&place| place < SEATS)
    }

    fn receive(&mut self, side: &mut Side, world: &mut World<'_>) -> Result<(), Error> {
        self.connection.receive(side, &mut self.download);
        if self.connection.place.is_none() {
            return Ok(());
        }
        if self.is_in_sync && !side.ledger.reaches(side.ledger.confirmed) {
            self.prediction.go_back(world, side.ledger.confirmed)?;
            self.is_in_sync = false;
        }
        if self.download.import(side, world, &mut self.prediction)? {
            self.note_import(side, world.ticks());
        }
        // A desync's replay is written first, and needs the journal.
        let needs_world = !self.is_in_sync && side.recording.desync.is_none();
        let needs_journal = side.ledger.has_gap() && side.recording.is_possible();
        self.download.want(side, needs_world.then_some(Cargo::World).or(needs_journal.then_some(Cargo::Journal)));
        Ok(())
    }

    fn note_import(&mut self, side: &mut Side, ticks: u64) {
        if side.status == Status::Together {
            side.bulletin.say(format_args!("The game is repaired from the host's, at tick {ticks}."));
        } else if ticks > 0 {
            side.bulletin.say(format_args!("Joined at tick {ticks}, as {}.", side.recording.name));
            self.joined_tick = ticks;
        }
        (side.status, side.ledger.confirmed, side.shared_ticks, self.is_in_sync) =
            (Status::Together, ticks, ticks, true);
    }

    fn report(&mut self, side: &Side, stance: Stance) {
        let given = self.prediction.given();
        let is_early = self.reported.is_some_and(|(then, told)| told == given && then.elapsed() < TICK);
        if is_early && stance != Stance::Leaving {
            return;
        }
        self.reported = Some((Instant::now(), given));
        let buffer = &mut [0; PAYLOAD_BYTES];
        let (first_input, inputs) = self.prediction.pack_inputs(self.connection.next_input, buffer);
        let report = Report {
            stamp: self.connection.stamp(),
            stance,
            has_window: side.is_window,
            settled: side.ledger.settled() as u32,
            desync_tick: self.desync_tick,
            finished_transfer: self.download.finished,
            first_input: first_input as u32,
            inputs,
        };
        self.connection.send(side, Message::Report(report));
        self.download.request().into_iter().for_each(|it| self.connection.send(side, Message::Request(it)));
    }

    fn bid_farewell(&mut self, side: &Side) {
        (0..FAREWELLS).for_each(|_| self.report(side, Stance::Leaving));
    }

    fn watch_host(&mut self, side: &mut Side, world: &mut World<'_>, has_ended: bool) -> Result<(), Error> {
        let (tick, host) = (side.ledger.confirmed, self.connection.host);
        let has_all = self.is_in_sync && self.connection.final_ticks == Some(tick) && self.download.request().is_none();
        let is_lost = self.connection.is_lost(side);
        if !(has_all || is_lost) || (has_ended && self.is_confirmed(side, world)) {
            return Ok(());
        } else if side.status == Status::Waiting {
            side.bulletin.fail(format_args!("the host at {host} went before it had sent the game"));
            return Ok(());
        }
        self.bid_farewell(side);
        self.prediction.go_back(world, tick)?;
        world.forget_future();
        side.ledger.end_at_confirmed();
        side.recording.desync = None;

        let sequel = if self.seat().is_some() { "Play goes on alone from" } else { "The game ends at" };
        let (name, seconds) = (format_args!("Player 0 at {host}, the host,"), side.patience().as_secs());
        if self.connection.final_ticks.is_some() {
            side.status = Status::Left;
            side.bulletin.say(format_args!("{name} has left. {sequel} tick {tick}."));
            side.bulletin.show(tick, "The host has left, so you play on alone");
        } else {
            side.status = Status::Lost;
            side.bulletin.warn(format_args!("{name} is disconnected: no input for {seconds} s. {sequel} tick {tick}"));
            side.bulletin.show(tick, "The host is disconnected, so you play on alone");
        }
        Ok(())
    }

    fn play_alone(&mut self, side: &mut Side, world: &mut World<'_>, turn: &mut Turn<'_>) -> Result<(), Error> {
        let Some(seat) = self.seat().filter(|_| !(turn.has_ended)(world)) else { return Ok(()) };
        let mut wanted = [None; SEATS];
        wanted[seat] = Some(turn.input(world, seat)?);
        side.settle(world, turn, seat_players(&Game::read(world)?, wanted))
    }
}
