//! Bodies: mass and motion.
//!
//! Rows are dense, with the awake bodies first, so a tick never visits the others. Rows move; handles and everything
//! that refers to a body use its slot, which does not.

mod definition;
mod dynamics;
mod extra;
mod history;
mod invariants;
mod owner;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub use self::definition::{Body, BodyDef, BodyId, BodyKind, BodyStreams};
pub(super) use self::extra::{Extra, Extras};
pub(super) use self::history::History;
pub(crate) use self::owner::{Owner, Owners};
use super::constants::ONE_WAY_COSINE;
use super::geometry::Pose;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::columns::{Columns, LazyColumns};
use crate::memory::slots::Slots;
use crate::memory::state::{Single, streams};
use crate::memory::stream::Stream;
use crate::position::{Origin, Position};
use crate::{Capacities, Capacity, Error};

streams! {
    pub(super) struct Bodies<'r>(capacities: &Capacities => capacities.bodies) {
        pub slot: Stream<'r, u32>,
        /// Rounded. Arithmetic reads it through [`pose`](Self::pose), with its remainder.
        pub position: Columns<'r, 3>,
        pub remainder: LazyColumns<'r, 3>,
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
        pub class: Stream<'r, Class>,
        /// The index of its [`Extra`], if it has one.
        pub extra: Stream<'r, u32>,
        pub travel: Stream<'r, Travel>,
        pub flags: Stream<'r, u8>,
        /// One bit for each solver colour that one of its contacts has. Zero unless the body is dynamic.
        pub colours: Stream<'r, u32>,
        pub rest: Stream<'r, Rest>,
    }
    beside {
        pub slots: Slots<'r>,
        /// The awake bodies are this many rows from the first.
        pub awake: Single<'r, u32> = (),
        /// How many are [`PLAIN_STATIC`](traits::PLAIN_STATIC).
        pub plain_statics: Single<'r, u32> = (),
        pub extras: Stream<'r, Extra> = capacities.moving_bodies(),
        /// The slots of the bodies that ask for events, in order.
        pub watched: Stream<'r, u32>,
    }
}

/// It has lost a collider, so its envelope may be too large.
pub(super) const SHRUNK: u8 = 1;
/// A kinematic body that stops at the end of this tick, at its target.
pub(super) const ARRIVING: u8 = 2;
/// Counts, in steps of [`STALL`] and up to three, the ticks in a row on which a sweep has stopped it early.
pub(super) const STALLS: u8 = 3 * STALL;
pub(super) const STALL: u8 = 4;
/// It has turned freely into a surface, and has touched something ever since.
pub(super) const DIPPED: u8 = 16;
/// Water or cloth has held it up since islands were last searched for, so it is not falling.
pub(super) const BORNE: u8 = 32;

/// The bits of [`Class::traits`].
pub(super) mod traits {
    /// Its contacts, impacts and sleep are events.
    pub const WATCHED: u8 = 1 << 1;
    pub const ONE_WAY: u8 = 1 << 2;
    pub const CHARACTER: u8 = 1 << 3;
    /// It has had a joint or an ignored pair.
    pub const LINKED: u8 = 1 << 4;
    /// It is static and has no [`Extra`](super::Extra), so it takes none of the room of the bodies that may move.
    pub const PLAIN_STATIC: u8 = 1 << 5;
    /// Its contacts need its [`Extra`](super::Extra): it has a locked axis or a gravity of its own, or is a conveyor.
    pub const CONTACT_EXTRA: u8 = 1 << 6;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Class {
    kind: u8,
    pub traits: u8,
}

impl Class {
    #[inline(always)]
    pub fn is_dynamic(self) -> bool {
        self.kind == BodyKind::Dynamic as u8
    }

    pub fn of(body: &BodyDef) -> Self {
        let flags = [(body.events, traits::WATCHED), (body.one_way.is_some(), traits::ONE_WAY)];
        Self { kind: body.kind as u8, traits: flags.into_iter().map(|(flag, bit)| u8::from(flag) * bit).sum() }
    }
}

/// How a body moved in the last tick.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Travel {
    /// Of the point that it turns about.
    pub shift: Vec3,
    /// How far turning moved its surface, at most. Zero for a sphere.
    pub turn_metres: f32,
}

/// Meaningful only while a body is asleep.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rest {
    /// The slot of the next body in its island, which is a ring.
    pub next_in_island: u32,
    /// The first of the contacts that it keeps until it wakes.
    pub parked: u32,
}

