//! Two players on two machines. Each runs the whole game, and only inputs and hashes cross the network. ggrs predicts
//! the peer's inputs, and asks for a rollback when it was wrong.

mod greeting;
mod link;
mod parting;
mod timeline;
mod vetting;

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::rc::Rc;
use std::time::{Duration, Instant};

use alloc_guard::{Library, foreign};
use ggrs::{DesyncDetection, P2PSession, PlayerType, SessionBuilder, SessionState};
use sample_rules::controls::{BLAST, JUMP, LEAVE, RESPAWN, RESTART};
use sample_rules::{SEATS, TICKS_A_SECOND};
use serde::Serialize;
use sim_core::input::Input;
use sim_core::{Error, World};

pub use self::greeting::Greeting;
pub use self::link::Link;
use self::link::Socket;
pub use self::timeline::Rollbacks;
use self::timeline::{Terms, Timeline, WINDOW_TICKS};
use crate::rewind::Tick;
use crate::say;

/// Each input acts this much later, which gives it a head start and makes rollbacks that much shallower.
const INPUT_DELAY_TICKS: usize = 2;
const HASH_INTERVAL_TICKS: u32 = 4;
/// A side that is ahead of the other waits for one tick in this many, which is hard to notice.
const EASING_TICKS: u32 = 6;
/// With no new input for this long, the peer is lost.
const PATIENCE: Duration = Duration::from_secs(5);
/// A driver may compile its shaders in the first frames, so up to this tick the peer is given that much longer.
const OPENING_TICKS: u64 = 30;
const OPENING_PATIENCE: Duration = Duration::from_secs(25);
/// How long a side with no window waits for the other to start.
const HEADLESS_WAIT: Duration = Duration::from_secs(30);
/// Greetings and farewells are sent again this often.
const REPEAT: Duration = Duration::from_millis(40);
const NEWS_TICKS: u64 = 6 * TICKS_A_SECOND as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Waiting,
    Together,
    /// After these two, play goes on alone.
    Left,
    Lost,
    /// These three end the game.
    Unanswered,
    Refused,
    Desynced,
}

pub struct Coop {
    pub status: Status,
    seat: usize,
    link: Rc<RefCell<Link>>,
    session: P2PSession<Terms>,
    timeline: Timeline,
    waits_for_ever: bool,
    /// The ticks that have run with both players' real inputs.
    confirmed_ticks: u64,
    /// When those last grew, or when the wait began.
    progressed: Option<Instant>,
    greeted: Option<Instant>,
    /// The frame that has been given its input. ggrs ignores any other that it is offered while it waits.
    offered: Option<ggrs::Frame>,
    /// What the person did meanwhile.
    missed: Input,
    /// Counts down while this side eases off.
    easing: u32,
    /// When the status last changed.
    news_tick: u64,
    /// The last status that the terminal was told of.
    announced: Status,
}

/// The report's `coop`.
#[derive(Serialize)]
pub struct Summary {
    pub player: usize,
    pub peer: Status,
    pub confirmed_ticks: u64,
    pub bad_packets: u64,
    pub rollbacks: Rollbacks,
}

/// What this side does in the next tick, given what the person does.
pub type Drive<'a> = dyn FnMut(&mut World<'_>, Input) -> Result<Input, Error> + 'a;

impl Coop {
    pub fn new(link: Link, world: &World<'_>, waits_for_ever: bool) -> Result<Self, String> {
        let timeline = Timeline::new(world)?;
        say(format_args!("Waiting for player {} at {}.", 1 - link.ours.seat, link.peer));
        let (seat, link) = (link.ours.seat as usize, Rc::new(RefCell::new(link)));
        // Never by ggrs's own timeout: a peer that has gone is dealt with here, with no rollback.
        let session = SessionBuilder::new()
            .with_disconnect_timeout(Duration::from_secs(1 << 24))
            .with_max_prediction_window(WINDOW_TICKS)
            .with_input_delay(INPUT_DELAY_TICKS)
            .with_desync_detection_mode(DesyncDetection::On { interval: HASH_INTERVAL_TICKS })
            .add_player(PlayerType::Local, seat)
            .and_then(|builder| builder.add_player(PlayerType::Remote(()), 1 - seat))
            .and_then(|builder| builder.start_p2p_session(Socket(link.clone())));
        Ok(Self {
            status: Status::Waiting,
            session: session.map_err(|cause| format!("cannot start the session: {cause}"))?,
            timeline,
            seat,
            link,
            waits_for_ever,
            confirmed_ticks: 0,
            progressed: None,
            greeted: None,
            offered: None,
            missed: Input::default(),
            easing: 0,
            news_tick: 0,
            announced: Status::Waiting,
        })
    }

