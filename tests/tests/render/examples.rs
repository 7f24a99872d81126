//! The examples, as programs.

use std::path::{Path, PathBuf};
use std::process::Command;

use sim_assets::Asset;
use tests::*;

use crate::studio::*;

pub fn example(name: &str) -> Option<PathBuf> {
    let path = std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join(name);
    let path = path.with_extension(std::env::consts::EXE_EXTENSION);
    (!path.exists()).then(|| skip(&format!("the example `{name}`, which `cargo test --workspace` builds,")));
    gpu().and(Some(path).filter(|path| path.exists()))
}

/// The picture, or what was said of the fault.
pub fn screenshot(viewer: &Path, file: &Path, more: &[&str]) -> Result<Vec<[u8; 4]>, String> {
    screenshot_and_warnings(viewer, file, more).map(|it| it.0)
}

fn screenshot_and_warnings(viewer: &Path, file: &Path, more: &[&str]) -> Result<(Vec<[u8; 4]>, String), String> {
    let (folder, mut command) = (tempfile::tempdir().unwrap(), Command::new(viewer));
    let png = folder.path().join("out.png");
    command.arg(file).args(["--size", "96x64", "--quality", "low", "--screenshot"]).arg(&png).args(more);
    let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    if !output.status.success() {
        // Only a desync is found after the picture is written.
        assert!(output.status.code() == Some(1) && png.exists() == said.contains("unlike the replay"), "{output:?}");
        return Err(said);
    }
    let picture = image::open(png).unwrap().into_rgba8();
    assert_eq!(picture.dimensions(), (96, 64));
    Ok((picture.as_chunks().0.to_vec(), said))
}

