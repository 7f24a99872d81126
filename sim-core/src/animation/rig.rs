//! A stored rig.
//!
//! Each clip starts from a pose of its own, which has what the clip never changes. Its other channels are in groups
//! that share their keys' times, so that one search serves a whole vector of them.

use bytemuck::{Pod, Zeroable};

use super::ClipId;
use super::pose::Shape;
use crate::Transform;
use crate::lanes::Block;
use crate::memory::layout::{Reader, bytes_of};

/// The length of each of a rig's arrays.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Counts {
    pub nodes: u64,
    pub joints: u64,
    pub weights: u64,
    pub clips: u64,
    pub groups: u64,
    pub words: u64,
    pub rows: u64,
    pub text: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Clip {
    pub seconds: f32,
    pub groups: [u32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Group {
    pub property: u16,
    pub interpolation: u16,
    pub keys: u32,
    pub channels: u32,
    /// Of its times, which its channels' targets follow.
    pub first_word: u32,
    /// Of its values: for each key, or each third of a cubic key, a row for each channel.
    pub first_row: u32,
}

impl Counts {
    pub fn shape(&self) -> Shape {
        Shape::new(self.nodes as usize, self.weights as usize)
    }

    pub fn bytes(&self) -> u64 {
        bytes_of::<Self>(1)
            + bytes_of::<u32>(self.nodes)
            + bytes_of::<u32>(self.joints)
            + bytes_of::<Transform>(self.joints)
            + bytes_of::<Block>((self.clips + 1) * self.shape().blocks() as u64)
            + bytes_of::<Clip>(self.clips)
            + bytes_of::<Group>(self.groups)
            + bytes_of::<u32>(self.words)
            + bytes_of::<[f32; 4]>(self.rows)
            + bytes_of::<u32>(self.nodes + self.clips + 1)
            + bytes_of::<u8>(self.text)
    }
}

/// A rig's nodes and clips, from [`Animation::rig`](super::Animation::rig). Both are numbered as they were given.
#[derive(Clone, Copy)]
pub struct Rig<'a> {
    pub(super) counts: &'a Counts,
    pub(crate) parents: &'a [u32],
    pub(crate) joint_nodes: &'a [u32],
    pub(crate) inverse_binds: &'a [Transform],
    /// The pose at rest, and then each clip's.
    pub(super) poses: &'a [Block],
    pub(super) clips: &'a [Clip],
    pub(super) groups: &'a [Group],
    pub(super) words: &'a [u32],
    /// With a block's worth to spare, for the lanes past a group's last channel.
    pub(super) rows: &'a [[f32; 4]],
    /// Where each node's name starts, then each clip's, and the end of the last.
    name_starts: &'a [u32],
    text: &'a [u8],
}

impl<'a> Rig<'a> {
    #[inline]
    pub(super) fn open(bytes: &'a [u8]) -> Self {
        let mut reader = Reader(bytes);
        let counts: &Counts = &reader.slice(1)[0];
        Self {
            counts,
            parents: reader.slice(counts.nodes as usize),
            joint_nodes: reader.slice(counts.joints as usize),
            inverse_binds: reader.slice(counts.joints as usize),
            poses: reader.slice((counts.clips as usize + 1) * counts.shape().blocks()),
            clips: reader.slice(counts.clips as usize),
            groups: reader.slice(counts.groups as usize),
            words: reader.slice(counts.words as usize),
            rows: reader.slice(counts.rows as usize),
            name_starts: reader.slice((counts.nodes + counts.clips + 1) as usize),
            text: reader.slice(counts.text as usize),
        }
    }

    /// The first node of that name.
    pub fn node(&self, name: &str) -> Option<u32> {
        self.nodes().position(|it| it == name).map(|index| index as u32)
    }

    /// The first clip of that name.
    pub fn clip(&self, name: &str) -> Option<ClipId> {
        self.clips().position(|it| it.0 == name).map(|index| ClipId(index as u32))
    }

    /// Each node's name.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        self.names(0).take(self.parents.len())
    }

    /// Each clip's name, and its length in seconds.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = (&'a str, f32)> + use<'a> {
        self.names(self.parents.len()).zip(self.clips.iter().map(|clip| clip.seconds))
    }

    fn names(&self, first: usize) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let (text, starts) = (self.text, &self.name_starts[first..]);
        starts.windows(2).map(move |it| str::from_utf8(&text[it[0] as usize..it[1] as usize]).expect("it was a str"))
    }
}
