//! Convex hulls: corners in blocks for a wide search, and faces that are whole polygons.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::quickhull::{Cloud, Facet, MAX_CORNERS};
use super::store::Summary;
use super::{Convex, Feature, MassProperties, ShapeId, ShapeKind, Shapes};
use crate::Error;
use crate::lanes::{BLOCK_LANES, Block, Lanes, Mask, Mat3s, Simd, Vec3s, dispatch, offsets};
use crate::memory::layout::{Carver, Reader, bytes_of};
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
    first: u16,
    count: u16,
}

#[derive(Clone, Copy)]
pub struct Hull<'a> {
    corners: &'a [[Block; 3]],
    /// The faces' normals and offsets again, for lanes. The last block is filled up with the first face.
    planes: &'a [[Block; 4]],
    pub faces: &'a [Face],
    /// The corners of each face in turn, anticlockwise.
    outlines: &'a [u16],
    pub summary: &'a Summary,
    simd: Simd,
}

impl<'a> Hull<'a> {
    #[inline]
    pub(super) fn open(bytes: &mut Reader<'a>, summary: &'a Summary, simd: Simd) -> Self {
        let [corners, faces, outlines, _] = summary.counts.map(|count| count as usize);
        let (corners, planes) = (bytes.slice(corners.div_ceil(BLOCK_LANES)), bytes.slice(faces.div_ceil(BLOCK_LANES)));
        Self { corners, planes, faces: bytes.slice(faces), outlines: bytes.slice(outlines), summary, simd }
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
    fn corner(&self, index: usize) -> Vec3 {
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
        let is_away = (offset.get::<L>(lane) - normal.dot(Vec3s::splat(self.corner))).gt(L::splat(self.near));
        normal.dot(Vec3s::splat(self.direction)) - L::select(is_away, L::splat(2.0), L::zero())
    }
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
#[inline(always)]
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

#[inline(always)]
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

#[inline(always)]
fn greatest<L: Lanes>([x, y, z]: [L; 3]) -> Vec3 {
    let mut most = [f32::MIN; 4];
    L::scatter(
        [x, y, z, z],
        #[inline(always)]
        |_, row| (0..4).for_each(|axis| most[axis] = Lanes::max(row[axis], most[axis])),
    );
    // Adding zero makes −0 and +0 one.
    Vec3::from_slice(&most) + 0.0
}

const fn bytes(corners: usize, faces: usize, outlines: usize) -> u64 {
    bytes_of::<[Block; 3]>(corners.div_ceil(BLOCK_LANES) as u64)
        + bytes_of::<[Block; 4]>(faces.div_ceil(BLOCK_LANES) as u64)
        + bytes_of::<Face>(faces as u64)
        + bytes_of::<u16>(outlines as u64)
}

const fn most_corners(points: usize) -> usize {
    if points < MAX_CORNERS { points } else { MAX_CORNERS }
}

/// The hull at its largest, and then the [`FaceBuilder`].
pub(super) const fn most_bytes(points: usize) -> u64 {
    let corners = most_corners(points);
    let (finished, count) = (bytes(corners, 2 * corners, 6 * corners), corners as u64);
    2 * finished + bytes_of::<Facet>(2 * count) + bytes_of::<[u32; 2]>(count) + 2 * bytes_of::<u32>(6 * count)
}

/// A hull's faces as they are made from its triangles.
struct FaceBuilder<'a> {
    points: &'a [Vec3],
    /// The indices of the points that are corners, in order.
    corners: &'a [u32],
    faces: &'a mut [Face],
    outlines: &'a mut [u16],
    face_count: usize,
    outline_count: usize,
}

pub fn add(shapes: &mut Shapes<'_>, points: &[Vec3]) -> Result<ShapeId, Error> {
    let (cloud, most) = (Cloud::new(points)?, most_corners(points.len()));
    let slot = shapes.reserve(most_bytes(points.len()))?;
    let mut room = shapes.bytes_mut(slot);
    let mut finished = Carver(room.slice(bytes(most, 2 * most, 6 * most) as usize));
    let facets = cloud.wrap(&mut room.slice(2 * most)[..2 * most - 4], room.slice(most));
    let corners = distinct_corners(facets, room.slice(6 * most));
    let (faces, outlines) = (room.slice(2 * most), room.slice(6 * most));
    let mut builder = FaceBuilder { points, corners, faces, outlines, face_count: 0, outline_count: 0 };

    let triangles = facets.iter().map(|facet| facet.corners.map(|index| points[index as usize]));
    let mass = MassProperties::of_triangles(points[corners[0] as usize], triangles);
    builder.merge(facets, room.slice(6 * most), cloud.tolerance_metres());
    let (faces, outlines) = (&builder.faces[..builder.face_count], &builder.outlines[..builder.outline_count]);

    for (block, blocks) in finished.slice(corners.len().div_ceil(BLOCK_LANES)).iter_mut().enumerate() {
        for lane in 0..BLOCK_LANES {
            let corner = corners.get(block * BLOCK_LANES + lane).unwrap_or(&corners[0]);
            Vec3s::<f32>::splat(points[*corner as usize]).set(blocks, lane);
        }
    }
    for (block, blocks) in finished.slice::<[Block; 4]>(faces.len().div_ceil(BLOCK_LANES)).iter_mut().enumerate() {
        for lane in 0..BLOCK_LANES {
            let face = faces.get(block * BLOCK_LANES + lane).unwrap_or(&faces[0]);
            blocks
                .iter_mut()
                .zip(Vec3s::splat(face.normal).to_row(face.offset))
                .for_each(|(block, value)| block.0[lane] = value);
        }
    }
    finished.slice(faces.len()).copy_from_slice(faces);
    finished.slice(outlines.len()).copy_from_slice(outlines);
    let summary = Summary {
        kind: ShapeKind::Hull as u32,
        counts: [corners.len(), faces.len(), outlines.len(), 0].map(|count| count as u32),
        bounds: Aabb::of_points(corners.iter().map(|&corner| points[corner as usize])),
        thickness: faces.iter().map(|face| face.offset - face.normal.dot(mass.centre)).fold(f32::MAX, Lanes::min),
        mass,
    };
    let size = bytes(corners.len(), faces.len(), outlines.len());
    Ok(shapes.seal(slot, summary, size))
}

/// The points that some facets have, in order.
fn distinct_corners<'a>(facets: &[Facet], room: &'a mut [u32]) -> &'a [u32] {
    let all = &mut room[..3 * facets.len()];
    all.as_chunks_mut().0.iter_mut().zip(facets).for_each(|(place, facet)| *place = facet.corners);
    all.sort_unstable();
    let mut count = 1;
    for index in 1..all.len() {
        if all[index] != all[count - 1] {
            all[count] = all[index];
            count += 1;
        }
    }
    &all[..count]
}

