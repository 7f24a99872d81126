use std::path::{Path, PathBuf};

use sim_assets::{Asset, Model, TextureFormat, TriangleMesh};
use sim_core::glam::Vec3;
use sim_core::physics::{BodyDef, ShapeBytes};
use sim_core::{Capacities, Settings};
use tests::*;
use twox_hash::XxHash3_64;

fn cook(source: &Path, output: &Path) -> Asset {
    Asset::load(source).unwrap().cook(output, &|done, total| assert!(done <= total)).unwrap();
    Asset::load(output).unwrap()
}

fn own_sources(folder: &Path) -> [PathBuf; 3] {
    [
        write_model(folder, |it| it["extensionsUsed"] = serde_json::json!(["EXT_odd"])),
        write_map(folder, &[]),
        write_wav(folder, [1, 2, 16], &[7; 40]),
    ]
}

/// In decibels.
#[expect(clippy::disallowed_methods, reason = "no hash depends on it")]
fn likeness(a: &[u8], b: &[u8]) -> f64 {
    let error: u64 = a.iter().zip(b).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum();
    10.0 * (255.0 * 255.0 * a.len() as f64 / error as f64).log10()
}

fn assert_same(source: &Asset, cooked: &Asset, path: &Path) {
    assert_eq!(source.warnings(), cooked.warnings());
    match (source, cooked) {
        (Asset::Model(a), Asset::Model(b)) => {
            assert!(a.primitives().eq(b.primitives()) && a.with_rig(|a| b.with_rig(|b| a == b)), "{path:?}");
            assert_eq!(
                (a.parts(), a.materials(), a.lights(), a.bounds()),
                (b.parts(), b.materials(), b.lights(), b.bounds())
            );
            assert_eq!(a.textures().len(), b.textures().len());
            for (plain, packed) in a.textures().iter().zip(b.textures()) {
                let (file, [width, height]) = (ktx2::Reader::new(packed.ktx2()).unwrap(), packed.size());
                assert!(
                    file.levels().map(|it| it.data).eq(packed.levels())
                        && file.levels().len() as u32 == width.max(height).ilog2() + 1
                );
                assert_eq!(
                    (packed.format(), packed.is_srgb(), packed.size()),
                    (TextureFormat::Bc7, plain.is_srgb(), plain.size().map(|it| it.next_multiple_of(4)))
                );
                let likeness = if plain.size() == packed.size() {
                    likeness(&plain.to_rgba8(0), &packed.to_rgba8(0))
                } else {
                    f64::MAX
                };
                assert!(likeness > 33.0, "{likeness} dB in {path:?}");
            }
        }
        (Asset::Map(a), Asset::Map(b)) => assert!(
            a.encoded() == b.encoded()
                && a.images().iter().map(|it| it.ktx2()).eq(b.images().iter().map(|it| it.ktx2()))
        ),
        (Asset::Audio(a), Asset::Audio(b)) => assert!(a.sound() == b.sound()),
        _ => panic!("{path:?} changed its kind"),
    }
}

#[test]
fn every_real_file_is_the_same_cooked() {
    let (Some(files), folder) = (data_files(&["gltf", "glb", "tmx", "tmj", "ogg"]), tempfile::tempdir().unwrap())
    else {
        return;
    };
    // The kits share one texture among dozens of pieces, so a few of those stand for the rest.
    let (kits, others): (Vec<_>, Vec<_>) = files
        .iter()
        .partition(|it| ["kaykit-dungeon", "kaykit-prototype"].iter().any(|kit| it.parent().unwrap().ends_with(kit)));
    for path in others.into_iter().chain(kits.into_iter().step_by(10)) {
        assert_same(&Asset::load(path).unwrap(), &cook(path, &folder.path().join("cooked")), path);
    }
}

#[test]
fn the_same_input_cooks_to_the_same_bytes_wherever_it_is() {
    // These guard version 2 of the format: bytes that a release wrote must stay readable.
    const PINNED: [u64; 3] = [0xb184_ad15_ded2_0ed9, 0x8bbe_54cc_f755_4f21, 0x604a_8e11_4197_bb35];
    let hashes = [(); 2].map(|()| {
        let folder = tempfile::tempdir().unwrap();
        own_sources(folder.path()).map(|source| {
            let [once, twice] = ["once", "twice"].map(|name| folder.path().join(name));
            assert_same(&Asset::load(&source).unwrap(), &cook(&source, &once), &source);
            cook(&once, &twice);
            assert!(std::fs::read(&once).unwrap() == std::fs::read(&twice).unwrap());
            XxHash3_64::oneshot(&std::fs::read(once).unwrap())
        })
    });
    assert_eq!(hashes, [PINNED; 2], "{hashes:#018x?}");
}

