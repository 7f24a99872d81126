//! The menus, for keyboard, mouse and gamepad. They run inside frames, so they never allocate: what needs a file or a
//! new world is a [`Request`], which is served between frames.

mod drawing;
mod labels;
mod pointer;
mod screens;

use std::collections::VecDeque;

use frontend_desktop::{Control, Press, Shell};
use sample_rules::Sound;
use sim_core::input::{Button, Input};

pub use self::labels::Labels;
use self::pointer::Pointer;
use self::screens::Item;
pub use self::screens::Screen;
use crate::config::Settings;
use crate::config::controls::{MENU_BACK, MENU_CHOOSE, MENU_CLICK, MENU_DOWN, MENU_LEFT, MENU_RIGHT, MENU_UP, PAUSE};

const WAYS: [Button; 4] = [MENU_DOWN, MENU_UP, MENU_RIGHT, MENU_LEFT];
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
    /// Presses that are still to be answered. It never grows.
    backlog: VecDeque<Press>,
}

impl Menu {
    pub fn new() -> Self {
        Self {
            labels: Labels::default(),
            is_on_pad: false,
            open: None,
            parent: None,
            waiting: None,
            held_seconds: 0.0,
            pointer: Pointer::default(),
            backlog: VecDeque::with_capacity(128),
        }
    }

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
        let request = self.respond(shell, settings);
        let has_chosen = request.is_some() || before != (self.screen(), self.waiting.is_some());
        let has_moved = settings_before != (self.open, *settings);
        (request, has_chosen.then_some(Sound::MenuChoose).or(has_moved.then_some(Sound::MenuMove)))
    }

    fn respond(&mut self, shell: &Shell, settings: &mut Settings) -> Option<Request> {
        // A slow frame must not turn a tap into a repeat, or end a wait.
        let seconds = shell.elapsed().as_secs_f32().clamp(0.0, 0.1);
        self.waiting = self.waiting.map(|left| left - seconds).filter(|&left| left > 0.0);
        self.pointer.follow(shell, self.open.as_mut().filter(|_| self.waiting.is_none()), settings);
        let room = self.backlog.capacity() - self.backlog.len();
        self.backlog.extend(shell.presses().take(room));
        if self.repeats(&shell.input(), seconds) && self.waiting.is_none() {
            let sideways = self.item().is_some_and(|item| matches!(item, Item::Adjust(_)));
            self.step(|way| shell.input().held(way) && (sideways || [MENU_UP, MENU_DOWN].contains(&way)), settings);
        }
        // What follows a request waits until that has been served.
        while let Some(press) = self.backlog.pop_front() {
            if let Some(request) = self.press(press, settings) {
                return Some(request);
            }
        }
        None
    }

    fn repeats(&mut self, input: &Input, seconds: f32) -> bool {
        let is_steady = WAYS.iter().any(|&way| input.held(way)) && !WAYS.iter().any(|&way| input.pressed(way));
        self.held_seconds = if is_steady { self.held_seconds + seconds } else { 0.0 };
        let repeats = self.held_seconds > REPEAT_SECONDS[0];
        self.held_seconds -= if repeats { REPEAT_SECONDS[1] } else { 0.0 };
        repeats
    }

    fn press(&mut self, press: Press, settings: &mut Settings) -> Option<Request> {
        self.is_on_pad = press.control.is_on_pad();
        // Whatever is bound, there is always a way to the menus.
        let is_escape = press.control.name() == "Escape";
        match self.item() {
            None if press.is(PAUSE) || is_escape => self.show(Some(Screen::Pause)),
            None => {}
            Some(Item::Bind(action)) if self.waiting.is_some() => {
                self.waiting = self.waiting.filter(|_| !press.control.is_button());
                return (press.control.is_button() && !is_escape).then_some(Request::Bind(action, press.control));
            }
            Some(_) if press.is(MENU_CLICK) => {
                let steps = self.pointer.click(press.cursor, self.open.as_mut()?, settings)?;
                return self.activate(steps, settings);
            }
            Some(_) if WAYS.iter().any(|&way| press.is(way)) => return self.step(|way| press.is(way), settings),
            Some(_) if press.is(MENU_CHOOSE) => return self.activate(1, settings),
            Some(_)
                if press.is(MENU_BACK) || is_escape || (press.is(PAUSE) && self.screen() == Some(Screen::Pause)) =>
            {
                return self.choose(Item::Back);
            }
            Some(_) => {}
        }
        None
    }

    fn item(&self) -> Option<Item> {
        self.open.map(|(screen, row)| screen.items()[row])
    }

    fn step(&mut self, is_down: impl Fn(Button) -> bool, settings: &mut Settings) -> Option<Request> {
        let ([down, up, right, left], (screen, row)) = (WAYS.map(|way| i32::from(is_down(way))), self.open.as_mut()?);
        *row = (*row as i32 + down - up).rem_euclid(screen.items().len() as i32) as usize;
        let has_values = matches!(self.item()?, Item::Adjust(_) | Item::Level);
        (has_values && right != left).then(|| self.activate(right - left, settings)).flatten()
    }

    /// A row that has values goes to the next or the one before, and any other is chosen.
    fn activate(&mut self, steps: i32, settings: &mut Settings) -> Option<Request> {
        match self.item()? {
            Item::Adjust(setting) => settings.nudge(setting, steps),
            Item::Level => return Some(Request::Browse(steps)),
            item => return self.choose(item),
        }
        None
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
}
