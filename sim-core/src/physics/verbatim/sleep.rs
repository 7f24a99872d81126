//! Islands that are asleep.

use crate::memory::{Arena, NONE};
use crate::physics::bodies::Rest;
use crate::physics::contacts::ColourMasks;
use crate::physics::space::{Forecasts, Space};
use crate::physics::{BodyId, BodyKind, Physics, broad_phase, narrow_phase, sleep};
use crate::threads::team::ThreadTeam;

#[doc(hidden)]
impl Physics<'_> {
    /// Of a body that is asleep. An island is a ring.
    pub fn next_in_island(&self, body: BodyId) -> Option<BodyId> {
        let (bodies, row) = (&self.space.bodies, self.space.bodies.find(body).ok()?);
        let is_asleep = row >= bodies.awake() && bodies.kind(row) != BodyKind::Static;
        is_asleep.then(|| bodies.id_in(bodies.rest[row].next_in_island))
    }

    /// An island wakes after the broad phase, and must have its contacts then. So they are found now, and parked.
    pub(crate) fn restore_sleep(&mut self, sleepers: &[(u32, BodyId)], scratch: &mut Arena<'_>, team: &ThreadTeam<'_>) {
        let Self { parameters, space, contacts, .. } = self;
        scratch.rewind();
        broad_phase::update_pairs(space, contacts, scratch, team);
        scratch.rewind();
        let threats = scratch.scratch(contacts.pairs.len());
        narrow_phase::update_contacts(space, contacts, (parameters, Forecasts(&[])), threats, scratch, team);
        scratch.rewind();

        let (roots, slots) = (scratch.scratch(space.bodies.awake()), scratch.scratch(space.bodies.awake()));
        let count = ring_up(space, sleepers, roots, slots);
        // The bodies that stay awake find their own in the first tick, as if nothing had been done here.
        contacts.retain_pairs(|contacts, pair| {
            let rows = [pair.a, pair.b].map(|key| space.row(key));
            let are_dynamic = rows.iter().all(|&row| space.bodies.is_dynamic(row));
            let is_parked = rows.iter().all(|&row| roots.get(row) != Some(&NONE))
                && (!are_dynamic || roots.get(rows[0]) == roots.get(rows[1]));
            if !is_parked {
                contacts.release_chain(pair.contact, &mut ColourMasks::new(&mut space.bodies, rows.map(Some)));
            }
            is_parked
        });
        sleep::lay_to_rest(space, contacts, &slots[..count]);
        (0..space.bodies.awake()).for_each(|row| space.search_afresh(row));
        scratch.rewind();
        self.raise_marks();
    }
}

/// Gives each awake row the first row of its island, or [`NONE`]. Lists the sleepers' slots, and returns how many they are.
fn ring_up(space: &mut Space<'_>, sleepers: &[(u32, BodyId)], roots: &mut [u32], slots: &mut [u32]) -> usize {
    let (bodies, mut count) = (&mut space.bodies, 0);
    roots.fill(NONE);
    for island in sleepers.chunk_by(|a, b| a.0 == b.0) {
        let mut first = None;
        for &(_, body) in island {
            let Some(row) = bodies.find(body).ok().filter(|&row| roots.get(row) == Some(&NONE)) else { continue };
            let root = if bodies.is_dynamic(row) { *first.get_or_insert(row) } else { row };
            let next = core::mem::replace(&mut bodies.rest[root].next_in_island, body.slot());
            bodies.rest[row] = Rest { next_in_island: if row == root { body.slot() } else { next }, parked: NONE };
            bodies.force.set(row, [0.0; 3]);
            bodies.torque.set(row, [0.0; 3]);
            (roots[row], slots[count], count) = (root as u32, body.slot(), count + 1);
        }
    }
    count
}
