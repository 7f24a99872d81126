//! Debug lines: the game's own, and those that show colliders, contacts and joints.

use core::f32::consts::TAU;

use glam::Vec3;

use super::{Line, RenderQueue};
use crate::physics::{BodyId, BodyKind, Outline, PlacedShape, Shape};
use crate::position::Origin;
use crate::{Error, Transform};

const CIRCLE_SEGMENTS: usize = 16;
const NORMAL_METRES: f32 = 0.2;

const AWAKE: [u8; 4] = [90, 255, 120, 255];
const ASLEEP: [u8; 4] = [110, 160, 255, 255];
const KINEMATIC: [u8; 4] = [255, 120, 255, 255];
const STATIC: [u8; 4] = [225, 225, 225, 255];
const SENSOR: [u8; 4] = [255, 225, 70, 255];
const CONTACT: [u8; 4] = [255, 50, 40, 255];
const JOINT: [u8; 4] = [255, 150, 30, 255];

impl RenderQueue<'_> {
    /// Adds a debug line.
    pub fn line(&mut self, from: Vec3, to: Vec3, colour: [u8; 4]) {
        self.lines.push(Line { ends: [from, to], colour });
    }

    /// Adds the twelve edges of a box.
    pub fn wire_box(&mut self, transform: Transform, half_extents: Vec3, colour: [u8; 4]) {
        box_edges(half_extents, &mut |from, to| self.line(transform.point(from), transform.point(to), colour));
    }

    /// Outlines what is in view of each collider within `distance` of the camera, where it is at the frame's moment.
    ///
    /// Awake bodies are green, sleeping ones blue, kinematic ones pink, static ones white and sensors yellow. Wheels
    /// are white, with a spoke, and water is turquoise.
    pub fn colliders(&mut self, distance: f32) {
        for body in self.world.physics.ids() {
            self.collider(body, distance).expect("it is alive");
        }
        #[cfg(feature = "vehicles")]
        self.wheel_outlines(distance);
        #[cfg(feature = "water")]
        self.water_outlines(distance);
    }

    /// Marks each contact point in view with its normal, in red, and joins each joint's moving bodies to it, in orange.
    /// They are where the last tick left them.
    pub fn contacts(&mut self) {
        let (physics, camera) = (&self.world.physics, self.camera);
        physics.contact_points(Origin(camera.origin), &mut |point, normal| {
            let across = normal.any_orthonormal_vector() * (NORMAL_METRES / 6.0);
            let along = normal.cross(across);
            for (from, to) in [(Vec3::ZERO, normal * NORMAL_METRES), (-across, across), (-along, along)] {
                self.line_in_view(point + from, point + to, CONTACT);
            }
        });
        for joint in physics.joint_ids().flat_map(|joint| physics.joint(joint)) {
            let anchors = joint.precise_anchors.map(|anchor| camera.measure(anchor));
            let [a, b] = [(joint.a, anchors[0]), (joint.b, anchors[1])].map(|(body, anchor)| {
                let moving = physics.body(body).ok().filter(|it| it.kind != BodyKind::Static);
                moving.map_or(anchor, |it| camera.measure(it.precise_centre_of_mass))
            });
            for ends in [a, anchors[0], anchors[1], b].windows(2) {
                self.line_in_view(ends[0], ends[1], JOINT);
            }
        }
    }

    fn collider(&mut self, body: BodyId, distance: f32) -> Result<(), Error> {
        let (physics, transform) = (&self.world.physics, self.transform_of(body)?);
        let state = physics.body(body)?;
        let colour = match state.kind {
            _ if physics.definition(body)?.sensor => SENSOR,
            BodyKind::Static => STATIC,
            BodyKind::Kinematic => KINEMATIC,
            _ if state.asleep => ASLEEP,
            _ => AWAKE,
        };
        physics.outline_near(body, (self.camera.position, Origin(self.camera.origin)), distance, &mut |outline| {
            match outline {
                Outline::Primitive(PlacedShape { shape, position, rotation, .. }) => {
                    let placed = transform * Transform::new(position, rotation, Vec3::ONE);
                    primitive_edges(shape, &mut |from, to| {
                        self.line_in_view(placed.point(from), placed.point(to), colour)
                    });
                }
                Outline::Edge(from, to) => self.line_in_view(transform.point(from), transform.point(to), colour),
            }
        })
    }

    pub(super) fn line_in_view(&mut self, from: Vec3, to: Vec3, colour: [u8; 4]) {
        if self.frustum.may_see((from + to) / 2.0, from.distance(to) / 2.0) {
            self.line(from, to, colour);
        }
    }
}

