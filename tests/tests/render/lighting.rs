//! Light, against physics and against a loop over every light.

use std::f32::consts::PI;

use render_wgpu::Quality;
use sim_assets::Geometry;
use sim_assets::model::Material;
use sim_core::Transform;
use sim_core::glam::{Vec3, vec3};
use sim_core::render::{Camera, Environment, Light, Projection, Sky, Sun};
use tests::*;

use crate::studio::*;

#[test]
fn clusters_give_the_very_picture_that_a_loop_over_all_lights_does() {
    samples(10, |random| {
        let Some(mut studio) = Studio::new() else { return };
        let origin = Vec3::X * [0.0, 3000.0][random.below(2) as usize];
        let mut point = |half: Vec3| {
            origin + half * vec3(random.range(-1.0, 1.0), random.range(0.02, 1.0), random.range(-1.0, 1.0))
        };
        let (eye, target) = (point(vec3(20.0, 12.0, 20.0)), point(vec3(5.0, 0.1, 5.0)));
        let balls: Vec<_> = (0..30).map(|_| point(vec3(20.0, 3.0, 20.0))).collect();
        let places: Vec<_> = (0..700).map(|_| point(vec3(25.0, 3.0, 25.0))).collect();
        let count = [1, 33, 256, 700, 700][random.below(5) as usize];
        let mut light = |&place: &Vec3| {
            let light = Light::point(place, random.direction().abs() * 6.0, random.range(0.5, 7.0));
            if random.below(2) == 0 {
                light
            } else {
                light.with_cone(random.direction(), 5.0, random.range(10.0, 130.0))
            }
        };
        let mut lights: Vec<_> = places[..count].iter().map(&mut light).collect();
        lights.push(Light::point(target + Vec3::Y, Vec3::ONE, [9.0, f32::INFINITY][random.below(2) as usize]));
        let lens =
            [Projection::Perspective { degrees: random.range(20.0, 130.0) }, Projection::Orthographic { height: 30.0 }];
        studio.camera = Camera::new(100 + random.below(60), 60 + random.below(90))
            .looking_at(eye, target)
            .with_projection(lens[random.below(3) as usize / 2]);
        studio.quality.msaa = random.below(2) == 0;

        let (floor, ball) = (studio.floor(), studio.shape(&Geometry::sphere(1.0), &Material::coloured([0.8; 3])));
        let [clustered, looped] = [true, false].map(|light_clusters| {
            studio.quality.light_clusters = light_clusters;
            studio.shoot(|queue| {
                queue.environment(&DARKROOM).unwrap();
                queue.mesh(&floor, Transform::at(origin));
                balls.iter().for_each(|&place| queue.mesh(&ball, Transform::at(place)));
                lights.iter().for_each(|&light| queue.light(light));
            })
        });
        assert_eq!(differing(&clustered.pixels, &looped.pixels, 0), 0);
        assert!(looped.pixels.iter().filter(|it| it[..3] != [0; 3]).count() > 100);
    });
}

#[test]
fn a_matt_floor_shows_its_colour_times_the_illuminance_over_pi() {
    let Some(mut studio) = Studio::new() else { return };
    studio.camera = Camera::new(33, 33).looking_at(Vec3::Y * 5.0, Vec3::ZERO);
    let (floor, slant) = (studio.floor(), vec3(0.6, 0.8, 0.0));
    let lamp = |distance: f32| Light::point(slant * distance, Vec3::splat(20.0), 100.0);
    let cases = [
        (None, 3.0, 3.0 * 0.8),
        (Some(lamp(2.0)), 0.0, 5.0 * 0.8),
        (Some(lamp(4.0)), 0.0, 1.25 * 0.8),
        (Some(lamp(2.0).with_cone(Vec3::NEG_Y, 10.0, 30.0)), 0.0, 0.0),
    ];
    for (light, sun, lux) in cases {
        let picture = studio.shoot(|queue| {
            queue.environment(&DARKROOM).unwrap();
            queue.mesh(&floor, Transform::IDENTITY);
            queue.sun(Sun::new(-slant, Vec3::splat(sun)));
            light.into_iter().for_each(|light| queue.light(light));
        });
        assert!(
            pixel(&picture, 16, 16)[0].abs_diff(srgb(0.5 * lux / PI)) <= 2,
            "{lux} lux: {:?}",
            pixel(&picture, 16, 16)
        );
    }
}

