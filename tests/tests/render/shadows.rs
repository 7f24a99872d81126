//! No acne, gaps or shimmer.

use render_wgpu::Quality;
use sim_assets::Geometry;
use sim_assets::model::Material;
use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::render::{Camera, Drawable, Sun};
use sim_core::{Random, Transform};
use tests::*;

use crate::studio::*;

/// The shadows of any preset, without its other effects.
fn any_shadows(random: &mut Random) -> Quality {
    let (mut quality, preset) = (Quality::LOW, Quality::PRESETS[random.below(3) as usize].1);
    (quality.shadow_cascades, quality.shadow_texels) = (preset.shadow_cascades, preset.shadow_texels);
    quality
}

fn sunlit(studio: &mut Studio, sun: Sun, things: &[(Drawable, Transform)]) -> render_wgpu::Picture {
    studio.shoot(|queue| {
        queue.environment(&DARKROOM).unwrap();
        queue.sun(sun);
        things.iter().for_each(|(look, transform)| queue.mesh(look, *transform));
    })
}

#[test]
fn a_convex_shape_never_shades_itself() {
    samples(24, |random| {
        let Some(mut studio) = Studio::new() else { return };
        let (origin, paint) = (Vec3::X * [0.0, 2000.0][random.below(2) as usize], Material::coloured([0.8; 3]));
        let shape = [Geometry::cuboid(500.0, 1.0, 500.0), Geometry::cuboid(1.0, 1.0, 1.0), Geometry::sphere(1.5)]
            [random.below(3) as usize]
            .clone();
        let is_floor = shape.primitive().radius > 9.0;
        let thing = [(
            studio.shape(&shape, &paint),
            Transform::new(origin, if is_floor { Quat::IDENTITY } else { any_rotation(random) }, Vec3::ONE),
        )];
        let eye = (random.direction().with_y(0.0).normalize() * random.range(3.0, 12.0)).with_y(random.range(1.5, 8.0));
        let sun = Sun::new(
            -(eye.normalize() + random.direction()).with_y(0.0).normalize().with_y(random.range(0.1, 2.0)),
            Vec3::splat(4.0),
        );
        (studio.camera, studio.quality) = (studio.camera.looking_at(origin + eye, origin), any_shadows(random));
        let [with, without] =
            [60.0, 0.0].map(|distance| sunlit(&mut studio, sun.with_shadow_distance(distance), &thing));
        // A ball's facets do shade the last sliver of light at its terminator.
        let is_acne = |(with, without): &(&[u8; 4], &[u8; 4])| without[0] > 80 && apart(**with, **without) > 2;
        assert_eq!(with.pixels.iter().zip(&without.pixels).filter(is_acne).count(), 0);
        assert!(without.pixels.iter().any(|it| it[0] > 80));
    });
}

#[test]
fn a_shadow_starts_at_the_foot_of_a_thin_wall_and_ends_where_geometry_says() {
    samples(12, |random| {
        let Some(mut studio) = Studio::new() else { return };
        let wall = studio.shape(&Geometry::cuboid(30.0, 1.0, 0.02), &Material::coloured([0.8; 3]));
        let things = [(studio.floor(), Transform::IDENTITY), (wall, Transform::at(vec3(0.0, 1.0, -0.02)))];
        let (length, eye) = (random.range(1.0, 4.0), vec3(random.range(-1.0, 1.0), 1.0, 1.0) * random.range(5.0, 14.0));
        (studio.camera, studio.quality) =
            (Camera::new(300, 300).looking_at(eye, Vec3::Z * length * 0.6), any_shadows(random));
        let picture =
            sunlit(&mut studio, Sun::new(vec3(random.range(-1.0, 1.0), -2.0, length), Vec3::splat(6.0)), &things);
        let light_at = |y: f32, z: f32| {
            studio.camera.pixel_of(vec3(0.0, y, z)).map(|it| pixel(&picture, it.x as u32, it.y as u32)[0])
        };
        let across_foot =
            (0..100).flat_map(|step| [light_at(0.0, step as f32 * 0.004), light_at(step as f32 * 0.004, 0.0)]);
        // The wall may be thinner than a texel, which then lets a little through: under a tenth of the sunlit 0.8.
        assert!(across_foot.map(Option::unwrap).max() < Some(srgb(0.08)));
        assert!(light_at(0.0, length * 0.6) == Some(0) && light_at(0.0, length * 1.2 + 0.3) > Some(100));
    });
}

#[test]
fn a_shadow_stays_on_the_same_ground_as_the_camera_slides_and_turns() {
    const SIDE: u32 = 128;
    samples(6, |random| {
        let Some(mut studio) = Studio::new() else { return };
        // The caster is above the camera, and so never seen. Coarse maps would show any shimmer.
        let (height, slant) = (random.range(4.0, 12.0), vec3(random.range(-0.5, 0.5), 1.0, random.range(-0.5, 0.5)));
        let rod = studio.shape(&Geometry::cuboid(1.5, 0.3, 0.3), &Material::coloured([0.8; 3]));
        let things = [
            (studio.floor(), Transform::IDENTITY),
            (rod, Transform::new(slant * 80.0, turn(Vec3::Y, random.range(10.0, 80.0)), Vec3::ONE)),
        ];
        let (lens, sun) =
            (Camera::new(SIDE, SIDE).looking_at(Vec3::Y * height, Vec3::ZERO), Sun::new(-slant, Vec3::splat(3.0)));
        let metres = 2.0 * lens.half_extent(height).y / SIDE as f32;
        (studio.camera, studio.quality.shadow_texels) = (lens, 256);
        let first = sunlit(&mut studio, sun, &things);
        assert!(first.pixels.iter().filter(|it| (20..120).contains(&it[0])).count() > 40);

        for quarter in 0..4 {
            let shift = vec3(random.below(15) as f32, 0.0, random.below(15) as f32) * metres;
            let turned = Transform::new(Vec3::ZERO, turn(Vec3::Y, 90.0 * quarter as f32), Vec3::ONE) * lens.transform();
            studio.camera = lens.at(lens.position + shift).with_rotation(turned.rotation());
            // Far out in a large world, the origin goes with the camera.
            let origin = if quarter % 2 == 1 { studio.camera.position } else { Vec3::ZERO };
            (studio.camera.origin, studio.camera.position) = (origin, studio.camera.position - origin);
            let moved = sunlit(&mut studio, sun, &things.map(|(look, place)| (look, Transform::at(-origin) * place)));
            for (x, y) in (20..SIDE - 20).flat_map(|x| (20..SIDE - 20).map(move |y| (x, y))) {
                let ground = (vec3(x as f32, 0.0, y as f32) + 0.5 - SIDE as f32 / 2.0).with_y(0.0) * metres;
                let now = studio.camera.pixel_of(ground - origin).unwrap().as_uvec2();
                assert!(apart(pixel(&first, x, y), pixel(&moved, now.x, now.y)) <= 4, "{x} {y}");
            }
        }
    });
}
