//! Light, and what is made of it.

use super::*;

fn at_night(studio: &mut Studio, light: Option<Light>) -> Picture {
    plain(studio, |queue| {
        queue.sun(Sun::new(Vec3::NEG_Y, Vec3::ZERO));
        queue.environment(&Environment::new(Sky::NIGHT)).unwrap();
        light.into_iter().for_each(|light| queue.light(light));
    })
}

#[test]
fn sky() {
    check("sky", |studio, on| {
        studio.camera = studio
            .camera
            .looking_at(vec3(2.5, -0.2, -2.0), vec3(0.0, 1.2, 0.0))
            .with_projection(Projection::Perspective { degrees: 90.0 });
        let hidden = Environment::default().with_background([150, 170, 210, 255]);
        plain(studio, |queue| queue.environment(&if on { Environment::default() } else { hidden }).unwrap())
    });
}

#[test]
fn ambient_light() {
    check("ambient_light", |studio, on| {
        plain(studio, |queue| queue.environment(&Environment::default().with_ambient(on.into())).unwrap())
    });
}

#[test]
fn shadows() {
    check("shadows", |studio, on| {
        studio.quality.shadow_cascades = if on { 4 } else { 0 };
        plain(studio, |_| ())
    });
}

#[test]
fn point_light() {
    check("point_light", |studio, on| {
        at_night(studio, on.then_some(Light::point(vec3(0.0, 0.5, 1.0), vec3(1.0, 2.0, 3.0), 4.0)))
    });
}

#[test]
fn spot_light() {
    check("spot_light", |studio, on| {
        let light = Light::point(vec3(0.0, 2.0, 1.0), Vec3::splat(15.0), 8.0);
        at_night(studio, Some(if on { light.with_cone(vec3(0.0, -2.0, -0.6), 15.0, 25.0) } else { light }))
    });
}

#[test]
fn ambient_occlusion() {
    check("ambient_occlusion", |studio, on| {
        studio.quality.occlusion_slices = 3 * u32::from(on);
        plain(studio, |queue| queue.sun(Sun::new(Vec3::NEG_Y, Vec3::ZERO)))
    });
}

#[test]
fn bloom() {
    check("bloom", |studio, on| {
        studio.quality.bloom = on;
        still_life(studio, &painted(|_| ()).with_emissive([4.0, 1.5, 0.3]), |_| ())
    });
}

#[test]
fn tone_mapping() {
    check("tone_mapping", |studio, on| {
        let curve = if on { ToneMapping::Neutral } else { ToneMapping::None };
        plain(studio, |queue| {
            queue.environment(&Environment::default().with_exposure(3.0).with_tone_mapping(curve)).unwrap()
        })
    });
}

#[test]
fn filmic_tone_mapping() {
    check("filmic_tone_mapping", |studio, on| {
        let curve = if on { ToneMapping::Filmic } else { ToneMapping::Neutral };
        plain(studio, |queue| queue.environment(&Environment::default().with_tone_mapping(curve)).unwrap())
    });
}

#[test]
fn msaa() {
    check("msaa", |studio, on| {
        studio.quality.msaa = on;
        let rod = studio.shape(&Geometry::cuboid(2.0, 0.02, 0.02), &Material::coloured([0.0; 3]));
        plain(studio, |queue| {
            (0..3).for_each(|at| {
                queue.mesh(&rod, Transform::new(Vec3::Z, turn(Vec3::Z, 10.0 + 25.0 * at as f32), Vec3::ONE))
            })
        })
    });
}

#[test]
fn orthographic() {
    check("orthographic", |studio, on| {
        studio.quality = Quality::HIGH;
        studio.camera.projection = if on { Projection::Orthographic { height: 3.0 } } else { studio.camera.projection };
        plain(studio, |queue| queue.light(Light::point(vec3(0.0, -0.3, 1.0), Vec3::Y, 2.0)))
    });
}
