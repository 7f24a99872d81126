//! Keeping in step: how far a guest runs in one tick's time, and checking what it has run against the host.

use std::ops::RangeInclusive;

use sample_rules::Game;
use sample_rules::controls::{JOIN, LEAVE};
use sim_core::{Error, World};

use super::Guest;
use super::prediction::INPUT_DELAY_TICKS;
use crate::coop::ledger::{Inputs, short_hash};
use crate::coop::packet::Stance;
use crate::coop::recording::Desync;
use crate::coop::{MOST_DESYNCS, MOST_LEAD_TICKS, Name, Side, Turn};

/// How far a guest may drift before it has to wait or hurry, which hides jitter.
const SLACK_TICKS: u64 = 5;
/// In one tick's time, so that catching up freezes no window.
const MOST_CONFIRMED_TICKS: u64 = 32;

/// One more, but within `bounds`.
fn next_within(ticks: u64, bounds: RangeInclusive<u64>) -> u64 {
    (ticks + 1).clamp(*bounds.start(), *bounds.end())
}

impl Guest {
    pub(super) fn step(
        &mut self,
        side: &mut Side,
        world: &mut World<'_>,
        turn: &mut Turn<'_>,
    ) -> Result<Stance, Error> {
        let (settled, is_final) = (side.ledger.settled(), self.connection.final_ticks.is_some());
        let Some(seat) = self.seat() else {
            self.confirm(side, world, turn, next_within(world.ticks(), settled.saturating_sub(SLACK_TICKS)..=settled))?;
            return Ok(Stance::InStep);
        };
        if self.prediction.is_rollback_due(world, &side.ledger, is_final || (turn.has_ended)(world)) {
            self.prediction.begin_rollback(world, side.ledger.confirmed)?;
            self.confirm(side, world, turn, settled)?;
            if !self.is_in_sync || side.ledger.confirmed < settled {
                return Ok(Stance::Idle);
            }
        }
        if self.is_confirmed(side, world) && (is_final || (turn.has_ended)(world)) {
            return Ok(Stance::Idle);
        }
        // An input has to reach the host before its tick, and the rows here are as old as the way back.
        let lead = (self.connection.round_trip_ticks() + 1).clamp(INPUT_DELAY_TICKS + 1, MOST_LEAD_TICKS - SLACK_TICKS);
        let goal = next_within(self.prediction.given(), settled + lead..=settled + lead + SLACK_TICKS);
        self.prediction.run_ahead(world, &side.ledger, turn, seat, goal)?;
        Ok(Stance::InStep)
    }

    /// Runs the host's rows toward `goal`, and stops after one that gives another hash.
    fn confirm(&mut self, side: &mut Side, world: &mut World<'_>, turn: &mut Turn<'_>, goal: u64) -> Result<(), Error> {
        for tick in side.ledger.confirmed..goal.min(side.ledger.confirmed + MOST_CONFIRMED_TICKS) {
            let Some(row) = side.ledger.row(tick).filter(|_| !(turn.has_ended)(world)) else { break };
            (turn.tick)(world, &row.inputs)?;
            (side.ledger.confirmed, side.shared_ticks) = (tick + 1, tick + 1);
            if short_hash(world) != row.hash {
                self.note_desync(side, tick, row.inputs);
                break;
            }
            side.recording.record(world, &row.inputs);
            self.note_seats(side, tick, &row.inputs);
        }
        let game = Game::read(world)?;
        if self.join_time.is_none() && self.seat().is_none_or(|seat| game.players[seat].is_present()) {
            self.join_time = side.started.map(|then| then.elapsed());
        }
        Ok(())
    }

    fn note_desync(&mut self, side: &mut Side, tick: u64, inputs: Inputs) {
        (self.is_in_sync, self.desync_tick, side.desyncs) = (false, Some(tick as u32), side.desyncs + 1);
        side.bulletin.warn(format_args!("desync: this game parted from the host's in tick {tick}"));
        if side.desyncs <= MOST_DESYNCS {
            side.recording.desync = Some(Desync::Found(inputs));
        } else {
            side.bulletin
                .fail(format_args!("desync: the game still parts from the host's after {MOST_DESYNCS} repairs"));
        }
    }

    fn note_seats(&self, side: &mut Side, tick: u64, inputs: &Inputs) {
        for (seat, input) in inputs.iter().enumerate().filter(|it| tick > 0 && Some(it.0) != self.seat()) {
            for (_, deed) in [(JOIN, "joined"), (LEAVE, "left")].into_iter().filter(|it| input.pressed(it.0)) {
                let name = Name(Some(seat));
                side.bulletin.say(format_args!("{name} has {deed} at tick {tick}."));
                side.bulletin.show(tick, format_args!("{name} has {deed}"));
            }
        }
    }
}
