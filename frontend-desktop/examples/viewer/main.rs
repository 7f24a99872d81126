//! Shows a glTF model, a Tiled map, a sound, a cooked file, a scene file or a replay.

mod bodies;
mod flat;
mod keyframes;
mod lights;
mod model;
mod model_shapes;
mod orbit;
mod scene;
mod scrubber;
mod viewer;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use frontend_desktop::{Assets, DeferredSignals, Desktop, Error, Options, Report};
use render_wgpu::Quality;
use sim_assets::Asset;
use sim_assets::files::{self, FileKind};
use sim_assets::replay::Replay;
use sim_assets::scene::Scene;
use sim_core::threads::Serial;
use sim_core::{Capacities, OwnedWorld, Settings};

use self::orbit::Orbit;
use self::viewer::{Subject, Viewer};

#[global_allocator]
static ALLOCATOR: alloc_guard::GuardedAllocator = alloc_guard::GuardedAllocator;

/// Shows a glTF model, a Tiled map, a sound, a cooked file, a scene file or a replay.
#[derive(Parser)]
#[command(name = "viewer", after_help = viewer::HELP)]
struct Arguments {
    file: PathBuf,
    /// Writes one picture, with no window
    #[arg(long, value_name = "PNG")]
    screenshot: Option<PathBuf>,
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
    /// Goes to this tick first, or to each of several in turn [default: 0, or up to 60 for the screenshot of a scene]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    ticks: Vec<u64>,
    /// low, medium or high
    #[arg(long, value_name = "PRESET", value_parser = preset)]
    quality: Option<Quality>,
    /// Degrees to the right of the front, and above it
    #[arg(long, value_name = "YAW,PITCH", default_value = "25,18", value_parser = angles, allow_hyphen_values = true)]
    orbit: [f32; 2],
    /// Multiplies all light
    #[arg(long, value_name = "FACTOR", default_value = "1")]
    exposure: f32,
    /// Plays only this clip of a model, by name or number
    #[arg(long)]
    clip: Option<String>,
    /// Outlines colliders, contacts and joints
    #[arg(long)]
    colliders: bool,
    /// Prints the frame graph for Graphviz at the end
    #[arg(long)]
    dot: bool,
}

enum File {
    Asset(Asset),
    Script(Box<scene::Script>),
}

type Loaded = (OwnedWorld, Box<dyn Subject>);

