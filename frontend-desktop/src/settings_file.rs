//! Files of `name = value` lines that players edit. Letter case, spacing and line ends make no difference.

use std::fs::File;
use std::path::Path;

use sim_assets::Error;
use sim_assets::files::{self, FileKind, Output};
use unicode_normalization::UnicodeNormalization;

/// What has a meaning in a line.
pub const RESERVED: [char; 6] = ['=', ':', '#', ';', '\n', '\r'];

/// A file of `name = value` lines with `#` comments, which a player may edit and the game may rewrite.
#[derive(Clone, Copy, Debug)]
pub struct SettingsFile<'a> {
    path: &'a Path,
    version: u32,
    /// What the file is, and what each line names.
    pub(crate) nouns: [&'a str; 2],
}

impl<'a> SettingsFile<'a> {
    /// One whose `version` line, if it has any, must say this.
    pub fn new(path: &'a Path, version: u32) -> Self {
        Self { path, version, nouns: ["settings file", "setting"] }
    }

    /// Calls `set` with the value of each line, and the index of its name. It returns a warning for each line that
    /// names nothing or that `set` refuses. A file that cannot be read, or has another version, is an error and sets
    /// nothing.
    pub fn load(
        &self,
        names: &[&str],
        mut set: impl FnMut(usize, &str) -> Result<(), String>,
    ) -> Result<Vec<Error>, Error> {
        let (text, mut is_seen, mut warnings) = (self.read()?, vec![false; names.len()], Vec::new());
        for (number, line) in lines(&text).filter(|(_, line)| !line.is_blank() && !line.is_version()) {
            let setting = line.setting.ok_or_else(|| "a line must be like `name = value`".to_owned());
            let result = setting.and_then(|(name, value)| {
                let index = find(self.nouns[1], name, names.iter().copied())?;
                set(index, value)?;
                let is_repeated = std::mem::replace(&mut is_seen[index], true);
                if is_repeated { Err(format!("`{name}` is given twice, and this line counts")) } else { Ok(()) }
            });
            warnings.extend(result.err().map(|cause| Error::new(self.path, cause).at_line(number)));
        }
        Ok(warnings)
    }

    /// Writes names and their values, whole or not at all. Of a file that is there, the comments, the order and the
    /// lines that name nothing are kept. One that cannot be read, has another version, or is of another kind is not
    /// touched.
    pub fn save(&self, settings: &[(&str, String)]) -> Result<(), Error> {
        self.save_changes(&[], settings)
    }

    /// The same, but a line stays as it is if its setting is still as it was `before`, when the game last read or wrote
    /// the file. So it undoes nothing that the player or another game has written since.
    pub fn save_changes(&self, before: &[(&str, String)], settings: &[(&str, String)]) -> Result<(), Error> {
        let _lock = lock_folder_of(self.path);
        let old = if files::exists(self.path) { self.read()? } else { String::new() };
        let lines: Vec<_> = lines(&old).map(|(_, line)| line).collect();
        let written = |(name, value): &(&str, String)| format!("{name} = {value}");

        let has_version = lines.iter().any(Line::is_version);
        let mut new = Vec::from_iter((!has_version).then(|| format!("version = {}", self.version)));
        new.extend(lines.iter().map(|line| match settings.iter().find(|it| line.names(it.0)) {
            Some(setting) if !before.contains(setting) => format!("{} {}", written(setting), line.comment),
            _ => line.whole.to_owned(),
        }));
        new.extend(settings.iter().filter(|it| !lines.iter().any(|line| line.names(it.0))).map(written));
        let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let text = String::from_iter(new.iter().flat_map(|line| [line.trim_end(), end]));
        // A file that has one of the settings is ours, whatever else a player has typed into it.
        let is_ours = lines.iter().any(|line| settings.iter().any(|it| line.names(it.0)));
        let kind = if is_ours { FileKind::any("settings") } else { FileKind::checked_by("settings", check_lines) };
        Output::new(self.path, kind)?.write(text.as_bytes())
    }

    fn read(&self) -> Result<String, Error> {
        let (text, what, known) = (files::read_text(self.path, self.nouns[0])?, self.nouns[0], self.version);
        for (number, line) in lines(&text).filter(|(_, line)| line.is_version()) {
            let version = line.setting.map_or("", |setting| setting.1);
            if version.parse() != Ok(f64::from(known)) {
                let cause = format!("unknown {what} version `{version}`: this release reads version {known}");
                return Err(Error::new(self.path, cause).at_line(number));
            }
        }
        Ok(text)
    }
}

/// Refuses a file that has anything but comments, `name = value` lines and `[section]` headings.
fn check_lines(path: &Path) -> Result<(), Error> {
    let is_name = |name: &str| name.chars().all(|it| it.is_alphanumeric() || " _-.".contains(it));
    let is_heading =
        |line: &str| line.strip_prefix('[').and_then(|it| it.split_once(']')).is_some_and(|it| is_name(it.0));
    let fits = |line: &Line<'_>| {
        line.is_blank() || is_heading(line.whole.trim()) || line.setting.is_some_and(|it| is_name(it.0))
    };
    let stranger = lines(&files::read_text(path, "file")?).find(|(_, line)| !fits(line)).map(|(number, _)| number);
    stranger.map_or(Ok(()), |number| Err(Error::new(path, "it is not a file of `name = value` lines").at_line(number)))
}

struct Line<'a> {
    whole: &'a str,
    /// What is before its `=`, and after.
    setting: Option<(&'a str, &'a str)>,
    /// With its `#`.
    comment: &'a str,
}

impl Line<'_> {
    fn is_blank(&self) -> bool {
        self.whole.trim_start() == self.comment
    }

    fn is_version(&self) -> bool {
        self.names("version")
    }

    fn names(&self, name: &str) -> bool {
        self.setting.is_some_and(|setting| plain(setting.0) == plain(name))
    }
}

/// Each with its number.
fn lines(text: &str) -> impl Iterator<Item = (usize, Line<'_>)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(|whole| {
        let (content, comment) = whole.split_at(whole.find(['#', ';']).unwrap_or(whole.len()));
        let setting = content.split_once(['=', ':']).map(|(name, value)| (name.trim(), bare(value)));
        Line { whole, setting, comment }
    }))
}

/// Without the quotes and brackets that other formats put around a value, and that would hide its sign.
pub fn bare(value: &str) -> &str {
    value.trim_matches(|it: char| it.is_whitespace() || "\"'“”‘’[]()".contains(it))
}

/// A name as it is compared.
pub fn plain(name: &str) -> String {
    name.nfkc().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The index of a name, or an error that suggests the nearest.
pub fn find<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Result<usize, String> {
    let wanted = plain(name);
    let likeness = |other: &str| match plain(other) {
        other if other == wanted => 2.0,
        other if other.strip_prefix("digit") == Some(&wanted) => 1.0,
        other => strsim::normalized_damerau_levenshtein(&other, &wanted),
    };
    match known.enumerate().map(|(index, other)| (likeness(other), index, other)).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((2.0, index, _)) => Ok(index),
        Some((0.6.., _, nearest)) => Err(format!("unknown {what} `{name}`; did you mean `{nearest}`?")),
        _ => Err(format!("unknown {what} `{name}`")),
    }
}

/// Keeps two games from both reading before either writes. The file itself is replaced, so a lock on it would not do.
/// Windows and some network drives cannot lock a folder.
fn lock_folder_of(path: &Path) -> Option<File> {
    let folder = File::open(std::path::absolute(path).ok()?.parent()?).ok()?;
    folder.lock().ok().map(|()| folder)
}
