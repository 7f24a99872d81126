//! Flow fields: for every node of a graph, the direction of the nearest goal. They are state, at a byte for each node.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::search::ARRIVED;
use super::{GRAPHS, Navigation, Search, WalkGraph, WalkGraphId};
use crate::Capacities;
use crate::invariant::{Checked, require};
use crate::memory::Arena;
use crate::memory::slots::{Handle, id};
use crate::memory::state::Table;
use crate::subsystem::Exportable;
use crate::{Capacity, Error};

/// In place of a direction, on a node that no goal was reached from.
const UNREACHED: u8 = ARRIVED + 1;
/// The same, on one that is closed.
const CLOSED: u8 = ARRIVED + 2;
/// A walker that is off the graph is led back to it from this many cells away.
const RETURN_CELLS: f32 = 6.0;

id! {
    /// Names a flow field.
    FlowFieldId(Handle)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    graph: u32,
    first: u32,
    nodes: u32,
}

/// A field, opened.
pub(crate) struct Flow<'a> {
    graph: WalkGraph<'a>,
    directions: &'a [u8],
}

impl Flow<'_> {
    /// Where a straight walk ends. It does not go from an open place into a closed one.
    #[inline]
    pub fn walk(&self, node: u32, from: Vec3, to: Vec3) -> Vec3 {
        self.graph
            .walk(node, from, to, &|next| {
                self.directions[next as usize] == CLOSED && self.directions[node as usize] != CLOSED
            })
            .1
    }

    /// The node that a walker is on, and its direction as a level unit vector, or zero.
    #[inline]
    pub fn direction_from(&self, feet: Vec3) -> (Option<u32>, Vec3) {
        let (mut node, mut next) = (self.graph.node_under(feet), None);
        if node.is_none() {
            // It makes for a floor beside it, or else takes one below or above.
            let (own, reach) = (self.graph.node_in_column(feet), self.graph.header.cell * RETURN_CELLS);
            let column = |node: u32| self.graph.nodes[node as usize].column;
            next =
                self.graph.nearest_node(feet, reach).filter(|&near| own.is_none_or(|own| column(own) != column(near)));
            node = own.filter(|_| next.is_none());
        }
        if let Some((node, direction @ 0..ARRIVED)) = node.map(|node| (node, self.directions[node as usize])) {
            next = self.graph.next(node, direction.into(), &mut |_| false);
        }
        (node, next.map_or(Vec3::ZERO, |next| Vec3 { y: 0.0, ..self.graph.centre(next) - feet }.normalize_or_zero()))
    }
}

impl Navigation<'_> {
    /// Adds a field over a graph. It points nowhere until it is [aimed](Self::aim_field).
    pub fn add_field(&mut self, graph: WalkGraphId) -> Result<FlowFieldId, Error> {
        let (slot, nodes) = (self.graphs.heap.find(graph.0, GRAPHS)?, self.graph(graph)?.nodes.len());
        let first = self.directions.len();
        if nodes > self.directions.room() {
            return Err(Error::Full { capacity: Capacity::FlowFields, limit: self.fields.records.capacity() as u64 });
        }
        let handle = self
            .fields
            .insert(Record { graph: slot, first: first as u32, nodes: nodes as u32 }, Capacity::FlowFields)?;
        self.graphs.hold(slot);
        self.directions.set_len(first + nodes);
        self.directions[first..].fill(UNREACHED);
        Ok(FlowFieldId(handle))
    }

    /// Points a field at the nearest of some goals, and returns how many of them are on its graph.
    ///
    /// It visits every node within the search's reach, and asks of every node whether it is closed. So aim it again
    /// only when a goal has moved some way.
    pub fn aim_field(&mut self, field: FlowFieldId, goals: &[Vec3], search: &Search<'_>) -> Result<usize, Error> {
        search.validate(goals)?;
        let Record { graph, first, nodes } = *self.fields.get(field.0, "flow field")?;
        let graph = WalkGraph::open(self.graphs.heap.get(graph));
        let (directions, mut found) = (&mut self.directions[first as usize..][..nodes as usize], 0);
        directions.fill(UNREACHED);
        let sources = goals.iter().filter_map(|&goal| graph.nearest_node(goal, search.snap)).inspect(|_| found += 1);
        self.open_set.spread(&graph, search, sources, None, |node, direction| directions[node as usize] = direction);
        let unreached = (0..).zip(directions).filter(|(_, direction)| **direction == UNREACHED);
        unreached.filter(|&(node, _)| search.is_closed(&graph, node)).for_each(|(_, direction)| *direction = CLOSED);
        Ok(found)
    }

    /// The direction that a field points at a walker's feet, as a level unit vector. It is zero at a goal, and where no goal
    /// can be reached. Just off the graph, it leads back onto it.
    pub fn direction(&self, field: FlowFieldId, feet: Vec3) -> Result<Vec3, Error> {
        Ok(self.flow(field)?.direction_from(crate::check::vector("a walker's position", feet)?).1)
    }

    /// Removes a field. A flock that still names it behaves as if it had none.
    pub fn remove_field(&mut self, field: FlowFieldId) -> Result<(), Error> {
        let Record { graph, first, nodes } = self.fields.remove(field.0, "flow field")?;
        self.graphs.release(graph);
        self.directions.remove_run(first as usize, nodes as usize);
        self.fields.iter_mut().filter(|later| later.first > first).for_each(|later| later.first -= nodes);
        Ok(())
    }

    #[inline]
    pub(crate) fn flow(&self, field: FlowFieldId) -> Result<Flow<'_>, Error> {
        let Record { graph, first, nodes } = *self.fields.get(field.0, "flow field")?;
        Ok(Flow {
            graph: WalkGraph::open(self.graphs.heap.get(graph)),
            directions: &self.directions[first as usize..][..nodes as usize],
        })
    }
}

impl Exportable for Navigation<'_> {
    fn needs(&self, needs: &mut Capacities) {
        self.graphs.needs(GRAPHS, needs);
        needs.flow_fields = self.fields.records.len() as u32;
    }

    fn check(&self, scratch: &Arena<'_>) -> Checked {
        self.fields.check(|_| Ok(()))?;
        self.graphs.check(self.fields.iter().map(|it| it.graph), scratch)?;
        let is_in_its_place = |it: &Record| {
            let before = self.fields.iter().filter(|other| other.first < it.first).map(|other| u64::from(other.nodes));
            let shares = |other: &&Record| other.first == it.first && other.nodes > 0;
            it.nodes as usize == WalkGraph::open(self.graphs.heap.get(it.graph)).nodes.len()
                && before.sum::<u64>() == it.first.into()
                && self.fields.iter().filter(shares).count() <= 1
        };
        let nodes: u64 = self.fields.iter().map(|it| u64::from(it.nodes)).sum();
        require(
            nodes == self.directions.len() as u64 && self.fields.iter().all(is_in_its_place),
            "a flow field is not its graph's",
        )?;
        require(self.directions.iter().all(|&it| it <= CLOSED), "a flow field has a direction that there is not")
    }
}
