//! What must hold of the agents, their flocks and the obstacles.

use super::Agents;
use super::behaviours::NOISE_PERIOD;
use crate::Capacities;
use crate::invariant::{Checked, HUGE, require};
use crate::memory::Arena;
use crate::memory::state::Table;
use crate::subsystem::Exportable;

impl Exportable for Agents<'_> {
    fn needs(&self, needs: &mut Capacities) {
        (needs.agents, needs.flocks) = (self.slots.table().len() as u32, self.flocks.records.len() as u32);
        needs.obstacles = self.obstacles.len() as u32;
    }

    fn check(&self, scratch: &Arena<'_>) -> Checked {
        let rows = &self.rows;
        require(rows.has_len(self.len()), "the agents' streams differ in length")?;
        self.slots.check(self.len(), |_, row| rows.slot.get(row).copied())?;
        let are_finite =
            rows.position.are_within(HUGE) && rows.velocity.are_within(HUGE) && rows.target.are_within(HUGE);
        require(are_finite && rows.wander.are_within(NOISE_PERIOD), "an agent is out of range")?;

        self.flocks.check(|it| require(it.is_in_range(), "a flock is out of range"))?;
        let members = scratch.scratch::<u32>(self.flocks.records.len());
        members.fill(0);
        for &flock in rows.flock.columns(self.len())[0] {
            *members
                .get_mut(flock as usize)
                .filter(|_| flock as u32 as f32 == flock)
                .ok_or("an agent has no flock")? += 1;
        }
        require(self.flocks.records.iter().map(|it| &it.members).eq(&*members), "a flock's agents are miscounted")?;

        let are_in_order = self.obstacles.is_sorted_by_key(|it| it.position.z);
        require(are_in_order && self.obstacles.iter().all(|it| it.validate().is_ok()), "an obstacle is out of range")
    }
}
