//! Convex hulls: corners in blocks for a wide search, and faces that are whole polygons.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::store::Summary;
use super::{Convex, Feature};
use crate::lanes::{BLOCK_LANES, Block, Lanes, Mask, Mat3s, Portable, Simd, Vec3s, dispatch, offsets};
use crate::memory::layout::Reader;
use crate::physics::geometry::{Aabb, Line, Pose, RayHit};

/// The wide kernels serve hulls of up to this many corners.
pub const MAX_SMALL_CORNERS: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Face {
    /// Outward.
    pub normal: Vec3,
    /// Of its plane along the normal. No corner is beyond it.
    pub offset: f32,
    /// Its part of the hull's outlines.
    pub(super) first: u16,
    pub(super) count: u16,
}

#[derive(Clone, Copy)]
pub struct Hull<'a> {
    corners: &'a [[Block; 3]],
    /// The faces' normals and offsets again, for lanes. The last block is filled up with the first face.
    planes: &'a [[Block; 4]],
    pub faces: &'a [Face],
    /// The corners of each face in turn, anticlockwise.
    outlines: &'a [u16],
    /// Its edges, which are seldom wanted.
    rest: &'a [u8],
    pub summary: &'a Summary,
    simd: Simd,
}

impl<'a> Hull<'a> {
    #[inline]
    pub(super) fn open(bytes: &mut Reader<'a>, summary: &'a Summary, simd: Simd) -> Self {
        let [corners, faces, outlines, _] = summary.counts.map(|count| count as usize);
        let (corners, planes) = (bytes.slice(corners.div_ceil(BLOCK_LANES)), bytes.slice(faces.div_ceil(BLOCK_LANES)));
        Self {
            corners,
            planes,
            faces: bytes.slice(faces),
            outlines: bytes.slice(outlines),
            rest: bytes.0,
            summary,
            simd,
        }
    }

    /// Of a small hull. Each is the numbers of the two faces that meet at it.
    #[inline(always)]
    pub fn edges(&self) -> &'a [[u8; 2]] {
        &self.rest.as_chunks().0[..self.summary.counts[3] as usize]
    }

    /// The first corner that is furthest along each lane's direction.
    #[inline(always)]
    pub fn supports<L: Lanes>(&self, direction: Vec3s<L>) -> Vec3s<L> {
        let (mut best, mut most) = (Vec3s::zero(), L::splat(f32::MIN));
        for corner in self.corners() {
            let along = Vec3s::splat(corner).dot(direction);
            (best, most) = (Vec3s::select(along.gt(most), Vec3s::splat(corner), best), along.max(most));
        }
        best
    }

    /// The number of the [face](Self::face_toward) for each lane.
    #[inline(always)]
    pub fn faces_toward<L: Lanes>(&self, direction: Vec3s<L>, corner: Vec3s<L>) -> L {
        let Vec3s { x, y, z } = corner.abs();
        let near = x.max(y).max(z) * 1e-6 + 1e-4 * self.summary.bounds.half().max_element();
        let (mut best, mut most) = (L::zero(), L::splat(f32::MIN));
        for (number, face) in (0_u16..).zip(self.faces) {
            let merit = facing((Vec3s::splat(face.normal), L::splat(face.offset)), direction, corner, near);
            (best, most) = (L::select(merit.gt(most), L::splat(number.into()), best), merit.max(most));
        }
        best
    }

    /// The first face at `corner` that is turned most toward `direction`.
    #[inline(always)]
    pub fn face_toward<L: Lanes>(&self, direction: Vec3, corner: Vec3) -> &'a Face {
        let near = 1e-4 * self.summary.bounds.half().max_element() + 1e-6 * corner.abs().max_element();
        &self.faces[first_best::<L, _>(self.planes, Facing { direction, corner, near })]
    }

    /// As [`Line::enter_planes`], in lanes.
    #[inline(always)]
    fn enter<L: Lanes>(&self, line: &Line) -> RayHit {
        let (mut earliest, mut latest) = (L::zero(), L::splat(f32::MIN));
        for block in self.planes {
            for lane in offsets::<L>() {
                let (height, closing) = Crossing(line).height_and_closing::<L>(block, lane);
                let time = (height - line.rounding) / closing;
                earliest = L::select(closing.gt(L::splat(1e-7)), earliest.max(time), earliest);
                let is_outside = closing.le(L::splat(1e-7)) & height.gt(L::splat(line.rounding));
                latest = L::select(closing.lt(L::splat(-1e-7)), latest.max(-time), latest);
                latest = L::select(is_outside, L::splat(f32::MAX), latest);
            }
        }
        let (earliest, latest) = (earliest.greatest(), -latest.greatest());
        if earliest > latest {
            return None;
        }
        let face = &self.faces[first_best::<L, _>(self.planes, Crossing(line))];
        let (distance, normal) = line.enter_planes([(face.normal, face.offset)].into_iter())?;
        Some((Lanes::min(distance, latest).abs(), normal))
    }

    /// The last block is filled up with the first corner.
    #[inline(always)]
    pub fn corner_blocks(&self) -> &'a [[Block; 3]] {
        self.corners
    }

    #[inline(always)]
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        (0..self.corner_count()).map(
            #[inline(always)]
            |index| self.corner(index),
        )
    }

    /// Whether it has so few corners that to visit them all is cheap.
    #[inline(always)]
    pub fn is_small(&self) -> bool {
        self.corner_count() <= MAX_SMALL_CORNERS
    }

    /// Closer than [`bounds`](Convex::bounds), and slower.
    #[inline]
    pub fn tight_bounds(&self, pose: Pose<f32>) -> Aabb {
        if self.is_small() { dispatch!(self.simd, bounds_of(self.corners, pose)) } else { self.bounds(pose) }
    }

    #[inline(always)]
    pub fn corner_count(&self) -> usize {
        self.summary.counts[0] as usize
    }

    #[inline(always)]
    pub fn outline(&self, face: &Face) -> impl ExactSizeIterator<Item = Vec3> {
        self.outlines[face.first.into()..][..face.count.into()].iter().map(|&corner| self.corner(corner.into()))
    }

    #[inline(always)]
    pub fn corner(&self, index: usize) -> Vec3 {
        Vec3s::<f32>::get(&self.corners[index / BLOCK_LANES], index % BLOCK_LANES).into()
    }
}

