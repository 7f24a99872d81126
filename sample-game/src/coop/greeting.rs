//! What two programs tell each other before they play, and why one may refuse the other.
//!
//! The host answers a guest's greeting with a token, and admits it when it greets again with that. So nothing large is
//! ever sent to an address that has not shown that it listens.

use std::fmt::{self, Display, Write};
use std::hash::{BuildHasher, RandomState};

use bytemuck::{Pod, Zeroable};
use sample_rules::SEATS;
use sim_core::{SIMULATION_REVISION, World};

use super::SPECTATORS;
use crate::level::LevelName;
use crate::scene::Origin;

/// Raised by any change to the packets. It stays the first word of a greeting.
const PROTOCOL: u32 = 2;

/// What a side may ask to be, beside the number of a guest's seat.
pub const HOST: u32 = 0;
pub const ANY_SEAT: u32 = SEATS as u32;
pub const SPECTATOR: u32 = ANY_SEAT + 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Greeting {
    protocol: u32,
    pub wish: u32,
    simulation_revision: u32,
    rules_revision: u32,
    /// Different in each run of a guest, so that no packet of an earlier one is taken for this one's. An answer has the
    /// guest's.
    pub nonce: u64,
    seed: u64,
    level_hash: u64,
    /// Of the world before its first tick, with all its content.
    world_hash: u64,
    /// For messages. Zeroes follow it.
    level_name: [u8; 64],
    pub token: u64,
    /// In an answer: zero, or one more than the place of a refusal in [`Refusal::ALL`].
    refusal: u64,
}

/// Why a guest that suits is not admitted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    Full,
    SeatTaken,
    NoRoomToWatch,
    Over,
}

impl Refusal {
    const ALL: [Self; 4] = [Self::Full, Self::SeatTaken, Self::NoRoomToWatch, Self::Over];
}

impl Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full => write!(out, "the game is full, with {SEATS} players; --spectate watches it"),
            Self::SeatTaken => write!(out, "that seat is taken; with no --player, any free one is given"),
            Self::NoRoomToWatch => write!(out, "the game has {SPECTATORS} spectators, which is the most"),
            Self::Over => write!(out, "the game is over"),
        }
    }
}

impl Greeting {
    pub fn new(wish: u32, origin: &Origin, world: &World<'_>) -> Self {
        let mut greeting = Self {
            protocol: PROTOCOL,
            wish,
            simulation_revision: SIMULATION_REVISION,
            rules_revision: sample_rules::REVISION,
            nonce: RandomState::new().hash_one(()),
            seed: origin.seed,
            level_hash: origin.level_hash,
            world_hash: world.hash(),
            ..Self::zeroed()
        };
        let name = match &origin.level {
            LevelName::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            built_in => built_in.to_string(),
        };
        greeting.level_name.iter_mut().zip(name.bytes()).for_each(|(to, byte)| *to = byte);
        greeting
    }

    /// One of another protocol may have another length. A much shorter one is not worth the answer.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let mut greeting = Self::zeroed();
        bytemuck::bytes_of_mut(&mut greeting).iter_mut().zip(bytes).for_each(|(to, byte)| *to = *byte);
        (bytes.len() >= size_of::<Self>() / 2).then_some(greeting)
    }

    pub fn answer(&self, theirs: &Self, token: u64, refusal: Option<Refusal>) -> Self {
        Self { nonce: theirs.nonce, token, refusal: refusal.map_or(0, |it| it as u64 + 1), ..*self }
    }

    pub fn refusal(&self) -> Option<Refusal> {
        Refusal::ALL.into_iter().find(|&it| it as u64 + 1 == self.refusal)
    }

    /// Whether the two can play together. A level's file may have another name on each machine.
    pub fn suits(&self, theirs: &Self) -> bool {
        let terms = |it: &Self| (it.revisions(), it.seed, it.level_hash, it.world_hash);
        terms(self) == terms(theirs) && (self.wish == HOST) != (theirs.wish == HOST)
    }

    /// What is wrong with one that does not suit.
    pub fn objection(self, theirs: Self) -> impl Display {
        fmt::from_fn(move |out| {
            let mut revisions = self.revisions().into_iter().zip(theirs.revisions());
            let ([here, there], is_same_level) =
                ([self, theirs].map(Self::level_name), self.level_hash == theirs.level_hash);
            if let Some(((what, here), (_, there))) = revisions.find(|(ours, theirs)| ours != theirs) {
                write!(out, "it has another revision: its {what} revision is {there}, and this one's is {here}")
            } else if !is_same_level && self.level_name != theirs.level_name {
                write!(out, "it has another level: `{there}`, and this side has `{here}`")
            } else if self.seed != theirs.seed {
                let [here, there] = [self.seed, theirs.seed];
                write!(out, "it has another layout of the level: seed {there}, and this side has seed {here}")
            } else if !is_same_level {
                write!(out, "it has other content: its level `{there}` has other triangles than this side's")
            } else if self.world_hash != theirs.world_hash {
                let cure = "Give both the same --load";
                write!(out, "it has other content: its game on `{there}` starts from another state. {cure}")
            } else if self.wish == theirs.wish && self.wish < ANY_SEAT {
                write!(out, "it is --player {} too. One side must be 0, the host, and the other not", self.wish)
            } else {
                write!(out, "it is a guest too. --peer must name the host, which is --player 0")
            }
        })
    }

    fn revisions(&self) -> [(&'static str, u32); 3] {
        [("protocol", self.protocol), ("simulation", self.simulation_revision), ("rules", self.rules_revision)]
    }

    fn level_name(self) -> impl Display {
        fmt::from_fn(move |out| {
            let letters = self.level_name.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
            letters.filter(|letter| !letter.is_control()).try_for_each(|letter| out.write_char(letter))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_in_which_a_peer_differs_is_named() {
        let mut ours = Greeting { protocol: PROTOCOL, simulation_revision: 5, rules_revision: 1, ..Greeting::zeroed() };
        ours.level_name[..5].copy_from_slice(b"arena");
        let (theirs, mut cave) = (Greeting { wish: 1, nonce: 9, ..ours }, [0; 64]);
        cave[..6].copy_from_slice(b"cave\x1b\n");
        assert!(ours.suits(&theirs) && ours.suits(&Greeting { level_name: cave, ..theirs }));
        let shorter = Greeting { protocol: 1, ..theirs };
        for (theirs, words) in [
            (
                Greeting::read(&bytemuck::bytes_of(&shorter)[..112]).unwrap(),
                "its protocol revision is 1, and this one's is 2",
            ),
            (Greeting { simulation_revision: 6, ..theirs }, "its simulation revision is 6, and this one's is 5"),
            (Greeting { rules_revision: 2, ..theirs }, "its rules revision is 2"),
            (
                Greeting { level_hash: 1, level_name: cave, ..theirs },
                "another level: `cave`, and this side has `arena`",
            ),
            (Greeting { level_hash: 1, seed: 3, ..theirs }, "seed 3, and this side has seed 0"),
            (Greeting { level_hash: 1, ..theirs }, "other content: its level `arena` has other triangles"),
            (Greeting { world_hash: 1, ..theirs }, "starts from another state"),
            (ours, "--player 0 too"),
        ] {
            let objection = ours.objection(theirs).to_string();
            assert!(!ours.suits(&theirs) && objection.contains(words), "{objection}");
        }
    }
}
