//! Solves the hard islands, in one batch for each count of sub-steps. Each batch works on copies of its bodies.

use super::batch::{Batch, Constraints};
use super::body_view::BodyView;
use super::direct::{Planned, Work};
use super::effort::Plan;
use super::entry::Entry;
use super::entry::{READ_ONLY, readable};
use super::extra_rows::ExtraRows;
use super::motion::{self, Motions, Outcome};
use super::riders::Rider;
use super::sub_step::SubStep;
use crate::Capacities;
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::threads::team::ThreadTeam;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let constraints = capacities.contacts as u64 + capacities.joints as u64;
    let bodies = if constraints == 0 { 0 } else { capacities.moving_bodies() as u64 };
    bytes_of::<Outcome>(bodies)
        + 2 * bytes_of::<u32>(bodies)
        + bytes_of::<Entry>(constraints)
        + bytes_of::<Rider>(capacities.characters as u64)
        + motion::subset_bytes(bodies)
}

pub(super) struct Promoted<'a> {
    /// For the base batch to take over, once it has run.
    pub outcomes: &'a [Outcome],
    pub direct_work: Work,
}

/// `base` is as it is before any sub-step.
pub(super) fn solve<'a>(
    view: &BodyView<'_>,
    plan: &Plan<'_>,
    (base, riders, extra): (&mut Motions<'_>, &[Rider], &mut ExtraRows<'_>),
    constraints: &mut Constraints<'_, '_>,
    scratch: &'a Arena<'_>,
    team: &ThreadTeam<'_>,
) -> Promoted<'a> {
    let room = if plan.batches().next().is_some() { view.awake } else { 0 };
    let (outcomes, mut count, mut direct_work) = (scratch.scratch::<Outcome>(room), 0, Work::default());
    let mut numbering = Numbering { local_rows: scratch.scratch(room), rows: scratch.scratch(room), len: 0 };
    numbering.local_rows.fill(NONE);
    for sub_steps in plan.batches() {
        scratch.scoped(|scratch| {
            let step = SubStep::promoted(sub_steps, view.tick_seconds);
            plan.direct_bodies(sub_steps).for_each(|row| numbering.add(row));
            extra.bodies().filter(|&row| plan.sub_steps_of(row) == sub_steps).for_each(|row| numbering.add(row));
            let entries = numbering.entries(plan, sub_steps, scratch);
            let (riders, rows) = (numbering.riders(riders, scratch), &numbering.rows[..numbering.len]);
            let direct = Planned::new(&plan.patterns, sub_steps, rows);
            let motions = &mut base.subset(rows, step, direct.is_some(), scratch);
            let local = &|row: u32| numbering.local_rows[row as usize];
            direct_work += Batch { step, entries, riders, extra: (extra, local), motions, direct }.solve(
                view,
                constraints,
                scratch,
                team,
            );

            for (local, &row) in rows.iter().enumerate().filter(|&(_, &row)| view.inverse_mass(row as usize) > 0.0) {
                (outcomes[count], count) = (motions.outcome(local, row), count + 1);
                base.stop_tracking(row);
            }
            numbering.clear();
        });
    }
    Promoted { outcomes: &outcomes[..count], direct_work }
}

/// The rows of one batch.
struct Numbering<'a> {
    /// By awake row.
    local_rows: &'a mut [u32],
    /// The reverse.
    rows: &'a mut [u32],
    len: usize,
}

impl Numbering<'_> {
    fn add(&mut self, row: u32) {
        if let Some(local @ &mut NONE) = self.local_rows.get_mut(readable(row)) {
            (*local, self.rows[self.len]) = (self.len as u32, row & !READ_ONLY);
            self.len += 1;
        }
    }

    fn entries<'a>(&mut self, plan: &Plan<'_>, sub_steps: u32, scratch: &'a Arena<'_>) -> &'a [Entry] {
        let entries = scratch.scratch::<Entry>(plan.entries(sub_steps).count());
        for (place, entry) in entries.iter_mut().zip(plan.entries(sub_steps)) {
            entry.rows.into_iter().for_each(|row| self.add(row));
            *place = *entry;
        }
        let resting_row = padded(self.len) as u32;
        for row in entries.iter_mut().flat_map(|entry| &mut entry.rows) {
            *row = self.local_rows.get(readable(*row)).unwrap_or(&resting_row) | *row & READ_ONLY;
        }
        entries
    }

    /// In the order of their grounds' rows.
    fn riders<'a>(&self, all: &[Rider], scratch: &'a Arena<'_>) -> &'a mut [Rider] {
        let riders = scratch.scratch::<Rider>(all.len());
        riders.iter_mut().zip(all).for_each(|(to, from)| *to = from.on(self.local_rows[from.row as usize]));
        let riders = super::riders::retain(riders, |row| row != NONE);
        riders.sort_unstable_by_key(Rider::order);
        riders
    }

    fn clear(&mut self) {
        self.rows[..core::mem::take(&mut self.len)].iter().for_each(|&row| self.local_rows[row as usize] = NONE);
    }
}
