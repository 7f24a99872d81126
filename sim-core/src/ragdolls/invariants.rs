//! What must hold of the ragdolls. The game may remove their animators, bodies and joints, so those handles may be anything.

use super::{Bone, RagdollDef, Ragdolls, Record};
use crate::Capacities;
use crate::invariant::{Checked, HUGE, is_between, is_unit, is_within, require, rises};
use crate::memory::Arena;
use crate::memory::claims::Claims;
use crate::subsystem::Exportable;

impl Exportable for Ragdolls<'_> {
    fn needs(&self, needs: &mut Capacities) {
        (needs.ragdolls, needs.bones) = (self.list.records.len() as u32, self.bones.len() as u32);
    }

    fn check(&self, scratch: &Arena<'_>) -> Checked {
        let mut claims = Claims::new(self.bones.len(), scratch);
        self.list.check(|it| {
            let has_bones = (1..=RagdollDef::MAX_BONES).contains(&(it.bones as usize));
            require(has_bones && claims.claim_run(it.first_bone, it.bones), "a ragdoll has another's bones")?;
            let bones = &self.bones[it.range()];
            let is_hung =
                |(index, bone): (u32, &Bone)| if index == 0 { bone.parent >= it.bones } else { bone.parent < index };
            require(
                rises(bones.iter().map(|it| it.node)) && (0..).zip(bones).all(is_hung),
                "a ragdoll's bones are no tree",
            )?;
            require(it.is_in_range() && bones.iter().all(Bone::is_in_range), "a ragdoll is out of range")
        })?;
        require(claims.is_complete(), "a bone has no ragdoll")
    }
}

impl Record {
    fn is_in_range(&self) -> bool {
        self.place.is_sound()
            && self.root_from.is_sound()
            && is_unit(self.rotation)
            && is_between([self.strength, self.stagger, self.hold, self.rise], 0.0, 1.0)
            && is_between(self.rise_rate, 0.0, 1.001e3)
    }
}

impl Bone {
    fn is_in_range(&self) -> bool {
        let [place, rotation] = self.offset;
        is_within(place, HUGE)
            && is_unit(rotation)
            && is_within([self.neutral, self.goal, self.from], 1.001)
            && is_between(self.strength, 0.0, 1.0)
            && is_between([self.mass, self.inertia], 0.0, HUGE * HUGE)
    }
}
