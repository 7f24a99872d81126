//! The words of the menus that come from files. They are made between frames, so that drawing only borrows them.

use std::fmt::{self, Display};

use frontend_desktop::InputMap;

use crate::config::controls::BINDABLE;
use crate::config::{AUTOSAVES, Config, SLOTS};
use crate::look::clock;
use crate::scene::{Collectable, GameState, Scene};

/// A notice is wrapped at this many characters, and cut at this many lines.
const NOTICE: [usize; 2] = [76, 4];

#[derive(Default)]
pub struct Labels {
    pub level: String,
    /// Whether the game has a peer, and so can be neither paused nor rewound.
    pub is_shared: bool,
    /// Whether a run that is left unsaved is kept.
    pub keeps_runs: bool,
    pub(super) slots: [String; SLOTS + AUTOSAVES],
    /// For each bindable action: its key, and its gamepad button.
    pub(super) bindings: [[String; 2]; BINDABLE.len()],
    pub(super) notice: String,
    pub(super) is_fault: bool,
}

impl Labels {
    pub fn list_bindings(&mut self, controls: &InputMap) {
        let name =
            |action, on_pad| controls.first_control(action, on_pad).map_or("-".to_owned(), |it| spoken(it.name()));
        self.bindings = BINDABLE.map(|(action, _)| [name(action, false), name(action, true)]);
    }

    pub fn list_slots(&mut self, config: &Config) {
        let saves = config.saves();
        self.slots = std::array::from_fn(|slot| {
            match sim_assets::files::exists(&saves[slot]).then(|| Scene::load(&saves[slot])) {
                None => "Empty".to_owned(),
                Some(Err(_)) => "Cannot be read".to_owned(),
                Some(Ok(scene)) => {
                    let (gems, time) = (scene.all::<Collectable>(), clock(scene.one::<GameState>().ticks));
                    let taken = gems.iter().filter(|gem| gem.taken).count();
                    format!("{}  ·  {taken} / {}  ·  {time}", scene.origin.level.title(), gems.len())
                }
            }
        });
    }

    pub fn set_notice(&mut self, text: &str, is_fault: bool) {
        let (mut lines, mut text) = (vec![String::new()], text.replace('`', "\""));
        if text.starts_with("the ") {
            text.replace_range(..1, "T");
        }
        let words = Vec::from_iter(text.split_whitespace().map(|word| Vec::from_iter(word.chars())));
        for word in words.iter().flat_map(|word| word.chunks(NOTICE[0])) {
            match lines.last_mut().filter(|line| line.chars().count() + word.len() <= NOTICE[0]) {
                Some(line) => line.extend(word.iter().chain(&[' '])),
                None => lines.push(String::from_iter(word) + " "),
            }
        }
        lines.truncate(NOTICE[1]);
        (self.notice, self.is_fault) = (lines.join("\n"), is_fault);
    }

    pub(super) fn clear_notice(&mut self) {
        self.notice.clear();
    }

    /// The control that jumps.
    pub fn jump(&self, on_pad: bool) -> &str {
        let [_, _, _, _, jump, ..] = &self.bindings;
        &jump[usize::from(on_pad)]
    }

    /// How to play, with the controls as they are bound.
    pub fn hint(&self, on_pad: bool) -> impl Display {
        let [forward, back, left, right, jump, blast, _, pause, rewind] =
            self.bindings.each_ref().map(|names| &names[usize::from(on_pad)]);
        fmt::from_fn(move |out| {
            match on_pad {
                true => write!(out, "Sticks: run and look")?,
                false => write!(out, "{forward} {left} {back} {right}: run   ·   Mouse: look")?,
            }
            write!(out, "   ·   {jump}: jump   ·   {blast}: blast")?;
            if !self.is_shared {
                write!(out, "   ·   {rewind}: rewind")?;
            }
            write!(out, "   ·   {pause}: menu")
        })
    }
}

/// `LeftShift` as "Left shift", and `MouseLeft` as "Left click".
fn spoken(name: &str) -> String {
    if let Some(button @ ("Left" | "Right" | "Middle")) = name.strip_prefix("Mouse") {
        return format!("{button} click");
    }
    let word = |(at, letter): (usize, char)| match at > 0 && letter.is_uppercase() {
        true => format!(" {}", letter.to_ascii_lowercase()),
        false => letter.to_string(),
    };
    name.trim_start_matches("Digit").char_indices().map(word).collect()
}
