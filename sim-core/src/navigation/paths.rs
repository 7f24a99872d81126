//! The shortest path between two points, as the corners where it turns.

use glam::Vec3;

use super::search::{ARRIVED, OpenSet};
use super::{GRAPHS, Navigation, Search, WalkGraph, WalkGraphId};
use crate::Error;

/// The most cells between two corners, which bounds the cost of straightening.
const LONGEST_LEG_CELLS: u32 = 128;

impl Navigation<'_> {
    /// Whether there is a [path](Self::find_path) within the search's reach. It is quicker, as it finds no corners.
    pub fn has_path(&mut self, graph: WalkGraphId, from: Vec3, to: Vec3, search: &Search<'_>) -> Result<bool, Error> {
        let graph = WalkGraph::open(self.graphs.heap.get(self.graphs.heap.find(graph.0, GRAPHS)?));
        self.open_set.join(&graph, [from, to], search).map(|ends| ends.is_some())
    }

    /// The corners to head for in turn, at the start of `corners`, or `None` if there is no path. The first and the last
    /// are the places nearest to `from` and `to`. Each leg is a straight walk, which may go up and down.
    ///
    /// It needs `&mut self` only for scratch, and changes no state.
    pub fn find_path<'c>(
        &mut self,
        graph: WalkGraphId,
        from: Vec3,
        to: Vec3,
        search: &Search<'_>,
        corners: &'c mut [Vec3],
    ) -> Result<Option<&'c [Vec3]>, Error> {
        let graph = WalkGraph::open(self.graphs.heap.get(self.graphs.heap.find(graph.0, GRAPHS)?));
        let Some([start, goal]) = self.open_set.join(&graph, [from, to], search)? else { return Ok(None) };
        let (mut found, room) = (0, corners.len());
        let mut turn_at = |node: u32| {
            corners.get_mut(found).into_iter().for_each(|corner| *corner = graph.centre(node));
            found += 1;
        };
        let (mut corner, mut node, mut leg) = (start, start, 0);
        turn_at(start);
        while let direction @ 0..ARRIVED = self.open_set.direction(node) {
            let next = graph.next(node, direction.into(), &mut |_| false).expect("the search came by this link");
            let (from, to) = (graph.centre(corner), graph.centre(next));
            let is_in_sight = || graph.walk(corner, from, to, &|node| search.is_closed(&graph, node)) == (next, to);
            if leg > 0 && (leg == LONGEST_LEG_CELLS || !is_in_sight()) {
                (corner, leg) = (node, 0);
                turn_at(node);
            }
            (node, leg) = (next, leg + 1);
        }
        if goal != start {
            turn_at(goal);
        }
        corners.get(..found).map(Some).ok_or(Error::TooManyResults { found, room })
    }
}

impl OpenSet<'_> {
    /// The nodes of a start and a goal, if the search finds a path between them.
    fn join(&mut self, graph: &WalkGraph<'_>, ends: [Vec3; 2], search: &Search<'_>) -> Result<Option<[u32; 2]>, Error> {
        search.validate(&ends)?;
        let [Some(start), Some(goal)] = ends.map(|point| graph.nearest_node(point, search.snap)) else {
            return Ok(None);
        };
        let is_apart = graph.nodes[start as usize].region != graph.nodes[goal as usize].region;
        let is_shut = search.is_closed(graph, goal);
        // From the goal, so that the directions back lead forward.
        let is_found = !is_apart && !is_shut && self.spread(graph, search, [goal].into_iter(), Some(start), |_, _| ());
        Ok(is_found.then_some([start, goal]))
    }
}
