//! Solves a hard island's constraints all at once, by Newton's method over a sparse factorisation.
//!
//! An iteration passes a load from one body to the next, so it is slow where the bodies are light beside the load. A
//! factorisation does not care. It is in double precision, one system to a thread, and takes linear time for a tree.

mod active_set;
mod body;
mod friction;
mod interior_point;
mod matrix;
mod pattern;
mod problem;
mod rows;
mod sources;
mod system;
mod tension;

use bytemuck::Zeroable;

use self::body::Body;
use self::matrix::{Block, Matrix, Vector};
pub(super) use self::pattern::{Pattern, Patterns, pattern_bytes};
use self::problem::{Problem, WorkBudget};
use self::rows::{Kind, Role, Row, roles_of};
use self::sources::{Rigidity, Sources};
use self::system::{Header, System};
use super::body_view::BodyView;
use super::contacts::{BounceMeter, ContactBlock};
use super::entry::{Entry, READ_ONLY};
use super::motion::{Motions, Twist};
use super::riders::Rider;
use super::schedule::{DirectPlaces, Schedule};
use super::sub_step::SubStep;
use crate::Capacities;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::joints::Record;
use crate::threads::split::Split;
use crate::threads::team::ThreadTeam;

/// The most that one tick solves directly, whatever the budget. They bound the scratch.
const MAX_BODIES: u64 = 1536;
const MAX_ROWS: u64 = 12_288;
const MAX_BLOCKS: u64 = 6144;
/// A system with more fill is left to sub-steps.
const MAX_BLOCKS_PER_BODY: u64 = 16;

/// A rigid row is a spring this many times as stiff as its whole system is heavy. So it gives by about the inverse of this
/// of any change of speed, and much stiffer rows would take more iterations to settle.
const RIGIDITY: f64 = 1e4;

#[derive(Clone, Copy)]
struct Room {
    bodies: u64,
    blocks: u64,
    rows: u64,
}

impl Room {
    const fn of(capacities: &Capacities) -> Self {
        // Each axis of a general joint may have a spring, a motor and two limits.
        let rows = least(9 * capacities.contacts as u64 + 24 * capacities.joints as u64, MAX_ROWS);
        let bodies = least(if rows == 0 { 0 } else { capacities.moving_bodies() as u64 }, MAX_BODIES);
        Self { bodies, blocks: Self::blocks_for(bodies), rows }
    }

    const fn blocks_for(bodies: u64) -> u64 {
        least(bodies * least(bodies / 2, MAX_BLOCKS_PER_BODY), MAX_BLOCKS)
    }
}

const fn least(a: u64, b: u64) -> u64 {
    if a < b { a } else { b }
}

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let Room { bodies, blocks, rows } = Room::of(capacities);
    let per_body =
        bytes_of::<Header>(bodies) + bytes_of::<Body>(bodies) + bytes_of::<Block>(bodies) + bytes_of::<Vector>(bodies);
    per_body + bytes_of::<Block>(blocks) + bytes_of::<Row>(rows + capacities.characters as u64)
}

/// What the direct solver did.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub spent: u32,
    pub ran_out: bool,
}

impl core::ops::AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        *self = Self { spent: self.spent + other.spent, ran_out: self.ran_out || other.ran_out };
    }
}

/// The systems that one batch is to have.
pub(super) struct Planned<'a> {
    patterns: &'a Patterns<'a>,
    /// The awake row of each of the batch's rows.
    rows: &'a [u32],
}

impl<'a> Planned<'a> {
    /// `None` if it has none.
    pub fn new(patterns: &'a Patterns<'a>, sub_steps: u32, rows: &'a [u32]) -> Option<Self> {
        patterns.of_batch(sub_steps).next().map(|_| Self { patterns, rows })
    }
}

/// Some systems, one after another in each of these.
#[derive(Default)]
struct Storage<'a> {
    headers: &'a mut [Header],
    bodies: &'a mut [Body],
    steps: &'a mut [Vector],
    diagonal: &'a mut [Block],
    upper: &'a mut [Block],
    rows: &'a mut [Row],
}

/// Those systems, with their bodies' velocities, unconstrained velocities and corrections.
struct Parts<'a>(Storage<'a>, [&'a mut [Twist]; 3]);

impl Split for Parts<'_> {
    fn take_front(&mut self, systems: usize) -> Self {
        let it = &mut self.0;
        let headers = it.headers.take_front(systems);
        let sum = |count: fn(&Header) -> u32| headers.iter().map(count).sum::<u32>() as usize;
        let (bodies, blocks, rows) = (sum(|it| it.pattern.bodies), sum(|it| it.pattern.blocks), sum(|it| it.rows));
        let storage = Storage {
            headers,
            bodies: it.bodies.take_front(bodies),
            steps: it.steps.take_front(bodies),
            diagonal: it.diagonal.take_front(bodies),
            upper: it.upper.take_front(blocks),
            rows: it.rows.take_front(rows),
        };
        Self(storage, self.1.take_front(bodies))
    }
}

