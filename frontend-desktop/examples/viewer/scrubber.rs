//! The bar along the top, and the keys that move through time.

use frontend_desktop::Shell;
use sim_core::glam::{Vec2, vec2};
use sim_core::input::{Axis, Button};
use sim_core::render::{RenderQueue, Sprite};

pub const STEP_BACK: Button = Button::new(8);
pub const TO_START: Button = Button::new(9);
pub const TO_END: Button = Button::new(10);
pub const SCRUB: Axis = Axis::new(5);

const SCRUB_TICKS_A_SECOND: f32 = 180.0;
const BAR_PIXELS: f32 = 10.0;
/// How far down a click still takes hold of the bar.
const GRIP_PIXELS: f32 = 28.0;

#[derive(Default)]
pub struct Scrubber {
    /// The tick that is wanted, until the world is there.
    pub goal: Option<u64>,
    pub is_dragged: bool,
}

impl Scrubber {
    /// The run has `length` ticks. `grip` is the button that drags.
    pub fn steer(&mut self, shell: &Shell, grip: Button, now: u64, length: u64) {
        let (input, from) = (shell.input(), self.goal.unwrap_or(now));
        let share = |cursor: Vec2| f64::from(cursor.x / (shell.size()[0].max(2) - 1) as f32).clamp(0.0, 1.0);
        let gripped = shell.presses().find(|it| it.is(grip) && it.cursor.y < GRIP_PIXELS * shell.scale());
        self.is_dragged = (self.is_dragged || gripped.is_some()) && input.held(grip);
        let cursor = shell.cursor().filter(|_| self.is_dragged).or(gripped.map(|it| it.cursor));
        let pace = input.axis(SCRUB) * SCRUB_TICKS_A_SECOND * shell.elapsed().as_secs_f32();
        let steps = pace.abs().ceil().copysign(pace) as i64 - i64::from(input.presses(STEP_BACK));
        self.goal = match cursor {
            Some(cursor) => Some((share(cursor) * length as f64).round() as u64),
            None if input.pressed(TO_START) => Some(0),
            None if input.pressed(TO_END) => Some(length),
            None if steps != 0 => Some(from.saturating_add_signed(steps).min(length)),
            None => self.goal.filter(|&goal| goal != now),
        };
    }

    pub fn draw(&self, queue: &mut RenderQueue<'_>, scale: f32, now: u64, length: u64) {
        let (width, height) = (queue.camera().size.x as f32, BAR_PIXELS * scale);
        let across = |ticks: u64| width * ticks as f32 / length.max(1) as f32;
        let knob = (across(self.goal.unwrap_or(now)) - 2.0 * scale).clamp(0.0, (width - 4.0 * scale).abs());
        for (left, size, colour) in [
            (0.0, vec2(width, height), [0, 0, 0, 150]),
            (0.0, vec2(across(now), height), [240, 185, 70, 255]),
            (knob, vec2(4.0 * scale, 1.8 * height), [255; 4]),
        ] {
            queue.sprite(Sprite::panel(Vec2::X * left, size, colour).on_layer(i32::MAX - 2));
        }
    }
}
