//! One pool's streams, kept dense as particles come and go.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::emitter::EmitParams;
use super::level;
use super::motion::{self, Moving, Step};
use crate::Random;
use crate::invariant::{Checked, HUGE, are_within, require};
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Simd, dispatch};
use crate::memory::columns::{Columns, LazyColumns, padded};
use crate::memory::state::{Derived, Single, Table, state, streams};
use crate::memory::stream::Stream;
use crate::physics::Physics;
use crate::threads::split::Chunks;
use crate::threads::team::ThreadTeam;

/// A pool counts ticks modulo this, so that an `f32` holds every count exactly.
pub(super) const CLOCK_PERIOD_TICKS: u32 = 1 << 24;

const PARTICLES_PER_CHUNK: usize = 16_384;
/// Neighbouring rows tend to expire together, so most groups of this many need no look in a tick.
const GROUP_ROWS: usize = 256;

streams! {
    struct Rows<'r> {
        position: Columns<'r, 3>,
        remainder: LazyColumns<'r, 3>,
        velocity: Columns<'r, 3>,
        /// The clock's reading when it is retired. Unlike a countdown, that is never written again.
        expiry: Columns<'r, 1>,
        life_ticks: Stream<'r, u32>,
        colour: Stream<'r, [u8; 4]>,
        size: Stream<'r, f32>,
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    seed: u64,
    ticks: u64,
}

state! {
    pub(super) struct Store<'r>(capacity: u32) {
        header: Derived<'r, Header> = (),
        /// The bits in which its generator differs from the seed, so that a pool that has never emitted is all zeroes.
        random_bits: Single<'r, u64> = (),
        rows: Rows<'r> = capacity,
        /// For each group of rows, a reading of the clock before which none of them expires.
        soonest: Stream<'r, u32> = capacity.div_ceil(GROUP_ROWS as u32),
    }
}

