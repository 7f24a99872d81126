//! The menus, for keyboard, mouse and gamepad. They run inside frames, so they never allocate: what needs a file or a
//! new world is a [`Request`], which is served between frames.

mod drawing;
mod labels;
mod pointer;
mod screens;

use frontend_desktop::{Control, Shell};
use sample_rules::Sound;
use sim_core::input::{Button, Input};

pub use self::labels::Labels;
use self::pointer::Pointer;
use self::screens::Item;
pub use self::screens::Screen;
use crate::config::Settings;
use crate::config::controls::{MENU_BACK, MENU_CHOOSE, MENU_DOWN, MENU_LEFT, MENU_RIGHT, MENU_UP, PAUSE};

/// A key that is held repeats after the first of these, and then at each of the second.
const REPEAT_SECONDS: [f32; 2] = [0.4, 0.07];
/// A gamepad has no Escape to cancel with, so waiting for a key gives up by itself.
const WAIT_SECONDS: f32 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Play,
    Restart,
    /// Shows another level behind the title: the next, or the one before.
    Browse(i32),
    NextLevel,
    ShowTitle,
    Quit,
    ListSlots,
    Save(usize),
    Load(usize),
    WriteSettings,
    Bind(usize, Control),
    ResetControls,
}

#[derive(Default)]
pub struct Menu {
    pub labels: Labels,
    /// Whether the last press was on a gamepad, so that prompts name its buttons.
    pub is_on_pad: bool,
    /// The screen and its chosen row. There is none during play.
    open: Option<(Screen, usize)>,
    /// The one to go back to.
    parent: Option<(Screen, usize)>,
    /// How long is left to press a key for the chosen action.
    waiting: Option<f32>,
    held_seconds: f32,
    pointer: Pointer,
}

impl Menu {
    pub fn screen(&self) -> Option<Screen> {
        self.open.map(|(screen, _)| screen)
    }

    /// The title, the pause or the win that the open screen was reached from.
    pub fn root(&self) -> Option<Screen> {
        self.parent.or(self.open).map(|(screen, _)| screen)
    }

    /// If it is open already, its chosen row stays.
    pub fn show(&mut self, screen: Option<Screen>) {
        if screen != self.screen() {
            (self.open, self.parent, self.waiting) = (screen.map(|screen| (screen, 0)), None, None);
            self.labels.clear_notice();
        }
    }

    /// Returns what the player has asked for, and a sound to play.
    pub fn update(&mut self, shell: &Shell, settings: &mut Settings) -> (Option<Request>, Option<Sound>) {
        let (before, settings_before) = ((self.screen(), self.waiting.is_some()), (self.open, *settings));
        self.is_on_pad = shell.pressed_control().map_or(self.is_on_pad, Control::is_on_pad);
        let request = self.respond(shell, settings);
        let has_chosen = request.is_some() || before != (self.screen(), self.waiting.is_some());
        let has_moved = settings_before != (self.open, *settings);
        (request, has_chosen.then_some(Sound::MenuChoose).or(has_moved.then_some(Sound::MenuMove)))
    }

    fn respond(&mut self, shell: &Shell, settings: &mut Settings) -> Option<Request> {
        let (input, click) =
            (shell.input(), self.pointer.update(shell, &mut self.open, self.waiting.is_none(), settings));
        let Some((screen, row)) = self.open else {
            self.show(input.pressed(PAUSE).then_some(Screen::Pause));
            return None;
        };
        if let (Some(_), Item::Bind(action)) = (self.waiting, screen.items()[row]) {
            return self.wait_for_key(shell, action);
        }
        let [down, right] = self.steps(&input, shell.elapsed().as_secs_f32());
        let row = (row as i32 + down).rem_euclid(screen.items().len() as i32) as usize;
        self.open = Some((screen, row));
        let (item, is_chosen) = (screen.items()[row], input.pressed(MENU_CHOOSE) || click.is_some());
        let steps = if right != 0 { right } else { click.unwrap_or(is_chosen.into()) };
        match item {
            Item::Adjust(setting) if steps != 0 => settings.nudge(setting, steps),
            Item::Level if steps != 0 => return Some(Request::Browse(steps.signum())),
            _ if is_chosen => return self.choose(item),
            _ => {}
        }
        let is_leaving = input.pressed(MENU_BACK) || (screen == Screen::Pause && input.pressed(PAUSE) && down == 0);
        is_leaving.then(|| self.choose(Item::Back)).flatten()
    }

    /// Down and to the right.
    fn steps(&mut self, input: &Input, seconds: f32) -> [i32; 2] {
        let ways = [MENU_DOWN, MENU_UP, MENU_RIGHT, MENU_LEFT];
        let is_steady = ways.iter().any(|&way| input.held(way)) && !ways.iter().any(|&way| input.pressed(way));
        // A slow frame must not turn a tap into a repeat.
        self.held_seconds = if is_steady { self.held_seconds + seconds.clamp(0.0, 0.1) } else { 0.0 };
        let repeats = self.held_seconds > REPEAT_SECONDS[0];
        self.held_seconds -= if repeats { REPEAT_SECONDS[1] } else { 0.0 };
        let [down, up, right, left] =
            ways.map(|way: Button| i32::from(input.presses(way)) + i32::from(repeats && input.held(way)));
        [down - up, right - left]
    }

    fn choose(&mut self, item: Item) -> Option<Request> {
        self.labels.clear_notice();
        match item {
            Item::Play => return Some(Request::Play),
            Item::Restart => return Some(Request::Restart),
            Item::NextLevel => return Some(Request::NextLevel),
            Item::ShowTitle => return Some(Request::ShowTitle),
            Item::Quit => return Some(Request::Quit),
            Item::ResetControls => return Some(Request::ResetControls),
            Item::Slot(slot) if self.screen() == Some(Screen::Save) => return Some(Request::Save(slot)),
            Item::Slot(slot) => return Some(Request::Load(slot)),
            Item::Open(screen) => {
                self.parent = self.open.replace((screen, 0));
                return matches!(screen, Screen::Save | Screen::Load).then_some(Request::ListSlots);
            }
            Item::Back | Item::Resume if self.screen() == Some(Screen::Pause) => self.open = None,
            Item::Back => {
                let left = self.screen();
                self.open = self.parent.take().or(self.open);
                return (left == Some(Screen::Settings)).then_some(Request::WriteSettings);
            }
            Item::Bind(_) => self.waiting = Some(WAIT_SECONDS),
            Item::Resume | Item::Level | Item::Adjust(_) => {}
        }
        None
    }

    fn wait_for_key(&mut self, shell: &Shell, action: usize) -> Option<Request> {
        let left = self.waiting? - shell.elapsed().as_secs_f32().clamp(0.0, 0.1);
        self.waiting = Some(left).filter(|&left| left > 0.0 && shell.pressed_control().is_none());
        shell
            .pressed_control()
            .filter(|control| control.name() != "Escape")
            .map(|control| Request::Bind(action, control))
    }
}
