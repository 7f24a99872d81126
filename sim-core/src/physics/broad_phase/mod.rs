//! Keeps one pair for every two colliders that might touch.
//!
//! Bounds are loose, and only a collider whose bounds changed looks for new pairs, so a heap at rest costs nothing here.

mod ahead;
mod bounds;
mod movers;
mod review;
mod search;

pub(super) use self::ahead::look_ahead;
pub(super) use self::bounds::refresh_bounds;
pub(super) use self::movers::{Entry, PARTITION_ROWS};
use super::collide::Routine;
use super::colliders::{self, flags};
use super::contacts::{Contacts, Pair};
use super::geometry::Aabb;
use super::space::Space;
use crate::Capacities;
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::threads::team::ThreadTeam;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<u32>(colliders::most(capacities) as u64)
        + bytes_of::<u8>(padded(capacities.bodies as usize) as u64)
        + movers::scratch_bytes(capacities)
        + review::scratch_bytes(capacities)
        + search::scratch_bytes(capacities)
}

/// Returns how many new pairs found no room.
pub(super) fn update_pairs(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    scratch: &Arena<'_>,
    team: &ThreadTeam<'_>,
) -> u64 {
    let moved = movers::moved(space, scratch);
    if moved.is_empty() && contacts.stale.is_empty() {
        return 0;
    }
    let unforeseen = review::end_stale_pairs(space, contacts, scratch, team);
    if moved.is_empty() {
        return 0;
    }
    let (found, dropped) = search::find_new_pairs(space, contacts, moved, unforeseen, scratch, team);
    for &[a, b] in found {
        let shape = |key| space.collider(key).shape();
        let [a, b] = if shape(a).kind() <= shape(b).kind() { [a, b] } else { [b, a] };
        contacts.pairs.push(Pair::new([a, b], NONE, Routine::of(&space.shapes, shape(a), shape(b)) as u8));
    }
    for &key in moved {
        let row = space.row(key);
        let (rows, index) = space.colliders.place_mut(key, row);
        // After a drop the search is made again.
        (rows.flags[index], rows.searched[index]) = if dropped == 0 {
            (rows.flags[index] & !flags::MOVED, rows.bounds[index])
        } else {
            (rows.flags[index], Aabb::EMPTY)
        };
    }
    dropped
}
