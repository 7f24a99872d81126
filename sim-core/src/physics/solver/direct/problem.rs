//! Finds the velocities at which every row's impulse agrees with its speed: M v = p + Jᵀ impulse(v).
//!
//! They minimise a convex cost, as in MuJoCo and in Castro, Permenter and Han's SAP. Every step toward them solves
//! (M + Jᵀ K J) step = p - M v + Jᵀ impulse, for some stiffnesses K. The [active set](super::active_set) of the last
//! solve is usually still right, and then one step is exact. Otherwise an [interior-point method](super::interior_point)
//! takes about a dozen.

use bytemuck::{Pod, Zeroable};

use super::body::Body;
use super::matrix::{Block, Matrix, Vector, add_outer, add_scaled, add_square};
use super::rows::{Row, groups};
use crate::lanes::{Lanes, Simd, dispatch};

/// What a system may still do, and what it has done.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WorkBudget {
    pub factor_work: u32,
    pub step_work: u32,
    pub allowance: u32,
    /// The steps that the solves to come are sure of.
    pub promised: u32,
    /// To each solve.
    pub steps_per_solve: u32,
    pub spent: u32,
    pub ran_out: u32,
    /// Whether the factors are those of the rows as they are.
    pub is_factorised: u32,
}

impl WorkBudget {
    /// Whether there is room for this many steps, beyond those that are promised.
    pub fn affords(&self, steps: u32) -> bool {
        let needed = u64::from(self.promised + steps) * u64::from(self.factor_work + self.step_work);
        u64::from(self.spent) + needed <= self.allowance.into()
    }
}

pub struct Problem<'a> {
    pub bodies: &'a mut [Body],
    pub rows: &'a mut [Row],
    pub matrix: Matrix<'a>,
    pub step: &'a mut [Vector],
    pub budget: &'a mut WorkBudget,
    /// Of all its bodies.
    pub mass: f64,
    pub simd: Simd,
}

/// Whether a solve may change the bounds of friction as the normal impulses change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Friction {
    Coulomb,
    Fixed,
}

impl Problem<'_> {
    /// From the bodies' velocities and the rows' states as they are. Returns false, with the velocities and the impulses as
    /// they were, if the allowance does not reach. It always leaves enough for one more step.
    pub fn minimise(&mut self, friction: Friction) -> bool {
        self.bodies.iter_mut().for_each(|body| body.start = body.velocity);
        self.measure();
        if self.try_active_set() {
            return true;
        }
        self.restart();
        if self.follow_central_path(friction) {
            return true;
        }
        self.restart();
        self.budget.ran_out = 1;
        false
    }

    fn restart(&mut self) {
        self.bodies.iter_mut().for_each(|body| body.velocity = body.start);
        self.measure();
        self.budget.is_factorised = 0;
    }

    pub fn measure(&mut self) {
        let bodies = &*self.bodies;
        self.rows
            .iter_mut()
            .for_each(|row| row.residual = row.times(|body| bodies.get(body).map(|it| &it.velocity)) - row.target);
    }

    /// From each row's `weight`, and the impulse that it `would` have if its speed stayed as it is. Leaves each row's slope.
    pub fn find_step(&mut self) {
        dispatch!(self.simd, Self::find_step_with(self));
    }

    /// The compiler uses the back end's instructions for the blocks' rows.
    #[inline(always)]
    #[expect(clippy::extra_unused_type_parameters, reason = "each back end gets a copy")]
    fn find_step_with<L: Lanes>(&mut self) {
        if self.budget.is_factorised == 0 {
            self.assemble();
            self.matrix.factorise();
            (self.budget.is_factorised, self.budget.spent) = (1, self.budget.spent + self.budget.factor_work);
        }
        for (step, body) in self.step.iter_mut().zip(&*self.bodies) {
            *step = body.momentum;
            add_scaled(step, &body.mass_times(&body.velocity), -1.0);
        }
        for row in self.rows.iter().filter(|row| row.would != 0.0) {
            row.apply(row.would, self.step);
        }
        self.matrix.solve(self.step);
        let step = &*self.step;
        for row in self.rows.iter_mut() {
            row.slope = row.times(|body| step.get(body));
        }
        self.budget.spent += self.budget.step_work;
    }

    pub fn take_step(&mut self, fraction: f64) {
        self.bodies.iter_mut().zip(&*self.step).for_each(|(body, step)| add_scaled(&mut body.velocity, step, fraction));
        self.rows.iter_mut().for_each(|row| row.residual += fraction * row.slope);
    }

    /// M + Jᵀ K J. The weights of a pair of tangents are along its direction and across it.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn assemble(&mut self) {
        let matrix = &mut self.matrix;
        for (block, body) in matrix.diagonal.iter_mut().zip(&*self.bodies) {
            *block = body.mass_matrix();
        }
        matrix.upper.fill(Block::zeroed());
        for group in groups(self.rows) {
            for (index, row) in group.iter().enumerate().filter(|(_, row)| row.weight > 0.0) {
                let mut blended = [Vector::zeroed(); 2];
                let [a, b] = match &*group {
                    [first, second] if first.weight != second.weight => {
                        let [x, y] = [[first.direction, second.direction], [-second.direction, first.direction]][index];
                        for (side, blended) in blended.iter_mut().enumerate() {
                            add_scaled(blended, &first.jacobian[side], x);
                            add_scaled(blended, &second.jacobian[side], y);
                        }
                        &blended
                    }
                    _ => &row.jacobian,
                };
                add_square(&mut matrix.diagonal[row.bodies[0] as usize], a, row.weight);
                if let Some(block) = matrix.diagonal.get_mut(row.bodies[1] as usize) {
                    add_square(block, b, row.weight);
                    add_outer(&mut matrix.upper[row.block as usize], a, b, row.weight);
                }
            }
        }
    }
}
