//! Takes one system through the solves of a tick.

use bytemuck::{Pod, Zeroable};

use super::matrix::add_scaled;
use super::problem::{Friction, Problem, WorkBudget};
use super::rows::{Kind, Row, state};
use super::sources::{Aim, Rigidity, Sources, clamp};
use super::{friction, tension};
use crate::physics::constants::{MAX_METRES_PER_SECOND, MOST_IMPULSE, PUSH_OUT_METRES_PER_SECOND};
use crate::physics::solver::motion::{Response, Twist};

/// The share of a row's last impulse that its spring is centred on. The rest leaks away, so rows that say the same thing
/// come to share their load evenly, and rows that disagree do not wind up against each other.
const CARRIED_SHARE: f64 = 0.875;
/// However hard a row was pressed, it springs back no faster than this.
const MOST_SPRING_BACK_METRES_PER_SECOND: f64 = 0.02;
/// A solve is repeated up to this often, while the bounds of friction or the tension change.
const MAX_ROUNDS: u32 = 6;
/// A joint that is apart by this many times its slop is torn.
const TORN_SLOPS: f64 = 4.0;
/// Mending turns no body by more than this in a sub-step.
const MOST_CORRECTION_RADIANS: f64 = 0.3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub rigidity: Rigidity,
    pub budget: WorkBudget,
    /// Its first row in the batch.
    pub first_body: u32,
    pub rows: u32,
    pub has_joints: u32,
    pub has_begun: u32,
    pub pattern: super::Pattern,
    padding: u32,
}

/// One system's part of its batch.
pub struct System<'a> {
    pub problem: Problem<'a>,
    pub rigidity: Rigidity,
    pub has_joints: bool,
    pub has_begun: &'a mut u32,
    pub sources: &'a Sources<'a>,
    pub responses: &'a [Response],
    pub velocities: &'a mut [Twist],
    pub unconstrained: &'a mut [Twist],
    pub corrections: &'a mut [Twist],
}

