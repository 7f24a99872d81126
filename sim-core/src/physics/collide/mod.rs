//! Collision between two shapes. Boxes, capsules, spheres, small hulls and triangles go one pair in each lane. Any other
//! convex shapes go one pair at a time, through [`pieces`].
//!
//! Everything is in the frame of shape A. Each routine first finds the [`Axis`] along which the shapes are furthest
//! apart or overlap least, which is all that a sweep needs, and then the [`Patch`] of points along that axis.

mod boxes;
mod clearance;
mod clip;
mod epa;
mod face;
mod gjk;
mod hull_triangle;
mod outlines;
mod pieces;
mod polytopes;
mod queue;
mod reduce;
mod round;
mod routine;
mod simplex;
mod triangle;
mod wide;

pub(super) use self::clearance::Candidates;
pub(super) use self::pieces::ClosestPoints;
pub(super) use self::queue::{PartPair, PartQueue};
pub(super) use self::reduce::{reduce, worth};
pub(super) use self::routine::Routine;
pub(super) use self::triangle::Triangles;
pub(super) use self::wide::WidePairs;
use super::constants::SPECULATIVE_METRES;
use super::geometry::Pose;
use crate::lanes::{BLOCK_LANES, Lanes, Mat3s, Vec3s};

/// The separation of a point that is not in use. To the solver, it is just a point that is very far from touching.
pub(super) const UNUSED: f32 = 1e9;

/// A box, a line along y or a point, grown by a radius.
#[derive(Clone, Copy)]
pub(super) struct RoundedBox<L> {
    pub half: Vec3s<L>,
    pub radius: L,
}

#[derive(Clone, Copy)]
pub(super) struct Axis<L> {
    /// From A to B.
    pub normal: Vec3s<L>,
    /// Negative for overlap. For shapes that are apart it is no more than their distance.
    pub separation: L,
}

#[derive(Clone, Copy)]
pub(super) struct Point<L> {
    /// On A's core.
    pub at: Vec3s<L>,
    /// Between the surfaces.
    pub separation: L,
}

/// The points in use come first.
#[derive(Clone, Copy)]
pub(super) struct Patch<L> {
    pub axis: Axis<L>,
    pub points: [Point<L>; 4],
}

/// The core of a capsule, or an edge.
#[derive(Clone, Copy)]
struct Segment<L> {
    centre: Vec3s<L>,
    direction: Vec3s<L>,
    half: L,
}

/// The patch between two convex shapes, with B at `pose`.
#[inline(always)]
fn convex_patch<L: Lanes>(routine: Routine, a: RoundedBox<L>, b: RoundedBox<L>, pose: Pose<L>) -> Patch<L> {
    let (axes, radii) = (Mat3s::from_rotation(pose.rotation), a.radius + b.radius);
    let segment = Segment { centre: pose.position, direction: axes.y, half: b.half.y };
    match routine {
        Routine::BoxBox => boxes::box_patch(a.half, b.half, pose.position, axes),
        Routine::BoxCapsule => boxes::capsule_patch(a.half, segment, radii),
        Routine::BoxSphere => Patch::single(boxes::nearest_to_sphere(a.half, pose.position, radii)),
        Routine::CapsuleCapsule => round::capsule_patch(a.half.y, segment, radii),
        Routine::RoundSphere => Patch::single(round::nearest_to_sphere(a.half.y, pose.position, radii)),
        Routine::CoreHull | Routine::HullHull | Routine::General => unreachable!("such a pair is not of two cores"),
    }
}

/// The axis of [`convex_patch`], without its points.
#[inline(always)]
fn convex_axis<L: Lanes>(routine: Routine, a: RoundedBox<L>, b: RoundedBox<L>, pose: Pose<L>) -> Axis<L> {
    match routine {
        Routine::BoxBox => boxes::box_axis(a.half, b.half, pose.position, Mat3s::from_rotation(pose.rotation)),
        _ => convex_patch(routine, a, b, pose).axis,
    }
}

impl<L: Lanes> RoundedBox<L> {
    #[inline(always)]
    pub fn from_row(row: [L; 4]) -> Self {
        let (half, radius) = Vec3s::from_row(row);
        Self { half, radius }
    }

    #[inline(always)]
    pub fn splat([x, y, z, radius]: [f32; 4]) -> Self {
        Self::from_row([L::splat(x), L::splat(y), L::splat(z), L::splat(radius)])
    }

