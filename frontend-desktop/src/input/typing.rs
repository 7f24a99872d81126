//! Text, as the keyboard's layout and the system's input method make it.

use winit::event::{Ime, KeyEvent};
use winit::keyboard::{Key, ModifiersState, NamedKey};

/// A frame forgets any more than this.
const MOST_TYPED: usize = 256;
const MOST_PREEDIT_BYTES: usize = 256;

/// One step of typing. A key that is held repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the keys of those names")]
pub enum Typed {
    /// Never a control character.
    Char(char),
    Backspace,
    Delete,
    Left,
    Right,
    Up,
    Down,
    Home,
    End,
    Tab,
    Enter,
    Escape,
}

#[derive(Clone, Debug)]
pub struct Typing {
    typed: [Typed; MOST_TYPED],
    count: usize,
    preedit: [u8; MOST_PREEDIT_BYTES],
    preedit_bytes: usize,
    pub preedit_caret: Option<usize>,
}

impl Typing {
    pub const NONE: Self =
        Self { typed: [Typed::Escape; _], count: 0, preedit: [0; _], preedit_bytes: 0, preedit_caret: None };

    pub fn typed(&self) -> &[Typed] {
        &self.typed[..self.count]
    }

    pub fn preedit(&self) -> &str {
        str::from_utf8(&self.preedit[..self.preedit_bytes]).unwrap_or_default()
    }

    /// What is being composed lasts from frame to frame.
    pub fn begin_frame(&mut self) {
        self.count = 0;
    }

    pub fn press(&mut self, event: &KeyEvent, modifiers: ModifiersState) {
        let edit = match event.logical_key {
            Key::Named(NamedKey::Backspace) => Typed::Backspace,
            Key::Named(NamedKey::Delete) => Typed::Delete,
            Key::Named(NamedKey::ArrowLeft) => Typed::Left,
            Key::Named(NamedKey::ArrowRight) => Typed::Right,
            Key::Named(NamedKey::ArrowUp) => Typed::Up,
            Key::Named(NamedKey::ArrowDown) => Typed::Down,
            Key::Named(NamedKey::Home) => Typed::Home,
            Key::Named(NamedKey::End) => Typed::End,
            Key::Named(NamedKey::Tab) => Typed::Tab,
            Key::Named(NamedKey::Enter) => Typed::Enter,
            Key::Named(NamedKey::Escape) => Typed::Escape,
            // A shortcut is not text. Control with Alt may be AltGr.
            _ if modifiers.super_key() || (modifiers.control_key() && !modifiers.alt_key()) => return,
            _ => return self.insert(event.text.as_deref().unwrap_or_default()),
        };
        self.push(edit);
    }

    pub fn compose(&mut self, event: &Ime) {
        let (text, caret) = match event {
            Ime::Preedit(text, selection) => (text.as_str(), selection.map(|it| it.1)),
            Ime::Commit(text) => {
                self.insert(text);
                ("", None)
            }
            Ime::Enabled | Ime::Disabled => ("", None),
        };
        let text = &text[..text.floor_char_boundary(MOST_PREEDIT_BYTES)];
        self.preedit[..text.len()].copy_from_slice(text.as_bytes());
        (self.preedit_bytes, self.preedit_caret) = (text.len(), caret.map(|it| text.floor_char_boundary(it)));
    }

    fn insert(&mut self, text: &str) {
        text.chars().filter(|it| !it.is_control()).for_each(|it| self.push(Typed::Char(it)));
    }

    fn push(&mut self, typed: Typed) {
        if let Some(free) = self.typed.get_mut(self.count) {
            (*free, self.count) = (typed, self.count + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_composition_is_shown_until_it_is_committed_and_a_long_one_is_cut_between_characters() {
        let mut typing = Typing::NONE;
        typing.compose(&Ime::Preedit("にほん".to_owned(), Some((3, 6))));
        typing.begin_frame();
        assert_eq!((typing.preedit(), typing.preedit_caret, typing.typed()), ("にほん", Some(6), &[][..]));
        typing.compose(&Ime::Commit("日本\r".to_owned()));
        assert_eq!((typing.preedit(), typing.typed()), ("", &['日', '本'].map(Typed::Char)[..]));

        let long = "語".repeat(300);
        typing.compose(&Ime::Preedit(long.clone(), Some((900, 900))));
        assert_eq!((typing.preedit(), typing.preedit_caret), (&long[..255], Some(255)));
        typing.compose(&Ime::Commit(long));
        assert_eq!(typing.typed().len(), MOST_TYPED);
    }
}
