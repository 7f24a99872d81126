//! Ends the pairs whose bodies have parted or gone.

use crate::Capacities;
use crate::memory::layout::bytes_of;
use crate::memory::state::Table;
use crate::memory::{Arena, NONE};
use crate::physics::Physics;
use crate::physics::bodies::MOVED;
use crate::physics::contacts::{Pair, Palette};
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
    physics: &mut Physics<'_>,
    scratch: &'a Arena<'_>,
    team: &ThreadTeam<'_>,
) -> &'a [u32] {
    let (mut len, world) = (physics.contacts.pairs.len(), &*physics);
    let (verdicts, unforeseen) = (scratch.scratch::<u8>(len), scratch.scratch::<u32>(len));
    team.for_each((&*world.contacts.pairs, &mut *verdicts), len, PAIRS_PER_CHUNK, |_, (pairs, verdicts)| {
        judge(world, pairs, verdicts);
    });
    let (mut index, mut count) = (0, 0);
    while let Some(skipped) = verdicts[index..len].iter().position(|&verdict| verdict != 0) {
        index += skipped;
        if verdicts[index] == STALE {
            release_contacts(physics, physics.contacts.pairs[index]);
            len -= 1;
            physics.contacts.pairs.copy_row(len, index);
            verdicts[index] = verdicts[len];
        } else {
            (unforeseen[count], count, index) = (index as u32, count + 1, index + 1);
        }
    }
    physics.contacts.pairs.set_len(len);
    physics.vacated.set_len(0);
    &unforeseen[..count]
}

/// In two passes, since no CPU could predict which pairs have a moved body.
fn judge(physics: &Physics<'_>, pairs: &[Pair], verdicts: &mut [u8]) {
    let (bodies, vacated) = (&physics.bodies, &*physics.vacated);
    let (mut of_moved, mut count) = ([[0; 3]; PAIRS_PER_CHUNK], 0);
    verdicts.fill(0);
    for (index, pair) in pairs.iter().enumerate() {
        if is_vacated(vacated, pair.a) || is_vacated(vacated, pair.b) {
            verdicts[index] = STALE;
            continue;
        }
        let (a, b) = (physics.slots.row(pair.a), physics.slots.row(pair.b));
        of_moved[count] = [index as u32, a as u32, b as u32];
        count += usize::from((bodies.flags[a] | bodies.flags[b]) & MOVED != 0);
    }
    for [index, a, b] in of_moved[..count].iter().map(|it| it.map(|it| it as usize)) {
        let (now, before) =
            (bodies.bounds[a].overlaps(&bodies.bounds[b]), bodies.searched[a].overlaps(&bodies.searched[b]));
        verdicts[index] = u8::from(!now) * STALE + u8::from(now & !before) * UNFORESEEN;
    }
}

fn release_contacts(physics: &mut Physics<'_>, pair: Pair) {
    if pair.contact != NONE {
        let rows = [pair.a, pair.b].map(|slot| (!is_vacated(&physics.vacated, slot)).then(|| physics.slots.row(slot)));
        let mut palette = Palette::new(&mut physics.bodies, rows);
        physics.contacts.release_chain(pair.contact, &mut palette);
        // It may have lost its support, so it must not sleep before it has had time to fall.
        palette.rows.into_iter().flatten().for_each(|row| physics.bodies.still_seconds.set(row, [0.0]));
    }
}

/// Whether a slot's body was removed or changed since the last tick.
#[inline]
pub fn is_vacated(vacated: &[u32], slot: u32) -> bool {
    vacated.get(slot as usize / 32).is_some_and(|word| word >> (slot % 32) & 1 == 1)
}