fn primitive_edges(shape: Shape, edge: &mut dyn FnMut(Vec3, Vec3)) {
    match shape {
        Shape::Box { half_extents } => box_edges(half_extents, edge),
        Shape::Sphere { radius } => capsule_edges(radius, 0.0, edge),
        Shape::Capsule { radius, half_length } => capsule_edges(radius, half_length, edge),
        Shape::Cylinder { radius, half_height } => frustum_edges([radius; 2], half_height, edge),
        Shape::Cone { radius, half_height } => frustum_edges([radius, 0.0], half_height, edge),
        Shape::Stored(_) | Shape::Empty => {}
    }
}

pub(super) fn box_edges(half_extents: Vec3, edge: &mut dyn FnMut(Vec3, Vec3)) {
    let side = |corner: usize, axis: usize| if corner >> axis & 1 == 0 { -1.0 } else { 1.0 };
    let at = |corner| half_extents * Vec3::from([0, 1, 2].map(|axis| side(corner, axis)));
    for (corner, bit) in (0..8).flat_map(|corner| [1, 2, 4].map(|bit| (corner, bit))).filter(|it| it.0 & it.1 == 0) {
        edge(at(corner), at(corner | bit));
    }
}

/// Two loops from end to end, and a ring where each end starts.
fn capsule_edges(radius: f32, half_length: f32, edge: &mut dyn FnMut(Vec3, Vec3)) {
    let (top, mut last) = (Vec3::Y * half_length, (0.0, 1.0));
    for segment in 0..CIRCLE_SEGMENTS {
        let next = libm::sincosf((segment + 1) as f32 * TAU / CIRCLE_SEGMENTS as f32);
        let mut arc = |centre: Vec3, x: Vec3, y: Vec3| {
            edge(centre + (x * last.1 + y * last.0) * radius, centre + (x * next.1 + y * next.0) * radius);
        };
        let end = if segment < CIRCLE_SEGMENTS / 2 { top } else { -top };
        arc(end, Vec3::X, Vec3::Y);
        arc(end, Vec3::Z, Vec3::Y);
        [top, -top].into_iter().take(1 + usize::from(half_length > 0.0)).for_each(|end| arc(end, Vec3::X, Vec3::Z));
        last = next;
    }
    for side in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].into_iter().filter(|_| half_length > 0.0) {
        edge(side * radius - top, side * radius + top);
    }
}

/// A ring at each end that has a radius, and four lines between them.
pub(super) fn frustum_edges([bottom, top]: [f32; 2], half_height: f32, edge: &mut dyn FnMut(Vec3, Vec3)) {
    let rim = |segment: usize| {
        let (z, x) = libm::sincosf(segment as f32 * TAU / CIRCLE_SEGMENTS as f32);
        [Vec3::new(x * bottom, -half_height, z * bottom), Vec3::new(x * top, half_height, z * top)]
    };
    for segment in 0..CIRCLE_SEGMENTS {
        let (from, to) = (rim(segment), rim(segment + 1));
        (0..if top > 0.0 { 2 } else { 1 }).for_each(|end| edge(from[end], to[end]));
        if segment % (CIRCLE_SEGMENTS / 4) == 0 {
            edge(from[0], from[1]);
        }
    }
}
