use base64::Engine;
use serde_json::{Value, json};
use sim_assets::{Error, Model};
use sim_core::glam::{Vec3, vec3};
use tests::*;

use super::{fixture, warns};
use crate::models::set;

fn import(change: impl FnOnce(&mut Value)) -> Model {
    Model::load(&write_model(tempfile::tempdir().unwrap().path(), change)).unwrap()
}

fn import_bytes(bytes: &[u8]) -> Result<Model, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Model::load(file.path())
}

#[track_caller]
fn is_the_triangle(model: &Model, words: &str) {
    assert_eq!((model.triangle_count(), model.bounds()), (1, Some([Vec3::ZERO, vec3(2.0, 3.0, 0.0)])));
    warns(model.warnings(), words);
}

#[track_caller]
fn is_the_tidy_one(model: &Model, words: &str) {
    let tidy = import(|_| ());
    assert!(model.primitives().eq(tidy.primitives()) && model.with_rig(|a| tidy.with_rig(|b| a == b)), "{words}");
    assert_eq!((model.parts(), model.materials(), model.lights()), (tidy.parts(), tidy.materials(), tidy.lights()));
    warns(model.warnings(), words);
}

fn visit(value: &mut Value, each: &impl Fn(&mut Value)) {
    match value {
        Value::Object(members) => members.values_mut().for_each(|it| visit(it, each)),
        Value::Array(items) => items.iter_mut().for_each(|it| visit(it, each)),
        _ => {}
    }
    each(value);
}

