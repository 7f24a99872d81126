//! What a contact must know of bodies that have locked axes or a gravity of their own, or are conveyors.

use glam::Vec3;

use crate::lanes::{BLOCK_LANES, Lanes, Vec3s};
use crate::physics::bodies::{Extra, Extras};
use crate::physics::contacts::Link;
use crate::physics::solver::body_view::BodyView;

/// A contact takes a locked axis to have this share of the body's freedom. With none, a contact that is almost along
/// that axis would fling the body down the others.
const LOCKED_SHARE: f32 = 0.01;

/// For one contact in each lane, in the world's frame.
pub struct ContactExtras<L> {
    pub movements: [Vec3s<L>; 2],
    pub gravity_gains: [L; 2],
    /// The velocity of B's surface, less that of A's.
    pub drift: Vec3s<L>,
}

impl<L: Lanes> ContactExtras<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn gather(view: &BodyView<'_>, links: &[Link], contacts: &[u32]) -> Self {
        let mut all = Self { movements: [Vec3s::zero(); 2], gravity_gains: [L::zero(); 2], drift: Vec3s::zero() };
        for side in 0..2 {
            let (mut rows, mut extras) = ([0; BLOCK_LANES], [&Extra::PLAIN; BLOCK_LANES]);
            for (lane, &contact) in contacts.iter().enumerate() {
                if let Some(link) = links.get(contact as usize) {
                    rows[lane] = view.space.row([link.a, link.b][side]);
                    extras[lane] = view.extra(rows[lane]);
                }
            }
            let (rotation, extra) = (view.bodies.poses::<L>(&rows).rotation, Extras::<L>::gather(|lane| extras[lane]));
            (all.movements[side], all.gravity_gains[side]) = (extra.movement, extra.gravity_gain);
            all.drift = rotation.rotate(extra.surface_velocity) - all.drift;
        }
        all
    }

    /// Of the two bodies together, along each axis.
    #[inline(always)]
    pub fn exact_inverse_mass(&self, a: L, b: L) -> Vec3s<L> {
        self.movements[0] * a + self.movements[1] * b
    }

    /// The same, as the effective masses have it.
    #[inline(always)]
    pub fn inverse_mass(&self, a: L, b: L) -> Vec3s<L> {
        let free = self.exact_inverse_mass(a, b);
        free + (Vec3s::splat(Vec3::ONE) * (a + b) - free) * L::splat(LOCKED_SHARE)
    }
}
