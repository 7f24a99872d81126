//! Which bodies collide: layers and masks, and pairs that are set apart.

use bytemuck::{Pod, Zeroable};

use super::bodies::{BodyKind, traits};
use super::{BodyId, Physics};
use crate::{Capacity, Error};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Filter {
    pub layer: u32,
    pub mask: u32,
}

impl Filter {
    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        (self.layer & other.mask != 0) & (other.layer & self.mask != 0)
    }
}

impl Physics<'_> {
    /// Stops two bodies from colliding, and from sensing each other, or lets them again.
    pub fn set_ignored(&mut self, a: BodyId, b: BodyId, ignored: bool) -> Result<(), Error> {
        if self.row_of(a)? == self.row_of(b)? {
            return Err(Error::Unsupported { reason: "a body cannot ignore itself: name two different bodies" });
        }
        let (slots, limit) = ([a.slot(), b.slot()], self.ignored.capacity());
        let edge = self.ignored.between(slots).next();
        match (edge, ignored) {
            (None, true) if self.ignored.len() == limit => {
                return Err(Error::Full { capacity: Capacity::IgnoredPairs, limit: limit as u64 });
            }
            (None, true) => self.retie(slots, |physics| physics.ignored.push(slots)),
            (Some(edge), false) => self.retie(slots, |physics| physics.ignored.swap_remove(edge)),
            _ => {}
        }
        self.raise_marks();
        Ok(())
    }

    /// Drops the ignored pairs of a body that is going.
    pub(super) fn forget_ignored(&mut self, slot: u32) {
        loop {
            let Some((edge, _)) = self.ignored.of(slot).next() else { return };
            self.ignored.swap_remove(edge);
        }
    }

    /// Whether layers, masks and exclusions let two rows meet.
    #[inline(always)]
    pub(super) fn may_meet(&self, a: usize, b: usize) -> bool {
        let bodies = &self.bodies;
        let both_tied = bodies.collider[a].traits & bodies.collider[b].traits & traits::TIED != 0;
        bodies.filter[a].meets(bodies.filter[b]) && !(both_tied && self.is_excluded([bodies.slot[a], bodies.slot[b]]))
    }

    /// Whether two rows stop each other.
    #[inline(always)]
    pub(super) fn may_collide(&self, a: usize, b: usize) -> bool {
        (self.bodies.collider[a].traits | self.bodies.collider[b].traits) & traits::SENSOR == 0 && self.may_meet(a, b)
    }

    fn is_excluded(&self, slots: [u32; 2]) -> bool {
        self.joints.graph.between(slots).any(|joint| self.joints.list[joint].collide == 0)
            || self.ignored.between(slots).next().is_some()
    }

    /// Makes a `change` to the joints or ignored pairs between two bodies, and has their contacts follow it.
    pub(super) fn retie(&mut self, slots: [u32; 2], change: impl FnOnce(&mut Self)) {
        let was_excluded = self.is_excluded(slots);
        change(self);
        slots.into_iter().for_each(|slot| self.bodies.collider[self.slots.row(slot)].traits |= traits::TIED);
        if self.is_excluded(slots) == was_excluded {
            return;
        }
        for slot in slots {
            let row = self.wake_row(self.slots.row(slot));
            if self.bodies.collider[row].kind() != BodyKind::Static {
                self.bodies.search_afresh(row);
            }
        }
        let dynamic = slots.into_iter().find(|&slot| self.bodies.is_dynamic(self.slots.row(slot)));
        if let Some(slot) = dynamic.filter(|_| !was_excluded) {
            self.find_pairs_again(slot);
        }
    }
}
