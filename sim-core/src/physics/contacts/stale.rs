//! The colliders that were removed or changed since the last tick, which ends their pairs in a pass that it makes anyway.

use crate::Capacities;
use crate::invariant::{Checked, require};
use crate::memory::state::{Table, state};
use crate::memory::stream::Stream;
use crate::physics::colliders::Key;
use crate::physics::space::Space;

state! {
    /// One bit for each key.
    pub struct StaleKeys<'r>(capacities: &Capacities) {
        sole: Stream<'r, u32> = capacities.bodies.div_ceil(32),
        attached: Stream<'r, u32> = capacities.colliders.div_ceil(32),
    }
}

impl StaleKeys<'_> {
    pub fn insert(&mut self, key: Key) {
        let (words, bit) = key.attached().map_or((&mut self.sole, key.0 as usize), |index| (&mut self.attached, index));
        *words.reach(bit / 32) |= 1 << (bit % 32);
    }

    #[inline(always)]
    pub fn contains(&self, key: Key) -> bool {
        let (words, bit) = key.attached().map_or((&self.sole, key.0 as usize), |index| (&self.attached, index));
        words.get(bit / 32).is_some_and(|word| word >> (bit % 32) & 1 == 1)
    }

    pub fn is_empty(&self) -> bool {
        self.sole.is_empty() && !self.has_attached()
    }

    pub fn has_attached(&self) -> bool {
        !self.attached.is_empty()
    }

    pub fn check(&self, space: &Space<'_>) -> Checked {
        let fits = |words: &[u32], keys: usize| words.len() <= keys.div_ceil(32);
        let are_keys =
            fits(&self.sole, space.bodies.slots.table().len()) && fits(&self.attached, space.colliders.pool_len());
        require(are_keys, "a collider that never was is marked as changed")
    }

    pub fn clear(&mut self) {
        self.sole.set_len(0);
        self.attached.set_len(0);
    }
}
