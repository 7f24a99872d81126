//! Which colliders are in which sensors. Sensors have no pairs: each looks around itself at the end of every tick.

use glam::Vec3;

use super::Visit;
use super::tracker::{Observations, Tracker};
use crate::memory::Arena;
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
    for sensor in space.colliders.sensors.iter().map(|&key| space.collider(key)) {
        space.moving_within(sensor.bounds().swept(-shift_of(space, sensor.row)), &mut |other| {
            if senses(sensor, other)
                && (Posed::of(other).overlaps(&Posed::of(sensor), shapes) || crossed(space, sensor, other))
            {
                see(sensor, other);
            }
        });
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
