//! Takes some islands through the sub-steps of one tick.
//!
//! Contacts are found once. Each sub-step then accelerates the bodies, solves with soft springs that push overlap out,
//! moves the bodies, and solves again rigidly to take back the speed that the springs added.

use super::body_view::BodyView;
use super::contacts::{self, BounceMeter, Springs};
use super::demand::Demand;
use super::direct::{Planned, Systems, Work};
use super::entry::{Entry, marks};
use super::extra_rows::{BatchRows, ExtraRows};
use super::joints;
use super::motion::Motions;
use super::riders::Rider;
use super::schedule::{Blocks, Schedule};
use super::sub_step::Pass;
use super::sub_step::SubStep;
use crate::lanes::dispatch;
use crate::memory::Arena;
use crate::physics::contacts::Contacts;
use crate::physics::joints::{DrivenJoint, GeneralRows, Record};
use crate::physics::space::ImpulseMeter;
use crate::threads::team::ThreadTeam;

/// The state that constraints are made from, and written back to.
pub(super) struct Constraints<'a, 'r> {
    pub contacts: &'a mut Contacts<'r>,
    pub joints: &'a mut [Record],
    pub general: &'a mut [GeneralRows],
    pub driven: &'a [DrivenJoint],
    pub meter: ImpulseMeter<'a>,
}

pub(super) struct Batch<'a, 'm, 'e> {
    pub step: SubStep,
    /// The direct solver's come first, in the order of its systems. So do their bodies, and their riders.
    pub entries: &'a [Entry],
    pub riders: &'a mut [Rider],
    /// With each awake row's place in the batch, or `NONE`.
    pub extra: (&'a mut ExtraRows<'e>, &'a dyn Fn(u32) -> u32),
    pub motions: &'a mut Motions<'m>,
    pub direct: Option<Planned<'a>>,
}

impl Batch<'_, '_, '_> {
    /// Returns the work of the direct solver.
    pub fn solve(
        self,
        view: &BodyView<'_>,
        constraints: &mut Constraints<'_, '_>,
        scratch: &Arena<'_>,
        team: &ThreadTeam<'_>,
    ) -> Work {
        let Self { step, entries, riders, extra: (all_extra, local), motions, direct } = self;
        let mut schedule = Schedule::new(entries, motions.rows(), scratch, team);
        prepare(&mut schedule, view, constraints, motions, step, team);
        riders.iter_mut().for_each(|rider| rider.prepare(motions, step));
        let extra = BatchRows::new(view, (all_extra, local), (motions, step), team.simd, scratch);
        contacts::push_out::separate(schedule.iterated_contacts(), motions, step);
        joints::refresh(schedule.joints, motions, step, 0, team);
        let (members, places) = ((entries, &*riders, &*constraints.joints), schedule.direct_places());
        let direct =
            direct.map(|planned| Systems::new(planned, view, members, places, step, scratch)).unwrap_or_default();

        let joints = entries.iter().rev().take_while(|entry| entry.is_joint());
        let is_taut = step.is_promoted || joints.into_iter().any(|entry| entry.demand.is(Demand::STIFF));

        let bounce_rounds = scratch.scratch(if schedule.has(marks::BOUNCY) { motions.velocities.len() } else { 0 });
        let mut run = Run {
            step,
            is_taut,
            bounce_rounds,
            springs: Springs::new(step.seconds),
            schedule,
            direct,
            riders,
            extra,
            motions,
            team,
        };
        for left in (0..step.count).rev() {
            let meter: BounceMeter<'_> = &mut |contact, impulse, normal| {
                let link = &constraints.contacts.links[contact as usize];
                (constraints.meter)(view.space, [link.a, link.b], impulse, normal);
            };
            run.sub_step(step.count - 1 - left, meter);
            if left == 0 {
                run.end(meter);
            }
            if run.schedule.has(marks::MEASURED) {
                contacts::meter(run.schedule.contacts, &constraints.contacts.links, view.space, constraints.meter);
            }
        }

        let Run { mut schedule, direct, mut extra, .. } = run;
        extra.remember(all_extra, step);
        let (simd, Contacts { manifolds, links, .. }) = (team.simd, &mut *constraints.contacts);
        schedule.remember_contacts((manifolds, links), team, |blocks, writer| {
            dispatch!(simd, contacts::remember(blocks, step, writer));
        });
        if schedule.has(marks::RESISTS) {
            contacts::rolling::remember(schedule.contacts, &mut constraints.contacts.rolling_impulses, step);
        }
        dispatch!(simd, joints::remember(schedule.joints, constraints.joints, constraints.general, step));
        direct.work()
    }
}

