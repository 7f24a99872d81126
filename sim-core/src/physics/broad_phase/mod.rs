//! Keeps one pair for every two bodies that might touch.
//!
//! Bounds are loose, and only a body whose bounds changed looks for new pairs, so a heap at rest costs nothing here.

mod bounds;
mod movers;
mod search;

pub(super) use self::bounds::{loosen, refresh_bounds};
pub(super) use self::movers::Entry;
use super::Physics;
use super::bodies::MOVED;
use super::contacts::{Pair, Palette, Routine};
use crate::Capacities;
use crate::memory::layout::bytes_of;
use crate::memory::state::Table;
use crate::memory::{Arena, NONE};
use crate::threads::crew::Crew;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<u32>(capacities.pairs as u64)
        + bytes_of::<u32>(capacities.bodies as u64)
        + movers::scratch_bytes(capacities)
        + search::scratch_bytes(capacities)
}

/// Returns how many new pairs found no room.
pub(super) fn update_pairs(physics: &mut Physics<'_>, scratch: &Arena<'_>, crew: &Crew<'_>) -> u64 {
    if physics.movers.is_due(0) {
        movers::rebuild(physics, scratch);
    }
    let moved = moved_rows(physics, scratch);
    if moved.is_empty() && physics.vacated.is_empty() {
        return 0;
    }
    let of_moved = end_stale_pairs(physics, scratch);
    if moved.is_empty() {
        return 0;
    }
    let (found, dropped) = search::find_new_pairs(physics, moved, of_moved, scratch, crew);
    for &[a, b] in found {
        let form = |row: u32| physics.bodies.collider[row as usize].form();
        let [a, b] = if form(a) <= form(b) { [a, b] } else { [b, a] };
        let routine = Routine::of(form(a), form(b)) as u32;
        let [a, b] = [a, b].map(|row| physics.bodies.slot[row as usize]);
        physics.contacts.pairs.push(Pair { a, b, contact: NONE, slack_metres: 0.0, routine });
    }
    // After a drop the flags stay, so that the search is made again.
    if dropped == 0 {
        moved.iter().for_each(|&row| physics.bodies.flags[row as usize] &= !MOVED);
    }
    dropped
}

/// The rows that must look for pairs.
fn moved_rows<'a>(physics: &Physics<'_>, scratch: &'a Arena<'_>) -> &'a [u32] {
    let (awake, bodies) = (physics.awake(), &physics.bodies);
    let (moved, mut count) = (scratch.scratch::<u32>(awake), 0);
    for (row, flags) in bodies.flags[..awake].iter().enumerate() {
        moved[count] = row as u32;
        count += usize::from(flags & MOVED != 0);
    }
    &moved[..count]
}

/// Ends the pairs whose bodies have parted or gone. Returns the indices of the others that have a moved body.
fn end_stale_pairs<'a>(physics: &mut Physics<'_>, scratch: &'a Arena<'_>) -> &'a [u32] {
    let (of_moved, mut count) = (scratch.scratch::<u32>(physics.contacts.pairs.len()), 0);
    let (slots, bodies, vacated) = (&physics.slots, &mut physics.bodies, &*physics.vacated);
    let living_row = |slot: u32| (!is_vacated(vacated, slot)).then(|| slots.row(slot));
    physics.contacts.retain_pairs(|contacts, pair, index| {
        let rows = [living_row(pair.a), living_row(pair.b)];
        if let [Some(a), Some(b)] = rows {
            if (bodies.flags[a] | bodies.flags[b]) & MOVED == 0 {
                return true;
            }
            if bodies.bounds[a].overlaps(&bodies.bounds[b]) {
                of_moved[count] = index;
                count += 1;
                return true;
            }
        }
        if pair.contact != NONE {
            let mut palette = Palette::new(bodies, rows);
            contacts.release_chain(pair.contact, &mut palette);
            // It may have lost its support, so it must not sleep before it has had time to fall.
            palette.rows.into_iter().flatten().for_each(|row| bodies.still_seconds.set(row, [0.0]));
        }
        false
    });
    physics.vacated.set_len(0);
    &of_moved[..count]
}

/// Whether a slot's body was removed or changed since the last tick.
#[inline]
pub(super) fn is_vacated(vacated: &[u32], slot: u32) -> bool {
    vacated.get(slot as usize / 32).is_some_and(|word| word >> (slot % 32) & 1 == 1)
}