impl System<'_> {
    pub fn begin_sub_step(&mut self) {
        self.read_velocities();
        self.fill_rows(Aim::Move);
        let (problem, is_first) = (&mut self.problem, core::mem::replace(self.has_begun, 1) == 0);
        for body in problem.bodies.iter_mut() {
            body.applied = Zeroable::zeroed();
            body.smooth = if is_first { body.velocity } else { body.smooth };
        }
        if is_first {
            problem.rows.iter_mut().for_each(|row| row.impulse = self.sources.stored_impulse(row));
            problem.measure();
            guess_states(problem.rows);
            friction::begin(problem.rows);
            tension::lend(problem.bodies, problem.rows, self.sources.seconds);
        }
        centre_springs(problem.rows);
    }

    /// Finds the velocities with which to move, given whatever else has acted on the bodies.
    pub fn solve(&mut self) {
        self.read_velocities();
        tension::free_momentum(self.problem.bodies, self.problem.rows);
        self.settle(Aim::Move);
        self.write_velocities();
    }

    /// Finds the further speeds that correct overlap and joints, after the sub-step's last solve.
    pub fn correct_positions(&mut self) {
        tension::end_sub_step(self.problem.bodies, self.problem.rows);
        self.corrections.fill(Twist::zeroed());
        self.find_corrections();
    }

    fn find_corrections(&mut self) {
        if let Some(share) =
            self.solve_with_bias(PUSH_OUT_METRES_PER_SECOND.into(), MOST_CORRECTION_RADIANS / self.sources.seconds)
        {
            for (correction, (body, step)) in
                self.corrections.iter_mut().zip(self.problem.bodies.iter().zip(&*self.problem.step))
            {
                *correction = body.unscaled(&step.map(|value| value * share));
            }
        }
    }

    /// After the last move, takes away the speeds at which gaps were closed and joints were swung, and then bounces.
    pub fn relax(&mut self) {
        self.read_velocities();
        self.fill_rows(Aim::Rest);
        let problem = &mut self.problem;
        centre_springs(problem.rows);
        tension::hold_transverse_rows(problem.bodies, problem.rows);
        problem.step.iter_mut().zip(&*problem.bodies).for_each(|(step, body)| *step = body.mass_times(&body.velocity));
        problem.rows.iter().for_each(|row| row.apply(-row.impulse, problem.step));
        problem.bodies.iter_mut().zip(&*problem.step).for_each(|(body, momentum)| body.momentum = *momentum);
        self.settle(Aim::Rest);
        self.correct_snap();

        for row in self.problem.rows.iter_mut() {
            let rebound = if row.role.is(Kind::Normal) { self.sources.rebound(row) } else { None };
            (row.bias, row.saved_impulse) = (rebound.map_or(0.0, |speed| speed + f64::from(row.closing)), 0.0);
        }
        if let Some(share) = self.solve_with_bias(0.0, f64::MAX) {
            let Problem { bodies, step, .. } = &mut self.problem;
            bodies.iter_mut().zip(&**step).for_each(|(body, step)| add_scaled(&mut body.velocity, step, share));
            self.problem.rows.iter_mut().for_each(|row| row.saved_impulse *= share);
        }
        self.write_velocities();
    }

    /// A chain that snaps taut in the last sub-step has no next one to correct it.
    fn correct_snap(&mut self) {
        self.corrections.fill(Twist::zeroed());
        let Problem { rows, bodies, budget, .. } = &mut self.problem;
        let is_torn = |row: &Row| {
            let slop = bodies[row.bodies[0] as usize].slop_metres;
            row.role.is_of_a_joint() && row.is_force != 0 && row.bias.abs() * self.sources.seconds > TORN_SLOPS * slop
        };
        if self.has_joints && budget.affords(2 * budget.steps_per_solve) && rows.iter().any(is_torn) {
            budget.promised += budget.steps_per_solve;
            self.find_corrections();
            self.problem.rows.iter_mut().for_each(|row| row.target -= row.bias);
        }
    }

    /// Solves until the bounds of friction and the lent inertia agree with the impulses.
    fn settle(&mut self, aim: Aim) {
        let (problem, lends) = (&mut self.problem, self.has_joints && aim == Aim::Move);
        problem.budget.promised -= problem.budget.steps_per_solve;
        for round in 1..=MAX_ROUNDS {
            if !problem.minimise(Friction::Coulomb) {
                if round == 1 && aim == Aim::Move {
                    problem.take_safe_step();
                }
                break;
            }
            let has_snapped = lends && tension::lend_more(problem.bodies, problem.rows, self.sources.seconds);
            if has_snapped {
                // The links no longer swing as they did.
                problem.rows.iter_mut().for_each(|row| row.target += f64::from(core::mem::take(&mut row.curvature)));
                problem.budget.is_factorised = 0;
            }
            let has_changed = friction::update(problem.rows, problem.budget);
            if !(has_snapped || has_changed) || !problem.budget.affords(2) {
                break;
            }
        }
        problem.rows.iter_mut().for_each(|row| row.was_hit |= u16::from(row.impulse > 0.0));
    }

    /// Solves again with each row's bias added to its target, and leaves only the change of velocity, in the problem's
    /// step. Returns the share of that which keeps every body's change within bounds, unless nothing needs correction.
    ///
    /// Rows that all but contradict each other, as in a wedge, could otherwise ask for any speed.
    fn solve_with_bias(&mut self, least_speed: f64, most_spin: f64) -> Option<f64> {
        let problem = &mut self.problem;
        problem.budget.promised -= problem.budget.steps_per_solve;
        let greatest = problem.rows.iter().fold(0.0, |most, row| clamp(row.bias.abs(), most, f64::MAX));
        if greatest == 0.0 {
            return None;
        }
        for row in problem.rows.iter_mut() {
            row.target += row.bias;
            (row.saved_impulse, row.saved_state) = (row.impulse, row.state);
            if row.bias > 0.0 && row.lower == 0.0 && row.upper > 0.0 && row.state != state::ACTIVE {
                (row.state, problem.budget.is_factorised) = (state::ACTIVE, 0);
            }
        }
        problem.bodies.iter_mut().for_each(|body| body.applied = body.velocity);
        problem.minimise(Friction::Fixed);
        for row in problem.rows.iter_mut() {
            problem.budget.is_factorised &= u32::from(row.state == row.saved_state);
            (row.impulse, row.state, row.saved_impulse) =
                (row.saved_impulse, row.saved_state, row.impulse - row.saved_impulse);
        }

        let (most_speed, mut squared_share) = (clamp(2.0 * greatest, least_speed, f64::MAX), 1.0);
        for (step, body) in problem.step.iter_mut().zip(problem.bodies.iter_mut()) {
            *step = core::mem::replace(&mut body.velocity, body.applied);
            add_scaled(step, &body.velocity, -1.0);
            for (squared, most) in body.squared_speeds(step).into_iter().zip([most_speed, most_spin]) {
                // Rounding can leave the square of a locked body's speed below zero.
                squared_share = clamp(squared_share, 0.0, most * most / (squared.abs() + f64::MIN_POSITIVE));
            }
        }
        Some(libm::sqrt(squared_share))
    }

    fn fill_rows(&mut self, aim: Aim) {
        let problem = &mut self.problem;
        if self.has_joints || *self.has_begun == 0 {
            problem.bodies.iter_mut().zip(self.responses).for_each(|(body, response)| body.follow(response));
            problem.budget.is_factorised = 0;
        }
        problem.rows.iter_mut().for_each(|row| self.sources.fill(row, problem.bodies, self.rigidity, aim));
    }

    fn read_velocities(&mut self) {
        self.problem.bodies.iter_mut().zip(&*self.velocities).for_each(|(body, twist)| body.read(twist));
    }

    /// The change goes into the unconstrained velocity too, so that it is not warm started.
    fn write_velocities(&mut self) {
        let outputs = self.velocities.iter_mut().zip(self.unconstrained.iter_mut());
        for (body, (velocity, unconstrained)) in self.problem.bodies.iter_mut().zip(outputs) {
            // What cannot be met, as under a press, asks for any speed at all. It must not overflow.
            let ([speed, spin], most) = (body.squared_speeds(&body.velocity), f64::from(4.0 * MAX_METRES_PER_SECOND));
            let mut solved = body.velocity;
            if !(speed <= most * most && spin <= most * most) {
                let excess = clamp(libm::sqrt(clamp(speed, spin, f64::MAX)) / most, 1.0, f64::MAX);
                solved = solved.map(|value| if excess < f64::MAX { value / excess } else { 0.0 });
            }
            body.read(velocity);
            add_scaled(&mut body.applied, &body.velocity, -1.0);
            add_scaled(&mut body.applied, &solved, 1.0);
            body.velocity = solved;
            let (new, old) = (body.unscaled(&solved), velocity.as_flattened());
            for ((free, new), old) in unconstrained.as_flattened_mut().iter_mut().zip(new.as_flattened()).zip(old) {
                *free = new + (*free - old);
            }
            *velocity = new;
        }
    }
}

fn centre_springs(rows: &mut [Row]) {
    for row in rows
        .iter_mut()
        .filter(|row| !matches!(row.role.kind(), Kind::Spring | Kind::Drive | Kind::Rider | Kind::Transverse))
    {
        let most = clamp(row.stiffness * MOST_SPRING_BACK_METRES_PER_SECOND, 0.0, MOST_IMPULSE.into());
        row.centre = clamp(row.impulse * CARRIED_SHARE, -most, most);
    }
}

/// From the last tick's impulses. Whatever touches is guessed to press, so that a stack needs one step and not one a layer.
fn guess_states(rows: &mut [Row]) {
    for row in rows {
        row.state = match row.role.kind() {
            Kind::Motor | Kind::Drive if row.impulse >= 0.999 * row.upper => state::AT_UPPER,
            Kind::Motor | Kind::Drive if row.impulse <= 0.999 * row.lower => state::AT_LOWER,
            _ if row.impulse <= 0.0 && row.closing > 0.0 => state::AT_LOWER,
            _ => state::ACTIVE,
        };
    }
}
