//! Which constraints a block has, and their bodies.

use bytemuck::{Pod, Zeroable};

use crate::lanes::{BLOCK_LANES, Lanes};
use crate::memory::NONE;
use crate::physics::solver::body_rows::BodyRows;
use crate::physics::solver::entry::{DIRECT, Entry, marks};
use crate::physics::solver::motion::{Twist, Twists};

/// Kernels decide by the whole block, which keeps the width out of the results.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Members {
    pub constraints: [u32; BLOCK_LANES],
    /// Of body A, then of body B.
    pub rows: [[u32; BLOCK_LANES]; 2],
    /// The lanes in use, from the first.
    pub count: u32,
    /// The most points that any of its contacts has, or the kind of its joints.
    pub form: u32,
    pub bouncy: u32,
    /// Whether any of its contacts is marked [`EXTRA`](marks::EXTRA).
    pub extra: u32,
    /// One bit for each lane whose contact is [deep](crate::physics::solver::contacts::push_out).
    pub deep: u32,
    /// One bit for each lane whose contact is measured for an impact.
    pub measured: u32,
    /// Whether any of its contacts resists rolling or spinning.
    pub resists: u32,
    /// The number of its joints' form.
    pub joint_form: u32,
    /// Whether the direct solver has its constraints.
    pub direct: u32,
    /// Whether any of its joints has one, or still has its impulse.
    pub has_springs: u32,
    pub has_motors: u32,
    pub has_drives: u32,
    padding: [u32; 4],
}

impl Members {
    #[inline(always)]
    pub fn of(entries: &[Entry; BLOCK_LANES]) -> Self {
        let (mut members, mut all) = (Self::zeroed(), 0);
        for (lane, entry) in entries.iter().enumerate() {
            members.constraints[lane] = entry.constraint;
            [members.rows[0][lane], members.rows[1][lane]] = entry.rows;
            members.count += u32::from(entry.constraint != NONE);
            members.form = members.form.max(entry.form.into());
            members.deep |= u32::from(entry.marks & marks::DEEP != 0) << lane;
            members.measured |= u32::from(entry.marks & marks::MEASURED != 0) << lane;
            all |= entry.marks;
        }
        let direct = (entries[0].colour == DIRECT).into();
        Self {
            bouncy: (all & marks::BOUNCY).into(),
            extra: (all & marks::EXTRA).into(),
            resists: (all & marks::RESISTS).into(),
            direct,
            ..members
        }
    }

    #[inline(always)]
    pub fn points(&self) -> usize {
        self.form as usize
    }

    /// Whether its contacts have a row against turning about the normal.
    #[inline(always)]
    pub fn has_twist(&self) -> bool {
        self.form > 1 || self.resists != 0
    }

    /// Of A, or of B, in a vector of its lanes.
    #[inline(always)]
    pub fn side<L: Lanes>(&self, side: usize, lane: usize) -> BodyRows<'_> {
        BodyRows::new(indices::<L>(&self.rows[side], lane))
    }

    /// Of both.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn twists<L: Lanes>(&self, lane: usize, all: &[Twist]) -> [Twists<L>; 2] {
        let (a, b) = (self.side::<L>(0, lane).of(all), self.side::<L>(1, lane).of(all));
        [
            Twists::gather(
                #[inline(always)]
                |lane| *a(lane),
            ),
            Twists::gather(
                #[inline(always)]
                |lane| *b(lane),
            ),
        ]
    }

    /// The first lane of each vector that holds a constraint.
    #[inline(always)]
    pub fn offsets<L: Lanes>(&self) -> impl Iterator<Item = usize> + use<L> {
        crate::lanes::offsets::<L>().take((self.count as usize).div_ceil(L::WIDTH))
    }
}

/// A vector's worth of a block's indices.
#[inline(always)]
pub fn indices<L: Lanes>(all: &[u32; BLOCK_LANES], lane: usize) -> &[u32] {
    &all[lane & (BLOCK_LANES - L::WIDTH)..][..L::WIDTH]
}
