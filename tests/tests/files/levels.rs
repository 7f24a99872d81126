use std::path::Path;

use serde_json::{Value, json};
use sim_assets::{Error, TriangleMesh};
use sim_core::glam::{Vec3, vec3};
use tests::data_folder;
use tests::says;

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0]];

/// A square, in a file of its own, as one node. Accessor 1 has indices, and accessor 2 is the square in shorts.
fn document() -> Value {
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "buffers": [{ "uri": "the%20data.bin", "byteLength": 92 }],
        "bufferViews": [
            { "buffer": 0, "byteLength": 48 },
            { "buffer": 0, "byteOffset": 48, "byteLength": 12 },
            { "buffer": 0, "byteOffset": 60, "byteLength": 32, "byteStride": 8 },
        ],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR" },
            { "bufferView": 2, "componentType": 5122, "normalized": true, "count": 4, "type": "VEC3" },
        ],
    })
}

fn import(change: impl FnOnce(&mut Value)) -> Result<TriangleMesh, Error> {
    let (folder, mut document) = (tempfile::tempdir().unwrap(), document());
    change(&mut document);
    let shorts = SQUARE.map(|[x, y, z]| [x, y, z, 0.0].map(|value| (value * 32767.0) as i16));
    let data = [bytemuck::bytes_of(&SQUARE), bytemuck::bytes_of(&[0_u16, 2, 1, 1, 2, 3]), bytemuck::bytes_of(&shorts)];
    std::fs::write(folder.path().join("the data.bin"), data.concat()).unwrap();
    std::fs::write(folder.path().join("level.gltf"), document.to_string()).unwrap();
    TriangleMesh::load(&folder.path().join("level.gltf"))
}

#[test]
fn transforms_compose_from_parent_to_child() {
    let mesh = import(|it| {
        it["nodes"] = json!([
            { "children": [1], "translation": [10, 0, 0], "rotation": [0, 0.5_f32.sqrt(), 0, 0.5_f32.sqrt()], "scale": [-2, 1, 1] },
            { "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 3, 0, 0, 5, 0, 1] },
            { "mesh": 0, "name": "in no scene" },
        ]);
    });
    let mesh = mesh.unwrap();
    assert_eq!(mesh.triangles, [[0, 2, 1], [1, 2, 3]]);
    assert!(mesh.vertices[3].abs_diff_eq(vec3(13.0, 5.0, 2.0), 1e-5), "{}", mesh.vertices[3]);
}

#[test]
fn strips_and_fans_are_triangles_and_lines_are_not() {
    let with_mode = |mode: u32| {
        let primitive = json!({ "attributes": { "POSITION": 0 }, "mode": mode });
        import(|it| it["meshes"][0]["primitives"][0] = primitive).unwrap().triangles
    };
    assert_eq!(with_mode(5), [[0, 1, 2], [1, 3, 2]]);
    assert_eq!(with_mode(6), [[1, 2, 0], [2, 3, 0]]);
    assert!(with_mode(1).is_empty());
}

#[test]
fn quantised_sparse_and_instanced_data_is_read() {
    let quantised = import(|it| {
        it["extensionsRequired"] = json!(["KHR_mesh_quantization", "KHR_materials_unlit"]);
        it["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = json!(2);
    });
    assert_eq!(quantised.unwrap().vertices, SQUARE.map(Vec3::from_array));

    let indices = json!({ "bufferView": 1, "byteOffset": 10, "componentType": 5123 });
    let sparse = json!({ "count": 1, "indices": indices, "values": { "bufferView": 0, "byteOffset": 12 } });
    assert_eq!(import(|it| it["accessors"][0]["sparse"] = sparse).unwrap().vertices[3], Vec3::X);

    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let instanced = import(|it| it["nodes"][0]["extensions"] = instancing).unwrap();
    assert_eq!((instanced.triangles.len(), instanced.vertices[15]), (8, vec3(2.0, 0.0, 2.0)));
}

#[test]
fn a_broken_level_is_refused_with_its_cause() {
    for (pointer, value, words) in [
        ("/accessors/0/count", json!(3), "triangle index 3 is out of range"),
        ("/accessors/0/count", json!(5), "reach past the end of buffer view 0"),
        ("/accessors/0/count", json!(4_000_000_000_u64), "beyond the limit"),
        ("/accessors/0/type", json!("VEC2"), "should have 3 components"),
        ("/accessors/0/componentType", json!(1), "accessors[0].componentType"),
        ("/bufferViews/0/byteLength", json!(999), "buffer 0 is cut off"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "accessor 9, which is out of range"),
        ("/nodes/0", json!({ "mesh": 4 }), "nodes[0].mesh"),
        ("/nodes/0", json!({ "children": [0] }), "node 0 is in a cycle"),
        ("/nodes/0", json!({ "mesh": 0, "scale": [1e30, 1, 1] }), "a mesh vertex must be from"),
        ("/asset/version", json!("1.0"), "glTF version 1.0"),
        ("/scenes", json!([]), "no scene"),
    ] {
        says(import(|it| *it.pointer_mut(pointer).unwrap() = value), words);
    }
    says(import(|it| it["extensionsRequired"] = json!(["EXT_other_compression"])), "EXT_other_compression");
}

#[test]
fn the_arena_has_all_its_triangles_and_any_cut_of_it_is_refused() {
    let Some(data) = data_folder("game/level-resoforge-arena") else { return };
    let (path, folder) = (data.join("game/level-resoforge-arena/arena.glb"), tempfile::tempdir().unwrap());
    assert_eq!(TriangleMesh::load(&path).unwrap().triangles.len(), 58_758);
    let (bytes, cut) = (std::fs::read(path).unwrap(), folder.path().join("cut.glb"));
    for length in [4, 11, 19, 5000, bytes.len() - 1] {
        std::fs::write(&cut, &bytes[..length]).unwrap();
        says(TriangleMesh::load(&cut), "cut.glb: the file is cut off");
    }
}

fn models(folder: &Path) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_model = |path: &Path| path.extension().is_some_and(|it| it == "gltf" || it == "glb");
    paths
        .flat_map(|path| if path.is_dir() { models(&path) } else { vec![path] })
        .filter(|path| is_model(path))
        .collect()
}

#[test]
fn every_sample_model_imports() {
    let Some(data) = data_folder("gltf-samples") else { return };
    assert!(models(&data).len() > 50);
    for path in models(&data) {
        assert!(!TriangleMesh::load(&path).unwrap().triangles.is_empty(), "{}", path.display());
    }
}
