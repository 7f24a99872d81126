//! What happened in the last tick, as lists. They are state, so a restored game reads the same events.

mod contacts;
mod debris;
mod impacts;
mod sensors;
mod tracker;

use bytemuck::{Pod, Zeroable};

pub use self::impacts::Impact;
use self::tracker::Tracker;
use super::bodies::{BodyId, BodyKind};
use super::colliders::{ColliderId, ColliderView};
use super::joints::BrokenJoint;
use super::space::Space;
use crate::invariant::{Checked, is_within, require};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::memory::state::state;
use crate::memory::stream::Stream;
use crate::threads::team::ThreadTeam;
use crate::{Capacities, Dropped};

/// Two colliders that touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Contact {
    /// The lower handle.
    pub a: BodyId,
    /// The higher.
    pub b: BodyId,
    /// On `a`.
    pub collider_a: ColliderId,
    /// On `b`.
    pub collider_b: ColliderId,
}

impl Contact {
    fn between(space: &Space<'_>, colliders: [ColliderView<'_>; 2]) -> Self {
        let [a, b] = colliders.map(|it| (space.bodies.id(it.row), it.id()));
        let ((a, collider_a), (b, collider_b)) = (a.min(b), a.max(b));
        Self { a, b, collider_a, collider_b }
    }
}

/// A collider in a sensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Visit {
    /// The sensor's body.
    pub sensor: BodyId,
    /// The body in it.
    pub body: BodyId,
    /// The sensor itself.
    pub sensor_collider: ColliderId,
    /// Which of the body's colliders is in it.
    pub collider: ColliderId,
}

/// The events of the last tick. Each list is sorted by its handles. A pair is two colliders, so a body with several may have
/// several events with one other body.
///
/// Contacts, impacts and sleep are listed for bodies that [ask for them](super::BodyDef::events). Each beginning has
/// exactly one end, in a later tick: also when a body is removed or changed, so a handle in an end may be stale. Falling
/// asleep ends nothing.
///
/// ```
/// use sim_core::glam::Vec3;
/// use sim_core::physics::{BodyDef, Shape};
/// use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial};
///
/// const CAPACITIES: Capacities = Capacities::for_bodies(2);
/// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
/// let mut world = World::new(&mut region, &CAPACITIES, &Settings::default().with_gravity(Vec3::ZERO))?;
/// world.physics.create(&BodyDef::fixed(Shape::cuboid(1.0, 1.0, 1.0)))?;
/// let ball = BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::Y * 1.5).with_mass(2.0).with_events(true);
/// world.physics.create(&ball.with_velocity(Vec3::NEG_Y * 3.0))?;
///
/// world.tick(&Serial);
/// assert!((world.physics.events().impacts[0].impulse - 6.0).abs() < 0.01);
/// # Ok::<(), sim_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Events<'a> {
    /// Pairs that began to touch.
    pub contacts_begun: &'a [Contact],
    /// Pairs that ceased to.
    pub contacts_ended: &'a [Contact],
    /// Every pair that has begun and not ended.
    pub touching: &'a [Contact],
    /// Meetings at [`Settings::impact_speed`](crate::Settings::impact_speed) or more: a pair's hardest point.
    pub impacts: &'a [Impact],
    /// Bodies that came into a sensor. One that crosses it within a tick enters, and leaves in the next.
    pub sensors_entered: &'a [Visit],
    /// Bodies that went out of one.
    pub sensors_exited: &'a [Visit],
    /// Every visit that has begun and not ended.
    pub in_sensors: &'a [Visit],
    /// Bodies that fell asleep.
    pub slept: &'a [BodyId],
    /// Bodies that woke, or were removed while asleep.
    pub woke: &'a [BodyId],
    /// Joints that broke.
    pub broken_joints: &'a [BrokenJoint],
}

state! {
    pub(super) struct EventLists<'r>(capacities: &Capacities) {
        contacts: Tracker<'r, Contact> = (capacities.touches, capacities.events),
        visits: Tracker<'r, Visit> = (capacities.touches, capacities.events),
        sleep: Tracker<'r, BodyId> = (capacities.moving_bodies(), capacities.events),
        impacts: Stream<'r, Impact> = capacities.events,
        pub broken: Stream<'r, BrokenJoint> = capacities.events,
    }
}

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let (bodies, touches, events) = (capacities.moving_bodies(), capacities.touches, capacities.events);
    bytes_of::<Contact>(events as u64)
        + bytes_of::<f32>(if capacities.colliders == 0 { 0 } else { capacities.bodies as u64 })
        + Tracker::<Visit>::scratch_bytes(touches, events)
        + sensors::scratch_bytes(capacities)
        + Tracker::<BodyId>::scratch_bytes(bodies, events)
}

impl EventLists<'_> {
    pub fn raise_marks(&self, marks: &mut Capacities) {
        let (contacts, visits, sleep) = (&self.contacts, &self.visits, &self.sleep);
        let of_pairs = [contacts.begun.len(), contacts.ended.len(), visits.begun.len(), visits.ended.len()];
        let of_others = [sleep.begun.len(), sleep.ended.len(), self.impacts.len(), self.broken.len()];
        marks.events = of_pairs.into_iter().chain(of_others).fold(marks.events as usize, usize::max) as u32;
        marks.touches = marks.touches.max(contacts.open.len().max(visits.open.len()) as u32);
    }

    /// How many watched bodies are known to sleep.
    pub fn sleepers(&self) -> usize {
        self.sleep.open.len()
    }

    /// Their handles may be stale, and so anything.
    pub fn check(&self) -> Checked {
        let are_in_order = self.contacts.is_in_order() && self.visits.is_in_order() && self.sleep.is_in_order();
        require(are_in_order, "some events are out of order")?;
        let are_finite = self.broken.iter().all(|it| is_within([it.force, it.torque], f32::MAX));
        require(are_finite && self.impacts.iter().all(Impact::is_in_range), "an event is out of range")
    }

    pub fn view(&self) -> Events<'_> {
        let EventLists { contacts, visits, sleep, impacts, broken, .. } = self;
        Events {
            contacts_begun: &contacts.begun,
            contacts_ended: &contacts.ended,
            touching: &contacts.open,
            impacts,
            sensors_entered: &visits.begun,
            sensors_exited: &visits.ended,
            in_sensors: &visits.open,
            slept: &sleep.begun,
            woke: &sleep.ended,
            broken_joints: broken,
        }
    }

    /// Lists what follows from where the tick has left the bodies.
    pub fn list_visits_and_sleep(
        &mut self,
        space: &mut Space<'_>,
        scratch: &Arena<'_>,
        team: &ThreadTeam<'_>,
        dropped: &mut Dropped,
    ) {
        let (visits, before) = (sensors::find_visits(space, &self.visits, scratch, team), *dropped);
        self.visits.settle(visits, dropped);
        *space.colliders.has_new_sensors = u32::from(*dropped != before);

        let (bodies, mut sleepers) = (&space.bodies, self.sleep.start(scratch));
        for row in bodies.watched.iter().map(|&slot| bodies.row(slot)) {
            if row >= bodies.awake() && bodies.kind(row) != BodyKind::Static {
                sleepers.see(&self.sleep, bodies.id(row), true);
            }
        }
        self.sleep.settle(sleepers, dropped);
    }
}
