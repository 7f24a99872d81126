//! Has Cargo build the programs for the browser.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const TARGET: &str = "wasm32-unknown-unknown";
/// Every browser with WebGPU has SIMD. The stack is as large as the one that a desktop loads on.
const FLAGS: [&str; 2] = ["-Ctarget-feature=+simd128", "-Clink-arg=-zstack-size=8388608"];

pub struct Built {
    pub programs: Vec<Program>,
    pub target_folder: PathBuf,
}

pub struct Program {
    pub name: String,
    pub wasm: PathBuf,
    /// Whether it is for debugging, so that a backtrace should name its functions.
    pub has_assertions: bool,
}

pub fn compile(options: &[OsString]) -> Result<Built> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--target", TARGET, "--message-format=json-render-diagnostics"]).args(options);
    // Cargo takes its flags from the first of these that is set, and the user's own must stay.
    match (env::var("CARGO_ENCODED_RUSTFLAGS"), env::var("RUSTFLAGS")) {
        (Ok(own), _) => cargo.env("CARGO_ENCODED_RUSTFLAGS", with_ours(own.split_terminator('\x1f'))),
        (_, Ok(own)) => cargo.env("CARGO_ENCODED_RUSTFLAGS", with_ours(own.split_whitespace())),
        _ => cargo.args(["--config", &format!("target.{TARGET}.rustflags={FLAGS:?}")]),
    };
    let output = cargo.stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo could not build it");

    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let mut programs = Vec::from_iter(messages.map_while(Result::ok).filter_map(|message| program(&message)));
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    if let Some(pair) = programs.windows(2).find(|pair| pair[0].name == pair[1].name) {
        anyhow::bail!("two programs are called `{}`: build one at a time", pair[0].name);
    }
    let first = programs.first().context("that is no program: choose one with --bin or --example")?;
    let target_folder = first.wasm.ancestors().find(|it| it.ends_with(TARGET)).and_then(|it| it.parent());
    Ok(Built { target_folder: target_folder.context("cannot find Cargo's target folder")?.to_owned(), programs })
}

fn with_ours<'a>(flags: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(FLAGS.into_iter().chain(flags)).join("\x1f")
}

fn program(message: &Value) -> Option<Program> {
    Some(Program {
        name: message["target"]["name"].as_str()?.to_owned(),
        wasm: message["executable"].as_str()?.into(),
        has_assertions: message["profile"]["debug_assertions"] == true,
    })
}
