//! A tree with up to sixteen children to a node, that leaves come into and go from one at a time. It is for bodies at rest.
//!
//! It is an R-tree (Guttman). A leaf goes down the branch that it enlarges least, a full node is split where the halves have the least
//! area, and the children of one that is nearly empty are put in again. Every leaf is at the same depth.

mod invariants;

use bytemuck::{Pod, Zeroable};

use super::pierced::{Branches, MAX_LEVELS};
use super::{Aabb, Node};
use crate::lanes::{BLOCK_LANES, Baseline};
use crate::memory::NONE;
use crate::memory::slots::FreeList;
use crate::memory::state::{Single, state};
use crate::memory::stream::Stream;

/// Of any node but the root. It bounds the nodes and the depth.
const LEAST_CHILDREN: usize = 7;

/// What a node has beside its children's bounds.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Branch {
    /// Leaves, on the lowest level, and else nodes.
    children: [u32; BLOCK_LANES],
    count: u32,
    /// In a free node, the next free one.
    parent: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Leaf {
    item: u32,
    /// In a free leaf, the next free one.
    parent: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// Meaningless while there are no levels.
    root: u32,
    levels: u32,
    free_nodes: FreeList,
    free_leaves: FreeList,
}

/// Every node but the root is a child too, and while a leaf is removed one node on each level may have a child too few.
const fn most_nodes(leaves: u32) -> u32 {
    let spare = if leaves == 0 { 0 } else { (LEAST_CHILDREN + MAX_LEVELS) as u32 };
    leaves.saturating_add(spare) / (LEAST_CHILDREN as u32 - 1)
}

state! {
    pub struct DynamicTree<'r>(leaves: u32) {
        header: Single<'r, Header> = (),
        nodes: Stream<'r, Node> = most_nodes(leaves),
        branches: Stream<'r, Branch> = most_nodes(leaves),
        leaves: Stream<'r, Leaf> = leaves,
    }
}

/// A leaf or a node, with its bounds.
type Child = (Aabb, u32);

