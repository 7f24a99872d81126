//! Reads the top level of a scene file.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use sim_core::{Capacity, Settings};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::body::Lattice;
use super::value::{Fault, Field, Table, Value, keys, unknown};
use super::{Order, Scene, Source, VERSION, particles};
use crate::{Error, TriangleMesh};

type LevelLoader<'a> = &'a dyn Fn(&Path) -> Result<TriangleMesh, Error>;

const DEFAULT_TICKS: u64 = 600;
const RESERVED: [&str; 3] = ["joint", "character", "ray"];

const SETTINGS: &[Field<Settings>] = &[
    ("tick_rate", |settings, value| value.number().map(|it| settings.tick_rate = it)),
    ("gravity", |settings, value| value.vector().map(|it| settings.gravity = it)),
    ("sleep", |settings, value| value.boolean().map(|it| settings.sleep = it)),
    ("seed", |settings, value| value.whole(u64::MAX).map(|it| settings.seed = it)),
];

pub(super) fn scene(text: &str, path: &Path, load_level: LevelLoader<'_>) -> Result<Scene, Error> {
    let text = text.trim_start_matches('\u{feff}');
    let mut scene = Scene {
        ticks: DEFAULT_TICKS,
        settings: Settings::default(),
        entities: hecs::World::new(),
        removals: Vec::new(),
        capacity_overrides: Vec::new(),
        particle_drag: 0.0,
        particle_planes: Vec::new(),
        source: Source { path: path.to_owned(), text: text.to_owned(), level: None },
    };
    read(text, &mut scene, load_level).map_err(|Fault { offset, cause }| {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Error { line: Some(line), ..Error::new(path, cause) }
    })?;
    Ok(scene)
}

fn read(text: &str, scene: &mut Scene, load_level: LevelLoader<'_>) -> Result<(), Fault> {
    let document = DeTable::parse(text).map_err(|error| {
        let span = error.span().unwrap_or_default();
        let culprit = text.get(span.clone()).filter(|it| (1..40).contains(&it.trim().len()) && !it.contains('\n'));
        let at = culprit.map(|culprit| format!(" (at `{culprit}`)")).unwrap_or_default();
        Fault { offset: span.start, cause: format!("not valid TOML: {}{at}", error.message()) }
    })?;
    let document = Spanned::new(document.span(), DeValue::Table(document.into_inner()));
    let root = Value::root(&document);

    // First, since another version may have other keys.
    if let Some(value) = root.peek("version")
        && let version = value.whole(u64::MAX)?
        && version != VERSION
    {
        return Err(value.fault(format!("unknown scene version {version}: this release reads version {VERSION}")));
    }
    let known = keys(SETTINGS, &["version", "ticks", "level", "capacities", "particles", "body", "emitter", "event"]);
    let root = root.table(&[&known[..], &RESERVED].concat(), &[])?;
    for list in RESERVED.into_iter().filter_map(|key| root.get(key)) {
        list.unsupported_unless(list.list()?.len() == 0)?;
    }
    root.fill(&mut scene.settings, SETTINGS, Settings::validate)?;
    scene.ticks = root.get("ticks").map_or(Ok(DEFAULT_TICKS), |ticks| ticks.whole(u64::MAX))?;
    if let Some(table) = root.get("capacities") {
        scene.capacity_overrides = capacities(table)?;
    }
    if let Some(table) = root.get("particles") {
        (scene.particle_drag, scene.particle_planes) = particles::medium(table)?;
    }

    // Everything is counted before anything is spawned, so that an absurd scene takes no memory.
    let (mut lattices, mut bodies) = (Vec::new(), u64::from(root.get("level").is_some()));
    for table in root.each("body")? {
        let lattice = Lattice::read(table)?;
        bodies = bodies.saturating_add(lattice.len());
        table.peek("repeat").unwrap_or(table).check(Capacity::Bodies.check(bodies))?;
        lattices.push(lattice);
    }
    scene.removals = removals(root, &lattices)?;
    for (order, emitter) in (0..).zip(particles::emitters(root, scene.settings.tick_rate)?) {
        scene.entities.spawn((Order(order), emitter));
    }
    if let Some(name) = root.get("level") {
        let path = scene.source.path.parent().unwrap_or(Path::new("")).join(name.string()?.replace('\\', "/"));
        let level = Arc::new(name.check(load_level(&path))?);
        lattices.insert(0, Lattice::level(Arc::clone(&level)));
        scene.source.level = Some((path, level));
    }
    lattices.iter().for_each(|lattice| lattice.spawn(&mut scene.entities));
    Ok(())
}

fn capacities(table: Value<'_>) -> Result<Vec<(Capacity, u32)>, Fault> {
    let table = table.table(&Capacity::ALL.iter().map(|capacity| capacity.name()).collect::<Vec<_>>(), &[])?;
    let given = Capacity::ALL.iter().filter_map(|&capacity| Some((capacity, table.get(capacity.name())?)));
    given.map(|(capacity, value)| Ok((capacity, value.check(capacity.check(value.whole(u64::MAX)?))?))).collect()
}

fn removals(root: Table<'_>, lattices: &[Lattice]) -> Result<Vec<(u64, Arc<str>)>, Fault> {
    let names: BTreeSet<&str> = lattices.iter().filter_map(|lattice| lattice.name.as_deref()).collect();
    let read = |event: Value<'_>| {
        let event = event.table(&["tick", "remove"], &[])?;
        let (tick, target) = (event.require("tick")?.whole(u64::MAX)?, event.require("remove")?);
        match target.string()? {
            name if names.contains(name) => Ok((tick, name.into())),
            name => Err(target.fault(unknown("body name", name, names.iter().copied()))),
        }
    };
    root.each("event")?.into_iter().map(read).collect()
}
