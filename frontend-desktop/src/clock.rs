//! From the time that frames take to whole ticks.

use std::time::Duration;

/// The ticks that are owed.
pub struct FixedStep {
    catch_up: Duration,
    /// Time that no tick has covered yet, in ticks.
    left_over: f64,
    /// Whether the last tick's time took the world nowhere, or back.
    pub is_held: bool,
}

/// A tick's length is an `f32`, so a frame of just that length may fall short by this share of one.
const ROUNDING_TICKS: f64 = 1e-6;

impl FixedStep {
    pub fn new(catch_up: Duration) -> Self {
        Self { catch_up, left_over: 0.0, is_held: false }
    }

    /// How many ticks to run. Time beyond the bound on catching up is forgotten, but never that of one tick.
    pub fn advance(&mut self, elapsed: Duration, tick_seconds: f32) -> u64 {
        let [elapsed, most] = [elapsed, self.catch_up].map(|time| time.as_secs_f64() / f64::from(tick_seconds));
        let owed = self.left_over + elapsed.clamp(0.0, most.clamp(1.0, f64::MAX));
        let ticks = (owed + ROUNDING_TICKS).floor();
        self.left_over = (owed - ticks).clamp(0.0, 1.0);
        ticks as u64
    }

    /// Shows the last tick whole, from where the next frame goes on smoothly.
    pub fn stand_still(&mut self) {
        self.left_over = 1.0;
    }

    /// How far through the last tick to draw.
    pub fn fraction(&self) -> f32 {
        if self.is_held { 1.0 } else { self.left_over as f32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TICK: f32 = 1.0 / 60.0;

    #[test]
    fn the_moment_that_is_drawn_keeps_pace_with_the_clock_at_any_rate() {
        for rate in [24.0, 30.0, 60.0, 144.0, 1000.0] {
            let (mut step, mut ticks) = (FixedStep::new(Duration::from_millis(100)), 0);
            for frame in 1..=5000 {
                ticks += step.advance(Duration::from_secs_f64(1.0 / rate), TICK);
                assert!((ticks as f64 + f64::from(step.fraction()) - f64::from(frame) * 60.0 / rate).abs() < 0.01);
            }
        }
    }

    #[test]
    fn a_stall_is_made_up_only_as_far_as_the_bound() {
        let mut step = FixedStep::new(Duration::from_millis(100));
        assert_eq!([1000, 17].map(|time| step.advance(Duration::from_millis(time), TICK)), [6, 1]);
        assert_eq!(FixedStep::new(Duration::ZERO).advance(Duration::MAX, TICK), 1);
    }
}
