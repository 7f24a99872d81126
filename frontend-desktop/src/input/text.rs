//! The input map's text. Letter case, spacing and line ends make no difference.

use super::Control;
use super::map::Binding;

/// What has a meaning in a line.
pub const RESERVED: [char; 6] = ['=', ':', '#', ';', '\n', '\r'];
const MOST_SCALE: f32 = 1000.0;

pub struct Line<'a> {
    pub whole: &'a str,
    /// What is before its `=`, and after.
    pub setting: Option<(&'a str, &'a str)>,
    /// With its `#`.
    pub comment: &'a str,
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.whole.trim_start() == self.comment
    }

    pub fn is_version(&self) -> bool {
        self.setting.is_some_and(|(name, _)| plain(name) == "version")
    }
}

/// Each with its number.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, Line<'_>)> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(|whole| {
        let (content, comment) = whole.split_at(whole.find(['#', ';']).unwrap_or(whole.len()));
        let setting = content.split_once(['=', ':']).map(|(name, value)| (name.trim(), bare(value)));
        Line { whole, setting, comment }
    }))
}

/// Without the quotes and brackets that other formats put around a value, and that would hide its sign.
fn bare(value: &str) -> &str {
    value.trim_matches(|it: char| it.is_whitespace() || "\"'“”‘’[]()".contains(it))
}

/// A name as it is compared.
pub fn plain(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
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

pub fn bindings(text: &str) -> Result<Vec<Binding>, String> {
    text.split(',').map(bare).filter(|it| !it.is_empty()).map(binding).collect()
}

pub fn of_bindings(bindings: &[Binding]) -> String {
    let of = |&Binding { control, scale }: &Binding| {
        let (sign, name) = (if scale < 0.0 { "-" } else { "" }, control.name());
        if scale.abs() == 1.0 { format!("{sign}{name}") } else { format!("{sign}{name} * {}", scale.abs()) }
    };
    bindings.iter().map(of).collect::<Vec<_>>().join(", ")
}

fn binding(text: &str) -> Result<Binding, String> {
    let (name, scale) = text.split_once('*').map_or((text, "1"), |(name, scale)| (name.trim(), scale.trim()));
    let number = scale.parse::<f32>().ok().filter(|it| it.abs() <= MOST_SCALE);
    let number =
        number.ok_or_else(|| format!("the scale `{scale}` is not a number from -{MOST_SCALE} to {MOST_SCALE}"))?;
    // A word processor turns a hyphen into a dash or a minus sign.
    let (sign, name) = name.strip_prefix(['-', '–', '−']).map_or((1.0, name), |name| (-1.0, name.trim_start()));
    if ["f3", "f11"].contains(&plain(name).as_str()) {
        return Err(format!("`{name}` is kept for the overlay and full screen"));
    }
    let index = find("control", name, Control::all().map(Control::name))?;
    Ok(Binding { control: Control::all().nth(index).expect("it was just found"), scale: sign * number })
}
