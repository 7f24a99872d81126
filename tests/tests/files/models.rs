use std::collections::HashSet;
use std::path::Path;

use serde_json::{Value, json};
use sim_assets::model::{AlphaMode, LightKind};
use sim_assets::{Error, Model};
use sim_core::glam::{Vec3, vec3};
use sim_core::render::{MaterialId, MeshId};
use tests::*;

fn import(change: impl FnOnce(&mut Value)) -> Result<Model, Error> {
    Model::load(&write_model(tempfile::tempdir().unwrap().path(), change))
}

fn json_of(path: &Path) -> Value {
    let bytes = std::fs::read(path).unwrap();
    let text = if bytes.starts_with(b"glTF") {
        &bytes[20..][..bytemuck::pod_read_unaligned::<u32>(&bytes[12..16]) as usize]
    } else {
        &bytes
    };
    serde_json::from_slice(text).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The triangles and the lights of a node and all below it.
fn count(file: &Value, node: &Value) -> [u64; 2] {
    let at = |key: &str, index: &Value| index.as_u64().map_or(&Value::Null, |index| &file[key][index as usize]);
    let (node, length) = (at("nodes", node), |index: &Value| at("accessors", index)["count"].as_u64());
    let instances = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
        .as_object()
        .and_then(|it| length(it.values().next()?));
    let triangles = list(&at("meshes", &node["mesh"])["primitives"]).iter().map(|it| {
        let corners = length(&it["indices"]).or(length(&it["attributes"]["POSITION"])).unwrap();
        [0, 0, 0, 0, corners / 3, corners - 2, corners - 2][it["mode"].as_u64().unwrap_or(4) as usize]
    });
    let own =
        [triangles.sum::<u64>() * instances.unwrap_or(1), node["extensions"]["KHR_lights_punctual"].is_object().into()];
    list(&node["children"]).iter().map(|child| count(file, child)).fold(own, |a, b| [a[0] + b[0], a[1] + b[1]])
}

#[test]
fn every_real_model_has_the_counts_of_its_own_json() {
    let Some(files) = data_files(&["gltf", "glb"]) else { return };
    for path in &files {
        let (file, loaded) = (json_of(path), Model::load(path));
        let (model, roots) =
            (loaded.unwrap(), list(&file["scenes"][file["scene"].as_u64().unwrap_or(0) as usize]["nodes"]));
        assert_eq!([model.triangle_count(), model.lights().len() as u64], count_all(&file, roots), "{path:?}");
        assert_eq!(
            model.joint_count(),
            list(&file["skins"]).iter().flat_map(|it| list(&it["joints"])).collect::<HashSet<_>>().len()
        );
        assert!(model.clip_names().eq(list(&file["animations"]).iter().map(|it| it["name"].as_str().unwrap_or(""))));
        let [least, most] = model.bounds().unwrap();
        assert!(model.collision().unwrap().vertices.iter().all(|it| it.cmpge(least).all() && it.cmple(most).all()));
        assert!(
            model
                .primitives()
                .all(|it| it.normals.len() == it.positions.len() && it.normals.iter().all(|it| it.is_normalized()))
        );
        let lacks_transmission = model.warnings().iter().any(|it| it.contains("KHR_materials_transmission"));
        assert_eq!(lacks_transmission, list(&file["extensionsUsed"]).contains(&json!("KHR_materials_transmission")));
    }
}

fn count_all(file: &Value, roots: &[Value]) -> [u64; 2] {
    [0, 1].map(|which| roots.iter().map(|node| count(file, node)[which]).sum())
}

#[test]
fn tangents_that_are_made_up_agree_with_those_of_an_exporter() {
    let Some(data) = data_folder("gltf-samples/Avocado") else { return };
    let (source, folder) = (data.join("gltf-samples/Avocado/glTF"), tempfile::tempdir().unwrap());
    let mut file = json_of(&source.join("Avocado.gltf"));
    file["buffers"][0]["uri"] = json!(source.join("Avocado.bin"));
    file["images"] = json!(vec![json!({ "uri": "the art/tiles.png" }); 3]);
    let [given, made] = [(); 2].map(|()| {
        let model = Model::load(&write_model(folder.path(), |it| *it = file.clone())).unwrap();
        file["meshes"][0]["primitives"][0]["attributes"].as_object_mut().unwrap().remove("TANGENT");
        let primitive = model.primitives().next().unwrap();
        primitive.triangles.as_flattened().iter().map(|&at| primitive.tangents[at as usize]).collect::<Vec<_>>()
    });
    let agree =
        given.iter().zip(&made).filter(|(a, b)| Vec3::from_slice(*a).dot(Vec3::from_slice(*b)) > 0.95 && a[3] == b[3]);
    assert!(agree.clone().count() * 100 > given.len() * 95, "{} of {}", agree.count(), given.len());
}

#[test]
fn a_model_has_what_its_file_says() {
    let model = import(|_| ()).unwrap();
    let (square, part, material, light) =
        (model.primitives().next().unwrap(), model.parts()[0], &model.materials()[0], &model.lights()[0]);
    assert_eq!(
        (square.triangles.len(), square.normals, square.tangents),
        (2, &[Vec3::Z; 4][..], &[[1.0, 0.0, 0.0, 1.0]; 4][..])
    );
    assert_eq!((square.weights[3], square.morph_targets(), part.joints), ([0.25, 0.75, 0.0, 0.0], 1, [0, 2]));
    assert!(part.transform.is_mirrored() && model.bounds() == Some([vec3(3.0, 0.0, 0.0), vec3(5.0, 1.0, 0.0)]));
    assert_eq!((light.position, light.intensity), ([5.0, 0.0, 3.0], [5.0; 3]));
    assert!(
        matches!(light.kind, LightKind::Spot { inner_degrees: 0.0, outer_degrees: 45.0 })
            && material.alpha_mode == AlphaMode::Mask(0.5)
    );

    // A quarter turn counter-clockwise takes +u to -v, since v goes down.
    let (colour, bumps) = (material.base_colour_texture.unwrap(), material.normal_texture.unwrap());
    assert!(
        colour
            .uv_transform
            .as_flattened()
            .iter()
            .zip([0.0, 3.0, 0.5, -2.0, 0.0, 0.0])
            .all(|(a, b)| (a - b).abs() < 1e-6)
    );
    assert_eq!([colour, bumps].map(|it| model.textures()[it.texture.index()].is_srgb()), [true, false]);
    model.with_rig(|rig| {
        assert!(rig.nodes.iter().map(|it| (it.name, it.parent)).eq([
            ("root", None),
            ("square", Some(0)),
            ("lamp", Some(0))
        ]));
        assert_eq!((rig.nodes[0].scale, rig.morph_weights, rig.joints[0].node), (vec3(-2.0, 1.0, 1.0), &[0.5][..], 2));
        assert_eq!(rig.clips[0].channels[0].target, 2);
    });
    assert_eq!(model.warnings(), [""; 0]);
}

#[test]
fn what_is_left_out_is_named() {
    let cases = [
        ("/extensionsUsed", json!(["KHR_materials_sheen"]), "KHR_materials_sheen"),
        ("/cameras", json!([{ "type": "perspective" }]), "cameras"),
        ("/scenes", json!([{}, { "nodes": [2] }]), "2 scenes"),
        ("/scenes", json!([]), "no scene"),
        ("/meshes/0/primitives/0/mode", json!(1), "lines"),
        ("/meshes/0/primitives/0/attributes/TEXCOORD_2", json!(1), "TEXCOORD_2"),
        ("/meshes/0/primitives/0/attributes/_HEAT", json!(1), "custom vertex attributes"),
        ("/textures/0", json!({}), "texture 0 has no image"),
        ("/animations/0/channels/0/target", json!({ "path": "pointer" }), "animation channels"),
    ];
    for (place, value, words) in cases {
        let model = import(|it| set(it, place, value)).unwrap();
        assert!(model.warnings().iter().any(|it| it.contains(words)), "{words}: {:?}", model.warnings());
    }
}

pub fn set(document: &mut Value, place: &str, value: Value) {
    *place.split('/').skip(1).fold(document, |it, key| match key.parse::<usize>() {
        Ok(index) => &mut it[index],
        Err(_) => &mut it[key],
    }) = value;
}

#[test]
fn each_fault_names_its_file_and_cause() {
    let cases = [
        ("/extensionsRequired", json!(["EXT_texture_avif"]), "requires the extension EXT_texture_avif"),
        ("/images/0/uri", json!("gone.png"), "image 0 (gone.png): cannot read"),
        ("/images/0/uri", json!("100%.bin"), "not a PNG"),
        ("/images/0/uri", json!("https://example.invalid/a.png"), "only files are read"),
        ("/buffers/0/uri", json!("gone.bin"), "buffer 0: cannot read"),
        ("/bufferViews/0/byteLength", json!(9999), "cut off"),
        ("/nodes/1/children", json!([2]), "cycle"),
        ("/nodes/1/rotation", json!([0, 0, 0, 0]), "node 1: its rotation"),
        ("/nodes/0/mesh", json!(1), "out of range"),
        ("/nodes/1/extensions/KHR_lights_punctual/light", json!(1), "light 1 is out of range"),
        ("/skins/0/joints", json!([1]), "joint 1 is out of range"),
        ("/skins/0/joints", json!([1, 3]), "skin 0: node 3 is out of range"),
        ("/textures/0/source", json!(1), "material 0: image 1 is out of range"),
        ("/animations/0/samplers/0/output", json!(0), "animation 0, channel 0: its 2 keys need 6 numbers"),
        ("/animations/0/samplers/0/input", json!(9), "accessor 9 is out of range"),
        ("/accessors/1/count", json!(3), "accessor 1 has 3 elements, but there are 4 positions"),
        ("/bufferViews/0/byteStride", json!(4), "overlap at a stride of 4"),
        (
            "/nodes/0/extensions",
            json!({ "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": 0, "TRANSLATION": 5 } } }),
            "differ in length",
        ),
        ("", json!({ "asset": { "version": "1.0" }, "nodes": {} }), "glTF version 1.0 is not supported"),
        ("/accessors/0/count", json!(4_000_000_000_u32), "beyond the limit"),
    ];
    for (place, value, words) in cases {
        let result = import(|it| set(it, place, value));
        says(result.clone(), "model.gltf: ");
        says(result, words);
    }
}

