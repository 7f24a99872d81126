//! Blends where a ragdoll's bodies are back into the pose that is drawn.

use glam::Vec3;

use super::{RagdollId, Ragdolls, frame_of};
use crate::animation::{Animation, Pose};
use crate::lanes::Quats;
use crate::memory::Arena;
use crate::physics::{Frame, Physics};
use crate::{Error, Transform, check};

impl Ragdolls<'_> {
    pub(crate) fn pose<'a>(
        &self,
        ragdoll: RagdollId,
        weight: f32,
        fraction: f32,
        physics: &Physics<'_>,
        animation: &Animation<'_>,
        arena: &'a Arena<'_>,
    ) -> Result<Pose<'a>, Error> {
        let (weight, fraction) =
            (check::range("weight", weight, 0.0, 1.0)?, check::range("fraction", fraction, 0.0, 1.0)?);
        let record = self.list.get(ragdoll.0, "ragdoll")?;
        let (rig, origin) = (animation.rig_of(record.animator)?, record.place.origin());
        let pose = animation.pose_before(record.animator, (1.0 - fraction) * physics.tick_seconds(), arena)?;
        let placement = Frame::new(record.place.seen_from(origin), Quats::from_row(record.rotation));

        // First, what takes each node from where the animator has it.
        let (nodes, mut bones) =
            (arena.alloc_slice(pose.nodes.len(), Transform::IDENTITY)?, self.bones[record.range()].iter().peekable());
        for (node, &parent) in rig.parents.iter().enumerate() {
            nodes[node] = nodes.get(parent as usize).copied().unwrap_or_default();
            let Some(bone) = bones.next_if(|it| it.node as usize == node).filter(|it| physics.contains(it.body)) else {
                continue;
            };
            let (animated, offset) = (frame_of(&pose.nodes[node]), Frame::from_rows(bone.offset));
            let body = if fraction < 1.0 {
                frame_of(&physics.interpolated_from(origin.0, bone.body, fraction)?)
            } else {
                physics.frame(bone.body, origin)?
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
