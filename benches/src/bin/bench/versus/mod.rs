//! Evenframe beside its peers, and beside its own targets.

mod characters;
mod chart;
mod contenders;
mod cores;
mod effort;
mod exports;
mod features;
mod kernels;
mod rays;
mod removal;
mod scaling;
mod scenes;
mod snapshots;

use std::path::PathBuf;

use clap::ValueEnum;
use sim_assets::files::Output;
use sim_core::lanes::Simd;

use self::contenders::Programs;
use crate::Failure;
use crate::scenes::name_of;

/// Compares Evenframe with rapier3d, Box3D and others. Contenders take turns, and each figure is a median.
///
/// The first run builds the peers, which takes a few minutes and needs a C compiler. The output is Markdown.
#[derive(clap::Args)]
pub struct Arguments {
    /// Scene files of your own, in place of the standard ones.
    scenes: Vec<PathBuf>,
    /// Only these parts. The default is all, or `scenes` if files are given.
    #[arg(long, value_name = "PARTS", value_delimiter = ',')]
    only: Vec<Part>,
    /// How many times each contender runs each scene.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Our back end.
    #[arg(long, default_value = "auto")]
    simd: String,
    /// Draws the scenes' times.
    #[arg(long, value_name = "SVG")]
    chart: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// On one thread.
    Scenes,
    /// On two: four large scenes, or the files given.
    Threads,
    Snapshots,
    /// Beside zlib on a snapshot.
    Exports,
    /// Into `level` and `convex_pile`.
    Rays,
    /// A thousand that walk about `level`.
    Characters,
    /// A hundred that drive in circles.
    Vehicles,
    /// A sheet of 16,384 points.
    Cloth,
    /// Fast balls in a box, with the peers' continuous collision on.
    Continuous,
    /// More bodies, sleeping bodies and spare room. It needs no peer to be built.
    Scaling,
    /// `pile` beside wrecking balls. Nor does this, or those below.
    Effort,
    /// Removing jointed bodies, ignored pairs and characters.
    Removal,
    /// Particles, free bodies and the arena.
    Kernels,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    if cfg!(debug_assertions) {
        return Err("timings need a release build: add --release".into());
    }
    let (simd, rounds, is_standard) = (Simd::named(&arguments.simd)?, arguments.rounds, arguments.scenes.is_empty());
    let wants =
        |part| arguments.only.contains(&part) || arguments.only.is_empty() && (is_standard || part == Part::Scenes);
    if arguments.chart.is_some() && !wants(Part::Scenes) {
        return Err("the chart is of the part `scenes`, which --only leaves out".into());
    }
    let chart_file = arguments.chart.as_ref().map(|path| Output::new(path, chart::KIND)).transpose()?;
    let files = if is_standard {
        [crate::scenes::standard()?, crate::scenes::suite()?].concat()
    } else {
        arguments.scenes.clone()
    };
    for file in &files {
        sim_assets::scene::Scene::load(file)?;
    }
    let needs_peers = [
        Part::Scenes,
        Part::Threads,
        Part::Snapshots,
        Part::Rays,
        Part::Characters,
        Part::Vehicles,
        Part::Cloth,
        Part::Continuous,
    ]
    .into_iter()
    .any(wants);
    let programs = needs_peers.then(|| Programs::build(wants(Part::Threads))).transpose()?;
    let programs = |part| programs.as_ref().filter(|_| wants(part));
    let among = |names: &[&str]| Vec::from_iter(files.iter().filter(|it| names.contains(&&*name_of(it))).cloned());

    println!("{}, with {simd}; medians of {rounds} rounds.", crate::machine::cpu());
    if let Some(programs) = programs(Part::Scenes) {
        let results = scenes::on_one_thread(programs, &files, rounds, simd)?;
        if let Some(file) = chart_file {
            file.write(chart::draw(&results, simd)?.as_bytes())?;
        }
    }
    if let Some(programs) = programs(Part::Threads) {
        let large = if is_standard { among(&["pile", "mixed", "washer", "junkyard"]) } else { files.clone() };
        scenes::on_two_threads(programs, &large, rounds, simd)?;
        cores::show_distance();
    }
    if let Some(programs) = programs(Part::Snapshots) {
        snapshots::compare(programs, &files[0], rounds, simd)?;
    }
    if wants(Part::Exports) {
        exports::compare(&files[0], simd)?;
    }
    if let Some(programs) = programs(Part::Rays) {
        rays::compare(programs, &among(&["level", "convex_pile"]), rounds, simd)?;
    }
    if let Some((programs, level)) = programs(Part::Characters).zip(among(&["level"]).first()) {
        characters::compare(programs, level, rounds, simd)?;
    }
    if let Some(programs) = programs(Part::Vehicles) {
        features::vehicles(programs, rounds, simd)?;
    }
    if let Some(programs) = programs(Part::Cloth) {
        features::cloth(programs, rounds, simd)?;
    }
    if let Some(programs) = programs(Part::Continuous) {
        scenes::with_continuous_collision(programs, rounds, simd)?;
    }
    if wants(Part::Scaling) {
        scaling::compare(rounds, simd)?;
    }
    if wants(Part::Effort) {
        effort::compare(rounds, simd)?;
    }
    if wants(Part::Removal) {
        removal::compare(rounds, simd)?;
    }
    if wants(Part::Kernels) {
        kernels::compare(simd);
    }
    Ok(())
}

/// The median seconds of one call of each contender, over samples of `calls` calls that are taken in turns.
fn time_in_turns<const N: usize>(mut contenders: [&mut dyn FnMut(); N], calls: u32) -> [f64; N] {
    const SAMPLES: usize = 41;
    let mut all_samples = [const { Vec::new() }; N];
    for _ in 0..SAMPLES {
        for (call, samples) in contenders.iter_mut().zip(&mut all_samples) {
            // Once untimed, to bring its data back into the cache.
            call();
            let start = std::time::Instant::now();
            (0..calls).for_each(|_| call());
            samples.push(start.elapsed().as_secs_f64() / f64::from(calls));
        }
    }
    all_samples.map(crate::median)
}
