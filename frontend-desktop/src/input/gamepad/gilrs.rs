//! Gamepads on Windows and macOS.

use std::time::Duration;

use alloc_guard::{Library, foreign};
use gilrs::{Axis, Button, EventType, GamepadId, Gilrs, GilrsBuilder};

use super::{Change, Control, MOST_PADS};

const WAIT: Duration = Duration::from_millis(20);

pub struct Pads {
    gilrs: Gilrs,
    /// By number.
    ids: [Option<GamepadId>; MOST_PADS],
}

impl Pads {
    pub fn open() -> Result<Self, String> {
        let gilrs = GilrsBuilder::new().with_force_feedback(false).build().map_err(|cause| cause.to_string())?;
        Ok(Self { gilrs, ids: [None; _] })
    }

    /// Waits a little for an event, and reports it.
    pub(super) fn wait(&mut self, report: &mut dyn FnMut(usize, Change)) {
        let event = foreign(Library::Gilrs, || self.gilrs.next_event_blocking(Some(WAIT)));
        // Those that were there from the start may have no event.
        for (id, _) in self.gilrs.gamepads() {
            if let Some(free) = self.ids.iter().position(Option::is_none).filter(|_| !self.ids.contains(&Some(id))) {
                self.ids[free] = Some(id);
                report(free, Change::Connected(true));
            }
        }
        let Some(event) = event else { return };
        let Some(number) = self.ids.iter().position(|&id| id == Some(event.id)) else { return };
        let change = match event.event {
            EventType::ButtonChanged(which, level, _) => button(which).map(|it| Change::Level(it, level)),
            EventType::AxisChanged(which, level, _) => axis(which).map(|it| Change::Level(it, level)),
            EventType::Disconnected => self.ids[number].take().map(|_| Change::Connected(false)),
            _ => None,
        };
        change.into_iter().for_each(|change| report(number, change));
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