/// A pool's living particles, in slices of equal length. A particle's index changes when others are retired.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ParticleStreams<'a> {
    /// The x, y and z of each.
    pub position: [&'a [f32]; 3],
    /// What each of those lost in rounding. They are empty unless some were emitted far from the world's origin.
    pub remainder: [&'a [f32]; 3],
    /// The x, y and z of each.
    pub velocity: [&'a [f32]; 3],
    /// As its [`Spray`](super::Spray) gave it.
    pub colour: &'a [[u8; 4]],
    /// As its [`Spray`](super::Spray) gave it.
    pub size: &'a [f32],
    expiry: &'a [f32],
    life_ticks: &'a [u32],
    clock: u32,
    tick_rate: f32,
}

impl ParticleStreams<'_> {
    /// How many are alive.
    pub fn len(&self) -> usize {
        self.size.len()
    }

    /// Whether none is alive.
    pub fn is_empty(&self) -> bool {
        self.size.is_empty()
    }

    /// Each one's x, y or z, for an `axis` of 0, 1 or 2, as measured from `origin` in a large world.
    pub fn measured_from(&self, origin: Vec3, axis: usize) -> impl ExactSizeIterator<Item = f32> {
        let (origin, remainder) = (origin[axis], self.remainder[axis]);
        self.position[axis]
            .iter()
            .enumerate()
            .map(move |(index, it)| (it - origin) + remainder.get(index).unwrap_or(&0.0))
    }

    /// The seconds that the particle at `index` lives for in all.
    pub fn life(&self, index: usize) -> f32 {
        self.life_ticks[index] as f32 / self.tick_rate
    }

    /// The seconds since the particle at `index` was emitted.
    pub fn age(&self, index: usize) -> f32 {
        self.age_ticks(self.expiry[index], self.life_ticks[index]) / self.tick_rate
    }

    /// The share of its life that each has behind it, from 0 to 1.
    pub fn spent(&self) -> impl ExactSizeIterator<Item = f32> {
        self.expiry.iter().zip(self.life_ticks).map(|(&expiry, &life)| self.age_ticks(expiry, life) / life as f32)
    }

    #[inline]
    fn age_ticks(&self, expiry: f32, life_ticks: u32) -> f32 {
        (life_ticks - (expiry as u32).wrapping_sub(self.clock) % CLOCK_PERIOD_TICKS) as f32
    }
}

impl Store<'_> {
    pub fn seed(&mut self, seed: u64) {
        self.header.seed = seed;
    }

    pub fn len(&self) -> usize {
        self.rows.size.len()
    }

    pub fn capacity(&self) -> usize {
        self.rows.size.capacity()
    }

    pub fn room(&self) -> usize {
        self.rows.size.room()
    }

    pub fn clear(&mut self) {
        self.rows.set_len(0);
        self.soonest.set_len(0);
    }

    pub fn count_tick(&mut self) {
        self.header.ticks += 1;
    }

    pub fn set_clock(&mut self, ticks: u64) {
        self.header.ticks = ticks;
    }

    pub fn check(&self) -> Checked {
        let (rows, len, now) = (&self.rows, self.len(), self.clock());
        require(
            rows.has_len(len) && self.soonest.len() == len.div_ceil(GROUP_ROWS),
            "the particles' streams differ in length",
        )?;
        // They have no speed cap.
        let are_finite = [&rows.position, &rows.velocity].iter().all(|it| it.are_within(HUGE * HUGE));
        require(
            are_finite && rows.remainder.are_within(HUGE * HUGE) && are_within(&rows.size, HUGE),
            "a particle is out of range",
        )?;
        let left = |reading: u32| reading.wrapping_sub(now) % CLOCK_PERIOD_TICKS;
        let is_timed = |(row, (&expiry, &life)): (usize, (&f32, &u32))| {
            let (reading, soonest) = (expiry as u32 % CLOCK_PERIOD_TICKS, self.soonest[row / GROUP_ROWS]);
            reading as f32 == expiry && soonest < CLOCK_PERIOD_TICKS && (left(soonest)..=life).contains(&left(reading))
        };
        let lives = rows.expiry.columns(len)[0].iter().zip(&*rows.life_ticks);
        require(lives.enumerate().all(is_timed), "a particle has outlived its life")
    }

    fn clock(&self) -> u32 {
        self.header.ticks as u32 % CLOCK_PERIOD_TICKS
    }

    pub fn streams(&self, tick_rate: f32) -> ParticleStreams<'_> {
        let (rows, len) = (&self.rows, self.len());
        ParticleStreams {
            position: rows.position.columns(len),
            remainder: rows.remainder.columns(len),
            velocity: rows.velocity.columns(len),
            colour: &rows.colour,
            size: &rows.size,
            expiry: rows.expiry.columns(len)[0],
            life_ticks: &rows.life_ticks,
            clock: self.clock(),
            tick_rate,
        }
    }

    /// Emits as many of `count` as fit, and returns how many did not.
    pub fn emit(&mut self, params: &EmitParams, count: u64) -> u64 {
        let fitting = count.min(self.room() as u64);
        let (first, end) = (self.len(), self.len() + fitting as usize);
        let expiry = (self.clock() + params.life_ticks) % CLOCK_PERIOD_TICKS;
        let rows = &mut self.rows;
        rows.set_len(end);
        for (column, value) in rows.position.columns_mut(end).into_iter().zip(params.position.rounded.to_array()) {
            column[first..].fill(value);
        }
        if fitting > 0 && !params.position.origin().is_world() {
            rows.remainder.start_using(end);
        }
        for (column, value) in rows.remainder.columns_mut(end).into_iter().zip(params.position.remainder.to_array()) {
            column.get_mut(first..).unwrap_or_default().fill(value);
        }
        rows.expiry.columns_mut(end)[0][first..].fill(expiry as f32);
        rows.life_ticks[first..].fill(params.life_ticks);
        rows.colour[first..].fill(params.colour);
        rows.size[first..].fill(params.size);
        let mut random = Random::new(self.header.seed ^ *self.random_bits);
        params.fill_velocities(&mut random, rows.velocity.columns_mut(end).map(|column| &mut column[first..]));
        *self.random_bits = self.header.seed ^ bytemuck::cast::<_, u64>(random);
        let now = self.clock();
        for group in (first / GROUP_ROWS..end.div_ceil(GROUP_ROWS)).filter(|_| fitting > 0) {
            let is_later = |soonest: &u32| soonest.wrapping_sub(now) % CLOCK_PERIOD_TICKS > params.life_ticks;
            if self.soonest.get(group).is_none_or(is_later) {
                self.soonest.put(group as u32, expiry);
            }
        }
        count - fitting
    }

    /// Fills the place of each expired particle with the last living one, so the cost follows those that expire.
    pub fn retire(&mut self, simd: Simd) {
        let (len, now) = (self.len(), self.clock());
        let living = dispatch!(simd, compact(&mut self.rows, &mut self.soonest, len, now));
        self.rows.set_len(living);
        self.soonest.set_len(living.div_ceil(GROUP_ROWS));
    }

    pub fn integrate(&mut self, step: &Step<'_>, physics: &Physics<'_>, team: &ThreadTeam<'_>) {
        let (len, simd, now, rows) = (self.len(), team.simd, self.clock(), &mut self.rows);
        let (count, next) = (padded(len), (now + 1) % CLOCK_PERIOD_TICKS);
        let remainder = rows.remainder.columns_mut(count).map(|column| Chunks(column, 1));
        let motion = ((rows.position.columns_mut(count), remainder), rows.velocity.columns_mut(count));
        let lives = (rows.expiry.columns_mut(count), rows.life_ticks.padded_mut(count));
        let chunk = if step.level.mask == 0 { PARTICLES_PER_CHUNK } else { GROUP_ROWS };
        team.for_each(
            (motion, lives),
            count,
            chunk,
            |first, (((position, remainder), velocity), ([expiry], life_ticks))| {
                let moving = &mut Moving { position, remainder: remainder.map(|it| it.0), velocity };
                dispatch!(simd, motion::advance(step, moving));
                if step.level.mask != 0 {
                    level::meet(step, physics, moving, life_ticks.len().min(len - first), |index| {
                        life_ticks[index] -= (expiry[index] as u32).wrapping_sub(next) % CLOCK_PERIOD_TICKS;
                        expiry[index] = next as f32;
                    });
                }
                dispatch!(simd, motion::meet_planes(step, moving));
            },
        );
        if step.level.mask != 0 {
            self.soonest.fill(next);
        }
    }
}

