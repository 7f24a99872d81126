//! A primal-dual interior-point method (Nocedal and Wright, chapter 16), for when the active set is not known.
//!
//! Each bound has a slack s, how far its impulse is from it, and a speed z, how fast its bodies part or slip. In the
//! answer one of the two is zero. The steps keep both positive and shrink every product s z together, so no row is decided
//! before the others.
//!
//! ```text
//! A contact or a limit:  s = impulse                             J v - target = z
//! Friction or a motor:   s = (bound² - impulse²) / (2 bound)     J v - target = -z impulse / bound
//! ```

use super::friction;
use super::problem::{Friction, Problem};
use super::rows::{Row, groups, length, state};
use super::sources::clamp;

/// It is begun only if these are sure to be affordable, and is ended after those.
const LIKELY_STEPS: u32 = 12;
pub const MAX_STEPS: u32 = 40;
/// It has finished once what is left of s z would move the lightest body at this speed, or is good enough at that one.
const TOLERANCE_METRES_PER_SECOND: f64 = 2e-4;
const LOOSE_METRES_PER_SECOND: f64 = 2e-2;
/// It starts as if everything moved at least this fast.
const LEAST_METRES_PER_SECOND: f64 = 0.05;
/// A step goes this share of the way to the nearest bound.
const STEP_SHARE: f64 = 0.99;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bounds {
    None,
    Positive,
    Symmetric,
    Zero,
}

fn bounds_of(row: &Row) -> Bounds {
    match row.role.is_bounded() {
        false => Bounds::None,
        true if row.upper == 0.0 => Bounds::Zero,
        true if row.lower == 0.0 => Bounds::Positive,
        true => Bounds::Symmetric,
    }
}

impl Problem<'_> {
    /// Returns whether it has got near enough, and only then changes the impulses.
    pub fn follow_central_path(&mut self, friction: Friction) -> bool {
        if !self.budget.affords(LIKELY_STEPS + 1) {
            return false;
        }
        self.rows.iter_mut().for_each(|row| row.before = [row.impulse, row.upper]);
        let lightest = 1.0 / self.bodies.iter().fold(0.0, |most, body| clamp(body.inverse_mass, most, f64::MAX));
        let (speed, mut infeasibility, mut fraction) = (self.start(friction), 1.0, 0.8);
        let error = |problem: &mut Self, infeasibility: f64| {
            libm::sqrt(problem.mean_product() / lightest) + infeasibility * speed * problem.mass / lightest
        };
        for _ in 0..MAX_STEPS {
            let shrink = clamp((1.0 - fraction) * (1.0 - fraction), 0.02, 0.5);
            let product = clamp(
                shrink * self.mean_product(),
                0.1 * lightest * TOLERANCE_METRES_PER_SECOND * TOLERANCE_METRES_PER_SECOND,
                f64::MAX,
            );
            groups(self.rows).for_each(|group| linearise(group, product));
            self.budget.is_factorised = 0;
            self.find_step();
            fraction =
                groups(self.rows).fold(1.0, |most, group| clamp(STEP_SHARE * find_changes(group, product), 0.0, most));
            self.take_step(fraction);
            for row in self.rows.iter_mut() {
                row.impulse += fraction * row.would;
                [row.slack, row.speed] = [row.slack + fraction * row.changes[0], row.speed + fraction * row.changes[1]];
            }
            infeasibility *= 1.0 - fraction;
            if friction == Friction::Coulomb {
                friction::for_each_bound(self.rows, rebound);
            }
            if error(self, infeasibility) < TOLERANCE_METRES_PER_SECOND || !self.budget.affords(2) {
                break;
            }
        }
        self.budget.is_factorised = 0;
        let is_near = error(self, infeasibility) < LOOSE_METRES_PER_SECOND * clamp(speed, 1.0, f64::MAX);
        for group in groups(self.rows) {
            match is_near {
                true => decide(group),
                false => group.iter_mut().for_each(Row::go_back),
            }
        }
        is_near
    }

    /// With impulses that could stop the whole mass from its greatest speed, which it returns.
    fn start(&mut self, friction: Friction) -> f64 {
        let rigidity = super::RIGIDITY * self.mass;
        let speed = self.rows.iter().fold(LEAST_METRES_PER_SECOND, |most, row| {
            let unmet = if bounds_of(row) == Bounds::Positive { -row.residual } else { row.residual.abs() };
            clamp(if row.is_force != 0 { unmet } else { 0.0 }, most, f64::MAX)
        });
        let product = self.mass * speed * speed;
        for row in self.rows.iter_mut() {
            (row.impulse, row.changes) = (0.0, [0.0; 2]);
            if bounds_of(row) == Bounds::Positive {
                row.speed = clamp(row.residual, speed * libm::sqrt(rigidity / row.stiffness), f64::MAX);
                (row.impulse, row.slack) = (product / row.speed, product / row.speed);
            }
        }
        if friction == Friction::Coulomb {
            friction::for_each_bound(self.rows, |group, bound| group.iter_mut().for_each(|row| row.set_bound(bound)));
        }
        for row in self.rows.iter_mut().filter(|row| bounds_of(row) == Bounds::Symmetric) {
            (row.slack, row.speed) = (0.5 * row.upper, product / (0.5 * row.upper));
        }
        speed
    }

    fn mean_product(&mut self) -> f64 {
        let bounded =
            groups(self.rows).filter(|group| matches!(bounds_of(&group[0]), Bounds::Positive | Bounds::Symmetric));
        let (sum, count) =
            bounded.fold((0.0, 0), |(sum, count), group| (sum + group[0].slack * group[0].speed, count + 1));
        sum / f64::from(count.max(1))
    }
}

