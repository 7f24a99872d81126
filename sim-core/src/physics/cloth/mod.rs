//! Cloth: points and distance rows, solved by position in small steps (Macklin et al., 2019), with tethers to its pins.
//!
//! It is stepped after the bodies, along the paths that they took, and then corrects them. Its force on each is warm started into
//! the next tick's solver, so at rest the two agree.

mod block;
mod contacts;
mod definition;
mod distance;
mod fabric;
mod facade;
mod hooks;
mod invariants;
mod planes;
mod proxies;
mod rows;
mod step;
mod store;
mod verbatim;

use bytemuck::{Pod, Zeroable};

pub use self::definition::{Cloth, ClothDef, ClothId, FabricId, Pin, Wind};
pub use self::fabric::{Fabric, FabricDef};
pub(crate) use self::step::scratch_bytes;
use self::store::Store;
pub use self::verbatim::ClothCarry;
use super::Physics;
use super::space::Disturbances;
use super::waking::wake_within;
use crate::lanes::Simd;
use crate::memory::Arena;
use crate::memory::heap::Kind;
use crate::memory::library::{Holdings, Library};
use crate::memory::state::{Single, state};
use crate::subsystem::Subsystem;
use crate::{Capacities, Capacity};

const FABRICS: Kind = Kind { name: "fabric", count: Capacity::Fabrics, bytes: Capacity::FabricBytes };

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Unsaved {
    /// The first tick that the cosmetic cloths have not been through, or zero after the future is forgotten.
    fresh_tick: u64,
}

state! {
    /// A world's fabrics and cloths.
    ///
    /// ```
    /// use sim_core::glam::vec3;
    /// use sim_core::physics::{ClothDef, FabricDef};
    /// use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial};
    ///
    /// const SHEET: FabricDef<'_> =
    ///     FabricDef::grid([vec3(0.0, 2.0, 0.0), vec3(1.0, 2.0, 0.0), vec3(0.0, 2.0, 1.0)], [9, 9]).with_pinned(&[0, 4, 8]);
    /// const CAPACITIES: Capacities = Capacities::new().and_cloth(&SHEET);
    /// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
    /// let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
    ///
    /// let fabric = world.cloths.add_fabric(&SHEET)?;
    /// let sheet = world.cloths.create(&ClothDef::new(fabric))?;
    /// (0..600).for_each(|_| _ = world.tick(&Serial));
    /// assert!((world.cloths.get(sheet)?.points().last().unwrap().y - 1.0).abs() < 0.01);
    /// # Ok::<(), sim_core::Error>(())
    /// ```
    pub struct Cloths<'r>(capacities: &Capacities) {
        fabrics: Library<'r> = (capacities, FABRICS),
        simulated: Store<'r> = (Capacity::ClothPoints, capacities),
        wind: Single<'r, Wind> = (),
        /// Where cloths were changed since the last tick, so that what rests on them wakes.
        changed: Single<'r, Disturbances> = (),
    }
    outside {
        cosmetic: Store<'r> = (Capacity::CosmeticClothPoints, capacities),
        unsaved: Single<'r, Unsaved> = (),
    }
}

impl Capacities {
    /// Adds room for a fabric, and for one cloth of it that is simulated.
    pub const fn and_cloth(self, fabric: &FabricDef<'_>) -> Self {
        self.with_fabrics(self.fabrics.saturating_add(1))
            .with_fabric_bytes(self.fabric_bytes.saturating_add(fabric.bytes()))
            .with_cloths(self.cloths.saturating_add(1))
            .with_cloth_points(self.cloth_points.saturating_add(fabric.point_count() as u32))
            .with_cloth_pins(self.cloth_pins.saturating_add(fabric.pinned.len() as u32))
    }
}

impl Cloths<'_> {
    /// Before the bodies move.
    pub(crate) fn prepare(&mut self, physics: &mut Physics<'_>) {
        let Physics { space, contacts, .. } = physics;
        self.changed.take().regions().for_each(|region| wake_within(space, contacts, region));
        for record in self.simulated.list.iter_mut().chain(self.cosmetic.list.iter_mut()) {
            if space.disturbances.reach(record.region()) {
                record.wake();
            }
            proxies::warm_start(record, &mut space.bodies);
        }
    }

    /// After they have, in the tick of this number.
    pub(crate) fn step(&mut self, physics: &mut Physics<'_>, tick: u64, scratch: &mut Arena<'_>, simd: Simd) {
        let is_fresh = tick >= self.unsaved.fresh_tick;
        self.unsaved.fresh_tick = self.unsaved.fresh_tick.max(tick + 1);
        let (heap, wind) = (&self.fabrics.heap, *self.wind);
        for (store, pushes) in
            [(&mut self.simulated, true), (&mut self.cosmetic, false)].into_iter().filter(|it| it.1 || is_fresh)
        {
            store.for_each(|cloth| {
                scratch.rewind();
                let fabric = Fabric::open(heap.get(cloth.record.fabric));
                step::step(cloth, &fabric, physics, step::Conditions { wind, pushes, simd }, scratch);
            });
        }
    }
}

impl Subsystem for Cloths<'_> {
    fn holdings(&self) -> Option<Holdings<'_>> {
        Some(self.fabrics.holdings(FABRICS))
    }

    fn usage(&self, usage: &mut Capacities) {
        let (simulated, cosmetic) = (&self.simulated, &self.cosmetic);
        self.fabrics.heap.report_marks(usage, FABRICS);
        usage.cloths = simulated.list.records.len().max(cosmetic.list.records.len()) as u32;
        usage.cloth_pins = simulated.pins_in_use().max(cosmetic.pins_in_use());
        (usage.cloth_points, usage.cosmetic_cloth_points) = (*simulated.points, *cosmetic.points);
    }

    fn forget_future(&mut self) {
        self.unsaved.fresh_tick = 0;
    }
}
