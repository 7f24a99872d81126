use render_wgpu::Content;
use sim_assets::model::Material;
use sim_assets::{Geometry, Model};
use sim_core::glam::{DVec3, Vec2, Vec3};
use sim_core::physics::{BodyDef, ClothDef, FabricDef, Shape};
use sim_core::render::{Camera, DrawLimits, Drawable, Font, ImageId, MaterialId, MeshId, RenderQueue, TextStyle};
use sim_core::{Capacities, Settings, Transform};
use tests::{gpu, world_with, write_model};

use super::Outcome;

fn camera() -> Camera {
    Camera::new(640, 360).looking_at(Vec3::Z * 30.0, Vec3::ZERO)
}

#[test]
fn drawing_a_frame() -> Outcome {
    let (capacities, camera, fraction, corner, score) = (Capacities::for_bodies(1), camera(), 1.0, Vec2::ZERO, 7);
    let barrel = Drawable::new(MeshId::new(0), MaterialId::new(0), Vec3::ZERO, 1.0);
    let style = TextStyle::new(Font::new(ImageId::new(0), 8.0, &[]), 16.0);

    const LIMITS: DrawLimits = DrawLimits::new().with_instances(10_000).with_sprites(500);
    let capacities = capacities.with_draw_bytes(LIMITS.bytes());

    let mut world = world_with(capacities, Settings::default());
    let body = world.physics.create(&BodyDef::dynamic(Shape::sphere(1.0)))?;

    world.draw.rewind();
    let mut queue = RenderQueue::new(&world, &LIMITS, &camera, fraction)?;
    queue.body(&barrel, body)?;
    queue.text(&style, corner, format_args!("Score {score}"));
    let frame = queue.finish();

    assert_eq!(frame.instances.len(), 1);
    Ok(())
}

#[test]
fn drawing_a_model() -> Outcome {
    let (Some(gpu), folder) = (gpu(), tempfile::tempdir()?) else { return Ok(()) };
    let (mut content, model) =
        (Content::new(&gpu.device, &gpu.queue), Model::load(&write_model(folder.path(), |_| ()))?);

    let mut parts = content.add_model(&model)?.parts;
    parts.retain(|part| !model.node_name(part.node).contains("Shield"));
    let limits = model.with_rig(|rig| DrawLimits::new().with_models(200, rig, parts.len()));

    let capacities = Capacities::for_bodies(1).with_rigs(1).with_rig_bytes(1 << 14).with_animators(1);
    let mut world = world_with(capacities.with_draw_bytes(limits.bytes()), Settings::default());
    let rig = model.with_rig(|rig| world.animation.add_rig(rig))?;
    let (animator, body) = (world.animation.create(rig)?, world.physics.create(&BodyDef::dynamic(Shape::sphere(1.0)))?);
    let mut queue = RenderQueue::new(&world, &limits, &camera(), 1.0)?;

    queue.animated(&parts, queue.transform_of(body)?, animator)?;

    assert_eq!(queue.finish().instances.len(), 1);
    Ok(())
}

#[test]
fn drawing_a_cloth_far_away() -> Outcome {
    let Some(gpu) = gpu() else { return Ok(()) };
    let (mut content, mut silk) = (Content::new(&gpu.device, &gpu.queue), Material::coloured([0.8, 0.1, 0.1]));
    let (sheet, limits) = (FabricDef::grid([Vec3::ZERO, Vec3::X, Vec3::NEG_Y], [4, 4]), DrawLimits::new());
    let room = limits.with_instances(2).with_joints(16).bytes();
    let mut world = world_with(Capacities::new().and_cloth(&sheet).with_draw_bytes(room), Settings::default());
    let (cut, target) = (world.cloths.add_fabric(&sheet)?, DVec3::splat(1e6));
    let flag = world.cloths.create(&ClothDef::new(cut).at_precise(target))?;

    let fabric = world.cloths.get(flag)?.fabric;
    silk.double_sided = true;
    let look = content.add_shape(&Geometry::of_fabric(&fabric), &silk)?;
    let limits = limits.with_joints(limits.joints + fabric.points.len() as u32);

    let mut queue = RenderQueue::new(&world, &limits.with_instances(2), &camera(), 1.0)?;
    let (eye, signpost) = (target + DVec3::Z * 5.0, look);

    let camera = queue.camera().looking_at((eye - target).as_vec3(), Vec3::ZERO).at_precise(eye);
    queue.set_camera(&camera)?;
    queue.mesh(&signpost, Transform::at(camera.measure(target)));

    queue.cloth(&look, &world.cloths.get(flag)?);

    assert_eq!(queue.finish().instances.len(), 2);
    Ok(())
}
