//! Orders a system's bodies for elimination, and finds which blocks of its factor are not zero.
//!
//! The order is the reverse of a breadth-first search from a far end (Cuthill and McKee). That takes a tree's leaves
//! first, so a tree has no fill at all, and a loop adds one block for each of its bodies.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::rows::roles_of;
use super::{MAX_BLOCKS, MAX_BLOCKS_PER_BODY, MAX_BODIES, MAX_ROWS, Room};
use crate::Capacities;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::joints::Record;
use crate::physics::solver::entry::Entry;
use crate::physics::solver::entry::READ_ONLY;

/// No system is allowed more than this many times what it had reserved.
const MOST_ALLOWANCE: u64 = 32;

pub const fn pattern_bytes(capacities: &Capacities) -> u64 {
    let Room { bodies, blocks, rows } = Room::of(capacities);
    let kept = bytes_of::<Pattern>(bodies) + 2 * bytes_of::<u32>(bodies) + bytes_of::<u32>(blocks);
    let by_row = bytes_of::<u32>(if rows == 0 { 0 } else { capacities.moving_bodies() as u64 });
    kept + by_row + 7 * bytes_of::<u32>(bodies) + bytes_of::<[u32; 2]>(2 * rows)
}

/// One system: some constraints that are solved together, and their bodies.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Pattern {
    first_entry: u32,
    pub entry_count: u32,
    first_body: u32,
    pub bodies: u32,
    first_block: u32,
    /// Off the diagonal.
    pub blocks: u32,
    pub rows: u32,
    /// The products of two blocks that one factorisation takes.
    products: u32,
    /// Whether any row has a bound, and so may need more than one iteration.
    is_bounded: u32,
    /// Whether constraints outside it act on its bodies.
    pub is_partial: u32,
    /// The steps that it is sure of for finding its active set.
    search_steps: u32,
    sub_steps: u32,
    /// The most work that it may do.
    pub allowance: u32,
}

impl Pattern {
    pub fn entries(&self) -> Range<usize> {
        self.first_entry as usize..(self.first_entry + self.entry_count) as usize
    }

    /// No system of this many constraints takes less, with its analysis.
    pub fn least_work(entries: usize) -> u64 {
        24 * entries as u64
    }

    pub fn analysis_work(entries: usize) -> u64 {
        3 * entries as u64
    }

    pub fn factor_work(&self) -> u32 {
        3 * self.bodies + self.blocks + self.products + self.rows / 2
    }

    /// Of one iteration, without a factorisation.
    pub fn step_work(&self) -> u32 {
        2 * self.bodies + self.blocks / 2 + self.rows / 2
    }

    /// Each sub-step has one for its speeds and one for its errors, and the tick ends with two more.
    pub fn solves(&self, sub_steps: u32) -> u32 {
        sub_steps * (2 + self.is_partial) + 2
    }

    /// A solve with bounds is sure of one step to try its guess, and one to fall back on.
    pub fn steps_per_solve(&self) -> u32 {
        1 + self.is_bounded
    }

    /// Contacts may need a whole search, and a stack that is refused one collapses. Joints hold without it.
    pub fn expecting(self, has_contacts: bool) -> Self {
        Self { search_steps: if has_contacts { super::interior_point::MAX_STEPS } else { 16 }, ..self }
    }

    /// Enough for those, and for one search for the active set if it has bounds.
    pub fn reserve(&self, sub_steps: u32) -> u64 {
        let steps = self.solves(sub_steps) * self.steps_per_solve() + self.is_bounded * self.search_steps;
        u64::from(steps) * u64::from(self.factor_work() + self.step_work())
    }
}

/// The systems of one tick.
pub struct Patterns<'a> {
    list: &'a mut [Pattern],
    len: usize,
    used: Room,
    /// For each system, its bodies' awake rows in the order of elimination.
    rows: &'a mut [u32],
    /// For each body, where its list of later bodies ends among its system's.
    ends: &'a mut [u32],
    /// For each body, the later ones that it has a block with, in order.
    later: &'a mut [u32],
    /// By awake row. It is all [`NONE`] between analyses.
    numbers: &'a mut [u32],
}

