//! Stretches the bounds of fast colliders over the whole of the coming tick, so that all which they may meet is paired.

use crate::physics::colliders::flags::{MOVED, STRETCHED};
use crate::physics::constants::{BOUNDS_LEAD_METRES, BOUNDS_MARGIN_METRES};
use crate::physics::parameters::Parameters;
use crate::physics::space::{Forecast, LEAST_MARGIN_METRES, Space, loosen};

pub fn stretch_bounds(space: &mut Space<'_>, parameters: &Parameters) {
    for row in 0..space.bodies.awake() {
        let was_stretched = space.colliders.own.flags[row] & STRETCHED != 0;
        if was_stretched || !space.is_slow(row, parameters.tick_seconds) {
            stretch(space, row, &space.forecast(row, parameters), was_stretched);
        }
    }
}

fn stretch(space: &mut Space<'_>, row: usize, forecast: &Forecast, was_stretched: bool) {
    let is_stretched = forecast.shift.abs().max_element() + forecast.turn_metres > BOUNDS_LEAD_METRES;
    let flags = &mut space.colliders.own.flags[row];
    *flags = *flags & !STRETCHED | (u8::from(is_stretched) * STRETCHED);
    space.for_each_key(row, |space, key| {
        let collider = space.collider(key);
        let tight = space.tight_bounds(collider);
        let mut turned = tight.grown(forecast.turn_metres);
        if forecast.turn_metres > BOUNDS_MARGIN_METRES {
            // However it turns, it stays as near to the centre.
            let centre = space.bodies.centre(row);
            let reach = (tight.min - centre).abs().max((tight.max - centre).abs()).length();
            (turned.min, turned.max) = (turned.min.max(centre - reach), turned.max.min(centre + reach));
        }
        let needed = turned.swept(forecast.shift).grown(LEAST_MARGIN_METRES);
        if was_stretched || !collider.bounds().contains(&needed) {
            let (bounds, leaf) = (
                loosen(
                    if is_stretched { tight } else { tight.swept(forecast.shift) },
                    collider.shape(),
                    forecast.shift,
                )
                .union(needed.grown(LEAST_MARGIN_METRES)),
                collider.leaf(),
            );
            let (rows, index) = space.colliders.place_mut(key, row);
            (rows.bounds[index], rows.flags[index]) = (bounds, rows.flags[index] | MOVED);
            space.movers.update(leaf, bounds);
        }
    });
}
