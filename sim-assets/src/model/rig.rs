//! A model's nodes, skins and clips.

use std::collections::HashSet;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use sim_core::Transform;
use sim_core::animation::{Channel, ClipDef, Interpolation, NodeDef, Property, RigDef, SkinJoint};
use sim_core::glam::Quat;

use super::Model;
use crate::cooked::{Blob, Run};
use crate::error::nth;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RigRecord {
    pub nodes: Vec<NodeRecord>,
    pub joints: Run<JointRecord>,
    pub morph_weights: Run<f32>,
    pub clips: Vec<ClipRecord>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct NodeRecord {
    pub name: String,
    pub parent: Option<u32>,
    pub translation: [f32; 3],
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct JointRecord {
    pub node: u32,
    pub inverse_bind: Transform,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ClipRecord {
    pub name: String,
    pub channels: Run<ChannelRecord>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ChannelRecord {
    /// Indices into `PROPERTIES` and `INTERPOLATIONS`.
    property: u16,
    interpolation: u16,
    target: u32,
    times: [u32; 2],
    values: [u32; 2],
}

const PROPERTIES: [Property; 4] = [Property::Translation, Property::Rotation, Property::Scale, Property::MorphWeights];
const INTERPOLATIONS: [Interpolation; 3] = [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic];

impl ChannelRecord {
    pub fn new(
        property: Property,
        interpolation: Interpolation,
        target: u32,
        times: Run<f32>,
        values: Run<f32>,
    ) -> Self {
        Self {
            property: PROPERTIES.iter().position(|&it| it == property).expect("each is listed") as u16,
            interpolation: INTERPOLATIONS.iter().position(|&it| it == interpolation).expect("each is listed") as u16,
            target,
            times: times.to_words(),
            values: values.to_words(),
        }
    }

    fn open<'a>(&self, data: &'a Blob) -> Result<Channel<'a>, String> {
        let (times, values) = (data.try_run(Run::from_words(self.times))?, data.try_run(Run::from_words(self.values))?);
        let channel = Channel::new(*nth(&PROPERTIES, self.property.into(), "property")?, self.target, times, values);
        Ok(channel.with_interpolation(*nth(&INTERPOLATIONS, self.interpolation.into(), "interpolation")?))
    }
}

impl RigRecord {
    pub fn open<T>(&self, data: &Blob, with: impl FnOnce(&RigDef<'_>) -> T) -> Result<T, String> {
        let nodes = self.nodes.iter().map(|it| {
            let mut node = NodeDef::new(&it.name).at(it.translation.into()).with_scale(it.scale.into());
            (node.rotation, node.parent) = (Quat::from_array(it.rotation), it.parent);
            node
        });
        let joints = data.try_run(self.joints)?.iter().map(|joint| SkinJoint::new(joint.node, joint.inverse_bind));
        let channels_of = |clip: &ClipRecord| data.try_run(clip.channels)?.iter().map(|it| it.open(data)).collect();
        let channels: Vec<Vec<_>> = self.clips.iter().map(channels_of).collect::<Result<_, String>>()?;
        let clips: Vec<_> =
            self.clips.iter().zip(&channels).map(|(clip, channels)| ClipDef::new(&clip.name, channels)).collect();
        let (nodes, joints): (Vec<_>, Vec<_>) = (nodes.collect(), joints.collect());
        Ok(with(
            &RigDef::new(&nodes, &clips).with_joints(&joints).with_morph_weights(data.try_run(self.morph_weights)?),
        ))
    }
}

impl Model {
    /// Lends its rig to `with`, to [store](sim_core::animation::Animation::add_rig) or to read.
    ///
    /// The rig has every node of the file, each moved to after its parent, and the clips in the file's order.
    pub fn with_rig<T>(&self, with: impl FnOnce(&RigDef<'_>) -> T) -> T {
        self.description.rig.open(&self.data, with).expect("checked at load")
    }

    /// The name of a part's or a light's node, which may be empty. Panics if there is no such node.
    pub fn node_name(&self, node: u32) -> &str {
        &self.description.rig.nodes[node as usize].name
    }

    /// Each clip's name, which may be empty.
    pub fn clip_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.description.rig.clips.iter().map(|clip| clip.name.as_str())
    }

    /// How many different nodes are joints of its skins.
    pub fn joint_count(&self) -> usize {
        self.data.run(self.description.rig.joints).iter().map(|joint| joint.node).collect::<HashSet<_>>().len()
    }
}
