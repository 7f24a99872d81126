//! Up to four contact points that share a normal.
//!
//! Vectors are in the world's frame. Between visits of the narrow phase they stay as they are, and the solver keeps
//! the separations up to date.

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Lanes, Mask, Vec3s};
use crate::physics::collide::{Axis, Patch, Point, UNUSED};
use crate::physics::geometry::Pose;

/// One manifold, as rows for a gather: two cache lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Manifold(pub [[f32; 4]; 8]);

/// One manifold in each lane. The points in use come first; the rest have the separation [`UNUSED`].
#[derive(Clone, Copy)]
pub struct Manifolds<L> {
    /// From A to B.
    pub normal: Vec3s<L>,
    pub friction: L,
    /// The origin of A's body less that of B's, which turns an anchor on A into one on B.
    pub offset: Vec3s<L>,
    pub restitution: L,
    /// Impulses are those on B in the last sub-step.
    pub friction_impulse: Vec3s<L>,
    pub twist_impulse: L,
    pub separation: [L; 4],
    pub impulse: [L; 4],
    /// From the origin of A's body.
    pub anchor: [Vec3s<L>; 4],
}

impl Manifold {
    /// It has no points and faces no way, so nothing is inherited from it.
    pub const EMPTY: Self = {
        let mut rows = [[0.0; 4]; 8];
        rows[Self::SEPARATION_ROW] = [UNUSED; 4];
        Self(rows)
    };

    /// The rows that the solver writes back.
    pub const FRICTION_ROW: usize = 2;
    pub const SEPARATION_ROW: usize = 3;
    pub const IMPULSE_ROW: usize = 4;

    #[inline(always)]
    pub fn points(&self) -> u8 {
        self.0[Self::SEPARATION_ROW].iter().map(|&separation| u8::from(separation < UNUSED * 0.5)).sum()
    }

    #[inline(always)]
    pub fn least_separation(&self) -> f32 {
        self.0[Self::SEPARATION_ROW].into_iter().fold(UNUSED, Lanes::min)
    }

    pub fn offset(&self) -> glam::Vec3 {
        glam::Vec3::from_slice(&self.0[1])
    }

    #[inline(always)]
    pub fn is_bouncy(&self) -> bool {
        self.restitution() > 0.0
    }

    #[inline(always)]
    pub fn restitution(&self) -> f32 {
        self.0[1][3]
    }

    #[inline(always)]
    pub fn normal_and_friction(&self) -> (Vec3s<f32>, f32) {
        Vec3s::from_row(self.0[0])
    }

    #[inline(always)]
    pub fn unpack(&self) -> Manifolds<f32> {
        Manifolds::gather(|_| self)
    }
}

impl Manifolds<f32> {
    /// The reverse of [`new`](Self::new), for an A that is at `a` from its body's origin.
    pub fn patch(&self, a: Pose<f32>, radius: f32) -> Patch<f32> {
        let normal = a.rotation.conjugate().rotate(self.normal);
        let points = core::array::from_fn(|index| {
            let (midway, separation) = (Vec3s::splat(a.point_in(self.anchor[index].into())), self.separation[index]);
            Point { at: midway - normal * (radius + separation * 0.5), separation }
        });
        Patch { axis: Axis { normal, separation: self.separation.into_iter().fold(UNUSED, Lanes::min) }, points }
    }
}

