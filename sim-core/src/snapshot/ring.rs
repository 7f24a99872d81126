//! The latest snapshots, end to end in one buffer.

use core::fmt;
use core::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};

use crate::{Capacities, Error, SnapshotFault, World};

/// A world's latest snapshots, for rollback or for rewinding. It never allocates: when its buffer is full, it forgets
/// the oldest. Each takes only its own size, so a buffer for the worst case usually holds several times as many.
///
/// ```
/// use sim_core::{Capacities, Settings, SnapshotRing, World, memory::FixedRegion, threads::Serial};
///
/// const CAPACITIES: Capacities = Capacities::for_bodies(1);
/// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
/// let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
///
/// let mut ring = SnapshotRing::new(vec![0; CAPACITIES.ring_bytes(8)]);
/// for _ in 0..100 {
///     ring.save(&world)?;
///     world.tick(&Serial);
/// }
/// ring.restore(&mut world, 92)?;
/// assert_eq!(world.ticks(), 92);
/// # Ok::<(), sim_core::Error>(())
/// ```
pub struct SnapshotRing<Buffer> {
    buffer: Buffer,
    /// Where the oldest and the newest entry start, unless there is none.
    ends: Option<[usize; 2]>,
}

/// It comes before each snapshot. The other fields are places in the buffer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    ticks: u64,
    end: u64,
    older: u64,
    newer: u64,
}

const ENTRY_BYTES: usize = size_of::<Entry>();

impl Capacities {
    /// The size of a [`SnapshotRing`]'s buffer that always holds the latest `snapshots`, however full the world is.
    pub const fn ring_bytes(&self, snapshots: usize) -> usize {
        // One more, for the gaps at the buffer's end and after the newest.
        (self.max_snapshot_bytes() + ENTRY_BYTES).saturating_mul(snapshots.saturating_add(1))
    }
}

#[cfg(feature = "std")]
impl SnapshotRing<std::vec::Vec<u8>> {
    /// A ring on the heap that always holds the latest `snapshots`, or an error if there is no memory for it.
    pub fn on_heap(capacities: &Capacities, snapshots: usize) -> Result<Self, Error> {
        let (mut buffer, bytes) = (std::vec::Vec::new(), capacities.ring_bytes(snapshots));
        buffer.try_reserve_exact(bytes).map_err(|_| Error::OutOfMemory { bytes })?;
        buffer.resize(bytes, 0);
        Ok(Self::new(buffer))
    }
}

impl<Buffer: AsRef<[u8]> + AsMut<[u8]>> SnapshotRing<Buffer> {
    /// An empty ring in an array, a slice or a `Vec`, which need not be aligned. See [`Capacities::ring_bytes`].
    ///
    /// It writes to the whole buffer, so that no later save takes a page fault.
    pub fn new(mut buffer: Buffer) -> Self {
        buffer.as_mut().fill(0xFF);
        Self { buffer, ends: None }
    }

    /// Adds a snapshot, in place of any from the same tick or a later one. It fails only if the whole buffer is too
    /// small for this one.
    pub fn save(&mut self, world: &World<'_>) -> Result<(), Error> {
        let (bytes, needed) = (self.buffer.as_ref().len(), ENTRY_BYTES + world.snapshot_bytes());
        if needed > bytes {
            return Err(Error::BufferTooSmall { bytes, needed });
        }
        let earlier = world.ticks().checked_sub(1).and_then(|ticks| self.latest_by(ticks));
        self.ends = self.ends.zip(earlier).map(|([oldest, _], newest)| [oldest, newest]);
        let start = self.make_room(needed);
        let [oldest, older] = self.ends.unwrap_or([start; 2]);
        if self.ends.is_some() {
            self.write(older, Entry { newer: start as u64, ..self.entry(older) });
        }
        self.write(start, Entry { ticks: world.ticks(), end: (start + needed) as u64, older: older as u64, newer: 0 });
        self.ends = Some([oldest, start]);
        world.save(&mut self.buffer.as_mut()[start + ENTRY_BYTES..]).map(drop)
    }

    /// [Restores](World::restore) the snapshot that was saved after exactly `ticks` ticks. Later ones are kept until the
    /// next save.
    pub fn restore(&self, world: &mut World<'_>, ticks: u64) -> Result<(), Error> {
        let start = self.latest_by(ticks).filter(|&start| self.entry(start).ticks == ticks);
        let start = start.ok_or(SnapshotFault::NotKept { ticks })?;
        world.restore(&self.buffer.as_ref()[start + ENTRY_BYTES..self.entry(start).end as usize])
    }

    /// The same with the latest that was saved after at most `ticks`, for a ring that is not given every tick. It
    /// returns which that was.
    pub fn restore_at_or_before(&self, world: &mut World<'_>, ticks: u64) -> Result<u64, Error> {
        let kept = self.latest_by(ticks).map_or(ticks, |start| self.entry(start).ticks);
        self.restore(world, kept).map(|()| kept)
    }

    /// The [ticks](World::ticks) of the oldest and of the newest snapshot, unless there is none.
    pub fn kept_ticks(&self) -> Option<RangeInclusive<u64>> {
        self.ends.map(|[oldest, newest]| self.entry(oldest).ticks..=self.entry(newest).ticks)
    }

    /// Forgets every snapshot, as for another level.
    pub fn clear(&mut self) {
        self.ends = None;
    }

    fn latest_by(&self, ticks: u64) -> Option<usize> {
        let [oldest, newest] = self.ends?;
        let older = |&start: &usize| (start != oldest).then(|| self.entry(start).older as usize);
        core::iter::successors(Some(newest), older).find(|&start| self.entry(start).ticks <= ticks)
    }

    /// Forgets what is in the way of a new entry, and returns where that starts.
    fn make_room(&mut self, needed: usize) -> usize {
        let free = self.ends.map_or(0, |[_, newest]| self.entry(newest).end as usize);
        let start = if needed <= self.buffer.as_ref().len() - free { free } else { 0 };
        while let Some([oldest, newest]) = self.ends {
            let is_passed_over = start < free && oldest >= free;
            if !is_passed_over && !(start..start + needed).contains(&oldest) {
                break;
            }
            self.ends = (oldest != newest).then(|| [self.entry(oldest).newer as usize, newest]);
        }
        start
    }

    fn entry(&self, start: usize) -> Entry {
        bytemuck::pod_read_unaligned(&self.buffer.as_ref()[start..][..ENTRY_BYTES])
    }

    fn write(&mut self, start: usize, entry: Entry) {
        self.buffer.as_mut()[start..][..ENTRY_BYTES].copy_from_slice(bytemuck::bytes_of(&entry));
    }
}

impl<Buffer: AsRef<[u8]> + AsMut<[u8]>> fmt::Debug for SnapshotRing<Buffer> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("SnapshotRing").field("kept_ticks", &self.kept_ticks()).finish_non_exhaustive()
    }
}
