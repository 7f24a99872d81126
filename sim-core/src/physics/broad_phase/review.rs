//! Ends the pairs whose colliders have parted or gone.

use crate::Capacities;
use crate::memory::layout::bytes_of;
use crate::memory::state::Table;
use crate::memory::{Arena, NONE};
use crate::physics::contacts::{ColourMasks, Contacts, OVERFLOW, Pair};
use crate::physics::space::Space;
use crate::threads::team::ThreadTeam;

const PAIRS_PER_CHUNK: usize = 1024;

/// What becomes of a pair. The usual verdict is zero.
const STALE: u8 = 1;
const UNFORESEEN: u8 = 2;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<u8>(capacities.pairs as u64) + bytes_of::<u32>(capacities.pairs as u64)
}

/// Returns the indices of the pairs that the search would take for new, since their `searched` bounds are apart.
pub(super) fn end_stale_pairs<'a>(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    scratch: &'a Arena<'_>,
    team: &ThreadTeam<'_>,
) -> &'a [u32] {
    let mut len = contacts.pairs.len();
    let (verdicts, unforeseen) = (scratch.scratch::<u8>(len), scratch.scratch::<u32>(len));
    team.for_each((&*contacts.pairs, &mut *verdicts), len, PAIRS_PER_CHUNK, |_, (pairs, verdicts)| {
        judge(space, contacts, pairs, verdicts);
    });
    let (mut index, mut count) = (0, 0);
    while let Some(skipped) = verdicts[index..len].iter().position(|&verdict| verdict != 0) {
        index += skipped;
        if verdicts[index] == STALE {
            release_contacts(space, contacts, contacts.pairs[index]);
            len -= 1;
            contacts.pairs.copy_row(len, index);
            verdicts[index] = verdicts[len];
        } else {
            (unforeseen[count], count, index) = (index as u32, count + 1, index + 1);
        }
    }
    contacts.pairs.set_len(len);
    if contacts.stale.has_attached() {
        restore_colours(space, contacts);
    }
    contacts.stale.clear();
    &unforeseen[..count]
}

/// In two passes, since no CPU could predict which pairs have a moved collider.
fn judge(space: &Space<'_>, contacts: &Contacts<'_>, pairs: &[Pair], verdicts: &mut [u8]) {
    let (mut of_moved, mut count, has_stale) = ([0; PAIRS_PER_CHUNK], 0, !contacts.stale.is_empty());
    let all = space.colliders.bounds(&space.bodies);
    verdicts.fill(0);
    for (index, pair) in pairs.iter().enumerate() {
        if has_stale && (contacts.stale.contains(pair.a) || contacts.stale.contains(pair.b)) {
            verdicts[index] = STALE;
            continue;
        }
        of_moved[count % PAIRS_PER_CHUNK] = index as u32;
        count += usize::from(all.of(pair.a).has_moved | all.of(pair.b).has_moved);
    }
    for index in of_moved[..count].iter().map(|&index| index as usize) {
        let (a, b) = (all.of(pairs[index].a), all.of(pairs[index].b));
        let (now, before) = (a.bounds.overlaps(b.bounds), a.searched.overlaps(b.searched));
        verdicts[index] = u8::from(!now) * STALE + u8::from(now & !before) * UNFORESEEN;
    }
}

pub(super) fn release_contacts(space: &mut Space<'_>, contacts: &mut Contacts<'_>, pair: Pair) {
    if pair.contact != NONE {
        let rows = [pair.a, pair.b].map(|key| (!contacts.stale.contains(key)).then(|| space.row(key)));
        let mut masks = ColourMasks::new(&mut space.bodies, rows);
        contacts.release_chain(pair.contact, &mut masks);
        // It may have lost its support, so it must not sleep before it has had time to fall.
        masks.rows.into_iter().flatten().for_each(|row| space.bodies.still_seconds.set(row, [0.0]));
    }
}

/// A body forgets all its colours when one of its colliders goes stale, but the others keep their contacts.
fn restore_colours(space: &mut Space<'_>, contacts: &Contacts<'_>) {
    for link in
        contacts.pairs.iter().flat_map(|pair| contacts.chain(pair.contact)).map(|it| &contacts.links[it as usize])
    {
        for row in [link.a, link.b].map(|key| space.row(key)) {
            if space.bodies.is_dynamic(row) && link.colour != OVERFLOW {
                space.bodies.colours[row] |= 1 << link.colour;
            }
        }
    }
}