impl Convex for Hull<'_> {
    /// The first corner that is furthest along `direction`.
    #[inline]
    fn support(&self, direction: Vec3) -> Vec3 {
        self.corner(dispatch!(self.simd, furthest(self.corners, direction)))
    }

    #[inline(always)]
    fn extent<L: Lanes>(&self, direction: Vec3s<L>) -> L {
        let mut most = L::splat(f32::MIN);
        for corner in self.corners() {
            most = most.max(direction.dot(Vec3s::splat(corner)));
        }
        most
    }

    #[inline]
    fn feature(&self, direction: Vec3) -> Feature<'_> {
        let corner = self.support(direction);
        Feature::OfHull(self, dispatch!(self.simd, Self::face_toward(self, direction, corner)), corner)
    }

    fn planes(&self, visit: &mut dyn FnMut(Vec3, f32)) {
        self.faces.iter().for_each(|face| visit(face.normal, face.offset));
    }

    fn cast_ray(&self, line: &Line) -> RayHit {
        dispatch!(self.simd, Self::enter(self, line))
    }

    #[inline]
    fn bounds(&self, pose: Pose<f32>) -> Aabb {
        pose.bounds_out(self.summary.bounds)
    }

    #[inline]
    fn middle(&self) -> Vec3 {
        self.summary.mass.centre
    }

    #[inline]
    fn thickness(&self) -> f32 {
        self.summary.thickness
    }
}

/// A measure of the corners or the faces in a block.
trait Merit<T>: Copy {
    fn of<L: Lanes>(self, block: &T, lane: usize) -> L;
}

impl Merit<[Block; 3]> for Vec3 {
    #[inline(always)]
    fn of<L: Lanes>(self, corners: &[Block; 3], lane: usize) -> L {
        Vec3s::get(corners, lane).dot(Vec3s::splat(self))
    }
}

#[derive(Clone, Copy)]
struct Facing {
    direction: Vec3,
    corner: Vec3,
    near: f32,
}

