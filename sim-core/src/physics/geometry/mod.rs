//! Poses, bounds, and the trees over bounds.

mod aabb;
mod beam;
mod dynamic_tree;
mod line;
mod packed_tree;
mod pose;
mod refit_tree;
#[cfg(test)]
mod tests;

pub(super) use aabb::Aabb;
pub(super) use beam::Beam;
pub(super) use dynamic_tree::DynamicTree;
pub(super) use line::{INSIDE, Line, RayHit};
pub(super) use packed_tree::{Leaf, Node, Overlaps, PackedTree};
pub(super) use pose::Pose;
pub(super) use refit_tree::RefitTree;