/// The systems of one batch. Their bodies are its first rows.
#[derive(Default)]
pub(super) struct Systems<'a> {
    patterns: Option<&'a Patterns<'a>>,
    storage: Storage<'a>,
    seconds: f64,
}

impl<'a> Systems<'a> {
    pub fn new(
        planned: Planned<'a>,
        view: &BodyView<'_>,
        (mut entries, riders, joints): (&[Entry], &[Rider], &[Record]),
        mut places: DirectPlaces,
        step: SubStep,
        scratch: &'a Arena<'_>,
    ) -> Self {
        let (Planned { patterns, rows: awake_rows }, mut first_body, mut end) = (planned, 0, 0);
        let of_batch = patterns.of_batch(step.count);
        let sum = |count: fn(&Pattern) -> u32| of_batch.clone().map(count).sum::<u32>() as usize;
        let (headers, count) = (scratch.scratch::<Header>(sum(|_| 1)), sum(|it| it.bodies));
        let (bodies, rows) = (scratch.scratch::<Body>(count), scratch.scratch::<Row>(sum(|it| it.rows) + riders.len()));
        bodies.iter_mut().zip(awake_rows).for_each(|(body, &row)| *body = Body::new(view, row as usize));

        for (header, pattern) in headers.iter_mut().zip(of_batch.clone()) {
            let (own, first_row) = (first_body..first_body + pattern.bodies, end);
            let (entries, sparsity) = (entries.take_front(pattern.entry_count as usize), patterns.sparsity(pattern));
            let mut add = |row: Row| (rows[end], end) = (row, end + 1);
            for entry in entries {
                let [a, b] = entry.rows.map(|row| if row & READ_ONLY == 0 { row - first_body } else { NONE });
                let block = if a.max(b) == NONE { NONE } else { sparsity.block(a.min(b), a.max(b)) };
                let row = Row {
                    bodies: [a.min(b), a.max(b)],
                    block,
                    place: places.take(entry),
                    first_side: (b < a).into(),
                    ..Row::zeroed()
                };
                if entry.is_joint() {
                    let anchors = entry.rows.into_iter().zip(joints[entry.constraint as usize].anchors);
                    for (row, anchor) in anchors.filter(|(row, _)| row & READ_ONLY == 0) {
                        let inverse = view.inverse_swing_inertia(awake_rows[row as usize] as usize, anchor);
                        let least = &mut bodies[row as usize].swing_inertia;
                        *least = sources::clamp(1.0 / f64::from(inverse), 0.0, *least);
                    }
                }
                roles_of(entry, joints, |role| add(Row { role, ..row }));
            }
            let [first_rider, last_rider] =
                [own.start, own.end].map(|row| riders.partition_point(|rider| rider.row < row));
            for (place, rider) in (first_rider as u32..).zip(&riders[first_rider..last_rider]) {
                add(Row {
                    bodies: [rider.row - first_body, NONE],
                    place,
                    role: Role::new(Kind::Rider, 0),
                    ..Row::zeroed()
                });
            }

            let rider_mass = riders[first_rider..last_rider].iter().map(|rider| f64::from(rider.mass)).sum();
            *header = Header::zeroed();
            header.rigidity = rigidity(view, &awake_rows[own.start as usize..own.end as usize], rider_mass);
            header.budget = WorkBudget {
                factor_work: pattern.factor_work(),
                step_work: pattern.step_work(),
                allowance: pattern.allowance,
                promised: pattern.solves(step.count) * pattern.steps_per_solve(),
                steps_per_solve: pattern.steps_per_solve(),
                ..WorkBudget::zeroed()
            };
            (header.pattern, header.first_body, header.rows) = (*pattern, first_body, (end - first_row) as u32);
            header.has_joints = entries.iter().any(Entry::is_joint).into();
            first_body = own.end;
        }
        let (steps, diagonal, upper) =
            (scratch.scratch(count), scratch.scratch(count), scratch.scratch(sum(|it| it.blocks)));
        let storage = Storage { headers, bodies, steps, diagonal, upper, rows: &mut rows[..end] };
        Self { patterns: Some(patterns), storage, seconds: step.seconds.into() }
    }

    pub fn bodies(&self) -> usize {
        self.storage.bodies.len()
    }

    pub fn work(&self) -> Work {
        let accounts = || self.storage.headers.iter().map(|header| header.budget);
        Work { spent: accounts().map(|it| it.spent).sum(), ran_out: accounts().any(|it| it.ran_out != 0) }
    }

