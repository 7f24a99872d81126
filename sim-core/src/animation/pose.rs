//! From an animator's clips to matrices: sample each, blend them, and go down the hierarchy.

use super::rig::Rig;
use super::sampling::sample;
use super::{Animation, AnimatorId, Property, RigId};
use crate::lanes::{BLOCK_LANES, Block, Lanes, Quats, Vec3s, dispatch, offsets};
use crate::memory::Arena;
use crate::transform::rows_of;
use crate::{Error, Transform, check};

/// Sixteen nodes' local transforms take this many blocks: translation, scale and rotation, in that order.
pub(crate) const NODE_BLOCKS: usize = 10;

/// Where a rig is, in its own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose<'a> {
    /// Each node's transform. To attach a thing to a node, put this between the wearer's transform and the thing's own.
    pub nodes: &'a [Transform],
    /// For each joint, what skinning applies: its node's transform times its inverse bind matrix.
    pub palette: &'a [Transform],
    /// The weight of each morph target.
    pub morph_weights: &'a [f32],
}

/// The layout of a local pose: the nodes' blocks, and then the morph weights.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    node_blocks: usize,
    weight_blocks: usize,
}

impl Shape {
    #[inline]
    pub fn new(nodes: usize, weights: usize) -> Self {
        Self { node_blocks: nodes.div_ceil(BLOCK_LANES) * NODE_BLOCKS, weight_blocks: weights.div_ceil(BLOCK_LANES) }
    }

    #[inline]
    pub fn blocks(self) -> usize {
        self.node_blocks + self.weight_blocks
    }

    /// Writes one [`Property`] of one target.
    #[inline(always)]
    pub fn set(self, pose: &mut [Block], property: u16, target: usize, row: [f32; 4]) {
        let (block, lane) = (target / BLOCK_LANES, target % BLOCK_LANES);
        let mut write = |first: usize, values: &[f32]| {
            pose[first..][..values.len()].iter_mut().zip(values).for_each(|(block, &value)| block.0[lane] = value);
        };
        match property {
            _ if property == Property::Rotation as u16 => write(block * NODE_BLOCKS + 6, &row),
            _ if property == Property::Translation as u16 => write(block * NODE_BLOCKS, &row[..3]),
            _ if property == Property::Scale as u16 => write(block * NODE_BLOCKS + 3, &row[..3]),
            _ => write(self.node_blocks + block, &row[..1]),
        }
    }
}

/// One clip's part in a pose.
#[derive(Clone, Copy, Default)]
pub(super) struct Share {
    pub clip: Option<u32>,
    pub time: f32,
    pub weight: f32,
}

