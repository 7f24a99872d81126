//! Snapshots from all over a run, so that any tick is a short way on from one of them.

use std::collections::BTreeMap;

use sim_core::World;

const FIRST_SPACING_TICKS: u64 = 15;
/// Beyond this, every other one is dropped.
const MOST_BYTES: usize = 512 << 20;
/// What snapshots leave of a memory cap, for wgpu and the driver, which abort when they run out.
const HEADROOM_BYTES: usize = 64 << 20;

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

    /// Takes a snapshot if the last is far back, or is of a smaller world. With no memory for it, it keeps fewer from
    /// then on, and fails only if it has none of this world.
    pub fn offer(&mut self, world: &World<'_>, growths: usize) -> Result<(), String> {
        let is_near =
            |(ticks, it): (u64, &Keyframe)| it.growths >= growths && world.ticks() - ticks < self.spacing_ticks;
        if self.latest_by(world.ticks()).is_some_and(is_near) {
            return Ok(());
        }
        let (bytes, has_one) = (world.snapshot_bytes(), self.by_ticks.values().any(|it| it.growths == growths));
        let Some(mut snapshot) = allocate(bytes, if has_one { HEADROOM_BYTES } else { 0 }) else {
            self.thin_out();
            let refusal = || format!("out of memory: a snapshot to scrub by needs {} MiB", bytes.div_ceil(1 << 20));
            return has_one.then_some(()).ok_or_else(refusal);
        };
        world.save(&mut snapshot).expect("the buffer was measured");
        self.by_ticks.insert(world.ticks(), Keyframe { growths, snapshot });
        if self.by_ticks.values().map(|it| it.snapshot.len()).sum::<usize>() > MOST_BYTES {
            self.thin_out();
        }
        Ok(())
    }

    /// Drops those of a future that is no longer to be.
    pub fn forget_after(&mut self, ticks: u64) {
        self.by_ticks.retain(|&it, _| it <= ticks);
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

fn allocate(bytes: usize, headroom_bytes: usize) -> Option<Vec<u8>> {
    let _headroom = std::hint::black_box(bytemuck::try_zeroed_vec::<u8>(headroom_bytes).ok()?);
    bytemuck::try_zeroed_vec(bytes).ok()
}
