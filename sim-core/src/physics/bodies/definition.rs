//! How a game describes and names a body.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::Shape;
use crate::memory::slots::Handle;
use crate::physics::constants::MASS_KILOGRAMS;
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
}

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyKind {
    /// Gravity, forces and contacts.
    Dynamic,
    /// The game, by velocity or target pose. It pushes dynamic bodies and passes through the other kinds.
    Kinematic,
    /// Nothing.
    Static,
}

/// A body to create.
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
    }

    /// The checks that [`create`](crate::physics::Physics::create) makes, apart from room and the mesh's handle.
    pub fn validate(&self) -> Result<(), Error> {
        self.shape.validate()?;
        check::vector("position", self.position)?;
        check::rotation(self.rotation)?;
        check::vector("velocity", self.velocity)?;
        check::vector("spin", self.spin)?;
        check::range("density", self.density, 0.0, 1e12)?;
        check::magnitude("friction", self.friction)?;
        check::range("restitution", self.restitution, 0.0, 1.0)?;
        self.inverse_mass().map(drop)
    }

    /// The inverse of the mass, and of the moments of inertia.
    pub(super) fn inverse_mass(&self) -> Result<(f32, Vec3), Error> {
        if self.kind != BodyKind::Dynamic {
            return Ok((0.0, Vec3::ZERO));
        }
        let reason = "a mesh cannot be dynamic: make the body static or kinematic";
        let (volume, moments) = self.shape.solid().ok_or(Error::Unsupported { reason })?;
        let (least, most) = MASS_KILOGRAMS;
        let mass = check::range("a dynamic body's mass (density times volume)", self.density * volume, least, most)?;
        Ok((1.0 / mass, 1.0 / (moments * mass)))
    }
}