/// A bound has changed. Everything within it is scaled along, so that it stays inside.
fn rebound(group: &mut [Row], bound: f64) {
    let scale = if group[0].upper > 0.0 { bound / group[0].upper } else { 0.0 };
    for row in group {
        (row.impulse, row.slack) = (row.impulse * scale, row.slack * scale);
        row.set_bound(bound);
    }
}

/// The size of a group's impulse, and how far that puts it from its symmetric bound, less its slack.
fn size_and_defect(group: &[Row]) -> (f64, f64) {
    let (size, bound) = (length(group[0].impulse, group.get(1).map_or(0.0, |row| row.impulse)), group[0].upper);
    (size, (bound * bound - size * size) / (2.0 * bound) - group[0].slack)
}

/// Eliminates the slack and the speed, for a step toward s z = `product`.
fn linearise(group: &mut [Row], product: f64) {
    let Row { slack, speed, upper: bound, stiffness, .. } = group[0];
    let unmet = |row: &Row| row.residual + (row.impulse - row.centre) / stiffness;
    match bounds_of(&group[0]) {
        Bounds::None => (group[0].weight, group[0].would) = (stiffness, group[0].trial()),
        Bounds::Zero => group.iter_mut().for_each(|row| (row.weight, row.would) = (0.0, 0.0)),
        Bounds::Positive => {
            let row = &mut group[0];
            row.weight = 1.0 / (1.0 / stiffness + speed / slack);
            row.would = row.impulse + row.weight * (product / slack - unmet(row));
        }
        Bounds::Symmetric => {
            let (size, defect) = size_and_defect(group);
            let (across, share) = (1.0 / stiffness + speed / bound, size / bound);
            let weights = [1.0 / (across + speed / slack * share * share), 1.0 / across];
            let mut pulls = [0.0; 2];
            for (index, row) in group.iter_mut().enumerate() {
                row.direction = if size > 0.0 { row.impulse / size } else { [1.0, 0.0][index] };
                (row.weight, pulls[index]) =
                    (weights[index], -unmet(row) - row.impulse / bound * (product - speed * defect) / slack);
            }
            let changes = weigh(group, pulls);
            group.iter_mut().zip(changes).for_each(|(row, change)| row.would = row.impulse + change);
        }
    }
}

/// A group's weights times one value for each of its rows.
fn weigh(group: &[Row], [x, y]: [f64; 2]) -> [f64; 2] {
    let [first, second] = group else { return [group[0].weight * x, 0.0] };
    let (cosine, sine) = (first.direction, second.direction);
    let (along, across) = ((x * cosine + y * sine) * first.weight, (y * cosine - x * sine) * second.weight);
    [along * cosine - across * sine, along * sine + across * cosine]
}

/// Turns each row's `would` into the change of its impulse, and finds those of the slack and the speed. Returns the
/// fraction of the step at which either would reach zero.
fn find_changes(group: &mut [Row], product: f64) -> f64 {
    let bounds = bounds_of(&group[0]);
    let slopes = [group[0].slope, group.get(1).map_or(0.0, |row| row.slope)];
    let given = if bounds == Bounds::Zero { [0.0; 2] } else { weigh(group, slopes) };
    group.iter_mut().zip(given).for_each(|(row, given)| row.would -= given + row.impulse);
    let of_slack = match bounds {
        Bounds::None | Bounds::Zero => return f64::MAX,
        Bounds::Positive => group[0].would,
        Bounds::Symmetric => {
            size_and_defect(group).1 - group.iter().map(|row| row.impulse * row.would).sum::<f64>() / group[0].upper
        }
    };
    let Row { slack, speed, .. } = group[0];
    let of_speed = (product - speed * (slack + of_slack)) / slack;
    group[0].changes = [of_slack, of_speed];
    let reach = |value: f64, change: f64| if change < -1e-9 * value { -value / change } else { f64::MAX };
    clamp(reach(slack, of_slack), 0.0, reach(speed, of_speed))
}

/// Whichever of the slack and the speed matters less is taken to be zero.
fn decide(group: &mut [Row]) {
    let (row, is_pair) = (&group[0], group.len() == 2);
    let is_at_bound = row.slack * row.coupling() < row.speed;
    let state = match bounds_of(row) {
        Bounds::Zero => state::AT_LOWER,
        Bounds::Positive if is_at_bound => state::AT_LOWER,
        Bounds::Symmetric if is_at_bound && is_pair => state::SLIDING,
        Bounds::Symmetric if is_at_bound => [state::AT_LOWER, state::AT_UPPER][usize::from(row.impulse > 0.0)],
        _ => state::ACTIVE,
    };
    for row in group {
        (row.state, row.impulse) = (state, if state == state::AT_LOWER { row.lower } else { row.clamped(row.impulse) });
    }
}
