//! Gathers the patches of any number of pieces into clusters, one for each direction and material.

use crate::lanes::{Baseline, Lanes, Mat3s, Vec3s};
use crate::physics::collide::{Axis, Patch, Point, UNUSED, reduce, worth};

/// Nearly every pair has no more than this.
pub const USUAL_CLUSTERS: usize = 6;
/// Beyond this, the two that are most alike become one, so no direction is lost.
pub const MOST_CLUSTERS: usize = 64;

/// Patches within 5° of each other are one.
const SAME_COSINE: f32 = 0.996;

/// An edge's normal may be a faint ghost, so it counts for this little beside a face's.
const EDGE_WEIGHT: f32 = 0.01;

/// A cluster is cut back to four points when it would pass this many.
const MAX_POINTS: usize = 16;

/// Further doubtful patches are ignored: these few are enough to push a body out.
const MAX_DOUBTS: usize = 8;

/// A face patch is doubtful when it is this much deeper than the body's true overlap with the triangle.
const DOUBT_METRES: f32 = 0.002;

#[derive(Clone, Copy)]
pub struct Cluster {
    normal: Vec3s<f32>,
    /// Its patches' normals, weighed so that the cluster's turns smoothly as they come and go.
    normal_sum: Vec3s<f32>,
    points: [Point<f32>; MAX_POINTS],
    count: usize,
    merged: bool,
    material: u8,
}

pub struct Clusters<'a> {
    clusters: &'a mut [Cluster],
    count: usize,
    /// Whether a patch was left out, for want of room for the most clusters.
    pub is_crowded: bool,
    /// Each with the corners and the material of its triangle.
    doubts: [(Patch<f32>, [Vec3s<f32>; 3], u8); MAX_DOUBTS],
    doubt_count: usize,
    radius: f32,
}

impl<'a> Clusters<'a> {
    pub fn new(clusters: &'a mut [Cluster]) -> Self {
        let doubts = [(Patch::empty(), [Vec3s::zero(); 3], 0); MAX_DOUBTS];
        Self { clusters, count: 0, is_crowded: false, doubts, doubt_count: 0, radius: 0.0 }
    }

    pub fn clear(&mut self) {
        (self.count, self.doubt_count, self.is_crowded) = (0, 0, false);
    }

    pub fn add(&mut self, patch: &Patch<f32>, on_face: bool, material: u8) {
        if !patch.points[0].is_used() {
            return;
        }
        let normal = patch.axis.normal;
        let weighed = normal * (worth(patch.least_separation()) * if on_face { 1.0 } else { EDGE_WEIGHT });
        let likeness = |it: &Cluster| if it.material == material { it.normal.dot(normal) } else { -1.0 };
        let alike = self.clusters[..self.count].iter_mut().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        if let Some(cluster) = alike.filter(|it| likeness(it) > SAME_COSINE) {
            return cluster.merge(weighed, &patch.points);
        }
        if self.count == MOST_CLUSTERS {
            self.merge_most_alike();
        }
        let Some(cluster) = self.clusters.get_mut(self.count) else { return self.is_crowded = true };
        (cluster.normal, cluster.normal_sum, cluster.material) = (normal, weighed, material);
        (cluster.count, cluster.merged) = (0, false);
        cluster.push_used(&patch.points);
        self.count += 1;
    }

