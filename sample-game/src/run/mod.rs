//! From the command line to a report: in a window, headless, or with nothing drawn.

mod autosave;
mod driver;
mod play;
mod reload;
mod report;
mod requests;
mod seen;
mod session;
mod unseen;

use std::time::Duration;

use alloc_guard::ExitWhenFull;
use frontend_desktop::{Desktop, IS_IN_PAGE, Options};
use sim_assets::replay::Replay;
use sim_core::lanes::Simd;
use sim_core::threads::with_default_float_mode;
use web_time::Instant;

use self::driver::Driver;
use self::requests::Next;
use self::session::{Ending, HEADLESS_TICKS, Session};
use crate::config::Config;
use crate::coop::Link;
use crate::coop::greeting::Greeting;
use crate::level::LevelName;
use crate::packs::Packs;
use crate::{Arguments, Error, Stage, Start, Theatre, say, warn};

/// Ticks are cheap beside drawing, so the game keeps its speed down to four frames a second.
const CATCH_UP: Duration = Duration::from_millis(250);

pub fn run(arguments: &Arguments, started: Instant) -> Result<(), Error> {
    ExitWhenFull::say("out of memory for the level");
    arguments.check_outputs()?;
    let mut theatre = Theatre::new(Packs::new(arguments.assets.as_deref()), Simd::named(&arguments.simd)?);
    // First, so that a bad level or save is an error before a window flashes up.
    let (mut stage, mut driver) = with_default_float_mode(|| open_stage(arguments, &mut theatre))?;
    let link = with_default_float_mode(|| open_link(arguments, &mut stage))?;
    let (staged, mut desktop) = (Instant::now(), None);
    if !arguments.no_render {
        ExitWhenFull::say("out of memory for the renderer");
        let options = Options::new("Gem Rush")
            .with_size(arguments.size)
            .with_threads(arguments.threads.into())
            .with_catch_up(CATCH_UP);
        desktop = match Desktop::open(&options.clone().with_headless(arguments.headless)) {
            Err(cause @ (Error::NoDisplay(_) | Error::Render(render_wgpu::Error::NoAdapter { .. })))
                if !arguments.headless && !IS_IN_PAGE =>
            {
                let what = if matches!(driver, Driver::Replay(_)) { "the replay" } else { "the autopilot" };
                say(format_args!("{cause}\nSo {what} plays headless instead."));
                driver = if let Driver::Person = driver { Driver::autopilot() } else { driver };
                let open = |_| Desktop::open(&options.with_headless(true)).map(|desktop| (desktop, false));
                arguments.screenshot.as_ref().map(open).transpose()?
            }
            opened => Some((opened.map_err(suggest_no_render)?, !arguments.headless)),
        };
    }
    let report = match desktop {
        Some((desktop, is_window)) => {
            seen::run(arguments, desktop, is_window, theatre, Next { stage, driver, link, screen: None })?
        }
        None => {
            // Nothing here uses the settings, but their warnings are still of use.
            Config::load(arguments.config_dir.as_deref(), render_wgpu::Quality::HIGH);
            let mut session = headless_session(arguments, &mut stage, (driver, link))?;
            unseen::run(&mut stage.world(), &mut session, arguments.threads.into())?
        }
    };
    Ok(report.print(arguments, started, staged).map_err(|cause| format!("cannot print the report: {cause}"))?)
}

fn open_stage(arguments: &Arguments, theatre: &mut Theatre) -> Result<(Stage, Driver), Error> {
    let stored = arguments.replay.as_ref().or(arguments.load.as_ref());
    if let (Some(path), Some(_)) = (stored, arguments.seed) {
        warn(format_args!("--seed is not used, since {} has its own", path.display()));
    }
    if let Some(path) = &arguments.replay {
        if arguments.level.is_some() {
            warn(format_args!("--level is not used, since {} has its own", path.display()));
        }
        let replay = Replay::load(path)?;
        let stage = theatre.stage(Start::Replay { path, replay: &replay })?;
        if let Some(notice) = replay.other_revision() {
            warn(format_args!("{}: {notice}, so it may play out differently", path.display()));
        }
        return Ok((stage, Driver::Replay(Box::new(replay))));
    }
    let level = arguments.level.clone();
    let start = match &arguments.load {
        Some(path) => Start::Save { path, level },
        None => Start::New { level: level.unwrap_or(LevelName::Arena), seed: arguments.seed.unwrap_or(0) },
    };
    Ok((theatre.stage(start)?, if arguments.autopilot { Driver::autopilot() } else { Driver::Person }))
}

fn open_link(arguments: &Arguments, stage: &mut Stage) -> Result<Option<Link>, Error> {
    let Some(wish) = arguments.wish() else { return Ok(None) };
    let greeting = Greeting::new(wish, &stage.scene.origin.clone(), &stage.world());
    Ok(Some(Link::open(arguments.listen.as_deref(), arguments.peer.as_deref(), greeting)?))
}

fn headless_session<'a>(
    arguments: &'a Arguments,
    stage: &mut Stage,
    players: (Driver, Option<Link>),
) -> Result<Session<'a>, Error> {
    let ticks = arguments.ticks.or(arguments.replay.is_none().then_some(HEADLESS_TICKS));
    Session::new(stage, players, Ending { ticks, at_win: true }, false, Some(arguments))
}

fn suggest_no_render(cause: Error) -> Error {
    match cause {
        Error::Render(render_wgpu::Error::NoAdapter { .. }) => format!("{cause}; --no-render needs none").into(),
        other => other,
    }
}
