//! The game as the desktop shell sees it: a session, its look, and the menus over them.

use std::time::Duration;

use frontend_desktop::{Exit, IS_IN_PAGE, Shell, Ticker, Watcher};
use sample_rules::controls::{LOOK_X, LOOK_Y, RESTART};
use sample_rules::{Game, TICKS_A_SECOND};
use sim_core::audio::Bus;
use sim_core::input::Input;
use sim_core::render::RenderQueue;
use sim_core::{Error, World};
use web_time::Instant;

use super::driver::Driver;
use super::requests::{Frontend, Next};
use super::session::Session;
use crate::both;
use crate::config::Setting;
use crate::look::{self, Canvas, Hud, Look};
use crate::menu::{Request, Screen};
use crate::rewind::Rewinder;

/// From the last gem to the win screen, so that a jump at that moment does not choose from it.
const CHEER_TICKS: u32 = TICKS_A_SECOND;
/// How long a replay from another revision says so.
const NOTICE_TICKS: u64 = 5 * TICKS_A_SECOND as u64;
/// How long a window shows the autopilot's win before it closes.
const LINGER: Duration = Duration::from_secs(3);
/// Apart from the effects, which are turned down behind the title.
const MENU_BUS: Bus = Bus::new(2);

pub struct Play<'a> {
    pub frontend: &'a mut Frontend,
    pub session: Session<'a>,
    /// What to play after this, unless the player has quit.
    pub next: Option<Next>,
    /// Of a level from a file.
    pub watcher: Option<Watcher>,
    look: Look,
    hud: Hud,
    is_window: bool,
    request: Option<Request>,
    is_restarting: bool,
    had_focus: bool,
    has_just_lost_focus: bool,
    lingered: Duration,
}

impl<'a> Play<'a> {
    pub fn new(frontend: &'a mut Frontend, session: Session<'a>, look: Look, is_window: bool) -> Self {
        Self {
            frontend,
            session,
            next: None,
            watcher: None,
            look,
            hud: Hud::default(),
            is_window,
            request: None,
            is_restarting: false,
            had_focus: false,
            has_just_lost_focus: false,
            lingered: Duration::ZERO,
        }
    }

    fn is_title(&self) -> bool {
        self.frontend.menu.root() == Some(Screen::Title)
    }

    fn is_person(&self) -> bool {
        matches!(self.session.driver, Driver::Person) && !self.session.is_spectator()
    }

    fn is_rewinding(&self) -> bool {
        self.session.rewinder.as_ref().is_some_and(Rewinder::is_rewinding)
    }

    /// Opens the screens that the player does not ask for.
    fn interrupt(&mut self, game: &Game, shell: &Shell, is_over: bool) {
        let has_lost_focus = std::mem::replace(&mut self.had_focus, shell.is_focused()) && !shell.is_focused();
        self.has_just_lost_focus = has_lost_focus;
        let has_cheered = game.progress.ticks_since_win > if is_over { 0 } else { CHEER_TICKS };
        let is_person = self.is_person();
        match self.frontend.menu.root() {
            None if has_cheered && !self.is_restarting && self.is_window => self.frontend.menu.show(Some(Screen::Won)),
            None if has_lost_focus && is_person => self.frontend.menu.show(Some(Screen::Pause)),
            Some(Screen::Won) if !game.progress.is_won() => self.frontend.menu.show(None),
            Some(Screen::Title) => self.is_restarting = game.progress.ticks_since_win > 3 * CHEER_TICKS,
            _ => {}
        }
    }

    fn run_menu(&mut self, world: &mut World<'_>, shell: &Shell) -> Result<(), Error> {
        let (request, sound) = self.frontend.menu.update(shell, &mut self.frontend.config.settings);
        self.request = request;
        sound.map_or(Ok(()), |sound| world.audio.play(&sound.cue().on(MENU_BUS).with_priority(255)))
    }

    fn apply_settings(&self, world: &mut World<'_>, shell: &mut Shell) -> Result<(), Error> {
        let (settings, ears) = (&self.frontend.config.settings, look::ears(world, self.session.seat())?);
        shell.quality = settings.quality();
        let effects = settings.get(Setting::EffectsVolume);
        world.audio.set_volume(Bus::MASTER, settings.get(Setting::MasterVolume))?;
        world.audio.set_volume(Bus::MUSIC, settings.get(Setting::MusicVolume))?;
        world.audio.set_volume(Bus::EFFECTS, if self.is_title() { 0.3 * effects } else { effects })?;
        world.audio.set_volume(MENU_BUS, effects)?;
        world.audio.set_listener(ears.position, ears.rotation)
    }
}

