//! What must hold between the bodies, their colliders and the trees.

use super::Space;
use crate::invariant::{Checked, HUGE, is_between, require};
use crate::memory::Arena;
use crate::physics::bodies::{BodyKind, SHRUNK};
use crate::physics::colliders::{ColliderView, Key, Moments};
use crate::physics::geometry::Aabb;

impl Space<'_> {
    /// For a key that may be anything, in streams of the right lengths.
    pub fn living(&self, key: Key) -> Option<ColliderView<'_>> {
        self.colliders.living(key, &self.bodies)
    }

    pub fn check(&self, scratch: &Arena<'_>) -> Checked {
        let (bodies, rows) = (&self.bodies, 0..self.bodies.len());
        bodies.check()?;
        self.colliders.check(bodies, &self.shapes, scratch)?;
        let colliders = || rows.clone().flat_map(|row| self.colliders_of(row));
        let stored = colliders().map(|it| it.shape()).filter(|it| it.kind().is_stored());
        self.shape_uses.check(stored.map(|it| it.slot()), &self.shapes.heap, scratch)?;
        for it in colliders() {
            let tight = self.tight_bounds(it, it.origin()).in_world(it.origin());
            require(it.bounds().contains(&tight), "a collider is outside its bounds")?;
        }
        rows.clone().try_for_each(|row| self.check_mass(row))?;
        self.check_trees(scratch)?;
        self.exclusions.ignored.check(bodies)?;
        self.exclusions.jointed.check(bodies)?;
        self.disturbances.check()
    }

    fn check_mass(&self, row: usize) -> Checked {
        let bodies = &self.bodies;
        if let Some(assembly) = self.colliders.assembly(row) {
            let mut exact: Moments = bytemuck::Zeroable::zeroed();
            self.colliders_of(row)
                .filter_map(|it| self.part(it.key))
                .for_each(|(_, part, density)| exact.add(part, density));
            // Sums that have had a part taken from them are rough, and are made again before they are used.
            let is_summed =
                assembly.moments.are_near(&exact) || bodies.flags[row] & SHRUNK != 0 && row < bodies.awake();
            require(is_summed && assembly.bounds.is_sound_or_empty(), "a body's mass is not that of its colliders")?;
        }
        let mut extra = *bodies.extra(row);
        let (inverse_mass, inverse_inertia) = self.inverse_masses(row, &mut extra);
        let is_weighed = extra == *bodies.extra(row)
            && [inverse_mass] == bodies.inverse_mass.get(row)
            && inverse_inertia.to_array() == bodies.inverse_inertia.get(row);
        require(
            is_weighed && is_between(inverse_inertia, 0.0, HUGE * HUGE * HUGE),
            "a body's mass is not that of its colliders",
        )
    }

    /// That each collider is in the tree for its body, with its bounds.
    fn check_trees(&self, scratch: &Arena<'_>) -> Checked {
        let bounds_in = |wanted: (bool, bool)| {
            move |item: u32, leaf: u32| -> Option<Aabb> {
                let it = self.living(Key(item)).filter(|it| it.leaf() == leaf)?;
                let found = (self.bodies.kind(it.row) == BodyKind::Static, it.row < self.bodies.awake());
                (found == wanted).then(|| *it.bounds())
            }
        };
        let leaves = scratch.scoped(|scratch| self.statics.check(&bounds_in((true, false)), scratch))?
            + scratch.scoped(|scratch| self.sleepers.check(&bounds_in((false, false)), scratch))?
            + scratch.scoped(|scratch| self.movers.check(&bounds_in((false, true)), scratch))?;
        require(leaves == self.colliders.slots.in_use(), "a collider is in no tree")
    }
}
