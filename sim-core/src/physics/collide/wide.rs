//! A vector of pairs of convex shapes, all of one wide [`Routine`].

use glam::Vec3;

use super::outlines::{self, Outlines, PickedFaces};
use super::polytopes::{Nearest, Polytope, Polytopes, Roughness};
use super::{Axis, Patch, Point, RoundedBox, Routine, boxes, convex_axis, convex_patch};
use crate::lanes::{BLOCK_LANES, Block, Lanes, Mask, Mat3s, Vec3s, set_lanes};
use crate::physics::constants::{AXIS_BIAS_METRES, SPECULATIVE_METRES};
use crate::physics::geometry::Pose;
use crate::physics::shapes::{MAX_SMALL_CORNERS, PackedShape, Shapes};

/// An overlap of more than this share of the thinner half thickness may have a better way out than the one that was found.
pub(super) const SHALLOW_SHARE: f32 = 0.25;
/// The axis between shapes that are far apart gives at least this share of their distance.
const ROUGH_SHARE: f32 = 0.75;

/// Or for contacts, this share of their size.
const AMPLE_SHARE: f32 = 0.05;

pub struct WidePairs<'a, L> {
    store: &'a Shapes<'a>,
    routine: Routine,
    /// Of A, and of B. The caller sets the first vector's worth, and then calls [`load`](Self::load).
    pub shapes: [[&'a PackedShape; BLOCK_LANES]; 2],
    /// For a hull, its bounds.
    pub cores: [RoundedBox<L>; 2],
    /// Of those.
    pub middles: [Vec3s<L>; 2],
    /// It is large, so it is made when it is first needed.
    hulls: Option<Hulls<L>>,
}

struct Hulls<L> {
    /// Those of A, and then those of B.
    corners: [Vec3s<L>; 2 * MAX_SMALL_CORNERS],
    counts: [usize; 2],
    faces: PickedFaces,
}

impl<'a, L: Lanes> WidePairs<'a, L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(store: &'a Shapes<'a>) -> Self {
        let (shapes, cores) = ([[&PackedShape::EMPTY; BLOCK_LANES]; 2], [RoundedBox::splat([0.0; 4]); 2]);
        Self { store, routine: Routine::BoxBox, shapes, cores, middles: [Vec3s::zero(); 2], hulls: None }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn load(&mut self, routine: Routine) {
        (self.routine, self.middles) = (routine, [Vec3s::zero(); 2]);
        for (core, shapes) in self.cores.iter_mut().zip(&self.shapes) {
            *core = RoundedBox::from_row(L::gather(|lane| shapes[lane].core_row()));
        }
        if routine.has_hull() {
            self.load_hulls();
        }
    }

    #[inline(never)]
    fn load_hulls(&mut self) {
        L::enter(
            #[inline(always)]
            || {
                if self.hulls.is_none() {
                    self.hulls =
                        Some(Hulls { corners: [Vec3s::zero(); _], counts: [0; 2], faces: PickedFaces::default() });
                }
                let hulls = self.hulls.as_mut().expect("it was made");
                for side in usize::from(self.routine == Routine::CoreHull)..2 {
                    self.middles[side] = hulls.load(side, self.store, &self.shapes[side]);
                }
            },
        );
    }

    #[inline(always)]
    fn polytope(&self, side: usize) -> Polytope<'_, L> {
        match &self.hulls {
            Some(hulls) if self.routine == Routine::HullHull || self.routine == Routine::CoreHull && side == 1 => {
                Polytope::Corners(&hulls.corners[side * MAX_SMALL_CORNERS..][..hulls.counts[side]])
            }
            _ => Polytope::Box(self.cores[side].half),
        }
    }

    #[inline(always)]
    fn radii(&self) -> L {
        self.cores[0].radius + self.cores[1].radius
    }

    /// With B at `pose` in A's frame, like the rest of these.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn separation_along(&self, pose: &Pose<L>, normal: Vec3s<L>) -> L {
        let extents =
            self.polytope(0).extent(normal) + self.polytope(1).extent(-pose.rotation.conjugate().rotate(normal));
        normal.dot(pose.position) - extents - self.radii()
    }

    /// For the `open` lanes. `hint` is near the axis, or zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn axis(&self, pose: &Pose<L>, hint: Vec3s<L>, open: L::Mask) -> Axis<L> {
        if self.routine.has_hull() {
            self.nearest(pose, hint, f32::MAX, open).axis
        } else {
            convex_axis(self.routine, self.cores[0], self.cores[1], *pose)
        }
    }

    /// The axis is between the surfaces. Any will do that parts them by the `ample` share of the smaller one's size.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn nearest(&self, pose: &Pose<L>, hint: Vec3s<L>, ample: f32, open: L::Mask) -> Nearest<L> {
        let Polytope::Corners(b) = self.polytope(1) else { unreachable!("B is a hull") };
        let (axes, [of_a, of_b]) = (Mat3s::from_rotation(pose.rotation), self.cores);
        let apart = pose.position + axes * self.middles[1] - self.middles[0];
        let mut start = Vec3s::select(hint.length_squared().gt(L::splat(0.5)), hint, apart);
        if self.routine == Routine::CoreHull {
            // A floor's own normal is exact, and ends the search at once.
            let is_larger = of_a.half.length_squared().gt(of_b.half.length_squared());
            start = Vec3s::select(is_larger, boxes::nearest_to_sphere(of_a.half, apart, L::zero()).0.normal, start);
        }
        let size = of_a.reach().min(of_b.reach());
        let polytopes = Polytopes { a: self.polytope(0), b, axes, position: pose.position, size };
        let beyond = self.radii() + SPECULATIVE_METRES;
        let rough = Roughness { ample: beyond + size * ample, beyond, share: ROUGH_SHARE };
        let mut nearest = polytopes.nearest(&start.direction_or(1e-9, Vec3s::splat(Vec3::Y)).0, &rough, &open);
        nearest.axis.separation -= self.radii();
        nearest
    }

    /// Where `is_new`, the hulls may have been put into each other, and the least overlap of all is found.
    #[inline(never)]
    pub fn patch(&mut self, pose: &Pose<L>, hint: &Vec3s<L>, is_new: &L::Mask) -> Patch<L> {
        if self.routine.has_hull() {
            L::enter(
                #[inline(always)]
                || self.hull_patch(pose, *hint, *is_new),
            )
        } else {
            L::enter(
                #[inline(always)]
                || convex_patch(self.routine, self.cores[0], self.cores[1], *pose),
            )
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn hull_patch(&mut self, pose: &Pose<L>, hint: Vec3s<L>, is_new: L::Mask) -> Patch<L> {
        let nearest = self.nearest(pose, hint, AMPLE_SHARE, L::first(L::WIDTH));
        let (axis, [a, b]) = (nearest.axis, &self.shapes);
        let is_near = axis.separation.lt(L::splat(SPECULATIVE_METRES));
        if !is_near.any() {
            return Patch { axis, ..Patch::empty() };
        }
        let [thickness, ..] = L::gather(|lane| [Lanes::min(a[lane].thickness, b[lane].thickness); 4]);
        let shallow = L::select(is_new, L::zero(), thickness * SHALLOW_SHARE);
        let is_doubtful = is_near & (!nearest.is_settled | (axis.separation + self.radii()).lt(-shallow));

        let (axes, mut sides, mut large) = (Mat3s::from_rotation(pose.rotation), [Outlines::new(), Outlines::new()], 0);
        let (directions, lanes) = ([axis.normal, -axes.transposed_mul(axis.normal)], (is_near & !is_doubtful).bits());
        for (side, outlines) in sides.iter_mut().enumerate() {
            if side == 0 && self.routine == Routine::CoreHull {
                outlines.take_core(self.cores[0], axis.normal);
            } else {
                large |= self.pick_faces(side, lanes, [directions[side], nearest.corners[side]], outlines);
            }
        }
        // From B's origin, since A may be a floor.
        sides[0].shift(-pose.position);
        sides[1].turn(&axes);
        let mut points = outlines::points_along(&sides[0], &sides[1], axis.normal, self.radii());
        for point in &mut points {
            *point = Point { at: point.at + pose.position, ..*point }.kept_if(is_near);
        }
        let mut patch = Patch::including(axis, nearest.on_a, points);
        if large | is_doubtful.bits() != 0 {
            let mut patches = [Patch::empty(); BLOCK_LANES];
            let (mut poses, mut witnesses) = ([Pose::IDENTITY; BLOCK_LANES], [Vec3s::zero(); BLOCK_LANES]);
            patch.scatter(&mut patches);
            L::scatter_twice([pose.position.to_row(L::zero()), pose.rotation.to_row()], |lane, rows| {
                poses[lane] = Pose::from_rows(rows);
            });
            L::scatter(nearest.on_a.to_row(L::zero()), |lane, row| witnesses[lane] = Vec3s::from_row(row).0);
            for lane in set_lanes(large | is_doubtful.bits()) {
                let known = (large >> lane & 1 == 1).then_some((patches[lane].axis, witnesses[lane]));
                patches[lane] =
                    patch_alone(self.store, [self.shapes[0][lane], self.shapes[1][lane]], poses[lane], known);
            }
            patch = Patch::gather(&patches);
        }
        patch
    }

    /// Of one side's hulls, for some lanes. Returns those whose faces have too many corners.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn pick_faces(
        &mut self,
        side: usize,
        lanes: u32,
        [direction, corner]: [Vec3s<L>; 2],
        out: &mut Outlines<L>,
    ) -> u32 {
        let (faces, mut large) = (&mut self.hulls.as_mut().expect("they were loaded").faces, 0);
        let [mut directions, mut corners] = [[Block::default(); 3]; 2];
        direction.set(&mut directions, 0);
        corner.set(&mut corners, 0);
        faces.clear();
        for lane in set_lanes(lanes) {
            let hull = self.store.hull(self.shapes[side][lane].slot());
            let face = hull.face_toward::<L>(Vec3s::get(&directions, lane).into(), Vec3s::get(&corners, lane).into());
            large |= u32::from(!faces.pick(lane, &hull, face)) << lane;
        }
        out.take_picked(faces);
        large
    }
}

