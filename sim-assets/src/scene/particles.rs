//! Reads `[[emitter]]`, `[particles]` and `[cosmetic_particles]`.

use sim_core::Capacity;
use sim_core::glam::Vec3;
use sim_core::particles::{LevelCollision, Particles, Plane, Pool, Spray};
use sim_core::physics::{BodyDef, Shape};

use super::Emitter;
use super::value::{Fault, Field, Table, Value, fields, keys};

const EMITTER: &[Field<Emitter>] = fields![
    placed spray;
    rate: Value::number,
    spray.life as "life": Value::number,
    spray.speed as "speed": Value::number,
    spray.direction as "direction": Value::vector,
    spray.spread as "spread": Value::number,
    owed: |it| it.check(Some(it.precise_number()?).filter(|it| (0.0..=1e4).contains(it)).ok_or("`owed` must be from 0 to 10000")),
    spray.size as "size": Value::number,
    spray.colour as "colour": |it| it.array(|it| it.whole(255).map(|it| it as u8)),
    spray.pool as "cosmetic": |it| it.boolean().map(|it| if it { Pool::Cosmetic } else { Pool::Simulated }),
];

const PLANE: &[Field<Plane>] = fields![normal: Value::vector, restitution: Value::number, friction: Value::number];

const LEVEL: &[Field<LevelCollision>] =
    fields![dies: Value::boolean, restitution: Value::number, friction: Value::number, mask: Value::bits];

/// What acts on a pool.
#[derive(Clone, Default)]
pub(super) struct Medium {
    pub drag: f32,
    pub gravity_scale: Option<f32>,
    pub planes: Vec<Plane>,
    pub level: Option<LevelCollision>,
}

pub(super) fn emitters(root: Table<'_>, tick_rate: f32) -> Result<Vec<Emitter>, Fault> {
    let mut emitters = Vec::new();
    for whole in root.each("emitter")? {
        let table = whole.table(&keys(EMITTER, &["handle", "velocity"]))?;
        let handle = table.handle("handle", "emitter", Capacity::Emitters.limit())?;
        let mut emitter = Emitter { spray: Spray::default(), rate: 0.0, handle, velocity: None, owed: 0.0 };
        table.fill(&mut emitter, EMITTER, |it| it.spray.most_alive(it.rate, tick_rate).map(drop))?;
        table.require("rate")?;
        table.get("velocity").map_or(Ok(()), |value| aim(&mut emitter, value, table))?;
        emitters.push(emitter);
        whole.check(Capacity::Emitters.check(emitters.len() as u64))?;
    }
    Ok(emitters)
}

fn aim(emitter: &mut Emitter, value: Value<'_>, table: Table<'_>) -> Result<(), Fault> {
    const MOST_METRES_PER_SECOND: f32 = 1e6;
    if table.get("direction").or(table.get("speed")).is_some() {
        return Err(value.fault("`velocity` takes the place of `direction` and `speed`"));
    }
    let velocity = value.vector()?;
    let speed = Some(velocity.length()).filter(|&it| it < 1.001 * MOST_METRES_PER_SECOND);
    let speed = value.check(speed.ok_or(format!("`velocity` must be within {MOST_METRES_PER_SECOND} m/s")))?;
    emitter.spray = emitter.spray.toward(if speed > 0.0 { velocity } else { Vec3::Y });
    (emitter.spray.speed, emitter.velocity) = (speed.clamp(0.0, MOST_METRES_PER_SECOND), Some(velocity));
    Ok(())
}

pub(super) fn medium(whole: Value<'_>) -> Result<Medium, Fault> {
    let table = whole.table(&["drag", "gravity_scale", "planes", "level"])?;
    let drag = table.get("drag").map_or(Ok(0.0), |value| value.check(Particles::validate_drag(value.number()?)))?;
    let scale = |value: Value<'_>| {
        let scale = value.number()?;
        value.check(BodyDef::fixed(Shape::Empty).with_gravity_scale(scale).validate().map(|()| scale))
    };
    let gravity_scale = table.get("gravity_scale").map(scale).transpose()?;
    let mut planes = Vec::new();
    for value in table.each("planes")? {
        let table = value.table(&keys(PLANE, &["offset"]))?;
        let mut plane =
            Plane::new(Vec3::Y, 0.0).with_precise_offset(table.get("offset").map_or(Ok(0.0), Value::precise_number)?);
        table.get("offset").unwrap_or(value).check(plane.validate())?;
        table.fill(&mut plane, PLANE, Plane::validate)?;
        planes.push(plane);
        if planes.len() > Particles::MAX_PLANES {
            return Err(value.fault(format!("too many planes: the limit is {}", Particles::MAX_PLANES)));
        }
    }
    let level =
        table.get("level").map(|it| it.record(LevelCollision::bounce(0.0, 0.0), LEVEL, LevelCollision::validate));
    Ok(Medium { drag, gravity_scale, planes, level: level.transpose()? })
}
