//! A baked graph as bytes, so that a game can cook it and skip the bake.

use super::graph::{Header, Node};
use super::{GRAPHS, Navigation, WalkDef, WalkGraph, WalkGraphId};
use crate::Error;
use crate::memory::NONE;

impl Navigation<'_> {
    /// A graph's bytes, for [`add_graph`](Self::add_graph). They are good for this
    /// [revision](crate::SIMULATION_REVISION) only, so keep them as a cache that you can bake again.
    pub fn encoded_graph(&self, graph: WalkGraphId) -> Result<&[u8], Error> {
        self.graphs.heap.find(graph.0, GRAPHS).map(|slot| self.graphs.heap.get(slot))
    }

    /// Stores a graph that was baked before. It takes as many [`walk_graph_bytes`](crate::Capacities::walk_graph_bytes)
    /// as it is long. Every link is checked, so damaged bytes are an error and never a panic.
    pub fn add_graph(&mut self, bytes: &[u8]) -> Result<WalkGraphId, Error> {
        let malformed = |reason| Error::Malformed { what: "walk graph", reason };
        let header = bytes.get(..size_of::<Header>()).map(bytemuck::pod_read_unaligned::<Header>);
        let fits = |header: &Header| {
            let [across, deep] = header.columns;
            across.max(deep) <= u16::MAX.into()
                && WalkDef::graph_bytes(across * deep, header.nodes) as usize == bytes.len()
        };
        header.filter(fits).ok_or(malformed("its length does not match its header"))?;

        let heap = &mut self.graphs.heap;
        let slot = heap.reserve(bytes.len() as u64, GRAPHS)?;
        heap.get_mut(slot).copy_from_slice(bytes);
        if !WalkGraph::open(heap.get(slot)).is_valid() {
            heap.remove(slot);
            return Err(malformed("its places and links do not agree"));
        }
        Ok(WalkGraphId(heap.seal(slot, bytes.len() as u64, 0)))
    }
}

impl WalkGraph<'_> {
    fn is_valid(&self) -> bool {
        let Header { corner, cell, headroom, columns: [across, _], nodes } = *self.header;
        let is_near = |metres: f32| metres.abs() <= crate::check::MAX_MAGNITUDE;
        let is_in_column = |(index, run): (u32, &[u32])| {
            let column = [index % across, index / across].map(|it| it as u16);
            self.nodes.get(run[0] as usize..run[1] as usize).is_some_and(|run| run.iter().all(|it| it.column == column))
        };
        let links_back = |(index, node): (u32, &Node)| {
            let [x, z] = node.column.map(i32::from);
            let beside = [[x + 1, z], [x, z + 1], [x - 1, z], [x, z - 1]];
            (0..4).filter(|&direction| node.links[direction] != NONE).all(|direction| {
                let other = self.nodes.get(node.links[direction] as usize);
                other
                    .is_some_and(|it| it.column.map(i32::from) == beside[direction] && it.links[direction ^ 2] == index)
            })
        };
        (0.01..=1e3).contains(&cell)
            && [corner.x, corner.y, headroom].into_iter().chain(self.nodes.iter().map(|it| it.height)).all(is_near)
            && (self.starts.first(), self.starts.last()) == (Some(&0), Some(&nodes))
            && (0..).zip(self.starts.windows(2)).all(is_in_column)
            && (0..).zip(self.nodes).all(links_back)
    }
}
