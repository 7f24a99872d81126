//! The window itself: opening it, and doing what the shell asks of it.

use std::sync::{Arc, Weak};

use alloc_guard::{Guard, Library, foreign};
use render_wgpu::Gpu;
use sim_core::glam::Vec2;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::Ime;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Fullscreen;

use super::events::{Events, Listener, Remembered};
use super::surface::Surface;
use super::system::{self, System};
use crate::input::Inputs;
use crate::{Error, Options, Shell};

const MOST_SIDE: u32 = 16_384;

/// Its parts are dropped in this order.
pub struct Window {
    pub surface: Surface,
    pub window: Arc<winit::window::Window>,
    pub system: System,
    remembered: Remembered,
    is_full_screen: bool,
    /// As the input method was last told, while that is on.
    caret: Option<Vec2>,
}

impl Window {
    pub fn open(options: &Options) -> Result<(Self, Gpu), Error> {
        let [width, height] = options.size;
        if !options.size.iter().all(|side| (1..=MOST_SIDE).contains(side)) {
            return Err(format!("a window cannot be {width} × {height}: each side is from 1 to {MOST_SIDE}").into());
        }
        let (system, window) = System::open(options)?;
        let (surface, gpu) = Surface::open(&window, options.vsync)?;
        let has_echoes = window.window_handle().is_ok_and(|it| matches!(it.as_raw(), RawWindowHandle::Xlib(_)));
        let remembered = Remembered { has_echoes, ..Remembered::default() };
        Ok((Self { surface, window, system, remembered, is_full_screen: false, caret: None }, gpu))
    }

    pub fn downgrade(&self) -> Weak<winit::window::Window> {
        Arc::downgrade(&self.window)
    }

    pub fn size_and_scale(&self) -> ([u32; 2], f32) {
        (self.window.inner_size().into(), self.window.scale_factor() as f32)
    }

    pub fn refresh_hertz(&self) -> u32 {
        self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz()).unwrap_or(0) / 1000
    }

    pub fn prepare(&mut self, gpu: &Gpu, shell: &Shell) -> Result<Option<[u32; 2]>, Error> {
        if std::mem::replace(&mut self.is_full_screen, shell.full_screen) != shell.full_screen {
            self.window.set_fullscreen(shell.full_screen.then_some(Fullscreen::Borderless(None)));
        }
        let captures = shell.captures_cursor && shell.is_focused() && shell.is_visible();
        self.remembered.has_cursor = system::hold_cursor(&self.window, captures, self.remembered.has_cursor);
        self.place_input_method(shell.accepts_text.then_some(shell.caret));
        shell.is_visible().then(|| self.surface.mend(gpu, &self.window, shell.size())).transpose()
    }

    /// Only changes are passed on, so an interface library may work the input method itself.
    fn place_input_method(&mut self, caret: Option<Vec2>) {
        let before = std::mem::replace(&mut self.caret, caret);
        if before.is_some() != caret.is_some() {
            self.window.set_ime_allowed(caret.is_some());
        }
        if let Some(caret) = caret.filter(|_| caret != before) {
            self.window.set_ime_cursor_area(PhysicalPosition::new(caret.x, caret.y), PhysicalSize::new(1, 1));
        }
    }

    pub fn read_events(
        &mut self,
        shell: &mut Shell,
        inputs: &mut Inputs,
        guard: Option<&Guard>,
        listener: &mut dyn Listener,
    ) {
        let size = shell.size();
        if !shell.accepts_text {
            shell.typing.compose(&Ime::Disabled);
        }
        let mut events =
            Events { shell, inputs, remembered: &mut self.remembered, guard, window: &self.window, listener };
        let is_open = foreign(Library::Winit, || self.system.pump(&mut events));
        shell.window.is_closed |= !is_open;
        if system::is_disconnected() {
            shell.window.is_closed = true;
            return;
        }
        // The window manager may have switched it.
        if shell.size() != size && shell.full_screen == self.is_full_screen {
            self.is_full_screen = foreign(Library::Winit, || self.window.fullscreen().is_some());
            shell.full_screen = self.is_full_screen;
        }
        // X11 has no event for minimising, but a minimised window never has the focus.
        let may_be_minimised = !shell.is_focused() && !shell.window.is_closed;
        let is_minimised = may_be_minimised && foreign(Library::Winit, || self.window.is_minimized()) == Some(true);
        shell.window.is_hidden = is_minimised || self.remembered.is_covered;
    }
}
