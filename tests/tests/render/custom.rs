//! A game's materials, passes and viewports, against what the renderer draws without them.

use std::sync::{Arc, Mutex};

use render_wgpu::{CustomPass, Error, PassContext, Quality, Stage, Viewport, Wgsl, wgpu};
use sim_assets::Geometry;
use sim_assets::model::Material;
use sim_core::Transform;
use sim_core::glam::{Quat, Vec2, Vec3, vec3};
use sim_core::render::*;
use tests::*;

use crate::studio::*;

/// It declares names that the renderer's own shaders have too.
const SHIFT: &str = "
    const PI = 3.0;
    struct Parameters { shift: vec3f, roughness: f32 }
    fn place(position: vec3f) -> vec3f { return position + parameters.shift; }
    fn move_vertex(vertex: MeshVertex) -> MeshVertex {
        var moved = vertex;
        moved.position = place(vertex.position);
        return moved;
    }
    fn set_surface(point: SurfacePoint, pbr: Pbr) -> Pbr {
        return Pbr(vec4f(0.1, 0.6, 0.3, 0.5), pbr.normal, 0.25, parameters.roughness, vec3f(0.1, 0.0, 0.0), 1.0);
    }";

fn small(mut quality: Quality) -> Quality {
    quality.shadow_texels = 256;
    quality
}

fn screen(body: &str) -> Wgsl {
    Wgsl::new("pass.wgsl", &format!("fn shade_pixel(pixel: vec2f) -> vec4f {{\n{body}\n}}"))
}

#[test]
fn a_material_that_moves_and_paints_a_mesh_is_lit_and_shadowed_as_a_mesh_that_was_so() {
    let Some(mut studio) = Studio::new() else { return };
    let (shape, mut paint) = (Geometry::sphere(0.5), Material::coloured([0.1, 0.6, 0.3]).with_finish(0.25, 0.4));
    paint.emissive = [0.1, 0.0, 0.0];
    let (floor, plain) = (studio.floor(), studio.shape(&shape, &paint));
    let (mut custom, shader) = studio.custom_shape(&shape, &Material::coloured([1.0; 3]), SHIFT);
    shader.set_parameters(&[0.5_f32, 0.25, 0.0, 0.4]);
    custom.radius += 0.6;
    for quality in [Quality::LOW, Quality::MEDIUM] {
        studio.quality = small(quality);
        let [found, expected] = [(custom, Vec3::ZERO), (plain, vec3(0.5, 0.25, 0.0))].map(|(look, shift)| {
            studio.shoot(|queue| {
                queue.environment(&Environment::default().with_fog(Fog::new(Vec3::ONE, 0.05))).unwrap();
                queue.sun(SUN.with_shadow_distance(12.0));
                queue.light(Light::point(vec3(0.0, 1.0, 1.0), vec3(2.0, 0.0, 2.0), 4.0));
                queue.mesh(&floor, Transform::at(Vec3::NEG_Y * 0.3));
                queue.mesh(&look, Transform::at(shift - Vec3::X * 1.5));
                queue.mesh(&look, Transform::new(shift - Vec3::X * 0.4, Quat::IDENTITY, vec3(-1.0, 1.0, 1.0)));
                queue.mesh(&look.with_blended(true).with_tint([255, 255, 255, 128]), Transform::at(shift + Vec3::X));
            })
        });
        assert!(differing(&found.pixels, &expected.pixels, 3) < 20, "{quality:?}");
    }
}

