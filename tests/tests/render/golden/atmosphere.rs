//! Environment maps, fog and styles of particles.

use sim_assets::EnvironmentMap;

use super::*;

/// A chequered floor under an evening sky, with a warm window on the right.
fn courtyard(toward: Vec3) -> Vec3 {
    let square = (toward / toward.y * 1.5).floor();
    if toward.distance(vec3(0.7, 0.5, 0.5)) < 0.3 {
        vec3(14.0, 11.0, 7.0)
    } else if toward.y < -0.15 {
        Vec3::splat(if (square.x + square.z) % 2.0 == 0.0 { 0.4 } else { 0.08 })
    } else {
        vec3(0.9, 0.45, 0.2).lerp(vec3(0.1, 0.2, 0.6), toward.y.clamp(0.0, 1.0).sqrt())
    }
}

fn colonnade(studio: &mut Studio, fog: Option<Fog>) -> Picture {
    let (floor, pillar) = (studio.floor(), studio.shape(&Geometry::cylinder(0.3, 2.0), &painted(|_| ())));
    let mut environment = Environment::default();
    environment.fog = fog;
    studio.shoot(|queue| {
        queue.environment(&environment).unwrap();
        queue.sun(SUN);
        queue.mesh(&floor, at(0.0, -1.0, 0.0));
        (0..12).for_each(|it| queue.mesh(&pillar, at([-1.5, 1.5][it % 2], 1.0, -1.5 * it as f32)));
    })
}

/// Large puffs, which the floor and the ball cut through.
fn smoke(studio: &mut Studio, style: ParticleStyle) -> Picture {
    for x in [-1.2, -0.2, 0.9] {
        let spray = Spray::default().at(vec3(x, -0.3, 0.9)).with_speed(0.0).with_size(1.1);
        studio.world.particles.burst(&spray.with_colour([60, 140, 255, 255]), 1).unwrap();
    }
    plain(studio, |queue| queue.styled_particles(Pool::Simulated, &style).unwrap())
}

fn ringed(studio: &mut Studio) -> ParticleStyle {
    let ring = Texture::from_fn([32, 32], true, |x, y| {
        let from_middle = (vec2(x as f32, y as f32) - 15.5).length();
        [255, 255, 255 - 8 * y as u8, (255.0 - 60.0 * (from_middle - 11.0).abs()) as u8]
    });
    ParticleStyle::new().with_image(studio.content.add_image(&ring, Filter::Smooth).unwrap())
}

#[test]
fn environment_map() {
    check("environment_map", |studio, on| {
        let map = studio.content.add_environment_map(&EnvironmentMap::from_fn(256, courtyard).unwrap()).unwrap();
        let balls = [(1.0, 0.0), (1.0, 0.3), (1.0, 0.7), (0.0, 0.0), (0.0, 0.3), (0.0, 1.0)].map(|(metal, rough)| {
            studio.shape(&Geometry::sphere(0.65), &Material::coloured([0.8; 3]).with_finish(metal, rough))
        });
        studio.camera = Camera::new(240, 160).looking_at(Vec3::Z * 3.2, Vec3::ZERO);
        studio.shoot(|queue| {
            queue.environment(&if on { Environment::default().with_map(map) } else { Environment::default() }).unwrap();
            for (index, ball) in balls.iter().enumerate() {
                queue.mesh(ball, at((index % 3) as f32 * 1.5 - 1.5, 0.75 - (index / 3) as f32 * 1.5, 0.0));
            }
        })
    });
}

#[test]
fn fog() {
    check("fog", |studio, on| colonnade(studio, on.then_some(Fog::new(vec3(0.6, 0.65, 0.7), 0.12))));
}

#[test]
fn height_fog() {
    check("height_fog", |studio, on| {
        let fog = Fog::new(vec3(0.6, 0.65, 0.7), 0.9).with_height(-1.0);
        colonnade(studio, Some(fog.with_falloff(if on { 2.0 } else { 0.0 })))
    });
}

#[test]
fn textured_particles() {
    check("textured_particles", |studio, on| {
        let style = if on { ringed(studio) } else { ParticleStyle::new() };
        smoke(studio, style)
    });
}

#[test]
fn additive_textured_particles() {
    check("additive_textured_particles", |studio, on| {
        let style = ringed(studio).with_glow(if on { 1.0 } else { 0.0 });
        smoke(studio, style)
    });
}

#[test]
fn soft_particles() {
    check("soft_particles", |studio, on| {
        studio.quality.msaa = true;
        smoke(studio, ParticleStyle::new().with_softness(if on { 0.8 } else { 0.0 }))
    });
}
