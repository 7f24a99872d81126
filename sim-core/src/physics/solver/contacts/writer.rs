//! Lets each thread write back the contacts of its own blocks.
#![allow(unsafe_code)]

use super::block::ContactBlock;
use super::remember::Remembered;
use crate::physics::contacts::{Link, Manifold};
use crate::threads::shared::Shared;

pub struct ContactWriter<'a> {
    manifolds: Shared<'a, Manifold>,
    links: Shared<'a, Link>,
}

impl<'a> ContactWriter<'a> {
    /// # Safety
    ///
    /// No contact may be in two blocks that different threads write at one time.
    pub unsafe fn new(manifolds: &'a mut [Manifold], links: &'a mut [Link]) -> Self {
        Self { manifolds: Shared::new(manifolds), links: Shared::new(links) }
    }

    /// Starts to load what will be written for a block.
    #[inline(always)]
    pub fn prefetch(&self, block: &ContactBlock) {
        for &contact in &block.members.constraints[..block.members.count as usize] {
            self.manifolds.prefetch(contact as usize);
            self.links.prefetch(contact as usize);
        }
    }

    /// Does nothing for a lane that is not in use.
    #[inline(always)]
    pub fn write(&self, block: &ContactBlock, lane: usize, remembered: &Remembered) {
        if lane < block.members.count as usize {
            let contact = block.members.constraints[lane] as usize;
            // SAFETY: by the contract of `new`.
            unsafe {
                self.manifolds.change(contact..contact + 1, |manifold| {
                    self.links.change(contact..contact + 1, |link| remembered.write(&mut manifold[0], &mut link[0]));
                });
            }
        }
    }
}
