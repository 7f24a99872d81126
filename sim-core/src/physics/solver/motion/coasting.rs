//! Bodies that nothing constrains or twists. They skip the sub-steps, and go from their old state to their new in one pass.

use super::BODIES_PER_CHUNK;
use super::caps::{capped, spin_cap};
use super::twist::Twists;
use crate::lanes::{BLOCK_LANES, Lanes, Vec3s};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;
use crate::physics::bodies::Extras;
use crate::physics::constants::{MAX_METRES_PER_SECOND, SUB_STEPS};
use crate::physics::solver::body_view::BodyView;
use crate::physics::solver::entry::{Entry, readable};

pub const fn scratch_bytes(rows: u64) -> u64 {
    bytes_of::<u8>(rows) + bytes_of::<u8>(rows.div_ceil(BODIES_PER_CHUNK as u64))
}

/// Which awake bodies take the sub-steps. If it is empty, all do.
#[derive(Clone, Copy, Default)]
pub struct Constrained<'a> {
    rows: &'a [u8],
    /// Whether any of a chunk's do.
    chunks: &'a [u8],
}

impl<'a> Constrained<'a> {
    pub fn find(
        view: &BodyView<'_>,
        entries: &[Entry],
        ridden: impl Iterator<Item = u32>,
        scratch: &'a Arena<'_>,
    ) -> Self {
        let count = padded(view.awake);
        // The last is for the bodies at rest.
        let (rows, chunks) =
            (scratch.scratch::<u8>(count + 1), scratch.scratch::<u8>(count.div_ceil(BODIES_PER_CHUNK)));
        let [x, y, z] = view.bodies.torque.columns(view.awake);
        for (((row, x), y), z) in rows.iter_mut().zip(x).zip(y).zip(z) {
            *row = u8::from((*x != 0.0) | (*y != 0.0) | (*z != 0.0));
        }
        rows[view.awake..].fill(0);
        for &Entry { rows: [a, b], .. } in entries {
            (rows[readable(a)], rows[readable(b)]) = (1, 1);
        }
        ridden.for_each(|row| rows[row as usize] = 1);
        for (chunk, rows) in chunks.iter_mut().zip(rows[..count].chunks(BODIES_PER_CHUNK)) {
            *chunk = rows.iter().fold(0, |any, row| any | row);
        }
        Self { rows, chunks }
    }

    /// Of the chunk that holds a row.
    #[inline(always)]
    pub fn has_any_near(&self, row: usize) -> bool {
        self.chunks.get(row / BODIES_PER_CHUNK) != Some(&0)
    }

    #[inline(always)]
    pub fn lanes<L: Lanes>(&self, row: usize) -> L::Mask {
        let mut flags = [0.0; BLOCK_LANES];
        for (flag, row) in flags.iter_mut().zip(&self.rows[row..][..L::WIDTH]) {
            *flag = (*row).into();
        }
        L::load(&flags).gt(L::zero())
    }
}

/// A body at the start of the tick, in the world's units.
pub struct Start<L: Lanes> {
    pub velocity: Vec3s<L>,
    pub spin: Vec3s<L>,
    /// What gravity and forces add to its velocity in a sub-step.
    pub gain: Vec3s<L>,
}

impl<L: Lanes> Start<L> {
    /// From its velocity, spin and force as they are stored.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(
        [velocity, spin, force]: [Vec3s<L>; 3],
        (inverse_mass, tumbles): (L, L::Mask),
        extra: Option<&Extras<L>>,
        (gravity, sub_step_seconds): (glam::Vec3, f32),
    ) -> Self {
        let dynamic = inverse_mass.gt(L::zero());
        let mut velocity = capped(velocity, L::splat(MAX_METRES_PER_SECOND), dynamic);
        let mut spin = capped(spin, spin_cap(tumbles, sub_step_seconds), dynamic);
        let (mut pull, mut push) = (Vec3s::select(dynamic, Vec3s::splat(gravity), Vec3s::zero()), force * inverse_mass);
        if let Some(extra) = extra {
            (velocity, spin) =
                (velocity * extra.movement * extra.linear_decay, spin * extra.turning * extra.angular_decay);
            (pull, push) = (pull * extra.movement * extra.gravity_gain, push * extra.movement);
        }
        Self { velocity, spin, gain: (pull + push) * L::splat(sub_step_seconds) }
    }

    /// Its motion at the end of the tick, and how far that has moved it, as the sub-steps would have them.
    #[inline(always)]
    pub fn coast(&self, sub_step_seconds: f32) -> [Twists<L>; 2] {
        let (mut velocity, mut shift) = (self.velocity, Vec3s::zero());
        for _ in 0..SUB_STEPS {
            velocity += self.gain;
            shift += velocity * L::splat(sub_step_seconds);
        }
        let turn = self.spin * L::splat(sub_step_seconds * SUB_STEPS as f32);
        [Twists { linear: velocity, angular: self.spin }, Twists { linear: shift, angular: turn }]
    }
}
