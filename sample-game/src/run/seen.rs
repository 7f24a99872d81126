//! The game on a desktop, in a window or headless: one stage after another, until the player quits.

use alloc_guard::ExitWhenFull;
use frontend_desktop::{DeferredSignals, Desktop};
use sim_assets::files;

use super::driver::Driver;
use super::play::Play;
use super::report::{Report, Totals};
use super::requests::{Frontend, Next};
use super::session::{Ending, Session};
use crate::config::Config;
use crate::look::{Kit, Look};
use crate::menu::Screen;
use crate::{Arguments, Error, Theatre, warn};

const NO_ROOM_FOR_ART: &str = "out of memory for the art and the sounds";
/// How full the bar is once what all levels share is loaded.
const KIT_SHARE: f32 = 0.6;

pub fn run(
    arguments: &Arguments,
    mut desktop: Desktop,
    is_window: bool,
    theatre: Theatre,
    first: Next,
) -> Result<Report, Error> {
    ExitWhenFull::say(NO_ROOM_FOR_ART);
    let packs = &theatre.packs;
    let kit = desktop.load(|progress| Kit::load(packs, is_window).inspect(|_| progress.set(KIT_SHARE)))??;
    let mut totals = Totals::default();
    let config = Config::load(arguments.config_dir.as_deref(), desktop.shell.quality);
    if is_window {
        _ = config.write_missing().inspect_err(|fault| warn(fault));
    }
    let mut frontend = Frontend::new(theatre, config, &first.stage.level.name);
    frontend.apply_controls(&mut desktop.shell);
    desktop.shell.quality = frontend.config.settings.quality();

    let wants_a_game = arguments.load.is_some() || arguments.save.is_some() || arguments.record.is_some();
    let is_title = is_window && !wants_a_game && first.link.is_none() && matches!(first.driver, Driver::Person);
    let mut next = if is_title { Next::title(first.stage) } else { first };
    loop {
        let Next { mut stage, driver, link, screen } = next;
        let is_title = screen == Some(Screen::Title);
        ExitWhenFull::say(NO_ROOM_FOR_ART);
        let mut assets = desktop.assets()?;
        let (level, packs) = (&*stage.level, &frontend.theatre.packs);
        let (look, art) = desktop.load(|progress| {
            let progress = |share| progress.set(KIT_SHARE + (1.0 - KIT_SHARE) * share);
            files::traced(|| Look::load(level, &kit, packs, &mut assets, &progress))
        })?;
        let mut look = look?;
        kit.add_sounds(&mut assets, is_title);
        stage.grow(|capacities| Look::with_room(assets.with_room_to_draw(capacities)))?;
        look.install(&kit, &mut stage.world())?;

        let session = match is_window {
            true => {
                let ending = Ending { ticks: arguments.ticks, at_win: !is_title && !matches!(driver, Driver::Person) };
                Session::new(&mut stage, (driver, link), ending, true, (!is_title).then_some(arguments))?
            }
            false => super::headless_session(arguments, &mut stage, (driver, link))?,
        };
        let watcher = if is_window { super::reload::watcher_for(&session, arguments)? } else { None };
        watcher.iter().for_each(|watcher| watcher.add(art.iter().map(|file| &file.path)));
        let is_played = is_window && matches!(session.driver, Driver::Person) && !session.is_spectator();
        frontend.watch_run(&stage.world(), is_played);
        frontend.menu.labels.level = stage.level.name.title();
        frontend.menu.labels.is_shared = session.coop.is_some();
        frontend.menu.show(screen);
        let (mut world, mut play) = (stage.world(), Play::new(&mut frontend, session, look, is_window));
        play.watcher = watcher;
        // A level that is too large to load from a menu must not cost the player their run.
        ExitWhenFull::stand_down();
        let played = desktop.play(&mut world, &assets, &mut play)?;
        totals.add(&played);
        totals.started = totals.started.or(play.session.started);

        // Another game would end at once, and write its first tick over what this one has just written.
        next = match play.next.take().filter(|_| !played.is_closed && !DeferredSignals::is_pending()) {
            Some(next) => next,
            None => {
                if let Some(path) = &arguments.screenshot {
                    desktop.screenshot(&mut world, &assets, &play)?.save(path)?;
                }
                return Ok(Report::new(&world, &play.session, totals, Some(desktop.gpu().adapter.get_info().name))?);
            }
        };
    }
}
