//! Fits capsules to a rig's bones at rest, and joint limits to what its clips do with them.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Bone, BoneDef, RagdollDef, frame_of, rotation_vector};
use crate::animation::{Animation, Rig};
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::{BodyId, Frame, JointDef, JointFrame, JointKind};
use crate::{Error, Transform, check};

pub const SCRATCH_BYTES: u64 = bytes_of::<Fit>(RagdollDef::MAX_BONES as u64) + 4096;

const SAMPLES_PER_CLIP: u32 = 16;
/// A limit is this far past anything in the clips, and a ball joint's is within these.
const SPARE_RADIANS: f32 = 0.2;
const RANGE_RADIANS: [f32; 2] = [0.5, 2.7];
/// A bone that turns by less than the first about two of its axes, and by more than the second about the third, has a hinge.
const HINGE_RADIANS: [f32; 2] = [0.02, 0.3];
/// A capsule's radius is at least these shares of its own length and of the whole figure's.
const RADIUS_SHARES: [f32; 2] = [0.2, 0.04];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Fit {
    /// One bit for each earlier bone that it passes through in some pose.
    pub overlaps: [u32; 2],
    pub bone: Bone,
    pub radius: f32,
    pub half_length: f32,
    /// Its node at rest, in the frame of its parent's body.
    node_at_rest: [[f32; 4]; 2],
    /// The bounds of its turns from there, as rotation vectors in its node's frame.
    turns: [Vec3; 2],
}

pub fn fit<'a>(
    definition: &RagdollDef<'_>,
    animation: &Animation<'_>,
    scratch: &'a Arena<'_>,
) -> Result<&'a mut [Fit], Error> {
    let (rig, fits) =
        (animation.rig_of(definition.animator)?, scratch.alloc_slice(definition.bones.len(), Fit::zeroed())?);
    for (index, (fit, bone)) in fits.iter_mut().zip(definition.bones).enumerate() {
        check::index("node", bone.node as usize, rig.parents.len())?;
        let earlier = &definition.bones[..index];
        let mut ancestors =
            core::iter::successors(Some(bone.node), |&node| Some(rig.parents[node as usize]).filter(|&it| it != NONE));
        let parent = ancestors.find_map(|node| earlier.iter().position(|it| it.node == node));
        if earlier.last().is_some_and(|last| last.node >= bone.node || parent.is_none()) {
            return Err(Error::BonesNotATree);
        }
        fit.bone =
            Bone { node: bone.node, parent: parent.map_or(NONE, |it| it as u32), strength: 1.0, ..Bone::zeroed() };
    }
    let too_large = |_| Error::TooMany { what: "nodes", of: "a ragdoll's rig", most: 1000 };
    let at_rest = |scratch: &Arena<'_>| {
        animation.pose_in(&rig, None, 0.0, scratch).map(|pose| shape(fits, definition, &rig, pose.nodes))
    };
    scratch.scoped(at_rest).map_err(too_large)?;
    for (clip, (_, seconds)) in (0..).zip(rig.clips()) {
        for time in (0..=SAMPLES_PER_CLIP).map(|sample| seconds * sample as f32 / SAMPLES_PER_CLIP as f32) {
            scratch.scoped(|scratch| {
                animation.pose_in(&rig, Some(clip), time, scratch).map(|pose| widen(fits, pose.nodes))
            })?;
        }
    }
    Ok(fits)
}

fn shape(fits: &mut [Fit], definition: &RagdollDef<'_>, rig: &Rig<'_>, nodes: &[Transform]) {
    let place = |bone: &BoneDef| nodes[bone.node as usize].translation();
    let size =
        2.0 * definition.bones.iter().map(|it| place(it).distance(place(&definition.bones[0]))).fold(0.05, Lanes::max);
    for (index, bone) in definition.bones.iter().enumerate() {
        let (node, parent) = (frame_of(&nodes[bone.node as usize]), fits[index].bone.parent as usize);
        let children = fits
            .iter()
            .zip(definition.bones)
            .filter(|it| it.0.bone.parent == index as u32)
            .map(|it| place(it.1) - node.origin());
        let of_children =
            children.clone().next().map(|_| children.clone().sum::<Vec3>() / children.clone().count() as f32);
        let lesser =
            rig.parents.iter().zip(nodes).filter(|it| *it.0 == bone.node).map(|it| it.1.translation() - node.origin());
        let of_lesser =
            lesser.max_by(|a, b| a.length().total_cmp(&b.length())).filter(|it| it.length() > RADIUS_SHARES[1] * size);
        let onward = definition.bones.get(parent).map_or(Vec3::ZERO, |parent| (node.origin() - place(parent)) * 0.9);
        let span = bone.tip.map(|tip| tip - node.origin()).or(of_children).or(of_lesser).unwrap_or(onward);
        let (way, length) = Vec3s::<f32>::splat(span).direction_or(1e-4, Vec3s::splat(Vec3::Y));
        let breadth = children.map(|it| it.cross(way.into()).length()).fold(0.0, Lanes::max);
        let radius = bone
            .radius
            .unwrap_or(Lanes::max(Lanes::max(RADIUS_SHARES[0] * length, RADIUS_SHARES[1] * size), 0.6 * breadth));
        let along = node.unturn(way.into());
        let axes = Frame::new(along * (0.5 * length), turn_toward(Vec3::Y, along));
        (fits[index].radius, fits[index].half_length) = (radius, Lanes::max(0.5 * length - 0.6 * radius, 0.0));
        fits[index].bone.offset = axes.to_rows();
        fits[index].node_at_rest =
            fits.get(parent).map_or(Frame::IDENTITY, |it| node.relative_to(it.bone.frame_in(nodes))).to_rows();
    }
    weigh(fits, definition.mass, nodes);
    widen(fits, nodes);
}