impl Bodies<'_> {
    pub fn len(&self) -> usize {
        self.slot.len()
    }

    /// For one more that is no plain static body.
    pub fn check_room_to_move(&self) -> Result<(), Error> {
        let has_room = self.len() - (*self.plain_statics as usize) < self.extras.capacity();
        has_room.then_some(()).ok_or(Error::Full { capacity: Capacity::Bodies, limit: self.slot.capacity() as u64 })
    }

    #[inline(always)]
    pub fn pose(&self, row: usize, origin: Origin) -> Pose<f32> {
        let position = if origin.is_world() { self.position.get(row).into() } else { self.far_place(row, origin) };
        Pose::new(position, Quats::from_row(self.rotation.get(row)))
    }

    #[inline(never)]
    fn far_place(&self, row: usize, origin: Origin) -> Vec3 {
        self.place(row).seen_from(origin)
    }

    /// Its pose with no translation, to turn directions.
    #[inline(always)]
    pub fn axes(&self, row: usize) -> Pose<f32> {
        Pose::new(Vec3::ZERO, Quats::from_row(self.rotation.get(row)))
    }

    pub fn place(&self, row: usize) -> Position {
        Position { rounded: self.position.get(row).into(), remainder: self.remainder.get(row).into() }
    }

    pub fn set_place(&mut self, row: usize, position: Position) {
        self.position.set(row, position.rounded.to_array());
        if !position.origin().is_world() {
            self.remainder.start_using(self.slot.len());
        }
        self.remainder.set(row, position.remainder.to_array(), self.slot.len());
    }

    /// What to measure from, around a body.
    #[inline(always)]
    pub fn origin(&self, row: usize) -> Origin {
        if self.remainder.is_in_use() { Origin::near(self.position.get(row).into()) } else { Origin::WORLD }
    }

    /// The same for a pair, in either order. It is near the one that is awake.
    #[inline(always)]
    pub fn origin_of_pair(&self, [a, b]: [usize; 2]) -> Origin {
        self.origin(a.min(b))
    }

    /// The poses of one row for each lane, with their positions rounded.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn poses<L: Lanes>(&self, rows: &[usize]) -> Pose<L> {
        // All of one length, so that each row is checked once.
        let (rows, [x, y, z], [i, j, k, w]) =
            (&rows[..L::WIDTH], self.position.columns(self.len()), self.rotation.columns(self.len()));
        let position = L::gather(
            #[inline(always)]
            |lane| [x[rows[lane]], y[rows[lane]], z[rows[lane]], 0.0],
        );
        let rotation = L::gather(
            #[inline(always)]
            |lane| [i[rows[lane]], j[rows[lane]], k[rows[lane]], w[rows[lane]]],
        );
        Pose { position: Vec3s::from_row(position).0, rotation: Quats::from_row(rotation) }
    }

    #[inline(always)]
    pub fn awake(&self) -> usize {
        *self.awake as usize
    }

    #[inline(always)]
    pub fn kind(&self, row: usize) -> BodyKind {
        match self.class[row].kind {
            0 => BodyKind::Dynamic,
            1 => BodyKind::Kinematic,
            _ => BodyKind::Static,
        }
    }

    #[inline(always)]
    pub fn is_dynamic(&self, row: usize) -> bool {
        self.class[row].is_dynamic()
    }

    /// Whether it has any of these [`traits`].
    #[inline(always)]
    pub fn is(&self, row: usize, traits: u8) -> bool {
        self.class[row].traits & traits != 0
    }

    /// Of a slot that is in use.
    #[inline(always)]
    pub fn row(&self, slot: u32) -> usize {
        self.slots.row(slot)
    }

    pub fn find(&self, body: BodyId) -> Result<usize, Error> {
        self.slots.find(body.0).ok_or(Error::StaleHandle { what: "body" })
    }

    pub fn id(&self, row: usize) -> BodyId {
        self.id_in(self.slot[row])
    }

    pub fn id_in(&self, slot: u32) -> BodyId {
        BodyId(self.slots.handle(slot))
    }

    /// Whether a body stops what touches it from the side that `outward` points to.
    pub fn is_solid_toward(&self, row: usize, outward: Vec3) -> bool {
        !self.is(row, traits::ONE_WAY) || self.axes(row).turn(self.extra(row).one_way).dot(outward) > ONE_WAY_COSINE
    }
}
