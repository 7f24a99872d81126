//! Reads skins, morph weights and animations into the model's rig.

use std::collections::HashMap;

use gltf::json::animation::{self, Animation};
use gltf::json::validation::Checked;
use sim_core::Transform;
use sim_core::animation::{Interpolation, Property};

use super::Importer;
use super::hierarchy::from_matrix;
use crate::cooked::Run;
use crate::error::nth;
use crate::model::{ChannelRecord, ClipRecord, JointRecord};

/// The accessors of times that have been stored, since many channels share each, and how many keys they have.
type Timelines = HashMap<usize, (Run<f32>, usize)>;

impl Importer<'_> {
    /// Returns the start and end of each skin's joints in the palette.
    pub(super) fn read_skins(&mut self) -> Result<Vec<[u32; 2]>, String> {
        let (mut joints, mut skins) = (Vec::new(), Vec::new());
        for (index, skin) in self.root.skins.iter().enumerate() {
            let start = joints.len() as u32;
            self.read_skin(skin, &mut joints).map_err(|cause| format!("skin {index}: {cause}"))?;
            skins.push([start, joints.len() as u32]);
        }
        let weights = self.root.nodes.iter().zip(&self.hierarchy.morph_weights).flat_map(|(node, [start, end])| {
            let given =
                node.weights.as_ref().or(node.mesh.and_then(|mesh| self.root.meshes[mesh.value()].weights.as_ref()));
            given.into_iter().flatten().copied().chain(std::iter::repeat(0.0)).take((end - start) as usize)
        });
        self.description.rig.morph_weights = self.data.push(&weights.collect::<Vec<_>>());
        self.description.rig.joints = self.data.push(&joints);
        Ok(skins)
    }

    fn read_skin(&mut self, skin: &gltf::json::Skin, joints: &mut Vec<JointRecord>) -> Result<(), String> {
        let matrices = skin.inverse_bind_matrices.map(|it| self.buffers.floats(it.value())).transpose()?;
        for (at, node) in skin.joints.iter().enumerate() {
            let matrix = matrices.as_ref().map(|all| nth(all, at, "inverse bind matrix")).transpose()?;
            let inverse_bind = matrix.copied().map_or(Transform::IDENTITY, from_matrix);
            joints.push(JointRecord { node: *nth(&self.hierarchy.places, node.value(), "node")?, inverse_bind });
        }
        Ok(())
    }

    pub(super) fn read_clips(&mut self) -> Result<(), String> {
        let mut timelines = Timelines::new();
        for (index, animation) in self.root.animations.iter().enumerate() {
            let mut channels = Vec::new();
            for (at, channel) in animation.channels.iter().enumerate() {
                let read = self.channel(animation, channel, &mut timelines);
                channels.extend(read.map_err(|cause| format!("animation {index}, channel {at}: {cause}"))?);
            }
            let clip =
                ClipRecord { name: animation.name.clone().unwrap_or_default(), channels: self.data.push(&channels) };
            self.description.rig.clips.push(clip);
        }
        Ok(())
    }

    fn channel(
        &mut self,
        animation: &Animation,
        channel: &animation::Channel,
        timelines: &mut Timelines,
    ) -> Result<Option<ChannelRecord>, String> {
        let (sampler, node) =
            (nth(&animation.samplers, channel.sampler.value(), "sampler")?, channel.target.node.value());
        let Checked::Valid(path) = channel.target.path else {
            self.warnings.add("animation channels that move neither a node nor its morph weights are left out");
            return Ok(None);
        };
        let (place, [start, end]) = (*nth(&self.hierarchy.places, node, "node")?, self.hierarchy.morph_weights[node]);
        let (output, buffers) = (sampler.output.value(), &mut self.buffers);
        let (property, target, width, values) = match path {
            animation::Property::Translation => {
                (Property::Translation, place, 3, buffers.floats::<3>(output)?.into_flattened())
            }
            animation::Property::Rotation => {
                (Property::Rotation, place, 4, buffers.floats::<4>(output)?.into_flattened())
            }
            animation::Property::Scale => (Property::Scale, place, 3, buffers.floats::<3>(output)?.into_flattened()),
            _ if start == end => {
                self.warnings
                    .add(format!("node {node} has no morph targets, so the animation of its weights is left out"));
                return Ok(None);
            }
            _ => (Property::MorphWeights, start, end - start, buffers.floats::<1>(output)?.into_flattened()),
        };
        let (interpolation, parts) = match sampler.interpolation {
            Checked::Valid(animation::Interpolation::Step) => (Interpolation::Step, 1),
            Checked::Valid(animation::Interpolation::Linear) => (Interpolation::Linear, 1),
            Checked::Valid(animation::Interpolation::CubicSpline) => (Interpolation::Cubic, 3),
            Checked::Invalid => return Err("its interpolation must be STEP, LINEAR or CUBICSPLINE".to_owned()),
        };
        let (times, keys) = self.timeline(sampler.input.value(), timelines)?;
        match keys * parts * width as usize {
            needed if needed == values.len() => {
                Ok(Some(ChannelRecord::new(property, interpolation, target, times, self.data.push(&values))))
            }
            needed => Err(format!("its {keys} keys need {needed} numbers, but accessor {output} has {}", values.len())),
        }
    }

    fn timeline(&mut self, accessor: usize, timelines: &mut Timelines) -> Result<(Run<f32>, usize), String> {
        if let Some(&known) = timelines.get(&accessor) {
            return Ok(known);
        }
        let times = self.buffers.floats::<1>(accessor)?.into_flattened();
        if !times.is_sorted() {
            return Err(format!("the times in accessor {accessor} are not in order"));
        }
        Ok(*timelines.entry(accessor).or_insert((self.data.push(&times), times.len())))
    }
}
