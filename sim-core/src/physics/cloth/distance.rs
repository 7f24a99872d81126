//! How far points are from a convex piece, in its own frame. The piece lies wholly behind the plane that each answer stands for.

use glam::Vec3;

use crate::lanes::{Lanes, Vec3s};
use crate::physics::shapes::{Convex, Geometry, Hull, Triangle};

/// The direction out of it, and the distance along that, which is negative inside.
type Gap<L> = (Vec3s<L>, L);

#[cfg_attr(not(unoptimised), inline(always))]
pub fn from_piece<L: Lanes>(geometry: &Geometry<'_>, point: Vec3s<L>) -> Gap<L> {
    let (normal, distance) = match geometry {
        Geometry::Sphere(_) => from_box(Vec3::ZERO, point),
        Geometry::Capsule(it) => from_box(Vec3::Y * it.half_length, point),
        Geometry::Box(it) => from_box(it.half_extents, point),
        Geometry::Cylinder(it) => from_frustum([it.radius; 2], it.half_height, point),
        Geometry::Cone(it) => from_frustum([it.radius, 0.0], it.half_height, point),
        Geometry::Hull(hull) => from_hull(hull, point),
        Geometry::Triangle(triangle) => from_triangle(triangle, point),
    };
    (normal, distance - geometry.radius())
}

#[cfg_attr(not(unoptimised), inline(always))]
fn further<L: Lanes>(a: Gap<L>, b: Gap<L>) -> Gap<L> {
    (Vec3s::select(b.1.gt(a.1), b.0, a.0), b.1.max(a.1))
}

/// Outside, along the `way` from its nearest point. Inside, through the nearest `face`.
#[cfg_attr(not(unoptimised), inline(always))]
fn outside_or<L: Lanes>(way: Vec3s<L>, face: Gap<L>) -> Gap<L> {
    let ((normal, distance), is_outside) = (way.direction_or(1e-6, face.0), face.1.gt(L::zero()));
    (Vec3s::select(is_outside, normal, face.0), L::select(is_outside, distance, face.1))
}

#[cfg_attr(not(unoptimised), inline(always))]
fn from_box<L: Lanes>(half: Vec3, point: Vec3s<L>) -> Gap<L> {
    let out = point.abs() - Vec3s::splat(half);
    let sides =
        further((Vec3s::splat(Vec3::X).flipped_by(point.x), out.x), (Vec3s::splat(Vec3::Z).flipped_by(point.z), out.z));
    outside_or(
        point - point.within(Vec3s::splat(half)),
        further((Vec3s::splat(Vec3::Y).flipped_by(point.y), out.y), sides),
    )
}

#[cfg_attr(not(unoptimised), inline(always))]
fn from_segment<L: Lanes>([from, to]: [Vec3; 2], point: Vec3s<L>) -> Vec3s<L> {
    let (along, way) = (Vec3s::splat(to - from), point - Vec3s::splat(from));
    way - along * (way.dot(along) * from.distance_squared(to).recip_above(1e-20)).max(L::zero()).min(L::splat(1.0))
}

#[cfg_attr(not(unoptimised), inline(always))]
fn shorter<L: Lanes>(a: Vec3s<L>, b: Vec3s<L>) -> Vec3s<L> {
    Vec3s::select(b.length_squared().lt(a.length_squared()), b, a)
}

/// It is worked out in the plane through the axis.
#[cfg_attr(not(unoptimised), inline(always))]
fn from_frustum<L: Lanes>([bottom, top]: [f32; 2], half: f32, point: Vec3s<L>) -> Gap<L> {
    let (outward, radius) = Vec3s::new(point.x, L::zero(), point.z).direction_or(1e-9, Vec3s::splat(Vec3::X));
    let (flat, rims) =
        (Vec3s::new(radius, point.y, L::zero()), [Vec3::new(bottom, -half, 0.0), Vec3::new(top, half, 0.0)]);
    let side = Vec3s::splat(Vec3::new(2.0 * half, bottom - top, 0.0).normalize());
    let face = further(
        (Vec3s::splat(Vec3::Y).flipped_by(point.y), point.y.abs() - half),
        (side, side.dot(flat - Vec3s::splat(rims[0]))),
    );
    let caps =
        shorter(from_segment([rims[0].with_x(0.0), rims[0]], flat), from_segment([rims[1].with_x(0.0), rims[1]], flat));
    let (normal, distance) = outside_or(shorter(caps, from_segment(rims, flat)), face);
    (Vec3s::new(outward.x * normal.x, normal.y, outward.z * normal.x), distance)
}

/// By its faces alone, so near an edge it is a little short.
#[cfg_attr(not(unoptimised), inline(always))]
fn from_hull<L: Lanes>(hull: &Hull<'_>, point: Vec3s<L>) -> Gap<L> {
    let mut best = (Vec3s::zero(), L::splat(f32::MIN));
    for face in hull.faces {
        best = further(best, (Vec3s::splat(face.normal), Vec3s::splat(face.normal).dot(point) - face.offset));
    }
    best
}

/// A point that lies in it is taken to be above.
#[cfg_attr(not(unoptimised), inline(always))]
fn from_triangle<L: Lanes>(triangle: &Triangle, point: Vec3s<L>) -> Gap<L> {
    let ([a, b, c], normal) = (triangle.corners(), triangle.normal());
    let (mut way, mut inside) = (point - Vec3s::splat(a), L::splat(f32::MAX));
    for [from, to] in [[a, b], [b, c], [c, a]] {
        way = shorter(way, from_segment([from, to], point));
        inside = inside.min(Vec3s::splat(normal.cross(to - from)).dot(point - Vec3s::splat(from)));
    }
    let up = Vec3s::<L>::splat(normal * 1.0.flipped_by(normal.y));
    let height = up.dot(point - Vec3s::splat(a)) + 1e-5;
    let ((aside, distance), is_over) = (way.direction_or(1e-5, up), inside.ge(L::zero()));
    (Vec3s::select(is_over, up.flipped_by(height), aside), L::select(is_over, height.abs(), distance))
}
