//! What the rules read of an [`Input`](sim_core::input::Input).

use sim_core::input::{Axis, Button};

/// Runs away from the camera.
pub const FORWARD: Button = Button::new(0);
/// Runs toward it.
pub const BACK: Button = Button::new(1);
/// Runs to its left.
pub const LEFT: Button = Button::new(2);
/// Runs to its right.
pub const RIGHT: Button = Button::new(3);
/// Holding it jumps higher.
pub const JUMP: Button = Button::new(4);
/// Throws crates away, and bursts chasers.
pub const BLAST: Button = Button::new(5);
/// Goes back to the start, at the cost of a fall.
pub const RESPAWN: Button = Button::new(6);
/// Starts the level again.
pub const RESTART: Button = Button::new(7);
/// Takes a player out of the game, unless they are the last.
pub const LEAVE: Button = Button::new(8);
/// Puts a player in an empty seat.
pub const JOIN: Button = Button::new(9);

/// A stick that runs to the camera's right.
pub const MOVE_X: Axis = Axis::new(0);
/// A stick that runs away from the camera.
pub const MOVE_Y: Axis = Axis::new(1);
/// Turns the camera to the right.
pub const LOOK_X: Axis = Axis::new(2);
/// Tilts it up.
pub const LOOK_Y: Axis = Axis::new(3);

/// What a look axis turns by in one tick at 1, which is 1,000 pixels of the mouse.
pub(crate) const LOOK_RADIANS: f32 = 3.0;