/// Returns how many are left. Holes are filled in index order, so the result does not depend on the width.
#[inline(always)]
fn compact<L: Lanes>(rows: &mut Rows<'_>, soonest: &mut [u32], mut len: usize, now: u32) -> usize {
    for (group, soonest) in soonest.iter_mut().enumerate().filter(|(_, soonest)| **soonest == now) {
        let (start, now) = (group * GROUP_ROWS, now as f32);
        let mut first = start;
        while first < len.min(start + GROUP_ROWS) {
            // Padding may be among these.
            let lanes = L::load(&rows.expiry.columns(padded(len))[0][first..]);
            let mut expired = (lanes - now).abs().lt(L::splat(0.5)).bits();
            while expired != 0 {
                let hole = first + expired.trailing_zeros() as usize;
                expired &= expired - 1;
                while len > hole && rows.expiry.get(len - 1) == [now] {
                    len -= 1;
                }
                if len > hole {
                    len -= 1;
                    rows.copy_row(len, hole);
                }
            }
            first += L::WIDTH;
        }
        let [expiry] = rows.expiry.columns(padded(len));
        *soonest =
            (*soonest + least_ticks_left::<L>(expiry, start..len.min(start + GROUP_ROWS), now)) % CLOCK_PERIOD_TICKS;
    }
    len
}

#[inline(always)]
fn least_ticks_left<L: Lanes>(expiry: &[f32], rows: Range<usize>, now: f32) -> u32 {
    let (period, mut lanes) = (CLOCK_PERIOD_TICKS as f32, [f32::MAX; BLOCK_LANES]);
    let mut least = L::splat(period - 1.0);
    for first in rows.clone().step_by(L::WIDTH) {
        let ahead = L::load(&expiry[first..]) - now;
        let left = L::select(ahead.lt(L::zero()), ahead + period, ahead);
        least = L::select(L::first(rows.end - first), least.min(left), least);
    }
    least.store(&mut lanes);
    lanes.into_iter().fold(period, Lanes::min) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_soonest_expiry_is_found_across_the_end_of_the_clocks_period() {
        let (last, mut expiry) = ((CLOCK_PERIOD_TICKS - 1) as f32, [50.0; 32]);
        (expiry[3], expiry[20]) = (4.0, 0.0);
        for simd in Simd::available() {
            assert_eq!(dispatch!(simd, least_ticks_left(&expiry, 0..20, last - 2.0)), 7);
            assert_eq!(dispatch!(simd, least_ticks_left(&expiry, 0..21, last - 2.0)), 3);
            assert_eq!(dispatch!(simd, least_ticks_left(&expiry, 0..21, 10.0)), 40);
        }
    }
}
