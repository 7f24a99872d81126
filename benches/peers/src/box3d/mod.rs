//! Box3D, through its C API. Hulls and meshes are left to the end of the process.

mod joints;

use std::ptr;

use boxddd_sys::ffi::*;
use sim_assets::TriangleMesh;
use sim_assets::scene::Content;
use sim_core::Settings;
use sim_core::glam::{Mat3, Quat, Vec3};
use sim_core::lanes::{Quats, Vec3s};
use sim_core::physics::{BodyDef, BodyKind, JointDef, Shape};

use crate::cases::{BodyState, Tick};
use crate::engine::{Engine, Given, Tuning};

pub struct Box3d {
    world: b3WorldId,
    tick_seconds: f32,
    sub_steps: i32,
    stiffening: f32,
    is_continuous: bool,
}

fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn quaternion(rotation: Quat) -> b3Quat {
    let rotation = Quats::<f32>::splat(rotation).normalized();
    b3Quat { v: vector(rotation.xyz.into()), s: rotation.w }
}

fn from_vector(b3Vec3 { x, y, z }: b3Vec3) -> Vec3 {
    Vec3 { x, y, z }
}

fn from_quaternion(b3Quat { v, s }: b3Quat) -> Quat {
    Quat::from_xyzw(v.x, v.y, v.z, s)
}

fn from_matrix(b3Matrix3 { cx, cy, cz }: b3Matrix3) -> Mat3 {
    Mat3::from_cols(from_vector(cx), from_vector(cy), from_vector(cz))
}

/// The library has room for only so many worlds.
impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: the world is alive, and is not used again.
        unsafe { b3DestroyWorld(self.world) }
    }
}

impl Engine for Box3d {
    type Body = b3BodyId;

    fn new(settings: &Settings, Tuning { threads, sub_steps, stiffening, is_continuous }: Tuning) -> Self {
        // SAFETY: the definition starts from the library's default.
        let world = unsafe {
            let (gravity, defaults) = (vector(settings.gravity), b3DefaultWorldDef());
            b3CreateWorld(&b3WorldDef {
                gravity,
                enableSleep: settings.sleep,
                workerCount: threads,
                contactHertz: defaults.contactHertz * stiffening,
                hitEventThreshold: settings.impact_speed,
                ..defaults
            })
        };
        Self { world, tick_seconds: 1.0 / settings.tick_rate, sub_steps: sub_steps as i32, stiffening, is_continuous }
    }

    fn add(&mut self, body: &BodyDef, stored: Option<&Content>, is_sensed: bool) -> Given<b3BodyId> {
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
                angularVelocity: vector(body.spin),
                gravityScale: body.gravity_scale,
                allowFastRotation: matches!(body.shape, Shape::Sphere { .. }),
                isBullet: self.is_continuous,
                ..b3DefaultBodyDef()
            };
            let id = b3CreateBody(self.world, &definition);
            let mut shape = b3ShapeDef { density: body.density, ..b3DefaultShapeDef() };
            (shape.baseMaterial.friction, shape.baseMaterial.restitution) = (body.friction, body.restitution);
            (shape.filter.categoryBits, shape.filter.maskBits) = (body.layer.into(), body.mask.into());
            (shape.isSensor, shape.enableSensorEvents, shape.enableHitEvents) = (body.sensor, is_sensed, body.events);
            attach(id, &shape, body.shape, stored, (Vec3::ZERO, Quat::IDENTITY)).ok_or("a shape that Box3D refuses")?;
            override_mass(id, body);
            // Ours is that of the centre of mass, where a definition's is that of the origin.
            b3Body_SetLinearVelocity(id, vector(body.velocity));
            Ok(id)
        }
    }

    fn join(&mut self, joint: &JointDef, bodies: [b3BodyId; 2]) -> Given<()> {
        joints::join(self.world, joint, bodies, self.stiffening)
    }

    fn ignore(&mut self, bodies: [b3BodyId; 2]) {
        // SAFETY: the definition starts from the library's default, and the world and the bodies are alive.
        unsafe {
            let mut filter = b3DefaultFilterJointDef();
            [filter.base.bodyIdA, filter.base.bodyIdB] = bodies;
            b3CreateFilterJoint(self.world, &filter);
        }
    }

    fn step(&mut self) {
        // SAFETY: the world is alive.
        unsafe { b3World_Step(self.world, self.tick_seconds, self.sub_steps) }
    }

    fn state(&self, body: b3BodyId) -> BodyState {
        // SAFETY: the body is alive.
        unsafe {
            BodyState {
                position: from_vector(b3Body_GetPosition(body)).as_dvec3(),
                rotation: from_quaternion(b3Body_GetRotation(body)).as_dquat(),
                velocity: from_vector(b3Body_GetLinearVelocity(body)).as_dvec3(),
                spin: from_vector(b3Body_GetAngularVelocity(body)).as_dvec3(),
                asleep: !b3Body_IsAwake(body),
            }
        }
    }

    fn report_events(&mut self, tick: &mut Tick) {
        // SAFETY: the world is alive, and has that many hits until its next step.
        unsafe {
            tick.sensor_entries = b3World_GetSensorEvents(self.world).beginCount as usize;
            let contacts = b3World_GetContactEvents(self.world);
            let hits = (0..contacts.hitCount as usize).map(|index| contacts.hitEvents.add(index).read());
            tick.impact_speeds = hits.map(|hit| hit.approachSpeed.into()).collect();
        }
    }
}

/// For a living body that has its shapes.
fn override_mass(id: b3BodyId, body: &BodyDef) {
    if body.kind != BodyKind::Dynamic || (body.mass, body.centre_of_mass, body.inertia) == (None, None, None) {
        return;
    }
    // SAFETY: the body is alive.
    let own = unsafe { b3Body_GetMassData(id) };
    let (mass, center) = (body.mass.unwrap_or(own.mass), body.centre_of_mass.map_or(own.center, vector));
    let inertia = body.inertia.map_or(from_matrix(own.inertia) * (mass / own.mass), Mat3::from_diagonal);
    let [cx, cy, cz] = [inertia.x_axis, inertia.y_axis, inertia.z_axis].map(vector);
    // SAFETY: the same.
    unsafe { b3Body_SetMassData(id, b3MassData { mass, center, inertia: b3Matrix3 { cx, cy, cz } }) }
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
