//! What a player did in one tick, as a small value that can be recorded and sent.
//!
//! The game numbers its buttons and axes. The platform tells a [`Gatherer`] of each event, and takes one [`Input`] from
//! it for each tick.
//!
//! [`Input`] has an example.

use bytemuck::{Pod, Zeroable};

use crate::lanes::Lanes;
use crate::plain::Plain;

const AXIS_STEPS: f32 = i16::MAX as f32;
const MOST_PRESSES: u8 = 15;

/// One of a game's buttons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Button(u8);

impl Button {
    /// How many there may be.
    pub const COUNT: u8 = 32;

    /// Panics unless `number` is below [`COUNT`](Self::COUNT), which in a `const` is an error at compile time.
    pub const fn new(number: u8) -> Self {
        assert!(number < Self::COUNT, "buttons are numbered from 0 to 31");
        Self(number)
    }
}

/// One of a game's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axis(u8);

impl Axis {
    /// How many there may be.
    pub const COUNT: u8 = 6;

    /// Panics unless `number` is below [`COUNT`](Self::COUNT), which in a `const` is an error at compile time.
    pub const fn new(number: u8) -> Self {
        assert!(number < Self::COUNT, "axes are numbered from 0 to 5");
        Self(number)
    }
}

/// One player's input for one tick, in 36 bytes. It holds no float, and any bytes are a valid input.
///
/// ```
/// use sim_core::input::{Axis, Button, Gatherer};
/// const JUMP: Button = Button::new(0);
/// const FORWARD: Axis = Axis::new(0);
///
/// let mut gatherer = Gatherer::default();
/// gatherer.set_button(JUMP, true);
/// gatherer.set_button(JUMP, false);
/// gatherer.set_axis(FORWARD, 1.0);
/// let input = gatherer.take();
/// assert!(input.pressed(JUMP) && !input.held(JUMP) && input.axis(FORWARD) == 1.0);
/// assert!(!gatherer.take().pressed(JUMP));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Input {
    held: u32,
    released: u32,
    /// Four bits for each button.
    presses: [u8; Button::COUNT as usize / 2],
    axes: [i16; Axis::COUNT as usize],
}

impl Plain for Input {}

impl Input {
    /// Whether the button is down as the tick starts.
    pub const fn held(&self, button: Button) -> bool {
        self.held >> button.0 & 1 == 1
    }

    /// Whether it went down since the tick before, however briefly.
    pub const fn pressed(&self, button: Button) -> bool {
        self.presses(button) > 0
    }

    /// Whether it came up since the tick before.
    pub const fn released(&self, button: Button) -> bool {
        self.released >> button.0 & 1 == 1
    }

    /// How many times it went down since the tick before, up to 15.
    pub const fn presses(&self, button: Button) -> u8 {
        self.presses[button.0 as usize / 2] >> (button.0 % 2 * 4) & MOST_PRESSES
    }

    /// From -1 to 1, in steps of 1/32,767.
    pub fn axis(&self, axis: Axis) -> f32 {
        Lanes::max(f32::from(self.axes[usize::from(axis.0)]) / AXIS_STEPS, -1.0)
    }

    /// The same with one more tap of a button, as when a menu speaks for the player.
    #[must_use]
    pub fn with_tap(self, button: Button) -> Self {
        let mut gatherer = Gatherer { input: self, ..Gatherer::default() };
        [false, true, self.held(button)].into_iter().for_each(|is_down| gatherer.set_button(button, is_down));
        gatherer.input
    }

    /// The same with one axis multiplied, as by a player's sensitivity. It stays within -1 to 1.
    #[must_use]
    pub fn with_axis_scaled(mut self, axis: Axis, factor: f32) -> Self {
        let steps = &mut self.axes[usize::from(axis.0)];
        *steps = libm::roundf(f32::from(*steps) * factor).clamp(-AXIS_STEPS, AXIS_STEPS) as i16;
        self
    }

    /// The best guess at the next tick's input: the same, with nothing newly pressed or released.
    #[must_use]
    pub fn continued(&self) -> Self {
        Self { held: self.held, axes: self.axes, ..Self::default() }
    }
}

/// Adds up one player's events between ticks. It belongs to the platform, or to a bot, and is not state.
#[derive(Clone, Debug, Default)]
pub struct Gatherer {
    input: Input,
    positions: [f32; Axis::COUNT as usize],
    /// Movement that no input has carried yet.
    motions: [f32; Axis::COUNT as usize],
}

impl Gatherer {
    /// A button went down or came up. A key's repeats do not count as presses.
    pub fn set_button(&mut self, button: Button, is_down: bool) {
        let input = &mut self.input;
        if is_down == input.held(button) {
            return;
        }
        input.held ^= 1 << button.0;
        if !is_down {
            input.released |= 1 << button.0;
        } else if input.presses(button) < MOST_PRESSES {
            input.presses[usize::from(button.0 / 2)] += 1 << (button.0 % 2 * 4);
        }
    }

    /// A stick or a trigger is at `position`, from -1 to 1, until it is set again. NaN counts as zero.
    pub fn set_axis(&mut self, axis: Axis, position: f32) {
        self.positions[usize::from(axis.0)] = if position.is_nan() { 0.0 } else { position.within(1.0) };
    }

    /// A mouse or a wheel moved by `motion`, which adds to the axis for one tick. What is too fine or too large for
    /// that tick carries over to the next, up to four ticks' worth.
    pub fn move_axis(&mut self, axis: Axis, motion: f32) {
        let sum = &mut self.motions[usize::from(axis.0)];
        *sum = if motion.is_nan() { *sum } else { (*sum + motion).within(4.0) };
    }

    /// Lets go of everything, as when the window loses focus.
    pub fn release_all(&mut self) {
        (0..Button::COUNT).for_each(|number| self.set_button(Button(number), false));
        (self.positions, self.motions) = Default::default();
    }

    /// The input for the next tick.
    pub fn take(&mut self) -> Input {
        for ((axis, position), motion) in self.input.axes.iter_mut().zip(self.positions).zip(&mut self.motions) {
            let steps = |value: f32| libm::roundf(value.within(1.0) * AXIS_STEPS);
            let moved = steps(*motion);
            *motion -= moved / AXIS_STEPS;
            *axis = (steps(position) + moved).within(AXIS_STEPS) as i16;
        }
        let input = self.input;
        self.input = input.continued();
        input
    }
}
