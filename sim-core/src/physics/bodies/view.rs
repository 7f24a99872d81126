//! Reading bodies, one at a time or in bulk.

use glam::{Mat3, Quat, Vec3};

use super::{BodyDef, BodyId, BodyKind, traits};
use crate::Error;
use crate::lanes::Quats;
use crate::physics::Physics;
use crate::physics::geometry::Pose;

/// A copy of one body's state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// What moves it.
    pub kind: BodyKind,
    /// Of the shape's origin.
    pub position: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    /// In the world. It is the origin unless the body is dynamic.
    pub centre_of_mass: Vec3,
    /// Of the centre of mass.
    pub velocity: Vec3,
    /// Radians a second about the world's axes.
    pub spin: Vec3,
    /// Infinite unless the body is dynamic.
    pub mass: f32,
    /// Never true of a static body.
    pub asleep: bool,
}

/// Every body, as one slice for each component. Rows are in the order of [`Physics::ids`], and change places in a
/// tick and when bodies are created, removed or woken.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BodyStreams<'a> {
    /// The awake bodies are this many rows from the first.
    pub awake: usize,
    /// x, y and z.
    pub position: [&'a [f32]; 3],
    /// x, y, z and w.
    pub rotation: [&'a [f32]; 4],
    /// x, y and z.
    pub velocity: [&'a [f32]; 3],
    /// x, y and z.
    pub spin: [&'a [f32]; 3],
}

impl Physics<'_> {
    /// One body's state.
    pub fn body(&self, body: BodyId) -> Result<Body, Error> {
        let (row, bodies) = (self.row_of(body)?, &self.bodies);
        let kind = bodies.collider[row].kind();
        Ok(Body {
            kind,
            position: Vec3::from_array(bodies.position.get(row)),
            rotation: Quat::from_array(bodies.rotation.get(row)),
            centre_of_mass: self.centre(row),
            velocity: Vec3::from_array(bodies.velocity.get(row)),
            spin: Vec3::from_array(bodies.spin.get(row)),
            mass: 1.0 / bodies.inverse_mass.get(row)[0],
            asleep: kind != BodyKind::Static && row >= self.awake(),
        })
    }

    /// All that there is to say of a body as it is now. Creating this would make a copy of it.
    pub fn definition(&self, body: BodyId) -> Result<BodyDef, Error> {
        let (row, state) = (self.row_of(body)?, self.body(body)?);
        let (collider, filter) = (&self.bodies.collider[row], self.bodies.filter[row]);
        let mut definition = BodyDef {
            position: state.position,
            rotation: state.rotation,
            velocity: state.velocity,
            spin: state.spin,
            density: self.bodies.density[row],
            friction: collider.friction,
            restitution: collider.restitution,
            layer: filter.layer,
            mask: filter.mask,
            sensor: collider.is(traits::SENSOR),
            bullet: collider.is(traits::BULLET),
            events: collider.is(traits::WATCHED),
            ..BodyDef::new(state.kind, collider.shape(&self.shapes))
        };
        self.extra(row).describe(&mut definition);
        Ok(definition)
    }

    /// A dynamic body's inertia about its centre of mass, in its own frame and in kg m². Locks do not change it.
    pub fn inertia(&self, body: BodyId) -> Result<Mat3, Error> {
        let row = self.row_of(body)?;
        if !self.bodies.is_dynamic(row) {
            return Err(Error::Unsupported { reason: "only a dynamic body has inertia" });
        }
        let axes = Pose::new(Vec3::ZERO, Quats::from_row(self.extra(row).axes));
        let inverse = Vec3::from_array(self.bodies.inverse_inertia.get(row));
        let [x, y, z] = Vec3::AXES.map(|axis| axes.turn(axes.unturn(axis) / inverse));
        Ok(Mat3::from_cols(x, y, z))
    }

    /// The least and the greatest corner of the solid, static bodies on some layers.
    pub(crate) fn static_bounds(&self, mask: u32) -> Option<[Vec3; 2]> {
        let bodies = &self.bodies;
        let counts = |&row: &usize| {
            let collider = &bodies.collider[row];
            collider.kind() == BodyKind::Static && !collider.is(traits::SENSOR) && bodies.filter[row].layer & mask != 0
        };
        let bounds =
            (0..bodies.len()).filter(counts).map(|row| bodies.collider[row].bounds(bodies.pose(row), &self.shapes));
        bounds.reduce(|all, one| all.union(one)).map(|all| [all.min, all.max])
    }

    /// Whether the handle names a living body.
    pub fn contains(&self, body: BodyId) -> bool {
        self.row_of(body).is_ok()
    }

    /// Every living body.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.bodies.slot.iter().map(|&slot| self.id_in(slot))
    }

    /// Every body's state, for bulk work such as drawing.
    pub fn streams(&self) -> BodyStreams<'_> {
        let (bodies, rows) = (&self.bodies, self.bodies.len());
        BodyStreams {
            awake: self.awake(),
            position: bodies.position.columns(rows),
            rotation: bodies.rotation.columns(rows),
            velocity: bodies.velocity.columns(rows),
            spin: bodies.spin.columns(rows),
        }
    }
}
