//! Colliders: shapes at places on bodies.
//!
//! Most bodies have a *sole* collider, at their origin. It is kept in the body's own row, so a tick reaches it with no
//! further step. Any other is *attached*, and is in a pool. The own row of such a body holds its *envelope*: an empty
//! shape with the extents and thickness of the whole, which is all that the solver and sleep need to know.

mod assembly;
mod definition;
mod invariants;
mod lookup;
mod record;
mod view;

use bytemuck::{Pod, Zeroable};

pub(super) use self::assembly::{Assembly, Attachment, Moments};
pub use self::definition::{Collider, ColliderDef, ColliderId};
pub(super) use self::lookup::KeyRows;
pub(super) use self::record::{Filter, Fixture, Properties, Record, flags};
pub(super) use self::view::ColliderView;
use super::bodies::Bodies;
use super::geometry::{Aabb, Pose};
use super::shapes::ShapeKind;
use crate::memory::NONE;
use crate::memory::slots::{FreeList, Slots};
use crate::memory::state::{Single, Table, state, streams};
use crate::memory::stream::Stream;
use crate::{Capacities, Capacity, Error};

/// How trees, pairs and contacts name a collider: by its body's slot if it is sole, and else by its place in the pool.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Key(pub u32);

impl Key {
    const ATTACHED: u32 = 1 << 31;

    #[inline(always)]
    pub fn sole(slot: u32) -> Self {
        Self(slot)
    }

    pub fn of_attached(index: u32) -> Self {
        Self(index | Self::ATTACHED)
    }

    fn in_pool(index: u32) -> Option<Self> {
        (index != NONE).then_some(Self::of_attached(index))
    }

    #[inline(always)]
    pub fn attached(self) -> Option<usize> {
        (self.0 & Self::ATTACHED != 0).then_some((self.0 & !Self::ATTACHED) as usize)
    }
}

streams! {
    pub(super) struct ColliderRows<'r> {
        pub fixture: Stream<'r, Fixture>,
        pub filter: Stream<'r, Filter>,
        pub properties: Stream<'r, Properties>,
        pub flags: Stream<'r, u8>,
        /// Looser than the shape, so that they seldom change.
        pub bounds: Stream<'r, Aabb>,
        /// Its bounds at the last search, which paired it with every collider whose own `searched` bounds they overlap.
        /// They are empty where that may not hold.
        pub searched: Stream<'r, Aabb>,
        /// In the tree of static, of sleeping or of awake colliders.
        pub leaf: Stream<'r, u32>,
        /// Of its handle. An envelope has the index of its assembly here, or [`NONE`] if the body has no colliders.
        slot: Stream<'r, u32>,
    }
}

state! {
    pub(super) struct Colliders<'r>(capacities: &Capacities) {
        /// Each leads to a key.
        pub slots: Slots<'r> = most(capacities),
        /// By body row.
        pub own: ColliderRows<'r> = capacities.bodies,
        pub attached: ColliderRows<'r> = capacities.colliders,
        attachments: Stream<'r, Attachment> = capacities.colliders,
        free_mounts: Single<'r, FreeList> = (),
        assemblies: Stream<'r, Assembly> = if capacities.colliders < capacities.bodies { capacities.colliders } else { capacities.bodies },
        free_assemblies: Single<'r, FreeList> = (),
        /// In order.
        pub sensors: Stream<'r, Key> = most(capacities),
        /// Whether some have yet to look around themselves.
        pub has_new_sensors: Single<'r, u32> = (),
    }
}

/// Of both kinds.
pub(super) const fn most(capacities: &Capacities) -> u32 {
    capacities.bodies.saturating_add(capacities.colliders)
}

/// The same on bodies that are not static.
pub(super) const fn most_moving(capacities: &Capacities) -> u32 {
    capacities.moving_bodies().saturating_add(capacities.colliders)
}

impl ColliderRows<'_> {
    /// All but its handle and its place in a tree.
    pub fn write(&mut self, index: usize, record: &Record) {
        (self.fixture[index], self.filter[index]) = (record.fixture, record.filter);
        (self.properties[index], self.flags[index]) = (record.properties, record.flags());
    }

    /// Has an awake collider look for pairs, when it may lack some though its bounds have not changed.
    pub fn search_afresh(&mut self, index: usize) {
        self.flags[index] |= flags::MOVED;
        self.searched[index] = Aabb::EMPTY;
    }

    fn clear(&mut self, index: usize) {
        (self.bounds[index], self.searched[index], self.leaf[index]) = Zeroable::zeroed();
        self.slot[index] = NONE;
    }
}

impl<'r> Colliders<'r> {
    pub fn find(&self, collider: ColliderId) -> Result<Key, Error> {
        self.slots.find(collider.0).map(|key| Key(key as u32)).ok_or(Error::StaleHandle { what: "collider" })
    }

    #[inline(always)]
    pub fn body_slot(&self, key: Key) -> u32 {
        key.attached().map_or(key.0, |index| self.attachments[index].body)
    }