fn main() -> ExitCode {
    let shown = show(&Arguments::parse()).inspect_err(|cause| eprintln!("error: {cause}"));
    DeferredSignals::deliver();
    shown.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn show(arguments: &Arguments) -> Result<(), Error> {
    let (file, name) = (read(&arguments.file)?, arguments.file.file_name().unwrap_or_default().to_string_lossy());
    let is_still = arguments.screenshot.is_some();
    let sources = match &file {
        File::Asset(asset) => Vec::from_iter(asset.files()),
        File::Script(script) => Vec::from_iter(script.scene.files()),
    };
    files::check_outputs(&[(arguments.screenshot.as_deref(), FileKind::PNG)], sources)?;
    let is_script = matches!(file, File::Script(_));
    if !is_script && !arguments.ticks.is_sorted() {
        return Err("only a scene or a replay can go back to an earlier tick".to_owned().into());
    }
    let default_ticks = (is_still && is_script && arguments.ticks.is_empty()).then_some(60);
    let mut options =
        Options::new(&name).with_size(arguments.size).with_headless(is_still).with_input_map(viewer::controls()?);
    options.quality = arguments.quality;
    let mut desktop = Desktop::open(&options)?;
    let mut assets = desktop.assets()?;
    let (mut world, mut subject) = load(file, &mut assets, arguments)?;
    (desktop.shell.shows_colliders, desktop.shell.outline_distance) = (arguments.colliders, f32::MAX);

    let mut all = Report::default();
    subject.prepare(&mut world, &mut assets)?;
    for goal in arguments.ticks.iter().copied().chain(default_ticks) {
        let goal = goal.min(subject.last_tick().unwrap_or(u64::MAX));
        while world.ticks() != goal {
            subject.seek(&mut world, goal, &mut |world| {
                let report = world.tick(&Serial);
                all.dropped += report.dropped;
                all.grown += report.grown;
                report
            })?;
            subject.prepare(&mut world, &mut assets)?;
        }
    }
    let orbit = Orbit::new(subject.bounds(&world)?, arguments.orbit, arguments.exposure);
    let mut viewer = Viewer::new(subject, orbit, (!is_still).then(|| assets.typeface.clone()));
    if let Some(path) = &arguments.screenshot {
        desktop.screenshot(&mut world, &assets, &viewer)?.save(path)?;
    }
    while !is_still && !all.is_closed && !viewer.has_quit {
        let report = desktop.play(&mut world, &assets, &mut viewer)?;
        (all.is_closed, all.dropped_draws) = (report.is_closed, all.dropped_draws + report.dropped_draws);
        all.dropped += report.dropped;
        all.grown += report.grown;
        viewer.subject.prepare(&mut world, &mut assets)?;
    }
    all.needed = world.high_water_marks();
    all.warn_of_drops(world.capacities());
    if arguments.dot {
        write!(std::io::stdout(), "{}", desktop.renderer().dot()).map_err(|cause| format!("cannot print: {cause}"))?;
    }
    viewer.subject.verdict().map_err(|cause| sim_assets::Error::new(&arguments.file, cause).into())
}

fn read(path: &Path) -> Result<File, Error> {
    if Replay::is_replay(path) {
        let replay = Replay::load(path)?;
        let scene = replay.scene()?;
        if let Some(notice) = replay.other_revision() {
            eprintln!("warning: {}: {notice}, so it may play out differently", path.display());
        }
        return Ok(File::Script(Box::new(scene::Script { scene, replay: Some(replay) })));
    }
    if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
        let scene = Scene::load_with(path, sim_decompose::decompose)?;
        return Ok(File::Script(Box::new(scene::Script { scene, replay: None })));
    }
    let asset = Asset::load(path)?;
    asset.warnings().iter().for_each(|warning| eprintln!("warning: {}: {warning}", path.display()));
    Ok(File::Asset(asset))
}

fn load(file: File, assets: &mut Assets, arguments: &Arguments) -> Result<Loaded, Error> {
    match file {
        _ if arguments.clip.is_some() && !matches!(file, File::Asset(Asset::Model(_))) => {
            Err("only a model has clips".to_owned().into())
        }
        File::Script(script) => scene::load(*script, assets),
        File::Asset(Asset::Model(model)) => model::load(&model, arguments.clip.as_deref(), assets),
        File::Asset(Asset::Map(map)) => flat::load_map(&map, assets),
        File::Asset(Asset::Audio(audio)) => flat::load_sound(audio, assets),
        File::Asset(_) => Err("the viewer cannot show this kind of file".to_owned().into()),
    }
}

fn new_world(assets: &Assets, capacities: Capacities) -> Result<OwnedWorld, sim_core::Error> {
    let capacities = assets.with_room_to_draw(capacities);
    OwnedWorld::new(&capacities, &Settings::default())
}

fn pair<T: std::str::FromStr>(text: &str, between: &[char]) -> Option<[T; 2]> {
    let (first, second) = text.split_once(between)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    pair(text, &['x', 'X', '×'])
        .filter(|size| !size.contains(&0))
        .ok_or("a size is like 1280x720, and neither side is 0")
}

fn angles(text: &str) -> Result<[f32; 2], &'static str> {
    pair::<f32>(text, &[',']).filter(|angles| angles.iter().all(|it| it.is_finite())).ok_or("the angles are like 25,18")
}

fn preset(text: &str) -> Result<Quality, &'static str> {
    let found = Quality::PRESETS.iter().find(|preset| preset.0.eq_ignore_ascii_case(text));
    found.map(|preset| preset.1).ok_or("the presets are low, medium and high")
}
