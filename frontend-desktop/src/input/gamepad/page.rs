//! Gamepads in a page. The browser has only their state, so changes are found by comparing.

use web_host::gamepads::{self, CONTROLS};

use super::{Change, Control, MOST_PADS};

const STANDARD_LAYOUT: [Control; CONTROLS] = [
    Control::PAD_SOUTH,
    Control::PAD_EAST,
    Control::PAD_WEST,
    Control::PAD_NORTH,
    Control::LEFT_BUMPER,
    Control::RIGHT_BUMPER,
    Control::LEFT_TRIGGER,
    Control::RIGHT_TRIGGER,
    Control::PAD_SELECT,
    Control::PAD_START,
    Control::LEFT_STICK,
    Control::RIGHT_STICK,
    Control::PAD_UP,
    Control::PAD_DOWN,
    Control::PAD_LEFT,
    Control::PAD_RIGHT,
    Control::LEFT_STICK_X,
    Control::LEFT_STICK_Y,
    Control::RIGHT_STICK_X,
    Control::RIGHT_STICK_Y,
];

pub struct Pads {
    levels: [[f32; CONTROLS]; MOST_PADS],
    /// A bit for each.
    connected: u32,
}

impl Pads {
    pub fn open() -> Result<Self, String> {
        Ok(Self { levels: [[0.0; _]; _], connected: 0 })
    }

    /// Reports what has changed. Here it does not wait.
    pub(super) fn wait(&mut self, report: &mut dyn FnMut(usize, Change)) {
        let mut now = Self { levels: [[0.0; _]; _], connected: 0 };
        now.connected = gamepads::read(now.levels.as_flattened_mut());
        let before = std::mem::replace(self, now);
        for pad in 0..MOST_PADS {
            if (before.connected ^ self.connected) >> pad & 1 == 1 {
                report(pad, Change::Connected(self.connected >> pad & 1 == 1));
            }
            for (at, control) in STANDARD_LAYOUT.into_iter().enumerate() {
                if before.levels[pad][at] != self.levels[pad][at] {
                    report(pad, Change::Level(control, self.levels[pad][at]));
                }
            }
        }
    }
}
