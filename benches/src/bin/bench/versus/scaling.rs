//! Whether cost follows the work: with more bodies, beside sleeping ones, and with room to spare.

use std::cell::RefCell;
use std::time::Instant;

use benches::piles::{self, LAYERS};
use sim_core::glam::vec3;
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::physics::BodyId;
use sim_core::threads::Serial;
use sim_core::{Capacities, Capacity, World};

use crate::table::{self, Target};
use crate::{Failure, median};

const TICKS: u32 = 300;
/// Cubes across and along in a layer.
const FEW: [u32; 2] = [10, 10];
const PILE: [u32; 2] = [20, 20];
const MANY: [u32; 2] = [50, 80];

#[derive(Clone, Copy)]
struct Case {
    awake: [u32; 2],
    asleep: Option<[u32; 2]>,
    /// Whether islands are looked for. The awake cubes are then woken on each tick.
    sleep: bool,
    room: u32,
}

#[derive(Clone, Copy)]
struct Cost {
    tick_ms: f64,
    region_mb: f64,
    snapshot_mb: f64,
    save_us: f64,
    restore_us: f64,
}

pub fn compare(rounds: u32, simd: Simd) -> Result<(), Failure> {
    let pile = Case { awake: PILE, asleep: None, sleep: false, room: 1 };
    let few = Case { awake: FEW, sleep: true, ..pile };
    let cases =
        [pile, Case { room: 10, ..pile }, Case { awake: MANY, ..pile }, few, Case { asleep: Some(MANY), ..few }];
    let mut runs = Vec::new();
    for _ in 0..rounds {
        runs.push(cases.iter().map(|case| case.run(simd)).collect::<Result<Vec<_>, _>>()?);
    }
    let row = |what: &str, [first, second]: [(&str, usize); 2], unit, figure: fn(&Cost) -> f64, most| {
        let of = |case: usize| median(runs.iter().map(|costs| figure(&costs[case])));
        let name = format!("{what} {}", first.0);
        table::pair((&name, of(first.1)), (second.0, of(second.1)), unit, Target::AtMost(most));
    };
    table::head_of_pairs(&format!("Cubes arranged as in `pile`, over {TICKS} ticks"));
    let (larger, roomy) = ([("of 20,000", 2), ("2,000", 0)], [("with ten times the room", 1), ("As it was", 0)]);
    row("A tick", larger, "ms", |it| it.tick_ms, 12.0);
    row("The region", larger, "MB", |it| it.region_mb, 12.0);
    row("The snapshot", larger, "MB", |it| it.snapshot_mb, 12.0);
    row("A tick", [("of 500 beside 20,000 asleep", 4), ("The 500 alone", 3)], "ms", |it| it.tick_ms, 1.3);
    row("A tick", roomy, "ms", |it| it.tick_ms, 1.1);
    row("The snapshot", roomy, "MB", |it| it.snapshot_mb, 1.1);
    row("Saving", roomy, "µs", |it| it.save_us, 1.1);
    row("Restoring", roomy, "µs", |it| it.restore_us, 1.1);
    Ok(())
}

impl Case {
    fn run(self, simd: Simd) -> Result<Cost, Failure> {
        let cubes = |[across, along]: [u32; 2]| across * along * LAYERS;
        let mut capacities = Capacities::for_bodies(cubes(self.awake) + self.asleep.map_or(0, cubes) + 1);
        Capacity::ALL.iter().for_each(|&it| capacities.set(it, capacities.get(it) * self.room));
        let mut region = HeapRegion::new(&capacities)?;
        let mut world = piles::ground(&mut region, &capacities, self.sleep, simd);
        if let Some(asleep) = self.asleep {
            piles::drop_cubes(&mut world, vec3(-64.0, 0.0, -50.0), asleep);
            let settles = (0..1000).any(|_| world.tick(&Serial).awake_bodies == 0);
            settles.then_some(()).ok_or("the cubes did not fall asleep")?;
        }
        let awake = piles::drop_cubes(&mut world, vec3(0.0, 0.0, -50.0), self.awake);
        let tick_ms = self.time_ticks(&mut world, &awake)?;

        let mut saved = vec![0; world.snapshot_bytes()];
        world.save(&mut saved)?;
        let (world, mut buffer) = (RefCell::new(world), saved.clone());
        let mut save = || _ = world.borrow().save(&mut buffer);
        let mut restore = || _ = world.borrow_mut().restore(&saved);
        let [save_us, restore_us] = super::time_in_turns([&mut save, &mut restore], 2).map(|seconds| seconds * 1e6);
        let [region_mb, snapshot_mb] = [capacities.region_bytes(), saved.len()].map(|bytes| bytes as f64 / 1e6);
        Ok(Cost { tick_ms, region_mb, snapshot_mb, save_us, restore_us })
    }

    fn time_ticks(self, world: &mut World<'_>, awake: &[BodyId]) -> Result<f64, Failure> {
        let mut seconds = 0.0;
        for _ in 0..TICKS {
            awake.iter().filter(|_| self.sleep).try_for_each(|&body| world.physics.wake(body))?;
            let start = Instant::now();
            let report = world.tick(&Serial);
            seconds += start.elapsed().as_secs_f64();
            if report.awake_bodies as usize != awake.len() || report.dropped.total() > 0 {
                return Err(format!("{} cubes should be awake and nothing dropped: {report:?}", awake.len()).into());
            }
        }
        Ok(seconds * 1e3 / f64::from(TICKS))
    }
}
