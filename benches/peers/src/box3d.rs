//! Box3D, through its C API. The process ends with the run, so nothing is destroyed.

use std::ptr;

use boxddd_sys::ffi::*;
use sim_assets::TriangleMesh;
use sim_assets::scene::Content;
use sim_core::Settings;
use sim_core::glam::{Quat, Vec3};
use sim_core::lanes::{Quats, Vec3s};
use sim_core::physics::{BodyDef, BodyKind, Shape};

use crate::Engine;

const SUB_STEPS: i32 = 4;

pub struct Box3d {
    world: b3WorldId,
    tick_seconds: f32,
}

fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn quaternion(rotation: Quat) -> b3Quat {
    let rotation = Quats::<f32>::splat(rotation).normalized();
    b3Quat { v: vector(rotation.xyz.into()), s: rotation.w }
}

impl Engine for Box3d {
    type Body = b3BodyId;

    fn new(settings: &Settings, threads: u32) -> Self {
        // SAFETY: the definition starts from the library's default.
        let world = unsafe {
            let (gravity, defaults) = (vector(settings.gravity), b3DefaultWorldDef());
            b3CreateWorld(&b3WorldDef { gravity, enableSleep: settings.sleep, workerCount: threads, ..defaults })
        };
        Self { world, tick_seconds: 1.0 / settings.tick_rate }
    }

    fn add(&mut self, body: &BodyDef, stored: Option<&Content>) -> Option<b3BodyId> {
        // SAFETY: the definitions start from the library's defaults, and every pointer outlives the call that takes it.
        unsafe {
            let definition = b3BodyDef {
                type_: match body.kind {
                    BodyKind::Dynamic => b3BodyType_b3_dynamicBody,
                    BodyKind::Kinematic => b3BodyType_b3_kinematicBody,
                    BodyKind::Static => b3BodyType_b3_staticBody,
                },
                position: vector(body.position),
                rotation: quaternion(body.rotation),
                linearVelocity: vector(body.velocity),
                angularVelocity: vector(body.spin),
                ..b3DefaultBodyDef()
            };
            let id = b3CreateBody(self.world, &definition);
            let mut shape = b3ShapeDef { density: body.density, ..b3DefaultShapeDef() };
            (shape.baseMaterial.friction, shape.baseMaterial.restitution) = (body.friction, body.restitution);
            attach(id, &shape, body.shape, stored, (Vec3::ZERO, Quat::IDENTITY)).map(|()| id)
        }
    }

    fn step(&mut self) {
        // SAFETY: the world is alive.
        unsafe { b3World_Step(self.world, self.tick_seconds, SUB_STEPS) }
    }

    fn position_and_velocity(&self, body: &b3BodyId) -> ([f32; 3], [f32; 3]) {
        // SAFETY: the body is alive.
        let (position, velocity) = unsafe { (b3Body_GetPosition(*body), b3Body_GetLinearVelocity(*body)) };
        ([position.x, position.y, position.z], [velocity.x, velocity.y, velocity.z])
    }
}

/// Gives a living body a shape at a place in it. Each part of a compound is a shape of its own.
fn attach(
    body: b3BodyId,
    surface: &b3ShapeDef,
    primitive: Shape,
    stored: Option<&Content>,
    (at, turn): (Vec3, Quat),
) -> Option<()> {
    let place =
        |point: Vec3| vector(at + Vec3::from(Quats::<f32>::splat(turn).normalized().rotate(Vec3s::splat(point))));
    // SAFETY: every pointer outlives the call that takes it, and counts are those of their arrays.
    unsafe {
        match (primitive, stored) {
            (_, Some(Content::Compound(parts))) => {
                return parts.iter().try_for_each(|(part, stored)| {
                    attach(body, surface, part.shape, stored.as_ref().map(|it| &*it.0), (part.position, part.rotation))
                });
            }
            (_, Some(Content::Hull(points))) => {
                let points: Vec<_> = points.iter().copied().map(place).collect();
                b3CreateHullShape(
                    body,
                    surface,
                    b3CreateHull(points.as_ptr(), points.len() as i32, points.len() as i32).as_ref()?,
                )
            }
            (_, Some(Content::Mesh(mesh, _))) => b3CreateMeshShape(body, surface, cook(mesh), vector(Vec3::ONE)),
            (Shape::Sphere { radius }, None) => {
                b3CreateSphereShape(body, surface, &b3Sphere { center: vector(at), radius })
            }
            (Shape::Capsule { radius, half_length }, None) => {
                let (center1, center2) = (place(Vec3::Y * -half_length), place(Vec3::Y * half_length));
                b3CreateCapsuleShape(body, surface, &b3Capsule { center1, center2, radius })
            }
            (Shape::Box { half_extents: half }, None) => {
                let hull = b3MakeTransformedBoxHull(
                    half.x,
                    half.y,
                    half.z,
                    b3Transform { p: vector(at), q: quaternion(turn) },
                );
                b3CreateHullShape(body, surface, ptr::from_ref(&hull).cast())
            }
            _ => return None,
        };
    }
    Some(())
}

fn cook(mesh: &TriangleMesh) -> *mut b3MeshData {
    let mut vertices: Vec<_> = mesh.vertices.iter().copied().map(vector).collect();
    let mut indices: Vec<_> = mesh.triangles.as_flattened().iter().map(|&index| index as i32).collect();
    let definition = b3MeshDef {
        vertices: vertices.as_mut_ptr(),
        indices: indices.as_mut_ptr(),
        materialIndices: ptr::null_mut(),
        weldTolerance: 1e-4,
        vertexCount: vertices.len() as i32,
        triangleCount: mesh.triangles.len() as i32,
        weldVertices: true,
        useMedianSplit: false,
        identifyEdges: true,
    };
    // SAFETY: the counts are those of the arrays, which the library copies.
    let cooked = unsafe { b3CreateMesh(&definition, ptr::null_mut(), 0) };
    assert!(!cooked.is_null(), "Box3D refused the mesh");
    cooked
}
