//! One picture of our own content for each feature. Each is also drawn with its feature off, which must not pass.
//!
//! `EVENFRAME_BLESS=1` writes them again. Look at each that changes.

use benches::data::repository;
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

macro_rules! features {
    ($($name:ident($studio:ident, $on:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), |$studio, $on| $body);
        }
    )*};
}

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::at(vec3(x, y, z))
}

fn texture(studio: &mut Studio, is_srgb: bool, texel: impl Fn(u32, u32) -> [u8; 4]) -> TextureUse {
    TextureUse::new(studio.content.add_texture(&Texture::from_fn([32, 32], is_srgb, texel)))
}

fn chequers(studio: &mut Studio, is_srgb: bool, colours: [[u8; 4]; 2]) -> TextureUse {
    texture(studio, is_srgb, |x, y| colours[(x / 8 + y / 8) as usize % 2])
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

fn at_night(studio: &mut Studio, light: Option<Light>) -> Picture {
    plain(studio, |queue| {
        queue.sun(Sun::new(Vec3::NEG_Y, Vec3::ZERO));
        queue.environment(&Environment::new(Sky::NIGHT)).unwrap();
        light.into_iter().for_each(|light| queue.light(light));
    })
}

fn bowing(studio: &mut Studio, is_skinned: bool, is_morphed: bool) -> Picture {
    let ((part, animator), floor) = (puppet(&mut studio.world, &mut studio.content), studio.floor());
    let part = part.with_joints(0..2 * u32::from(is_skinned)).with_morph_weights(0..is_morphed.into());
    run(&mut studio.world, 60);
    studio.shoot(|queue| {
        queue.sun(SUN.with_shadow_distance(12.0));
        queue.mesh(&floor, at(0.0, -0.9, 0.0));
        queue.animated(&[part], at(-0.3, 0.1, 0.0), animator).unwrap();
    })
}

fn spraying(studio: &mut Studio, more: impl FnOnce(&mut RenderQueue<'_>)) -> Picture {
    let spray = Spray::default().with_spread(0.5).with_speed(5.0).with_size(0.12);
    for spray in [
        spray.at(Vec3::NEG_X).with_colour([40, 90, 255, 255]),
        spray.in_pool(Pool::Cosmetic).with_colour([255, 140, 30, 255]),
    ] {
        studio.world.particles.add_emitter(&spray, 120.0).unwrap();
    }
    run(&mut studio.world, 70);
    plain(studio, more)
}

fn resting(studio: &mut Studio, more: impl FnOnce(&mut RenderQueue<'_>)) -> Picture {
    let physics = &mut studio.world.physics;
    let hull = physics.add_hull(&[Vec3::X, Vec3::Z, vec3(-0.5, 0.0, -0.5), Vec3::Y].map(|it| it * 0.7)).unwrap();
    physics.create(&BodyDef::fixed(Shape::cuboid(2.0, 0.1, 1.0)).at(Vec3::NEG_Y * 0.1)).unwrap();
    for (x, shape) in [
        (-1.3, Shape::cuboid(0.3, 0.4, 0.3)),
        (-0.45, Shape::sphere(0.4)),
        (0.3, Shape::capsule(0.2, 0.2)),
        (1.1, hull.into()),
    ] {
        physics.create(&BodyDef::dynamic(shape).at(vec3(x, 0.4, 0.0))).unwrap();
    }
    run(&mut studio.world, 120);
    (studio.camera.size, studio.camera.position) = ([320, 240].into(), studio.camera.position * 0.8);
    studio.shoot(|queue| {
        queue.environment(&DARKROOM).unwrap();
        more(queue);
    })
}

fn flat(studio: &mut Studio, fill: impl FnOnce(&mut RenderQueue<'_>)) -> Picture {
    studio.shoot(|queue| {
        queue.environment(&Environment::default().with_background([30, 40, 60, 255])).unwrap();
        fill(queue);
    })
}

features! {
    metal(studio, on) { still_life(studio, &painted(|_| ()).with_finish(on.into(), 0.3), |_| ()) }
    roughness(studio, on) { still_life(studio, &painted(|_| ()).with_finish(1.0, if on { 0.1 } else { 0.6 }), |_| ()) }
    base_colour_map(studio, on) {
        let map = texture(studio, true, |x, y| [x as u8 * 8, y as u8 * 8, 255, 255]);
        still_life(studio, &painted(|it| (it.base_colour, it.base_colour_texture) = ([1.0; 4], on.then_some(map))), |_| ())
    }
    texture_transform_and_wrapping(studio, on) {
        let mut map = texture(studio, true, |x, y| [x as u8 * 8, y as u8 * 8, 60, 255]).repeated(3.0);
        map.wrap = if on { [Wrap::Mirror, Wrap::Clamp] } else { map.wrap };
        still_life(studio, &Material::coloured([1.0; 3]).with_texture(map), |_| ())
    }
    metallic_roughness_map(studio, on) {
        let map = chequers(studio, false, [[0, 40, 255, 255], [0, 255, 0, 255]]);
        still_life(studio, &painted(|it| it.metallic_roughness_texture = on.then_some(map)).with_finish(1.0, 1.0), |_| ())
    }
    normal_map(studio, on) {
        // Domes, lit from the upper left as the ball is.
        let map = texture(studio, false, |x, y| [53 + (x % 16 * 10) as u8, 203 - (y % 16 * 10) as u8, 220, 255]);
        still_life(studio, &painted(|it| it.normal_texture = on.then_some(map.repeated(2.0))), |_| ())
    }
    occlusion_map(studio, on) {
        let map = chequers(studio, false, [[0; 4], [255; 4]]);
        still_life(studio, &painted(|it| it.occlusion_texture = on.then_some(map)), |_| ())
    }
    emissive_map(studio, on) {
        let map = chequers(studio, true, [[0, 0, 0, 255], [0, 255, 255, 255]]);
        still_life(studio, &painted(|it| it.emissive_texture = on.then_some(map)).with_emissive([0.7; 3]), |_| ())
    }
    alpha_mask(studio, on) {
        studio.quality = Quality::MEDIUM;
        let (map, mode) = (chequers(studio, true, [[255, 255, 255, 0], [255; 4]]), if on { AlphaMode::Mask(0.5) } else { AlphaMode::Opaque });
        still_life(studio, &painted(|it| (it.alpha_mode, it.double_sided) = (mode, true)).with_texture(map), |_| ())
    }
    alpha_blend(studio, on) {
        let mode = if on { AlphaMode::Blend } else { AlphaMode::Opaque };
        let glass = studio.shape(&Geometry::sphere(0.5), &painted(|it| (it.alpha_mode, it.base_colour) = (mode, [1.0, 1.0, 1.0, 0.5])));
        plain(studio, |queue| {
            queue.mesh(&glass.with_tint([255, 0, 0, 255]), at(0.2, 0.4, 1.6));
            queue.mesh(&glass.with_tint([0, 0, 255, 255]), at(-0.2, 0.3, 0.9));
        })
    }
    unlit(studio, on) { still_life(studio, &painted(|it| it.unlit = on), |_| ()) }
    two_sided(studio, on) {
        let mut back = Geometry::default();
        back.add_triangle([vec3(-1.0, 0.0, 1.0), vec3(0.0, 1.3, 0.6), vec3(1.0, 0.0, 1.0)]);
        let back = studio.shape(&back, &painted(|it| (it.double_sided, it.base_colour) = (on, [0.1, 0.6, 0.2, 1.0])));
        plain(studio, |queue| queue.mesh(&back, Transform::IDENTITY))
    }
    mirrored_and_stretched(studio, on) {
        let ball = studio.shape(&Geometry::sphere(0.3), &Material::coloured([0.1, 0.3, 0.8]));
        let scale = if on { vec3(-4.0, 1.0, 1.0) } else { Vec3::ONE };
        plain(studio, |queue| queue.mesh(&ball, Transform::new(vec3(0.0, 0.3, 1.2), Quat::IDENTITY, scale)))
    }
    mipmaps(studio, on) {
        let mut file = Texture::from_fn([256, 256], true, |x, y| if (x / 4 + y / 4) % 2 == 0 { [0, 0, 0, 255] } else { [255; 4] }).with_mipmaps().ktx2().to_vec();
        // Its count of levels.
        file[40] = if on { file[40] } else { 2 };
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("fine.ktx2"), file).unwrap();
        let map = TextureUse::new(studio.content.add_texture(&Texture::load(&folder.path().join("fine.ktx2"), true).unwrap()));
        still_life(studio, &Material::coloured([1.0; 3]).with_texture(map.repeated(3.0)), |_| ())
    }
    cooked_ktx2(studio, on) {
        let folder = tempfile::tempdir().unwrap();
        let cooked = folder.path().join("cooked");
        Asset::load(&write_model(folder.path(), |_| ())).unwrap().cook(&cooked, &|_, _| ()).unwrap();
        let model = Model::load(&cooked).unwrap();
        let texture = model.textures().iter().find(|it| it.is_srgb() && it.format() == TextureFormat::Bc7).unwrap();
        let map = TextureUse::new(studio.content.add_texture(texture));
        still_life(studio, &painted(|it| (it.base_colour, it.base_colour_texture) = ([1.0; 4], on.then_some(map))), |_| ())
    }
    skinning(studio, on) { bowing(studio, on, false) }
    morphs(studio, on) { bowing(studio, true, on) }
    particles(studio, on) { spraying(studio, |queue| [Pool::Simulated, Pool::Cosmetic].into_iter().filter(|_| on).for_each(|it| queue.particles(it))) }
    glowing_particles(studio, on) {
        spraying(studio, |queue| if on { queue.glowing_particles(Pool::Cosmetic, 3.0).unwrap() } else { queue.particles(Pool::Cosmetic) })
    }
    sky(studio, on) {
        studio.camera = studio.camera.looking_at(vec3(2.5, -0.2, -2.0), vec3(0.0, 1.2, 0.0)).with_projection(Projection::Perspective { degrees: 90.0 });
        let hidden = Environment::default().with_background([150, 170, 210, 255]);
        plain(studio, |queue| queue.environment(&if on { Environment::default() } else { hidden }).unwrap())
    }
    ambient_light(studio, on) { plain(studio, |queue| queue.environment(&Environment::default().with_ambient(on.into())).unwrap()) }
    shadows(studio, on) {
        studio.quality.shadow_cascades = if on { 4 } else { 0 };
        plain(studio, |_| ())
    }
    point_light(studio, on) { at_night(studio, on.then_some(Light::point(vec3(0.0, 0.5, 1.0), vec3(1.0, 2.0, 3.0), 4.0))) }
    spot_light(studio, on) {
        let light = Light::point(vec3(0.0, 2.0, 1.0), Vec3::splat(15.0), 8.0);
        at_night(studio, Some(if on { light.with_cone(vec3(0.0, -2.0, -0.6), 15.0, 25.0) } else { light }))
    }
    ambient_occlusion(studio, on) {
        studio.quality.occlusion_slices = 3 * u32::from(on);
        plain(studio, |queue| queue.sun(Sun::new(Vec3::NEG_Y, Vec3::ZERO)))
    }
    bloom(studio, on) {
        studio.quality.bloom = on;
        still_life(studio, &painted(|_| ()).with_emissive([4.0, 1.5, 0.3]), |_| ())
    }
    tone_mapping(studio, on) {
        let curve = if on { ToneMapping::Neutral } else { ToneMapping::None };
        plain(studio, |queue| queue.environment(&Environment::default().with_exposure(3.0).with_tone_mapping(curve)).unwrap())
    }
    filmic_tone_mapping(studio, on) {
        let curve = if on { ToneMapping::Filmic } else { ToneMapping::Neutral };
        plain(studio, |queue| queue.environment(&Environment::default().with_tone_mapping(curve)).unwrap())
    }
    msaa(studio, on) {
        studio.quality.msaa = on;
        let rod = studio.shape(&Geometry::cuboid(2.0, 0.02, 0.02), &Material::coloured([0.0; 3]));
        plain(studio, |queue| (0..3).for_each(|at| queue.mesh(&rod, Transform::new(Vec3::Z, turn(Vec3::Z, 10.0 + 25.0 * at as f32), Vec3::ONE))))
    }
    orthographic(studio, on) {
        studio.quality = Quality::HIGH;
        studio.camera.projection = if on { Projection::Orthographic { height: 3.0 } } else { studio.camera.projection };
        plain(studio, |queue| queue.light(Light::point(vec3(0.0, -0.3, 1.0), Vec3::Y, 2.0)))
    }
    collider_lines(studio, on) { resting(studio, |queue| if on { queue.colliders(50.0) }) }
    contact_lines(studio, on) { resting(studio, |queue| if on { queue.contacts() }) }
    sprites(studio, on) {
        let picture = Texture::from_fn([4, 4], true, |x, y| [x as u8 * 80, y as u8 * 80, 200, if x + y == 6 { 0 } else { 255 }]);
        let images = [Filter::Sharp, if on { Filter::Smooth } else { Filter::Sharp }].map(|it| studio.content.add_image(&picture, it).unwrap());
        flat(studio, |queue| {
            let sprite = |image, x| Sprite::new(image, [0.0, 0.0, 4.0, 4.0], vec2(x, 30.0)).with_size(Vec2::splat(60.0));
            queue.sprite(Sprite::panel(vec2(0.0, 75.0), vec2(160.0, 30.0), [255, 255, 0, 128]).on_layer(1));
            queue.sprite(sprite(images[0], 12.0).turned(vec2(42.0, 60.0), 20.0));
            queue.sprite(sprite(images[1], 90.0).flipped(true, false));
        })
    }
    tilemap(studio, on) {
        let source = Map::load(&repository().join("frontend-desktop/examples/tiles/level.tmx")).unwrap();
        let (images, map) = (studio.content.add_map(&source).unwrap(), studio.world.tilemaps.add(source.encoded()).unwrap());
        flat(studio, |queue| queue.tilemap(map, &images, &MapView::at(vec2(250.3, 180.0)).with_zoom(if on { 0.77 } else { 1.0 })).unwrap())
    }
    text(studio, on) {
        let typeface = studio.content.add_font(&FontAtlas::new(epaint_default_fonts::UBUNTU_LIGHT, "€").unwrap()).unwrap();
        flat(studio, |queue| {
            for (y, size) in [(4.0, 12.0), (20.0, 20.0), (46.0, 60.0)].into_iter().filter(|_| on) {
                queue.text(&TextStyle::new(typeface.font(), size).with_colour([255, 230, 150, 255]), vec2(4.0, y), "Ågy 1€ Evenframe");
            }
        })
    }
}
