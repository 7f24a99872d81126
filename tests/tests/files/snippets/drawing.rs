use render_wgpu::Content;
use sim_assets::Model;
use sim_core::glam::{Vec2, Vec3};
use sim_core::physics::{BodyDef, Shape};
use sim_core::render::{Camera, DrawLimits, Drawable, Font, ImageId, MaterialId, MeshId, RenderQueue, TextStyle};
use sim_core::{Capacities, Settings};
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
