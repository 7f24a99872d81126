//! Culling 50,000 spheres, of which about a fifth are in view; and a whole queue of as many instances.
#![expect(clippy::disallowed_types, reason = "the plain version is glam as anyone would use it")]

use divan::{Bencher, black_box};
use sim_core::glam::{Vec3, Vec4, vec3};
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::render::{Camera, DrawLimits, Drawable, Frustum, MaterialId, MeshId, Placements, RenderQueue};
use sim_core::{Capacities, Random, Settings, World};

const COUNT: usize = 50_000;

fn camera() -> Camera {
    Camera::new(1920, 1080).looking_at(Vec3::Y * 10.0, vec3(0.0, 0.0, -50.0))
}

/// Their x, y, z and radius. Neighbours in the list are near each other along z, as they would be in a level.
fn spheres() -> [Vec<f32>; 4] {
    let mut random = Random::new(4);
    let mut column = |least: f32, most: f32| (0..COUNT).map(|_| random.range(least, most)).collect();
    [
        column(-200.0, 200.0),
        column(0.0, 20.0),
        (0..COUNT).map(|at| at as f32 * 0.008 - 200.0).collect(),
        column(0.5, 2.0),
    ]
}

#[divan::bench(args = Simd::available(), sample_count = 500)]
fn evenframe(bencher: Bencher<'_, '_>, simd: Simd) {
    let (frustum, spheres, mut visible) = (Frustum::of(&camera()), spheres(), vec![0; COUNT]);
    bencher
        .counter(COUNT)
        .bench_local(|| frustum.cull(simd, black_box(spheres.each_ref().map(Vec::as_slice)), &mut visible).len());
}

/// With `stops_early` it leaves a sphere at the first plane that it is outside; without, it does not branch.
#[divan::bench(args = [true, false], sample_count = 500)]
fn plain(bencher: Bencher<'_, '_>, stops_early: bool) {
    let (camera, [x, y, z, radius]) = (camera(), spheres());
    let spheres: Vec<_> = (0..COUNT).map(|at| Vec4::new(x[at], y[at], z[at], radius[at])).collect();
    let ([right, up, back, eye], slope) = (camera.transform().columns(), camera.half_extent(1.0));
    let normals =
        [-right - back * slope.x, right - back * slope.x, -up - back * slope.y, up - back * slope.y, -back, back];
    let mut planes = normals.map(|normal| (normal.normalize(), -normal.normalize().dot(eye)));
    (planes[4].1, planes[5].1) = (planes[4].1 - camera.near, planes[5].1 + camera.far);
    let cull = |visible: &mut [u32]| {
        let mut found = 0;
        for (index, sphere) in (0..).zip(black_box(&spheres)) {
            let is_inside = |&(normal, height): &(Vec3, f32)| normal.dot(sphere.truncate()) + height >= -sphere.w;
            visible[found] = index;
            found += usize::from(if stops_early {
                planes.iter().all(is_inside)
            } else {
                planes.iter().fold(true, |all, it| all & is_inside(it))
            });
        }
        found
    };
    let mut visible = vec![0; COUNT];
    assert_eq!(cull(&mut visible), Frustum::of(&camera).cull(Simd::SCALAR, [&x, &y, &z, &radius], &mut visible).len());
    bencher.counter(COUNT).bench_local(|| cull(&mut visible));
}

/// Fills, culls, sorts and batches, with 100 meshes and 10 materials.
#[divan::bench(args = Simd::available())]
fn whole_queue(bencher: Bencher<'_, '_>, simd: Simd) {
    let (limits, [x, y, z, _]) = (DrawLimits::new().with_instances(COUNT as u32), spheres());
    let capacities = Capacities::new().with_draw_bytes(limits.bytes());
    let mut region = HeapRegion::new(&capacities).unwrap();
    let mut world = World::new(&mut region, &capacities, &Settings::default()).unwrap();
    world.set_simd(simd);
    bencher.counter(COUNT).bench_local(|| {
        world.draw.rewind();
        let mut queue = RenderQueue::new(&world, &limits, &camera(), 1.0).unwrap();
        for mesh in 0..100 {
            let placements =
                Placements::at([&x, &y, &z].map(|column| &column[mesh as usize * COUNT / 100..][..COUNT / 100]));
            queue
                .meshes(&Drawable::new(MeshId::new(mesh), MaterialId::new(mesh % 10), Vec3::ZERO, 1.0), &placements)
                .unwrap();
        }
        queue.finish().opaque.len()
    });
}
