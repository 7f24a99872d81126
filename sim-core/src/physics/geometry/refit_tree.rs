//! A [`PackedTree`] whose leaves come, go and move, for the awake bodies.
//!
//! A change only stretches the nodes above its leaf, which keeps the tree correct and makes it slower. Once the changes
//! have added up, its owner builds it again.

use bytemuck::{Pod, Zeroable};

use super::{Aabb, Node, PackedTree};
use crate::invariant::{Checked, require};
use crate::lanes::BLOCK_LANES;
use crate::memory::Arena;
use crate::memory::claims::Claims;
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

impl RefitTree<'_> {
    /// With those that are free.
    pub fn leaves(&self) -> usize {
        self.items.len()
    }

    /// Returns how many leaves it has. `bounds_of` is given an item and its leaf, and knows its bounds if it belongs there.
    pub fn check(&self, bounds_of: &dyn Fn(u32, u32) -> Option<Aabb>, scratch: &Arena<'_>) -> Checked<usize> {
        let (levels, mut below) =
            ([&self.level0, &self.level1, &self.level2, &self.level3, &self.level4], self.leaves());
        for level in levels {
            let is_full = level.len() == below.div_ceil(BLOCK_LANES);
            require(
                is_full && level.last().is_none_or(|it| it.ends_at((below - 1) % BLOCK_LANES + 1)),
                "a tree is malformed",
            )?;
            below = level.len();
        }
        let child = |level: &[Node], index: usize| level[index / BLOCK_LANES].child(index % BLOCK_LANES);
        for [lower, upper] in levels.array_windows() {
            let is_held = |(index, node): (usize, &Node)| {
                child(upper, index).is_sound_or_empty() && child(upper, index).contains(&node.bounds())
            };
            require(lower.iter().enumerate().all(is_held), "a tree's node does not hold its child")?;
        }
        let mut free = Claims::new(self.leaves(), scratch);
        require(self.header.free.claim(&mut free, |leaf| self.items[leaf]), "a tree's free list is astray")?;
        let is_right = |(leaf, &item): (u32, &u32)| {
            (if free.claim(leaf) { bounds_of(item, leaf) } else { Some(Aabb::EMPTY) })
                == Some(child(&self.level0, leaf as usize))
        };
        require((0..).zip(&*self.items).all(is_right), "a tree's leaf does not agree with its collider")?;
        Ok(self.leaves() - self.header.free.count())
    }

    /// What a node of the lowest level must be. It is safe on any bytes.
    pub fn expected_node(&self, node: usize, bounds_of: &dyn Fn(u32, u32) -> Option<Aabb>) -> Node {
        let (leaves, mut expected) = (self.items.iter().enumerate().skip(node * BLOCK_LANES), Node::EMPTY);
        expected.fill(leaves.map(|(leaf, &item)| bounds_of(item, leaf as u32).unwrap_or(Aabb::EMPTY)));
        expected
    }

    pub fn lowest_nodes_mut(&mut self) -> &mut [Node] {
        &mut self.level0
    }
}
