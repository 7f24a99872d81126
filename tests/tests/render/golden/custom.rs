//! A game's materials, passes and viewports.

use render_wgpu::{Viewport, Wgsl};

use super::*;

const WATER: &str = include_str!("../../../../frontend-desktop/examples/waves/water.wgsl");
const OUTLINE: &str = include_str!("../../../../frontend-desktop/examples/outline/outline.wgsl");
/// Swells a mesh, and cuts bands out of it.
const BANDS: &str = "
    fn move_vertex(vertex: MeshVertex) -> MeshVertex {
        var moved = vertex;
        moved.position += vertex.normal * 0.15;
        return moved;
    }
    fn set_surface(point: SurfacePoint, pbr: Pbr) -> Pbr {
        var cut = pbr;
        cut.colour.a = fract(point.position.y * 2.5);
        return cut;
    }";

#[test]
fn custom_material() {
    check("custom_material", |studio, on| {
        let mut grid = Geometry::default();
        for (x, z) in (-20..20).flat_map(|x| (-20..10).map(move |z| (x as f32, z as f32))) {
            let [a, b, c, d] =
                [(x, z), (x, z + 1.0), (x + 1.0, z + 1.0), (x + 1.0, z)].map(|(x, z)| vec3(x, 0.0, z) / 4.0);
            [[a, b, c], [a, c, d]].into_iter().for_each(|corners| grid.add_triangle(corners));
        }
        let (sea, shader) = studio.custom_shape(&grid, &painted(|_| ()), WATER);
        shader.set_parameters(&[0.02_f32, 0.2, 0.4, if on { 0.1 } else { 0.0 }]);
        plain(studio, |queue| queue.mesh(&sea, at(0.0, -0.2, 0.0)))
    });
}

#[test]
fn custom_material_with_a_skin_and_its_shadow() {
    check("custom_material_skinned", |studio, on| {
        let ((mut part, animator), floor) = (puppet(&mut studio.world, &mut studio.content), studio.floor());
        let material = painted(|it| (it.alpha_mode, it.double_sided) = (AlphaMode::Mask(0.4), true));
        if on {
            let source = Wgsl::new("bands", BANDS);
            part.drawable.material = studio.content.add_custom_material(&material, &source).unwrap().0;
        }
        run(&mut studio.world, 60);
        (studio.quality.msaa, studio.quality.occlusion_slices) = (true, 1);
        studio.shoot(|queue| {
            queue.sun(SUN.with_shadow_distance(12.0));
            queue.mesh(&floor, at(0.0, -0.9, 0.0));
            queue.animated(&[part], at(-0.3, 0.1, 0.0), animator).unwrap();
        })
    });
}

#[test]
fn screen_pass() {
    check("screen_pass", |studio, on| {
        let (outline, shader) = studio.content.add_screen_pass(&Wgsl::new("outline", OUTLINE)).unwrap();
        shader.set_parameters(&[0.0_f32, 0.0, 0.0, 1.0]);
        plain(studio, |queue| [outline].into_iter().filter(|_| on).for_each(|it| queue.pass(it).unwrap()))
    });
}

#[test]
fn viewports() {
    check("viewports", |studio, on| {
        let (floor, cube) = (studio.floor(), studio.shape(&Geometry::cuboid(0.5, 0.5, 0.5), &painted(|_| ())));
        let split = [(0.0, 0.0, 0.5, 1.0), (0.5, 0.0, 0.5, 1.0), (0.35, 0.05, 0.3, 0.3)];
        let split = split.map(|(left, top, width, height)| Viewport::new(left, top, width, height));
        studio.shoot_viewports(if on { &split } else { &[Viewport::WHOLE] }, |queue, index| {
            let eye = [vec3(1.0, 1.0, 3.0), vec3(-3.0, 2.0, -2.0), vec3(0.0, 4.0, 0.1)][index];
            queue.set_camera(&queue.camera().looking_at(eye, Vec3::ZERO)).unwrap();
            queue.sun(SUN.with_shadow_distance(12.0));
            queue.mesh(&floor, at(0.0, -0.5, 0.0));
            queue.mesh(&cube, Transform::IDENTITY);
        })
    });
}
