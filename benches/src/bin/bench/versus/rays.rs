//! Rays into a scene as it is after its last tick, beside rapier3d.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Deserialize;
use sim_assets::scene::Scene;
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::physics::QueryFilter;
use sim_core::threads::Serial;

use super::contenders::Programs;
use crate::scenes::name_of;
use crate::table::{self, Target};
use crate::{Failure, median};

#[derive(Deserialize)]
struct Run {
    rays_ms: f64,
    hits: usize,
}

pub fn compare(programs: &Programs, scenes: &[PathBuf], rounds: u32, simd: Simd) -> Result<(), Failure> {
    table::head_of_pairs("100,000 rays");
    scenes.iter().try_for_each(|path| compare_in(programs, path, rounds, simd))
}

fn compare_in(programs: &Programs, path: &Path, rounds: u32, simd: Simd) -> Result<(), Failure> {
    let scene = Scene::load(path)?;
    let mut region = HeapRegion::new(&scene.capacities()?)?;
    let (mut world, _) = scene.realise(&mut region)?;
    world.set_simd(simd);
    (0..scene.ticks).for_each(|_| _ = world.tick(&Serial));

    let rays = benches::rays::into_level();
    let (mut hits, mut runs) = (vec![None; rays.len()], [Vec::new(), Vec::new(), Vec::new()]);
    for _ in 0..rounds {
        for (runs, is_batch) in runs.iter_mut().zip([false, true]) {
            let start = Instant::now();
            if is_batch {
                world.physics.cast_rays(&rays, &QueryFilter::SOLID, &mut hits)?;
            } else {
                for (ray, hit) in rays.iter().zip(&mut hits) {
                    *hit = world.physics.cast_ray(ray, &QueryFilter::SOLID)?;
                }
            }
            runs.push(Run { rays_ms: start.elapsed().as_secs_f64() * 1e3, hits: hits.iter().flatten().count() });
        }
        runs[2].push(programs.run_peer("rays", path, 1)?);
    }
    let side = |name: &str, runs: &[Run]| {
        (format!("{name}, {} hits in `{}`", runs[0].hits, name_of(path)), median(runs.iter().map(|run| run.rays_ms)))
    };
    let (of_theirs, theirs) = side("rapier3d", &runs[2]);
    for (name, runs, target) in [("One at a time", &runs[0], 2.0), ("As a batch", &runs[1], 4.0)] {
        let (of_ours, ours) = side(name, runs);
        table::pair((&of_theirs, theirs), (&of_ours, ours), "ms", Target::AtLeast(target));
    }
    Ok(())
}
