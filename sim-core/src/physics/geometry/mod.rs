//! Poses, bounds, and the two kinds of tree over bounds.

mod aabb;
mod dynamic_tree;
mod packed_tree;
mod pose;
#[cfg(test)]
mod tests;

pub(super) use aabb::Aabb;
pub(super) use dynamic_tree::DynamicTree;
pub(super) use packed_tree::{Leaf, Node, Overlaps, PackedTree};
pub(super) use pose::Pose;
