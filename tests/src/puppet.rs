//! A skinned, morphed and animated figure of our own: an upright capsule that bends in the middle and swells.

use render_wgpu::Content;
use sim_assets::Geometry;
use sim_assets::model::Material;
use sim_core::animation::{AnimatorId, Channel, ClipDef, ClipId, NodeDef, Play, Property, RigDef, SkinJoint};
use sim_core::glam::Vec3;
use sim_core::render::ModelPart;
use sim_core::{Transform, World};

/// The capacities' `rig_bytes` that it needs.
pub const PUPPET_BYTES: u32 = 1 << 14;

/// Its clip lasts two seconds, and is at its furthest after one.
pub fn puppet(world: &mut World<'_>, content: &mut Content) -> (ModelPart, AnimatorId) {
    let mut body = Geometry::default();
    for ring in -3..=3 {
        body.add(&Geometry::capsule(0.22, 0.05), Transform::at(Vec3::Y * ring as f32 * 0.26));
    }
    let mut mesh = body.primitive();
    let upper = |position: &Vec3| (position.y + 0.5).clamp(0.0, 1.0);
    let weights: Vec<_> = mesh.positions.iter().map(|it| [1.0 - upper(it), upper(it), 0.0, 0.0]).collect();
    let swelling: Vec<_> = mesh.positions.iter().map(|it| it.with_y(0.0) * (1.0 - upper(it)) * 1.5).collect();
    let joints = vec![[0, 1, 0, 0]; weights.len()];
    (mesh.joints, mesh.weights, mesh.morph_positions) = (&joints, &weights, &swelling);
    let (mesh, material) = (content.add_mesh(&mesh), content.add_material(&Material::coloured([0.8, 0.3, 0.1])));
    let look = content.drawable(mesh.unwrap(), material.unwrap()).unwrap();

    let (times, turns) = ([0.0, 1.0, 2.0], [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -0.6, 0.8], [0.0, 0.0, 0.0, 1.0]]);
    let channels = [
        Channel::new(Property::Rotation, 1, &times, turns.as_flattened()),
        Channel::new(Property::MorphWeights, 0, &times, &[0.0, 1.0, 0.0]),
    ];
    let (nodes, clips) =
        ([NodeDef::new("hips"), NodeDef::new("chest").with_parent(0)], [ClipDef::new("bow", &channels)]);
    let joints = [0, 1].map(|node| SkinJoint::new(node, Transform::IDENTITY));
    let rig = world.animation.add_rig(&RigDef::new(&nodes, &clips).with_joints(&joints).with_morph_weights(&[0.0]));
    let animator = world.animation.create(rig.unwrap()).unwrap();
    world.animation.play(animator, &Play::looped(ClipId::new(0)), 0.0).unwrap();
    (ModelPart::new(look, 0).with_joints(0..2).with_morph_weights(0..1), animator)
}
