//! What `run` and `replay` report. The field names are the JSON keys.

use std::time::Instant;

use serde::{Serialize, Serializer};
use sim_assets::effort::EffortTally;
use sim_assets::scene::Stage;
use sim_assets::timing::{Samples, Spread};
use sim_core::particles::Pool;
use sim_core::{Capacities, Capacity, Dropped, Error, World};

use crate::answers::{Answers, Names, States};
use crate::event_log::NamedLog;
use crate::export::Export;
use crate::room::Growth;
use crate::run::Tally;
use crate::timing::Overrun;

const SNAPSHOT_SAMPLES: usize = 15;

#[derive(Serialize)]
pub struct Report {
    pub ticks: u64,
    pub first_tick: u64,
    pub simd: &'static str,
    pub threads: usize,
    #[serde(serialize_with = "hexadecimal")]
    pub hash: u64,
    pub allocations: u64,
    #[serde(serialize_with = "total")]
    pub dropped: Dropped,
    pub grown: Vec<Growth>,
    pub particles: usize,
    pub body_count: usize,
    pub awake: usize,
    pub step_ms: Spread,
    pub physics_ms: Spread,
    pub over_budget: Vec<Overrun>,
    pub effort: EffortTally,
    pub memory_bytes: usize,
    pub snapshot: Snapshot,
    pub export: Export,
    pub capacities: ByName,
    pub high_water: ByName,
    #[serde(flatten)]
    pub states: Option<States>,
    #[serde(flatten)]
    pub answers: Answers,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events: Option<NamedLog>,
}

#[derive(Serialize)]
pub struct Snapshot {
    pub bytes: usize,
    pub save_ms: Option<f64>,
    pub restore_ms: Option<f64>,
}

pub struct ByName(pub Capacities);

impl Report {
    pub fn new(world: &mut World<'_>, stage: &Stage, tally: Tally, with_bodies: bool) -> Result<Self, Error> {
        let (snapshot, names) = (time_snapshot(world), Names::new(world, stage));
        Ok(Self {
            ticks: world.ticks(),
            first_tick: tally.first_tick,
            simd: world.simd().name(),
            threads: tally.threads,
            hash: world.hash(),
            allocations: tally.allocations,
            dropped: tally.dropped,
            grown: tally.grown,
            particles: world.particles.streams(Pool::Simulated).len() + world.particles.streams(Pool::Cosmetic).len(),
            body_count: world.physics.ids().len(),
            awake: world.physics.streams().awake,
            step_ms: tally.times.whole.spread(),
            physics_ms: tally.times.physics.spread(),
            over_budget: tally.times.overruns(),
            effort: tally.effort,
            memory_bytes: world.capacities().region_bytes(),
            snapshot,
            export: Export::new(world)?,
            capacities: ByName(*world.capacities()),
            high_water: ByName(world.high_water_marks()),
            states: with_bodies.then(|| States::new(world, stage)),
            answers: Answers::new(world, stage, &names)?,
            events: tally.events.map(|log| NamedLog(log, names)),
        })
    }
}

fn time_snapshot(world: &mut World<'_>) -> Snapshot {
    let (mut buffer, mut saves, mut restores) =
        (vec![0; world.snapshot_bytes()], Samples::default(), Samples::default());
    for _ in 0..SNAPSHOT_SAMPLES {
        let start = Instant::now();
        world.save(&mut buffer).expect("the buffer was measured");
        let saved = Instant::now();
        world.restore(&buffer).expect("the snapshot is this world's own");
        restores.add(saved.elapsed());
        saves.add(saved - start);
    }
    Snapshot { bytes: buffer.len(), save_ms: saves.spread().median, restore_ms: restores.spread().median }
}

fn hexadecimal<S: Serializer>(hash: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{hash:016x}"))
}

fn total<S: Serializer>(dropped: &Dropped, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(dropped.total())
}

impl Serialize for ByName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Capacity::ALL.iter().map(|&capacity| (capacity.name(), self.0.get(capacity))))
    }
}
