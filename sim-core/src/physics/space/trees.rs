//! Keeps the trees true as colliders come, go and move, so that a query needs no tick before it.

use glam::Vec3;

use super::Space;
use crate::lanes::Lanes;
use crate::physics::bodies::BodyKind;
use crate::physics::colliders::{ColliderView, Key, flags};
use crate::physics::constants::{BOUNDS_LEAD_METRES, BOUNDS_LEAD_TICKS, BOUNDS_MARGIN_METRES, SPECULATIVE_METRES};
use crate::physics::geometry::{Aabb, Beam, Branches};
use crate::physics::shapes::PackedShape;
use crate::position::Origin;

/// Two colliders within the speculative distance of each other always have overlapping bounds.
pub const LEAST_MARGIN_METRES: f32 = SPECULATIVE_METRES / 2.0;

/// Bounds with room to move, and more room ahead of a shape that last moved by `shift`.
#[inline]
pub fn loosen(tight: Aabb, shape: &PackedShape, shift: Vec3) -> Aabb {
    let room = Lanes::min(BOUNDS_MARGIN_METRES, 0.25 * (shape.half.element_sum() + shape.radius));
    let lead = (shift * BOUNDS_LEAD_TICKS).max(Vec3::splat(-BOUNDS_LEAD_METRES)).min(Vec3::splat(BOUNDS_LEAD_METRES));
    let here = tight.grown(LEAST_MARGIN_METRES + room);
    here.union(Aabb { min: here.min + lead, max: here.max + lead })
}

