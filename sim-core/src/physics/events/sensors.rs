//! Which colliders are in which sensors. Sensors have no pairs: each looks around itself at the end of every tick.
//!
//! Where fewer colliders are awake than there are sensors, those look instead, so a sensor where nothing moves costs nothing.

use glam::Vec3;

use super::Visit;
use super::tracker::{Observations, Tracker};
use crate::memory::Arena;
use crate::physics::bodies::BodyKind;
use crate::physics::colliders::ColliderView;
use crate::physics::colliders::flags::SENSOR;
use crate::physics::queries::Posed;
use crate::physics::space::Space;

pub fn find_visits<'a>(
    space: &Space<'_>,
    tracker: &Tracker<'_, Visit>,
    scratch: &'a Arena<'_>,
) -> Observations<'a, Visit> {
    let (bodies, shapes, mut observations) = (&space.bodies, &space.shapes, tracker.start(scratch));
    if space.colliders.sensors.is_empty() {
        return observations;
    }
    let senses = |sensor: ColliderView<'_>, other: ColliderView<'_>| {
        sensor.is(SENSOR) && !other.is(SENSOR) && space.may_meet(sensor, other)
    };
    let mut see = |sensor: ColliderView<'_>, other: ColliderView<'_>| {
        let (sensor_collider, collider) = (sensor.id(), other.id());
        observations.see(
            tracker,
            Visit { sensor: bodies.id(sensor.row), body: bodies.id(other.row), sensor_collider, collider },
            true,
        );
    };
    let meet = |sensor: ColliderView<'_>, other: ColliderView<'_>| {
        senses(sensor, other)
            && (Posed::of(other).overlaps(&Posed::of(sensor), shapes) || crossed(space, sensor, other))
    };
    let is_quiet = *space.colliders.has_new_sensors == 0 && bodies.awake() < space.colliders.sensors.len();
    let mut look_around = |sensor: ColliderView<'_>| {
        space.moving_within(sensor.bounds().swept(-shift_of(space, sensor.row)), &mut |other| {
            if meet(sensor, other) {
                see(sensor, other);
            }
        });
    };
    if is_quiet {
        let awake = || (0..bodies.awake()).flat_map(|row| space.colliders_of(row));
        awake().filter(|it| it.is(SENSOR)).for_each(look_around);
        for other in awake() {
            let at_rest = space.statics_within(*other.bounds()).chain(space.sleepers_within(*other.bounds()));
            at_rest.filter(|&sensor| meet(sensor, other)).for_each(|sensor| see(sensor, other));
        }
    } else {
        space.colliders.sensors.iter().for_each(|&key| look_around(space.collider(key)));
    }
    // Bounds hold the path that was forecast, but a body may have been sent another way.
    let fast = (0..bodies.awake()).filter(|&row| bodies.travel[row].shift.length() > space.own(row).shape().thickness);
    for other in fast.flat_map(|row| space.colliders_of(row)) {
        space.all_within(space.tight_bounds(other).swept(-bodies.travel[other.row].shift), &mut |sensor| {
            if senses(sensor, other)
                && !sensor.bounds().swept(-shift_of(space, sensor.row)).overlaps(other.bounds())
                && crossed(space, sensor, other)
            {
                see(sensor, other);
            }
        });
    }
    if is_quiet {
        observations.assume(tracker, |visit| {
            let at_rest = |collider| space.find_collider(collider).ok().filter(|it| it.row >= bodies.awake());
            at_rest(visit.sensor_collider)
                .zip(at_rest(visit.collider))
                .is_some_and(|(sensor, other)| senses(sensor, other) && bodies.kind(other.row) != BodyKind::Static)
        });
    }
    observations
}

fn shift_of(space: &Space<'_>, row: usize) -> Vec3 {
    if row < space.bodies.awake() { space.bodies.travel[row].shift } else { Vec3::ZERO }
}

/// Whether they met between two looks, as they may if they moved further against each other than one of them is thick.
fn crossed(space: &Space<'_>, sensor: ColliderView<'_>, other: ColliderView<'_>) -> bool {
    let (shift, end, mut reach) = (shift_of(space, other.row) - shift_of(space, sensor.row), Posed::of(other), 1.0);
    if shift.length() > other.shape().thickness {
        let start = Posed { pose: end.pose.shifted(-shift), ..end };
        start.cast(&Posed::of(sensor), &space.shapes, (shift, &mut reach), &mut |_, _, _| ());
    }
    reach > 0.0 && reach < 1.0
}
