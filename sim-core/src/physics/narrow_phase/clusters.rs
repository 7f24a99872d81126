//! Gathers the patches of any number of pieces into a few, one for each direction and material, in fixed room.

use crate::lanes::{Lanes, Mat3s, Vec3s};
use crate::physics::collide::{Patch, Point, reduce, worth};

/// The most contacts between two bodies.
pub const MAX_CLUSTERS: usize = 6;

/// Patches within 5° of each other are one.
const SAME_COSINE: f32 = 0.996;

/// When there is no room for another cluster, patches within 25° are.
const CROWDED_COSINE: f32 = 0.9;

/// An edge's normal may be a faint ghost, so it counts for this little beside a face's.
const EDGE_WEIGHT: f32 = 0.01;

/// A cluster is cut back to four points when it would pass this many.
const MAX_POINTS: usize = 16;

/// Further doubtful patches are ignored: these few are enough to push a body out.
const MAX_DOUBTS: usize = 8;

/// A face patch is doubtful when it is this much deeper than the body's true overlap with the triangle.
const DOUBT_METRES: f32 = 0.002;

#[derive(Clone, Copy)]
struct Cluster {
    normal: Vec3s<f32>,
    /// Its patches' normals, weighed so that the cluster's turns smoothly as they come and go.
    normal_sum: Vec3s<f32>,
    separation: f32,
    points: [Point<f32>; MAX_POINTS],
    count: usize,
    merged: bool,
    material: u8,
}

pub struct Clusters {
    clusters: [Cluster; MAX_CLUSTERS],
    count: usize,
    /// Each with the corners and the material of its triangle.
    doubts: [(Patch<f32>, [Vec3s<f32>; 3], u8); MAX_DOUBTS],
    doubt_count: usize,
    radius: f32,
    finished: [(Patch<f32>, u8); MAX_CLUSTERS],
}

impl Clusters {
    pub fn new() -> Self {
        let points = [Point::unused(); MAX_POINTS];
        let empty = Cluster {
            normal: Vec3s::zero(),
            normal_sum: Vec3s::zero(),
            separation: 0.0,
            points,
            count: 0,
            merged: false,
            material: 0,
        };
        Self {
            clusters: [empty; MAX_CLUSTERS],
            count: 0,
            doubts: [(Patch::empty(), [Vec3s::zero(); 3], 0); MAX_DOUBTS],
            doubt_count: 0,
            radius: 0.0,
            finished: [(Patch::empty(), 0); MAX_CLUSTERS],
        }
    }

    pub fn clear(&mut self) {
        (self.count, self.doubt_count) = (0, 0);
    }

    pub fn add(&mut self, patch: &Patch<f32>, on_face: bool, material: u8) {
        if !patch.points[0].is_used() {
            return;
        }
        let (normal, separation) = (patch.axis.normal, patch.least_separation());
        let weighed = normal * (worth(separation) * if on_face { 1.0 } else { EDGE_WEIGHT });
        let (clusters, full) = (&mut self.clusters[..self.count], self.count == MAX_CLUSTERS);
        let likeness = |it: &Cluster| if full || it.material == material { it.normal.dot(normal) } else { -1.0 };
        let alike = clusters.iter_mut().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        if let Some(cluster) = alike.filter(|it| likeness(it) > if full { CROWDED_COSINE } else { SAME_COSINE }) {
            cluster.normal_sum += weighed;
            cluster.normal = cluster.normal_sum.direction_or(0.0, normal).0;
            (cluster.separation, cluster.merged) = (Lanes::min(cluster.separation, separation), true);
            return cluster.extend(patch);
        }
        let cluster = if full {
            let shallowest = clusters.iter_mut().max_by(|a, b| a.separation.total_cmp(&b.separation));
            let Some(cluster) = shallowest.filter(|cluster| cluster.separation > separation) else { return };
            cluster
        } else {
            self.count += 1;
            &mut self.clusters[self.count - 1]
        };
        (cluster.normal, cluster.normal_sum, cluster.separation) = (normal, weighed, separation);
        (cluster.count, cluster.merged, cluster.material) = (0, false, material);
        cluster.extend(patch);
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
    pub fn finish(&mut self) -> &[(Patch<f32>, u8)] {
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
        for ((patch, material), cluster) in self.finished.iter_mut().zip(&self.clusters[..self.count]) {
            (patch.axis.normal, patch.points, *material) = (cluster.normal, cluster.best_points(), cluster.material);
        }
        &self.finished[..self.count]
    }
}

impl Cluster {
    fn extend(&mut self, patch: &Patch<f32>) {
        if self.count + patch.points.len() > MAX_POINTS {
            let best = self.best_points();
            self.count = 0;
            self.push_used(&best);
        }
        self.push_used(&patch.points);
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
        let mut flat = self.points;
        flat[..self.count].iter_mut().for_each(|point| point.at = basis.transposed_mul(point.at));
        reduce(&flat[..self.count], false).map(|point| Point { at: basis * point.at, ..point })
    }

    /// Whether a triangle lies wholly behind the surface that this cluster touches.
    fn hides(&self, corners: &[Vec3s<f32>; 3], radius: f32) -> bool {
        let surface = self.normal.dot(self.points[0].at) + radius + self.points[0].separation;
        corners.iter().all(|corner| self.normal.dot(*corner) > surface - DOUBT_METRES)
    }
}
