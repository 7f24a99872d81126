//! How a game describes, names and reads a collider.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Quat, Vec3};

use crate::memory::slots::Handle;
use crate::physics::bodies::{BodyDef, BodyId};
use crate::physics::shapes::{PlacedShape, Shape};
use crate::settings::builders;
use crate::{Error, check};

/// Names a collider, whichever body it is on. It is plain data and checked on every use, and the default names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ColliderId(pub(in crate::physics) Handle);

impl crate::plain::Plain for ColliderId {}

impl ColliderId {
    /// A number that no other living collider has, to index arrays of your own. It is below the sum of
    /// [`Capacities::bodies`](crate::Capacities::bodies) and [`colliders`](crate::Capacities::colliders), and is reused.
    pub fn index(self) -> usize {
        self.0.slot as usize
    }
}

/// A shape at a place on a body, with a surface, a density and a filter of its own.
///
/// ```
/// use sim_core::glam::Vec3;
/// use sim_core::physics::{BodyDef, ColliderDef, Shape};
/// use sim_core::{Capacities, Settings, World, memory::FixedRegion};
///
/// const CAPACITIES: Capacities = Capacities::for_bodies(2).with_colliders(2);
/// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
/// let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
///
/// let ship = world.physics.create(&BodyDef::dynamic(Shape::cuboid(2.0, 0.5, 1.0)).with_density(100.0))?;
/// let mast = ColliderDef::new(Shape::cuboid(0.1, 2.0, 0.1)).at(Vec3::Y * 2.5).with_density(500.0);
/// let mast = world.physics.add_collider(ship, &mast)?;
/// assert_eq!(world.physics.body(ship)?.mass.round(), 880.0);
///
/// let wreckage = world.physics.detach_collider(mast)?;
/// assert_eq!(world.physics.body(wreckage)?.mass.round(), 80.0);
/// # Ok::<(), sim_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColliderDef {
    /// Any but [`Shape::Empty`]. A dynamic body cannot have a mesh or a height field.
    pub shape: Shape,
    /// In its body's frame, within 100 km of the origin.
    pub position: Vec3,
    /// In its body's frame. It is normalised.
    pub rotation: Quat,
    /// As [a body's](BodyDef::density), but it may be 0.
    pub density: f32,
    /// As [a body's](BodyDef::friction).
    pub friction: f32,
    /// As [a body's](BodyDef::restitution).
    pub restitution: f32,
    /// As [a body's](BodyDef::rolling_resistance).
    pub rolling_resistance: f32,
    /// As [a body's](BodyDef::spinning_resistance).
    pub spinning_resistance: Option<f32>,
    /// As [a body's](BodyDef::layer).
    pub layer: u32,
    /// As [a body's](BodyDef::mask).
    pub mask: u32,
    /// As [a body's](BodyDef::sensor). It has no mass, and does not see its own body.
    pub sensor: bool,
}

/// Declares the ways between the fields that a body's definition and a collider's both have.
macro_rules! shared_fields {
    ($($field:ident),*) => {
        impl ColliderDef {
            /// The collider that a body's definition describes.
            pub const fn of_body(body: &BodyDef) -> Self {
                Self { shape: body.shape, position: Vec3::ZERO, rotation: Quat::IDENTITY, $($field: body.$field,)* }
            }

            /// The reverse.
            pub(in crate::physics) fn describe(&self, body: &mut BodyDef) {
                body.shape = self.shape;
                $(body.$field = self.$field;)*
            }

            /// Takes on what differs between two definitions of its body, apart from the shape.
            pub(in crate::physics) fn follow(mut self, before: &BodyDef, after: &BodyDef) -> Self {
                $(if before.$field != after.$field {
                    self.$field = after.$field;
                })*
                self
            }
        }
    };
}
shared_fields!(density, friction, restitution, rolling_resistance, spinning_resistance, layer, mask, sensor);

impl ColliderDef {
    /// At its body's origin, with the defaults of a [`BodyDef`].
    pub const fn new(shape: Shape) -> Self {
        Self::of_body(&BodyDef::fixed(shape))
    }

    builders! {
        at(position: Vec3),
        with_shape(shape: Shape),
        with_rotation(rotation: Quat),
        with_density(density: f32),
        with_friction(friction: f32),
        with_restitution(restitution: f32),
        with_rolling_resistance(rolling_resistance: f32),
        with_layer(layer: u32),
        with_mask(mask: u32),
        with_sensor(sensor: bool),
    }

    builders! {
        some:
        with_spinning_resistance(spinning_resistance: f32),
    }

    /// The checks that [`add_collider`](crate::physics::Physics::add_collider) makes, apart from room, and those on a
    /// stored shape and on the body.
    pub fn validate(&self) -> Result<(), Error> {
        check::vector_within("a collider's position", self.position, 1e5)?;
        PlacedShape::new(self.shape).with_rotation(self.rotation).validate()?;
        let mut body = BodyDef::fixed(self.shape);
        self.describe(&mut body);
        body.validate()
    }

    pub(in crate::physics) fn is_at_origin(&self) -> bool {
        self.position == Vec3::ZERO && self.rotation == Quat::IDENTITY
    }
}

/// A copy of one collider's state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// The body that it is on.
    pub body: BodyId,
    /// What it is shaped like.
    pub shape: Shape,
    /// In the world.
    pub position: Vec3,
    /// The same in double precision, for a large world.
    pub precise_position: DVec3,
    /// In the world.
    pub rotation: Quat,
}
