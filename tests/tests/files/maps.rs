use std::io::Write;

use image::RgbaImage;
use sim_assets::{Error, Map};
use sim_core::glam::{IVec2, Vec2};
use sim_core::render::{Camera, DrawLimits, ImageId, MapView, RenderQueue, Sprite};
use sim_core::tilemap::{Cell, LayerKind, ObjectShape, Tilemap, TilemapId};
use sim_core::{Capacities, OwnedWorld, Settings};
use tests::*;

const CSV: &str = r#"<data encoding="csv">1,2,0,2147483651,4,0</data>"#;
const LIMITS: DrawLimits = DrawLimits::new().with_sprites(20_000);

fn import(changes: &[[&str; 2]]) -> Result<Map, Error> {
    Map::load(&write_map(tempfile::tempdir().unwrap().path(), changes))
}

fn in_world(map: &Map) -> (OwnedWorld, TilemapId) {
    let capacities = Capacities::new().with_tilemaps(1).with_tilemap_bytes(map.encoded().len() as u32);
    let mut world = world_with(capacities.with_draw_bytes(LIMITS.bytes()), Settings::default());
    let id = world.tilemaps.add(map.encoded()).unwrap();
    (world, id)
}

/// What is drawn of the rectangle from `corner` on.
fn sprites((world, map): &mut (OwnedWorld, TilemapId), corner: Vec2, (width, height): (u32, u32)) -> Vec<Sprite> {
    world.draw.rewind();
    let mut queue = RenderQueue::new(world, &LIMITS, &Camera::new(width, height), 1.0).unwrap();
    queue
        .tilemap(
            *map,
            &[0, 1, 2].map(ImageId::new),
            &MapView::at(corner + Vec2::new(width as f32, height as f32) / 2.0),
        )
        .unwrap();
    queue.finish().sprites.to_vec()
}

fn paint(map: &Map, size: (u32, u32)) -> RgbaImage {
    let (mut picture, images) =
        (RgbaImage::new(size.0, size.1), Vec::from_iter(map.images().iter().map(|it| (it.size(), it.to_rgba8(0)))));
    for sprite in sprites(&mut in_world(map), Vec2::ZERO, size) {
        let (([width, _], texels), half) =
            (&images[sprite.texture.index()], (sprite.across.abs() + sprite.down.abs()) / 2.0);
        let [first, last] =
            [-half, half].map(|side| (sprite.centre() + side).as_uvec2().min([size.0 - 1, size.1 - 1].into()));
        for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
            let offset = Vec2::new(x as f32 + 0.5, y as f32 + 0.5) - sprite.origin;
            let within = Vec2::new(
                offset.dot(sprite.across) / sprite.across.length_squared(),
                offset.dot(sprite.down) / sprite.down.length_squared(),
            );
            if within.cmpge(Vec2::ZERO).all() && within.cmplt(Vec2::ONE).all() {
                let at = (Vec2::from_slice(&sprite.source) + within * Vec2::from_slice(&sprite.source[2..])).as_uvec2();
                let texel: [u8; 4] = texels.as_chunks().0[(at.y * width + at.x) as usize];
                image::Pixel::blend(
                    picture.get_pixel_mut(x, y),
                    &[0, 1, 2, 3].map(|at| (u32::from(texel[at]) * u32::from(sprite.tint[at]) / 255) as u8).into(),
                );
            }
        }
    }
    picture
}

#[test]
fn each_real_map_is_drawn_as_tiled_draws_it() {
    let Some(files) = data_files(&["tmx", "tmj"]) else { return };
    let pictured: Vec<_> = files.iter().filter(|path| path.with_extension("reference.png").exists()).collect();
    for path in &pictured {
        let reference = image::open(path.with_extension("reference.png")).unwrap().into_rgba8();
        let source = Map::load(path).unwrap();
        let (picture, map) = (paint(&source, reference.dimensions()), source.tilemap());
        picture
            .save(
                std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(path.with_extension("png").file_name().unwrap()),
            )
            .unwrap();
        let is_marked = editor_marks(&map);
        let mut differing =
            picture.enumerate_pixels().zip(reference.pixels()).filter(|((_, _, a), b)| *a != *b && a[3] | b[3] != 0);
        assert_eq!(differing.find(|((x, y, _), _)| !is_marked(*x, *y)), None, "{path:?}");
    }
    assert!(!pictured.is_empty());
}

