//! A tree with sixteen children to a node.
//!
//! Its shape follows from the number of leaves alone, so it stores only bounds: child `i` of node `n` is element
//! `16 n + i` of the level below. Stored shapes each keep one, which never changes.

use core::cmp::Ordering;

use super::pierced::Branches;
use super::{Aabb, Node};
use crate::lanes::{BLOCK_LANES, Lanes};

/// Enough for 16^6 leaves, which is the limit on triangles.
const MAX_LEVELS: usize = 6;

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
}

impl Branches for PackedTree<'_> {
    #[inline(always)]
    fn levels(&self) -> usize {
        self.levels
    }

    #[inline(always)]
    fn root(&self) -> usize {
        0
    }

    #[inline(always)]
    fn node(&self, level: usize, index: usize) -> &Node {
        &self.nodes[level][index]
    }

    #[inline(always)]
    fn child(&self, index: usize, lane: usize) -> usize {
        index * BLOCK_LANES + lane
    }
}

#[inline(always)]
fn order_on<T: Leaf, const AXIS: usize>(a: &T, b: &T) -> Ordering {
    let [at_a, at_b] = [a.bounds(), b.bounds()].map(|it| it.min[AXIS] + it.max[AXIS]);
    // Adding zero makes −0 and +0 one.
    (at_a + 0.0).total_cmp(&(at_b + 0.0)).then_with(|| a.tie_break(b))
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
    /// The first leaf of a node, and one bit for each of its leaves that is still to come.
    #[inline(always)]
    pub fn next_node<L: Lanes>(&mut self) -> Option<(usize, u32)> {
        let leaf = self.next::<L>()?;
        Some((leaf - leaf % BLOCK_LANES, core::mem::take(&mut self.pending[0]) | 1 << (leaf % BLOCK_LANES)))
    }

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
