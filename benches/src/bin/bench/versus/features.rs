//! Vehicles and cloth, beside rapier3d's.

use std::time::Instant;

use benches::{sheet, traffic};
use serde::Deserialize;
use sim_assets::scene::Scene;
use sim_core::World;
use sim_core::lanes::Simd;
use sim_core::threads::Serial;

use super::contenders::Programs;
use crate::table::{self, Target};
use crate::{Failure, median};

#[derive(Deserialize)]
struct Run {
    tick_ms: f64,
    /// At the end, which shows that the engines did the same work.
    outcome: f64,
}

struct Race {
    /// The peers' task.
    task: &'static str,
    caption: &'static str,
    /// Each is named, and the second is the harder.
    scenes: ([&'static str; 2], fn(bool) -> String),
    outcome: fn(&World<'_>) -> f32,
    describe: fn(f64) -> String,
    target: f64,
}

pub fn vehicles(programs: &Programs, rounds: u32, simd: Simd) -> Result<(), Failure> {
    let race = Race {
        task: "vehicles",
        caption: "A tick of 100 cars that drive in circles, beside rapier3d's ray-cast vehicles",
        scenes: (["on a box", "on a height field"], traffic::scene),
        outcome: |world| {
            world
                .physics
                .vehicle_ids()
                .flat_map(|it| world.physics.body(it))
                .map(|it| it.velocity.length())
                .sum::<f32>()
                / 100.0
        },
        describe: |speed| format!("ending at {speed:.1} m/s"),
        target: 2.0,
    };
    race.run(programs, rounds, simd)
}

pub fn cloth(programs: &Programs, rounds: u32, simd: Simd) -> Result<(), Failure> {
    let race = Race {
        task: "cloth",
        caption: "A tick of a sheet of 16,384 points that swings down from one edge",
        scenes: (["alone", "onto a ball"], sheet::scene),
        outcome: |world| {
            let cloths = Vec::from_iter(world.cloths.ids().flat_map(|it| world.cloths.get(it)));
            sheet::stretch(&Vec::from_iter(cloths[0].points().map(|it| it.as_vec3())))
        },
        describe: |stretch| format!("ending stretched by {:.2}%", 100.0 * stretch),
        target: 3.0,
    };
    race.run(programs, rounds, simd)
}

impl Race {
    fn run(&self, programs: &Programs, rounds: u32, simd: Simd) -> Result<(), Failure> {
        table::head_of_pairs(self.caption);
        for (name, is_harder) in self.scenes.0.into_iter().zip([false, true]) {
            let path = crate::scenes::written(self.task, &self.scenes.1(is_harder))?;
            let (scene, mut runs) = (Scene::load(&path)?, [Vec::new(), Vec::<Run>::new()]);
            for _ in 0..rounds {
                runs[0].push(self.run_ours(&scene, simd)?);
                runs[1].push(programs.run_peer(self.task, &path, 1)?);
            }
            let [ours, theirs] = [("Evenframe", &runs[0]), ("rapier3d", &runs[1])].map(|(engine, runs)| {
                (
                    format!("{engine} {name}, {}", (self.describe)(runs[0].outcome)),
                    median(runs.iter().map(|run| run.tick_ms)),
                )
            });
            table::pair((&theirs.0, theirs.1), (&ours.0, ours.1), "ms", Target::AtLeast(self.target));
        }
        Ok(())
    }

    fn run_ours(&self, scene: &Scene, simd: Simd) -> Result<Run, Failure> {
        let (mut world, _) = scene.realise_owned()?;
        world.set_simd(simd);
        let start = Instant::now();
        (0..scene.ticks).for_each(|_| _ = world.tick(&Serial));
        Ok(Run {
            tick_ms: start.elapsed().as_secs_f64() * 1e3 / scene.ticks as f64,
            outcome: (self.outcome)(&world).into(),
        })
    }
}
