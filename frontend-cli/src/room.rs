//! Grows a world that has run out of room, and runs its tick again, so that nothing is dropped.

use serde::Serialize;
use sim_assets::scene::{Scene, Stage};
use sim_core::memory::HeapRegion;
use sim_core::threads::Executor;
use sim_core::{Capacities, Capacity, Dropped, Error, World};

/// A snapshot of every tick would push the world out of the cache, and so spoil the timings.
const CHECKPOINT_TICKS: u64 = 64;

/// One raising of a capacity that the scene did not ask for.
#[derive(Serialize)]
pub struct Growth {
    pub tick: u64,
    pub capacity: &'static str,
    pub to: u32,
}

pub struct Room<'a> {
    scene: &'a Scene,
    checkpoint: Vec<u8>,
    pub growths: Vec<Growth>,
}

impl<'a> Room<'a> {
    pub fn new(scene: &'a Scene, world: &World<'_>) -> Self {
        let mut room = Self { scene, checkpoint: Vec::new(), growths: Vec::new() };
        room.restart(world);
        room
    }

    /// For a world that has grown, and so refuses earlier snapshots.
    pub fn restart(&mut self, world: &World<'_>) {
        let bytes = world.capacities().max_snapshot_bytes();
        if self.checkpoint.len() < bytes {
            self.checkpoint = vec![0; bytes + bytes / 8];
        }
        world.save(&mut self.checkpoint).expect("the buffer holds any snapshot");
    }

    /// Call it after each tick that stands.
    pub fn remember(&mut self, world: &World<'_>) {
        if world.ticks().is_multiple_of(CHECKPOINT_TICKS) {
            world.save(&mut self.checkpoint).expect("the buffer holds any snapshot");
        }
    }

    /// Capacities with room for what was dropped, unless the scene or a limit forbids every one.
    pub fn wanted(&self, now: &Capacities, dropped: &Dropped) -> Option<Capacities> {
        (dropped.total() > 0).then(|| {
            let mut limits = Capacities::new();
            Capacity::ALL.iter().filter(|&&it| !self.scene.sets(it)).for_each(|&it| limits.set(it, it.limit()));
            dropped.room_within(now, &limits)
        })?
    }

    /// Takes the world back to just before its last tick, which is to be run again with `larger` capacities.
    pub fn go_back(
        &mut self,
        world: &mut World<'_>,
        larger: &Capacities,
        stage: &Stage,
        executor: &impl Executor,
    ) -> Result<(), Error> {
        let (tick, before) = (world.ticks() - 1, *world.capacities());
        let raised = Capacity::ALL.iter().filter(|&&it| larger.get(it) != before.get(it));
        self.growths.extend(raised.map(|&it| Growth { tick, capacity: it.name(), to: larger.get(it) }));
        world.restore(&self.checkpoint)?;
        while world.ticks() < tick {
            stage.apply_events(world)?;
            world.tick(executor);
        }
        Ok(())
    }
}

/// However often a world grows, it goes to and fro between two regions. A new one for each would fragment the heap.
pub struct Regions {
    pub current: HeapRegion,
    spare: HeapRegion,
}

impl Regions {
    /// With room for all the growth that the scene asks for.
    pub fn new(start: &Capacities, largest: Option<&Capacities>) -> Result<Self, Error> {
        let spare = HeapRegion::new(largest.unwrap_or(&Capacities::new()))?;
        Ok(Self { current: HeapRegion::new(largest.unwrap_or(start))?, spare })
    }

    pub fn grow(&mut self, larger: &Capacities) -> Result<(), Error> {
        if self.spare.len() < larger.region_bytes() {
            self.spare = HeapRegion::new(larger)?;
        }
        World::resume(&mut self.current)?.grow(&mut self.spare, larger)?;
        std::mem::swap(&mut self.current, &mut self.spare);
        Ok(())
    }
}
