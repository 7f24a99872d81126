//! Gives pairs the contacts that were found for them.
//!
//! Most keep the one contact that they had, or none, and any thread can see to those. One thread commits the rest in
//! order, so that contacts, colours and drops do not depend on threads.

use bytemuck::{Pod, Zeroable};

use super::due::Due;
use super::slack;
use crate::memory::NONE;
use crate::physics::Physics;
use crate::physics::contacts::{Contacts, Manifold, Palette};
use crate::threads::crew::Crew;
use crate::threads::shared::Shared;

const PAIRS_PER_CHUNK: usize = 256;

/// What is staged for a pair beside its manifolds.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Note {
    pub rotations: [[f32; 4]; 2],
    pub slack_metres: f32,
}

/// For pairs of at most one contact. Marks as `changed` those that begin or cease to touch, which need a [`commit`].
pub fn renew(
    contacts: &mut Contacts<'_>,
    due: &[Due],
    found: &[Manifold],
    notes: &[Note],
    changed: &mut [u8],
    crew: &Crew<'_>,
) {
    let (pairs, links) = (&Shared::new(&mut contacts.pairs), &Shared::new(&mut contacts.links));
    let (manifolds, rotations) = (&Shared::new(&mut contacts.manifolds), &Shared::new(&mut contacts.rotations));
    crew.for_runs(
        ((due, found), (notes, changed)),
        due.len(),
        PAIRS_PER_CHUNK,
        |_, _, ((due, found), (notes, changed))| {
            for ((due, manifold), (note, changed)) in due.iter().zip(found).zip(notes.iter().zip(changed)) {
                let touches = manifold.points() > 0;
                *changed = u8::from(touches != (due.contact != NONE));
                let kept = if touches { due.contact } else { NONE };
                pairs.change(due.pair, |pair| pair.slack_metres = note.slack_metres);
                links.change(kept, |link| link.describe(manifold));
                manifolds.change(kept, |it| *it = *manifold);
                rotations.change(kept, |it| *it = note.rotations);
            }
        },
    );
}

/// The first manifold with no points ends those that were `found`. Returns how many there was no room for.
#[inline]
pub fn commit(physics: &mut Physics<'_>, due: Due, found: &[Manifold], note: &Note) -> u64 {
    let (index, contacts) = (due.pair as usize, &mut physics.contacts);
    let found = &found[..found.iter().take_while(|manifold| manifold.points() > 0).count()];
    contacts.pairs[index].slack_metres = note.slack_metres;

    // Old contacts are reused in order, with their colours.
    let (mut last, mut next, mut kept) = (NONE, due.contact, 0);
    while next != NONE && kept < found.len() {
        contacts.fill(next, &found[kept], note.rotations);
        (last, next, kept) = (next, contacts.links[next as usize].next, kept + 1);
    }
    if next == NONE && kept == found.len() {
        return 0;
    }

    let pair = contacts.pairs[index];
    let palette = &mut Palette::new(&mut physics.bodies, [pair.a, pair.b].map(|slot| Some(physics.slots.row(slot))));
    contacts.release_chain(next, palette);
    *contacts.link_after(index, last) = NONE;
    for manifold in &found[kept..] {
        let Some(contact) = contacts.allocate(&pair, palette) else {
            contacts.pairs[index].slack_metres = slack::SPENT;
            break;
        };
        contacts.fill(contact, manifold, note.rotations);
        *contacts.link_after(index, last) = contact;
        (last, kept) = (contact, kept + 1);
    }
    if let Some(sleeper) = palette.rows.into_iter().flatten().find(|&row| kept > 0 && row >= physics.awake()) {
        physics.wake_row(sleeper);
    }
    (found.len() - kept) as u64
}
