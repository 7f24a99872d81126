//! Finds the islands that have a demand, and gathers their constraints.

use bytemuck::{Pod, Zeroable};

use crate::Capacities;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::solver::demand::Demand;
use crate::physics::solver::entry::Entry;
use crate::physics::solver::extra_rows::ExtraRows;
use crate::physics::union_find::UnionFind;

/// From here on, islands keep their order whatever their loads do.
const GRAVE_SEVERITY: u8 = 4;

pub const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let constraints = capacities.contacts as u64 + capacities.joints as u64;
    let bodies = if constraints == 0 { 0 } else { capacities.moving_bodies() as u64 };
    3 * bytes_of::<u32>(bodies) + bytes_of::<Island>(bodies) + bytes_of::<Entry>(constraints)
}

/// Dynamic bodies that touch or are jointed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Island {
    pub bodies: u32,
    pub contacts: u32,
    pub joints: u32,
    /// Of its entries, once they are gathered.
    pub first: u32,
    pub len: u32,
    /// Whether it would have had a direct solve, but for other islands.
    pub is_waiting: u32,
    /// Whether wheels or water act on it.
    pub has_extra_rows: u32,
    /// What it has been given. With zero it stays in the base batch.
    pub sub_steps: u16,
    pub demand: Demand,
    /// That of its contacts alone.
    pub contact_demand: Demand,
}

impl Island {
    /// In place of a count of sub-steps, for one that is in no batch and stays as it is.
    pub const HELD: u16 = u16::MAX;

    pub fn range(&self) -> core::ops::Range<usize> {
        self.first as usize..(self.first + self.len) as usize
    }
}

#[derive(Default)]
pub struct HardIslands<'a> {
    pub list: &'a mut [Island],
    /// Indices into the list, the most severe first.
    pub order: &'a [u32],
    /// By awake row, its index in the list or [`NONE`]. Empty if the list is.
    pub of_row: &'a [u32],
    /// By awake row, the first of the rows that joints alone tie it to.
    pub articulations: &'a [u32],
    pub entries: &'a mut [Entry],
}

impl<'a> HardIslands<'a> {
    /// `entries` has the contacts and then the joints. Only the islands that are `hopeful` have theirs gathered.
    pub fn find(
        (entries, extra): (&[Entry], &ExtraRows<'_>),
        (awake, articulations): (usize, &'a [u32]),
        hopeful: impl Fn(&Island) -> bool,
        scratch: &'a Arena<'_>,
    ) -> Self {
        if entries.iter().fold(Demand::NONE, |all, entry| all.and(entry.demand)) == Demand::NONE {
            return Self::default();
        }
        let (contacts, joints) = entries.split_at(entries.partition_point(|entry| !entry.is_joint()));
        let parents = scratch.scratch(awake);
        parents
            .iter_mut()
            .zip(0..)
            .for_each(|(parent, row)| *parent = *articulations.get(row as usize).unwrap_or(&row));
        let mut sets = UnionFind::resume(parents);
        contacts.iter().filter_map(Entry::dynamic_rows).for_each(|[a, b]| sets.join(a, b));
        extra.footings.links().for_each(|([a, b], _)| sets.join(a as usize, b as usize));
        let roots = sets.roots();

        let (list, of_row, mut count) = (scratch.scratch::<Island>(awake), scratch.scratch::<u32>(awake), 0);
        of_row.fill(NONE);
        for entry in entries.iter().filter(|entry| entry.demand != Demand::NONE) {
            let index = &mut of_row[roots[entry.dynamic_row()] as usize];
            if *index == NONE {
                (list[count], *index, count) = (Island::zeroed(), count as u32, count + 1);
            }
            let island = &mut list[*index as usize];
            island.demand = island.demand.and(entry.demand);
            island.contact_demand =
                island.contact_demand.and(if entry.is_joint() { Demand::NONE } else { entry.demand });
        }
        let list = &mut list[..count];
        for (row, &root) in roots.iter().enumerate() {
            of_row[row] = of_row[root as usize];
            list.get_mut(of_row[row] as usize).into_iter().for_each(|island| island.bodies += 1);
        }
        for row in extra.bodies() {
            list.get_mut(of_row[row as usize] as usize).into_iter().for_each(|island| island.has_extra_rows = 1);
        }
        let island_of = |entry: &Entry| of_row[entry.dynamic_row()] as usize;
        contacts.iter().for_each(|entry| list.get_mut(island_of(entry)).into_iter().for_each(|it| it.contacts += 1));
        joints.iter().for_each(|entry| list.get_mut(island_of(entry)).into_iter().for_each(|it| it.joints += 1));

        let mut end = 0;
        for island in list.iter_mut() {
            island.first = if hopeful(island) { end } else { NONE };
            end += if island.first == NONE { 0 } else { island.contacts + island.joints };
        }
        let gathered = scratch.scratch::<Entry>(end as usize);
        for entry in entries.iter().take_while(|_| end > 0) {
            if let Some(island) = list.get_mut(island_of(entry)).filter(|island| island.first != NONE) {
                gathered[island.range().end] = *entry;
                island.len += 1;
            }
        }
        list.iter_mut().filter(|island| island.first == NONE).for_each(|island| island.first = 0);

        let order = scratch.scratch::<u32>(count);
        order.iter_mut().zip(0..).for_each(|(place, index)| *place = index);
        order.sort_unstable_by_key(|&index| (!list[index as usize].demand.severity().min(GRAVE_SEVERITY), index));
        Self { list, order, of_row, articulations, entries: gathered }
    }
}
