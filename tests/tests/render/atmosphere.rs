//! Environment maps, fog and particles, against physics.

use render_wgpu::{Filter, Picture};
use sim_assets::model::Material;
use sim_assets::{EnvironmentMap, Geometry, Texture};
use sim_core::Transform;
use sim_core::glam::{DVec3, Vec3, vec3};
use sim_core::particles::{Pool, Spray};
use sim_core::render::*;
use tests::*;

use crate::studio::*;

fn under(studio: &mut Studio, light: fn(Vec3) -> Vec3) -> Environment {
    DARKROOM.with_map(studio.content.add_environment_map(&EnvironmentMap::from_fn(64, light).unwrap()).unwrap())
}

/// Its colour tells the direction.
fn compass(toward: Vec3) -> Vec3 {
    0.5 + 0.4 * toward
}

#[track_caller]
fn assert_middle_is(picture: &Picture, light: Vec3, levels: u8) {
    let (found, [red, green, blue]) = (pixel(picture, picture.size[0] / 2, picture.size[1] / 2), light.into());
    let expected = [srgb(red), srgb(green), srgb(blue), 255];
    assert!(apart(found, expected) <= levels, "{found:?} is not {expected:?}");
}

fn unlit(colour: f32) -> Material {
    let mut material = Material::coloured([colour; 3]);
    material.unlit = true;
    material
}

#[test]
fn white_balls_of_any_finish_vanish_in_a_white_furnace() {
    let Some(mut studio) = Studio::new() else { return };
    let furnace = under(&mut studio, |_| Vec3::splat(0.25)).with_map_intensity(2.0);
    for (metallic, roughness) in [(1.0, 0.0), (1.0, 0.4), (1.0, 1.0), (0.0, 0.1), (0.0, 1.0)] {
        let ball = studio.shape(&Geometry::sphere(1.0), &Material::coloured([1.0; 3]).with_finish(metallic, roughness));
        let picture = studio.shoot(|queue| {
            queue.environment(&furnace).unwrap();
            queue.mesh(&ball, Transform::IDENTITY);
        });
        let even = vec![[srgb(0.5), srgb(0.5), srgb(0.5), 255]; picture.pixels.len()];
        assert_eq!(differing(&picture.pixels, &even, 2), 0, "{metallic} {roughness}");
    }
}

#[test]
fn the_sky_a_mirror_and_a_matte_face_show_the_light_of_their_directions() {
    let Some(mut studio) = Studio::new() else { return };
    let (sky, slab) = (under(&mut studio, compass), Geometry::cuboid(1.0, 1.0, 0.01));
    let [mirror, matte] = [(1.0, 0.0), (0.0, 1.0)].map(|(metallic, roughness)| {
        studio.shape(&slab, &Material::coloured([1.0; 3]).with_finish(metallic, roughness))
    });
    let studio = std::cell::RefCell::new(studio);
    samples(12, |random| {
        let (mut studio, normal, degrees) = (studio.borrow_mut(), random.direction(), random.range(-180.0, 180.0));
        let to_eye = (normal + 0.7 * random.direction()).normalize();
        let in_map = |toward: Vec3| turn(Vec3::Y, -degrees) * toward;
        studio.camera = Camera::new(33, 33).looking_at(to_eye * 3.0, Vec3::ZERO);
        // Weighted by the cosine, the mean direction of a hemisphere is two thirds of its normal.
        for (face, seen, levels) in
            [(None, -to_eye, 2), (Some(mirror), (-to_eye).reflect(normal), 2), (Some(matte), normal * (2.0 / 3.0), 3)]
        {
            let picture = studio.shoot(|queue| {
                queue.environment(&sky.with_map_degrees(degrees)).unwrap();
                let facing = Camera::new(1, 1).looking_at(Vec3::ZERO, -normal).transform();
                face.iter().for_each(|face| queue.mesh(face, facing));
            });
            assert_middle_is(&picture, compass(in_map(seen)), levels);
        }
    });
}

#[test]
fn fog_lets_through_what_beers_law_gives_along_any_ray_and_far_from_the_origin() {
    samples(12, |random| {
        let Some(mut studio) = Studio::new() else { return };
        let (ball, toward, metres) =
            (studio.shape(&Geometry::sphere(0.5), &unlit(1.0)), random.direction(), random.range(3.0, 12.0));
        let (falloff, ground) = ([0.0, 0.2][random.below(2) as usize], [0.0, 50_000.0][random.below(2) as usize]);
        let fog = Fog::new(vec3(0.0, 0.1, 0.4), random.range(0.03, 0.2)).with_height(ground).with_falloff(falloff);
        let (lenses, eye) =
            ([Camera::new(1, 1).projection, Projection::Orthographic { height: 4.0 }], f64::from(ground) + 2.0);
        let camera = Camera::new(33, 33).with_projection(lenses[random.below(2) as usize]);
        studio.camera = camera.looking_at(Vec3::ZERO, toward).at_precise(DVec3::Y * eye);
        let picture = studio.shoot(|queue| {
            queue.environment(&DARKROOM.with_fog(fog)).unwrap();
            queue.mesh(&ball, Transform::at(queue.camera().position + toward * (metres + 0.5)));
        });
        let density_at = |step: u32| fog.density * libm::expf(-falloff * (2.0 + toward.y * metres * step as f32 / 1e3));
        let through = libm::expf(-(0..1000).map(density_at).sum::<f32>() * metres / 1e3);
        assert_middle_is(&picture, fog.colour.lerp(Vec3::ONE, through), 2);
    });
}

