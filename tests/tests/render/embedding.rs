//! The renderer on a device and a target that are someone else's, and what it refuses.

use render_wgpu::wgpu::{self, TextureFormat};
use render_wgpu::{Content, Filter, Gpu, Offscreen, Quality, Renderer};
use sim_assets::model::{Material, Primitive, TextureId, TextureUse};
use sim_assets::{FontAtlas, Geometry, Texture};
use sim_core::Transform;
use sim_core::glam::{Vec2, Vec3, vec3};
use sim_core::render::{DrawLimits, Drawable, ImageId, Light, MaterialId, MeshId, RenderQueue, Sprite};
use tests::*;

use crate::studio::*;

fn scene(queue: &mut RenderQueue<'_>, ball: &Drawable) {
    queue.sun(SUN);
    queue.mesh(ball, Transform::IDENTITY);
    queue.light(Light::point(Vec3::Z * 2.0, Vec3::ONE, 5.0));
    queue.sprite(Sprite::panel(Vec2::ZERO, Vec2::splat(20.0), [200, 100, 50, 255]));
}

#[test]
fn a_plain_device_of_ones_own_gives_the_same_picture_in_each_format_and_as_presets_switch() {
    let Some(mut studio) = Studio::new() else { return };
    let (mut own, shape, paint) = (studio.gpu.clone(), Geometry::sphere(1.0), Material::coloured([0.2, 0.4, 0.8]));
    let adapter = pollster::block_on(Gpu::instance().request_adapter(&Default::default())).unwrap();
    // Its errors are wgpu's own panics.
    (own.device, own.queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let mut content = Content::new(&own.device, &own.queue);
    let balls = [studio.shape(&shape, &paint), content.add_shape(&shape, &paint).unwrap()];

    for (format, presets) in [
        (TextureFormat::Bgra8UnormSrgb, &[Quality::HIGH, Quality::LOW, Quality::MEDIUM][..]),
        (TextureFormat::Bgra8Unorm, &[Quality::LOW]),
    ] {
        let mut renderer = Renderer::new(&own.device, &own.queue, format, Quality::LOW).unwrap();
        renderer.reserve(&LIMITS, studio.world.capacities()).unwrap();
        let target = Offscreen::with_format(&own, studio.camera.size.into(), format).unwrap();
        for &preset in presets {
            studio.quality = preset;
            let expected = studio.shoot(|queue| scene(queue, &balls[0]));
            studio.world.draw.rewind();
            let mut queue = RenderQueue::new(&studio.world, &LIMITS, &studio.camera, 1.0).unwrap();
            scene(&mut queue, &balls[1]);
            renderer.set_quality(preset).unwrap();
            renderer.render(&content, &queue.finish(), target.view()).unwrap();
            assert_eq!(differing(&target.read(&own).unwrap().pixels, &expected.pixels, 1), 0, "{format:?} {preset:?}");
            let dot = renderer.dot();
            assert_eq!(
                [dot.contains("bloom"), dot.contains("occlusion"), dot.contains("4x\"")],
                [preset != Quality::LOW; 3]
            );
            // The noisy occlusion is done with before the scene needs a texture.
            let texture_of = |name: &str| dot.split(&format!("\"{name}\\n")).nth(1).and_then(|it| it.split(':').next());
            assert!(preset == Quality::LOW || texture_of("noisy occlusion").unwrap() == texture_of("scene").unwrap());
        }
    }
}

#[test]
fn draw_calls_follow_meshes_and_materials_and_not_instances() {
    let Some(mut studio) = Studio::new() else { return };
    let looks: Vec<_> =
        (1..=6).map(|at| studio.shape(&Geometry::cuboid(0.01, 0.01 * at as f32, 0.01), &Material::default())).collect();
    studio.quality.shadow_cascades = 1;
    let mut calls = |kinds: usize, instances: usize| {
        studio.shoot(|queue| {
            queue.sun(SUN);
            (0..instances)
                .for_each(|at| queue.mesh(&looks[at % kinds], Transform::at(vec3(at as f32 / 3000.0, 0.0, 0.0))));
        });
        studio.report.draw_calls
    };
    // Each kind is drawn into the shadows and the scene; then come the sky and the tone mapping.
    assert_eq!([calls(2, 2), calls(2, 3000), calls(6, 6), calls(6, 3000)], [6, 6, 14, 14]);
}

#[test]
fn a_transparent_background_stays_transparent() {
    let Some(mut studio) = Studio::new() else { return };
    let ball = studio.shape(&Geometry::sphere(1.0), &Material::default());
    let mut corners = |background| {
        let picture = studio.shoot(|queue| {
            queue.environment(&sim_core::render::Environment::default().with_background(background)).unwrap();
            queue.mesh(&ball, Transform::IDENTITY);
        });
        (pixel(&picture, 0, 0), pixel(&picture, 80, 60)[3])
    };
    assert_eq!([corners([0; 4]), corners([10, 130, 250, 255])], [([0; 4], 255), ([10, 130, 250, 255], 255)]);
}

#[test]
fn what_cannot_be_drawn_is_refused_with_its_cause() {
    let Some(mut studio) = Studio::new() else { return };
    let (gpu, mut quality) = (studio.gpu, Quality::LOW);
    let ball = studio.shape(&Geometry::sphere(1.0), &Material::default());
    says(Renderer::new(&gpu.device, &gpu.queue, TextureFormat::Depth32Float, quality), "format");
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Offscreen::FORMAT, quality).unwrap();
    quality.shadow_cascades = 5;
    says(renderer.set_quality(quality), "shadow_cascades is 5");
    says(renderer.resize([0, 10]), "a side of the picture is 0");
    says(Offscreen::new(gpu, [1 << 20, 1]), "1048576");
    says(renderer.reserve(&DrawLimits::new().with_joints(u32::MAX), studio.world.capacities()), "joints");
    renderer.reserve(&DrawLimits::new().with_instances(1).with_sprites(1), studio.world.capacities()).unwrap();

    let mut render = |size, format: wgpu::TextureFormat, fill: &dyn Fn(&mut RenderQueue<'_>)| {
        studio.world.draw.rewind();
        let mut queue = RenderQueue::new(&studio.world, &LIMITS, &studio.camera, 1.0).unwrap();
        fill(&mut queue);
        renderer.render(&studio.content, &queue.finish(), Offscreen::with_format(gpu, size, format).unwrap().view())
    };
    let (size, format) = ([160, 120], Offscreen::FORMAT);
    says(render([10, 10], format, &|_| ()), "its size is not the camera's");
    says(render(size, TextureFormat::Bgra8Unorm, &|_| ()), "its format is not");
    says(
        render(size, format, &|it| (0..2).for_each(|_| it.mesh(&ball, Transform::IDENTITY))),
        "2 instances, and the renderer has room for 1",
    );
    says(
        render(size, format, &|it| {
            it.mesh(&Drawable::new(MeshId::new(7), MaterialId::new(0), Vec3::ZERO, 1.0), Transform::IDENTITY)
        }),
        "no mesh 7",
    );
    says(
        render(size, format, &|it| {
            it.mesh(&Drawable::new(MeshId::new(0), MaterialId::new(3), Vec3::ZERO, 1.0), Transform::IDENTITY)
        }),
        "no material 3",
    );
    says(
        render(size, format, &|it| it.sprite(Sprite::new(ImageId::new(4), [0.0, 0.0, 9.0, 9.0], Vec2::ZERO))),
        "no image 4",
    );
    render(size, format, &|it| it.mesh(&ball, Transform::IDENTITY)).unwrap();

    let mut broken = Primitive::default();
    broken.triangles = &[[0, 1, 2]];
    says(studio.content.add_mesh(&broken), "triangle index 2 is out of range");
    says(
        studio.content.add_material(&Material::default().with_texture(TextureUse::new(TextureId::new(9)))),
        "no texture 9",
    );
    says(FontAtlas::new(b"not a font", ""), "not a TrueType");
    studio.content.add_image(&Texture::from_fn([1, 1], true, |_, _| [0; 4]), Filter::Sharp).unwrap();
    let nothing = studio.shape(&Geometry::default(), &Material::default());
    studio.shoot(|queue| queue.mesh(&nothing, Transform::IDENTITY));
}

