//! Reads `[[emitter]]` and `[particles]`.

use sim_core::Capacity;
use sim_core::glam::Vec3;
use sim_core::particles::{Particles, Plane, Pool, Spray};

use super::Emitter;
use super::value::{Fault, Field, Table, Value, keys};

const EMITTER: &[Field<Emitter>] = &[
    ("position", |emitter, value| value.vector().map(|it| emitter.spray.position = it)),
    ("rate", |emitter, value| value.number().map(|it| emitter.rate = it)),
    ("life", |emitter, value| value.number().map(|it| emitter.spray.life = it)),
    ("speed", |emitter, value| value.number().map(|it| emitter.spray.speed = it)),
    ("direction", |emitter, value| value.vector().map(|it| emitter.spray.direction = it)),
    ("spread", |emitter, value| value.number().map(|it| emitter.spray.spread = it)),
    ("size", |emitter, value| value.number().map(|it| emitter.spray.size = it)),
    ("colour", |emitter, value| value.array(|it| it.whole(255).map(|it| it as u8)).map(|it| emitter.spray.colour = it)),
    ("cosmetic", |emitter, value| {
        value.boolean().map(|it| emitter.spray.pool = if it { Pool::Cosmetic } else { Pool::Simulated })
    }),
];

const PLANE: &[Field<Plane>] = &[
    ("normal", |plane, value| value.vector().map(|it| plane.normal = it)),
    ("offset", |plane, value| value.number().map(|it| plane.offset = it)),
    ("restitution", |plane, value| value.number().map(|it| plane.restitution = it)),
    ("friction", |plane, value| value.number().map(|it| plane.friction = it)),
];

pub(super) fn emitters(root: Table<'_>, tick_rate: f32) -> Result<Vec<Emitter>, Fault> {
    let mut emitters = Vec::new();
    for whole in root.each("emitter")? {
        let table = whole.table(&keys(EMITTER, &[]), &[])?;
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
    let table = whole.table(&["drag", "planes"], &[])?;
    let drag = table.get("drag").map_or(Ok(0.0), |value| value.check(Particles::validate_drag(value.number()?)))?;
    let mut planes = Vec::new();
    for value in table.each("planes")? {
        let mut plane = Plane::new(Vec3::Y, 0.0);
        value.table(&keys(PLANE, &[]), &[])?.fill(&mut plane, PLANE, Plane::validate)?;
        planes.push(plane);
        if planes.len() > Particles::MAX_PLANES {
            return Err(value.fault(format!("too many planes: the limit is {}", Particles::MAX_PLANES)));
        }
    }
    Ok((drag, planes))
}
