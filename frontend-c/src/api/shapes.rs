//! Primitives, and storing the other shapes.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};
use sim_core::glam::vec2;
use sim_core::physics::{HeightFieldDef, Material, MeshDef, PlacedShape, Shape, ShapeBytes};

use self::efShapeKind::*;
use super::ids::{Id, change, create, efShapeId, efWorldId};
use super::math::{efPos, efQuat, efVec3};
use crate::boundary::{Definition, In, Out, Outcome, Raw, definition, efResult, fail};

/// In place of a material's index, this leaves the triangle out.
pub const EF_HOLE: u8 = 255;

/// What a shape is.
#[derive(Clone, Copy, CheckedBitPattern, NoUninit)]
#[repr(i32)]
pub enum efShapeKind {
    /// Only for a body that has no colliders, or has ones that were given apart.
    EF_SHAPE_EMPTY = 0,
    EF_SHAPE_SPHERE = 1,
    EF_SHAPE_BOX = 2,
    EF_SHAPE_CAPSULE = 3,
    EF_SHAPE_CYLINDER = 4,
    EF_SHAPE_CONE = 5,
    EF_SHAPE_STORED = 6,
}

/// A shape about its origin, from `efMakeSphere` or its like. Sizes are from 0.1 mm to 100 km.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efShape {
    pub kind: Raw<efShapeKind>,
    /// Of a sphere, a capsule, a cylinder or a cone.
    pub radius: f32,
    /// Of a cylinder or a cone, or of a capsule's straight part.
    pub half_height: f32,
    /// Of a box.
    pub half_extents: efVec3,
    /// Of a stored shape.
    pub stored: efShapeId,
}

impl efShape {
    fn round(kind: efShapeKind, radius: f32, half_height: f32) -> Self {
        Self { kind: kind.into(), radius, half_height, half_extents: efVec3::default(), stored: efShapeId::default() }
    }

    pub(super) fn of(world: efWorldId, shape: Shape) -> Self {
        match shape {
            Shape::Sphere { radius } => efMakeSphere(radius),
            Shape::Box { half_extents: half } => efMakeBox(half.x, half.y, half.z),
            Shape::Capsule { radius, half_length } => efMakeCapsule(radius, half_length),
            Shape::Cylinder { radius, half_height } => efMakeCylinder(radius, half_height),
            Shape::Cone { radius, half_height } => efMakeCone(radius, half_height),
            Shape::Stored(id) => efMakeStoredShape(Id::new(world, id)),
            _ => Self::round(EF_SHAPE_EMPTY, 0.0, 0.0),
        }
    }

    pub(super) fn within(&self, world: efWorldId) -> Outcome<Shape> {
        Ok(match self.kind.get()? {
            EF_SHAPE_EMPTY => Shape::Empty,
            EF_SHAPE_SPHERE => Shape::sphere(self.radius),
            EF_SHAPE_BOX => Shape::Box { half_extents: self.half_extents.into() },
            EF_SHAPE_CAPSULE => Shape::capsule(self.radius, self.half_height),
            EF_SHAPE_CYLINDER => Shape::cylinder(self.radius, self.half_height),
            EF_SHAPE_CONE => Shape::cone(self.radius, self.half_height),
            EF_SHAPE_STORED => Shape::Stored(self.stored.within(world)?),
        })
    }
}

/// One part of a compound, in the compound's frame, or the shape of a query, in the world's.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efPlacedShape {
    /// Any but a mesh or a height field.
    pub shape: efShape,
    pub position: efPos,
    pub rotation: efQuat,
}

impl efPlacedShape {
    pub(super) fn within(&self, world: efWorldId) -> Outcome<PlacedShape> {
        let placed = PlacedShape::new(self.shape.within(world)?);
        Ok(placed.at_precise(self.position.into()).with_rotation(self.rotation.into()))
    }
}

/// The surface of some triangles, in place of their collider's.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct efMaterial {
    pub friction: f32,
    pub restitution: f32,
}

