//! What must hold of the physics between any two calls, and the room that it needs. Each part is checked after those that it refers to.

use super::constants::TICKS_PER_SLEEP_CHECK;
use super::contacts::label_islands;
use super::facade::Physics;
use crate::Capacities;
use crate::check::MAX_MAGNITUDE;
use crate::invariant::{Checked, is_between, is_within, require};
use crate::memory::Arena;

impl Physics<'_> {
    pub(crate) fn check_invariants(&self, scratch: &Arena<'_>) -> Checked {
        let (space, it) = (&self.space, &self.parameters);
        let are_settings = is_within(it.gravity, MAX_MAGNITUDE)
            && is_between(it.tick_seconds, 1e-4, 1.0)
            && is_between(it.impact_speed, 0.01, MAX_MAGNITUDE);
        require(are_settings && *self.ticks < TICKS_PER_SLEEP_CHECK, "the settings are out of range")?;
        space.check(scratch)?;
        let islands = label_islands(space, scratch)?;
        self.joints.check(space, islands)?;
        self.contacts.check(space, islands, scratch)?;
        self.characters.check(space)?;
        self.vehicles.check(&space.bodies)?;
        self.water.check(&space.bodies)?;
        self.events.check()?;
        self.owners.check(&space.bodies)
    }

    /// Free slots count, since the handles that are handed out later depend on them.
    pub(crate) fn needs(&self, needs: &mut Capacities) {
        let (space, bodies) = (&self.space, &self.space.bodies);
        let leaves = space.sleepers.leaves().max(space.movers.leaves()).saturating_sub(space.colliders.pool_len());
        let moving =
            bodies.len().saturating_sub(*bodies.plain_statics as usize).max(leaves).max(self.events.sleepers());
        needs.bodies = bodies.slots.table().len().max(moving) as u32;
        needs.static_bodies = needs.bodies - moving as u32;
        needs.colliders = space.colliders.pool_len() as u32;
        (needs.contacts, needs.pairs) = (self.contacts.slots_used(), self.contacts.pair_count());
        (needs.joints, needs.ignored_pairs) = (self.joints.needs(), space.exclusions.ignored.needs());
        (needs.vehicles, needs.wheels) = (self.vehicles.list.len() as u32, self.vehicles.wheels.len() as u32);
        (needs.waters, needs.waves) = (self.water.volumes.records.len() as u32, self.water.waves.len() as u32);
        (needs.characters, needs.shapes) = (self.characters.needs(), space.shape_uses.len() as u32);
        self.events.raise_marks(needs);
    }

    /// One that is off in this build, and that the state uses.
    pub(crate) fn lacking_feature(&self) -> Option<&'static str> {
        let lacks_vehicles = !cfg!(feature = "vehicles") && !self.vehicles.list.is_empty();
        let lacks_water = !cfg!(feature = "water") && self.water.volumes.iter().next().is_some();
        lacks_vehicles.then_some("vehicles").or(lacks_water.then_some("water"))
    }

    pub(crate) fn rename_owners(&mut self, table: u32, from: u32, to: u32) {
        self.owners.rename(table, from, to);
    }
}
