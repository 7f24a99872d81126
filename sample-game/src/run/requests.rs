//! Serving the menus between frames, where files may be read and written and worlds may be built.

use std::path::PathBuf;

use frontend_desktop::{Shell, Watcher};
use sim_assets::files;
use sim_core::World;

use super::autosave::Autosave;
use super::driver::Driver;
use super::session::Session;
use crate::config::Config;
use crate::config::controls::{self, BINDABLE};
use crate::coop::Link;
use crate::level::LevelName;
use crate::menu::{Menu, Request, Screen};
use crate::scene::{self, Origin};
use crate::{Error, Stage, Start, Theatre, say, warn};

/// What outlasts each game.
pub struct Frontend {
    pub theatre: Theatre,
    pub config: Config,
    pub menu: Menu,
    /// Since the menu was opened.
    pub has_warned_of_loss: bool,
    autosave: Autosave,
    /// Where this run was kept while it went on. It takes the same file again, so as not to push out older runs.
    running_autosave: Option<PathBuf>,
    /// The built-in ones, and any that the command line gave.
    levels: Vec<LevelName>,
    /// One that the player has been warned is in use.
    doomed_slot: Option<usize>,
}

pub struct Next {
    pub stage: Stage,
    pub driver: Driver,
    pub link: Option<Link>,
    /// The menu that it starts under.
    pub screen: Option<Screen>,
}

impl Next {
    /// The autopilot plays behind the title.
    pub fn title(stage: Stage) -> Self {
        Self { stage, driver: Driver::autopilot(), link: None, screen: Some(Screen::Title) }
    }

    fn game(stage: Stage) -> Self {
        Self { stage, driver: Driver::Person, link: None, screen: None }
    }
}

impl Frontend {
    pub fn new(theatre: Theatre, config: Config, first: &LevelName) -> Self {
        let mut levels = LevelName::BUILT_IN.to_vec();
        levels.extend((!levels.contains(first)).then(|| first.clone()));
        Self {
            theatre,
            config,
            menu: Menu::new(),
            has_warned_of_loss: false,
            autosave: Autosave::default(),
            running_autosave: None,
            levels,
            doomed_slot: None,
        }
    }

    /// Returns the game to change to, if there is one. A fault is shown in the menu, and this game goes on.
    pub fn serve(&mut self, request: Request, world: &World<'_>, origin: &Origin, shell: &mut Shell) -> Option<Next> {
        let next = self.try_to_serve(request, world, origin, shell).unwrap_or_else(|fault| {
            self.complain(&fault);
            None
        });
        // Only now, since the autosave that this takes the place of may be the one to load.
        let next = next.filter(|_| self.may_leave(world, origin));
        // Quitting keeps the run as closing the window does, after the last frame; unless that is known to fail.
        if request == Request::Quit && self.menu.labels.keeps_runs {
            shell.stop();
        } else if next.is_some() || (request == Request::Quit && self.may_leave(world, origin)) {
            self.autosave = Autosave::default();
            shell.stop();
        }
        next
    }

    /// The same game, after its level's files have changed. A bad level is a warning, and this game goes on.
    pub fn reload(
        &mut self,
        watcher: &Watcher,
        world: &World<'_>,
        session: &Session<'_>,
        shell: &mut Shell,
    ) -> Option<Next> {
        let stage = self.try_to_reload(watcher, world, &session.origin);
        let stage = stage.inspect_err(|fault| warn(format_args!("not reloaded: {fault}"))).ok()?;
        say(format_args!("Reloaded {}", stage.level.name));
        self.autosave = Autosave::default();
        shell.stop();
        let driver = if let Driver::Person = session.driver { Driver::Person } else { Driver::autopilot() };
        let screen = self.menu.root().filter(|&it| it != Screen::Won);
        Some(Next { stage, driver, link: None, screen })
    }

    /// The run is kept first: the triangles may be changed back, and the load may be interrupted.
    fn try_to_reload(&mut self, watcher: &Watcher, world: &World<'_>, origin: &Origin) -> Result<Stage, Error> {
        let stage = super::reload::stage(watcher, &self.theatre, world, origin)?;
        self.keep(world, origin).map_err(|fault| format!("the unsaved run could not be kept: {fault}"))?;
        self.running_autosave.take_if(|_| stage.level.hash != origin.level_hash);
        self.theatre.remember(&stage.level);
        Ok(stage)
    }

    pub fn watch_run(&mut self, world: &World<'_>, is_played_by_a_person: bool) {
        self.autosave = if is_played_by_a_person { Autosave::of(world) } else { Autosave::default() };
        self.menu.labels.keeps_runs = is_played_by_a_person && Autosave::is_possible(&self.config);
    }

    /// Keeps an unsaved run. If it cannot, the player is told, and may leave at the second asking.
    pub fn may_leave(&mut self, world: &World<'_>, origin: &Origin) -> bool {
        let kept = self.keep(world, origin);
        self.running_autosave = None;
        let Err(fault) = kept else { return true };
        if !self.has_warned_of_loss {
            warn(&fault);
            let notice = format!("This run cannot be kept, so choose it again to lose it. {}", brief(&fault));
            self.menu.labels.set_notice(&notice, true);
        }
        std::mem::replace(&mut self.has_warned_of_loss, true)
    }

