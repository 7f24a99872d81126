//! Decides what each hard island is given, under the tick's budget.
//!
//! A soft constraint sags by its load times its bodies' inverse masses times the square of the sub-step. That is known
//! before it happens, and is still known while a hard island is being kept from it.
//!
//! Every decision follows from state and counted work. A unit of work is one contact through one sub-step.

mod allocation;
mod contacts;
mod islands;
mod joints;
mod load;

use self::allocation::Allocator;
use self::contacts::ContactDemands;
use self::islands::HardIslands;
use self::joints::Strain;
use self::load::Loads;
use super::body_view::BodyView;
use super::constrained::Constrained;
use super::demand::Demand;
use super::direct::{self, Patterns};
use super::entry::Entry;
use super::entry::{DIRECT, READ_ONLY};
use super::extra_rows::ExtraRows;
use super::riders::Rider;
use crate::memory::Arena;
use crate::physics::constants::SUB_STEPS;
use crate::physics::contacts::Contacts;
use crate::physics::joints::{Joints, Record};
use crate::threads::team::ThreadTeam;
use crate::{Capacities, Effort};

/// A starved link is lent inertia until its tension swings it by no more than this phase in a sub-step.
const LINK_RADIANS_PER_SUB_STEP: f32 = 0.3;

/// A body that bears this many times its own weight makes the iteration slow, and not only soft.
const STIFF_LOAD_RATIO: f32 = 4.0;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    crate::memory::layout::bytes_of::<u32>(capacities.moving_bodies() as u64)
        + crate::memory::layout::bytes_of::<Strain>(capacities.joints as u64)
        + load::scratch_bytes(capacities)
        + islands::scratch_bytes(capacities)
        + direct::pattern_bytes(capacities)
}

/// Of a soft constraint that gives way by `sag`, in the base batch.
#[inline(always)]
fn compliance(sag: f32, tick_seconds: f32) -> f32 {
    let seconds = tick_seconds / SUB_STEPS as f32;
    sag * seconds * seconds
}

/// What was found in working out the constraints' demands.
#[derive(Default)]
pub(super) struct Demands<'a> {
    articulations: &'a [u32],
    strains: &'a [Strain],
}

impl<'a> Demands<'a> {
    /// Gives each of the entries its demand.
    pub fn judge(
        view: &BodyView<'_>,
        entries: &mut [Entry],
        (contacts, joints): (&Contacts<'_>, &mut Joints<'_>),
        (constrained, riders, extra): (Constrained<'_>, &[Rider], &ExtraRows<'_>),
        scratch: &'a Arena<'_>,
        team: &ThreadTeam<'_>,
    ) -> Self {
        if entries.is_empty() {
            return Self::default();
        }
        let (of_contacts, of_joints) = entries.split_at_mut(entries.partition_point(|entry| !entry.is_joint()));
        let Loads { bodies: loads, articulations } =
            Loads::new(view, (of_joints, &joints.graph), (constrained, riders, extra), scratch, team);
        let (links, manifolds) = (&*contacts.links, &*contacts.manifolds);
        ContactDemands { loads, links, manifolds, gravity: view.gravity, tick_seconds: view.tick_seconds }
            .judge(of_contacts, team);
        Self { articulations, strains: joints::judge(view, loads, (of_joints, &mut joints.list), scratch, team) }
    }
}

pub(super) struct Plan<'a> {
    strains: &'a [Strain],
    view: &'a BodyView<'a>,
    islands: HardIslands<'a>,
    pub patterns: Patterns<'a>,
    /// The counts of sub-steps that have a batch, each of which is one bit.
    batches: u32,
    /// Without the direct solver's iterations, which are known only afterwards.
    effort: Effort,
}

impl<'a> Plan<'a> {
    pub fn new(
        view: &'a BodyView<'a>,
        (entries, Demands { articulations, strains }, extra): (&[Entry], Demands<'a>, &ExtraRows<'_>),
        joints: &[Record],
        budget: u32,
        scratch: &'a Arena<'_>,
    ) -> Self {
        let mut islands = HardIslands::find(
            (entries, extra),
            (view.awake, articulations),
            |island| allocation::is_hopeful(island, budget),
            scratch,
        );
        let mut patterns = Patterns::new(view.awake, islands.entries.len(), scratch);
        let (batches, effort) =
            Allocator::new(view, (joints, strains), budget, &mut patterns).allocate(&mut islands, scratch);
        Self { strains, view, islands, patterns, batches, effort }
    }