    /// The rows that hold a collider of the body in `row`, and its index there.
    #[inline(always)]
    pub fn place_mut(&mut self, key: Key, row: usize) -> (&mut ColliderRows<'r>, usize) {
        match key.attached() {
            None => (&mut self.own, row),
            Some(index) => (&mut self.attached, index),
        }
    }

    pub fn attached_count(&self) -> usize {
        self.attachments.len() - self.free_mounts.count()
    }

    /// An error unless `count` more can be attached.
    pub fn check_room(&self, count: usize) -> Result<(), Error> {
        let full = Error::Full { capacity: Capacity::Colliders, limit: self.attachments.capacity() as u64 };
        (count <= self.attachments.capacity() - self.attached_count()).then_some(()).ok_or(full)
    }

    #[inline(always)]
    pub fn has_sole(&self, row: usize) -> bool {
        self.own.fixture[row].shape.kind() != ShapeKind::Empty
    }

    #[inline]
    pub fn first_key(&self, row: usize, bodies: &Bodies<'_>) -> Option<Key> {
        if self.has_sole(row) { Some(Key::sole(bodies.slot[row])) } else { Key::in_pool(self.assembly(row)?.first) }
    }

    #[inline]
    pub fn next_key(&self, key: Key) -> Option<Key> {
        Key::in_pool(self.attachments[key.attached()?].next)
    }

    pub fn assembly_mut(&mut self, row: usize) -> Option<&mut Assembly> {
        self.assembly_index(row).map(|index| &mut self.assemblies[index])
    }

    fn assembly_index(&self, row: usize) -> Option<usize> {
        (!self.has_sole(row) && self.own.slot[row] != NONE).then(|| self.own.slot[row] as usize)
    }

    /// Appends the row of a new body. The caller writes an envelope or a sole collider there.
    pub fn push_own(&mut self) {
        let row = self.own.slot.len();
        self.own.set_len(row + 1);
        self.own.clear(row);
    }

    /// A handle for a new collider, to be given a key by one of the next two.
    pub fn new_handle(&mut self, body_slot: u32, bodies: &Bodies<'_>, record: &Record, pose: Pose<f32>) -> ColliderId {
        let body = f32::from_bits(bodies.slots.handle(body_slot).generation);
        ColliderId(self.slots.insert(0, &[record.fixture.core_row(), pose.position.to_row(body)]))
    }

    /// For a body that has no colliders.
    pub fn put_sole(&mut self, (row, body): (usize, u32), collider: ColliderId, record: &Record) -> Key {
        self.own.write(row, record);
        self.bind(Key::sole(body), row, collider)
    }

    /// For a body that has no sole collider. The caller has checked that there is room.
    pub fn attach(&mut self, (row, body): (usize, u32), collider: ColliderId, record: &Record, pose: Pose<f32>) -> Key {
        let index = self.free_mounts.pop(|index| self.attachments[index].next).unwrap_or(self.attachments.len() as u32);
        if self.assembly_index(row).is_none() {
            let free = self.free_assemblies.pop(|index| self.assemblies[index].first);
            self.own.slot[row] = free.unwrap_or(self.assemblies.len() as u32);
            let empty = Assembly { moments: Moments::zeroed(), bounds: Aabb::EMPTY, first: index, last: NONE };
            self.assemblies.put(self.own.slot[row], empty);
        }
        let previous = core::mem::replace(&mut self.assemblies[self.own.slot[row] as usize].last, index);
        self.attachments.get_mut(previous as usize).into_iter().for_each(|attachment| attachment.next = index);
        self.attachments.put(
            index,
            Attachment { body, previous, next: NONE, position: pose.origin(), rotation: pose.rotation.to_row() },
        );
        self.attached.set_len(self.attachments.len());
        self.attached.clear(index as usize);
        self.attached.write(index as usize, record);
        self.bind(Key::of_attached(index), row, collider)
    }

    pub fn move_attached(&mut self, index: usize, pose: Pose<f32>) {
        (self.attachments[index].position, self.attachments[index].rotation) = (pose.origin(), pose.rotation.to_row());
    }

    fn bind(&mut self, key: Key, row: usize, collider: ColliderId) -> Key {
        self.slots.retarget(collider.0.slot, key.0 as usize);
        let (rows, index) = self.place_mut(key, row);
        rows.slot[index] = collider.0.slot;
        key
    }

    /// Takes a collider off the body in `row`. Its handle is left for the caller to free, or to give another key.
    pub fn take(&mut self, key: Key, row: usize) {
        let Some(index) = key.attached() else {
            self.own.fixture[row].shape = super::shapes::PackedShape::EMPTY;
            return self.own.clear(row);
        };
        let (Attachment { previous, next, .. }, place) = (self.attachments[index], self.own.slot[row]);
        let assembly = &mut self.assemblies[place as usize];
        *self.attachments.get_mut(previous as usize).map_or(&mut assembly.first, |attachment| &mut attachment.next) =
            next;
        *self.attachments.get_mut(next as usize).map_or(&mut assembly.last, |attachment| &mut attachment.previous) =
            previous;
        self.attachments[index].next = self.free_mounts.push(index as u32);
        if assembly.first == NONE {
            (assembly.first, self.own.slot[row]) = (self.free_assemblies.push(place), NONE);
        }
    }
}
