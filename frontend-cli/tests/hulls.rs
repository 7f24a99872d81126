//! Models as dynamic bodies, through `sim`.

use std::process::Command;

use serde_json::Value;

/// One triangle.
const MODEL: &str = r#"{
    "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
    "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
    "buffers": [{ "byteLength": 9, "uri": "data:application/octet-stream;base64,AAAAAQAAAAEA" }],
    "bufferViews": [{ "buffer": 0, "byteLength": 9 }],
    "accessors": [{ "bufferView": 0, "componentType": 5120, "count": 3, "type": "VEC3" }]
}"#;

#[test]
fn a_model_runs_alike_from_its_source_from_its_cooked_hulls_and_from_a_replay_alone() {
    let folder = tempfile::tempdir().unwrap();
    let sim = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sim"));
        let output = command.args(arguments.split(' ')).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<Value>(&output.stdout).unwrap_or_default()
    };
    std::fs::write(folder.path().join("shard.gltf"), MODEL).unwrap();
    for (scene, model) in [("source.toml", "shard.gltf', max_hulls = 1"), ("cooked.toml", "shard.cooked'")] {
        let text = format!("ticks = 9\n[[body]]\nshape = {{ model = '{model} }}\nspin = [1, 2, 3]");
        std::fs::write(folder.path().join(scene), text).unwrap();
    }
    sim("cook shard.gltf shard.cooked --hulls 1");
    assert_eq!(sim("inspect shard.cooked --json")["hulls"], 1);
    let hash = sim("run source.toml --record run.replay --json")["hash"].take();
    assert!(hash.is_string() && sim("run cooked.toml --json")["hash"] == hash);
    std::fs::remove_file(folder.path().join("shard.gltf")).unwrap();
    assert_eq!(sim("replay run.replay --json")["hash"], hash);
}
