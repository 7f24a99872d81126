use serde_json::json;
use sim_assets::scene::Scene;
use sim_assets::{Asset, Model, TriangleMesh};
use sim_core::glam::Vec3;
use tests::*;

use super::{load, load_changed};

const TWINS: [&str; 6] =
    ["draco", "draco-sequential", "draco-pipeline", "meshopt-ext", "meshopt-khr", "meshopt-fallback"];

/// The coarsest of the encoders keeps 8 bits of a normal, and 11 of a position within 6 m.
const TOLERANCE: f32 = 0.015;

/// All that is known of each corner of each triangle, in the model's frame.
fn corners(model: &Model) -> Vec<[Vec<f32>; 3]> {
    let (primitives, mut triangles) = (Vec::from_iter(model.primitives()), Vec::new());
    for part in model.parts() {
        let it = &primitives[part.primitive as usize];
        let uv_rows = model.materials()[it.material as usize].base_colour_texture.map(|it| it.uv_transform);
        let corner = |at: u32| {
            let (at, mut numbers) = (at as usize, Vec::new());
            numbers.extend(part.transform.point(it.positions[at]).to_array());
            numbers.extend(part.transform.vector(it.normals[at]).normalize().to_array());
            numbers
                .extend(uv_rows.iter().flatten().map(|[u, v, one]| u * it.uvs[0][at][0] + v * it.uvs[0][at][1] + one));
            numbers.extend(it.colours.get(at).into_iter().flatten());
            numbers.extend(it.morph_positions.get(at).into_iter().flat_map(|&by| part.transform.vector(by).to_array()));
            // Encoders sort a vertex's joints, so each joint's weight is compared.
            let influences = || it.joints.get(at).into_iter().flat_map(|joints| joints.iter().zip(it.weights[at]));
            numbers.extend([0, 1].map(|joint| influences().filter(|it| *it.0 == joint).map(|it| it.1).sum::<f32>()));
            numbers
        };
        triangles.extend(it.triangles.iter().map(|corners| corners.map(corner)));
    }
    triangles
}

/// Triangles may come in any order and start at any corner, but must keep their winding.
#[track_caller]
fn assert_twins(model: &Model, plain: &Model, name: &str) {
    let is_near = |a: &[f32], b: &[f32]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < TOLERANCE);
    let mut unmatched = corners(model);
    for wanted in corners(plain) {
        let is_same =
            |it: &[Vec<f32>; 3]| (0..3).any(|turn| (0..3).all(|at| is_near(&it[(at + turn) % 3], &wanted[at])));
        let found = unmatched.iter().position(is_same).unwrap_or_else(|| panic!("{name} lacks {wanted:?}"));
        unmatched.swap_remove(found);
    }
    assert!(unmatched.is_empty() && model.triangle_count() > 0, "{name} has {} more triangles", unmatched.len());
    let [bounds, wanted] = [model, plain].map(|it| it.bounds().unwrap().map(|it| it.to_array()));
    assert!(is_near(bounds.as_flattened(), wanted.as_flattened()), "{name}: {bounds:?} is not {wanted:?}");
}

#[test]
fn a_compressed_model_has_the_triangles_attributes_and_bounds_of_its_plain_twin() {
    let (plain, folder) = (load("plain"), tempfile::tempdir().unwrap());
    for name in TWINS {
        let (model, cooked) = (load(name), folder.path().join("cooked"));
        assert_twins(&model, &plain, name);
        assert_eq!(model.warnings(), [""; 0], "{name}");
        Asset::Model(model).cook(&cooked, &|_, _| ()).unwrap();
        assert_twins(&Model::load(&cooked).unwrap(), &plain, name);
    }
}

#[test]
fn the_sample_models_in_draco_are_their_plain_twins() {
    let Some(data) = data_folder("gltf-samples/RiggedSimple") else { return };
    for name in ["Box", "RiggedSimple"] {
        let [draco, plain] =
            ["glTF-Draco", "glTF"].map(|it| Model::load(&data.join(format!("gltf-samples/{name}/{it}/{name}.gltf"))));
        assert_twins(&draco.unwrap(), &plain.unwrap(), name);
    }
}

#[test]
fn a_compressed_clip_has_the_keys_of_its_plain_twin() {
    // The last key of each channel, since an encoder may resample what lies between.
    let ends = |model: Model| {
        model.with_rig(|rig| {
            let mut ends = Vec::from_iter(
                rig.clips[0]
                    .channels
                    .iter()
                    .map(|it| it.values[it.values.len() - it.values.len() / it.times.len()..].to_vec()),
            );
            ends.sort_by_key(Vec::len);
            ends.concat()
        })
    };
    let wanted = [0.0, 2.0, 0.75, libm::sinf(0.4), 0.0, 0.0, libm::cosf(0.4)];
    for name in TWINS {
        let ends = ends(load(name));
        assert!(ends.len() == 7 && ends.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 2e-3), "{name}: {ends:?}");
    }
}

#[test]
fn a_compressed_level_is_the_ground_of_a_scene() {
    let plain = TriangleMesh::load(&compressed_fixture("plain.glb")).unwrap();
    for name in TWINS.into_iter().chain(["basis-etc1s", "webp-lossy"]) {
        let level = TriangleMesh::load(&compressed_fixture(&format!("{name}.glb"))).unwrap();
        let is_on_plain = |it: &Vec3| plain.vertices.iter().any(|other| other.distance(*it) < TOLERANCE);
        assert!(level.triangles.len() == plain.triangles.len() && level.vertices.iter().all(is_on_plain), "{name}");

        // The top of the skinned torus is flat here, at 3 + 0.6 sin 60°.
        let text = format!(
            "level = '{name}.glb'\n[[body]]\nname = 'ball'\nshape = {{ sphere = 0.1 }}\nposition = [-0.9, 4, 0.4]"
        );
        let scene = Scene::parse(&text, &compressed_fixture("scene.toml")).unwrap();
        let (mut world, stage) = play(&scene);
        run(&mut world, 90);
        let height = world.physics.body(stage.named(&world, "ball").next().unwrap()).unwrap().position.y;
        assert!((height - 3.62).abs() < 0.02, "{name}: {height}");
    }
}

#[test]
fn a_fallback_buffer_need_not_be_there_and_holds_what_is_decoded() {
    let without_fallback = load_changed("meshopt-fallback", |_| ()).unwrap();
    let only_fallback = load_changed("meshopt-fallback", |it| {
        it.json["buffers"][1]["uri"] = json!(compressed_fixture("meshopt-fallback.fallback.bin"));
        it.json["bufferViews"].as_array_mut().unwrap().iter_mut().for_each(|view| view["extensions"] = json!({}));
    });
    let only_fallback = only_fallback.unwrap();
    assert_twins(&without_fallback, &only_fallback, "meshopt-fallback");
    assert_eq!(without_fallback.bounds(), only_fallback.bounds());
}

#[test]
fn a_draco_stream_decides_its_own_counts() {
    let miscounted = load_changed("draco", |it| {
        let primitive = it.json["meshes"][0]["primitives"][0].clone();
        for accessor in primitive["attributes"].as_object().unwrap().values().chain([&primitive["indices"]]) {
            it.json["accessors"][accessor.as_u64().unwrap() as usize]["count"] = json!(3);
        }
    });
    assert_twins(&miscounted.unwrap(), &load("plain"), "draco");
}
