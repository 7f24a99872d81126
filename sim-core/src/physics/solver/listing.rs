//! Lists the awake contacts and joints, each with its bodies and its colour.

use bytemuck::{Pod, Zeroable};

use super::body_view::{BodyView, SolverRows};
use super::demand::Demand;
use super::entry::{Entry, READ_ONLY, marks};
use crate::Capacities;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::colliders::Key;
use crate::physics::contacts::{Contacts, Link, OVERFLOW, Pair, link_marks};
use crate::physics::joints::Record;
use crate::threads::split::Chunks;
use crate::threads::team::ThreadTeam;

const PAIRS_PER_CHUNK: usize = 1024;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let (contacts, joints, bodies) = (capacities.contacts, capacities.joints, capacities.moving_bodies());
    bytes_of::<Entry>(contacts as u64 + joints as u64) + bytes_of::<u32>(if joints == 0 { 0 } else { bodies as u64 })
}

/// What it needs beyond that, and gives back before it returns.
pub(super) const fn passing_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Entry>(capacities.pairs as u64)
        + bytes_of::<Tally>(capacities.pairs.div_ceil(PAIRS_PER_CHUNK as u32) as u64)
}

/// What was listed of one chunk of pairs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    count: u32,
    marks: u32,
}

/// Also returns how many of them are contacts.
pub(super) fn list<'a>(
    view: &BodyView<'_>,
    contacts: &Contacts<'_>,
    joints: &[Record],
    scratch: &'a Arena<'_>,
    team: &ThreadTeam<'_>,
) -> (&'a mut [Entry], u32) {
    let entries = scratch.scratch::<Entry>(contacts.links.len() + joints.len());
    let contact_count = scratch.scoped(|scratch| Lister { view, contacts }.list(entries, scratch, team));
    let joint_count = list_joints(view, joints, &mut entries[contact_count..], scratch);
    (&mut entries[..contact_count + joint_count], contact_count as u32)
}

struct Lister<'a> {
    view: &'a BodyView<'a>,
    contacts: &'a Contacts<'a>,
}

impl Lister<'_> {
    /// The threads list each pair's first contact, and one thread closes the gaps and adds the others.
    fn list(&self, entries: &mut [Entry], scratch: &Arena<'_>, team: &ThreadTeam<'_>) -> usize {
        let (pairs, chunks) = (&*self.contacts.pairs, self.contacts.pairs.len().div_ceil(PAIRS_PER_CHUNK));
        let (tallies, firsts) = (scratch.scratch::<Tally>(chunks), scratch.scratch::<Entry>(pairs.len()));
        let out = (Chunks(&mut *firsts, PAIRS_PER_CHUNK), &mut *tallies);
        team.for_each(out, chunks, 1, |chunk, (Chunks(entries, _), tally)| {
            tally[0] = self.list_firsts(&pairs[chunk * PAIRS_PER_CHUNK..][..entries.len()], entries);
        });

        let (mut count, mut all_marks) = (0, 0);
        for (first, tally) in (0..).step_by(PAIRS_PER_CHUNK).zip(tallies) {
            entries[count..][..tally.count as usize].copy_from_slice(&firsts[first..][..tally.count as usize]);
            (count, all_marks) = (count + tally.count as usize, all_marks | tally.marks as u8);
        }
        for first in 0..if all_marks & marks::FOLLOWED == 0 { 0 } else { count } {
            let mut entry = entries[first];
            while entry.marks & marks::FOLLOWED != 0 {
                let link = &self.contacts.links[entry.constraint as usize];
                entry = self.entry((self.view.rows(), &self.contacts.links), link.next, [link.a.0, link.b.0]);
                (entries[count], count) = (entry, count + 1);
            }
        }
        count
    }

    /// In two passes, since no CPU could predict which pairs touch.
    fn list_firsts(&self, pairs: &[Pair], entries: &mut [Entry]) -> Tally {
        let (mut count, mut marks) = (0, 0);
        for pair in pairs {
            entries[count] = Entry { constraint: pair.contact, rows: [pair.a.0, pair.b.0], ..Entry::zeroed() };
            count += usize::from(pair.contact != NONE);
        }
        let (rows, links) = (self.view.rows(), &*self.contacts.links);
        for entry in &mut entries[..count] {
            *entry = self.entry((rows, links), entry.constraint, entry.rows);
            marks |= entry.marks;
        }
        Tally { count: count as u32, marks: marks.into() }
    }

    #[inline(always)]
    fn entry(&self, (all, links): (SolverRows<'_>, &[Link]), contact: u32, keys @ [a, b]: [u32; 2]) -> Entry {
        let (link, [a, b]) = (&links[contact as usize], [all.keys.row(Key(a)), all.keys.row(Key(b))]);
        let ((of_a, a_has_extra), (of_b, b_has_extra)) = (all.of(a), all.of(b));
        let rows = [of_a, of_b];
        assert!(rows[0] & rows[1] & READ_ONLY == 0, "a contact has no awake dynamic body: the state is corrupt");
        assert!(
            [link.a.0, link.b.0] == keys && link.colour <= OVERFLOW,
            "a contact is another's: the state is corrupt"
        );
        let is_deep = link.marks & link_marks::DEEP != 0
            || (link.marks & link_marks::NEW != 0 && self.was_put_there([a, b], contact));
        let marks = (link.marks & link_marks::BOUNCY)
            | (u8::from(is_deep) * marks::DEEP)
            | (u8::from(link.marks & link_marks::RESISTS != 0) * (marks::RESISTS | marks::EXTRA))
            | (u8::from(link.marks & link_marks::MEASURED != 0) * marks::MEASURED)
            | (u8::from(a_has_extra | b_has_extra) * marks::EXTRA)
            | (u8::from(link.next != NONE) * marks::FOLLOWED);
        Entry { constraint: contact, rows, colour: link.colour, form: link.points, marks, demand: Demand::NONE }
    }

    /// Whether two bodies overlap by far more than they have just moved.
    #[inline(never)]
    fn was_put_there(&self, rows: [usize; 2], contact: u32) -> bool {
        let [a, b] = rows.map(|row| self.view.bodies.travel[row]);
        -self.contacts.manifolds[contact as usize].least_separation()
            > 2.0 * (a.shift.distance(b.shift) + a.turn_metres + b.turn_metres)
    }
}

/// Each takes the first colour that no contact or earlier joint of its bodies has.
fn list_joints(view: &BodyView<'_>, joints: &[Record], entries: &mut [Entry], scratch: &Arena<'_>) -> usize {
    if joints.is_empty() {
        return 0;
    }
    let (taken, all, mut count) = (scratch.scratch::<u32>(view.awake), view.rows(), 0);
    taken.copy_from_slice(&view.bodies.colours[..view.awake]);
    for (joint, record) in (0..).zip(joints) {
        let rows = record.bodies.map(|slot| all.of(all.keys.row(Key::sole(slot))).0);
        if rows[0] & rows[1] & READ_ONLY != 0 {
            continue;
        }
        let used = rows.iter().filter_map(|&row| taken.get(row as usize)).fold(0, |all, colours| all | colours);
        let colour = used.trailing_ones() as u8;
        for row in rows.into_iter().filter(|&row| row & READ_ONLY == 0 && colour != OVERFLOW) {
            taken[row as usize] |= 1 << colour;
        }
        let (form, marks) = (record.kind() as u8, marks::JOINT | (u8::from(record.is_weld()) * marks::WELD));
        entries[count] = Entry { constraint: joint, rows, colour, form, marks, demand: Demand::NONE };
        count += 1;
    }
    count
}
