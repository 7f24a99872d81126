//! Which bodies are in which sensors. Sensors have no pairs: each looks around itself at the end of every tick.

use super::Visit;
use super::ledger::Sightings;
use crate::memory::Arena;
use crate::physics::Physics;
use crate::physics::bodies::traits::SENSOR;
use crate::physics::queries::Posed;

pub fn find_visits<'a>(physics: &Physics<'_>, scratch: &'a Arena<'_>) -> Sightings<'a, Visit> {
    let (ledger, shapes, colliders) = (&physics.events.visits, &physics.shapes, &physics.bodies.collider);
    let mut sightings = ledger.start(scratch);
    if physics.events.sensors.is_empty() {
        return sightings;
    }
    let senses = |sensor: usize, row: usize| {
        colliders[sensor].is(SENSOR) && !colliders[row].is(SENSOR) && physics.may_meet(sensor, row)
    };
    let mut see =
        |sensor, row| sightings.see(ledger, Visit { sensor: physics.id_of(sensor), body: physics.id_of(row) }, true);
    for sensor in physics.events.sensors.iter().map(|&slot| physics.slots.row(slot)) {
        physics.moving_within(physics.bodies.bounds[sensor], &mut |row| {
            if senses(sensor, row) && physics.posed(row).overlaps(&physics.posed(sensor), shapes) {
                see(sensor, row);
            }
        });
    }
    // A body that moves further than it is thick may have crossed a sensor between two looks.
    for row in (0..physics.awake()).filter(|&row| physics.bodies.travel[row].shift.length() > colliders[row].thickness)
    {
        let (end, shift) = (physics.posed(row), physics.bodies.travel[row].shift);
        let start = Posed { pose: end.pose.shifted(-shift), ..end };
        physics.rows_within(start.bounds(shapes).swept(shift), &mut |sensor| {
            if senses(sensor, row) && !end.overlaps(&physics.posed(sensor), shapes) {
                let mut reach = 1.0;
                start.cast(&physics.posed(sensor), shapes, (shift, &mut reach), &mut |_, _, _| ());
                if reach > 0.0 && reach < 1.0 {
                    see(sensor, row);
                }
            }
        });
    }
    sightings
}
