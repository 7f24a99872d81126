//! Long-range attachments (Kim, Chentanez and Müller, 2012): how far each point is from the pins, through the fabric.

use bytemuck::{Pod, Zeroable};
use glam::DVec2;

use super::fans::Fans;
use super::{FabricDef, MOST_TETHERS, Tethers};
use crate::lanes::{BLOCK_LANES, Block, Lanes};
use crate::memory::NONE;
use crate::memory::layout::{Carver, bytes_of};

/// Longer than any cloth, and short enough to be squared.
const SLACK_METRES: f32 = 1e9;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Label {
    distance: f64,
    source: u32,
    is_queued: u32,
}

pub const fn spare_bytes(points: u64) -> u64 {
    bytes_of::<Label>(points) + bytes_of::<u32>(points)
}

/// Stores the pins and then the tethers. Returns how many pins there are, and how many groups.
pub fn build(fans: &Fans<'_>, definition: &FabricDef<'_>, kept: &mut Carver<'_>, spare: &mut Carver<'_>) -> (u32, u32) {
    let count = fans.points.len();
    let (labels, queue) = (spare.slice::<Label>(count), spare.slice::<u32>(count));
    definition.pinned.iter().for_each(|&point| queue[point as usize] = 1);
    let pins = kept.slice::<u32>(queue.iter().sum::<u32>() as usize);
    pins.iter_mut().zip((0..).zip(&*queue).filter(|it| *it.1 != 0)).for_each(|(pin, (point, _))| *pin = point);

    // Each group is the pins nearest to a seed, and each seed is the pin that is furthest from the earlier ones.
    let (groups, mut seeds) = (pins.len().min(MOST_TETHERS), [pins.first().copied().unwrap_or(0); MOST_TETHERS]);
    let nearest = |seeds: &[u32], pin: u32| {
        seeds
            .iter()
            .map(|&seed| fans.between(seed, pin).length_squared().to_bits())
            .zip(0..)
            .min()
            .unwrap_or((0, 0_usize))
    };
    for group in 1..groups {
        seeds[group] = pins.iter().copied().max_by_key(|&pin| nearest(&seeds[..group], pin).0).unwrap_or(0);
    }
    let tethers = kept.slice::<Tethers>(count.div_ceil(BLOCK_LANES) * groups);
    tethers.fill(Tethers { anchors: [0; _], length: Block([SLACK_METRES; _]) });
    for group in 0..groups {
        spread(fans, pins.iter().copied().filter(|&pin| nearest(&seeds[..groups], pin).1 == group), labels, queue);
        for (point, label) in labels.iter().enumerate().filter(|it| it.1.source != NONE) {
            let (tether, straight) =
                (&mut tethers[point / BLOCK_LANES * groups + group], fans.between(label.source, point as u32).length());
            let length =
                if definition.grid_size().is_some() { straight } else { Lanes::max(label.distance as f32, straight) };
            (tether.anchors[point % BLOCK_LANES], tether.length.0[point % BLOCK_LANES]) = (label.source, length);
        }
    }
    (pins.len() as u32, groups as u32)
}

/// Labels each point with its nearest source. A point is queued again whenever a shorter way to it is found.
fn spread(fans: &Fans<'_>, sources: impl Iterator<Item = u32>, labels: &mut [Label], queue: &mut [u32]) {
    labels.fill(Label { distance: f64::MAX, source: NONE, is_queued: 0 });
    let (mut head, mut tail) = (0, 0);
    for source in sources {
        (labels[source as usize], queue[tail], tail) =
            (Label { distance: 0.0, source, is_queued: 1 }, source, tail + 1);
    }
    while head < tail {
        let a = queue[head % queue.len()];
        (labels[a as usize].is_queued, head) = (0, head + 1);
        for [b, c] in fans.around(a).flat_map(|[b, c]| [[b, c], [c, b]]) {
            let [of_a, of_b, of_c] = [a, b, c].map(|point| labels[point as usize]);
            let across = (of_b.source == of_a.source)
                .then(|| unfolded(fans, [a, b, c], [of_a.distance, of_b.distance]))
                .flatten();
            let distance = across.unwrap_or(of_a.distance + f64::from(fans.between(a, c).length()));
            if distance < of_c.distance * (1.0 - 1e-4) {
                labels[c as usize] = Label { distance, source: of_a.source, is_queued: 1 };
                if of_c.is_queued == 0 {
                    (queue[tail % queue.len()], tail) = (c, tail + 1);
                }
            }
        }
    }
}

/// With the triangle and a source at these distances from `a` and `b` laid flat, the straight way to `c`, if that crosses their side.
fn unfolded(fans: &Fans<'_>, [a, b, c]: [u32; 3], [to_a, to_b]: [f64; 2]) -> Option<f64> {
    let (side, out) = (fans.between(a, b).as_dvec3(), fans.between(a, c).as_dvec3());
    let (length, x) = (side.length(), (to_a * to_a - to_b * to_b + side.length_squared()) / (2.0 * side.length()));
    let (corner, source) =
        (DVec2::new(out.dot(side), out.cross(side).length()) / length, DVec2::new(x, -libm::sqrt(to_a * to_a - x * x)));
    let crossing = source.x + (corner.x - source.x) * source.y / (source.y - corner.y);
    (0.0..=length).contains(&crossing).then(|| corner.distance(source))
}
