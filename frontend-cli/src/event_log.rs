//! The physics' events over a run, kept in room that is taken once.

use serde::{Serialize, Serializer};
use sim_core::World;
use sim_core::physics::{BodyId, Impact};

use crate::answers::Names;

/// Later events are counted but not kept.
const MOST_EVENTS: usize = 100_000;

struct Entry {
    tick: u64,
    kind: &'static str,
    bodies: [BodyId; 2],
    impact: Option<Impact>,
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
    #[serde(flatten)]
    pub blow: Option<Blow>,
}

#[derive(Serialize)]
pub struct Blow {
    point: [f32; 3],
    normal: [f32; 3],
    pub speed: f32,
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
        let mut add = |kind, bodies, impact| match self.entries.len() {
            MOST_EVENTS => self.left_out += 1,
            _ => self.entries.push(Entry { tick, kind, bodies, impact }),
        };
        events.contacts_ended.iter().for_each(|it| add("contact_end", [it.a, it.b], None));
        events.contacts_begun.iter().for_each(|it| add("contact_begin", [it.a, it.b], None));
        events.impacts.iter().for_each(|it| add("impact", [it.a, it.b], Some(*it)));
        events.sensors_exited.iter().for_each(|it| add("sensor_exit", [it.sensor, it.body], None));
        events.sensors_entered.iter().for_each(|it| add("sensor_enter", [it.sensor, it.body], None));
        events.woke.iter().for_each(|&body| add("wake", [body, nothing], None));
        events.slept.iter().for_each(|&body| add("sleep", [body, nothing], None));
        events.broken_joints.iter().for_each(|it| add("joint_broken", [it.a, it.b], None));
    }
}

impl NamedLog {
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.0.entries.iter().map(|&Entry { tick, kind, bodies: [a, b], impact }| {
            let blow = impact.map(|it| Blow { point: it.point.into(), normal: it.normal.into(), speed: it.speed });
            Line { tick, kind, a: self.1.of(a), b: self.1.of(b), blow }
        })
    }
}

impl Serialize for NamedLog {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.lines())
    }
}
