use serde_json::json;
use sim_assets::{Asset, Model, Texture, TextureFormat};
use tests::*;

use super::{load, load_changed};

/// Its base colour and its normal map.
fn maps(model: &Model) -> [&Texture; 2] {
    let material = &model.materials()[0];
    [material.base_colour_texture, material.normal_texture].map(|it| &model.textures()[it.unwrap().texture.index()])
}

/// In the channel where it is greatest, out of 255.
fn mean_error(texture: &Texture, plain: &Texture, level: usize) -> f32 {
    assert_eq!((texture.size(), texture.is_srgb()), (plain.size(), plain.is_srgb()));
    let [ours, theirs] = [texture, plain].map(|it| it.to_rgba8(level));
    let total =
        |channel| ours.iter().zip(&theirs).skip(channel).step_by(4).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
    (0..4).map::<u32, _>(total).max().unwrap() as f32 * 4.0 / ours.len() as f32
}

#[test]
fn compressed_textures_look_like_their_plain_twins_and_so_do_they_cooked() {
    let (plain, folder) = (load("plain"), tempfile::tempdir().unwrap());
    for (name, format, most_error) in [
        ("webp-lossless", TextureFormat::Rgba8, 0.0),
        ("webp-lossy", TextureFormat::Rgba8, 8.0),
        ("basis-uastc", TextureFormat::Bc7, 4.0),
        ("basis-etc1s", TextureFormat::Bc7, 10.0),
    ] {
        let (model, cooked) = (load(name), folder.path().join("cooked"));
        assert_eq!((model.warnings(), model.bounds()), (&[][..], plain.bounds()));
        Asset::Model(model.clone()).cook(&cooked, &|_, _| ()).unwrap();
        let cooked = Model::load(&cooked).unwrap();
        for ((texture, cooked), plain) in maps(&model).into_iter().zip(maps(&cooked)).zip(maps(&plain)) {
            let errors = [texture, cooked].map(|it| mean_error(it, plain, 0));
            assert!(errors[0] <= most_error && errors[1] <= most_error + 4.0, "{name}: {errors:?}");
            assert_eq!((texture.format(), cooked.format(), cooked.levels().len()), (format, TextureFormat::Bc7, 6));
            let error = mean_error(cooked, &plain.with_mipmaps(), 1);
            assert!(error < 2.0 * most_error + 8.0, "{name}: {error}");
            // What came in blocks is not compressed a second time.
            assert_eq!(texture.levels().eq(cooked.levels()), format == TextureFormat::Bc7);
        }
    }
}

#[test]
fn a_basis_file_of_any_size_opens_alone_and_is_cooked_with_mipmaps() {
    let (plain, folder) = (Texture::load(&compressed_fixture("odd.png"), true).unwrap(), tempfile::tempdir().unwrap());
    // ETC1S has one hue for each block. Its own transcoder is out by 20.3 in blue here.
    for (name, levels, most_error) in [("odd-etc1s.ktx2", 1, 21.0), ("odd-uastc.ktx2", 5, 4.0)] {
        let texture = Texture::load(&compressed_fixture(name), false).unwrap();
        let error = mean_error(&texture, &plain, 0);
        assert!(texture.levels().len() == levels && error < most_error, "{name}: {error}");

        let model = load_changed("basis-etc1s", |it| it.json["images"][0] = json!({ "uri": compressed_fixture(name) }));
        Asset::Model(model.unwrap()).cook(&folder.path().join("cooked"), &|_, _| ()).unwrap();
        let cooked = Model::load(&folder.path().join("cooked")).unwrap();
        assert_eq!((maps(&cooked)[0].size(), maps(&cooked)[0].levels().len()), ([32, 20], 6));
    }
}

#[test]
fn a_normal_map_of_two_channels_gets_its_third() {
    // Name the second slice GGG, as KTX-Software does. This encoder calls it alpha.
    let mut file = std::fs::read(compressed_fixture("two-channels.ktx2")).unwrap();
    let descriptor = ktx2::Header::from_bytes(file.first_chunk().unwrap()).unwrap().index.dfd_byte_offset as usize;
    [file[descriptor + 31], file[descriptor + 47]] = [3, 4];
    let model = load_changed("basis-etc1s", |it| it.json["images"][1]["bufferView"] = json!(it.push_view(&file)));
    let error = mean_error(maps(&model.unwrap())[1], maps(&load("plain"))[1], 0);
    assert!(error < 5.0, "{error}");
}

#[test]
fn the_image_of_an_extension_is_taken_before_a_fallback() {
    for name in ["webp-lossy", "basis-uastc"] {
        let model = load_changed(name, |it| {
            it.json["images"].as_array_mut().unwrap().push(json!({ "uri": compressed_fixture("odd.png") }));
            it.json["textures"][0]["source"] = json!(2);
            it.json["textures"][1] = json!({ "source": 2 });
        });
        assert_eq!(maps(&model.unwrap()).map(Texture::size), [[48, 32], [30, 18]]);
    }
}

#[test]
fn a_file_that_requires_a_material_extension_opens_with_its_core_material_and_a_warning() {
    for name in ["KHR_materials_sheen", "KHR_materials_pbrSpecularGlossiness", "ADOBE_materials_thin_transparency"] {
        let model = load_changed("plain", |it| {
            (it.json["extensionsUsed"], it.json["extensionsRequired"]) = (json!([name]), json!([name]));
            it.json["materials"][0]["extensions"] = json!({ name: { "anyFactor": 1 } });
        });
        let model = model.unwrap();
        assert_eq!(model.materials(), load("plain").materials());
        assert!(matches!(model.warnings(), [only] if only.contains(name) && only.contains("core materials")));
    }
}
