//! Gives each fast pair the contact that it will have at its time of impact, with the gap that is still to close.
//!
//! The ordinary solver then stops both bodies in the right sub-step, and through their joints. What only passes close by has no
//! contact at all. The method is Ross Nordby's, from Bepu Physics.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::approach::{Approach, touches};
use crate::Capacities;
use crate::lanes::Lanes;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::collide::UNUSED;
use crate::physics::colliders::ColliderView;
use crate::physics::constants::{SOLVER_LEAD_TICKS, SPECULATIVE_METRES};
use crate::physics::contacts::{Contacts, Manifold, Pair};
use crate::physics::narrow_phase::{Buffers, Inputs, MOST_MEETINGS, Meeting, USUAL_CLUSTERS, replace_contacts};
use crate::physics::parameters::Parameters;
use crate::physics::shapes::ShapeKind;
use crate::physics::space::{Forecasts, Space};
use crate::threads::team::ThreadTeam;

/// A normal serves for as long as the pair has moved sideways by less than this share of its half thicknesses: about 1°.
const SIDEWAYS_SHARE: f32 = 0.02;
/// The most impacts that are foreseen for one pair in a tick, and the most contacts that it may then have.
const MOST_IMPACTS: usize = 5;
const MOST_CONTACTS: usize = 16;
const MAX_STAGED_PAIRS: u64 = 256;

/// What a pair is to have in place of its contacts.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Foreseen {
    /// Or `NONE`, if it keeps them.
    count: u32,
    manifolds: [Manifold; MOST_CONTACTS],
}

const fn staged(pairs: u64) -> u64 {
    if pairs / 16 < MAX_STAGED_PAIRS { pairs / 16 + 1 } else { MAX_STAGED_PAIRS }
}

pub(in crate::physics) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Foreseen>(staged(capacities.pairs as u64))
}

