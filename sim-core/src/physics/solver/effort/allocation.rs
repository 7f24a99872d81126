//! Shares the budget among the hard islands, the most severe first.
//!
//! | An island that | Is given |
//! |---|---|
//! | Bears a great load, takes an unequal impact or is tall, and whose graph is sparse or small | A direct solve of all of it |
//! | Is too large for that | A direct solve of each stiff articulation, and more sub-steps for the rest |
//! | Is only thin, small or fast | More sub-steps |

use glam::Vec3;

use super::islands::{HardIslands, Island};
use super::joints::Strain;
use crate::Effort;
use crate::lanes::Lanes;
use crate::memory::Arena;
use crate::physics::constants::{MAX_SUB_STEPS, SUB_STEPS};
use crate::physics::joints::Record;
use crate::physics::solver::body_view::BodyView;
use crate::physics::solver::demand::Demand;
use crate::physics::solver::direct::{Pattern, Patterns};
use crate::physics::solver::entry::Entry;
use crate::physics::solver::entry::{DIRECT, readable};

const BASE: u32 = SUB_STEPS as u32;

/// Work in one sub-step, against a contact's 1. A batch has its own, for its passes and their half-empty blocks.
const JOINT_WORK: u64 = 4;
const BATCH_WORK: u64 = 32;
/// The direct solver's joints get this many times the sub-steps that their motion needs, since theirs is the greater load.
const DIRECT_MARGIN: f32 = 3.0;
/// About the least that a direct solve takes, for each constraint.
const CLAIM_WORK: u64 = 128;
/// Friction can take this many times the least work. Sub-steps that left no room for it would do harm.
const FRICTION_HEADROOM: u64 = 6;
/// Islands whose demand is only passing have the budget over this.
const PASSING_DIVISOR: u64 = 25;
/// A jointed island with more constraints could not be solved directly from that share.
const FEW_CONSTRAINTS: u32 = 8;
/// Of any point, in metres a second.
const HELD_SPEED: f32 = 0.05;
/// A new stack falls for this many ticks before its loads are known.
const HELD_FALL_TICKS: f32 = 4.0;
/// Beyond these sub-steps, even a dense heap is better solved directly.
const DENSE_SUB_STEPS: u32 = 64;

/// Of one sub-step, with its bodies at a quarter each.
fn sub_step_work(island: &Island) -> u64 {
    u64::from(island.contacts) + JOINT_WORK * u64::from(island.joints) + u64::from(island.bodies).div_ceil(4)
}

/// Beyond its share of the base batch. Copying it there and back is about one sub-step.
fn extra_work(island: &Island, sub_steps: u32) -> u64 {
    sub_step_work(island) * u64::from(sub_steps.saturating_sub(BASE) + 1)
}

/// With so many loops, its factors fill in and its contacts are slow to settle. A large, mild island may have few.
fn is_dense(island: &Island) -> bool {
    let (constraints, is_mild) = (island.contacts + island.joints, island.demand.severity() <= 1 && island.bodies > 48);
    constraints > if is_mild { island.bodies + island.bodies / 4 + 8 } else { 2 * island.bodies + 64 }
}

fn prefers_direct(island: &Island) -> bool {
    let demand = island.demand;
    let is_small_and_thin = island.joints == 0 && island.contacts <= 2 * FEW_CONSTRAINTS && demand.severity() > 0;
    demand.is(Demand::IMPACT)
        || (demand.is(Demand::PASSING) && is_small_and_thin)
        || match is_dense(island) {
            true => demand.is(Demand::STIFF) && demand.sub_steps() > DENSE_SUB_STEPS,
            false => demand.is(Demand::STIFF) || demand.is(Demand::TALL),
        }
}

/// Whether anything could be done for it.
pub fn is_hopeful(island: &Island, budget: u32) -> bool {
    let budget = u64::from(budget);
    match is_lasting(island) {
        true => island.joints > 0 || extra_work(island, 2 * BASE) <= budget,
        false => island.demand.is(Demand::PASSING) && extra_work(island, 2 * BASE) <= budget / PASSING_DIVISOR,
    }
}

