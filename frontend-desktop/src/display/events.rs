//! From the window's events to the shell's state and the player's input.

use alloc_guard::Guard;
use sim_core::glam::{Vec2, vec2};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};
use winit::window::WindowId;

use crate::Shell;
use crate::background::watch;
use crate::input::{Control, Inputs};

/// How far a touchpad scrolls for one notch of a wheel.
const NOTCH_PIXELS: f32 = 40.0;

#[derive(Default)]
pub struct Remembered {
    pub has_cursor: bool,
    pub is_covered: bool,
    /// X11 sends each motion of a held mouse twice.
    pub has_echoes: bool,
    pub modifiers: ModifiersState,
    pub awaited_echo: Option<Vec2>,
    #[cfg(feature = "internals")]
    pub is_terminating: bool,
}

pub struct Events<'a> {
    pub shell: &'a mut Shell,
    pub inputs: &'a mut Inputs,
    pub remembered: &'a mut Remembered,
    pub guard: Option<&'a Guard>,
    pub on_exit: &'a mut dyn FnMut(),
}

/// These run inside winit, so each claims its own allocations again.
impl ApplicationHandler for Events<'_> {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    /// On macOS, Cmd+Q, the Dock's Quit and logging out all come here, and the process ends as this returns.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        (self.on_exit)();
        #[cfg(feature = "internals")]
        if self.remembered.is_terminating {
            std::process::exit(0);
        }
    }

    #[cfg(feature = "internals")]
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.remembered.is_terminating {
            event_loop.exit();
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        watch(self.guard, || self.handle(&event));
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        // A held cursor stops at the window's edge, or never moves, so the mouse itself is read.
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && self.remembered.has_cursor
        {
            let motion = vec2(x as f32, y as f32);
            if self.remembered.awaited_echo.take() != Some(motion) {
                self.remembered.awaited_echo = self.remembered.has_echoes.then_some(motion);
                watch(self.guard, || self.inputs.move_mouse(motion));
            }
        }
    }
}

impl Events<'_> {
    fn handle(&mut self, event: &WindowEvent) {
        let window = &mut self.shell.window;
        match *event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => window.is_closed = true,
            WindowEvent::Resized(size) => window.size = size.into(),
            WindowEvent::ScaleFactorChanged { scale_factor, .. } => window.scale = scale_factor as f32,
            WindowEvent::Occluded(is_covered) => self.remembered.is_covered = is_covered,
            WindowEvent::Focused(true) => {
                window.is_focused = true;
                self.inputs.resume_sticks();
            }
            WindowEvent::Focused(false) => {
                window.is_focused = false;
                self.inputs.release_all();
            }
            WindowEvent::ModifiersChanged(modifiers) => self.remembered.modifiers = modifiers.state(),
            // Keys that are down as the focus comes, such as those of Alt+Tab, were not pressed for the game.
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => self.key(event),
            WindowEvent::MouseInput { state, button, .. } => {
                Control::of_mouse(button).into_iter().for_each(|it| self.inputs.set(it, state.is_pressed().into()));
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                self.inputs.turn_wheel(notches)
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                self.inputs.turn_wheel(pixels.y as f32 / NOTCH_PIXELS);
            }
            WindowEvent::CursorMoved { position, .. } => self.cursor_moved(vec2(position.x as f32, position.y as f32)),
            WindowEvent::CursorLeft { .. } => window.cursor = None,
            _ => {}
        }
    }

    fn key(&mut self, event: &KeyEvent) {
        let (PhysicalKey::Code(code), false) = (event.physical_key, event.repeat) else { return };
        let (shell, modifiers) = (&mut *self.shell, self.remembered.modifiers);
        let switch = match code {
            _ if !event.state.is_pressed() => None,
            KeyCode::F3 if modifiers.shift_key() => Some(&mut shell.shows_colliders),
            KeyCode::F3 => Some(&mut shell.shows_overlay),
            KeyCode::F11 if modifiers.shift_key() => return shell.dump(),
            KeyCode::F11 => Some(&mut shell.full_screen),
            KeyCode::Enter if modifiers.alt_key() => Some(&mut shell.full_screen),
            _ => None,
        };
        match (switch, Control::of_key(code)) {
            (Some(switch), _) => *switch = !*switch,
            (None, Some(control)) => self.inputs.set(control, event.state.is_pressed().into()),
            (None, None) => {}
        }
    }

    fn cursor_moved(&mut self, to: Vec2) {
        let window = &mut self.shell.window;
        self.inputs.cursor = to;
        if let Some(from) = window.cursor.replace(to).filter(|_| window.is_focused && !self.remembered.has_cursor) {
            self.inputs.move_mouse((to - from) / window.scale);
        }
    }
}
