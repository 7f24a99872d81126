//! What must hold of a tree, and so what need not be sent of it.

use super::{Branch, DynamicTree, LEAST_CHILDREN};
use crate::invariant::{Checked, require};
use crate::lanes::BLOCK_LANES;
use crate::memory::Arena;
use crate::memory::claims::Claims;
use crate::physics::geometry::pierced::MAX_LEVELS;
use crate::physics::geometry::{Aabb, Node};

impl DynamicTree<'_> {
    pub const MAX_LEVELS: usize = MAX_LEVELS;

    /// With those that are free.
    pub fn leaves(&self) -> usize {
        self.leaves.len()
    }

    /// Returns how many leaves it has. `bounds_of` is given an item and its leaf, and knows its bounds if it belongs there.
    pub fn check(&self, bounds_of: &dyn Fn(u32, u32) -> Option<Aabb>, scratch: &Arena<'_>) -> Checked<usize> {
        let (header, levels) = (*self.header, self.header.levels as usize);
        require(self.nodes.len() == self.branches.len() && levels <= MAX_LEVELS, "a tree is malformed")?;
        let [mut nodes, mut leaves] = [self.nodes.len(), self.leaves.len()].map(|len| Claims::new(len, scratch));
        let are_free = header.free_nodes.claim(&mut nodes, |node| self.branches[node].parent)
            && header.free_leaves.claim(&mut leaves, |leaf| self.leaves[leaf].parent);
        require(are_free && (levels == 0 || nodes.claim(header.root)), "a tree's root or free list is astray")?;

        // On each level, a node and the next of its children to visit.
        let (mut path, mut level) = ([(header.root, 0); MAX_LEVELS], levels.saturating_sub(1));
        while level < levels {
            let (node, lane) = path[level];
            let (bounds, Branch { children, count, .. }) = (&self.nodes[node as usize], &self.branches[node as usize]);
            if lane == 0 {
                let least = if node == header.root { 1 + usize::from(levels > 1) } else { LEAST_CHILDREN };
                let has_room = (least..=BLOCK_LANES).contains(&(*count as usize)) && bounds.ends_at(*count as usize);
                require(has_room, "a tree's node has too many children, or too few")?;
            }
            if lane == *count as usize {
                level += 1;
                continue;
            }
            let child = children[lane];
            path[level].1 += 1;
            let found = match level {
                0 if leaves.claim(child) => Some(self.leaves[child as usize])
                    .filter(|it| it.parent == node)
                    .and_then(|it| bounds_of(it.item, child)),
                1.. if nodes.claim(child) && self.branches[child as usize].parent == node => {
                    level -= 1;
                    path[level] = (child, 0);
                    Some(self.nodes[child as usize].bounds())
                }
                _ => None,
            };
            require(found == Some(bounds.child(lane)), "a tree's node does not agree with its child")?;
        }
        require(nodes.is_complete() && leaves.is_complete(), "a tree has lost a node or a leaf")?;
        Ok(self.leaves.len() - header.free_leaves.count())
    }

    /// How far a node is above the lowest, if it is in the tree. Like the next, it is safe on any bytes.
    pub fn level_of(&self, node: u32) -> Option<usize> {
        let upward = core::iter::successors(Some(node), |&it| self.branches.get(it as usize).map(|it| it.parent));
        let levels = MAX_LEVELS.min(self.header.levels as usize);
        upward.take(levels).position(|it| it == self.header.root).map(|depth| levels - 1 - depth)
    }

    /// What a node must be, from the level below it.
    pub fn expected_node(&self, node: u32, bounds_of: &dyn Fn(u32) -> Option<Aabb>) -> Option<Node> {
        let (level, Branch { children, count, .. }) = (self.level_of(node)?, self.branches.get(node as usize)?);
        let bounds = |child: usize| match level {
            0 => bounds_of(self.leaves.get(child)?.item),
            _ => self.nodes.get(child).filter(|_| self.level_of(child as u32) == Some(level - 1)).map(Node::bounds),
        };
        let mut expected = Node::EMPTY;
        expected.fill(children.iter().take(*count as usize).map(|&it| bounds(it as usize).unwrap_or(Aabb::EMPTY)));
        Some(expected)
    }

    pub fn nodes_mut(&mut self) -> &mut [Node] {
        &mut self.nodes
    }
}
