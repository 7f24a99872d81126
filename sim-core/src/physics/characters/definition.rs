//! How a game describes and reads a character.

use core::f32::consts::FRAC_PI_4;

use glam::{DVec3, Vec3};

use crate::physics::constants::{MASS_KILOGRAMS, MAX_LOAD};
use crate::physics::{BodyDef, BodyId, Shape, WaterId};
use crate::position::precise_position;
use crate::settings::builders;
use crate::{Error, check};

/// A character: an upright capsule that walks under gravity. Up is +y.
///
/// ```
/// use sim_core::glam::Vec3;
/// use sim_core::physics::{BodyDef, CharacterDef, Shape};
/// use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial};
///
/// const CAPACITIES: Capacities = Capacities::for_bodies(2).with_characters(1);
/// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
/// let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
/// world.physics.create(&BodyDef::fixed(Shape::cuboid(9.0, 1.0, 9.0)).at(Vec3::NEG_Y))?;
///
/// let player = world.physics.create_character(&CharacterDef::default())?;
/// world.physics.walk(player, Vec3::X * 3.0)?;
/// (0..60).for_each(|_| _ = world.tick(&Serial));
/// assert!((world.physics.character(player)?.position.x - 3.0).abs() < 0.01);
/// # Ok::<(), sim_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterDef {
    /// Of its feet.
    pub position: Vec3,
    /// What the position lost in rounding, far from the world's origin. [`at_precise`](Self::at_precise) sets both.
    pub remainder: Vec3,
    /// The default is 0.3.
    pub radius: f32,
    /// From feet to crown: at least twice the radius. The default is 1.8.
    pub height: f32,
    /// The highest step that it climbs, and that it stays on the ground going down. The default is 0.3.
    pub step_height: f32,
    /// The steepest slope that it stands on and climbs, in radians. The default is 45°.
    pub max_slope: f32,
    /// What it weighs on a dynamic body, up to four times that body's own mass. The default is 70 kg.
    pub mass: f32,
    /// The most that it pushes a dynamic body with, in newtons. The default is 500.
    pub push_force: f32,
    /// How strongly gravity pulls it. The default is 1.
    pub gravity_scale: f32,
    /// Whether water lifts and carries it, so that it swims with its shoulders out. The default is true.
    pub floats: bool,
    /// As [a body's](BodyDef::layer).
    pub layer: u32,
    /// As [a body's](BodyDef::mask).
    pub mask: u32,
}

impl Default for CharacterDef {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            remainder: Vec3::ZERO,
            radius: 0.3,
            height: 1.8,
            step_height: 0.3,
            max_slope: FRAC_PI_4,
            mass: 70.0,
            push_force: 500.0,
            gravity_scale: 1.0,
            floats: true,
            layer: 1,
            mask: u32::MAX,
        }
    }
}

impl CharacterDef {
    precise_position!();

    builders! {
        with_radius(radius: f32),
        with_height(height: f32),
        with_step_height(step_height: f32),
        with_max_slope(max_slope: f32),
        with_mass(mass: f32),
        with_push_force(push_force: f32),
        with_gravity_scale(gravity_scale: f32),
        with_floats(floats: bool),
        with_layer(layer: u32),
        with_mask(mask: u32),
    }

    /// The checks that [`create_character`](crate::physics::Physics::create_character) makes, apart from room.
    pub fn validate(&self) -> Result<(), Error> {
        check::range("a character's radius", self.radius, 0.02, 100.0)?;
        check::range("a character's height (at least twice its radius)", self.height, 2.0 * self.radius, 1000.0)?;
        check::range("a character's step_height", self.step_height, 0.0, self.height)?;
        check::range("a character's max_slope, in radians,", self.max_slope, 0.0, 89_f32.to_radians())?;
        check::range("a character's mass", self.mass, 0.0, MASS_KILOGRAMS.1)?;
        check::range("a character's push_force", self.push_force, 0.0, MAX_LOAD)?;
        self.body().validate()
    }

    /// It has no friction, so that it drags nothing along.
    pub(in crate::physics) fn body(&self) -> BodyDef {
        let half = 0.5 * self.height;
        let capsule = BodyDef::kinematic(Shape::capsule(self.radius, half - self.radius));
        let capsule = capsule.at_precise(self.place().shifted(Vec3::Y * half).precise());
        capsule.with_friction(0.0).with_gravity_scale(self.gravity_scale).with_layer(self.layer).with_mask(self.mask)
    }
}

/// A copy of one character's state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// Of its feet, which hover 2 mm above the ground.
    pub position: Vec3,
    /// The same in double precision, for a large world.
    pub precise_position: DVec3,
    /// How it really moved in the last tick, platform included.
    pub velocity: Vec3,
    /// The velocity that it tries to keep.
    pub walk: Vec3,
    /// Its velocity apart from walking: that of its ground, or of its flight, which
    /// [`jump`](crate::physics::Physics::jump) puts back when a saved game is loaded.
    pub drift: Vec3,
    /// Whether it stands on something.
    pub grounded: bool,
    /// What it stands on.
    pub ground: Option<BodyId>,
    /// Where it touches the ground. Zero in the air.
    pub ground_normal: Vec3,
    /// How far its platform turned about y in the last tick, in radians. Add it to the way that it faces.
    pub turned: f32,
    /// A body that it walked into in the last tick.
    pub blocked_by: Option<BodyId>,
    /// A kinematic or a heavier body that pinned it in the last tick, or came down on it, or one that it cannot get out of.
    pub crushed_by: Option<BodyId>,
    /// The water that it is in.
    pub water: Option<WaterId>,
    /// The share of its height that is under water.
    pub submerged: f32,
    /// Whether more than half of it is, and it stands on nothing. It may [`jump`](crate::physics::Physics::jump) to dive or to climb out.
    pub swimming: bool,
}
