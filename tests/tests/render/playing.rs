//! The viewer in a window: choosing a scene, and playing in it.

use sim_assets::scene::Scene;
use tests::*;

use crate::examples::example;
use crate::gallery::yard;
use crate::probe::*;

/// A tick, and the hash then.
type Moment = (u64, u64);

struct Viewer<'a> {
    screen: &'a Screen,
    process: Process,
}

impl<'a> Viewer<'a> {
    fn start(screen: &'a Screen, command: &mut std::process::Command) -> Self {
        let said = std::fs::File::create(screen.file("said")).unwrap();
        Self { screen, process: Process(command.stdout(said).spawn().unwrap()) }
    }

    fn now(&self) -> Moment {
        let said = || std::fs::read_to_string(self.screen.file("said")).unwrap();
        let before = said().len();
        self.screen.xdotool("key h");
        let line = eventually("a hash", || said()[before..].strip_suffix('\n').map(str::to_owned));
        let words = Vec::from_iter(line.split(' '));
        (words[1].parse().unwrap(), u64::from_str_radix(words[3], 16).unwrap())
    }

    fn at(&self, tick: u64) -> Moment {
        eventually("the tick", || Some(self.now()).filter(|it| it.0 == tick))
    }

    fn run_for(&self, ticks: u64) {
        let from = self.now().0;
        eventually("some ticks", || (self.now().0 >= from + ticks).then_some(()));
    }

    /// With debug assertions, an allocation in a frame would have ended it already.
    fn quit(mut self) {
        self.screen.xdotool("key Escape");
        assert!(eventually("the end", || self.process.0.try_wait().unwrap()).success());
    }
}

fn untouched(scene: &str, ticks: u64) -> Moment {
    let mut world = play(&Scene::parse(scene, "scene.toml".as_ref()).unwrap()).0;
    run(&mut world, ticks as _);
    (ticks, world.hash())
}

#[test]
fn a_key_or_a_click_chooses_a_scene_of_the_gallery() {
    let Some((program, screen)) = example("viewer").zip(Screen::new()) else { return };
    let viewer = Viewer::start(&screen, &mut screen.command(program, "--size 240x160"));
    // The list's first row.
    screen.point_at(&screen.active_window(), [10, 33]);
    for (choice, name) in [("key Next", "shapes"), ("click 1", "stacks"), ("key Prior", "far")] {
        let scene = std::fs::read_to_string(repository().join(format!("scenes/gallery/{name}.toml"))).unwrap();
        viewer.now();
        screen.xdotool(&format!("{choice} sleep 0.5"));
        eventually(name, || Some(viewer.now()).filter(|&now| now == untouched(&scene, now.0)));
    }
    viewer.quit();
}

#[test]
fn after_a_drag_a_throw_or_a_drive_going_back_and_on_again_comes_to_the_same_hash() {
    let (Some((program, screen)), yard) = (example("viewer").zip(Screen::new()), yard(0.0)) else { return };
    std::fs::write(screen.file("yard.toml"), &yard).unwrap();
    let viewer = Viewer::start(&screen, screen.command(program, "--size 240x160").arg(screen.file("yard.toml")));
    let window = screen.active_window();
    viewer.run_for(20);
    screen.xdotool("key space key Home");
    assert_eq!(viewer.at(0), untouched(&yard, 0));

    // Each starts from the first tick, and so takes the place of the one before.
    let drag = format!("mousedown 1 sleep 0.2 mousemove --window {window} 130 40");
    for (start, end) in [(&drag[..], "mouseup 1"), ("key t", "keyup t"), ("keydown w keydown a", "keyup w keyup a")] {
        screen.point_at(&window, [122, 82]);
        screen.xdotool(start);
        screen.xdotool("key space");
        viewer.run_for(20);
        screen.xdotool(end);
        viewer.run_for(5);
        screen.xdotool("key space");
        let played = viewer.now();
        assert_ne!(played, untouched(&yard, played.0), "{start} did nothing");

        screen.xdotool("key Home");
        assert_eq!(viewer.at(0), untouched(&yard, 0));
        screen.xdotool(&format!("key --delay 25 --repeat {} period", played.0));
        assert_eq!(viewer.at(played.0), played, "stepping through {start}");
        screen.xdotool("key Home");
        viewer.at(0);
        screen.xdotool("key End");
        assert_eq!(viewer.at(played.0), played, "seeking past {start}");
        screen.xdotool("key Home");
        viewer.at(0);
    }
    viewer.quit();
}