#[test]
fn a_shaders_error_names_the_users_line() {
    let Some(mut studio) = Studio::new() else { return };
    let mut fault = |text: &str| {
        let added = studio.content.add_custom_material(&Material::coloured([1.0; 3]), &Wgsl::new("mine.wgsl", text));
        added.map(drop)
    };
    for (good, bad, line, words) in [
        ("var moved = vertex;", "var moved = vertex", 7, "expected `;`"),
        ("place(vertex.position)", "plaec(vertex.position)", 7, "plaec"),
        ("parameters.shift", "parameters.shfit", 4, "shfit"),
        ("position + parameters.shift", "position + vec2f(1.0)", 4, ""),
        ("return moved;", "return moved.uv;", 8, ""),
        ("parameters.roughness", "globals.exposure", 11, "globals"),
        ("(point: SurfacePoint, pbr", "(pbr", 10, "must be `fn set_surface(point: SurfacePoint, pbr: Pbr) -> Pbr`"),
        ("1.0);\n    }", "1.0);", 11, ""),
        ("fn set_surface", "fn exp(x: f32) -> f32 { return x; } fn set_surface", 10, "`exp` is a WGSL built-in"),
        ("fn set_surface", "const max = 1.0; fn set_surface", 10, "`max` is a WGSL built-in"),
        ("roughness: f32", "roughness: f32, more: array<vec4f, 64>", 3, "over 1024 bytes"),
        (
            "position + parameters.shift",
            "textureSample(normal_map, normal_sampler, position.xy).xyz",
            4,
            "use `textureSampleLevel`",
        ),
        ("place(vertex.position)", "dpdxFine(vertex.position)", 7, "`dpdxFine` is for pixels"),
        ("return moved;", "if moved.uv.x > 0.0 { discard; } return moved;", 8, "`discard` is for pixels"),
        ("const PI = 3.0;", "@group(0) @binding(40) var mine: sampler;", 2, "cannot bind resources"),
        ("const PI = 3.0;", "override PI: f32;", 2, "nothing sets an `override`"),
        ("roughness: f32", "roughness: f32, on: bool", 3, "cannot be a uniform"),
        ("roughness: f32", "roughness: f32, more: array<f32, 4>", 3, "cannot be a uniform"),
        ("return moved;", "workgroupBarrier(); return moved;", 8, "compute shaders"),
        ("const PI = 3.0;", "enable f16;", 2, "extensions"),
        ("fn set_surface", "fn set_surfcae", 10, "did you mean `set_surface`?"),
        ("fn move_vertex", "fn moveVertex", 5, "did you mean `move_vertex`?"),
    ] {
        let found = fault(&SHIFT.replace(good, bad));
        assert!(matches!(found, Err(Error::Shader { line: Some(at), .. }) if at == line), "{bad}: {found:?}");
        says(found.clone(), &format!("mine.wgsl:{line}: "));
        says(found, words);
    }
    for unused in ["fn wet_surface", "fn set_surface_off", "fn set_surface2"] {
        fault(&SHIFT.replace("fn set_surface", unused)).unwrap();
    }
    let for_pixels = "fn grain(uv: vec2f) -> f32 { let group = dpdx(uv.x); return group; } fn set_surface";
    fault(&SHIFT.replace("fn set_surface", for_pixels).replace("parameters.roughness", "grain(point.uv)")).unwrap();
    says(fault("// fn move_vertex\n/* /* */ fn set_surface */"), "mine.wgsl: it must define `fn move_vertex(");
    says(Wgsl::load("absent.wgsl".as_ref()), "absent.wgsl: cannot read the shader");
}

#[test]
fn a_new_source_takes_effect_and_a_bad_one_leaves_the_old_in_place() {
    let Some(mut studio) = Studio::new() else { return };
    let glow = |light: &str| {
        format!(
            "fn set_surface(at: SurfacePoint, it: Pbr) -> Pbr {{ var lit = it; lit.emissive = {light}; return lit; }}"
        )
    };
    let (ball, material) = studio.custom_shape(&Geometry::sphere(1.0), &Material::coloured([1.0; 3]), &glow("vec3f()"));
    let (id, pass) = studio.content.add_screen_pass(&screen("return scene_colour(pixel);")).unwrap();
    let mut middle = || {
        let picture = studio.shoot(|queue| {
            queue.environment(&DARKROOM).and_then(|()| queue.pass(id)).unwrap();
            queue.mesh(&ball, Transform::IDENTITY);
        });
        pixel(&picture, 80, 60)
    };
    assert_eq!(middle(), [0, 0, 0, 255]);
    material.replace(&Wgsl::new("glow", &glow("vec3f(1.0, 0.0, 0.0)"))).unwrap();
    assert_eq!(middle(), [255, 0, 0, 255]);
    pass.replace(&screen("return scene_colour(pixel).bgra;")).unwrap();
    says(material.replace(&Wgsl::new("glow", &glow("true"))), "glow:1: ");
    says(pass.replace(&screen("return scene_colour();")), "pass.wgsl:2: ");
    assert_eq!(middle(), [0, 0, 255, 255]);
}

#[test]
fn screen_passes_read_the_true_depth_place_and_time_and_each_others_colour() {
    let Some(mut studio) = Studio::new() else { return };
    let wall = studio.shape(&Geometry::cuboid(9.0, 9.0, 1.0), &Material::coloured([1.0; 3]));
    let measure = "return vec4f(scene_depth(pixel) / 10.0, scene_position(pixel).x / 10.0, seconds(), 1.0);";
    let passes = [measure, "return vec4f(scene_colour(pixel).rgb / 2.0, 1.0);"]
        .map(|body| studio.content.add_screen_pass(&screen(body)).unwrap().0);
    run(&mut studio.world, 30);
    for (quality, projection) in
        [(Quality::LOW, Projection::Orthographic { height: 3.0 }), (Quality::MEDIUM, Camera::new(1, 1).projection)]
    {
        studio.camera = Camera::new(33, 33).at(vec3(2.0, 0.0, 7.0)).with_projection(projection);
        studio.quality = small(quality);
        let picture = studio.shoot(|queue| {
            queue.environment(&DARKROOM).unwrap();
            queue.mesh(&wall, Transform::IDENTITY);
            passes.iter().for_each(|&pass| queue.pass(pass).unwrap());
        });
        assert!(apart(pixel(&picture, 16, 16), [srgb(0.3), srgb(0.1), srgb(0.25), 255]) <= 1, "{quality:?}");
    }
}

