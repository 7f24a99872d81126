//! Which colliders meet: layers and masks, and pairs of bodies that are set apart.

use super::Space;
use super::adjacency::{Adjacency, Room};
use crate::Capacities;
use crate::memory::state::{Single, state};
use crate::physics::bodies::traits;
use crate::physics::colliders::{ColliderView, flags};

state! {
    pub struct Exclusions<'r>(capacities: &Capacities) {
        /// By the game.
        pub ignored: Adjacency<'r> = Room { bodies: capacities.bodies, edges: capacities.ignored_pairs },
        /// An edge for each joint whose bodies do not collide.
        pub jointed: Adjacency<'r> = Room { bodies: capacities.bodies, edges: capacities.joints },
        /// With those whose bodies do.
        pub joints: Single<'r, u32> = (),
    }
}

impl Exclusions<'_> {
    pub fn contains(&self, slots: [u32; 2]) -> bool {
        self.jointed.between(slots).next().is_some() || self.ignored.between(slots).next().is_some()
    }
}

impl Space<'_> {
    /// Whether layers, masks and exclusions let two colliders meet.
    #[inline(always)]
    pub fn may_meet(&self, a: ColliderView<'_>, b: ColliderView<'_>) -> bool {
        let bodies = &self.bodies;
        let both_linked = bodies.class[a.row].traits & bodies.class[b.row].traits & traits::LINKED != 0;
        a.row != b.row
            && a.filter().meets(b.filter())
            && !(both_linked && self.exclusions.contains([bodies.slot[a.row], bodies.slot[b.row]]))
    }

    /// Whether two colliders stop each other.
    #[inline(always)]
    pub fn may_collide(&self, a: ColliderView<'_>, b: ColliderView<'_>) -> bool {
        !(a.is(flags::SENSOR) | b.is(flags::SENSOR)) && self.may_meet(a, b)
    }
}
