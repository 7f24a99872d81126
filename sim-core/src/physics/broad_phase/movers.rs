//! Keeps the tree of awake bodies true between ticks, so that queries need no step before them.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};

use crate::Capacities;
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::Physics;
use crate::physics::geometry::{Aabb, Leaf, PackedTree};
use crate::threads::team::ThreadTeam;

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

/// The rows of awake bodies are in runs of this many, each of which is one branch of the tree, and so one place.
pub const DISTRICT_ROWS: usize = 512;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Entry>(capacities.bodies as u64)
        + bytes_of::<u32>(capacities.bodies.div_ceil(DISTRICT_ROWS as u32) as u64)
}

/// Brings the tree up to date with the bodies that are flagged as moved. Rows may move.
pub(super) fn follow(physics: &mut Physics<'_>, scratch: &Arena<'_>, team: &ThreadTeam<'_>) {
    let moved = super::moved_rows(physics, scratch);
    if physics.movers.is_due(moved.len()) {
        return rebuild(physics, scratch, team);
    }
    for row in moved.iter().map(|&row| row as usize) {
        physics.movers.update(physics.bodies.rest[row].leaf, physics.bodies.bounds[row]);
    }
}

pub(super) fn rebuild(physics: &mut Physics<'_>, scratch: &Arena<'_>, team: &ThreadTeam<'_>) {
    let (count, bodies) = (physics.awake(), &mut physics.bodies);
    let entries = scratch.scratch::<Entry>(count);
    for (row, (entry, &bounds)) in (0..).zip(entries.iter_mut().zip(bodies.bounds.iter())) {
        *entry = Entry { bounds, row };
    }
    let mut span = count.next_power_of_two();
    while span > DISTRICT_ROWS {
        team.for_each(&mut *entries, count, span, |_, group| PackedTree::part(group, span / 2));
        span /= 2;
    }
    team.for_each(&mut *entries, count, DISTRICT_ROWS, |_, district| PackedTree::sort(district));
    physics.movers.rebuild(entries.iter().map(|entry| (bodies.slot[entry.row as usize], entry.bounds)));
    (0..).zip(&*entries).for_each(|(leaf, entry)| bodies.rest[entry.row as usize].leaf = leaf);
    move_into_districts(physics, scratch);
}

/// Only the rows that are in the wrong district move.
fn move_into_districts(physics: &mut Physics<'_>, scratch: &Arena<'_>) {
    let district_of = |physics: &Physics<'_>, row: usize| physics.bodies.rest[row].leaf as usize / DISTRICT_ROWS;
    // In each district, the rows before this one belong there.
    let unchecked = scratch.scratch::<u32>(physics.awake().div_ceil(DISTRICT_ROWS));
    (0..).step_by(DISTRICT_ROWS).zip(&mut *unchecked).for_each(|(first, row)| *row = first);
    for row in 0..physics.awake() {
        while district_of(physics, row) != row / DISTRICT_ROWS {
            let home = district_of(physics, row);
            while district_of(physics, unchecked[home] as usize) == home {
                unchecked[home] += 1;
            }
            physics.swap_rows(row, unchecked[home] as usize);
        }
    }
}

impl Physics<'_> {
    /// Has the awake bodies in `region` look for pairs again, since a body has come to rest there unseen by them.
    pub(in crate::physics) fn alert_awake(&mut self, region: Aabb) {
        let (movers, slots, bodies) = (&self.movers, &self.slots, &mut self.bodies);
        self.shapes.leaves_in(movers.tree(), region, &mut |leaf| bodies.search_afresh(slots.row(movers.item(leaf))));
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