    /// Spends one tick's time: waiting, or on a rollback if one is due and then a new tick.
    pub fn advance(
        &mut self,
        world: &mut World<'_>,
        person: Input,
        has_ended: &dyn Fn(&World<'_>) -> bool,
        drive: &mut Drive<'_>,
        tick: &mut Tick<'_>,
    ) -> Result<(), Error> {
        match self.status {
            Status::Waiting => self.wait(),
            Status::Together if self.is_over(world, has_ended(world)) => self.poll(),
            Status::Together => {
                self.play(world, person, has_ended, drive, tick)?;
                self.watch_peer(world, has_ended(world));
            }
            Status::Left | Status::Lost if !has_ended(world) => {
                let mut inputs = [Input::default().with_tap(LEAVE); SEATS];
                inputs[self.seat] = drive(world, person)?;
                tick(world, &inputs)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// An end counts only once no rollback can undo it. So both sides stop at the same tick.
    pub fn is_over(&self, world: &World<'_>, has_ended: bool) -> bool {
        match self.status {
            Status::Waiting => false,
            Status::Together => has_ended && self.confirmed_ticks == world.ticks(),
            Status::Left | Status::Lost => has_ended,
            Status::Unanswered | Status::Refused | Status::Desynced => true,
        }
    }

    fn poll(&mut self) {
        foreign(Library::Ggrs, || self.session.poll_remote_clients());
    }

    fn wait(&mut self) {
        let waited = self.progressed.get_or_insert_with(Instant::now).elapsed();
        if self.greeted.is_none_or(|then| then.elapsed() >= REPEAT) {
            self.link.borrow().greet();
            self.greeted = Some(Instant::now());
        }
        self.poll();
        let mut link = self.link.borrow_mut();
        if link.theirs.is_some_and(|theirs| !link.ours.suits(&theirs)) {
            (self.status, link.is_settled) = (Status::Refused, true);
        } else if self.session.current_state() == SessionState::Running {
            (self.status, link.is_settled, self.progressed) = (Status::Together, true, Some(Instant::now()));
        } else if waited > HEADLESS_WAIT && !self.waits_for_ever {
            self.status = Status::Unanswered;
        }
    }

    fn play(
        &mut self,
        world: &mut World<'_>,
        person: Input,
        has_ended: &dyn Fn(&World<'_>) -> bool,
        drive: &mut Drive<'_>,
        tick: &mut Tick<'_>,
    ) -> Result<(), Error> {
        let taps = [JUMP, BLAST, RESPAWN, RESTART].into_iter().filter(|&button| self.missed.pressed(button));
        self.missed = taps.fold(person, Input::with_tap);
        self.easing = self.easing.saturating_sub(1);
        if self.easing % EASING_TICKS == 1 {
            return Ok(());
        }
        let frame = Some(self.session.current_frame());
        let is_wanted = std::mem::replace(&mut self.offered, frame) != frame;
        let input = is_wanted.then(|| drive(world, std::mem::take(&mut self.missed))).transpose()?;
        let requests = foreign(Library::Ggrs, || {
            input.map_or(Ok(()), |input| self.session.add_local_input(self.seat, bytemuck::cast(input)))?;
            self.session.advance_frame()
        });
        let requests = requests.or(Err(Error::Unsupported { reason: "ggrs refused to advance a running session" }))?;
        self.timeline.serve(requests, world, has_ended, tick)?;
        let confirmed_ticks = world.ticks().min((self.session.confirmed_frame() + 1) as u64);
        if confirmed_ticks > std::mem::replace(&mut self.confirmed_ticks, confirmed_ticks) {
            self.progressed = Some(Instant::now());
        }
        Ok(())
    }

    /// What the player should be told, if anything.
    pub fn news(&self, world: &World<'_>) -> Option<impl Display + use<>> {
        let (seat, peer) = (1 - self.seat, self.link.borrow().peer);
        let is_stalled = self.progressed.is_some_and(|then| then.elapsed() > PATIENCE / 8);
        let outcome = match self.status {
            Status::Waiting => None,
            Status::Together if is_stalled => None,
            Status::Left if world.ticks() < self.news_tick + NEWS_TICKS => Some("has left"),
            Status::Lost if world.ticks() < self.news_tick + NEWS_TICKS => Some("is disconnected"),
            _ => return None,
        };
        Some(fmt::from_fn(move |out| match outcome {
            None => write!(out, "Waiting for player {seat} at {peer}"),
            Some(outcome) => write!(out, "Player {seat} {outcome}, so you play on alone"),
        }))
    }

    pub fn summary(&self) -> Summary {
        let (bad_packets, rollbacks) = (self.link.borrow().bad_packets, self.timeline.rollbacks());
        Summary { player: self.seat, peer: self.status, confirmed_ticks: self.confirmed_ticks, bad_packets, rollbacks }
    }
}
