//! Stretches the bounds of fast colliders over the whole of the coming tick, so that all which they may meet is paired.

use super::bounds::Placed;
use super::movers;
use crate::lanes::{Lanes, Mask, Vec3s, dispatch, set_lanes};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::physics::colliders::ColliderView;
use crate::physics::colliders::flags::{MOVED, STRETCHED};
use crate::physics::constants::{BOUNDS_LEAD_METRES, BOUNDS_MARGIN_METRES};
use crate::physics::geometry::Aabb;
use crate::physics::parameters::Parameters;
use crate::physics::space::{Forecast, Forecasts, LEAST_MARGIN_METRES, Space, loosen};
use crate::threads::team::ThreadTeam;

const BODIES_PER_CHUNK: usize = 256;

/// Marks of a row: it is not slow, its bounds may have to change, and its sole collider has new ones.
const FAST: u8 = 1;
const DOUBTFUL: u8 = 2;
const OUTGROWN: u8 = 4;

/// Awake rows stay where they are from here until the bodies have moved.
pub fn look_ahead<'a>(
    space: &mut Space<'_>,
    parameters: &Parameters,
    scratch: &'a Arena<'_>,
    team: &ThreadTeam<'_>,
) -> Forecasts<'a> {
    if space.movers.is_due(0) {
        scratch.scoped(|scratch| movers::rebuild(space, scratch, team));
    }
    let (awake, simd) = (space.bodies.awake(), team.simd);
    let list = scratch.scratch::<Forecast>(padded(awake));
    let any_is_fast = scratch.scoped(|scratch| {
        let (marks, bounds, seen) =
            (scratch.scratch::<u8>(padded(awake)), scratch.scratch::<Aabb>(padded(awake)), &*space);
        team.for_each(
            (&mut *list, (&mut *marks, &mut *bounds)),
            padded(awake),
            BODIES_PER_CHUNK,
            |first, (list, (marks, bounds))| {
                dispatch!(simd, forecast_rows(seen, parameters, first, list, marks));
                for (row, ((marks, bounds), forecast)) in (first..awake).zip(marks.iter_mut().zip(bounds).zip(list)) {
                    if *marks & DOUBTFUL != 0
                        && seen.colliders.has_sole(row)
                        && let Some(new) = new_bounds(seen, seen.own(row), forecast)
                    {
                        (*marks, *bounds) = (*marks | OUTGROWN, new);
                    }
                }
            },
        );
        for row in (0..awake).filter(|&row| marks[row] & DOUBTFUL != 0) {
            stretch(space, row, &list[row], (marks[row] & OUTGROWN != 0).then(|| bounds[row]));
        }
        marks[..awake].iter().fold(0, |all, marks| all | marks) & FAST != 0
    });
    Forecasts(if any_is_fast { &list[..awake] } else { &[] })
}

#[inline(always)]
fn forecast_rows<L: Lanes>(
    space: &Space<'_>,
    parameters: &Parameters,
    first: usize,
    list: &mut [Forecast],
    marks: &mut [u8],
) {
    let (own, placed) = (&space.colliders.own, Placed::new(&space.bodies, &space.colliders.own.fixture, &space.shapes));
    let live = marks.len().min(space.bodies.awake() - first);
    let marks = &mut marks[..live];
    let vectors = list.chunks_exact_mut(L::WIDTH).zip(marks.chunks_mut(L::WIDTH));
    for (row, (list, marks)) in (first..).step_by(L::WIDTH).zip(vectors) {
        let fast = space.forecast::<L>(row, parameters, list).bits();
        for (marks, flags) in marks.iter_mut().zip(&own.flags[row..]) {
            *marks = u8::from(flags & STRETCHED != 0) * DOUBTFUL;
        }
        if fast != 0 {
            let (shift, turn_metres) = Vec3s::from_row(L::gather(|lane| list[lane].rows()[0]));
            let outside = placed.may_leave(row, &own.bounds[row..][..marks.len()], shift, turn_metres);
            for lane in set_lanes(fast) {
                let is_sole = space.colliders.has_sole(row + lane);
                let must_change = !is_sole || outside >> lane & 1 == 1;
                marks[lane] |= FAST | (u8::from(must_change) * DOUBTFUL);
            }
        }
    }
}

#[inline(always)]
fn needed(space: &Space<'_>, collider: ColliderView<'_>, tight: Aabb, forecast: &Forecast) -> Aabb {
    let mut turned = tight.grown(forecast.turn_metres);
    if forecast.turn_metres > BOUNDS_MARGIN_METRES {
        // However it turns, it stays as near to the centre.
        let centre = space.bodies.centre(collider.row, collider.origin());
        let reach = (tight.min - centre).abs().max((tight.max - centre).abs()).length();
        (turned.min, turned.max) = (turned.min.max(centre - reach), turned.max.min(centre + reach));
    }
    turned.swept(forecast.shift).grown(LEAST_MARGIN_METRES)
}

#[inline(always)]
fn is_stretched(forecast: &Forecast) -> bool {
    forecast.shift.abs().max_element() + forecast.turn_metres > BOUNDS_LEAD_METRES
}

/// Unless those that it has will serve.
fn new_bounds(space: &Space<'_>, collider: ColliderView<'_>, forecast: &Forecast) -> Option<Aabb> {
    let origin = collider.origin();
    let tight = space.tight_bounds(collider, origin);
    let needed = needed(space, collider, tight, forecast);
    if !space.own(collider.row).is(STRETCHED) && collider.bounds().seen_from(origin).contains(&needed) {
        return None;
    }
    let loose = loosen(
        if is_stretched(forecast) { tight } else { tight.swept(forecast.shift) },
        collider.shape(),
        forecast.shift,
    );
    Some(loose.union(needed.grown(LEAST_MARGIN_METRES)).in_world(origin))
}

/// `of_sole` is what was found for a sole collider.
fn stretch(space: &mut Space<'_>, row: usize, forecast: &Forecast, of_sole: Option<Aabb>) {
    let mut has_changed = false;
    space.for_each_key(row, |space, key| {
        let found = if key.attached().is_none() { of_sole } else { new_bounds(space, space.collider(key), forecast) };
        if let Some(bounds) = found {
            let (rows, index) = space.colliders.place_mut(key, row);
            // A static collider that was put where it had searched, but had left, did not have it search afresh.
            let (searched, left) = (rows.searched[index], rows.bounds[index]);
            rows.searched[index] = Aabb { min: searched.min.max(left.min), max: searched.max.min(left.max) };
            (rows.bounds[index], rows.flags[index], has_changed) = (bounds, rows.flags[index] | MOVED, true);
            space.movers.update(rows.leaf[index], bounds);
        }
    });
    let flags = &mut space.colliders.own.flags[row];
    *flags = *flags & !STRETCHED | (u8::from(has_changed && is_stretched(forecast)) * STRETCHED);
}
