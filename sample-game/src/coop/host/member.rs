//! One guest, as the host knows it.

use std::net::SocketAddr;
use std::time::Instant;

use sample_rules::SEATS;
use sim_core::input::Input;

use super::GRACE;
use super::queue::InputQueue;
use super::uploads::Upload;
use crate::coop::packet::{Message, PAYLOAD_BYTES, Report, Stance, Update};
use crate::coop::seating::changes_seats;
use crate::coop::{MOST_LEAD_TICKS, Side, TICK, packing};

/// Of rows, in one tick, for a guest that has some to catch up on.
const MOST_PACKETS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Here,
    /// It is taken back if it speaks again while its place is free.
    Lost,
    Left,
}

pub struct Member {
    pub place: usize,
    pub address: SocketAddr,
    pub token: u64,
    pub presence: Presence,
    pub heard: Instant,
    /// Whether it has ever had the game.
    pub has_joined: bool,
    /// Whether the game waits for its inputs.
    pub is_awaited: bool,
    pub has_window: bool,
    pub desync_tick: Option<u32>,
    pub inputs: InputQueue,
    pub upload: Upload,
    admitted_tick: u64,
    /// Of its latest report.
    stamp: u64,
    /// It has every row before this one.
    acknowledged: u64,
    /// When it was last sent an update, and how many ticks were settled then.
    told: Option<(Instant, u64)>,
}

impl Member {
    pub fn new(place: usize, address: SocketAddr, token: u64, tick: u64) -> Self {
        Self {
            place,
            address,
            token,
            presence: Presence::Here,
            heard: Instant::now(),
            has_joined: false,
            is_awaited: false,
            has_window: false,
            desync_tick: None,
            inputs: InputQueue::default(),
            upload: Upload::of_world(),
            admitted_tick: tick,
            stamp: 0,
            acknowledged: tick,
            told: None,
        }
    }

    pub fn is_here(&self) -> bool {
        self.presence == Presence::Here
    }

    /// Whether a real game might have sent it.
    pub fn could_send(&self, side: &Side, report: &Report<'_>) -> bool {
        let (tick, mut inputs) = (side.ledger.settled(), (u64::from(report.first_input)..).zip(inputs_of(report)));
        side.ledger.reaches(report.settled.into())
            && report.desync_tick.is_none_or(|wrong| wrong < report.settled)
            && inputs.all(|(at, input)| self.place < SEATS && at < tick + MOST_LEAD_TICKS && !changes_seats(&input))
    }

    /// Each report says all that the earlier ones did.
    pub fn is_news(&self, report: &Report<'_>) -> bool {
        report.stamp > self.stamp
    }

    pub fn hear(&mut self, side: &Side, report: &Report<'_>) {
        let tick = side.ledger.settled();
        (self.stamp, self.heard, self.presence) = (report.stamp, Instant::now(), Presence::Here);
        (self.acknowledged, self.desync_tick) = (report.settled.into(), self.desync_tick.max(report.desync_tick));
        // The first that it can finish is the world.
        (self.has_joined, self.has_window) = (self.has_joined || report.finished_transfer > 0, report.has_window);
        self.upload.finish(report.finished_transfer);
        (u64::from(report.first_input)..).zip(inputs_of(report)).for_each(|(at, it)| self.inputs.offer(at, it, tick));
        self.is_awaited = report.stance == Stance::InStep && (self.is_awaited || self.inputs.next() > tick);
    }

    /// Sends every row that it has not acknowledged, so a lost packet costs one tick and no round trip.
    pub fn update(&mut self, side: &Side, is_leaving: bool) {
        let (settled, is_silent) = (side.ledger.settled(), self.heard.elapsed() > GRACE);
        // The socket of one that is held up would fill, and then lose the later updates.
        let is_early = |(then, ticks): (Instant, u64)| match is_silent {
            true => then.elapsed() < GRACE,
            false => then.elapsed() < TICK && ticks == settled,
        };
        if self.told.is_some_and(is_early) {
            return;
        }
        self.told = Some((Instant::now(), settled));
        let (mut first, buffer) = (self.acknowledged, &mut [0; PAYLOAD_BYTES]);
        for _ in 0..MOST_PACKETS {
            let (rows, count) = packing::pack_all((first..).map_while(|tick| side.ledger.row(tick)), buffer);
            let update = Update {
                place: self.place as u8,
                admitted_tick: self.admitted_tick as u32,
                echo: self.stamp,
                next_input: self.inputs.next() as u32,
                final_ticks: is_leaving.then_some(settled as u32),
                first_row: first as u32,
                rows,
            };
            side.link.send(self.address, self.token, Message::Update(update));
            first += count;
            if count == 0 || first == settled {
                break;
            }
        }
    }
}

fn inputs_of(report: &Report<'_>) -> impl Iterator<Item = Input> {
    packing::unpack_all(report.inputs)
}