    fn merge_most_alike(&mut self) {
        let pairs = (1..self.count).flat_map(|later| (0..later).map(move |earlier| [earlier, later]));
        let likeness = |[a, b]: [usize; 2]| self.clusters[a].normal.dot(self.clusters[b].normal);
        let [earlier, later] = pairs.max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))).expect("it is full");
        let (normal_sum, points) = (self.clusters[later].normal_sum, self.clusters[later].best_points());
        self.clusters[earlier].merge(normal_sum, &points);
        self.count -= 1;
        self.clusters[later] = self.clusters[self.count];
    }

    /// Adds a triangle's face patch in place of its ghost. The patch's axis holds the true separation.
    ///
    /// A patch that is much deeper than that is doubtful. The body may have sunk into a floor at a seam, and need it. Or
    /// it may be pressing on the side of a step, and would be thrown up by the triangles of the top.
    pub fn add_for_ghost(&mut self, patch: &Patch<f32>, corners: [Vec3s<f32>; 3], radius: f32, material: u8) {
        let overlap = Lanes::min(patch.axis.separation, 0.0);
        if patch.least_separation() > overlap - DOUBT_METRES {
            self.add(patch, true, material);
        } else if overlap < 0.0 && self.doubt_count < MAX_DOUBTS {
            self.doubts[self.doubt_count] = (*patch, corners, material);
            (self.doubt_count, self.radius) = (self.doubt_count + 1, radius);
        }
    }

    /// Returns the patches, each with its material.
    pub fn finish(&mut self) -> impl Iterator<Item = (Patch<f32>, u8)> {
        // A doubtful patch is needed unless another contact will push the body clear of its triangle anyway.
        let mut needed = [false; MAX_DOUBTS];
        for (needed, (patch, corners, _)) in needed.iter_mut().zip(&self.doubts[..self.doubt_count]) {
            let mut others = self.clusters[..self.count].iter();
            *needed =
                !others.any(|it| it.normal.dot(patch.axis.normal) < SAME_COSINE && it.hides(corners, self.radius));
        }
        for index in (0..self.doubt_count).filter(|&index| needed[index]) {
            let (patch, _, material) = self.doubts[index];
            self.add(&patch, true, material);
        }
        self.clusters[..self.count].iter().map(|cluster| {
            let axis = Axis { normal: cluster.normal, separation: UNUSED };
            (Patch { axis, points: cluster.best_points() }, cluster.material)
        })
    }
}

impl Cluster {
    pub fn empty() -> Self {
        let (normal, points) = (Vec3s::zero(), [Point::unused(); MAX_POINTS]);
        Self { normal, normal_sum: normal, points, count: 0, merged: false, material: 0 }
    }

    fn merge(&mut self, weighed_normal: Vec3s<f32>, points: &[Point<f32>; 4]) {
        self.normal_sum += weighed_normal;
        (self.normal, self.merged) = (self.normal_sum.direction_or(0.0, self.normal).0, true);
        if self.count + points.len() > MAX_POINTS {
            let best = self.best_points();
            self.count = 0;
            self.push_used(&best);
        }
        self.push_used(points);
    }

    fn push_used(&mut self, points: &[Point<f32>; 4]) {
        for point in points.iter().filter(|point| point.is_used()) {
            self.points[self.count] = *point;
            self.count += 1;
        }
    }

    fn best_points(&self) -> [Point<f32>; 4] {
        let points = &self.points[..self.count];
        if !self.merged {
            return core::array::from_fn(|index| points.get(index).copied().unwrap_or(Point::unused()));
        }
        let across = self.normal.perpendicular();
        let basis = Mat3s { x: across, y: self.normal.cross(across), z: self.normal };
        // The same in every lane, since lanes choose with no branch.
        let mut flat = [Point::<Baseline>::unused(); MAX_POINTS];
        for (flat, point) in flat.iter_mut().zip(points) {
            *flat = Point {
                at: Vec3s::splat(basis.transposed_mul(point.at).into()),
                separation: Baseline::splat(point.separation),
            };
        }
        let mut best = [Point::unused(); 4];
        for (best, point) in best.iter_mut().zip(reduce(&flat[..self.count], false)) {
            let mut rows = [[0.0; 4]; Baseline::WIDTH];
            Baseline::scatter(point.at.to_row(point.separation), |lane, row| rows[lane] = row);
            let (at, separation) = Vec3s::from_row(rows[0]);
            *best = Point { at: basis * at, separation };
        }
        best
    }

    /// Whether a triangle lies wholly behind the surface that this cluster touches.
    fn hides(&self, corners: &[Vec3s<f32>; 3], radius: f32) -> bool {
        let surface = self.normal.dot(self.points[0].at) + radius + self.points[0].separation;
        corners.iter().all(|corner| self.normal.dot(*corner) > surface - DOUBT_METRES)
    }
}
