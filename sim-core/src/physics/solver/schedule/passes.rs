//! Takes the threads through a schedule's blocks, a colour at a time.
#![allow(unsafe_code)]

use core::ops::Range;

use super::{Colour, Schedule};
use crate::lanes::{BLOCK_LANES, Simd};
use crate::physics::contacts::{COLOURS, Link, Manifold, OVERFLOW};
use crate::physics::solver::contacts::{ContactBlock, ContactWriter};
use crate::physics::solver::entry::DIRECT;
use crate::physics::solver::entry::Entry;
use crate::physics::solver::joints::JointBlock;
use crate::physics::solver::motion::Motions;
use crate::physics::solver::shared_bodies::SharedBodies;
use crate::threads::shared::Shared;
use crate::threads::stages::Order;
use crate::threads::team::ThreadTeam;

/// A run of blocks, each with its entries.
pub enum Blocks<'a> {
    Contacts(&'a [[Entry; BLOCK_LANES]], &'a mut [ContactBlock]),
    Joints(&'a [[Entry; BLOCK_LANES]], &'a mut [JointBlock]),
}

impl Schedule<'_> {
    /// Hands `work` every block, in any order.
    pub fn for_all(&mut self, team: &ThreadTeam<'_>, work: impl Fn(Blocks<'_>) + Sync) {
        self.for_coloured(Order::Any, team, &work);
        [OVERFLOW, DIRECT].into_iter().for_each(|colour| self.for_colour(colour, &work));
    }

    /// Hands `work` every block but the direct solver's, a colour at a time, with the means to change its bodies' velocities.
    pub fn apply(
        &mut self,
        motions: &mut Motions<'_>,
        team: &ThreadTeam<'_>,
        work: impl Fn(Simd, &SharedBodies<'_>, Blocks<'_>) + Sync,
    ) {
        // SAFETY: threads share only one colour at a time, and `check_colours` has shown that its rows differ.
        let (bodies, simd) =
            (&unsafe { SharedBodies::new(motions.velocities, motions.displacements, motions.responses) }, team.simd);
        // These may share bodies, so they go one at a time.
        self.for_colour(OVERFLOW, &|blocks| work(Simd::SCALAR, bodies, blocks));
        self.for_coloured(Order::InTurn, team, &|blocks| work(simd, bodies, blocks));
    }

    /// Hands `work` every block of contacts, with the means to write back its own contacts.
    pub fn remember_contacts(
        &mut self,
        (manifolds, links): (&mut [Manifold], &mut [Link]),
        team: &ThreadTeam<'_>,
        work: impl Fn(&[ContactBlock], &ContactWriter<'_>) + Sync,
    ) {
        // SAFETY: only the thread that has a block writes its contacts. One that was listed twice would have been twice in
        // one colour, and so have failed `check_colours` or be on one thread.
        let writer = &unsafe { ContactWriter::new(manifolds, links) };
        self.for_all(team, |blocks| {
            if let Blocks::Contacts(_, blocks) = blocks {
                work(blocks, writer);
            }
        });
    }

    fn for_colour(&mut self, colour: u8, work: &dyn Fn(Blocks<'_>)) {
        let Colour { contacts, joints } = self.sorted.colours[usize::from(colour)].clone();
        if !joints.is_empty() {
            work(Blocks::Joints(&self.sorted.joints[joints.clone()], &mut self.joints[joints]));
        }
        if !contacts.is_empty() {
            work(Blocks::Contacts(&self.sorted.contacts[contacts.clone()], &mut self.contacts[contacts]));
        }
    }

    /// The stages' items are each colour's blocks of contacts, and then its blocks of joints.
    fn for_coloured(&mut self, order: Order, team: &ThreadTeam<'_>, work: &(dyn Fn(Blocks<'_>) + Sync)) {
        let (sorted, contacts, joints) = (&self.sorted, &Shared::new(self.contacts), &Shared::new(self.joints));
        let last = &sorted.colours[COLOURS - 1];
        // With no joints between them, the colours' contacts are one run.
        let as_one = [Colour { contacts: 0..last.contacts.end, joints: 0..0 }];
        let colours = if last.joints.end == 0 { &as_one } else { &sorted.colours[..COLOURS] };
        team.for_stages(&self.cuts, order, |items| {
            let among = |blocks: &Range<usize>, others: usize| {
                blocks.start.max(items.start.saturating_sub(others))..blocks.end.min(items.end.saturating_sub(others))
            };
            for colour in colours {
                let run = among(&colour.contacts, colour.joints.start);
                if !run.is_empty() {
                    // SAFETY: each item goes to one thread, and each block is one item.
                    unsafe { contacts.change(run.clone(), |it| work(Blocks::Contacts(&sorted.contacts[run], it))) };
                }
                let run = among(&colour.joints, colour.contacts.end);
                if !run.is_empty() {
                    // SAFETY: as above.
                    unsafe { joints.change(run.clone(), |it| work(Blocks::Joints(&sorted.joints[run], it))) };
                }
            }
        });
    }
}
