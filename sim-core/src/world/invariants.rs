//! What an export and an import ask of the whole world, and of the parts that are its own.

use super::{Clock, World};
use crate::Capacities;
use crate::invariant::{Checked, require};
use crate::memory::claims::Claims;
use crate::memory::layout::bytes_of;
use crate::memory::state::Single;
use crate::memory::{Arena, Persistent};
use crate::physics::Physics;
use crate::subsystem::Exportable;

/// The most that any part's checks take: a word for each thing that they count, and a bit for each that has an owner.
pub(super) const fn scratch_bytes(it: &Capacities) -> u64 {
    let counted = it.bodies as u64 + it.flocks as u64 + it.flow_fields as u64;
    let content = it.shapes as u64 + it.fabrics as u64 + it.rigs as u64 + it.tilemaps as u64 + it.walk_graphs as u64;
    let of_cloth = Claims::bytes((it.cloth_points / 16).saturating_add(it.cloths)) + Claims::bytes(it.cloth_pins);
    let of_physics = 2 * Claims::bytes(it.bodies.saturating_add(it.colliders)) + Claims::bytes(it.contacts);
    bytes_of::<u32>(counted + content) + of_physics + of_cloth + Claims::bytes(it.bones)
}

impl World<'_> {
    /// The scratch must be rewound.
    pub(crate) fn check_invariants(&self) -> Checked {
        self.parts().try_for_each(|(_, _, part)| self.scratch.scoped(|scratch| part.check(scratch)))?;
        self.tables.check()
    }

    pub(crate) fn follow_clock(&mut self) {
        let (ticks, seconds) = (self.ticks(), self.physics.tick_seconds());
        self.parts_mut().for_each(|(_, part)| part.follow_clock(ticks, seconds));
    }

    pub(crate) fn raise_marks(&mut self, used: &Capacities) {
        self.marks.raise_to(used);
    }
}

impl Exportable for Single<'_, Clock> {
    fn needs(&self, _: &mut Capacities) {}

    fn check(&self, _: &Arena<'_>) -> Checked {
        require(self.ticks < 1 << 62, "the clock is about to overflow")
    }
}

impl Exportable for Persistent<'_> {
    fn needs(&self, needs: &mut Capacities) {
        needs.game_bytes = self.used() as u32;
    }

    fn check(&self, _: &Arena<'_>) -> Checked {
        require(self.holds_its_root(), "the game's root is outside its data")
    }
}

impl Exportable for Physics<'_> {
    fn needs(&self, needs: &mut Capacities) {
        Physics::needs(self, needs);
    }

    fn check(&self, scratch: &Arena<'_>) -> Checked {
        self.check_invariants(scratch)
    }
}