impl<'a> Patterns<'a> {
    /// With room for whatever fits the limits, so that no capacity decides anything.
    pub fn new(awake: usize, entries: usize, scratch: &'a Arena<'_>) -> Self {
        let bodies = awake.min(2 * entries).min(MAX_BODIES as usize);
        let numbers = scratch.scratch::<u32>(if entries == 0 { 0 } else { awake });
        numbers.fill(NONE);
        let (list, rows, ends) = (scratch.scratch(bodies), scratch.scratch(bodies), scratch.scratch(bodies));
        let later = scratch.scratch(Room::blocks_for(bodies as u64) as usize);
        Self { list, len: 0, used: Room { bodies: 0, blocks: 0, rows: 0 }, rows, ends, later, numbers }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, index: usize) -> &Pattern {
        &self.list[index]
    }

    pub fn of_batch(&self, sub_steps: u32) -> impl Iterator<Item = &Pattern> + Clone {
        self.list[..self.len].iter().filter(move |pattern| pattern.sub_steps == sub_steps)
    }

    pub fn rows(&self, pattern: &Pattern) -> &[u32] {
        &self.rows[pattern.first_body as usize..][..pattern.bodies as usize]
    }

    pub fn sparsity(&self, pattern: &Pattern) -> super::matrix::Sparsity<'_> {
        let ends = &self.ends[pattern.first_body as usize..][..pattern.bodies as usize];
        super::matrix::Sparsity { ends, later: &self.later[pattern.first_block as usize..][..pattern.blocks as usize] }
    }

    /// Keeps the pattern that was analysed last.
    pub fn accept(&mut self, pattern: Pattern) {
        (self.list[self.len], self.len) = (pattern, self.len + 1);
        self.used.bodies += u64::from(pattern.bodies);
        self.used.blocks += u64::from(pattern.blocks);
        self.used.rows += u64::from(pattern.rows);
    }

    pub fn assign(&mut self, index: usize, sub_steps: u32) {
        let pattern = &mut self.list[index];
        (pattern.sub_steps, pattern.allowance) = (sub_steps, pattern.reserve(sub_steps) as u32);
    }

    /// Adds what is left of the budget to the allowances, in proportion.
    pub fn share_out(&mut self, left: u64) {
        let list = &mut self.list[..self.len];
        let total: u64 = list.iter().map(|pattern| u64::from(pattern.allowance)).sum();
        for pattern in list {
            let reserved = u64::from(pattern.allowance);
            pattern.allowance = (reserved + reserved * left / total).min(reserved * MOST_ALLOWANCE) as u32;
        }
    }

    /// For the `entries` of an island, which start at `first` among the plan's. `None` if they pass the solver's limits.
    pub fn analyse(
        &mut self,
        entries: &[Entry],
        first: u32,
        joints: &[Record],
        is_partial: bool,
        scratch: &Arena<'_>,
    ) -> Option<Pattern> {
        let (mut rows, mut is_bounded) = (0, false);
        for entry in entries {
            roles_of(entry, joints, |role| (rows, is_bounded) = (rows + 1, is_bounded || role.is_bounded()));
        }
        if self.used.rows + u64::from(rows) > MAX_ROWS {
            return None;
        }
        let pattern = Pattern {
            first_entry: first,
            entry_count: entries.len() as u32,
            first_body: self.used.bodies as u32,
            first_block: self.used.blocks as u32,
            rows,
            is_bounded: is_bounded.into(),
            is_partial: is_partial.into(),
            ..Pattern::zeroed()
        };
        scratch.scoped(|scratch| {
            let graph = Graph::new(entries, self.numbers, self.rows.len() - self.used.bodies as usize, scratch)?;
            self.eliminate(&graph, pattern, scratch)
        })
    }

    /// A body's later neighbours are its own, and those of each body that was eliminated into it.
    fn eliminate(&mut self, graph: &Graph<'_>, pattern: Pattern, scratch: &Arena<'_>) -> Option<Pattern> {
        let count = graph.rows.len();
        let [order, places, first_child, next_child, marks] = [(); 5].map(|()| scratch.scratch::<u32>(count));
        graph.search(0, order, places);
        graph.search(order[count - 1], order, places);
        order.reverse();
        order.iter().zip(0..).for_each(|(&body, place)| places[body as usize] = place);
        first_child.fill(NONE);
        marks.fill(NONE);

        let most = (MAX_BLOCKS_PER_BODY * count as u64).min(MAX_BLOCKS - self.used.blocks) as usize;
        let (rows, ends) =
            (&mut self.rows[pattern.first_body as usize..], &mut self.ends[pattern.first_body as usize..]);
        let (later, mut end, mut products) = (&mut self.later[pattern.first_block as usize..], 0, 0);
        for (place, &body) in (0..).zip(&*order) {
            let start = end;
            let mut add = |later: &mut [u32], other: u32| {
                if other > place && core::mem::replace(&mut marks[other as usize], place) != place {
                    *later.get_mut(end).filter(|_| end < most)? = other;
                    end += 1;
                }
                Some(())
            };
            graph.neighbours(body).try_for_each(|other| add(later, places[other as usize]))?;
            let mut child = first_child[place as usize];
            while child != NONE {
                let of_child = if child == 0 { 0 } else { ends[child as usize - 1] }..ends[child as usize];
                of_child.into_iter().try_for_each(|index| {
                    let other = later[index as usize];
                    add(later, other)
                })?;
                child = next_child[child as usize];
            }
            later[start..end].sort_unstable();
            if let Some(&parent) = later[start..end].first() {
                next_child[place as usize] = core::mem::replace(&mut first_child[parent as usize], place);
            }
            (rows[place as usize], ends[place as usize]) = (graph.rows[body as usize], end as u32);
            products += (end - start) * (end - start + 1) / 2;
        }
        Some(Pattern { bodies: count as u32, blocks: end as u32, products: products as u32, ..pattern })
    }
}

