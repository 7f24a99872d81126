//! The game's actions, and the controls that they have by default.

use frontend_desktop::{Action, InputMap};
use sample_rules::controls::*;
use sim_core::input::Button;

pub const PAUSE: Button = Button::new(16);
pub const MENU_UP: Button = Button::new(17);
pub const MENU_DOWN: Button = Button::new(18);
pub const MENU_LEFT: Button = Button::new(19);
pub const MENU_RIGHT: Button = Button::new(20);
pub const MENU_CHOOSE: Button = Button::new(21);
pub const MENU_BACK: Button = Button::new(22);
pub const MENU_CLICK: Button = Button::new(23);
pub const REWIND: Button = Button::new(24);

/// Those that the menu can bind, with their labels. No two of them keep the same control.
pub const BINDABLE: [(&str, &str); 9] = [
    ("forward", "Forward"),
    ("back", "Back"),
    ("left", "Left"),
    ("right", "Right"),
    ("jump", "Jump"),
    ("blast", "Blast"),
    ("respawn", "Respawn"),
    ("pause", "Pause"),
    ("rewind", "Rewind"),
];

pub fn defaults() -> InputMap {
    let map = InputMap::new(&[
        Action::button("forward", FORWARD, "W, Up, PadUp"),
        Action::button("back", BACK, "S, Down, PadDown"),
        Action::button("left", LEFT, "A, PadLeft"),
        Action::button("right", RIGHT, "D, PadRight"),
        Action::button("jump", JUMP, "Space, PadSouth"),
        Action::button("blast", BLAST, "MouseLeft, E, PadWest, RightTrigger"),
        Action::button("respawn", RESPAWN, "R, PadSelect"),
        Action::button("pause", PAUSE, "Escape, P, PadStart"),
        Action::button("rewind", REWIND, "Q, LeftTrigger"),
        Action::axis("move_x", MOVE_X, "LeftStickX"),
        Action::axis("move_y", MOVE_Y, "LeftStickY"),
        Action::axis("look_x", LOOK_X, "MouseX, RightStickX * 0.018, Right * 0.014, -Left * 0.014"),
        Action::axis("look_y", LOOK_Y, "MouseY, RightStickY * 0.01"),
        Action::button("menu_up", MENU_UP, "Up, W, PadUp, LeftStickY"),
        Action::button("menu_down", MENU_DOWN, "Down, S, Tab, PadDown, -LeftStickY"),
        Action::button("menu_left", MENU_LEFT, "Left, A, PadLeft, -LeftStickX"),
        Action::button("menu_right", MENU_RIGHT, "Right, D, PadRight, LeftStickX"),
        Action::button("menu_choose", MENU_CHOOSE, "Enter, NumpadEnter, Space, PadSouth"),
        Action::button("menu_back", MENU_BACK, "Escape, Backspace, MouseRight, PadEast"),
        Action::button("menu_click", MENU_CLICK, "MouseLeft"),
    ]);
    map.expect("the defaults name only controls that there are")
}