impl Space<'_> {
    #[inline]
    pub fn tight_bounds(&self, collider: ColliderView<'_>, origin: Origin) -> Aabb {
        self.shapes.bounds(collider.shape(), collider.pose(origin))
    }

    /// Those that a collider starts with. A static one keeps them.
    pub fn first_bounds(&self, collider: ColliderView<'_>) -> Aabb {
        let (origin, is_static) = (collider.origin(), self.bodies.kind(collider.row) == BodyKind::Static);
        let tight = self.tight_bounds(collider, origin);
        let bounds =
            if is_static { tight.grown(LEAST_MARGIN_METRES) } else { loosen(tight, collider.shape(), Vec3::ZERO) };
        bounds.in_world(origin)
    }

    /// Puts a collider of a static or an awake body into its tree, with new bounds, and returns those.
    pub fn insert_leaf(&mut self, key: Key) -> Aabb {
        let (row, bounds) = (self.row(key), self.first_bounds(self.collider(key)));
        let is_static = self.bodies.kind(row) == BodyKind::Static;
        let (rows, index) = self.colliders.place_mut(key, row);
        (rows.bounds[index], rows.searched[index]) = (bounds, bounds);
        if is_static {
            rows.leaf[index] = self.statics.insert(bounds, key.0);
        } else {
            rows.leaf[index] = self.movers.insert(bounds, key.0);
            rows.search_afresh(index);
        }
        bounds
    }

    /// The reverse.
    pub fn remove_leaf(&mut self, key: Key) {
        let row = self.row(key);
        let (rows, index) = self.colliders.place_mut(key, row);
        rows.flags[index] &= !flags::MOVED;
        match self.bodies.kind(row) {
            BodyKind::Static => self.statics.remove(rows.leaf[index]),
            _ => self.movers.remove(rows.leaf[index]),
        }
    }

    /// Moves an awake body and its colliders among the sleeping ones. Returns where its row is now.
    pub fn move_to_sleepers(&mut self, row: usize) -> usize {
        self.for_each_key(row, |space, key| {
            let (rows, index) = space.colliders.place_mut(key, row);
            space.movers.remove(rows.leaf[index]);
            rows.leaf[index] = space.sleepers.insert(rows.bounds[index], key.0);
        });
        self.demote_row(row)
    }

    /// The reverse.
    pub fn move_to_movers(&mut self, row: usize) -> usize {
        self.for_each_key(row, |space, key| {
            let (rows, index) = space.colliders.place_mut(key, row);
            space.sleepers.remove(rows.leaf[index]);
            rows.leaf[index] = space.movers.insert(rows.bounds[index], key.0);
            rows.search_afresh(index);
        });
        self.promote_row(row)
    }

    /// Has each collider of an awake body look for pairs.
    pub fn search_afresh(&mut self, row: usize) {
        self.for_each_key(row, |space, key| {
            let (rows, index) = space.colliders.place_mut(key, row);
            rows.search_afresh(index);
        });
    }

    /// The same for the awake colliders in `region`, since one has come to rest there unseen by them.
    pub fn search_afresh_within(&mut self, region: Aabb) {
        let Self { movers, bodies, colliders, shapes, .. } = self;
        shapes.leaves_in(movers.tree(), region, &mut |leaf| {
            let key = Key(movers.item(leaf));
            let (rows, index) = colliders.place_mut(key, bodies.row(colliders.body_slot(key)));
            rows.search_afresh(index);
        });
    }

    /// Gives an awake collider new bounds if it has left its own. Returns them, for the caller to put in the tree.
    pub fn refresh_bounds(&mut self, key: Key) -> Option<Aabb> {
        let collider = self.collider(key);
        let (row, origin) = (collider.row, collider.origin());
        let tight = self.tight_bounds(collider, origin);
        if collider.bounds().seen_from(origin).contains(&tight.grown(LEAST_MARGIN_METRES)) {
            return None;
        }
        let bounds = loosen(tight, collider.shape(), self.bodies.travel[row].shift).in_world(origin);
        let (rows, index) = self.colliders.place_mut(key, row);
        (rows.bounds[index], rows.flags[index]) = (bounds, rows.flags[index] | flags::MOVED);
        Some(bounds)
    }

    /// Moves an awake body after the solver has, and keeps its bounds, its tree and its pairs' slack true.
    pub fn shift_row(&mut self, row: usize, position: Vec3, origin: Origin) {
        let before = self.bodies.pose(row, origin).origin();
        self.bodies.set_place(row, origin.position(position));
        self.bodies.travel[row].shift += position - before;
        self.for_each_key(row, |space, key| {
            if let Some(bounds) = space.refresh_bounds(key) {
                space.movers.update(space.collider(key).leaf(), bounds);
            }
        });
    }

    #[inline]
    pub fn statics_within(&self, region: Aabb) -> impl Iterator<Item = ColliderView<'_>> {
        self.statics.overlapping(region).map(|key| self.collider(Key(key)))
    }

    #[inline]
    pub fn sleepers_within(&self, region: Aabb) -> impl Iterator<Item = ColliderView<'_>> {
        self.sleepers.overlapping(region).map(|key| self.collider(Key(key)))
    }

    /// Calls `visit` with the colliders that are not static and whose bounds overlap `region`.
    pub fn moving_within(&self, region: Aabb, visit: &mut dyn FnMut(ColliderView<'_>)) {
        self.shapes
            .leaves_in(self.movers.tree(), region, &mut |leaf| visit(self.collider(Key(self.movers.item(leaf)))));
        self.sleepers_within(region).for_each(visit);
    }

    /// The same for a caller that is itself wide, until `visit` returns false. It is quicker where there are many.
    #[inline(always)]
    pub fn moving_within_while<L: Lanes>(&self, region: Aabb, mut visit: impl FnMut(ColliderView<'_>) -> bool) -> bool {
        let tree = self.movers.tree();
        let mut overlaps = tree.overlapping::<L>(region);
        while let Some(leaf) = overlaps.next::<L>() {
            if !visit(self.collider(Key(self.movers.item(leaf)))) {
                return false;
            }
        }
        self.sleepers_within(region).all(visit)
    }

    /// The same for colliders of every kind.
    pub fn all_within(&self, region: Aabb, visit: &mut dyn FnMut(ColliderView<'_>)) {
        self.statics_within(region).for_each(&mut *visit);
        self.moving_within(region, visit);
    }

    /// As [`all_along`](Self::all_along), for the static colliders.
    pub fn statics_along(&self, beam: &Beam, reach: &mut f32, visit: &mut dyn FnMut(ColliderView<'_>, &mut f32)) {
        if self.statics.levels() > 0 {
            let visit = &mut |leaf, reach: &mut f32| visit(self.collider(Key(self.statics.item(leaf))), reach);
            self.shapes.leaves_along(&self.statics, beam, reach, visit);
        }
    }

    /// Calls `visit` with the colliders whose bounds `beam` meets within `reach`. It may shorten the reach.
    pub fn all_along(&self, beam: &Beam, reach: &mut f32, visit: &mut dyn FnMut(ColliderView<'_>, &mut f32)) {
        for tree in [&self.statics, &self.sleepers].into_iter().filter(|tree| tree.levels() > 0) {
            self.shapes
                .leaves_along(tree, beam, reach, &mut |leaf, reach| visit(self.collider(Key(tree.item(leaf))), reach));
        }
        let visit = &mut |leaf, reach: &mut f32| visit(self.collider(Key(self.movers.item(leaf))), reach);
        self.shapes.leaves_along(&self.movers.tree(), beam, reach, visit);
    }
}
