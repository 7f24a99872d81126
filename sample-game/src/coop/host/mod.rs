//! The side that decides. It never predicts, so its world is always one that it can send.

mod admission;
mod listening;
mod member;
mod queue;
mod uploads;

use std::time::{Duration, Instant};

use sample_rules::{Game, SEATS};
use sim_core::{Error, World};

use self::admission::Admission;
use self::member::{Member, Presence};
use self::uploads::Uploads;
use super::seating::seat_players;
use super::{HEADLESS_WAIT, LONGEST_PARTING, PLACES, Side, Status, TICK, Turn};

/// How long the game stands still for a player's input. After that it goes on, until they are in time again.
const GRACE: Duration = Duration::from_millis(300);
/// How much lost time a host with no window makes up.
const CATCH_UP: Duration = Duration::from_millis(50);

/// By place. The first is the host's own, and stays empty.
type Members = [Option<Member>; PLACES];

pub struct Host {
    members: Members,
    admission: Admission,
    uploads: Uploads,
    /// How many guests the game starts with.
    quorum: usize,
    /// With no window, when the next tick is due.
    due: Instant,
    stalled: Option<Instant>,
    has_ended: bool,
    is_leaving: bool,
    /// The replays of desyncs that it has written have the ticks before this.
    reported_ticks: u64,
}

impl Host {
    pub fn new(side: &mut Side, wait_for: Option<u8>, world: &World<'_>) -> Self {
        let (quorum, address) = (wait_for.map_or(side.link.peer.is_some().into(), usize::from), side.link.address);
        match (side.link.peer, quorum) {
            (Some(peer), _) => side.bulletin.say(format_args!("Waiting for the other player at {peer}.")),
            (_, 0) => side.bulletin.say(format_args!("Hosting at {address}.")),
            _ => side.bulletin.say(format_args!("Hosting at {address}, and waiting for {quorum} to join.")),
        }
        Self {
            members: Members::default(),
            admission: Admission::default(),
            uploads: Uploads::new(world),
            quorum,
            due: Instant::now(),
            stalled: None,
            has_ended: false,
            is_leaving: false,
            reported_ticks: 0,
        }
    }

    pub fn advance(&mut self, side: &mut Side, world: &mut World<'_>, turn: &mut Turn<'_>) -> Result<(), Error> {
        self.has_ended = (turn.has_ended)(world);
        self.receive(side);
        if side.status == Status::Waiting {
            self.wait(side);
        }
        if side.status != Status::Waiting && !self.has_ended && self.is_due(side) {
            self.tick(side, world, turn)?;
        }
        self.send(side, world);
        Ok(())
    }

    /// Why the game stands still, if it does.
    pub fn hold_up(&self, side: &Side) -> Option<&'static str> {
        match side.status {
            Status::Waiting => Some("Waiting for the others to join"),
            _ => self.stalled.filter(|then| then.elapsed() > 2 * GRACE).map(|_| "Waiting for a player"),
        }
    }

    /// Tells the guests where the game ends, and stays until each has gone.
    pub fn part(&mut self, side: &mut Side, world: &World<'_>) {
        (self.has_ended, self.is_leaving) = (true, true);
        let started = Instant::now();
        self.admission.part(side);
        self.stalled = None;
        // One that was only held up will find out how the game ended.
        let lost = self.members.iter_mut().flatten().filter(|member| member.presence == Presence::Lost);
        lost.for_each(|member| member.update(side, true));
        while self.present().next().is_some() && started.elapsed() < LONGEST_PARTING {
            self.receive(side);
            self.send(side, world);
            side.tidy(world);
            std::thread::sleep(TICK / 4);
        }
    }

    fn present(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().flatten().filter(|member| member.presence == Presence::Here)
    }

    fn company(&self) -> usize {
        self.present().filter(|member| member.has_joined).count()
    }

    fn wait(&mut self, side: &mut Side) {
        self.admission.call_peer(side);
        // The only guest may have come and gone already, if it was given no ticks to play.
        let has_arrived = |it: &&Member| it.has_joined && (it.is_here() || side.link.peer.is_some());
        let (arrived, seconds) = (self.members.iter().flatten().filter(has_arrived).count(), HEADLESS_WAIT.as_secs());
        if arrived >= self.quorum {
            side.status = match arrived {
                0 => Status::Alone,
                _ if self.company() == 0 && !self.has_ended => Status::Left,
                _ => Status::Together,
            };
        } else if side.has_waited_in_vain() {
            match side.link.peer {
                Some(peer) => super::guest::fail_unanswered(side, peer),
                None => side.bulletin.fail(format_args!("only {arrived} of {} joined in {seconds} s", self.quorum)),
            }
        }
    }

    fn is_due(&mut self, side: &Side) -> bool {
        let (now, tick) = (Instant::now(), side.ledger.settled());
        // A window keeps real time by itself. Without one, there is no need to if nobody watches or can still come.
        let may_hurry = side.link.peer.is_some() && self.present().any(|it| it.is_awaited && !it.has_window);
        if !side.is_window && !may_hurry && now < self.due {
            return false;
        }
        let is_late = |member: &Member| member.is_awaited && member.inputs.next() <= tick;
        let grace = if side.is_opening() { side.patience() } else { GRACE };
        if self.present().any(is_late) && now - *self.stalled.get_or_insert(now) < grace {
            return false;
        }
        self.members.iter_mut().flatten().filter(|it| is_late(it)).for_each(|it| it.is_awaited = false);
        (self.stalled, self.due) = (None, self.due.clamp(now.checked_sub(CATCH_UP).unwrap_or(now), now) + TICK);
        true
    }

    fn tick(&mut self, side: &mut Side, world: &mut World<'_>, turn: &mut Turn<'_>) -> Result<(), Error> {
        let mut wanted: [_; SEATS] = std::array::from_fn(|seat| {
            self.members[seat].as_mut().filter(|member| member.is_here())?.inputs.take(world.ticks())
        });
        wanted[0] = Some(turn.input(world, 0)?);
        side.settle(world, turn, seat_players(&Game::read(world)?, wanted))?;
        if side.status == Status::Together {
            side.shared_ticks = world.ticks();
        }
        Ok(())
    }

    fn send(&mut self, side: &mut Side, world: &World<'_>) {
        self.members.iter_mut().flatten().filter(|it| it.is_here()).for_each(|it| it.update(side, self.is_leaving));
        self.uploads.serve(side, &mut self.members, world);
    }
}
