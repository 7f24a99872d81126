//! Builds the programs that are timed, and reads their reports.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use benches::data::repository;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Failure;

/// A Cargo workspace, and where it is built.
pub struct Workspace {
    pub root: PathBuf,
    pub target: PathBuf,
    pub flags: &'static [(&'static str, &'static str)],
}

#[derive(Deserialize)]
struct Artifact {
    executable: PathBuf,
}

impl Workspace {
    pub fn ours() -> Self {
        Self { root: repository().to_owned(), target: target_folder(), flags: &[] }
    }

    /// The peers get every instruction that this CPU has, and Box3D loses its assertions.
    pub fn peers() -> Self {
        let flags = &[("RUSTFLAGS", "-C target-cpu=native"), ("CFLAGS", "-O3 -march=native -DNDEBUG")];
        Self { root: repository().join("benches/peers"), target: target_folder().join("peers"), flags }
    }

    /// Makes a release build of what `selection` names to Cargo, and returns its executables.
    pub fn build(&self, selection: &str) -> Result<Vec<PathBuf>, Failure> {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["build", "--release", "--locked", "--message-format=json-render-diagnostics"]);
        cargo.args(selection.split(' ')).arg("--target-dir").arg(&self.target).envs(self.flags.iter().copied());
        let output = cargo.current_dir(&self.root).stderr(Stdio::inherit()).output()?;
        if !output.status.success() {
            return Err(format!("{} did not build", self.root.display()).into());
        }
        let artifacts = output.stdout.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Artifact>);
        Ok(artifacts.map(|artifact| artifact.executable).collect())
    }

    /// The same for one program.
    pub fn program(&self, selection: &str) -> Result<PathBuf, Failure> {
        Ok(self.build(selection)?.pop().ok_or_else(|| format!("`{selection}` builds no program"))?)
    }
}

pub fn target_folder() -> PathBuf {
    repository().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A folder for what the benchmarks write on their way.
pub fn work_folder() -> Result<PathBuf, Failure> {
    let folder = target_folder().join("bench");
    std::fs::create_dir_all(&folder).map_err(|cause| format!("cannot make {}: {cause}", folder.display()))?;
    Ok(folder)
}

/// Runs a program, and returns its standard output.
pub fn output_of(command: &mut Command) -> Result<String, Failure> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
    let output = command.output().map_err(|cause| format!("cannot run {name}: {cause}"))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{name} failed: {}", said.trim().trim_start_matches("error: ")).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs a program, and reads its JSON.
pub fn report_of<T: DeserializeOwned>(command: &mut Command) -> Result<T, Failure> {
    // Box3D prints its warnings around the report.
    let text = output_of(command)?;
    Ok(serde_json::from_str(
        text.lines().find(|line| line.starts_with(['{', '[']) || *line == "null").unwrap_or_default(),
    )?)
}
