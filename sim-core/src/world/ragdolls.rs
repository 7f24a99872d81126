//! The calls on ragdolls that need physics and animation too.

use super::World;
use crate::Error;
use crate::animation::Pose;
use crate::memory::Arena;
use crate::ragdolls::{RagdollDef, RagdollId};

impl World<'_> {
    /// Adds a ragdoll in its animator's present pose, at full strength. It looks through all of the rig's clips.
    ///
    /// Its bones collide with each other, apart from those that meet in a clip. [`and_ragdolls`](crate::Capacities::and_ragdolls) makes room for it.
    pub fn add_ragdoll(&mut self, definition: &RagdollDef<'_>) -> Result<RagdollId, Error> {
        let limits = *self.capacities();
        let added = self.ragdolls.add(definition, limits, &mut self.physics, &self.animation, &mut self.scratch);
        self.scratch.rewind();
        added
    }

    /// Removes a ragdoll, with its bodies and joints. Its animator stays.
    pub fn remove_ragdoll(&mut self, ragdoll: RagdollId) -> Result<(), Error> {
        self.ragdolls.remove(ragdoll, &mut self.physics)
    }

    /// A ragdoll's pose, in the frame that it was last [placed](crate::ragdolls::Ragdolls::place) at, `fraction` of the way through the last tick.
    ///
    /// At a `weight` of 0 it is the animator's, and at 1 its bones are where their bodies are. Other nodes go with the bone above
    /// them. It takes up to twice [`pose_bytes`](crate::animation::RigDef::pose_bytes) of the arena. Rules may use a `fraction` of 1 only.
    pub fn ragdoll_pose<'a>(
        &self,
        ragdoll: RagdollId,
        weight: f32,
        fraction: f32,
        arena: &'a Arena<'_>,
    ) -> Result<Pose<'a>, Error> {
        self.ragdolls.pose(ragdoll, weight, fraction, &self.physics, &self.animation, arena)
    }
}
