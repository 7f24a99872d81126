//! Which control each of a Linux joystick's axes and buttons is. The codes that it has tell how it is laid out.

use super::Control;

// From the kernel's input-event-codes.h.
const ABS_X: u8 = 0;
const ABS_Y: u8 = 1;
const ABS_Z: u8 = 2;
const ABS_RX: u8 = 3;
const ABS_RY: u8 = 4;
const ABS_RZ: u8 = 5;
const ABS_GAS: u8 = 9;
const ABS_BRAKE: u8 = 10;
const ABS_HAT0X: u8 = 0x10;
const ABS_HAT0Y: u8 = 0x11;
const BTN_SOUTH: u16 = 0x130;
const BTN_EAST: u16 = 0x131;
const BTN_C: u16 = 0x132;
const BTN_NORTH: u16 = 0x133;
const BTN_WEST: u16 = 0x134;
const BTN_TL: u16 = 0x136;
const BTN_TR: u16 = 0x137;
const BTN_TL2: u16 = 0x138;
const BTN_TR2: u16 = 0x139;
const BTN_SELECT: u16 = 0x13A;
const BTN_START: u16 = 0x13B;
const BTN_MODE: u16 = 0x13C;
const BTN_THUMBL: u16 = 0x13D;
const BTN_THUMBR: u16 = 0x13E;
const BTN_DPAD_UP: u16 = 0x220;
const BTN_DPAD_DOWN: u16 = 0x221;
const BTN_DPAD_LEFT: u16 = 0x222;
const BTN_DPAD_RIGHT: u16 = 0x223;

const STANDARD_AXES: [u8; 8] = [ABS_X, ABS_Y, ABS_Z, ABS_RX, ABS_RY, ABS_RZ, ABS_HAT0X, ABS_HAT0Y];

/// The kernel's code for each axis and button, by its number.
pub struct Layout {
    pub axes: [u8; 64],
    pub buttons: [u16; 512],
}

impl Layout {
    fn new(axes: &[u8], buttons: &[u16]) -> Self {
        let mut layout = Self { axes: [u8::MAX; _], buttons: [0; _] };
        layout.axes[..axes.len()].copy_from_slice(axes);
        layout.buttons[..buttons.len()].copy_from_slice(buttons);
        layout
    }

    pub fn wired_xbox() -> Self {
        let face = [BTN_SOUTH, BTN_EAST, BTN_NORTH, BTN_WEST, BTN_TL, BTN_TR];
        let mut layout = Self::new(&STANDARD_AXES, &face);
        layout.buttons[6..11].copy_from_slice(&[BTN_SELECT, BTN_START, BTN_MODE, BTN_THUMBL, BTN_THUMBR]);
        layout
    }

    pub fn is_gamepad(&self) -> bool {
        self.buttons.contains(&BTN_SOUTH)
    }

    /// An Xbox pad over Bluetooth has pedals for triggers, and its right stick where other pads' triggers are.
    fn has_pedals(&self) -> bool {
        self.axes.contains(&ABS_GAS) && self.axes.contains(&ABS_BRAKE) && !self.axes.contains(&ABS_RX)
    }

    /// With its first firmware, it has the usual axes instead, and counts its ten buttons off with no gaps.
    fn has_buttons_in_a_row(&self) -> bool {
        self.axes.starts_with(&STANDARD_AXES) && self.buttons.contains(&BTN_C) && !self.buttons.contains(&BTN_SELECT)
    }

    pub fn button(&self, number: u8) -> Option<Control> {
        if self.has_buttons_in_a_row() {
            // The same order, less the logo.
            return Self::wired_xbox().button(number.saturating_add((number >= 8).into()));
        }
        // Xbox pads have the codes of north and west the other way round.
        let is_xbox = self.has_pedals() || !self.buttons.contains(&BTN_TL2);
        // A PlayStation trigger is a button too, from the lightest touch. Hearing both would press it twice.
        let has_trigger_axes = self.axes.contains(&ABS_Z) && (self.axes.contains(&ABS_RX) || self.has_pedals());
        Some(match self.buttons[usize::from(number)] {
            BTN_SOUTH => Control::PAD_SOUTH,
            BTN_EAST => Control::PAD_EAST,
            BTN_NORTH if is_xbox => Control::PAD_WEST,
            BTN_WEST if is_xbox => Control::PAD_NORTH,
            BTN_NORTH => Control::PAD_NORTH,
            BTN_WEST => Control::PAD_WEST,
            BTN_TL => Control::LEFT_BUMPER,
            BTN_TR => Control::RIGHT_BUMPER,
            BTN_TL2 if !has_trigger_axes => Control::LEFT_TRIGGER,
            BTN_TR2 if !has_trigger_axes => Control::RIGHT_TRIGGER,
            BTN_SELECT => Control::PAD_SELECT,
            BTN_START => Control::PAD_START,
            BTN_THUMBL => Control::LEFT_STICK,
            BTN_THUMBR => Control::RIGHT_STICK,
            BTN_DPAD_UP => Control::PAD_UP,
            BTN_DPAD_DOWN => Control::PAD_DOWN,
            BTN_DPAD_LEFT => Control::PAD_LEFT,
            BTN_DPAD_RIGHT => Control::PAD_RIGHT,
            _ => return None,
        })
    }

