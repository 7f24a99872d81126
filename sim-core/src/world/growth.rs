//! Grows an owned world that runs out of room, and runs its tick again, so that nothing is dropped.

use std::vec::Vec;

use super::World;
use super::owned::Owner;
use crate::threads::Executor;
use crate::{Capacities, Capacity, Dropped, Phase, TickReport};

/// Wraps the allocations of a growth.
pub type GrowthScope = fn(&mut dyn FnMut());

/// When and how far a world may grow.
pub(super) struct Growth {
    limits: Capacities,
    scope: GrowthScope,
    /// The state before the present tick, if that may run out of room.
    checkpoint: Vec<u8>,
    /// The awake colliders before the last tick.
    movers: u32,
}

impl Growth {
    pub fn new(capacities: &Capacities) -> Self {
        let mut limits = Capacities::new();
        Capacity::OF_A_TICK.iter().for_each(|&it| limits.set(it, it.limit()));
        Self { limits, scope: |grow| grow(), checkpoint: std::vec![0; capacities.max_snapshot_bytes()], movers: 0 }
    }

    pub fn make_room_for(&mut self, capacities: &Capacities) {
        self.checkpoint = std::vec![0; capacities.max_snapshot_bytes()];
    }

    /// A copy before every tick would cost a large, quiet world more than the tick.
    fn is_at_risk(&mut self, world: &World<'_>) -> bool {
        let (now, used, movers) = (world.capacities(), world.high_water_marks(), world.physics.awake_colliders());
        let is_sudden = movers > core::mem::replace(&mut self.movers, movers) * 9 / 8 || world.physics.was_rearranged();
        let heap = Capacities::for_bodies(movers);
        let is_tight = |it: Capacity| {
            let may_be_used =
                used.get(it) > 0 || world.physics.has_events() || matches!(it, Capacity::Pairs | Capacity::Contacts);
            may_be_used && now.get(it).saturating_sub(used.get(it)) < used.get(it).max(heap.get(it) / 2)
        };
        Capacity::OF_A_TICK.iter().any(|&it| now.get(it) < self.limits.get(it) && (is_sudden || is_tight(it)))
    }
}

impl Dropped {
    /// Capacities with ample room for what was dropped, unless `limits` allow no more of any.
    #[doc(hidden)]
    pub fn room_within(&self, now: &Capacities, limits: &Capacities) -> Option<Capacities> {
        let mut larger = *now;
        for (capacity, count) in self.by_capacity() {
            let wanted = 2 * (u64::from(now.get(capacity)) + count);
            larger.set(capacity, now.get(capacity).max(wanted.min(limits.get(capacity).into()) as u32));
        }
        Some(larger).filter(|larger| larger != now && larger.validate().is_ok())
    }
}

impl World<'_> {
    /// The most that an [`OwnedWorld`](crate::OwnedWorld) may raise its `pairs`, `contacts`, `events` or `touches` to by itself.
    /// No other capacity grows unasked, and no other world.
    pub fn limit_growth(&mut self, capacity: Capacity, most: u32) {
        if let Some(owner) = self.owner.as_mut().filter(|_| Capacity::OF_A_TICK.contains(&capacity)) {
            owner.growth.limits.set(capacity, most.min(capacity.limit()));
        }
    }

    /// Keeps the world to the room that it has, so that no tick can allocate.
    pub fn forbid_growth(&mut self) {
        Capacity::OF_A_TICK.iter().for_each(|&it| self.limit_growth(it, 0));
    }

    /// For a guard of allocations, which counts those of a growth apart.
    #[doc(hidden)]
    pub fn set_growth_scope(&mut self, scope: GrowthScope) {
        self.owner.iter_mut().for_each(|owner| owner.growth.scope = scope);
    }

    /// Takes on the room of a world that has grown, within its own limits, so as to restore that one's snapshot.
    pub(crate) fn grow_to_match(&mut self, other: &Capacities) {
        let Some(owner) = self.owner.take() else { return };
        let (now, mut larger) = (*self.capacities(), *self.capacities());
        let is_allowed = |&it: &Capacity| (now.get(it)..=owner.growth.limits.get(it)).contains(&other.get(it));
        Capacity::OF_A_TICK.into_iter().filter(is_allowed).for_each(|it| larger.set(it, other.get(it)));
        if larger != now && Capacity::ALL.iter().all(|&it| larger.get(it) >= other.get(it)) {
            // If it fails, the snapshot is refused for its capacities.
            (owner.growth.scope)(&mut || _ = owner.grow(self, &larger));
        }
        self.owner = Some(owner);
    }

    /// For a world whose `owner` has been taken out of it.
    pub(super) fn advance_growing(
        &mut self,
        owner: &mut Owner,
        executor: &dyn Executor,
        finished: &mut (dyn FnMut(Phase) + Send),
    ) -> TickReport {
        let (is_at_risk, mut grown) = (owner.growth.is_at_risk(self), Dropped::default());
        loop {
            let is_saved = is_at_risk && self.save(&mut owner.growth.checkpoint).is_ok();
            let report = TickReport { grown, ..self.advance(executor, finished) };
            let Some(larger) = report.dropped.room_within(self.capacities(), &owner.growth.limits) else {
                return report;
            };
            // With no memory for it, the drop stands.
            let mut has_grown = false;
            (owner.growth.scope)(&mut || {
                let checkpoint = core::mem::take(&mut owner.growth.checkpoint);
                has_grown = owner.grow(self, &larger).is_ok();
                if !has_grown {
                    owner.growth.checkpoint = checkpoint;
                } else if is_saved {
                    self.restore(&checkpoint).expect("it was saved from this world, with less room");
                }
            });
            if has_grown {
                grown += report.dropped;
            }
            if !(has_grown && is_saved) {
                return TickReport { grown, ..report };
            }
        }
    }
}
