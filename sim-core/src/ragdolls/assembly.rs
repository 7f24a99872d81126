//! Adds and removes a ragdoll's bodies and joints.

use bytemuck::Zeroable;
use glam::Vec3;

use super::fitting::{self, Fit};
use super::{RagdollDef, RagdollId, Ragdolls, Record};
use crate::animation::Animation;
use crate::lanes::Quats;
use crate::memory::Arena;
use crate::physics::{AxisDef, BodyDef, Frame, JointAxis, JointDef, JointFrame, Physics, Shape};
use crate::{Capacities, Capacity, Error};

impl Ragdolls<'_> {
    pub(crate) fn add(
        &mut self,
        definition: &RagdollDef<'_>,
        limits: Capacities,
        physics: &mut Physics<'_>,
        animation: &Animation<'_>,
        scratch: &mut Arena<'_>,
    ) -> Result<RagdollId, Error> {
        definition.validate()?;
        definition.wearer.map(|wearer| physics.body(wearer)).transpose()?;
        let count = definition.bones.len() as u32;
        if self.ids().count() as u32 == limits.ragdolls {
            return Err(Error::Full { capacity: Capacity::Ragdolls, limit: limits.ragdolls.into() });
        }
        if count as usize > self.bones.room() {
            return Err(Error::Full { capacity: Capacity::Bones, limit: limits.bones.into() });
        }
        scratch.rewind();
        let fits = fitting::fit(definition, animation, scratch)?;
        let ignored = fits.iter().flat_map(|it| it.overlaps).map(u32::count_ones).sum::<u32>()
            + definition.wearer.map_or(0, |_| count);
        physics.check_room(
            &limits,
            &Capacities::new().with_bodies(count + 1).with_joints(count).with_ignored_pairs(ignored),
        )?;

        let (nodes, placement) = (
            animation.pose(definition.animator, scratch)?.nodes,
            Frame::new(Vec3::ZERO, Quats::splat(definition.rotation).normalized()),
        );
        let per_weight = definition.mass / fits.iter().map(Fit::weight).sum::<f32>();
        let body_of = |fit: &Fit| {
            let frame = placement.then(fit.bone.frame_in(nodes));
            let body =
                BodyDef::dynamic(Shape::capsule(fit.radius, fit.half_length)).with_mass(fit.weight() * per_weight);
            let body = body
                .at_precise(definition.place().shifted(frame.origin()).precise())
                .with_rotation(frame.rotation.into());
            body.with_layer(definition.layer).with_mask(definition.mask)
        };
        fits.iter().try_for_each(|fit| body_of(fit).validate())?;
        let root = body_of(&fits[0]);
        let anchor = physics.create(
            &BodyDef::kinematic(Shape::Empty).at_precise(root.precise_position()).with_rotation(root.rotation),
        )?;
        let first_bone = self.bones.len();
        for (fit, given) in fits.iter_mut().zip(definition.bones) {
            let (body, earlier) = (physics.create(&body_of(fit))?, &self.bones[first_bone..]);
            let joint = match earlier.get(fit.bone.parent as usize) {
                Some(parent) => fit.joint(given.range, [parent.body, body]),
                None => {
                    let locked = JointDef::general(anchor, body, [JointFrame::at(Vec3::ZERO); 2]);
                    JointAxis::ALL.into_iter().fold(locked, |joint, axis| joint.with_joint_axis(axis, AxisDef::FREE))
                }
            };
            let overlapped = earlier
                .iter()
                .enumerate()
                .filter(|it| fit.overlaps[it.0 / 32] >> (it.0 % 32) & 1 != 0)
                .map(|it| it.1.body);
            overlapped.chain(definition.wearer).try_for_each(|other| physics.set_ignored(body, other, true))?;
            (fit.bone.body, fit.bone.joint) = (body, physics.add_joint(&joint)?);
            self.bones.push(fit.bone);
        }
        let record = Record {
            animator: definition.animator,
            first_bone: first_bone as u32,
            bones: count,
            anchor,
            place: definition.place(),
            rotation: placement.rotation.to_row(),
            strength: 1.0,
            is_adrift: 1,
            ..Record::zeroed()
        };
        self.list.insert(record, Capacity::Ragdolls).map(RagdollId)
    }

    pub(crate) fn remove(&mut self, ragdoll: RagdollId, physics: &mut Physics<'_>) -> Result<(), Error> {
        let record = self.list.remove(ragdoll.0, "ragdoll")?;
        // The game may have removed some already.
        self.bones[record.range()]
            .iter()
            .map(|bone| bone.body)
            .chain([record.anchor])
            .for_each(|body| _ = physics.remove(body));
        self.bones.remove_run(record.first_bone as usize, record.bones as usize);
        self.list
            .iter_mut()
            .filter(|it| it.first_bone > record.first_bone)
            .for_each(|later| later.first_bone -= record.bones);
        Ok(())
    }
}
