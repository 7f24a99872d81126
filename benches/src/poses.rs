//! A figure of the knight's size, and a plain evaluation of the glTF specification's formulas with glam.
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "the plain version is glam as anyone would use it"
)]

use sim_core::animation::{Channel, ClipDef, Interpolation, NodeDef, Property, RigDef, SkinJoint};
use sim_core::glam::{Affine3A, Quat, Vec3, Vec4};
use sim_core::{Random, Transform};

/// Lends a rig like the knight's: 57 nodes, 41 joints, and two clips that each move 24 nodes and hold the rest of 41.
pub fn with_figure<T>(with: impl FnOnce(&RigDef<'_>) -> T) -> T {
    let mut random = Random::new(3);
    let node = |index: u32| {
        index
            .checked_sub(1 + index % 3)
            .map_or(NodeDef::new(""), |parent| NodeDef::new("").with_parent(parent).at(Vec3::Y * 0.1))
    };
    let nodes: Vec<_> = (0..57).map(node).collect();
    let joints: Vec<_> = (0..41).map(|node| SkinJoint::new(node, Transform::at(random.direction()))).collect();
    let times: Vec<_> = (0..33).map(|key| key as f32 / 30.0).collect();
    let mut keys = |count: usize| {
        let mut turn = Quat::from_scaled_axis(random.direction());
        let mut next = || {
            turn *= Quat::from_scaled_axis(random.direction() * 0.15);
            turn.to_array()
        };
        (0..count).flat_map(|_| next()).collect::<Vec<_>>()
    };
    let turns: Vec<Vec<f32>> =
        (0..82).map(|index| if index % 41 < 24 { keys(33) } else { keys(1).repeat(2) }).collect();
    let channels = [0, 41].map(|first| {
        let of_node = |(node, turns): (u32, _)| channels_of(node, &times, turns);
        (0..).zip(turns[first..first + 41].iter().map(Vec::as_slice)).flat_map(of_node).collect::<Vec<_>>()
    });
    let clips = [ClipDef::new("Walking_A", &channels[0]), ClipDef::new("Running_A", &channels[1])];
    with(&RigDef::new(&nodes, &clips).with_joints(&joints))
}

fn channels_of<'a>(node: u32, times: &'a [f32], turns: &'a [f32]) -> [Channel<'a>; 3] {
    [
        Channel::new(Property::Translation, node, &times[..2], &[0.0, 0.1, 0.0, 0.0, 0.1, 0.0]),
        Channel::new(Property::Rotation, node, &times[..turns.len() / 4], turns),
        Channel::new(Property::Scale, node, &times[..2], &[1.0; 6]),
    ]
}

/// One node in its parent's frame.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the components")]
pub struct Local {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

/// Every node's, and every morph weight.
#[derive(Clone)]
#[expect(missing_docs, reason = "the components")]
pub struct LocalPose {
    pub nodes: Vec<Local>,
    pub weights: Vec<f32>,
}

impl LocalPose {
    /// The rig at rest.
    pub fn at_rest(rig: &RigDef<'_>) -> Self {
        let local = |it: &NodeDef<'_>| Local {
            translation: it.translation,
            rotation: it.rotation.normalize(),
            scale: it.scale,
        };
        Self { nodes: rig.nodes.iter().map(local).collect(), weights: rig.morph_weights.to_vec() }
    }

    /// Overwrites what some channels move.
    pub fn sample(&mut self, channels: &[Channel<'_>], time: f32) {
        for channel in channels {
            let target = channel.target as usize;
            match channel.property {
                Property::Translation => self.nodes[target].translation = value_at::<3>(channel, time, 3, 0).truncate(),
                Property::Scale => self.nodes[target].scale = value_at::<3>(channel, time, 3, 0).truncate(),
                Property::Rotation => {
                    self.nodes[target].rotation = Quat::from_vec4(value_at::<4>(channel, time, 4, 0)).normalize()
                }
                _ => {
                    let width = channel.values.len()
                        / channel.times.len()
                        / if channel.interpolation == Interpolation::Cubic { 3 } else { 1 };
                    (0..width).for_each(|at| self.weights[target + at] = value_at::<1>(channel, time, width, at).x);
                }
            }
        }
    }

    /// Moves it part of the way to another.
    pub fn blend(&mut self, other: &Self, fraction: f32) {
        for (node, other) in self.nodes.iter_mut().zip(&other.nodes) {
            node.translation = node.translation.lerp(other.translation, fraction);
            node.rotation = node.rotation.lerp(other.rotation, fraction);
            node.scale = node.scale.lerp(other.scale, fraction);
        }
        self.weights.iter_mut().zip(&other.weights).for_each(|(weight, other)| *weight += (other - *weight) * fraction);
    }

    /// Replaces `nodes` with each one's transform in the rig's frame.
    pub fn place(&self, rig: &RigDef<'_>, nodes: &mut Vec<Affine3A>) {
        nodes.clear();
        for (local, node) in self.nodes.iter().zip(rig.nodes) {
            let local = Affine3A::from_scale_rotation_translation(local.scale, local.rotation, local.translation);
            nodes.push(node.parent.map_or(local, |parent| nodes[parent as usize] * local));
        }
    }
}

/// As glam's type.
pub fn affine(transform: Transform) -> Affine3A {
    let [x, y, z, translation] = transform.columns().map(Into::into);
    Affine3A::from_cols(x, y, z, translation)
}

/// `N` components from `first` on, of values that are `width` wide. The formulas are those of the specification's
/// appendix C.
#[inline]
fn value_at<const N: usize>(channel: &Channel<'_>, time: f32, width: usize, first: usize) -> Vec4 {
    let entry = |index: usize| {
        let values = &channel.values[index * width + first..][..N];
        Vec4::from_array(std::array::from_fn(|at| values.get(at).copied().unwrap_or(0.0)))
    };
    let is_cubic = channel.interpolation == Interpolation::Cubic;
    let value = |key: usize| entry(if is_cubic { 3 * key + 1 } else { key });
    let next = channel.times.partition_point(|&key| key <= time);
    if next == 0 || next == channel.times.len() || channel.interpolation == Interpolation::Step {
        return value(next.saturating_sub(1));
    }
    let (key, duration) = (next - 1, channel.times[next] - channel.times[next - 1]);
    let t = (time - channel.times[key]) / duration;
    if is_cubic {
        let (square, cube) = (t * t, t * t * t);
        (2.0 * cube - 3.0 * square + 1.0) * value(key)
            + duration * (cube - 2.0 * square + t) * entry(3 * key + 2)
            + (-2.0 * cube + 3.0 * square) * value(next)
            + duration * (cube - square) * entry(3 * next)
    } else if N == 4 {
        Quat::from_vec4(value(key)).slerp(Quat::from_vec4(value(next)), t).into()
    } else {
        value(key).lerp(value(next), t)
    }
}