    /// Returns whether it had to be written.
    fn keep(&mut self, world: &World<'_>, origin: &Origin) -> Result<bool, Error> {
        self.autosave.keep(&mut self.running_autosave, world, origin, &self.config)
    }

    /// For a page that is out of sight, which the browser may discard with no word.
    pub fn keep_for_now(&mut self, world: &World<'_>, origin: &Origin) {
        _ = self.keep(world, origin).map_err(|fault| self.complain(&fault));
    }

    /// For the ways out that end the program.
    pub fn keep_at_the_end(&mut self, world: &World<'_>, origin: &Origin) -> Result<(), Error> {
        if self.keep(world, origin).map_err(|fault| format!("the unsaved run could not be kept: {fault}"))? {
            say("The unsaved run is kept, as \"Last run\" under Load.");
        }
        Ok(())
    }

    fn try_to_serve(
        &mut self,
        request: Request,
        world: &World<'_>,
        origin: &Origin,
        shell: &mut Shell,
    ) -> Result<Option<Next>, Error> {
        let again = Start::New { level: origin.level.clone(), seed: origin.seed };
        let doomed_slot = self.doomed_slot.take();
        match request {
            Request::Play | Request::Restart => return Ok(Some(Next::game(self.theatre.stage(again)?))),
            Request::ShowTitle => return Ok(Some(Next::title(self.theatre.stage(again)?))),
            Request::Browse(step) => return self.browse(origin, step).map(|stage| Some(Next::title(stage))),
            Request::NextLevel => {
                // With nothing downloaded, there is always another arena.
                let another = Start::New { level: LevelName::Arena, seed: origin.seed.wrapping_add(1) };
                let next = self.browse(origin, 1).ok().filter(|stage| stage.level.name != LevelName::Arena);
                return Ok(Some(Next::game(next.map_or_else(|| self.theatre.stage(another), Ok)?)));
            }
            Request::Load(row) => match &self.config.saves()[row] {
                path if files::exists(path) => {
                    return Ok(Some(Next::game(self.theatre.stage(Start::Save { path, level: None })?)));
                }
                _ => self.menu.labels.set_notice("That slot is empty", false),
            },
            Request::Save(slot) if files::exists(&self.config.slot(slot)) && doomed_slot != Some(slot) => {
                scene::SAVE.check_replaceable(&self.config.slot(slot))?;
                self.doomed_slot = Some(slot);
                self.menu.labels.set_notice("That slot is in use. Choose it again to save over it", false);
            }
            Request::Save(slot) => {
                self.config.make_folder()?;
                scene::capture(world, origin)?.save(&self.config.slot(slot))?;
                self.autosave.note_saved(world);
                self.menu.labels.list_slots(&self.config);
                self.menu.labels.set_notice(&format!("Saved in slot {}", slot + 1), false);
            }
            Request::ListSlots => self.menu.labels.list_slots(&self.config),
            Request::WriteSettings => self.write_settings(),
            Request::Bind(action, control) => {
                let rivals = [&BINDABLE.map(|(name, _)| name)[..], &["look_x", "look_y"]].concat();
                self.config.controls.rebind(BINDABLE[action].0, control, &rivals)?;
                self.apply_controls(shell);
                self.config.write_controls()?;
            }
            Request::ResetControls => {
                self.config.controls = controls::defaults();
                self.apply_controls(shell);
                self.config.write_controls()?;
            }
            Request::Quit => {}
        }
        Ok(None)
    }

    /// The nearest level that way which loads; or else why the first does not.
    fn browse(&mut self, origin: &Origin, step: i32) -> Result<Stage, Error> {
        let (count, here) =
            (self.levels.len() as i32, self.levels.iter().position(|it| *it == origin.level).unwrap_or(0));
        let mut stages = (1..count).map(|steps| {
            let level = self.levels[(here as i32 + step * steps).rem_euclid(count) as usize].clone();
            self.theatre.stage(Start::New { level, seed: origin.seed })
        });
        stages.next().expect("there are three levels or more").or_else(|fault| stages.find_map(Result::ok).ok_or(fault))
    }

    pub fn apply_controls(&mut self, shell: &mut Shell) {
        self.menu.labels.list_bindings(&self.config.controls);
        shell.set_input_map(self.config.controls.clone());
    }

    pub fn write_settings(&mut self) {
        _ = self.config.write_settings().map_err(|fault| self.complain(&fault.into()));
    }

    fn complain(&mut self, fault: &Error) {
        warn(fault);
        self.menu.labels.set_notice(&brief(fault), true);
    }
}

/// The menu has little room, so it names a file without its folder.
fn brief(fault: &Error) -> String {
    let Error::File(sim_assets::Error { path, .. }) = fault else { return fault.to_string() };
    fault.to_string().replacen(&*path.to_string_lossy(), &path.file_name().unwrap_or_default().to_string_lossy(), 1)
}
