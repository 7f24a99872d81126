use serde_json::json;
use sim_assets::Map;
use sim_core::glam::IVec2;
use sim_core::tilemap::{Cell, ObjectShape};
use tests::*;

use super::{fixture, warns};

fn import(changes: &[[&str; 2]]) -> Map {
    Map::load(&write_map(tempfile::tempdir().unwrap().path(), changes)).unwrap()
}

#[test]
fn a_tile_that_has_gone_from_its_tileset_is_left_out_and_named() {
    let map = Map::load(&fixture("stale_tile.tmx")).unwrap();
    let cells = map.tilemap().chunks[0].cells;
    assert_eq!([cells[0][0], cells[0][1], cells[1][0], cells[1][1]], [1, 2, 3, 0].map(Cell));
    warns(map.warnings(), "layer `floor`: cell (1, 1) has tile 9");

    let map = import(&[["name=\"route\"", "gid=\"99\""], ["<polyline points=\"0,0 3,4\"/>", ""]]);
    let object = map.tilemap().objects[1];
    assert_eq!((object.id, object.shape, object.cell), (1, ObjectShape::RECTANGLE, Cell::EMPTY));
    warns(map.warnings(), "object 1 has tile 99");

    for (file, from, to, frames, words) in [
        ("set.tsx", "tileid=\"5\"", "tileid=\"50\"", 1, "tile 3 shows tile 50"),
        ("chest.tx", "gid=\"6\"", "gid=\"60\"", 2, "chest.tx has tile 60"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let (path, file) = (write_map(folder.path(), &[]), folder.path().join("the art").join(file));
        std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace(from, to)).unwrap();
        let map = Map::load(&path).unwrap();
        assert_eq!((map.tilemap().frames.len(), map.tilemap().objects.len()), (frames, 2));
        warns(map.warnings(), words);
    }
}

#[test]
fn what_scripts_and_other_systems_get_wrong_changes_nothing() {
    let tidy = import(&[]);
    for change in [
        ["2147483651", "-2147483645"],
        ["set.tsx", "SET.tsx"],
        ["offsetx=\"1\"", "offsetx=\"1\" offsety=\"\" tintcolor=\"#fff\""],
        ["<map ", "\u{feff}\n<?xml version=\"1.0\"?><map "],
    ] {
        let map = import(&[change]);
        assert!(map.encoded() == tidy.encoded() && map.warnings().is_empty(), "{change:?}");
    }
}

#[test]
fn json_from_before_tiled_1_2_keeps_its_tiles_classes_and_properties() {
    let folder = tempfile::tempdir().unwrap();
    let path = write_map(folder.path(), &[]).with_extension("json");
    let tileset = json!({
        "firstgid": 1, "tilewidth": 8, "tileheight": 8, "image": "the art/tiles.png",
        "tiles": { "0": { "type": "grass" } }, "tileproperties": { "1": { "solid": true } },
    });
    let layer = json!({ "type": "tilelayer", "data": [1, 2] });
    let map =
        json!({ "width": 2, "height": 1, "tilewidth": 8, "tileheight": 8, "tilesets": [tileset], "layers": [layer] });
    std::fs::write(&path, map.to_string()).unwrap();
    let map = Map::load(&path).unwrap();
    let map = map.tilemap();
    assert_eq!((map.text(map.tiles[0].class), map.tiles[1].solid[1].as_ivec2()), ("grass", IVec2::ONE));
}

#[test]
fn classes_take_their_defaults_from_the_project_above_the_map() {
    let folder = tempfile::tempdir().unwrap();
    let door = r#"class="door"><properties><property name="lock" type="class" propertytype="Lock">
        <properties><property name="code" value="9"/></properties></property></properties>"#;
    let path = write_map(
        &folder.path().join("maps"),
        &[["name=\"route\" x=\"4\" y=\"9\">", &format!("y=\"9\" {door}")], ["name=\"ground\"", "class=\"door\""]],
    );
    warns(Map::load(&path).unwrap().warnings(), "the defaults of the class `Lock` are left out");

    let member = |name: &str, value| json!({ "name": name, "value": value });
    let spare = json!({ "name": "spare", "type": "class", "propertyType": "Lock", "value": { "pins": 2 } });
    let project = folder.path().join("game.tiled-project");
    let types = json!({ "propertyTypes": [
        { "name": "Lock", "type": "class", "members": [member("code", json!(1)), member("pins", json!(5))] },
        { "name": "door", "type": "class", "members": [member("open", json!(false)), spare] },
        { "name": "wall", "type": "class", "members": ([("solid", 0), ("gold", 0), ("hp", 30)].map(|it| member(it.0, json!(it.1)))) },
        { "name": "Colour", "type": "enum", "values": ["red"] },
    ] });
    std::fs::write(&project, types.to_string()).unwrap();
    let source = Map::load(&path).unwrap();
    let map = source.tilemap();
    let (chest, door) = (map.objects[0].properties, map.objects[1].properties);
    let of = |among, name| map.property(among, name).unwrap();
    let names = ["open", "lock.code", "lock.pins", "spare.code", "spare.pins"];
    assert_eq!(names.map(|name| of(door, name)), ["false", "9", "5", "1", "2"]);
    // The chest has its class from its tile. It sets `gold` itself, and its tile sets `solid`.
    assert_eq!(["gold", "solid", "hp"].map(|name| of(chest, name)), ["7", "true", "30"]);
    assert_eq!([of(map.tiles[1].properties, "hp"), of(map.layers[0].properties, "open")], ["30", "false"]);
    warns(source.warnings(), "");

    std::fs::write(&project, types.to_string().replace(r#"{"name":"pins","value":5}"#, &spare.to_string())).unwrap();
    says(Map::load(&path), "too many classes inside one another");
    std::fs::write(&project, "{").unwrap();
    assert!(Map::load(&path).unwrap().warnings()[0].contains("game.tiled-project: not valid JSON"));
}
