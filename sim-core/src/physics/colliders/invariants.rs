//! What must hold of the colliders, apart from the trees.

use super::{ColliderView, Colliders, Key, flags};
use crate::invariant::{Checked, is_between, is_unit, is_within, require, rises};
use crate::lanes::Lanes;
use crate::memory::claims::Claims;
use crate::memory::state::Table;
use crate::memory::{Arena, NONE};
use crate::physics::bodies::Bodies;
use crate::physics::shapes::{ShapeKind, Shapes};

/// Of an attached collider, from its body.
const FURTHEST_METRES: f32 = 1e5;

impl Colliders<'_> {
    /// With those that are free.
    pub fn pool_len(&self) -> usize {
        self.attachments.len()
    }

    /// Whether there is a row of each stream for each body, and for each place in the pool.
    pub fn has_rows_for(&self, bodies: &Bodies<'_>) -> bool {
        bodies.has_len(bodies.len()) && self.own.has_len(bodies.len()) && self.attached.has_len(self.pool_len())
    }

    /// For a key that may be anything, once it [has its rows](Self::has_rows_for). It may be of an envelope, or a free place.
    pub fn try_view<'a>(&'a self, key: Key, bodies: &'a Bodies<'a>) -> Option<ColliderView<'a>> {
        let slot = key.attached().map_or(Some(key.0), |index| self.attachments.get(index).map(|it| it.body))?;
        bodies.try_row(slot).map(|_| self.view(key, bodies))
    }

    /// The same, if its handle leads to it.
    pub fn living<'a>(&'a self, key: Key, bodies: &'a Bodies<'a>) -> Option<ColliderView<'a>> {
        self.try_view(key, bodies).filter(|it| {
            let slot = key.attached().map_or(self.own.slot[it.row], |index| self.attached.slot[index]);
            it.shape().kind() != ShapeKind::Empty && self.slots.try_row(slot) == Some(key.0 as usize)
        })
    }

    /// For bodies that have been checked.
    pub fn check(&self, bodies: &Bodies<'_>, shapes: &Shapes<'_>, scratch: &Arena<'_>) -> Checked {
        require(self.has_rows_for(bodies), "the colliders' streams differ in length")?;
        scratch.scoped(|scratch| self.check_lists(bodies, scratch))?;
        let (mut count, mut sensors) = (0, 0);
        for row in 0..bodies.len() {
            let own = self.own_view(row, bodies);
            own.record().check()?;
            if !self.has_sole(row) {
                let (shape, has_moved) = (own.shape(), own.is(flags::MOVED));
                // Triangles have no thickness to count, and only a body that is not dynamic has them.
                let thickness = if own.is_dynamic() { shape.thickness } else { Lanes::min(shape.thickness, 1.0) };
                let is_sized = is_between(shape.core_row(), 0.0, 1e7) && is_between(thickness, f32::MIN_POSITIVE, 1e7);
                require(
                    is_sized && is_within(shape.thickness, f32::MAX) && !has_moved,
                    "a body's envelope is out of range",
                )?;
            }
            for it in self.of_body(row, bodies) {
                require(self.living(it.key, bodies).is_some(), "a collider's handle is astray")?;
                check_collider(it, bodies, shapes)?;
                let searched =
                    it.key.attached().map_or(&self.own.searched[row], |index| &self.attached.searched[index]);
                require(
                    it.bounds().is_sound() && searched.is_sound_or_empty(),
                    "a collider's bounds are out of range",
                )?;
                (count, sensors) = (count + 1, sensors + usize::from(it.is(flags::SENSOR)));
            }
        }
        // Each collider has its own, so any more than those would be counted.
        self.slots.check(count, |slot, _| Some(slot))?;
        let is_sensor = |&key: &Key| self.living(key, bodies).is_some_and(|it| it.is(flags::SENSOR));
        let is_listed = rises(self.sensors.iter()) && self.sensors.iter().all(is_sensor);
        require(is_listed && sensors == self.sensors.len(), "the sensors are mislisted")
    }

    /// That each place in the pool is free, or in the list of its body.
    fn check_lists(&self, bodies: &Bodies<'_>, scratch: &Arena<'_>) -> Checked {
        const BROKEN: &str = "a body's list of colliders is broken";
        let [mut places, mut assemblies] =
            [self.pool_len(), self.assemblies.len()].map(|len| Claims::new(len, scratch));
        require(self.free_mounts.claim(&mut places, |index| self.attachments[index].next), BROKEN)?;
        require(self.free_assemblies.claim(&mut assemblies, |index| self.assemblies[index].first), BROKEN)?;
        for (row, index) in (0..bodies.len()).filter_map(|row| Some((row, self.assembly_index(row)?))) {
            require(assemblies.claim(index as u32), BROKEN)?;
            let (assembly, mut previous) = (&self.assemblies[index], NONE);
            let mut next = assembly.first;
            while next != NONE {
                require(places.claim(next), BROKEN)?;
                let it = &self.attachments[next as usize];
                require((it.body, it.previous) == (bodies.slot[row], previous), BROKEN)?;
                require(
                    is_within(it.position, FURTHEST_METRES) && is_unit(it.rotation),
                    "a collider's pose is out of range",
                )?;
                (previous, next) = (next, it.next);
            }
            require(previous != NONE && assembly.last == previous, BROKEN)?;
        }
        require(places.is_complete() && assemblies.is_complete(), BROKEN)
    }
}

fn check_collider(it: ColliderView<'_>, bodies: &Bodies<'_>, shapes: &Shapes<'_>) -> Checked {
    it.record().check()?;
    require(shapes.could_pack(it.shape()), "a collider's shape is malformed")?;
    require(!(it.is_dynamic() && it.shape().kind().is_surface()), "a mesh is dynamic")?;
    require(it.is(flags::RESISTS) == (it.record().flags() & flags::RESISTS != 0), "a collider is mislabelled")?;
    require(it.row < bodies.awake() || !it.is(flags::MOVED), "a collider at rest looks for pairs")
}
