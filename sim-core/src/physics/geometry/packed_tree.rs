//! A tree that is built once and never changed, with sixteen children to a node.
//!
//! Its shape follows from the number of leaves alone, so it stores only bounds: child `i` of node `n` is element
//! `16 n + i` of the level below. Meshes keep one, and the broad phase builds one over the awake bodies.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};

use super::Aabb;
use crate::lanes::{BLOCK_LANES, Block, Lanes, Mask, offsets};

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
    nodes: &'a [Node],
    /// The first node of each level, from the lowest up.
    starts: [u32; MAX_LEVELS],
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

    /// No fewer than the nodes of any `trees` trees with `leaves` leaves between them.
    pub const fn most_nodes(leaves: u32, trees: u32) -> u32 {
        leaves / (BLOCK_LANES as u32 - 1) + trees.saturating_mul(MAX_LEVELS as u32)
    }

    /// The tree that [`build`](Self::build) left in `nodes`.
    pub fn open(nodes: &'a [Node], leaves: usize) -> Self {
        let (mut tree, mut start, mut below) = (Self { nodes, starts: [0; MAX_LEVELS], levels: 0 }, 0, leaves);
        while below > 0 && (below > 1 || tree.levels == 0) {
            below = below.div_ceil(BLOCK_LANES);
            tree.starts[tree.levels] = start as u32;
            tree.levels += 1;
            start += below;
        }
        tree
    }

    /// Builds over `leaves` in their present order. Any order is correct; after [`sort`](Self::sort) queries are fast.
    pub fn build(nodes: &'a mut [Node], leaves: &[impl Leaf]) -> Self {
        let mut level = 0..leaves.len().div_ceil(BLOCK_LANES);
        for (node, children) in nodes.iter_mut().zip(leaves.chunks(BLOCK_LANES)) {
            node.fill(children.iter().map(Leaf::bounds));
        }
        while level.len() > 1 {
            let (below, above) = nodes.split_at_mut(level.end);
            for (node, children) in above.iter_mut().zip(below[level.start..].chunks(BLOCK_LANES)) {
                node.fill(children.iter().map(Node::bounds));
            }
            level = level.end..level.end + level.len().div_ceil(BLOCK_LANES);
        }
        Self::open(nodes, leaves.len())
    }

    /// Puts neighbours in the same node, by halving at node boundaries. It splits on whichever of the six sides is
    /// most spread out, which also parts large leaves from small ones.
    pub fn sort<T: Leaf>(leaves: &mut [T]) {
        let mut span = leaves.len().next_power_of_two();
        while span > BLOCK_LANES {
            for group in leaves.chunks_mut(span).filter(|group| group.len() > span / 2) {
                let side = most_spread_side(group);
                group.select_nth_unstable_by(span / 2, |a, b| {
                    a.bounds().sides()[side].total_cmp(&b.bounds().sides()[side]).then_with(|| a.tie_break(b))
                });
            }
            span /= 2;
        }
        leaves.chunks_mut(BLOCK_LANES).for_each(|node| node.sort_unstable_by(T::tie_break));
    }

    pub fn bounds(&self) -> Aabb {
        self.levels.checked_sub(1).map_or(Aabb::EMPTY, |top| self.nodes[self.starts[top] as usize].bounds())
    }

    #[inline(always)]
    pub fn overlapping<L: Lanes>(self, query: Aabb) -> Overlaps<'a> {
        let (mut pending, level) = ([0; MAX_LEVELS], self.levels.saturating_sub(1));
        if self.levels > 0 {
            pending[level] = self.nodes[self.starts[level] as usize].overlapping::<L>(&query);
        }
        Overlaps { tree: self, query, level, node: 0, pending }
    }
}

fn most_spread_side(leaves: &[impl Leaf]) -> usize {
    let (mut least, mut most) = ([f32::MAX; 6], [f32::MIN; 6]);
    for sides in leaves.iter().map(|leaf| leaf.bounds().sides()) {
        for side in 0..6 {
            (least[side], most[side]) = (Lanes::min(least[side], sides[side]), Lanes::max(most[side], sides[side]));
        }
    }
    (1..6).fold(0, |best, side| if most[side] - least[side] > most[best] - least[best] { side } else { best })
}

impl Node {
    fn fill(&mut self, children: impl Iterator<Item = Aabb>) {
        for (lane, child) in children.chain(core::iter::repeat(Aabb::EMPTY)).take(BLOCK_LANES).enumerate() {
            self.0.iter_mut().zip(child.sides()).for_each(|(block, side)| block.0[lane] = side);
        }
    }

    fn bounds(&self) -> Aabb {
        let children = (0..BLOCK_LANES).map(|lane| bytemuck::cast(self.0.each_ref().map(|side| side.0[lane])));
        children.fold(Aabb::EMPTY, Aabb::union)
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
    tree: PackedTree<'a>,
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
            let node = &self.tree.nodes[self.tree.starts[self.level] as usize + child];
            self.pending[self.level] = node.overlapping::<L>(&self.query);
        }
    }
}