#[test]
fn particles_blend_or_add_fade_near_a_wall_and_are_veiled_by_fog() {
    let Some(mut studio) = Studio::new() else { return };
    let wall = studio.shape(&Geometry::cuboid(5.0, 5.0, 0.5), &unlit(0.2));
    studio
        .world
        .particles
        .burst(&Spray::default().with_speed(0.0).with_size(1.0).with_colour([255, 0, 0, 255]), 1)
        .unwrap();
    studio.camera = Camera::new(33, 33).looking_at(Vec3::Z * 3.0, Vec3::ZERO);
    let (grey, plain, fog) = (Vec3::splat(0.2), ParticleStyle::new(), Fog::new(Vec3::Z, 0.2));
    let veiled = |light: Vec3, metres: f32| Vec3::Z.lerp(light, libm::expf(-0.2 * metres));
    for (style, environment, expected) in [
        (plain, DARKROOM, Vec3::X),
        (plain.with_glow(0.5), DARKROOM, grey + Vec3::X * 0.5),
        (plain.with_softness(2.0), DARKROOM, grey.lerp(Vec3::X, 0.5)),
        (plain.with_softness(0.9), DARKROOM, Vec3::X),
        (plain, DARKROOM.with_fog(fog), veiled(Vec3::X, 3.0)),
        (plain.with_glow(0.5), DARKROOM.with_fog(fog), veiled(grey, 4.0) + Vec3::X * 0.5 * libm::expf(-0.6)),
    ] {
        for msaa in [false, true] {
            studio.quality.msaa = msaa;
            let picture = studio.shoot(|queue| {
                queue.environment(&environment).unwrap();
                queue.mesh(&wall, Transform::at(Vec3::NEG_Z * 1.5));
                queue.styled_particles(Pool::Simulated, &style).unwrap();
            });
            assert_middle_is(&picture, expected, 2);
        }
    }
}

#[test]
fn a_particle_shows_its_frames_in_turn_grows_and_is_turned_by_its_heading() {
    let Some(mut studio) = Studio::new() else { return };
    let colours = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    let sheet = Texture::from_fn([8, 8], true, |x, y| colours[(y / 4 * 2 + x / 4) as usize]);
    let image = studio.content.add_image(&sheet, Filter::Smooth).unwrap();
    let mut spray = Spray::default().with_spread(0.0).with_speed(0.01).with_size(1.0).with_life(1.0);
    spray.direction = Vec3::Z;
    studio.world.particles.burst(&spray, 1).unwrap();
    let shoot = |studio: &mut Studio, style: ParticleStyle| {
        let place = Vec3::from(studio.world.particles.streams(Pool::Simulated).position.map(|stream| stream[0]));
        let camera = Camera::new(80, 80).with_projection(Projection::Orthographic { height: 4.0 });
        studio.camera = camera.looking_at(place + Vec3::Z * 3.0, place);
        studio.shoot(|queue| {
            queue.environment(&DARKROOM).unwrap();
            queue.styled_particles(Pool::Simulated, &style.with_image(image)).unwrap();
        })
    };
    let top_right = [false, true].map(|it| pixel(&shoot(&mut studio, ParticleStyle::new().with_turned(it)), 46, 33));
    assert_eq!(top_right, [colours[1], colours[3]]);
    for colour in &colours[..3] {
        let spent = studio.world.particles.streams(Pool::Simulated).spent().next().unwrap();
        let picture = shoot(&mut studio, ParticleStyle::new().with_frames([2, 2]).with_growth(3.0));
        let side = (picture.pixels.iter().filter(|it| apart(**it, *colour) < 3).count() as f32).sqrt();
        assert!((side - 20.0 * (1.0 + 2.0 * spent)).abs() < 1.5, "{side} pixels at {spent}");
        run(&mut studio.world, 18);
    }
}

#[test]
fn bad_fog_and_styles_are_refused_by_name() {
    let Some(mut studio) = Studio::new() else { return };
    studio.shoot(|queue| {
        says(queue.environment(&DARKROOM.with_fog(Fog::new(Vec3::ONE, -1.0))), "the fog's density");
        says(queue.environment(&DARKROOM.with_map_degrees(f32::NAN)), "map_degrees");
        says(queue.styled_particles(Pool::Cosmetic, &ParticleStyle::new().with_frames([4, 0])), "rows of frames");
    });
}
