//! Reads a `[[water]]`.

use std::sync::Arc;

use sim_core::Capacity;
use sim_core::glam::Vec3;
use sim_core::physics::WaterDef;

use super::handles::Raw;
use super::value::{Fault, Field, Value, fields, keys};

const WATER: &[Field<WaterDef>] = fields![
    placed;
    half_extents: Value::vector,
    density: Value::number,
    flow: Value::vector,
    drag: Value::number,
    mask: Value::bits,
];

/// What a volume has beside its definition.
pub(super) struct WaterLabel {
    pub name: Option<Arc<str>>,
    pub handle: Option<Raw>,
}

pub(super) fn read(whole: Value<'_>) -> Result<(WaterDef, WaterLabel), Fault> {
    let (table, mut water) = (whole.table(&keys(WATER, &["name", "handle"]))?, WaterDef::new(Vec3::ONE, 1.0));
    let name = table.get("name").map(Value::string).transpose()?.map(Arc::from);
    let handle = table.handle("handle", "volume of water", Capacity::Waters.limit())?;
    table.require("half_extents").and(table.require("density"))?;
    table.fill(&mut water, WATER, WaterDef::validate).map(|()| (water, WaterLabel { name, handle }))
}
