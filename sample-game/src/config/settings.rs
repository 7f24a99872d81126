//! The player's settings, and `settings.txt`.

use std::fmt;
use std::path::Path;

use frontend_desktop::SettingsFile;
use render_wgpu::Quality;
use sim_assets::Error;
use unicode_normalization::UnicodeNormalization;

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Quality,
    Msaa,
    MasterVolume,
    MusicVolume,
    EffectsVolume,
    Sensitivity,
    InvertY,
}

enum Kind {
    /// Its value is the index of one of these.
    Choice(&'static [&'static str]),
    Slider {
        least: f32,
        most: f32,
        step: f32,
    },
}

const PRESETS: [Quality; 3] = [Quality::LOW, Quality::MEDIUM, Quality::HIGH];
const SWITCH: Kind = Kind::Choice(&["off", "on"]);
const VOLUME: Kind = Kind::Slider { least: 0.0, most: 1.0, step: 0.05 };
/// For each [`Setting`] in order: its name in the file, its label in the menu, and what it may be.
const TABLE: [(&str, &str, Kind); 7] = [
    ("quality", "Quality", Kind::Choice(&["low", "medium", "high"])),
    ("msaa", "MSAA", SWITCH),
    ("master_volume", "Master volume", VOLUME),
    ("music_volume", "Music", VOLUME),
    ("effects_volume", "Effects", VOLUME),
    ("sensitivity", "Sensitivity", Kind::Slider { least: 0.1, most: 5.0, step: 0.1 }),
    ("invert_y", "Invert up and down", SWITCH),
];

/// A number for each row of the table, so that the file and the menu need no code for any one setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings([f32; TABLE.len()]);

impl Setting {
    pub fn label(self) -> &'static str {
        TABLE[self as usize].1
    }

    fn kind(self) -> &'static Kind {
        &TABLE[self as usize].2
    }
}

impl Settings {
    pub fn new(quality: Quality) -> Self {
        let preset = PRESETS.iter().position(|&it| it == quality).unwrap_or(2);
        Self([preset as f32, quality.msaa.into(), 0.8, 0.5, 1.0, 1.0, 0.0])
    }

    pub fn get(&self, setting: Setting) -> f32 {
        self.0[setting as usize]
    }

    pub fn quality(&self) -> Quality {
        let mut quality = PRESETS[self.get(Setting::Quality) as usize];
        quality.msaa = self.get(Setting::Msaa) > 0.0;
        quality
    }

    /// A choice goes round, and a slider stops at its ends.
    pub fn nudge(&mut self, setting: Setting, steps: i32) {
        let value = &mut self.0[setting as usize];
        *value = match *setting.kind() {
            Kind::Choice(names) => (*value as i32 + steps).rem_euclid(names.len() as i32) as f32,
            Kind::Slider { least, most, step } => snapped(*value + step * steps as f32, step).clamp(least, most),
        };
        if setting == Setting::Quality {
            self.take_msaa_from_preset();
        }
    }

    fn take_msaa_from_preset(&mut self) {
        self.0[Setting::Msaa as usize] = PRESETS[self.get(Setting::Quality) as usize].msaa.into();
    }

    /// How far along a slider is, from 0 to 1. A choice has no such thing.
    pub fn share(&self, setting: Setting) -> Option<f32> {
        let Kind::Slider { least, most, .. } = *setting.kind() else { return None };
        Some((self.get(setting) - least) / (most - least))
    }

    pub fn slide(&mut self, setting: Setting, share: f32) {
        if let Kind::Slider { least, most, step } = *setting.kind() {
            self.0[setting as usize] = snapped(least + (most - least) * share.clamp(0.0, 1.0), step);
        }
    }

    /// For the menu.
    pub fn shown(&self, setting: Setting) -> impl fmt::Display {
        let value = self.get(setting);
        fmt::from_fn(move |out| match setting.kind() {
            Kind::Choice(names) => {
                let (initial, rest) = names[value as usize].split_at(1);
                initial.chars().try_for_each(|it| write!(out, "{}{rest}", it.to_ascii_uppercase()))
            }
            Kind::Slider { .. } => write!(out, "{:.0}%", value * 100.0),
        })
    }

    pub fn load(&mut self, path: &Path) -> Result<Vec<Error>, Error> {
        let (defaults, mut has_msaa) = (*self, false);
        let warnings = SettingsFile::new(path, VERSION).load(&TABLE.each_ref().map(|row| row.0), |index, text| {
            let (name, _, kind) = &TABLE[index];
            let value = kind.parse(text);
            self.0[index] = *value.as_ref().unwrap_or(&defaults.0[index]);
            has_msaa |= index == Setting::Msaa as usize && value.is_ok();
            value.map(drop).map_err(|allowed| format!("`{name}` is {allowed}, not `{text}`; it takes its default"))
        })?;
        if !has_msaa {
            self.take_msaa_from_preset();
        }
        Ok(warnings)
    }

    /// Writes those that are not as they were `before`, and any that the file lacks.
    pub fn save_changes(&self, before: &Self, path: &Path) -> Result<(), Error> {
        SettingsFile::new(path, VERSION).save_changes(&before.lines(), &self.lines())
    }

    fn lines(&self) -> Vec<(&'static str, String)> {
        TABLE.iter().zip(self.0).map(|((name, _, kind), value)| (*name, kind.text(value))).collect()
    }
}

/// To the hundredth too, so that the file says 0.85 and not 0.85000002.
fn snapped(value: f32, step: f32) -> f32 {
    ((value / step).round() * step * 100.0).round() / 100.0
}

impl Kind {
    /// The value, or what is allowed.
    fn parse(&self, text: &str) -> Result<f32, String> {
        // Full-width letters, a decimal comma and a full stop at the end all leave the meaning plain.
        let text = String::from_iter(text.nfkc()).to_lowercase().replace(',', ".");
        let text = text.trim_end_matches('.');
        match *self {
            Self::Choice(names) => {
                let name = match text {
                    "true" | "yes" | "1" | "4" | "4x" => "on",
                    "false" | "no" | "0" => "off",
                    other => other,
                };
                let found = names.iter().position(|&it| it == name).map(|index| index as f32);
                found.ok_or_else(|| format!("one of {}", names.join(", ")))
            }
            Self::Slider { least, most, .. } => {
                let (number, unit) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
                let value = number.trim().parse::<f32>().ok().map(|value| value / unit + 0.0);
                value.filter(|it| (least..=most).contains(it)).ok_or_else(|| format!("a number from {least} to {most}"))
            }
        }
    }

    fn text(&self, value: f32) -> String {
        if let Self::Choice(names) = self { names[value as usize].to_owned() } else { value.to_string() }
    }
}
