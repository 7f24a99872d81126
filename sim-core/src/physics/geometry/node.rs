//! The bounds of sixteen children, which are tested together.

use bytemuck::{Pod, Zeroable};

use super::{Aabb, Beam};
use crate::lanes::{BLOCK_LANES, Block, Lanes, Mask, offsets};

/// The [sides](Aabb::sides) of sixteen children.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Node([Block; 6]);

impl Node {
    pub const EMPTY: Self = {
        let (least, most) = (Block([f32::INFINITY; BLOCK_LANES]), Block([f32::NEG_INFINITY; BLOCK_LANES]));
        Self([least, least, least, most, most, most])
    };

    pub fn fill(&mut self, children: impl Iterator<Item = Aabb>) {
        *self = Self::EMPTY;
        (0..BLOCK_LANES).zip(children).for_each(|(lane, child)| self.set(lane, child));
    }

    #[inline]
    pub(super) fn set(&mut self, lane: usize, child: Aabb) {
        self.0.iter_mut().zip(child.sides()).for_each(|(block, side)| block.0[lane] = side);
    }

    #[inline]
    pub(super) fn child(&self, lane: usize) -> Aabb {
        let [a, b, c, d, e, f] = &self.0;
        bytemuck::cast([a.0[lane], b.0[lane], c.0[lane], d.0[lane], e.0[lane], f.0[lane]])
    }

    pub(super) fn bounds(&self) -> Aabb {
        (0..BLOCK_LANES).map(|lane| self.child(lane)).fold(Aabb::EMPTY, Aabb::union)
    }

    /// Whether its children from `count` on are empty, so that no search enters them.
    pub(super) fn ends_at(&self, count: usize) -> bool {
        (count..BLOCK_LANES).all(|lane| self.child(lane) == Aabb::EMPTY)
    }

    /// One bit for each child that overlaps `query`.
    #[inline(always)]
    pub(super) fn overlapping<L: Lanes>(&self, query: &Aabb) -> u32 {
        self.first_overlapping::<L>(BLOCK_LANES, query)
    }

    /// The same for a node whose children from `count` on are empty.
    #[inline(always)]
    pub(super) fn first_overlapping<L: Lanes>(&self, count: usize, query: &Aabb) -> u32 {
        let mut bits = 0;
        for lane in offsets::<L>().take(count.div_ceil(L::WIDTH)) {
            bits |=
                (self.meets::<L>(query, 0, lane) & self.meets::<L>(query, 1, lane) & self.meets::<L>(query, 2, lane))
                    .bits()
                    << lane;
        }
        bits
    }

    /// Where a beam enters each child. It is infinite for those that it misses within `reach`. With them is one bit for each that it meets.
    #[inline(always)]
    pub(super) fn distances<L: Lanes>(&self, beam: &Beam, reach: f32) -> (Block, u32) {
        let (mut distances, mut met) = (Block::default(), 0);
        for lane in offsets::<L>() {
            let (enters, leaves) = beam.span::<L>(
                #[inline(always)]
                |side| self.0[side].get(lane),
            );
            let is_met = enters.le(leaves.min(L::splat(reach)));
            distances.set(lane, L::select(is_met, enters, L::splat(f32::INFINITY)));
            met |= is_met.bits() << lane;
        }
        (distances, met)
    }

    /// Of the first `count` children, the one whose area would grow least by taking in `other`. Ties go to the smaller.
    pub(super) fn least_enlarged(&self, count: usize, other: Aabb) -> usize {
        let (mut best, mut least) = (0, (f32::MAX, f32::MAX));
        for lane in 0..count.min(BLOCK_LANES) {
            let (area, joined) = (self.child(lane).half_area(), self.child(lane).union(other).half_area());
            if (joined - area, area) < least {
                (best, least) = (lane, (joined - area, area));
            }
        }
        best
    }

    #[inline(always)]
    fn meets<L: Lanes>(&self, query: &Aabb, axis: usize, lane: usize) -> L::Mask {
        self.0[axis].get::<L>(lane).le(L::splat(query.max[axis]))
            & self.0[axis + 3].get::<L>(lane).ge(L::splat(query.min[axis]))
    }
}