#[test]
fn mipmaps_are_means_of_light_and_what_is_transparent_does_not_darken_them() {
    let folder = tempfile::tempdir().unwrap();
    let source = write_model(folder.path(), |_| ());
    for (dark_alpha, colour, numbers) in [(255, [188, 255], [128, 255]), (0, [255, 128], [128, 128])] {
        let checks = image::RgbaImage::from_fn(16, 8, |x, y| {
            if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, dark_alpha] }.into()
        });
        checks.save(folder.path().join("the art/tiles.png")).unwrap();
        let Asset::Model(model) = cook(&source, &folder.path().join("cooked")) else { panic!() };
        for (texture, [grey, alpha]) in model.textures().iter().zip([colour, numbers]) {
            let texels: Vec<_> = (1..5).flat_map(|level| texture.to_rgba8(level)).collect();
            assert!(
                texels.len() == (32 + 8 + 2 + 1) * 4 && likeness(&texels, &[grey, grey, grey, alpha].repeat(43)) > 45.0,
                "{texels:?}"
            );
        }
    }
}

#[test]
fn a_cooked_tree_stores_the_very_same_mesh_and_another_is_refused() {
    let Some(data) = data_folder("game/level-resoforge-arena") else { return };
    let (source, folder) = (data.join("game/level-resoforge-arena/arena.glb"), tempfile::tempdir().unwrap());
    cook(&source, &folder.path().join("arena"));
    let store = |mesh: &TriangleMesh| {
        let capacities = Capacities::for_bodies(1).with_shapes(1).with_shape_bytes(ShapeBytes::mesh(60_000));
        let mut world = world_with(capacities, Settings::default());
        let shape = world.physics.add_mesh(&mesh.definition())?;
        world.physics.create(&BodyDef::fixed(shape.into())).map(|_| world.hash())
    };
    let (plain, mut cooked) =
        (TriangleMesh::load(&source).unwrap(), TriangleMesh::load(&folder.path().join("arena")).unwrap());
    assert!(cooked.tree.len() > 50_000 && plain.tree.is_empty() && store(&cooked).unwrap() == store(&plain).unwrap());
    assert_eq!(
        Model::load(&source).unwrap().collision().unwrap().vertices.iter().sum::<Vec3>(),
        plain.vertices.iter().sum()
    );
    for wrong in [cooked.tree[1], u32::MAX] {
        cooked.tree[0] = wrong;
        assert!(store(&cooked).unwrap_err().to_string().contains("built for another mesh"));
    }
}

#[test]
fn any_cut_or_changed_byte_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let (output, damaged) = (folder.path().join("cooked"), folder.path().join("damaged"));
    for source in own_sources(folder.path()) {
        cook(&source, &output);
        let (bytes, load) = (std::fs::read(&output).unwrap(), |bytes: &[u8]| {
            (std::fs::write(&damaged, bytes).unwrap(), Asset::load(&damaged)).1
        });
        for at in 8..bytes.len() {
            says(load(&bytes[..at]), "damaged: the cooked file is cut off");
            let words = if at < 12 { "this release reads versions 1 to 2" } else { "damaged: the cooked file is c" };
            says(load(&[&bytes[..at], &[bytes[at] ^ 2], &bytes[at + 1..]].concat()), words);
        }
    }
    says(Model::load(&output), "the file is audio, not a glTF model");
}

#[test]
fn cooking_never_writes_over_a_source_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let (asset, entries) =
        (Asset::load(&write_model(folder.path(), |_| ())).unwrap(), || folder.path().read_dir().unwrap().count());
    for name in ["model.gltf", "100%.bin", "the art/../the art/tiles.png"] {
        says(asset.cook(&folder.path().join(name), &|_, _| ()), "would overwrite its own source");
    }
    says(asset.cook(&folder.path().join("nowhere/out"), &|_, _| ()), "cannot write the cooked file");
    says(asset.cook(&folder.path().join("the art"), &|_, _| ()), "cannot write the cooked file");
    assert_eq!(entries(), 3);
}

#[test]
fn a_loaded_file_may_be_shortened_or_cooked_again() {
    let folder = tempfile::tempdir().unwrap();
    let (source, output) = (write_wav(folder.path(), [1, 1, 16], &[7; 3 << 20]), folder.path().join("cooked"));
    let Asset::Audio(audio) = cook(&source, &output) else { panic!("it is audio") };
    std::fs::File::options().write(true).open(&output).unwrap().set_len(8).unwrap();
    cook(&write_map(folder.path(), &[]), &output);
    assert!(audio.samples() == [0x0707; 3 << 19]);
}
