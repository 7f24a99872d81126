//! Reads `[[ray]]`, `[[cast]]`, `[[overlap]]` and `[[closest]]`.

use sim_core::glam::{DVec3, Vec3};
use sim_core::physics::{PlacedShape, QueryFilter, Ray, Shape};

use super::shape::{SharedShape, read_placed};
use super::value::{Fault, Field, Table, Value, fields, keys};

const FILTER: &[Field<QueryFilter<'static>>] = fields![
    mask: Value::bits,
    sensors: Value::boolean,
    dynamic: Value::boolean,
    kinematic: Value::boolean,
    fixed as "static": Value::boolean,
];
const PATH: &[Field<Ray>] = fields![direction: Value::vector, length: Value::number];

/// What a scene asks of its world after the last tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Question {
    /// The first hit of a ray.
    Ray(Ray),
    /// The first hit of a shape that moves in a direction, by up to a length.
    Cast(PlacedShape, Vec3, f32),
    /// The bodies that a shape overlaps.
    Overlap(PlacedShape),
    /// The closest body to a shape, within a distance.
    Closest(PlacedShape, f32),
    /// The same for a point.
    ClosestToPoint(DVec3, f32),
}

pub(super) struct Query {
    pub question: Question,
    /// What takes the place of the question's shape.
    pub shared: Option<SharedShape>,
    pub filter: QueryFilter<'static>,
}

pub(super) fn read_all(root: Table<'_>) -> Result<Vec<Query>, Fault> {
    let kinds: [(&str, &[&str]); 4] = [
        ("ray", &["origin", "direction", "length"]),
        ("cast", &["shape", "position", "rotation", "direction", "length"]),
        ("overlap", &["shape", "position", "rotation"]),
        ("closest", &["shape", "position", "rotation", "within"]),
    ];
    let mut queries = Vec::new();
    for (kind, known) in kinds {
        for whole in root.each(kind)? {
            let (table, mut filter) = (whole.table(&keys(FILTER, known))?, QueryFilter::SOLID);
            table.fill(&mut filter, FILTER, |_| Ok(()))?;
            let (question, shared) = read(kind, table)?;
            queries.push(Query { question, shared, filter });
        }
    }
    Ok(queries)
}

fn read(kind: &str, table: Table<'_>) -> Result<(Question, Option<SharedShape>), Fault> {
    let path = || {
        let mut ray =
            Ray::precise(table.get("origin").map_or(Ok(DVec3::ZERO), Value::precise_vector)?, Vec3::Y, f32::INFINITY);
        table.get("origin").map_or(Ok(()), |origin| origin.check(ray.validate()))?;
        table.fill(&mut ray, PATH, Ray::validate)?;
        table.require("direction").map(|_| ray)
    };
    let within = table.get("within").map_or(Ok(f32::INFINITY), |value| {
        value.check(
            Some(value.number()?).filter(|&it| it >= 0.0).ok_or("`within` must be a distance that is not negative"),
        )
    })?;
    if kind == "ray" {
        return Ok((Question::Ray(table.require("origin").and(path())?), None));
    }
    if kind == "closest" && table.get("shape").is_none() {
        let value = table.require("position")?;
        value.check(PlacedShape::new(Shape::sphere(1.0)).at_precise(value.precise_vector()?).validate())?;
        return Ok((Question::ClosestToPoint(value.precise_vector()?, within), None));
    }
    let (placed, shared) = read_placed(table, "the shape of a query")?;
    let question = match kind {
        "cast" => path().map(|path| Question::Cast(placed, path.direction, path.length))?,
        "overlap" => Question::Overlap(placed),
        _ => Question::Closest(placed, within),
    };
    Ok((question, shared))
}
