//! A sparse symmetric matrix of 6 × 6 blocks, one row of them for each body, and its factors L D Lᵀ.

use core::ops::Range;

use crate::lanes::unrolled;

/// A body's velocity, or the like: linear and then angular, scaled so that its mass is one.
pub type Vector = [f64; 6];
pub type Block = [Vector; 6];

/// The matrix is the identity and more, so no true pivot is below one. This only guards against rounding.
const LEAST_PIVOT: f64 = 0.5;

#[inline(always)]
pub fn add_scaled(to: &mut Vector, from: &Vector, scale: f64) {
    for index in 0..6 {
        to[index] += from[index] * scale;
    }
}

#[inline(always)]
pub fn dot(a: &Vector, b: &Vector) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

/// Adds `scale` a bᵀ.
#[inline(always)]
pub fn add_outer(block: &mut Block, a: &Vector, b: &Vector, scale: f64) {
    let b = *b;
    for (row, value) in block.iter_mut().zip(*a) {
        add_scaled(row, &b, value * scale);
    }
}

/// The same for a aᵀ. A symmetric block is read only on and above its diagonal, so much of the rest is left out.
#[inline(always)]
pub fn add_square(block: &mut Block, a: &Vector, scale: f64) {
    let a = *a;
    unrolled!(for row in [0, 1, 2, 3, 4, 5] {
        for column in row / 2 * 2..6 {
            block[row][column] += a[column] * (a[row] * scale);
        }
    });
}

/// Which blocks above the diagonal there are, fill included.
#[derive(Clone, Copy)]
pub struct Sparsity<'a> {
    /// Where each body's blocks end.
    pub ends: &'a [u32],
    /// Each block's other body, which is a later one.
    pub later: &'a [u32],
}

impl Sparsity<'_> {
    #[inline(always)]
    fn of(&self, body: usize) -> Range<usize> {
        (if body == 0 { 0 } else { self.ends[body - 1] as usize })..self.ends[body] as usize
    }

    pub fn block(&self, earlier: u32, later: u32) -> u32 {
        let blocks = self.of(earlier as usize);
        (blocks.start + self.later[blocks].binary_search(&later).expect("the pattern has every constraint")) as u32
    }
}

pub struct Matrix<'a> {
    pub sparsity: Sparsity<'a>,
    /// Once factorised, each has the multipliers below its diagonal, and on that the inverse of each pivot.
    pub diagonal: &'a mut [Block],
    pub upper: &'a mut [Block],
}

impl Matrix<'_> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn factorise(&mut self) {
        for body in 0..self.diagonal.len() {
            let (blocks, mut pivots) = (self.sparsity.of(body), self.diagonal[body]);
            factorise_block(&mut pivots);
            self.diagonal[body] = pivots;
            let (own, rest) = self.upper[blocks.start..].split_at_mut(blocks.len());
            for block in own.iter_mut() {
                eliminate(&pivots, block);
            }

            // The Schur complement.
            let later = &self.sparsity.later[blocks.clone()];
            for (first, (&near, left)) in later.iter().zip(&*own).enumerate() {
                let mut scaled = *left;
                for (index, row) in scaled.iter_mut().enumerate() {
                    for value in row {
                        *value *= -pivots[index][index];
                    }
                }
                add_product::<true>(&mut self.diagonal[near as usize], &scaled, left);
                let mut target = self.sparsity.of(near as usize).start;
                for (&far, right) in later.iter().zip(&*own).skip(first + 1) {
                    while self.sparsity.later[target] != far {
                        target += 1;
                    }
                    add_product::<false>(&mut rest[target - blocks.end], &scaled, right);
                }
            }
        }
    }

    /// Turns the right-hand side into the solution.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve(&self, values: &mut [Vector]) {
        for (body, pivots) in self.diagonal.iter().enumerate() {
            let mut value = values[body];
            for pivot in 0..5 {
                for row in pivot + 1..6 {
                    value[row] -= pivots[row][pivot] * value[pivot];
                }
            }
            values[body] = value;
            for block in self.sparsity.of(body) {
                let mut other = values[self.sparsity.later[block] as usize];
                for (row, weights) in self.upper[block].iter().enumerate() {
                    add_scaled(&mut other, weights, -value[row] * pivots[row][row]);
                }
                values[self.sparsity.later[block] as usize] = other;
            }
        }
        for (body, pivots) in self.diagonal.iter().enumerate().rev() {
            let mut value = values[body];
            for block in self.sparsity.of(body) {
                let other = &values[self.sparsity.later[block] as usize];
                for (value, weights) in value.iter_mut().zip(&self.upper[block]) {
                    *value -= dot(weights, other);
                }
            }
            for row in 0..6 {
                value[row] *= pivots[row][row];
            }
            for pivot in (1..6).rev() {
                for row in 0..pivot {
                    value[row] -= pivots[pivot][row] * value[pivot];
                }
            }
            values[body] = value;
        }
    }
}

#[inline(always)]
fn factorise_block(block: &mut Block) {
    let mut rows = *block;
    for pivot in 0..6 {
        let (source, value) = (rows[pivot], rows[pivot][pivot]);
        let inverse = 1.0 / if value > LEAST_PIVOT { value } else { LEAST_PIVOT };
        block[pivot][pivot] = inverse;
        for row in pivot + 1..6 {
            block[row][pivot] = source[row] * inverse;
            add_scaled(&mut rows[row], &source, -block[row][pivot]);
        }
    }
}

/// Applies L⁻¹ to a block's rows.
#[cfg_attr(not(unoptimised), inline(always))]
fn eliminate(pivots: &Block, block: &mut Block) {
    for row in 1..6 {
        let mut values = block[row];
        for pivot in 0..row {
            add_scaled(&mut values, &block[pivot], -pivots[row][pivot]);
        }
        block[row] = values;
    }
}

/// Adds aᵀ b.
#[cfg_attr(not(unoptimised), inline(always))]
fn add_product<const IS_SYMMETRIC: bool>(block: &mut Block, a: &Block, b: &Block) {
    unrolled!(for index in [0, 1, 2, 3, 4, 5] {
        let mut values = block[index];
        for (a, b) in a.iter().zip(b) {
            for column in if IS_SYMMETRIC { index / 2 * 2 } else { 0 }..6 {
                values[column] += b[column] * a[index];
            }
        }
        block[index] = values;
    });
}
