//! From the window's events to the shell's state and the player's input.

use alloc_guard::Guard;
use sim_core::glam::{Vec2, vec2};
use winit::event::{ElementState, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};
use winit::window::Window;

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
}

pub struct Events<'a> {
    pub shell: &'a mut Shell,
    pub inputs: &'a mut Inputs,
    pub remembered: &'a mut Remembered,
    pub guard: Option<&'a Guard>,
    pub window: &'a Window,
    pub listener: &'a mut dyn Listener,
}

/// The game, as the event loop reaches it.
pub trait Listener {
    /// Returns whether it has taken the event for itself.
    fn window_event(&mut self, window: &Window, event: &WindowEvent) -> bool;

    /// The system is about to end the program.
    fn exiting(&mut self);
}

/// What the system's events are handed to.
pub trait Handler {
    fn window_event(&mut self, event: WindowEvent);

    /// By pixels, whether the cursor has moved or not.
    fn mouse_moved(&mut self, _: Vec2) {}

    /// The system is about to end the program.
    fn exiting(&mut self) {}
}

/// These run inside winit, so each claims its own allocations again.
impl Handler for Events<'_> {
    fn window_event(&mut self, event: WindowEvent) {
        let is_taken = self.listener.window_event(self.window, &event);
        watch(self.guard, || self.handle(&event, is_taken));
    }

    /// A held cursor stops at the window's edge, or never moves, so the mouse itself is read.
    fn mouse_moved(&mut self, motion: Vec2) {
        if self.remembered.has_cursor && self.remembered.awaited_echo.take() != Some(motion) {
            self.remembered.awaited_echo = self.remembered.has_echoes.then_some(motion);
            watch(self.guard, || self.inputs.move_mouse(motion));
        }
    }

    fn exiting(&mut self) {
        self.listener.exiting();
    }
}

impl Events<'_> {
    fn handle(&mut self, event: &WindowEvent, is_taken: bool) {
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
            // A release always counts, or what was pressed before the interface took over would stick.
            WindowEvent::KeyboardInput { event: KeyEvent { state: ElementState::Pressed, .. }, .. }
            | WindowEvent::MouseInput { state: ElementState::Pressed, .. }
            | WindowEvent::MouseWheel { .. }
                if is_taken => {}
            WindowEvent::Ime(ref event) if self.shell.accepts_text && !is_taken => self.shell.typing.compose(event),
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
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor_moved(vec2(position.x as f32, position.y as f32), is_taken)
            }
            WindowEvent::CursorLeft { .. } => window.cursor = None,
            _ => {}
        }
    }

    fn key(&mut self, event: &KeyEvent) {
        let (shell, modifiers, is_pressed) = (&mut *self.shell, self.remembered.modifiers, event.state.is_pressed());
        let code = if let PhysicalKey::Code(code) = event.physical_key { Some(code) } else { None };
        let switch = match code.filter(|_| is_pressed) {
            Some(KeyCode::F3) if modifiers.shift_key() => Some(&mut shell.shows_colliders),
            Some(KeyCode::F3) => Some(&mut shell.shows_overlay),
            Some(KeyCode::F11) if modifiers.shift_key() && !event.repeat => return shell.dump(),
            Some(KeyCode::F11) => Some(&mut shell.full_screen),
            Some(KeyCode::Enter) if modifiers.alt_key() => Some(&mut shell.full_screen),
            _ => None,
        };
        if let Some(switch) = switch {
            *switch ^= !event.repeat;
        } else if is_pressed && shell.accepts_text {
            shell.typing.press(event, modifiers);
        } else if let Some(control) = code.and_then(Control::of_key).filter(|_| !event.repeat) {
            self.inputs.set(control, is_pressed.into());
        }
    }

    fn cursor_moved(&mut self, to: Vec2, is_taken: bool) {
        let window = &mut self.shell.window;
        self.inputs.cursor = to;
        let is_motion = window.is_focused && !self.remembered.has_cursor && !is_taken;
        if let Some(from) = window.cursor.replace(to).filter(|_| is_motion) {
            self.inputs.move_mouse((to - from) / window.scale);
        }
    }
}
