use sample_game::scene::{Collectable, Crate, OrbitLight, Player};
use sample_rules::LEVEL_ONLY;
use sim_core::glam::{Vec3, vec3};
use sim_core::threads::Serial;

use crate::command::*;
use crate::house::*;

#[test]
fn nothing_is_placed_in_the_pit_in_the_sealed_room_or_on_the_roof_and_a_gem_is_upstairs() {
    let folder = Folder::new();
    let mut blocks = house();
    // A box of sky that faces inward, whose floor is far larger than the house.
    blocks.push([vec3(35.0, 30.0, 35.0), vec3(-35.0, -9.0, -35.0)]);
    let (level, mut theatre) = (write_level(&folder, "house", &blocks), theatre());
    for seed in 0..5 {
        let scene = theatre.stage(sample_game::Start::New { level: level.parse().unwrap(), seed }).unwrap().scene;
        let gems = Vec::from_iter(scene.all::<Collectable>().iter().map(|it| it.position.get()));
        let crates = scene.all::<Crate>().into_iter().map(|it| it.position.get());
        for place in crates.chain(gems.clone()).chain([scene.one::<Player>().position.get()]) {
            assert!((0.0..6.0).contains(&place.y) && !is_over(PIT, place) && !is_over(SEALED, place), "{place}");
        }
        assert!(gems.iter().any(|gem| gem.y > UPSTAIRS) && gems.iter().any(|gem| gem.y < 1.0));
    }
}

#[test]
fn piles_stand_still_and_lights_circle_clear_of_walls() {
    let folder = Folder::new();
    for level in ["arena".to_owned(), write_level(&folder, "house", &house())] {
        let mut stage = new_game(&level, 1);
        let (crates, lights) = (stage.scene.all::<Crate>(), stage.scene.all::<OrbitLight>());
        let (mut world, mut furthest) = (stage.world(), vec![0.0_f32; lights.len()]);
        for _ in 0..170 {
            sample_rules::tick(&mut world, &[]).unwrap();
            world.tick(&Serial);
            for ((_, light), (placed, furthest)) in
                world.tables.view::<sample_rules::OrbitLight>().unwrap().iter().zip(lights.iter().zip(&mut furthest))
            {
                assert!((light.arm.length() - light.radius).abs() < 1e-4);
                assert_eq!(world.physics.closest_point(light.position_before(0.0), 0.05, &LEVEL_ONLY), Ok(None));
                *furthest = sim_core::lanes::Lanes::max(*furthest, light.arm.distance(placed.arm.get()) / light.radius);
            }
        }
        assert!(furthest.iter().all(|&radii| radii > 0.5), "{furthest:?}");
        for ((_, row), placed) in world.tables.view::<sample_rules::Crate>().unwrap().iter().zip(crates) {
            let body = world.physics.body(row.body).unwrap();
            assert!(body.asleep && body.position.distance(placed.position.get()) < 0.05, "{level}: {body:?}");
        }
    }
}

#[test]
fn the_autopilot_wins_in_a_small_room_over_narrow_bridges_and_far_from_the_origin() {
    let folder = Folder::new();
    let slab = |x: f32, half: Vec3| [vec3(x, 0.0, 0.0) - half, vec3(x, 0.0, 0.0) + half];
    let (island, bridge) = (vec3(4.0, 0.5, 4.0), vec3(5.0, 0.5, 0.5));
    let far = Vec::from_iter(house().into_iter().map(|block| block.map(|corner| corner + vec3(2000.0, 300.0, -900.0))));
    for blocks in
        [vec![slab(0.0, vec3(3.0, 0.5, 3.0))], vec![slab(-9.0, island), slab(0.0, bridge), slab(9.0, island)], far]
    {
        assert_clean_win(
            &folder.report(&format!("--no-render --autopilot --level {}", write_level(&folder, "it", &blocks))),
        );
    }
}

#[test]
fn a_level_that_cannot_be_played_says_why() {
    let folder = Folder::new();
    write_level(&folder, "wall", &[[Vec3::ZERO, vec3(9.0, 9.0, 0.1)]]);
    write_level(&folder, "stool", &[[Vec3::ZERO, vec3(2.0, 1.0, 2.0)]]);
    folder.write("junk.glb", "junk");
    for (level, words) in [
        ("wall.gltf", "wall.gltf: the level has no floor:"),
        ("stool.gltf", "stool.gltf: the level has no floor large enough"),
        ("junk.glb", "junk.glb"),
        ("dungoen", "no such level: give arena, dungeon, outpost"),
        ("dungeon", "needs the pack `kaykit-dungeon`: get it with `sample-game fetch-assets --assets data`"),
        ("outpost --assets elsewhere", "get it with `sample-game fetch-assets --assets elsewhere`"),
    ] {
        folder.refuses(&format!("--no-render --level {level}"), 1, words);
    }
}

#[test]
fn cooked_packs_their_sources_and_damaged_cooked_files_give_the_same_game() {
    let (Some(cooked), folder) = (cooked_packs(), Folder::new()) else { return };
    let (source, level) = ("level-resoforge-arena/arena.glb", "--no-render --autopilot --ticks 200 --level outpost");
    for part in ["damaged/cooked/level-resoforge-arena", "damaged/level-resoforge-arena"] {
        std::fs::create_dir_all(folder.file(part)).unwrap();
    }
    for file in [source, &format!("cooked/{source}.cooked"), "cooked/outpost.survey"] {
        let mut bytes = std::fs::read(cooked.join(file)).unwrap();
        bytes[5000] ^= u8::from(file != source);
        folder.write(&format!("damaged/{file}"), bytes);
    }
    let damaged = folder.run(&format!("{level} --assets damaged --json"));
    assert!(String::from_utf8_lossy(&damaged.stderr).contains("its source is used"));
    assert_eq!(folder.report(&format!("{level} --assets {}", cooked.display()))["hash"], report_of(&damaged)["hash"]);

    let packs = sample_game::packs::Packs::new(Some(cooked));
    let level = sample_game::level::Level::load(&"outpost".parse().unwrap(), 0, &packs).unwrap();
    let load =
        |folder: &std::path::Path, hash| sample_game::level::Survey::load(&folder.join("cooked/outpost.survey"), hash);
    assert!(load(cooked, level.hash).is_some() && load(cooked, !level.hash).is_none());
    assert!(load(&folder.file("damaged"), level.hash).is_none());
}