#[test]
fn the_viewer_shows_each_kind_of_file_with_no_display_and_cooked_files_alike() {
    let Some(viewer) = example("viewer") else { return };
    let folder = tempfile::tempdir().unwrap();
    let (folder, tone) = (folder.path(), Vec::from_iter((0..4000).map(|at| (at % 200) as u8)));
    let two_sided = |model: &mut serde_json::Value| {
        model["materials"][0] =
            serde_json::json!({ "doubleSided": true, "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    };
    for source in [write_model(folder, two_sided), write_map(folder, &[]), write_wav(folder, [1, 1, 8], &tone)] {
        Asset::load(&source).unwrap().cook(&folder.join("cooked"), &|_, _| ()).unwrap();
        let [plain, cooked] = [&source, &folder.join("cooked")].map(|file| screenshot(&viewer, file, &[]).unwrap());
        assert!(differing(&plain, &vec![plain[0]; plain.len()], 12) > 50, "{source:?}");
        assert!(differing(&plain, &cooked, 32) < 40, "{source:?}");
    }
    let scene = repository().join("scenes/playground.toml");
    let [early, late] = ["0", "90"].map(|ticks| screenshot(&viewer, &scene, &["--ticks", ticks]).unwrap());
    assert!(differing(&early, &late, 24) > 20);

    says(screenshot(&viewer, &folder.join("absent.glb"), &[]), "absent.glb: cannot read");
    says(screenshot(&viewer, &folder.join("100%.bin"), &[]), "not a valid glTF");
    says(screenshot(&viewer, &folder.join("model.gltf"), &["--clip", "run"]), "there is no clip `run`");
}

#[test]
fn the_viewer_sees_through_a_wall_that_hides_what_moves_but_not_through_the_floor() {
    let (Some(viewer), folder) = (example("viewer"), tempfile::tempdir().unwrap()) else { return };
    // Wide and low, as a pile is.
    let boxes = "[[body]]\nshape.box = [1, 1, 1]\nposition = [-20, 1, -20]\nrepeat = { count = [5, 1, 5], step = [10, 0, 10] }\n";
    let fixed = |half, position| format!("[[body]]\nkind = 'static'\nshape.box = {half}\nposition = {position}\n");
    let (floor, wall) = (fixed("[200, 0.2, 200]", "[0, -0.2, 0]"), fixed("[30, 15, 0.5]", "[0, 15, 23]"));
    let [bare, floored, walled] = [String::new(), floor.clone(), floor + &wall].map(|more| {
        std::fs::write(folder.path().join("it.toml"), format!("{boxes}{more}")).unwrap();
        screenshot(&viewer, &folder.path().join("it.toml"), &["--ticks", "0"]).unwrap()
    });
    // A solid floor is a bluer grey than the sky's ground, which would show through one that is not.
    let bluish = |picture: &[[u8; 4]]| picture[96 * 48..].iter().filter(|it| it[2].saturating_sub(it[0]) > 14).count();
    assert!(bluish(&bare) < 96 && bluish(&floored) > 96 * 14);
    let coloured = |picture: &[[u8; 4]]| picture.iter().filter(|it| it[0].abs_diff(it[2]) > 60).count();
    assert!(coloured(&floored) > 20 && 2 * coloured(&walled) > coloured(&floored));
}

#[test]
fn the_scene_of_a_level_that_is_not_fetched_says_how_to_get_it() {
    let (text, folder) =
        (std::fs::read_to_string(repository().join("scenes/level.toml")), tempfile::tempdir().unwrap());
    let scene = sim_assets::scene::Scene::parse(&text.unwrap(), &folder.path().join("scenes/level.toml"));
    says(scene, "to get it, run `cargo run --release -- fetch-assets --assets data/game`");
}

#[test]
fn scrubbing_a_replay_to_and_fro_across_a_growth_shows_what_playing_it_does() {
    let (Some(viewer), folder) = (example("viewer"), tempfile::tempdir().unwrap()) else { return };
    let text = "[[body]]\nkind = 'static'\nshape.box = [4, 0.2, 4]\n\
        [[body]]\nshape.box = [0.4, 0.4, 0.4]\nposition = [0, 2, 0]\nspin = [1, 2, 3]\nrepeat = { count = [1, 6, 1], step = [0.2, 1.5, 0] }\n\
        [[event]]\ntick = 50\ncapacities = { bodies = 99 }";
    let (scene, path) =
        (sim_assets::scene::Scene::parse(text, "tower.toml".as_ref()).unwrap(), folder.path().join("it"));
    let mut world = play(&scene).0;
    let mut recorder = sim_assets::replay::Recorder::create(&path, &scene, &world, 0).unwrap();
    for _ in 0..120 {
        run(&mut world, 1);
        recorder.record(&world, &[]);
    }
    recorder.finish().unwrap();
    let [early, late, back, again] = ["37", "111", "120,37", "60,3,999,49,50,0,111"]
        .map(|ticks| screenshot(&viewer, &path, &["--ticks", ticks]).unwrap());
    assert!(back == early && again == late && differing(&early, &late, 24) > 20);
}

#[test]
fn a_replay_from_an_older_revision_plays_and_scrubs_with_one_notice() {
    let Some(viewer) = example("viewer") else { return };
    let (path, now) = (repository().join("tests/fixtures/scene-1.replay"), sim_core::SIMULATION_REVISION);
    let [early, late, back, again] = ["7", "30", "30,7", "30,0,16,99"].map(|ticks| {
        let (picture, said) = screenshot_and_warnings(&viewer, &path, &["--ticks", ticks]).unwrap();
        assert!(said.contains(&format!("simulation revision 5, and this is revision {now}")), "{said}");
        assert_eq!(said.matches("scene-1.replay").count(), 1, "{said}");
        picture
    });
    assert!(back == early && again == late && early != late);
}

#[test]
fn a_replay_of_this_revision_that_does_not_match_is_a_desync() {
    let (Some(viewer), folder) = (example("viewer"), tempfile::tempdir().unwrap()) else { return };
    let scene = sim_assets::scene::Scene::parse("[[body]]\nshape.sphere = 1", "ball.toml".as_ref()).unwrap();
    let (mut world, path) = (play(&scene).0, folder.path().join("it"));
    let mut recorder = sim_assets::replay::Recorder::create(&path, &scene, &world, 0).unwrap();
    for tick in 0..9 {
        if tick == 5 {
            let ball = world.physics.ids().next().unwrap();
            world.physics.remove(ball).unwrap();
        }
        run(&mut world, 1);
        recorder.record(&world, &[]);
    }
    recorder.finish().unwrap();
    says(screenshot(&viewer, &path, &["--ticks", "9,2"]), "unlike the replay after 6 ticks");
}

#[cfg(target_os = "linux")]
#[test]
fn tiles_scrolls_as_its_hero_runs_on_keys_from_a_file() {
    use crate::probe::*;
    let Some((tiles, screen)) = example("tiles").zip(Screen::new()) else { return };
    std::fs::write(screen.file("keys"), "run = K\nquit = X\n").unwrap();
    let mut game = Process(
        screen.command(tiles, "--input").arg(screen.file("keys")).env("WINIT_X11_SCALE_FACTOR", "0.5").spawn().unwrap(),
    );
    let window = screen.active_window();
    let shows_wall =
        || screen.colour(&window, [10, 67]).into_iter().zip([154, 162, 180]).all(|(a, b)| a.abs_diff(b) < 45);
    eventually("the wall", || shows_wall().then_some(()));
    screen.xdotool("keydown k");
    eventually("the view to scroll", || (!shows_wall()).then_some(()));
    screen.xdotool("keyup k key x");
    assert!(eventually("the end", || game.0.try_wait().unwrap()).success());
}

#[test]
fn the_viewer_lights_a_model_by_an_environment_map_alone_and_shows_it_behind() {
    let Some(viewer) = example("viewer") else { return };
    let folder = tempfile::tempdir().unwrap();
    let grey = |model: &mut serde_json::Value| {
        model["materials"][0] = serde_json::json!({ "doubleSided": true, "pbrMetallicRoughness": { "baseColorFactor": [0.3, 0.3, 0.3, 1] } });
    };
    let (model, map) = (write_model(folder.path(), grey), folder.path().join("green.hdr"));
    let more = ["--environment", map.to_str().unwrap()];
    says(screenshot(&viewer, &model, &more), "green.hdr: cannot read the environment map");
    std::fs::write(&map, b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\0\x80\0\x80\0\x80\0\x80").unwrap();
    let picture = screenshot(&viewer, &model, &more).unwrap();
    assert!(apart(picture[0], [0, srgb(0.5), 0, 255]) < 4, "{:?}", picture[0]);
    assert!(picture.iter().all(|&[red, _, blue, _]| red < 4 && blue < 4));
    assert!(differing(&picture, &vec![picture[0]; picture.len()], 4) > 50);
}
