//! Exports and deltas: the state, packed, for a world that need not trust it or have the same capacities.

mod bytes;
mod envelope;
mod import;
mod packing;
mod rows;
mod streams;

use bytemuck::{Pod, Zeroable};

use self::envelope::Envelope;
#[cfg(feature = "internals")]
pub(crate) use self::envelope::{HEADER_BYTES, seal};
use self::streams::{Encoder, Prediction};
use crate::capacities::saturate_usize;
use crate::memory::state::{Extent, Raw, StreamName};
use crate::physics::Predicted;
use crate::threads::with_default_float_mode;
use crate::{Capacities, Error, World};

/// The first stream, from which an import is refused before it starts.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Summary {
    /// The least that will hold the state.
    needs: Capacities,
    /// One bit for each part of the world that is in use.
    parts: u32,
    tables: u32,
}

const SUMMARY_TAG: u32 = 0;
/// A stream's tag is its part's place among all that a build can have, times this, and its own place there.
const TAGS_PER_PART: u32 = 256;
const FIRST_TABLE_TAG: u32 = 32 * TAGS_PER_PART;

impl Capacities {
    /// The size of a buffer that holds any export or delta of a world with these capacities. Most are a small part of it.
    pub const fn max_export_bytes(&self) -> usize {
        // Noise grows by its blocks' headers, and a short stream by its record's.
        saturate_usize(World::state_bytes(self) / 2 * 3 + 1024)
    }
}

/// Makes the whole export that a [delta](World::export_delta) stands for, byte for byte, to keep as the base of the next. Returns the
/// bytes written. It does not allocate.
///
/// Only the checksums and the framing are checked here, and the state when it is [imported](World::import).
pub fn apply_delta(base: &[u8], delta: &[u8], buffer: &mut [u8]) -> Result<usize, Error> {
    let ([base, delta], mut out) = (Envelope::open_delta(base, delta)?, envelope::start(buffer));
    streams::merge(base.body, delta.body, &mut out)?;
    envelope::finish(out, 0)
}

impl World<'_> {
    /// Packs the state into the start of `buffer`, and returns the bytes written. It does not allocate.
    ///
    /// Any world with the same content and [revision](crate::SIMULATION_REVISION), and enough room, can [`import`](Self::import) it and go
    /// on bit for bit.
    ///
    /// ```
    /// use sim_core::physics::{BodyDef, Shape};
    /// use sim_core::{Capacities, Settings, World, memory::FixedRegion};
    ///
    /// const SERVER: Capacities = Capacities::for_bodies(4);
    /// const CLIENT: Capacities = Capacities::for_bodies(2).with_draw_bytes(4096);
    /// let mut regions = (FixedRegion::<{ SERVER.region_bytes() }>::new(), FixedRegion::<{ CLIENT.region_bytes() }>::new());
    /// let mut server = World::new(&mut regions.0, &SERVER, &Settings::default())?;
    /// let mut client = World::new(&mut regions.1, &CLIENT, &Settings::default())?;
    /// let ball = server.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)))?;
    ///
    /// let (mut export, mut spare) = ([0; SERVER.max_export_bytes()], [0; CLIENT.max_snapshot_bytes()]);
    /// let bytes = server.export(&mut export)?;
    /// client.import(&export[..bytes], &mut spare)?;
    /// assert!(client.physics.contains(ball) && client.hash() == server.hash());
    /// # Ok::<(), sim_core::Error>(())
    /// ```
    pub fn export(&self, buffer: &mut [u8]) -> Result<usize, Error> {
        self.export_against(Envelope::NOTHING, buffer)
    }

    /// The same, but only what differs from `base`: a whole export that the other side holds too, for
    /// [`import_delta`](Self::import_delta). What has stayed static or asleep since then takes no room.
    pub fn export_delta(&self, base: &[u8], buffer: &mut [u8]) -> Result<usize, Error> {
        self.export_against(Envelope::open_whole(base)?, buffer)
    }

    fn export_against(&self, base: Envelope<'_>, buffer: &mut [u8]) -> Result<usize, Error> {
        let (mut encoder, mut outcome) = (Encoder::new(envelope::start(buffer), base.body), Ok(()));
        with_default_float_mode(|| {
            self.visit_tagged(&mut |tag, stream| {
                let predict =
                    Predicted::of(stream.name).map(|it| move |first, out: &mut _| it.fill(&self.physics, first, out));
                outcome =
                    outcome.and_then(|()| encoder.put(tag, &stream, predict.as_ref().map(|it| it as Prediction<'_>)));
            });
        });
        envelope::finish(outcome.and_then(|()| encoder.finish())?, base.checksum)
    }

    fn visit_tagged(&self, visitor: &mut dyn FnMut(u32, Raw<'_>)) {
        let summary = self.summary();
        let (name, extent) = (StreamName::ROOT, Extent::single::<Summary>(false));
        visitor(SUMMARY_TAG, Raw { name, extent, len: 1, bytes: bytemuck::bytes_of(&summary) });
        for (place, field, part) in self.parts() {
            let mut tags = (place + 1) * TAGS_PER_PART..;
            part.visit(name.child(field), &mut |stream| visitor(tags.next().expect("it is endless"), stream));
        }
        self.tables.visit(&mut |tag, stream| visitor(FIRST_TABLE_TAG + tag, stream));
    }

    fn summary(&self) -> Summary {
        let mut summary = Summary { tables: self.tables.count(), ..Summary::zeroed() };
        for (place, _, part) in self.parts() {
            part.needs(&mut summary.needs);
            part.visit(StreamName::ROOT, &mut |it| {
                summary.parts |= u32::from(it.extent.hashed && !it.is_blank()) << place
            });
        }
        summary.needs.table_bytes = self.tables.least_bytes();
        summary
    }
}