fn prepare(
    schedule: &mut Schedule<'_>,
    view: &BodyView<'_>,
    constraints: &Constraints<'_, '_>,
    motions: &Motions<'_>,
    step: SubStep,
    team: &ThreadTeam<'_>,
) {
    let (simd, records) = (team.simd, (&*constraints.joints, &*constraints.general, constraints.driven));
    let (manifolds, links) = (&*constraints.contacts.manifolds, &*constraints.contacts.links);
    let rolling_impulses = &*constraints.contacts.rolling_impulses;
    let inputs = &contacts::Inputs { view, manifolds, links, rolling_impulses, motions, step };
    schedule.for_all(team, |blocks| match blocks {
        Blocks::Contacts(entries, blocks) => dispatch!(simd, contacts::prepare(inputs, entries, blocks)),
        Blocks::Joints(entries, blocks) => {
            dispatch!(simd, joints::prepare(view, records, motions, step, entries, blocks));
        }
    });
}

struct Run<'a, 'm> {
    step: SubStep,
    /// Whether some joints may bear a great load.
    is_taut: bool,
    springs: Springs,
    bounce_rounds: &'a mut [u8],
    schedule: Schedule<'a>,
    direct: Systems<'a>,
    extra: BatchRows<'a>,
    riders: &'a mut [Rider],
    motions: &'a mut Motions<'m>,
    team: &'a ThreadTeam<'a>,
}

impl Run<'_, '_> {
    fn sub_step(&mut self, done: u32, meter: BounceMeter<'_>) {
        let (step, team) = (self.step, self.team);
        self.motions.accelerate(team);
        self.riders.iter_mut().for_each(|rider| rider.accelerate(step));
        if self.schedule.has(marks::BOUNCY) {
            contacts::bounce(self.schedule.iterated_contacts(), self.motions, self.bounce_rounds, step, meter);
        }
        if done == 0 {
            self.iterate(Pass::WarmStart, done, true);
        }
        // Twice where other constraints act on its bodies: so that they meet them held, and to have the last word.
        self.direct.begin_sub_step(&self.schedule, self.riders, self.motions, team);
        self.iterate(Pass::Push, done, done > 0);
        self.direct.push(&mut self.schedule, self.riders, self.motions, team);

        self.motions.advance(step.seconds, team);
        joints::refresh(self.schedule.joints, self.motions, step, done + 1, team);
        self.measure_direct_contacts();
        self.iterate(Pass::Relax, done, false);
    }

    fn measure_direct_contacts(&mut self) {
        let (direct, displacements) = (self.schedule.direct_contacts(), &*self.motions.displacements);
        if !direct.is_empty() {
            dispatch!(self.team.simd, contacts::measure_all(direct, displacements));
        }
    }

    fn end(&mut self, meter: BounceMeter<'_>) {
        self.direct.relax(&mut self.schedule, self.riders, self.motions, self.team);
        if self.schedule.has(marks::MEASURED) {
            self.direct.meter_bounces(self.schedule.contacts, meter);
        }
        if self.motions.correct(self.step.seconds) {
            joints::measure(self.schedule.joints, self.motions, self.step);
            self.measure_direct_contacts();
        }
    }

    /// One Gauss-Seidel pass over all that the direct solver does not have. It `pays` what the joints owe their bodies.
    fn iterate(&mut self, pass: Pass, done: u32, mut pays: bool) {
        self.extra.apply(pass, (self.step, done), self.motions, self.team.simd);
        let direct_rows = self.direct.bodies();
        for rider in self.riders.iter_mut().filter(|rider| rider.row as usize >= direct_rows) {
            match pass {
                Pass::WarmStart => rider.warm_start(self.motions),
                Pass::Push | Pass::Relax => rider.solve(self.motions),
            }
        }
        if !self.schedule.iterates() {
            return;
        }
        let (springs, seconds) = (&self.springs, self.step.seconds);
        // Taut joints get a sweep of their own first. Without it a hanging net stretches twice as far.
        let joints_alone = (pass == Pass::Push || pass == Pass::Relax && self.step.is_promoted)
            && self.is_taut
            && !self.schedule.joints.is_empty();
        for with_contacts in [false, true].into_iter().skip(usize::from(!joints_alone)) {
            let sweep = joints::Sweep { pass, seconds, pays: core::mem::take(&mut pays) };
            self.schedule.apply(self.motions, self.team, |simd, bodies, blocks| match blocks {
                Blocks::Contacts(_, blocks) if with_contacts => {
                    dispatch!(simd, contacts::apply(pass, springs, bodies, blocks));
                }
                Blocks::Joints(_, blocks) => {
                    dispatch!(simd, joints::apply(sweep, bodies, blocks));
                }
                _ => {}
            });
        }
    }
}
