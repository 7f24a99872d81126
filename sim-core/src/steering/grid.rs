//! Sorts the agents by the cell of space that they are in, so that each one's neighbours are a few runs of rows.
//!
//! Cells are numbered along x, then z, then y. A crowd that is too spread out for its number wraps around, which only
//! makes far agents candidates.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Rows;
use crate::lanes::{BLOCK_LANES, Block, Lanes, Vec3s};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;

/// Adding this leaves a whole number below 2^22 in a float's low bits.
const TO_BITS: f32 = 12_582_912.0;

/// Cells are this many times as fine along x, so that a run has fewer agents that are out of reach.
const SLICES: i32 = 2;

/// What others see of an agent.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Seen {
    /// With the slot of its flock.
    pub position: [f32; 4],
    pub velocity: [f32; 4],
}

/// The rest of its row.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Private {
    pub target: [f32; 4],
    pub wander: [f32; 4],
}

/// The agents in their new order, padded with zeroes to whole blocks.
pub(super) struct Grid<'a> {
    pub seen: &'a [Seen],
    pub private: &'a [Private],
    pub slots: &'a [u32],
    /// Whether all are at one height.
    pub is_level: bool,
    cells: &'a [u32],
    /// The first row of each cell, and the end of the last.
    starts: &'a [u32],
    /// From a cell to the middle of each line of cells that borders it, in rising order.
    steps: [i32; 9],
    step_count: usize,
}

const fn most_cells(agents: u64) -> u64 {
    (agents * 3 + 8).next_power_of_two()
}

pub(super) const fn scratch_bytes(agents: u64) -> u64 {
    let rows = agents.next_multiple_of(BLOCK_LANES as u64);
    bytes_of::<Seen>(rows)
        + bytes_of::<Private>(rows)
        + 3 * bytes_of::<u32>(rows)
        + bytes_of::<u32>(most_cells(agents) + 2)
}

impl<'a> Grid<'a> {
    /// Any two agents within `reach` of each other are among each other's [`runs`](Self::runs).
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn sort<L: Lanes>(rows: &Rows<'_>, reach: f32, scratch: &'a Arena<'_>) -> Self {
        let (count, all) = (rows.slot.len(), padded(rows.slot.len()));
        let layout = Layout::new::<L>(rows, reach);
        let (cell_of, starts) = (scratch.scratch::<u32>(all), scratch.scratch::<u32>(layout.cells + 2));
        layout.number::<L>(rows, cell_of);

        // A counting sort, shifted by one so that placing the rows leaves each cell's start behind.
        starts.fill(0);
        cell_of[..count].iter().for_each(|&cell| starts[cell as usize + 2] += 1);
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        let (slots, cells) = (scratch.scratch::<u32>(all), scratch.scratch::<u32>(all));
        for (entry, &slot) in cell_of.iter_mut().zip(rows.slot.iter()) {
            let next = &mut starts[*entry as usize + 1];
            (slots[*next as usize], cells[*next as usize]) = (slot, *entry);
            (*entry, *next) = (*next, *next + 1);
        }
        let place_of = cell_of;
        (count..all).for_each(|row| place_of[row] = row as u32);

        let (seen, private) = (scratch.scratch::<Seen>(all), scratch.scratch::<Private>(all));
        let ([x, y, z], [flock]) = (rows.position.columns(all), rows.flock.columns(all));
        let [vx, vy, vz] = rows.velocity.columns(all);
        let (target, wander) = (rows.target.columns(all), rows.wander.columns(all));
        for (first, places) in (0..).step_by(L::WIDTH).zip(place_of.chunks_exact(L::WIDTH)) {
            macro_rules! copy {
                ($($columns:expr => $to:ident.$row:ident),*) => {$(
                    let [a, b, c, d] = $columns;
                    L::scatter(
                        [L::load(&a[first..]), L::load(&b[first..]), L::load(&c[first..]), L::load(&d[first..])],
                        #[inline(always)]
                        |lane, row| $to[places[lane] as usize].$row = row,
                    );
                )*};
            }
            copy!([x, y, z, flock] => seen.position, [vx, vy, vz, vz] => seen.velocity);
            copy!(target => private.target, wander => private.wander);
        }
        seen[count..].fill(Seen::zeroed());
        private[count..].fill(Private::zeroed());
        let (steps, step_count) = layout.steps();
        Self {
            seen,
            private,
            slots: &slots[..count],
            is_level: layout.is_level,
            cells,
            starts: &starts[..=layout.cells],
            steps,
            step_count,
        }
    }

