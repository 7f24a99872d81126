//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::prelude::*;

pub const HELP: &str = "\
Builds an Evenframe game as a folder of static files, and serves that on localhost

Usage: evenframe-web [OPTIONS]

      --files PATH   A file or a folder that the game reads, by the path that it uses. May be repeated
      --out DIR      Where the files go [default: web, in Cargo's target folder]
      --port N       0 takes any that is free [default: 8000, or any if that is taken]
      --no-serve     Only builds
      --serve DIR    Only serves what was built before
  -h, --help

These go to `cargo build`: -p, --package, --bin, --example, --features, --no-default-features, --all-features,
--profile [default: release], --manifest-path, --config and --locked.
";

#[derive(Debug, Default)]
pub struct Arguments {
    pub files: Vec<PathBuf>,
    pub out: Option<PathBuf>,
    pub port: Option<u16>,
    pub builds_only: bool,
    pub serve_only: Option<PathBuf>,
    pub wants_help: bool,
    pub for_cargo: Vec<OsString>,
}

impl Arguments {
    pub fn parse(words: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, lexopt::Error> {
        let (mut parser, mut all) = (lexopt::Parser::from_args(words), Self::default());
        let mut profile = OsString::from("release");
        while let Some(argument) = parser.next()? {
            match argument {
                Long("files") => all.files.push(parser.value()?.into()),
                Long("out") => all.out = Some(parser.value()?.into()),
                Long("port") => all.port = Some(parser.value()?.parse()?),
                Long("profile") => profile = parser.value()?,
                Long("no-serve") => all.builds_only = true,
                Long("serve") => all.serve_only = Some(parser.value()?.into()),
                Short('h') | Long("help") => all.wants_help = true,
                Short('p') => all.for_cargo.extend(["--package".into(), parser.value()?]),
                Long(name @ ("package" | "bin" | "example" | "features" | "manifest-path" | "config")) => {
                    all.for_cargo.extend([format!("--{name}").into(), parser.value()?]);
                }
                Long(name @ ("no-default-features" | "all-features" | "locked")) => {
                    all.for_cargo.push(format!("--{name}").into());
                }
                _ => return Err(argument.unexpected()),
            }
        }
        if all.builds_only && all.serve_only.is_some() {
            return Err("--serve and --no-serve leave nothing to do".into());
        }
        all.for_cargo.extend(["--profile".into(), profile]);
        Ok(all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargo_is_given_its_own_options_and_the_last_profile_or_else_release() {
        let for_cargo = |line: &str| Arguments::parse(line.split(' ')).map(|it| it.for_cargo);
        assert_eq!(
            for_cargo("-pgame --port 1 --bin=a").unwrap(),
            ["--package", "game", "--bin", "a", "--profile", "release"]
        );
        assert_eq!(for_cargo("--profile page --files art --profile dev").unwrap(), ["--profile", "dev"]);
        assert!(
            ["--port 70000", "--bins", "game", "--out", "--serve a --no-serve"].iter().all(|it| for_cargo(it).is_err())
        );
    }
}
