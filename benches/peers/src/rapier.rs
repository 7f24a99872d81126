//! rapier3d, with its `simd8` solver.

use rapier3d::pipeline::PhysicsWorld;
use rapier3d::prelude::*;
use sim_assets::scene::Content;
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

fn pose(position: sim_core::glam::Vec3, rotation: sim_core::glam::Quat) -> Pose {
    Pose::from_parts(vector(position), Rotation::from_array(Quats::<f32>::splat(rotation).normalized().to_row()))
}

fn shape(primitive: Shape, stored: Option<&Content>) -> Option<SharedShape> {
    let vectors = |all: &[sim_core::glam::Vec3]| all.iter().copied().map(vector).collect::<Vec<_>>();
    match (primitive, stored) {
        (_, Some(Content::Hull(points))) => SharedShape::convex_hull(&vectors(points)),
        (_, Some(Content::Mesh(mesh, _))) => SharedShape::trimesh(vectors(&mesh.vertices), mesh.triangles.clone()).ok(),
        (_, Some(Content::Compound(parts))) => {
            let placed = parts.iter().map(|(part, stored)| {
                Some((pose(part.position, part.rotation), shape(part.shape, stored.as_ref().map(|it| &*it.0))?))
            });
            placed.collect::<Option<_>>().map(SharedShape::compound)
        }
        (Shape::Sphere { radius }, None) => Some(SharedShape::ball(radius)),
        (Shape::Capsule { radius, half_length }, None) => Some(SharedShape::capsule_y(half_length, radius)),
        (Shape::Box { half_extents: half }, None) => Some(SharedShape::cuboid(half.x, half.y, half.z)),
        _ => None,
    }
}

impl Rapier {
    /// All that a rollback must keep. The pipelines are only scratch.
    pub fn snapshot(&self) -> impl Sized + use<> {
        let PhysicsWorld { islands, broad_phase, narrow_phase, bodies, colliders, impulse_joints, .. } = &self.world;
        let pairs = (broad_phase.clone(), narrow_phase.clone());
        (islands.clone(), pairs, bodies.clone(), colliders.clone(), impulse_joints.clone())
    }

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

    fn new(settings: &Settings, threads: u32) -> Self {
        let mut world = PhysicsWorld::new();
        #[cfg(feature = "parallel")]
        world.configure_thread_pool(threads as usize).expect("the threads start");
        assert!(threads == 1 || cfg!(feature = "parallel"), "threads need the feature `parallel`");
        world.gravity = vector(settings.gravity);
        world.integration_parameters.dt = 1.0 / settings.tick_rate;
        world.integration_parameters.num_solver_iterations = 4;
        Self { world, sleep: settings.sleep }
    }

    fn add(&mut self, body: &BodyDef, stored: Option<&Content>) -> Option<RigidBodyHandle> {
        let builder = match body.kind {
            BodyKind::Dynamic => RigidBodyBuilder::dynamic(),
            BodyKind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
            BodyKind::Static => RigidBodyBuilder::fixed(),
        };
        let builder =
            builder.pose(pose(body.position, body.rotation)).linvel(vector(body.velocity)).angvel(vector(body.spin));
        let collider = ColliderBuilder::new(shape(body.shape, stored)?);
        let collider = collider.density(body.density).friction(body.friction).restitution(body.restitution);
        Some(self.world.insert(builder.can_sleep(self.sleep), collider).0)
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
