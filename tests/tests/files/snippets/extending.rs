use render_wgpu::{Content, Offscreen, Quality, Renderer, Viewport, Wgsl};
use sim_assets::Geometry;
use sim_assets::model::Material;
use sim_core::render::{Camera, DrawLimits, RenderQueue};
use sim_core::{Capacities, Settings};
use tests::{gpu, repository, world_with};

use super::Outcome;

/// The manual's page has one block of WGSL for a material, and then one for a pass.
fn wgsl_of_the_manual(index: usize) -> String {
    let page = std::fs::read_to_string(repository().join("docs/shaders.md")).unwrap();
    page.split("```wgsl").nth(index + 1).and_then(|rest| rest.split("```").next()).unwrap().to_owned()
}

#[test]
fn a_material_a_pass_and_viewports() -> Outcome {
    let Some(gpu) = gpu() else { return Ok(()) };
    let (mut content, limits) = (Content::new(&gpu.device, &gpu.queue), DrawLimits::new());
    let mut world = world_with(Capacities::new().with_draw_bytes(limits.bytes()), Settings::default());
    let mut queue = RenderQueue::new(&world, &limits, &Camera::new(64, 64), 1.0)?;
    let (mesh, text) = (content.add_mesh(&Geometry::sphere(1.0).primitive())?, &wgsl_of_the_manual(0));

    let (material, shader) =
        content.add_custom_material(&Material::coloured([0.2, 0.6, 0.1]), &Wgsl::new("grass", text))?;
    let mut grass = content.drawable(mesh, material)?;
    grass.radius += 0.2;

    shader.set_parameters(&[0.2_f32, 0.0, 0.1, 3.0]);

    assert!(grass.radius > 1.1);
    let text = &wgsl_of_the_manual(1);

    let (greyed, _) = content.add_screen_pass(&Wgsl::new("greyed", text))?;

    queue.pass(greyed)?;

    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Offscreen::FORMAT, Quality::LOW)?;
    let (size, offscreen) = ([8, 4], Offscreen::new(gpu, [8, 4])?);
    let target = offscreen.view();

    let halves = [Viewport::new(0.0, 0.0, 0.5, 1.0), Viewport::new(0.5, 0.0, 0.5, 1.0)];
    renderer.set_viewports(&halves)?;

    for (index, [width, height]) in halves.iter().map(|half| half.size(size)).enumerate() {
        world.draw.rewind();
        let queue = RenderQueue::new(&world, &limits, &Camera::new(width, height), 1.0)?;
        renderer.render_viewport(&content, &queue.finish(), target, index)?;
    }

    assert_ne!(offscreen.read(gpu)?.pixels[7], [0, 0, 0, 255]);
    Ok(())
}
