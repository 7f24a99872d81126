//! A canvas that fills a web page. The browser's events come while the program waits, and are kept for the next frame.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use alloc_guard::{Library, foreign};
use render_wgpu::Gpu;
use sim_core::glam::{Vec2, vec2};
use web_host::{files, screen, waiting};
use winit::application::ApplicationHandler;
use winit::error::OsError;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::{Window, WindowAttributes, WindowId};

use super::events::Handler;
use super::{Progress, Target};
use crate::{Error, Options};

pub struct System {
    events: Receiver<Event>,
    /// Only a test sets it.
    pub is_terminating: bool,
}

enum Event {
    Window(WindowEvent),
    MouseMoved(Vec2),
}

impl System {
    pub fn open(options: &Options) -> Result<(Self, Arc<Window>), Error> {
        screen::set_title(&options.title);
        let ((to_frames, events), (to_opener, opened)) = (channel(), channel());
        let attributes = WindowAttributes::default().with_title(&options.title).with_append(true);
        let event_loop = EventLoop::new().map_err(|cause| Error::NoDisplay(cause.to_string()))?;
        event_loop.spawn_app(Application { attributes: Some(attributes), to_opener, to_frames });
        let window = loop {
            match opened.try_recv() {
                Ok(window) => break window.map_err(|cause| Error::NoDisplay(cause.to_string()))?,
                Err(_) => _ = waiting::next_frame(),
            }
        };
        Ok((Self { events, is_terminating: false }, Arc::new(window)))
    }

    /// Hands over all that has happened, and returns whether the page is still there.
    pub fn pump(&mut self, handler: &mut dyn Handler) -> bool {
        for event in self.events.try_iter() {
            match event {
                Event::Window(event) => handler.window_event(event),
                Event::MouseMoved(motion) => handler.mouse_moved(motion),
            }
        }
        std::iter::from_fn(files::next_dropped).for_each(|path| handler.window_event(WindowEvent::DroppedFile(path)));
        let is_leaving = waiting::is_leaving() || self.is_terminating;
        if is_leaving {
            handler.exiting();
        }
        !is_leaving
    }
}

/// A canvas's texture lasts only until the program next waits, so the wait comes first.
pub fn wait_for(acquire: impl FnOnce() -> Option<Target>, _: Duration) -> Option<Target> {
    // winit's listeners run meanwhile.
    foreign(Library::Winit, waiting::next_frame).then(acquire).flatten().inspect(|_| screen::show_canvas())
}

/// Returns whether it is now held.
pub fn hold_cursor(_: &Window, is_wanted: bool, _: bool) -> bool {
    screen::hold_cursor(is_wanted)
}

pub fn set_title(window: &Window, title: &str) {
    window.set_title(title);
    screen::set_title(title);
}

pub fn is_disconnected() -> bool {
    false
}

/// There is no other thread, so the page shows the progress, and is drawn whenever that is set.
pub fn load<T>(
    _: &mut super::window::Window,
    _: &Gpu,
    progress: &Progress,
    _: bool,
    work: impl FnOnce() -> T,
) -> Result<T, Error> {
    progress_was_set(progress);
    Ok(work())
}

pub fn progress_was_set(progress: &Progress) {
    screen::show_progress(progress.thousandths() as f32 / 1000.0);
    waiting::let_paint();
}

struct Application {
    attributes: Option<WindowAttributes>,
    to_opener: Sender<Result<Window, OsError>>,
    to_frames: Sender<Event>,
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(attributes) = self.attributes.take() {
            _ = self.to_opener.send(event_loop.create_window(attributes));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        _ = self.to_frames.send(Event::Window(event));
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event {
            _ = self.to_frames.send(Event::MouseMoved(vec2(x as f32, y as f32)));
        }
    }
}
