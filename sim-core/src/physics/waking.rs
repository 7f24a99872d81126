//! Wakes islands.

use bytemuck::Zeroable;

use super::bodies::{BodyKind, Rest};
use super::contacts::Contacts;
use super::geometry::Aabb;
use super::space::Space;

/// Wakes a body's island and restarts its own timer. Returns where its row is now.
pub fn wake(space: &mut Space<'_>, contacts: &mut Contacts<'_>, row: usize) -> usize {
    let (slot, kind) = (space.bodies.slot[row], space.bodies.kind(row));
    if row < space.bodies.awake() {
        space.bodies.still_seconds.set(row, [0.0]);
    } else if kind != BodyKind::Static {
        wake_island(space, contacts, slot);
        if kind == BodyKind::Kinematic {
            space.for_each_key(space.bodies.row(slot), |space, key| {
                wake_within(space, contacts, *space.collider(key).bounds())
            });
        }
    }
    space.bodies.row(slot)
}

/// Wakes the islands of the dynamic bodies that have a collider whose bounds overlap `region`.
pub fn wake_within(space: &mut Space<'_>, contacts: &mut Contacts<'_>, region: Aabb) {
    loop {
        let Some(row) = space.sleepers_within(region).find(|it| it.is_dynamic()).map(|it| it.row) else { return };
        wake_island(space, contacts, space.bodies.slot[row]);
    }
}

fn wake_island(space: &mut Space<'_>, contacts: &mut Contacts<'_>, first: u32) {
    let mut slot = first;
    loop {
        let row = space.move_to_movers(space.bodies.row(slot));
        let rest = core::mem::replace(&mut space.bodies.rest[row], Rest::zeroed());
        contacts.unpark(rest.parked);
        space.bodies.still_seconds.set(row, [0.0]);
        slot = rest.next_in_island;
        if slot == first {
            return;
        }
    }
}
