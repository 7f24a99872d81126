//! `evenframe-web`: builds a game as a folder of static files, and serves that on localhost.

mod arguments;
mod compile;
mod server;
mod site;

use std::process::ExitCode;

use self::arguments::{Arguments, HELP};

fn main() -> ExitCode {
    let arguments = match Arguments::parse(std::env::args_os().skip(1)) {
        Ok(arguments) => arguments,
        Err(fault) => {
            eprintln!("error: {fault}; see --help");
            return ExitCode::from(2);
        }
    };
    run(&arguments).inspect_err(|fault| eprintln!("error: {fault:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(arguments: &Arguments) -> anyhow::Result<()> {
    if arguments.wants_help {
        print!("{HELP}");
        return Ok(());
    }
    if let Some(folder) = &arguments.serve_only {
        return server::serve(folder, arguments.port);
    }
    // First, so that a refusal does not come after minutes of compiling.
    let files = site::list_files(&arguments.files, arguments.out.as_deref())?;
    arguments.out.as_deref().map(site::check_replaceable).transpose()?;
    let built = compile::compile(&arguments.for_cargo)?;
    let folder = arguments.out.clone().unwrap_or_else(|| built.target_folder.join("web"));
    site::write(&folder, &built.programs, &files)?;
    eprintln!("The files are in {}", folder.display());
    if arguments.builds_only { Ok(()) } else { server::serve(&folder, arguments.port) }
}
