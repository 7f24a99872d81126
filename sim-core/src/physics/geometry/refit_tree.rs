//! A [`PackedTree`] whose leaves come, go and move, for the awake bodies.
//!
//! A change only stretches the nodes above its leaf, which keeps the tree correct and makes it slower. Once the changes
//! have added up, its owner builds it again.

use bytemuck::{Pod, Zeroable};

use super::{Aabb, Node, PackedTree};
use crate::lanes::BLOCK_LANES;
use crate::memory::slots::FreeList;
use crate::memory::state::{Single, Table, state};
use crate::memory::stream::Stream;

/// It is worth sorting again when each leaf has moved this many times.
const MOVES_BETWEEN_SORTS: u32 = 4;
/// A leaf that is put wherever there is room does as much harm as this many moves.
const MOVES_FOR_A_NEWCOMER: u32 = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    free: FreeList,
    moves: u32,
}

state! {
    pub struct RefitTree<'r>(leaves: u32) {
        header: Single<'r, Header> = (),
        /// Each leaf's item. In a free leaf, the next free one.
        items: Stream<'r, u32> = leaves,
        level0: Stream<'r, Node> = leaves.div_ceil(1 << 4),
        level1: Stream<'r, Node> = leaves.div_ceil(1 << 8),
        level2: Stream<'r, Node> = leaves.div_ceil(1 << 12),
        level3: Stream<'r, Node> = leaves.div_ceil(1 << 16),
        level4: Stream<'r, Node> = leaves.div_ceil(1 << 20),
    }
}

impl<'r> RefitTree<'r> {
    #[inline]
    pub fn tree(&self) -> PackedTree<'_> {
        let (levels, mut below) = ([&self.level0, &self.level1, &self.level2, &self.level3, &self.level4], usize::MAX);
        let needed = |level: &&[Node]| core::mem::replace(&mut below, level.len()) > 1 && !level.is_empty();
        PackedTree::from_levels(levels.into_iter().map(|level| &**level).take_while(needed))
    }

    #[inline(always)]
    pub fn item(&self, leaf: usize) -> u32 {
        self.items[leaf]
    }

    /// Returns the leaf.
    pub fn insert(&mut self, bounds: Aabb, item: u32) -> u32 {
        let leaf = self.header.free.pop(|leaf| self.items[leaf]).unwrap_or(self.items.len() as u32);
        self.items.put(leaf, item);
        let mut node = leaf as usize;
        for level in self.levels() {
            node /= BLOCK_LANES;
            if node == level.len() {
                level.push(Node::EMPTY);
            }
        }
        self.update(leaf, bounds);
        self.header.moves = self.header.moves.saturating_add(MOVES_FOR_A_NEWCOMER);
        leaf
    }

    pub fn remove(&mut self, leaf: u32) {
        self.update(leaf, Aabb::EMPTY);
        self.items[leaf as usize] = self.header.free.push(leaf);
    }

    #[inline]
    pub fn update(&mut self, leaf: u32, bounds: Aabb) {
        self.header.moves = self.header.moves.saturating_add(1);
        let mut child = leaf as usize;
        self.level0[child / BLOCK_LANES].set(child % BLOCK_LANES, bounds);
        for level in self.levels().into_iter().skip(1) {
            child /= BLOCK_LANES;
            let (node, lane) = (&mut level[child / BLOCK_LANES], child % BLOCK_LANES);
            let before = node.child(lane);
            if before.contains(&bounds) {
                return;
            }
            node.set(lane, before.union(bounds));
        }
    }

    /// Whether the changes so far, and some more moves, have made it worth building again.
    pub fn is_due(&self, more_moves: usize) -> bool {
        let leaves = self.items.len() - self.header.free.count();
        self.header.moves as usize + more_moves > MOVES_BETWEEN_SORTS as usize * leaves
    }

    /// Starts again with these items and their bounds, as leaves 0, 1, 2 and so on.
    pub fn rebuild(&mut self, leaves: impl ExactSizeIterator<Item = (u32, Aabb)> + Clone) {
        *self.header = Header::zeroed();
        self.items.set_len(leaves.len());
        self.items.iter_mut().zip(leaves.clone()).for_each(|(item, leaf)| *item = leaf.0);
        self.level0.set_len(leaves.len().div_ceil(BLOCK_LANES));
        let mut bounds = leaves.map(|leaf| leaf.1);
        self.level0.iter_mut().for_each(|node| node.fill(&mut bounds));
        let [mut below, above @ ..] = self.levels();
        for level in above {
            level.set_len(below.len().div_ceil(BLOCK_LANES));
            let mut bounds = below.iter().map(Node::bounds);
            level.iter_mut().for_each(|node| node.fill(&mut bounds));
            below = level;
        }
    }

    #[inline(always)]
    fn levels(&mut self) -> [&mut Stream<'r, Node>; 5] {
        [&mut self.level0, &mut self.level1, &mut self.level2, &mut self.level3, &mut self.level4]
    }
}