fn is_lasting(island: &Island) -> bool {
    prefers_direct(island) || island.demand.is(Demand::STIFF) || island.demand.sub_steps() > BASE
}

pub struct Allocator<'a, 'p> {
    view: &'a BodyView<'a>,
    joints: &'a [Record],
    strains: &'a [Strain],
    patterns: &'a mut Patterns<'p>,
    /// Neither spent nor reserved.
    left: u64,
    batches: u32,
    effort: Effort,
}

impl<'a, 'p> Allocator<'a, 'p> {
    pub fn new(
        view: &'a BodyView<'a>,
        (joints, strains): (&'a [Record], &'a [Strain]),
        budget: u32,
        patterns: &'a mut Patterns<'p>,
    ) -> Self {
        Self {
            view,
            joints,
            strains,
            patterns,
            left: budget.into(),
            batches: 0,
            effort: Effort { budget, ..Effort::default() },
        }
    }

    /// Returns the batches' counts of sub-steps, as bits, and what has been spent so far.
    pub fn allocate(mut self, islands: &mut HardIslands<'_>, scratch: &Arena<'_>) -> (u32, Effort) {
        // Direct solves come first, since one large island could use any number of sub-steps.
        let claim = |island: &Island| if prefers_direct(island) { CLAIM_WORK * u64::from(island.len) } else { 0 };
        let claims = islands.list.iter().map(claim).filter(|&work| work <= self.left);
        let (mut claimed, budget) = (claims.sum::<u64>(), self.left);
        for &index in islands.order {
            let island = &mut islands.list[index as usize];
            if island.len > 0 && prefers_direct(island) {
                claimed -= Some(claim(island)).filter(|&work| work <= budget).unwrap_or(0);
                self.solve_directly(island, &mut islands.entries[island.range()], claimed, scratch);
                if island.sub_steps == 0 {
                    self.effort.ran_out = true;
                    island.is_waiting = (self.patterns.len() > 0 && FRICTION_HEADROOM * claim(island) <= budget).into();
                    if island.is_waiting != 0 && self.may_hold(island, &islands.entries[island.range()]) {
                        island.sub_steps = Island::HELD;
                    }
                }
            }
        }
        for &index in islands.order {
            let island = &mut islands.list[index as usize];
            if island.sub_steps == 0 && is_lasting(island) {
                self.add_sub_steps(island, &mut islands.entries[island.range()], islands.articulations, scratch);
            }
        }
        let spare = self.left.saturating_sub(u64::from(self.effort.budget) / PASSING_DIVISOR);
        self.left -= spare;
        for &index in islands.order {
            let island = &mut islands.list[index as usize];
            if island.len > 0 && !is_lasting(island) {
                self.ease_passing(island, &mut islands.entries[island.range()], scratch);
            }
            self.effort.islands += u32::from(island.sub_steps != 0 && island.sub_steps != Island::HELD);
        }
        self.patterns.share_out(self.left + spare);
        (self.batches, self.effort)
    }

