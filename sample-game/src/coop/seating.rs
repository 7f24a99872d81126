//! Turning what players do into a tick's inputs.

use sample_rules::controls::{BLAST, JOIN, JUMP, LEAVE, RESPAWN, RESTART};
use sample_rules::{Game, SEATS};
use sim_core::input::Input;

use super::ledger::Inputs;

/// `input`, with the taps of an earlier one that no tick has had.
pub fn with_missed(input: Input, missed: Input) -> Input {
    let taps = [JUMP, BLAST, RESPAWN, RESTART].into_iter().filter(|&it| missed.pressed(it) && !input.pressed(it));
    taps.fold(input, Input::with_tap)
}

/// Whether it presses what only the host may.
pub fn changes_seats(input: &Input) -> bool {
    input.pressed(JOIN) || input.pressed(LEAVE)
}

/// A seat with an input has a player after the tick, and one without has none.
pub fn seat_players(game: &Game, wanted: [Option<Input>; SEATS]) -> Inputs {
    std::array::from_fn(|seat| match (wanted[seat], game.players[seat].is_present()) {
        (Some(input), true) => input,
        (Some(input), false) => input.with_tap(JOIN),
        (None, true) => Input::default().with_tap(LEAVE),
        (None, false) => Input::default(),
    })
}
