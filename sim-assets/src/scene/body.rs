//! Reads a `[[body]]`.

use std::sync::Arc;

use sim_core::glam::{Quat, Vec3};
use sim_core::physics::{BodyDef, BodyKind, MeshId, Physics, Shape};

use super::value::{Fault, Field, Value, keys};
use super::{Name, Order, SharedMesh};
use crate::TriangleMesh;

const KINDS: &[(&str, BodyKind)] =
    &[("dynamic", BodyKind::Dynamic), ("static", BodyKind::Static), ("kinematic", BodyKind::Kinematic)];

const FIELDS: &[Field<BodyDef>] = &[
    ("position", |body, value| value.vector().map(|it| body.position = it)),
    ("rotation", |body, value| value.array(Value::number).map(|it| body.rotation = Quat::from_array(it))),
    ("velocity", |body, value| value.vector().map(|it| body.velocity = it)),
    ("spin", |body, value| value.vector().map(|it| body.spin = it)),
    ("density", |body, value| value.number().map(|it| body.density = it)),
    ("friction", |body, value| value.number().map(|it| body.friction = it)),
    ("restitution", |body, value| value.number().map(|it| body.restitution = it)),
];

/// A body and its copies.
pub(super) struct Lattice {
    pub name: Option<Arc<str>>,
    first: BodyDef,
    mesh: Option<Arc<TriangleMesh>>,
    count: [u64; 3],
    step: Vec3,
}

impl Lattice {
    pub fn level(mesh: Arc<TriangleMesh>) -> Self {
        let first = BodyDef::fixed(Shape::Mesh(MeshId::default()));
        Self { name: None, first, mesh: Some(mesh), count: [1; 3], step: Vec3::ZERO }
    }

    pub fn read(whole: Value<'_>) -> Result<Self, Fault> {
        let known = keys(FIELDS, &["name", "kind", "shape", "repeat", "bullet", "sensor", "layer", "mask"]);
        let table = whole.table(&known, &[])?;
        for flag in ["bullet", "sensor"].into_iter().filter_map(|key| table.get(key)) {
            flag.unsupported_unless(!flag.boolean()?)?;
        }
        for (key, default) in [("layer", 1), ("mask", u32::MAX.into())] {
            table.get(key).map_or(Ok(()), |bits| bits.unsupported_unless(bits.whole(u32::MAX.into())? == default))?;
        }
        let shape_value = table.require("shape")?;
        let (shape, mesh) = read_shape(shape_value)?;

        // Static until the end, because a dynamic body's mass depends on more than one key.
        let mut first = BodyDef::fixed(shape);
        shape_value.check(first.validate())?;
        table.fill(&mut first, FIELDS, BodyDef::validate)?;
        first.kind = table.get("kind").map_or(Ok(BodyKind::Dynamic), |kind| kind.choice(KINDS))?;
        table.get("density").filter(|_| mesh.is_none()).unwrap_or(shape_value).check(first.validate())?;

        let name = table.get("name").map(Value::string).transpose()?.map(Arc::from);
        let mut lattice = Self { name, first, mesh: mesh.map(Arc::new), count: [1; 3], step: Vec3::ZERO };
        if let Some(value) = table.get("repeat") {
            let repeat = value.table(&["count", "step"], &[])?;
            lattice.count = repeat.get("count").map_or(Ok([1; 3]), |it| it.array(|count| count.whole(u64::MAX)))?;
            lattice.step = repeat.get("step").map_or(Ok(Vec3::ZERO), Value::vector)?;
            if !lattice.step.is_finite() {
                return Err(value.fault(format!("step must be finite, not {}", lattice.step)));
            }
            // Too many copies is the greater fault, and the caller reports it.
            if lattice.len() <= sim_core::Capacity::Bodies.limit().into() {
                let last = lattice.copy(lattice.count.map(|count| count.saturating_sub(1)));
                value.check(last.validate().map_err(|cause| format!("the last copy's {cause}")))?;
            }
        }
        Ok(lattice)
    }

    pub fn len(&self) -> u64 {
        self.count.into_iter().fold(1, u64::saturating_mul)
    }

    pub fn spawn(&self, entities: &mut hecs::World) {
        let (mut builder, [across, up, _]) = (hecs::EntityBuilder::new(), self.count);
        for index in 0..self.len() {
            builder.add(Order(entities.len())).add(self.copy([
                index % across,
                index / across % up,
                index / across / up,
            ]));
            if let Some(name) = &self.name {
                builder.add(Name(Arc::clone(name)));
            }
            if let Some(mesh) = &self.mesh {
                builder.add(SharedMesh(Arc::clone(mesh)));
            }
            entities.spawn(builder.build());
        }
    }

    fn copy(&self, place: [u64; 3]) -> BodyDef {
        self.first.at(self.first.position + self.step * Vec3::from_array(place.map(|steps| steps as f32)))
    }
}

fn read_shape(value: Value<'_>) -> Result<(Shape, Option<TriangleMesh>), Fault> {
    const SHAPES: [&str; 4] = ["box", "sphere", "capsule", "mesh"];
    let table = value.table(&SHAPES, &["hull", "compound"])?;
    let given: Vec<_> = SHAPES.into_iter().filter_map(|name| Some((name, table.get(name)?))).collect();
    match given[..] {
        [("box", half)] => Ok((Shape::Box { half_extents: half.vector()? }, None)),
        [("sphere", radius)] => Ok((Shape::sphere(radius.number()?), None)),
        [("capsule", sizes)] => sizes.array(Value::number).map(|[radius, half]| (Shape::capsule(radius, half), None)),
        [(_, mesh)] => Ok((Shape::Mesh(MeshId::default()), Some(read_mesh(mesh)?))),
        _ => Err(value.fault("`shape` must have exactly one of `box`, `sphere`, `capsule` and `mesh`")),
    }
}

fn read_mesh(value: Value<'_>) -> Result<TriangleMesh, Fault> {
    let table = value.table(&["vertices", "triangles"], &[])?;
    let (vertices, triangles) = (table.require("vertices")?, table.require("triangles")?);
    let corners = |triangle: Value<'_>| triangle.array(|index| index.whole(u32::MAX.into()).map(|it| it as u32));
    let mesh = TriangleMesh {
        vertices: vertices.list()?.map(Value::vector).collect::<Result<_, _>>()?,
        triangles: triangles.list()?.map(corners).collect::<Result<_, _>>()?,
    };
    vertices.check(Physics::validate_mesh(&mesh.vertices, &[]))?;
    triangles.check(Physics::validate_mesh(&mesh.vertices, &mesh.triangles))?;
    Ok(mesh)
}
