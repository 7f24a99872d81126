//! A tree with sixteen children to a node.
//!
//! Its shape follows from the number of leaves alone, so it stores only bounds: child `i` of node `n` is element
//! `16 n + i` of the level below. Stored shapes each keep one, which never changes.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};

use super::{Aabb, Beam};
use crate::lanes::{BLOCK_LANES, Block, Lanes, Mask, offsets, set_lanes};

/// Enough for 16^6 leaves, which is the limit on triangles.
const MAX_LEVELS: usize = 6;

/// The [sides](Aabb::sides) of sixteen children.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Node([Block; 6]);

pub trait Leaf {
    fn bounds(&self) -> Aabb;

    /// A total order, so that the tree does not depend on how the standard library's sort treats ties.
    fn tie_break(&self, other: &Self) -> Ordering;
}

#[derive(Clone, Copy)]
pub struct PackedTree<'a> {
    /// The nodes of each level, from the lowest up.
    nodes: [&'a [Node]; MAX_LEVELS],
    levels: usize,
}

impl<'a> PackedTree<'a> {
    pub const fn node_count(leaves: usize) -> usize {
        let (mut total, mut below) = (0, leaves);
        loop {
            below = below.div_ceil(BLOCK_LANES);
            total += below;
            if below <= 1 {
                return total;
            }
        }
    }

    /// From levels of which the last has one node, or from none.
    #[inline]
    pub(super) fn from_levels(all: impl Iterator<Item = &'a [Node]>) -> Self {
        let mut tree = Self { nodes: [&[]; MAX_LEVELS], levels: 0 };
        for level in all {
            tree.nodes[tree.levels] = level;
            tree.levels += 1;
        }
        tree
    }

    /// The tree that [`build`](Self::build) left in `nodes`.
    #[inline(always)]
    pub fn open(mut nodes: &'a [Node], leaves: usize) -> Self {
        let (mut tree, mut below) = (Self { nodes: [&[]; MAX_LEVELS], levels: 0 }, leaves);
        while below > 0 && (below > 1 || tree.levels == 0) {
            below = below.div_ceil(BLOCK_LANES);
            (tree.nodes[tree.levels], nodes) = nodes.split_at(below);
            tree.levels += 1;
        }
        tree
    }

    /// Builds over the bounds of some leaves. Any order is correct; after [`sort`](Self::sort) queries are fast.
    pub fn build(nodes: &'a mut [Node], mut leaves: impl ExactSizeIterator<Item = Aabb>) -> Self {
        let count = leaves.len();
        let mut level = 0..count.div_ceil(BLOCK_LANES);
        nodes[level.clone()].iter_mut().for_each(|node| node.fill(&mut leaves));
        while level.len() > 1 {
            let (below, above) = nodes.split_at_mut(level.end);
            for (node, children) in above.iter_mut().zip(below[level.start..].chunks(BLOCK_LANES)) {
                node.fill(children.iter().map(Node::bounds));
            }
            level = level.end..level.end + level.len().div_ceil(BLOCK_LANES);
        }
        Self::open(nodes, count)
    }

    /// Puts neighbours in the same node, by halving at node boundaries.
    pub fn sort<T: Leaf>(leaves: &mut [T]) {
        let mut span = leaves.len().next_power_of_two();
        while span > BLOCK_LANES {
            leaves.chunks_mut(span).for_each(|group| Self::part(group, span / 2));
            span /= 2;
        }
        leaves.chunks_mut(BLOCK_LANES).for_each(|node| node.sort_unstable_by(T::tie_break));
    }

    /// Puts first the `count` leaves whose centres are least, on the axis along which they are most spread out.
    pub fn part<T: Leaf>(leaves: &mut [T], count: usize) {
        if leaves.len() > count {
            let centres = Aabb::of_points(leaves.iter().map(|leaf| leaf.bounds().centre()));
            match centres.half().max_position() {
                0 => leaves.select_nth_unstable_by(count, order_on::<T, 0>),
                1 => leaves.select_nth_unstable_by(count, order_on::<T, 1>),
                _ => leaves.select_nth_unstable_by(count, order_on::<T, 2>),
            };
        }
    }

    pub fn bounds(&self) -> Aabb {
        self.levels.checked_sub(1).map_or(Aabb::EMPTY, |top| self.nodes[top][0].bounds())
    }

    #[inline(always)]
    pub fn overlapping<L: Lanes>(&'a self, query: Aabb) -> Overlaps<'a> {
        let (mut pending, level) = ([0; MAX_LEVELS], self.levels.saturating_sub(1));
        if self.levels > 0 {
            pending[level] = self.nodes[level][0].overlapping::<L>(&query);
        }
        Overlaps { tree: self, query, level, node: 0, pending }
    }

    #[inline(always)]
    pub fn along<L: Lanes>(&'a self, beam: &'a Beam, reach: f32) -> Pierced<'a> {
        let (level, distances) = (self.levels.saturating_sub(1), [Block::default(); MAX_LEVELS]);
        let mut pierced = Pierced { tree: self, beam, level, node: 0, pending: [0; MAX_LEVELS], distances };
        if self.levels > 0 {
            pierced.enter::<L>(reach);
        }
        pierced
    }
}

