//! Keeps the tree of awake bodies true between ticks, so that queries need no step before them.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};

use crate::Capacities;
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::Physics;
use crate::physics::bodies::MOVED;
use crate::physics::geometry::{Aabb, Leaf, PackedTree};

/// The bounds of one row.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub bounds: Aabb,
    pub row: u32,
}

impl Leaf for Entry {
    #[inline(always)]
    fn bounds(&self) -> Aabb {
        self.bounds
    }

    #[inline(always)]
    fn tie_break(&self, other: &Self) -> Ordering {
        self.row.cmp(&other.row)
    }
}

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Entry>(capacities.bodies as u64)
}

/// Brings the tree up to date with the bodies that are flagged as moved.
pub(super) fn follow(physics: &mut Physics<'_>, scratch: &Arena<'_>) {
    let (bodies, flags) = (&physics.bodies, &physics.bodies.flags[..physics.awake()]);
    if physics.movers.is_due(flags.iter().filter(|&flags| flags & MOVED != 0).count()) {
        return rebuild(physics, scratch);
    }
    for row in (0..flags.len()).filter(|&row| flags[row] & MOVED != 0) {
        physics.movers.update(bodies.rest[row].leaf, bodies.bounds[row]);
    }
}

pub(super) fn rebuild(physics: &mut Physics<'_>, scratch: &Arena<'_>) {
    let (entries, bodies) = (scratch.scratch::<Entry>(physics.awake()), &mut physics.bodies);
    for (row, (entry, &bounds)) in (0..).zip(entries.iter_mut().zip(bodies.bounds.iter())) {
        *entry = Entry { bounds, row };
    }
    PackedTree::sort(entries);
    physics.movers.rebuild(entries.iter().map(|entry| (bodies.slot[entry.row as usize], entry.bounds)));
    (0..).zip(&*entries).for_each(|(leaf, entry)| bodies.rest[entry.row as usize].leaf = leaf);
}

impl Physics<'_> {
    /// Has the awake bodies in `region` look for pairs again, since a body has come to rest there unseen by them.
    pub(in crate::physics) fn alert_awake(&mut self, region: Aabb) {
        let (movers, slots, flags) = (&self.movers, &self.slots, &mut self.bodies.flags);
        self.shapes.leaves_in(movers.tree(), region, &mut |leaf| flags[slots.row(movers.item(leaf))] |= MOVED);
    }

    /// Calls `visit` with the rows of the bodies that are not static and whose bounds overlap `region`.
    pub(in crate::physics) fn moving_within(&self, region: Aabb, visit: &mut dyn FnMut(usize)) {
        self.shapes.leaves_in(self.movers.tree(), region, &mut |leaf| visit(self.slots.row(self.movers.item(leaf))));
        self.sleepers.overlapping(region).for_each(|slot| visit(self.slots.row(slot)));
    }

    /// The same for bodies of every kind.
    pub(in crate::physics) fn rows_within(&self, region: Aabb, visit: &mut dyn FnMut(usize)) {
        self.statics.overlapping(region).for_each(|slot| visit(self.slots.row(slot)));
        self.moving_within(region, visit);
    }
}
