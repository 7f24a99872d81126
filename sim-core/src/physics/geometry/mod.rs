//! Poses, bounds, and the trees over bounds.

mod aabb;
mod beam;
mod dynamic_tree;
mod line;
mod node;
mod packed_tree;
mod pierced;
mod pose;
mod refit_tree;
#[cfg(test)]
mod tests;

pub(super) use aabb::Aabb;
pub(super) use beam::Beam;
pub(super) use dynamic_tree::DynamicTree;
pub(super) use line::{INSIDE, Line, RayHit};
pub(super) use node::Node;
pub(super) use packed_tree::{Leaf, Overlaps, PackedTree};
pub(super) use pierced::{Branches, Pierced};
pub(crate) use pose::Pose;
pub(super) use refit_tree::RefitTree;
