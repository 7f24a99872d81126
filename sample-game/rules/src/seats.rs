//! Who is playing: one player, or up to four who share the gems, the timer and the score.

use bytemuck::Zeroable;
use sim_core::glam::Vec3;
use sim_core::input::Input;
use sim_core::{Error, World};

use crate::camera::level_axes;
use crate::controls::{JOIN, LEAVE};
use crate::{Game, Player, effects, swarm};

/// The most players in one game.
pub const SEATS: usize = 4;
/// Where each seat starts if there is room: how far to the right of the first, and how far ahead.
const START_METRES: [[f32; 2]; SEATS] = [[0.0, 0.0], [1.1, 0.0], [-1.1, 0.0], [0.6, 1.3]];

impl Game {
    /// Seats one more player, between two ticks. Within one, [`JOIN`] does it.
    pub fn join(world: &mut World<'_>, seat: usize) -> Result<(), Error> {
        let mut game = Self::read(world)?;
        join(world, &mut game, seat)?;
        game.write(world)
    }

    /// Those who are playing. There is always one.
    pub fn present(&self) -> impl Iterator<Item = &Player> {
        self.players.iter().filter(|player| player.is_present())
    }

    /// The first seat that has a player, from this one round.
    pub fn taken_seat(&self, from: usize) -> usize {
        (from..from + SEATS).map(|seat| seat % SEATS).find(|&seat| self.players[seat].is_present()).unwrap_or(0)
    }

    /// The player in a seat, or the next one if that is empty.
    pub fn player(&self, seat: usize) -> Player {
        self.players[self.taken_seat(seat)]
    }
}

/// Each player who is present, with their input.
pub fn seated<'a>(players: &'a mut [Player], inputs: &[Input]) -> impl Iterator<Item = (&'a mut Player, Input)> {
    let inputs = inputs.iter().copied().chain(core::iter::repeat(Input::default()));
    players.iter_mut().zip(inputs).filter(|(player, _)| player.is_present())
}

/// Those who join come first, so that one may take over from the last.
pub fn join_and_leave(world: &mut World<'_>, game: &mut Game, inputs: &[Input]) -> Result<(), Error> {
    let pressing = |button| (0..SEATS).zip(inputs).filter(move |(_, input)| input.pressed(button)).map(|it| it.0);
    pressing(JOIN).try_for_each(|seat| join(world, game, seat))?;
    pressing(LEAVE).try_for_each(|seat| leave(world, game, seat))
}

fn join(world: &mut World<'_>, game: &mut Game, seat: usize) -> Result<(), Error> {
    if game.players[seat].is_present() {
        return Ok(());
    }
    let (Player { home, home_yaw, .. }, [across, along]) = (game.player(0), START_METRES[seat]);
    let [right, forward] = level_axes(home_yaw);
    let beside = world.navigation.graph(game.course.graph)?.slide(home, home + right * across + forward * along);
    let feet = beside.map_or(home, |floor| floor + Vec3::Y * 0.01);
    game.players[seat] = Player::spawn(world, &game.course, feet, home_yaw)?;
    // As a game starts, there is no swarm to be shielded from.
    if world.ticks() > 0 { game.players[seat].appear(world) } else { Ok(()) }
}

fn leave(world: &mut World<'_>, game: &mut Game, seat: usize) -> Result<(), Error> {
    if !game.players[seat].is_present() || game.present().count() == 1 {
        return Ok(());
    }
    let player = core::mem::replace(&mut game.players[seat], Player::zeroed());
    effects::respawn(world, world.physics.character(player.body)?.position)?;
    swarm::call_off(world, player.hunt)?;
    world.animation.remove(player.animator)?;
    world.physics.remove(player.body)
}