/// Two-sided triangles, for a static or kinematic body. They need not be welded or closed. Start from `efDefaultMeshDef`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efMeshDef {
    pub vertices: In<efVec3>,
    pub vertex_count: usize,
    /// Three for each triangle.
    pub indices: In<u32>,
    pub triangle_count: usize,
    /// Up to 255. With none, every triangle has its collider's friction and restitution.
    pub materials: In<efMaterial>,
    pub material_count: usize,
    /// For each triangle, an index into `materials` or `EF_HOLE`. If it is null, all have the first.
    pub triangle_materials: In<u8>,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efMeshDef, efDefaultMeshDef);

/// A two-sided grid that is centred on the origin, for a static or kinematic body. Start from `efDefaultHeightFieldDef`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efHeightFieldDef {
    /// Row after row, from -z to +z. A row runs from -x to +x.
    pub heights: In<f32>,
    /// The heights in a row, from 2 to 65,535.
    pub columns: usize,
    /// As many as that.
    pub rows: usize,
    /// From one height to the next. The default is 1.
    pub spacing_x: f32,
    /// The same from row to row.
    pub spacing_z: f32,
    /// As a mesh's.
    pub materials: In<efMaterial>,
    pub material_count: usize,
    /// As a mesh's. Each cell is two triangles, of which the one toward -x and -z is first.
    pub triangle_materials: In<u8>,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efHeightFieldDef, efDefaultHeightFieldDef);

fn materials(materials: &In<efMaterial>, count: usize) -> Outcome<&[Material]> {
    materials.slice(count, "materials").map(bytemuck::cast_slice)
}

fn triangle_materials(indices: &In<u8>, triangles: usize) -> Outcome<&[u8]> {
    indices.slice(if indices.is_null() { 0 } else { triangles }, "triangle_materials")
}

/// A ball.
#[unsafe(no_mangle)]
pub extern "C" fn efMakeSphere(radius: f32) -> efShape {
    efShape::round(EF_SHAPE_SPHERE, radius, 0.0)
}

/// A box, from its half extents.
#[unsafe(no_mangle)]
pub extern "C" fn efMakeBox(half_x: f32, half_y: f32, half_z: f32) -> efShape {
    efShape { half_extents: efVec3 { x: half_x, y: half_y, z: half_z }, ..efShape::round(EF_SHAPE_BOX, 0.0, 0.0) }
}

/// A capsule along y. The height is that of its straight part, and may be zero.
#[unsafe(no_mangle)]
pub extern "C" fn efMakeCapsule(radius: f32, half_height: f32) -> efShape {
    efShape::round(EF_SHAPE_CAPSULE, radius, half_height)
}

/// A cylinder along y.
#[unsafe(no_mangle)]
pub extern "C" fn efMakeCylinder(radius: f32, half_height: f32) -> efShape {
    efShape::round(EF_SHAPE_CYLINDER, radius, half_height)
}

/// A cone along y, with its tip up. Its origin is half way from the base to the tip.
#[unsafe(no_mangle)]
pub extern "C" fn efMakeCone(radius: f32, half_height: f32) -> efShape {
    efShape::round(EF_SHAPE_CONE, radius, half_height)
}

/// A hull, a compound, a mesh or a height field.
#[unsafe(no_mangle)]
pub extern "C" fn efMakeStoredShape(stored: efShapeId) -> efShape {
    efShape { stored, ..efShape::round(EF_SHAPE_STORED, 0.0, 0.0) }
}

/// A shape at a place, not turned.
#[unsafe(no_mangle)]
pub extern "C" fn efPlaceShape(shape: efShape, position: efPos) -> efPlacedShape {
    efPlacedShape { shape, position, rotation: sim_core::glam::Quat::IDENTITY.into() }
}

/// With no triangles.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultMeshDef() -> efMeshDef {
    efMeshDef {
        vertices: In::NULL,
        vertex_count: 0,
        indices: In::NULL,
        triangle_count: 0,
        materials: In::NULL,
        material_count: 0,
        triangle_materials: In::NULL,
        internal_value: efMeshDef::SIGNATURE,
    }
}

/// With no heights.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultHeightFieldDef() -> efHeightFieldDef {
    efHeightFieldDef {
        heights: In::NULL,
        columns: 0,
        rows: 0,
        spacing_x: 1.0,
        spacing_z: 1.0,
        materials: In::NULL,
        material_count: 0,
        triangle_materials: In::NULL,
        internal_value: efHeightFieldDef::SIGNATURE,
    }
}

