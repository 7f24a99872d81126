//! What must hold of the simulated cloths.

use super::fabric::Fabric;
use super::step::{GIVE, MOST_EXTRA_PASSES};
use super::store::{PinRecord, Record};
use super::{Cloths, FABRICS};
use crate::Capacities;
use crate::invariant::{Checked, HUGE, are_within, is_between, is_within, require};
use crate::lanes::BLOCK_LANES;
use crate::memory::Arena;
use crate::memory::claims::Claims;
use crate::physics::constants::MASS_KILOGRAMS;
use crate::subsystem::Exportable;

impl Exportable for Cloths<'_> {
    fn needs(&self, needs: &mut Capacities) {
        self.fabrics.needs(FABRICS, needs);
        (needs.cloths, needs.cloth_pins) = (self.simulated.list.records.len() as u32, self.simulated.pins_in_use());
        // A pool with no points has no room for a free slot either.
        needs.cloth_points = needs.cloths.min(1).max(*self.simulated.points);
    }

    fn check(&self, scratch: &Arena<'_>) -> Checked {
        let store = &self.simulated;
        store.list.check(|it| require(is_in_range(it), "a cloth is out of range"))?;
        self.fabrics.check(store.list.iter().map(|it| it.fabric), scratch)?;
        let [mut blocks, mut pins] = [store.blocks.len(), store.pins.len()].map(|len| Claims::new(len, scratch));
        for it in store.list.iter() {
            let fabric = Fabric::open(self.fabrics.heap.get(it.fabric));
            let is_cut = [it.points, it.pins] == [fabric.points.len() as u32, fabric.pinned.len() as u32]
                && blocks.claim_run(it.first_block, it.points.div_ceil(BLOCK_LANES as u32))
                && pins.claim_run(it.first_pin, it.pins);
            require(is_cut, "a cloth's points or pins are not its fabric's")?;
        }
        let points: u64 = store.list.iter().map(|it| u64::from(it.points)).sum();
        require(
            blocks.is_complete() && pins.is_complete() && points == (*store.points).into(),
            "a point has no cloth",
        )?;
        require(are_within(bytemuck::cast_slice(&store.blocks), HUGE), "a cloth's point is out of range")?;
        require(store.pins.iter().all(is_pin_in_range), "a pin is out of range")?;
        require(self.wind.validate().is_ok(), "the wind is out of range")?;
        self.changed.check()
    }
}

fn is_in_range(it: &Record) -> bool {
    let [bending, shear, stretch] = it.stiffness;
    is_within(it.origin.0, HUGE)
        && it.bounds.is_sound()
        && is_between(it.point_mass, f32::MIN_POSITIVE, MASS_KILOGRAMS.1)
        && is_between([bending, shear], 0.0, 1.0)
        && is_between([stretch, it.thickness], 1e-3, 1.0)
        && is_between([it.friction * 10.0, it.drag, it.damping], 0.0, 1e3)
        && is_between([it.speed, it.still_seconds, it.seconds], 0.0, HUGE)
        && is_between(it.give, 0.0, GIVE)
        && it.extra_passes <= MOST_EXTRA_PASSES.1[0]
        && it.loads.iter().all(|load| is_within(load.wrench, HUGE * HUGE) && is_within(load.spin, HUGE))
}

fn is_pin_in_range(it: &PinRecord) -> bool {
    it.place.is_sound() && is_within([it.in_node, it.last], HUGE)
}
