//! Which colliders are in which sensors. Sensors have no pairs: each looks around itself at the end of every tick.
//!
//! Where fewer colliders are awake than there are sensors, those look instead, so a sensor where nothing moves costs nothing.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Visit;
use super::tracker::{Observations, Tracker};
use crate::Capacities;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::bodies::BodyKind;
use crate::physics::colliders::flags::SENSOR;
use crate::physics::colliders::{ColliderView, Key};
use crate::physics::queries::Posed;
use crate::physics::space::Space;
use crate::threads::team::ThreadTeam;

const LOOKS_PER_CHUNK: usize = 16;
/// A chunk that finds more looks again, on the leading thread.
const VISITS_PER_CHUNK: usize = 255;
const MOST_CHUNKS: u32 = 128;

/// What some looks found.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Chunk {
    count: u64,
    /// The keys of a sensor and of what is in it, or else [`NONE`] and the place of a visit that is open.
    visits: [[u32; 2]; VISITS_PER_CHUNK],
}

const fn chunks(touches: u32) -> u32 {
    if touches / 64 < MOST_CHUNKS { touches / 64 + 1 } else { MOST_CHUNKS }
}

pub const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Chunk>(chunks(capacities.touches) as u64)
}

pub fn find_visits<'a>(
    space: &Space<'_>,
    tracker: &Tracker<'_, Visit>,
    scratch: &'a Arena<'_>,
    team: &ThreadTeam<'_>,
) -> Observations<'a, Visit> {
    let (bodies, sensors, mut observations) = (&space.bodies, &*space.colliders.sensors, tracker.start(scratch));
    if sensors.is_empty() {
        return observations;
    }
    let is_quiet = *space.colliders.has_new_sensors == 0 && bodies.awake() < sensors.len();
    let looks = &Looks { space, sensors: if is_quiet { &[] } else { sensors } };
    let (staging, count) = (
        scratch.scratch::<Chunk>(chunks(tracker.open.capacity() as u32) as usize),
        looks.sensors.len() + bodies.awake(),
    );
    for first in (0..count).step_by(staging.len() * LOOKS_PER_CHUNK) {
        let of_chunk = |chunk: usize| (first + chunk * LOOKS_PER_CHUNK..count).take(LOOKS_PER_CHUNK);
        let chunks = (count - first).div_ceil(LOOKS_PER_CHUNK).min(staging.len());
        team.for_each(&mut *staging, chunks, 1, |index, chunk| {
            let Chunk { count, visits } = &mut chunk[0];
            *count = 0;
            looks.take(of_chunk(index), &mut |sensor, other| {
                let open = tracker.open.binary_search(&visit(space, sensor, other));
                let found = open.map_or([sensor.key.0, other.key.0], |place| [NONE, place as u32]);
                visits.get_mut(*count as usize).into_iter().for_each(|place| *place = found);
                *count += 1;
            });
        });
        for (index, chunk) in staging[..chunks].iter().enumerate() {
            let Some(visits) = chunk.visits.get(..chunk.count as usize) else {
                looks.take(of_chunk(index), &mut |sensor, other| {
                    observations.see(tracker, visit(space, sensor, other), true)
                });
                continue;
            };
            for &[sensor, other] in visits {
                match sensor {
                    NONE => observations.keep(other as usize),
                    _ => observations.begin(visit(space, space.collider(Key(sensor)), space.collider(Key(other)))),
                }
            }
        }
    }
    if is_quiet {
        observations.assume(tracker, |visit| {
            let at_rest = |collider| space.find_collider(collider).ok().filter(|it| it.row >= bodies.awake());
            at_rest(visit.sensor_collider).zip(at_rest(visit.collider)).is_some_and(|(sensor, other)| {
                looks.senses(sensor, other) && bodies.kind(other.row) != BodyKind::Static
            })
        });
    }
    observations
}

