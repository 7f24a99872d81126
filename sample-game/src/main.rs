//! The `sample-game` command.

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use sample_game::{Arguments, Command};

#[global_allocator]
static ALLOCATOR: alloc_guard::ExitWhenFull = alloc_guard::ExitWhenFull;

fn main() -> ExitCode {
    let (started, arguments) = (Instant::now(), Arguments::parse());
    let result = match &arguments.command {
        Some(Command::FetchAssets(fetch)) => sample_game::packs::fetch_assets(fetch, arguments.assets.as_deref()),
        None => sample_game::run(&arguments, started),
    };
    let result = result.inspect_err(|cause| sample_game::say(format_args!("error: {cause}")));
    frontend_desktop::DeferredSignals::deliver();
    result.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
