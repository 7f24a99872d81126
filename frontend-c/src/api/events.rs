//! What happened in the last tick.

use bytemuck::CheckedBitPattern;
use sim_core::Error;

use super::ids::{Id, efBodyId, efColliderId, efJointId, efWorldId};
use super::math::{efPos, efVec3};
use super::worlds::{change_world, read_world};
use crate::boundary::{List, Out, Raw, efResult};

/// Which list of something that lasts: a contact, or a visit to a sensor. Each beginning has exactly one end, also when a
/// body is destroyed, so an id in an end may be stale.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(i32)]
pub enum efEventList {
    /// Those that began in the last tick.
    EF_BEGUN = 0,
    /// Those that ended in it.
    EF_ENDED = 1,
    /// All that have begun and not ended.
    EF_ONGOING = 2,
}

/// Two colliders that touch.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efContactEvent {
    pub a: efBodyId,
    pub b: efBodyId,
    pub collider_a: efColliderId,
    pub collider_b: efColliderId,
}

/// A collider in a sensor.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efSensorEvent {
    /// The sensor's body.
    pub sensor: efBodyId,
    /// The body in it.
    pub body: efBodyId,
    pub sensor_collider: efColliderId,
    pub collider: efColliderId,
}

/// Two colliders that met at the world's `impact_speed` or more.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efImpactEvent {
    pub a: efBodyId,
    pub b: efBodyId,
    pub collider_a: efColliderId,
    pub collider_b: efColliderId,
    pub point: efPos,
    /// From `a` to `b`.
    pub normal: efVec3,
    /// How fast they were closing along the normal.
    pub speed: f32,
    /// Along the normal: all that stopped them, and all that threw them apart.
    pub impulse: f32,
}

/// A body that fell asleep, or that woke or was destroyed while asleep.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efSleepEvent {
    pub body: efBodyId,
    pub asleep: bool,
}

/// A joint that was overloaded, and is gone.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efBrokenJointEvent {
    /// It is stale now.
    pub joint: efJointId,
    pub a: efBodyId,
    pub b: efBodyId,
    /// What it bore.
    pub force: f32,
    pub torque: f32,
}

/// Lists contacts of the bodies that ask for `events`. Like all events they are state, so a restored world has the same.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_GetContactEvents(
    world: efWorldId,
    list: Raw<efEventList>,
    events: Out<efContactEvent>,
    capacity: usize,
    count: Out<usize>,
) -> efResult {
    read_world(world, |it| {
        let all = it.world.physics.events();
        let wanted = match list.get()? {
            efEventList::EF_BEGUN => all.contacts_begun,
            efEventList::EF_ENDED => all.contacts_ended,
            efEventList::EF_ONGOING => all.touching,
        };
        let wanted = wanted.iter().map(|it| efContactEvent {
            a: Id::new(world, it.a),
            b: Id::new(world, it.b),
            collider_a: Id::new(world, it.collider_a),
            collider_b: Id::new(world, it.collider_b),
        });
        List::new(events, capacity, "events")?.fill(wanted, &count.place("count")?)
    })
}

/// Lists visits to sensors. A body that crosses one within a tick begins its visit, and ends it in the next.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_GetSensorEvents(
    world: efWorldId,
    list: Raw<efEventList>,
    events: Out<efSensorEvent>,
    capacity: usize,
    count: Out<usize>,
) -> efResult {
    read_world(world, |it| {
        let all = it.world.physics.events();
        let wanted = match list.get()? {
            efEventList::EF_BEGUN => all.sensors_entered,
            efEventList::EF_ENDED => all.sensors_exited,
            efEventList::EF_ONGOING => all.in_sensors,
        };
        let wanted = wanted.iter().map(|it| efSensorEvent {
            sensor: Id::new(world, it.sensor),
            body: Id::new(world, it.body),
            sensor_collider: Id::new(world, it.sensor_collider),
            collider: Id::new(world, it.collider),
        });
        List::new(events, capacity, "events")?.fill(wanted, &count.place("count")?)
    })
}

/// Lists the last tick's impacts, of the bodies that ask for `events`.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_GetImpactEvents(
    world: efWorldId,
    events: Out<efImpactEvent>,
    capacity: usize,
    count: Out<usize>,
) -> efResult {
    read_world(world, |it| {
        let all = it.world.physics.events().impacts.iter().map(|it| efImpactEvent {
            a: Id::new(world, it.a),
            b: Id::new(world, it.b),
            collider_a: Id::new(world, it.collider_a),
            collider_b: Id::new(world, it.collider_b),
            point: it.precise_point().into(),
            normal: it.normal.into(),
            speed: it.speed,
            impulse: it.impulse,
        });
        List::new(events, capacity, "events")?.fill(all, &count.place("count")?)
    })
}

/// Lets the impact at this place in that list break through: its bodies get back all but `spent` of its impulse. Then
/// destroy or detach the collider that was hit, or they will meet again.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_BreakThrough(world: efWorldId, impact: usize, spent: f32) -> efResult {
    change_world(world, |it| {
        let impacts = it.world.physics.events().impacts;
        let none = Error::IndexOutOfRange { what: "impact", index: impact, count: impacts.len() };
        let impact = *impacts.get(impact).ok_or(none)?;
        Ok(it.world.physics.break_through(&impact, spent)?)
    })
}

/// Lists those of the bodies that ask for `events` that woke in the last tick, and then those that fell asleep.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_GetSleepEvents(
    world: efWorldId,
    events: Out<efSleepEvent>,
    capacity: usize,
    count: Out<usize>,
) -> efResult {
    read_world(world, |it| {
        let all = it.world.physics.events();
        let both = [(all.woke, false), (all.slept, true)].into_iter().flat_map(|(bodies, asleep)| {
            bodies.iter().map(move |&body| efSleepEvent { body: Id::new(world, body), asleep })
        });
        List::new(events, capacity, "events")?.fill(both, &count.place("count")?)
    })
}

/// Lists the joints that broke in the last tick.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_GetBrokenJointEvents(
    world: efWorldId,
    events: Out<efBrokenJointEvent>,
    capacity: usize,
    count: Out<usize>,
) -> efResult {
    read_world(world, |it| {
        let all = it.world.physics.events().broken_joints.iter().map(|it| efBrokenJointEvent {
            joint: Id::new(world, it.joint),
            a: Id::new(world, it.a),
            b: Id::new(world, it.b),
            force: it.force,
            torque: it.torque,
        });
        List::new(events, capacity, "events")?.fill(all, &count.place("count")?)
    })
}
