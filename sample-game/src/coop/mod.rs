//! Up to four players and four spectators, on as many machines. Each runs the whole game.
//!
//! The host settles each tick's inputs, and sends them to its guests with its hash. A guest that plays runs ahead of
//! that, so that its own inputs reach the host in time: it predicts the others', and rolls back as the real ones come.
//! A guest that joins, or whose hash differs, is sent the host's world as a delta against the opening.

mod bulletin;
pub mod greeting;
mod guest;
mod host;
pub mod ledger;
mod link;
pub mod packet;
pub mod packing;
mod recording;
mod seating;
pub mod transfer;

use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use sample_rules::controls::JUMP;
use sample_rules::{Game, SEATS, TICKS_A_SECOND};
use serde::Serialize;
use sim_core::input::Input;
use sim_core::{Error, World};

use self::bulletin::Bulletin;
use self::greeting::{HOST, SPECTATOR};
use self::guest::Guest;
pub use self::guest::Rollbacks;
use self::host::Host;
use self::ledger::{Inputs, Ledger, Row, short_hash};
pub use self::link::Link;
use self::recording::Recording;
use crate::rewind::Tick;
use crate::{Arguments, Stage, both};

const SPECTATORS: usize = 4;
/// The seats, and then the spectators.
pub const PLACES: usize = SEATS + SPECTATORS;

const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICKS_A_SECOND as u64);
/// How far a guest's inputs may be ahead of the host: enough for half a second there and back.
const MOST_LEAD_TICKS: u64 = 40;
/// With no packet for this long, the other side is lost.
const PATIENCE: Duration = Duration::from_secs(5);
/// A driver may compile its shaders in the first frames, so up to this tick every side is given that much longer.
const OPENING_TICKS: u64 = 30;
const OPENING_PATIENCE: Duration = Duration::from_secs(25);
/// How long a side with no window waits for the other to start.
const HEADLESS_WAIT: Duration = Duration::from_secs(30);
/// The longest that a side stays after its game, to send or to get what is still needed.
const LONGEST_PARTING: Duration = Duration::from_secs(15);
/// Greetings are sent again this often.
const REPEAT: Duration = Duration::from_millis(40);
/// A game that goes wrong more often than this is not worth repairing again, nor the room for its replays.
const MOST_DESYNCS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Waiting,
    /// A host that nobody has joined yet.
    Alone,
    Together,
    /// How the host went, or its last guest.
    Left,
    Lost,
}

/// What a side is called, by its place if it has one yet.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Name(Option<usize>);

impl Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(seat @ ..SEATS) => write!(out, "Player {seat}"),
            Some(place) => write!(out, "Spectator {}", place - SEATS + 1),
            None => write!(out, "Guest"),
        }
    }
}

/// What a host and a guest both have.
struct Side {
    status: Status,
    link: Link,
    ledger: Ledger,
    recording: Recording,
    bulletin: Bulletin,
    /// The export of the world before its first tick, which every side can make.
    opening: Vec<u8>,
    is_window: bool,
    /// When its first frame began.
    started: Option<Instant>,
    /// The last tick that was final while it had company.
    shared_ticks: u64,
    desyncs: u32,
    transfer_bytes: u64,
}

enum Role {
    Host(Box<Host>),
    Guest(Box<Guest>),
}

pub struct Coop {
    side: Side,
    role: Role,
    /// What the person has done that no tick has had yet.
    person: Input,
    /// The seat that a spectator looks from.
    watched: usize,
}

/// What a seat does in the next tick, given what the person does.
pub type Drive<'a> = dyn FnMut(&mut World<'_>, usize, Input) -> Result<Input, Error> + 'a;

/// The game, as it is lent for one tick's time.
struct Turn<'a> {
    has_ended: &'a dyn Fn(&World<'_>) -> bool,
    drive: &'a mut Drive<'a>,
    tick: &'a mut Tick<'a>,
    person: &'a mut Input,
}

/// The report's `coop`.
#[derive(Serialize)]
pub struct Summary {
    pub player: Option<usize>,
    pub peer: Status,
    pub confirmed_ticks: u64,
    pub joined_tick: u64,
    pub join_ms: Option<f64>,
    pub desyncs: u32,
    pub transfer_bytes: u64,
    pub bad_packets: u64,
    pub rollbacks: Rollbacks,
}

impl Turn<'_> {
    fn input(&mut self, world: &mut World<'_>, seat: usize) -> Result<Input, Error> {
        let person = *self.person;
        *self.person = person.continued();
        (self.drive)(world, seat, person)
    }
}

impl Side {
    /// Runs a tick whose inputs this side decides.
    fn settle(&mut self, world: &mut World<'_>, turn: &mut Turn<'_>, inputs: Inputs) -> Result<(), Error> {
        (turn.tick)(world, &inputs)?;
        self.ledger.push(Row { inputs, hash: short_hash(world) });
        self.ledger.confirmed = world.ticks();
        self.recording.record(world, &inputs);
        Ok(())
    }

    fn is_opening(&self) -> bool {
        self.ledger.settled() < OPENING_TICKS
    }

    fn patience(&self) -> Duration {
        if self.is_opening() { OPENING_PATIENCE } else { PATIENCE }
    }

    fn has_waited_in_vain(&self) -> bool {
        !self.is_window && self.started.is_some_and(|then| then.elapsed() > HEADLESS_WAIT)
    }

    fn has_failed(&self) -> bool {
        self.bulletin.failure().is_some()
    }

    /// What every side does between frames.
    fn tidy(&mut self, world: &World<'_>) {
        self.bulletin.print();
        self.ledger.reserve_journal();
        self.ledger.update_journal();
        self.recording.follow(world, &self.ledger);
    }
}