impl<L: Lanes> Manifolds<L> {
    /// From a patch in the frame of A, whose core is grown by `radius`. `surfaces` are the two colliders' rows.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(patch: &Patch<L>, a: Pose<L>, radius: L, b_position: Vec3s<L>, surfaces: [[L; 4]; 2]) -> Self {
        let [[.., a_friction, a_restitution], [.., b_friction, b_restitution]] = surfaces;
        let mut manifolds = Self {
            normal: a.rotation.rotate(patch.axis.normal).flushed(),
            friction: (a_friction * b_friction).sqrt(),
            offset: a.position - b_position,
            restitution: a_restitution.max(b_restitution),
            friction_impulse: Vec3s::zero(),
            twist_impulse: L::zero(),
            separation: [L::zero(); 4],
            impulse: [L::zero(); 4],
            anchor: [Vec3s::zero(); 4],
        };
        for (index, point) in patch.points.iter().enumerate() {
            manifolds.separation[index] = point.separation;
            if point.is_used().any() {
                let midway = point.at + patch.axis.normal * (radius + point.separation * 0.5);
                manifolds.anchor[index] =
                    Vec3s::select(point.is_used(), a.rotation.rotate(midway).flushed(), Vec3s::zero());
            }
        }
        manifolds
    }

    /// Moves new anchors from the origin of collider A to those of the two `bodies`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn rebase(&mut self, a: Vec3s<L>, bodies: [Vec3s<L>; 2]) {
        self.offset = bodies[0] - bodies[1];
        for anchor in &mut self.anchor {
            *anchor += a - bodies[0];
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn gather<'a>(of: impl Fn(usize) -> &'a Manifold) -> Self {
        let (normal, friction) = Vec3s::from_row(L::gather(|lane| of(lane).0[0]));
        let (offset, restitution) = Vec3s::from_row(L::gather(|lane| of(lane).0[1]));
        let (friction_impulse, twist_impulse) = Vec3s::from_row(L::gather(|lane| of(lane).0[2]));
        let (separation, impulse) = (L::gather(|lane| of(lane).0[3]), L::gather(|lane| of(lane).0[4]));
        let (x, y) = (L::gather(|lane| of(lane).0[5]), L::gather(|lane| of(lane).0[6]));
        let z = L::gather(|lane| of(lane).0[7]);
        let mut anchor = [Vec3s::zero(); 4];
        for point in 0..4 {
            anchor[point] = Vec3s::new(x[point], y[point], z[point]);
        }
        Self { normal, friction, offset, restitution, friction_impulse, twist_impulse, separation, impulse, anchor }
    }

    /// Writes one manifold for each lane.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn scatter(&self, out: &mut [Manifold]) {
        let (out, [a, b, c, d]) = (&mut out[..L::WIDTH], self.anchor);
        let rows = [
            self.normal.to_row(self.friction),
            self.offset.to_row(self.restitution),
            self.friction_impulse.to_row(self.twist_impulse),
            self.separation,
            self.impulse,
            [a.x, b.x, c.x, d.x],
            [a.y, b.y, c.y, d.y],
            [a.z, b.z, c.z, d.z],
        ];
        for (index, row) in rows.into_iter().enumerate() {
            L::scatter(row, |lane, values| out[lane].0[index] = values);
        }
    }

    /// Adds the impulses of the manifold that this one replaces, if it faced the same way, for a warm start.
    ///
    /// Each old point hands its load to the nearest new one, so no load is lost when points come and go. Nearness is
    /// judged on B where `b_is_smaller`, since points slide over the larger body.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn inherit(&mut self, old: &Self, b_is_smaller: L::Mask) {
        let similar = self.normal.dot(old.normal).gt(L::splat(0.9));
        let drift = Vec3s::select(b_is_smaller, old.offset - self.offset, Vec3s::zero());
        self.friction_impulse += Vec3s::select(similar, old.friction_impulse, Vec3s::zero());
        self.twist_impulse += L::select(similar, old.twist_impulse, L::zero());
        for from in 0..4 {
            if !(similar & old.impulse[from].gt(L::zero())).any() {
                continue;
            }
            let mut distance = [L::zero(); 4];
            for (to, distance) in distance.iter_mut().enumerate() {
                let squared = (old.anchor[from] + drift - self.anchor[to]).length_squared();
                *distance = L::select(self.separation[to].lt(L::splat(UNUSED)), squared, L::splat(f32::MAX));
            }
            let nearest = distance[0].min(distance[1]).min(distance[2].min(distance[3]));
            let mut unplaced = similar;
            for (impulse, distance) in self.impulse.iter_mut().zip(distance) {
                let here = unplaced & distance.le(nearest);
                *impulse += L::select(here, old.impulse[from], L::zero());
                unplaced = unplaced & !here;
            }
        }
    }
}
