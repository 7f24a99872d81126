//! Serving the menus between frames, where files may be read and written and worlds may be built.

use frontend_desktop::Shell;
use sim_core::World;

use super::driver::Driver;
use crate::config::controls::{self, BINDABLE};
use crate::config::{Config, Settings};
use crate::coop::Link;
use crate::level::LevelName;
use crate::menu::{Menu, Request};
use crate::scene::{self, Origin};
use crate::{Error, Stage, Start, Theatre, warn};

/// What outlasts each game.
pub struct Frontend {
    pub theatre: Theatre,
    pub config: Config,
    pub menu: Menu,
    /// The built-in ones, and any that the command line gave.
    levels: Vec<LevelName>,
    written_settings: Settings,
    /// One that the player has been warned is in use.
    doomed_slot: Option<usize>,
}

pub struct Next {
    pub stage: Stage,
    pub driver: Driver,
    pub link: Option<Link>,
    pub is_title: bool,
}

impl Next {
    /// The autopilot plays behind the title.
    pub fn title(stage: Stage) -> Self {
        Self { stage, driver: Driver::autopilot(0), link: None, is_title: true }
    }

    fn game(stage: Stage) -> Self {
        Self { stage, driver: Driver::Person, link: None, is_title: false }
    }
}

impl Frontend {
    pub fn new(theatre: Theatre, config: Config, first: &LevelName) -> Self {
        let mut levels = LevelName::BUILT_IN.to_vec();
        levels.extend((!levels.contains(first)).then(|| first.clone()));
        Self { theatre, written_settings: config.settings, config, menu: Menu::new(), levels, doomed_slot: None }
    }

    /// Returns the game to change to, if there is one. A fault is shown in the menu, and this game goes on.
    pub fn serve(&mut self, request: Request, world: &World<'_>, origin: &Origin, shell: &mut Shell) -> Option<Next> {
        let next = self.try_to_serve(request, world, origin, shell).unwrap_or_else(|fault| {
            self.complain(&fault);
            None
        });
        if next.is_some() || request == Request::Quit {
            shell.stop();
        }
        next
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
            Request::Load(slot) if !self.config.slot(slot).exists() => {
                self.menu.labels.set_notice("That slot is empty", false)
            }
            Request::Load(slot) => {
                return Ok(Some(Next::game(
                    self.theatre.stage(Start::Save { path: &self.config.slot(slot), level: None })?,
                )));
            }
            Request::Save(slot) if self.config.slot(slot).exists() && doomed_slot != Some(slot) => {
                scene::SAVE.check_replaceable(&self.config.slot(slot))?;
                self.doomed_slot = Some(slot);
                self.menu.labels.set_notice("That slot is in use. Choose it again to save over it", false);
            }
            Request::Save(slot) => {
                self.config.make_folder()?;
                scene::capture(world, origin)?.save(&self.config.slot(slot))?;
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

    /// If they have changed.
    pub fn write_settings(&mut self) {
        if std::mem::replace(&mut self.written_settings, self.config.settings) != self.config.settings {
            _ = self.config.write_settings().map_err(|fault| self.complain(&fault.into()));
        }
    }

    /// The menu has little room, so it names a file without its folder.
    fn complain(&mut self, fault: &Error) {
        warn(fault);
        let mut brief = fault.to_string();
        if let Error::File(sim_assets::Error { path, .. }) = fault {
            brief =
                brief.replacen(&*path.to_string_lossy(), &path.file_name().unwrap_or_default().to_string_lossy(), 1);
        }
        self.menu.labels.set_notice(&brief, true);
    }
}