/// Which of a system's bodies share a constraint.
struct Graph<'a> {
    /// Of each body.
    rows: &'a [u32],
    first_edges: &'a [u32],
    /// The body at the far end, and the next edge.
    edges: &'a [[u32; 2]],
}

impl<'a> Graph<'a> {
    /// `None` if there are more than `most` bodies.
    fn new(entries: &[Entry], numbers: &mut [u32], most: usize, scratch: &'a Arena<'_>) -> Option<Self> {
        let (rows, mut count) = (scratch.scratch::<u32>(most), 0);
        let mut dynamic = entries.iter().flat_map(|entry| entry.rows).filter(|row| row & READ_ONLY == 0);
        let fits = dynamic.all(|row| {
            let is_new = numbers[row as usize] == NONE;
            if is_new && count < most {
                (numbers[row as usize], rows[count], count) = (count as u32, row, count + 1);
            }
            numbers[row as usize] != NONE
        });
        let (first_edges, edges) = (scratch.scratch::<u32>(count), scratch.scratch::<[u32; 2]>(2 * entries.len()));
        first_edges.fill(NONE);
        let ends = entries.iter().filter_map(Entry::dynamic_rows).flat_map(|[a, b]| [[a, b], [b, a]]);
        for (edge, [near, far]) in (0..).zip(ends).take_while(|_| fits) {
            edges[edge as usize] = [numbers[far], core::mem::replace(&mut first_edges[numbers[near] as usize], edge)];
        }
        rows[..count].iter().for_each(|&row| numbers[row as usize] = NONE);
        fits.then_some(Self { rows: &rows[..count], first_edges, edges })
    }

    fn neighbours(&self, body: u32) -> impl Iterator<Item = u32> {
        let edge = |index: u32| self.edges.get(index as usize);
        core::iter::successors(edge(self.first_edges[body as usize]), move |&&[_, next]| edge(next)).map(|edge| edge[0])
    }

    /// Breadth first.
    fn search(&self, start: u32, order: &mut [u32], seen: &mut [u32]) {
        seen.fill(0);
        (order[0], seen[start as usize]) = (start, 1);
        let mut count = 1;
        let mut unseen = 0;
        for next in 0..order.len() {
            // Wheels may join parts that share no constraint.
            while count == next {
                if core::mem::replace(&mut seen[unseen], 1) == 0 {
                    (order[count], count) = (unseen as u32, count + 1);
                }
                unseen += 1;
            }
            for other in self.neighbours(order[next]) {
                if core::mem::replace(&mut seen[other as usize], 1) == 0 {
                    (order[count], count) = (other, count + 1);
                }
            }
        }
    }
}
