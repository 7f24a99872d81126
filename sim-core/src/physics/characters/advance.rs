//! Moves the characters after the solver. Those that are far from all others take their strides side by side, on any thread.

use glam::Vec3;

use super::stride::{self, Outcome, Push};
use super::{Characters, Record};
use crate::check;
use crate::lanes::{Lanes, dispatch};
use crate::physics::bodies::traits;
use crate::physics::colliders::ColliderView;
use crate::physics::contacts::Contacts;
use crate::physics::geometry::Pose;
use crate::physics::parameters::Parameters;
use crate::physics::space::Space;
use crate::physics::waking::wake;
use crate::threads::team::ThreadTeam;

/// Their outcomes wait on the stack.
const CHARACTERS_PER_ROUND: usize = 64;
const CHARACTERS_PER_CHUNK: usize = 4;
/// Two that are twice this far apart, and move less, cannot meet.
const LONE_STRIDE_METRES: f32 = 0.15;

impl Characters<'_> {
    pub fn advance(
        &mut self,
        space: &mut Space<'_>,
        contacts: &mut Contacts<'_>,
        parameters: &Parameters,
        tick: u32,
        team: &ThreadTeam<'_>,
    ) {
        for records in self.list.chunks_mut(CHARACTERS_PER_ROUND) {
            let (mut outcomes, seen) = ([None; CHARACTERS_PER_ROUND], &*space);
            team.for_each(
                (&*records, &mut outcomes[..]),
                records.len(),
                CHARACTERS_PER_CHUNK,
                |_, (records, outcomes)| {
                    records
                        .iter()
                        .zip(outcomes)
                        .for_each(|(record, outcome)| *outcome = lone_stride(seen, parameters, record));
                },
            );
            for (record, outcome) in records.iter_mut().zip(&outcomes) {
                outcome.inspect(|outcome| commit(space, contacts, parameters, record, outcome));
            }
            for (record, _) in records.iter_mut().zip(&outcomes).filter(|it| it.1.is_none()) {
                let outcome = stride::take(space, parameters, record, Some(tick));
                commit(space, contacts, parameters, record, &outcome);
            }
        }
    }
}

/// `None` if another character's stride may bear on it.
fn lone_stride(space: &Space<'_>, parameters: &Parameters, record: &Record) -> Option<Outcome> {
    let row = space.bodies.row(record.slot);
    let wanted = (record.walk + record.drift) * parameters.tick_seconds + record.push;
    let region = space.own(row).shape().box_bounds(Pose::at(record.start[0])).grown(2.0 * LONE_STRIDE_METRES);
    let is_far = |other: ColliderView<'_>| {
        other.row == row
            || !space.bodies.is(other.row, traits::CHARACTER)
            || !space.tight_bounds(other, record.origin).overlaps(&region)
    };
    let is_alone = wanted.length() < LONE_STRIDE_METRES
        && dispatch!(space.shapes.simd(), Space::moving_within_while(space, region.in_world(record.origin), is_far));
    let outcome = is_alone.then(|| stride::take(space, parameters, record, None))?;
    (outcome.centre.distance(record.start[0]) < LONE_STRIDE_METRES).then_some(outcome)
}

fn commit(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    parameters: &Parameters,
    before: &mut Record,
    outcome: &Outcome,
) {
    let Outcome { record, centre, pushes, foothold } = *outcome;
    let (shift, row) = (centre - before.start[0], space.bodies.row(record.slot));
    if centre != space.bodies.pose(row, record.origin).origin() {
        let row = wake(space, contacts, row);
        space.shift_row(row, centre, record.origin);
    }
    let velocity = (shift / parameters.tick_seconds).to_array().map(|speed| speed.within(check::MAX_MAGNITUDE));
    let row = space.bodies.row(record.slot);
    space.bodies.velocity.set(row, velocity);
    pushes.into_iter().flatten().for_each(|push| push_aside(space, contacts, parameters, &record, &push));
    // Standing still, it lets its ground sleep.
    let is_restless = record.walk != Vec3::ZERO || record.ground != before.ground;
    if let Some(ground) =
        space.bodies.find(record.ground).ok().filter(|&row| is_restless && space.bodies.is_dynamic(row))
    {
        wake(space, contacts, ground);
    }
    *before = Record { foothold: foothold - centre, ..record };
}

/// Brings a dynamic body up to the character's speed, as far as its strength goes. It turns the body but does not tip it.
fn push_aside(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    parameters: &Parameters,
    record: &Record,
    push: &Push,
) {
    let (bodies, collider) = (&space.bodies, space.collider(push.key));
    let (row, centre) = (collider.row, bodies.centre(collider.row, record.origin));
    let lever = (push.point - centre).with_y(0.0);
    let shortfall =
        (record.walk + record.drift - bodies.velocity_at(row, centre + lever, record.origin)).dot(push.direction);
    let mass = bodies.inverse_effective_mass(row, lever, push.direction).recip_above(1e-30);
    // As a force, which the solver sets against a wall. An impulse would leave a pinned body with a speed.
    let slowing = collider.fixture().friction * parameters.gravity.y.abs();
    let force = Lanes::min((shortfall / parameters.tick_seconds + slowing) * mass, record.push_force);
    if shortfall > 0.0 && force > 0.0 {
        let row = wake(space, contacts, row);
        space.bodies.add_force(row, push.direction * force, lever.cross(push.direction) * force);
    }
}
