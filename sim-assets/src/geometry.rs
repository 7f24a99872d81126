//! Meshes to draw that come from no file: boxes, balls, capsules, cylinders, cones, and the look of any collider or cloth.

use std::f32::consts::{FRAC_PI_2, TAU};

use sim_core::Transform;
use sim_core::glam::{Vec2, Vec3, vec3};
use sim_core::lanes::Lanes;
use sim_core::physics::{Fabric, Physics, Shape, ShapePart};

use crate::model::Primitive;

/// Around a round shape.
const SEGMENTS: u32 = 24;
/// From a pole to the equator.
const RINGS: u32 = 6;

/// Triangles with normals, tangents and texture coordinates. On flat faces those are in metres; a round shape is
/// wrapped in the texture once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geometry {
    triangles: Vec<[u32; 3]>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    tangents: Vec<[f32; 4]>,
    uvs: Vec<Vec2>,
    /// Only a fabric has these.
    joints: Vec<[u16; 4]>,
    weights: Vec<[f32; 4]>,
}

impl Geometry {
    /// A box with these half extents.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Self {
        let (mut all, half) = (Self::default(), vec3(x, y, z));
        for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let (right, up) = face_axes(normal);
            let corners = [-right - up, right - up, right + up, up - right];
            all.add_polygon(&corners.map(|corner| (normal + corner) * half), normal);
        }
        all
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::capsule(radius, 0.0)
    }

    /// A cylinder along y with round ends. `half_length` is of its straight part.
    pub fn capsule(radius: f32, half_length: f32) -> Self {
        let (mut all, quarter) = (Self::default(), radius * FRAC_PI_2);
        let lower = (u32::from(half_length == 0.0)..=RINGS).map(|ring| (RINGS + ring, -half_length));
        for (row, (ring, height)) in (0..).zip((0..=RINGS).map(|ring| (ring, half_length)).chain(lower)) {
            let share = ring as f32 / RINGS as f32;
            let (out, up) = libm::sincosf(share * FRAC_PI_2);
            for segment in 0..=SEGMENTS {
                let u = segment as f32 / SEGMENTS as f32;
                let (sine, cosine) = libm::sincosf(u * TAU);
                let (normal, at) = (vec3(-sine * out, up, -cosine * out), all.positions.len() as u32);
                let v = (share * quarter + half_length - height) / (2.0 * (quarter + half_length));
                all.add_vertex(normal * radius + Vec3::Y * height, normal, vec3(-cosine, 0.0, sine), Vec2::new(u, v));
                if row > 0 && segment > 0 {
                    let above = at - SEGMENTS - 1;
                    all.triangles.extend((ring > 1).then_some([above - 1, at, above]));
                    all.triangles.extend((ring < 2 * RINGS).then_some([above - 1, at - 1, at]));
                }
            }
        }
        all
    }

    /// A cylinder along y with flat ends.
    pub fn cylinder(radius: f32, half_height: f32) -> Self {
        Self::frustum([radius; 2], half_height)
    }

    /// A cone along y, with its tip up.
    pub fn cone(radius: f32, half_height: f32) -> Self {
        Self::frustum([0.0, radius], half_height)
    }

    /// The radii are of the top and the base.
    fn frustum(radii @ [top, base]: [f32; 2], half_height: f32) -> Self {
        let (mut all, heights) = (Self::default(), [half_height, -half_height]);
        let outward = |segment: u32| {
            let (sine, cosine) = libm::sincosf(segment as f32 / SEGMENTS as f32 * TAU);
            vec3(-sine, 0.0, -cosine)
        };
        for segment in 0..=SEGMENTS {
            let (out, u, at) = (outward(segment), segment as f32 / SEGMENTS as f32, 2 * segment);
            let normal = (out * 2.0 * half_height + Vec3::Y * (base - top)).normalize_or(out);
            for end in 0..2 {
                let position = out * radii[end] + Vec3::Y * heights[end];
                all.add_vertex(position, normal, Vec3::Y.cross(out), Vec2::new(u, end as f32));
            }
            all.triangles.extend((segment > 0 && top > 0.0).then(|| [at - 2, at + 1, at]));
            all.triangles.extend((segment > 0).then(|| [at - 2, at - 1, at + 1]));
        }
        for (radius, height) in radii.into_iter().zip(heights).filter(|end| end.0 > 0.0) {
            let around = (0..SEGMENTS).map(|it| outward(if height > 0.0 { it } else { SEGMENTS - it }));
            let rim: Vec<_> = around.map(|out| out * radius + Vec3::Y * height).collect();
            all.add_polygon(&rim, Vec3::Y * height.signum());
        }
        all
    }

    /// What a collider looks like. The triangles of a mesh or a height field need a two-sided material.
    pub fn of_shape(physics: &Physics<'_>, shape: Shape) -> Result<Self, sim_core::Error> {
        let mut all = Self::default();
        physics.shape_parts(shape, |part| match part {
            ShapePart::Triangle(corners) => all.add_triangle(corners),
            ShapePart::Primitive(placed) => {
                let part = match placed.shape {
                    Shape::Box { half_extents: half } => Self::cuboid(half.x, half.y, half.z),
                    Shape::Sphere { radius } => Self::sphere(radius),
                    Shape::Capsule { radius, half_length } => Self::capsule(radius, half_length),
                    Shape::Cylinder { radius, half_height } => Self::cylinder(radius, half_height),
                    Shape::Cone { radius, half_height } => Self::cone(radius, half_height),
                    _ => Self::default(),
                };
                all.add(&part, Transform::new(placed.position, placed.rotation, Vec3::ONE));
            }
            _ => {}
        })?;
        Ok(all)
    }

    /// A fabric at rest, for [`RenderQueue::cloth`](sim_core::render::RenderQueue::cloth). Give it a two-sided material.
    ///
    /// A texture covers it once. On a grid, u runs along the first edge and v along the second. It can no longer
    /// follow a cloth if anything is added to it.
    pub fn of_fabric(fabric: &Fabric<'_>) -> Self {
        let corners = |triangle: &[u32; 3]| triangle.map(|point| fabric.points[point as usize]);
        let mut normals = vec![Vec3::ZERO; fabric.points.len()];
        for (triangle, [a, b, c]) in fabric.triangles.iter().map(|it| (it, corners(it))) {
            triangle.iter().for_each(|&point| normals[point as usize] += (b - a).cross(c - a));
        }
        let [start, below, beside] = corners(&fabric.triangles[0]);
        let (along, down) = ((beside - start).normalize(), (below - start).normalize());
        let facing = down.cross(along);
        let flat = |point: Vec3| Vec2::new(point.dot(facing.cross(down)), point.dot(along.cross(facing)));
        let [least, most] =
            fabric.points.iter().fold([Vec2::MAX, Vec2::MIN], |[a, b], &it| [a.min(flat(it)), b.max(flat(it))]);

        let mut all = Self { triangles: fabric.triangles.to_vec(), ..Self::default() };
        for (index, (&point, normal)) in fabric.points.iter().zip(normals).enumerate() {
            let normal = normal.normalize_or(Vec3::Y);
            let tangent = along.reject_from_normalized(normal).normalize_or(face_axes(normal).0);
            all.add_vertex(point, normal, tangent, (flat(point) - least) / (most - least));
            all.joints.push([index as u16, 0, 0, 0]);
            all.weights.push([1.0, 0.0, 0.0, 0.0]);
        }
        all
    }

    /// Adds a flat triangle, anticlockwise as seen from its front.
    pub fn add_triangle(&mut self, corners @ [a, b, c]: [Vec3; 3]) {
        self.add_polygon(&corners, (b - a).cross(c - a).normalize_or(Vec3::Y));
    }

    /// Adds a copy of another, moved, turned and scaled.
    pub fn add(&mut self, other: &Self, transform: Transform) {
        let (first, [x, y, z, _]) = (self.positions.len() as u32, transform.columns());
        let (order, hand) = if transform.is_mirrored() { ([0, 2, 1], -1.0) } else { ([0, 1, 2], 1.0) };
        let normal =
            |it: &Vec3| ((y.cross(z) * it.x + z.cross(x) * it.y + x.cross(y) * it.z) * hand).normalize_or(Vec3::Y);
        let tangent = |&[x, y, z, w]: &[f32; 4]| {
            let along = transform.vector(vec3(x, y, z)).normalize_or(Vec3::X);
            [along.x, along.y, along.z, w * hand]
        };
        self.triangles.extend(other.triangles.iter().map(|corners| order.map(|at| first + corners[at])));
        self.positions.extend(other.positions.iter().map(|&position| transform.point(position)));
        self.normals.extend(other.normals.iter().map(normal));
        self.tangents.extend(other.tangents.iter().map(tangent));
        self.uvs.extend(&other.uvs);
    }

    /// Its streams, for a renderer.
    pub fn primitive(&self) -> Primitive<'_> {
        let corners = self.positions.iter().map(|&it| (it, it)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let centre = corners.map_or(Vec3::ZERO, |(least, most)| (least + most) / 2.0);
        let skinned = if self.joints.len() == self.positions.len() { self.joints.len() } else { 0 };
        Primitive {
            triangles: &self.triangles,
            positions: &self.positions,
            normals: &self.normals,
            tangents: &self.tangents,
            uvs: [&self.uvs, &[]],
            joints: &self.joints[..skinned],
            weights: &self.weights[..skinned],
            centre,
            radius: self.positions.iter().map(|it| it.distance(centre)).fold(0.0, Lanes::max),
            ..Primitive::default()
        }
    }

    fn add_polygon(&mut self, corners: &[Vec3], normal: Vec3) {
        let (first, (right, up)) = (self.positions.len() as u32, face_axes(normal));
        for &corner in corners {
            self.add_vertex(corner, normal, right, Vec2::new(corner.dot(right), -corner.dot(up)) + 0.5);
        }
        self.triangles.extend((2..corners.len() as u32).map(|last| [first, first + last - 1, first + last]));
    }

    fn add_vertex(&mut self, position: Vec3, normal: Vec3, tangent: Vec3, uv: Vec2) {
        self.positions.push(position);
        self.normals.push(normal);
        self.tangents.push([tangent.x, tangent.y, tangent.z, 1.0]);
        self.uvs.push(uv);
    }
}

/// Right and up, as seen from in front of a face. Slopes take those of level ground, so that their textures join.
fn face_axes(normal: Vec3) -> (Vec3, Vec3) {
    let right = if normal.y.abs() > 0.7 { Vec3::X.reject_from_normalized(normal) } else { Vec3::Y.cross(normal) };
    (right.normalize(), normal.cross(right.normalize()))
}
