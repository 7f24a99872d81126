//! One picture of our own content for each feature. Each is also drawn with its feature off, which must not pass.
//!
//! `EVENFRAME_BLESS=1` writes them again. Look at each that changes.

mod atmosphere;
mod custom;
mod light;
mod materials;
mod others;

use render_wgpu::{Filter, Picture, Quality};
use sim_assets::model::{AlphaMode, Material, TextureUse, Wrap};
use sim_assets::{Asset, FontAtlas, Geometry, Map, Model, Texture, TextureFormat};
use sim_core::Transform;
use sim_core::glam::{Quat, Vec2, Vec3, vec2, vec3};
use sim_core::particles::{Pool, Spray};
use sim_core::physics::{BodyDef, Shape};
use sim_core::render::*;
use tests::*;

use crate::studio::*;

/// Drivers differ a little everywhere, and by more at a few edges.
const LEVELS: u8 = 10;
const STRAY_PIXELS: usize = 60;

fn check(name: &str, draw: fn(&mut Studio, bool) -> Picture) {
    let Some([on, off]) =
        Studio::new().zip(Studio::new()).map(|(mut a, mut b)| [draw(&mut a, true), draw(&mut b, false)])
    else {
        return;
    };
    let path = repository().join(format!("tests/golden/{name}.png"));
    if std::env::var_os("EVENFRAME_BLESS").is_some() {
        on.save(&path).unwrap();
    }
    let (golden, found) =
        (image::open(&path).unwrap().into_rgba8(), format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR")));
    on.save(found.as_ref()).unwrap();
    let [on, off] = [on, off].map(|picture| differing(&picture.pixels, golden.as_chunks().0, LEVELS));
    assert!(on <= STRAY_PIXELS, "{on} pixels of {found} are unlike {path:?}");
    assert!(off > 2 * STRAY_PIXELS, "only {off} pixels tell that {name} is off");
}

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::at(vec3(x, y, z))
}

fn painted(change: impl FnOnce(&mut Material)) -> Material {
    let mut material = Material::coloured([0.7, 0.35, 0.2]);
    change(&mut material);
    material
}

/// A ball and a box on the floor, in the sun, and then `more`.
fn still_life(studio: &mut Studio, material: &Material, more: impl FnOnce(&mut RenderQueue<'_>)) -> Picture {
    let [ball, cube] = [Geometry::sphere(0.7), Geometry::cuboid(0.5, 0.5, 0.5)].map(|it| studio.shape(&it, material));
    let floor = studio.floor();
    studio.shoot(|queue| {
        queue.sun(SUN.with_shadow_distance(12.0));
        queue.mesh(&floor, at(0.0, -0.6, 0.0));
        queue.mesh(&ball, at(-0.85, 0.1, 0.0));
        queue.mesh(&cube, Transform::new(vec3(0.85, -0.1, 0.0), turn(Vec3::Y, 30.0), Vec3::ONE));
        more(queue);
    })
}

fn plain(studio: &mut Studio, more: impl FnOnce(&mut RenderQueue<'_>)) -> Picture {
    still_life(studio, &painted(|_| ()), more)
}