    /// Leaves what others have `claimed` before it takes more than its least. So the same islands are served on each tick,
    /// and none is pumped by being stretched and corrected in turn.
    fn solve_directly(&mut self, island: &mut Island, entries: &mut [Entry], claimed: u64, scratch: &Arena<'_>) {
        let Some(pattern) = self.analyse(entries, island.first, island.has_extra_rows != 0, scratch) else { return };
        // Contacts keep their rows through the tick, so an exact solve of them needs no sub-steps.
        let least = if island.joints + island.has_extra_rows == 0 { 1 } else { BASE };
        let wanted = self.wanted_by_joints(entries, DIRECT_MARGIN).max(least);
        let work = |_: &Patterns<'_>, sub_steps| {
            (sub_step_work(island) * u64::from(sub_steps / 2), pattern.reserve(sub_steps))
        };
        let (mut most, headroom) = (wanted, if island.contacts > 0 { FRICTION_HEADROOM } else { 1 });
        while most > BASE && headroom * pattern.reserve(most) + claimed > self.left {
            most /= 2;
        }
        if let Some(sub_steps) = self.afford(least, most, work) {
            self.patterns.accept(pattern);
            self.patterns.assign(self.patterns.len() - 1, sub_steps);
            entries.iter_mut().for_each(|entry| entry.colour = DIRECT);
            island.sub_steps = sub_steps as u16;
            self.effort.ran_out |= sub_steps < wanted;
        }
    }

    /// Whether it stands on something and at most sinks, and would be crushed in the base batch while it waits for its turn.
    fn may_hold(&self, island: &Island, entries: &[Entry]) -> bool {
        let (bodies, awake, fall) = (self.view.bodies, self.view.awake, self.view.gravity * self.view.tick_seconds);
        let mut rows = entries.iter().flat_map(|entry| entry.rows).map(readable).filter(|&row| row < awake);
        let fall_ticks = |row: usize| bodies.velocity_of(row).dot(fall) * fall.length_squared().recip_above(0.0);
        // What sinks also shudders.
        let sinks = rows.clone().any(|row| fall_ticks(row) > 0.5);
        let is_still = |row: usize| {
            let (most, sinking) = match bodies.is_dynamic(row) {
                true if sinks => (HELD_SPEED + fall.length(), fall * fall_ticks(row).clamp(0.0, HELD_FALL_TICKS)),
                true => (HELD_SPEED, Vec3::ZERO),
                false => (0.0, Vec3::ZERO),
            };
            let turning =
                bodies.spin_of(row).length() * (self.view.shape(row).half.length() + self.view.shape(row).radius);
            (bodies.velocity_of(row) - sinking).length() + turning <= most
                && [bodies.force.get(row), bodies.torque.get(row)] == [[0.0; 3]; 2]
        };
        island.joints + island.has_extra_rows == 0
            && entries.iter().any(|entry| entry.dynamic_rows().is_none())
            && rows.all(is_still)
    }

    fn ease_passing(&mut self, island: &mut Island, entries: &mut [Entry], scratch: &Arena<'_>) {
        if island.joints == 0 && !is_dense(island)
            || island.joints > 0 && island.contacts + island.joints <= FEW_CONSTRAINTS
        {
            self.solve_directly(island, entries, 0, scratch);
        }
        if island.sub_steps == 0 && island.joints > 0 && extra_work(island, 2 * BASE) <= self.left {
            let work = |_: &Patterns<'_>, sub_steps| (extra_work(island, sub_steps), 0);
            // Limbs that only lie on each other are the least in need, so they leave most of the share.
            let is_ample = 4 * self.left > 3 * (u64::from(self.effort.budget) / PASSING_DIVISOR);
            let wanted = self.wanted_by_joints(entries, 1.0).max(if is_ample { 2 * BASE } else { BASE });
            island.sub_steps = self.afford(2 * BASE, wanted, work).unwrap_or(0) as u16;
        }
    }

    fn add_sub_steps(
        &mut self,
        island: &mut Island,
        entries: &mut [Entry],
        articulations: &[u32],
        scratch: &Arena<'_>,
    ) {
        let (first_pattern, contacts) = (self.patterns.len(), entries.len().min(island.contacts as usize));
        let by_joints = self.solve_articulations(island, &mut entries[contacts..], articulations, scratch);
        let (wanted, patterns) = (by_joints.max(island.contact_demand.sub_steps()), first_pattern..self.patterns.len());
        let least = if patterns.is_empty() { 2 * BASE } else { BASE };
        let work = |all: &Patterns<'_>, sub_steps| {
            (extra_work(island, sub_steps), patterns.clone().map(|index| all.get(index).reserve(sub_steps)).sum())
        };
        let given = if entries.is_empty() { None } else { self.afford(least, wanted.min(MAX_SUB_STEPS), work) };
        patterns.for_each(|index| self.patterns.assign(index, given.expect("their room was held back")));
        island.sub_steps = given.unwrap_or(0) as u16;
        self.effort.ran_out |= given.unwrap_or(BASE) < wanted;
    }

    /// Gives the direct solver each stiff articulation that there is room for at the base count of sub-steps. Returns the
    /// count that the joints then want.
    fn solve_articulations(
        &mut self,
        island: &Island,
        joints: &mut [Entry],
        articulations: &[u32],
        scratch: &Arena<'_>,
    ) -> u32 {
        let demand_of = |joints: &[Entry]| joints.iter().fold(Demand::NONE, |all, entry| all.and(entry.demand));
        let mut held_back = extra_work(island, BASE) + self.opening_work(BASE);
        if !demand_of(joints).is(Demand::STIFF) || held_back + Pattern::least_work(1) > self.left {
            return demand_of(joints).sub_steps().max(self.wanted_by_joints(joints, 1.0));
        }
        let (mut first, mut wanted) = (island.first + island.contacts, BASE);
        let articulation = |entry: &Entry| articulations[entry.dynamic_row()];
        joints.sort_unstable_by_key(|entry| (articulation(entry), entry.constraint));
        for joints in joints.chunk_by_mut(|a, b| articulation(a) == articulation(b)) {
            let may_fit =
                demand_of(joints).is(Demand::STIFF) && held_back + Pattern::least_work(joints.len()) <= self.left;
            let pattern = if may_fit { self.analyse(joints, first, true, scratch) } else { None };
            if let Some(pattern) = pattern.filter(|pattern| held_back + pattern.reserve(BASE) <= self.left) {
                (held_back, wanted) =
                    (held_back + pattern.reserve(BASE), wanted.max(self.wanted_by_joints(joints, DIRECT_MARGIN)));
                self.patterns.accept(pattern);
                joints.iter_mut().for_each(|entry| entry.colour = DIRECT);
            } else {
                wanted = wanted.max(demand_of(joints).sub_steps()).max(self.wanted_by_joints(joints, 1.0));
            }
            first += joints.len() as u32;
        }
        wanted
    }

    /// The analysis is paid for whatever comes of it.
    fn analyse(&mut self, entries: &[Entry], first: u32, is_partial: bool, scratch: &Arena<'_>) -> Option<Pattern> {
        if Pattern::least_work(entries.len()) > self.left {
            return None;
        }
        self.spend(Pattern::analysis_work(entries.len()));
        let has_contacts = !entries.iter().all(Entry::is_joint);
        Some(self.patterns.analyse(entries, first, self.joints, is_partial, scratch)?.expecting(has_contacts))
    }

    fn wanted_by_joints(&self, entries: &[Entry], margin: f32) -> u32 {
        let joints = entries.iter().filter(|entry| entry.is_joint());
        joints.map(|entry| self.strains[entry.constraint as usize].sub_steps(margin)).fold(1, u32::max)
    }

    /// Takes the most sub-steps from `least` to `most` that there is room for. `work` gives what a count is sure to spend,
    /// and what the direct solver may.
    fn afford(&mut self, least: u32, most: u32, work: impl Fn(&Patterns<'_>, u32) -> (u64, u64)) -> Option<u32> {
        let counts = core::iter::successors(Some(most), |count| Some(count / 2)).take_while(|&count| count >= least);
        let mut offers = counts.map(|count| (count, work(self.patterns, count), self.opening_work(count)));
        let (count, (sure, reserved), opening) =
            offers.find(|(_, (sure, reserved), opening)| sure + reserved + opening <= self.left)?;
        self.spend(sure + opening);
        self.left -= reserved;
        self.batches |= count;
        Some(count)
    }

    fn opening_work(&self, sub_steps: u32) -> u64 {
        if self.batches & sub_steps == 0 { BATCH_WORK * u64::from(sub_steps) } else { 0 }
    }

    fn spend(&mut self, work: u64) {
        self.left -= work;
        self.effort.spent += work as u32;
    }
}