    /// A system whose bodies other constraints act on is solved now as well, so that those meet it holding.
    pub fn begin_sub_step(
        &mut self,
        schedule: &Schedule<'_>,
        riders: &[Rider],
        motions: &mut Motions<'_>,
        team: &ThreadTeam<'_>,
    ) {
        if self.storage.headers.iter().any(|header| header.pattern.is_partial != 0) {
            self.for_each(schedule, riders, motions, team, |system, is_partial| {
                if is_partial {
                    system.begin_sub_step();
                    system.solve();
                }
            });
        }
    }

    /// Has the last word before the bodies move.
    pub fn push(
        &mut self,
        schedule: &mut Schedule<'_>,
        riders: &mut [Rider],
        motions: &mut Motions<'_>,
        team: &ThreadTeam<'_>,
    ) {
        self.for_each(schedule, riders, motions, team, |system, is_partial| {
            if !is_partial {
                system.begin_sub_step();
            }
            system.solve();
            system.correct_positions();
        });
        self.store_impulses(schedule, riders);
    }

    /// Ends the tick.
    pub fn relax(
        &mut self,
        schedule: &mut Schedule<'_>,
        riders: &mut [Rider],
        motions: &mut Motions<'_>,
        team: &ThreadTeam<'_>,
    ) {
        self.for_each(schedule, riders, motions, team, |system, _| system.relax());
        self.store_impulses(schedule, riders);
    }

    /// After [`relax`](Self::relax).
    pub fn meter_bounces(&self, contacts: &[ContactBlock], meter: BounceMeter<'_>) {
        self.storage.rows.iter().for_each(|row| sources::meter_bounce(row, contacts, meter));
    }

    fn store_impulses(&self, schedule: &mut Schedule<'_>, riders: &mut [Rider]) {
        self.storage
            .rows
            .iter()
            .for_each(|row| sources::store_impulse(row, schedule.contacts, schedule.joints, riders));
    }

    fn for_each(
        &mut self,
        schedule: &Schedule<'_>,
        riders: &[Rider],
        motions: &mut Motions<'_>,
        team: &ThreadTeam<'_>,
        work: impl Fn(&mut System<'_>, bool) + Sync,
    ) {
        let (Some(patterns), Storage { headers, bodies, steps, diagonal, upper, rows }) =
            (self.patterns, &mut self.storage)
        else {
            return;
        };
        let (count, first_other, responses) = (headers.len(), bodies.len(), &*motions.responses);
        let (velocities, others) = motions.velocities.split_at_mut(first_other);
        let (contacts, joints) = (&*schedule.contacts, &*schedule.joints);
        let sources = &Sources { contacts, joints, riders, responses, others, first_other, seconds: self.seconds };
        let parts = Parts(
            Storage { headers, bodies, steps, diagonal, upper, rows },
            [velocities, motions.unconstrained, motions.corrections],
        );
        let simd = team.simd;
        team.for_each(parts, count, 1, |_, Parts(storage, [velocities, unconstrained, corrections])| {
            let Storage { headers: [header], bodies, steps, diagonal, upper, rows } = storage else { unreachable!() };
            let matrix = Matrix { sparsity: patterns.sparsity(&header.pattern), diagonal, upper };
            let system = &mut System {
                problem: Problem {
                    bodies,
                    rows,
                    matrix,
                    step: steps,
                    budget: &mut header.budget,
                    mass: header.rigidity[0] / RIGIDITY,
                    simd,
                },
                rigidity: header.rigidity,
                has_joints: header.has_joints != 0,
                has_begun: &mut header.has_begun,
                sources,
                responses: &responses[header.first_body as usize..],
                velocities,
                unconstrained,
                corrections,
            };
            work(system, header.pattern.is_partial != 0);
        });
    }
}

/// From a system's mass, and from the inertia that this would have at the system's whole span.
fn rigidity(view: &BodyView<'_>, rows: &[u32], rider_mass: f64) -> Rigidity {
    let (mut mass, mut inertia, first) = (rider_mass, 0.0, view.bodies.place(rows[0] as usize));
    let mut squared_span = 0.0;
    for row in rows.iter().map(|&row| row as usize) {
        mass += 1.0 / f64::from(view.inverse_mass(row));
        inertia += 1.0 / f64::from(view.inverse_bending_inertia(row));
        let apart = view.bodies.pose(row, first.origin()).origin() - first.seen_from(first.origin());
        squared_span = crate::lanes::Lanes::max(squared_span, apart.length_squared());
    }
    [RIGIDITY * mass, RIGIDITY * (inertia + mass * f64::from(squared_span))]
}
