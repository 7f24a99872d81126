//! A baked graph: finding a point's node, and walking from node to node.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::lanes::Lanes;
use crate::memory::NONE;
use crate::memory::layout::Reader;

/// A walker that is stopped stays this share of a cell inside it, so that rounding does not put it outside.
const EDGE_MARGIN: f32 = 0.02;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    /// The x and z of the first column's corner.
    pub corner: Vec2,
    pub cell: f32,
    /// The least distance between two floors.
    pub headroom: f32,
    pub columns: [u32; 2],
    pub nodes: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub height: f32,
    pub column: [u16; 2],
    /// The lowest node that can be reached from it.
    pub region: u32,
    /// Along +x, +z, -x and -z, which are directions 0 to 3; 4 to 7 are the diagonals after them. Each leads back too.
    pub links: [u32; 4],
}

impl Header {
    pub fn centre(&self, column: [u16; 2], height: f32) -> Vec3 {
        let at = self.corner + (Vec2::from(column.map(f32::from)) + 0.5) * self.cell;
        Vec3::new(at.x, height, at.y)
    }
}

/// The places where a walker of one size can stand, from [`Navigation::graph`](super::Navigation::graph).
#[derive(Clone, Copy)]
pub struct WalkGraph<'a> {
    pub(super) header: &'a Header,
    /// Each column's first node, and the end of the last.
    pub(super) starts: &'a [u32],
    pub(super) nodes: &'a [Node],
}

impl<'a> WalkGraph<'a> {
    #[inline]
    pub(super) fn open(bytes: &'a [u8]) -> Self {
        let mut reader = Reader(bytes);
        let header: &Header = &reader.slice(1)[0];
        let starts = reader.slice(header.columns[0] as usize * header.columns[1] as usize + 1);
        Self { header, starts, nodes: reader.slice(header.nodes as usize) }
    }

    /// The middle of each cell of floor, with a number that is the same for those that can be reached from each other.
    pub fn places(&self) -> impl ExactSizeIterator<Item = (Vec3, u32)> + use<'a> {
        let header = self.header;
        self.nodes.iter().map(|node| (header.centre(node.column, node.height), node.region))
    }

    /// The nearest of the [`places`](Self::places), if one is `within` that many metres.
    pub fn nearest(&self, point: Vec3, within: f32) -> Option<(Vec3, u32)> {
        self.nearest_node(point, within).map(|node| (self.centre(node), self.nodes[node as usize].region))
    }

    /// Where a walker ends up that goes straight from `from` toward `to`, over stairs and sliding along walls. It is
    /// `None` if `from` is not on the graph.
    pub fn slide(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        self.node_under(from).filter(|_| to.is_finite()).map(|node| self.walk(node, from, to, &|_| false).1)
    }

    #[inline]
    pub(super) fn centre(&self, node: u32) -> Vec3 {
        self.header.centre(self.nodes[node as usize].column, self.nodes[node as usize].height)
    }

    /// A diagonal needs both ways around its corner, and neither may be `closed`.
    #[inline(always)]
    pub(super) fn next(&self, node: u32, direction: usize, closed: &mut impl FnMut(u32) -> bool) -> Option<u32> {
        let mut link = |node: u32, direction: usize| {
            Some(self.nodes[node as usize].links[direction % 4]).filter(|&it| it != NONE && !closed(it))
        };
        if direction < 4 {
            return link(node, direction);
        }
        let (first, second) = (link(node, direction)?, link(node, direction + 1)?);
        link(first, direction + 1).filter(|&end| self.nodes[second as usize].links[direction % 4] == end)
    }

    #[inline]
    fn in_cells(&self, point: Vec3) -> Vec2 {
        (point.xz() - self.header.corner) / self.header.cell
    }

    #[inline]
    fn column(&self, [x, z]: [i32; 2]) -> core::ops::Range<u32> {
        let [across, deep] = self.header.columns;
        if x as u32 >= across || z as u32 >= deep {
            return 0..0;
        }
        let index = z as usize * across as usize + x as usize;
        self.starts[index]..self.starts[index + 1]
    }

    #[inline]
    fn column_of(&self, point: Vec3) -> [i32; 2] {
        self.in_cells(point).to_array().map(|cells| libm::floorf(cells) as i32)
    }

    /// The node that a walker stands on.
    #[inline]
    pub(super) fn node_under(&self, feet: Vec3) -> Option<u32> {
        let is_level = |&node: &u32| (self.nodes[node as usize].height - feet.y).abs() <= self.header.headroom * 0.5;
        self.column(self.column_of(feet)).find(is_level).filter(|_| feet.is_finite())
    }

    /// The floor that a walker would fall to, or else the lowest one above it.
    pub(super) fn node_in_column(&self, feet: Vec3) -> Option<u32> {
        let mut nodes = self.column(self.column_of(feet));
        nodes.clone().find(|&node| self.nodes[node as usize].height <= feet.y).or(nodes.next_back())
    }

    /// Searches rings of columns, from the point's own outward.
    pub(super) fn nearest_node(&self, point: Vec3, within: f32) -> Option<u32> {
        let [across, deep] = self.header.columns.map(|count| count as i32);
        let [x, z] = self.column_of(point);
        let [x, z] = [x.clamp(0, across), z.clamp(0, deep)];
        let (mut best, mut distance) = (None, within);
        for ring in 0..=across.max(deep) {
            if (ring - 1) as f32 * self.header.cell > distance || distance.is_nan() {
                break;
            }
            for dz in (-ring).max(-z)..=ring.min(deep - z) {
                let stride = if dz.abs() == ring { 1 } else { 2 * ring as usize };
                for node in (-ring..=ring).step_by(stride).flat_map(|dx| self.column([x + dx, z + dz])) {
                    let apart = self.centre(node).distance(point);
                    if apart < distance || (apart == distance && best.is_none()) {
                        (best, distance) = (Some(node), apart);
                    }
                }
            }
        }
        best
    }

    /// The node and the point where a straight walk ends. A wall, or a `closed` node, ends the walk along that axis.
    pub(super) fn walk(&self, mut node: u32, from: Vec3, mut to: Vec3, closed: &dyn Fn(u32) -> bool) -> (u32, Vec3) {
        let (start, end, mut last) = (self.in_cells(from), self.in_cells(to), self.column_of(to));
        loop {
            let Node { column, links, height, .. } = self.nodes[node as usize];
            let is_forward = |axis: usize| last[axis] > i32::from(column[axis]);
            let edge = |axis: usize| f32::from(column[axis]) + f32::from(is_forward(axis));
            let crossing = |axis: usize| Lanes::max((edge(axis) - start[axis]) / (end[axis] - start[axis]), 0.0);
            let axis = match [0, 1].map(|axis| last[axis] != i32::from(column[axis])) {
                [false, false] => return (node, Vec3 { y: height, ..to }),
                [true, true] => usize::from(crossing(1) < crossing(0)),
                [_, along_z] => usize::from(along_z),
            };
            match links[axis + if is_forward(axis) { 0 } else { 2 }] {
                next if next != NONE && !closed(next) => node = next,
                _ => {
                    let inside = edge(axis) + if is_forward(axis) { -EDGE_MARGIN } else { EDGE_MARGIN };
                    to[axis * 2] = self.header.corner[axis] + inside * self.header.cell;
                    last[axis] = column[axis].into();
                }
            }
        }
    }
}
