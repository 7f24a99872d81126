//! Pairs of nearby bodies, and the contacts of those that touch.
//!
//! Only pairs with an awake body are listed. When an island sleeps, its contacts are parked on its bodies, with their
//! impulses and colours, and its other pairs are forgotten until it wakes.

mod manifold;

use bytemuck::{Pod, Zeroable};

pub(super) use self::manifold::{Manifold, Manifolds};
use super::bodies::{Bodies, Form};
use crate::Capacities;
use crate::memory::NONE;
use crate::memory::slots::FreeList;
use crate::memory::state::{Single, Table, state};
use crate::memory::stream::Stream;

/// Contacts of one colour share no dynamic body, so they can be solved at once.
pub(super) const COLOURS: usize = 32;
/// The colour of contacts that found no other. They are solved one at a time.
pub(super) const OVERFLOW: u8 = COLOURS as u8;

/// Which routine collides a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Routine {
    BoxBox,
    BoxCapsule,
    BoxSphere,
    CapsuleCapsule,
    /// A sphere against a capsule or another sphere.
    RoundSphere,
    /// Any pair with a stored shape.
    Stored,
}

impl Routine {
    pub const ALL: [Self; 6] =
        [Self::BoxBox, Self::BoxCapsule, Self::BoxSphere, Self::CapsuleCapsule, Self::RoundSphere, Self::Stored];

    /// For forms that are in order.
    pub fn of(a: Form, b: Form) -> Self {
        match (a, b) {
            _ if b.is_stored() => Self::Stored,
            (Form::Box, Form::Box) => Self::BoxBox,
            (Form::Box, Form::Capsule) => Self::BoxCapsule,
            (Form::Box, _) => Self::BoxSphere,
            (_, Form::Sphere) => Self::RoundSphere,
            _ => Self::CapsuleCapsule,
        }
    }
}

/// Two bodies whose bounds overlap, by slot. At least one is dynamic.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pair {
    pub a: u32,
    pub b: u32,
    /// The first of its contacts, if the bodies touch.
    pub contact: u32,
    /// How far the bodies may move against each other before the narrow phase must look at them again.
    pub slack_metres: f32,
    pub routine: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Link {
    pub a: u32,
    pub b: u32,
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
    }
}

/// The colour masks of a contact's bodies: those that are dynamic and still exist.
pub(super) struct Palette<'a> {
    masks: &'a mut [u32],
    pub rows: [Option<usize>; 2],
}

impl<'a> Palette<'a> {
    /// A body that is gone has no row.
    pub fn new(bodies: &'a mut Bodies<'_>, rows: [Option<usize>; 2]) -> Self {
        let rows = rows.map(|row| row.filter(|&row| bodies.is_dynamic(row)));
        Self { masks: &mut bodies.colours, rows }
    }

    /// Contacts with a body that cannot give way take the last colours, so that they have the last word in each pass.
    fn take(&mut self) -> u8 {
        let free = !self.rows.iter().flatten().fold(0, |used, &row| used | self.masks[row]);
        if free == 0 {
            return OVERFLOW;
        }
        let colour = if self.rows.contains(&None) { free.ilog2() } else { free.trailing_zeros() };
        self.rows.iter().flatten().for_each(|&row| self.masks[row] |= 1 << colour);
        colour as u8
    }

    fn give_back(&mut self, colour: u8) {
        if colour != OVERFLOW {
            self.rows.iter().flatten().for_each(|&row| self.masks[row] &= !(1 << colour));
        }
    }
}

impl Contacts<'_> {
    pub fn pair_count(&self) -> u32 {
        self.pairs.len() as u32 + self.header.parked_pairs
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
    pub fn allocate(&mut self, pair: &Pair, palette: &mut Palette<'_>) -> Option<u32> {
        let reused = self.header.free.pop(|contact| self.links[contact].next);
        let contact = reused.or((self.links.room() > 0).then_some(self.links.len() as u32))?;
        let (colour, routine) = (palette.take(), pair.routine as u8);
        self.links.put(
            contact,
            Link {
                a: pair.a,
                b: pair.b,
                next: NONE,
                sustained_load: 0.0,
                colour,
                points: 0,
                marks: link_marks::NEW,
                routine,
            },
        );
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
    pub fn release_chain(&mut self, mut first: u32, palette: &mut Palette<'_>) {
        while let Some(link) = self.links.get_mut(first as usize) {
            palette.give_back(link.colour);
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
            self.pairs.push(Pair { a, b, contact: first, slack_metres: 0.0, routine: routine.into() });
            first = core::mem::replace(&mut self.links[last as usize].next, NONE);
        }
    }
}
