//! Tiles with no seams, and maps as Tiled draws them.

use render_wgpu::Filter;
use sim_assets::{Map, Texture};
use sim_core::glam::{IVec2, Vec2, vec2};
use sim_core::render::{Camera, Environment, MapView, Sprite};
use tests::*;

use crate::studio::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 200, 0, 255];

#[test]
fn tiles_neither_part_overlap_nor_bleed_at_any_zoom() {
    let Some(mut studio) = Studio::new() else { return };
    // Each tile is the top left of the image. They are half transparent, so that an overlap shows as a gap would.
    let sheet = Texture::from_fn([40, 40], true, |x, y| if x < 16 && y < 16 { [0, 200, 0, 128] } else { RED });
    let images = [Filter::Sharp, Filter::Smooth].map(|filter| studio.content.add_image(&sheet, filter).unwrap());
    let map = studio.world.tilemaps.add(&sketched_map(IVec2::splat(900), &vec![".".repeat(200); 200])).unwrap();
    studio.camera = Camera::new(97, 64);
    let studio = std::cell::RefCell::new(studio);
    samples(300, |random| {
        let zoom = if random.below(3) == 0 {
            [0.25, 0.5, 1.0, 1.5, 3.0][random.below(5) as usize]
        } else {
            libm::exp2f(random.range(-4.0, 5.0))
        };
        let offset = vec2(random.range(-50.0, 50.0), random.range(-50.0, 50.0));
        let view = MapView::at(16_000.0 + if random.below(2) == 0 { offset } else { (offset * 2.0).round() / 2.0 })
            .with_zoom(zoom);
        let picture = studio.borrow_mut().shoot(|queue| {
            queue.environment(&Environment::default().with_background([0, 0, 255, 255])).unwrap();
            queue.tilemap(map, &images[random.below(2) as usize..], &view).unwrap();
        });
        assert_eq!(picture.pixels.iter().find(|it| apart(**it, [0, 100, 127, 255]) > 1), None, "{view:?}");
    });
}

#[test]
fn a_sprite_drawn_small_is_the_mean_of_its_texels() {
    let Some(mut studio) = Studio::new() else { return };
    let stripes = Texture::from_fn([240, 240], true, |x, _| if x % 4 == 0 { GREEN } else { [0, 0, 0, 255] });
    let image = studio.content.add_image(&stripes, Filter::Sharp).unwrap();
    let picture = studio.shoot(|queue| {
        queue.sprite(Sprite::new(image, [0.0, 0.0, 240.0, 240.0], vec2(0.3, 0.0)).with_size(Vec2::splat(60.0)))
    });
    assert!((2..58).all(|x| apart(pixel(&picture, x, 30), [0, 50, 0, 255]) <= 1));
}

#[test]
fn each_real_map_matches_tileds_picture_of_it() {
    let Some(files) = data_files(&["tmx", "tmj"]) else { return };
    let pictured: Vec<_> = files.iter().filter(|path| path.with_extension("reference.png").exists()).collect();
    for path in &pictured {
        let Some(mut studio) = Studio::new() else { return };
        let (reference, source) =
            (image::open(path.with_extension("reference.png")).unwrap().into_rgba8(), Map::load(path).unwrap());
        let (images, map) =
            (studio.content.add_map(&source).unwrap(), studio.world.tilemaps.add(source.encoded()).unwrap());
        studio.camera = Camera::new(reference.width(), reference.height());
        let picture = studio.shoot(|queue| {
            queue.environment(&Environment::default().with_background([0; 4])).unwrap();
            queue.tilemap(map, &images, &MapView::at(queue.camera().size.as_vec2() / 2.0)).unwrap();
        });
        let is_marked = editor_marks(&source.tilemap());
        let mut wrong = reference
            .enumerate_pixels()
            .filter(|(x, y, it)| it[3] | pixel(&picture, *x, *y)[3] != 0 && apart(it.0, pixel(&picture, *x, *y)) > 1);
        assert_eq!(wrong.find(|&(x, y, _)| !is_marked(x, y)), None, "{path:?}");
    }
    assert!(!pictured.is_empty());
}
