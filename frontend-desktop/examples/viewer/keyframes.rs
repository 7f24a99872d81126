//! Snapshots from all over a run, so that any tick is a short way on from one of them.

use std::collections::BTreeMap;

use sim_core::World;

const FIRST_SPACING_TICKS: u64 = 15;
/// Beyond this, every other one is dropped.
const MOST_BYTES: usize = 512 << 20;

pub struct Keyframe {
    /// How many times the world had grown. Only a world of that size can restore it.
    pub growths: usize,
    pub snapshot: Vec<u8>,
}

pub struct Keyframes {
    pub spacing_ticks: u64,
    by_ticks: BTreeMap<u64, Keyframe>,
}

impl Keyframes {
    pub fn new() -> Self {
        Self { spacing_ticks: FIRST_SPACING_TICKS, by_ticks: BTreeMap::new() }
    }

    /// The latest that is not after `ticks`.
    pub fn latest_by(&self, ticks: u64) -> Option<(u64, &Keyframe)> {
        self.by_ticks.range(..=ticks).next_back().map(|(&ticks, keyframe)| (ticks, keyframe))
    }

    /// Takes a snapshot if the last is far back, or is of a smaller world.
    pub fn offer(&mut self, world: &World<'_>, growths: usize) {
        let is_near =
            |(ticks, it): (u64, &Keyframe)| it.growths >= growths && world.ticks() - ticks < self.spacing_ticks;
        if self.latest_by(world.ticks()).is_some_and(is_near) {
            return;
        }
        let mut snapshot = vec![0; world.snapshot_bytes()];
        world.save(&mut snapshot).expect("the buffer was measured");
        self.by_ticks.insert(world.ticks(), Keyframe { growths, snapshot });
        if self.by_ticks.values().map(|it| it.snapshot.len()).sum::<usize>() > MOST_BYTES {
            self.thin_out();
        }
    }

    /// The first of each size of world stays.
    fn thin_out(&mut self) {
        let (mut count, mut growths) = (0, None);
        self.by_ticks.retain(|_, it| {
            count += 1;
            growths.replace(it.growths) != Some(it.growths) || count % 2 == 1
        });
        self.spacing_ticks = self.spacing_ticks.saturating_mul(2);
    }
}
