//! Where a ray first meets one piece: the distance, and the normal in the piece's frame. From inside, both are zero.
//!
//! A ray that misses by no more than its rounding error hits, so none slips between pieces that abut.

use glam::{DVec3, Vec3};

use super::Ray;
use crate::lanes::Lanes;
use crate::physics::bodies::Form;
use crate::physics::geometry::Pose;
use crate::physics::shapes::{Geometry, Triangle};

type Meeting = Option<(f32, Vec3)>;

const INSIDE: Meeting = Some((0.0, Vec3::ZERO));

/// A ray in a piece's frame.
pub struct Line {
    pub origin: Vec3,
    pub direction: Vec3,
    pub rounding: f32,
}

impl Line {
    #[inline]
    pub fn new(ray: &Ray, frame: Pose<f32>) -> Self {
        let origin = frame.point_in(ray.origin);
        let rounding = 2e-7 * origin.abs().max(ray.origin.abs()).max_element();
        Self { origin, direction: frame.unturn(ray.direction), rounding }
    }
}

pub fn hit(line: &Line, geometry: &Geometry<'_>) -> Meeting {
    match geometry {
        Geometry::Primitive(it) if it.form() == Form::Box => {
            let faces = Vec3::AXES.into_iter().zip(it.half.to_array());
            between_planes(line, faces.flat_map(|(axis, half)| [(axis, half), (-axis, half)]))
        }
        Geometry::Primitive(it) => capsule(line, it.half.y, it.radius),
        Geometry::Hull(hull) => between_planes(line, hull.faces.iter().map(|face| (face.normal, face.offset))),
        Geometry::Triangle(triangle) => Sheared::new(line).hit(triangle),
    }
}

/// The planes are outward normals and offsets.
#[inline(always)]
fn between_planes(line: &Line, planes: impl Iterator<Item = (Vec3, f32)>) -> Meeting {
    let (mut enters, mut normal) = (0.0, Vec3::ZERO);
    // The same range, with every plane moved out by the rounding error.
    let (mut earliest, mut latest) = (0.0, f32::MAX);
    for (outward, offset) in planes {
        let (height, closing) = (outward.dot(line.origin) - offset, -outward.dot(line.direction));
        if closing > 1e-7 {
            (enters, normal) = if height >= enters * closing { (height / closing, outward) } else { (enters, normal) };
            earliest = Lanes::max(earliest, (height - line.rounding) / closing);
        } else if height > line.rounding {
            return None;
        } else if closing < -1e-7 {
            latest = Lanes::min(latest, (height - line.rounding) / closing);
        }
    }
    (earliest <= latest).then_some((Lanes::min(enters, latest).abs(), normal))
}

fn capsule(line: &Line, half: f32, radius: f32) -> Meeting {
    let on_axis = |point: Vec3| Vec3::Y * point.y.within(half);
    if line.origin.distance_squared(on_axis(line.origin)) < radius * radius {
        return INSIDE;
    }
    let ball = |y: f32| round(line.origin - Vec3::Y * y, line.direction, radius);
    let level = Vec3::new(1.0, 0.0, 1.0);
    let side = round(line.origin * level, line.direction * level, radius)
        .filter(|at| (line.origin.y + line.direction.y * at).abs() < half);
    let distance = [side, ball(half), ball(-half)].into_iter().flatten().reduce(Lanes::min)?;
    let point = line.origin + line.direction * distance;
    Some((distance, (point - on_axis(point)).normalize_or(-line.direction)))
}

/// Where a point comes within `radius` of the origin. Going by its nearest approach loses nothing on a long ray.
fn round(start: Vec3, velocity: Vec3, radius: f32) -> Option<f32> {
    let per_square = velocity.length_squared().recip_above(1e-14);
    let nearest = -start.dot(velocity) * per_square;
    let spare = radius * radius - (start + velocity * nearest).length_squared();
    let is_outside = start.length_squared() >= radius * radius;
    (is_outside && nearest > 0.0 && spare >= 0.0).then(|| Lanes::max(nearest - Lanes::sqrt(spare * per_square), 0.0))
}

/// A ray as the z axis of a sheared frame, where two triangles always agree on the side of their shared edge that it
/// passes (Woop, Benthin and Wald).
pub struct Sheared<'a> {
    line: &'a Line,
    axes: [usize; 3],
    shear: Vec3,
}

impl<'a> Sheared<'a> {
    pub fn new(line: &'a Line) -> Self {
        let z = line.direction.abs().max_position();
        let axes = [(z + 1) % 3, (z + 2) % 3, z];
        Self { line, axes, shear: Vec3::new(line.direction[axes[0]], line.direction[axes[1]], 1.0) / line.direction[z] }
    }

    #[inline]
    pub fn hit(&self, triangle: &Triangle) -> Meeting {
        let sheared = |corner: Vec3| {
            let (way, [x, y, z]) = ((corner - self.line.origin).to_array(), self.axes);
            Vec3::new(way[x] - self.shear.x * way[z], way[y] - self.shear.y * way[z], self.shear.z * way[z]).as_dvec3()
        };
        let [a, b, c] = triangle.corners();
        let (a, b, c, near) = (sheared(a), sheared(b), sheared(c), f64::from(self.line.rounding));
        let weights = [b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x];
        let total = weights[0] + weights[1] + weights[2];
        let sign = if total < 0.0 { -1.0 } else { 1.0 };
        let is_within = |weight: f64, edge: DVec3| weight * sign >= -near * (edge.x.abs() + edge.y.abs());
        if !(is_within(weights[0], c - b) & is_within(weights[1], a - c) & is_within(weights[2], b - a)) {
            return None;
        }
        let (least, most) = (a.min(b).min(c), a.max(b).max(c));
        if total == 0.0 || least.x > near || least.y > near || most.x < -near || most.y < -near {
            return None;
        }
        let distance = ((weights[0] * a.z + weights[1] * b.z + weights[2] * c.z) / total).clamp(least.z, most.z) as f32;
        let normal = triangle.normal() * (-1.0).flipped_by(triangle.normal().dot(self.line.direction));
        (distance >= 0.0).then_some((distance.abs(), normal))
    }
}
