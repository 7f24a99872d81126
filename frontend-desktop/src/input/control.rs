//! Every key, button and stick, by name.

use winit::event::MouseButton;
use winit::keyboard::KeyCode;

/// Something that a player can press or move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Control(u8);

macro_rules! controls {
    (keys: $($key_name:literal $key:ident)* ; others: $($name:literal $other:ident)*) => {
        const KEYS: &[KeyCode] = &[$(KeyCode::$key),*];
        const NAMES: &[&str] = &[$($key_name,)* $($name),*];

        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Other {
            $($other),*
        }

        impl Control {
            $(pub(crate) const $other: Self = Self(KEYS.len() as u8 + Other::$other as u8);)*
        }
    };
}

// Keys are named for where they are on a US keyboard.
controls! {
    keys:
    "A" KeyA "B" KeyB "C" KeyC "D" KeyD "E" KeyE "F" KeyF "G" KeyG "H" KeyH "I" KeyI "J" KeyJ "K" KeyK "L" KeyL "M" KeyM
    "N" KeyN "O" KeyO "P" KeyP "Q" KeyQ "R" KeyR "S" KeyS "T" KeyT "U" KeyU "V" KeyV "W" KeyW "X" KeyX "Y" KeyY "Z" KeyZ
    "Digit0" Digit0 "Digit1" Digit1 "Digit2" Digit2 "Digit3" Digit3 "Digit4" Digit4
    "Digit5" Digit5 "Digit6" Digit6 "Digit7" Digit7 "Digit8" Digit8 "Digit9" Digit9
    "F1" F1 "F2" F2 "F4" F4 "F5" F5 "F6" F6 "F7" F7 "F8" F8 "F9" F9 "F10" F10 "F12" F12
    "Left" ArrowLeft "Right" ArrowRight "Up" ArrowUp "Down" ArrowDown
    "Space" Space "Enter" Enter "Escape" Escape "Tab" Tab "Backspace" Backspace "CapsLock" CapsLock "Pause" Pause
    "LeftShift" ShiftLeft "RightShift" ShiftRight "LeftControl" ControlLeft "RightControl" ControlRight
    "LeftAlt" AltLeft "RightAlt" AltRight
    "Insert" Insert "Delete" Delete "Home" Home "End" End "PageUp" PageUp "PageDown" PageDown
    "Backquote" Backquote "Minus" Minus "Equal" Equal "LeftBracket" BracketLeft "RightBracket" BracketRight
    "Backslash" Backslash "IntlBackslash" IntlBackslash "Semicolon" Semicolon "Quote" Quote
    "Comma" Comma "Period" Period "Slash" Slash
    "Numpad0" Numpad0 "Numpad1" Numpad1 "Numpad2" Numpad2 "Numpad3" Numpad3 "Numpad4" Numpad4
    "Numpad5" Numpad5 "Numpad6" Numpad6 "Numpad7" Numpad7 "Numpad8" Numpad8 "Numpad9" Numpad9
    "NumpadAdd" NumpadAdd "NumpadSubtract" NumpadSubtract "NumpadMultiply" NumpadMultiply "NumpadDivide" NumpadDivide
    "NumpadDecimal" NumpadDecimal "NumpadEnter" NumpadEnter;
    others:
    "MouseLeft" MOUSE_LEFT "MouseRight" MOUSE_RIGHT "MouseMiddle" MOUSE_MIDDLE
    "MouseBack" MOUSE_BACK "MouseForward" MOUSE_FORWARD "MouseX" MOUSE_X "MouseY" MOUSE_Y "Wheel" WHEEL
    "WheelUp" WHEEL_UP "WheelDown" WHEEL_DOWN
    "PadSouth" PAD_SOUTH "PadEast" PAD_EAST "PadWest" PAD_WEST "PadNorth" PAD_NORTH
    "PadLeft" PAD_LEFT "PadRight" PAD_RIGHT "PadUp" PAD_UP "PadDown" PAD_DOWN
    "PadSelect" PAD_SELECT "PadStart" PAD_START
    "LeftBumper" LEFT_BUMPER "RightBumper" RIGHT_BUMPER "LeftTrigger" LEFT_TRIGGER "RightTrigger" RIGHT_TRIGGER
    "LeftStick" LEFT_STICK "RightStick" RIGHT_STICK
    "LeftStickX" LEFT_STICK_X "LeftStickY" LEFT_STICK_Y "RightStickX" RIGHT_STICK_X "RightStickY" RIGHT_STICK_Y
}

impl Control {
    pub(crate) const COUNT: usize = NAMES.len();

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    pub(crate) fn of_key(code: KeyCode) -> Option<Self> {
        KEYS.iter().position(|&key| key == code).map(|index| Self(index as u8))
    }

    pub(crate) fn of_mouse(button: MouseButton) -> Option<Self> {
        Some(match button {
            MouseButton::Left => Self::MOUSE_LEFT,
            MouseButton::Right => Self::MOUSE_RIGHT,
            MouseButton::Middle => Self::MOUSE_MIDDLE,
            MouseButton::Back => Self::MOUSE_BACK,
            MouseButton::Forward => Self::MOUSE_FORWARD,
            MouseButton::Other(_) => return None,
        })
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    /// As an input map writes it.
    pub fn name(self) -> &'static str {
        NAMES[self.index()]
    }

    /// Whether it is a gamepad's.
    pub fn is_on_pad(self) -> bool {
        self.0 >= Self::PAD_SOUTH.0
    }

    /// Whether it is a key, a button, a trigger or a notch of the wheel, and not a stick or the wheel's or the mouse's motion.
    pub fn is_button(self) -> bool {
        !self.is_stick() && ![Self::MOUSE_X, Self::MOUSE_Y, Self::WHEEL].contains(&self)
    }

    pub(crate) fn is_stick(self) -> bool {
        self.0 >= Self::LEFT_STICK_X.0
    }
}