    /// Writes the runs of rows that hold every neighbour of the rows from `first` to `last`, in order and with none
    /// twice.
    #[inline(always)]
    pub fn runs<'b>(&self, first: usize, last: usize, runs: &'b mut [[u32; 2]; 27]) -> &'b [[u32; 2]] {
        let (low, high) = (self.cells[first] as i32 - SLICES, self.cells[last] as i32 + SLICES + 1);
        let (cells, steps) = (self.starts.len() as i32 - 1, &self.steps[..self.step_count]);
        let wraps = low + steps[0] < 0 || high + steps[steps.len() - 1] > cells;
        let (shifts, mut count) = ([0, cells, -cells], 0);
        for shift in &shifts[..if wraps { 3 } else { 1 }] {
            for step in steps {
                let [start, end] = [low, high].map(|cell| self.starts[(cell + step + shift).clamp(0, cells) as usize]);
                runs[count] = [start, end];
                count += usize::from(start < end);
            }
        }
        if wraps {
            runs[..count].sort_unstable();
        }
        let mut covered = 0;
        for [start, end] in &mut runs[..count] {
            *start = covered.max(*start);
            *end = (*start).max(*end);
            covered = *end;
        }
        &runs[..count]
    }
}

struct Layout {
    corner: [f32; 3],
    per_metre: Vec3,
    is_level: bool,
    /// The cells that the crowd spans along each axis.
    spans: [u32; 3],
    /// What one cell along each axis adds to a cell's number.
    strides: [u32; 3],
    /// A power of two.
    cells: usize,
}

impl Layout {
    #[inline(always)]
    fn new<L: Lanes>(rows: &Rows<'_>, reach: f32) -> Self {
        let (count, mut corner, mut extent) = (rows.slot.len(), [0.0; 3], [0.0; 3]);
        for (axis, column) in rows.position.columns(padded(count)).into_iter().enumerate() {
            let (mut least, mut most) = (L::splat(column[0]), L::splat(column[0]));
            for first in (0..count).step_by(L::WIDTH) {
                let value = L::select(L::first(count - first), L::load(&column[first..]), least);
                (least, most) = (least.min(value), most.max(value));
            }
            let (mut lows, mut highs) = (Block::zeroed(), Block::zeroed());
            lows.set(0, least);
            highs.set(0, most);
            corner[axis] = lows.0[..L::WIDTH].iter().copied().fold(f32::MAX, Lanes::min);
            extent[axis] = highs.0[..L::WIDTH].iter().copied().fold(f32::MIN, Lanes::max) - corner[axis];
        }
        // The margin outweighs all rounding, which must never put a neighbour one cell too far.
        let cell = reach * 1.001 + extent.into_iter().fold(0.0, Lanes::max) / 262_144.0;
        let per_metre = Vec3::new(SLICES as f32, 1.0, 1.0) / cell;
        let spans = (Vec3::from(extent) * per_metre).to_array().map(|cells| cells as u32 + 1);
        let (mut sizes, most) = (spans.map(u64::from), most_cells(count as u64));
        while sizes.iter().product::<u64>() > most {
            let largest = sizes.iter_mut().max().expect("three sizes");
            *largest = largest.div_ceil(2);
        }
        let cells = sizes.iter().product::<u64>().next_power_of_two().max(8) as usize;
        Self {
            corner,
            per_metre,
            is_level: extent[1] == 0.0,
            spans,
            strides: [1, (sizes[0] * sizes[2]) as u32, sizes[0] as u32],
            cells,
        }
    }

    #[inline(always)]
    fn number<L: Lanes>(&self, rows: &Rows<'_>, cells: &mut [u32]) {
        let (position, corner) = (rows.position.columns(cells.len()), Vec3s::<L>::splat(self.corner.into()));
        for (first, cells) in (0..).step_by(BLOCK_LANES).zip(cells.as_chunks_mut::<BLOCK_LANES>().0) {
            let mut blocks = [Block::zeroed(); 3];
            for lane in crate::lanes::offsets::<L>() {
                let at = (Vec3s::load(&position, first + lane) - corner) * Vec3s::splat(self.per_metre);
                Vec3s::new(at.x.floor() + TO_BITS, at.y.floor() + TO_BITS, at.z.floor() + TO_BITS)
                    .set(&mut blocks, lane);
            }
            for (lane, cell) in cells.iter_mut().enumerate() {
                let along = |axis: usize| (blocks[axis].0[lane].to_bits() & 0x3F_FFFF).wrapping_mul(self.strides[axis]);
                *cell = along(0).wrapping_add(along(1)).wrapping_add(along(2)) & (self.cells as u32 - 1);
            }
        }
    }

    fn steps(&self) -> ([i32; 9], usize) {
        let (mut steps, mut count, cells) = ([0; 9], 0, self.cells as i32);
        let around = |axis: usize| if self.spans[axis] > 1 { -1..=1 } else { 0..=0 };
        for (y, z) in around(1).flat_map(|y| around(2).map(move |z| (y, z))) {
            let step = y * self.strides[1] as i32 + z * self.strides[2] as i32;
            (steps[count], count) = ((step + cells / 2).rem_euclid(cells) - cells / 2, count + 1);
        }
        steps[..count].sort_unstable();
        (steps, count)
    }
}