impl Coop {
    pub fn new(link: Link, stage: &mut Stage, arguments: &Arguments, is_window: bool) -> Result<Self, crate::Error> {
        let wish = link.ours.wish;
        let recording = Recording::new(stage, arguments, Name(Some(wish as usize).filter(|&seat| seat < SEATS)))?;
        let world = stage.world();
        let mut opening = vec![0; world.capacities().max_export_bytes()];
        let length = world.export(&mut opening)?;
        opening.truncate(length);
        opening.shrink_to_fit();
        let mut side = Side {
            status: Status::Waiting,
            link,
            ledger: Ledger::default(),
            recording,
            bulletin: Bulletin::new(),
            opening,
            is_window,
            started: None,
            shared_ticks: 0,
            desyncs: 0,
            transfer_bytes: 0,
        };
        let role = match side.link.peer.filter(|_| wish != HOST) {
            Some(host) => Role::Guest(Box::new(Guest::new(&mut side, host, &world)?)),
            None => Role::Host(Box::new(Host::new(&mut side, arguments.wait_for, &world))),
        };
        side.bulletin.print();
        Ok(Self { side, role, person: Input::default(), watched: 0 })
    }

    /// Spends one tick's time: on the network, and on as many ticks as keep this side in step, which may be none.
    pub fn advance(
        &mut self,
        world: &mut World<'_>,
        person: Input,
        has_ended: &dyn Fn(&World<'_>) -> bool,
        drive: &mut Drive<'_>,
        tick: &mut Tick<'_>,
    ) -> Result<(), Error> {
        self.side.started.get_or_insert_with(Instant::now);
        self.person =
            if self.side.status == Status::Waiting { person } else { seating::with_missed(person, self.person) };
        let turn = &mut Turn { has_ended, drive, tick, person: &mut self.person };
        match &mut self.role {
            _ if self.side.has_failed() => {}
            Role::Host(host) => host.advance(&mut self.side, world, turn)?,
            Role::Guest(guest) => guest.advance(&mut self.side, world, turn)?,
        }
        self.watched = Game::read(world)?.taken_seat(self.watched + usize::from(person.pressed(JUMP)));
        Ok(())
    }

    /// All that may allocate: printing, and keeping the replays.
    pub fn between_frames(&mut self, world: &World<'_>) {
        if let Role::Guest(guest) = &mut self.role {
            guest.adopt_journal(&mut self.side);
        }
        self.side.tidy(world);
    }

    /// An end counts only once no rollback or repair can undo it. So all sides stop at the same tick.
    pub fn is_over(&self, world: &World<'_>, has_ended: bool) -> bool {
        match (&self.role, self.side.status) {
            _ if self.side.has_failed() => true,
            (_, Status::Waiting) => false,
            (Role::Host(_), _) => has_ended,
            (Role::Guest(guest), Status::Together) => has_ended && guest.is_confirmed(&self.side, world),
            (Role::Guest(_), _) => has_ended || self.is_spectator(),
        }
    }

    /// Whether others play on or may join, whatever this side does.
    pub fn is_shared(&self) -> bool {
        matches!(self.role, Role::Host(_)) || !matches!(self.side.status, Status::Left | Status::Lost)
    }

    pub fn is_spectator(&self) -> bool {
        self.side.link.ours.wish == SPECTATOR
    }

    /// Whether the world is a game that is worth a save and a replay, and not the opening of one that failed to start.
    pub fn has_game(&self) -> bool {
        self.side.status != Status::Waiting || !self.side.has_failed()
    }

    fn own_seat(&self) -> Option<usize> {
        self.side.recording.name.0.filter(|&place| place < SEATS)
    }

    /// Whose eyes the game is seen through.
    pub fn seat(&self) -> usize {
        self.own_seat().unwrap_or(self.watched)
    }

    /// How many ticks the game had run when this side first had it.
    pub fn joined_tick(&self) -> u64 {
        if let Role::Guest(guest) = &self.role { guest.joined_tick } else { 0 }
    }

    /// What the player should be told, if anything.
    pub fn news(&self, world: &World<'_>) -> Option<impl Display> {
        let hold_up = match &self.role {
            Role::Host(host) => host.hold_up(&self.side),
            Role::Guest(guest) => guest.hold_up(&self.side),
        };
        hold_up.or(self.side.bulletin.headline(world.ticks()))
    }

    /// Goes back to the last confirmed tick, stays until the others have all that they need, and writes the replays.
    pub fn finish(&mut self, world: &mut World<'_>) -> Result<(), crate::Error> {
        let parted = match &mut self.role {
            Role::Host(host) => {
                host.part(&mut self.side, world);
                Ok(())
            }
            Role::Guest(guest) => guest.part(&mut self.side, world),
        };
        self.between_frames(world);
        let recorded = if self.has_game() { self.side.recording.finish(world, &self.side.ledger) } else { Ok(()) };
        let failure = self.side.bulletin.failure().map_or(Ok(()), |cause| Err(cause.to_owned().into()));
        both(both(failure, parted.map_err(Into::into)), recorded)
    }

    pub fn summary(&self) -> Summary {
        let (Side { status, shared_ticks, desyncs, transfer_bytes, .. }, guest) =
            (&self.side, if let Role::Guest(guest) = &self.role { Some(guest) } else { None });
        Summary {
            player: self.own_seat(),
            peer: *status,
            confirmed_ticks: *shared_ticks,
            joined_tick: self.joined_tick(),
            join_ms: guest.and_then(|it| it.join_time).map(|time| time.as_secs_f64() * 1e3),
            desyncs: *desyncs,
            transfer_bytes: *transfer_bytes,
            bad_packets: self.side.link.bad_packets,
            rollbacks: guest.map(|it| it.rollbacks()).unwrap_or_default(),
        }
    }
}
