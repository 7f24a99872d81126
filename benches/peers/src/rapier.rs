//! rapier3d, with its `simd8` solver.

use rapier3d::pipeline::PhysicsWorld;
use rapier3d::prelude::*;
use sim_assets::TriangleMesh;
use sim_core::Settings;
use sim_core::lanes::Quats;
use sim_core::physics::{BodyDef, BodyKind, JointDef, JointKind, Shape};

use crate::Engine;

pub struct Rapier {
    world: PhysicsWorld,
    sleep: bool,
}

/// The two engines use different versions of glam.
fn vector(vector: sim_core::glam::Vec3) -> Vector {
    Vector::from_array(vector.to_array())
}

impl Rapier {
    pub fn count_hits(&self, rays: &[sim_core::physics::Ray]) -> usize {
        let queries = self.world.query_pipeline();
        let cast = |ray: &sim_core::physics::Ray| {
            queries.cast_ray_and_get_normal(&Ray::new(vector(ray.origin), vector(ray.direction)), ray.length, true)
        };
        rays.iter().filter_map(cast).map(std::hint::black_box).count()
    }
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

    /// Balls and hinges, with their limits.
    #[expect(clippy::disallowed_methods, reason = "a peer's bits need not repeat")]
    fn join(&mut self, joint: &JointDef, [a, b]: [RigidBodyHandle; 2]) -> Option<()> {
        let (locked, limits) = match joint.kind {
            _ if joint.motor.is_some() || joint.spring.is_some() => return None,
            JointKind::Ball => (JointAxesMask::LOCKED_SPHERICAL_AXES, [joint.limits, joint.cone.map(|it| [0.0, it])]),
            JointKind::Hinge => (JointAxesMask::LOCKED_REVOLUTE_AXES, [joint.limits, None]),
            _ => return None,
        };
        let frame = Pose::from_parts(
            vector(joint.anchors[0]),
            Rotation::from_rotation_arc(Vector::X, vector(joint.axis).normalize()),
        );
        let [in_a, in_b] = [a, b].map(|body| self.world.bodies[body].position().inverse() * frame);
        let mut builder =
            GenericJointBuilder::new(locked).local_frame1(in_a).local_frame2(in_b).contacts_enabled(joint.collide);
        if let Some(twist) = limits[0] {
            builder = builder.limits(JointAxis::AngX, twist);
        }
        if let Some(cone) = limits[1] {
            builder = builder.coupled_axes(JointAxesMask::ANG_Y | JointAxesMask::ANG_Z).limits(JointAxis::AngY, cone);
        }
        self.world.impulse_joints.insert(a, b, builder, true);
        Some(())
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn position_and_velocity(&self, body: &RigidBodyHandle) -> ([f32; 3], [f32; 3]) {
        let body = &self.world.bodies[*body];
        (body.translation().to_array(), body.linvel().to_array())
    }
}
