//! Reads a `[[water]]`.

use sim_core::glam::Vec3;
use sim_core::physics::WaterDef;

use super::value::{Fault, Field, Value, fields, keys};

const WATER: &[Field<WaterDef>] = fields![
    placed;
    half_extents: Value::vector,
    density: Value::number,
    flow: Value::vector,
    drag: Value::number,
    mask: Value::bits,
];

pub(super) fn read(whole: Value<'_>) -> Result<WaterDef, Fault> {
    let (table, mut water) = (whole.table(&keys(WATER, &["name"]))?, WaterDef::new(Vec3::ONE, 1.0));
    table.get("name").map(Value::string).transpose()?;
    table.require("half_extents").and(table.require("density"))?;
    table.fill(&mut water, WATER, WaterDef::validate).map(|()| water)
}
