//! Picks out the pairs that may hit in the coming tick, and so must be swept.

use crate::lanes::{Lanes, Vec3s};
use crate::physics::constants::{
    HEAP_CONTACTS, JOSTLING_SHARE, REUSE_METRES, SOLVER_LEAD_TICKS, SPECULATIVE_METRES, SWEEP_METRES,
};

/// One body of a pair in each lane.
#[derive(Clone, Copy)]
pub struct Mover<L> {
    pub shift: Vec3s<L>,
    pub turn_metres: L,
    contacts: L,
    thickness: L,
    restitution: L,
}

impl<L: Lanes> Mover<L> {
    /// From the rows of its forecast, and its collider's surface row.
    #[inline(always)]
    pub fn new([motion, [.., contacts]]: [[L; 4]; 2], [thickness, _, _, restitution]: [L; 4]) -> Self {
        let (shift, turn_metres) = Vec3s::from_row(motion);
        Self { shift, turn_metres, contacts, thickness, restitution }
    }

    /// How far it may go into another with no sweep, which the solver can still undo.
    #[inline(always)]
    fn leeway(&self) -> L {
        let if_dynamic = (self.thickness * JOSTLING_SHARE).max(L::splat(SPECULATIVE_METRES));
        L::select(self.contacts.ge(L::zero()), if_dynamic, L::splat(SWEEP_METRES))
    }
}

/// The most that any of their points move against each other.
#[inline(always)]
pub fn travel<L: Lanes>([a, b]: &[Mover<L>; 2]) -> L {
    (a.shift - b.shift).length() + a.turn_metres + b.turn_metres
}

/// For a pair that is `gap` apart, and whose surfaces may close by `closing`.
///
/// In a heap, or for a body that only rocks, an impact that does not bounce and cannot go deep is not worth a sweep.
#[inline(always)]
pub fn may_hit<L: Lanes>(movers @ [a, b]: &[Mover<L>; 2], closing: L, gap: L) -> L::Mask {
    let (travel, fewer, more) = (travel(movers), a.contacts.min(b.contacts), a.contacts.max(b.contacts));
    let is_crowded = more.ge(L::splat(HEAP_CONTACTS as f32))
        | fewer.ge(L::splat(2.0))
        | (more.ge(L::splat(1.0)) & travel.lt(L::splat(REUSE_METRES)));
    let is_shallow = travel.lt(a.leeway().min(b.leeway())) & a.restitution.max(b.restitution).le(L::zero());
    travel.gt(L::zero()) & (closing * SOLVER_LEAD_TICKS).gt(gap) & !(is_crowded & is_shallow)
}
