//! Which colliders are in which sensors. Sensors have no pairs: each looks around itself at the end of every tick.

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
        space.moving_within(*sensor.bounds(), &mut |other| {
            if senses(sensor, other) && Posed::of(other).overlaps(&Posed::of(sensor), shapes) {
                see(sensor, other);
            }
        });
    }
    // A body that moves further than it is thick may have crossed a sensor between two looks.
    let fast = (0..bodies.awake()).filter(|&row| bodies.travel[row].shift.length() > space.own(row).shape().thickness);
    for other in fast.flat_map(|row| space.colliders_of(row)) {
        let (end, shift) = (Posed::of(other), bodies.travel[other.row].shift);
        let start = Posed { pose: end.pose.shifted(-shift), ..end };
        space.all_within(start.bounds(shapes).swept(shift), &mut |sensor| {
            if senses(sensor, other) && !end.overlaps(&Posed::of(sensor), shapes) {
                let mut reach = 1.0;
                start.cast(&Posed::of(sensor), shapes, (shift, &mut reach), &mut |_, _, _| ());
                if reach > 0.0 && reach < 1.0 {
                    see(sensor, other);
                }
            }
        });
    }
    observations
}
