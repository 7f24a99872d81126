//! Stacking the crates where they will stand, and leave a way around.

use sample_rules::LEVEL_ONLY;
use sim_core::glam::{IVec3, Vec3, ivec3, vec3};
use sim_core::lanes::Lanes;
use sim_core::physics::{PlacedShape, Shape};

use super::Crate;
use super::placement::Site;
use super::values::Size;

pub const CRATES: usize = 512;
/// Too tall to step onto, so they are barged through.
const LARGEST_METRES: f32 = 0.6;
const SMALLEST_METRES: f32 = 0.08;
const GAP_METRES: f32 = 0.02;
const TRIES: usize = 1200;
/// In crates along x, y and z, and whether each layer is set in from the one below.
const PILES: [(IVec3, bool); 8] = [
    (ivec3(6, 4, 1), true),
    (ivec3(1, 4, 6), true),
    (ivec3(5, 3, 1), false),
    (ivec3(1, 3, 5), false),
    (ivec3(4, 4, 4), true),
    (ivec3(3, 3, 3), true),
    (ivec3(2, 3, 2), false),
    (ivec3(2, 2, 1), true),
];

/// How fussy one attempt is.
#[derive(Clone, Copy)]
struct Standards {
    size: f32,
    /// To be left all around a pile.
    margin: f32,
    /// How uneven its floor may be.
    bumps: f32,
}

/// Clear of the start and the gems. Where they do not fit, it tries again with smaller crates and lower standards.
pub fn stack(site: &mut Site<'_>, keep_clear: &[Vec3]) -> Option<Vec<Crate>> {
    let size = (site.square_metres / 2400.0).sqrt().clamp(SMALLEST_METRES, LARGEST_METRES);
    let lower = |it: &Standards| {
        let size = Lanes::max(it.size * 0.9, SMALLEST_METRES);
        Some(Standards { size, margin: it.margin * 0.7, bumps: it.bumps * 2.5 })
    };
    let mut attempts = std::iter::successors(Some(Standards { size, margin: 0.9, bumps: 0.03 }), lower).take(16);
    attempts.find_map(|standards| attempt(site, keep_clear, standards))
}

fn attempt(site: &mut Site<'_>, keep_clear: &[Vec3], standards: Standards) -> Option<Vec<Crate>> {
    let size = Size::new(standards.size);
    let (pitch, mut crates) = (vec3(GAP_METRES, 0.001, GAP_METRES) + size.get(), Vec::new());
    let room = |half: f32| vec3(half, 1.0, half);
    let mut boxes = Vec::from_iter(keep_clear.iter().map(|&feet| (feet + Vec3::Y, room(standards.margin * 0.5 + 0.3))));
    boxes[0].1 = room(standards.margin * 2.0 + 0.4);
    for _ in 0..TRIES {
        let (place, (counts, tapers)) = (site.any_place(), PILES[site.random.below(PILES.len() as u32) as usize]);
        let half = counts.as_vec3() * pitch / 2.0;
        let reach = half + vec3(standards.margin, 0.0, standards.margin);
        let is_apart =
            |(other, size): &(Vec3, Vec3)| (place + Vec3::Y * half.y - *other).abs().cmpgt(reach + *size).any();
        let Some(base) = boxes.iter().all(is_apart).then(|| base_of(site, place, half, standards)).flatten() else {
            continue;
        };
        boxes.push((base + Vec3::Y * half.y, half));
        crates.extend(offsets(counts, tapers).map(|offset| (base + offset * pitch).into()).map(|home| {
            let (rotation, velocity, spin) = Default::default();
            Crate { size, position: home, rotation, velocity, spin, home }
        }));
        if crates.len() >= CRATES {
            crates.truncate(CRATES);
            return Some(crates);
        }
    }
    None
}

/// The middle of a pile's underside, if the floor there is even and there is room above and around.
fn base_of(site: &Site<'_>, place: Vec3, half: Vec3, standards: Standards) -> Option<Vec3> {
    let (mut lowest, mut highest) = (place.y, place.y);
    for (x, z) in [-1.0, 0.0, 1.0].into_iter().flat_map(|x| [(x, -1.0), (x, 0.0), (x, 1.0)]) {
        let above = place + vec3(x * half.x, 1.0, z * half.z);
        // A ball, since a ray would fall between planks.
        let probe = PlacedShape::new(Shape::sphere(standards.size / 4.0)).at(above);
        let floor = site.world.physics.cast_shape(&probe, Vec3::NEG_Y, 2.0, &LEVEL_ONLY).ok()??.point.y;
        (lowest, highest) = (Lanes::min(lowest, floor), Lanes::max(highest, floor));
    }
    let base = place.with_y(highest + 0.003);
    // The margin starts higher than the pile, so that a gentle slope or a kerb beside it is no obstacle.
    let is_clear = |margin: f32, lift: f32| {
        let room = PlacedShape::new(Shape::cuboid(half.x + margin, half.y, half.z + margin));
        site.world.physics.is_clear(&room.at(base + Vec3::Y * (half.y + lift)), &LEVEL_ONLY) == Ok(true)
    };
    (highest - lowest <= standards.bumps && is_clear(0.0, 0.02) && is_clear(standards.margin, 0.15)).then_some(base)
}

/// Of each crate's middle from the pile's base, in crates, from the bottom up.
fn offsets(counts: IVec3, tapers: bool) -> impl Iterator<Item = Vec3> {
    (0..counts.y).flat_map(move |layer| {
        let [across, deep] = [counts.x, counts.z].map(|count| (count - layer * i32::from(tapers)).max(1));
        let centred = |at: i32, count: i32| at as f32 - (count - 1) as f32 / 2.0;
        (0..across * deep)
            .map(move |at| vec3(centred(at % across, across), layer as f32 + 0.5, centred(at / across, deep)))
    })
}
