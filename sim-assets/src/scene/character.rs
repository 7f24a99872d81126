//! Reads a `[[character]]`.

use sim_core::glam::Vec3;
use sim_core::physics::CharacterDef;

use super::value::{Fault, Field, Table, Value, fields, keys};

/// The fastest that a character may be told to go, as the core has it.
const MAX_METRES_PER_SECOND: f32 = 1000.0;

pub(super) const FIELDS: &[Field<CharacterDef>] = fields![
    placed;
    radius: Value::number,
    height: Value::number,
    step_height: Value::number,
    max_slope as "max_slope_degrees": |it| match it.number()? {
        degrees @ 0.0..=89.0 => Ok(degrees.to_radians()),
        degrees => Err(it.fault(format!("`max_slope_degrees` must be from 0 to 89, not {degrees}"))),
    },
    mass: Value::number,
    push_force: Value::number,
    gravity_scale: Value::number,
    floats: Value::boolean,
    layer: Value::bits,
    mask: Value::bits,
];

/// The velocity that a character starts out trying to keep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Walk(pub Vec3);

pub(super) fn read(whole: Value<'_>) -> Result<(CharacterDef, Walk), Fault> {
    let table = whole.table(&keys(FIELDS, &["name", "walk"]))?;
    let mut character = CharacterDef::default();
    fill(table, &mut character)?;
    Ok((character, Walk(table.get("walk").map_or(Ok(Vec3::ZERO), velocity)?)))
}

/// Its sizes limit each other, so they are checked together at the end.
pub(super) fn fill(table: Table<'_>, character: &mut CharacterDef) -> Result<(), Fault> {
    let alone = |it: &CharacterDef| it.with_height(1000.0).validate();
    table.fill(character, FIELDS, alone)?;
    let sizes = ["height", "radius", "step_height"].into_iter().find_map(|key| table.get(key));
    sizes.map_or(Ok(()), |value| value.check(character.validate()))
}

pub(super) fn velocity(value: Value<'_>) -> Result<Vec3, Fault> {
    let velocity = value.vector()?;
    if velocity.abs().cmple(Vec3::splat(MAX_METRES_PER_SECOND)).all() {
        return Ok(velocity);
    }
    Err(value
        .fault(format!("a character's velocity must be finite and within {MAX_METRES_PER_SECOND} m/s, not {velocity}")))
}
