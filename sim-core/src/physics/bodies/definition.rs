//! How a game describes and names a body.

use bytemuck::{Pod, Zeroable};
use glam::{BVec3, Quat, Vec3};

use crate::memory::slots::Handle;
use crate::physics::Shape;
use crate::physics::constants::{MASS_KILOGRAMS, MOMENT_KILOGRAM_SQUARE_METRES};
use crate::physics::shapes::{Material, Solid};
use crate::settings::builders;
use crate::{Error, check};

/// Names a body: an index and a generation, checked on every use. It is plain data, and the default names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct BodyId(pub(super) Handle);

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
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyDef {
    /// What moves it.
    pub kind: BodyKind,
    /// What it is shaped like.
    pub shape: Shape,
    /// Of the shape's origin, within 1,000 km of the world's.
    pub position: Vec3,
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
    /// Every fast dynamic body is swept against static bodies. A bullet is swept against moving ones too.
    pub bullet: bool,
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
            rotation: Quat::IDENTITY,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            density: 1.0,
            friction: 0.6,
            restitution: 0.0,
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
            bullet: false,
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

    builders! {
        at(position: Vec3),
        with_rotation(rotation: Quat),
        with_velocity(velocity: Vec3),
        with_spin(spin: Vec3),
        with_density(density: f32),
        with_friction(friction: f32),
        with_restitution(restitution: f32),
        with_linear_damping(linear_damping: f32),
        with_angular_damping(angular_damping: f32),
        with_gravity_scale(gravity_scale: f32),
        with_locked_movement(locked_movement: BVec3),
        with_locked_turning(locked_turning: BVec3),
        with_layer(layer: u32),
        with_mask(mask: u32),
        with_sensor(sensor: bool),
        with_bullet(bullet: bool),
        with_events(events: bool),
        with_surface_velocity(surface_velocity: Vec3),
    }

    builders! {
        some:
        with_mass(mass: f32),
        with_centre_of_mass(centre_of_mass: Vec3),
        with_inertia(inertia: Vec3),
        with_one_way(one_way: Vec3),
    }

    /// The error for a dynamic body whose shape is a mesh or a height field.
    #[doc(hidden)]
    pub const DYNAMIC_MESH: Error = Error::Unsupported {
        reason: "a mesh cannot be dynamic, nor a height field: make the body static or kinematic, or use hulls",
    };

    /// The checks that [`create`](crate::physics::Physics::create) makes, apart from room and those on a stored shape.
    pub fn validate(&self) -> Result<(), Error> {
        self.shape.validate()?;
        check::vector("position", self.position)?;
        check::rotation(self.rotation)?;
        check::vector("velocity", self.velocity)?;
        check::vector("spin", self.spin)?;
        check::range("density", self.density, 0.0, 1e12)?;
        Material::new(self.friction, self.restitution).validate()?;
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
        let solid = Solid::of_primitive(self.shape).filter(|_| self.kind == BodyKind::Dynamic);
        solid.map_or(Ok(()), |solid| self.mass_of(solid.volume).map(drop))
    }

    pub(super) fn mass_of(&self, volume: f32) -> Result<f32, Error> {
        let mass = self.mass.unwrap_or(self.density * volume);
        check::range("a dynamic body's mass (density times volume)", mass, MASS_KILOGRAMS.0, MASS_KILOGRAMS.1)
    }
}
