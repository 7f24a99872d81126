//! Levels as glTF files, made of boxes.

use serde_json::json;
use sim_assets::Geometry;
use sim_core::Transform;
use sim_core::glam::{Vec3, vec3};

use crate::command::Folder;

pub type Block = [Vec3; 2];

pub const UPSTAIRS: f32 = 3.0;
/// It has a floor, but no way out.
pub const PIT: Block = [vec3(-6.0, -3.0, -6.0), vec3(-2.0, -0.5, -2.0)];
pub const SEALED: Block = [vec3(-11.0, 0.0, 6.0), vec3(-6.0, 2.8, 11.0)];

pub fn walls([least, most]: Block) -> [Block; 4] {
    [
        [least.with_x(least.x - 0.2), most.with_x(least.x)],
        [least.with_x(most.x), most.with_x(most.x + 0.2)],
        [least.with_z(least.z - 0.2), most.with_z(least.z)],
        [least.with_z(most.z), most.with_z(most.z + 0.2)],
    ]
}

/// Two storeys with a stair between them, a pit and a sealed room, walled and roofed.
pub fn house() -> Vec<Block> {
    let floor = |[x0, z0, x1, z1]: [f32; 4], top: f32| [vec3(x0, top - 0.3, z0), vec3(x1, top, z1)];
    let ground = [[-12., -12., -6., 12.], [-2., -12., 12., 12.], [-6., -12., -2., -6.], [-6., -2., -2., 12.]];
    let mut blocks = Vec::from_iter(ground.map(|it| floor(it, 0.0)));
    blocks.extend([
        floor([3., -12., 12., 12.], UPSTAIRS),
        floor([-12., -12., 12., 12.], 6.3),
        floor([-6., -6., -2., -2.], PIT[0].y),
    ]);
    blocks.extend(
        (1..=15)
            .map(|it| it as f32)
            .map(|step| [vec3(step * 0.3 - 1.8, 0.0, 1.0), vec3(step * 0.3 - 1.5, step * 0.2, 2.6)]),
    );
    blocks.extend([PIT, SEALED, [vec3(-12.0, 0.0, -12.0), vec3(12.0, 6.0, 12.0)]].into_iter().flat_map(walls));
    blocks
}

/// Writes `NAME.gltf`, and returns its path.
pub fn write_level(folder: &Folder, name: &str, blocks: &[Block]) -> String {
    let mut shape = Geometry::default();
    for &[least, most] in blocks {
        let half = (most - least) / 2.0;
        shape.add(&Geometry::cuboid(half.x, half.y, half.z), Transform::at(least + half));
    }
    let mesh = shape.primitive();
    let corners = Vec::from_iter(mesh.triangles.as_flattened().iter().map(|&at| mesh.positions[at as usize]));
    let (bytes, bounds) = (bytemuck::cast_slice::<Vec3, u8>(&corners), [Vec3::min, Vec3::max]);
    let [least, most] = bounds.map(|bound| corners.iter().copied().reduce(bound).unwrap().to_array());
    let file = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": corners.len(), "type": "VEC3", "min": least, "max": most }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": format!("{name}.bin"), "byteLength": bytes.len() }],
    });
    folder.write(&format!("{name}.bin"), bytes);
    folder.write(&format!("{name}.gltf"), file.to_string()).to_str().unwrap().to_owned()
}

pub fn is_over([least, most]: Block, point: Vec3) -> bool {
    (least.x..most.x).contains(&point.x) && (least.z..most.z).contains(&point.z)
}