fn visit(space: &Space<'_>, sensor: ColliderView<'_>, other: ColliderView<'_>) -> Visit {
    Visit {
        sensor: space.bodies.id(sensor.row),
        body: space.bodies.id(other.row),
        sensor_collider: sensor.id(),
        collider: other.id(),
    }
}

/// Is told of a sensor, and of a collider that is in it.
type Found<'a> = &'a mut dyn FnMut(ColliderView<'_>, ColliderView<'_>);

/// One look from each of these sensors, and then one from each awake body.
struct Looks<'a> {
    space: &'a Space<'a>,
    /// All of them, or none if the awake bodies are to look in their place.
    sensors: &'a [Key],
}

impl Looks<'_> {
    fn take(&self, looks: impl Iterator<Item = usize>, found: Found<'_>) {
        for look in looks {
            match self.sensors.get(look) {
                Some(&sensor) => self.around_sensor(self.space.collider(sensor), found),
                None => self.around_body(look - self.sensors.len(), found),
            }
        }
    }

    fn around_sensor(&self, sensor: ColliderView<'_>, found: Found<'_>) {
        self.space.moving_within(sensor.bounds().swept(-shift_of(self.space, sensor.row)), &mut |other| {
            if self.holds(sensor, other) {
                found(sensor, other);
            }
        });
    }

    fn around_body(&self, row: usize, found: Found<'_>) {
        if self.sensors.is_empty() {
            self.where_body_is(row, found);
        }
        let shift = self.space.bodies.travel[row].shift;
        if shift.length() > self.space.own(row).shape().thickness {
            self.along_path(row, shift, found);
        }
    }

    fn where_body_is(&self, row: usize, found: Found<'_>) {
        let space = self.space;
        for own in space.colliders_of(row) {
            if own.is(SENSOR) {
                self.around_sensor(own, found);
                continue;
            }
            let at_rest = space.statics_within(*own.bounds()).chain(space.sleepers_within(*own.bounds()));
            at_rest.filter(|&sensor| self.holds(sensor, own)).for_each(|sensor| found(sensor, own));
        }
    }

    /// Bounds hold the path that was forecast, but a body may have been sent another way.
    fn along_path(&self, row: usize, shift: Vec3, found: Found<'_>) {
        let space = self.space;
        for own in space.colliders_of(row) {
            space.all_within(
                space.tight_bounds(own, own.origin()).swept(-shift).in_world(own.origin()),
                &mut |sensor| {
                    if self.senses(sensor, own)
                        && !sensor.bounds().swept(-shift_of(space, sensor.row)).overlaps(own.bounds())
                        && crossed(space, sensor, own)
                    {
                        found(sensor, own);
                    }
                },
            );
        }
    }

    fn senses(&self, sensor: ColliderView<'_>, other: ColliderView<'_>) -> bool {
        sensor.is(SENSOR) && !other.is(SENSOR) && self.space.may_meet(sensor, other)
    }

    fn holds(&self, sensor: ColliderView<'_>, other: ColliderView<'_>) -> bool {
        let posed = |collider| Posed::of(collider, other.origin());
        self.senses(sensor, other)
            && (posed(other).overlaps(&posed(sensor), &self.space.shapes) || crossed(self.space, sensor, other))
    }
}

fn shift_of(space: &Space<'_>, row: usize) -> Vec3 {
    if row < space.bodies.awake() { space.bodies.travel[row].shift } else { Vec3::ZERO }
}

/// Whether they met between two looks, as they may if they moved further against each other than one of them is thick.
fn crossed(space: &Space<'_>, sensor: ColliderView<'_>, other: ColliderView<'_>) -> bool {
    let (shift, end, mut reach) =
        (shift_of(space, other.row) - shift_of(space, sensor.row), Posed::of(other, other.origin()), 1.0);
    if shift.length() > other.shape().thickness {
        let start = Posed { pose: end.pose.shifted(-shift), ..end };
        start.cast(&Posed::of(sensor, end.origin), &space.shapes, (shift, &mut reach), &mut |_, _, _| ());
    }
    reach > 0.0 && reach < 1.0
}
