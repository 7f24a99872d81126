//! Keeps one pair for every two bodies that might touch.
//!
//! Bounds are loose, and only a body whose bounds changed looks for new pairs, so a heap at rest costs nothing here.

mod bounds;
mod movers;
mod review;
mod search;

pub(super) use self::bounds::{loosen, refresh_bounds};
pub(super) use self::movers::{DISTRICT_ROWS, Entry};
pub(super) use self::review::is_vacated;
use super::Physics;
use super::bodies::MOVED;
use super::contacts::{Pair, Routine};
use super::geometry::Aabb;
use crate::Capacities;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::threads::team::ThreadTeam;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<u32>(capacities.bodies as u64)
        + movers::scratch_bytes(capacities)
        + review::scratch_bytes(capacities)
        + search::scratch_bytes(capacities)
}

/// Returns how many new pairs found no room.
pub(super) fn update_pairs(physics: &mut Physics<'_>, scratch: &Arena<'_>, team: &ThreadTeam<'_>) -> u64 {
    if physics.movers.is_due(0) {
        movers::rebuild(physics, scratch, team);
    }
    let moved = moved_rows(physics, scratch);
    if moved.is_empty() && physics.vacated.is_empty() {
        return 0;
    }
    let unforeseen = review::end_stale_pairs(physics, scratch, team);
    if moved.is_empty() {
        return 0;
    }
    let (found, dropped) = search::find_new_pairs(physics, moved, unforeseen, scratch, team);
    let bodies = &mut physics.bodies;
    for &[a, b] in found {
        let form = |row: u32| bodies.collider[row as usize].form();
        let [a, b] = if form(a) <= form(b) { [a, b] } else { [b, a] };
        let routine = Routine::of(form(a), form(b)) as u32;
        let [a, b] = [a, b].map(|row| bodies.slot[row as usize]);
        physics.contacts.pairs.push(Pair { a, b, contact: NONE, slack_metres: 0.0, routine });
    }
    for row in moved.iter().map(|&row| row as usize) {
        // After a drop the search is made again.
        (bodies.flags[row], bodies.searched[row]) = if dropped == 0 {
            (bodies.flags[row] & !MOVED, bodies.bounds[row])
        } else {
            (bodies.flags[row], Aabb::EMPTY)
        };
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
