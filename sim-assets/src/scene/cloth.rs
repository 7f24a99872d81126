//! Reads `[[cloth]]` and `[wind]`.

use std::sync::Arc;

use sim_core::glam::{DVec3, Vec3};
use sim_core::physics::{ClothDef, FabricDef, FabricId, Wind};

use super::names::Names;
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
    /// From the first.
    points: Vec<Vec3>,
    weave: Weave,
    /// With those that are attached.
    pinned: Vec<u32>,
}

#[derive(Clone, Debug)]
enum Weave {
    Grid([u32; 2]),
    Mesh(Vec<[u32; 3]>),
}

impl SceneCloth {
    /// What it is cut from.
    pub fn fabric(&self) -> FabricDef<'_> {
        match &self.weave {
            Weave::Grid(size) => FabricDef::grid([0, 1, 2].map(|corner| self.points[corner]), *size),
            Weave::Mesh(triangles) => FabricDef::mesh(&self.points, triangles),
        }
        .with_pinned(&self.pinned)
    }
}

pub(super) fn read(whole: Value<'_>, names: &Names) -> Result<SceneCloth, Fault> {
    let table =
        whole.table(&keys(CLOTH, &["name", "corners", "points", "vertices", "triangles", "pinned", "attached"]))?;
    let (places, weave, blamed) = weave(table)?;
    let first = places.first().copied().unwrap_or_default();
    let mut cloth = SceneCloth {
        name: table.get("name").map(Value::string).transpose()?.map(Arc::from),
        definition: ClothDef::new(FabricId::default()).at_precise(first),
        attached: Vec::new(),
        points: places.iter().map(|&it| (it - first).as_vec3()).collect(),
        weave,
        pinned: Vec::new(),
    };
    blamed.check(cloth.definition.validate().and(cloth.fabric().validate()))?;
    let count = cloth.fabric().point_count();
    let points = |list: Value<'_>| {
        list.all(|value| match value.bits()? {
            point if (point as usize) < count => Ok(point),
            point => {
                Err(value.fault(format!("there is no point {point} to pin: the cloth's are from 0 to {}", count - 1)))
            }
        })
    };
    cloth.pinned = table.get("pinned").map_or(Ok(Vec::new()), points)?;
    for value in table.each("attached")? {
        let table = value.table(&["body", "points"])?;
        let (body, points) = (names.one_body(table.require("body")?, "cloth")?, points(table.require("points")?)?);
        cloth.pinned.extend(&points);
        cloth.attached.push((body, points));
    }
    table.fill(&mut cloth.definition, CLOTH, ClothDef::validate)?;
    Ok(cloth)
}

/// Its corners or its vertices, and the value to blame if they make no cloth.
fn weave(table: Table<'_>) -> Result<(Vec<DVec3>, Weave, Value<'_>), Fault> {
    let Some(of_mesh) = table.get("vertices").or(table.get("triangles")) else {
        let corners = table.require("corners")?;
        let places = corners.all(Value::precise_vector)?;
        if places.len() != 3 {
            return Err(corners.fault(format!(
                "`corners` must be a corner and the ends of its two edges: 3 points, not {}",
                places.len()
            )));
        }
        let (size, most) = (table.require("points")?, FabricDef::MAX_POINTS as u64);
        let counts = size.array(|it| it.whole(most / 2).map(|it| it as u32))?;
        let is_size_wrong = counts[0].min(counts[1]) < 2 || u64::from(counts[0] * counts[1]) > most;
        return Ok((places, Weave::Grid(counts), if is_size_wrong { size } else { corners }));
    };
    if table.get("corners").or(table.get("points")).is_some() {
        return Err(of_mesh.fault("a cloth has `corners` and `points`, or else `vertices` and `triangles`"));
    }
    let (places, triangles) = (table.require("vertices")?.all(Value::precise_vector)?, table.require("triangles")?);
    Ok((places, Weave::Mesh(triangles.all(|it| it.array(Value::bits))?), triangles))
}

pub(super) fn wind(value: Value<'_>) -> Result<Wind, Fault> {
    value.record(Wind::default(), fields![velocity: Value::vector, gusts: Value::number], Wind::validate)
}
