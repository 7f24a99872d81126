//! A small model, map and sound of our own that use most of what the importers read.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// Writes `the art/tiles.png`: 30 × 18 texels that go from black to red along x and to green along y.
fn write_image(folder: &Path) {
    std::fs::create_dir_all(folder.join("the art")).unwrap();
    let image = image::RgbaImage::from_fn(30, 18, |x, y| [x as u8 * 8, y as u8 * 14, 0, 255].into());
    image.save(folder.join("the art/tiles.png")).unwrap();
}

/// Writes `model.gltf`, after `change`: a square that is skinned, morphed, textured and mirrored, with a light and a
/// clip.
pub fn write_model(folder: &Path, change: impl FnOnce(&mut Value)) -> PathBuf {
    let (mut data, mut accessors) = (Vec::<f32>::new(), Vec::new());
    let streams: [(&str, &[f32]); 6] = [
        ("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0]),
        ("VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0]),
        ("VEC4", &[0.0, 1.0, 0.0, 0.0].repeat(4)),
        ("VEC4", &[1.0, 3.0, 0.0, 0.0].repeat(4)),
        ("SCALAR", &[0.0, 2.0]),
        ("VEC3", &[0.0, 0.0, 0.0, 0.0, 4.0, 0.0]),
    ];
    for (kind, values) in streams {
        let count = values.len() / kind[3..].parse().unwrap_or(1);
        accessors.push(json!({
            "bufferView": 0, "byteOffset": data.len() * 4, "componentType": 5126, "count": count, "type": kind,
        }));
        data.extend(values);
    }
    let transform =
        json!({ "KHR_texture_transform": { "offset": [0.5, 0], "rotation": 1.570_796_4, "scale": [2, 3] } });
    let mut document = json!({
        "asset": { "version": "2.0" },
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "spot", "intensity": 5, "spot": {} }] } },
        "scenes": [{ "nodes": [2] }],
        "nodes": [
            { "name": "square", "mesh": 0, "skin": 0 },
            { "name": "lamp", "translation": [0, 0, 3], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
            { "name": "root", "children": [0, 1], "matrix": [-2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1] },
        ],
        "skins": [{ "joints": [1, 2] }],
        "meshes": [{ "weights": [0.5], "primitives": [{
            "mode": 5, "material": 0, "targets": [{ "POSITION": 0 }],
            "attributes": { "POSITION": 0, "TEXCOORD_0": 1, "JOINTS_0": 2, "WEIGHTS_0": 3 },
        }] }],
        "materials": [{
            "alphaMode": "MASK", "normalTexture": { "index": 0 },
            "pbrMetallicRoughness": { "baseColorTexture": { "index": 0, "extensions": transform } },
        }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "the%20art\\tiles.png" }],
        "animations": [{
            "samplers": [{ "input": 4, "output": 5 }, { "input": 4, "output": 4 }],
            "channels": [
                { "sampler": 0, "target": { "node": 1, "path": "translation" } },
                { "sampler": 1, "target": { "node": 0, "path": "weights" } },
            ],
        }],
        "buffers": [{ "uri": "100%.bin", "byteLength": data.len() * 4 }],
        "bufferViews": [{ "buffer": 0, "byteLength": data.len() * 4 }],
        "accessors": accessors,
    });
    change(&mut document);
    write_image(folder);
    std::fs::write(folder.join("100%.bin"), sim_core::bytemuck::cast_slice(&data)).unwrap();
    write(folder, "model.gltf", document.to_string())
}

/// Writes `map.tmx`, with each text of `changes` replaced by the one beside it.
pub fn write_map(folder: &Path, changes: &[[&str; 2]]) -> PathBuf {
    let tileset = r#"<tileset tilewidth="8" tileheight="8" margin="1" spacing="1"><image source="tiles.png"/>
        <tile id="1" class="wall"><properties><property name="solid" type="bool" value="true"/></properties></tile>
        <tile id="2"><objectgroup><object y="6" width="8" height="2"/></objectgroup></tile>
        <tile id="3"><animation><frame tileid="4" duration="100"/><frame tileid="5" duration="50"/></animation></tile>
    </tileset>"#;
    let map = r#"<map orientation="orthogonal" width="3" height="2" tilewidth="8" tileheight="8">
        <tileset firstgid="1" source="the art\set.tsx"/>
        <group name="all" offsetx="2" opacity="0.5">
            <layer name="ground" width="3" height="2" offsetx="1"><data encoding="csv">1,2,0,2147483651,4,0</data></layer>
            <objectgroup name="things">
                <object id="1" name="route" x="4" y="9"><polyline points="0,0 3,4"/></object>
                <object id="2" template="the%20art/chest.tx" x="8" y="8"><properties><property name="gold" value="7"/></properties></object>
            </objectgroup>
        </group>
    </map>"#;
    let template = r#"<template><tileset firstgid="5" source="set.tsx"/><object gid="6" name="chest">
        <properties><property name="gold" value="1"/><property name="lock" type="class">
            <properties><property name="keys" type="list"><item value="iron"/></property></properties>
        </property></properties>
    </object></template>"#;
    write_image(folder);
    write(folder, "the art/set.tsx", tileset);
    write(folder, "the art/chest.tx", template);
    let change = |text: String, [from, to]: &[&str; 2]| {
        if text.contains(from) { text.replace(from, to) } else { panic!("no `{from}`") }
    };
    write(folder, "map.tmx", changes.iter().fold(map.to_owned(), change))
}

/// Writes `sound.wav` at 22,050 Hz. `format` is 1 for integers and 3 for floats.
pub fn write_wav(folder: &Path, [format, channels, bits]: [u16; 3], samples: &[u8]) -> PathBuf {
    let (frame, size) = (channels * bits / 8, samples.len() as u32);
    let words = |words: &[u32]| words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let pair = |low: u16, high: u16| u32::from(low) | u32::from(high) << 16;
    let description = words(&[16, pair(format, channels), 22_050, 22_050 * u32::from(frame), pair(frame, bits)]);
    write(
        folder,
        "sound.wav",
        [b"RIFF", &words(&[36 + size])[..], b"WAVEfmt ", &description, b"data", &words(&[size]), samples].concat(),
    )
}

fn write(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    std::fs::write(folder.join(name), contents).unwrap();
    folder.join(name)
}