/// All that a map has, but for its tiles' pictures, without the places in its arrays.
fn describe(map: &Tilemap<'_>) -> Vec<String> {
    let properties = |span: sim_core::tilemap::Span| {
        let named = map.properties[span.range()].iter().map(|it| (map.text(it.name), map.text(it.value)));
        named.rev().collect::<std::collections::BTreeMap<_, _>>()
    };
    let layers = map.layers.iter().map(|it| {
        let chunks = if it.kind == LayerKind::TILES { &map.chunks[it.items.range()] } else { &[] };
        format!(
            "{:?}",
            (map.text(it.name), it.kind, it.offset, it.parallax, it.tint, it.bounds, properties(it.properties), chunks)
        )
    });
    let objects = map.objects.iter().map(|it| {
        let (name, class, points) = (map.text(it.name), map.text(it.class), &map.points[it.points.range()]);
        format!(
            "{:.2?}",
            (it.id, it.shape, name, class, it.position, it.size, it.cell, points, properties(it.properties))
        )
    });
    layers.chain(objects).collect()
}

#[test]
fn every_real_map_imports_and_its_two_formats_agree() {
    let Some(files) = data_files(&["tmx"]) else { return };
    let mut pairs = 0;
    for path in files {
        let (map, text) = (Map::load(&path).unwrap(), std::fs::read_to_string(&path).unwrap());
        let (tilemap, twin) = (map.tilemap(), path.with_extension("tmj"));
        let tile_layers = tilemap.layers.iter().filter(|it| it.kind == LayerKind::TILES).count();
        assert_eq!(
            [tile_layers, tilemap.objects.len()],
            ["<layer ", "<object "].map(|tag| text.matches(tag).count()),
            "{path:?}"
        );
        if twin.exists() {
            assert_eq!(describe(&tilemap), describe(&Map::load(&twin).unwrap().tilemap()), "{path:?}");
            pairs += 1;
        }
    }
    assert!(pairs > 0);
}

#[test]
fn a_map_has_what_its_files_say() {
    let mut stored = in_world(&import(&[]).unwrap());
    let map = stored.0.tilemaps.get(stored.1).unwrap();
    let (chest, route, ground) = (map.objects[0], map.objects[1], map.layers[0]);
    assert_eq!((ground.offset.x, ground.tint[3], map.cell(0, IVec2::Y)), (3.0, 128, Cell(Cell::FLIP_X | 3)));
    assert_eq!(
        [IVec2::ZERO, IVec2::X, IVec2::Y].map(|at| map.solid(at).map(|it| it[0].y)),
        [None, Some(0.0), Some(0.75)]
    );
    assert_eq!(
        (route.shape, &map.points[route.points.range()]),
        (ObjectShape::POLYLINE, &[Vec2::ZERO, Vec2::new(3.0, 4.0)][..])
    );
    assert_eq!(
        (map.text(chest.name), map.text(chest.class), chest.cell, chest.size),
        ("chest", "wall", Cell(2), Vec2::splat(8.0))
    );
    assert_eq!(
        ["gold", "lock.keys.0", "solid"].map(|it| map.property(chest.properties, it).unwrap()),
        ["7", "iron", "true"]
    );
    // The animated tile shows its frames for six ticks and three.
    let shown = (0..10).map(|_| (sprites(&mut stored, Vec2::ZERO, (99, 99))[3].source[0], run(&mut stored.0, 1)).0);
    assert_eq!(shown.collect::<Vec<_>>(), [10.0, 10.0, 10.0, 10.0, 10.0, 10.0, 19.0, 19.0, 19.0, 10.0]);
}

