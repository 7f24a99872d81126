//! Gamepads on Windows and macOS.

use std::time::Duration;

use alloc_guard::{Library, foreign};
use gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};

use super::{Control, Unplugged};

const WAIT: Duration = Duration::from_millis(20);

pub struct Pads(Gilrs);

impl Pads {
    pub fn open() -> Result<Self, String> {
        GilrsBuilder::new().with_force_feedback(false).build().map(Self).map_err(|cause| cause.to_string())
    }

    /// Waits a little for an event, and reports it.
    pub(super) fn wait(&mut self, report: &mut dyn FnMut(Control, f32)) -> Unplugged {
        let change = match foreign(Library::Gilrs, || self.0.next_event_blocking(Some(WAIT))).map(|it| it.event) {
            Some(EventType::ButtonChanged(which, level, _)) => button(which).zip(Some(level)),
            Some(EventType::AxisChanged(which, level, _)) => axis(which).zip(Some(level)),
            Some(EventType::Disconnected) => return Unplugged(true),
            _ => None,
        };
        change.into_iter().for_each(|(control, level)| report(control, level));
        Unplugged(false)
    }
}

fn button(button: Button) -> Option<Control> {
    Some(match button {
        Button::South => Control::PAD_SOUTH,
        Button::East => Control::PAD_EAST,
        Button::West => Control::PAD_WEST,
        Button::North => Control::PAD_NORTH,
        Button::DPadLeft => Control::PAD_LEFT,
        Button::DPadRight => Control::PAD_RIGHT,
        Button::DPadUp => Control::PAD_UP,
        Button::DPadDown => Control::PAD_DOWN,
        Button::Select => Control::PAD_SELECT,
        Button::Start => Control::PAD_START,
        Button::LeftTrigger => Control::LEFT_BUMPER,
        Button::RightTrigger => Control::RIGHT_BUMPER,
        Button::LeftTrigger2 => Control::LEFT_TRIGGER,
        Button::RightTrigger2 => Control::RIGHT_TRIGGER,
        Button::LeftThumb => Control::LEFT_STICK,
        Button::RightThumb => Control::RIGHT_STICK,
        _ => return None,
    })
}

fn axis(axis: Axis) -> Option<Control> {
    Some(match axis {
        Axis::LeftStickX => Control::LEFT_STICK_X,
        Axis::LeftStickY => Control::LEFT_STICK_Y,
        Axis::RightStickX => Control::RIGHT_STICK_X,
        Axis::RightStickY => Control::RIGHT_STICK_Y,
        _ => return None,
    })
}
