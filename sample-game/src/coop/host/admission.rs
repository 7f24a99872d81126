//! Answering greetings, and giving out seats.

use std::fmt::Display;
use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;
use std::time::Instant;

use sample_rules::SEATS;

use super::member::Member;
use super::{GRACE, Members};
use crate::coop::greeting::{ANY_SEAT, Greeting, HOST, Refusal, SPECTATOR};
use crate::coop::guest::{fail_unsuited, say_why};
use crate::coop::{PLACES, REPEAT, Side, Status};

#[derive(Default)]
pub struct Admission {
    /// Tokens are made from it, so nothing is kept for an address until that has answered.
    secret: RandomState,
    /// The latest, so that each is mentioned once.
    refused_nonces: [u64; 8],
    called: Option<Instant>,
    has_refused_peer: bool,
}

impl Admission {
    /// Greets the peer unasked. If that is a host too, neither would otherwise find out.
    pub fn call_peer(&mut self, side: &Side) {
        if let Some(peer) = side.link.peer.filter(|_| self.called.is_none_or(|then| then.elapsed() >= REPEAT)) {
            side.link.greet(peer, side.link.ours);
            self.called = Some(Instant::now());
        }
    }

    pub fn part(&self, side: &Side) {
        side.link.peer.filter(|_| self.has_refused_peer).into_iter().for_each(|peer| say_why(side, peer));
    }

    pub fn answer(&mut self, side: &mut Side, members: &mut Members, caller: (SocketAddr, Greeting), is_over: bool) {
        let ((from, theirs), ours) = (caller, side.link.ours);
        let token = self.secret.hash_one((from, theirs.nonce));
        if !ours.suits(&theirs) {
            // Two hosts would answer each other for ever.
            if theirs.wish != HOST {
                side.link.greet(from, ours);
            }
            if side.link.peer.is_some() && side.status == Status::Waiting {
                self.has_refused_peer = true;
                return fail_unsuited(side, from, theirs);
            }
            return self.mention(side, caller, ours.objection(theirs));
        } else if members.iter().flatten().any(|member| member.token == token) {
            return;
        }
        match if is_over { Err(Some(Refusal::Over)) } else { find_place(members, from, theirs.wish) } {
            Ok(place) if theirs.token == token => {
                // What was at this address has been started again.
                members.iter_mut().for_each(|it| _ = it.take_if(|member| member.address == from));
                members[place] = Some(Member::new(place, from, token, side.ledger.settled()));
            }
            Ok(_) => side.link.greet(from, ours.answer(&theirs, token, None)),
            Err(Some(refusal)) => {
                side.link.greet(from, ours.answer(&theirs, token, Some(refusal)));
                self.mention(side, caller, refusal);
            }
            Err(None) => {}
        }
    }

    fn mention(&mut self, side: &mut Side, (from, theirs): (SocketAddr, Greeting), cause: impl Display) {
        if !self.refused_nonces.contains(&theirs.nonce) {
            self.refused_nonces.rotate_left(1);
            self.refused_nonces[0] = theirs.nonce;
            side.bulletin.warn(format_args!("the peer at {from} is refused: {cause}"));
        }
    }
}

/// There is no answer yet while a place's holder is silent, since the caller may be that one, started again.
fn find_place(members: &Members, from: SocketAddr, wish: u32) -> Result<usize, Option<Refusal>> {
    let (places, refusal) = match wish {
        SPECTATOR.. => (SEATS..PLACES, Refusal::NoRoomToWatch),
        ANY_SEAT => (1..SEATS, Refusal::Full),
        seat => (seat as usize..seat as usize + 1, Refusal::SeatTaken),
    };
    // Its own is best, and one whose holder may yet come back is worst.
    let rank = |&place: &usize| match &members[place] {
        Some(member) if member.address == from => Some((0, place)),
        Some(member) if member.is_here() => None,
        Some(member) if member.presence == super::Presence::Lost => Some((2, place)),
        _ => Some((1, place)),
    };
    let is_doubtful = || members[places.clone()].iter().flatten().any(|member| member.heard.elapsed() > GRACE);
    places.clone().filter_map(|it| rank(&it)).min().map(|it| it.1).ok_or_else(|| (!is_doubtful()).then_some(refusal))
}
