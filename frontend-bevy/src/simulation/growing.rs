//! A world that raises any capacity that runs out, and keeps its snapshots good when it does.

use core::ops::{Deref, DerefMut};

use sim_core::memory::HeapRegion;
use sim_core::physics::Physics;
use sim_core::threads::Executor;
use sim_core::{Capacities, Capacity, Error, OwnedWorld, Settings, TickReport, World};

const LEAST_COUNT: u32 = 16;
const LEAST_SHAPE_BYTES: u32 = 1 << 18;

pub(crate) struct GrowingWorld {
    world: OwnedWorld,
    /// For rollback. One that is not in use is empty.
    pub snapshots: Vec<Vec<u8>>,
}

impl GrowingWorld {
    pub fn new(capacities: &Capacities, settings: &Settings) -> Result<Self, Error> {
        let mut world = OwnedWorld::new(capacities, settings)?;
        world.set_panic_on_drop(false);
        Ok(Self { world, snapshots: Vec::new() })
    }

    pub fn with_room<T>(
        &mut self,
        mut call: impl FnMut(&mut Physics<'static>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        loop {
            match call(&mut self.world.physics) {
                Err(Error::Full { capacity, .. }) if self.capacities().get(capacity) < capacity.limit() => {
                    self.double(capacity)?;
                }
                done => return done,
            }
        }
    }

    /// The core would grow by itself, but while it is short of room it takes a snapshot before every tick.
    pub fn tick(&mut self, executor: &dyn Executor, moving_colliders: u32) -> TickReport {
        let (mut larger, heap) = (*self.capacities(), Capacities::for_bodies(moving_colliders));
        if Capacity::OF_A_TICK.iter().any(|&it| larger.get(it) < heap.get(it).min(it.limit())) {
            for it in Capacity::OF_A_TICK {
                larger.set(it, larger.get(it).max(heap.get(it).saturating_mul(2).min(it.limit())));
            }
            // With no memory for a heap there may still be enough for this tick, which says so if there is not.
            _ = self.world.grow(&larger);
        }
        self.world.tick(executor)
    }

    #[cold]
    fn double(&mut self, capacity: Capacity) -> Result<(), Error> {
        let (mut larger, least) =
            (*self.capacities(), if capacity == Capacity::ShapeBytes { LEAST_SHAPE_BYTES } else { LEAST_COUNT });
        larger.set(capacity, larger.get(capacity).saturating_mul(2).max(least).min(capacity.limit()));
        let converted = self.snapshots_for(&larger)?;
        self.world.grow(&larger)?;
        self.snapshots = converted;
        Ok(())
    }

    /// A world refuses a snapshot from before it grew, so each is restored, grown and saved again.
    fn snapshots_for(&mut self, larger: &Capacities) -> Result<Vec<Vec<u8>>, Error> {
        if self.snapshots.is_empty() {
            return Ok(Vec::new());
        }
        let (mut region, mut present) = (HeapRegion::new(larger)?, Vec::new());
        save(&self.world, &mut present);
        let convert = |snapshot: &Vec<u8>| {
            let mut converted = Vec::new();
            if !snapshot.is_empty() {
                self.world.restore(snapshot)?;
                save(&self.world.deref().grow(&mut region, larger)?, &mut converted);
            }
            Ok(converted)
        };
        let converted = self.snapshots.iter().map(convert).collect();
        self.world.restore(&present).and(converted)
    }

    #[cfg(feature = "ggrs")]
    pub fn save_as(&mut self, index: usize) {
        self.snapshots.resize_with(self.snapshots.len().max(index + 1), Vec::new);
        save(&self.world, &mut self.snapshots[index]);
    }

    #[cfg(feature = "ggrs")]
    pub fn restore_from(&mut self, index: usize) -> Result<(), Error> {
        self.world.restore(self.snapshots.get(index).map_or(&[], |it| it))
    }
}

fn save(world: &World<'_>, buffer: &mut Vec<u8>) {
    let bytes = world.snapshot_bytes();
    if bytes > buffer.capacity() {
        // A snapshot's size wavers with the contacts.
        buffer.reserve_exact(2 * bytes - buffer.len());
    }
    buffer.resize(bytes, 0);
    world.save(buffer).expect("it was measured");
}

impl Deref for GrowingWorld {
    type Target = World<'static>;

    fn deref(&self) -> &World<'static> {
        &self.world
    }
}

impl DerefMut for GrowingWorld {
    fn deref_mut(&mut self) -> &mut World<'static> {
        &mut self.world
    }
}
