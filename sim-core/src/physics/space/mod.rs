//! The space: the bodies, their colliders, and the trees that find them. It is all that a query needs.

mod adjacency;
mod disturbances;
mod filter;
mod forecast;
mod invariants;
mod mass;
mod trees;

pub(super) use self::adjacency::{Adjacency, Room};
pub(super) use self::disturbances::Disturbances;
pub(super) use self::filter::Exclusions;
pub(super) use self::forecast::{Forecast, Forecasts};
pub(super) use self::trees::{LEAST_MARGIN_METRES, loosen};
use super::bodies::Bodies;
use super::colliders::{self, ColliderId, ColliderView, Colliders, Key, KeyRows};
use super::geometry::{DynamicTree, RefitTree};
use super::shapes::Shapes;
use crate::memory::library::Uses;
use crate::memory::state::{Single, Table, state};
use crate::{Capacities, Error};

state! {
    pub(super) struct Space<'r>(capacities: &Capacities) {
        pub bodies: Bodies<'r> = capacities,
        pub colliders: Colliders<'r> = capacities,
        /// Each collider's key is in one of these three.
        pub statics: DynamicTree<'r> = colliders::most(capacities),
        pub sleepers: DynamicTree<'r> = colliders::most_moving(capacities),
        pub movers: RefitTree<'r> = colliders::most_moving(capacities),
        pub exclusions: Exclusions<'r> = capacities,
        pub shape_uses: Uses<'r> = capacities.shapes,
        pub disturbances: Single<'r, Disturbances> = (),
    }
    outside {
        pub shapes: Shapes<'r> = capacities,
    }
}

impl Space<'_> {
    #[inline(always)]
    pub fn collider(&self, key: Key) -> ColliderView<'_> {
        self.colliders.view(key, &self.bodies)
    }

    pub fn find_collider(&self, collider: ColliderId) -> Result<ColliderView<'_>, Error> {
        self.colliders.find(collider).map(|key| self.collider(key))
    }

    pub fn colliders_of(&self, row: usize) -> impl Iterator<Item = ColliderView<'_>> {
        self.colliders.of_body(row, &self.bodies)
    }

    /// A body's sole collider, or else its envelope.
    #[inline(always)]
    pub fn own(&self, row: usize) -> ColliderView<'_> {
        self.colliders.own_view(row, &self.bodies)
    }

    /// The row of a collider's body.
    #[inline(always)]
    pub fn row(&self, key: Key) -> usize {
        self.bodies.row(self.colliders.body_slot(key))
    }

    /// The same for many.
    #[inline(always)]
    pub fn rows(&self) -> KeyRows<'_> {
        self.colliders.rows(&self.bodies)
    }

    /// Calls `change` with the key of each of a body's colliders. It may take that one off.
    #[inline]
    pub fn for_each_key(&mut self, row: usize, mut change: impl FnMut(&mut Self, Key)) {
        let mut next = self.colliders.first_key(row, &self.bodies);
        while let Some(key) = next {
            next = self.colliders.next_key(key);
            change(self, key);
        }
    }

    /// The awake rows that have attached colliders.
    pub fn awake_assemblies(&self) -> impl Iterator<Item = usize> {
        let rows = if self.colliders.attached_count() == 0 { 0 } else { self.bodies.awake() };
        (0..rows).filter(|&row| self.colliders.assembly(row).is_some())
    }

    /// Moves a row that is not awake among the awake ones, and returns where it is now.
    pub fn promote_row(&mut self, row: usize) -> usize {
        *self.bodies.awake += 1;
        self.swap_rows(row, self.bodies.awake() - 1)
    }

    /// Moves an awake row among the others, and returns where it is now.
    pub fn demote_row(&mut self, row: usize) -> usize {
        *self.bodies.awake -= 1;
        self.swap_rows(row, self.bodies.awake())
    }

    pub fn swap_rows(&mut self, from: usize, to: usize) -> usize {
        if from != to {
            self.bodies.swap_rows(from, to);
            self.colliders.own.swap_rows(from, to);
            for row in [from, to] {
                self.bodies.slots.retarget(self.bodies.slot[row], row);
            }
        }
        to
    }
}

/// Is told of two colliders, an impulse on the second, and the part of that which is along the normal.
pub type ImpulseMeter<'a> = &'a mut dyn FnMut(&Space<'_>, [Key; 2], glam::Vec3, f32);
