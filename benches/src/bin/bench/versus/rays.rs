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
    let (mut hits, mut runs) = (vec![None; rays.len()], [Vec::new(), Vec::new()]);
    for _ in 0..rounds {
        let start = Instant::now();
        world.physics.cast_rays(&rays, &QueryFilter::SOLID, &mut hits)?;
        runs[0].push(Run { rays_ms: start.elapsed().as_secs_f64() * 1e3, hits: hits.iter().flatten().count() });
        runs[1].push(programs.run_peer("rays", path, 1)?);
    }
    let [ours, theirs] = runs.each_ref().map(|runs| median(runs.iter().map(|run| run.rays_ms)));
    let [of_ours, of_theirs] = [("Evenframe", 0), ("rapier3d", 1)]
        .map(|(name, at)| format!("{name}, {} hits in `{}`", runs[at][0].hits, name_of(path)));
    table::pair((&of_theirs, theirs), (&of_ours, ours), "ms", Target::AtLeast(2.0));
    Ok(())
}
