//! Shows a glTF model, a Tiled map, a sound, a cooked file, a scene file or a replay; or with no file, a gallery of the physics.

mod acts;
mod bodies;
mod dancers;
mod dropped;
mod flat;
mod gallery;
mod hands;
mod keyframes;
mod lights;
mod menu;
mod model;
mod model_shapes;
mod orbit;
mod scene;
mod scrubber;
mod trappings;
mod viewer;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use frontend_desktop::{Assets, DeferredSignals, Desktop, Error, IS_IN_PAGE, Options, Report, console};
use render_wgpu::Quality;
use sim_assets::files::{self, FileKind};
use sim_assets::replay::Replay;
use sim_assets::scene::Scene;
use sim_assets::{Asset, EnvironmentMap};
use sim_core::render::EnvironmentMapId;
use sim_core::threads::Serial;
use sim_core::{Capacities, OwnedWorld, Settings};

use self::gallery::EXHIBITS;
use self::menu::Menu;
use self::orbit::Orbit;
use self::scene::{Extras, Script};
use self::viewer::{Subject, Viewer};

#[global_allocator]
static ALLOCATOR: alloc_guard::GuardedAllocator = alloc_guard::GuardedAllocator;

/// Shows a glTF model, a Tiled map, a sound, a cooked file, a scene file or a replay; or with no file, a gallery of the physics.
#[derive(Parser)]
#[command(name = "viewer", after_help = viewer::HELP)]
struct Arguments {
    file: Option<PathBuf>,
    /// Opens the gallery at this scene
    #[arg(long, value_name = "NAME", value_parser = gallery::find, conflicts_with = "file")]
    scene: Option<usize>,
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
    /// Degrees to the right of the front, and above it [default: 25,18, or what suits a scene of the gallery]
    #[arg(long, value_name = "YAW,PITCH", value_parser = angles, allow_hyphen_values = true)]
    orbit: Option<[f32; 2]>,
    /// Multiplies all light
    #[arg(long, value_name = "FACTOR", default_value = "1")]
    exposure: f32,
    /// Lights it by this .hdr or KTX2 panorama alone, and shows that behind it
    #[arg(long, value_name = "MAP")]
    environment: Option<PathBuf>,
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
    Script(Box<Script>),
}

impl File {
    fn sources(&self) -> Vec<&Path> {
        match self {
            Self::Asset(asset) => asset.files().collect(),
            Self::Script(script) => script.scene.files().collect(),
        }
    }
}

type Loaded = (OwnedWorld, Box<dyn Subject>);

struct Opened {
    world: OwnedWorld,
    subject: Box<dyn Subject>,
    assets: Assets,
    map: Option<EnvironmentMapId>,
}

/// Where what is shown has come from.
enum Source {
    Exhibit(usize),
    Path(PathBuf),
}

impl Source {
    fn path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    fn title(&self) -> String {
        self.path().map_or("Evenframe gallery".into(), |it| it.file_name().unwrap_or_default().display().to_string())
    }

    fn read(&self) -> Result<File, Error> {
        match self {
            Self::Exhibit(index) => Ok(File::Script(Box::new(EXHIBITS[*index].script()?))),
            Self::Path(path) => read(path),
        }
    }
}

