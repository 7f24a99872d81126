//! Aims each joint, before a tick, at the pose that the animator will have after it.

use core::f32::consts::TAU;

use glam::Vec3;

use super::{Bone, Ragdolls, Record, rotation_vector};
use crate::animation::Animation;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::Arena;
use crate::physics::{AxisDef, Frame, JointAxis, JointDrive, Physics, Spring};
use crate::position::Position;
use crate::{Error, Transform};

/// At full strength: of a joint's drive and of the root's turning, and of the root's place. Strength scales these squared.
const TURNING_HERTZ: f32 = 30.0;
const MOVING_HERTZ: f32 = 10.0;
/// A joint at full strength can turn what hangs from it at this rate.
const MOST_RADIANS_PER_SECOND_SQUARED: f32 = 5000.0;
/// A goal turns no faster than this, so that a cut between two clips throws nothing.
const MOST_RADIANS_PER_SECOND: f32 = 40.0;
/// A root that would have to go faster than this is teleported.
const MOST_METRES_PER_SECOND: f32 = 100.0;
/// A full stagger takes this share of the strength.
const STAGGER_SHARE: f32 = 0.75;

impl Ragdolls<'_> {
    pub(crate) fn drive(&mut self, physics: &mut Physics<'_>, animation: &Animation<'_>, scratch: &mut Arena<'_>) {
        let seconds = physics.tick_seconds();
        for record in self.list.iter_mut() {
            let bones = &mut self.bones[record.range()];
            scratch.rewind();
            record.rise = Lanes::max(record.rise - record.rise_rate * seconds, 0.0);
            let pose =
                (record.strength > 0.0).then(|| animation.pose_after(record.animator, seconds, scratch).ok()).flatten();
            let pose = pose.filter(|pose| bones.iter().all(|bone| (bone.node as usize) < pose.nodes.len()));
            // One that has lost its animator or its root is limp.
            if pose.is_none_or(|pose| record.aim(bones, pose.nodes, physics).is_err()) {
                record.let_go(bones, physics);
            }
            record.stagger = Lanes::max(record.stagger - seconds, 0.0);
        }
    }
}

impl Record {
    fn let_go(&mut self, bones: &[Bone], physics: &mut Physics<'_>) {
        _ = self.spring_root(&bones[0], 0.0, physics);
        bones[1..].iter().for_each(|bone| _ = physics.set_drive(bone.joint, None));
        self.is_adrift = 1;
    }

    fn aim(&mut self, bones: &mut [Bone], nodes: &[Transform], physics: &mut Physics<'_>) -> Result<(), Error> {
        if core::mem::take(&mut self.is_adrift) != 0 {
            self.start_from_bodies(bones, physics)?;
        }
        let (strength, seconds) = (self.strength * (1.0 - STAGGER_SHARE * self.stagger), physics.tick_seconds());
        let left = self.rise * self.rise * (3.0 - 2.0 * self.rise);
        for index in 0..bones.len() {
            let (bone, frame) = (bones[index], bones[index].frame_in(nodes));
            let above = bones
                .get(bone.parent as usize)
                .map_or(Quats::from_row(self.rotation), |it| it.frame_in(nodes).rotation.conjugate());
            let (wanted, before) =
                ((above * frame.rotation).slerp(Quats::from_row(bone.from), left), Quats::from_row(bone.goal));
            let turn = rotation_vector(wanted * before.conjugate());
            let turn = if turn.length() < 1e-5 {
                Vec3::ZERO
            } else {
                turn.clamp_length_max(MOST_RADIANS_PER_SECOND * seconds)
            };
            if turn != Vec3::ZERO {
                bones[index].goal = (Quats::from_turn(Vec3s::splat(turn)) * before).normalized().to_row();
            }
            let share = (strength * bone.strength) * (strength * bone.strength);
            if index == 0 {
                let place = self.place.shifted(Frame::new(Vec3::ZERO, above).turn(frame.origin())).precise();
                self.move_anchor(bones, Position::of(place.lerp(self.root_from.precise(), left.into())), physics)?;
                self.spring_root(&bone, share, physics)?;
            } else {
                let drive = JointDrive::toward((before * Quats::from_row(bone.neutral).conjugate()).into())
                    .with_spin(turn / seconds);
                let drive = drive.with_hertz(TURNING_HERTZ * share).with_inertia(bone.inertia);
                // The game may have broken the joint, or removed the limb.
                _ = physics.set_drive(
                    bone.joint,
                    (share > 0.0)
                        .then(|| drive.with_max_torque(bone.inertia * share * MOST_RADIANS_PER_SECOND_SQUARED)),
                );
            }
        }
        Ok(())
    }

    fn start_from_bodies(&mut self, bones: &mut [Bone], physics: &mut Physics<'_>) -> Result<(), Error> {
        let root = physics.body(bones[0].body)?;
        physics.teleport(self.anchor, root.precise_position, root.rotation)?;
        self.root_from = Position::of(root.precise_position);
        let rotation = |bone: Option<&Bone>| {
            Quats::<f32>::splat(
                bone.and_then(|it| physics.body(it.body).ok()).map(|it| it.rotation).unwrap_or_default(),
            )
        };
        for index in 0..bones.len() {
            let now =
                (rotation(bones.get(bones[index].parent as usize)).conjugate() * rotation(bones.get(index))).to_row();
            (bones[index].goal, bones[index].from) = (now, now);
        }
        Ok(())
    }

    fn move_anchor(&self, bones: &[Bone], place: Position, physics: &mut Physics<'_>) -> Result<(), Error> {
        let anchor = physics.body(self.anchor)?;
        let jump = place.precise() - anchor.precise_position;
        if jump.length() > f64::from(MOST_METRES_PER_SECOND * physics.tick_seconds()) {
            for id in bones.iter().map(|bone| bone.body).chain([self.anchor]) {
                _ = physics.body(id).and_then(|body| physics.teleport(id, body.precise_position + jump, body.rotation));
            }
        }
        // Less than this is rounding, which must not keep it awake.
        let place = if jump.length() < 1e-5 { anchor.precise_position } else { place.precise() };
        physics.move_to(self.anchor, place, Quats::from_row(bones[0].goal).into())
    }

    fn spring_root(&mut self, root: &Bone, share: f32, physics: &mut Physics<'_>) -> Result<(), Error> {
        if core::mem::replace(&mut self.hold, share) == share {
            return Ok(());
        }
        let kinds = [(root.mass, TAU * MOVING_HERTZ * Lanes::sqrt(share)), (root.inertia, TAU * TURNING_HERTZ * share)];
        JointAxis::ALL.into_iter().try_for_each(|axis| {
            let (mass, rate) = kinds[axis as usize / 3];
            let spring = (share > 0.0).then(|| Spring::new(mass * rate * rate, 2.0 * mass * rate).with_rest(0.0));
            physics.set_joint_axis(root.joint, axis, &AxisDef { spring, ..AxisDef::FREE })
        })
    }
}
