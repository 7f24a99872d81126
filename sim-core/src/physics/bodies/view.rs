//! Reading bodies, one at a time or in bulk.

use glam::{Quat, Vec3};

use super::{BodyId, BodyKind};
use crate::Error;
use crate::physics::Physics;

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
    /// Of the centre of mass.
    pub velocity: Vec3,
    /// Radians a second about the world's axes.
    pub spin: Vec3,
    /// Infinite unless the body is dynamic.
    pub mass: f32,
    /// Never true of a static body.
    pub asleep: bool,
}

/// Every body, as one slice for each component. Rows are in the order of [`Physics::ids`], and change places when
/// bodies are created, removed, woken or put to sleep.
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
            velocity: Vec3::from_array(bodies.velocity.get(row)),
            spin: Vec3::from_array(bodies.spin.get(row)),
            mass: 1.0 / bodies.inverse_mass.get(row)[0],
            asleep: kind != BodyKind::Static && row >= self.awake(),
        })
    }

    /// Whether the handle names a living body.
    pub fn contains(&self, body: BodyId) -> bool {
        self.row_of(body).is_ok()
    }

    /// Every living body.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.bodies.slot.iter().map(|&slot| BodyId(self.slots.handle(slot)))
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
