//! Pairs of convex parts that wait until there are enough of each routine to fill the lanes.

use super::{Routine, WidePairs};
use crate::lanes::{BLOCK_LANES, Lanes};
use crate::physics::shapes::{Part, Shapes};

#[derive(Clone, Copy)]
pub struct PartPair<'a> {
    /// In the order of their kinds.
    pub parts: [Part<'a>; 2],
    /// Whether the first is B's.
    pub is_swapped: bool,
    pub routine: Routine,
    /// The caller's number for the two shapes that they are of.
    pub owner: u8,
}

pub struct PartQueue<'a> {
    pairs: [PartPair<'a>; PartQueue::ROOM],
    len: usize,
    /// The places of each routine's pairs.
    places: [[u8; PartQueue::ROOM]; Routine::ALL.len()],
    counts: [usize; Routine::ALL.len()],
}

impl<'a> PartPair<'a> {
    #[inline(always)]
    pub fn new(shapes: &Shapes<'_>, [a, b]: [Part<'a>; 2], owner: usize) -> Self {
        let is_swapped = a.shape.kind() > b.shape.kind();
        let parts = if is_swapped { [b, a] } else { [a, b] };
        Self { parts, is_swapped, routine: Routine::of(shapes, parts[0].shape, parts[1].shape), owner: owner as u8 }
    }
}

impl<'a> PartQueue<'a> {
    pub const ROOM: usize = 96;

    pub const EMPTY: Self = {
        let spare = PartPair { parts: [Part::NONE; 2], is_swapped: false, routine: Routine::General, owner: 0 };
        Self {
            pairs: [spare; Self::ROOM],
            len: 0,
            places: [[0; Self::ROOM]; Routine::ALL.len()],
            counts: [0; Routine::ALL.len()],
        }
    };

    /// Returns whether it is now full.
    #[inline(always)]
    pub fn push(&mut self, pair: PartPair<'a>) -> bool {
        let routine = pair.routine as usize;
        (self.pairs[self.len], self.places[routine][self.counts[routine]]) = (pair, self.len as u8);
        (self.len, self.counts[routine]) = (self.len + 1, self.counts[routine] + 1);
        self.len == Self::ROOM
    }

    /// In the order in which they came.
    #[inline(always)]
    pub fn pairs(&self) -> &[PartPair<'a>] {
        &self.pairs[..self.len]
    }

    #[inline(always)]
    pub fn places_of(&self, routine: Routine) -> &[u8] {
        &self.places[routine as usize][..self.counts[routine as usize]]
    }

    /// Loads up to a vector of pairs of one routine. Spare lanes repeat the last.
    #[inline(always)]
    pub fn vector<'w, L: Lanes>(&self, places: &[u8], wide: &mut WidePairs<'w, L>) -> [&PartPair<'a>; BLOCK_LANES]
    where
        'a: 'w,
    {
        let mut pairs = [&self.pairs[0]; BLOCK_LANES];
        for lane in 0..L::WIDTH {
            pairs[lane] = &self.pairs[usize::from(places[lane.min(places.len() - 1)])];
            (wide.shapes[0][lane], wide.shapes[1][lane]) = (pairs[lane].parts[0].shape, pairs[lane].parts[1].shape);
        }
        wide.load(pairs[0].routine);
        pairs
    }

    pub fn clear(&mut self) {
        (self.len, self.counts) = (0, [0; Routine::ALL.len()]);
    }
}