    /// Each one's count of sub-steps.
    pub fn batches(&self) -> impl Iterator<Item = u32> {
        (0..u32::BITS).map(|bit| self.batches & 1 << bit).filter(|&count| count != 0)
    }

    /// The awake rows that the direct solver has in one batch, in its order.
    pub fn direct_bodies(&self, sub_steps: u32) -> impl Iterator<Item = u32> {
        self.patterns.of_batch(sub_steps).flat_map(|pattern| self.patterns.rows(pattern)).copied()
    }

    /// Of one batch: the direct solver's, in its order, and then the others.
    pub fn entries(&self, sub_steps: u32) -> impl Iterator<Item = &Entry> {
        let (entries, islands) = (&*self.islands.entries, self.islands.list.iter());
        let direct = self.patterns.of_batch(sub_steps).flat_map(|pattern| &entries[pattern.entries()]);
        let of_batch = islands.filter(move |island| u32::from(island.sub_steps) == sub_steps);
        direct.chain(of_batch.flat_map(|island| &entries[island.range()]).filter(|entry| entry.colour != DIRECT))
    }

    /// The awake rows that may not sleep yet, since they would keep their sag. Those that are served sleep first.
    pub fn waiting<'s>(&self, scratch: &'s Arena<'_>) -> &'s [u32] {
        let (list, of_row) = (&*self.islands.list, self.islands.of_row);
        let of_row = if list.iter().any(|island| island.is_waiting != 0) { of_row } else { &[] };
        let rows =
            (0..).zip(of_row).filter(|&(_, &index)| list.get(index as usize).is_some_and(|it| it.is_waiting != 0));
        let waiting = scratch.scratch(rows.clone().count());
        waiting.iter_mut().zip(rows).for_each(|(place, (row, _))| *place = row);
        waiting
    }

    pub fn is_held(&self, row: u32) -> bool {
        self.islands.list[self.islands.of_row[row as usize] as usize].sub_steps == islands::Island::HELD
    }

    pub fn is_base(&self, row: u32) -> bool {
        self.sub_steps_of(row) == 0
    }

    /// Zero in the base batch.
    pub fn sub_steps_of(&self, row: u32) -> u32 {
        let island = self.islands.of_row.get(row as usize).and_then(|&index| self.islands.list.get(index as usize));
        island.map_or(0, |island| island.sub_steps.into())
    }

    pub fn retain_base<'e>(&self, entries: &'e mut [Entry]) -> &'e [Entry] {
        if self.islands.list.iter().all(|island| island.sub_steps == 0) {
            return entries;
        }
        let mut count = 0;
        for index in 0..entries.len() {
            entries[count] = entries[index];
            count += usize::from(self.is_base(entries[index].dynamic_row() as u32));
        }
        &entries[..count]
    }

    /// The bodies of the stiff joints that the budget had no room for, each with some inertia to lend it.
    ///
    /// A link under tension is a stiff spring about its own centre, and one with too little inertia for the sub-step flails
    /// and tears the chain (Andrews, Teichmann and Kry). With this a starved chain only stretches.
    pub fn starved_joints(&self) -> impl Iterator<Item = (usize, f32)> {
        self.islands.list.iter().flat_map(move |island| {
            let seconds = self.view.tick_seconds / f32::from(island.sub_steps.max(SUB_STEPS as u16));
            let is_starved =
                |entry: &&Entry| entry.is_joint() && entry.colour != DIRECT && entry.demand.is(Demand::STIFF);
            self.islands.entries[island.range()].iter().filter(is_starved).flat_map(move |entry| {
                let period = seconds / LINK_RADIANS_PER_SUB_STEP;
                let sides = entry.rows.into_iter().zip(self.strains[entry.constraint as usize].tensions);
                sides
                    .filter(|(row, _)| row & READ_ONLY == 0)
                    .map(move |(row, tension)| (row as usize, tension * period * period))
            })
        })
    }

    pub fn effort(&self, direct: direct::Work) -> Effort {
        Effort {
            spent: self.effort.spent + direct.spent,
            ran_out: self.effort.ran_out || direct.ran_out,
            ..self.effort
        }
    }
}