#[inline(always)]
fn order_on<T: Leaf, const AXIS: usize>(a: &T, b: &T) -> Ordering {
    let [at_a, at_b] = [a.bounds(), b.bounds()].map(|it| it.min[AXIS] + it.max[AXIS]);
    // Adding zero makes −0 and +0 one.
    (at_a + 0.0).total_cmp(&(at_b + 0.0)).then_with(|| a.tie_break(b))
}

impl Node {
    pub(super) const EMPTY: Self = {
        let (least, most) = (Block([f32::INFINITY; BLOCK_LANES]), Block([f32::NEG_INFINITY; BLOCK_LANES]));
        Self([least, least, least, most, most, most])
    };

    pub(super) fn fill(&mut self, children: impl Iterator<Item = Aabb>) {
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

    /// One bit for each child that overlaps `query`.
    #[inline(always)]
    fn overlapping<L: Lanes>(&self, query: &Aabb) -> u32 {
        let mut bits = 0;
        for lane in offsets::<L>() {
            bits |=
                (self.meets::<L>(query, 0, lane) & self.meets::<L>(query, 1, lane) & self.meets::<L>(query, 2, lane))
                    .bits()
                    << lane;
        }
        bits
    }

    #[inline(always)]
    fn meets<L: Lanes>(&self, query: &Aabb, axis: usize, lane: usize) -> L::Mask {
        self.0[axis].get::<L>(lane).le(L::splat(query.max[axis]))
            & self.0[axis + 3].get::<L>(lane).ge(L::splat(query.min[axis]))
    }
}

/// The leaves that overlap a box, in index order. It is no `Iterator`, so that the lane code is always inlined.
pub struct Overlaps<'a> {
    tree: &'a PackedTree<'a>,
    query: Aabb,
    level: usize,
    node: usize,
    /// The children still to visit, of the present node and each of its ancestors.
    pending: [u32; MAX_LEVELS],
}

impl Overlaps<'_> {
    #[inline(always)]
    pub fn next<L: Lanes>(&mut self) -> Option<usize> {
        loop {
            let pending = self.pending[self.level];
            if pending == 0 {
                if self.level + 1 >= self.tree.levels {
                    return None;
                }
                (self.level, self.node) = (self.level + 1, self.node / BLOCK_LANES);
                continue;
            }
            self.pending[self.level] = pending & (pending - 1);
            let child = self.node * BLOCK_LANES + pending.trailing_zeros() as usize;
            if self.level == 0 {
                return Some(child);
            }
            (self.level, self.node) = (self.level - 1, child);
            self.pending[self.level] = self.tree.nodes[self.level][child].overlapping::<L>(&self.query);
        }
    }
}

/// The leaves that a beam meets, nearer branches first.
pub struct Pierced<'a> {
    tree: &'a PackedTree<'a>,
    beam: &'a Beam,
    level: usize,
    node: usize,
    /// Where the beam enters each child, of the present node and each of its ancestors.
    distances: [Block; MAX_LEVELS],
    /// Those that it meets, and that are still to visit.
    pending: [u32; MAX_LEVELS],
}

impl Pierced<'_> {
    /// The next leaf within `reach`, which may only shrink from call to call.
    #[inline(always)]
    pub fn next<L: Lanes>(&mut self, reach: f32) -> Option<usize> {
        loop {
            // A child's key is its distance with its lane for the last bits. Few are met, so they are tried in turn.
            let (distances, mut key) = (&self.distances[self.level].0, u32::MAX);
            for lane in set_lanes(self.pending[self.level]) {
                key = key.min(distances[lane].to_bits() & 0x7FFF_FFF0 | lane as u32);
            }
            if key & !15 > reach.to_bits() {
                if self.level + 1 >= self.tree.levels {
                    return None;
                }
                (self.level, self.node) = (self.level + 1, self.node / BLOCK_LANES);
                continue;
            }
            self.pending[self.level] ^= 1 << (key % 16);
            let child = self.node * BLOCK_LANES + key as usize % BLOCK_LANES;
            if self.level == 0 {
                return Some(child);
            }
            (self.level, self.node) = (self.level - 1, child);
            self.enter::<L>(reach);
        }
    }

    #[inline(always)]
    fn enter<L: Lanes>(&mut self, reach: f32) {
        let (sides, mut met) = (&self.tree.nodes[self.level][self.node].0, 0);
        for lane in offsets::<L>() {
            let (enters, leaves) = self.beam.span::<L>(
                #[inline(always)]
                |side| sides[side].get(lane),
            );
            met |= enters.le(leaves.min(L::splat(reach))).bits() << lane;
            self.distances[self.level].set(lane, enters);
        }
        self.pending[self.level] = met;
    }
}
