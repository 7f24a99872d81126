//! Which controls do what.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use sim_core::input::{Axis, Button};

use super::{Control, text};
use crate::Error;
use crate::settings_file::{RESERVED, SettingsFile, find, plain};

/// The version of the text that this release reads and writes.
const VERSION: u32 = 1;

/// One of a game's buttons or axes, with its name in the input map and the controls that it has by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Action<'a> {
    name: &'a str,
    target: Target,
    controls: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Button(Button),
    Axis(Axis),
}

impl<'a> Action<'a> {
    /// A button, which is down while any of its controls is, as in `"Space, PadSouth"`.
    pub const fn button(name: &'a str, button: Button, controls: &'a str) -> Self {
        Self { name, target: Target::Button(button), controls }
    }

    /// An axis, which is the sum of its controls, as in `"D, -A, LeftStickX, MouseX * 2"`.
    pub const fn axis(name: &'a str, axis: Axis, controls: &'a str) -> Self {
        Self { name, target: Target::Axis(axis), controls }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Binding {
    pub control: Control,
    pub scale: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Bound {
    name: String,
    pub target: Target,
    pub bindings: Vec<Binding>,
}

/// Binds keys, the mouse and gamepads to a game's actions. As text, it has a line for each:
///
/// ```text
/// version = 1
/// jump = Space, PadSouth   # a comment
/// walk = D, -A, LeftStickX
/// look = MouseX * 2.5
/// ```
#[derive(Clone, Debug, Default)]
pub struct InputMap {
    pub(super) actions: Vec<Bound>,
    /// Its file, and its actions as they were last read from that or written to it. Clones share it, so that saving an
    /// earlier one undoes what was saved since.
    stored: Arc<Mutex<(PathBuf, Vec<Bound>)>>,
}

impl PartialEq for InputMap {
    fn eq(&self, other: &Self) -> bool {
        self.actions == other.actions
    }
}

impl InputMap {
    /// With each action's default controls. It is refused, with the cause, if one is unknown, or if two actions have
    /// the same name, button or axis.
    pub fn new(actions: &[Action<'_>]) -> Result<Self, Error> {
        let mut map = Self::default();
        for &Action { name, target, controls } in actions {
            if plain(name).is_empty() || plain(name) == "version" || name.contains(RESERVED) {
                return Err(format!("an action cannot be called `{name}`").into());
            }
            if let Some(twin) = map.actions.iter().find(|it| it.target == target || plain(&it.name) == plain(name)) {
                return Err(
                    format!("the actions `{}` and `{name}` have the same name, button or axis", twin.name).into()
                );
            }
            let bindings = text::bindings(controls).map_err(|cause| format!("the action `{name}`: {cause}"))?;
            map.actions.push(Bound { name: name.to_owned(), target, bindings });
        }
        Ok(map)
    }

    /// Gives an action other controls, or none. It is refused, with the cause, if anything is unknown.
    pub fn bind(&mut self, action: &str, controls: &str) -> Result<(), Error> {
        let index = self.find(action)?;
        self.actions[index].bindings = text::bindings(controls)?;
        Ok(())
    }

    /// An action's controls as text, if there is such an action.
    pub fn controls(&self, action: &str) -> Option<String> {
        self.find(action).ok().map(|index| text::of_bindings(&self.actions[index].bindings))
    }

    /// An action's first control on a gamepad, or on the keyboard and mouse, as for a prompt.
    pub fn first_control(&self, action: &str, on_pad: bool) -> Option<Control> {
        let bindings = &self.actions[self.find(action).ok()?].bindings;
        bindings.iter().map(|it| it.control).find(|it| it.is_on_pad() == on_pad)
    }

    /// Puts `control` in place of an action's [first](Self::first_control) on the same device, as a menu of bindings
    /// does. Any of the `rivals` that had it loses it, and takes the old one in exchange if that was its own first.
    /// It is refused if an action is unknown.
    pub fn rebind(&mut self, action: &str, control: Control, rivals: &[&str]) -> Result<(), Error> {
        let (own, old) = (self.find(action)?, self.first_control(action, control.is_on_pad()));
        for index in rivals
            .iter()
            .filter(|&&it| plain(it) != plain(action))
            .map(|it| self.find(it))
            .chain([Ok(own)])
            .collect::<Result<Vec<_>, _>>()?
        {
            let bindings = &mut self.actions[index].bindings;
            if index != own {
                let first = bindings.iter_mut().find(|it| it.control.is_on_pad() == control.is_on_pad());
                if let (Some(first), Some(old)) = (first.filter(|it| it.control == control), old) {
                    first.control = old;
                }
                bindings.retain(|it| it.control != control);
            } else if old != Some(control) {
                bindings.retain(|it| it.control != control);
                let at = bindings.iter().position(|it| it.control.is_on_pad() == control.is_on_pad());
                bindings.retain(|it| Some(it.control) != old);
                bindings.insert(at.unwrap_or(bindings.len()), Binding { control, scale: 1.0 });
            }
        }
        Ok(())
    }

    /// Binds what a file says, and returns a warning for each line that was left out. Actions that it does not name
    /// stay as they are. A file that cannot be read, or is from a later release, is an error and changes nothing.
    pub fn load(&mut self, path: &Path) -> Result<Vec<sim_assets::Error>, sim_assets::Error> {
        let (names, mut bindings): (Vec<_>, Vec<_>) =
            self.actions.iter_mut().map(|it| (it.name.as_str(), &mut it.bindings)).unzip();
        let loaded =
            file(path).load(&names, |index, controls| text::bindings(controls).map(|new| *bindings[index] = new));
        self.stored = Arc::new(Mutex::new((path.to_owned(), self.actions.clone())));
        loaded
    }

    /// Writes it to a file, whole or not at all. Of one that is there, the comments, the order and the lines that name
    /// no action are kept. One from a later release is not touched.
    ///
    /// To the file that it was last loaded from or saved to, it writes only the actions that have changed since. So it
    /// does not undo what another game has written there.
    pub fn save(&self, path: &Path) -> Result<(), sim_assets::Error> {
        let mut stored = self.stored.lock().unwrap_or_else(PoisonError::into_inner);
        let before = if stored.0 == path { lines(&stored.1) } else { Vec::new() };
        file(path).save_changes(&before, &lines(&self.actions))?;
        *stored = (path.to_owned(), self.actions.clone());
        Ok(())
    }

    fn find(&self, action: &str) -> Result<usize, String> {
        find("action", action, self.actions.iter().map(|it| it.name.as_str()))
    }
}

fn lines(actions: &[Bound]) -> Vec<(&str, String)> {
    actions.iter().map(|it| (it.name.as_str(), text::of_bindings(&it.bindings))).collect()
}

fn file(path: &Path) -> SettingsFile<'_> {
    let mut file = SettingsFile::new(path, VERSION);
    file.nouns = ["input map", "action"];
    file
}
