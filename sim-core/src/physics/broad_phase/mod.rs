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
use self::search::Wanted;
use super::collide::Routine;
use super::colliders::{self, Key, flags};
use super::contacts::{Contacts, Pair};
use super::geometry::Aabb;
use super::space::Space;
use crate::Capacities;
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::threads::team::ThreadTeam;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<u32>(colliders::most_moving(capacities) as u64)
        + bytes_of::<u8>(padded(capacities.moving_bodies() as usize) as u64)
        + bytes_of::<Aabb>(padded(capacities.moving_bodies() as usize) as u64)
        + movers::scratch_bytes(capacities)
        + review::scratch_bytes(capacities)
        + 2 * search::scratch_bytes(capacities)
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
    let is_short = scratch.scoped(|scratch| {
        let (found, dropped) = search::find_new_pairs(space, contacts, moved, (unforeseen, Wanted::All), scratch, team);
        add_pairs(space, contacts, if dropped == 0 { found } else { &[] });
        dropped > 0
    });
    let dropped = if is_short { keep_the_ground(space, contacts, (moved, unforeseen), scratch, team) } else { 0 };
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

fn add_pairs(space: &Space<'_>, contacts: &mut Contacts<'_>, found: &[[Key; 2]]) {
    for &[a, b] in found {
        let shape = |key| space.collider(key).shape();
        let [a, b] = if shape(a).kind() <= shape(b).kind() { [a, b] } else { [b, a] };
        contacts.pairs.push(Pair::new([a, b], NONE, Routine::of(&space.shapes, shape(a), shape(b)) as u8));
    }
}

/// Where not all fit, pairs with static and kinematic bodies come first, and take the places of others, so that nothing leaves
/// the level. Returns how many are left out.
#[cold]
fn keep_the_ground(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    (moved, known): (&[Key], &[u32]),
    scratch: &Arena<'_>,
    team: &ThreadTeam<'_>,
) -> u64 {
    let (mut loose, loose_dropped) =
        search::find_new_pairs(space, contacts, moved, (known, Wanted::Loose), scratch, team);
    let (grounded, dropped) = search::find_new_pairs(space, contacts, moved, (known, Wanted::Grounded), scratch, team);
    let all = contacts.pairs.len() + loose.len() + grounded.len();
    // Those that do not touch go first.
    for spares_touching in [true, false] {
        let mut lacking = grounded.len().saturating_sub(contacts.room_for_pairs());
        contacts.retain_pairs(|contacts, pair| {
            let is_loose = space.collider(pair.a).is_dynamic() && space.collider(pair.b).is_dynamic();
            let goes = lacking > 0 && is_loose && !(spares_touching && pair.contact != NONE);
            if goes {
                review::release_contacts(space, contacts, pair);
                let awake = space.row(pair.a).min(space.row(pair.b));
                space.search_afresh(awake);
            }
            lacking -= usize::from(goes);
            !goes
        });
    }
    add_pairs(space, contacts, &grounded[..grounded.len().min(contacts.room_for_pairs())]);
    loose = &loose[..loose.len().min(contacts.room_for_pairs())];
    add_pairs(space, contacts, loose);
    (all - contacts.pairs.len()) as u64 + dropped + loose_dropped
}