/// Clears its target to a quarter of white, and notes the depth's samples.
#[derive(Default)]
struct Wash(Mutex<Vec<Option<u32>>>);

impl CustomPass for Wash {
    fn record(&self, PassContext { encoder, target: view, scene, .. }: PassContext<'_>) {
        self.0.lock().unwrap().push(scene.map(|scene| scene.depth.texture().sample_count()));
        let load = wgpu::LoadOp::Clear(wgpu::Color { r: 0.25, g: 0.25, b: 0.25, a: 1.0 });
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let colour = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(colour)], ..<_>::default() });
    }
}

#[test]
fn a_custom_pass_runs_when_asked_under_the_tone_mapping_or_over_the_sprites() {
    let (Some(mut studio), wash) = (Studio::new(), Arc::new(Wash::default())) else { return };
    let [scene, overlay] =
        [Stage::Scene, Stage::Overlay].map(|it| studio.content.add_custom_pass(it, wash.clone()).ok());
    let (red, light) = ([255, 0, 0, 255], [srgb(0.25), srgb(0.25), srgb(0.25), 255]);
    for (pass, expected) in [(None, [red, [0, 0, 0, 255]]), (scene, [red, light]), (overlay, [[64, 64, 64, 255]; 2])] {
        let picture = studio.shoot(|queue| {
            queue.environment(&DARKROOM.with_background([0, 0, 0, 255])).unwrap();
            queue.sprite(Sprite::panel(Vec2::ZERO, Vec2::ONE, red));
            pass.iter().for_each(|&pass| queue.pass(pass).unwrap());
            says(queue.pass(PassId::new(64)), "the number of a pass");
        });
        assert_eq!(differing(&picture.pixels[..2], &expected, 1), 0, "{pass:?}");
    }
    assert_eq!(*wash.0.lock().unwrap(), [Some(1), None]);
}

#[test]
fn each_viewport_holds_the_picture_that_its_camera_draws_alone_and_the_rest_is_black() {
    let Some(mut studio) = Studio::new() else { return };
    let (floor, ball) = (studio.floor(), studio.shape(&Geometry::sphere(0.5), &Material::coloured([0.8, 0.2, 0.1])));
    let fill = |queue: &mut RenderQueue<'_>, index: usize| {
        queue.sprite(Sprite::panel(Vec2::splat(3.0), Vec2::splat(9.0), [0, 255, 0, 200]));
        if index == 2 {
            return queue.environment(&DARKROOM.with_background([20, 40, 90, 255])).unwrap();
        }
        queue.set_camera(&queue.camera().looking_at(vec3(index as f32 * 3.0 - 1.0, 1.5, 2.0), Vec3::ZERO)).unwrap();
        queue.sun(SUN.with_shadow_distance(12.0));
        queue.light(Light::point(Vec3::ONE, Vec3::splat(9.0), 3.0));
        queue.mesh(&floor, Transform::at(Vec3::NEG_Y * 0.5));
        queue.mesh(&ball, Transform::IDENTITY);
    };
    let viewports =
        [Viewport::new(0.0, 0.0, 0.37, 1.0), Viewport::new(0.37, 0.5, 2.0, 0.5), Viewport::new(0.5, 0.1, 0.3, 0.3)];
    studio.quality = small(Quality::MEDIUM);
    let split = studio.shoot_viewports(&viewports, fill);
    let mut expected = vec![[0, 0, 0, 255]; split.pixels.len()];
    for (index, viewport) in viewports.iter().enumerate() {
        let ([left, top], [width, height]) = (viewport.corner(split.size), viewport.size(split.size));
        studio.camera = Camera::new(width, height);
        for (y, row) in (top..).zip(studio.shoot(|queue| fill(queue, index)).pixels.chunks(width as usize)) {
            expected[(y * split.size[0] + left) as usize..][..row.len()].copy_from_slice(row);
        }
    }
    assert_eq!(differing(&split.pixels, &expected, 1), 0);
}
