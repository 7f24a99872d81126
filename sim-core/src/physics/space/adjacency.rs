//! Edges between bodies, such as joints, which each body can list without a search.

use bytemuck::{Pod, Zeroable};

use crate::invariant::{Checked, require};
use crate::memory::NONE;
use crate::memory::state::{Table, state};
use crate::memory::stream::Stream;
use crate::physics::bodies::{Bodies, traits};

/// Each of its two ends is in a doubly linked list of that body's. An end is named by twice the edge, plus its side.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Edge {
    slots: [u32; 2],
    previous: [u32; 2],
    next: [u32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct List {
    /// Meaningless while the list is empty.
    first: u32,
    len: u32,
}

#[derive(Clone, Copy)]
pub struct Room {
    pub bodies: u32,
    pub edges: u32,
}

state! {
    /// Edges are dense, so their owner can keep its own data in the same order.
    pub struct Adjacency<'r>(room: Room) {
        edges: Stream<'r, Edge> = room.edges,
        /// By slot, as far as the last body that has had an edge.
        lists: Stream<'r, List> = if room.edges > 0 { room.bodies } else { 0 },
    }
}

impl Adjacency<'_> {
    pub fn len(&self) -> usize {
        self.edges.len()
    }

    pub fn capacity(&self) -> usize {
        self.edges.capacity()
    }

    /// The slots at the ends of each edge.
    pub fn all(&self) -> impl Iterator<Item = [u32; 2]> {
        self.edges.iter().map(|edge| edge.slots)
    }

    #[inline]
    pub fn degree(&self, slot: u32) -> u32 {
        self.lists.get(slot as usize).map_or(0, |list| list.len)
    }

    fn first_end(&self, slot: u32) -> Option<u32> {
        (self.degree(slot) > 0).then(|| self.lists[slot as usize].first)
    }

    /// An end's edge, and the next end on the same body.
    fn follow(&self, end: u32) -> (usize, Option<u32>) {
        let (edge, side) = (end as usize / 2, end as usize % 2);
        (edge, Some(self.edges[edge].next[side]).filter(|&next| next != NONE))
    }

    /// A body's edges, each with the slot at its other end.
    pub fn of(&self, slot: u32) -> impl Iterator<Item = (usize, u32)> {
        let ends = core::iter::successors(self.first_end(slot), |&end| self.follow(end).1).map(|end| end as usize);
        ends.map(|end| (end / 2, self.edges[end / 2].slots[1 - end % 2]))
    }

    /// The edges that join two bodies, found in the shorter of their lists.
    pub fn between(&self, [a, b]: [u32; 2]) -> impl Iterator<Item = usize> {
        let [near, far] = if self.degree(a) <= self.degree(b) { [a, b] } else { [b, a] };
        self.of(near).filter(move |&(_, other)| other == far).map(|(edge, _)| edge)
    }

    /// Appends an edge between two different bodies. The caller has checked that there is room.
    pub fn push(&mut self, slots: [u32; 2]) {
        let edge = self.edges.push(Edge { slots, previous: [NONE; 2], next: [NONE; 2] });
        self.link(edge as usize);
    }

    /// The last edge takes its place.
    pub fn swap_remove(&mut self, edge: usize) {
        let last = self.len() - 1;
        self.unlink(edge);
        if edge != last {
            self.unlink(last);
            self.edges.copy_row(last, edge);
            self.link(edge);
        }
        self.edges.set_len(last);
    }

    /// The least capacity for edges that has room for it.
    pub fn needs(&self) -> u32 {
        self.len().max(usize::from(!self.lists.is_empty())) as u32
    }

    /// That each end is in the list of its body, and in no other.
    pub fn check(&self, bodies: &Bodies<'_>) -> Checked {
        const BROKEN: &str = "a body's list of joints or of ignored pairs is broken";
        let ends: u64 = self.lists.iter().map(|list| u64::from(list.len)).sum();
        require(ends == 2 * self.len() as u64 && self.lists.len() <= bodies.slots.table().len(), BROKEN)?;
        for (slot, list) in (0..).zip(&*self.lists).filter(|it| it.1.len > 0) {
            require(bodies.try_row(slot).is_some_and(|row| bodies.is(row, traits::LINKED)), BROKEN)?;
            let (mut previous, mut end) = (NONE, list.first);
            for _ in 0..list.len {
                let (edge, side) = (self.edges.get(end as usize / 2).ok_or(BROKEN)?, end as usize % 2);
                require(
                    edge.slots[side] == slot && edge.slots[1 - side] != slot && edge.previous[side] == previous,
                    BROKEN,
                )?;
                (previous, end) = (end, edge.next[side]);
            }
            require(end == NONE, BROKEN)?;
        }
        Ok(())
    }

    fn link(&mut self, edge: usize) {
        for (side, slot) in self.edges[edge].slots.into_iter().enumerate() {
            let (end, list) = ((2 * edge + side) as u32, self.lists.reach(slot as usize));
            let next = if list.len > 0 { list.first } else { NONE };
            *list = List { first: end, len: list.len + 1 };
            (self.edges[edge].previous[side], self.edges[edge].next[side]) = (NONE, next);
            if next != NONE {
                self.edges[next as usize / 2].previous[next as usize % 2] = end;
            }
        }
    }

    fn unlink(&mut self, edge: usize) {
        let Edge { slots, previous, next } = self.edges[edge];
        for side in 0..2 {
            let (list, previous, next) = (&mut self.lists[slots[side] as usize], previous[side], next[side]);
            list.len -= 1;
            match previous {
                NONE => list.first = next,
                _ => self.edges[previous as usize / 2].next[previous as usize % 2] = next,
            }
            if next != NONE {
                self.edges[next as usize / 2].previous[next as usize % 2] = previous;
            }
        }
    }
}
