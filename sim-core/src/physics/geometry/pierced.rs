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

/// A node that the beam is in.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// For each child, the bits of the distance to it, with its lane for the last four. Those that are missed are infinitely far.
    keys: [u32; BLOCK_LANES],
    /// The children with lesser keys have been visited.
    least_key: u32,
    node: u32,
}

/// The leaves that a beam meets, nearer branches first. It is no `Iterator`, so that the lane code is always inlined.
pub struct Pierced<'a, T> {
    tree: &'a T,
    beam: &'a Beam,
    level: usize,
    path: [Visit; MAX_LEVELS],
}

impl<'a, T: Branches> Pierced<'a, T> {
    #[inline(always)]
    pub fn new<L: Lanes>(tree: &'a T, beam: &'a Beam, reach: f32) -> Self {
        let mut pierced = Self { tree, beam, level: tree.levels().saturating_sub(1), path: Default::default() };
        if tree.levels() > 0 {
            pierced.enter::<L>(tree.root(), reach);
        }
        pierced
    }

    /// The next leaf within `reach`, which may only shrink from call to call.
    #[inline(always)]
    pub fn next<L: Lanes>(&mut self, reach: f32) -> Option<usize> {
        while self.level < self.tree.levels() {
            // With no branch, since no CPU could predict how many are left. Those that have been visited wrap round.
            let (visit, mut above) = (&mut self.path[self.level], u32::MAX);
            for key in visit.keys {
                above = above.min(key.wrapping_sub(visit.least_key));
            }
            let key = visit.least_key.saturating_add(above);
            if key & !15 > reach.to_bits() {
                self.level += 1;
                continue;
            }
            visit.least_key = key + 1;
            let child = self.tree.child(visit.node as usize, key as usize % BLOCK_LANES);
            if self.level == 0 {
                return Some(child);
            }
            self.level -= 1;
            self.enter::<L>(child, reach);
        }
        None
    }

    #[inline(always)]
    fn enter<L: Lanes>(&mut self, node: usize, reach: f32) {
        let (distances, visit) =
            (self.tree.node(self.level, node).distances::<L>(self.beam, reach), &mut self.path[self.level]);
        for lane in 0..BLOCK_LANES {
            visit.keys[lane] = distances.0[lane].to_bits() & 0x7FFF_FFF0 | lane as u32;
        }
        (visit.least_key, visit.node) = (0, node as u32);
    }
}
