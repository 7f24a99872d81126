//! ResoForge's map, which has flat colours and nothing around it, dressed as a post in a desert.

use std::f32::consts::TAU;

use sim_assets::TriangleMesh;
use sim_core::glam::{Vec3, vec2, vec3};
use sim_core::{Random, Transform};

use super::{Mood, Scenery, Source, Surface};
use crate::Error;
use crate::generated::shapes::{lathe, turn};
use crate::packs::Packs;

const FILE: &str = "level-resoforge-arena/arena.glb";
const MESAS: u32 = 22;

pub fn build(packs: &Packs) -> Result<(TriangleMesh, Scenery), Error> {
    packs.require(FILE, "outpost")?;
    let collision = packs.load(FILE, TriangleMesh::load)?;
    let mut scenery = Scenery::new(Mood::DESERT).with_model(Source::Pack(FILE.to_owned()), Transform::IDENTITY);
    scenery.surface_of = Some(surface_of);
    let ground = collision.vertices.iter().fold(Vec3::ZERO, |least, &it| least.min(it)).y - 0.05;
    scenery.shapes.insert(Surface::Sand, lathe(&[vec2(380.0, ground), vec2(0.0, ground)], 16));

    let outline = [[1.5, 0.0], [1.05, 0.3], [0.95, 0.62], [0.82, 0.66], [0.76, 1.0], [0.0, 1.03]];
    let (mesa, mut random) = (lathe(&outline.map(Into::into), 7), Random::new(1));
    for at in 0..MESAS {
        let (sine, cosine) = libm::sincosf(TAU * (at as f32 + random.range(0.0, 0.7)) / MESAS as f32);
        let foot = (vec3(sine, 0.0, cosine) * random.range(105.0, 210.0)).with_y(ground);
        let size = vec3(random.range(10.0, 30.0), random.range(22.0, 58.0), random.range(10.0, 26.0));
        let place = Transform::new(foot, turn(Vec3::Y, random.range(0.0, TAU)), size);
        scenery.shapes.entry(Surface::Cliff).or_default().add(&mesa, place);
    }
    Ok((collision, scenery))
}

/// By the names of the file's materials.
fn surface_of(material: &str) -> Surface {
    match material {
        "plane" => Surface::Paving,
        "material_6" => Surface::Sandstone,
        "material_3" => Surface::RedPaint,
        "material_9" => Surface::OchrePaint,
        "blue" => Surface::BluePaint,
        "material" | "Point" | "3.010" | "3.015" => Surface::Timber,
        _ => Surface::Concrete,
    }
}
