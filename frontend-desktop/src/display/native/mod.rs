//! A desktop's window system, whose events are fetched once a frame.

mod loading;
#[cfg(target_os = "linux")]
mod xlib;

use std::sync::Arc;
use std::time::Duration;

use sim_core::glam::vec2;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::window::{CursorGrabMode, Window, WindowAttributes, WindowId};

use self::loading::ProgressBar;
pub use self::loading::{load, progress_was_set};
#[cfg(target_os = "linux")]
pub use self::xlib::is_disconnected;
use super::Target;
use super::events::Handler;
use crate::{Error, Options};

/// Its parts are dropped in this order.
pub struct System {
    bar: Option<ProgressBar>,
    event_loop: EventLoop<()>,
    postponed: Postponed,
    /// Only a test sets it.
    pub is_terminating: bool,
}

impl System {
    pub fn open(options: &Options) -> Result<(Self, Arc<Window>), Error> {
        let [width, height] = options.size;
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
        xlib::survive_disconnection(&window);
        Ok((Self { bar: None, event_loop, postponed: Postponed::default(), is_terminating: false }, window))
    }

    /// Hands over all that has happened, and returns whether the window is still there.
    pub fn pump(&mut self, handler: &mut dyn Handler) -> bool {
        self.postponed.events.drain(..).for_each(|event| handler.window_event(event));
        let mut application = Application { handler, is_terminating: self.is_terminating };
        let status = self.event_loop.pump_app_events(Some(Duration::ZERO), &mut application);
        !self.postponed.is_closed && !matches!(status, PumpStatus::Exit(_))
    }

    /// The same, but it is kept for the next frame.
    fn postpone_events(&mut self) -> bool {
        let mut application = Application { handler: &mut self.postponed, is_terminating: false };
        let status = self.event_loop.pump_app_events(Some(Duration::ZERO), &mut application);
        self.postponed.is_closed |= matches!(status, PumpStatus::Exit(_));
        !self.postponed.is_closed && !is_disconnected()
    }
}

/// Acquiring a target waits for the display. If there is none, this waits for up to `idle` instead.
pub fn wait_for(acquire: impl FnOnce() -> Option<Target>, idle: Duration) -> Option<Target> {
    let target = acquire();
    if target.is_none() {
        std::thread::sleep(idle.min(Duration::from_millis(20)));
    }
    target
}

/// Returns whether it is now held.
pub fn hold_cursor(window: &Window, is_wanted: bool, is_held: bool) -> bool {
    if is_wanted == is_held {
        return is_held;
    }
    // Each system has one of the two ways to hold it. Both fail while another program does, so the next frame tries again.
    let modes = if is_wanted { [CursorGrabMode::Locked, CursorGrabMode::Confined] } else { [CursorGrabMode::None; 2] };
    let is_held = modes.into_iter().any(|mode| window.set_cursor_grab(mode).is_ok()) && is_wanted;
    window.set_cursor_visible(!is_held);
    is_held
}

pub fn set_title(window: &Window, title: &str) {
    window.set_title(title);
}

#[cfg(not(target_os = "linux"))]
pub fn is_disconnected() -> bool {
    false
}

/// A window can be made only inside the event loop.
struct Opening {
    attributes: WindowAttributes,
    window: Option<Result<Window, winit::error::OsError>>,
}

impl ApplicationHandler for Opening {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.window = Some(event_loop.create_window(self.attributes.clone()));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

struct Application<'a> {
    handler: &'a mut dyn Handler,
    is_terminating: bool,
}

impl ApplicationHandler for Application<'_> {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    /// On macOS, Cmd+Q, the Dock's Quit and logging out all come here, and the process ends as this returns.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.handler.exiting();
        if self.is_terminating {
            std::process::exit(0);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.is_terminating {
            event_loop.exit();
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.handler.window_event(event);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event {
            self.handler.mouse_moved(vec2(x as f32, y as f32));
        }
    }
}

/// What happens during loading, for the next frame to hear of.
#[derive(Default)]
struct Postponed {
    events: Vec<WindowEvent>,
    is_closed: bool,
}

impl Handler for Postponed {
    fn window_event(&mut self, event: WindowEvent) {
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