#[test]
fn a_fault_that_wgpu_reports_is_an_error_and_no_panic() {
    let Some(gpu) = gpu().map(|_| Gpu::headless().unwrap()) else { return };
    gpu.check().unwrap();
    _ = gpu.device.create_sampler(&wgpu::SamplerDescriptor { lod_min_clamp: -1.0, ..Default::default() });
    says(gpu.check(), "the graphics device failed");
}

#[test]
fn a_device_with_too_low_a_limit_is_refused_by_that_limits_name() {
    let Some(gpu) = gpu() else { return };
    let renderer_on = |required_limits| {
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let adapter = pollster::block_on(Gpu::instance().request_adapter(&Default::default())).unwrap();
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Renderer::new(&device, &queue, Offscreen::FORMAT, Quality::LOW).map(drop)
    };
    let usual = || gpu.device.limits().or_worse_values_from(&wgpu::Limits::defaults());
    says(renderer_on(wgpu::Limits::downlevel_defaults()), "max_storage_buffers");
    says(renderer_on(wgpu::Limits::downlevel_webgl2_defaults()), "max_storage_buffers");
    says(renderer_on(wgpu::Limits { max_sampled_textures_per_shader_stage: 4, ..usual() }), "max_sampled_textures");
    says(renderer_on(wgpu::Limits { max_bind_groups: 2, ..usual() }), "max_bind_groups");
    renderer_on(wgpu::Limits { max_texture_dimension_3d: 1, ..usual() }).unwrap();
}
