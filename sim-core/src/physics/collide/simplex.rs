//! The point of a line, a triangle or a tetrahedron that is nearest to the origin, by signed volumes (Montanari,
//! Petrinic and Barbieri).

use glam::DVec3;

/// A point of the difference of two shapes, and the point of A that it came from.
#[derive(Clone, Copy, Default)]
pub(super) struct Vertex {
    pub difference: DVec3,
    pub on_a: DVec3,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Simplex {
    pub vertices: [Vertex; 4],
    pub count: usize,
}

/// The nearest point, and the vertices of the face that holds it.
#[derive(Clone, Copy)]
pub(super) struct Foot {
    pub at: DVec3,
    pub squared: f64,
    /// One bit for each.
    members: u32,
}

impl Foot {
    #[inline(always)]
    fn new(at: DVec3, members: u32) -> Self {
        Self { at, squared: at.length_squared(), members }
    }

    #[inline(always)]
    pub fn at_first(vertex: Vertex) -> Self {
        Self::new(vertex.difference, 1)
    }

    #[inline(always)]
    fn nearer(self, other: Self) -> Self {
        if other.squared < self.squared { other } else { self }
    }
}

impl Simplex {
    /// Adds a vertex to the face that holds `foot`, in a place that is free. Returns the nearest point of the faces that
    /// have the new vertex.
    #[inline(always)]
    pub fn extend(&mut self, foot: &Foot, vertex: Vertex) -> Option<Foot> {
        let new = foot.members.trailing_ones() as usize;
        *self.vertices.get_mut(new)? = vertex;
        let [a, b, c, _] = places(foot.members);
        Some(match foot.members.count_ones() {
            1 => self.on_line(new, a),
            2 => self.on_triangle(new, a, b),
            _ => self.in_tetrahedron(new, [a, b, c]),
        })
    }

    /// The nearest point of its first three vertices' triangle.
    pub fn foot_of_triangle(&self) -> Foot {
        self.on_triangle(0, 1, 2).nearer(self.on_triangle(1, 2, 0)).nearer(self.on_triangle(2, 0, 1))
    }

    pub fn face_of(&self, foot: &Foot) -> Self {
        Self {
            vertices: places(foot.members).map(|place| self.vertices[place]),
            count: foot.members.count_ones() as usize,
        }
    }

    /// The point of A that gives `foot`.
    pub fn on_a(&self, foot: &Foot) -> DVec3 {
        let places @ [first, second, third, fourth] = places(foot.members);
        let [a, b, c, d] = [self.point(first), self.point(second), self.point(third), self.point(fourth)];
        let weights = match foot.members.count_ones() {
            1 => return self.vertices[first].on_a,
            2 => [b.dot(b - a), a.dot(a - b), 0.0, 0.0],
            3 => {
                let [u, v, w] = areas((b - a).cross(c - a), [a, b, c]);
                [u, v, w, 0.0]
            }
            _ => volumes([a, b, c, d]),
        };
        let sum: DVec3 = (0..4).map(|index| self.vertices[places[index]].on_a * weights[index]).sum();
        sum / (weights[0] + weights[1] + weights[2] + weights[3])
    }

    #[inline(always)]
    fn point(&self, place: usize) -> DVec3 {
        self.vertices[place % 4].difference
    }

    #[inline(always)]
    fn on_line(&self, new: usize, old: usize) -> Foot {
        let (a, b) = (self.point(new), self.point(old));
        let (step, squared) = (b - a, a.distance_squared(b));
        if squared == 0.0 || b.dot(step) < 0.0 || a.dot(step) > 0.0 {
            return Foot::new(a, 1 << new);
        }
        // Cross products keep the direction true when the distance is tiny.
        Foot::new(step.cross(a.cross(step)) * (1.0 / squared), 1 << new | 1 << old)
    }

    #[inline]
    fn on_triangle(&self, new: usize, second: usize, third: usize) -> Foot {
        let (a, b, c) = (self.point(new), self.point(second), self.point(third));
        let normal = (b - a).cross(c - a);
        let ([u, v, w], size) =
            (areas(normal, [a, b, c]), a.length_squared() + b.length_squared() + c.length_squared());
        // A face that is flat, to within rounding, has no inside.
        if u >= 0.0 && v >= 0.0 && w >= 0.0 && u + v + w > 1e-24 * size * size {
            return Foot::new(normal * (normal.dot(a) / normal.length_squared()), 1 << new | 1 << second | 1 << third);
        }
        self.on_line(new, second).nearer(self.on_line(new, third))
    }

    #[inline(always)]
    fn in_tetrahedron(&self, new: usize, [first, second, third]: [usize; 3]) -> Foot {
        let corners @ [a, b, c, d] = [self.point(new), self.point(first), self.point(second), self.point(third)];
        let (weights, size) =
            (volumes(corners), a.length_squared() + b.length_squared() + c.length_squared() + d.length_squared());
        let total = weights[0] + weights[1] + weights[2] + weights[3];
        let is_flat = total * total <= 1e-26 * size * size * size;
        if !is_flat && weights.iter().all(|weight| weight * total >= 0.0) {
            return Foot::new(DVec3::ZERO, 0b1111);
        }
        // The origin is beyond a face if the opposite corner has a weight below zero.
        let faces = [(weights[1], second, third), (weights[2], third, first), (weights[3], first, second)];
        let mut best = Foot::new(a, 1 << new);
        for (_, one, other) in faces.into_iter().filter(|face| is_flat || face.0 * total <= 0.0) {
            best = best.nearer(self.on_triangle(new, one, other));
        }
        best
    }
}

/// The bits that are set, lowest first, and then zeroes.
#[inline(always)]
fn places(mut members: u32) -> [usize; 4] {
    [(); 4].map(|()| {
        let place = members.trailing_zeros() as usize % 4;
        members &= members.wrapping_sub(1);
        place
    })
}

#[inline(always)]
fn areas(normal: DVec3, [a, b, c]: [DVec3; 3]) -> [f64; 3] {
    [normal.dot(b.cross(c)), normal.dot(c.cross(a)), normal.dot(a.cross(b))]
}

#[inline(always)]
fn volumes([a, b, c, d]: [DVec3; 4]) -> [f64; 4] {
    [b.dot(c.cross(d)), -a.dot(c.cross(d)), a.dot(b.cross(d)), -a.dot(b.cross(c))]
}