impl Merit<[Block; 4]> for Facing {
    #[inline(always)]
    fn of<L: Lanes>(self, [x, y, z, offset]: &[Block; 4], lane: usize) -> L {
        let normal = Vec3s::<L>::new(x.get(lane), y.get(lane), z.get(lane));
        facing((normal, offset.get(lane)), Vec3s::splat(self.direction), Vec3s::splat(self.corner), L::splat(self.near))
    }
}

/// How far a plane is turned toward `direction`. It counts for little unless it passes `near` the `corner`.
#[inline(always)]
fn facing<L: Lanes>((normal, offset): (Vec3s<L>, L), direction: Vec3s<L>, corner: Vec3s<L>, near: L) -> L {
    normal.dot(direction) - L::select((offset - normal.dot(corner)).gt(near), L::splat(2.0), L::zero())
}

/// How late a line goes in through a face's plane.
#[derive(Clone, Copy)]
struct Crossing<'a>(&'a Line);

impl Crossing<'_> {
    #[inline(always)]
    fn height_and_closing<L: Lanes>(self, [x, y, z, offset]: &[Block; 4], lane: usize) -> (L, L) {
        let normal = Vec3s::<L>::new(x.get(lane), y.get(lane), z.get(lane));
        (normal.dot(Vec3s::splat(self.0.origin)) - offset.get::<L>(lane), -normal.dot(Vec3s::splat(self.0.direction)))
    }
}

impl Merit<[Block; 4]> for Crossing<'_> {
    #[inline(always)]
    fn of<L: Lanes>(self, planes: &[Block; 4], lane: usize) -> L {
        let (height, closing) = self.height_and_closing::<L>(planes, lane);
        L::select(closing.gt(L::splat(1e-7)), height / closing, L::splat(f32::MIN))
    }
}

/// The index of the first with the greatest merit. It has no branch on the data, which no CPU could predict.
#[cfg_attr(not(unoptimised), inline(always))]
fn first_best<L: Lanes, T>(blocks: &[T], merit: impl Merit<T>) -> usize {
    let mut most = L::splat(f32::MIN);
    for block in blocks {
        for lane in offsets::<L>() {
            most = most.max(merit.of(block, lane));
        }
    }
    let (most, mut first) = (L::splat(most.greatest()), 0);
    for (index, block) in blocks.iter().enumerate().rev() {
        let mut bits = 0;
        for lane in offsets::<L>() {
            bits |= merit.of::<L>(block, lane).ge(most).bits() << lane;
        }
        first =
            core::hint::select_unpredictable(bits != 0, index * BLOCK_LANES + bits.trailing_zeros() as usize, first);
    }
    first
}

#[inline(always)]
fn furthest<L: Lanes>(corners: &[[Block; 3]], direction: Vec3) -> usize {
    first_best::<L, _>(corners, direction)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn bounds_of<L: Lanes>(corners: &[[Block; 3]], pose: Pose<f32>) -> Aabb {
    let axes = Mat3s::<L>::splat(Mat3s::from_rotation(pose.rotation));
    let [mut ahead, mut behind] = [[L::splat(f32::MIN); 3]; 2];
    for block in corners {
        for lane in offsets::<L>() {
            let Vec3s { x, y, z } = axes * Vec3s::get(block, lane);
            ahead = [ahead[0].max(x), ahead[1].max(y), ahead[2].max(z)];
            behind = [behind[0].max(-x), behind[1].max(-y), behind[2].max(-z)];
        }
    }
    let [ahead, behind] = [greatest(ahead), greatest(behind)];
    Aabb { min: pose.origin() - behind, max: pose.origin() + ahead }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn greatest<L: Lanes>([x, y, z]: [L; 3]) -> Vec3 {
    let (mut all, mut most) = (Portable::splat(f32::MIN), [0.0; 4]);
    L::scatter(
        [x, y, z, z],
        #[inline(always)]
        |_, row| all = all.max(Portable::load(&row)),
    );
    all.store(&mut most);
    // Adding zero makes −0 and +0 one.
    Vec3::from_slice(&most) + 0.0
}
