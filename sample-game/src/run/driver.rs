//! Where a game's inputs come from.

use sample_rules::controls::RESTART;
use sample_rules::{Autopilot, SEATS};
use sim_assets::replay::Replay;
use sim_core::input::Input;
use sim_core::{Error, World};

pub enum Driver {
    Person,
    Autopilot(Box<Autopilot>),
    Replay(Box<Replay>),
}

impl Driver {
    pub fn autopilot() -> Self {
        Self::Autopilot(Box::new(Autopilot::new(0)))
    }

    /// The next tick's, given what the person in `seat` does. Only a replay fills the other seats.
    pub fn inputs(&mut self, world: &mut World<'_>, seat: usize, person: Input) -> Result<[Input; SEATS], Error> {
        let mut inputs = [Input::default(); SEATS];
        match self {
            Self::Person => inputs[seat] = person,
            // A menu may restart the autopilot's game too.
            Self::Autopilot(_) if person.pressed(RESTART) => inputs[seat] = Input::default().with_tap(RESTART),
            Self::Autopilot(autopilot) => {
                // A guest has its seat only once the host has answered.
                if autopilot.seat() != seat {
                    **autopilot = Autopilot::new(seat);
                }
                inputs[seat] = autopilot.play(world)?;
            }
            Self::Replay(replay) => {
                let ended = Error::Malformed { what: "replay", reason: "it has no input for this tick" };
                let recorded = replay.input(world.ticks()).ok_or(ended)?;
                bytemuck::bytes_of_mut(&mut inputs).iter_mut().zip(recorded).for_each(|(to, byte)| *to = *byte);
            }
        }
        Ok(inputs)
    }
}
