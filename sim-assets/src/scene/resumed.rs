//! Reads what a dump says of a body or a character beside its definition.

use sim_core::Capacity;
use sim_core::glam::Vec2;
use sim_core::physics::Wave;
use sim_core::physics::verbatim::BodyCarry;

use super::handles::Raw;
use super::value::{Fault, Field, Table, Value, fields};

/// Those that a character has too.
pub(super) const KEYS: [&str; 4] = ["handle", "collider_handle", "island", "wave"];
pub(super) const KEYS_OF_A_BODY: [&str; 3] = ["force", "torque", "stops"];
pub(super) const MOST_COLLIDERS: u32 = Capacity::Bodies.limit() + Capacity::Colliders.limit();

const CARRY: &[Field<BodyCarry>] =
    fields![force: Value::vector, torque: Value::vector, stops: Value::boolean, wave: |it| wave(it).map(Some)];

/// A body that has this keeps its rotation to the bit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resumed {
    pub handle: Option<Raw>,
    /// Of its own shape.
    pub collider: Option<Raw>,
    /// It starts asleep, and wakes with the others that have this number.
    pub island: Option<u32>,
    pub carry: BodyCarry,
}

pub(super) fn read(table: Table<'_>) -> Result<Option<Resumed>, Fault> {
    if KEYS.into_iter().chain(KEYS_OF_A_BODY).all(|key| table.get(key).is_none()) {
        return Ok(None);
    }
    let mut carry = BodyCarry::default();
    table.fill(&mut carry, CARRY, BodyCarry::validate)?;
    Ok(Some(Resumed {
        handle: table.handle("handle", "body", Capacity::Bodies.limit())?,
        collider: table.handle("collider_handle", "collider", MOST_COLLIDERS)?,
        island: table.get("island").map(Value::bits).transpose()?,
        carry,
    }))
}

fn wave(value: Value<'_>) -> Result<Wave, Fault> {
    let fields: &[Field<Wave>] =
        fields![height: Value::number, slope: |it| it.array(Value::number).map(Vec2::from_array)];
    value.record(Wave::default(), fields, |_| Ok(()))
}