    /// The kernel's y grows downward, and its triggers rest at -1.
    pub fn axis(&self, number: u8, value: f32, report: &mut dyn FnMut(Control, f32)) {
        let Some(&code) = self.axes.get(usize::from(number)) else { return };
        let mut either =
            |less, more| [(less, -value), (more, value)].into_iter().for_each(|it| report(it.0, (it.1 > 0.5).into()));
        match (code, self.has_pedals()) {
            (ABS_HAT0X, _) => either(Control::PAD_LEFT, Control::PAD_RIGHT),
            (ABS_HAT0Y, _) => either(Control::PAD_UP, Control::PAD_DOWN),
            (ABS_X, _) => report(Control::LEFT_STICK_X, value),
            (ABS_Y, _) => report(Control::LEFT_STICK_Y, -value),
            (ABS_RX, false) | (ABS_Z, true) => report(Control::RIGHT_STICK_X, value),
            (ABS_RY, false) | (ABS_RZ, true) => report(Control::RIGHT_STICK_Y, -value),
            (ABS_Z, false) | (ABS_BRAKE, true) => report(Control::LEFT_TRIGGER, (value + 1.0) / 2.0),
            (ABS_RZ, false) | (ABS_GAS, true) => report(Control::RIGHT_TRIGGER, (value + 1.0) / 2.0),
            _ => {}
        }
    }
}

/// What each number should be is as SDL's database of controllers has it for Linux.
#[cfg(test)]
mod tests {
    use super::*;

    fn axes(layout: &Layout) -> String {
        let mut names = Vec::new();
        (0..6).for_each(|number| layout.axis(number, 1.0, &mut |control, _| names.push(control.name())));
        names.join(" ")
    }

    fn buttons(layout: &Layout) -> String {
        let names = (0..16).map(|number| layout.button(number).map_or("-", Control::name));
        Vec::from_iter(names).join(" ").trim_end_matches(" -").to_owned()
    }

    #[test]
    fn an_xbox_pad_has_the_same_controls_on_a_wire_and_over_bluetooth_with_either_firmware() {
        let (wired, in_a_row) = (Layout::wired_xbox(), Vec::from_iter(BTN_SOUTH..=BTN_THUMBR));
        let early = Layout::new(&STANDARD_AXES, &in_a_row[..10]);
        let late = Layout::new(&[ABS_X, ABS_Y, ABS_Z, ABS_RZ, ABS_GAS, ABS_BRAKE, ABS_HAT0X, ABS_HAT0Y], &in_a_row);
        assert_eq!(axes(&wired), "LeftStickX LeftStickY LeftTrigger RightStickX RightStickY RightTrigger");
        assert_eq!(axes(&early), axes(&wired));
        assert_eq!(axes(&late), "LeftStickX LeftStickY RightStickX RightStickY RightTrigger LeftTrigger");
        assert_eq!(
            [&wired, &early, &late].map(buttons),
            [
                "PadSouth PadEast PadWest PadNorth LeftBumper RightBumper PadSelect PadStart - LeftStick RightStick",
                "PadSouth PadEast PadWest PadNorth LeftBumper RightBumper PadSelect PadStart LeftStick RightStick",
                "PadSouth PadEast - PadWest PadNorth - LeftBumper RightBumper - - PadSelect PadStart - LeftStick \
                 RightStick"
            ]
        );
    }

    #[test]
    fn a_trigger_is_heard_once_as_an_axis_on_a_playstation_pad_and_as_a_button_where_it_has_none() {
        let codes = Vec::from_iter([BTN_SOUTH, BTN_EAST, BTN_NORTH, BTN_WEST].into_iter().chain(BTN_TL..=BTN_THUMBR));
        let playstation = Layout::new(&STANDARD_AXES, &codes);
        assert_eq!(axes(&playstation), axes(&Layout::wired_xbox()));
        assert_eq!(
            buttons(&playstation),
            "PadSouth PadEast PadNorth PadWest LeftBumper RightBumper - - PadSelect PadStart - LeftStick RightStick"
        );
        let switch = Layout::new(&[ABS_X, ABS_Y, ABS_RX, ABS_RY, ABS_HAT0X, ABS_HAT0Y], &codes);
        assert!(buttons(&switch).contains("RightBumper LeftTrigger RightTrigger PadSelect"));
    }
}
