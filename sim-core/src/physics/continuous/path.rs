//! A body's motion over one tick, and where along it the body first meets an obstacle.

use glam::{Quat, Vec3};

use crate::lanes::{Lanes, Mask, Quats, Vec3s};
use crate::physics::collide::{Axis, RoundedBox, Triangles};
use crate::physics::constants::{SPECULATIVE_METRES, SWEEP_OVERLAP_METRES};
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::shapes::{Convex, Core, Hull, PackedShape, Piece};

/// A sweep that has not settled by then stops where it has got to, which is safe.
const MAX_ADVANCES: usize = 48;

pub trait Obstacle<L: Lanes> {
    /// The axis from a body at `pose`, in the frame that the pose is given in, for the `open` lanes.
    fn axis_from(&self, body: &PackedShape, pose: Pose<L>, open: L::Mask) -> Axis<L>;

    /// How far apart they are along a given normal.
    fn separation_along(&self, body: &PackedShape, pose: Pose<f32>, normal: Vec3s<L>) -> L;
}

impl<L: Lanes> Obstacle<L> for Triangles<L> {
    #[inline(always)]
    fn axis_from(&self, body: &PackedShape, pose: Pose<L>, _: L::Mask) -> Axis<L> {
        let axis = self
            .relative_to(pose)
            .nearest(body.kind().core().unwrap_or(Core::Box), RoundedBox::splat(body.core_row()))
            .axis;
        Axis { normal: pose.rotation.rotate(axis.normal), ..axis }
    }

    #[inline(always)]
    fn separation_along(&self, body: &PackedShape, pose: Pose<f32>, normal: Vec3s<L>) -> L {
        let (pose, half) = (Pose::<L>::splat(pose), Vec3s::splat(body.half));
        let [a, b, c] = self.seen_from(pose.position).corners;
        let extent = pose.rotation.conjugate().rotate(normal).abs().dot(half) + body.radius;
        normal.dot(a).min(normal.dot(b)).min(normal.dot(c)) - extent
    }
}

/// A small hull at its place in the body, and triangles.
impl<L: Lanes> Obstacle<L> for (&Hull<'_>, Pose<f32>, Triangles<L>) {
    #[inline(always)]
    fn axis_from(&self, _: &PackedShape, pose: Pose<L>, open: L::Mask) -> Axis<L> {
        let pose = pose.then(Pose::splat(self.1));
        let axis = self.2.relative_to(pose).nearest_to_hull(self.0, f32::MAX, &open).axis;
        Axis { normal: pose.rotation.rotate(axis.normal), ..axis }
    }

    #[inline(always)]
    fn separation_along(&self, _: &PackedShape, pose: Pose<f32>, normal: Vec3s<L>) -> L {
        let pose = Pose::<L>::splat(pose.then(self.1));
        let [a, b, c] = self.2.seen_from(pose.position).corners;
        normal.dot(a).min(normal.dot(b)).min(normal.dot(c)) - self.0.extent(pose.rotation.conjugate().rotate(normal))
    }
}

/// One of the body's pieces, at its place in the body, and a piece of the obstacle.
impl Obstacle<f32> for (&Piece<'_>, &Piece<'_>) {
    fn axis_from(&self, _: &PackedShape, pose: Pose<f32>, _: bool) -> Axis<f32> {
        self.0.at(pose.then(self.0.pose)).rough_axis(self.1, SPECULATIVE_METRES)
    }

    fn separation_along(&self, _: &PackedShape, pose: Pose<f32>, normal: Vec3s<f32>) -> f32 {
        let (origin, normal) = (pose.origin(), Vec3::from(normal));
        self.1.height_above(origin, normal) + self.0.at(pose.then(self.0.pose)).height_above(origin, -normal)
    }
}

/// A straight line for the centre. The turn is parted into a swing of the body's longest axis and a roll about it,
/// because a thin rod can roll very fast while hardly moving its surface.
#[derive(Clone, Copy)]
pub struct Path {
    pub start: Pose<f32>,
    pub end: Pose<f32>,
    /// These three are in the body's frame.
    long_axis: Vec3s<f32>,
    swing: Quats<f32>,
    roll: Quats<f32>,
    /// Zero for a body that is round about that axis, whose roll moves no part of its surface.
    roll_rate: f32,
    /// That and the rate of the swing.
    angle: f32,
    /// The most that the body may sink into an obstacle before that is a hit.
    pub sinking: f32,
}

/// The axis of a turn, as long as the fastest rate at which [`part_of`] takes it.
#[inline(always)]
fn rate_of(turn: Quats<f32>) -> Vec3s<f32> {
    turn.xyz * (4.0 / (1.0 + turn.w.abs()))
}

#[inline(always)]
fn part_of<L: Lanes>(turn: Quats<f32>, fraction: L) -> Quats<L> {
    Quats::splat(Quat::IDENTITY).nlerp(Quats::splat(turn.into()), fraction)
}

