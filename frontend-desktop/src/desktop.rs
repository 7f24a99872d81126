//! The platform, from its start to the end of a play.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::time::Duration;

use alloc_guard::{Audit, Guard, Library};
use render_wgpu::{Gpu, Offscreen, Picture, Quality, Renderer};
use sim_assets::{Audio, FontAtlas};
use sim_core::audio::CommandRing;
use sim_core::render::DrawLimits;
use sim_core::threads::{WorkerThreads, with_default_float_mode};
use sim_core::{Capacities, OwnedWorld, World};
use web_time::Instant;

use crate::background::{self, watch};
use crate::clock::FixedStep;
use crate::display::{Display, Progress};
use crate::frame::{Links, Play};
use crate::input::Inputs;
use crate::input::gamepad::Gamepads;
use crate::overlay::Meters;
use crate::{
    Assets, DeferredSignals, Error, Exit, Game, IS_IN_PAGE, Options, Reload, Report, Shell, Watcher, dump, sound, warn,
};

/// A panic, an error or neither.
type Played = std::thread::Result<Result<(), Error>>;

/// Opens a window, makes a world with these capacities, has `load` fill it, and plays until the window is closed.
///
/// The world is an [`OwnedWorld`], so it grows rather than drop contacts, unless `load` [forbids](World::forbid_growth) that.
/// What grew, and what was dropped, is said on standard error at the end.
pub fn run<G: Game>(
    options: &Options,
    capacities: Capacities,
    load: impl FnOnce(&mut World<'_>, &mut Assets) -> Result<G, Error>,
) -> Result<Report, Error> {
    let mut desktop = Desktop::open(options)?;
    let mut assets = desktop.assets()?;
    let capacities = assets.with_room_to_draw(capacities);
    let mut world = with_default_float_mode(|| OwnedWorld::new(&capacities, &options.settings))?;
    let mut game = with_default_float_mode(|| load(&mut world, &mut assets))?;
    let report = desktop.play_and_reload(&mut world, &mut assets, &mut game)?;
    report.warn_of_drops(world.capacities());
    Ok(report)
}

/// A window, or none, with a renderer and the devices. It outlasts levels: load each into a region and
/// [assets](Self::assets) of its own, and [`play`](Self::play) it.
pub struct Desktop {
    /// As the game left it, and as the next play starts.
    pub shell: Shell,
    pub(crate) gpu: Gpu,
    pub(crate) renderer: Renderer,
    pub(crate) display: Display,
    pub(crate) inputs: Inputs,
    pub(crate) step: FixedStep,
    pub(crate) workers: WorkerThreads,
    pub(crate) meters: Meters,
    /// Lent to each play's thread.
    gamepads: Option<Gamepads>,
    policy: alloc_guard::Policy,
    limits: DrawLimits,
    font: FontAtlas,
    dump_folder: PathBuf,
    has_played: bool,
}

impl Desktop {
    /// Opens the window and the GPU, and builds every pipeline. A process can open one window, from its main thread.
    pub fn open(options: &Options) -> Result<Self, Error> {
        let (mut display, gpu) = Display::open(options)?;
        let is_slow = gpu.is_software() && !options.headless;
        let quality = options.quality.unwrap_or(if is_slow { Quality::LOW } else { Quality::HIGH });
        let ((size, scale), format) = (display.size_and_scale(), display.format());
        let build = || Renderer::new(&gpu.device, &gpu.queue, format, quality);
        let renderer = display.load(&gpu, &Progress::new(Progress::OPENED), true, build)??;
        // A browser may keep the name to itself.
        let adapter = Some(gpu.adapter.get_info().name).filter(|it| !it.is_empty()).unwrap_or("WebGPU".to_owned());
        Ok(Self {
            shell: Shell { winit_window: display.winit_window(), ..Shell::new(quality, size, scale) },
            renderer,
            has_played: false,
            inputs: Inputs::new(options.input_map.clone()),
            step: FixedStep::new(options.catch_up),
            workers: WorkerThreads::new(if IS_IN_PAGE { 1 } else { options.threads })
                .map_err(|cause| format!("cannot start the threads: {cause}"))?,
            meters: Meters::new(display.budget(), adapter),
            gamepads: display.is_window().then(Gamepads::open).flatten(),
            policy: options.policy,
            limits: options.limits,
            font: FontAtlas::new(epaint_default_fonts::HACK_REGULAR, "←↑→↓•–—‘’“”…€")?,
            dump_folder: options.dump_folder.clone(),
            display,
            gpu,
        })
    }

    /// New assets, with only the font in them.
    pub fn assets(&self) -> Result<Assets, Error> {
        Assets::new(&self.gpu, &self.font, self.limits)
    }

    /// Does slow work, such as filling [assets](Self::assets), on another thread, while the window shows a bar of its
    /// progress. What the player does meanwhile reaches the next frame. Headless, it just does the work.
    ///
    /// A page has no other thread, so its bar moves when the work [sets](Progress::set) it.
    pub fn load<T: Send>(&mut self, work: impl FnOnce(&Progress) -> T + Send) -> Result<T, Error> {
        let progress = &Progress::new(if self.has_played { 0.0 } else { Progress::READY });
        self.display.load(&self.gpu, progress, !self.has_played, || with_default_float_mode(|| work(progress)))
    }

    /// Gives the window, or the page, another title.
    pub fn set_title(&self, title: &str) {
        self.display.set_title(title);
    }

    /// What it draws on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// What it draws with.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// Runs frames until the window is closed or the game stops, and then lets the game [finish](Game::finish), even
    /// after an error or a panic. The world needs [room to draw](Assets::with_room_to_draw).
    ///
    /// A [signal](DeferredSignals) closes the window. With none to close, it is an [error](Error::Interrupted).
    ///
    /// The sound and gamepad threads have ended when it returns, so the region and the assets may then be dropped.
    pub fn play(&mut self, world: &mut World<'_>, assets: &Assets, game: &mut impl Game) -> Result<Report, Error> {
        let _signals = DeferredSignals::new();
        let mut play = Play { world, assets, game, watcher: None, report: Report::default(), finished: None };
        let played = self.play_and_catch(&mut play);
        self.finish(play, played)
    }

    /// The same, but when the files that the assets [watch](Assets::watch) change, the game [reloads](Game::reload) and
    /// plays on.
    pub fn play_and_reload(
        &mut self,
        world: &mut OwnedWorld,
        assets: &mut Assets,
        game: &mut impl Game,
    ) -> Result<Report, Error> {
        let (_signals, mut report) = (DeferredSignals::new(), Report::default());
        loop {
            let mut play = Play { world, assets, game, watcher: assets.watcher.as_ref(), report, finished: None };
            let played = self.play_and_catch(&mut play);
            if !matches!(played, Ok(Ok(()))) || self.shell.is_stopping || self.shell.window.is_closed {
                return self.finish(play, played);
            }
            let changed = &play.watcher.map(Watcher::take_changes).unwrap_or_default();
            report = play.report;
            if changed.is_empty() {
                continue;
            }
            let reload = Reload { changed, world, assets, desktop: self };
            let reloaded = catch_unwind(AssertUnwindSafe(|| reload.offer_to(game)));
            if reloaded.is_err() || self.shell.is_stopping {
                let play = Play { world, assets, game, watcher: None, report, finished: None };
                return self.finish(play, reloaded.map(Ok));
            }
        }
    }

    fn play_and_catch(&mut self, play: &mut Play<'_, '_>) -> Played {
        let mut gamepads = self.gamepads.take();
        self.has_played = true;
        alloc_guard::overlook_growth(play.world);
        let played = catch_unwind(AssertUnwindSafe(|| self.play_with_threads(play, gamepads.as_mut())));
        self.gamepads = gamepads;
        played
    }

    fn finish(&self, mut play: Play<'_, '_>, played: Played) -> Result<Report, Error> {
        play.finish(match played {
            Ok(Ok(())) if !self.shell.window.is_closed => Exit::Stopped,
            Ok(Ok(()) | Err(Error::Interrupted)) => Exit::Closed,
            _ => Exit::Failed,
        });
        let unfinished = play.finished.and_then(Result::err);
        if let (Some(fault), Ok(Err(_)) | Err(_)) = (&unfinished, &played) {
            warn(fault);
        }
        played.unwrap_or_else(|panic| resume_unwind(panic))?;
        unfinished.map_or(
            Ok(Report { is_closed: self.shell.window.is_closed, needed: play.world.high_water_marks(), ..play.report }),
            Err,
        )
    }

    /// Draws the world as its last tick left it, at the window's size, and reads the picture back.
    pub fn screenshot(&mut self, world: &mut World<'_>, assets: &Assets, game: &impl Game) -> Result<Picture, Error> {
        self.renderer.reserve(&assets.limits_with(true, true), world.capacities())?;
        self.renderer.set_quality(self.shell.quality)?;
        let target = Offscreen::with_format(&self.gpu, self.shell.size(), self.display.format())?;
        self.renderer.set_viewports(game.viewports())?;
        self.draw_viewports(world, assets, game, target.view(), 1.0)?;
        let frame = self.draw(world, assets, game, self.shell.size(), 1.0)?;
        self.render(&assets.content, &frame, target.view())?;
        Ok(target.read(&self.gpu)?)
    }

    fn play_with_threads(&mut self, play: &mut Play<'_, '_>, gamepads: Option<&mut Gamepads>) -> Result<(), Error> {
        self.renderer.reserve(&play.assets.limits_with(true, true), play.world.capacities())?;
        self.renderer.set_viewports(play.game.viewports())?;
        self.between_frames()?;
        let guard = Guard::if_installed(self.policy);
        let sounds: Vec<_> = play.assets.sounds.iter().map(Audio::sound).collect();
        let mut commands = CommandRing::new();
        let (to_mixer, from_game) = commands.split();

        background::during(guard.as_ref(), |background| {
            play.report.had_sound = self.display.is_window() && sound::start(background, &sounds, from_game);
            let from_pads = gamepads.map(|gamepads| gamepads.start(background));
            play.world.audio.restart();
            let (to_mixer, serve_devices) = (play.report.had_sound.then_some(to_mixer), &mut || background.serve());
            let (guard, audit) = (guard.as_ref(), Audit::start());
            self.frames(play, &mut Links { guard, audit, to_mixer, from_pads, serve_devices })
        })?;
        if let Some(guard) = &guard {
            *play.report.allocations.get_or_insert(0) += guard.allocations();
            play.report
                .foreign
                .iter_mut()
                .zip(Library::ALL)
                .for_each(|(sum, it)| *sum += guard.foreign_allocations(*it));
        }
        Ok(())
    }

    fn frames(&mut self, play: &mut Play<'_, '_>, links: &mut Links<'_>) -> Result<(), Error> {
        let (tick, mut last) = (Duration::from_secs_f32(play.world.physics.tick_seconds()), Instant::now());
        self.meters.restart();
        (self.shell.is_stopping, self.shell.last_frame) = (false, None);
        while !self.shell.is_stopping && !self.shell.window.is_closed {
            if DeferredSignals::is_pending() {
                self.shell.window.is_closed = true;
                return if self.display.is_window() { Ok(()) } else { Err(Error::Interrupted) };
            }
            if play.watcher.is_some_and(Watcher::has_changes) {
                break;
            }
            with_default_float_mode(|| play.game.between_frames(play.world, &mut self.shell));
            self.dump_if_asked(play);
            self.renderer.set_viewports(play.game.viewports())?;
            self.between_frames()?;
            links.audit.finished("between_frames");
            watch(links.guard, || {
                let asked = Instant::now();
                let target = self.display.wait_for_target(&self.shell, tick);
                self.shell.last_wait += asked.elapsed();
                links.audit.finished("wait");
                let before = std::mem::replace(&mut last, Instant::now());
                let elapsed = match self.display.is_window() {
                    // No time passes for a page that is hidden.
                    true if IS_IN_PAGE && !self.shell.is_visible() => Duration::ZERO,
                    true => last - before,
                    false => tick,
                };
                self.frame(play, links, target, self.shell.frame_time.unwrap_or(elapsed))
            })?;
        }
        self.dump_if_asked(play);
        Ok(())
    }

    fn dump_if_asked(&mut self, play: &Play<'_, '_>) {
        if std::mem::take(&mut self.shell.wants_dump) {
            dump::write(&self.dump_folder, play.world, play.game);
        }
    }

    /// All that may allocate.
    fn between_frames(&mut self) -> Result<(), Error> {
        #[cfg(feature = "internals")]
        match self.shell.fault.take() {
            Some(crate::Fault::LostSurface) => self.display.lose_surface(),
            Some(crate::Fault::ZeroSize) => self.shell.window.size = [0, 0],
            Some(crate::Fault::RendererAllocates) => self.renderer.plant_allocation(),
            Some(crate::Fault::Terminate) => self.display.terminate(),
            None => {}
        }
        if let Some(input_map) = self.shell.new_input_map.take() {
            let cursor = self.inputs.cursor;
            self.inputs = Inputs::new(input_map);
            self.inputs.cursor = cursor;
        }
        self.inputs.assign_pads(self.shell.pad_players, self.shell.is_focused());
        self.renderer.set_quality(self.shell.quality)?;
        if let Some(size) = self.display.prepare(&self.gpu, &self.shell)? {
            self.renderer.resize(size)?;
        }
        Ok(self.gpu.check()?)
    }
}
