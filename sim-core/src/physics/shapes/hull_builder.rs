//! Stores a hull: its triangles are merged into faces, and all is laid out for the lanes.

use glam::Vec3;

use super::hull::{Face, MAX_SMALL_CORNERS};
use super::quickhull::{Cloud, Facet, MAX_CORNERS};
use super::store::Summary;
use super::{MassProperties, ShapeId, ShapeKind, Shapes};
use crate::Error;
use crate::lanes::{BLOCK_LANES, Block, Lanes, Vec3s};
use crate::memory::layout::{Carver, bytes_of};
use crate::physics::geometry::Aabb;

const fn bytes(corners: usize, faces: usize, outlines: usize) -> u64 {
    bytes_of::<[Block; 3]>(corners.div_ceil(BLOCK_LANES) as u64)
        + bytes_of::<[Block; 4]>(faces.div_ceil(BLOCK_LANES) as u64)
        + bytes_of::<Face>(faces as u64)
        + bytes_of::<u16>(outlines as u64)
        + bytes_of::<[u8; 2]>(most_edges(corners, outlines) as u64)
}

/// Only a small hull has them. The room for more is what a hull of more points may turn out to need.
const fn most_edges(corners: usize, outlines: usize) -> usize {
    let most = 6 * MAX_SMALL_CORNERS;
    if corners <= MAX_SMALL_CORNERS && outlines < most { outlines } else { most }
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
    let room = finished.slice(most_edges(corners.len(), outlines.len()));
    let edges = if corners.len() <= MAX_SMALL_CORNERS { builder.list_edges(room) } else { 0 };
    let summary = Summary {
        kind: ShapeKind::Hull as u32,
        counts: [corners.len(), faces.len(), outlines.len(), edges].map(|count| count as u32),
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

    /// Each is the two faces that meet at it. Returns how many there are.
    ///
    /// Merged faces need not share their corners, so a face's neighbour is the one whose plane is nearest to its edge.
    fn list_edges(&self, out: &mut [[u8; 2]]) -> usize {
        let (faces, mut count) = (&self.faces[..self.face_count], 0);
        for (number, face) in faces.iter().enumerate() {
            let outline = &self.outlines[face.first.into()..][..face.count.into()];
            for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                let ends = [from, to].map(|corner| self.points[self.corners[usize::from(corner)] as usize]);
                let gap = |other: &usize| 2.0 * faces[*other].offset - faces[*other].normal.dot(ends[0] + ends[1]);
                let others = (0..faces.len()).filter(|&other| other != number);
                let other = others.min_by(|a, b| gap(a).total_cmp(&gap(b))).expect("a hull has four faces");
                let edge = [number.min(other) as u8, number.max(other) as u8];
                if !out[..count].contains(&edge) {
                    (out[count], count) = (edge, count + 1);
                }
            }
        }
        count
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
