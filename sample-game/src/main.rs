//! The `sample-game` command, and its web page.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use frontend_desktop::{IS_IN_PAGE, console};
use sample_game::{Arguments, Error};
use web_time::Instant;

#[global_allocator]
static ALLOCATOR: alloc_guard::ExitWhenFull = alloc_guard::ExitWhenFull;

fn main() -> ExitCode {
    let is_option = |name: &str| Arguments::command().get_arguments().any(|it| it.get_long() == Some(name));
    let started = Instant::now();
    let result = match Arguments::try_parse_from(console::known_arguments(is_option)) {
        Ok(arguments) => obey(arguments, started),
        Err(fault) if IS_IN_PAGE => Err(fault.to_string().trim_start_matches("error: ").to_owned().into()),
        Err(fault) => fault.exit(),
    };
    let result = result.inspect_err(|cause| console::say(format_args!("error: {cause}")));
    frontend_desktop::DeferredSignals::deliver();
    result.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn obey(arguments: Arguments, started: Instant) -> Result<(), Error> {
    #[cfg(not(target_arch = "wasm32"))]
    if let Some(sample_game::Command::FetchAssets(fetch)) = &arguments.command {
        return sample_game::packs::fetch_assets(fetch, arguments.assets.as_deref());
    }
    sample_game::run(&if IS_IN_PAGE { arguments.for_page()? } else { arguments }, started)
}
