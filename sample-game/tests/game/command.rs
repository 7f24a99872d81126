//! Running the game, in a folder of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use sample_game::packs::Packs;
use sample_game::{Stage, Start, Theatre};
use serde_json::Value;
use sim_core::lanes::Simd;

pub const GAME: &str = env!("CARGO_BIN_EXE_sample-game");

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.file(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.file(name), content).map(|()| self.file(name)).unwrap()
    }

    /// With no display or proxy. To run the game, give it [`own_folders`].
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("NO_PROXY", "*");
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY"] {
            command.env_remove(name).env_remove(name.to_lowercase());
        }
        command
    }

    pub fn game(&self, arguments: &str) -> Command {
        let mut command = self.command(GAME);
        command.args(own_folders(arguments).split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.game(arguments).output().unwrap()
    }

    #[track_caller]
    pub fn report(&self, arguments: &str) -> Value {
        report_of(&self.run(&format!("{arguments} --json")))
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, code: i32, words: &str) {
        let output = self.run(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(code) && message.contains(words), "{arguments}: {output:?}");
        assert!(output.stdout.is_empty(), "{arguments}: {output:?}");
    }
}

/// Keeps the game from the developer's own packs and settings. On Windows no variable can move those.
pub fn own_folders(arguments: &str) -> String {
    let unless_given =
        |flag: &str, folder| if arguments.contains(flag) { String::new() } else { format!("{flag} {folder}") };
    format!("{} {} {arguments}", unless_given("--config-dir", "own"), unless_given("--assets", "data"))
}

#[track_caller]
pub fn report_of(output: &Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
pub fn assert_clean_win(report: &Value) {
    let count = |key: &str| report[key].as_u64().unwrap();
    assert!(
        report["won"] == true && count("collected") == count("collectables") && count("collected") >= 5,
        "{report}"
    );
    assert!(count("ticks") < 36_000 && count("dropped") == 0 && count("allocations") == 0, "{report}");
    assert!(count("body_count") >= 500 && count("light_count") >= 32, "{report}");
}

/// The packs, fetched from the data folder and cooked. They are kept between runs of the tests.
pub fn cooked_packs() -> Option<&'static Path> {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let (from, folder) =
            (tests::data_folder("game").unwrap(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("packs"));
        // These depend on the code, which may have changed since the last run.
        for level in ["dungeon", "outpost"] {
            _ = std::fs::remove_file(folder.join(format!("cooked/{level}.survey")));
        }
        let mut fetch = Command::new(GAME);
        let output =
            fetch.args(["fetch-assets", "--from"]).arg(from.join("game")).arg("--assets").arg(&folder).output();
        assert!(output.as_ref().unwrap().status.success(), "{output:?}");
        folder
    });
    tests::data_folder("game/kaykit-dungeon").map(|_| FOLDER.as_path())
}

pub fn theatre() -> Theatre {
    Theatre::new(Packs::new(Some("no such folder".as_ref())), Simd::widest())
}

pub fn new_game(level: &str, seed: u64) -> Stage {
    theatre().stage(Start::New { level: level.parse().unwrap(), seed }).unwrap()
}