fn main() -> ExitCode {
    let is_option = |name: &str| Arguments::command().get_arguments().any(|it| it.get_long() == Some(name));
    let shown = match Arguments::try_parse_from(console::known_arguments(is_option)) {
        Ok(arguments) => show(&arguments),
        Err(fault) if IS_IN_PAGE => Err(fault.to_string().trim_start_matches("error: ").to_owned().into()),
        Err(fault) => fault.exit(),
    };
    let shown = shown.inspect_err(|cause| console::say(format_args!("error: {cause}")));
    DeferredSignals::deliver();
    shown.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn show(arguments: &Arguments) -> Result<(), Error> {
    let source = arguments.file.clone().map_or(Source::Exhibit(arguments.scene.unwrap_or(0)), Source::Path);
    let file = source.read()?;
    let is_still = arguments.screenshot.is_some();
    files::check_outputs(
        &[(arguments.screenshot.as_deref(), FileKind::PNG)],
        file.sources().into_iter().chain(arguments.environment.as_deref()),
    )?;
    let is_script = matches!(file, File::Script(_));
    if !is_script && !arguments.ticks.is_sorted() {
        return Err("only a scene or a replay can go back to an earlier tick".to_owned().into());
    }
    let ticks: &[u64] = if is_still && is_script && arguments.ticks.is_empty() { &[60] } else { &arguments.ticks };
    let mut options = Options::new(&source.title())
        .with_size(arguments.size)
        .with_headless(is_still)
        .with_input_map(viewer::controls()?);
    options.quality = arguments.quality;
    let mut desktop = Desktop::open(&options)?;
    (desktop.shell.shows_colliders, desktop.shell.outline_distance) = (arguments.colliders, f32::MAX);
    let opened = open(&desktop, file, source.path(), arguments)?;
    let mut next = visit(&mut desktop, &source, opened, ticks, arguments)?;
    while let Some((source, opened)) = next {
        desktop.shell.paused = false;
        desktop.set_title(&source.title());
        next = visit(&mut desktop, &source, opened, &[], arguments)?;
    }
    if arguments.dot {
        console::print(desktop.renderer().dot().trim_end()).map_err(|cause| format!("cannot print: {cause}"))?;
    }
    Ok(())
}

/// Shows one file from the last of `ticks`, and returns the next, if one is chosen from the gallery or dropped.
fn visit(
    desktop: &mut Desktop,
    source: &Source,
    Opened { mut world, mut subject, mut assets, map }: Opened,
    ticks: &[u64],
    arguments: &Arguments,
) -> Result<Option<(Source, Opened)>, Error> {
    let exhibit = if let Source::Exhibit(index) = *source { Some(index) } else { None };
    let (mut all, is_still) = (Report::default(), arguments.screenshot.is_some());
    for &goal in ticks {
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
    let (bounds, angles) = match exhibit.map(|index| &EXHIBITS[index]) {
        Some(exhibit) => (Some(exhibit.bounds()), exhibit.angles),
        None => (subject.bounds(&world)?, [25.0, 18.0]),
    };
    let orbit = Orbit::new(bounds, arguments.orbit.unwrap_or(angles), arguments.exposure).with_map(map);
    let mut viewer = Viewer::new(subject, &world, orbit, (!is_still).then(|| assets.typeface.clone()));
    viewer.menu = exhibit.map(Menu::new);
    let read_and_open = |desktop: &Desktop, source: &Source| open(desktop, source.read()?, source.path(), arguments);
    let reopen = |desktop: &Desktop| read_and_open(desktop, source);
    viewer.reopen = source.path().map(|_| &reopen as _);
    if let Some(path) = &arguments.screenshot {
        desktop.screenshot(&mut world, &assets, &viewer)?.save(path)?;
    }
    let mut next = None;
    while !is_still && !all.is_closed && !viewer.has_quit && next.is_none() {
        let report = desktop.play_and_reload(&mut world, &mut assets, &mut viewer)?;
        (all.is_closed, all.dropped_draws) = (report.is_closed, all.dropped_draws + report.dropped_draws);
        all.dropped += report.dropped;
        all.grown += report.grown;
        viewer.subject.prepare(&mut world, &mut assets)?;
        if let Some(source) = viewer.chosen().map(Source::Exhibit) {
            next = Some(read_and_open(desktop, &source).map(|opened| (source, opened))?);
        } else if let Some(source) = dropped::choose(std::mem::take(&mut viewer.dropped)).map(Source::Path) {
            let opened = read_and_open(desktop, &source);
            let opened = opened.inspect_err(|fault| console::say(format_args!("warning: not shown: {fault}")));
            next = opened.ok().map(|opened| (source, opened));
        }
    }
    all.needed = world.high_water_marks();
    all.warn_of_drops(world.capacities());
    let next = next.filter(|_| !all.is_closed && !viewer.has_quit);
    if let (Some(path), Err(cause)) = (source.path(), viewer.subject.verdict()) {
        let fault = sim_assets::Error::new(path, cause);
        if next.is_none() {
            return Err(fault.into());
        }
        console::say(format_args!("warning: {fault}"));
    }
    Ok(next)
}

fn read(path: &Path) -> Result<File, Error> {
    if Replay::is_replay(path) {
        let replay = Replay::load(path)?;
        let scene = replay.scene()?;
        if let Some(notice) = replay.other_revision() {
            console::say(format_args!("warning: {}: {notice}, so it may play out differently", path.display()));
        }
        return Ok(File::Script(Box::new(Script { scene, replay: Some(replay), extras: Extras::NONE })));
    }
    if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
        let scene = Scene::load_with(path, sim_decompose::decompose)?;
        return Ok(File::Script(Box::new(Script { scene, replay: None, extras: Extras::NONE })));
    }
    let asset = Asset::load(path)?;
    asset.warnings().iter().for_each(|warning| console::say(format_args!("warning: {}: {warning}", path.display())));
    Ok(File::Asset(asset))
}

/// In assets of its own, which watch its files.
fn open(desktop: &Desktop, file: File, path: Option<&Path>, arguments: &Arguments) -> Result<Opened, Error> {
    let mut assets = desktop.assets()?;
    if let (Some(path), None) = (path, &arguments.screenshot) {
        assets.watch(file.sources().into_iter().chain([path]).chain(arguments.environment.as_deref()))?;
    }
    let panorama = arguments.environment.as_deref().map(EnvironmentMap::load).transpose()?;
    let map = panorama.map(|it| assets.content.add_environment_map(&it)).transpose()?;
    let (mut world, mut subject) = load(file, &mut assets, arguments)?;
    subject.prepare(&mut world, &mut assets)?;
    Ok(Opened { world, subject, assets, map })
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
