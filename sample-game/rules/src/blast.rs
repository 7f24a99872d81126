//! The player's one weapon: a shock wave that walls stop.

use sim_core::glam::Vec3;
use sim_core::input::Input;
use sim_core::physics::{BodyId, PlacedShape, QueryFilter, Shape};
use sim_core::{Error, World};

use crate::controls::BLAST;
use crate::course::is_in_sight;
use crate::{Crate, Player, Progress, effects, swarm};

/// How far a blast reaches.
pub const BLAST_METRES: f32 = 4.2;
/// From one blast to the next.
pub const BLAST_RELOAD_TICKS: u32 = 90;
/// What a crate is given at the edge of a blast, and at its middle.
const THROW_SPEEDS: [f32; 2] = [3.0, 12.0];

pub fn fire(world: &mut World<'_>, player: &mut Player, progress: &mut Progress, input: &Input) -> Result<(), Error> {
    player.reload_ticks = player.reload_ticks.saturating_sub(1);
    if !(input.pressed(BLAST) || input.held(BLAST)) || player.reload_ticks > 0 || player.is_stunned() {
        return Ok(());
    }
    let centre = world.physics.character(player.body)?.position + Vec3::Y * 0.7;
    (player.reload_ticks, player.blast_centre) = (BLAST_RELOAD_TICKS, centre);
    effects::blast(world, centre)?;
    throw_crates(world, centre)?;
    swarm::burst(world, progress, centre)
}

fn throw_crates(world: &mut World<'_>, centre: Vec3) -> Result<(), Error> {
    let mut random = sim_core::Random::new(world.random().bits());
    let wave = PlacedShape::new(Shape::sphere(BLAST_METRES)).at(centre);
    let buffer = world.frame.alloc_slice(Crate::MOST as usize, BodyId::default())?;
    for &id in world.physics.overlaps(&wave, &QueryFilter::SOLID.with_fixed(false).with_kinematic(false), buffer)? {
        let body = world.physics.body(id)?;
        if is_in_sight(world, centre, body.position) {
            let nearness = 1.0 - (body.position.distance(centre) / BLAST_METRES).clamp(0.0, 1.0);
            let speed = THROW_SPEEDS[0] + (THROW_SPEEDS[1] - THROW_SPEEDS[0]) * nearness;
            let way = (body.position - centre).normalize_or_zero() + Vec3::Y * 0.6 + random.direction() * 0.2;
            world.physics.set_velocity(id, way * speed, random.direction() * speed * 0.7)?;
        }
    }
    Ok(())
}
