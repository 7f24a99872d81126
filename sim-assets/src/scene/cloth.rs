//! Reads `[[cloth]]` and `[wind]`.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use sim_core::Capacity;
use sim_core::glam::{DVec3, Vec3};
use sim_core::physics::verbatim::ClothCarry;
use sim_core::physics::{BodyId, ClothDef, FabricDef, FabricId, Pin, Wind};

use super::fabric::{self, SceneFabric};
use super::handles::Raw;
use super::names::{BodyRef, Names};
use super::value::{Fault, Field, Table, Value, fields, keys};

const CLOTH: &[Field<ClothDef>] = fields![
    mass: |it| it.number().map(Some),
    stretch: Value::number,
    shear: Value::number,
    bending: Value::number,
    thickness: Value::number,
    friction: Value::number,
    drag: Value::number,
    damping: Value::number,
    layer: Value::bits,
    mask: Value::bits,
    cosmetic: Value::boolean,
];

/// Those that need a `fabric`.
const OF_A_STORED_FABRIC: [&str; 5] = ["origin", "offsets", "velocities", "gust_seconds", "pins"];

/// A cloth as its scene describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneCloth {
    /// Several may share one.
    pub name: Option<Arc<str>>,
    /// Its fabric names nothing, since no world has it yet.
    pub definition: ClothDef,
    /// The name of a body or a character, and the points that are pinned to it.
    pub attached: Vec<(Arc<str>, Vec<u32>)>,
    /// Its pinned points include those that are attached.
    fabric: Arc<SceneFabric>,
    /// The index of its `[[fabric]]`, unless it has one of its own.
    pub(super) stored: Option<u32>,
    pub(super) handle: Option<Raw>,
    pub(super) pins: Vec<ScenePin>,
    offsets: Vec<Vec3>,
    velocities: Vec<Vec3>,
    gust_seconds: f32,
}

/// What holds one point.
#[derive(Clone, Debug)]
pub(super) struct ScenePin {
    pub point: u32,
    pub body: Option<BodyRef>,
    /// In the world, or in its body's frame.
    position: Option<DVec3>,
    node: Option<(u32, Vec3)>,
}

impl ScenePin {
    /// With its place on the body.
    pub fn on(&self, body: Option<BodyId>) -> (Pin, Vec3) {
        let at = self.position.unwrap_or_default().as_vec3();
        match (body, self.node) {
            (Some(body), Some((node, in_node))) => (Pin::Node(body, node, in_node), at),
            (Some(body), None) => (Pin::Body(body, at), at),
            (None, _) => (self.position.map_or(Pin::Loose, Pin::World), Vec3::ZERO),
        }
    }
}

impl SceneCloth {
    /// What it is cut from.
    pub fn fabric(&self) -> FabricDef<'_> {
        self.fabric.definition()
    }

    /// Unless it starts as its fabric is.
    pub(super) fn carry(&self) -> Option<ClothCarry<'_>> {
        let carry =
            ClothCarry { offsets: &self.offsets, velocities: &self.velocities, gust_seconds: self.gust_seconds };
        Some(carry).filter(|_| !self.offsets.is_empty())
    }

    fn new(fabric: SceneFabric, origin: DVec3) -> Self {
        Self::of(Arc::new(fabric), None, origin)
    }

    fn of(fabric: Arc<SceneFabric>, stored: Option<u32>, origin: DVec3) -> Self {
        Self {
            name: None,
            definition: ClothDef::new(FabricId::default()).at_precise(origin),
            attached: Vec::new(),
            fabric,
            stored,
            handle: None,
            pins: Vec::new(),
            offsets: Vec::new(),
            velocities: Vec::new(),
            gust_seconds: 0.0,
        }
    }
}

