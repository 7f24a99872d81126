//! Reads a `[[character]]`.

use sim_core::glam::{DVec3, Vec3};
use sim_core::physics::verbatim::CharacterCarry;
use sim_core::physics::{BodyDef, BodyId, CharacterDef, Physics, Shape};

use super::body;
use super::names::{BodyRef, Names};
use super::resumed::{self, Resumed};
use super::value::{Fault, Field, Patch, Table, Value, fields, keys};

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
    max_slope as "max_slope_radians": Value::number,
    mass: Value::number,
    push_force: Value::number,
    gravity_scale: Value::number,
    floats: Value::boolean,
    layer: Value::bits,
    mask: Value::bits,
];

const CARRY: &[Field<CharacterCarry>] =
    fields![drift: Value::vector, knockback: Value::vector, ground_normal: Value::vector, ground_height: Value::number];

/// What a character's body cannot be given, or gets from the character's own keys.
const NOT_OF_A_CAPSULE: [&str; 9] =
    ["position", "kind", "rotation", "spin", "sensor", "one_way", "gravity_scale", "layer", "mask"];

/// What a dump says of a character that is in the middle of its stride.
#[derive(Clone)]
pub(super) struct Stride {
    /// With more digits than its definition keeps.
    feet: DVec3,
    capsule: Option<Patch<BodyDef>>,
    carry: CharacterCarry,
    pub ground: Option<BodyRef>,
}

impl Stride {
    pub fn resume(
        &self,
        physics: &mut Physics<'_>,
        character: BodyId,
        height: f32,
        ground: Option<BodyId>,
    ) -> Result<(), sim_core::Error> {
        let capsule = physics.definition(character)?.at_precise(self.feet + DVec3::Y * f64::from(0.5 * height));
        physics.redefine(character, &self.capsule.as_ref().map_or(capsule, |patch| patch.applied_to(capsule)))?;
        physics.restore_character(character, &CharacterCarry { ground, ..self.carry })
    }
}

/// The velocity that a character starts out trying to keep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Walk(pub Vec3);

fn table(whole: Value<'_>) -> Result<Table<'_>, Fault> {
    whole.table(&[keys(FIELDS, &["name", "walk", "capsule", "ground"]), keys(CARRY, &resumed::KEYS)].concat())
}

pub(super) fn read(whole: Value<'_>) -> Result<(CharacterDef, Walk, Option<Resumed>), Fault> {
    let table = table(whole)?;
    let mut character = CharacterDef::default();
    fill(table, &mut character)?;
    Ok((character, Walk(table.get("walk").map_or(Ok(Vec3::ZERO), velocity)?), resumed::read(table)?))
}

/// It is read once every character has its name, since one may stand on another.
pub(super) fn stride(whole: Value<'_>, names: &Names) -> Result<Option<Stride>, Fault> {
    let (table, mut carry) = (table(whole)?, CharacterCarry::default());
    if keys(CARRY, &["handle", "capsule", "ground"]).into_iter().all(|key| table.get(key).is_none()) {
        return Ok(None);
    }
    table.fill(&mut carry, CARRY, CharacterCarry::validate)?;
    Ok(Some(Stride {
        feet: table.get("position").map_or(Ok(DVec3::ZERO), Value::precise_vector)?,
        capsule: table.get("capsule").map(capsule).transpose()?,
        carry,
        ground: table.get("ground").map(|ground| names.body(ground, "ground")).transpose()?,
    }))
}

fn capsule(value: Value<'_>) -> Result<Patch<BodyDef>, Fault> {
    let known = Vec::from_iter(keys(body::FIELDS, &[]).into_iter().filter(|key| !NOT_OF_A_CAPSULE.contains(key)));
    let (table, mut body) = (value.table(&known)?, BodyDef::kinematic(Shape::sphere(1.0)));
    table.fill(&mut body, body::FIELDS, BodyDef::validate).map(|()| table.patch(body, body::FIELDS))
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