/// `threats` are the pairs that may hit. Returns how many contacts found no room.
pub(in crate::physics) fn foresee_impacts(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    (parameters, forecasts): (&Parameters, Forecasts<'_>),
    threats: &[u32],
    scratch: &Arena<'_>,
    team: &ThreadTeam<'_>,
) -> u64 {
    let (staging, mut dropped) = (scratch.scratch::<Foreseen>(staged(contacts.pairs.capacity() as u64) as usize), 0);
    for threats in threats.chunks(staging.len()) {
        let inputs = &Inputs { space, contacts, parameters, forecasts };
        team.for_runs(
            (threats, &mut *staging),
            threats.len(),
            (threats.len() / 8).clamp(2, MOST_MEETINGS),
            |_, _, (threats, out)| {
                let mut buffers = None;
                for (threats, out) in threats.chunks(MOST_MEETINGS).zip(out.chunks_mut(MOST_MEETINGS)) {
                    foresee(inputs, threats, &mut buffers, out);
                }
            },
        );
        for (&pair, found) in threats.iter().zip(&*staging).filter(|it| it.1.count != NONE) {
            dropped += replace_contacts(space, contacts, pair as usize, &found.manifolds[..found.count as usize]);
        }
    }
    dropped
}

/// Sweeps some pairs together, makes the contacts of those that hit, and sweeps on with those that may hit again.
fn foresee(inputs: &Inputs<'_>, threats: &[u32], buffers: &mut Option<Buffers<USUAL_CLUSTERS>>, out: &mut [Foreseen]) {
    let (space, contacts) = (inputs.space, inputs.contacts);
    let pair_of = |index: usize| &contacts.pairs[threats[index] as usize];
    out.iter_mut().for_each(|it| it.count = NONE);
    let mut wanted = (0..threats.len()).filter_map(|index| Some((index, start(inputs, pair_of(index))?)));
    let Some(first) = wanted.next() else { return };
    let (mut approaches, mut owners, mut count) =
        ([first.1.0; MOST_MEETINGS], [(first.0, first.1.1); MOST_MEETINGS], 1);
    for (index, (approach, would_act)) in wanted {
        (approaches[count], owners[count], count) = (approach, (index, would_act), count + 1);
    }

    for impact in 0..MOST_IMPACTS {
        let (mut fractions, mut befores, mut hits) = ([None; MOST_MEETINGS], [Vec3::ZERO; MOST_MEETINGS], 0);
        Approach::times_of_impact(space, &approaches[..count], &mut fractions);
        for (at, fraction) in fractions.into_iter().enumerate().take(count) {
            let (index, would_act) = owners[at];
            if let Some(fraction) = fraction {
                (approaches[hits], owners[hits], befores[hits]) = (approaches[at], owners[at], approaches[at].moved());
                approaches[hits].advance_to(fraction);
                hits += 1;
            } else if impact == 0 && would_act && !approaches[at].is_near_by_turning(contacts, pair_of(index)) {
                // It only passes close by.
                out[index].count = 0;
            }
        }
        if hits == 0 {
            return;
        }
        let meeting = |at: usize| Meeting::with_bodies_at(space, pair_of(owners[at].0), approaches[at].body_poses());
        let mut meetings = [meeting(0); MOST_MEETINGS];
        (1..hits).for_each(|at| meetings[at] = meeting(at));
        count = 0;
        buffers.get_or_insert_with(Buffers::new).collide(inputs, &meetings[..hits], &mut |at, found| {
            let (approach, index) = (&mut approaches[at], owners[at].0);
            if out[index].add(contacts, pair_of(index), approach, found.manifolds, befores[at]) {
                (approaches[count], owners[count], count) = (approaches[at], owners[at], count + 1);
            }
        });
    }
}

fn is_convex(colliders: [ColliderView<'_>; 2]) -> bool {
    colliders[1].shape().kind() < ShapeKind::Compound
}

/// Unless the pair's contacts will serve. Also says whether one of those would act, with a normal that is out of date by then.
fn start<'a>(inputs: &Inputs<'a>, pair: &Pair) -> Option<(Approach<'a>, bool)> {
    let Inputs { space, contacts, forecasts, .. } = *inputs;
    let (colliders, gap) = ([pair.a, pair.b].map(|key| space.collider(key)), least_gap(contacts, pair));
    let [a, b] = colliders.map(|it| forecasts.of(it.row));
    let (shift, turning, mut would_act) = (a.shift - b.shift, a.turn_metres + b.turn_metres, false);
    let is_short = shift.length() + turning <= SPECULATIVE_METRES;
    if touches(colliders, gap) {
        // One plane parts two convex shapes wherever they slide.
        if is_convex(colliders) || is_short {
            return None;
        }
    } else if pair.contact != NONE {
        let size = colliders.iter().map(|it| it.shape().thickness).fold(f32::MAX, Lanes::min) * 2.0;
        for manifold in contacts.chain(pair.contact).map(|contact| &contacts.manifolds[contact as usize]) {
            let normal = Vec3::from(manifold.normal_and_friction().0);
            let (closing, gap) = (normal.dot(shift) + turning, manifold.least_separation());
            let sideways = (shift.reject_from_normalized(normal).length() + turning) * gap;
            would_act |= closing * SOLVER_LEAD_TICKS > gap && sideways > SIDEWAYS_SHARE * size * closing;
        }
        if !would_act && if is_convex(colliders) { turning <= SPECULATIVE_METRES } else { is_short } {
            return None;
        }
    }
    Some((Approach::new(space, forecasts, colliders, gap), would_act))
}

/// A contact that bears a load has none.
fn least_gap(contacts: &Contacts<'_>, pair: &Pair) -> f32 {
    let gap_of = |contact: u32| {
        let manifold = &contacts.manifolds[contact as usize];
        Lanes::min(
            manifold.least_separation(),
            if manifold.0[Manifold::IMPULSE_ROW] == [0.0; 4] { UNUSED } else { 0.0 },
        )
    };
    contacts.chain(pair.contact).map(gap_of).fold(UNUSED, Lanes::min)
}

impl Foreseen {
    /// Adds the manifolds that were `found` at an impact, and turns the path along them. Returns whether to sweep on.
    fn add(
        &mut self,
        contacts: &Contacts<'_>,
        pair: &Pair,
        approach: &mut Approach<'_>,
        found: &[Manifold],
        before: Vec3,
    ) -> bool {
        let (colliders, mut count) = (approach.colliders, self.count as usize);
        if self.count == NONE {
            count = 0;
            for contact in contacts.chain(pair.contact).take(if approach.keeps_contacts { MOST_CONTACTS } else { 0 }) {
                (self.manifolds[count], count) = (contacts.manifolds[contact as usize], count + 1);
            }
        }
        let earlier = count;
        for manifold in found.iter().take_while(|it| it.points() > 0).take(MOST_CONTACTS - count) {
            if let Some(foreseen) = approach.seen_from_start(manifold.unpack(), before) {
                foreseen.scatter(&mut self.manifolds[count..]);
                count += 1;
            }
        }
        if count == earlier {
            return count < MOST_CONTACTS;
        }
        self.count = count as u32;
        // What two dynamic bodies do after they meet depends on too much to foresee.
        let Some(ground) = colliders.iter().position(|it| !it.is_dynamic()).filter(|_| !is_convex(colliders)) else {
            return false;
        };
        self.manifolds[earlier..count].iter().for_each(|manifold| approach.deflect(1 - ground, &manifold.unpack()));
        approach.metres_left() > approach.sinking
    }
}
