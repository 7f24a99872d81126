//! Pairs of nearby colliders, and the contacts of those that touch.
//!
//! Only pairs with an awake body are listed. When an island sleeps, its contacts are parked on its bodies, with their
//! impulses and colours, and its other pairs are forgotten until it wakes.

mod colours;
mod invariants;
mod manifold;
mod stale;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub(super) use self::colours::{COLOURS, ColourMasks, OVERFLOW};
pub(super) use self::invariants::label_islands;
pub(super) use self::manifold::{Manifold, Manifolds};
use self::stale::StaleKeys;
use super::colliders::Key;
use crate::Capacities;
use crate::memory::NONE;
use crate::memory::slots::FreeList;
use crate::memory::state::{Single, Table, state};
use crate::memory::stream::Stream;

/// Two colliders whose bounds overlap. At least one is on a dynamic body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pair {
    pub a: Key,
    pub b: Key,
    /// The first of its contacts, if they touch.
    pub contact: u32,
    /// How far the bodies may move against each other before the narrow phase must look at them again.
    pub slack_metres: f32,
    /// If a plane parts them, its normal from A to B, in [`AXIS_STEPS`]. Only motion along that uses up slack. Else zero.
    pub axis: [i8; 3],
    pub routine: u8,
}

pub(super) const AXIS_STEPS: f32 = 127.0;

impl Pair {
    /// It is due.
    pub fn new([a, b]: [Key; 2], contact: u32, routine: u8) -> Self {
        Self { a, b, contact, slack_metres: 0.0, axis: [0; 3], routine }
    }