/// The shortest turn from an axis to a direction.
fn turn_toward(axis: Vec3, direction: Vec3) -> Quats<f32> {
    let (across, w) = (Vec3s::splat(axis.cross(direction)), 1.0 + axis.dot(direction));
    if w < 1e-4 { Quats::from_row([0.0, 0.0, 1.0, 0.0]) } else { Quats { xyz: across, w }.normalized() }
}

impl Fit {
    /// Part way between its length and its volume, so that a thin limb is not far lighter than the trunk.
    pub fn weight(&self) -> f32 {
        self.radius * (self.radius + self.half_length)
    }

    /// Also notes where its frames agree.
    pub fn joint(&mut self, range: Option<f32>, [a, b]: [BodyId; 2]) -> JointDef {
        let ([least, most], offset) = (self.turns, Frame::from_rows(self.bone.offset));
        let (reach, half) = (most.max(-least), 0.5 * (most - least));
        let (bent, along) = (reach.max_position(), offset.turn(Vec3::Y));
        let is_hinge =
            range.is_none() && reach[bent] > HINGE_RADIANS[1] && reach.element_sum() - reach[bent] < HINGE_RADIANS[0];
        let middle = if is_hinge || range.is_some() { Vec3::ZERO } else { least + half };
        let axes = Frame::new(Vec3::ZERO, turn_toward(Vec3::X, if is_hinge { Vec3::AXES[bent] } else { along }));
        let turned =
            Frame::from_rows(self.node_at_rest).then(Frame::new(Vec3::ZERO, Quats::from_turn(Vec3s::splat(middle))));
        let frames = [turned.then(axes), axes.relative_to(offset)];
        self.bone.neutral = (frames[0].rotation * frames[1].rotation.conjugate()).to_row();
        let frames = frames.map(|it| JointFrame::new(it.origin(), it.rotation.into()));
        if is_hinge {
            let limits = [least[bent] - 0.5 * SPARE_RADIANS, most[bent] + SPARE_RADIANS * 0.5];
            return JointDef::from_frames(JointKind::Hinge, a, b, frames).with_limits(limits);
        }
        // A swing about two axes at once also twists.
        let [cone, twist] = [half.length(), half.dot(along.abs()) + 0.25 * half.length_squared()]
            .map(|it| range.unwrap_or((it + SPARE_RADIANS).clamp(RANGE_RADIANS[0], RANGE_RADIANS[1])));
        JointDef::from_frames(JointKind::Ball, a, b, frames).with_cone(cone).with_limits([-twist, twist])
    }
}

fn weigh(fits: &mut [Fit], mass: f32, nodes: &[Transform]) {
    let per_weight = mass / fits.iter().map(Fit::weight).sum::<f32>();
    for index in 0..fits.len() {
        let Fit { bone, radius, half_length, .. } = fits[index];
        let (mass, centre, mut above) = (fits[index].weight() * per_weight, bone.frame_in(nodes).origin(), index);
        while let Some(Fit { bone, .. }) = fits.get_mut(above) {
            let squared = centre.distance_squared(nodes[bone.node as usize].translation())
                + 0.4 * (radius + half_length) * (radius + half_length);
            (bone.mass, bone.inertia, above) = (bone.mass + mass, bone.inertia + mass * squared, bone.parent as usize);
        }
    }
}

/// Takes in one pose.
fn widen(fits: &mut [Fit], nodes: &[Transform]) {
    let mut frames = [Frame::IDENTITY; RagdollDef::MAX_BONES];
    for index in 1..fits.len() {
        (frames[0], frames[index]) = (fits[0].bone.frame_in(nodes), fits[index].bone.frame_in(nodes));
        let (earlier, [fit, ..]) = fits.split_at_mut(index) else { return };
        let at_rest = frames[fit.bone.parent as usize].rotation * Frame::from_rows(fit.node_at_rest).rotation;
        let turn = rotation_vector(
            at_rest.conjugate() * frames[index].rotation * Frame::from_rows(fit.bone.offset).rotation.conjugate(),
        );
        fit.turns = [fit.turns[0].min(turn), fit.turns[1].max(turn)];
        for (place, other) in earlier.iter().enumerate().filter(|it| it.0 != fit.bone.parent as usize) {
            let gap = distance([(frames[index], fit.half_length), (frames[place], other.half_length)]);
            fit.overlaps[place / 32] |= u32::from(gap < 1.3 * (fit.radius + other.radius)) << (place % 32);
        }
    }
}

/// Between the axes of two capsules, by going from each to the nearest point of the other a few times.
fn distance(capsules: [(Frame<f32>, f32); 2]) -> f32 {
    let axes = capsules.map(|(frame, half)| (frame.origin(), frame.turn(Vec3::Y), half));
    let nearest =
        |(middle, way, half): (Vec3, Vec3, f32), point: Vec3| middle + way * way.dot(point - middle).within(half);
    let point = (0..3).fold(axes[0].0, |point, _| nearest(axes[0], nearest(axes[1], point)));
    point.distance(nearest(axes[1], point))
}
