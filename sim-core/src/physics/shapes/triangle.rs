//! One two-sided triangle of a mesh or a height field.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::Material;
use super::feature::Feature;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::geometry::{Aabb, Leaf, Line, Pose, RayHit};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Triangle {
    /// Three corners, each followed by one component of the unit normal, as rows for a gather.
    pub rows: [[f32; 4]; 3],
    /// Its number in the definition, above its material's index.
    pub tag: u32,
}

impl Triangle {
    pub const MOST: usize = 1 << 24;

    /// `None` for a hole, or for a triangle with no area to speak of, which has no normal and which its neighbours cover.
    pub fn new([a, b, c]: [Vec3; 3], number: usize, materials: &[u8]) -> Option<Self> {
        // In double precision, so that slivers get a true normal.
        let (u, v) = (b.as_dvec3() - a.as_dvec3(), c.as_dvec3() - a.as_dvec3());
        let (normal, material) = (u.cross(v), materials.get(number).copied().unwrap_or(0));
        let Vec3 { x, y, z } = (normal / normal.length()).as_vec3();
        let rows = [[a.x, a.y, a.z, x], [b.x, b.y, b.z, y], [c.x, c.y, c.z, z]];
        let has_area = normal.length() > 1e-6 * (u.length() + v.length());
        (has_area && material != Material::HOLE)
            .then_some(Self { rows, tag: (number as u32) << 8 | u32::from(material) })
    }

    #[inline(always)]
    pub fn corners(&self) -> [Vec3; 3] {
        let [a, b, c] = &self.rows;
        [Vec3::from_slice(a), Vec3::from_slice(b), Vec3::from_slice(c)]
    }

    #[inline(always)]
    pub fn normal(&self) -> Vec3 {
        Vec3::new(self.rows[0][3], self.rows[1][3], self.rows[2][3])
    }

    pub fn number(&self) -> u32 {
        self.tag >> 8
    }

    pub fn material(&self) -> u8 {
        self.tag as u8
    }
}

impl Leaf for Triangle {
    #[inline]
    fn bounds(&self) -> Aabb {
        let [a, b, c] = self.corners();
        Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    fn tie_break(&self, other: &Self) -> Ordering {
        self.tag.cmp(&other.tag)
    }
}

impl super::Convex for Triangle {
    #[inline(always)]
    fn support(&self, direction: Vec3) -> Vec3 {
        let [a, b, c] = self.corners();
        let further = |a: Vec3, b: Vec3| if (b - a).dot(direction) > 0.0 { b } else { a };
        further(further(a, b), c)
    }

    #[inline(always)]
    fn extent<L: Lanes>(&self, direction: Vec3s<L>) -> L {
        let [a, b, c] = self.corners();
        direction.dot(Vec3s::splat(a)).max(direction.dot(Vec3s::splat(b))).max(direction.dot(Vec3s::splat(c)))
    }

    #[inline(always)]
    fn feature(&self, _: Vec3) -> Feature<'_> {
        let [a, b, c] = self.corners();
        Feature::Few([a, b, c, a], 3, self.normal())
    }

    fn planes(&self, visit: &mut dyn FnMut(Vec3, f32)) {
        let offset = self.normal().dot(self.corners()[0]);
        visit(self.normal(), offset);
        visit(-self.normal(), -offset);
    }

    fn cast_ray(&self, line: &Line) -> RayHit {
        Sheared::new(line).hit(self)
    }

    fn bounds(&self, pose: Pose<f32>) -> Aabb {
        pose.bounds_out(Leaf::bounds(self))
    }

    fn middle(&self) -> Vec3 {
        self.corners().into_iter().sum::<Vec3>() / 3.0
    }

    fn thickness(&self) -> f32 {
        0.0
    }
}

/// A ray as the z axis of a sheared frame, where two triangles always agree on the side of their shared edge that it
/// passes (Woop, Benthin and Wald).
pub struct Sheared<'a> {
    line: &'a Line,
    axes: [usize; 3],
    /// In the order of those axes, like the shear.
    origin: Vec3,
    shear: Vec3,
}

impl<'a> Sheared<'a> {
    #[inline]
    pub fn new(line: &'a Line) -> Self {
        let z = line.direction.abs().max_position();
        let axes = [(z + 1) % 3, (z + 2) % 3, z];
        let [origin, direction] =
            [line.origin, line.direction].map(|it| Vec3::from(axes.map(|axis| it.to_array()[axis])));
        Self { line, axes, origin, shear: direction.with_z(1.0) / direction.z }
    }

    #[inline(always)]
    fn sheared(&self, row: &[f32; 4]) -> DVec3 {
        let [x, y, z] = self.axes;
        let way = Vec3::new(row[x % 4], row[y % 4], row[z % 4]) - self.origin;
        Vec3::new(way.x - self.shear.x * way.z, way.y - self.shear.y * way.z, self.shear.z * way.z).as_dvec3()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn hit(&self, triangle: &Triangle) -> RayHit {
        let [a, b, c] = &triangle.rows;
        let (a, b, c, near) = (self.sheared(a), self.sheared(b), self.sheared(c), f64::from(self.line.rounding));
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
