//! Reads the top level of a scene file.

use std::path::Path;
use std::sync::Arc;

use sim_core::{Capacity, Random, Settings};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::body::Lattice;
use super::model::{Models, Supply};
use super::names::{Bearer, Names};
use super::register::Register;
use super::value::{Fault, Field, Table, Value, fields, keys};
use super::{
    Name, Order, Scene, Source, VERSION, character, cloth, event, fabric, joint, particles, query, stored, table,
    vehicle, water,
};
use crate::{Error, TriangleMesh};

type LevelLoader<'a> = &'a dyn Fn(&Path) -> Result<TriangleMesh, Error>;

const DEFAULT_TICKS: u64 = 600;
const LISTS: [&str; 16] = [
    "stored",
    "fabric",
    "table",
    "vehicle",
    "water",
    "cloth",
    "body",
    "character",
    "joint",
    "ignore",
    "emitter",
    "event",
    "ray",
    "cast",
    "overlap",
    "closest",
];

const SETTINGS: &[Field<Settings>] = fields![
    tick_rate: Value::number,
    gravity: Value::vector,
    sleep: Value::boolean,
    impact_speed: Value::number,
    seed: |it| it.whole(u64::MAX),
    solver_budget: Value::bits,
];

pub(super) fn scene(text: &str, path: &Path, load_level: LevelLoader<'_>, supply: Supply<'_>) -> Result<Scene, Error> {
    if super::dump::is_cut_off(text) {
        let cause = "the dump is cut off: its last line is missing. To load what there is, delete its first line too";
        return Err(Error::new(path, cause));
    }
    let mut scene = Scene {
        ticks: DEFAULT_TICKS,
        settings: Settings::default(),
        entities: hecs::World::new(),
        events: Vec::new(),
        queries: Vec::new(),
        capacity_overrides: Vec::new(),
        reserved: None,
        media: Default::default(),
        vehicles: Vec::new(),
        waters: Vec::new(),
        cloths: Vec::new(),
        water_labels: Vec::new(),
        wind: Default::default(),
        stored: Default::default(),
        fabrics: Default::default(),
        tables: Arc::default(),
        random: None,
        foretold: Default::default(),
        source: Source {
            path: path.to_owned(),
            text: text.to_owned(),
            level: None,
            decompositions: Default::default(),
            models: Vec::new(),
        },
    };
    let models = Models::new(path, supply);
    read(text, &mut scene, load_level, &models).map_err(|Fault { offset, cause }| {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Error { line: Some(line), ..Error::new(path, cause) }
    })?;
    (scene.source.decompositions, scene.source.models) = models.finish();
    scene.foretold = scene.foretell();
    Ok(scene)
}

fn read(text: &str, scene: &mut Scene, load_level: LevelLoader<'_>, models: &Models<'_>) -> Result<(), Fault> {
    let document = DeTable::parse(text).map_err(|error| {
        let span = error.span().unwrap_or_default();
        let culprit = text.get(span.clone()).filter(|it| (1..40).contains(&it.trim().len()) && !it.contains('\n'));
        let at = culprit.map(|culprit| format!(" (at `{culprit}`)")).unwrap_or_default();
        Fault { offset: span.start, cause: format!("not valid TOML: {}{at}", error.message()) }
    })?;
    let document = Spanned::new(document.span(), DeValue::Table(document.into_inner()));
    let register = Register::default();
    let root = Value::root(&document, models, &register);

    // First, since another version may have other keys.
    if let Some(value) = root.peek("version")
        && let version = value.whole(u64::MAX)?
        && version != VERSION
    {
        return Err(value.fault(format!("unknown scene version {version}: this release reads version {VERSION}")));
    }
    let root = root.table(
        &[
            &keys(
                SETTINGS,
                &["version", "ticks", "level", "capacities", "particles", "cosmetic_particles", "wind", "random"],
            )[..],
            &LISTS,
        ]
        .concat(),
    )?;
    root.fill(&mut scene.settings, SETTINGS, Settings::validate)?;
    scene.ticks = root.get("ticks").map_or(Ok(DEFAULT_TICKS), |ticks| ticks.whole(u64::MAX))?;
    if let Some(table) = root.get("capacities") {
        scene.capacity_overrides = capacities(table)?;
    }
    let [both, cosmetic] =
        ["particles", "cosmetic_particles"].map(|key| root.get(key).map(particles::medium).transpose());
    let both = both?.unwrap_or_default();
    scene.media = [both.clone(), cosmetic?.unwrap_or(both)];
    scene.random = root.get("random").map(random).transpose()?;
    (scene.stored, scene.fabrics) = (stored::read_all(root)?, fabric::read_all(root)?);
    scene.tables = table::read_all(root)?.into();

    let mut names = Names::default();
    let mut lattices = lattices(root, &mut names)?;
    spawn_characters_and_joints(root, &mut names, &mut scene.entities)?;
    for whole in root.each("vehicle")? {
        scene.vehicles.push(vehicle::read(whole, &names)?);
        names.add_vehicle(whole)?;
    }
    (scene.waters, scene.water_labels) = root.each("water")?.into_iter().map(water::read).collect::<Result<_, _>>()?;
    scene.cloths = root
        .each("cloth")?
        .into_iter()
        .map(|whole| cloth::read(whole, &names, &scene.fabrics))
        .collect::<Result<_, _>>()?;
    scene.wind = root.get("wind").map(cloth::wind).transpose()?.unwrap_or_default();
    scene.events = event::read_all(root.each("event")?, &mut names)?;
    scene.queries = query::read_all(root)?;
    for (order, emitter) in (0..).zip(particles::emitters(root, scene.settings.tick_rate)?) {
        scene.entities.spawn((Order(order), emitter));
    }
    if let Some(name) = root.get("level") {
        let path = scene.source.path.parent().unwrap_or(Path::new("")).join(name.string()?.replace('\\', "/"));
        let level = name
            .check(load_level(&path))
            .map_err(|it| if crate::files::exists(&path) { it } else { it.with_comment(text) });
        let level = Arc::new(level?);
        lattices.insert(0, Lattice::level(Arc::clone(&level)));
        scene.source.level = Some((path, level));
    }
    for lattice in lattices {
        lattice.spawn(&mut scene.entities, lattice.name.as_deref().is_some_and(|name| names.is_late(name)));
    }
    Ok(())
}

