//! A guest's inputs, from when they arrive until their tick.

use sim_core::input::Input;

use crate::coop::MOST_LEAD_TICKS;
use crate::coop::seating::with_missed;

/// With no input, a player goes on as they were for this long, and then stands still.
const COASTING_TICKS: u64 = 12;

pub struct InputQueue {
    /// With their ticks, round and round.
    early: [Option<(u64, Input)>; MOST_LEAD_TICKS as usize],
    /// Those that missed their ticks, as one. It acts in the next, so no jump is lost and a slow link can still play.
    late: Option<Input>,
    /// The last that a tick had, and which tick that was.
    used: Option<(u64, Input)>,
    next: u64,
}

impl Default for InputQueue {
    fn default() -> Self {
        Self { early: [None; _], late: None, used: None, next: 0 }
    }
}

impl InputQueue {
    /// No input for an earlier tick is needed.
    pub fn next(&self) -> u64 {
        self.next
    }

    pub fn offer(&mut self, tick: u64, input: Input, present: u64) {
        if tick < self.next {
            return;
        } else if tick < present {
            self.late = Some(with_missed(input, self.late.unwrap_or_default()));
        } else {
            self.early[(tick % MOST_LEAD_TICKS) as usize] = Some((tick, input));
        }
        self.next = tick + 1;
    }

    /// Nothing until the guest has begun to play.
    pub fn take(&mut self, tick: u64) -> Option<Input> {
        let timely = self.early[(tick % MOST_LEAD_TICKS) as usize].take().filter(|it| it.0 == tick);
        let late = self.late.take();
        match timely.map(|(_, input)| with_missed(input, late.unwrap_or_default())).or(late) {
            Some(input) => Some(self.used.insert((tick, input)).1),
            None => {
                self.used.map(|(then, it)| if tick - then < COASTING_TICKS { it.continued() } else { Input::default() })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use sample_rules::controls::{FORWARD, JUMP};
    use sim_core::input::Gatherer;

    use super::*;

    #[test]
    fn a_late_jump_acts_once_and_a_silent_player_coasts_and_then_stops() {
        let (mut queue, mut controls) = (InputQueue::default(), Gatherer::default());
        controls.set_button(FORWARD, true);
        let running = controls.take().continued();
        assert_eq!(queue.take(7), None);
        for _ in 0..2 {
            queue.offer(5, running.with_tap(JUMP), 8);
            queue.offer(6, running, 8);
        }
        assert!(queue.take(8).is_some_and(|input| input.presses(JUMP) == 1 && input.held(FORWARD)));
        queue.offer(5, running.with_tap(JUMP), 9);
        assert_eq!([9, 8 + COASTING_TICKS].map(|tick| queue.take(tick)), [Some(running), Some(Input::default())]);
    }
}
