//! What is on each screen, and where. Pointing and drawing share this one layout.

use sim_core::glam::{Vec2, vec2};

use crate::config::Setting;

pub const LEFT: f32 = 70.0;
pub const ROW_HEIGHT: f32 = 42.0;
const ROW_PITCH: f32 = 46.0;
/// From the left of a row: where its value starts and ends.
pub const VALUE: [f32; 2] = [290.0, 450.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    Title,
    Pause,
    Won,
    Settings,
    Controls,
    Save,
    Load,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Play,
    Level,
    Resume,
    Restart,
    NextLevel,
    Open(Screen),
    ShowTitle,
    Quit,
    Back,
    Adjust(Setting),
    /// One of [`BINDABLE`](crate::config::controls::BINDABLE).
    Bind(usize),
    ResetControls,
    /// One of [`Config::saves`](crate::config::Config::saves).
    Slot(usize),
}

impl Screen {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Title => "GEM RUSH",
            Self::Pause => "Paused",
            Self::Won => "You win!",
            Self::Settings => "Settings",
            Self::Controls => "Controls",
            Self::Save => "Save",
            Self::Load => "Load",
        }
    }

    pub fn items(self) -> &'static [Item] {
        use Item::*;
        match self {
            Self::Title => &[Play, Level, Open(Self::Load), Open(Self::Settings), Open(Self::Controls), Quit],
            Self::Pause => &[
                Resume,
                Open(Self::Save),
                Open(Self::Load),
                Open(Self::Settings),
                Open(Self::Controls),
                Restart,
                ShowTitle,
                Quit,
            ],
            Self::Won => &[Restart, NextLevel, ShowTitle, Quit],
            Self::Settings => &[
                Adjust(Setting::Quality),
                Adjust(Setting::Msaa),
                Adjust(Setting::MasterVolume),
                Adjust(Setting::MusicVolume),
                Adjust(Setting::EffectsVolume),
                Adjust(Setting::Sensitivity),
                Adjust(Setting::InvertY),
                Back,
            ],
            Self::Controls => {
                &[Bind(0), Bind(1), Bind(2), Bind(3), Bind(4), Bind(5), Bind(6), Bind(7), Bind(8), ResetControls, Back]
            }
            Self::Save => &[Slot(0), Slot(1), Slot(2), Back],
            Self::Load => &[Slot(0), Slot(1), Slot(2), Slot(3), Slot(4), Slot(5), Back],
        }
    }

    pub fn row_size(self) -> Vec2 {
        let width = match self {
            Self::Title | Self::Pause | Self::Won => 340.0,
            Self::Settings | Self::Controls | Self::Save | Self::Load => 560.0,
        };
        vec2(width, ROW_HEIGHT)
    }

    pub fn row_corner(self, row: usize) -> Vec2 {
        let top = match self {
            Self::Title => 290.0,
            Self::Won => 400.0,
            Self::Controls => 146.0,
            _ => 160.0,
        };
        vec2(LEFT, top + ROW_PITCH * row as f32)
    }

    pub fn row_at(self, point: Vec2) -> Option<usize> {
        let holds = |offset: Vec2| offset.min_element() >= 0.0 && offset.cmplt(self.row_size().with_y(ROW_PITCH)).all();
        (0..self.items().len()).find(|&row| holds(point - self.row_corner(row)))
    }

    /// Where the arrows of a row with a choice are, from its left.
    pub fn arrows(self) -> [f32; 2] {
        [if self == Self::Title { 125.0 } else { VALUE[0] + 8.0 }, self.row_size().x - 28.0]
    }
}
