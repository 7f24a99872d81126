//! What a scene dump reads and restores of the world as a whole. No compatibility promise covers it.

use super::World;
use crate::Random;
use crate::physics::BodyId;
use crate::threads::team::ThreadTeam;
use crate::threads::{Serial, with_default_float_mode};

#[doc(hidden)]
impl World<'_> {
    /// A copy of [its generator](Self::random).
    pub fn peek_random(&self) -> Random {
        self.clock.random
    }

    /// Puts bodies to sleep before the first tick. Each has the number of its island, and they are sorted by that.
    pub fn restore_sleep(&mut self, sleepers: &[(u32, BodyId)]) {
        if !sleepers.is_empty() {
            with_default_float_mode(|| {
                ThreadTeam::gather(&Serial, self.simd(), &mut |team| {
                    self.physics.restore_sleep(sleepers, &mut self.scratch, team);
                });
            });
        }
    }
}