#[inline(always)]
pub fn most_sinking(thickness: f32) -> f32 {
    Lanes::min(SWEEP_OVERLAP_METRES, 0.25 * thickness)
}

impl Path {
    /// It meets nothing that one slab this wide parts it from at both ends.
    pub fn safe_clearance(&self, body: &PackedShape) -> f32 {
        self.bulge(body) - 0.5 * self.sinking
    }

    #[inline]
    pub fn new(start: Pose<f32>, end: Pose<f32>, body: &PackedShape, is_round_about_y: bool) -> Self {
        let long_axis = Vec3s::splat(Vec3::AXES[if is_round_about_y { 1 } else { body.half.max_position() }]);
        let turn = start.rotation.conjugate() * end.rotation;
        let roll = Quats { xyz: turn.xyz * long_axis, w: turn.w };
        let roll = if roll.dot(roll) > 1e-12 { roll.normalized() } else { Quats::splat(Quat::IDENTITY) };
        let swing = turn * roll.conjugate();
        let roll_rate = if is_round_about_y { 0.0 } else { rate_of(roll).length() };
        Self {
            start,
            end,
            long_axis,
            swing,
            angle: rate_of(swing).length() + roll_rate,
            roll,
            roll_rate,
            sinking: most_sinking(body.thickness),
        }
    }

