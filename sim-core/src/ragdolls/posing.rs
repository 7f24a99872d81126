//! Blends where a ragdoll's bodies are back into the pose that is drawn.

use glam::Vec3;

use super::{RagdollId, frame_of};
use crate::animation::Pose;
use crate::lanes::Quats;
use crate::memory::Arena;
use crate::physics::Frame;
use crate::{Error, Transform, World, check};

impl World<'_> {
    /// A ragdoll's pose, in the frame that it was last [placed](super::Ragdolls::place) at, `fraction` of the way through the last tick.
    ///
    /// At a `weight` of 0 it is the animator's, and at 1 its bones are where their bodies are. Other nodes go with the bone above
    /// them. It takes up to twice [`pose_bytes`](crate::animation::RigDef::pose_bytes) of the arena. Rules may use a `fraction` of 1 only.
    pub fn ragdoll_pose<'a>(
        &self,
        ragdoll: RagdollId,
        weight: f32,
        fraction: f32,
        arena: &'a Arena<'_>,
    ) -> Result<Pose<'a>, Error> {
        let (weight, fraction) =
            (check::range("weight", weight, 0.0, 1.0)?, check::range("fraction", fraction, 0.0, 1.0)?);
        let record = self.ragdolls.list.get(ragdoll.0, "ragdoll")?;
        let (rig, origin) = (self.animation.rig_of(record.animator)?, record.place.origin());
        let pose =
            self.animation.pose_before(record.animator, (1.0 - fraction) * self.physics.tick_seconds(), arena)?;
        let placement = Frame::new(record.place.seen_from(origin), Quats::from_row(record.rotation));

        // First, what takes each node from where the animator has it.
        let (nodes, mut bones) = (
            arena.alloc_slice(pose.nodes.len(), Transform::IDENTITY)?,
            self.ragdolls.bones[record.range()].iter().peekable(),
        );
        for (node, &parent) in rig.parents.iter().enumerate() {
            nodes[node] = nodes.get(parent as usize).copied().unwrap_or_default();
            let Some(bone) = bones.next_if(|it| it.node as usize == node).filter(|it| self.physics.contains(it.body))
            else {
                continue;
            };
            let (animated, offset) = (frame_of(&pose.nodes[node]), Frame::from_rows(bone.offset));
            let body = if fraction < 1.0 {
                frame_of(&self.physics.interpolated_from(origin.0, bone.body, fraction)?)
            } else {
                self.physics.frame(bone.body, origin)?
            };
            let simulated = body.then(Frame::IDENTITY.relative_to(offset)).relative_to(placement);
            let turn = Frame::new(
                Vec3::ZERO,
                animated.rotation.slerp(simulated.rotation, weight) * animated.rotation.conjugate(),
            );
            let place = nodes[node]
                .point(animated.origin())
                .lerp(simulated.origin(), if bone.parent < record.bones { weight * weight * weight } else { weight });
            nodes[node] = Transform::new(place - turn.turn(animated.origin()), turn.rotation.into(), Vec3::ONE);
        }
        nodes.iter_mut().zip(pose.nodes).for_each(|(node, &animated)| *node = *node * animated);
        let palette = arena.alloc_copy(rig.inverse_binds)?;
        palette.iter_mut().zip(rig.joint_nodes).for_each(|(entry, &node)| *entry = nodes[node as usize] * *entry);
        Ok(Pose { nodes, palette, ..pose })
    }
}
