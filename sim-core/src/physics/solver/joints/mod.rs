//! Joints: made from their records before the sub-steps, solved sixteen of one kind to a block, and written back after.
//!
//! A joint is up to six rows. Those that it locks are solved together and exactly, so a long arm on a small body does
//! not sag. Limits, springs and motors act on the rest, against the mass that the locked rows leave. Unlike contacts,
//! the rows are worked out again after every sub-step, since joints swing far.

mod block;
mod drive;
mod factors;
mod form;
mod prepare;
mod progress;
mod remember;
mod rows;
mod solve;

use core::mem::offset_of;

pub(super) use self::block::JointBlock;
use self::form::{ANY, dispatch_form};
pub(super) use self::prepare::prepare;
pub(super) use self::remember::remember;
pub(super) use self::solve::{Sweep, apply};
use super::motion::Motions;
use super::sub_step::SubStep;
use crate::lanes::{Ahead, Lanes, Vec3s, dispatch, unrolled};
use crate::threads::team::ThreadTeam;

const BLOCKS_PER_CHUNK: usize = 2;

/// Works the rows out from where the bodies have got to after `done` sub-steps.
pub(super) fn refresh(
    blocks: &mut [JointBlock],
    motions: &Motions<'_>,
    step: SubStep,
    done: u32,
    team: &ThreadTeam<'_>,
) {
    let (simd, count) = (team.simd, blocks.len());
    team.for_runs(blocks, count, BLOCKS_PER_CHUNK, |_, _, blocks| {
        dispatch!(simd, refresh_blocks(blocks, motions, step, done));
    });
}

/// After a move that took no time. The positions follow it, but the errors that call for sub-steps do not.
pub(super) fn measure(blocks: &mut [JointBlock], motions: &Motions<'_>, step: SubStep) {
    for block in blocks.iter_mut().filter(|block| block.members.direct != 0) {
        let rows = block.rows;
        (0..block.members.count as usize).for_each(|lane| {
            rows::place::<f32, ANY>(motions, block, lane, (step.seconds, step.seconds * step.count as f32), true)
        });
        block.rows = rows;
    }
}

#[inline(always)]
fn refresh_blocks<L: Lanes>(mut blocks: &mut [JointBlock], motions: &Motions<'_>, step: SubStep, done: u32) {
    while let Some(block) = blocks.split_off_first_mut() {
        let ahead = Ahead::new(blocks.first().unwrap_or(block));
        dispatch_form!(L, block, refresh_block(block, motions, step, done, ahead));
    }
}

#[inline(never)]
fn refresh_block<L: Lanes, const FORM: usize>(
    block: &mut JointBlock,
    motions: &Motions<'_>,
    step: SubStep,
    done: u32,
    ahead: Ahead,
) {
    L::enter(
        #[inline(always)]
        || {
            for lane in block.members.offsets::<L>() {
                refresh_vector::<L, FORM>(block, lane, motions, (step, done), ahead);
            }
        },
    );
}

#[cfg_attr(not(unoptimised), inline(always))]
fn refresh_vector<L: Lanes, const FORM: usize>(
    block: &mut JointBlock,
    lane: usize,
    motions: &Motions<'_>,
    (step, done): (SubStep, u32),
    ahead: Ahead,
) {
    let (form, has_moved, is_last) = (block.form::<FORM>(lane), done > 0, done == step.count);
    ahead.fetch::<L>(JointBlock::bytes_of_head(form.counts().1), lane);
    let (mut before, mut applied) = (None, [Vec3s::zero(); 3]);
    if has_moved {
        let totals = block.totals::<L, FORM>(form, lane);
        applied = block.effect(form, lane, &totals);
        progress::add_load(block, form, lane, &totals, applied[0]);
        if block.members.has_motors != 0 {
            before = Some(progress::Before::<L>::note(block, form, lane));
        }
    }
    ahead.fetch::<L>(offset_of!(JointBlock, apart)..offset_of!(JointBlock, position), lane);
    rows::place::<L, FORM>(motions, block, lane, (step.seconds, step.seconds * done as f32), is_last);
    if let Some(before) = &before {
        progress::track_motors(block, form, lane, before, step.seconds);
    }
    let is_driven = form.may_be_driven() && block.members.has_drives != 0;
    if block.members.direct == 0 || is_driven {
        factors::factorise::<L, FORM>(block, form, lane, ahead);
    }
    if is_driven {
        let [a, b] = block.members.twists::<L>(lane, motions.velocities);
        drive::tune(block, lane, [a.angular, b.angular]);
    }
    if block.members.direct == 0 && !is_last {
        let wanted = block.effect::<L, FORM>(form, lane, &block.totals(form, lane));
        unrolled!(for part in [0, 1, 2] {
            (wanted[part] - applied[part]).set(&mut block.owed[part], lane);
        });
    }
}
