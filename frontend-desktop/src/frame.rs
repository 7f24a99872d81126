//! One frame: input, ticks, drawing and submission. Nothing here allocates, unless an owned world must grow.

use std::time::Duration;

use alloc_guard::{Audit, Guard};
use sim_core::audio::Command;
use sim_core::memory::Producer;
use sim_core::render::{Camera, Environment, Frame, RenderQueue};
use sim_core::threads::with_default_float_mode;
use sim_core::{Phase, World};
use web_time::Instant;
use winit::event::WindowEvent;
use winit::window::Window;

use crate::display::{Listener, Target};
use crate::input::gamepad::{self, Change};
use crate::overlay;
use crate::{Assets, Desktop, Error, Exit, Game, Report, Watcher, warn};

/// What one play is made of.
pub struct Play<'a, 'r> {
    pub world: &'a mut World<'r>,
    pub assets: &'a Assets,
    pub game: &'a mut dyn Game,
    /// Its changes interrupt the frames.
    pub watcher: Option<&'a Watcher>,
    pub report: Report,
    /// What came of [`Game::finish`], once that has run.
    pub finished: Option<Result<(), Error>>,
}

impl Play<'_, '_> {
    /// Only the first call reaches the game.
    pub fn finish(&mut self, exit: Exit) -> &Result<(), Error> {
        self.finished.get_or_insert_with(|| self.game.finish(self.world, exit))
    }
}

impl Listener for Play<'_, '_> {
    fn window_event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        self.finished.is_none() && self.game.window_event(window, event)
    }

    fn exiting(&mut self) {
        // There may be no return from the event loop, to report a fault later.
        _ = self.finish(Exit::Closed).as_ref().inspect_err(|fault| warn(fault));
    }
}

/// To the other threads, and to those who count allocations.
pub struct Links<'a> {
    pub guard: Option<&'a Guard>,
    pub audit: Audit,
    pub to_mixer: Option<Producer<'a, Command, 256>>,
    pub from_pads: Option<gamepad::Receiver<'a>>,
    /// Gives the sound and the gamepads a turn, where they have no threads.
    pub serve_devices: &'a mut dyn FnMut(),
}

impl Desktop {
    /// With no target, the game goes on unseen.
    pub(crate) fn frame(
        &mut self,
        play: &mut Play<'_, '_>,
        links: &mut Links<'_>,
        target: Option<Target>,
        elapsed: Duration,
    ) -> Result<(), Error> {
        self.meters.telemetry.begin_frame();
        self.read_devices(play, links);
        if play.finished.is_some() {
            return Ok(());
        }
        self.meters.finished(Phase::Input, &links.audit);

        (self.shell.inputs, self.shell.elapsed) = (self.inputs.for_frame(), elapsed);
        self.shell.presses = self.inputs.take_presses();
        let was_paused = self.shell.paused;
        play.game.frame(play.world, &mut self.shell)?;
        if was_paused && !self.shell.paused {
            // The press that closes a menu is not also a jump.
            self.inputs.for_tick();
        }
        self.meters.finished(Phase::Rules, &links.audit);
        let is_stepping = self.shell.paused;
        for _ in 0..self.ticks_due(play.world) {
            // For each tick, since a driver or an audio library may change the mode in any frame.
            with_default_float_mode(|| self.tick(play, links))?;
            if self.shell.is_stopping || (self.shell.paused && !is_stepping) {
                break;
            }
        }
        if let Some(ring) = &mut links.to_mixer {
            play.world.audio.send(ring);
            (links.serve_devices)();
        }

        self.shell.last_wait = Duration::ZERO;
        let Some(target) = target else {
            self.shell.last_frame = Some(self.meters.end_frame(links.guard));
            return Ok(());
        };
        let fraction = self.step.fraction();
        play.report.dropped_draws +=
            self.draw_viewports(play.world, play.assets, play.game, target.view(), fraction)?;
        let frame = self.draw(play.world, play.assets, play.game, target.size(), fraction)?;
        self.meters.finished(Phase::Draw, &links.audit);
        let drawn = self.render(&play.assets.content, &frame, target.view())?;
        self.meters.note_drawn(&frame, drawn, self.shell.quality);
        self.meters.finished(Phase::Submit, &links.audit);
        self.shell.last_frame = Some(self.meters.end_frame(links.guard));
        play.report.frames += 1;
        play.report.dropped_draws += frame.dropped.total();

        let submitted = Instant::now();
        target.present(&self.gpu)?;
        self.shell.last_wait = submitted.elapsed();
        links.audit.finished("present");
        Ok(())
    }

