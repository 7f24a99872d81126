//! Asking what is where. Queries only read, so any number of threads may make them at once.

mod rays;
mod shapes;

use glam::{DVec3, Vec3};

pub use self::rays::Ray;
pub(super) use self::rays::{all_hits, first_hit, first_static_hit};
pub(super) use self::shapes::Posed;
use super::bodies::{Bodies, BodyId, BodyKind};
use super::colliders::{ColliderId, ColliderView, flags};
use crate::Error;
use crate::position::Position;
use crate::settings::builders;

/// Which colliders a query sees. The default is all but sensors.
///
/// ```
/// use sim_core::physics::QueryFilter;
///
/// let level_only = QueryFilter::SOLID.with_dynamic(false).with_kinematic(false);
/// assert!(level_only.fixed && !level_only.sensors);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueryFilter<'a> {
    /// It sees the colliders whose layer shares a bit with this.
    pub mask: u32,
    /// Bodies to pass over, such as the one that asks.
    pub except: &'a [BodyId],
    /// Whether it sees sensors.
    pub sensors: bool,
    /// Whether it sees dynamic bodies.
    pub dynamic: bool,
    /// Whether it sees kinematic bodies, and so characters.
    pub kinematic: bool,
    /// Whether it sees static bodies.
    pub fixed: bool,
}

impl Default for QueryFilter<'_> {
    fn default() -> Self {
        Self::SOLID
    }
}

impl<'a> QueryFilter<'a> {
    /// Every collider but the sensors.
    pub const SOLID: Self =
        Self { mask: u32::MAX, except: &[], sensors: false, dynamic: true, kinematic: true, fixed: true };

    builders! {
        with_mask(mask: u32),
        with_except(except: &'a [BodyId]),
        with_sensors(sensors: bool),
        with_dynamic(dynamic: bool),
        with_kinematic(kinematic: bool),
        with_fixed(fixed: bool),
    }

    #[inline]
    pub(super) fn admits(&self, bodies: &Bodies<'_>, collider: ColliderView<'_>) -> bool {
        let is_wanted_kind = match bodies.kind(collider.row) {
            BodyKind::Dynamic => self.dynamic,
            BodyKind::Kinematic => self.kinematic,
            BodyKind::Static => self.fixed,
        };
        is_wanted_kind
            && collider.filter().layer & self.mask != 0
            && (self.sensors || !collider.is(flags::SENSOR))
            && (self.except.is_empty() || !self.except.contains(&bodies.id(collider.row)))
    }
}

/// What a query found. Of hits at one distance, that with the lowest body, collider and part is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body.
    pub body: BodyId,
    /// Which of its colliders.
    pub collider: ColliderId,
    /// Along a ray or a cast. For a closest point it is the gap, and negative for overlap.
    pub distance: f32,
    /// On the body's surface, in the world.
    pub point: Vec3,
    /// The same in double precision, for a large world.
    pub precise_point: DVec3,
    /// Out of the body, and of unit length. On a triangle, it is on the side that was hit.
    pub normal: Vec3,
    /// The number of the triangle, or of the compound's part, as they were given. Else zero.
    pub part: u32,
    /// The index of the triangle's material. Else zero.
    pub material: u8,
}

impl Hit {
    fn at(self, point: Position) -> Self {
        Self { point: point.rounded, precise_point: point.precise(), ..self }
    }

    fn order(&self, other: &Self) -> core::cmp::Ordering {
        self.distance.total_cmp(&other.distance).then((self.body, self.collider, self.part).cmp(&(
            other.body,
            other.collider,
            other.part,
        )))
    }

    /// Takes the place of `best`, if it comes first.
    #[inline]
    fn offer_to(self, best: &mut Option<Self>) {
        if best.is_none_or(|best| self.order(&best).is_lt()) {
            *best = Some(self);
        }
    }
}

/// Whether a query sees a collider.
pub(super) type Admits<'a> = &'a dyn Fn(ColliderView<'_>) -> bool;

/// Keeps the first results, in order, in a caller's buffer, and counts them all.
struct Results<'a, T, F> {
    buffer: &'a mut [T],
    found: usize,
    order: F,
}

impl<'a, T: Copy, F: Fn(&T, &T) -> core::cmp::Ordering> Results<'a, T, F> {
    fn new(buffer: &'a mut [T], order: F) -> Self {
        Self { buffer, found: 0, order }
    }

    fn add(&mut self, result: T) {
        if self.found == self.buffer.len() {
            self.buffer.sort_unstable_by(&self.order);
        }
        if let Some(place) = self.buffer.get_mut(self.found) {
            *place = result;
        } else if self.buffer.last().is_some_and(|last| (self.order)(&result, last).is_lt()) {
            let place = self.buffer.partition_point(|other| (self.order)(other, &result).is_lt());
            self.buffer[place..].rotate_right(1);
            self.buffer[place] = result;
        }
        self.found += 1;
    }

    /// Of those that there was room for.
    fn kept(&self) -> &[T] {
        &self.buffer[..self.found.min(self.buffer.len())]
    }

    fn finish(self) -> Result<&'a [T], Error> {
        let too_many = Error::TooManyResults { found: self.found, room: self.buffer.len() };
        let results = self.buffer.get_mut(..self.found).ok_or(too_many)?;
        results.sort_unstable_by(self.order);
        Ok(results)
    }
}