impl frontend_desktop::Game for Play<'_> {
    fn between_frames(&mut self, world: &World<'_>, shell: &mut Shell) {
        self.session.between_frames(world);
        self.frontend.has_warned_of_loss &= self.frontend.menu.root() == Some(Screen::Pause);
        if IS_IN_PAGE && self.has_just_lost_focus {
            self.frontend.keep_for_now(world, &self.session.origin);
        }
        match self.request.take() {
            // The rules restart a game themselves, so that a recording or a peer goes through it too.
            Some(Request::Restart) if !matches!(self.session.driver, Driver::Replay(_)) => {
                self.is_restarting = self.frontend.may_leave(world, &self.session.origin);
                if self.is_restarting {
                    self.frontend.menu.show(None);
                }
            }
            Some(request) => self.next = self.frontend.serve(request, world, &self.session.origin, shell),
            None => {
                if let Some(watcher) = self.watcher.as_ref().filter(|it| !it.take_changes().is_empty()) {
                    self.next = self.frontend.reload(watcher, world, &self.session, shell);
                }
            }
        }
    }

    fn finish(&mut self, world: &mut World<'_>, _: Exit) -> Result<(), crate::Error> {
        self.frontend.write_settings();
        let finished = self.session.finish(world);
        both(finished, self.frontend.keep_at_the_end(world, &self.session.origin))
    }

    fn frame(&mut self, world: &mut World<'_>, shell: &mut Shell) -> Result<(), Error> {
        self.session.started.get_or_insert_with(Instant::now);
        if let Some(times) = shell.last_frame() {
            self.session.measure(&times);
            self.session.wait_times.add(shell.last_wait());
        }
        let (game, is_over) = (Game::read(world)?, self.session.is_over(world));
        self.interrupt(&game, shell, is_over);
        self.run_menu(world, shell)?;
        self.apply_settings(world, shell)?;

        let is_over = is_over && !(self.is_restarting && game.progress.is_won() && self.session.ending.at_win);
        shell.paused = (is_over || self.frontend.menu.root() == Some(Screen::Pause)) && !self.session.is_shared();
        shell.captures_cursor = self.frontend.menu.screen().is_none() && self.is_person();
        self.lingered = if is_over { self.lingered + shell.elapsed() } else { Duration::ZERO };
        if is_over && (self.lingered > LINGER || self.frontend.menu.root() != Some(Screen::Won)) {
            shell.stop();
        }
        Ok(())
    }

    /// The rules alone. This game has its session call them, as it [advances](Self::advance).
    fn tick(&mut self, world: &mut World<'_>, input: &Input) -> Result<(), Error> {
        sample_rules::tick(world, &[*input])
    }

    /// Sensitivity is applied to the input and not in the rules, so a replay is the same under any settings.
    fn advance(&mut self, world: &mut World<'_>, input: &Input, ticker: &mut Ticker<'_>) -> Result<(), Error> {
        let settings = &self.frontend.config.settings;
        let (across, inversion) = (settings.get(Setting::Sensitivity), 1.0 - 2.0 * settings.get(Setting::InvertY));
        let person = match self.frontend.menu.root() {
            // A shared game goes on behind the menu.
            Some(Screen::Pause) => Input::default(),
            _ => input.with_axis_scaled(LOOK_X, across).with_axis_scaled(LOOK_Y, across * inversion),
        };
        let person = if std::mem::take(&mut self.is_restarting) { person.with_tap(RESTART) } else { person };
        let before = world.ticks();
        self.session.advance(world, person, ticker)?;
        // A world that has not gone forward is not drawn between ticks, so what moved would judder.
        if world.ticks() > before { self.look.tick(world) } else { Ok(()) }
    }

    fn ticked(&mut self, world: &World<'_>, shell: &mut Shell) {
        match Game::read(world) {
            Ok(game) if !self.is_rewinding() => self.hud.ticked(&game),
            _ => self.hud = Hud::default(),
        }
        shell.paused |= self.session.is_over(world);
    }

    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        let (menu, seat) = (&self.frontend.menu, self.session.seat());
        self.look.draw(world, queue, seat, menu.screen().is_some())?;
        let canvas = &mut Canvas::new(queue, &self.look.pens);
        menu.draw(canvas, &self.frontend.config.settings, &Game::read(world)?.progress);
        if menu.screen().is_some() {
            return Ok(());
        }
        if self.is_rewinding() {
            look::show_rewinding(canvas);
        }
        if let Some(news) = self.session.coop.as_ref().and_then(|coop| coop.news(world)) {
            look::announce(canvas, news);
        }
        if let Driver::Replay(replay) = &self.session.driver
            && let Some(notice) =
                replay.other_revision().filter(|_| world.ticks() < NOTICE_TICKS && !self.is_rewinding())
        {
            look::announce(canvas, format_args!("This replay was {notice}"));
        }
        if self.session.is_spectator() {
            look::show_watching(canvas, seat, menu.labels.jump(menu.is_on_pad));
            return self.hud.draw(canvas, world, seat, None::<&str>);
        }
        self.hud.draw(canvas, world, seat, Some(menu.labels.hint(menu.is_on_pad)))
    }
}