    /// The axis in steps, and the slack.
    #[inline(always)]
    pub fn slack_row(&self) -> [f32; 4] {
        [self.axis[0].into(), self.axis[1].into(), self.axis[2].into(), self.slack_metres]
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Link {
    pub a: Key,
    pub b: Key,
    /// The next contact of the same pair, of the same sleeping body, or in the free list.
    pub next: u32,
    /// The force along its normal, but for brief peaks and dips.
    pub sustained_load: f32,
    pub colour: u8,
    pub points: u8,
    /// Of [`link_marks`].
    pub marks: u8,
    pub routine: u8,
}

/// The bits of [`Link::marks`].
pub(super) mod link_marks {
    pub const BOUNCY: u8 = 1;
    /// The solver has not had it yet.
    pub const NEW: u8 = 2;
    /// Its bodies were put into each other, and have yet to come apart.
    pub const DEEP: u8 = 4;
    /// One of its colliders resists rolling or spinning.
    pub const RESISTS: u8 = 8;
    /// It is part of an impact in this tick, so its impulse is wanted.
    pub const MEASURED: u8 = 16;
    /// It was in a hard island on its last tick.
    pub const PROMOTED: u8 = 0x80;
}

impl Link {
    #[inline(always)]
    pub fn describe(&mut self, manifold: &Manifold) {
        (self.points, self.marks) =
            (manifold.points(), self.marks & !link_marks::BOUNCY | u8::from(manifold.is_bouncy()));
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    free: FreeList,
    /// These keep their room in the list, so that waking cannot fail.
    parked_pairs: u32,
}

state! {
    pub(super) struct Contacts<'r>(capacities: &Capacities) {
        header: Single<'r, Header> = (),
        pub pairs: Stream<'r, Pair> = capacities.pairs,
        pub links: Stream<'r, Link> = capacities.contacts,
        pub manifolds: Stream<'r, Manifold> = capacities.contacts,
        /// Of the two bodies, when the manifold was found.
        pub rotations: Stream<'r, [[f32; 4]; 2]> = capacities.contacts,
        /// Against rolling, on B. It goes only as far as the last contact that resists.
        pub rolling_impulses: Stream<'r, Vec3> = capacities.contacts,
        pub stale: StaleKeys<'r> = capacities,
    }
}

impl Contacts<'_> {
    pub fn pair_count(&self) -> u32 {
        self.header.parked_pairs.saturating_add(self.pairs.len() as u32)
    }

    pub fn room_for_pairs(&self) -> usize {
        self.pairs.room() - self.header.parked_pairs as usize
    }

    pub fn slots_used(&self) -> u32 {
        self.links.len() as u32
    }

    #[inline]
    pub fn chain(&self, first: u32) -> impl Iterator<Item = u32> {
        let present = |contact| (contact != NONE).then_some(contact);
        core::iter::successors(present(first), move |&contact| present(self.links[contact as usize].next))
    }

    /// A new contact for `pair`, for the caller to [`fill`](Self::fill) and link, or `None` if there is no room.
    pub fn allocate(&mut self, pair: &Pair, resists: bool, masks: &mut ColourMasks<'_>) -> Option<u32> {
        let reused = self.header.free.pop(|contact| self.links[contact].next);
        let contact = reused.or((self.links.room() > 0).then_some(self.links.len() as u32))?;
        let (colour, routine) = (masks.take(), pair.routine);
        self.links.put(
            contact,
            Link {
                a: pair.a,
                b: pair.b,
                next: NONE,
                sustained_load: 0.0,
                colour,
                points: 0,
                marks: link_marks::NEW | (u8::from(resists) * link_marks::RESISTS),
                routine,
            },
        );
        if resists {
            *self.rolling_impulses.reach(contact as usize) = Vec3::ZERO;
        }
        Some(contact)
    }

    #[inline]
    pub fn fill(&mut self, contact: u32, manifold: &Manifold, rotations: [[f32; 4]; 2]) {
        self.links[contact as usize].describe(manifold);
        self.manifolds.put(contact, *manifold);
        self.rotations.put(contact, rotations);
    }

    /// What refers to the contact after `contact` in a pair's chain, or to its first if `contact` is `NONE`.
    pub fn link_after(&mut self, pair: usize, contact: u32) -> &mut u32 {
        self.links.get_mut(contact as usize).map_or(&mut self.pairs[pair].contact, |link| &mut link.next)
    }

    /// Frees `first` and the contacts after it.
    pub fn release_chain(&mut self, mut first: u32, masks: &mut ColourMasks<'_>) {
        while let Some(link) = self.links.get_mut(first as usize) {
            masks.give_back(link.colour);
            first = core::mem::replace(&mut link.next, self.header.free.push(first));
        }
    }

    /// Keeps the pairs for which `keep` returns true, in order.
    #[inline]
    pub fn retain_pairs(&mut self, mut keep: impl FnMut(&mut Self, Pair) -> bool) {
        let mut kept = 0;
        for index in 0..self.pairs.len() {
            let pair = self.pairs[index];
            if keep(self, pair) {
                self.pairs[kept] = pair;
                kept += 1;
            }
        }
        self.pairs.set_len(kept);
    }

    /// Puts a touching pair's contacts at the front of a sleeping body's list. The caller drops the pair.
    pub fn park(&mut self, pair: &Pair, list: &mut u32) {
        let last = self.chain(pair.contact).last().expect("the pair touches");
        self.links[last as usize].next = core::mem::replace(list, pair.contact);
        self.header.parked_pairs += 1;
    }

    /// Makes pairs again of a list of parked contacts.
    pub fn unpark(&mut self, mut first: u32) {
        while let Some(&Link { a, b, routine, .. }) = self.links.get(first as usize) {
            let of_this_pair =
                |&contact: &u32| (self.links[contact as usize].a, self.links[contact as usize].b) == (a, b);
            let last = self.chain(first).take_while(of_this_pair).last().expect("the first is of this pair");
            self.header.parked_pairs -= 1;
            self.pairs.push(Pair::new([a, b], first, routine));
            first = core::mem::replace(&mut self.links[last as usize].next, NONE);
        }
    }
}
