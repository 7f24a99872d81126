//! The export of the final state.

use std::time::Instant;

use serde::Serialize;
use sim_assets::files::FileKind;
use sim_assets::timing::Samples;
use sim_core::World;

const SAMPLES: usize = 5;

#[derive(Serialize)]
pub struct Export {
    pub bytes: usize,
    pub export_ms: Option<f64>,
    #[serde(skip)]
    pub contents: Vec<u8>,
}

impl Export {
    pub const KIND: FileKind = FileKind::starting_with("world export", b"EVFEXPRT");

    pub fn new(world: &World<'_>) -> Result<Self, sim_core::Error> {
        let (mut contents, mut times, mut bytes) =
            (vec![0; world.capacities().max_export_bytes()], Samples::default(), 0);
        for _ in 0..SAMPLES {
            let start = Instant::now();
            bytes = world.export(&mut contents)?;
            times.add(start.elapsed());
        }
        contents.truncate(bytes);
        Ok(Self { bytes, export_ms: times.spread().median, contents })
    }
}
