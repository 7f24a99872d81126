//! rapier3d, with its `simd8` solver.

use rapier3d::pipeline::PhysicsWorld;
use rapier3d::prelude::*;
use sim_assets::scene::Content;
use sim_core::Settings;
use sim_core::glam::{DVec3, Quat};
use sim_core::lanes::Quats;
use sim_core::physics::{BodyDef, BodyKind, JointDef, JointKind, Shape};

use crate::cases::{BodyState, Tick};
use crate::engine::{Engine, Given, Tuning, refuse};

/// A motor pulls toward its speed at this rate a second. Ours reaches it at once, if it has the force.
const RIGID_MOTOR_GAIN: f32 = 1e12;

pub struct Rapier {
    pub world: PhysicsWorld,
    sleep: bool,
    is_continuous: bool,
    /// The pairs with a sensor that overlapped when events were last reported.
    overlaps: Vec<[ColliderHandle; 2]>,
}

/// The two engines use different versions of glam.
pub fn vector(vector: sim_core::glam::Vec3) -> Vector {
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
        (Shape::Cylinder { radius, half_height }, None) => Some(SharedShape::cylinder(half_height, radius)),
        (Shape::Cone { radius, half_height }, None) => Some(SharedShape::cone(half_height, radius)),
        (Shape::Box { half_extents: half }, None) => Some(SharedShape::cuboid(half.x, half.y, half.z)),
        _ => None,
    }
}

fn collider(body: &BodyDef, shape: SharedShape) -> ColliderBuilder {
    let [layer, mask] = [body.layer, body.mask].map(Group::from_bits_retain);
    let collider = ColliderBuilder::new(shape.clone())
        .density(body.density)
        .friction(body.friction)
        .friction_combine_rule(CoefficientCombineRule::GeometricMean)
        .restitution(body.restitution)
        .restitution_combine_rule(CoefficientCombineRule::Max)
        .collision_groups(InteractionGroups::new(layer, mask, InteractionTestMode::And))
        .sensor(body.sensor);
    if body.mass.is_none() && body.centre_of_mass.is_none() && body.inertia.is_none() {
        return collider;
    }
    let mut mass = shape.mass_properties(body.density);
    mass.set_mass(body.mass.unwrap_or(mass.mass()), true);
    mass.local_com = body.centre_of_mass.map_or(mass.local_com, vector);
    collider
        .mass_properties(body.inertia.map_or(mass, |it| MassProperties::new(mass.local_com, mass.mass(), vector(it))))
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

    fn new(settings: &Settings, Tuning { threads, sub_steps, stiffening, is_continuous }: Tuning) -> Self {
        let mut world = PhysicsWorld::new();
        #[cfg(feature = "parallel")]
        world.configure_thread_pool(threads as usize).expect("the threads start");
        assert!(threads == 1 || cfg!(feature = "parallel"), "threads need the feature `parallel`");
        world.gravity = vector(settings.gravity);
        world.integration_parameters.dt = 1.0 / settings.tick_rate;
        world.integration_parameters.num_solver_iterations = sub_steps as usize;
        // Its joints are as stiff as can be already.
        world.integration_parameters.contact_softness.natural_frequency *= stiffening;
        world.integration_parameters.static_contact_softness.natural_frequency *= stiffening;
        Self { world, sleep: settings.sleep, is_continuous, overlaps: Vec::new() }
    }

    fn add(&mut self, body: &BodyDef, stored: Option<&Content>, _: bool) -> Given<RigidBodyHandle> {
        refuse([(body.events, "impact events, and rapier3d reports forces but no closing speed")])?;
        let builder = match body.kind {
            BodyKind::Dynamic => RigidBodyBuilder::dynamic(),
            BodyKind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
            BodyKind::Static => RigidBodyBuilder::fixed(),
        };
        let builder =
            builder.pose(pose(body.position, body.rotation)).linvel(vector(body.velocity)).angvel(vector(body.spin));
        let is_round = matches!(body.shape, Shape::Sphere { .. });
        let builder = builder.gravity_scale(body.gravity_scale).allow_fast_rotation(is_round).can_sleep(self.sleep);
        let builder = builder.ccd_enabled(self.is_continuous);
        let shape = shape(body.shape, stored).ok_or("a shape that rapier3d refuses")?;
        Ok(self.world.insert(builder, collider(body, shape)).0)
    }

    #[expect(clippy::disallowed_methods, reason = "a peer's bits need not repeat")]
    fn join(&mut self, joint: &JointDef, [a, b]: [RigidBodyHandle; 2]) -> Given<()> {
        // A spring takes the axis's one motor.
        refuse([(joint.motor.is_some() && joint.spring.is_some(), "a joint with both a motor and a spring")])?;
        let (locked, axis) = match joint.kind {
            JointKind::Ball => (JointAxesMask::LOCKED_SPHERICAL_AXES, JointAxis::AngX),
            JointKind::Hinge => (JointAxesMask::LOCKED_REVOLUTE_AXES, JointAxis::AngX),
            JointKind::Slider => (JointAxesMask::LOCKED_PRISMATIC_AXES, JointAxis::LinX),
            JointKind::Fixed => (JointAxesMask::LOCKED_FIXED_AXES, JointAxis::LinX),
            _ => return Err("a distance joint"),
        };
        let frame = Pose::from_parts(
            vector(joint.anchors[0]),
            Rotation::from_rotation_arc(Vector::X, vector(joint.axis).normalize()),
        );
        let [in_a, in_b] = [a, b].map(|body| self.world.bodies[body].position().inverse() * frame);
        let mut builder =
            GenericJointBuilder::new(locked).local_frame1(in_a).local_frame2(in_b).contacts_enabled(joint.collide);
        if let Some(limits) = joint.limits {
            builder = builder.limits(axis, limits);
        }
        if let Some(cone) = joint.cone {
            let swing = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
            builder = builder.coupled_axes(swing).limits(JointAxis::AngY, [0.0, cone]);
        }
        if let Some(motor) = joint.motor {
            builder =
                builder.motor_velocity(axis, motor.speed, RIGID_MOTOR_GAIN).motor_max_force(axis, motor.max_force);
        }
        if let Some(spring) = joint.spring {
            builder = builder.motor_model(axis, MotorModel::ForceBased);
            builder = builder.motor_position(axis, spring.rest.unwrap_or(0.0), spring.stiffness, spring.damping);
        }
        self.world.impulse_joints.insert(a, b, builder, true);
        Ok(())
    }

    /// As a joint that locks nothing.
    fn ignore(&mut self, [a, b]: [RigidBodyHandle; 2]) {
        let free = GenericJointBuilder::new(JointAxesMask::empty()).contacts_enabled(false);
        self.world.impulse_joints.insert(a, b, free, true);
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn state(&self, body: RigidBodyHandle) -> BodyState {
        let (body, wide) = (&self.world.bodies[body], |it: Vector| DVec3::from_array(it.to_array().map(f64::from)));
        BodyState {
            position: wide(body.translation()),
            rotation: Quat::from_array(body.rotation().to_array()).as_dquat(),
            velocity: wide(body.linvel()),
            spin: wide(body.angvel()),
            asleep: body.is_sleeping(),
        }
    }

    fn report_events(&mut self, tick: &mut Tick) {
        let overlapping = self.world.narrow_phase.intersection_pairs().filter(|pair| pair.2);
        let before = std::mem::replace(&mut self.overlaps, overlapping.map(|(a, b, _)| [a, b]).collect());
        tick.sensor_entries = self.overlaps.iter().filter(|pair| !before.contains(pair)).count();
    }
}
