//! The rigid bodies to barge through and blast apart.

use sim_core::glam::{Quat, Vec3};
use sim_core::physics::{BodyDef, BodyId, Physics, PlacedShape, QueryFilter, Shape};
use sim_core::tables::Id;
use sim_core::{Error, World, table};

use crate::{Course, effects, is_in_sight};

const KILOGRAMS: f32 = 6.0;

table! {
    /// A cube that tumbles.
    pub struct Crate {
        /// Its rigid body.
        pub body: BodyId,
        /// The length of its sides.
        pub size: f32,
        /// Where it starts, upright, and comes back to.
        pub home: Vec3,
    }
}

impl Crate {
    /// The most in one game.
    pub const MOST: u32 = 1024;

    /// The body of one at rest, for [`spawn`](Self::spawn).
    pub fn definition(size: f32) -> BodyDef {
        let cube = BodyDef::dynamic(cube(size)).with_mass(KILOGRAMS).with_gravity_scale(1.5);
        cube.with_friction(0.5).with_angular_damping(0.2).with_events(true)
    }

    /// Adds one.
    pub fn spawn(world: &mut World<'_>, body: &BodyDef, size: f32, home: Vec3) -> Result<Id<Self>, Error> {
        let body = world.physics.create(body)?;
        let id = world.tables.open::<Self>()?.create(Self { body, size, home })?;
        world.physics.set_owner(body, id).map(|()| id)
    }

    fn put(&self, physics: &mut Physics<'_>, position: Vec3) -> Result<(), Error> {
        physics.teleport(self.body, position, Quat::IDENTITY)?;
        physics.set_velocity(self.body, Vec3::ZERO, Vec3::ZERO)
    }
}

fn cube(size: f32) -> Shape {
    Shape::cuboid(size / 2.0, size / 2.0, size / 2.0)
}

pub fn go_home(world: &mut World<'_>) -> Result<(), Error> {
    world.tables.view::<Crate>()?.iter().try_for_each(|(_, it)| it.put(&mut world.physics, it.home))
}

/// Brings back one that has fallen out of the level, to its home or above what is there now.
pub fn rescue(world: &mut World<'_>, course: &Course) -> Result<(), Error> {
    let bodies = world.physics.streams();
    let heights = world.physics.ids().zip(&bodies.position[1][..bodies.awake]);
    let fallen = heights.filter(|it| *it.1 < course.fall_height).find_map(|it| world.physics.owner::<Crate>(it.0));
    let Some(id) = fallen else { return Ok(()) };

    let fallen = world.tables.view::<Crate>()?.get(id)?;
    let is_free = |&place: &Vec3| {
        let room = PlacedShape::new(cube(fallen.size * 0.95)).at(place);
        world.physics.is_clear(&room, &QueryFilter::SOLID) == Ok(true)
    };
    let above = (0..4).map(|layer| fallen.home + Vec3::Y * fallen.size * layer as f32);
    let place = above.take_while(|&place| is_in_sight(world, fallen.home, place)).find(is_free).unwrap_or(fallen.home);
    fallen.put(&mut world.physics, place)?;
    effects::twinkle(world, place)
}

/// Only the hardest knock of a tick is heard. More would be mud to the ear.
pub fn clatter(world: &mut World<'_>) -> Result<(), Error> {
    let impacts = world.physics.events().impacts;
    let hardest = impacts.iter().max_by_key(|impact| impact.speed.to_bits()).copied();
    hardest.map_or(Ok(()), |impact| effects::knock(world, impact.point, impact.speed))
}
