//! Which controls do what.

use std::path::Path;

use sim_core::input::{Axis, Button};

use super::Control;
use super::text::{self, Line};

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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputMap {
    pub(super) actions: Vec<Bound>,
}

impl InputMap {
    /// With each action's default controls. It is refused, with the cause, if one is unknown, or if two actions have
    /// the same name, button or axis.
    pub fn new(actions: &[Action<'_>]) -> Result<Self, String> {
        let mut map = Self::default();
        for &Action { name, target, controls } in actions {
            if text::plain(name).is_empty() || text::plain(name) == "version" || name.contains(text::RESERVED) {
                return Err(format!("an action cannot be called `{name}`"));
            }
            if let Some(twin) =
                map.actions.iter().find(|it| it.target == target || text::plain(&it.name) == text::plain(name))
            {
                return Err(format!("the actions `{}` and `{name}` have the same name, button or axis", twin.name));
            }
            let bindings = text::bindings(controls).map_err(|cause| format!("the action `{name}`: {cause}"))?;
            map.actions.push(Bound { name: name.to_owned(), target, bindings });
        }
        Ok(map)
    }

    /// Gives an action other controls, or none. It is refused, with the cause, if anything is unknown.
    pub fn bind(&mut self, action: &str, controls: &str) -> Result<(), String> {
        let index = self.find(action)?;
        text::bindings(controls).map(|bindings| self.actions[index].bindings = bindings)
    }

    /// An action's controls as text, if there is such an action.
    pub fn controls(&self, action: &str) -> Option<String> {
        self.find(action).ok().map(|index| text::of_bindings(&self.actions[index].bindings))
    }

    /// Binds what a file says, and returns a warning for each line that was left out. Actions that it does not name
    /// stay as they are. A file that cannot be read, or is from a later release, is an error and changes nothing.
    pub fn load(&mut self, path: &Path) -> Result<Vec<sim_assets::Error>, sim_assets::Error> {
        let (text, mut seen, mut warnings) = (read(path)?, Vec::new(), Vec::new());
        for (number, line) in text::lines(&text).filter(|(_, line)| !line.is_blank() && !line.is_version()) {
            let bound =
                line.setting.ok_or("a line must be like `jump = Space`".to_owned()).and_then(|(action, controls)| {
                    self.bind(action, controls)?;
                    seen.push(text::plain(action));
                    let is_repeated = seen[..seen.len() - 1].contains(&text::plain(action));
                    if is_repeated { Err(format!("`{action}` is bound twice, and this line counts")) } else { Ok(()) }
                });
            warnings.extend(bound.err().map(|cause| sim_assets::Error::new(path, cause).at_line(number)));
        }
        Ok(warnings)
    }

    /// Writes it to a file, whole or not at all. Of one that is there, the comments, the order and the lines that name
    /// no action are kept. One from a later release is not touched.
    pub fn save(&self, path: &Path) -> Result<(), sim_assets::Error> {
        let old = if path.exists() { read(path)? } else { String::new() };
        let setting = |action: &Bound| format!("{} = {}", action.name, text::of_bindings(&action.bindings));
        let named = |line: &Line<'_>| line.setting.and_then(|(action, _)| self.find(action).ok());
        let lines: Vec<_> = text::lines(&old).map(|(_, line)| line).collect();

        let mut new = Vec::from_iter((!lines.iter().any(Line::is_version)).then(|| format!("version = {VERSION}")));
        let rewritten =
            |line: &Line<'_>| named(line).map(|index| format!("{} {}", setting(&self.actions[index]), line.comment));
        new.extend(lines.iter().map(|line| rewritten(line).unwrap_or(line.whole.to_owned())));
        let is_missing = |(index, _): &(usize, &Bound)| lines.iter().all(|line| named(line) != Some(*index));
        new.extend(self.actions.iter().enumerate().filter(is_missing).map(|(_, action)| setting(action)));
        let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        sim_assets::replace_file(path, String::from_iter(new.iter().flat_map(|line| [line.trim_end(), end])).as_bytes())
    }

    fn find(&self, action: &str) -> Result<usize, String> {
        text::find("action", action, self.actions.iter().map(|it| it.name.as_str()))
    }
}

/// The text of a file whose version this release knows.
fn read(path: &Path) -> Result<String, sim_assets::Error> {
    let text = sim_assets::read_text(path, "input map")?;
    for (number, line) in text::lines(&text).filter(|(_, line)| line.is_version()) {
        let version = line.setting.map_or("", |setting| setting.1);
        if version.parse() != Ok(f64::from(VERSION)) {
            let cause = format!("unknown input map version `{version}`: this release reads version {VERSION}");
            return Err(sim_assets::Error::new(path, cause).at_line(number));
        }
    }
    Ok(text)
}
