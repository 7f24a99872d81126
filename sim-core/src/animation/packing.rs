//! Turns a definition that has been checked into a [stored rig](super::rig).

use bytemuck::Zeroable;

use super::pose::Shape;
use super::rig::{Clip, Counts, Group};
use super::{Channel, ClipDef, Interpolation, Property, RigDef};
use crate::lanes::{BLOCK_LANES, Block, Lanes, Quats};
use crate::memory::NONE;
use crate::memory::layout::Carver;
use crate::{Transform, check};

/// Some channels of one property that have the same times and interpolation. Each morph weight counts as a channel.
struct Run<'a, 'c> {
    /// The others here are of other properties, or constant.
    among: &'a [Channel<'c>],
}

impl Run<'_, '_> {
    fn members(&self) -> impl Iterator<Item = &Channel<'_>> {
        self.among.iter().filter(|it| it.property == self.among[0].property && !is_constant(it))
    }

    fn channels(&self) -> usize {
        self.members().map(tracks).sum()
    }
}

fn tracks(channel: &Channel<'_>) -> usize {
    if channel.property == Property::MorphWeights { channel.components() } else { 1 }
}

fn is_constant(channel: &Channel<'_>) -> bool {
    let (values, width) = (channel.values, channel.components());
    channel.interpolation != Interpolation::Cubic && values[width..] == values[..values.len() - width]
}

fn runs<'a, 'c>(clip: &'a ClipDef<'c>) -> impl Iterator<Item = Run<'a, 'c>> {
    [Property::Translation, Property::Rotation, Property::Scale, Property::MorphWeights].into_iter().flat_map(
        |property| {
            let (mut rest, counts) =
                (clip.channels, move |it: &Channel<'_>| it.property == property && !is_constant(it));
            core::iter::from_fn(move || {
                rest = &rest[rest.iter().position(counts)?..];
                let differs = |it: &Channel<'_>| (it.interpolation, it.times) != (rest[0].interpolation, rest[0].times);
                let end = rest.iter().position(|it| counts(it) && differs(it)).unwrap_or(rest.len());
                rest.split_off(..end).map(|among| Run { among })
            })
        },
    )
}

fn names<'a>(rig: &RigDef<'a>) -> impl Iterator<Item = &'a str> {
    rig.nodes.iter().map(|node| node.name).chain(rig.clips.iter().map(|clip| clip.name))
}

pub(super) fn measure(rig: &RigDef<'_>) -> Counts {
    let mut counts = Counts {
        nodes: rig.nodes.len() as u64,
        joints: rig.joints.len() as u64,
        weights: rig.morph_weights.len() as u64,
        clips: rig.clips.len() as u64,
        rows: BLOCK_LANES as u64,
        text: names(rig).map(|name| name.len() as u64).sum(),
        ..Counts::zeroed()
    };
    for run in rig.clips.iter().flat_map(runs) {
        let channels = run.channels() as u64;
        counts.groups += 1;
        counts.words += run.among[0].times.len() as u64 + channels;
        counts.rows += run.among[0].entries() as u64 * channels;
    }
    counts
}

/// One entry of one of a channel's tracks.
fn row(channel: &Channel<'_>, track: usize, entry: usize) -> [f32; 4] {
    let values = &channel.values[entry * channel.components()..];
    match channel.property {
        Property::MorphWeights => [values[track], 0.0, 0.0, 0.0],
        Property::Rotation if channel.interpolation == Interpolation::Cubic => {
            [values[0], values[1], values[2], values[3]]
        }
        Property::Rotation => {
            Quats::from_row([values[0], values[1], values[2], values[3]]).normalized_or_identity().to_row()
        }
        _ => [values[0], values[1], values[2], 0.0],
    }
}

pub(super) fn pack(rig: &RigDef<'_>, counts: Counts, room: &mut [u8]) {
    let (mut room, shape) = (Carver(room), counts.shape());
    *room.value() = counts;
    fill(room.slice(rig.nodes.len()), rig.nodes.iter().map(|node| node.parent.unwrap_or(NONE)));
    fill(room.slice(rig.joints.len()), rig.joints.iter().map(|joint| joint.node));
    fill::<Transform>(room.slice(rig.joints.len()), rig.joints.iter().map(|joint| joint.inverse_bind));
    pack_poses(rig, shape, room.slice((rig.clips.len() + 1) * shape.blocks()));

    let (clips, groups) = (room.slice::<Clip>(rig.clips.len()), room.slice::<Group>(counts.groups as usize));
    let (words, rows) = (room.slice::<u32>(counts.words as usize), room.slice::<[f32; 4]>(counts.rows as usize));
    let (mut group, mut word, mut first_row) = (0, 0, 0);
    for (packed, clip) in clips.iter_mut().zip(rig.clips) {
        packed.seconds = clip.channels.iter().map(|it| it.times[it.times.len() - 1]).fold(0.0, |a, b| Lanes::max(b, a));
        packed.groups[0] = group;
        for run in runs(clip) {
            let (Channel { property, interpolation, times, .. }, channels) = (run.among[0], run.channels());
            groups[group as usize] = Group {
                property: property as u16,
                interpolation: interpolation as u16,
                keys: times.len() as u32,
                channels: channels as u32,
                first_word: word as u32,
                first_row: first_row as u32,
            };
            fill(&mut words[word..], times.iter().map(|time| time.to_bits()));
            for (at, (channel, track)) in
                run.members().flat_map(|it| (0..tracks(it)).map(move |track| (it, track))).enumerate()
            {
                words[word + times.len() + at] = channel.target + track as u32;
                (0..channel.entries())
                    .for_each(|entry| rows[first_row + entry * channels + at] = row(channel, track, entry));
            }
            (group, word) = (group + 1, word + times.len() + channels);
            first_row += run.among[0].entries() * channels;
        }
        packed.groups[1] = group;
    }

    let (starts, text) =
        (room.slice::<u32>(rig.nodes.len() + rig.clips.len() + 1), room.slice::<u8>(counts.text as usize));
    for (index, name) in names(rig).enumerate() {
        text[starts[index] as usize..][..name.len()].copy_from_slice(name.as_bytes());
        starts[index + 1] = starts[index] + name.len() as u32;
    }
}

fn pack_poses(rig: &RigDef<'_>, shape: Shape, poses: &mut [Block]) {
    let (rest, others) = poses.split_at_mut(shape.blocks());
    for index in 0..rig.nodes.len().next_multiple_of(BLOCK_LANES) {
        let node = rig.nodes.get(index).copied().unwrap_or(super::NodeDef::new(""));
        shape.set(
            rest,
            Property::Translation as u16,
            index,
            [node.translation.x, node.translation.y, node.translation.z, 0.0],
        );
        shape.set(rest, Property::Rotation as u16, index, check::rotation(node.rotation).expect("checked").to_row());
        shape.set(rest, Property::Scale as u16, index, [node.scale.x, node.scale.y, node.scale.z, 0.0]);
    }
    for (index, &weight) in rig.morph_weights.iter().enumerate() {
        shape.set(rest, Property::MorphWeights as u16, index, [weight; 4]);
    }
    for (pose, clip) in others.chunks_mut(shape.blocks().max(1)).zip(rig.clips) {
        pose.copy_from_slice(rest);
        for channel in clip.channels.iter().filter(|it| is_constant(it)) {
            for track in 0..tracks(channel) {
                shape.set(pose, channel.property as u16, channel.target as usize + track, row(channel, track, 0));
            }
        }
    }
}

fn fill<T>(places: &mut [T], values: impl Iterator<Item = T>) {
    places.iter_mut().zip(values).for_each(|(place, value)| *place = value);
}
