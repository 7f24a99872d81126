//! Reads a `shape`, and stores it in a world.

use std::collections::HashMap;
use std::sync::Arc;

use sim_core::glam::{Quat, Vec2, Vec3};
use sim_core::physics::{HeightFieldDef, Material, MeshDef, Physics, PlacedShape, Shape, ShapeBytes, ShapeId};

use super::value::{Fault, Field, Table, Value, fields};
use crate::TriangleMesh;

const SHAPES: [&str; 10] =
    ["box", "sphere", "capsule", "cylinder", "cone", "hull", "mesh", "height_field", "compound", "model"];
const POSE: &[Field<PlacedShape>] = fields![placed; rotation: rotation];
const MATERIAL: &[Field<Material>] = fields![friction: Value::number, restitution: Value::number];

/// A shape that a world must store. As a component, it takes the place of a body's shape, and bodies that share one
/// are given one copy.
#[derive(Clone, Debug)]
pub struct SharedShape(pub Arc<Content>);

/// What a stored shape is made from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Content {
    /// The convex hull of these points.
    Hull(Vec<Vec3>),
    /// Parts, each with what takes the place of its shape, if anything does.
    Compound(Vec<(PlacedShape, Option<SharedShape>)>),
    /// Triangles.
    Mesh(Arc<TriangleMesh>, Materials),
    /// Heights, the number in a row, and their spacing.
    HeightField(Vec<f32>, usize, Vec2, Materials),
}

/// The materials of a mesh or a height field, and which of them each triangle has.
#[derive(Clone, Debug, Default)]
pub struct Materials(pub Vec<Material>, pub Vec<u8>);

/// A plain shape, or a stand-in and what is to take its place.
pub(super) type Figure = (Shape, Option<SharedShape>);

impl SharedShape {
    pub(super) fn figure(content: Content) -> Figure {
        (Shape::Stored(ShapeId::default()), Some(Self(Arc::new(content))))
    }

    pub(super) fn is_surface(&self) -> bool {
        matches!(*self.0, Content::Mesh(..) | Content::HeightField(..))
    }

    /// Calls `each` with this and all that is inside it.
    pub(super) fn visit(&self, each: &mut dyn FnMut(&Self)) {
        each(self);
        if let Content::Compound(parts) = &*self.0 {
            parts.iter().filter_map(|part| part.1.as_ref()).for_each(|inner| inner.visit(each));
        }
    }

    pub(super) fn bytes(&self) -> u32 {
        let count = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        match &*self.0 {
            Content::Hull(points) => ShapeBytes::hull(count(points.len())),
            Content::Compound(_) => ShapeBytes::compound(count(self.pieces())),
            Content::Mesh(mesh, _) => ShapeBytes::mesh(count(mesh.triangles.len())),
            Content::HeightField(heights, columns, ..) => {
                ShapeBytes::height_field(count(*columns), count(heights.len() / columns.max(&1)))
            }
        }
    }

    fn pieces(&self) -> usize {
        let Content::Compound(parts) = &*self.0 else { return 1 };
        parts.iter().map(|part| part.1.as_ref().map_or(1, Self::pieces)).sum()
    }
}

/// The shapes that have been stored so far.
#[derive(Default)]
pub(super) struct ShapeCache(HashMap<*const Content, ShapeId>);

impl ShapeCache {
    pub fn find(&self, SharedShape(content): &SharedShape) -> Option<ShapeId> {
        self.0.get(&Arc::as_ptr(content)).copied()
    }

    pub fn insert(&mut self, SharedShape(content): &SharedShape, id: ShapeId) {
        self.0.insert(Arc::as_ptr(content), id);
    }

    /// `shape`, or the stored shape that takes its place.
    pub fn resolve(
        &mut self,
        physics: &mut Physics<'_>,
        shape: Shape,
        shared: Option<&SharedShape>,
    ) -> Result<Shape, sim_core::Error> {
        let Some(SharedShape(content)) = shared else { return Ok(shape) };
        if let Some(&id) = self.0.get(&Arc::as_ptr(content)) {
            return Ok(id.into());
        }
        let id = match &**content {
            Content::Hull(points) => physics.add_hull(points)?,
            Content::Mesh(mesh, materials) => physics.add_mesh(&mesh_def(mesh, materials))?,
            Content::HeightField(heights, columns, spacing, Materials(list, indices)) => physics
                .add_height_field(&HeightFieldDef::new(heights, *columns, *spacing).with_materials(list, indices))?,
            Content::Compound(parts) => {
                let placed = parts.iter().map(|(part, inner)| self.place(physics, *part, inner.as_ref()));
                let parts = placed.collect::<Result<Vec<_>, _>>()?;
                physics.add_compound(&parts)?
            }
        };
        self.0.insert(Arc::as_ptr(content), id);
        Ok(id.into())
    }

    pub fn place(
        &mut self,
        physics: &mut Physics<'_>,
        mut placed: PlacedShape,
        shared: Option<&SharedShape>,
    ) -> Result<PlacedShape, sim_core::Error> {
        placed.shape = self.resolve(physics, placed.shape, shared)?;
        Ok(placed)
    }
}

