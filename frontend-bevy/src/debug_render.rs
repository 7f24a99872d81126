//! Draws what the core has, as gizmos.

use core::f32::consts::FRAC_PI_2;

use bevy_app::prelude::*;
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_math::primitives::{Capsule3d, Cone, Cuboid, Cylinder, Sphere};
use bevy_math::{Isometry3d, Quat, Vec3};
use bevy_reflect::Reflect;
use sim_core::glam;
use sim_core::physics::{BodyKind, Shape, ShapePart};

use crate::PhysicsWorld;
use crate::frame::Convert;

/// Around a capsule, a cylinder or a cone.
const SEGMENTS: u32 = 12;

/// Draws colliders, characters, wheels and joints where the last tick left them. It needs Bevy's `GizmoPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsDebugPlugin;

impl Plugin for PhysicsDebugPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<PhysicsGizmos>().add_systems(PostUpdate, draw);
    }
}

/// The colours of [`PhysicsDebugPlugin`], in the `GizmoConfigStore`. What has none is not drawn.
#[derive(GizmoConfigGroup, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct PhysicsGizmos {
    /// Of dynamic bodies that are awake.
    pub dynamic_color: Option<Color>,
    /// Of those that sleep.
    pub sleeping_color: Option<Color>,
    /// Of kinematic bodies and characters.
    pub kinematic_color: Option<Color>,
    /// Of static bodies.
    pub static_color: Option<Color>,
    /// Of sensors, on any body.
    pub sensor_color: Option<Color>,
    /// Of the lines from each body to its anchor.
    pub joint_color: Option<Color>,
}

impl Default for PhysicsGizmos {
    fn default() -> Self {
        Self {
            dynamic_color: Some(Color::srgb(1.0, 0.6, 0.1)),
            sleeping_color: Some(Color::srgb(0.45, 0.5, 0.9)),
            kinematic_color: Some(Color::srgb(0.2, 0.9, 0.9)),
            static_color: Some(Color::srgb(0.3, 0.8, 0.3)),
            sensor_color: Some(Color::srgb(1.0, 1.0, 0.2)),
            joint_color: Some(Color::srgb(1.0, 0.2, 0.6)),
        }
    }
}

fn isometry(position: glam::Vec3, rotation: glam::Quat) -> Isometry3d {
    Isometry3d::new(position.convert(), rotation.convert())
}

#[expect(clippy::disallowed_methods, reason = "it is only drawn")]
fn draw(simulation: Res<PhysicsWorld>, mut gizmos: Gizmos<PhysicsGizmos>) {
    if !gizmos.config.enabled {
        return;
    }
    let (physics, colors) = (&simulation.world.physics, gizmos.config_ext);
    for (id, body) in physics.ids().filter_map(|id| Some((id, physics.body(id).ok()?))) {
        let frame = isometry(body.position, body.rotation);
        let body_color = match body.kind {
            BodyKind::Dynamic if body.asleep => colors.sleeping_color,
            BodyKind::Dynamic => colors.dynamic_color,
            BodyKind::Kinematic => colors.kinematic_color,
            BodyKind::Static => colors.static_color,
        };
        for collider in
            physics.colliders(id).into_iter().flatten().filter_map(|it| physics.collider_definition(it).ok())
        {
            let Some(color) = (if collider.sensor { colors.sensor_color } else { body_color }) else { continue };
            let frame = frame * isometry(collider.position, collider.rotation);
            physics
                .shape_parts(collider.shape, |part| draw_part(&mut gizmos, part, frame, color))
                .expect("it is in use");
        }
        for (wheel, color) in physics.wheels(id).into_iter().flatten().filter_map(|it| Some((it, body_color?))) {
            let frame =
                frame * isometry(wheel.position, wheel.rotation) * Isometry3d::from(Quat::from_rotation_x(FRAC_PI_2));
            gizmos.primitive_3d(&Cylinder::new(wheel.radius, wheel.width), frame, color).resolution(SEGMENTS);
        }
    }
    let Some(color) = colors.joint_color else { return };
    for joint in physics.joint_ids().filter_map(|id| physics.joint(id).ok()) {
        if let (Ok(a), Ok(b)) = (physics.body(joint.a), physics.body(joint.b)) {
            gizmos.linestrip([a.position, joint.anchors[0], joint.anchors[1], b.position].map(Convert::convert), color);
        }
    }
}

fn draw_part(gizmos: &mut Gizmos<PhysicsGizmos>, part: ShapePart, frame: Isometry3d, color: Color) {
    match part {
        ShapePart::Triangle(corners) => gizmos.lineloop(corners.map(|it| -> Vec3 { frame * it.convert() }), color),
        ShapePart::Primitive(placed) => {
            let frame = frame * isometry(placed.position, placed.rotation);
            match placed.shape {
                Shape::Box { half_extents } => {
                    gizmos.primitive_3d(&Cuboid { half_size: half_extents.convert() }, frame, color)
                }
                Shape::Sphere { radius } => _ = gizmos.primitive_3d(&Sphere { radius }, frame, color),
                Shape::Capsule { radius, half_length } => {
                    _ = gizmos.primitive_3d(&Capsule3d { radius, half_length }, frame, color).resolution(SEGMENTS)
                }
                Shape::Cylinder { radius, half_height } => {
                    _ = gizmos.primitive_3d(&Cylinder { radius, half_height }, frame, color).resolution(SEGMENTS)
                }
                Shape::Cone { radius, half_height } => {
                    _ = gizmos.primitive_3d(&Cone::new(radius, 2.0 * half_height), frame, color).resolution(SEGMENTS)
                }
                _ => {}
            }
        }
        _ => {}
    }
}
