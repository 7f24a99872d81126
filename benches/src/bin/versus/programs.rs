//! Builds the contenders: `sim` as anyone would, and the peers with the flags that suit them best.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use benches::data::repository;
use serde::de::DeserializeOwned;

use crate::Failure;

pub struct Programs {
    pub sim: PathBuf,
    pub peers: PathBuf,
}

impl Programs {
    pub fn run_peer<T: DeserializeOwned>(&self, task: &str, scene: &Path) -> Result<T, Failure> {
        report_of(task, Command::new(&self.peers).arg(task).arg(scene))
    }
}

/// Runs a contender, and reads its JSON.
pub fn report_of<T: DeserializeOwned>(name: &str, command: &mut Command) -> Result<T, Failure> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{name} failed: {}", String::from_utf8_lossy(&output.stderr).trim()).into());
    }
    // Box3D prints its warnings around the report.
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(serde_json::from_str(text.lines().find(|line| line.starts_with('{') || *line == "null").unwrap_or_default())?)
}

pub fn target_folder() -> PathBuf {
    repository().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub fn build() -> Result<Programs, Failure> {
    let has_avx2 = sim_core::lanes::Simd::named("avx2").is_ok();
    let (rust_flags, c_flags) =
        if has_avx2 { ("-C target-cpu=x86-64-v3", "-O3 -march=x86-64-v3") } else { ("", "-O3") };
    let peer_flags = [("RUSTFLAGS", rust_flags), ("CFLAGS", c_flags)];
    Ok(Programs {
        sim: cargo_build("frontend-cli", "sim", &target_folder(), &[])?,
        peers: cargo_build("benches/peers", "peers", &target_folder().join("peers"), &peer_flags)?,
    })
}

fn cargo_build(package: &str, program: &str, target: &Path, flags: &[(&str, &str)]) -> Result<PathBuf, Failure> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--release", "--locked", "--target-dir"]).arg(target).envs(flags.iter().copied());
    if !cargo.current_dir(repository().join(package)).status()?.success() {
        return Err(format!("{package} did not build").into());
    }
    Ok(target.join("release").join(program).with_extension(env::consts::EXE_EXTENSION))
}