pub(super) fn read(
    whole: Value<'_>,
    names: &Names,
    fabrics: &BTreeMap<u32, Arc<SceneFabric>>,
) -> Result<SceneCloth, Fault> {
    let own = [&fabric::KEYS[..], &["attached"]].concat();
    let table = whole.table(&[&keys(CLOTH, &["name", "handle", "fabric"])[..], &own, &OF_A_STORED_FABRIC].concat())?;
    let first_of = |keys: &[&'static str]| keys.iter().find_map(|&key| table.get(key));
    let mut cloth = match (table.get("fabric"), first_of(&own), first_of(&OF_A_STORED_FABRIC)) {
        (Some(_), Some(value), _) => {
            return Err(value.fault(format!("a cloth that names a `fabric` takes no `{}`", value.key())));
        }
        (None, _, Some(value)) => {
            return Err(value.fault(format!("`{}` is for a cloth that names a `fabric`", value.key())));
        }
        (Some(index), ..) => of_stored_fabric(table, index, names, fabrics)?,
        (None, ..) => of_own_fabric(table, names)?,
    };
    cloth.name = table.get("name").map(Value::string).transpose()?.map(Arc::from);
    table.fill(&mut cloth.definition, CLOTH, ClothDef::validate)?;
    let what = if cloth.definition.cosmetic { "cosmetic cloth" } else { "cloth" };
    cloth.handle = table.handle("handle", what, Capacity::Cloths.limit())?;
    Ok(cloth)
}

fn of_own_fabric(table: Table<'_>, names: &Names) -> Result<SceneCloth, Fault> {
    let ((mut fabric, origin), mut attached) = (SceneFabric::read(table, true)?, Vec::new());
    for value in table.each("attached")? {
        let table = value.table(&["body", "points"])?;
        let body = names.one_body(table.require("body")?, "cloth")?;
        let points = table.require("points")?.all(|it| fabric.point(it))?;
        fabric.pinned.extend(&points);
        attached.push((body, points));
    }
    Ok(SceneCloth { attached, ..SceneCloth::new(fabric, origin) })
}

fn of_stored_fabric(
    table: Table<'_>,
    index: Value<'_>,
    names: &Names,
    fabrics: &BTreeMap<u32, Arc<SceneFabric>>,
) -> Result<SceneCloth, Fault> {
    let (number, origin) = (index.bits()?, table.get("origin").map_or(Ok(DVec3::ZERO), Value::precise_vector)?);
    let fabric = index.check(fabrics.get(&number).ok_or(format!("no [[fabric]] has the index {number}")))?;
    let mut cloth = SceneCloth::of(Arc::clone(fabric), Some(number), origin);
    table.get("origin").unwrap_or(index).check(cloth.definition.validate())?;
    if ["offsets", "velocities", "gust_seconds"].into_iter().any(|key| table.get(key).is_some()) {
        let offsets = table.require("offsets")?;
        cloth.offsets = offsets.all(Value::vector)?;
        cloth.velocities = table.get("velocities").map_or(Ok(Vec::new()), |list| list.all(Value::vector))?;
        cloth.gust_seconds = table.get("gust_seconds").map_or(Ok(0.0), Value::number)?;
        offsets.check(cloth.carry().unwrap_or_default().validate(cloth.fabric().point_count()))?;
    }
    let pinned = HashSet::from_iter(fabric.pinned.iter().copied());
    cloth.pins = table.each("pins")?.into_iter().map(|it| pin(it, &pinned, names)).collect::<Result<_, _>>()?;
    Ok(cloth)
}

fn pin(value: Value<'_>, pinned: &HashSet<u32>, names: &Names) -> Result<ScenePin, Fault> {
    let table = value.table(&["point", "body", "position", "node", "in_node"])?;
    let point = table.require("point")?.bits()?;
    if !pinned.contains(&point) {
        return Err(value.fault(format!("point {point} is not among its fabric's `pinned`")));
    }
    let node = |node: Value<'_>| table.require("body").and(Ok((node.bits()?, table.require("in_node")?.vector()?)));
    Ok(ScenePin {
        point,
        body: table.get("body").map(|body| names.body(body, "pin")).transpose()?,
        position: table.get("position").map(Value::precise_vector).transpose()?,
        node: table.get("node").map(node).transpose()?,
    })
}

pub(super) fn wind(value: Value<'_>) -> Result<Wind, Fault> {
    value.record(Wind::default(), fields![velocity: Value::vector, gusts: Value::number], Wind::validate)
}
