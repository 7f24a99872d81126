//! A binary tree of bounds that leaves come into and go from one at a time, for bodies at rest.
//!
//! A leaf goes down the side that it enlarges least (Goldsmith and Salmon), and heights are kept in balance as in an
//! AVL tree, so that a lattice inserted in order stays shallow.

use bytemuck::{Pod, Zeroable};

use super::{Aabb, Beam};
use crate::memory::NONE;
use crate::memory::slots::FreeList;
use crate::memory::state::{Single, state};
use crate::memory::stream::Stream;

/// A balanced tree of 2^20 leaves is under 30 deep.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    bounds: Aabb,
    /// In a free node, the next free one.
    parent: u32,
    /// In a leaf, the first is its item.
    children: [u32; 2],
    /// Zero for a leaf.
    height: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// Meaningless while there are no leaves.
    root: u32,
    leaves: u32,
    free: FreeList,
}

state! {
    pub struct DynamicTree<'r>(leaves: u32) {
        header: Single<'r, Header> = (),
        nodes: Stream<'r, Node> = leaves.saturating_mul(2),
    }
}

impl DynamicTree<'_> {
    /// Returns the leaf, for [`remove`](Self::remove).
    pub fn insert(&mut self, bounds: Aabb, item: u32) -> u32 {
        let leaf = self.allocate(Node { bounds, parent: NONE, children: [item, NONE], height: 0 });
        self.header.leaves += 1;
        if self.header.leaves == 1 {
            self.header.root = leaf;
            return leaf;
        }
        let sibling = self.best_sibling(bounds);
        let grandparent = self.node(sibling).parent;
        let parent = self.allocate(Node { bounds, parent: NONE, children: [NONE; 2], height: 1 });
        self.replace_child(grandparent, sibling, parent);
        self.join(parent, [sibling, leaf]);
        self.repair_from(grandparent);
        leaf
    }

    pub fn remove(&mut self, leaf: u32) {
        let parent = self.node(leaf).parent;
        self.release(leaf);
        self.header.leaves -= 1;
        if parent != NONE {
            let Node { parent: grandparent, children: [first, second], .. } = *self.node(parent);
            self.replace_child(grandparent, parent, if first == leaf { second } else { first });
            self.release(parent);
            self.repair_from(grandparent);
        }
    }

    /// The items whose bounds overlap `query`.
    #[inline]
    pub fn overlapping(&self, query: Aabb) -> impl Iterator<Item = u32> {
        let (nodes, mut later, mut depth) = (&*self.nodes, [NONE; MAX_DEPTH], 0);
        let mut next = if self.header.leaves == 0 { NONE } else { self.header.root };
        core::iter::from_fn(move || {
            while let Some(node) = nodes.get(next as usize) {
                let overlaps = node.bounds.overlaps(&query);
                if overlaps && node.height > 0 {
                    depth += 1;
                    [next, later[depth]] = node.children;
                    continue;
                }
                next = later[depth];
                depth = depth.saturating_sub(1);
                if overlaps {
                    return Some(node.children[0]);
                }
            }
            None
        })
    }

    /// Calls `visit` with the items that `beam` meets within `reach`, nearer branches first. It may shorten the reach.
    #[inline(always)]
    pub fn along(&self, beam: &Beam, reach: &mut f32, mut visit: impl FnMut(u32, &mut f32)) {
        let (nodes, mut later, mut depth) = (&*self.nodes, [(0, 0.0); MAX_DEPTH], 0);
        if self.header.leaves > 0 {
            (later[0], depth) = ((self.header.root, beam.enters(&self.node(self.header.root).bounds)), 1);
        }
        while depth > 0 {
            depth -= 1;
            let (mut index, mut distance) = later[depth];
            while distance <= *reach {
                let node = &nodes[index as usize];
                if node.height == 0 {
                    visit(node.children[0], reach);
                    break;
                }
                let [first, second] = node.children;
                let first = (first, beam.enters(&nodes[first as usize].bounds));
                let second = (second, beam.enters(&nodes[second as usize].bounds));
                ((index, distance), later[depth]) = if second.1 < first.1 { (second, first) } else { (first, second) };
                depth += usize::from(later[depth].1 <= *reach);
            }
        }
    }

    #[cfg(test)]
    pub fn height(&self) -> u32 {
        self.node(self.header.root).height
    }

    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    fn allocate(&mut self, node: Node) -> u32 {
        let index = self.header.free.pop(|index| self.nodes[index].parent).unwrap_or(self.nodes.len() as u32);
        self.nodes.put(index, node);
        index
    }

    fn release(&mut self, index: u32) {
        self.nodes[index as usize].parent = self.header.free.push(index);
    }

    fn best_sibling(&self, bounds: Aabb) -> u32 {
        let cost = |index: u32| {
            let node = self.node(index);
            let joined = node.bounds.union(bounds).half_area();
            // Beside a leaf it needs a whole new node; in a branch, only growth. Ties go to the smaller.
            (if node.height == 0 { joined } else { joined - node.bounds.half_area() + bounds.half_area() }, joined)
        };
        let mut index = self.header.root;
        while self.node(index).height > 0 {
            let [first, second] = self.node(index).children;
            index = if cost(second) < cost(first) { second } else { first };
        }
        index
    }

    fn replace_child(&mut self, parent: u32, old: u32, new: u32) {
        self.nodes[new as usize].parent = parent;
        match self.nodes.get_mut(parent as usize) {
            Some(node) => node.children[usize::from(node.children[1] == old)] = new,
            None => self.header.root = new,
        }
    }

    fn join(&mut self, index: u32, children: [u32; 2]) {
        let [first, second] = children.map(|child| *self.node(child));
        let (bounds, height) = (first.bounds.union(second.bounds), first.height.max(second.height) + 1);
        self.nodes[index as usize] = Node { bounds, height, children, ..*self.node(index) };
        children.into_iter().for_each(|child| self.nodes[child as usize].parent = index);
    }

    fn shorter_first(&self, index: u32) -> [u32; 2] {
        let [first, second] = self.node(index).children;
        if self.node(first).height <= self.node(second).height { [first, second] } else { [second, first] }
    }

    /// Refits and rebalances each node from `index` to the root.
    fn repair_from(&mut self, mut index: u32) {
        while index != NONE {
            let [short, tall] = self.shorter_first(index);
            if self.node(tall).height > self.node(short).height + 1 {
                // The short child changes places with the taller grandchild.
                let [stays, rises] = self.shorter_first(tall);
                self.join(tall, [short, stays]);
                self.join(index, [tall, rises]);
            } else {
                self.join(index, self.node(index).children);
            }
            index = self.node(index).parent;
        }
    }
}
