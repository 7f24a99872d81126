//! One frame's presses, in order. An `Input` only counts them, which is not enough for a menu.

use sim_core::glam::Vec2;
use sim_core::input::{Button, Input};

use super::Control;

/// A frame forgets any more than this.
pub const MOST_PRESSES: usize = 64;

/// A key or a button that went down, a notch of the wheel, or a stick or the wheel that pressed one of the game's buttons.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Press {
    /// It need not be bound to anything.
    pub control: Control,
    /// The pixel that the cursor was last on.
    pub cursor: Vec2,
    /// The number of its gamepad, if it is on one.
    pub pad: Option<usize>,
    /// [Whose](crate::Shell::pad_players) it is.
    pub player: usize,
    pub(super) buttons: Input,
}

impl Press {
    /// Whether it pressed this one of the game's buttons.
    pub fn is(&self, button: Button) -> bool {
        self.buttons.pressed(button)
    }
}

pub type Presses = [Option<Press>; MOST_PRESSES];
