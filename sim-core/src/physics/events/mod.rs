//! What happened in the last tick, as lists. They are state, so a restored game reads the same events.

mod contacts;
mod ledger;
mod sensors;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub(super) use self::contacts::{list_contacts, list_impacts};
use self::ledger::Ledger;
use super::bodies::traits;
use super::{BodyId, BodyKind, JointId, Physics};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::memory::state::state;
use crate::memory::stream::Stream;
use crate::{Capacities, Dropped};

/// Two bodies that touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Contact {
    /// The lower handle.
    pub a: BodyId,
    /// The higher.
    pub b: BodyId,
}

/// Two bodies that met at speed.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Impact {
    /// The lower handle.
    pub a: BodyId,
    /// The higher.
    pub b: BodyId,
    /// In the world.
    pub point: Vec3,
    /// From `a` to `b`.
    pub normal: Vec3,
    /// How fast they were closing along the normal, in metres a second.
    pub speed: f32,
}

/// A body in a sensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Visit {
    /// The sensor.
    pub sensor: BodyId,
    /// The body in it.
    pub body: BodyId,
}

/// A joint that was overloaded, and is gone.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct BrokenJoint {
    /// Its handle, which is stale now.
    pub joint: JointId,
    /// Its first body.
    pub a: BodyId,
    /// The other.
    pub b: BodyId,
    /// The force that it bore, in newtons.
    pub force: f32,
    /// The torque, in newton metres.
    pub torque: f32,
}

/// The events of the last tick. Each list is sorted by its handles.
///
/// Contacts, impacts and sleep are listed for bodies that [ask for them](super::BodyDef::events). Each beginning has
/// exactly one end, in a later tick: also when a body is removed or changed, so a handle in an end may be stale. Falling
/// asleep ends nothing.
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
        /// The slots of the sensors, and of the bodies that ask for events, in order.
        sensors: Stream<'r, u32> = capacities.bodies,
        watched: Stream<'r, u32> = capacities.bodies,
        contacts: Ledger<'r, Contact> = (capacities.touches, capacities.events),
        visits: Ledger<'r, Visit> = (capacities.touches, capacities.events),
        sleep: Ledger<'r, BodyId> = (capacities.bodies, capacities.events),
        impacts: Stream<'r, Impact> = capacities.events,
        pub broken: Stream<'r, BrokenJoint> = capacities.events,
    }
}

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let Capacities { bodies, touches, events, .. } = *capacities;
    bytes_of::<Impact>(events as u64)
        + Ledger::<Visit>::scratch_bytes(touches, events)
        + Ledger::<BodyId>::scratch_bytes(bodies, events)
}

impl EventLists<'_> {
    /// Lists a body as these [`traits`] ask.
    pub fn enrol(&mut self, slot: u32, traits: u8) {
        self.sensors.set_member(slot, traits & traits::SENSOR != 0);
        self.watched.set_member(slot, traits & traits::WATCHED != 0);
    }

    pub fn raise_marks(&self, marks: &mut Capacities) {
        let (contacts, visits, sleep) = (&self.contacts, &self.visits, &self.sleep);
        let of_pairs = [contacts.begun.len(), contacts.ended.len(), visits.begun.len(), visits.ended.len()];
        let of_others = [sleep.begun.len(), sleep.ended.len(), self.impacts.len(), self.broken.len()];
        marks.events = of_pairs.into_iter().chain(of_others).fold(marks.events as usize, usize::max) as u32;
        marks.touches = marks.touches.max(contacts.open.len().max(visits.open.len()) as u32);
    }
}

impl Physics<'_> {
    /// What happened in the last tick.
    pub fn events(&self) -> Events<'_> {
        let EventLists { contacts, visits, sleep, impacts, broken, .. } = &self.events;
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
}

/// Lists what follows from where the tick has left the bodies.
pub(super) fn list_visits_and_sleep(physics: &mut Physics<'_>, scratch: &Arena<'_>, dropped: &mut Dropped) {
    let visits = sensors::find_visits(physics, scratch);
    physics.events.visits.settle(visits, dropped);

    let mut sleepers = physics.events.sleep.start(scratch);
    for row in physics.events.watched.iter().map(|&slot| physics.slots.row(slot)) {
        if row >= physics.awake() && physics.bodies.collider[row].kind() != BodyKind::Static {
            sleepers.see(&physics.events.sleep, physics.id_of(row), true);
        }
    }
    physics.events.sleep.settle(sleepers, dropped);
}
