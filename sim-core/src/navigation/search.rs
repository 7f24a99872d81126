//! The search that paths and flow fields share: Dijkstra's or A*, on Dial's queue of buckets.
//!
//! Costs are small whole numbers, so the queue takes constant time and no rounding can differ between machines.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::WalkGraph;
use crate::memory::NONE;
use crate::memory::state::{Single, Table, state};
use crate::memory::stream::Stream;
use crate::settings::builders;
use crate::{Error, check};

/// The cost of a cell along an axis and along a diagonal. Their ratio is within 1% of the square root of two.
const COSTS: [u32; 2] = [5, 7];
/// More than one step can add to a cost and its estimate together.
const BUCKETS: usize = 16;
/// In place of a direction, on a node that a search started from.
pub(super) const ARRIVED: u8 = 8;

/// The bounds on one search.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Search<'a> {
    /// The longest path to consider, in metres. It bounds the time that the search takes. By default there is no bound.
    pub reach: f32,
    /// How far from the graph a start or a goal may be, in metres. The default is 2.
    pub snap: f32,
    /// Says which places cannot be entered this time, such as those in a door that is shut.
    pub closed: Option<&'a dyn Fn(Vec3) -> bool>,
}

impl Default for Search<'_> {
    fn default() -> Self {
        Self { reach: f32::INFINITY, snap: 2.0, closed: None }
    }
}

impl<'a> Search<'a> {
    builders! {
        with_reach(reach: f32),
        with_snap(snap: f32),
    }

    builders! {
        some:
        with_closed(closed: &'a dyn Fn(Vec3) -> bool),
    }

    pub(super) fn validate(&self, points: &[Vec3]) -> Result<(), Error> {
        check::range("reach", self.reach, 0.0, f32::INFINITY)?;
        check::magnitude("snap", self.snap)?;
        points.iter().try_for_each(|&point| check::vector("a start or a goal", point).map(drop))
    }

    pub(super) fn is_closed(&self, graph: &WalkGraph<'_>, node: u32) -> bool {
        self.closed.is_some_and(|closed| closed(graph.centre(node)))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Visit {
    /// The rest is from an earlier search unless this is the present stamp.
    stamp: u32,
    cost: u32,
    /// Its neighbours in its bucket.
    before: u32,
    after: u32,
    /// The direction back toward where the search started.
    direction: u8,
    is_closed: u8,
    bucket: u16,
}

state! {
    /// The scratch of a search. It is never cleared, so a short search costs little on a large graph.
    pub(super) struct OpenSet<'r>(nodes: u32) {
        stamp: Single<'r, u32> = (),
        visits: Stream<'r, Visit> = nodes,
    }
}

impl OpenSet<'_> {
    /// Spreads from `sources`, and calls `settled` with each node and its direction back, nearest first. With a `target` it
    /// heads there, and returns whether it arrived.
    pub fn spread(
        &mut self,
        graph: &WalkGraph<'_>,
        search: &Search<'_>,
        sources: impl Iterator<Item = u32>,
        target: Option<u32>,
        mut settled: impl FnMut(u32, u8),
    ) -> bool {
        self.visits.set_len(self.visits.capacity());
        *self.stamp = self.stamp.checked_add(1).unwrap_or_else(|| {
            self.visits.fill(Visit::zeroed());
            1
        });
        let mut queue = Queue { visits: &mut self.visits, stamp: *self.stamp, heads: [NONE; BUCKETS], graph, search };
        let goal = target.map(|node| graph.nodes[node as usize].column);
        let estimate = |node: u32| goal.map_or(0, |goal| least_cost(graph.nodes[node as usize].column, goal));
        let (most, mut bucket) = ((search.reach / graph.header.cell * COSTS[0] as f32) as u32, 0);
        for source in sources {
            bucket = estimate(source) as usize;
            queue.is_closed(source);
            queue.relax(source, 0, estimate(source), ARRIVED);
        }
        while let Some(node) = queue.take(&mut bucket) {
            let Visit { cost, direction, .. } = queue.visits[node as usize];
            settled(node, direction);
            if Some(node) == target {
                return true;
            }
            for direction in 0..8 {
                let Some(next) = graph.next(node, direction, &mut |node| queue.is_closed(node)) else { continue };
                let cost = cost + COSTS[direction / 4];
                if cost < queue.visits[next as usize].cost && cost + estimate(next) <= most {
                    queue.relax(next, cost, estimate(next), direction as u8 ^ 2);
                }
            }
        }
        false
    }

    /// The direction back from a node that the last search settled.
    pub fn direction(&self, node: u32) -> u8 {
        self.visits[node as usize].direction
    }
}

/// The cost between two columns with nothing in the way.
fn least_cost(from: [u16; 2], to: [u16; 2]) -> u32 {
    let [x, z] = [0, 1].map(|axis| u32::from(from[axis].abs_diff(to[axis])));
    x.abs_diff(z) * COSTS[0] + x.min(z) * COSTS[1]
}

struct Queue<'a> {
    visits: &'a mut [Visit],
    stamp: u32,
    heads: [u32; BUCKETS],
    graph: &'a WalkGraph<'a>,
    search: &'a Search<'a>,
}

impl Queue<'_> {
    /// Also brings the node's visit up to date, so it comes before any other use of that.
    #[inline(always)]
    fn is_closed(&mut self, node: u32) -> bool {
        let visit = &mut self.visits[node as usize];
        if visit.stamp != self.stamp {
            let is_closed = self.search.is_closed(self.graph, node).into();
            *visit = Visit { stamp: self.stamp, cost: u32::MAX, is_closed, ..Visit::zeroed() };
        }
        visit.is_closed != 0
    }

    #[inline(always)]
    fn relax(&mut self, node: u32, cost: u32, estimate: u32, direction: u8) {
        if self.visits[node as usize].cost != u32::MAX {
            self.unlink(node);
        }
        let bucket = (cost + estimate) as usize % BUCKETS;
        let after = core::mem::replace(&mut self.heads[bucket], node);
        self.visits.get_mut(after as usize).into_iter().for_each(|visit| visit.before = node);
        let visit = &mut self.visits[node as usize];
        *visit = Visit { cost, before: NONE, after, direction, bucket: bucket as u16, ..*visit };
    }

    #[inline(always)]
    fn take(&mut self, bucket: &mut usize) -> Option<u32> {
        *bucket = (*bucket..*bucket + BUCKETS).find(|bucket| self.heads[bucket % BUCKETS] != NONE)?;
        Some(self.heads[*bucket % BUCKETS]).inspect(|&node| self.unlink(node))
    }

    #[inline(always)]
    fn unlink(&mut self, node: u32) {
        let Visit { before, after, bucket, .. } = self.visits[node as usize];
        *self.visits.get_mut(before as usize).map_or(&mut self.heads[usize::from(bucket)], |it| &mut it.after) = after;
        self.visits.get_mut(after as usize).into_iter().for_each(|visit| visit.before = before);
    }
}