#[test]
fn an_image_that_is_cut_off_or_too_large_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (model, picture) = (write_model(folder.path(), |_| ()), folder.path().join("the art/tiles.png"));
    for format in [image::ImageFormat::Png, image::ImageFormat::Jpeg] {
        image::RgbImage::from_fn(64, 64, |x, y| [(x * y) as u8; 3].into()).save_with_format(&picture, format).unwrap();
        let bytes = std::fs::read(&picture).unwrap();
        Model::load(&model).unwrap();
        std::fs::write(&picture, &bytes[..bytes.len() * 2 / 3]).unwrap();
        says(Model::load(&model), "cut off");
    }
    image::RgbImage::new(16_385, 1).save(&picture).unwrap();
    says(Model::load(&model), "16385 is beyond the limit of 16384");
}

/// Every place in a document, as a JSON pointer.
pub fn places(value: &Value, here: String) -> Vec<String> {
    let members = value.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    let children = members.chain(list(value).iter().enumerate().map(|(index, it)| (index.to_string(), it)));
    children.flat_map(|(key, it)| places(it, format!("{here}/{key}"))).chain([here.clone()]).collect()
}

#[test]
fn no_value_in_any_place_makes_the_importer_panic() {
    let (folder, mut document) = (tempfile::tempdir().unwrap(), Value::Null);
    let path = write_model(folder.path(), |it| document = it.clone());
    let values =
        [json!(null), json!(0), json!(1), json!(7), json!(u32::MAX), json!(1e38), json!("x"), json!([]), json!({})];
    let outcomes = places(&document, String::new())
        .into_iter()
        .flat_map(|place| values.clone().map(|value| (place.clone(), value)))
        .map(|(place, value)| {
            let mut changed = document.clone();
            *changed.pointer_mut(&place).unwrap() = value.clone();
            std::fs::write(&path, changed.to_string()).unwrap();
            let outcome = std::panic::catch_unwind(|| {
                Model::load(&path)
                    .map(|it| (it.collision(), it.drawn_parts(MeshId::new(0), MaterialId::new(0))))
                    .is_ok()
            });
            outcome.unwrap_or_else(|_| panic!("{place} = {value}"))
        });
    assert_eq!(outcomes.collect::<HashSet<_>>().len(), 2);
}