#[test]
fn every_encoding_gives_the_same_cells() {
    use base64::Engine;
    let (expected, cells) = (import(&[]).unwrap(), [1, 2, 0, Cell::FLIP_X | 3, 4, 0]);
    let (bytes, level) = (bytemuck::bytes_of(&cells), flate2::Compression::best());
    let (mut zlib, mut gzip) =
        (flate2::write::ZlibEncoder::new(vec![], level), flate2::write::GzEncoder::new(vec![], level));
    zlib.write_all(bytes).and(gzip.write_all(bytes)).unwrap();
    let zstd = [&[0x28, 0xB5, 0x2F, 0xFD, 0x20, 24, 0xC1, 0, 0], bytes].concat();
    let packed =
        [("", bytes.to_vec()), ("zlib", zlib.finish().unwrap()), ("gzip", gzip.finish().unwrap()), ("zstd", zstd)];
    let data = |name: &str, bytes: &[u8]| {
        format!(
            r#"<data encoding="base64" compression="{name}"> {} </data>"#,
            base64::prelude::BASE64_STANDARD.encode(bytes)
        )
    };
    for (name, bytes) in packed {
        assert!(import(&[[CSV, &data(name, &bytes)]]).unwrap().encoded() == expected.encoded(), "{name}");
        says(import(&[[CSV, &data(name, &bytes[..bytes.len() - 9])]]), "cut off");
    }
    let tags = format!("<data>{}</data>", cells.map(|cell| format!(r#"<tile gid="{cell}"/>"#)).concat());
    assert!(import(&[[CSV, &tags]]).unwrap().encoded() == expected.encoded());
}

#[test]
fn an_infinite_map_takes_room_only_for_its_chunks() {
    let chunks = [-1_000_000, 999_999]
        .map(|at| format!(r#"<chunk x="{at}" y="{at}" width="2" height="1">1,2</chunk>"#))
        .concat();
    let mut stored = in_world(&import(&[["1,2,0,2147483651,4,0", &chunks]]).unwrap());
    let map = stored.0.tilemaps.get(stored.1).unwrap();
    let expected = [[-1_000_000, -1_000_000], [-999_999, -1_000_000], [999_999, 999_999], [1_000_000, 999_999]];
    assert!(map.cells(0).map(|it| it.0.to_array()).eq(expected) && map.chunks.len() == 3 && map.collider_count() == 2);
    assert_eq!(sprites(&mut stored, Vec2::splat(-8e6), (64, 64)).len(), 2);
}

#[test]
fn whatever_the_orientation_a_view_draws_just_what_it_shows_of_the_whole() {
    let grids = [
        "orthogonal\" renderorder=\"left-up",
        "isometric",
        "staggered",
        "hexagonal\" staggeraxis=\"x\" hexsidelength=\"4",
        "oblique\" skewx=\"5\" skewy=\"-2",
    ];
    let data = format!(r#"width="50" height="40"><data encoding="csv">{}</data>"#, ["1"; 2000].join(","));
    for grid in grids {
        let mut stored = in_world(
            &import(&[["orthogonal", grid], [&format!(r#"width="3" height="2" offsetx="1">{CSV}"#), &data]]).unwrap(),
        );
        let (whole, corner) = (sprites(&mut stored, Vec2::splat(-999.0), (3000, 3000)), Vec2::new(90.5, 110.5));
        let places = whole
            .iter()
            .map(|it| it.origin - 999.0 - corner)
            .filter(|it| it.cmpgt(Vec2::splat(-8.0)).all() && it.cmplt(Vec2::splat(40.0)).all());
        let part = sprites(&mut stored, corner, (40, 40));
        assert!(whole.len() == 2001 && part.len() > 20 && places.eq(part.iter().map(|it| it.origin)), "{grid}");
    }
}

#[test]
fn each_fault_names_its_file_and_cause() {
    let nested = "<group>".repeat(50_000) + &"</group>".repeat(50_001);
    let absent = std::fs::read("no such file").unwrap_err();
    let gone = format!("gone.tsx: {absent}");
    let cases = [
        (["</map>", ""], "not valid XML"),
        (["set.tsx", "gone.tsx"], &gone),
        (["set.tsx", "chest.tx"], "is a `template`, not a Tiled tileset"),
        (["chest.tx", "gone.tx"], "object 2: template: cannot read"),
        (["1,2,0", "1,x,0"], "`x` is not a tile's number"),
        (["1,2,0", "1,2"], "it has 5 cells of 6"),
        (["csv", "rot13"], "the encoding `rot13` is unknown"),
        (["orthogonal", "round"], "the orientation `round` is unknown"),
        (["tilewidth=\"8\"", "tilewidth=\"0\""], "`tilewidth` must be a whole number above zero"),
        (["width=\"3\" height=\"2\"", "width=\"99999\" height=\"99999\""], "beyond the limit"),
        (["firstgid=\"1\"", "firstgid=\"4000000000\""], "beyond the limit"),
        (["x=\"4\"", "x=\"NaN\""], "object 1: `x` must be a finite number"),
        (["</group>", &nested], "levels of nesting"),
    ];
    for (change, words) in cases {
        says(import(&[change]), "map.tmx: ");
        says(import(&[change]), words);
    }
    let folder = tempfile::tempdir().unwrap();
    let path = write_map(folder.path(), &[["offsetx=\"1\"", "mode=\"add\""]]);
    assert_eq!(Map::load(&path).unwrap().warnings(), ["layer `ground`: its blend mode `add` is left out"]);
    std::fs::remove_file(folder.path().join("the art/tiles.png")).unwrap();
    says(Map::load(&path), &format!("tiles.png: {absent}"));
}
