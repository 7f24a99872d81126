//! How a game describes, names and reads a body.

use bytemuck::{Pod, Zeroable};
use glam::{BVec3, DVec3, Quat, Vec3};

use crate::memory::slots::Handle;
use crate::physics::constants::{MASS_KILOGRAMS, MOMENT_KILOGRAM_SQUARE_METRES};
use crate::physics::shapes::{Material, PackedShape, Shape};
use crate::position::precise_position;
use crate::settings::builders;
use crate::{Error, check};

/// Names a body: an index and a generation, checked on every use. It is plain data, and the default names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct BodyId(pub(in crate::physics) Handle);

impl crate::plain::Plain for BodyId {}

impl BodyId {
    /// A number below [`Capacities::bodies`](crate::Capacities::bodies) that no other living body has, to index arrays
    /// of your own. It is reused after the body is removed.
    pub fn index(self) -> usize {
        self.0.slot as usize
    }

    pub(in crate::physics) fn slot(self) -> u32 {
        self.0.slot
    }
}

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyKind {
    /// Gravity, forces, contacts and joints.
    Dynamic,
    /// The game, by velocity or target pose. It pushes dynamic bodies and passes through the other kinds. It
    /// turns about its origin.
    Kinematic,
    /// Nothing.
    Static,
}

/// A body to create, or [to change one into](crate::physics::Physics::redefine).
///
/// Its shape, density, surface and filter make one [collider](crate::physics::ColliderDef) at its origin.
///
/// ```
/// use sim_core::glam::vec3;
/// use sim_core::physics::{BodyDef, Shape};
///
/// let barrel = BodyDef::dynamic(Shape::cylinder(0.3, 0.45)).at(vec3(0.0, 2.0, 0.0)).with_mass(20.0);
/// assert!(barrel.validate().is_ok() && barrel.with_restitution(2.0).validate().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyDef {
    /// What moves it.
    pub kind: BodyKind,
    /// Of its one collider, or [`Shape::Empty`] if it has none or they were given apart.
    pub shape: Shape,
    /// Of its origin, within 10,000 km of the world's along each axis.
    pub position: Vec3,
    /// What the position lost in rounding, far from the world's origin. [`at_precise`](Self::at_precise) sets both.
    pub remainder: Vec3,
    /// It is normalised on creation.
    pub rotation: Quat,
    /// Of the centre of mass. A static body ignores it.
    pub velocity: Vec3,
    /// Radians a second about the world's axes. A static body ignores it.
    pub spin: Vec3,
    /// Kilograms for each cubic metre; the default is 1. Only a dynamic body has mass.
    pub density: f32,
    /// The default is 0.6. A pair uses the geometric mean.
    pub friction: f32,
    /// From 0, the default, to 1. A pair uses the larger.
    pub restitution: f32,
    /// The default is 0. A pair uses the larger. The torque against rolling is at most this times the normal force times
    /// the radius.
    pub rolling_resistance: f32,
    /// The same against spinning on the spot. The default is the rolling resistance.
    pub spinning_resistance: Option<f32>,
    /// In place of density times volume. The inertia is scaled to match.
    pub mass: Option<f32>,
    /// In the body's frame, in place of the shape's own. The inertia about it is as it was about that.
    pub centre_of_mass: Option<Vec3>,
    /// The moments of inertia about the body's own axes, in kg m², in place of the shape's.
    pub inertia: Option<Vec3>,
    /// Speed falls by a factor of e in `1 / linear_damping` seconds. The default is 0.
    pub linear_damping: f32,
    /// The same for spin.
    pub angular_damping: f32,
    /// How strongly gravity pulls it. The default is 1.
    pub gravity_scale: f32,
    /// The world's axes along which a dynamic body's centre of mass does not move.
    pub locked_movement: BVec3,
    /// The world's axes about which a dynamic body does not turn.
    pub locked_turning: BVec3,
    /// Bits. Two bodies meet when each one's layer shares a bit with the other's mask. The default is 1.
    pub layer: u32,
    /// The default has every bit.
    pub mask: u32,
    /// A sensor stops nothing. It reports the bodies that enter and leave it, apart from static ones and other sensors.
    pub sensor: bool,
    /// Whether its contacts, impacts, sleeping and waking are [events](crate::physics::Physics::events).
    pub events: bool,
    /// A direction in the body's frame. It is solid only to what lands on it from that side.
    pub one_way: Option<Vec3>,
    /// How fast its surface runs, in its own frame, like a conveyor belt. Friction carries bodies along.
    pub surface_velocity: Vec3,
}

impl BodyDef {
    /// A body at rest at the origin.
    pub const fn new(kind: BodyKind, shape: Shape) -> Self {
        Self {
            kind,
            shape,
            position: Vec3::ZERO,
            remainder: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            density: 1.0,
            friction: 0.6,
            restitution: 0.0,
            rolling_resistance: 0.0,
            spinning_resistance: None,
            mass: None,
            centre_of_mass: None,
            inertia: None,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locked_movement: BVec3::FALSE,
            locked_turning: BVec3::FALSE,
            layer: 1,
            mask: u32::MAX,
            sensor: false,
            events: false,
            one_way: None,
            surface_velocity: Vec3::ZERO,
        }
    }

