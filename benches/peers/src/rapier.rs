//! rapier3d, with its `simd8` solver.

use rapier3d::pipeline::PhysicsWorld;
use rapier3d::prelude::*;
use sim_assets::TriangleMesh;
use sim_core::Settings;
use sim_core::lanes::Quats;
use sim_core::physics::{BodyDef, BodyKind, Shape};

use crate::Engine;

pub struct Rapier {
    world: PhysicsWorld,
    sleep: bool,
}

/// The two engines use different versions of glam.
fn vector(vector: sim_core::glam::Vec3) -> Vector {
    Vector::from_array(vector.to_array())
}

impl Engine for Rapier {
    type Body = RigidBodyHandle;

    fn new(settings: &Settings) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = vector(settings.gravity);
        world.integration_parameters.dt = 1.0 / settings.tick_rate;
        world.integration_parameters.num_solver_iterations = 4;
        Self { world, sleep: settings.sleep }
    }

    fn add(&mut self, body: &BodyDef, mesh: Option<&TriangleMesh>) -> RigidBodyHandle {
        let builder = match body.kind {
            BodyKind::Dynamic => RigidBodyBuilder::dynamic(),
            BodyKind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
            BodyKind::Static => RigidBodyBuilder::fixed(),
        };
        let rotation = Rotation::from_array(Quats::<f32>::splat(body.rotation).normalized().to_row());
        let pose = Pose::from_parts(vector(body.position), rotation);
        let builder = builder.pose(pose).linvel(vector(body.velocity)).angvel(vector(body.spin)).can_sleep(self.sleep);
        let collider = match (body.shape, mesh) {
            (Shape::Sphere { radius }, _) => ColliderBuilder::ball(radius),
            (Shape::Capsule { radius, half_length }, _) => ColliderBuilder::capsule_y(half_length, radius),
            (Shape::Box { half_extents: half }, _) => ColliderBuilder::cuboid(half.x, half.y, half.z),
            (_, mesh) => {
                let mesh = mesh.expect("every other shape is a mesh");
                let vertices = mesh.vertices.iter().copied().map(vector).collect();
                ColliderBuilder::trimesh(vertices, mesh.triangles.clone()).expect("the mesh has triangles")
            }
        };
        self.world
            .insert(builder, collider.density(body.density).friction(body.friction).restitution(body.restitution))
            .0
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn position_and_velocity(&self, body: &RigidBodyHandle) -> ([f32; 3], [f32; 3]) {
        let body = &self.world.bodies[*body];
        (body.translation().to_array(), body.linvel().to_array())
    }
}
