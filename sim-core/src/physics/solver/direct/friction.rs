//! Coulomb's law: a contact's friction is bounded by its normal impulses.

use super::problem::WorkBudget;
use super::rows::{Kind, Row, groups, length, state};

/// A bound that changes by less than this share, or by less than is worth that speed, has settled.
const SETTLED_SHARE: f64 = 0.03;
const SETTLED_METRES_PER_SECOND: f64 = 1e-3;
/// A contact that slips faster than this before a solve is guessed to go on sliding.
const SLIDING_METRES_PER_SECOND: f64 = 0.5;

/// Calls `each` with every contact's tangents, and with its twist, and the bound of those.
pub fn for_each_bound(rows: &mut [Row], mut each: impl FnMut(&mut [Row], f64)) {
    let (mut bounds, mut load) = ([0.0; 2], 0.0);
    for group in groups(rows) {
        let row = &group[0];
        let resisted = f64::from(row.friction[0]) * load;
        match row.role.kind() {
            Kind::Normal => {
                let earlier = if row.role.index() == 0 { [0.0; 2] } else { bounds };
                load = row.impulse + if row.role.index() == 0 { 0.0 } else { load };
                bounds = [0, 1].map(|part| earlier[part] + f64::from(row.friction[part]) * row.impulse);
            }
            Kind::Tangent if row.role.index() == 0 => each(group, bounds[0]),
            Kind::Tangent => each(group, resisted),
            Kind::Twist => each(group, bounds[1] + resisted),
            _ => {}
        }
    }
}

/// From the normal impulses as they are. Returns whether that changes any friction by enough to matter.
pub fn update(rows: &mut [Row], budget: &mut WorkBudget) -> bool {
    let mut has_changed = false;
    for_each_bound(rows, |group, bound| {
        let row = &group[0];
        let change = if row.state == state::ACTIVE { size(group) - bound } else { (bound - row.upper).abs() };
        has_changed |= change > SETTLED_SHARE * bound && change * row.coupling() > SETTLED_METRES_PER_SECOND;
        let state = match (bound > 0.0, row.upper > 0.0) {
            (false, _) => state::AT_LOWER,
            (true, false) => guess(group, false),
            (true, true) => row.state,
        };
        budget.is_factorised &= u32::from(state == row.state);
        set(group, bound, state);
    });
    has_changed
}

/// From the last tick's impulses, and the rows' residuals.
pub fn begin(rows: &mut [Row]) {
    for_each_bound(rows, |group, bound| {
        let state =
            if bound > 0.0 { guess(group, size(group) > (1.0 - SETTLED_SHARE) * bound) } else { state::AT_LOWER };
        set(group, bound, state);
    });
}

fn guess(group: &[Row], is_at_bound: bool) -> u16 {
    match group {
        [first, second] if is_at_bound || length(first.residual, second.residual) > SLIDING_METRES_PER_SECOND => {
            state::SLIDING
        }
        [twist] if is_at_bound => [state::AT_LOWER, state::AT_UPPER][usize::from(twist.impulse > 0.0)],
        _ => state::ACTIVE,
    }
}

fn size(group: &[Row]) -> f64 {
    length(group[0].impulse, group.get(1).map_or(0.0, |row| row.impulse))
}

fn set(group: &mut [Row], bound: f64, state: u16) {
    for row in group {
        row.set_bound(bound);
        row.state = state;
    }
}
