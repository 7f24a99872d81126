//! Newton steps that guess which rows are at their bounds, and change every wrong guess at once.

use super::problem::Problem;
use super::rows::{Kind, Row, groups, length, state};

/// Such steps can go round in circles, so after these it is given up.
const MAX_STEPS: u32 = 4;
/// A row that is past its bound by an impulse or a speed that is worth less than this keeps its state.
const TOLERANCE_METRES_PER_SECOND: f64 = 1e-4;
/// A sliding contact has settled once a step turns its friction by less than the angle with this cosine.
const SETTLED_COSINE: f64 = 0.9995;

impl Problem<'_> {
    /// Returns whether it has settled, and only then changes the impulses.
    pub fn try_active_set(&mut self) -> bool {
        for count in 0..MAX_STEPS {
            if count > 0 && !self.budget.affords(2) {
                break;
            }
            for group in groups(self.rows) {
                self.budget.is_factorised &= u32::from(group[0].state != state::SLIDING);
                linearise(group);
            }
            self.find_step();
            self.take_step(1.0);
            if !self.classify() {
                groups(self.rows).for_each(keep_impulses);
                return true;
            }
        }
        false
    }

    /// The last resort, which can only take energy away. Joints hold, whatever would overlap stops where it is, and there
    /// is no friction.
    pub fn take_safe_step(&mut self) {
        for row in self.rows.iter_mut() {
            let stopped = -row.stiffness * (row.residual - f64::from(row.closing));
            (row.weight, row.would) = match row.role.kind() {
                _ if !row.role.is_bounded() => (row.stiffness, row.trial()),
                Kind::Drive if row.impulse.abs() < 0.999 * row.upper => (row.stiffness, row.trial()),
                Kind::Motor | Kind::Drive | Kind::Tangent | Kind::Twist => (0.0, 0.0),
                _ if row.residual < 0.0 || (row.closing == 0.0 && row.impulse > 0.0) => (row.stiffness, stopped),
                _ => (0.0, 0.0),
            };
        }
        self.find_step();
        self.take_step(1.0);
        for row in self.rows.iter_mut() {
            let impulse = row.clamped(row.would - row.weight * row.slope);
            row.impulse = if impulse.abs() < row.impulse.abs() { impulse } else { row.impulse };
        }
        self.budget.is_factorised = 0;
    }

    /// Sets each row's state from its trial impulse, and returns whether that calls for another step.
    fn classify(&mut self) -> bool {
        let (mut is_turning, mut has_changed) = (false, false);
        for group in groups(self.rows) {
            let before = group[0].state;
            match group {
                [first, second] => is_turning |= classify_friction(first, second),
                _ => group[0].state = classify_row(&group[0]),
            }
            has_changed |= group[0].state != before;
        }
        self.budget.is_factorised &= u32::from(!has_changed);
        has_changed || is_turning
    }
}

/// Sliding friction is against the slip as it is now, and is stiff only across that.
fn linearise(group: &mut [Row]) {
    if let [first @ Row { state: state::SLIDING, .. }, second] = group {
        let size = length(first.trial(), second.trial());
        if size > first.upper {
            [first.direction, second.direction] = [first.trial() / size, second.trial() / size];
            [first.would, second.would] = [first.upper * first.direction, first.upper * second.direction];
            return [first.weight, second.weight] = [0.0, first.stiffness * first.upper / size];
        }
        [first.state, second.state] = [state::ACTIVE; 2];
    }
    let is_pair = group.len() == 2;
    for row in group {
        (row.weight, row.would) = match row.state {
            state::ACTIVE => (row.stiffness, row.trial()),
            _ if is_pair => (0.0, 0.0),
            state::AT_LOWER => (0.0, row.lower),
            _ => (0.0, row.upper),
        };
    }
}

fn keep_impulses(group: &mut [Row]) {
    for row in group {
        row.impulse = match row.state {
            state::ACTIVE => row.clamped(row.trial()),
            state::SLIDING => row.upper * row.direction,
            _ => row.would,
        };
    }
}

/// A row that a step has thrown from one bound to the other is made active, or it would go back and forth.
fn classify_row(row: &Row) -> u16 {
    let trial = row.trial();
    let excess = match row.state {
        _ if row.lower == row.upper => return row.state,
        state::ACTIVE => (trial - row.clamped(trial)).abs() * row.coupling(),
        state::AT_LOWER => (trial - row.lower) / row.stiffness,
        _ => (row.upper - trial) / row.stiffness,
    };
    match row.state {
        _ if excess < TOLERANCE_METRES_PER_SECOND => row.state,
        state::ACTIVE if trial < row.lower => state::AT_LOWER,
        state::ACTIVE => state::AT_UPPER,
        _ => state::ACTIVE,
    }
}

/// Returns whether it slides, and its direction has not settled.
fn classify_friction(first: &mut Row, second: &mut Row) -> bool {
    let trials = [first.trial(), second.trial()];
    let (size, bound) = (length(trials[0], trials[1]), first.upper);
    let along = trials[0] * first.direction + trials[1] * second.direction;
    let sticks = match first.state {
        _ if bound == 0.0 => return false,
        state::SLIDING => along < 0.0 || size <= bound,
        _ => (size - bound) * first.coupling() < TOLERANCE_METRES_PER_SECOND,
    };
    [first.state, second.state] = [if sticks { state::ACTIVE } else { state::SLIDING }; 2];
    !sticks && along < SETTLED_COSINE * size
}
