//! The least overlap of two convex cores, by van den Bergen's expanding polytope.

use glam::DVec3;

use super::gjk::{Cores, Nearest, TOUCHING_METRES};
use super::simplex::{Simplex, Vertex};

/// Only a deep overlap of two finely rounded hulls needs more, and then the best way out so far is taken.
const MAX_VERTICES: usize = 64;
const MAX_FACES: usize = 2 * MAX_VERTICES;
const SETTLED_METRES: f64 = 1e-6;

#[derive(Clone, Copy, Default)]
struct Face {
    /// Anticlockwise from outside.
    corners: [u8; 3],
    normal: DVec3,
    distance: f64,
}

struct Polytope {
    vertices: [Vertex; MAX_VERTICES],
    faces: [Face; MAX_FACES],
    face_count: usize,
}

/// `simplex` holds the origin, which is `on_a` in A.
pub(super) fn overlap(cores: &Cores<'_>, mut simplex: Simplex, on_a: DVec3) -> Nearest {
    if let Err(normal) = fill_out(cores, &mut simplex) {
        return Nearest { normal, distance: 0.0, on_a };
    }
    // Made in place: to return it from a function would copy 7 KB.
    let mut polytope =
        Polytope { vertices: [Vertex::default(); MAX_VERTICES], faces: [Face::default(); MAX_FACES], face_count: 0 };
    polytope.start(simplex.vertices);
    let (mut normal, mut depth) = (DVec3::Y, f64::MAX);
    for index in 4..MAX_VERTICES {
        let face = polytope.nearest_face();
        let vertex = cores.support(face.normal);
        let height = face.normal.dot(vertex.difference);
        if height < depth {
            (normal, depth) = (-face.normal, height);
        }
        polytope.vertices[index] = vertex;
        if height - face.distance < SETTLED_METRES || !polytope.expand(index as u8) {
            break;
        }
    }
    Nearest { normal, distance: -depth, on_a: polytope.witness(-normal) }
}

/// Adds vertices until there are four. If the whole difference is flat, returns a way in which it has no thickness.
fn fill_out(cores: &Cores<'_>, simplex: &mut Simplex) -> Result<(), DVec3> {
    while simplex.count < 4 {
        let [a, b, c, _] = simplex.vertices.map(|vertex| vertex.difference);
        let across = match simplex.count {
            1 => DVec3::Y,
            2 => (b - a).normalize_or(DVec3::X).any_orthonormal_vector(),
            _ => (b - a).cross(c - a).normalize_or(DVec3::Y),
        };
        let height = |vertex: &Vertex| across.dot(vertex.difference - a).abs();
        let (ahead, behind) = (cores.support(across), cores.support(-across));
        let vertex = if height(&ahead) >= height(&behind) { ahead } else { behind };
        if height(&vertex) <= 1e3 * TOUCHING_METRES {
            return Err(across);
        }
        simplex.vertices[simplex.count] = vertex;
        simplex.count += 1;
    }
    Ok(())
}

impl Polytope {
    fn start(&mut self, mut corners: [Vertex; 4]) {
        let [a, b, c, d] = corners.map(|vertex| vertex.difference);
        if (b - a).cross(c - a).dot(d - a) > 0.0 {
            corners.swap(1, 2);
        }
        self.vertices[..4].copy_from_slice(&corners);
        [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]].into_iter().for_each(|corners| self.add(corners));
    }

    fn add(&mut self, corners: [u8; 3]) {
        let [a, b, c] = corners.map(|corner| self.vertices[usize::from(corner)].difference);
        // A face with no area keeps the surface closed, and is never the nearest.
        self.faces[self.face_count] = match (b - a).cross(c - a).try_normalize() {
            Some(normal) => Face { corners, normal, distance: normal.dot(a) },
            None => Face { corners, normal: DVec3::Y, distance: f64::MAX },
        };
        self.face_count += 1;
    }

    fn nearest_face(&self) -> Face {
        let faces = self.faces[..self.face_count].iter();
        *faces.min_by(|a, b| a.distance.total_cmp(&b.distance)).expect("a polytope has faces")
    }

    /// Replaces the faces that a new vertex sees. Returns false, having changed nothing, if there is no room.
    fn expand(&mut self, apex: u8) -> bool {
        let point = self.vertices[usize::from(apex)].difference;
        let is_seen = |face: &Face| face.normal.dot(point) - face.distance > TOUCHING_METRES;
        let (mut horizon, mut edges, mut seen) = ([[0; 2]; 3 * MAX_FACES], 0, 0);
        for &Face { corners: [a, b, c], .. } in self.faces[..self.face_count].iter().filter(|face| is_seen(face)) {
            seen += 1;
            for [from, to] in [[a, b], [b, c], [c, a]] {
                match horizon[..edges].iter().position(|&edge| edge == [to, from]) {
                    Some(twin) => (horizon[twin], edges) = (horizon[edges - 1], edges - 1),
                    None => (horizon[edges], edges) = ([from, to], edges + 1),
                }
            }
        }
        if edges < 3 || self.face_count - seen + edges > MAX_FACES {
            return false;
        }
        for index in (0..self.face_count).rev() {
            if is_seen(&self.faces[index]) {
                self.face_count -= 1;
                self.faces[index] = self.faces[self.face_count];
            }
        }
        horizon[..edges].iter().for_each(|&[from, to]| self.add([from, to, apex]));
        true
    }

    /// The point of A where the surface is nearest. Several faces may lie in the plane that faces `outward`.
    fn witness(&self, outward: DVec3) -> DVec3 {
        let nearest = self.nearest_face().corners;
        let faces = self.faces[..self.face_count].iter();
        let level = faces.filter(|face| face.corners == nearest || face.normal.dot(outward) > 0.9999);
        let points = level.map(|&Face { corners: [a, b, c], .. }| {
            let face = Simplex { vertices: [a, b, c, a].map(|corner| self.vertices[usize::from(corner)]), count: 3 };
            (face, face.foot_of_triangle())
        });
        let (face, foot) =
            points.min_by(|a, b| a.1.squared.total_cmp(&b.1.squared)).expect("the nearest face is among them");
        face.on_a(&foot)
    }
}