fn random(value: Value<'_>) -> Result<Random, Fault> {
    let state = u64::from_str_radix(value.string()?, 16);
    value.check(state.map(Random::new).or(Err("`random` must be up to 16 hexadecimal digits")))
}

pub(super) fn capacities(table: Value<'_>) -> Result<Vec<(Capacity, u32)>, Fault> {
    let table = table.table(&Capacity::ALL.iter().map(|capacity| capacity.name()).collect::<Vec<_>>())?;
    let given = Capacity::ALL.iter().filter_map(|&capacity| Some((capacity, table.get(capacity.name())?)));
    given.map(|(capacity, value)| Ok((capacity, value.check(capacity.check(value.whole(u64::MAX)?))?))).collect()
}

/// Bodies are counted before any is spawned, so that an absurd scene takes no memory.
fn lattices(root: Table<'_>, names: &mut Names) -> Result<Vec<Lattice>, Fault> {
    let (mut lattices, mut bodies, mut colliders) = (Vec::new(), u64::from(root.get("level").is_some()), 0_u64);
    for table in root.each("body")? {
        let mut lattice = Lattice::read(table)?;
        bodies = bodies.saturating_add(lattice.len());
        table.peek("repeat").unwrap_or(table).check(Capacity::Bodies.check(bodies))?;
        colliders = colliders.saturating_add(lattice.len().max(1) * lattice.colliders().len() as u64);
        table.peek("repeat").unwrap_or(table).check(Capacity::Colliders.check(colliders))?;
        lattice.name = names.add(table, Bearer::Body(lattice.first, lattice.has_surface()), lattice.len())?;
        names.add_index(lattice.resumed, &lattice.name, false);
        lattice.colliders().iter().for_each(|collider| names.add_collider(collider));
        lattices.push(lattice);
    }
    Ok(lattices)
}

fn spawn_characters_and_joints(root: Table<'_>, names: &mut Names, entities: &mut hecs::World) -> Result<(), Fault> {
    let mut spawn = |builder: &mut hecs::EntityBuilder, name: Option<Arc<str>>| {
        name.into_iter().for_each(|name| _ = builder.add(Name(name)));
        entities.spawn(builder.add(Order(entities.len())).build());
    };
    let builder = &mut hecs::EntityBuilder::new();
    let mut characters = Vec::new();
    for whole in root.each("character")? {
        let (definition, walk, resumed) = character::read(whole)?;
        let name = names.add(whole, Bearer::Character(definition), 1)?;
        names.add_index(resumed, &name, true);
        characters.push((whole, definition, walk, resumed, name));
    }
    root.each("event")?.into_iter().filter_map(|event| event.peek("add")).try_for_each(|name| names.make_late(name))?;
    for (whole, definition, walk, resumed, name) in characters {
        resumed.into_iter().for_each(|it| _ = builder.add(it));
        character::stride(whole, names)?.into_iter().for_each(|it| _ = builder.add(it));
        spawn(builder.add(definition).add(walk), name);
    }
    let joints = root.each("joint")?.into_iter().map(|whole| Ok((whole, joint::read(whole, names)?)));
    let joints = joints.collect::<Result<Vec<_>, Fault>>()?;
    for whole in root.each("ignore")? {
        spawn(builder.add(joint::between(whole.table(&["a", "b"])?, names, "ignored pair")?), None);
    }
    for (whole, (definition, between, resumed)) in joints {
        resumed.into_iter().for_each(|it| _ = builder.add(it));
        spawn(builder.add(definition).add(between), names.add(whole, Bearer::Joint(Box::new(definition)), 1)?);
    }
    Ok(())
}
