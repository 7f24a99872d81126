//! What the host makes of its guests' packets, and of their silence.

use sample_rules::SEATS;

use super::Host;
use super::member::Presence;
use crate::coop::link::MOST_PACKETS;
use crate::coop::packet::{MOST_BYTES, Message, Packet, Report, Stance};
use crate::coop::recording::Desync;
use crate::coop::{MOST_DESYNCS, Name, PLACES, Side, Status};

impl Host {
    pub(super) fn receive(&mut self, side: &mut Side) {
        let buffer = &mut [0; MOST_BYTES];
        for _ in 0..MOST_PACKETS {
            let Some((packet, from)) = side.link.receive(buffer) else { break };
            let sender = self.members.iter_mut().flatten().find(|member| member.address == from);
            match (Packet::open(packet, sender.as_ref().map(|member| member.token)), sender) {
                (Some(Packet::Greeting(theirs)), _) => {
                    self.admission.answer(side, &mut self.members, (from, theirs), self.is_leaving);
                }
                (Some(Packet::Message(_)), Some(member)) if member.presence == Presence::Left => {}
                (Some(Packet::Message(Message::Request(request))), Some(member)) => member.upload.hear(&request),
                (Some(Packet::Message(Message::Report(report))), Some(member)) if member.could_send(side, &report) => {
                    let place = member.place;
                    self.hear(side, place, &report);
                }
                _ => side.link.bad_packets += 1,
            }
        }
        for place in 0..PLACES {
            if self.members[place].as_ref().is_some_and(|it| it.is_here() && it.heard.elapsed() > side.patience()) {
                self.see_off(side, place, Presence::Lost);
            }
        }
    }

    fn hear(&mut self, side: &mut Side, place: usize, report: &Report<'_>) {
        let Some(member) = self.members[place].as_mut().filter(|member| member.is_news(report)) else { return };
        let (tick, name, address) = (side.ledger.settled(), Name(Some(place)), member.address);
        let (was_playing, last_desync) = (member.has_joined && member.is_here(), member.desync_tick);
        member.hear(side, report);
        let has_arrived = member.has_joined && member.is_here() && !was_playing;
        if has_arrived && side.status != Status::Waiting {
            side.status = Status::Together;
        }
        // The only one that is waited for shows by starting the game.
        if has_arrived && (side.status != Status::Waiting || self.quorum > 1) {
            side.bulletin.say(format_args!("{name} at {address} has joined at tick {tick}."));
            side.bulletin.show(tick, format_args!("{name} has joined"));
        }
        if let Some(wrong) = report.desync_tick.filter(|_| report.desync_tick > last_desync) {
            side.desyncs = side.desyncs.saturating_add(1);
            side.bulletin.warn(format_args!("desync: {name} at {address} parted from this game in tick {wrong}"));
            // If the fault is the host's, every guest reports it, and one replay serves for all.
            if u64::from(wrong) >= self.reported_ticks && side.desyncs <= MOST_DESYNCS {
                (side.recording.desync, self.reported_ticks) = (Some(Desync::Reported), tick);
                member.upload.defer();
            }
        }
        if report.stance == Stance::Leaving {
            self.see_off(side, place, Presence::Left);
        }
    }

    fn see_off(&mut self, side: &mut Side, place: usize, presence: Presence) {
        let Some(member) = &mut self.members[place] else { return };
        let (tick, name, address, had_joined) =
            (side.ledger.settled(), Name(Some(place)), member.address, member.has_joined);
        member.presence = presence;
        if self.has_ended {
            return;
        }
        let alone = if self.present().any(|it| it.has_joined && it.place < SEATS) { "" } else { " alone" };
        let sequel = format_args!("Play goes on{alone} from tick {tick}");
        let (seconds, bulletin) = (side.patience().as_secs(), &mut side.bulletin);
        let status = if !had_joined {
            return bulletin.warn(format_args!("{address} went before it had the game"));
        } else if presence == Presence::Left {
            bulletin.say(format_args!("{name} at {address} has left. {sequel}."));
            bulletin.show(tick, format_args!("{name} has left"));
            Status::Left
        } else {
            bulletin.warn(format_args!("{name} at {address} is disconnected: no input for {seconds} s. {sequel}"));
            bulletin.show(tick, format_args!("{name} is disconnected"));
            Status::Lost
        };
        if side.status == Status::Together && self.company() == 0 {
            side.status = status;
        }
    }
}
