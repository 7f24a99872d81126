//! One collider, wherever it is kept.

use super::{Assembly, Attachment, ColliderId, ColliderRows, Colliders, Filter, Fixture, Key, Properties, Record};
use crate::physics::bodies::Bodies;
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::shapes::PackedShape;
use crate::position::Origin;

#[derive(Clone, Copy)]
pub struct ColliderView<'a> {
    pub key: Key,
    /// Of its body.
    pub row: usize,
    bodies: &'a Bodies<'a>,
    colliders: &'a Colliders<'a>,
}

impl<'r> Colliders<'r> {
    #[inline(always)]
    pub fn view<'a>(&'a self, key: Key, bodies: &'a Bodies<'a>) -> ColliderView<'a> {
        ColliderView { key, row: bodies.row(self.body_slot(key)), bodies, colliders: self }
    }

    /// The colliders of the body in a row, oldest first.
    pub fn of_body<'a>(&'a self, row: usize, bodies: &'a Bodies<'a>) -> impl Iterator<Item = ColliderView<'a>> {
        let keys = core::iter::successors(self.first_key(row, bodies), |&key| self.next_key(key));
        keys.map(move |key| ColliderView { key, row, bodies, colliders: self })
    }

    /// What a body's own row holds: its sole collider, or else its envelope.
    #[inline(always)]
    pub fn own_view<'a>(&'a self, row: usize, bodies: &'a Bodies<'a>) -> ColliderView<'a> {
        ColliderView { key: Key::sole(bodies.slot[row]), row, bodies, colliders: self }
    }

    pub fn assembly(&self, row: usize) -> Option<&Assembly> {
        self.assembly_index(row).map(|index| &self.assemblies[index])
    }
}

impl<'a> ColliderView<'a> {
    #[inline(always)]
    fn place(self) -> (&'a ColliderRows<'a>, usize) {
        self.key.attached().map_or((&self.colliders.own, self.row), |index| (&self.colliders.attached, index))
    }

    #[inline(always)]
    pub fn fixture(self) -> &'a Fixture {
        let (rows, index) = self.place();
        &rows.fixture[index]
    }

    #[inline(always)]
    pub fn shape(self) -> &'a PackedShape {
        &self.fixture().shape
    }

    #[inline(always)]
    pub fn filter(self) -> Filter {
        let (rows, index) = self.place();
        rows.filter[index]
    }

    pub fn properties(self) -> Properties {
        let (rows, index) = self.place();
        rows.properties[index]
    }

    /// Whether it has any of these [`flags`](super::flags).
    #[inline(always)]
    pub fn is(self, flags: u8) -> bool {
        let (rows, index) = self.place();
        rows.flags[index] & flags != 0
    }

    #[inline(always)]
    pub fn bounds(self) -> &'a Aabb {
        let (rows, index) = self.place();
        &rows.bounds[index]
    }

    #[inline(always)]
    pub fn leaf(self) -> u32 {
        let (rows, index) = self.place();
        rows.leaf[index]
    }

    pub fn id(self) -> ColliderId {
        let (rows, index) = self.place();
        ColliderId(self.colliders.slots.handle(rows.slot[index]))
    }

    pub fn record(self) -> Record {
        let (fixture, filter, properties) = (*self.fixture(), self.filter(), self.properties());
        Record { fixture, filter, properties, is_sensor: self.is(super::flags::SENSOR) }
    }

    /// In its body's frame.
    pub fn local_pose(self) -> Pose<f32> {
        self.attachment().map_or(Pose::IDENTITY, Attachment::pose)
    }

    /// In the world, measured from `origin`.
    #[inline(always)]
    pub fn pose(self, origin: Origin) -> Pose<f32> {
        self.pose_with(self.bodies.pose(self.row, origin))
    }

    /// Its pose with its body at the origin, to turn directions.
    pub fn axes(self) -> Pose<f32> {
        self.pose_with(self.bodies.axes(self.row))
    }

    /// What to measure from, around it.
    #[inline(always)]
    pub fn origin(self) -> Origin {
        self.bodies.origin(self.row)
    }

    /// The same for a pair, in either order.
    #[inline(always)]
    pub fn origin_with(self, other: Self) -> Origin {
        self.bodies.origin_of_pair([self.row, other.row])
    }

    /// With its body at `body`.
    #[inline(always)]
    pub fn pose_with(self, body: Pose<f32>) -> Pose<f32> {
        self.attachment().map_or(body, |attachment| body.then(attachment.pose()))
    }

    #[inline(always)]
    pub fn is_dynamic(self) -> bool {
        self.bodies.is_dynamic(self.row)
    }

    #[inline(always)]
    fn attachment(self) -> Option<&'a Attachment> {
        self.key.attached().map(|index| &self.colliders.attachments[index])
    }
}
