//! Follows a beam through any tree of sixteen-wide nodes.

use super::{Beam, Node};
use crate::lanes::{BLOCK_LANES, Lanes};

/// Enough for twenty million leaves, at the fewest children that a node may have.
pub const MAX_LEVELS: usize = 9;

/// The shape of a tree. Level 0 is the lowest, and its children are leaves.
pub trait Branches {
    fn levels(&self) -> usize;
    fn root(&self) -> usize;
    fn node(&self, level: usize, index: usize) -> &Node;
    fn child(&self, index: usize, lane: usize) -> usize;
}

/// A node that has children left to visit.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// For each child, the bits of the distance to it, with its lane for the last four. Those that are missed are infinitely far.
    keys: [u32; BLOCK_LANES],
    /// The children with lesser keys have been visited.
    least_key: u32,
    left: u32,
    node: u32,
    level: u32,
}

/// The leaves that a beam meets, nearer branches first. It is no `Iterator`, so that the lane code is always inlined.
pub struct Pierced<'a, T> {
    tree: &'a T,
    beam: &'a Beam,
    /// The level and the index of the root, until it has been entered.
    root: Option<(usize, usize)>,
    stack: [Visit; MAX_LEVELS],
    depth: usize,
}

impl<'a, T: Branches> Pierced<'a, T> {
    #[inline(always)]
    pub fn new(tree: &'a T, beam: &'a Beam) -> Self {
        let root = tree.levels().checked_sub(1).map(|level| (level, tree.root()));
        Self { tree, beam, root, stack: Default::default(), depth: 0 }
    }

    /// The next leaf within `reach`, which may only shrink from call to call.
    #[inline(always)]
    pub fn next<L: Lanes>(&mut self, reach: f32) -> Option<usize> {
        let mut branch = self.root.take();
        loop {
            let (level, node, lane) = match branch.take() {
                Some((level, node)) => match self.enter::<L>(level, node, reach) {
                    Some(lane) => (level, node, lane),
                    None => continue,
                },
                None => self.resume(reach)?,
            };
            let child = self.tree.child(node, lane);
            if level == 0 {
                return Some(child);
            }
            branch = Some((level - 1, child));
        }
    }

    /// Returns the child that the beam meets, if there is just one. Several are left on the stack.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn enter<L: Lanes>(&mut self, level: usize, node: usize, reach: f32) -> Option<usize> {
        let (distances, met) = self.tree.node(level, node).distances::<L>(self.beam, reach);
        if met & met.wrapping_sub(1) == 0 {
            return (met != 0).then_some(met.trailing_zeros() as usize % BLOCK_LANES);
        }
        let visit = &mut self.stack[self.depth];
        for lane in 0..BLOCK_LANES {
            visit.keys[lane] = distances.0[lane].to_bits() & 0x7FFF_FFF0 | lane as u32;
        }
        (visit.least_key, visit.left, visit.node, visit.level) = (0, met.count_ones(), node as u32, level as u32);
        self.depth += 1;
        None
    }

    /// The level, the node and the lane of the nearest child that is left in the latest node.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn resume(&mut self, reach: f32) -> Option<(usize, usize, usize)> {
        loop {
            // With no branch, since no CPU could predict which is nearest. Those that have been visited wrap round.
            let (visit, mut above) = (&mut self.stack[self.depth.checked_sub(1)?], u32::MAX);
            for key in visit.keys {
                above = above.min(key.wrapping_sub(visit.least_key));
            }
            let key = visit.least_key.wrapping_add(above);
            let is_beyond = key & !15 > reach.to_bits();
            (visit.least_key, visit.left) = (key + 1, visit.left - 1);
            self.depth -= usize::from(is_beyond | (visit.left == 0));
            if !is_beyond {
                return Some((visit.level as usize, visit.node as usize, key as usize % BLOCK_LANES));
            }
        }
    }
}
