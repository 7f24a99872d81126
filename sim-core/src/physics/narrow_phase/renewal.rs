//! Gives due pairs that no wide kernel serves their new contacts and slack.

use glam::Vec3;

use super::clusters::{MOST_CLUSTERS, USUAL_CLUSTERS};
use super::commit::PairUpdate;
use super::due::Due;
use super::general::{Buffers, Found, MOST_MEETINGS};
use super::meeting::Meeting;
use super::threats::{self, Mover};
use super::{Inputs, slack};
use crate::lanes::{Lanes, Vec3s};
use crate::memory::NONE;
use crate::physics::constants::SPECULATIVE_METRES;
use crate::physics::contacts::Manifold;

/// A pair that is apart is shown to stay so for this many ticks, if it can be.
const CLEAR_TICKS: f32 = 3.0;

/// Marks of a pair: it must be swept, and it must be collided again with more room.
pub const THREATENED: u8 = 1;
pub const CROWDED: u8 = 2;

/// For as many of the `due` pairs as the outputs hold.
pub fn collide(
    inputs: &Inputs<'_>,
    due: &[Due],
    manifolds: &mut [[Manifold; USUAL_CLUSTERS]],
    updates: &mut [PairUpdate],
    marks: &mut [u8],
) {
    let mut buffers = Buffers::<USUAL_CLUSTERS>::new();
    let mut meetings = [meeting_of(inputs, due[0]); MOST_MEETINGS];
    for (first, due) in (0..).step_by(MOST_MEETINGS).zip(due[..marks.len()].chunks(MOST_MEETINGS)) {
        meetings.iter_mut().zip(due).for_each(|(meeting, &due)| *meeting = meeting_of(inputs, due));
        buffers.collide(inputs, &meetings[..due.len()], &mut |index, found| {
            (updates[first + index], marks[first + index]) =
                renew(inputs, &meetings[index], found, &mut manifolds[first + index]);
        });
    }
}

/// One pair, with room for all its contacts.
#[inline(never)]
pub fn collide_alone(inputs: &Inputs<'_>, due: Due, manifolds: &mut [Manifold; MOST_CLUSTERS]) -> PairUpdate {
    let (meeting, mut update) = (meeting_of(inputs, due), bytemuck::Zeroable::zeroed());
    let keep = &mut |_, found: Found<'_>| update = renew(inputs, &meeting, found, manifolds).0;
    Buffers::<MOST_CLUSTERS>::new().collide(inputs, &[meeting], keep);
    update
}

#[inline(always)]
fn movers(inputs: &Inputs<'_>, &Meeting { colliders: [a, b], .. }: &Meeting<'_>) -> [Mover<f32>; 2] {
    let [of_a, of_b] = [inputs.forecasts.of(a.row).rows(), inputs.forecasts.of(b.row).rows()];
    [Mover::new(of_a, a.fixture().surface_row()), Mover::new(of_b, b.fixture().surface_row())]
}

#[inline(always)]
fn meeting_of<'a>(inputs: &Inputs<'a>, due: Due) -> Meeting<'a> {
    let mut meeting = Meeting::now(inputs.space, &inputs.contacts.pairs[due.pair as usize]);
    if due.contact == NONE {
        meeting.margin += CLEAR_TICKS * threats::travel(&movers(inputs, &meeting));
    }
    meeting
}

fn renew(inputs: &Inputs<'_>, meeting: &Meeting<'_>, found: Found<'_>, out: &mut [Manifold]) -> (PairUpdate, u8) {
    let count = found.manifolds.iter().take_while(|it| it.points() > 0).count();
    out[..count].copy_from_slice(&found.manifolds[..count]);
    out.get_mut(count).into_iter().for_each(|end| *end = Manifold::EMPTY);
    if count > 0 {
        inherit(inputs, meeting, &mut out[..count]);
    }

    let (movers @ [a, b], separation) = (movers(inputs, meeting), found.axis.separation);
    let normal = meeting.poses[0].rotation.rotate(found.axis.normal);
    let (closing, gap) = match Vec3::from(normal) {
        Vec3::ZERO => {
            (threats::travel(&movers), Lanes::max(separation, if count == 0 { SPECULATIVE_METRES } else { 0.0 }))
        }
        _ => ((a.shift - b.shift).dot(normal) + a.turn_metres + b.turn_metres, separation),
    };
    let thickness = Lanes::min(meeting.colliders[0].shape().thickness, meeting.colliders[1].shape().thickness);
    let update = PairUpdate {
        rotations: [meeting.bodies[0].rotation.to_row(), meeting.bodies[1].rotation.to_row()],
        slack_row: Vec3s::to_row(
            slack::stored_axis(normal, separation),
            slack::granted(separation, thickness, slack::may_tip(meeting.colliders)),
        ),
    };
    (
        update,
        (u8::from(!found.is_clear && threats::may_hit(&movers, closing, gap)) * THREATENED)
            | (u8::from(found.is_crowded) * CROWDED),
    )
}

/// Each old contact passes its impulses to the new one that is most like it.
fn inherit(inputs: &Inputs<'_>, meeting: &Meeting<'_>, new: &mut [Manifold]) {
    let (contacts, [a, b]) = (inputs.contacts, meeting.colliders.map(|it| it.shape()));
    let b_is_smaller = !b.kind().is_surface() && b.half.length() < a.half.length() + a.radius;
    for old in contacts.chain(meeting.pair.contact).map(|contact| contacts.manifolds[contact as usize].unpack()) {
        let likeness = |index: &usize| {
            let (normal, friction) = new[*index].normal_and_friction();
            normal.dot(old.normal) + if friction == old.friction { 0.01 } else { 0.0 }
        };
        if let Some(heir) = (0..new.len()).max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            let mut manifold = new[heir].unpack();
            manifold.inherit(&old, b_is_smaller);
            manifold.scatter(&mut new[heir..]);
        }
    }
}
