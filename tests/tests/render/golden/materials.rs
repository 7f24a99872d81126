//! Materials and their textures.

use super::*;

fn texture(studio: &mut Studio, is_srgb: bool, texel: impl Fn(u32, u32) -> [u8; 4]) -> TextureUse {
    TextureUse::new(studio.content.add_texture(&Texture::from_fn([32, 32], is_srgb, texel)))
}

fn chequers(studio: &mut Studio, is_srgb: bool, colours: [[u8; 4]; 2]) -> TextureUse {
    texture(studio, is_srgb, |x, y| colours[(x / 8 + y / 8) as usize % 2])
}

#[test]
fn metal() {
    check("metal", |studio, on| still_life(studio, &painted(|_| ()).with_finish(on.into(), 0.3), |_| ()));
}

#[test]
fn roughness() {
    check("roughness", |studio, on| {
        still_life(studio, &painted(|_| ()).with_finish(1.0, if on { 0.1 } else { 0.6 }), |_| ())
    });
}

#[test]
fn base_colour_map() {
    check("base_colour_map", |studio, on| {
        let map = texture(studio, true, |x, y| [x as u8 * 8, y as u8 * 8, 255, 255]);
        still_life(
            studio,
            &painted(|it| (it.base_colour, it.base_colour_texture) = ([1.0; 4], on.then_some(map))),
            |_| (),
        )
    });
}

#[test]
fn texture_transform_and_wrapping() {
    check("texture_transform_and_wrapping", |studio, on| {
        let mut map = texture(studio, true, |x, y| [x as u8 * 8, y as u8 * 8, 60, 255]).repeated(3.0);
        map.wrap = if on { [Wrap::Mirror, Wrap::Clamp] } else { map.wrap };
        still_life(studio, &Material::coloured([1.0; 3]).with_texture(map), |_| ())
    });
}

#[test]
fn metallic_roughness_map() {
    check("metallic_roughness_map", |studio, on| {
        let map = chequers(studio, false, [[0, 40, 255, 255], [0, 255, 0, 255]]);
        still_life(
            studio,
            &painted(|it| it.metallic_roughness_texture = on.then_some(map)).with_finish(1.0, 1.0),
            |_| (),
        )
    });
}

#[test]
fn normal_map() {
    check("normal_map", |studio, on| {
        // Domes, lit from the upper left as the ball is.
        let map = texture(studio, false, |x, y| [53 + (x % 16 * 10) as u8, 203 - (y % 16 * 10) as u8, 220, 255]);
        still_life(studio, &painted(|it| it.normal_texture = on.then_some(map.repeated(2.0))), |_| ())
    });
}

#[test]
fn occlusion_map() {
    check("occlusion_map", |studio, on| {
        let map = chequers(studio, false, [[0; 4], [255; 4]]);
        still_life(studio, &painted(|it| it.occlusion_texture = on.then_some(map)), |_| ())
    });
}

#[test]
fn emissive_map() {
    check("emissive_map", |studio, on| {
        let map = chequers(studio, true, [[0, 0, 0, 255], [0, 255, 255, 255]]);
        still_life(studio, &painted(|it| it.emissive_texture = on.then_some(map)).with_emissive([0.7; 3]), |_| ())
    });
}

#[test]
fn alpha_mask() {
    check("alpha_mask", |studio, on| {
        studio.quality = Quality::MEDIUM;
        let (map, mode) = (
            chequers(studio, true, [[255, 255, 255, 0], [255; 4]]),
            if on { AlphaMode::Mask(0.5) } else { AlphaMode::Opaque },
        );
        still_life(studio, &painted(|it| (it.alpha_mode, it.double_sided) = (mode, true)).with_texture(map), |_| ())
    });
}

#[test]
fn alpha_blend() {
    check("alpha_blend", |studio, on| {
        let mode = if on { AlphaMode::Blend } else { AlphaMode::Opaque };
        let glass = studio.shape(
            &Geometry::sphere(0.5),
            &painted(|it| (it.alpha_mode, it.base_colour) = (mode, [1.0, 1.0, 1.0, 0.5])),
        );
        plain(studio, |queue| {
            queue.mesh(&glass.with_tint([255, 0, 0, 255]), at(0.2, 0.4, 1.6));
            queue.mesh(&glass.with_tint([0, 0, 255, 255]), at(-0.2, 0.3, 0.9));
        })
    });
}

#[test]
fn unlit() {
    check("unlit", |studio, on| still_life(studio, &painted(|it| it.unlit = on), |_| ()));
}

#[test]
fn two_sided() {
    check("two_sided", |studio, on| {
        let mut back = Geometry::default();
        back.add_triangle([vec3(-1.0, 0.0, 1.0), vec3(0.0, 1.3, 0.6), vec3(1.0, 0.0, 1.0)]);
        let back = studio.shape(&back, &painted(|it| (it.double_sided, it.base_colour) = (on, [0.1, 0.6, 0.2, 1.0])));
        plain(studio, |queue| queue.mesh(&back, Transform::IDENTITY))
    });
}

#[test]
fn mirrored_and_stretched() {
    check("mirrored_and_stretched", |studio, on| {
        let ball = studio.shape(&Geometry::sphere(0.3), &Material::coloured([0.1, 0.3, 0.8]));
        let scale = if on { vec3(-4.0, 1.0, 1.0) } else { Vec3::ONE };
        plain(studio, |queue| queue.mesh(&ball, Transform::new(vec3(0.0, 0.3, 1.2), Quat::IDENTITY, scale)))
    });
}

#[test]
fn mipmaps() {
    check("mipmaps", |studio, on| {
        let mut file =
            Texture::from_fn([256, 256], true, |x, y| if (x / 4 + y / 4) % 2 == 0 { [0, 0, 0, 255] } else { [255; 4] })
                .with_mipmaps()
                .ktx2()
                .to_vec();
        // Its count of levels.
        file[40] = if on { file[40] } else { 2 };
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("fine.ktx2"), file).unwrap();
        let map = TextureUse::new(
            studio.content.add_texture(&Texture::load(&folder.path().join("fine.ktx2"), true).unwrap()),
        );
        still_life(studio, &Material::coloured([1.0; 3]).with_texture(map.repeated(3.0)), |_| ())
    });
}

#[test]
fn cooked_ktx2() {
    check("cooked_ktx2", |studio, on| {
        let folder = tempfile::tempdir().unwrap();
        let cooked = folder.path().join("cooked");
        Asset::load(&write_model(folder.path(), |_| ())).unwrap().cook(&cooked, &|_, _| ()).unwrap();
        let model = Model::load(&cooked).unwrap();
        let texture = model.textures().iter().find(|it| it.is_srgb() && it.format() == TextureFormat::Bc7).unwrap();
        let map = TextureUse::new(studio.content.add_texture(texture));
        still_life(
            studio,
            &painted(|it| (it.base_colour, it.base_colour_texture) = ([1.0; 4], on.then_some(map))),
            |_| (),
        )
    });
}
