//! Writes a replay as a game runs.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sim_core::{SIMULATION_REVISION, World};

use super::{END, Header, MAGIC, Opening, VERSION, checksum, stream_names};
use crate::Error;
use crate::files::Replacement;

/// Writes a replay, with no allocation after [`create`](Self::create).
///
/// The file takes its name only in [`finish`](Self::finish), so a run that fails leaves an older file whole.
pub struct Recorder {
    path: PathBuf,
    output: Replacement,
    record: Vec<u8>,
    input_bytes: usize,
    checksum: u64,
    failure: Option<io::Error>,
}

impl Recorder {
    /// Starts a replay of `world`, which has just been made from `opening`: a game's, or a
    /// [scene](crate::scene::Scene) as it was read. Each tick has an input of `input_bytes`.
    pub fn create<'a>(
        path: &Path,
        opening: impl Into<Opening<'a>>,
        world: &World<'_>,
        input_bytes: u32,
    ) -> Result<Self, Error> {
        let Opening { game, text, level } = opening.into();
        let header = Header {
            revision: SIMULATION_REVISION,
            game: game.to_owned(),
            input_bytes,
            streams: stream_names(world),
            text: text.to_owned(),
            vertices: level.iter().flat_map(|level| &level.vertices).map(|vertex| vertex.to_array()).collect(),
            triangles: level.map(|level| level.triangles.clone()).unwrap_or_default(),
        };
        // Sized first, so that the number of allocations does not depend on the number of ticks.
        let size = postcard::experimental::serialized_size(&header).map_err(|cause| Error::new(path, cause))?;
        let encoded =
            postcard::to_extend(&header, Vec::with_capacity(size)).map_err(|cause| Error::new(path, cause))?;

        let mut recorder = Self {
            path: path.to_owned(),
            output: Replacement::create(path).map_err(|cause| cannot_write(path, &cause))?,
            record: Vec::with_capacity(header.record_bytes()),
            input_bytes: input_bytes as usize,
            checksum: checksum(0, &encoded),
            failure: None,
        };
        let parts = [MAGIC, &VERSION.to_le_bytes()[..], &(encoded.len() as u64).to_le_bytes(), &encoded];
        parts
            .into_iter()
            .try_for_each(|part| recorder.output.file.write_all(part))
            .map_err(|it| cannot_write(path, &it))?;
        recorder.record(world, &vec![0; input_bytes as usize]);
        Ok(recorder)
    }

    /// Adds the tick that has just run with `input`. A failure to write is reported by [`finish`](Self::finish).
    ///
    /// Panics if the input has another size than was stated.
    pub fn record(&mut self, world: &World<'_>, input: &[u8]) {
        assert_eq!(input.len(), self.input_bytes, "every tick's input has the same size");
        self.record.clear();
        self.record.extend_from_slice(input);
        world.hash_streams(|_, hash| self.record.extend_from_slice(&hash.to_le_bytes()));
        self.checksum = checksum(self.checksum, &self.record);
        if self.failure.is_none() {
            self.failure = self.output.file.write_all(&self.record).err();
        }
    }

    /// Completes the file and gives it its name.
    pub fn finish(mut self) -> Result<(), Error> {
        let end = [*END, self.checksum.to_le_bytes()];
        let written = self.failure.map_or_else(|| self.output.file.write_all(end.as_flattened()), Err);
        written.and_then(|()| self.output.finish()).map_err(|cause| cannot_write(&self.path, &cause))
    }
}

fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    Error::new(path, format!("cannot write the replay: {cause}"))
}
