//! Writes a replay as a game runs.

use std::fmt;
use std::hash::Hasher;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use sim_core::{SIMULATION_REVISION, World};
use twox_hash::XxHash3_64;

use super::packing::Packer;
use super::{END, Header, MAGIC, Opening, VERSION, stream_names};
use crate::Error;
use crate::files::{File, FileKind, Output};

const BUFFER_BYTES: usize = 1 << 16;

/// Writes a replay, with no allocation between [`create`](Self::create) and [`finish`](Self::finish).
///
/// It follows a world through rollbacks, and keeps the ticks that stand at the end. Nothing has the replay's name until
/// then, so a run that fails leaves an older file whole.
pub struct Recorder {
    output: Output,
    header: Vec<u8>,
    /// The records, in a file with no name.
    records: BufWriter<File>,
    record: Vec<u8>,
    input_bytes: usize,
    /// How many records stand: one more than the ticks.
    count: u64,
    failure: Option<io::Error>,
}

impl Recorder {
    /// Starts a replay of `world`, which has just been made from `opening`: a game's, or a
    /// [scene](crate::scene::Scene) as it was read. Each tick has an input of `input_bytes`.
    ///
    /// It is refused if `path` holds anything but a replay.
    pub fn create<'a>(
        path: &Path,
        opening: impl Into<Opening<'a>>,
        world: &World<'_>,
        input_bytes: u32,
    ) -> Result<Self, Error> {
        if world.ticks() > 0 {
            return Err(Error::new(path, "a replay starts at tick 0, and this world has already run"));
        }
        let Opening { game, text, level, models } = opening.into();
        let header = Header {
            revision: SIMULATION_REVISION,
            game: game.to_owned(),
            input_bytes,
            streams: stream_names(world),
            text: text.to_owned(),
            vertices: level.iter().flat_map(|level| &level.vertices).map(|vertex| vertex.to_array()).collect(),
            triangles: level.map(|level| level.triangles.clone()).unwrap_or_default(),
            models: models.cloned().unwrap_or_default(),
        };
        let output = Output::new(path, FileKind::REPLAY)?;
        let records = output.scratch()?;
        let mut recorder = Self {
            output,
            header: header.encode().map_err(|cause| Error::new(path, cause))?,
            records: BufWriter::with_capacity(BUFFER_BYTES, records),
            record: Vec::with_capacity(header.record_bytes()),
            input_bytes: input_bytes as usize,
            count: 0,
            failure: None,
        };
        recorder.record(world, &vec![0; input_bytes as usize]);
        Ok(recorder)
    }

    /// Adds the tick that has just run with `input`. After a rollback, that takes the place of the same tick and all
    /// later ones. A failure to write, or a tick that was left out, is reported by [`finish`](Self::finish).
    ///
    /// Panics if the input has another size than was stated.
    pub fn record(&mut self, world: &World<'_>, input: &[u8]) {
        assert_eq!(input.len(), self.input_bytes, "every tick's input has the same size");
        self.record.clear();
        self.record.extend_from_slice(input);
        world.hash_streams(|_, hash| self.record.extend_from_slice(&hash.to_le_bytes()));
        self.keep(world.ticks());
        if self.failure.is_none() {
            self.failure = self.records.write_all(&self.record).err();
        }
        self.count += 1;
    }

    /// Forgets the ticks after the world's last, when it has been restored and the recording may end there.
    pub fn go_back(&mut self, world: &World<'_>) {
        self.keep(world.ticks() + 1);
    }

    fn keep(&mut self, count: u64) {
        if count > self.count {
            self.failure.get_or_insert(io::ErrorKind::InvalidInput.into());
        } else if count < self.count && self.failure.is_none() {
            self.failure = self.records.seek(SeekFrom::Start(count * self.record.len() as u64)).err();
        }
        self.count = count;
    }

    /// Completes the file and gives it its name.
    pub fn finish(mut self) -> Result<(), Error> {
        match self.failure.take().map_or_else(|| self.records.rewind(), Err) {
            Ok(()) => self.output.write_with(|file| self.write_whole(file)),
            Err(cause) if cause.kind() == io::ErrorKind::InvalidInput && cause.raw_os_error().is_none() => {
                Err(Error::new(self.output.path(), "cannot write the replay: a tick ran and was not recorded"))
            }
            Err(cause) => Err(self.output.fault(&cause)),
        }
    }

    /// A record at a time, so that a longer run takes no more memory.
    fn write_whole(&self, file: &mut dyn Write) -> io::Result<()> {
        let (header, length) = (&self.header[..], (self.header.len() as u64).to_le_bytes());
        [MAGIC, &VERSION.to_le_bytes()[..], &length, header].into_iter().try_for_each(|part| file.write_all(part))?;
        let mut records = BufReader::with_capacity(BUFFER_BYTES, self.records.get_ref());
        let (mut record, mut packer) = (self.record.clone(), Packer::new(self.input_bytes, self.record.len()));
        let mut packed = Vec::with_capacity(packer.most_bytes());
        let mut checksum = XxHash3_64::with_seed(XxHash3_64::oneshot(header));
        for _ in 0..self.count {
            records.read_exact(&mut record)?;
            packed.clear();
            packer.pack(&record, &mut packed);
            checksum.write(&packed);
            file.write_all(&packed)?;
        }
        file.write_all(END).and_then(|()| file.write_all(&checksum.finish().to_le_bytes()))
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Recorder").field("path", &self.output.path()).finish_non_exhaustive()
    }
}
