//! The part of a convex piece that is under a plane: its volume, and the first and second moments of that.
//!
//! A polyhedron is clipped, and summed as tetrahedra. A round shape is a stack of circular segments, summed by Gauss's rule between
//! the heights where the plane meets its rim, which is right to about one part in 100,000.

use core::ops::{Add, Mul};

use glam::{DMat3, DVec3, Vec3};

use crate::lanes::{Mat3s, Vec3s};
use crate::physics::geometry::Pose;
use crate::physics::shapes::{Geometry, MassProperties, Piece};

/// The places and weights of half of Gauss and Legendre's six points.
const GAUSS_POINTS: [[f64; 2]; 3] = [
    [0.238_619_186_083_197, 0.467_913_934_572_691],
    [0.661_209_386_466_265, 0.360_761_573_048_139],
    [0.932_469_514_203_152, 0.171_324_492_379_170],
];

/// The integrals of 1, of x and of x xᵀ over a volume.
#[derive(Clone, Copy)]
pub struct Displacement {
    pub volume: f64,
    first: DVec3,
    second: DMat3,
}

/// What is under it has `normal . x <= offset`.
#[derive(Clone, Copy)]
pub struct Level {
    pub normal: Vec3,
    pub offset: f32,
}

fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

impl Displacement {
    pub const NONE: Self = Self { volume: 0.0, first: DVec3::ZERO, second: DMat3::ZERO };

    pub fn of_whole(shape: &MassProperties, pose: Pose<f32>) -> Self {
        let (inertia, volume) = (shape.inertia.as_dmat3(), f64::from(shape.volume));
        let spread = DMat3::IDENTITY * (0.5 * (inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z)) - inertia;
        Self { volume, first: DVec3::ZERO, second: spread * volume }.placed(pose.shifted(pose.turn(shape.centre)))
    }

