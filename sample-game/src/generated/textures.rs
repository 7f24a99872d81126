//! Surfaces, each a function from a place in one tile to a colour and a height. The heights give a normal map.

use sim_assets::Texture;
use sim_core::Random;
use sim_core::glam::{IVec2, Vec2, Vec3, vec2, vec3};
use sim_core::lanes::Lanes;

const TEXELS: u32 = 256;

/// An sRGB colour, and a height in widths of the tile.
pub type Pattern = fn(Vec2) -> (Vec3, f32);

/// The colours, and the normals.
pub fn bake(pattern: Pattern) -> [Texture; 2] {
    let place = |at: u32| (vec2((at % TEXELS) as f32, (at / TEXELS) as f32) + 0.5) / TEXELS as f32;
    let samples = Vec::from_iter((0..TEXELS * TEXELS).map(place).map(pattern));
    let sample = |x: u32, y: u32| samples[(y % TEXELS * TEXELS + x % TEXELS) as usize];
    let texel = |value: Vec3| [value.x, value.y, value.z, 1.0].map(|part| (part * 255.0).round() as u8);
    let normal = |x: u32, y: u32| {
        let slope =
            vec2(sample(x + TEXELS - 1, y).1 - sample(x + 1, y).1, sample(x, y + 1).1 - sample(x, y + TEXELS - 1).1);
        texel(slope.extend(2.0 / TEXELS as f32).normalize() * 0.5 + 0.5)
    };
    [Texture::from_fn([TEXELS; 2], true, |x, y| texel(sample(x, y).0)), Texture::from_fn([TEXELS; 2], false, normal)]
}

pub fn flagstones(place: Vec2) -> (Vec3, f32) {
    masonry(place, IVec2::new(2, 2), [vec3(0.5, 0.5, 0.54), vec3(0.6, 0.56, 0.54)])
}

pub fn bricks(place: Vec2) -> (Vec3, f32) {
    masonry(place, IVec2::new(2, 5), [vec3(0.5, 0.42, 0.44), vec3(0.68, 0.56, 0.5)])
}

pub fn marble(place: Vec2) -> (Vec3, f32) {
    let vein = ramp(0.0, 0.08, (cloud(place) - 0.5).abs());
    (vec3(0.76, 0.73, 0.7) * (0.9 + 0.05 * vein + 0.08 * noise(place, IVec2::splat(6))), 0.002 * cloud(place))
}

pub fn sandstone(place: Vec2) -> (Vec3, f32) {
    masonry(place, IVec2::new(3, 6), [vec3(0.74, 0.6, 0.44), vec3(0.86, 0.74, 0.56)])
}

/// Flagstones, with sand blown over them.
pub fn paving(place: Vec2) -> (Vec3, f32) {
    let (stone, height) = masonry(place, IVec2::new(6, 6), [vec3(0.5, 0.47, 0.44), vec3(0.62, 0.57, 0.5)]);
    let drift = ramp(0.45, 0.75, cloud(place));
    (stone.lerp(vec3(0.72, 0.62, 0.47), 0.8 * drift), 0.5 * height * (1.0 - drift))
}

/// White and stained, for a colour to multiply.
pub fn weathered(place: Vec2) -> (Vec3, f32) {
    let (stain, streak) = (ramp(0.4, 0.85, cloud(place)), noise(place, IVec2::new(40, 3)));
    (Vec3::ONE.lerp(vec3(0.86, 0.83, 0.78), stain) * (0.94 + 0.06 * streak), 0.0015 * cloud(place))
}

/// Layers of red rock.
pub fn strata(place: Vec2) -> (Vec3, f32) {
    let layer = noise(place + Vec2::Y * 0.04 * cloud(place), IVec2::new(2, 22));
    (vec3(0.6, 0.36, 0.26).lerp(vec3(0.78, 0.54, 0.37), layer), 0.012 * layer + 0.02 * cloud(place))
}

/// Planks in a frame, with a brace and four nails.
pub fn planks(place: Vec2) -> (Vec3, f32) {
    let inset = place.min(1.0 - place);
    let (frame, brace) = (inset.min_element() - 0.13, (place.x - place.y).abs() - 0.09);
    let (gap, along) = (Lanes::min(frame, brace), if inset.x < 0.13 { vec2(place.y, place.x) } else { place });
    let seam = if gap > 0.0 { ramp(0.0, 0.08, from_edge(place.y * 5.0)) } else { ramp(0.0, 0.012, frame.abs()) };
    let shade = if gap > 0.0 { 0.55 + 0.3 * ramp(0.0, 0.05, gap) } else { 1.0 };
    let wood = vec3(0.86, 0.64, 0.38) * shade * (0.86 + 0.14 * noise(along, IVec2::new(3, 48))) * (0.6 + 0.4 * seam);
    let nail = 1.0 - ramp(0.018, 0.028, inset.distance(Vec2::splat(0.065)));
    let height =
        0.02 * (1.0 - ramp(-0.01, 0.01, gap)) + 0.005 * (seam + nail) + 0.02 * ramp(0.0, 0.025, inset.min_element());
    (wood.lerp(Vec3::splat(0.3), nail), height)
}

/// Courses of stones, each set half a stone along from the last.
fn masonry(place: Vec2, counts: IVec2, [dark, light]: [Vec3; 2]) -> (Vec3, f32) {
    let mut stones = place * counts.as_vec2();
    stones.x += 0.5 * (stones.y.floor() % 2.0);
    let joint = (vec2(from_edge(stones.x), from_edge(stones.y)) / counts.as_vec2()).min_element();
    let (face, wear) = (ramp(0.002, 0.016, joint + 0.008 * (cloud(place) - 0.5)), cloud(place + 0.3));
    let stone = dark.lerp(light, chance(stones.floor().as_ivec2() % counts));
    (stone * (0.85 + 0.25 * wear) * (0.55 + 0.45 * face), 0.007 * face + 0.006 * wear)
}

fn from_edge(along: f32) -> f32 {
    (along - along.round()).abs()
}

pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn chance(cell: IVec2) -> f32 {
    Random::new((cell.x * 977 + cell.y) as u64).range(0.0, 1.0)
}

/// Smooth, from 0 to 1, and the same on opposite edges of the tile.
pub fn noise(place: Vec2, cells: IVec2) -> f32 {
    let at = place * cells.as_vec2();
    let [across, down] = (at - at.floor()).to_array().map(|share| ramp(0.0, 1.0, share));
    let corner = |x: i32, y: i32| chance((at.floor().as_ivec2() + IVec2::new(x, y)) % cells);
    let row = |y: i32| corner(0, y) * (1.0 - across) + corner(1, y) * across;
    row(0) * (1.0 - down) + row(1) * down
}

fn cloud(place: Vec2) -> f32 {
    [(5, 0.55), (14, 0.3), (48, 0.15)].into_iter().map(|(cells, share)| noise(place, IVec2::splat(cells)) * share).sum()
}