fn mesh_def<'a>(mesh: &'a TriangleMesh, Materials(list, indices): &'a Materials) -> MeshDef<'a> {
    mesh.definition().with_materials(list, indices)
}

pub(super) fn read(value: Value<'_>) -> Result<Figure, Fault> {
    if value.peek("model").is_some() {
        return value.models.read(value);
    }
    if let Some(index) = value.peek("stored") {
        let number = value.table(&["stored"]).and(index.bits())?;
        let shared = value.register.shapes.borrow().get(&number).cloned();
        let shared = index.check(shared.ok_or_else(|| format!("no [[stored]] before this has the index {number}")))?;
        return Ok((ShapeId::default().into(), Some(shared)));
    }
    let table = value.table(&SHAPES)?;
    let given: Vec<_> = SHAPES.into_iter().filter_map(|name| Some((name, table.get(name)?))).collect();
    let round = |sizes: Value<'_>, shape: fn(f32, f32) -> Shape| {
        sizes.array(Value::number).map(|[radius, half]| (shape(radius, half), None))
    };
    let figure = match given[..] {
        [("box", half)] => (Shape::Box { half_extents: half.vector()? }, None),
        [("sphere", radius)] => (Shape::sphere(radius.number()?), None),
        [("capsule", sizes)] => round(sizes, Shape::capsule)?,
        [("cylinder", sizes)] => round(sizes, Shape::cylinder)?,
        [("cone", sizes)] => round(sizes, Shape::cone)?,
        [("hull", list)] => {
            let points = list.all(Value::vector)?;
            list.check(Physics::validate_hull(&points))?;
            SharedShape::figure(Content::Hull(points))
        }
        [("mesh", mesh)] => SharedShape::figure(read_mesh(mesh)?),
        [("height_field", field)] => SharedShape::figure(read_height_field(field)?),
        [(_, list)] => {
            let parts =
                list.all(|part| read_placed(part.table(&["shape", "position", "rotation"])?, "part of a compound"))?;
            if parts.is_empty() {
                return Err(list.fault("the compound is empty: it needs at least one part"));
            }
            SharedShape::figure(Content::Compound(parts))
        }
        _ => return Err(value.fault(format!("`shape` must have exactly one of `{}`", SHAPES.join("`, `")))),
    };
    value.check(figure.0.validate())?;
    Ok(figure)
}

/// The `shape`, `position` and `rotation` of a table, where the shape is to be `role`.
pub(super) fn read_placed(table: Table<'_>, role: &str) -> Result<(PlacedShape, Option<SharedShape>), Fault> {
    let value = table.require("shape")?;
    let (shape, shared) = read(value)?;
    if shared.as_ref().is_some_and(SharedShape::is_surface) {
        return Err(value.fault(format!("a mesh or height field cannot be {role}")));
    }
    let mut placed = PlacedShape::new(shape);
    table.fill(&mut placed, POSE, PlacedShape::validate)?;
    Ok((placed, shared))
}

pub(super) fn rotation(value: Value<'_>) -> Result<Quat, Fault> {
    value.array(Value::number).map(Quat::from_array)
}

fn read_mesh(value: Value<'_>) -> Result<Content, Fault> {
    let table = value.table(&["vertices", "triangles", "materials", "triangle_materials"])?;
    let (vertices, triangles) = (table.require("vertices")?, table.require("triangles")?);
    let mesh = TriangleMesh::new(vertices.all(Value::vector)?, triangles.all(|it| it.array(Value::bits))?);
    vertices.check(MeshDef::new(&mesh.vertices, &[]).validate())?;
    triangles.check(mesh.definition().validate())?;
    let materials = read_materials(table)?;
    table.get("triangle_materials").unwrap_or(value).check(mesh_def(&mesh, &materials).validate())?;
    Ok(Content::Mesh(Arc::new(mesh), materials))
}

fn read_height_field(value: Value<'_>) -> Result<Content, Fault> {
    let table = value.table(&["heights", "spacing", "materials", "triangle_materials"])?;
    let (list, mut heights) = (table.require("heights")?, Vec::new());
    let columns = list.list()?.next().map_or(Ok(0), |row| row.list().map(|row| row.len()))?;
    for row in list.list()? {
        if row.list()?.len() != columns {
            return Err(row.fault(format!("each row of `heights` must have {columns} numbers, like the first")));
        }
        heights.extend(row.all(Value::number)?);
    }
    let spacing = table.get("spacing").map_or(Ok([1.0; 2]), |it| it.array(Value::number)).map(Vec2::from_array)?;
    let materials = read_materials(table)?;
    value
        .check(HeightFieldDef::new(&heights, columns, spacing).with_materials(&materials.0, &materials.1).validate())?;
    Ok(Content::HeightField(heights, columns, spacing, materials))
}

fn read_materials(table: Table<'_>) -> Result<Materials, Fault> {
    let read = |value: Value<'_>| value.record(Material::new(0.6, 0.0), MATERIAL, Material::validate);
    let indices = |list: Value<'_>| list.all(|index| index.whole(Material::HOLE.into()).map(|it| it as u8));
    let list = table.get("materials").map_or(Ok(Vec::new()), |list| list.all(read))?;
    Ok(Materials(list, table.get("triangle_materials").map_or(Ok(Vec::new()), indices)?))
}