    pub fn of_piece(piece: &Piece<'_>, level: Level) -> Self {
        let (normal, offset) = (piece.pose.unturn(level.normal), level.offset - level.normal.dot(piece.pose.origin()));
        let (mut sum, under) = (Self::NONE, (normal.as_dvec3(), f64::from(offset)));
        match piece.geometry {
            Geometry::Box(it) => {
                for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0_f32), (axis, -1.0)]) {
                    let [out, u, v] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3] * it.half_extents);
                    sum.add_face(
                        [-u - v, u - v, u + v, v - u].into_iter().map(|it| (out + it) * side),
                        under,
                        side.into(),
                    );
                }
            }
            Geometry::Hull(hull) => hull.faces.iter().for_each(|face| sum.add_face(hull.outline(face), under, 1.0)),
            // Its slices are taken along the normal, where they are whole.
            Geometry::Sphere(it) => {
                let radius = f64::from(it.radius);
                sum.add_round([-radius, radius], [-1.0, 0.0, radius * radius], (DVec3::Y, under.1));
                let across = Vec3::from(Vec3s::<f32>::splat(level.normal).perpendicular());
                return sum.moved([across, level.normal, across.cross(level.normal)], piece.pose.origin());
            }
            Geometry::Capsule(it) => {
                let (radius, half) = (f64::from(it.radius), f64::from(it.half_length));
                sum.add_round([-half, half], [0.0, 0.0, radius * radius], under);
                sum.add_round([half, half + radius], [-1.0, 2.0 * half, radius * radius - half * half], under);
                sum.add_round([-half - radius, -half], [-1.0, -2.0 * half, radius * radius - half * half], under);
            }
            Geometry::Cylinder(it) => {
                let (radius, half) = (f64::from(it.radius), f64::from(it.half_height));
                sum.add_round([-half, half], [0.0, 0.0, radius * radius], under);
            }
            Geometry::Cone(it) => {
                let (half, slope) = (f64::from(it.half_height), f64::from(it.radius) / f64::from(2.0 * it.half_height));
                sum.add_round([-half, half], [1.0, -2.0 * half, half * half].map(|term| term * slope * slope), under);
            }
            Geometry::Triangle(_) => {}
        }
        sum.placed(piece.pose)
    }

    pub fn centre(&self) -> DVec3 {
        self.first / self.volume
    }

    /// The covariance of its points.
    pub fn spread(&self) -> DMat3 {
        self.second * (1.0 / self.volume) - outer(self.centre(), self.centre())
    }

    fn placed(self, pose: Pose<f32>) -> Self {
        let Mat3s { x, y, z } = Mat3s::from_rotation(pose.rotation);
        self.moved([x, y, z].map(Vec3::from), pose.origin())
    }

    fn moved(self, [x, y, z]: [Vec3; 3], origin: Vec3) -> Self {
        let (axes, origin) = (DMat3::from_cols(x.into(), y.into(), z.into()), origin.as_dvec3());
        let first = axes * self.first;
        let of_origin = outer(first + origin * self.volume, origin) + outer(origin, first);
        Self { first: first + origin * self.volume, second: axes * self.second * axes.transpose() + of_origin, ..self }
    }

    /// Each tetrahedron has a corner on the plane, so the cut needs no face of its own. `winding` is -1 if the face is clockwise.
    fn add_face(&mut self, corners: impl Iterator<Item = Vec3>, (normal, offset): (DVec3, f64), winding: f64) {
        let (apex, mut fan) = (normal * offset, None::<[DVec3; 2]>);
        let mut keep = |corner: DVec3| {
            let [first, last] = fan.replace([fan.map_or(corner, |it| it[0]), corner]).unwrap_or([corner; 2]);
            if first != last {
                let (volume, sum) = (
                    (first - apex).dot((last - apex).cross(corner - apex)) * winding / 6.0,
                    apex + first + last + corner,
                );
                let squares =
                    [apex, first, last, corner].into_iter().fold(outer(sum, sum), |all, it| all + outer(it, it));
                *self = *self + Self { volume, first: sum * (volume / 4.0), second: squares * (volume / 20.0) };
            }
        };
        let mut corners = corners.map(|it| (it.as_dvec3(), normal.dot(it.as_dvec3()) - offset));
        let Some(start) = corners.next() else { return };
        let mut from = start;
        for to in corners.chain([start]) {
            if from.1 <= 0.0 {
                keep(from.0);
            }
            if (from.1 <= 0.0) != (to.1 <= 0.0) {
                keep(from.0 + (to.0 - from.0) * (from.1 / (from.1 - to.1)));
            }
            from = to;
        }
    }

    /// Of a solid about y between two heights, the square of whose radius is `a y² + b y + c`.
    fn add_round(&mut self, [bottom, top]: [f64; 2], [a, b, c]: [f64; 3], (normal, offset): (DVec3, f64)) {
        let (lean, across) = (normal.with_y(0.0).length_squared(), normal.with_y(0.0).normalize_or(DVec3::X));
        // Where (offset - normal.y y)² = lean r².
        let (p, q, r) =
            (normal.y * normal.y - lean * a, -2.0 * offset * normal.y - lean * b, offset * offset - lean * c);
        let half_sum = -0.5 * (q + libm::copysign(libm::sqrt((q * q - 4.0 * p * r).clamp(0.0, f64::MAX)), q));
        let [one, other] = [half_sum / p, r / half_sum].map(|y| if y > bottom { y.clamp(bottom, top) } else { bottom });
        let heights = if one < other { [bottom, one, other, top] } else { [bottom, other, one, top] };
        let (mut sums, lean) = ([0.0; 7], libm::sqrt(lean) + 1e-30);
        for (middle, half) in
            heights.windows(2).filter(|it| it[0] < it[1]).map(|it| (0.5 * (it[0] + it[1]), 0.5 * (it[1] - it[0])))
        {
            for (y, weight) in GAUSS_POINTS
                .into_iter()
                .flat_map(|[at, weight]| [-at, at].map(|at| (middle + at * half, weight * half)))
            {
                let squared = ((a * y + b) * y + c).clamp(1e-30, f64::MAX);
                let radius = libm::sqrt(squared);
                let reach = ((offset - normal.y * y) / (lean * radius)).clamp(-1.0, 1.0);
                let (chord, arc) = (libm::sqrt(1.0 - reach * reach), libm::acos(-reach));
                let (area, along) =
                    (squared * (arc + reach * chord), -2.0 / 3.0 * squared * radius * chord * chord * chord);
                let [xx, zz] = [6.0 * reach * reach - 3.0, 5.0 - 2.0 * reach * reach]
                    .map(|it| squared * squared * (arc / 4.0 + reach * chord * it / 12.0));
                sums.iter_mut()
                    .zip([area, area * y, area * y * y, along, along * y, xx, zz])
                    .for_each(|(sum, it)| *sum += it * weight);
            }
        }
        let ([volume, y, yy, x, xy, xx, zz], side) = (sums, across.cross(DVec3::Y));
        let second = outer(across, across * xx + DVec3::Y * xy)
            + outer(DVec3::Y, across * xy + DVec3::Y * yy)
            + outer(side, side * zz);
        *self = *self + Self { volume, first: across * x + DVec3::Y * y, second };
    }
}

impl Add for Displacement {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { volume: self.volume + other.volume, first: self.first + other.first, second: self.second + other.second }
    }
}

impl Mul<f64> for Displacement {
    type Output = Self;

    fn mul(self, share: f64) -> Self {
        Self { volume: self.volume * share, first: self.first * share, second: self.second * share }
    }
}
