//! Reads `[[emitter]]` and `[particles]`.

use sim_core::Capacity;
use sim_core::glam::Vec3;
use sim_core::particles::{Particles, Plane, Pool, Spray};

use super::Emitter;
use super::value::{Fault, Field, Table, Value, fields, keys};

const EMITTER: &[Field<Emitter>] = fields![
    spray.position as "position": Value::vector,
    rate: Value::number,
    spray.life as "life": Value::number,
    spray.speed as "speed": Value::number,
    spray.direction as "direction": Value::vector,
    spray.spread as "spread": Value::number,
    spray.size as "size": Value::number,
    spray.colour as "colour": |it| it.array(|it| it.whole(255).map(|it| it as u8)),
    spray.pool as "cosmetic": |it| it.boolean().map(|it| if it { Pool::Cosmetic } else { Pool::Simulated }),
];

const PLANE: &[Field<Plane>] =
    fields![normal: Value::vector, offset: Value::number, restitution: Value::number, friction: Value::number];

pub(super) fn emitters(root: Table<'_>, tick_rate: f32) -> Result<Vec<Emitter>, Fault> {
    let mut emitters = Vec::new();
    for whole in root.each("emitter")? {
        let table = whole.table(&keys(EMITTER, &[]))?;
        let mut emitter = Emitter { spray: Spray::default(), rate: 0.0 };
        table.fill(&mut emitter, EMITTER, |it| it.spray.most_alive(it.rate, tick_rate).map(drop))?;
        table.require("rate")?;
        emitters.push(emitter);
        whole.check(Capacity::Emitters.check(emitters.len() as u64))?;
    }
    Ok(emitters)
}

/// The drag and the planes, which both pools share.
pub(super) fn medium(whole: Value<'_>) -> Result<(f32, Vec<Plane>), Fault> {
    let table = whole.table(&["drag", "planes"])?;
    let drag = table.get("drag").map_or(Ok(0.0), |value| value.check(Particles::validate_drag(value.number()?)))?;
    let mut planes = Vec::new();
    for value in table.each("planes")? {
        planes.push(value.record(Plane::new(Vec3::Y, 0.0), PLANE, Plane::validate)?);
        if planes.len() > Particles::MAX_PLANES {
            return Err(value.fault(format!("too many planes: the limit is {}", Particles::MAX_PLANES)));
        }
    }
    Ok((drag, planes))
}
