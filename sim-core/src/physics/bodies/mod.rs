//! The bodies' streams, and the calls that a game makes on them between ticks.
//!
//! Rows are dense, with the awake bodies first, so a tick never visits the others. Rows move; handles and everything
//! that refers to a body use its slot, which does not.

mod collider;
mod control;
mod definition;
mod extra;
mod history;
mod lifecycle;
mod owner;
mod plan;
mod view;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub(super) use self::collider::{Collider, Form, traits};
pub use self::definition::{BodyDef, BodyId, BodyKind};
pub(super) use self::extra::{Extra, Extras};
pub(super) use self::history::History;
pub(crate) use self::owner::Owner;
pub(super) use self::plan::Plan;
pub use self::view::{Body, BodyStreams};
use super::Physics;
use super::filter::Filter;
use super::geometry::{Aabb, Pose};
use crate::Error;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::columns::Columns;
use crate::memory::state::{Table, streams};
use crate::memory::stream::Stream;

streams! {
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
        /// About the body's principal axes.
        pub inverse_inertia: Columns<'r, 3>,
        pub still_seconds: Columns<'r, 1>,
        pub collider: Stream<'r, Collider>,
        pub filter: Stream<'r, Filter>,
        pub density: Stream<'r, f32>,
        /// The index of its [`Extra`], if it has one.
        pub extra: Stream<'r, u32>,
        /// Looser than the shape, so that they seldom change.
        pub bounds: Stream<'r, Aabb>,
        /// Its bounds at the last search, which paired it with every body whose own `searched` bounds they overlap. They
        /// are empty where that may not hold.
        pub searched: Stream<'r, Aabb>,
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
/// It has turned freely into a surface, and has touched something ever since.
pub(super) const DIPPED: u8 = 16;

/// How a body moved in the last tick.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Travel {
    /// Of the point that it turns about.
    pub shift: Vec3,
    /// How far turning moved its surface, at most. Zero for a sphere.
    pub turn_metres: f32,
}

/// All but the leaf is meaningful only while a body is asleep.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rest {
    /// In the tree of static, of sleeping or of awake bodies.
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
    pub fn colliders_and_poses(&self, [a, b]: [usize; 2]) -> ([&Collider; 2], [Pose<f32>; 2]) {
        ([&self.collider[a], &self.collider[b]], [self.pose(a), self.pose(b)])
    }

    /// Has an awake body look for pairs, when it may lack some though its bounds have not changed.
    pub fn search_afresh(&mut self, row: usize) {
        self.flags[row] |= MOVED;
        self.searched[row] = Aabb::EMPTY;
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

    pub(super) fn id_of(&self, row: usize) -> BodyId {
        self.id_in(self.bodies.slot[row])
    }

    pub(super) fn id_in(&self, slot: u32) -> BodyId {
        BodyId(self.slots.handle(slot))
    }

    /// The point that a body turns about.
    #[inline]
    pub(super) fn centre(&self, row: usize) -> Vec3 {
        self.bodies.pose(row).point_out(self.extra(row).centre)
    }

    /// The velocity of a body at a point.
    pub(super) fn velocity_at(&self, row: usize, point: Vec3) -> Vec3 {
        let spin = Vec3::from_array(self.bodies.spin.get(row));
        Vec3::from_array(self.bodies.velocity.get(row)) + spin.cross(point - self.centre(row))
    }

    /// Moves a row that is not awake among the awake ones, and returns where it is now.
    pub(super) fn promote_row(&mut self, row: usize) -> usize {
        self.header.awake += 1;
        self.bodies.rest[row].leaf = self.movers.insert(self.bodies.bounds[row], self.bodies.slot[row]);
        self.swap_rows(row, self.awake() - 1)
    }

    /// Moves an awake row among the others, and returns where it is now.
    pub(super) fn demote_row(&mut self, row: usize) -> usize {
        self.header.awake -= 1;
        self.movers.remove(self.bodies.rest[row].leaf);
        self.swap_rows(row, self.awake())
    }

    pub(super) fn swap_rows(&mut self, from: usize, to: usize) -> usize {
        if from != to {
            self.bodies.swap_rows(from, to);
            self.slots.retarget(self.bodies.slot[from], from);
            self.slots.retarget(self.bodies.slot[to], to);
        }
        to
    }
}
