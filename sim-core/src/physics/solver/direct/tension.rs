//! Geometric stiffness: a link under tension is a spring about its own centre, and a rod under tension is one between its
//! ends (Tournier and others).
//!
//! Where such a spring is too quick for the sub-step it is taken implicitly, which adds its stiffness times the square of the
//! sub-step to the inertia. That moves with the smoothed velocity, so it calms a quiver and takes nothing from a swing.

use super::body::Body;
use super::matrix::add_scaled;
use super::rows::{Kind, Row};
use super::sources::clamp;

/// A solve is repeated if its tension is this many times what the inertia allowed for, as when a chain snaps taut.
const SNAP_RATIO: f64 = 2.0;
/// The stiffness of a rod's sway when it needs none.
const NEXT_TO_NOTHING: f64 = 1e-30;

/// Before a tick's first solve, from the last tick's impulses.
pub fn lend(bodies: &mut [Body], rows: &mut [Row], seconds: f64) {
    measure(bodies, rows, seconds);
    for body in bodies {
        [body.added_inertia, body.kept] = [shortfall(body.tension, body.swing_inertia); 2];
    }
    for row in sways(rows) {
        [row.stiffness, row.kept] = [shortfall(row.tension, 1.0 / row.coupling()) + NEXT_TO_NOTHING; 2];
    }
}

/// Lends more where the last solve has shown the need, and returns whether it did. What is added brings no momentum, so a
/// snap makes no energy.
pub fn lend_more(bodies: &mut [Body], rows: &mut [Row], seconds: f64) -> bool {
    measure(bodies, rows, seconds);
    let has_snapped = bodies.iter().any(|body| body.tension > SNAP_RATIO * (body.swing_inertia + body.added_inertia))
        || sways(rows).any(|row| row.tension > SNAP_RATIO * (1.0 / row.coupling() + row.stiffness));
    if has_snapped {
        for body in bodies.iter_mut() {
            body.added_inertia =
                clamp(shortfall(SNAP_RATIO * body.tension, body.swing_inertia), body.added_inertia, f64::MAX);
        }
        for row in sways(rows) {
            row.stiffness = clamp(shortfall(SNAP_RATIO * row.tension, 1.0 / row.coupling()), row.stiffness, f64::MAX);
        }
    }
    has_snapped
}

/// The momentum that a sub-step starts from, with none of this solver's impulses in it.
pub fn free_momentum(bodies: &mut [Body], rows: &mut [Row]) {
    for body in bodies.iter_mut() {
        body.momentum = body.velocity;
        add_scaled(&mut body.momentum, &body.applied, -1.0);
        if body.kept > 0.0 {
            let of_lent = body.inertia_times(body.kept, &body.smooth);
            add_scaled(&mut body.momentum, &of_lent, 1.0);
        }
    }
    for row in sways(rows) {
        row.centre = row.kept * (row.times(|body| bodies.get(body).map(|it| &it.smooth)) - row.target);
    }
}

pub fn end_sub_step(bodies: &mut [Body], rows: &mut [Row]) {
    for body in bodies {
        body.kept = body.added_inertia;
        body.smooth = core::array::from_fn(|index| 0.5 * (body.smooth[index] + body.velocity[index]));
    }
    sways(rows).for_each(|row| row.kept = row.stiffness);
}

/// For the solve that ends the tick, in which a sway resists any change of its speed.
pub fn hold_transverse_rows(bodies: &[Body], rows: &mut [Row]) {
    for row in sways(rows) {
        row.centre =
            row.impulse + row.stiffness * (row.times(|body| bodies.get(body).map(|it| &it.velocity)) - row.target);
    }
}

fn sways(rows: &mut [Row]) -> impl Iterator<Item = &mut Row> {
    rows.iter_mut().filter(|row| row.role.is(Kind::Transverse))
}

/// Leaves each body's tension, and each sway's. A rod's sways follow its other rows.
fn measure(bodies: &mut [Body], rows: &mut [Row], seconds: f64) {
    bodies.iter_mut().for_each(|body| body.tension = 0.0);
    let (mut place, mut pull) = (u32::MAX, 0.0);
    for row in rows.iter_mut().filter(|row| row.role.is_of_a_joint()) {
        if row.role.is(Kind::Transverse) {
            row.tension = if row.place == place { pull * f64::from(row.bending) } else { 0.0 };
            continue;
        }
        pull = row.impulse.abs() * seconds
            + if core::mem::replace(&mut place, row.place) == row.place { pull } else { 0.0 };
        for (&body, arm) in row.bodies.iter().zip(row.arms) {
            if let Some(body) = bodies.get_mut(body as usize) {
                body.tension += row.impulse.abs() * seconds * f64::from(arm);
            }
        }
    }
}

fn shortfall(wanted: f64, own: f64) -> f64 {
    clamp(wanted - own, 0.0, f64::MAX)
}