#[inline(never)]
fn patch_alone(
    store: &Shapes<'_>,
    [a, b]: [&PackedShape; 2],
    pose: Pose<f32>,
    nearest: Option<(Axis<f32>, Vec3s<f32>)>,
) -> Patch<f32> {
    let (a, b) = (store.piece(a, Pose::IDENTITY), store.piece(b, pose));
    nearest.map_or_else(|| a.patch(&b), |nearest| a.patch_at(&b, nearest))
}

impl<L: Lanes> Hulls<L> {
    /// Turns the corners of one hull for each lane into vectors, four at a time. Returns the middles of their bounds.
    #[inline(always)]
    fn load(&mut self, side: usize, store: &Shapes<'_>, shapes: &[&PackedShape; BLOCK_LANES]) -> Vec3s<L> {
        let (mut blocks, mut count) = ([&[][..]; BLOCK_LANES], 0);
        for lane in 0..L::WIDTH {
            let hull = store.hull(shapes[lane].slot());
            (blocks[lane], count) = (hull.corner_blocks(), count.max(hull.corner_count()));
        }
        self.counts[side] = count;
        for (block, corners) in self.corners[side * MAX_SMALL_CORNERS..]
            .chunks_exact_mut(BLOCK_LANES)
            .enumerate()
            .take(count.div_ceil(BLOCK_LANES))
        {
            // Earlier corners that come again change nothing.
            let mut of = [&blocks[0][0]; BLOCK_LANES];
            for lane in 0..L::WIDTH {
                of[lane] = blocks[lane].get(block).unwrap_or(&blocks[lane][0]);
            }
            let quarters = (count - block * BLOCK_LANES).div_ceil(4);
            for (quarter, corners) in corners.chunks_exact_mut(4).enumerate().take(quarters) {
                let x = L::gather(|lane| of[lane][0].0.as_chunks().0[quarter % 4]);
                let y = L::gather(|lane| of[lane][1].0.as_chunks().0[quarter % 4]);
                let z = L::gather(|lane| of[lane][2].0.as_chunks().0[quarter % 4]);
                for index in 0..4 {
                    corners[index] = Vec3s::new(x[index], y[index], z[index]);
                }
            }
        }
        Vec3s::from_row(L::gather(|lane| Vec3s::splat(store.middle(shapes[lane])).to_row(0.0))).0
    }
}

impl<L: Lanes> Patch<L> {
    /// From the points of two faces. If those miss the place where the shapes are nearest, `on_a`, it comes first.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn including(axis: Axis<L>, on_a: Vec3s<L>, points: [Point<L>; 4]) -> Self {
        let least = points[0].separation.min(points[1].separation).min(points[2].separation.min(points[3].separation));
        let is_missed = least.gt(axis.separation + 5.0 * AXIS_BIAS_METRES);
        let nearest = Point { at: on_a, separation: axis.separation };
        let (mut patch, mut before) = (Self { axis, points }, nearest.kept_if(nearest.is_used()));
        for point in &mut patch.points {
            let own = Point { separation: point.separation.max(axis.separation), ..*point };
            (*point, before) = (Point::select(is_missed, before, own), own);
        }
        patch
    }
}
