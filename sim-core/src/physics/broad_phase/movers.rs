//! Keeps the tree of awake colliders quick to search, and the rows of their bodies in its order.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};

use crate::Capacities;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::colliders::{self, Key, flags::MOVED};
use crate::physics::geometry::{Aabb, Leaf, PackedTree};
use crate::physics::space::Space;
use crate::threads::team::ThreadTeam;

/// The bounds of a body's row, or of an attached collider's key.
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
pub const PARTITION_ROWS: usize = 512;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Entry>(colliders::most_moving(capacities) as u64)
        + bytes_of::<u32>(capacities.moving_bodies() as u64)
        + bytes_of::<u32>(capacities.moving_bodies().div_ceil(PARTITION_ROWS as u32) as u64)
}

/// The colliders that must look for pairs.
pub(super) fn moved<'a>(space: &Space<'_>, scratch: &'a Arena<'_>) -> &'a [Key] {
    let (awake, colliders) = (space.bodies.awake(), &space.colliders);
    let (moved, mut count) = (scratch.scratch::<Key>(awake + colliders.attached_count()), 0);
    for (&slot, flags) in space.bodies.slot[..awake].iter().zip(&*colliders.own.flags) {
        moved[count] = Key::sole(slot);
        count += usize::from(flags & MOVED != 0);
    }
    for collider in space.awake_assemblies().flat_map(|row| space.colliders_of(row)).filter(|it| it.is(MOVED)) {
        (moved[count], count) = (collider.key, count + 1);
    }
    &moved[..count]
}

/// Brings the tree up to date with the colliders that are flagged as moved. Rows may move.
pub(super) fn follow(space: &mut Space<'_>, scratch: &Arena<'_>, team: &ThreadTeam<'_>) {
    let moved = moved(space, scratch);
    if space.movers.is_due(moved.len()) {
        return rebuild(space, scratch, team);
    }
    for &key in moved {
        let collider = space.colliders.view(key, &space.bodies);
        space.movers.update(collider.leaf(), *collider.bounds());
    }
}

pub(super) fn rebuild(space: &mut Space<'_>, scratch: &Arena<'_>, team: &ThreadTeam<'_>) {
    let awake = space.bodies.awake();
    let (entries, mut count) = (scratch.scratch::<Entry>(awake + space.colliders.attached_count()), 0);
    for (row, &bounds) in space.colliders.own.bounds[..awake].iter().enumerate() {
        entries[count] = Entry { bounds, row: row as u32 };
        count += usize::from(space.colliders.has_sole(row));
    }
    for collider in space.awake_assemblies().flat_map(|row| space.colliders_of(row)) {
        (entries[count], count) = (Entry { bounds: *collider.bounds(), row: collider.key.0 }, count + 1);
    }
    let entries = &mut entries[..count];
    let mut span = count.next_power_of_two();
    while span > PARTITION_ROWS {
        team.for_each(&mut *entries, count, span, |_, group| PackedTree::part(group, span / 2));
        span /= 2;
    }
    team.for_each(&mut *entries, count, PARTITION_ROWS, |_, partition| PackedTree::sort(partition));

    let Space { bodies, colliders, movers, .. } = space;
    let key_of = |entry: &Entry| {
        Key(entry.row).attached().map_or_else(|| Key::sole(bodies.slot[entry.row as usize]), |_| Key(entry.row))
    };
    movers.rebuild(entries.iter().map(|entry| (key_of(entry).0, entry.bounds)));
    // A body takes the place of its first leaf, and those with none come last.
    let (places, mut next) = (scratch.scratch::<u32>(awake), 0..);
    places.fill(NONE);
    for (leaf, entry) in (0..).zip(&*entries) {
        let key = Key(entry.row);
        let row = key.attached().map_or(entry.row as usize, |_| bodies.row(colliders.body_slot(key)));
        let (rows, index) = colliders.place_mut(key, row);
        rows.leaf[index] = leaf;
        if places[row] == NONE {
            places[row] = next.next().expect("it is endless");
        }
    }
    places.iter_mut().filter(|place| **place == NONE).zip(next).for_each(|(place, next)| *place = next);
    move_into_partitions(space, places, scratch);
}

/// Only the rows that are in the wrong partition move.
fn move_into_partitions(space: &mut Space<'_>, places: &mut [u32], scratch: &Arena<'_>) {
    let partition_of = |places: &[u32], row: usize| places[row] as usize / PARTITION_ROWS;
    // In each partition, the rows before this one belong there.
    let unchecked = scratch.scratch::<u32>(places.len().div_ceil(PARTITION_ROWS));
    (0..).step_by(PARTITION_ROWS).zip(&mut *unchecked).for_each(|(first, row)| *row = first);
    for row in 0..places.len() {
        while partition_of(places, row) != row / PARTITION_ROWS {
            let home = partition_of(places, row);
            while partition_of(places, unchecked[home] as usize) == home {
                unchecked[home] += 1;
            }
            places.swap(row, space.swap_rows(row, unchecked[home] as usize));
        }
    }
}