    /// A [dynamic](BodyKind::Dynamic) body.
    pub const fn dynamic(shape: Shape) -> Self {
        Self::new(BodyKind::Dynamic, shape)
    }

    /// A [kinematic](BodyKind::Kinematic) body.
    pub const fn kinematic(shape: Shape) -> Self {
        Self::new(BodyKind::Kinematic, shape)
    }

    /// A [static](BodyKind::Static) body.
    pub const fn fixed(shape: Shape) -> Self {
        Self::new(BodyKind::Static, shape)
    }

    precise_position!();

    builders! {
        with_rotation(rotation: Quat),
        with_velocity(velocity: Vec3),
        with_spin(spin: Vec3),
        with_density(density: f32),
        with_friction(friction: f32),
        with_restitution(restitution: f32),
        with_rolling_resistance(rolling_resistance: f32),
        with_linear_damping(linear_damping: f32),
        with_angular_damping(angular_damping: f32),
        with_gravity_scale(gravity_scale: f32),
        with_locked_movement(locked_movement: BVec3),
        with_locked_turning(locked_turning: BVec3),
        with_layer(layer: u32),
        with_mask(mask: u32),
        with_sensor(sensor: bool),
        with_events(events: bool),
        with_surface_velocity(surface_velocity: Vec3),
    }

    builders! {
        some:
        with_spinning_resistance(spinning_resistance: f32),
        with_mass(mass: f32),
        with_centre_of_mass(centre_of_mass: Vec3),
        with_inertia(inertia: Vec3),
        with_one_way(one_way: Vec3),
    }

    /// The checks that [`create`](crate::physics::Physics::create) makes, apart from room and those on a stored shape.
    pub fn validate(&self) -> Result<(), Error> {
        self.shape.validate()?;
        self.place().checked("position")?;
        check::rotation(self.rotation)?;
        check::vector("velocity", self.velocity)?;
        check::vector("spin", self.spin)?;
        check::range("density", self.density, 0.0, 1e12)?;
        Material::new(self.friction, self.restitution).validate()?;
        check::magnitude("rolling_resistance", self.rolling_resistance)?;
        self.spinning_resistance.map(|it| check::magnitude("spinning_resistance", it)).transpose()?;
        check::magnitude("linear_damping", self.linear_damping)?;
        check::magnitude("angular_damping", self.angular_damping)?;
        check::range("gravity_scale", self.gravity_scale, -1e3, 1e3)?;
        check::vector("surface_velocity", self.surface_velocity)?;
        self.one_way.map(|way| check::direction("one_way", way)).transpose()?;
        self.centre_of_mass.map(|centre| check::vector_within("centre_of_mass", centre, 1e5)).transpose()?;
        self.mass.map(|mass| check::range("mass", mass, MASS_KILOGRAMS.0, MASS_KILOGRAMS.1)).transpose()?;
        let (least, most) = MOMENT_KILOGRAM_SQUARE_METRES;
        let mut moments = self.inertia.iter().flat_map(Vec3::to_array);
        moments.try_for_each(|moment| check::range("inertia", moment, least, most).map(drop))?;
        let primitive = PackedShape::of_primitive(self.shape).ok().and_then(|shape| shape.mass_properties());
        primitive.map_or(Ok(()), |it| self.check_mass(self.density * it.volume))
    }

    /// For a body whose colliders weigh `kilograms`.
    pub(in crate::physics) fn check_mass(&self, kilograms: f32) -> Result<(), Error> {
        if self.kind != BodyKind::Dynamic {
            return Ok(());
        }
        let (mass, (least, most)) = (self.mass.unwrap_or(kilograms), MASS_KILOGRAMS);
        check::range("a dynamic body's mass (density times volume)", mass, least, most).map(drop)
    }
}

/// A copy of one body's state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// What moves it.
    pub kind: BodyKind,
    /// Of its origin.
    pub position: Vec3,
    /// The same in double precision, for a large world.
    pub precise_position: DVec3,
    /// Of unit length.
    pub rotation: Quat,
    /// In the world. It is the origin unless the body is dynamic.
    pub centre_of_mass: Vec3,
    /// The same in double precision.
    pub precise_centre_of_mass: DVec3,
    /// Of the centre of mass.
    pub velocity: Vec3,
    /// Radians a second about the world's axes.
    pub spin: Vec3,
    /// Infinite unless the body is dynamic.
    pub mass: f32,
    /// Never true of a static body.
    pub asleep: bool,
}

/// Every body, as one slice for each component. Rows are in the order of [`ids`](crate::physics::Physics::ids), and change places in a
/// tick and when bodies are created, removed or woken.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BodyStreams<'a> {
    /// The awake bodies are this many rows from the first.
    pub awake: usize,
    /// x, y and z.
    pub position: [&'a [f32]; 3],
    /// What each of those lost in rounding. They are empty until some body has been far from the world's origin.
    pub remainder: [&'a [f32]; 3],
    /// x, y, z and w.
    pub rotation: [&'a [f32]; 4],
    /// x, y and z.
    pub velocity: [&'a [f32]; 3],
    /// x, y and z.
    pub spin: [&'a [f32]; 3],
}
