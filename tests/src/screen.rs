//! A virtual display with a window manager.
#![expect(missing_docs, reason = "the names say it all")]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::{gpu, skip};

/// Only a failure takes this long.
pub const PATIENCE: Duration = Duration::from_secs(180);

pub struct Screen {
    /// The manager and the server.
    processes: [Process; 2],
    display: String,
    folder: tempfile::TempDir,
}

pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        // Not a kill, which would leave the server's socket behind.
        if self.0.try_wait().unwrap().is_none() {
            _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
        }
        _ = self.0.wait();
    }
}

#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

impl Screen {
    pub const SIZE: [u32; 2] = [800, 600];

    pub fn new() -> Option<Self> {
        gpu()?;
        let is_missing = |program: &&str| Command::new(program).arg("--version").output().is_err();
        if let Some(program) = ["Xvfb", "openbox", "xdotool"].into_iter().find(is_missing) {
            skip(program);
            return None;
        }
        let (folder, mut display) = (tempfile::tempdir().unwrap(), String::new());
        let mut server = Command::new("Xvfb");
        server
            .args("-displayfd 1 -nolisten tcp -noreset -nocursor -screen 0 800x600x24 -fbdir".split(' '))
            .arg(folder.path());
        let mut server = Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut display).unwrap();
        let (display, ready) = (format!(":{}", display.trim()), folder.path().join("ready"));
        let mut manager = Command::new("openbox");
        manager
            .args(["--sm-disable", "--startup", &format!("touch {}", ready.display())])
            .env("DISPLAY", &display)
            .envs(["HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"].map(|name| (name, folder.path())));
        let manager = Process(manager.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        eventually("the window manager", || ready.exists().then_some(()));

        let capture =
            format!("type file; slave.pcm {{ type null }}; file {:?}; format \"raw\"", folder.path().join("sound"));
        std::fs::write(folder.path().join("alsa"), format!("pcm.!default {{ {capture} }}")).unwrap();
        Some(Self { processes: [manager, server], display, folder })
    }

    /// The id of the X server's process.
    pub fn server(&self) -> u32 {
        self.processes[1].0.id()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A program whose sound goes to the file `sound`, and whose gamepad is the file `pad`.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command.env("WINIT_X11_SCALE_FACTOR", "1").env("XDG_RUNTIME_DIR", self.folder.path());
        command.env("ALSA_CONFIG_PATH", self.file("alsa")).env("EVENFRAME_JOYSTICK", self.file("pad"));
        command
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        let output = self.command("xdotool", arguments).output().unwrap();
        assert!(output.status.success(), "xdotool {arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// The window that has the focus, once there is one.
    pub fn active_window(&self) -> String {
        let output = || self.command("xdotool", "getactivewindow").output().ok().filter(|it| it.status.success());
        String::from_utf8(eventually("a window", output).stdout).unwrap().trim().to_owned()
    }

    /// Moves the mouse to a pixel of a window, and returns where that is on the screen.
    pub fn point_at(&self, window: &str, [x, y]: [u32; 2]) -> [usize; 2] {
        let place = self.xdotool(&format!("mousemove --window {window} {x} {y} getmouselocation"));
        let place: Vec<usize> = place.split([' ', ':']).filter_map(|it| it.parse().ok()).collect();
        [place[0], place[1]]
    }

    /// The colour that is on the screen at a pixel of a window.
    pub fn colour(&self, window: &str, pixel: [u32; 2]) -> [u8; 3] {
        self.pixel(self.point_at(window, pixel))
    }

    pub fn pixel(&self, place: [usize; 2]) -> [u8; 3] {
        let dump = std::fs::read(self.file("Xvfb_screen0")).unwrap();
        let pixels = dump[dump.len() - (Self::SIZE[0] * Self::SIZE[1] * 4) as usize..].as_chunks::<4>().0;
        let [blue, green, red, _] = pixels[place[1] * Self::SIZE[0] as usize + place[0]];
        [red, green, blue]
    }

    /// The left side of all that was played.
    pub fn heard(&self) -> Vec<f32> {
        let bytes = std::fs::read(self.file("sound")).unwrap();
        bytes.as_chunks::<4>().0.iter().map(|it| f32::from(i16::from_le_bytes([it[0], it[1]]))).collect()
    }
}
