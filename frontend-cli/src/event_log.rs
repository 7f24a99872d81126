//! The physics' events over a run, kept in room that is taken once.

use serde::{Serialize, Serializer};
use sim_core::World;
use sim_core::physics::{BodyId, ColliderId, Contact, Visit};

use crate::answers::Names;
use crate::place::Place;

/// Later events are counted but not kept.
const MOST_EVENTS: usize = 100_000;

struct Entry {
    tick: u64,
    kind: &'static str,
    bodies: [BodyId; 2],
    colliders: [ColliderId; 2],
    impact: Option<ImpactLine>,
}

pub struct EventLog {
    entries: Vec<Entry>,
    pub left_out: u64,
}

/// One event, as the report has it.
#[derive(Serialize)]
pub struct Line<'a> {
    pub tick: u64,
    pub kind: &'static str,
    pub a: Option<&'a str>,
    pub b: Option<&'a str>,
    pub collider_a: Option<&'a str>,
    pub collider_b: Option<&'a str>,
    #[serde(flatten)]
    pub impact: Option<ImpactLine>,
}

#[derive(Clone, Copy, Serialize)]
pub struct ImpactLine {
    point: Place,
    normal: [f32; 3],
    pub speed: f32,
    pub impulse: f32,
}

/// A finished log, with the names of its bodies.
pub struct NamedLog(pub EventLog, pub Names);

impl EventLog {
    pub fn new() -> Self {
        Self { entries: Vec::with_capacity(MOST_EVENTS), left_out: 0 }
    }

    /// Adds those of the tick that has just run.
    pub fn record(&mut self, world: &World<'_>) {
        let (events, tick, nothing) = (world.physics.events(), world.ticks() - 1, BodyId::default());
        let mut add = |kind, (bodies, colliders), impact| match self.entries.len() {
            MOST_EVENTS => self.left_out += 1,
            _ => self.entries.push(Entry { tick, kind, bodies, colliders, impact }),
        };
        let touch = |it: &Contact| ([it.a, it.b], [it.collider_a, it.collider_b]);
        let visit = |it: &Visit| ([it.sensor, it.body], [it.sensor_collider, it.collider]);
        let whole = |a, b| ([a, b], [ColliderId::default(); 2]);
        events.contacts_ended.iter().for_each(|it| add("contact_end", touch(it), None));
        events.contacts_begun.iter().for_each(|it| add("contact_begin", touch(it), None));
        for it in events.impacts {
            let impact = ImpactLine {
                point: Place(it.precise_point()),
                normal: it.normal.into(),
                speed: it.speed,
                impulse: it.impulse,
            };
            add("impact", ([it.a, it.b], [it.collider_a, it.collider_b]), Some(impact));
        }
        events.sensors_exited.iter().for_each(|it| add("sensor_exit", visit(it), None));
        events.sensors_entered.iter().for_each(|it| add("sensor_enter", visit(it), None));
        events.woke.iter().for_each(|&body| add("wake", whole(body, nothing), None));
        events.slept.iter().for_each(|&body| add("sleep", whole(body, nothing), None));
        events.broken_joints.iter().for_each(|it| add("joint_broken", whole(it.a, it.b), None));
    }
}

impl NamedLog {
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.0.entries.iter().map(|&Entry { tick, kind, bodies: [a, b], colliders, impact }| {
            let [collider_a, collider_b] = colliders.map(|it| self.1.of_collider(it));
            Line { tick, kind, a: self.1.of(a), b: self.1.of(b), collider_a, collider_b, impact }
        })
    }
}

impl Serialize for NamedLog {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.lines())
    }
}
