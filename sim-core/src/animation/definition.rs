//! How a game or an importer describes a rig. It follows glTF's model of nodes, skins and channels.

use glam::{Quat, Vec3};

use crate::capacities::saturate_u32;
use crate::lanes::Block;
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;
use crate::settings::builders;
use crate::{Error, Transform, check};

/// The bound on every number in a rig. It leaves room for odd units.
const MOST: f32 = 1e9;

/// A rig to [store](super::Animation::add_rig).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RigDef<'a> {
    /// Each comes after its parent.
    pub nodes: &'a [NodeDef<'a>],
    /// The entries of the palette: the joints of every skin, one skin after another.
    pub joints: &'a [SkinJoint],
    /// The weight of each morph target at rest, one mesh after another.
    pub morph_weights: &'a [f32],
    /// What it can play.
    pub clips: &'a [ClipDef<'a>],
}

/// One node, at rest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeDef<'a> {
    /// It may be empty.
    pub name: &'a str,
    /// The index of an earlier node.
    pub parent: Option<u32>,
    /// In the parent's frame.
    pub translation: Vec3,
    /// It is normalised.
    pub rotation: Quat,
    /// Along its own axes.
    pub scale: Vec3,
}

/// One entry of the palette.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SkinJoint {
    /// The index of the node that moves it.
    pub node: u32,
    /// From the mesh's frame to the node's, as they were when the skin was bound.
    pub inverse_bind: Transform,
}

/// One clip. It lasts until the last key of any of its channels, and leaves at rest what none of them moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipDef<'a> {
    /// It may be empty.
    pub name: &'a str,
    /// What it moves.
    pub channels: &'a [Channel<'a>],
}

/// The keys of one property.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Channel<'a> {
    /// What the values are.
    pub property: Property,
    /// The index of the node, or of the first morph weight.
    pub target: u32,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// In seconds, and never falling. Before the first key and after the last, that key's value holds.
    pub times: &'a [f32],
    /// The components of each key's value in turn. A cubic key has its tangent in, its value and its tangent out.
    pub values: &'a [f32],
}

/// What a channel moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// Three components.
    Translation,
    /// A quaternion's x, y, z and w.
    Rotation,
    /// Three components.
    Scale,
    /// One component for each of a run of morph weights.
    MorphWeights,
}

/// How a channel goes from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// It keeps each value until the next key.
    Step,
    /// At a steady rate; a rotation by the shorter arc.
    Linear,
    /// Along a Hermite spline.
    Cubic,
}

impl<'a> NodeDef<'a> {
    /// A root at the origin.
    pub const fn new(name: &'a str) -> Self {
        Self { name, parent: None, translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    builders! {
        at(translation: Vec3),
        with_rotation(rotation: Quat),
        with_scale(scale: Vec3),
    }

    builders! {
        some:
        with_parent(parent: u32),
    }
}

impl SkinJoint {
    /// From its two values.
    pub const fn new(node: u32, inverse_bind: Transform) -> Self {
        Self { node, inverse_bind }
    }
}

impl<'a> ClipDef<'a> {
    /// From its two values.
    pub const fn new(name: &'a str, channels: &'a [Channel<'a>]) -> Self {
        Self { name, channels }
    }
}

impl<'a> Channel<'a> {
    /// A linear channel.
    pub const fn new(property: Property, target: u32, times: &'a [f32], values: &'a [f32]) -> Self {
        Self { property, target, interpolation: Interpolation::Linear, times, values }
    }

    builders! {
        with_interpolation(interpolation: Interpolation),
    }

    /// The values that the channel has for each component: one for each key, or three.
    pub(super) fn entries(&self) -> usize {
        self.times.len() * if self.interpolation == Interpolation::Cubic { 3 } else { 1 }
    }

    pub(super) fn components(&self) -> usize {
        match self.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphWeights => (self.values.len() / self.entries()).max(1),
        }
    }

    fn validate(&self, rig: &RigDef<'_>) -> Result<(), Error> {
        if self.times.is_empty() {
            return Err(Error::EmptyChannel);
        }
        let (found, needed) = (self.values.len(), self.entries() * self.components());
        if found != needed {
            return Err(Error::WrongCount { what: "numbers in a channel's values", found, needed });
        }
        check::all_within("a key's time", self.times, MOST)?;
        check::all_within("a key's value", self.values, MOST)?;
        if !self.times.is_sorted() {
            return Err(Error::KeysOutOfOrder);
        }
        if self.property == Property::MorphWeights {
            let last = (self.target as usize).saturating_add(self.components() - 1);
            return check::index("morph weight", last, rig.morph_weights.len());
        }
        check::index("node", self.target as usize, rig.nodes.len())
    }
}

impl<'a> RigDef<'a> {
    /// With no skin and no morph targets.
    pub const fn new(nodes: &'a [NodeDef<'a>], clips: &'a [ClipDef<'a>]) -> Self {
        Self { nodes, joints: &[], morph_weights: &[], clips }
    }

    builders! {
        with_joints(joints: &'a [SkinJoint]),
        with_morph_weights(morph_weights: &'a [f32]),
    }

    /// What it takes of [`rig_bytes`](crate::Capacities::rig_bytes), once it has been checked.
    pub fn bytes(&self) -> Result<u32, Error> {
        self.validate()?;
        crate::Capacity::RigBytes.check(super::packing::measure(self).bytes())
    }

    /// The most of an arena that one of its [poses](super::Animation::pose) takes while it is worked out.
    pub fn pose_bytes(&self) -> u32 {
        let (nodes, weights) = (self.nodes.len(), self.morph_weights.len());
        let transforms = bytes_of::<Transform>(padded(nodes) as u64) + bytes_of::<Transform>(self.joints.len() as u64);
        let blocks = 2 * super::pose::Shape::new(nodes, weights).blocks() + 1;
        saturate_u32(transforms + bytes_of::<f32>(weights as u64) + bytes_of::<Block>(blocks as u64))
    }

    /// The checks that storing it makes, apart from room.
    pub fn validate(&self) -> Result<(), Error> {
        for (index, node) in self.nodes.iter().enumerate() {
            if node.parent.is_some_and(|parent| parent as usize >= index) {
                return Err(Error::NodeBeforeParent);
            }
            check::vector_within("a node's translation", node.translation, MOST)?;
            check::vector_within("a node's scale", node.scale, MOST)?;
            check::rotation(node.rotation)?;
        }
        for joint in self.joints {
            check::index("node", joint.node as usize, self.nodes.len())?;
            check::all_within("an inverse bind matrix", joint.inverse_bind.rows.as_flattened(), MOST)?;
        }
        check::all_within("a morph weight", self.morph_weights, MOST)?;
        self.clips.iter().flat_map(|clip| clip.channels).try_for_each(|channel| channel.validate(self))
    }
}
