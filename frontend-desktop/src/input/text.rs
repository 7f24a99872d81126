//! An action's controls as text.

use super::Control;
use super::map::Binding;
use crate::settings_file::{bare, find, plain};

const MOST_SCALE: f32 = 1000.0;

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