impl DynamicTree<'_> {
    /// Returns the leaf, for [`remove`](Self::remove).
    pub fn insert(&mut self, bounds: Aabb, item: u32) -> u32 {
        let leaf = self.header.free_leaves.pop(|leaf| self.leaves[leaf].parent).unwrap_or(self.leaves.len() as u32);
        self.leaves.put(leaf, Leaf { item, parent: NONE });
        if self.header.levels == 0 {
            (self.header.root, self.header.levels) = (self.allocate(), 1);
        }
        self.place((bounds, leaf), 0);
        leaf
    }

    pub fn remove(&mut self, leaf: u32) {
        let (mut node, mut orphans, mut level) = (self.leaves[leaf as usize].parent, [NONE; MAX_LEVELS], 0);
        self.leaves[leaf as usize].parent = self.header.free_leaves.push(leaf);
        self.take(node, leaf);
        while node != self.header.root && self.count(node) < LEAST_CHILDREN {
            let parent = self.branches[node as usize].parent;
            self.take(parent, node);
            (orphans[level], node, level) = (node, parent, level + 1);
        }
        self.refit_above(node);
        for (level, &orphan) in orphans[..level].iter().enumerate().rev() {
            let (bounds, Branch { children, count, .. }) =
                (self.nodes[orphan as usize], self.branches[orphan as usize]);
            self.release(orphan);
            (0..count as usize).for_each(|lane| self.place((bounds.child(lane), children[lane]), level));
        }
        let root = self.header.root;
        if self.count(root) == usize::from(self.header.levels > 1) {
            (self.header.root, self.header.levels) = (self.branches[root as usize].children[0], self.header.levels - 1);
            self.release(root);
        }
    }

    /// The items whose bounds overlap `query`.
    #[inline]
    pub fn overlapping(&self, query: Aabb) -> impl Iterator<Item = u32> {
        // On each level, a node and the children of it that are still to visit.
        let (mut path, levels) = ([(0, 0); MAX_LEVELS], self.levels());
        let mut level = levels.saturating_sub(1);
        if levels > 0 {
            path[level] = self.enter(self.header.root, &query);
        }
        core::iter::from_fn(move || {
            while level < levels {
                let (node, pending) = path[level];
                if pending == 0 {
                    level += 1;
                    continue;
                }
                path[level].1 = pending & (pending - 1);
                let child = self.branches[node as usize].children[pending.trailing_zeros() as usize % BLOCK_LANES];
                if level == 0 {
                    return Some(self.item(child as usize));
                }
                level -= 1;
                path[level] = self.enter(child, &query);
            }
            None
        })
    }

    #[inline(always)]
    pub fn item(&self, leaf: usize) -> u32 {
        self.leaves[leaf].item
    }

    #[inline]
    fn enter(&self, node: u32, query: &Aabb) -> (u32, u32) {
        (node, self.nodes[node as usize].first_overlapping::<Baseline>(self.count(node), query))
    }

    #[inline(always)]
    fn count(&self, node: u32) -> usize {
        self.branches[node as usize].count as usize
    }

    fn allocate(&mut self) -> u32 {
        let node = self.header.free_nodes.pop(|node| self.branches[node].parent).unwrap_or(self.nodes.len() as u32);
        self.nodes.put(node, Node::EMPTY);
        self.branches.put(node, Branch { parent: NONE, ..Branch::zeroed() });
        node
    }

    fn release(&mut self, node: u32) {
        self.branches[node as usize].parent = self.header.free_nodes.push(node);
    }

    /// Gives a child to some node on a level, and splits whatever that fills.
    fn place(&mut self, mut child: Child, mut level: usize) {
        let mut node = self.header.root;
        for _ in level + 1..self.levels() {
            let (bounds, branch) = (&mut self.nodes[node as usize], &self.branches[node as usize]);
            let lane = bounds.least_enlarged(branch.count as usize, child.0);
            bounds.set(lane, bounds.child(lane).union(child.0));
            node = branch.children[lane];
        }
        while self.count(node) == BLOCK_LANES {
            let sibling = self.split(node, child, level);
            if node == self.header.root {
                (self.header.root, self.header.levels) = (self.allocate(), self.header.levels + 1);
                self.push(self.header.root, (Aabb::EMPTY, node), level + 1);
            }
            self.refit(node);
            child = (self.nodes[sibling as usize].bounds(), sibling);
            (node, level) = (self.branches[node as usize].parent, level + 1);
        }
        self.push(node, child, level);
    }

    /// Shares a full node's children, and one more, with a new node. Returns that.
    fn split(&mut self, node: u32, extra: Child, level: usize) -> u32 {
        let (bounds, children) = (&self.nodes[node as usize], self.branches[node as usize].children);
        let mut all: [Child; BLOCK_LANES + 1] =
            core::array::from_fn(|lane| children.get(lane).map_or(extra, |&child| (bounds.child(lane), child)));
        let (mut best, mut cut, mut least) = (all, all.len() / 2, f32::MAX);
        for axis in 0..3 {
            sort_along(&mut all, axis);
            let area = |part: &[Child]| part.iter().fold(Aabb::EMPTY, |all, it| all.union(it.0)).half_area();
            // From the middle outward, so that ties are even.
            for first in [8, 9, LEAST_CHILDREN, all.len() - LEAST_CHILDREN] {
                let cost = area(&all[..first]) * first as f32 + area(&all[first..]) * (all.len() - first) as f32;
                if cost < least {
                    (best, cut, least) = (all, first, cost);
                }
            }
        }
        let sibling = self.allocate();
        (self.nodes[node as usize], self.branches[node as usize].count) = (Node::EMPTY, 0);
        for (index, child) in best.into_iter().enumerate() {
            self.push(if index < cut { node } else { sibling }, child, level);
        }
        sibling
    }

    fn push(&mut self, node: u32, (bounds, child): Child, level: usize) {
        let branch = &mut self.branches[node as usize];
        self.nodes[node as usize].set(branch.count as usize, bounds);
        branch.children[branch.count as usize] = child;
        branch.count += 1;
        match level {
            0 => self.leaves[child as usize].parent = node,
            _ => self.branches[child as usize].parent = node,
        }
    }

    /// The last child takes its place.
    fn take(&mut self, node: u32, child: u32) {
        let (lane, last) = (self.lane_of(node, child), self.count(node) - 1);
        let (bounds, branch) = (&mut self.nodes[node as usize], &mut self.branches[node as usize]);
        bounds.set(lane, bounds.child(last));
        bounds.set(last, Aabb::EMPTY);
        (branch.children[lane], branch.count) = (branch.children[last], last as u32);
    }

    fn lane_of(&self, node: u32, child: u32) -> usize {
        let children = &self.branches[node as usize].children[..self.count(node)];
        children.iter().position(|&it| it == child).expect("a node lacks its child: the state is corrupt")
    }

    /// Tells a node's parent its bounds. Returns whether they changed.
    fn refit(&mut self, node: u32) -> bool {
        let (parent, bounds) = (self.branches[node as usize].parent, self.nodes[node as usize].bounds());
        let (lane, parent) = (self.lane_of(parent, node), &mut self.nodes[parent as usize]);
        let has_changed = parent.child(lane) != bounds;
        parent.set(lane, bounds);
        has_changed
    }

    fn refit_above(&mut self, mut node: u32) {
        while node != self.header.root && self.refit(node) {
            node = self.branches[node as usize].parent;
        }
    }
}

/// By insertion, since they are few. Ties keep their order.
fn sort_along(children: &mut [Child], axis: usize) {
    let middle = |child: &Child| child.0.min[axis] + child.0.max[axis];
    for next in 1..children.len() {
        let (child, mut place) = (children[next], next);
        while place > 0 && middle(&children[place - 1]) > middle(&child) {
            (children[place], place) = (children[place - 1], place - 1);
        }
        children[place] = child;
    }
}

impl Branches for DynamicTree<'_> {
    #[inline(always)]
    fn levels(&self) -> usize {
        self.header.levels as usize
    }

    #[inline(always)]
    fn root(&self) -> usize {
        self.header.root as usize
    }

    #[inline(always)]
    fn node(&self, _: usize, index: usize) -> &Node {
        &self.nodes[index]
    }

    #[inline(always)]
    fn child(&self, index: usize, lane: usize) -> usize {
        self.branches[index].children[lane] as usize
    }
}
