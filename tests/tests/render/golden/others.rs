//! Deformed meshes, particles, debug lines and sprites.

use super::*;

fn bowing(studio: &mut Studio, is_skinned: bool, is_morphed: bool) -> Picture {
    let ((part, animator), floor) = (puppet(&mut studio.world, &mut studio.content), studio.floor());
    let part = part.with_joints(0..2 * u32::from(is_skinned)).with_morph_weights(0..is_morphed.into());
    run(&mut studio.world, 60);
    studio.shoot(|queue| {
        queue.sun(SUN.with_shadow_distance(12.0));
        queue.mesh(&floor, at(0.0, -0.9, 0.0));
        queue.animated(&[part], at(-0.3, 0.1, 0.0), animator).unwrap();
    })
}

fn spraying(studio: &mut Studio, more: impl FnOnce(&mut RenderQueue<'_>)) -> Picture {
    let spray = Spray::default().with_spread(0.5).with_speed(5.0).with_size(0.12);
    for spray in [
        spray.at(Vec3::NEG_X).with_colour([40, 90, 255, 255]),
        spray.in_pool(Pool::Cosmetic).with_colour([255, 140, 30, 255]),
    ] {
        studio.world.particles.add_emitter(&spray, 120.0).unwrap();
    }
    run(&mut studio.world, 70);
    plain(studio, more)
}

fn resting(studio: &mut Studio, more: impl FnOnce(&mut RenderQueue<'_>)) -> Picture {
    let physics = &mut studio.world.physics;
    let hull = physics.add_hull(&[Vec3::X, Vec3::Z, vec3(-0.5, 0.0, -0.5), Vec3::Y].map(|it| it * 0.7)).unwrap();
    physics.create(&BodyDef::fixed(Shape::cuboid(2.0, 0.1, 1.0)).at(Vec3::NEG_Y * 0.1)).unwrap();
    for (x, shape) in [
        (-1.3, Shape::cuboid(0.3, 0.4, 0.3)),
        (-0.45, Shape::sphere(0.4)),
        (0.3, Shape::capsule(0.2, 0.2)),
        (1.1, hull.into()),
    ] {
        physics.create(&BodyDef::dynamic(shape).at(vec3(x, 0.4, 0.0))).unwrap();
    }
    run(&mut studio.world, 120);
    (studio.camera.size, studio.camera.position) = ([320, 240].into(), studio.camera.position * 0.8);
    studio.shoot(|queue| {
        queue.environment(&DARKROOM).unwrap();
        more(queue);
    })
}

fn flat(studio: &mut Studio, fill: impl FnOnce(&mut RenderQueue<'_>)) -> Picture {
    studio.shoot(|queue| {
        queue.environment(&Environment::default().with_background([30, 40, 60, 255])).unwrap();
        fill(queue);
    })
}

#[test]
fn skinning() {
    check("skinning", |studio, on| bowing(studio, on, false));
}

#[test]
fn morphs() {
    check("morphs", |studio, on| bowing(studio, true, on));
}

#[test]
fn particles() {
    check("particles", |studio, on| {
        spraying(studio, |queue| {
            [Pool::Simulated, Pool::Cosmetic].into_iter().filter(|_| on).for_each(|it| queue.particles(it))
        })
    });
}

#[test]
fn glowing_particles() {
    check("glowing_particles", |studio, on| {
        spraying(studio, |queue| {
            if on { queue.glowing_particles(Pool::Cosmetic, 3.0).unwrap() } else { queue.particles(Pool::Cosmetic) }
        })
    });
}

#[test]
fn collider_lines() {
    check("collider_lines", |studio, on| {
        resting(studio, |queue| {
            if on {
                queue.colliders(50.0)
            }
        })
    });
}

#[test]
fn contact_lines() {
    check("contact_lines", |studio, on| {
        resting(studio, |queue| {
            if on {
                queue.contacts()
            }
        })
    });
}

#[test]
fn sprites() {
    check("sprites", |studio, on| {
        let picture =
            Texture::from_fn([4, 4], true, |x, y| [x as u8 * 80, y as u8 * 80, 200, if x + y == 6 { 0 } else { 255 }]);
        let images = [Filter::Sharp, if on { Filter::Smooth } else { Filter::Sharp }]
            .map(|it| studio.content.add_image(&picture, it).unwrap());
        flat(studio, |queue| {
            let sprite =
                |image, x| Sprite::new(image, [0.0, 0.0, 4.0, 4.0], vec2(x, 30.0)).with_size(Vec2::splat(60.0));
            queue.sprite(Sprite::panel(vec2(0.0, 75.0), vec2(160.0, 30.0), [255, 255, 0, 128]).on_layer(1));
            queue.sprite(sprite(images[0], 12.0).turned(vec2(42.0, 60.0), 20.0));
            queue.sprite(sprite(images[1], 90.0).flipped(true, false));
        })
    });
}

#[test]
fn tilemap() {
    check("tilemap", |studio, on| {
        let source = Map::load(&repository().join("frontend-desktop/examples/tiles/level.tmx")).unwrap();
        let (images, map) =
            (studio.content.add_map(&source).unwrap(), studio.world.tilemaps.add(source.encoded()).unwrap());
        flat(studio, |queue| {
            queue
                .tilemap(map, &images, &MapView::at(vec2(250.3, 180.0)).with_zoom(if on { 0.77 } else { 1.0 }))
                .unwrap()
        })
    });
}

#[test]
fn text() {
    check("text", |studio, on| {
        let typeface =
            studio.content.add_font(&FontAtlas::new(epaint_default_fonts::UBUNTU_LIGHT, "€").unwrap()).unwrap();
        flat(studio, |queue| {
            for (y, size) in [(4.0, 12.0), (20.0, 20.0), (46.0, 60.0)].into_iter().filter(|_| on) {
                queue.text(
                    &TextStyle::new(typeface.font(), size).with_colour([255, 230, 150, 255]),
                    vec2(4.0, y),
                    "Ågy 1€ Evenframe",
                );
            }
        })
    });
}
