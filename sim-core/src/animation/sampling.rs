//! A clip's local pose at one time, by the formulas of the glTF 2.0 specification, a vector of channels at a time.

use super::rig::Rig;
use super::{Interpolation, Property};
use crate::lanes::{Block, Lanes, Quats};

/// `clip` is `None` for the pose at rest.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn sample<L: Lanes>(rig: &Rig<'_>, clip: Option<u32>, time: f32, pose: &mut [Block]) {
    let shape = rig.counts.shape();
    pose.copy_from_slice(&rig.poses[clip.map_or(0, |clip| clip as usize + 1) * shape.blocks()..][..shape.blocks()]);
    let [first, end] = clip.map_or([0; 2], |clip| rig.clips[clip as usize].groups);
    for group in &rig.groups[first as usize..end as usize] {
        let (times, targets) = rig.words[group.first_word as usize..].split_at(group.keys as usize);
        let (channels, span) = (group.channels as usize, Span::around(bytemuck::cast_slice(times), time));
        let (is_cubic, is_rotation) =
            (group.interpolation == Interpolation::Cubic as u16, group.property == Property::Rotation as u16);
        for (first, targets) in (0..).step_by(L::WIDTH).zip(targets[..channels].chunks(L::WIDTH)) {
            let rows = &rig.rows[group.first_row as usize + first..];
            let value = if is_cubic {
                let (from, to) = (span.from * 3 * channels, span.to * 3 * channels);
                let parts = [
                    entry(rows, from + channels),
                    entry(rows, from + 2 * channels),
                    entry(rows, to + channels),
                    entry(rows, to),
                ];
                let value = weighted::<L, 4>(parts, span.hermite());
                if is_rotation { Quats::from_row(value).normalized_or_identity().to_row() } else { value }
            } else if group.interpolation == Interpolation::Step as u16 || span.fraction == 0.0 {
                entry(rows, span.from * channels)
            } else {
                let (from, to) = (entry(rows, span.from * channels), entry(rows, span.to * channels));
                if is_rotation {
                    Quats::from_row(from).slerp(Quats::from_row(to), L::splat(span.fraction)).to_row()
                } else {
                    weighted([from, to], [1.0 - span.fraction, span.fraction])
                }
            };
            L::scatter(
                value,
                #[inline(always)]
                |lane, row| {
                    if let Some(&target) = targets.get(lane) {
                        shape.set(pose, group.property, target as usize, row);
                    }
                },
            );
        }
    }
}

/// The two keys that a time lies between.
struct Span {
    from: usize,
    to: usize,
    seconds: f32,
    fraction: f32,
}

impl Span {
    #[inline(always)]
    fn around(times: &[f32], time: f32) -> Self {
        let after = times.partition_point(|&key| key <= time);
        let (from, to) = (after.saturating_sub(1), after.min(times.len() - 1));
        let seconds = times[to] - times[from];
        Self { from, to, seconds, fraction: if from == to { 0.0 } else { (time - times[from]) / seconds } }
    }

    /// The weights of the first value, its tangent out, the second value and its tangent in.
    #[inline(always)]
    fn hermite(&self) -> [f32; 4] {
        let (t, rest) = (self.fraction, 1.0 - self.fraction);
        let second = t * t * (3.0 - 2.0 * t);
        [1.0 - second, self.seconds * t * rest * rest, second, -self.seconds * t * t * rest]
    }
}

#[inline(always)]
fn entry<L: Lanes>(rows: &[[f32; 4]], first: usize) -> [L; 4] {
    let rows = &rows[first..][..L::WIDTH];
    L::gather(
        #[inline(always)]
        |lane| rows[lane],
    )
}

#[inline(always)]
fn weighted<L: Lanes, const N: usize>(parts: [[L; 4]; N], weights: [f32; N]) -> [L; 4] {
    let mut sum = [L::zero(); 4];
    for (part, weight) in parts.into_iter().zip(weights) {
        for (sum, value) in sum.iter_mut().zip(part) {
            *sum += value * weight;
        }
    }
    sum
}
