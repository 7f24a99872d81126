//! The part of a level that the game is played on.

use bytemuck::{Pod, Zeroable};
use sim_core::animation::RigId;
use sim_core::glam::Vec3;
use sim_core::lanes::Lanes;
use sim_core::navigation::{WalkDef, WalkGraphId};
use sim_core::physics::{QueryFilter, Ray};
use sim_core::{Error, World};

use crate::{Player, motions};

/// Sees the level, but no crate and no player.
pub const LEVEL_ONLY: QueryFilter<'static> = QueryFilter::SOLID.with_dynamic(false).with_kinematic(false);

/// What falls this far below the course has left the level.
const FALL_METRES: f32 = 6.0;

/// A little larger and clumsier than the player, so that the player can go wherever the walk graph does.
pub fn walker() -> WalkDef {
    WalkDef::default()
        .with_radius(Player::RADIUS + 0.01)
        .with_height(Player::HEIGHT + 0.05)
        .with_step_height(Player::STEP_HEIGHT - 0.05)
        .with_max_slope((Player::SLOPE_DEGREES - 4.0).to_radians())
}

/// The places of a walk graph that can be reached from the start, and the rig of those who run there.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Course {
    pub(crate) graph: WalkGraphId,
    /// It is content, which a rollback would not take back, so all players share one.
    pub(crate) rig: RigId,
    region: u32,
    pub(crate) fall_height: f32,
}

impl Course {
    /// One region of a graph that was baked for the [`walker`].
    pub fn new(world: &mut World<'_>, graph: WalkGraphId, region: u32) -> Result<Self, Error> {
        let places = world.navigation.graph(graph)?.places().filter(|place| place.1 == region);
        let fall_height = places.map(|place| place.0.y).fold(f32::MAX, Lanes::min) - FALL_METRES;
        Ok(Self { graph, rig: motions::add_rig(world)?, region, fall_height })
    }

    pub(crate) fn is_under(&self, world: &World<'_>, feet: Vec3) -> Result<bool, Error> {
        Ok(world.navigation.graph(self.graph)?.nearest(feet, 1.2).is_some_and(|place| place.1 == self.region))
    }
}

/// Whether no wall or floor is between two points.
pub fn is_in_sight(world: &World<'_>, from: Vec3, to: Vec3) -> bool {
    let ray = Ray::new(from, to - from, from.distance(to));
    // A ray of no length is refused, and nothing is in its way.
    world.physics.cast_ray(&ray, &LEVEL_ONLY).ok().flatten().is_none()
}
