//! The triangles around each point, while a fabric is built.

use glam::Vec3;

use crate::memory::layout::{Carver, bytes_of};

pub struct Fans<'a> {
    pub points: &'a [Vec3],
    /// Where each point's run of `corners` starts, and where the last ends.
    starts: &'a [u32],
    corners: &'a [[u32; 2]],
}

impl<'a> Fans<'a> {
    pub const fn bytes(points: u64, triangles: u64) -> u64 {
        bytes_of::<u32>(points + 1) + bytes_of::<[u32; 2]>(3 * triangles)
    }

    /// In zeroed room.
    pub fn new(points: &'a [Vec3], triangles: &[[u32; 3]], room: &mut Carver<'a>) -> Self {
        let (starts, corners) = (room.slice::<u32>(points.len() + 1), room.slice(3 * triangles.len()));
        triangles.as_flattened().iter().for_each(|&point| starts[point as usize] += 1);
        (1..starts.len()).for_each(|point| starts[point] += starts[point - 1]);
        for &[a, b, c] in triangles {
            for (point, others) in [(a, [b, c]), (b, [c, a]), (c, [a, b])] {
                starts[point as usize] -= 1;
                corners[starts[point as usize] as usize] = others;
            }
        }
        Self { points, starts, corners }
    }

    /// The other two corners of each of a point's triangles.
    pub fn around(&self, point: u32) -> impl ExactSizeIterator<Item = [u32; 2]> + Clone + use<'a> {
        self.corners[self.starts[point as usize] as usize..self.starts[point as usize + 1] as usize].iter().copied()
    }

    pub fn between(&self, from: u32, to: u32) -> Vec3 {
        self.points[to as usize] - self.points[from as usize]
    }

    pub fn area(&self, a: u32, [b, c]: [u32; 2]) -> f32 {
        0.5 * self.between(a, b).cross(self.between(a, c)).length()
    }
}
