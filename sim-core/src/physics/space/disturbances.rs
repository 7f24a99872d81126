//! Where something was put or taken away between ticks. Wheels and cloth have no collider to be woken by, so they look here.

use bytemuck::{Pod, Zeroable};

use super::Space;
use crate::invariant::{Checked, is_within, require};
use crate::physics::colliders::{ColliderView, Key, flags};
use crate::physics::geometry::Aabb;

/// Any more are merged, which only wakes more than it must.
const MOST_REGIONS: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Disturbances {
    regions: [Aabb; MOST_REGIONS],
    count: u32,
}

impl Disturbances {
    pub fn add(&mut self, region: Aabb) {
        let growth = |it: &Aabb| it.union(region).half().element_sum() - it.half().element_sum();
        if let Some(free) = self.regions.get_mut(self.count as usize) {
            (*free, self.count) = (region, self.count + 1);
        } else if let Some(nearest) = self.regions.iter_mut().min_by(|a, b| growth(a).total_cmp(&growth(b))) {
            *nearest = nearest.union(region);
        }
    }

    /// Those so far, leaving none.
    pub fn take(&mut self) -> Self {
        core::mem::replace(self, Self::zeroed())
    }

    pub fn regions(&self) -> impl Iterator<Item = Aabb> {
        self.regions[..self.count as usize].iter().copied()
    }

    pub fn check(&self) -> Checked {
        require(
            self.count as usize <= MOST_REGIONS && is_within(self.regions, f32::MAX),
            "a disturbance is out of range",
        )
    }

    pub fn reach(&self, region: Aabb) -> bool {
        self.regions().any(|it| it.overlaps(&region))
    }
}

impl Space<'_> {
    /// Whether a solid collider that moves, and that is `wanted`, is within `region`.
    pub fn is_stirred(&self, region: Aabb, wanted: &dyn Fn(ColliderView<'_>) -> bool) -> bool {
        let (bodies, mut is_stirred) = (&self.bodies, false);
        if bodies.awake() > 0 {
            self.shapes.leaves_in(self.movers.tree(), region, &mut |leaf| {
                let other = self.collider(Key(self.movers.item(leaf)));
                let is_moving = bodies.still_seconds.get(other.row)[0] == 0.0;
                is_stirred = is_stirred || is_moving && !other.is(flags::SENSOR) && wanted(other);
            });
        }
        is_stirred
    }
}
