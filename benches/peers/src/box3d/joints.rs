//! Our joints as Box3D's.

use std::f32::consts::{FRAC_PI_2, TAU};

use boxddd_sys::ffi::*;
use sim_core::glam::{Mat3, Quat, Vec3};
use sim_core::physics::{JointDef, JointKind, Spring};

use super::{from_matrix, from_quaternion, from_vector, quaternion, vector};
use crate::engine::{Given, refuse};

/// Joins two living bodies of a living world.
pub fn join(world: b3WorldId, joint: &JointDef, bodies: [b3BodyId; 2], stiffening: f32) -> Given<()> {
    refuse([(joint.cone.is_some_and(|cone| cone > FRAC_PI_2), "a cone wider than a right angle")])?;
    let (enable_limit, [lower, upper]) = (joint.limits.is_some(), joint.limits.unwrap_or_default());
    let (speed, max_force) = joint.motor.map_or((0.0, 0.0), |motor| (motor.speed, motor.max_force));
    let [hertz, damping_ratio] = joint.spring.map_or(Ok([0.0; 2]), |spring| tuned(spring, joint, bodies))?;
    let rest = joint.spring.and_then(|spring| spring.rest).unwrap_or(0.0);
    // SAFETY: the definitions start from the library's defaults, and the world and the bodies are alive.
    unsafe {
        match joint.kind {
            JointKind::Ball => {
                let mut it = b3DefaultSphericalJointDef();
                place(&mut it.base, joint, bodies, stiffening);
                (it.enableConeLimit, it.coneAngle) = (joint.cone.is_some(), joint.cone.unwrap_or(0.0));
                (it.enableTwistLimit, it.lowerTwistAngle, it.upperTwistAngle) = (enable_limit, lower, upper);
                b3CreateSphericalJoint(world, &it)
            }
            JointKind::Hinge => {
                let mut it = b3DefaultRevoluteJointDef();
                place(&mut it.base, joint, bodies, stiffening);
                (it.enableLimit, it.lowerAngle, it.upperAngle) = (enable_limit, lower, upper);
                (it.enableMotor, it.motorSpeed, it.maxMotorTorque) = (joint.motor.is_some(), speed, max_force);
                (it.enableSpring, it.targetAngle) = (joint.spring.is_some(), rest);
                (it.hertz, it.dampingRatio) = (hertz, damping_ratio);
                b3CreateRevoluteJoint(world, &it)
            }
            JointKind::Slider => {
                let mut it = b3DefaultPrismaticJointDef();
                place(&mut it.base, joint, bodies, stiffening);
                (it.enableLimit, it.lowerTranslation, it.upperTranslation) = (enable_limit, lower, upper);
                (it.enableMotor, it.motorSpeed, it.maxMotorForce) = (joint.motor.is_some(), speed, max_force);
                (it.enableSpring, it.targetTranslation) = (joint.spring.is_some(), rest);
                (it.hertz, it.dampingRatio) = (hertz, damping_ratio);
                b3CreatePrismaticJoint(world, &it)
            }
            JointKind::Fixed => {
                let mut it = b3DefaultWeldJointDef();
                place(&mut it.base, joint, bodies, stiffening);
                b3CreateWeldJoint(world, &it)
            }
            _ => return Err("a distance joint"),
        };
    }
    Ok(())
}

/// A slider moves along its frame's x axis. A hinge and a ball turn about its z axis.
#[expect(clippy::disallowed_methods, reason = "a peer's bits need not repeat")]
fn place(base: &mut b3JointDef, joint: &JointDef, bodies: [b3BodyId; 2], stiffening: f32) {
    let own_axis = if joint.kind == JointKind::Slider { Vec3::X } else { Vec3::Z };
    let frame = Quat::from_rotation_arc(own_axis, joint.axis.normalize());
    [base.localFrameA, base.localFrameB] = bodies.map(|body| {
        // SAFETY: the body is alive.
        let (position, rotation) = unsafe { (b3Body_GetPosition(body), b3Body_GetRotation(body)) };
        let inverse = from_quaternion(rotation).inverse();
        b3Transform { p: vector(inverse * (joint.anchors[0] - from_vector(position))), q: quaternion(inverse * frame) }
    });
    ([base.bodyIdA, base.bodyIdB], base.collideConnected) = (bodies, joint.collide);
    base.constraintHertz *= stiffening;
}

/// Box3D takes a spring as a frequency and a damping ratio, over the joint's effective mass along its axis:
/// ω = √(k / m) and ζ = c / 2mω. The mass is that of the pose in which the joint is made.
fn tuned(spring: Spring, joint: &JointDef, bodies: [b3BodyId; 2]) -> Given<[f32; 2]> {
    let axis = joint.axis.normalize();
    let inverse_mass_of = |body| {
        // SAFETY: the body is alive.
        let (inverse_mass, inverse_inertia, centre) = unsafe {
            (b3Body_GetInverseMass(body), b3Body_GetWorldInverseRotationalInertia(body), b3Body_GetWorldCenter(body))
        };
        let about = |lever: Vec3| lever.dot(Mat3::mul_vec3(&from_matrix(inverse_inertia), lever));
        match joint.kind {
            JointKind::Slider => inverse_mass + about((joint.anchors[0] - from_vector(centre)).cross(axis)),
            _ => about(axis),
        }
    };
    let inverse_mass: f32 = bodies.into_iter().map(inverse_mass_of).sum();
    let frequency = (spring.stiffness * inverse_mass).sqrt();
    refuse([(frequency == 0.0, "a damper with no stiffness")])?;
    Ok([frequency / TAU, spring.damping * inverse_mass / (2.0 * frequency)])
}
