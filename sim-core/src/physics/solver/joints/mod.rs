//! Solves the joints, sixteen of one kind and colour to a block.
//!
//! A joint is up to six rows. Those that it locks are solved together and exactly, so a long arm on a small body does
//! not sag. Limits, springs and motors act on the rest, against the mass that the locked rows leave. Unlike contacts,
//! the rows are worked out again after every sub-step, since joints swing far.

mod ballast;
mod block;
mod rows;
mod schedule;
mod solve;

pub(super) use self::ballast::least_inertia;
use self::block::JointBlock;
pub(super) use self::schedule::{JointSchedule, scratch_bytes};
use super::impulses::Pass;
use super::motion::Motions;
use super::shared_bodies::Bodies;
use crate::lanes::{Simd, dispatch};
use crate::physics::Physics;
use crate::physics::constants::JOINT_SWEEPS;
use crate::physics::contacts::OVERFLOW;
use crate::threads::team::ThreadTeam;

const BLOCKS_PER_CHUNK: usize = 2;

impl JointSchedule<'_> {
    pub fn prepare(&mut self, physics: &Physics<'_>, motions: &Motions<'_>, team: &ThreadTeam<'_>) {
        let (simd, count, responses, displacements) =
            (team.simd, self.blocks.len(), &*motions.responses, &*motions.displacements);
        team.for_each(&mut *self.blocks, count, BLOCKS_PER_CHUNK, |_, blocks| {
            dispatch!(simd, block::prepare(physics, responses, blocks));
            dispatch!(simd, rows::refresh(displacements, blocks, true));
        });
    }

    /// One pass over every joint, a colour at a time.
    pub fn run(&mut self, pass: Pass, seconds: f32, bodies: &Bodies<'_>, team: &ThreadTeam<'_>) {
        if self.blocks.is_empty() {
            return;
        }
        let apply =
            |simd: Simd, blocks: &mut [JointBlock]| dispatch!(simd, solve::apply(pass, seconds, bodies, blocks));
        for _ in 0..if pass == Pass::WarmStart { 1 } else { JOINT_SWEEPS } {
            // These may share bodies, so they go one at a time.
            apply(Simd::SCALAR, self.colour(OVERFLOW));
            for colour in 0..OVERFLOW {
                let (simd, blocks) = (team.simd, self.colour(colour));
                let count = blocks.len();
                team.for_each(blocks, count, BLOCKS_PER_CHUNK, |_, blocks| apply(simd, blocks));
            }
        }
    }

    /// Follows the bodies' move in a sub-step.
    pub fn refresh(&mut self, motions: &Motions<'_>, team: &ThreadTeam<'_>) {
        let (simd, count, displacements) = (team.simd, self.blocks.len(), &*motions.displacements);
        team.for_each(&mut *self.blocks, count, BLOCKS_PER_CHUNK, |_, blocks| {
            dispatch!(simd, rows::refresh(displacements, blocks, false));
        });
    }

    /// Keeps the impulses for the next tick, and the loads for the game.
    pub fn remember(&self, physics: &mut Physics<'_>) {
        let per_second = 1.0 / physics.header.tick_seconds;
        self.blocks.iter().for_each(|block| block.remember(&mut physics.joints.list, per_second));
    }
}