    /// The furthest that a small turn, about the shape's own axes, moves any point of its core.
    #[inline(always)]
    pub fn swept_by(self, turn: Vec3s<L>) -> L {
        let (turn, half) = (turn.abs(), self.half);
        let corner = Vec3s::new(
            turn.y * half.z + turn.z * half.y,
            turn.z * half.x + turn.x * half.z,
            turn.x * half.y + turn.y * half.x,
        );
        corner.length().min(turn.length() * half.length())
    }

    /// From the centre to the furthest surface.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn reach(self) -> L {
        self.half.length() + self.radius
    }
}

impl<L: Lanes> Axis<L> {
    #[inline(always)]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            normal: Vec3s::select(mask, yes.normal, no.normal),
            separation: L::select(mask, yes.separation, no.separation),
        }
    }

    /// Takes `other` where it is `valid` and separates further by more than `bias`. Returns where it did.
    #[inline(always)]
    fn improve(&mut self, other: Self, valid: L::Mask, bias: f32) -> L::Mask {
        let better = valid & other.separation.gt(self.separation + bias);
        *self = Self::select(better, other, *self);
        better
    }
}

impl<L: Lanes> Point<L> {
    #[inline(always)]
    pub fn unused() -> Self {
        Self { at: Vec3s::zero(), separation: L::splat(UNUSED) }
    }

    #[inline(always)]
    pub fn is_used(self) -> L::Mask {
        self.separation.lt(L::splat(SPECULATIVE_METRES))
    }

    #[inline(always)]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self { at: Vec3s::select(mask, yes.at, no.at), separation: L::select(mask, yes.separation, no.separation) }
    }

    /// Unused, unless it is `valid` and within the speculative distance.
    #[inline(always)]
    fn kept_if(self, valid: L::Mask) -> Self {
        Self { separation: L::select(valid & self.is_used(), self.separation, L::splat(UNUSED)), ..self }
    }
}

impl<L: Lanes> Patch<L> {
    #[inline(always)]
    fn single((axis, at): (Axis<L>, Vec3s<L>)) -> Self {
        let point = Point { at, separation: axis.separation };
        Self { axis, points: [point.kept_if(point.is_used()), Point::unused(), Point::unused(), Point::unused()] }
    }

    /// From points that have been through [`Point::kept_if`]. The second is dropped unless it is `apart` from the first.
    #[inline(always)]
    fn double(axis: Axis<L>, first: Point<L>, second: Point<L>, apart: L::Mask) -> Self {
        let both = first.is_used() & second.is_used() & apart;
        let lead = Point::select(both | first.separation.le(second.separation), first, second);
        Self { axis, points: [lead, second.kept_if(both), Point::unused(), Point::unused()] }
    }

    /// Writes each lane's patch.
    #[inline(always)]
    pub fn scatter(&self, out: &mut [Patch<f32>]) {
        let out = &mut out[..L::WIDTH];
        L::scatter(self.axis.normal.to_row(self.axis.separation), |lane, row| {
            let (normal, separation) = Vec3s::from_row(row);
            out[lane].axis = Axis { normal, separation };
        });
        for (index, point) in self.points.iter().enumerate() {
            L::scatter(point.at.to_row(point.separation), |lane, row| {
                let (at, separation) = Vec3s::from_row(row);
                out[lane].points[index] = Point { at, separation };
            });
        }
    }

    /// The reverse.
    #[inline(always)]
    fn gather(patches: &[Patch<f32>; BLOCK_LANES]) -> Self {
        let (normal, separation) =
            Vec3s::from_row(L::gather(|lane| patches[lane].axis.normal.to_row(patches[lane].axis.separation)));
        let mut patch = Self { axis: Axis { normal, separation }, ..Self::empty() };
        for (index, point) in patch.points.iter_mut().enumerate() {
            let row = L::gather(|lane| patches[lane].points[index].at.to_row(patches[lane].points[index].separation));
            (point.at, point.separation) = Vec3s::from_row(row);
        }
        patch
    }

    #[inline(always)]
    pub fn empty() -> Self {
        Self { axis: Axis { normal: Vec3s::zero(), separation: L::splat(UNUSED) }, points: [Point::unused(); 4] }
    }
}

impl<L: Lanes> Segment<L> {
    #[inline(always)]
    fn at(self, along: L) -> Vec3s<L> {
        self.centre + self.direction * along
    }
}

#[inline(always)]
fn on_y<L: Lanes>(y: L) -> Vec3s<L> {
    Vec3s::new(L::zero(), y, L::zero())
}