    #[inline]
    pub fn relative_to(&self, frame: Pose<f32>) -> Self {
        Self { start: self.start.relative_to(frame), end: self.end.relative_to(frame), ..*self }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn at<L: Lanes>(&self, fraction: L) -> Pose<L> {
        let (start, end) = (Pose::<L>::splat(self.start), Pose::<L>::splat(self.end));
        Pose {
            position: start.position + (end.position - start.position) * fraction,
            rotation: start.rotation * part_of(self.swing, fraction) * part_of(self.roll, fraction),
        }
    }

    /// The spin part of the way along, given that at the end. It swings back with the long axis and gains no energy;
    /// left as it was, a rod's fast roll would turn into a violent tumble.
    pub fn spin_at(
        &self,
        fraction: f32,
        spin: Vec3s<f32>,
        (inverse_inertia, axes): (Vec3s<f32>, Quats<f32>),
    ) -> Vec3s<f32> {
        let Vec3s { x, y, z } = inverse_inertia;
        if x == y && y == z {
            return spin;
        }
        let swung =
            self.start.rotation * part_of(self.swing, fraction) * (self.start.rotation * self.swing).conjugate();
        let energy = |rotation: Quats<f32>, spin: Vec3s<f32>| {
            let local = (rotation * axes).conjugate().rotate(spin);
            local.dot(local * Vec3s::new(1.0 / x, 1.0 / y, 1.0 / z))
        };
        let (before, after) = (energy(self.end.rotation, spin), energy(self.at(fraction).rotation, swung.rotate(spin)));
        swung.rotate(spin) * if after > before { Lanes::sqrt(before / after) } else { 1.0 }
    }

    #[inline(always)]
    pub fn bounds(&self, body: &PackedShape) -> Aabb {
        body.box_bounds(self.start).union(body.box_bounds(self.end)).grown(self.bulge(body))
    }

    /// A point on an arc strays from its chord by at most an eighth of the angle squared.
    #[inline(always)]
    pub fn bulge(&self, body: &PackedShape) -> f32 {
        Vec3s::<f32>::splat(body.half).length() * Lanes::min(self.angle * self.angle / 8.0, 1.0)
    }

    pub fn reach(&self, body: &PackedShape) -> f32 {
        (self.end.position - self.start.position).length() + body.half.length() * self.angle
    }

    /// The same for one piece, from its poses at both ends.
    pub fn reach_of(&self, piece: &Piece<'_>, [start, end]: [Pose<f32>; 2]) -> f32 {
        let (own, angle) = (piece.geometry.bounds(Pose::IDENTITY), self.angle);
        let bulge = (piece.pose.point_out(own.centre()).length() * 0.125) * angle * angle;
        start.point_out(own.centre()).distance(end.point_out(own.centre())) + own.half().length() * angle + bulge
    }

    /// The fraction at which the body has sunk a little into the obstacle, or 1 if it does not before `limit`,
    /// and the last normal toward the obstacle.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn first_hit<L: Lanes>(
        &self,
        body: &PackedShape,
        obstacle: &impl Obstacle<L>,
        mut open: L::Mask,
        limit: f32,
    ) -> (L, Vec3s<L>) {
        let (half, swing_rate) = (Vec3s::<f32>::splat(body.half), self.start.rotation.rotate(rate_of(self.swing)));
        let shift = Vec3s::<L>::splat(Vec3::from(self.end.position - self.start.position));
        let swing = Vec3s::<L>::splat(Vec3::from(swing_rate * half.length()));
        let long_axis = Vec3s::<L>::splat(Vec3::from(self.start.rotation.rotate(self.long_axis)));
        let roll = self.roll_rate * half.cross(self.long_axis).length();
        // Half the greatest acceleration of any point.
        let bend = 0.5 * half.length() * self.angle * self.angle;

        let (one, thickness) = (L::splat(1.0), body.thickness);
        let (mut fraction, mut hit, mut target, mut tolerance) = (L::zero(), one, L::zero(), L::zero());
        let mut toward = Vec3s::zero();
        for advance in 0..MAX_ADVANCES {
            let pose = if advance == 0 { Pose::splat(self.start) } else { self.at(fraction) };
            let Axis { normal, separation } = obstacle.axis_from(body, pose, open);
            if advance == 0 {
                // It may sink a little deeper than it is, but not at all once its centre nears the surface.
                let depth = separation.min(L::zero());
                let most = L::splat(self.sinking);
                let allowance = (depth + 0.75 * thickness).min(most).max(L::zero());
                (target, tolerance) = (depth - allowance, allowance * 0.25);
            }
            // No point of the body moves along the normal faster than this.
            let rolling = (long_axis.cross(normal).length() + swing_rate.length()).min(one) * roll;
            let closing = normal.dot(shift) + swing.cross(normal).length() + rolling;
            // Nor does it stray far from its chord, which is the better bound for a body that rolls over a surface.
            let left = one - fraction;
            let along_chord = (separation - obstacle.separation_along(body, self.end, normal)) * left.recip_above(0.0);
            let closing = closing.min(along_chord + left * bend);
            let gap = separation - target;
            toward = Vec3s::select(open, normal, toward);
            open = open & gap.lt(closing * (L::splat(limit) - fraction));
            hit = L::select(open & gap.le(tolerance), fraction, hit);
            open = open & gap.gt(tolerance);
            if !open.any() {
                return (hit, toward);
            }
            fraction = L::select(open, fraction + gap * closing.recip_above(0.0), fraction);
        }
        (L::select(open, fraction, hit), toward)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;
    use crate::physics::shapes::{Shape, Triangle};

    fn turn(axis: Vec3, radians: f32) -> Quats<f32> {
        Quats { xyz: Vec3s::splat(axis * libm::sinf(radians / 2.0)), w: libm::cosf(radians / 2.0) }
    }

    fn floor() -> Triangle {
        Triangle::new([Vec3::new(-9.0, 0.0, -9.0), Vec3::new(0.0, 0.0, 9.0), Vec3::new(9.0, 0.0, -9.0)], 0, &[])
            .unwrap()
    }

    fn height(body: &PackedShape, pose: Pose<f32>) -> f32 {
        Piece::new(body.geometry().unwrap(), pose).height_above(Vec3::ZERO, Vec3::Y)
    }

    /// By lanes of triangles, and piece by piece.
    fn fractions(path: &Path, body: &PackedShape) -> [f32; 2] {
        let (floor, own) = (floor(), Piece::new(body.geometry().unwrap(), Pose::IDENTITY));
        let pieces = (&own, &Piece::triangle(floor, Pose::IDENTITY));
        [
            path.first_hit::<f32>(body, &Triangles::gather(|_| &floor), true, 1.0).0,
            path.first_hit::<f32>(body, &pieces, true, 1.0).0,
        ]
    }

    #[test]
    fn a_spinning_body_is_stopped_at_the_floor_and_never_dips_through_it_on_the_way() {
        let (mut random, mut stopped, mut in_the_air) = (Random::new(1), 0, 0);
        for case in 0..4000 {
            let half = Vec3::from_array([(); 3].map(|()| random.range(0.05, 0.8)));
            let body = match case % 2 {
                0 => PackedShape::of_primitive(Shape::Box { half_extents: half }).unwrap(),
                _ => PackedShape::of_primitive(Shape::capsule(0.25 * half.x, half.y)).unwrap(),
            };
            let before = turn(random.direction(), random.range(0.0, 3.0));
            let after = before * turn(random.direction(), random.range(0.0, 2.0));
            // Often clear at both ends, so that only the swing between them can touch.
            let [start, end] = [(before, 0.0), (after, -0.1)].map(|(rotation, least)| {
                let lift = random.range(least, 0.1) - height(&body, Pose::new(Vec3::ZERO, rotation));
                Pose::new(Vec3::new(random.range(-1.0, 1.0), lift, 0.0), rotation)
            });
            let (path, most) = (Path::new(start, end, &body, false), most_sinking(body.thickness));
            for fraction in fractions(&path, &body) {
                for step in 0..=64 {
                    let height = height(&body, path.at(fraction * step as f32 / 64.0));
                    assert!(height > -most - 1e-4, "case {case}: {height} at step {step}");
                }
                stopped += u32::from(fraction < 1.0);
                in_the_air += u32::from(fraction < 1.0 && height(&body, path.at(fraction)) > 0.0);
            }
        }
        // Only a sweep that runs out of advances stops short.
        assert!(stopped > 2000 && in_the_air < stopped / 200, "{in_the_air} of {stopped}");
    }
}
