//! Gives pairs the contacts that were found for them.
//!
//! Most keep the one contact that they had, or none, and any thread can see to those. One thread commits the rest in
//! order, so that contacts, colours and drops do not depend on threads.

use bytemuck::{Pod, Zeroable};

use super::due::Due;
use super::{Staging, slack};
use crate::memory::NONE;
use crate::physics::colliders::flags::RESISTS;
use crate::physics::contacts::{ColourMasks, Contacts, Manifold, Pair};
use crate::physics::space::Space;
use crate::physics::waking::wake;
use crate::threads::scattered::Distinct;
use crate::threads::team::ThreadTeam;

const PAIRS_PER_CHUNK: usize = 256;
/// Contacts lie anywhere, so they are fetched this far ahead.
const PAIRS_AHEAD: usize = 8;

/// What is staged for a pair beside its manifolds.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PairUpdate {
    pub rotations: [[f32; 4]; 2],
    /// The pair's axis in steps, and its slack.
    pub slack_row: [f32; 4],
}

impl PairUpdate {
    /// For contacts that serve for one tick.
    pub fn spent(space: &Space<'_>, pair: &Pair) -> Self {
        let rotations = [pair.a, pair.b].map(|key| space.bodies.rotation.get(space.row(key)));
        Self { rotations, slack_row: [0.0, 0.0, 0.0, slack::SPENT] }
    }

    #[inline(always)]
    fn grant(&self, pair: &mut Pair) {
        let [x, y, z, slack_metres] = self.slack_row;
        (pair.axis, pair.slack_metres) = ([x as i8, y as i8, z as i8], slack_metres);
    }
}

/// For pairs of at most one contact. Marks as `changed` those that begin or cease to touch, which need a [`commit`].
pub fn renew(contacts: &mut Contacts<'_>, due: &[Due], staging: &mut Staging<'_>, team: &ThreadTeam<'_>) {
    let records = bytemuck::cast_slice::<_, [u32; 2]>(due);
    let of_pairs = Distinct::ascending(records, Due::PAIR).expect("pairs are listed in order");
    let of_contacts =
        Distinct::check(records, Due::CONTACT, &mut staging.contact_marks[..contacts.links.len().div_ceil(32)]);
    let of_contacts = of_contacts.expect("two pairs share a contact: the state is corrupt");
    let state = (
        (of_pairs.pick(&mut contacts.pairs), of_contacts.pick(&mut contacts.links)),
        (of_contacts.pick(&mut contacts.manifolds), of_contacts.pick(&mut contacts.rotations)),
    );
    let staged = ((due, &*staging.manifolds), (&*staging.updates, &mut *staging.changed));
    team.for_runs((state, staged), due.len(), PAIRS_PER_CHUNK, |_, _, (state, staged)| {
        let ((mut pairs, mut links), (mut manifolds, mut rotations)) = state;
        let ((due, found), (updates, changed)) = staged;
        for (at, ((due, found), update)) in due.iter().zip(found).zip(updates).enumerate() {
            links.prefetch(at + PAIRS_AHEAD);
            manifolds.prefetch(at + PAIRS_AHEAD);
            rotations.prefetch(at + PAIRS_AHEAD);
            let touches = found.points() > 0;
            changed[at] = u8::from(touches != (due.contact != NONE));
            pairs.get_mut(at).into_iter().for_each(|pair| update.grant(pair));
            if touches {
                links.get_mut(at).into_iter().for_each(|link| link.describe(found));
                manifolds.get_mut(at).into_iter().for_each(|it| *it = *found);
                rotations.get_mut(at).into_iter().for_each(|it| *it = update.rotations);
            }
        }
    });
}

/// The first manifold with no points ends those that were `found`. Returns how many there was no room for.
#[inline]
pub fn commit(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    due: Due,
    found: &[Manifold],
    update: &PairUpdate,
) -> u64 {
    let index = due.pair as usize;
    let found = &found[..found.iter().take_while(|manifold| manifold.points() > 0).count()];
    update.grant(&mut contacts.pairs[index]);

    // Old contacts are reused in order, with their colours.
    let (mut last, mut next, mut kept) = (NONE, due.contact, 0);
    while next != NONE && kept < found.len() {
        contacts.fill(next, &found[kept], update.rotations);
        (last, next, kept) = (next, contacts.links[next as usize].next, kept + 1);
    }
    if next == NONE && kept == found.len() {
        return 0;
    }

    let pair = contacts.pairs[index];
    let [a, b] = [pair.a, pair.b].map(|key| space.collider(key));
    let (rows, resists) = ([Some(a.row), Some(b.row)], a.is(RESISTS) || b.is(RESISTS));
    let masks = &mut ColourMasks::new(&mut space.bodies, rows);
    contacts.release_chain(next, masks);
    *contacts.link_after(index, last) = NONE;
    for manifold in &found[kept..] {
        let Some(contact) = contacts.allocate(&pair, resists, masks) else {
            contacts.pairs[index].slack_metres = slack::SPENT;
            break;
        };
        contacts.fill(contact, manifold, update.rotations);
        *contacts.link_after(index, last) = contact;
        (last, kept) = (contact, kept + 1);
    }
    if let Some(sleeper) = masks.rows.into_iter().flatten().find(|&row| kept > 0 && row >= space.bodies.awake()) {
        wake(space, contacts, sleeper);
    }
    (found.len() - kept) as u64
}
