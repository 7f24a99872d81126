//! The sync test: going back and running the same ticks again must give the same hashes.

use sim_core::World;

/// The last few states, in a ring of buffers that are taken once.
pub struct SyncTest {
    depth: u64,
    /// It goes back no further than this tick.
    earliest: u64,
    states: Vec<(u64, Vec<u8>)>,
}

/// A tick that came out differently the second time.
pub struct Mismatch {
    pub tick: u64,
    pub first: u64,
    pub second: u64,
}

impl SyncTest {
    pub fn new(depth: u16, world: &World<'_>) -> Self {
        let mut test = Self { depth: depth.into(), earliest: 0, states: vec![(0, Vec::new()); usize::from(depth) + 1] };
        test.restart(world);
        test
    }

    /// For a world that has grown, and so refuses earlier snapshots.
    pub fn restart(&mut self, world: &World<'_>) {
        self.earliest = world.ticks();
        // Zeroed pages that no snapshot reaches cost nothing.
        self.states.fill_with(|| (0, vec![0; world.capacities().max_snapshot_bytes()]));
        self.remember(world);
    }

    /// Call it after each tick. `tick` runs one.
    pub fn check(&mut self, world: &mut World<'_>, mut tick: impl FnMut(&mut World<'_>)) -> Result<(), Mismatch> {
        self.remember(world);
        let now = world.ticks();
        let Some(start) = now.checked_sub(self.depth).filter(|&start| start >= self.earliest) else { return Ok(()) };
        world.restore(&self.state(start).1).expect("the snapshot is this world's own");
        for number in start..now {
            tick(world);
            let (first, second) = (self.state(number + 1).0, world.hash());
            if first != second {
                return Err(Mismatch { tick: number, first, second });
            }
        }
        Ok(())
    }

    fn remember(&mut self, world: &World<'_>) {
        let (hash, snapshot) = self.state(world.ticks());
        *hash = world.hash();
        world.save(snapshot).expect("the buffer holds any snapshot");
    }

    fn state(&mut self, ticks: u64) -> &mut (u64, Vec<u8>) {
        &mut self.states[(ticks % (self.depth + 1)) as usize]
    }
}

#[cfg(test)]
mod tests {
    use sim_core::memory::HeapRegion;
    use sim_core::threads::Serial;
    use sim_core::{Capacities, Settings};

    use super::*;

    #[test]
    fn a_rule_that_reads_something_outside_the_state_is_caught() {
        let mut region = HeapRegion::new(&Capacities::new()).unwrap();
        let mut world = World::new(&mut region, &Capacities::new(), &Settings::default()).unwrap();
        let (mut test, mut is_first_time) = (SyncTest::new(3, &world), true);
        let mut tick = |world: &mut World<'_>| {
            if world.ticks() == 5 && std::mem::take(&mut is_first_time) {
                world.random().bits();
            }
            world.tick(&Serial);
        };
        let failure = (0..10).find_map(|_| {
            tick(&mut world);
            test.check(&mut world, &mut tick).err()
        });
        assert_eq!(failure.map(|mismatch| mismatch.tick), Some(5));
    }
}
