//! Markdown tables, and ratios beside their targets.

use crate::figure;

pub fn head(caption: &str, columns: &[&str]) {
    println!("\n{caption}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row(cells: impl IntoIterator<Item = String>) {
    println!("| {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

pub fn cell(value: Option<f64>) -> String {
    value.map_or(String::new(), figure)
}

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

impl Target {
    /// The ratio, marked if it misses.
    pub fn judge(self, ratio: impl Into<Option<f64>>) -> String {
        let Some(ratio) = ratio.into() else { return String::new() };
        let is_missed = match self {
            Self::AtLeast(least) => ratio < least,
            Self::AtMost(most) => ratio > most,
            Self::None => false,
        };
        if is_missed { format!("{} (**missed**)", figure(ratio)) } else { figure(ratio) }
    }

    pub fn cell(self) -> String {
        match self {
            Self::AtLeast(least) => format!("≥ {least}"),
            Self::AtMost(most) => format!("≤ {most}"),
            Self::None => String::new(),
        }
    }
}

/// For rows of [`pair`]s.
pub fn head_of_pairs(caption: &str) {
    head(caption, &["First", "", "Second", "", "First over second", "Target"]);
}

pub fn pair((first, a): (&str, f64), (second, b): (&str, f64), unit: &str, target: Target) {
    let measure = |value| format!("{} {unit}", figure(value));
    row([first.to_owned(), measure(a), second.to_owned(), measure(b), target.judge(a / b), target.cell()]);
}