impl FaceBuilder<'_> {
    /// The largest triangle that is left gives a plane, and all that lie in that plane make one face.
    fn merge(&mut self, mut facets: &mut [Facet], room: &mut [u32], tolerance: f32) {
        let area = |facet: &Facet| facet.normal().length_squared();
        while let Some(largest) = facets.iter().max_by(|a, b| area(a).total_cmp(&area(b))).copied() {
            let normal = largest.normal().normalize();
            let height = |index: &u32| normal.dot(self.points[*index as usize].as_dvec3());
            let highest = self.corners.iter().map(height).max_by(f64::total_cmp).expect("a hull has corners");
            let mut level = 0;
            for index in 0..facets.len() {
                let corners = facets[index].corners;
                if corners == largest.corners || corners.iter().all(|it| height(it) > highest - f64::from(tolerance)) {
                    facets.swap(level, index);
                    level += 1;
                }
            }
            let merged = facets.split_off_mut(..level).expect("they were counted");
            let first = self.outline_count;
            self.outline(distinct_corners(merged, room), normal.as_vec3());
            let (first, count) = (first as u16, (self.outline_count - first) as u16);
            self.faces[self.face_count] = Face { normal: normal.as_vec3(), offset: highest as f32, first, count };
            self.face_count += 1;
        }
    }

    /// Adds the convex outline of some points in a plane, by wrapping them (Jarvis).
    fn outline(&mut self, level: &[u32], normal: Vec3) {
        let place = |index: &u32| self.points[*index as usize].as_dvec3();
        let away = |index: &&u32| place(index).distance_squared(place(&level[0]));
        let start = level.iter().max_by(|a, b| away(a).total_cmp(&away(b))).expect("a face has corners");
        let mut here = start;
        for _ in level {
            self.outlines[self.outline_count] = self.corners.binary_search(here).expect("it is a corner") as u16;
            self.outline_count += 1;
            let further_round = |best, other| {
                let (to_best, to_other) = (place(best) - place(here), place(other) - place(here));
                let turn = to_best.cross(to_other).dot(normal.as_dvec3());
                let is_further = turn == 0.0 && to_other.length_squared() > to_best.length_squared();
                if turn < 0.0 || is_further { other } else { best }
            };
            here = level.iter().filter(|&other| other != here).reduce(further_round).expect("a face has three corners");
            if here == start {
                return;
            }
        }
    }
}
