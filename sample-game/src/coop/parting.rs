//! How playing together ends: by agreement, with a peer who leaves or vanishes, or in a desync.

use std::time::{Duration, Instant};

use ggrs::GgrsEvent;
use sim_core::World;

use super::link::Farewell;
use super::{Coop, EASING_TICKS, HEADLESS_WAIT, OPENING_PATIENCE, OPENING_TICKS, PATIENCE, REPEAT, Status};
use crate::{say, warn};

/// A packet that gets no answer is sent this many times.
const LAST_WORDS: u32 = 8;

impl Coop {
    pub(super) fn watch_peer(&mut self, world: &World<'_>, has_ended: bool) {
        let mut has_timed_out = self.progressed.is_some_and(|then| then.elapsed() > self.patience());
        for event in self.session.events() {
            match event {
                GgrsEvent::DesyncDetected { .. } => self.status = Status::Desynced,
                GgrsEvent::WaitRecommendation { skip_frames } => self.easing = skip_frames * EASING_TICKS,
                GgrsEvent::Disconnected { .. } => has_timed_out = true,
                _ => {}
            }
        }
        self.check_farewell();
        if self.status != Status::Together || self.is_over(world, has_ended) {
            return;
        }
        let link = self.link.borrow();
        if link.farewell.is_some_and(|it| it.ticks <= self.confirmed_ticks || has_timed_out) {
            self.status = Status::Left;
        } else if has_timed_out {
            self.status = Status::Lost;
        } else {
            return;
        }
        self.news_tick = world.ticks();
        (0..LAST_WORDS).for_each(|_| link.bid_farewell(self.farewell()));
    }

    fn patience(&self) -> Duration {
        if self.confirmed_ticks < OPENING_TICKS { OPENING_PATIENCE } else { PATIENCE }
    }

    /// Tells the terminal if the peer has gone. Printing allocates, so this is for between frames.
    pub fn announce(&mut self) {
        let (seat, peer, seconds) = (1 - self.seat, self.link.borrow().peer, self.patience().as_secs());
        let alone = format_args!("Play goes on alone from tick {}", self.news_tick);
        match (std::mem::replace(&mut self.announced, self.status), self.status) {
            (before, now) if before == now => {}
            (_, Status::Left) => say(format_args!("Player {seat} at {peer} has left. {alone}.")),
            (_, Status::Lost) => {
                warn(format_args!("player {seat} at {peer} is disconnected: no input for {seconds} s. {alone}"));
            }
            _ => {}
        }
    }

    fn check_farewell(&mut self) {
        let is_sound =
            |it: Farewell| it.has_seen_desync == 0 && self.timeline.agrees(self.confirmed_ticks, it.ticks, it.hash);
        if !self.link.borrow().farewell.is_none_or(is_sound) {
            self.status = Status::Desynced;
        }
    }

    fn farewell(&self) -> Farewell {
        let (ticks, has_seen_desync) = (self.confirmed_ticks, (self.status == Status::Desynced).into());
        Farewell { ticks, hash: self.timeline.hash(ticks), has_seen_desync }
    }

    /// Goes back to the last confirmed tick, and stays until the peer has all that it needs. It fails if there was no
    /// game; a desync is left in the status.
    pub fn finish(&mut self, world: &mut World<'_>) -> Result<(), crate::Error> {
        self.announce();
        let (peer, seat) = (self.link.borrow().peer, 1 - self.seat);
        match self.status {
            Status::Waiting | Status::Left | Status::Lost => Ok(()),
            Status::Unanswered => {
                let (seconds, strays) = (HEADLESS_WAIT.as_secs(), self.link.borrow().bad_packets);
                let hint = if strays > 0 { ", though packets came from another address" } else { "" };
                let cure = "A game that has begun cannot be joined, and each side's --peer must be the address that \
                            the other's packets come from";
                Err(format!("no answer from player {seat} at {peer} in {seconds} s{hint}. {cure}").into())
            }
            Status::Refused => {
                let link = self.link.borrow();
                // So that the peer can say why, too.
                (0..LAST_WORDS).for_each(|_| (link.greet(), std::thread::sleep(REPEAT)).1);
                let objection = link.theirs.map(|theirs| link.ours.objection(&theirs)).unwrap_or_default();
                Err(format!("the peer at {peer} is refused: {objection}").into())
            }
            Status::Together | Status::Desynced => {
                self.part();
                // Or a last picture would say that it is waiting.
                self.progressed = None;
                Ok(self.timeline.go_back(world, self.confirmed_ticks)?)
            }
        }
    }

    fn part(&mut self) {
        let started = Instant::now();
        while self.link.borrow().farewell.is_none() && started.elapsed() < PATIENCE {
            self.link.borrow().bid_farewell(self.farewell());
            std::thread::sleep(REPEAT);
            self.poll();
        }
        self.check_farewell();
        (0..LAST_WORDS).for_each(|_| self.link.borrow().bid_farewell(self.farewell()));
    }
}
