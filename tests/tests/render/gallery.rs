//! The viewer's gallery, far scenes, and playing in a scene.

use std::process::Command;

use tests::*;

use crate::examples::{example, screenshot};
use crate::studio::*;

#[test]
fn every_scene_of_the_gallery_is_built_in_and_draws_what_moves() {
    let (Some(viewer), folder) = (example("viewer"), tempfile::tempdir().unwrap()) else { return };
    let files = Vec::from_iter(repository().join("scenes/gallery").read_dir().unwrap().map(|it| it.unwrap().path()));
    assert!(!files.is_empty());
    for file in files {
        let (name, png) = (file.file_stem().unwrap(), folder.path().join("out.png"));
        let mut command = Command::new(&viewer);
        command.arg("--scene").arg(name).args(["--size", "160x90", "--quality", "low", "--screenshot"]).arg(&png);
        let output = command.output().unwrap();
        assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("warning"), "{output:?}");
        // The ground and the sky are nearly grey.
        let is_vivid = |it: &&image::Rgb<u8>| it.0.iter().max().unwrap() - it.0.iter().min().unwrap() > 80;
        assert!(image::open(png).unwrap().into_rgb8().pixels().filter(is_vivid).count() > 15, "{name:?}");
    }
}

/// A box, a vehicle, water, a cloth and particles. None is at a multiple of 1/16 m, which is all that an `f32` has at
/// 1,000 km.
fn yard(shift: f64) -> String {
    let at = |x: f64, y: f64, z: f64| format!("[{}, {}, {}]", x + shift, y + shift, z + shift);
    let wheels = [[0.5, 0.4], [0.5, -0.4], [-0.5, 0.4], [-0.5, -0.4]]
        .map(|[x, z]| format!("{{ position = [{x}, -0.1, {z}], radius = 0.2, driven = true, steers = {} }}", x > 0.0));
    format!(
        "ticks = 1\n\
        [[body]]\nkind = 'static'\nshape.box = [30, 0.5, 30]\nposition = {}\n\
        [[body]]\nshape.box = [0.5, 0.5, 0.5]\nmass = 50\nposition = {}\n\
        [[body]]\nname = 'cart'\nshape.box = [0.6, 0.1, 0.3]\nmass = 100\nposition = {}\n\
        [[vehicle]]\nbody = 'cart'\ntorque = 50\nwheels = [{}]\n\
        [[water]]\nhalf_extents = [0.3, 0.3, 0.3]\ndensity = 1\nposition = {}\n\
        [[cloth]]\ncorners = [{}, {}, {}]\npoints = [4, 4]\npinned = [0, 1, 2, 3]\n\
        [[emitter]]\nrate = 60\nspeed = 3\nspread = 0\nsize = 0.1\ncolour = [255, 0, 0, 255]\nposition = {}\n",
        at(0.03, -0.47, 0.03),
        at(0.03, 0.53, 0.03),
        at(-1.53, 0.33, 0.09),
        wheels.join(", "),
        at(1.03, 0.34, 0.97),
        at(1.09, 1.03, 0.03),
        at(2.09, 1.03, 0.03),
        at(1.09, 0.22, 0.03),
        at(-0.78, 0.47, 0.03),
    )
}

#[test]
fn a_scene_1000_km_out_on_each_axis_looks_as_it_does_at_the_origin() {
    let (Some(viewer), folder) = (example("viewer"), tempfile::tempdir().unwrap()) else { return };
    for more in [&["--ticks", "20"][..], &["--ticks", "0", "--colliders"]] {
        let [near, far] = [0.0, 1e6].map(|shift| {
            std::fs::write(folder.path().join("yard.toml"), yard(shift)).unwrap();
            screenshot(&viewer, &folder.path().join("yard.toml"), more).unwrap()
        });
        assert!(differing(&near, &vec![near[0]; near.len()], 40) > 200);
        assert!(differing(&near, &far, 24) < 12, "{more:?}: {}", differing(&near, &far, 24));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn after_a_drag_a_throw_or_a_drive_going_back_and_on_again_comes_to_the_same_hash() {
    use sim_assets::scene::Scene;

    use crate::probe::*;
    let Some((viewer, screen)) = example("viewer").zip(Screen::new()) else { return };
    std::fs::write(screen.file("yard.toml"), yard(0.0)).unwrap();
    let mut command = screen.command(viewer, "--size 240x160");
    command.arg(screen.file("yard.toml")).stdout(std::fs::File::create(screen.file("said")).unwrap());
    let mut process = Process(command.spawn().unwrap());
    let window = screen.active_window();

    let said = || std::fs::read_to_string(screen.file("said")).unwrap();
    let now = || {
        let before = said().len();
        screen.xdotool("key h");
        let line = eventually("a hash", || said()[before..].strip_suffix('\n').map(str::to_owned));
        let words = Vec::from_iter(line.split(' '));
        (words[1].parse::<u64>().unwrap(), u64::from_str_radix(words[3], 16).unwrap())
    };
    let at = |tick: u64| eventually("the tick", || Some(now()).filter(|it| it.0 == tick));
    let run_for = |ticks: u64| {
        let from = now().0;
        eventually("some ticks", || (now().0 >= from + ticks).then_some(()));
    };
    let untouched = |ticks: u64| {
        let mut world = play(&Scene::parse(&yard(0.0), "yard.toml".as_ref()).unwrap()).0;
        run(&mut world, ticks as _);
        (ticks, world.hash())
    };
    run_for(20);
    screen.xdotool("key space key Home");
    assert_eq!(at(0), untouched(0));

    // Each starts from the first tick, and so takes the place of the one before.
    let drag = format!("mousedown 1 sleep 0.2 mousemove --window {window} 130 40");
    for (start, end) in [(&drag[..], "mouseup 1"), ("key t", "keyup t"), ("keydown w keydown a", "keyup w keyup a")] {
        screen.point_at(&window, [122, 82]);
        screen.xdotool(start);
        screen.xdotool("key space");
        run_for(20);
        screen.xdotool(end);
        run_for(5);
        screen.xdotool("key space");
        let played = now();
        assert_ne!(played, untouched(played.0), "{start} did nothing");

        screen.xdotool("key Home");
        assert_eq!(at(0), untouched(0));
        screen.xdotool(&format!("key --delay 25 --repeat {} period", played.0));
        assert_eq!(at(played.0), played, "stepping through {start}");
        screen.xdotool("key Home");
        at(0);
        screen.xdotool("key End");
        assert_eq!(at(played.0), played, "seeking past {start}");
        screen.xdotool("key Home");
        at(0);
    }
    screen.xdotool("key Escape");
    assert!(eventually("the end", || process.0.try_wait().unwrap()).success());
}
