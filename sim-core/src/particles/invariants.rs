//! What must hold of the simulated particles, and of what acts on both pools.

use super::Particles;
use crate::Capacities;
use crate::invariant::{Checked, is_between, require};
use crate::memory::Arena;
use crate::subsystem::Exportable;

impl Exportable for Particles<'_> {
    fn needs(&self, needs: &mut Capacities) {
        (needs.particles, needs.emitters) = (self.simulated.len() as u32, self.emitter_slots.table().len() as u32);
    }

    fn follow_clock(&mut self, ticks: u64, tick_seconds: f32) {
        self.header.ticks = ticks;
        self.simulated.set_clock(ticks);
        if 1.0 / self.header.tick_rate != tick_seconds {
            self.header.tick_rate = 1.0 / tick_seconds;
        }
    }

    fn check(&self, _: &Arena<'_>) -> Checked {
        require(is_between(self.header.tick_rate, 1.0, 1.0001e4), "the tick rate is out of range")?;
        require(self.forces.iter().all(|it| it.are_in_range()), "a force on particles is out of range")?;
        self.emitter_slots.check(self.emitters.len(), |_, row| self.emitters.get(row).map(|it| it.slot))?;
        require(self.emitters.iter().all(|it| it.is_in_range()), "an emitter is out of range")?;
        self.simulated.check()
    }
}