/// Stores the convex hull of some points, which must not be all in one plane. Any number of colliders may share it.
///
/// A stored shape is copied into the world. It is content and not state: snapshots and exports leave it out, so never
/// create or destroy one in rules that may be rolled back.
#[unsafe(no_mangle)]
pub extern "C" fn efCreateHull(world: efWorldId, points: In<efVec3>, count: usize, shape: Out<efShapeId>) -> efResult {
    create(world, (shape, "shape"), |physics| {
        Ok(physics.add_hull(bytemuck::cast_slice(points.slice(count, "points")?))?)
    })
}

/// Stores primitives, hulls and other compounds as one rigid shape. With more than 256 parts it allocates, until it returns.
#[unsafe(no_mangle)]
pub extern "C" fn efCreateCompound(
    world: efWorldId,
    parts: In<efPlacedShape>,
    count: usize,
    shape: Out<efShapeId>,
) -> efResult {
    create(world, (shape, "shape"), |physics| {
        Ok(physics.add_compound(&parts.converted(count, "parts", |it| it.within(world))?)?)
    })
}

/// Stores a mesh.
#[unsafe(no_mangle)]
pub extern "C" fn efCreateMesh(world: efWorldId, def: In<efMeshDef>, shape: Out<efShapeId>) -> efResult {
    create(world, (shape, "shape"), |physics| {
        let def = def.definition("def")?;
        let vertices = bytemuck::cast_slice(def.vertices.slice(def.vertex_count, "vertices")?);
        let triangles = bytemuck::cast_slice(def.indices.slice(def.triangle_count.saturating_mul(3), "indices")?);
        Ok(physics.add_mesh(&MeshDef::new(vertices, triangles).with_materials(
            materials(&def.materials, def.material_count)?,
            triangle_materials(&def.triangle_materials, def.triangle_count)?,
        ))?)
    })
}

/// Stores a height field.
#[unsafe(no_mangle)]
pub extern "C" fn efCreateHeightField(world: efWorldId, def: In<efHeightFieldDef>, shape: Out<efShapeId>) -> efResult {
    create(world, (shape, "shape"), |physics| {
        let def @ efHeightFieldDef { columns, rows, .. } = def.definition("def")?;
        if columns < 2 || rows < 2 {
            fail!(
                EF_ERROR_INVALID_ARGUMENT,
                "a height field needs at least 2 columns and rows, not {columns} and {rows}"
            );
        }
        let heights = def.heights.slice(columns.saturating_mul(rows), "heights")?;
        let field = HeightFieldDef::new(heights, columns, vec2(def.spacing_x, def.spacing_z));
        Ok(physics.add_height_field(&field.with_materials(
            materials(&def.materials, def.material_count)?,
            triangle_materials(&def.triangle_materials, 2 * (columns - 1) * (rows - 1))?,
        ))?)
    })
}

/// Frees a stored shape that no collider or compound has.
#[unsafe(no_mangle)]
pub extern "C" fn efDestroyShape(shape: efShapeId) -> efResult {
    change(shape, |physics, shape| Ok(physics.remove_shape(shape)?))
}

/// The most of `efCapacities.shape_bytes` that the hull of this many points takes.
#[unsafe(no_mangle)]
pub extern "C" fn efGetHullBytes(points: u32) -> u32 {
    ShapeBytes::hull(points)
}

/// The same for a compound, counting the parts of the compounds in it.
#[unsafe(no_mangle)]
pub extern "C" fn efGetCompoundBytes(parts: u32) -> u32 {
    ShapeBytes::compound(parts)
}

/// The same for a mesh.
#[unsafe(no_mangle)]
pub extern "C" fn efGetMeshBytes(triangles: u32) -> u32 {
    ShapeBytes::mesh(triangles)
}

/// The same for a height field.
#[unsafe(no_mangle)]
pub extern "C" fn efGetHeightFieldBytes(columns: u32, rows: u32) -> u32 {
    ShapeBytes::height_field(columns, rows)
}
