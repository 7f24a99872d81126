//! The bodies' streams, and the calls that a game makes on them between ticks.
//!
//! Rows are dense, with the awake bodies first, so a tick never visits the others. Rows move; handles and everything
//! that refers to a body use its slot, which does not.

mod control;
mod definition;
mod lifecycle;
mod shape;
mod view;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub use self::definition::{BodyDef, BodyId, BodyKind};
pub use self::shape::Shape;
pub(super) use self::shape::{Collider, Form};
pub use self::view::{Body, BodyStreams};
use super::Physics;
use super::geometry::{Aabb, Pose};
use crate::Error;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::columns::Columns;
use crate::memory::state::{Table, table};
use crate::memory::stream::Stream;

table! {
    pub(super) struct Bodies<'r> {
        pub slot: Stream<'r, u32>,
        pub position: Columns<'r, 3>,
        pub rotation: Columns<'r, 4>,
        pub velocity: Columns<'r, 3>,
        pub spin: Columns<'r, 3>,
        pub force: Columns<'r, 3>,
        pub torque: Columns<'r, 3>,
        /// Zero unless the body is dynamic.
        pub inverse_mass: Columns<'r, 1>,
        /// About the body's own axes.
        pub inverse_inertia: Columns<'r, 3>,
        pub still_seconds: Columns<'r, 1>,
        pub collider: Stream<'r, Collider>,
        /// Looser than the shape, so that they seldom change.
        pub bounds: Stream<'r, Aabb>,
        pub travel: Stream<'r, Travel>,
        pub flags: Stream<'r, u8>,
        /// One bit for each solver colour that one of its contacts has. Zero unless the body is dynamic.
        pub colours: Stream<'r, u32>,
        pub rest: Stream<'r, Rest>,
    }
}

/// Its bounds changed, so it must look for new pairs.
pub(super) const MOVED: u8 = 1;
/// A kinematic body that stops at the end of this tick, at its target.
pub(super) const ARRIVING: u8 = 2;
/// Counts, in steps of [`STALL`] and up to three, the ticks in a row on which a sweep has stopped it early.
pub(super) const STALLS: u8 = 3 * STALL;
pub(super) const STALL: u8 = 4;

/// How a body moved in the last tick.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Travel {
    pub shift: Vec3,
    /// How far turning moved its surface, at most. Zero for a sphere.
    pub turn_metres: f32,
}

/// Meaningful while a body is static or asleep.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rest {
    /// In the tree of static or of sleeping bodies.
    pub leaf: u32,
    /// The slot of the next body in its island, which is a ring.
    pub next_in_island: u32,
    /// The first of the contacts that it keeps until it wakes.
    pub parked: u32,
}

impl Bodies<'_> {
    pub fn len(&self) -> usize {
        self.slot.len()
    }

    #[inline(always)]
    pub fn pose(&self, row: usize) -> Pose<f32> {
        let [x, y, z] = self.position.get(row);
        Pose { position: Vec3s::new(x, y, z), rotation: Quats::from_row(self.rotation.get(row)) }
    }

    /// The poses of one row for each lane.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn poses<L: Lanes>(&self, rows: &[usize]) -> Pose<L> {
        let position = L::gather(
            #[inline(always)]
            |lane| {
                let [x, y, z] = self.position.get(rows[lane]);
                [x, y, z, 0.0]
            },
        );
        let rotation = L::gather(
            #[inline(always)]
            |lane| self.rotation.get(rows[lane]),
        );
        Pose { position: Vec3s::from_row(position).0, rotation: Quats::from_row(rotation) }
    }

    #[inline(always)]
    pub fn is_dynamic(&self, row: usize) -> bool {
        self.collider[row].kind() == BodyKind::Dynamic
    }
}

impl Physics<'_> {
    pub(super) fn row_of(&self, body: BodyId) -> Result<usize, Error> {
        self.slots.find(body.0).ok_or(Error::StaleHandle { what: "body" })
    }

    /// Moves a row that is not awake among the awake ones, and returns where it is now.
    pub(super) fn promote_row(&mut self, row: usize) -> usize {
        self.header.awake += 1;
        self.swap_rows(row, self.awake() - 1)
    }

    /// Moves an awake row among the others, and returns where it is now.
    pub(super) fn demote_row(&mut self, row: usize) -> usize {
        self.header.awake -= 1;
        self.swap_rows(row, self.awake())
    }

    fn swap_rows(&mut self, from: usize, to: usize) -> usize {
        if from != to {
            self.bodies.swap_rows(from, to);
            self.slots.retarget(self.bodies.slot[from], from);
            self.slots.retarget(self.bodies.slot[to], to);
        }
        to
    }
}