    fn read_devices(&mut self, play: &mut Play<'_, '_>, links: &mut Links<'_>) {
        self.shell.typing.begin_frame();
        self.display.read_events(&mut self.shell, &mut self.inputs, links.guard, play);
        (links.serve_devices)();
        for (pad, change) in std::iter::from_fn(|| links.from_pads.as_mut()?.pop()).take(gamepad::EVENTS) {
            match change {
                Change::Level(control, level) if self.shell.is_focused() => self.inputs.set_on(pad, control, level),
                Change::Level(control, level) if control.is_stick() => self.inputs.note(pad, control, level),
                Change::Level(..) => {}
                Change::Connected(is_connected) => self.shell.connected_pads[pad] = is_connected,
            }
        }
    }

    fn ticks_due(&mut self, world: &World<'_>) -> u64 {
        let shell = &mut self.shell;
        let left = shell.tick_limit.map_or(u64::MAX, |limit| limit.saturating_sub(world.ticks()));
        let steps = std::mem::take(&mut shell.steps).into();
        let due = if shell.paused { steps } else { self.step.advance(shell.elapsed, world.physics.tick_seconds()) };
        // With no window, nothing could lift the limit.
        shell.is_stopping |= left == 0 && !self.display.is_window();
        if shell.paused || due >= left {
            self.step.stand_still();
        }
        if left == 0 || (shell.paused && due == 0) {
            self.inputs.for_tick();
        }
        if shell.is_stopping || shell.window.is_closed { 0 } else { due.min(left) }
    }

    fn tick(&mut self, play: &mut Play<'_, '_>, links: &Links<'_>) -> Result<(), Error> {
        let (meters, workers, before) = (&mut self.meters, &self.workers, play.world.ticks());
        let (Links { guard, audit, .. }, Report { dropped, grown, .. }) = (links, &mut play.report);
        play.game.advance_players(play.world, &self.inputs.for_tick(), &mut |world| {
            let mut finished = |phase| meters.finished(phase, audit);
            finished(Phase::Rules);
            let report = match guard {
                Some(guard) => world.tick_observed(&guard.executor(workers), finished),
                None => world.tick_observed(workers, finished),
            };
            *dropped += report.dropped;
            *grown += report.grown;
            meters.dropped = *dropped;
            meters.note_effort(report.effort);
            report
        })?;
        self.step.is_held = play.world.ticks() <= before;
        play.game.ticked(play.world, &mut self.shell);
        self.meters.finished(Phase::Rules, audit);
        Ok(())
    }

    /// The game's drawing, with the shell's own.
    pub(crate) fn draw<'a>(
        &self,
        world: &'a mut World<'_>,
        assets: &Assets,
        game: &dyn Game,
        [width, height]: [u32; 2],
        fraction: f32,
    ) -> Result<Frame<'a>, sim_core::Error> {
        let (shell, meters, is_hud) = (&self.shell, &self.meters, !self.renderer.viewports().is_empty());
        world.draw.rewind();
        let limits = assets.limits_with(shell.shows_overlay, shell.shows_colliders);
        let mut queue = RenderQueue::new(world, &limits, &Camera::new(width, height), fraction)?;
        // First, so that it is never what a full queue drops.
        if shell.shows_overlay {
            overlay::draw(&mut queue, world, meters, assets.typeface.font(), shell.scale());
        }
        if is_hud {
            queue.environment(&Environment::default().with_background([0; 4]))?;
        }
        game.draw(world, &mut queue)?;
        if shell.shows_colliders && !is_hud {
            queue.contacts();
            queue.colliders(shell.outline_distance);
        }
        Ok(queue.finish())
    }
}
