//! The window itself: opening it, and doing what the shell asks of it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use alloc_guard::{Guard, Library, foreign};
use render_wgpu::Gpu;
use sim_core::glam::Vec2;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event::{Ime, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{CursorGrabMode, Fullscreen, WindowAttributes, WindowId};

use super::events::{Events, Listener, Remembered};
use super::loading::{Progress, ProgressBar};
use super::surface::Surface;
use crate::input::Inputs;
use crate::{Error, Options, Shell};

const MOST_SIDE: u32 = 16_384;

/// Its parts are dropped in this order.
pub struct Window {
    pub surface: Surface,
    bar: ProgressBar,
    window: Arc<winit::window::Window>,
    event_loop: EventLoop<()>,
    pub remembered: Remembered,
    postponed: Postponed,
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
        check_system().map_err(Error::NoDisplay)?;
        let mut event_loop = EventLoop::new().map_err(no_display)?;
        let attributes =
            WindowAttributes::default().with_title(&options.title).with_inner_size(LogicalSize::new(width, height));
        let mut opening = Opening { attributes, window: None };
        let window = loop {
            let status = event_loop.pump_app_events(Some(Duration::from_millis(10)), &mut opening);
            match (opening.window.take(), status) {
                (Some(window), _) => break Arc::new(window.map_err(no_display)?),
                (None, PumpStatus::Exit(_)) => return Err(no_display("the window system closed the connection")),
                (None, PumpStatus::Continue) => {}
            }
        };
        #[cfg(target_os = "linux")]
        super::xlib::survive_disconnection(&window);
        let (surface, gpu) = Surface::open(&window, options.vsync)?;
        let has_echoes = window.window_handle().is_ok_and(|it| matches!(it.as_raw(), RawWindowHandle::Xlib(_)));
        let remembered = Remembered { has_echoes, ..Remembered::default() };
        let (bar, postponed) = (ProgressBar::new(&gpu, surface.format()), Postponed::default());
        Ok((Self { surface, bar, window, event_loop, remembered, postponed, is_full_screen: false, caret: None }, gpu))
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
        if captures != self.remembered.has_cursor {
            // Each system has one of the two ways to hold it. Both fail while another program does, so this tries
            // again.
            let modes =
                if captures { [CursorGrabMode::Locked, CursorGrabMode::Confined] } else { [CursorGrabMode::None; 2] };
            self.remembered.has_cursor =
                modes.into_iter().any(|mode| self.window.set_cursor_grab(mode).is_ok()) && captures;
            self.window.set_cursor_visible(!self.remembered.has_cursor);
        }
        self.place_input_method(shell.accepts_text.then_some(shell.caret));
        shell.is_visible().then(|| self.surface.mend(gpu, &self.window, shell.size())).transpose()
    }

    /// Keeps the window alive and drawn, outside any frame.
    pub fn show_progress(&mut self, gpu: &Gpu, progress: &Progress) -> Result<(), Error> {
        let status = self.event_loop.pump_app_events(Some(Duration::ZERO), &mut self.postponed);
        self.postponed.is_closed |= matches!(status, PumpStatus::Exit(_));
        #[cfg(target_os = "linux")]
        if super::xlib::is_disconnected() {
            return Ok(());
        }
        if self.postponed.is_closed {
            return Ok(());
        }
        let size: [u32; 2] = self.window.inner_size().into();
        if !size.contains(&0) {
            self.surface.mend(gpu, &self.window, size)?;
            if let Some(target) = self.surface.acquire() {
                self.bar.draw(gpu, target.view(), progress);
                target.present(gpu)?;
            }
        }
        Ok(())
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
        let status = foreign(Library::Winit, || {
            self.postponed.events.drain(..).for_each(|event| events.deliver(&event));
            self.event_loop.pump_app_events(Some(Duration::ZERO), &mut events)
        });
        shell.window.is_closed |= self.postponed.is_closed || matches!(status, PumpStatus::Exit(_));
        #[cfg(target_os = "linux")]
        if super::xlib::is_disconnected() {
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

/// A window can be made only inside the event loop.
struct Opening {
    attributes: WindowAttributes,
    window: Option<Result<winit::window::Window, winit::error::OsError>>,
}

impl ApplicationHandler for Opening {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.window = Some(event_loop.create_window(self.attributes.clone()));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

/// What happens during loading, for the next frame to hear of.
#[derive(Default)]
struct Postponed {
    events: Vec<WindowEvent>,
    is_closed: bool,
}

impl ApplicationHandler for Postponed {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.is_closed |= matches!(event, WindowEvent::CloseRequested | WindowEvent::Destroyed);
        self.events.push(event);
    }
}

/// Without the place in winit's source that its messages start with.
fn no_display(cause: impl ToString) -> Error {
    let cause = cause.to_string();
    Error::NoDisplay(
        cause.strip_prefix("os error at ").and_then(|it| it.split_once(": ")).map_or(&*cause, |it| it.1).to_owned(),
    )
}

/// winit panics where it finds no keyboard library.
#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
fn check_system() -> Result<(), String> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let (library, package) = match ["WAYLAND_DISPLAY", "WAYLAND_SOCKET", "DISPLAY"].map(is_set) {
        [false, false, false] => return Err("neither DISPLAY nor WAYLAND_DISPLAY is set".to_owned()),
        [false, false, true] => ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        _ => ("libxkbcommon.so.0", "libxkbcommon0"),
    };
    // SAFETY: loading and unloading it runs no code that needs anything of us.
    unsafe { libloading::Library::new(library) }
        .map(drop)
        .map_err(|_| format!("{library} is missing: install {package}"))
}

#[cfg(not(target_os = "linux"))]
fn check_system() -> Result<(), String> {
    Ok(())
}
