//! Which bodies collide: layers and masks, and pairs that are set apart.

use bytemuck::{Pod, Zeroable};

use super::bodies::{BodyKind, traits};
use super::{BodyId, Physics};
use crate::memory::state::{Single, state};
use crate::memory::stream::Stream;
use crate::{Capacities, Capacity, Error};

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

/// Why two bodies do not collide.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Exclusion {
    /// The lower first.
    slots: [u32; 2],
    joints: u32,
    ignored: u32,
}

state! {
    pub(super) struct Exclusions<'r>(capacities: &Capacities) {
        ignored: Single<'r, u32> = (),
        /// In order.
        list: Stream<'r, Exclusion> = capacities.ignored_pairs.saturating_add(capacities.joints),
    }
}

impl Exclusions<'_> {
    pub fn ignored_count(&self) -> u32 {
        *self.ignored
    }

    /// Drops all that name a body that is going.
    pub fn forget(&mut self, slot: u32) {
        self.list.retain(|it| {
            *self.ignored -= if it.slots.contains(&slot) { it.ignored } else { 0 };
            !it.slots.contains(&slot)
        });
    }

    fn find(&self, a: u32, b: u32) -> Result<usize, usize> {
        self.list.binary_search_by_key(&[a.min(b), a.max(b)], |it| it.slots)
    }
}

impl Physics<'_> {
    /// Stops two bodies from colliding, and from sensing each other, or lets them again.
    pub fn set_ignored(&mut self, a: BodyId, b: BodyId, ignored: bool) -> Result<(), Error> {
        if self.row_of(a)? == self.row_of(b)? {
            return Err(Error::Unsupported { reason: "a body cannot ignore itself: name two different bodies" });
        }
        let (slots, exclusions) = ([a.slot(), b.slot()], &mut self.exclusions);
        let before = exclusions.find(slots[0], slots[1]).map_or(0, |index| exclusions.list[index].ignored);
        let (count, limit) = (*exclusions.ignored - before + u32::from(ignored), self.ignored_pair_capacity());
        if count > limit {
            return Err(Error::Full { capacity: Capacity::IgnoredPairs, limit: limit.into() });
        }
        *self.exclusions.ignored = count;
        self.change_exclusion(slots, |it| it.ignored = ignored.into());
        self.raise_marks();
        Ok(())
    }

    /// Counts a joint between two bodies that keeps them from colliding, as it comes or goes.
    pub(super) fn count_excluding_joint(&mut self, slots: [u32; 2], change: i32) {
        self.change_exclusion(slots, |it| it.joints = it.joints.wrapping_add_signed(change));
    }

    /// Whether layers, masks and exclusions let two rows meet.
    #[inline(always)]
    pub(super) fn may_meet(&self, a: usize, b: usize) -> bool {
        let bodies = &self.bodies;
        let both_tied = bodies.collider[a].traits & bodies.collider[b].traits & traits::TIED != 0;
        bodies.filter[a].meets(bodies.filter[b])
            && !(both_tied && self.exclusions.find(bodies.slot[a], bodies.slot[b]).is_ok())
    }

    /// Whether two rows stop each other.
    #[inline(always)]
    pub(super) fn may_collide(&self, a: usize, b: usize) -> bool {
        (self.bodies.collider[a].traits | self.bodies.collider[b].traits) & traits::SENSOR == 0 && self.may_meet(a, b)
    }

    fn ignored_pair_capacity(&self) -> u32 {
        (self.exclusions.list.capacity() - self.joints.list.capacity()) as u32
    }

    fn change_exclusion(&mut self, [a, b]: [u32; 2], change: impl FnOnce(&mut Exclusion)) {
        let (found, list) = (self.exclusions.find(a, b), &mut self.exclusions.list);
        let mut exclusion =
            found.map_or(Exclusion { slots: [a.min(b), a.max(b)], joints: 0, ignored: 0 }, |at| list[at]);
        change(&mut exclusion);
        match (found, exclusion.joints + exclusion.ignored > 0) {
            (Ok(index), true) => return list[index] = exclusion,
            (Err(_), false) => return,
            (Ok(index), false) => list.remove(index),
            (Err(index), true) => list.insert(index, exclusion),
        }
        for slot in [a, b] {
            let row = self.wake_row(self.slots.row(slot));
            self.bodies.collider[row].traits |= traits::TIED;
            if self.bodies.collider[row].kind() != BodyKind::Static {
                self.bodies.search_afresh(row);
            }
        }
        let dynamic = [a, b].into_iter().find(|&slot| self.bodies.is_dynamic(self.slots.row(slot)));
        if let Some(slot) = dynamic.filter(|_| found.is_err()) {
            self.find_pairs_again(slot);
        }
    }
}
