use serde_json::{Value, json};
use sim_assets::Model;
use tests::*;

use super::load_changed;
use crate::models::{places, set};

const DRACO: &str = "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression";
const MESHOPT: &str = "/bufferViews/2/extensions/KHR_meshopt_compression";
/// Far less than any of these files asks for.
const CAP_MEBIBYTES: usize = 64;

fn with_image(bytes: &[u8]) -> Result<Model, sim_assets::Error> {
    load_changed("plain", |it| it.json["images"][0]["bufferView"] = json!(it.push_view(bytes)))
}

fn with_draco(stream: &[u8]) -> Result<Model, sim_assets::Error> {
    load_changed("draco", |it| {
        let view = it.push_view(stream);
        set(&mut it.json, &format!("{DRACO}/bufferView"), json!(view));
    })
}

#[test]
fn each_fault_in_an_extension_is_named() {
    for (name, place, value, words) in [
        ("draco", format!("{DRACO}/bufferView"), json!(99), "KHR_draco_mesh_compression: buffer view 99 is out of"),
        ("draco", format!("{DRACO}/bufferView"), json!(0), "not a Draco mesh"),
        ("draco", format!("{DRACO}/attributes/NORMAL"), json!(77), "no attribute 77, for NORMAL"),
        ("draco", format!("{DRACO}/attributes/TEXCOORD_0"), json!(0), "TEXCOORD_0 has 3 components"),
        ("draco", format!("{DRACO}/attributes"), json!({}), "no POSITION"),
        ("meshopt-khr", format!("{MESHOPT}/buffer"), json!(9), "KHR_meshopt_compression: buffer 9 is out of range"),
        ("meshopt-khr", format!("{MESHOPT}/byteStride"), json!(6), "cannot have a stride of 6"),
        ("meshopt-khr", format!("{MESHOPT}/filter"), json!("BLUR"), "unknown variant `BLUR`"),
        ("meshopt-khr", format!("{MESHOPT}/byteLength"), json!(40), "cut off or corrupt"),
        ("meshopt-khr", format!("{MESHOPT}/byteOffset"), json!(1 << 20), "buffer 0 is cut off"),
        ("webp-lossy", "/textures/0/extensions/EXT_texture_webp/source".to_owned(), json!(5), "image 5 is out of"),
    ] {
        says(load_changed(name, |it| set(&mut it.json, &place, value)), words);
    }
}

#[test]
fn a_stream_or_an_image_that_is_cut_off_is_refused() {
    let draco = Glb::fixture("draco");
    let view = draco.json.pointer(DRACO).unwrap()["bufferView"].as_u64().unwrap() as usize;
    let stream = draco.bytes(&draco.json["bufferViews"][view]);
    with_draco(stream).unwrap();
    (0..stream.len() - 4).step_by(13).for_each(|length| says(with_draco(&stream[..length]), "cut off"));
    for glb in ["basis-etc1s", "basis-uastc", "webp-lossy", "webp-lossless"].map(Glb::fixture) {
        let image = glb.image(0);
        with_image(image).unwrap();
        (12..image.len()).rev().step_by(17).for_each(|length| says(with_image(&image[..length]), "cut off"));
    }
}

#[test]
fn no_value_in_any_place_of_an_extension_makes_a_decoder_panic() {
    under_memory_cap(CAP_MEBIBYTES, || {
        let values = [json!(null), json!(0), json!(3), json!(256), json!(u32::MAX), json!(u64::MAX), json!("INDICES")];
        for name in ["draco", "meshopt-khr", "basis-uastc"] {
            let places = places(&Glb::fixture(name).json, String::new());
            let cases = places
                .iter()
                .filter(|it| it.contains("/extensions/"))
                .flat_map(|it| values.iter().map(move |value| (it, value)));
            let load = |(place, value): (&String, &Value)| {
                load_changed(name, |it| *it.json.pointer_mut(place).unwrap() = value.clone()).is_ok()
            };
            let outcomes = Vec::from_iter(cases.map(load));
            assert!(outcomes.contains(&true) && outcomes.contains(&false));
        }
    });
}

fn varint(number: u32) -> [u8; 5] {
    std::array::from_fn(|at| (number >> (7 * at)) as u8 & 0x7F | if at < 4 { 0x80 } else { 0 })
}

#[test]
fn a_small_mesh_cannot_claim_much_memory() {
    under_memory_cap(CAP_MEBIBYTES, || {
        let edgebreaker = |faces, seams| {
            [
                &b"DRACO\x02\x02\x01\x01\0\0\x02"[..],
                &varint(faces / 2),
                &varint(faces),
                &[seams],
                &varint(faces),
                &[0; 64],
            ]
            .concat()
        };
        says(with_draco(&edgebreaker(400_000_000, 0)), "expands too far");
        says(with_draco(&edgebreaker(1_000_000, 255)), "expands too far");
        let points = [&b"DRACO\x02\x02\x01\0\0\0\x01"[..], &varint(2_000_000_000), &[1], &[0; 64]].concat();
        says(with_draco(&points), "expands too far");
        for count in [1 << 28, u64::MAX] {
            let claim = |it: &mut Glb| set(&mut it.json, &format!("{MESHOPT}/count"), json!(count));
            says(load_changed("meshopt-khr", claim), "cannot hold");
        }
    });
}

#[test]
fn a_small_image_cannot_claim_much_memory() {
    under_memory_cap(CAP_MEBIBYTES, || {
        let patched = |name: &str, find: &[u8], skip: usize, bytes: &[u8]| {
            let mut image = Glb::fixture(name).image(0).to_vec();
            let at = image.windows(find.len()).position(|it| it == find).unwrap() + skip;
            image[at..][..bytes.len()].copy_from_slice(bytes);
            with_image(&image)
        };
        let huge = [16_384_u32; 2].map(u32::to_le_bytes).concat();
        says(patched("basis-etc1s", &ktx2::MAGIC, 20, &huge), "expands too far");
        says(patched("basis-uastc", &ktx2::MAGIC, 20, &huge), "expands too far");
        says(patched("webp-lossless", b"VP8L", 9, &[0xFF, 0xFF, 0xFF, 0x1F]), "expands too far");
        says(patched("webp-lossy", b"VP8 ", 14, &[0xFF, 0x3F, 0xFF, 0x3F]), "its frame is [16383, 16383]");
        // The length that a level says it inflates to is not believed.
        patched("basis-uastc", &ktx2::MAGIC, 96, &(1_u64 << 40).to_le_bytes()).unwrap();
    });
}

#[test]
fn naming_a_file_many_times_does_not_let_it_expand_further() {
    // A flat lossless WebP of 4,096 a side: five codes of one symbol each, and so no bits for any texel.
    let stream = [0x2F, 0xFF, 0xCF, 0xFF, 0x13, 0x88, 0x88, 0x08];
    let flat = [&b"RIFF\x14\0\0\0WEBPVP8L\x08\0\0\0"[..], &stream, &[0; 100_000]].concat();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("flat.webp"), flat).unwrap();
    let mut glb = Glb::fixture("plain");
    let list = |item: fn(usize) -> Value| Value::from_iter((0..8).map(item));
    glb.json["images"] = list(|at| json!({ "uri": "./".repeat(at) + "flat.webp" }));
    glb.json["textures"] = list(|at| json!({ "source": at }));
    glb.json["materials"] = list(|at| json!({ "emissiveTexture": { "index": at } }));
    says(Model::load(&glb.write(folder.path())), "image 3 (./././flat.webp): it expands too far");
}
