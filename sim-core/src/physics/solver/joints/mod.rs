//! Joints: made from their records before the sub-steps, solved sixteen of one kind to a block, and written back after.
//!
//! A joint is up to six rows. Those that it locks are solved together and exactly, so a long arm on a small body does
//! not sag. Limits, springs and motors act on the rest, against the mass that the locked rows leave. Unlike contacts,
//! the rows are worked out again after every sub-step, since joints swing far.

mod block;
mod factors;
mod points;
mod prepare;
mod progress;
mod rows;
mod solve;

pub(super) use self::block::JointBlock;
pub(super) use self::prepare::prepare;
pub(super) use self::solve::apply;
use super::motion::Motions;
use super::sub_step::SubStep;
use crate::lanes::{Lanes, Vec3s, dispatch};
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
        (0..block.members.count as usize).for_each(|lane| rows::place::<f32>(motions, block, lane, step.seconds));
        block.rows = rows;
    }
}

#[inline(never)]
fn refresh_singly(block: &mut JointBlock, motions: &Motions<'_>, step: SubStep, done: u32) {
    refresh_blocks::<f32>(core::slice::from_mut(block), motions, step, done);
}

#[inline(always)]
fn refresh_blocks<L: Lanes>(mut blocks: &mut [JointBlock], motions: &Motions<'_>, step: SubStep, done: u32) {
    let (seconds, has_moved) = (step.seconds, done > 0);
    while let Some(block) = blocks.split_off_first_mut() {
        if block.is_of_points() {
            points::refresh::<L>(block, blocks.first(), motions, step, done);
            continue;
        }
        if L::WIDTH > 1 && block.members.is_mixed != 0 {
            refresh_singly(block, motions, step, done);
            continue;
        }
        for lane in block.members.offsets::<L>() {
            let (before, mut applied) = (progress::Before::<L>::note(block, lane), [Vec3s::zero(); 3]);
            if has_moved {
                let totals = block.totals::<L>(lane);
                applied = block.effect(lane, &totals);
                progress::add_load(block, lane, &totals, applied[0]);
            }
            rows::place::<L>(motions, block, lane, seconds);
            if has_moved && block.members.has_motors != 0 {
                progress::track_motors(block, lane, &before, seconds);
            }
            if block.members.direct == 0 {
                factors::factorise::<L>(block, lane);
                let wanted = block.effect::<L>(lane, &block.totals(lane));
                for part in 0..3 {
                    (wanted[part] - applied[part]).set(&mut block.owed[part], lane);
                }
            }
        }
    }
}
