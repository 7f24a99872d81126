//! Grows a world that has run out of room, and runs its tick again, so that nothing is dropped.

use serde::Serialize;
use sim_assets::scene::{Scene, Stage};
use sim_core::threads::Executor;
use sim_core::{Capacities, Capacity, Dropped, Error, OwnedWorld, World};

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
        self.checkpoint = vec![0; world.capacities().max_snapshot_bytes()];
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
        let mut larger = *now;
        for (capacity, count) in dropped.by_capacity().filter(|it| !self.scene.sets(it.0)) {
            let wanted = 2 * (u64::from(now.get(capacity)) + count);
            larger.set(capacity, wanted.min(capacity.limit().into()) as u32);
        }
        Some(larger).filter(|larger| larger != now && larger.validate().is_ok())
    }

    /// Leaves the world larger, and as it was before its last tick.
    pub fn grow(
        &mut self,
        world: &mut OwnedWorld,
        larger: &Capacities,
        stage: &Stage,
        executor: &impl Executor,
    ) -> Result<(), Error> {
        let (tick, before) = (world.ticks() - 1, *world.capacities());
        world.restore(&self.checkpoint)?;
        while world.ticks() < tick {
            stage.apply_events(world)?;
            world.tick(executor);
        }
        world.grow(larger)?;
        let raised = Capacity::ALL.iter().filter(|&&it| larger.get(it) != before.get(it));
        self.growths.extend(raised.map(|&it| Growth { tick, capacity: it.name(), to: larger.get(it) }));
        self.restart(world);
        Ok(())
    }
}