#[test]
fn a_white_ball_of_any_finish_vanishes_under_an_even_sky() {
    let Some(mut studio) = Studio::new() else { return };
    let mut furnace = Environment::new(Sky::uniform(Vec3::splat(0.5)));
    furnace.tone_mapping = DARKROOM.tone_mapping;
    for (metallic, roughness) in [(0.0, 0.1), (0.0, 1.0), (1.0, 0.1), (1.0, 0.6), (1.0, 1.0)] {
        let ball = studio.shape(&Geometry::sphere(1.0), &Material::coloured([1.0; 3]).with_finish(metallic, roughness));
        let picture = studio.shoot(|queue| {
            queue.environment(&furnace).unwrap();
            queue.mesh(&ball, Transform::IDENTITY);
        });
        assert!(picture.pixels.iter().all(|it| it[0].abs_diff(srgb(0.5)) <= 3), "{metallic} {roughness}");
    }
}

#[test]
fn ambient_occlusion_leaves_open_ground_alone_and_halves_the_light_in_a_corner() {
    let Some(mut studio) = Studio::new() else { return };
    let (floor, wall) = (studio.floor(), studio.shape(&Geometry::cuboid(9.0, 9.0, 1.0), &Material::coloured([0.5; 3])));
    let mut even = Environment::new(Sky::uniform(Vec3::ONE));
    even.tone_mapping = DARKROOM.tone_mapping;
    studio.camera = Camera::new(240, 240).looking_at(vec3(0.0, 3.0, 3.0), Vec3::ZERO);
    let mut shoot = |quality, has_wall: bool| {
        studio.quality = quality;
        studio.shoot(|queue| {
            queue.environment(&even).unwrap();
            queue.mesh(&floor, Transform::IDENTITY);
            has_wall.then(|| queue.mesh(&wall, Transform::at(Vec3::NEG_Z)));
        })
    };
    let [bare, open, cornered] =
        [(Quality::LOW, false), (Quality::HIGH, false), (Quality::HIGH, true)].map(|it| shoot(it.0, it.1));
    assert_eq!(differing(&bare.pixels, &open.pixels, 2), 0);
    let (in_corner, far_off) = (pixel(&cornered, 120, 121)[0], pixel(&cornered, 120, 230)[0]);
    assert!((srgb(0.22)..srgb(0.35)).contains(&in_corner) && far_off.abs_diff(srgb(0.5)) <= 2, "{in_corner} {far_off}");
}

#[test]
fn a_skin_looks_the_same_whether_its_joints_or_its_instance_mirror_it() {
    let Some(mut studio) = Studio::new() else { return };
    let (part, animator) = puppet(&mut studio.world, &mut studio.content);
    let mirror = Transform::new(Vec3::ZERO, sim_core::glam::Quat::IDENTITY, vec3(-1.0, 1.0, 1.0));
    let mut bytes = sim_core::memory::FixedRegion::<{ 1 << 14 }>::new();
    let arena = sim_core::memory::Arena::new(&mut bytes);
    run(&mut studio.world, 40);
    let pose = studio.world.animation.pose(animator, &arena).unwrap();
    let [by_joints, by_instance] =
        [[mirror, Transform::IDENTITY], [Transform::IDENTITY, mirror]].map(|[inner, outer]| {
            let (mut pose, palette) = (pose, Vec::from_iter(pose.palette.iter().map(|&joint| inner * joint)));
            pose.palette = &palette;
            studio.shoot(|queue| {
                queue.sun(SUN);
                queue.model(std::slice::from_ref(&part), outer, &pose).unwrap();
            })
        });
    assert_eq!(differing(&by_joints.pixels, &by_instance.pixels, 2), 0);
}