#[test]
fn extras_may_be_any_json_and_an_integer_may_have_a_point() {
    is_the_triangle(&Model::load(&fixture("extras_of_any_type.gltf")).unwrap(), "");
    for extras in [json!("note"), json!([1, {}]), json!(7), json!(true), json!(null)] {
        let add = |value: &mut Value| _ = value.as_object_mut().map(|it| it.insert("extras".into(), extras.clone()));
        is_the_tidy_one(&import(|it| visit(it, &add)), "");
    }
    let deep = "[".repeat(1000) + &"]".repeat(1000);
    for (key, text) in [("extras", "1e999"), ("extras", &deep), ("extras", r#""\ud83d""#), ("name", r#""\ud83d""#)] {
        let mut json =
            serde_json::from_slice::<Value>(&std::fs::read(fixture("extras_of_any_type.gltf")).unwrap()).unwrap();
        ["", "/nodes/0", "/accessors/0"]
            .into_iter()
            .filter(|place| key == "extras" || !place.is_empty())
            .for_each(|place| json.pointer_mut(place).unwrap()[key] = json!("HERE"));
        is_the_triangle(&import_bytes(json.to_string().replace("\"HERE\"", text).as_bytes()).unwrap(), "");
    }
    let to_float = |value: &mut Value| value.as_f64().into_iter().for_each(|number| *value = number.into());
    is_the_tidy_one(&import(|it| visit(it, &to_float)), "");
    let folder = tempfile::tempdir().unwrap();
    says(Model::load(&write_model(folder.path(), |it| it["accessors"][1]["count"] = json!(3.5))), "accessors[1].count");
}

#[test]
fn what_exporters_get_wrong_changes_nothing() {
    is_the_triangle(&Model::load(&fixture("stride_of_zero.gltf")).unwrap(), "tightly packed");
    for (place, value, words) in [
        ("/asset/version", json!(2), ""),
        ("/asset", json!({ "generator": 7 }), "no version"),
        ("/bufferViews/0/target", json!(0), ""),
        ("/accessors/0/normalized", json!(0), ""),
        ("/accessors/0/min", json!([null, null, null]), ""),
        ("/meshes/0/primitives/0/indices", json!(-1), "`indices` of -1"),
        ("/meshes/0/primitives/0/attributes/COLOR_0", json!(-1), "`COLOR_0` of -1"),
        ("/nodes/0/matrix", json!([]), ""),
        ("/textures/0/sampler", json!(-1), "`sampler` of -1"),
        ("/materials/0/emissiveTexture", json!({ "index": -1 }), "emissiveTexture names no texture"),
        ("/materials/0/emissiveFactor", json!([0, 0, 0, 1]), "emissiveFactor"),
        ("/materials/0/pbrMetallicRoughness/baseColorFactor", json!([1, 1, 1]), "baseColorFactor"),
        ("/materials/0/alphaMode", json!("mask"), ""),
        ("/materials/0/doubleSided", json!(null), ""),
        ("/materials/0/extensions", json!([]), ""),
        ("/skins/0/skeleton", json!(-1), ""),
        ("/cameras", json!([{ "type": "perspective", "perspective": {} }]), "cameras"),
        ("/images/0/uri", json!("The Art/TILES.png"), ""),
    ] {
        is_the_tidy_one(&import(|it| set(it, place, value)), words);
    }
    is_the_tidy_one(&import(|it| it["accessors"][1]["count"] = json!(5)), "the rest are left out");
}

#[test]
fn the_extensions_are_read_though_the_gltf_crate_has_its_own_features_for_them_on() {
    // This compiles only with such a feature on.
    assert!(gltf::json::extensions::material::Material::default().unlit.is_none());
    let model = import(|it| {
        it["materials"][0]["emissiveFactor"] = json!([1, 0.5, 0]);
        it["materials"][0]["extensions"] =
            json!({ "KHR_materials_unlit": {}, "KHR_materials_emissive_strength": { "emissiveStrength": 4 } });
    });
    let material = &model.materials()[0];
    assert_eq!((material.unlit, material.emissive, model.lights()[0].intensity), (true, [4.0, 2.0, 0.0], [5.0; 3]));
    assert_eq!(material.base_colour_texture.unwrap().uv_transform[0][2], 0.5);
}

/// The triangle's document, and its buffer.
fn triangle() -> (Value, Vec<u8>) {
    let mut json: Value = serde_json::from_slice(&std::fs::read(fixture("extras_of_any_type.gltf")).unwrap()).unwrap();
    let uri = json["buffers"][0]["uri"].take();
    (json, base64::prelude::BASE64_STANDARD.decode(uri.as_str().unwrap().split_once(',').unwrap().1).unwrap())
}

fn glb(chunks: &[(&[u8; 4], &[u8])], error_in_length: i32) -> Vec<u8> {
    let chunks = Vec::from_iter(
        chunks.iter().flat_map(|(kind, body)| [&(body.len() as u32).to_le_bytes(), &kind[..], body].concat()),
    );
    [b"glTF\x02\0\0\0", &(chunks.len() as i32 + 12 + error_in_length).to_le_bytes()[..], &chunks].concat()
}

#[test]
fn a_glb_may_have_any_padding_unknown_chunks_and_a_wrong_length_but_not_be_cut_off() {
    let (json, data) = triangle();
    let text = json.to_string() + "\0\0\0";
    let chunks = [(b"JSON", text.as_bytes()), (b"NOTE", b"1234"), (b"BIN\0", &data)];
    let whole = glb(&chunks, 0);
    is_the_triangle(&import_bytes(&whole).unwrap(), "");
    [-12, 8, -(whole.len() as i32)]
        .into_iter()
        .for_each(|error| is_the_triangle(&import_bytes(&glb(&chunks, error)).unwrap(), "its header says"));
    (4..whole.len()).for_each(|cut| says(import_bytes(&whole[..cut]), "cut off"));
}

#[test]
fn text_and_data_may_be_in_any_usual_encoding() {
    let (mut json, data) = triangle();
    let wrapped = base64::prelude::BASE64_STANDARD.encode(&data).replacen("AA", "AA\n", 2).replace('=', "%3D");
    for uri in [
        format!("data:;base64,{wrapped}"),
        String::from_iter(data.iter().map(|it| format!("%{it:02X}"))).replacen('%', "data:,%", 1),
    ] {
        json["buffers"][0]["uri"] = uri.into();
        is_the_triangle(&import_bytes(json.to_string().as_bytes()).unwrap(), "");
    }
    let utf16 = Vec::from_iter(format!("\u{feff}{json}").encode_utf16().flat_map(u16::to_be_bytes));
    is_the_triangle(&import_bytes(&utf16).unwrap(), "");
    let latin1 = Vec::from_iter(json.to_string().replace("note", "caf\u{e9}").chars().map(|it| it as u8));
    is_the_triangle(&import_bytes(&latin1).unwrap(), "not UTF-8 text, at line 1");
}

#[test]
fn a_normal_that_is_not_a_number_takes_a_default_and_a_position_is_refused() {
    let (mut json, data) = triangle();
    let data = [&data[..36], bytemuck::cast_slice(&[0.0, 0.0, 1.0, f32::NAN, 0.0, 0.0, 0.0, 0.0, 1.0])].concat();
    (json["bufferViews"][1]["byteLength"], json["accessors"][1]) = (json!(36), json["accessors"][0].clone());
    json["accessors"][1]["bufferView"] = json!(1);
    let mut with = |attributes| {
        json["meshes"][0]["primitives"][0]["attributes"] = attributes;
        import_bytes(&glb(&[(b"JSON", json.to_string().as_bytes()), (b"BIN\0", &data)], 0))
    };
    let model = with(json!({ "POSITION": 0, "NORMAL": 1 })).unwrap();
    is_the_triangle(&model, "not finite");
    assert_eq!(model.primitives().next().unwrap().normals, [Vec3::Z, Vec3::Y, Vec3::Z]);
    says(with(json!({ "POSITION": 1 })), "must be finite");
}
