//! A guest's line to the host: being admitted, what has been heard since, and how long the way is.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use sample_rules::SEATS;

use super::download::Download;
use crate::coop::greeting::{ANY_SEAT, Greeting, SPECTATOR};
use crate::coop::link::MOST_PACKETS;
use crate::coop::packet::{MOST_BYTES, Message, Packet, Update};
use crate::coop::{HEADLESS_WAIT, Name, PATIENCE, PLACES, REPEAT, Side, TICK, packing};

/// A second's worth. The host needs part of that to see that a seat's holder has gone.
const MOST_REFUSALS: u32 = 25;
/// A greeting that gets no answer is sent this many times.
const LAST_GREETINGS: u32 = 8;
/// The weight of each round trip in the estimate.
const SMOOTHING: f64 = 1.0 / 16.0;

pub struct Connection {
    pub host: SocketAddr,
    /// Once it is admitted.
    pub place: Option<usize>,
    /// The host needs no input for an earlier tick.
    pub next_input: u64,
    pub final_ticks: Option<u64>,
    token: Option<u64>,
    refusals: u32,
    has_refused_host: bool,
    greeted: Option<Instant>,
    heard: Option<Instant>,
    /// As of the last poll, so that a long frame on this side is not blamed on the host.
    silence: Duration,
    epoch: Instant,
    echo: u64,
    /// Its mean and its mean deviation, in seconds, as TCP keeps them.
    round_trip: Option<[f64; 2]>,
}

pub fn fail_unsuited(side: &mut Side, peer: SocketAddr, theirs: Greeting) {
    side.bulletin.fail(format_args!("the peer at {peer} is refused: {}", side.link.ours.objection(theirs)));
}

/// Greets a peer that is refused, so that it can name the difference too.
pub fn say_why(side: &Side, peer: SocketAddr) {
    for _ in 0..LAST_GREETINGS {
        side.link.greet(peer, side.link.ours);
        std::thread::sleep(REPEAT);
    }
}

pub fn fail_unanswered(side: &mut Side, peer: SocketAddr) {
    let hint = if side.link.bad_packets > 0 { ", though packets came from another address" } else { "" };
    let cure = "--peer must be the address that the other side's packets come from";
    side.bulletin.fail(format_args!("no answer from {peer} in {} s{hint}. {cure}", HEADLESS_WAIT.as_secs()));
}

impl Connection {
    pub fn new(host: SocketAddr) -> Self {
        Self {
            host,
            place: None,
            next_input: 0,
            final_ticks: None,
            token: None,
            refusals: 0,
            has_refused_host: false,
            greeted: None,
            heard: None,
            silence: Duration::ZERO,
            epoch: Instant::now(),
            echo: 0,
            round_trip: None,
        }
    }

    pub fn stamp(&self) -> u64 {
        self.epoch.elapsed().as_micros() as u64
    }

    /// Long enough for nearly every packet.
    pub fn round_trip_ticks(&self) -> u64 {
        self.round_trip.map_or(0, |[mean, deviation]| ((mean + 2.0 * deviation) / TICK.as_secs_f64()).ceil() as u64)
    }

    pub fn is_stalled(&self) -> bool {
        self.silence > PATIENCE / 8
    }

    pub fn is_lost(&self, side: &Side) -> bool {
        self.silence > side.patience()
    }

    /// Nothing is sent until it is admitted.
    pub fn send(&self, side: &Side, message: Message<'_>) {
        self.place.and(self.token).into_iter().for_each(|token| side.link.send(self.host, token, message));
    }

    pub fn part(&mut self, side: &Side) {
        // Or a last picture would say that it is waiting.
        self.silence = Duration::ZERO;
        if self.has_refused_host {
            say_why(side, self.host);
        }
    }

    pub fn receive(&mut self, side: &mut Side, download: &mut Download) {
        let buffer = &mut [0; MOST_BYTES];
        for _ in 0..MOST_PACKETS {
            let Some((packet, _)) = side.link.receive(buffer) else { break };
            match Packet::open(packet, self.token) {
                Some(Packet::Greeting(_)) if self.place.is_some() => {}
                Some(Packet::Greeting(theirs)) => self.hear_greeting(side, theirs),
                Some(Packet::Message(Message::Update(update))) if self.could_come(side, &update) => {
                    self.hear_update(side, &update);
                    download.note_update(side);
                }
                Some(Packet::Message(Message::Chunk(chunk))) => download.accept(side, chunk),
                // The host may still be sending to an earlier run at this address.
                None if self.place.is_none() => {}
                _ => side.link.bad_packets += 1,
            }
        }
        self.silence = self.heard.map_or(Duration::ZERO, |then| then.elapsed());
        if self.place.is_none() {
            self.call(side);
        }
    }

    fn call(&mut self, side: &mut Side) {
        if side.has_waited_in_vain() {
            fail_unanswered(side, self.host);
        } else if self.greeted.is_none_or(|then| then.elapsed() >= REPEAT) {
            let mut greeting = side.link.ours;
            greeting.token = self.token.unwrap_or(0);
            side.link.greet(self.host, greeting);
            self.greeted = Some(Instant::now());
        }
    }

    fn hear_greeting(&mut self, side: &mut Side, theirs: Greeting) {
        if !side.link.ours.suits(&theirs) {
            self.has_refused_host = true;
            fail_unsuited(side, self.host, theirs);
        } else if theirs.nonce == side.link.ours.nonce {
            if self.token.replace(theirs.token).is_none() {
                self.greeted = None;
            }
            self.refusals = theirs.refusal().map_or(0, |_| self.refusals + 1);
            if let Some(refusal) = theirs.refusal().filter(|_| self.refusals >= MOST_REFUSALS) {
                side.bulletin.fail(format_args!("the host at {} refuses: {refusal}", self.host));
            }
        }
    }

    /// Whether a real host might have sent it.
    fn could_come(&self, side: &Side, update: &Update<'_>) -> bool {
        let places = match (self.place, side.link.ours.wish) {
            (Some(place), _) => place..place + 1,
            (None, SPECTATOR) => SEATS..PLACES,
            (None, ANY_SEAT) => 1..SEATS,
            (None, seat) => seat as usize..seat as usize + 1,
        };
        places.contains(&update.place.into()) && update.echo <= self.stamp()
    }

    fn hear_update(&mut self, side: &mut Side, update: &Update<'_>) {
        if self.place.replace(update.place.into()).is_none() {
            side.ledger.start_at(update.admitted_tick.into());
            side.recording.name = Name(self.place);
        }
        (self.heard, self.next_input) = (Some(Instant::now()), self.next_input.max(update.next_input.into()));
        self.final_ticks = self.final_ticks.or(update.final_ticks.map(u64::from));
        for (tick, row) in (u64::from(update.first_row)..).zip(packing::unpack_all(update.rows)) {
            if tick == side.ledger.settled() {
                side.ledger.push(row);
            }
        }
        if update.echo > self.echo {
            // One long stall says nothing of the way.
            let seconds = Duration::from_micros(self.stamp() - update.echo).min(PATIENCE / 5).as_secs_f64();
            let [mean, deviation] = self.round_trip.unwrap_or([seconds, 0.0]);
            let error = seconds - mean;
            self.round_trip = Some([mean + error * SMOOTHING, deviation + (error.abs() - deviation) * SMOOTHING]);
            self.echo = update.echo;
        }
    }
}
