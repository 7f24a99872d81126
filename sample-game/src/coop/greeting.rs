//! What two programs tell each other before they play, and why one may refuse the other.

use std::hash::{BuildHasher, RandomState};

use bytemuck::{Pod, Zeroable};
use sim_core::{SIMULATION_REVISION, World};

use crate::level::LevelName;
use crate::scene::Origin;

/// Raised by any change to the packets, ggrs's included. It stays the first word of a greeting.
const PROTOCOL: u32 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Greeting {
    protocol: u32,
    pub seat: u32,
    simulation_revision: u32,
    rules_revision: u32,
    /// Different in each run, so that no packet of an earlier one is taken for this one's.
    pub nonce: u64,
    seed: u64,
    level_hash: u64,
    /// Of the world before its first tick, with all its content.
    world_hash: u64,
    /// For messages. Zeroes follow it.
    level_name: [u8; 64],
}

impl Greeting {
    pub fn new(seat: usize, origin: &Origin, world: &World<'_>) -> Self {
        let mut greeting = Self {
            protocol: PROTOCOL,
            seat: seat as u32,
            simulation_revision: SIMULATION_REVISION,
            rules_revision: sample_rules::REVISION,
            nonce: RandomState::new().hash_one(()),
            seed: origin.seed,
            level_hash: origin.level_hash,
            world_hash: world.hash(),
            level_name: [0; _],
        };
        let name = match &origin.level {
            LevelName::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            built_in => built_in.to_string(),
        };
        greeting.level_name.iter_mut().zip(name.bytes()).for_each(|(to, byte)| *to = byte);
        greeting
    }

    /// One of another protocol may have any length.
    pub fn read(bytes: &[u8]) -> Self {
        let mut greeting = Self::zeroed();
        bytemuck::bytes_of_mut(&mut greeting).iter_mut().zip(bytes).for_each(|(to, byte)| *to = *byte);
        greeting
    }

    /// Whether the two can play together. A level's file may have another name on each machine.
    pub fn suits(&self, theirs: &Self) -> bool {
        let terms = |it: &Self| (it.revisions(), it.seed, it.level_hash, it.world_hash);
        terms(self) == terms(theirs) && self.seat ^ theirs.seat == 1
    }

    /// What is wrong with one that does not suit.
    pub fn objection(&self, theirs: &Self) -> String {
        let mut revisions = self.revisions().into_iter().zip(theirs.revisions());
        let ([here, there], is_same_level) =
            ([self, theirs].map(Self::level_name), self.level_hash == theirs.level_hash);
        if let Some(((what, here), (_, there))) = revisions.find(|(ours, theirs)| ours != theirs) {
            format!("it has another revision: its {what} revision is {there}, and this one's is {here}")
        } else if !is_same_level && here != there {
            format!("it has another level: `{there}`, and this side has `{here}`")
        } else if self.seed != theirs.seed {
            format!("it has another layout of the level: seed {}, and this side has seed {}", theirs.seed, self.seed)
        } else if !is_same_level {
            format!("it has other content: its level `{there}` has other triangles than this side's")
        } else if self.world_hash != theirs.world_hash {
            format!("it has other content: its game on `{there}` starts from another state. Give both the same --load")
        } else {
            format!("it is --player {} too. One side must be 0 and the other 1", theirs.seat)
        }
    }

    fn revisions(&self) -> [(&'static str, u32); 3] {
        [("protocol", self.protocol), ("simulation", self.simulation_revision), ("rules", self.rules_revision)]
    }

    fn level_name(&self) -> String {
        String::from_utf8_lossy(&self.level_name).replace(char::is_control, "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_in_which_a_peer_differs_is_named() {
        let mut ours = Greeting { protocol: PROTOCOL, simulation_revision: 5, rules_revision: 1, ..Greeting::zeroed() };
        ours.level_name[..5].copy_from_slice(b"arena");
        let (theirs, mut cave) = (Greeting { seat: 1, nonce: 9, ..ours }, [0; 64]);
        cave[..6].copy_from_slice(b"cave\x1b\n");
        assert!(ours.suits(&theirs) && ours.suits(&Greeting { level_name: cave, ..theirs }));
        for (theirs, words) in [
            (Greeting::read(&[7]), "its protocol revision is 7, and this one's is 1"),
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
            assert!(!ours.suits(&theirs) && ours.objection(&theirs).contains(words), "{}", ours.objection(&theirs));
        }
    }
}
