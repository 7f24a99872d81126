//! Reads what a cloth is cut from: a `[[fabric]]`, or the same keys in a `[[cloth]]`.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use sim_core::glam::{DVec3, Vec3};
use sim_core::physics::{ClothDef, Cloths, FabricDef, FabricId};
use sim_core::{Capacity, Error};

use super::stored::span_and_gaps;
use super::value::{Fault, Table, Value};

pub(super) const KEYS: [&str; 5] = ["corners", "points", "vertices", "triangles", "pinned"];
/// It stands at an unused index until the others are stored.
pub(super) const FILLER: FabricDef<'_> = FabricDef::grid([Vec3::ZERO, Vec3::X, Vec3::Z], [2, 2]);

#[derive(Clone, Debug)]
pub(super) struct SceneFabric {
    points: Vec<Vec3>,
    weave: Weave,
    pub pinned: Vec<u32>,
}

#[derive(Clone, Debug)]
enum Weave {
    Grid([u32; 2]),
    Mesh(Vec<[u32; 3]>),
}

impl SceneFabric {
    pub fn definition(&self) -> FabricDef<'_> {
        match &self.weave {
            Weave::Grid(size) => FabricDef::grid([0, 1, 2].map(|corner| self.points[corner]), *size),
            Weave::Mesh(triangles) => FabricDef::mesh(&self.points, triangles),
        }
        .with_pinned(&self.pinned)
    }

    /// With where its origin is: at its first point if it `is_in_the_world`.
    pub fn read(table: Table<'_>, is_in_the_world: bool) -> Result<(Self, DVec3), Fault> {
        let (places, weave, blamed) = weave(table)?;
        let first = places.first().copied().filter(|_| is_in_the_world).unwrap_or_default();
        let points = places.iter().map(|&it| (it - first).as_vec3()).collect();
        let mut fabric = Self { points, weave, pinned: Vec::new() };
        let placed = ClothDef::new(FabricId::default()).at_precise(first);
        blamed.check(placed.validate().and(fabric.definition().validate()))?;
        fabric.pinned = table.get("pinned").map_or(Ok(Vec::new()), |list| list.all(|it| fabric.point(it)))?;
        Ok((fabric, first))
    }

    /// The number of a point to pin.
    pub fn point(&self, value: Value<'_>) -> Result<u32, Fault> {
        match (value.bits()?, self.definition().point_count()) {
            (point, count) if (point as usize) < count => Ok(point),
            (point, count) => {
                Err(value.fault(format!("there is no point {point} to pin: the cloth's are from 0 to {}", count - 1)))
            }
        }
    }
}

/// By index.
pub(super) fn read_all(root: Table<'_>) -> Result<BTreeMap<u32, Arc<SceneFabric>>, Fault> {
    let read = |whole: Value<'_>| {
        let table = whole.table(&[&KEYS[..], &["index"]].concat())?;
        let index = whole.register.index(table.require("index")?, "fabric", Capacity::Fabrics.limit())?;
        Ok((index, Arc::new(SceneFabric::read(table, false)?.0)))
    };
    root.each("fabric")?.into_iter().map(read).collect()
}

/// For a world that has no fabrics yet.
pub(super) fn store_at_indices(
    all: &BTreeMap<u32, Arc<SceneFabric>>,
    cloths: &mut Cloths<'_>,
) -> Result<HashMap<u32, FabricId>, Error> {
    let (mut stored, mut fillers) = (HashMap::new(), Vec::new());
    for index in 0..span_and_gaps(all).0 as u32 {
        match all.get(&index) {
            Some(fabric) => _ = stored.insert(index, cloths.add_fabric(&fabric.definition())?),
            None => fillers.push(cloths.add_fabric(&FILLER)?),
        }
    }
    fillers.into_iter().try_for_each(|filler| cloths.remove_fabric(filler)).map(|()| stored)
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
