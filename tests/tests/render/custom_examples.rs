//! The examples of materials, passes and viewports, in a window.

use std::process::Stdio;

use tests::*;

use crate::examples::example;
use crate::probe::*;

const NAMES: [&str; 4] = ["waves", "outline", "split_screen", "debug_panel"];

/// In a window of 320 × 180, unless `scale` says otherwise.
struct Running {
    process: Process,
    window: String,
    screen: Screen,
}

impl Running {
    fn start(name: &str, scale: &str, shader: Option<&str>) -> Option<Self> {
        let (program, screen) = example(name).zip(Screen::new())?;
        let mut command = screen.command(program, "");
        if let Some(text) = shader {
            std::fs::write(screen.file("shader"), text).unwrap();
            command.arg(screen.file("shader")).stderr(Stdio::from(std::fs::File::create(screen.file("said")).unwrap()));
        }
        let process = Process(command.env("WINIT_X11_SCALE_FACTOR", scale).spawn().unwrap());
        Some(Self { process, window: screen.active_window(), screen })
    }

    #[track_caller]
    fn shows(&self, what: &str, pixel: [u32; 2], holds: impl Fn([i32; 3]) -> bool) {
        eventually(what, || holds(self.screen.colour(&self.window, pixel).map(i32::from)).then_some(()));
    }

    fn close(mut self) {
        // The window manager may drop a key while it still holds the pointer.
        let status = eventually("the end", || {
            self.screen.xdotool("key alt+F4");
            self.process.0.try_wait().unwrap()
        });
        assert!(status.success());
    }
}

#[test]
fn each_is_under_150_lines_with_its_shader() {
    for name in NAMES {
        let path = repository().join("frontend-desktop/examples").join(name);
        let files =
            path.read_dir().map_or(vec![path.with_extension("rs")], |it| it.map(|it| it.unwrap().path()).collect());
        let lines: usize = files.iter().map(|file| std::fs::read_to_string(file).unwrap().lines().count()).sum();
        assert!(lines < 150, "{name} has {lines} lines");
    }
}

#[test]
fn water_reloads_its_shader_and_keeps_the_old_one_when_the_new_is_bad() {
    let text = include_str!("../../../frontend-desktop/examples/waves/water.wgsl");
    let Some(water) = Running::start("waves", "0.25", Some(text)) else { return };
    water.shows("blue water", [240, 170], |[red, _, blue]| blue > red + 20);
    let is_red = |[red, _, blue]: [i32; 3]| red > blue + 60;
    std::fs::write(water.screen.file("shader"), text.replace("parameters.colour", "vec3f(0.8, 0.0, 0.0)")).unwrap();
    water.shows("red water", [240, 170], is_red);
    std::fs::write(water.screen.file("shader"), text.replace("parameters.height", "parameters.heihgt")).unwrap();
    let said = || std::fs::read_to_string(water.screen.file("said")).unwrap();
    eventually("the line", || said().contains("shader:13: ").then_some(()));
    water.shows("red water", [240, 170], is_red);
    water.close();
}

#[test]
fn outline_inks_the_floors_edge_until_space_is_held() {
    let Some(outline) = Running::start("outline", "0.25", None) else { return };
    let is_inked = || {
        let column = Vec::from_iter((140..178).map(|y| outline.screen.colour(&outline.window, [160, y])));
        (column[0] != [0; 3]).then(|| column.iter().any(|colour| colour.iter().all(|&it| it < 15)))
    };
    eventually("ink", || is_inked().filter(|&it| it));
    outline.screen.xdotool("keydown space");
    eventually("no ink", || is_inked().filter(|&it| !it));
    outline.screen.xdotool("keyup space");
    outline.close();
}

#[test]
fn split_screen_shows_each_player_the_map_and_the_hud() {
    let Some(split) = Running::start("split_screen", "0.25", None) else { return };
    split.shows("the red ball", [80, 88], |[red, green, _]| red > green + 60);
    split.shows("the blue ball", [240, 88], |[red, _, blue]| blue > red + 60);
    split.shows("the map", [145, 20], |[red, green, blue]| green > red.max(blue) + 20);
    split.shows("the divider", [160, 120], |colour| colour == [0; 3]);
    split.close();
}

#[test]
fn the_debug_panels_slider_sets_the_exposure() {
    let Some(panel) = Running::start("debug_panel", "0.5", None) else { return };
    panel.shows("the sky", [400, 60], |[_, _, blue]| blue > 150);
    panel.shows("the panel", [100, 42], |colour| colour.iter().all(|it| (15..60).contains(it)));
    // Reading a colour moves the mouse there, which would drag the slider.
    let [sky, [x, y]] = [[400, 60], [13, 31]].map(|pixel| panel.screen.point_at(&panel.window, pixel));
    // A slider follows a button that is down at the end of a frame, which a click seldom is.
    panel.screen.xdotool(&format!("mousemove {x} {y} mousedown 1"));
    eventually("darkness", || (panel.screen.pixel(sky)[2] < 60).then_some(()));
    panel.screen.xdotool("mouseup 1");
    panel.close();
}
