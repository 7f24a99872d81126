use std::path::Path;

use serde_json::{Value, json};
use sim_assets::{Model, Texture};
use tests::{Glb, compressed_fixture, under_memory_cap};

use crate::fuzz_cases;

/// For each model, and for each format of image.
const CASES: u64 = 1500;
/// Twice what the smallest file may expand to, with mipmaps, and room for the test itself.
const CAP_MEBIBYTES: usize = 640;

/// Moves the model's compressed streams to a buffer of their own, and damages only that.
fn fuzz_meshes(name: &str) {
    let (mut glb, folder, mut streams) = (Glb::fixture(name), tempfile::tempdir().unwrap(), Vec::<u8>::new());
    let (whole, list) = (glb.clone(), |value: &Value| value.as_array().unwrap().clone());
    let primitives = list(&glb.json["meshes"]).into_iter().flat_map(|mesh| list(&mesh["primitives"]));
    let draco =
        Vec::from_iter(primitives.map(|it| it["extensions"]["KHR_draco_mesh_compression"]["bufferView"].clone()));
    let buffer = list(&glb.json["buffers"]).len();
    for (index, view) in glb.json["bufferViews"].as_array_mut().unwrap().iter_mut().enumerate() {
        let stream = match view.get_mut("extensions") {
            Some(meshopt) => meshopt.as_object_mut().unwrap().values_mut().next().unwrap(),
            None if draco.contains(&json!(index)) => view,
            None => continue,
        };
        let bytes = whole.bytes(stream);
        (stream["buffer"], stream["byteOffset"]) = (json!(buffer), json!(streams.len()));
        streams.extend(bytes);
    }
    glb.json["buffers"].as_array_mut().unwrap().push(json!({ "uri": "streams.bin" }));
    // Images and tangents would take most of the time.
    glb.json["materials"] = json!([{}]);
    let model = glb.write(folder.path());
    let read = |case: &Path| {
        std::fs::copy(case, folder.path().join("streams.bin")).unwrap();
        Model::load(&model).map(|it| it.collision()).is_ok()
    };
    fuzz_cases(CASES, &[streams], |_| (), read);
}

#[test]
fn draco_meshes() {
    under_memory_cap(CAP_MEBIBYTES, || ["draco", "draco-pipeline"].into_iter().for_each(fuzz_meshes));
}

#[test]
fn meshopt_meshes() {
    under_memory_cap(CAP_MEBIBYTES, || ["meshopt-ext", "meshopt-khr"].into_iter().for_each(fuzz_meshes));
}

fn fuzz_images(models: [&str; 2], files: &[&str]) {
    let embedded = models.map(Glb::fixture).into_iter().flat_map(|glb| [0, 1].map(|it| glb.image(it).to_vec()));
    let seeds = Vec::from_iter(embedded.chain(files.iter().map(|it| std::fs::read(compressed_fixture(it)).unwrap())));
    fuzz_cases(CASES, &seeds, |_| (), |case| Texture::load(case, true).is_ok());
}

#[test]
fn basis_images() {
    under_memory_cap(CAP_MEBIBYTES, || {
        fuzz_images(["basis-etc1s", "basis-uastc"], &["odd-etc1s.ktx2", "odd-uastc.ktx2", "two-channels.ktx2"]);
    });
}

#[test]
fn webp_images() {
    under_memory_cap(CAP_MEBIBYTES, || fuzz_images(["webp-lossy", "webp-lossless"], &[]));
}