impl Animation<'_> {
    /// An animator's pose now. It takes up to [`pose_bytes`](super::RigDef::pose_bytes) of the arena.
    pub fn pose<'a>(&self, animator: AnimatorId, arena: &'a Arena<'_>) -> Result<Pose<'a>, Error> {
        self.pose_before(animator, 0.0, arena)
    }

    /// An animator's pose `seconds` ago, for drawing between two ticks.
    pub fn pose_before<'a>(&self, animator: AnimatorId, seconds: f32, arena: &'a Arena<'_>) -> Result<Pose<'a>, Error> {
        let record = self.animators.get(animator.0, "animator")?;
        let rig = Rig::open(self.rigs.heap.get(record.rig));
        self.pose_of(&rig, &record.shares(&rig, check::magnitude("seconds", seconds)?), arena)
    }

    /// The pose that an animator had `seconds` ago, played by another `rig`. For each of the animator's clips, `clips`
    /// names the one that stands in for it, which is stretched to the same length.
    ///
    /// A rig that no animator has is in no hash or snapshot. So players with different figures stay in step.
    pub fn retargeted_pose<'a>(
        &self,
        animator: AnimatorId,
        seconds: f32,
        rig: RigId,
        clips: &[u32],
        arena: &'a Arena<'_>,
    ) -> Result<Pose<'a>, Error> {
        let record = self.animators.get(animator.0, "animator")?;
        let (own, rig) = (Rig::open(self.rigs.heap.get(record.rig)), self.rig(rig)?);
        if clips.len() != own.clips.len() {
            return Err(Error::WrongCount { what: "clips to stand in", found: clips.len(), needed: own.clips.len() });
        }
        clips.iter().try_for_each(|&clip| check::index("clip", clip as usize, rig.clips.len()))?;
        let shares = record.shares(&own, check::magnitude("seconds", seconds)?).map(|share| {
            let Some(clip) = share.clip.map(|clip| clip as usize) else { return share };
            let stretch = rig.clips[clips[clip] as usize].seconds * own.clips[clip].seconds.recip_above(1e-6);
            Share { clip: Some(clips[clip]), time: share.time * stretch, ..share }
        });
        self.pose_of(&rig, &shares, arena)
    }

    /// As it will be after a tick of `seconds`.
    pub(crate) fn pose_after<'a>(
        &self,
        animator: AnimatorId,
        seconds: f32,
        arena: &'a Arena<'_>,
    ) -> Result<Pose<'a>, Error> {
        let (mut record, rig) = (*self.animators.get(animator.0, "animator")?, self.rig_of(animator)?);
        record.advance(seconds, &rig);
        self.pose_of(&rig, &record.shares(&rig, 0.0), arena)
    }

    /// Of one clip, or at rest.
    pub(crate) fn pose_in<'a>(
        &self,
        rig: &Rig<'_>,
        clip: Option<u32>,
        time: f32,
        arena: &'a Arena<'_>,
    ) -> Result<Pose<'a>, Error> {
        self.pose_of(rig, &[Share { clip, time, weight: 1.0 }], arena)
    }

    pub(crate) fn rig_of(&self, animator: AnimatorId) -> Result<Rig<'_>, Error> {
        Ok(Rig::open(self.rigs.heap.get(self.animators.get(animator.0, "animator")?.rig)))
    }

    fn pose_of<'a>(&self, rig: &Rig<'_>, shares: &[Share], arena: &'a Arena<'_>) -> Result<Pose<'a>, Error> {
        let nodes = arena.stale::<Transform>(rig.parents.len().next_multiple_of(BLOCK_LANES))?;
        let (palette, weights) =
            (arena.stale(rig.joint_nodes.len())?, arena.stale::<f32>(rig.counts.weights as usize)?);
        arena.scoped(|scratch| {
            let (blocks, shape) = (rig.counts.shape().blocks(), rig.counts.shape());
            let (local, spare) = scratch.stale::<Block>(2 * blocks)?.split_at_mut(blocks);
            dispatch!(self.backend.0, evaluate(rig, shares, local, spare, nodes, palette));
            weights.copy_from_slice(&bytemuck::cast_slice(&local[shape.node_blocks..])[..weights.len()]);
            Ok::<_, Error>(())
        })?;
        Ok(Pose { nodes: &nodes[..rig.parents.len()], palette, morph_weights: weights })
    }

    /// Where one node is now, in the rig's frame, as for a sword in a hand. It gives back what it takes of the arena.
    pub fn attachment(&self, animator: AnimatorId, node: u32, arena: &Arena<'_>) -> Result<Transform, Error> {
        arena.scoped(|scratch| {
            let nodes = self.pose(animator, scratch)?.nodes;
            check::index("node", node as usize, nodes.len()).map(|()| nodes[node as usize])
        })
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn evaluate<L: Lanes>(
    rig: &Rig<'_>,
    shares: &[Share],
    local: &mut [Block],
    spare: &mut [Block],
    nodes: &mut [Transform],
    palette: &mut [Transform],
) {
    let mut total = 0.0;
    for share in shares.iter().filter(|share| share.weight > 0.0) {
        sample::<L>(rig, share.clip, share.time, if total == 0.0 { local } else { spare });
        if total > 0.0 {
            blend::<L>(rig.counts.shape(), local, spare, share.weight / (total + share.weight));
        }
        total += share.weight;
    }
    for (blocks, nodes) in local.as_chunks::<NODE_BLOCKS>().0.iter().zip(nodes.as_chunks_mut::<BLOCK_LANES>().0) {
        for lane in offsets::<L>() {
            let (translation, scale) = (vector::<L>(blocks, 0, lane), vector(blocks, 3, lane));
            for (index, row) in rows_of(translation, rotation(blocks, lane), scale).into_iter().enumerate() {
                L::scatter(
                    row,
                    #[inline(always)]
                    |at, row| nodes[lane + at].rows[index] = row,
                );
            }
        }
    }
    for (node, &parent) in rig.parents.iter().enumerate() {
        if let Some(&parent) = nodes.get(parent as usize) {
            nodes[node] = parent * nodes[node];
        }
    }
    for ((entry, &node), &inverse_bind) in palette.iter_mut().zip(rig.joint_nodes).zip(rig.inverse_binds) {
        *entry = nodes[node as usize] * inverse_bind;
    }
}

/// Moves a local pose `fraction` of the way to another. Rotations go by the shorter arc, and are normalised.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn blend<L: Lanes>(shape: Shape, pose: &mut [Block], other: &[Block], fraction: f32) {
    let ((nodes, weights), (other_nodes, other_weights)) =
        (pose.split_at_mut(shape.node_blocks), other.split_at(shape.node_blocks));
    for (blocks, others) in nodes.as_chunks_mut::<NODE_BLOCKS>().0.iter_mut().zip(other_nodes.as_chunks().0) {
        for lane in offsets::<L>() {
            let turned = rotation::<L>(blocks, lane).nlerp(rotation(others, lane), L::splat(fraction));
            for (block, value) in blocks[6..].iter_mut().zip(turned.to_row()) {
                block.set(lane, value);
            }
        }
        lerp::<L>(&mut blocks[..6], &others[..6], fraction);
    }
    lerp::<L>(weights, other_weights, fraction);
}

#[inline(always)]
fn lerp<L: Lanes>(blocks: &mut [Block], others: &[Block], fraction: f32) {
    for (block, other) in blocks.iter_mut().zip(others) {
        for lane in offsets::<L>() {
            let from = block.get::<L>(lane);
            block.set(lane, from + (other.get::<L>(lane) - from) * fraction);
        }
    }
}

#[inline(always)]
fn rotation<L: Lanes>([.., x, y, z, w]: &[Block; NODE_BLOCKS], lane: usize) -> Quats<L> {
    Quats::from_row([x.get(lane), y.get(lane), z.get(lane), w.get(lane)])
}

#[inline(always)]
fn vector<L: Lanes>(blocks: &[Block; NODE_BLOCKS], first: usize, lane: usize) -> Vec3s<L> {
    Vec3s::new(blocks[first].get(lane), blocks[first + 1].get(lane), blocks[first + 2].get(lane))
}
