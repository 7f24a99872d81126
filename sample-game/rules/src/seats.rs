//! Who is playing: one player, or two who share the gems, the timer and the score.

use bytemuck::Zeroable;
use sim_core::glam::Vec3;
use sim_core::input::Input;
use sim_core::{Error, World};

use crate::camera::level_axes;
use crate::controls::LEAVE;
use crate::{Game, Player, effects, swarm};

/// The most players in one game.
pub const SEATS: usize = 2;
/// Between their starts, where there is room.
const APART_METRES: f32 = 1.1;

impl Game {
    /// Seats a second player, to the right of the first one's start.
    pub fn join(world: &mut World<'_>) -> Result<(), Error> {
        let mut game = Self::read(world)?;
        let Player { home, home_yaw, .. } = game.players[0];
        let graph = world.navigation.graph(game.course.graph)?;
        let beside = graph.slide(home, home + level_axes(home_yaw)[0] * APART_METRES);
        let feet = beside.map_or(home, |floor| floor + Vec3::Y * 0.01);
        game.players[1] = Player::spawn(world, &game.course, feet, home_yaw)?;
        game.write(world)
    }

    /// Those who are playing. There is always one.
    pub fn present(&self) -> impl Iterator<Item = &Player> {
        self.players.iter().filter(|player| player.is_present())
    }

    /// The player in a seat, or the other one if that is empty.
    pub fn player(&self, seat: usize) -> Player {
        self.players[if self.players[seat].is_present() { seat } else { 1 - seat }]
    }
}

/// Each player who is present, with their input.
pub fn seated<'a>(players: &'a mut [Player], inputs: &[Input]) -> impl Iterator<Item = (&'a mut Player, Input)> {
    let inputs = inputs.iter().copied().chain(core::iter::repeat(Input::default()));
    players.iter_mut().zip(inputs).filter(|(player, _)| player.is_present())
}

/// Takes out a player who has left, unless they are the last.
pub fn leave(world: &mut World<'_>, game: &mut Game, inputs: &[Input]) -> Result<(), Error> {
    let leaver = inputs.iter().take(SEATS).position(|input| input.pressed(LEAVE));
    let Some(seat) = leaver.filter(|_| game.present().count() == SEATS) else { return Ok(()) };
    let player = core::mem::replace(&mut game.players[seat], Player::zeroed());
    effects::respawn(world, world.physics.character(player.body)?.position)?;
    swarm::call_off(world, player.hunt)?;
    world.animation.remove(player.animator)?;
    world.physics.remove(player.body)
}
