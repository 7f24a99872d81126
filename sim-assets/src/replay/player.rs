//! Reads a replay, and checks a world against it.

use std::fmt;
use std::path::{Path, PathBuf};

use sim_core::glam::Vec3;
use sim_core::{SIMULATION_REVISION, World};

use super::packing::Packer;
use super::{END, HASH_BYTES, Header, MAGIC, Opening, VERSION, checksum, stream_names};
use crate::files::FileKind;
#[cfg(feature = "scenes")]
use crate::scene::Scene;
use crate::{Error, TriangleMesh};

/// A replay that has been read whole and found undamaged.
///
/// ```
/// use sim_assets::replay::{Recorder, Replay};
/// # use sim_core::{memory::HeapRegion, threads::Serial};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("drop.replay");
/// # let scene = sim_assets::scene::Scene::parse("[[body]]\nshape.sphere = 1", "drop.toml".as_ref())?;
/// # let mut region = HeapRegion::new(&scene.capacities()?)?;
/// # let (mut world, _) = scene.realise(&mut region)?;
///
/// let mut recorder = Recorder::create(&path, &scene, &world, 0)?;
/// world.tick(&Serial);
/// recorder.record(&world, &[]);
/// recorder.finish()?;
///
/// let replay = Replay::load(&path)?;
/// assert!(replay.ticks() == 1 && replay.matches(&world));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Replay {
    path: PathBuf,
    level: TriangleMesh,
    header: Header,
    /// The state before the first tick, and then each tick.
    records: Vec<u8>,
    /// For each of this release's streams, its name and its place in a record, if the file has it.
    places: Vec<(String, Option<usize>)>,
}

/// Where a world, or another replay, parted from a replay.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The first tick after which they differ, or `None` if they differ before the first.
    pub tick: Option<u64>,
    /// The streams that differ.
    pub streams: Vec<String>,
    /// The simulation revision that the replay was recorded with.
    pub recorded_revision: u32,
}

/// The notice for a replay that another [simulation revision](SIMULATION_REVISION) recorded. Its text names both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OtherRevision {
    /// The one that the replay was recorded with.
    pub recorded: u32,
}

impl Replay {
    /// Reads a replay. It needs no other file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let bytes = crate::files::read(path, "replay")?;
        let (mut header, records) = unpack(&bytes).map_err(|cause| Error::new(path, cause))?;
        let vertices = std::mem::take(&mut header.vertices).into_iter().map(Vec3::from_array).collect();
        let level = TriangleMesh::new(vertices, std::mem::take(&mut header.triangles));

        let mut region = sim_core::memory::FixedRegion::<{ sim_core::Capacities::new().region_bytes() }>::new();
        let empty = World::new(&mut region, &sim_core::Capacities::new(), &sim_core::Settings::default());
        let names = stream_names(&empty.map_err(|cause| Error::new(path, cause))?);
        let place_of = |name: &String| header.streams.iter().position(|recorded| recorded == name);
        let places: Vec<_> = names.into_iter().map(|name| (name.clone(), place_of(&name))).collect();
        Ok(Self { path: path.to_owned(), level, records, header, places })
    }

    /// Whether a file starts like a replay.
    pub fn is_replay(path: &Path) -> bool {
        crate::files::size(path).is_some() && FileKind::REPLAY.recognise(path).is_ok()
    }

    /// What it starts from.
    pub fn opening(&self) -> Opening<'_> {
        let level = Some(&self.level).filter(|it| !it.triangles.is_empty());
        Opening { models: Some(&self.header.models), ..Opening::new(&self.header.game, &self.header.text, level) }
    }

    /// How many were recorded.
    pub fn ticks(&self) -> u64 {
        (self.records.len() / self.header.record_bytes() - 1) as u64
    }

    /// The [simulation revision](SIMULATION_REVISION) that recorded it.
    pub fn revision(&self) -> u32 {
        self.header.revision
    }

    /// Present if another revision recorded it. Its inputs still play, but a mismatch is then no fault.
    pub fn other_revision(&self) -> Option<OtherRevision> {
        (self.revision() != SIMULATION_REVISION).then_some(OtherRevision { recorded: self.revision() })
    }

    /// Whether this revision recorded it and the world does not [match](Self::matches). It does not allocate.
    pub fn is_desynced(&self, world: &World<'_>) -> bool {
        self.other_revision().is_none() && !self.matches(world)
    }

    /// The scene, with as many ticks as were recorded. A game's replay has none.
    #[cfg(feature = "scenes")]
    pub fn scene(&self) -> Result<Scene, Error> {
        if !self.header.game.is_empty() {
            let game = &self.header.game;
            return Err(Error::new(&self.path, format!("this replay needs the rules of `{game}`: play it with that")));
        }
        let mut scene = Scene::parse_recorded(&self.header.text, &self.path, &self.level, &self.header.models)?;
        scene.ticks = self.ticks();
        Ok(scene)
    }

    /// The size of each tick's input.
    pub fn input_bytes(&self) -> u32 {
        self.header.input_bytes
    }

    /// The input of a tick, if the replay has that tick.
    pub fn input(&self, tick: u64) -> Option<&[u8]> {
        Some(&self.record(tick.checked_add(1)?)?[..self.header.input_bytes as usize])
    }

    /// Whether the world is as it was when recorded after as many ticks. It does not allocate.
    pub fn matches(&self, world: &World<'_>) -> bool {
        let mut same = true;
        self.compare(world, |_| same = false);
        same
    }

    /// How the world differs from the recording, if it does.
    pub fn divergence(&self, world: &World<'_>) -> Option<Divergence> {
        let mut streams = Vec::new();
        self.compare(world, |name| streams.push(name.to_owned()));
        let (tick, recorded_revision) = (world.ticks().checked_sub(1), self.header.revision);
        (!streams.is_empty()).then_some(Divergence { tick, streams, recorded_revision })
    }

    /// Where another replay first differs from this one, over the ticks and the streams that both have.
    pub fn parts_from(&self, other: &Self) -> Option<Divergence> {
        let in_other = |(ours, name)| Some((name, ours, other.header.streams.iter().position(|it| it == name)?));
        let shared: Vec<(&String, usize, usize)> =
            self.header.streams.iter().enumerate().filter_map(in_other).collect();
        (0..=self.ticks().min(other.ticks())).find_map(|ticks| {
            let (ours, theirs) = (self.hashes(ticks), other.hashes(ticks));
            let streams = Vec::from_iter(shared.iter().filter(|it| ours[it.1] != theirs[it.2]).map(|it| it.0.clone()));
            let (tick, recorded_revision) = (ticks.checked_sub(1), self.header.revision);
            (!streams.is_empty()).then_some(Divergence { tick, streams, recorded_revision })
        })
    }

    /// Of each stream, after so many ticks. There are none beyond the last.
    fn hashes(&self, ticks: u64) -> &[[u8; HASH_BYTES]] {
        self.record(ticks).map_or(&[], |record| record[self.header.input_bytes as usize..].as_chunks().0)
    }

    fn compare(&self, world: &World<'_>, mut differs: impl FnMut(&str)) {
        let (hashes, mut places) = (self.hashes(world.ticks()), self.places.iter());
        world.hash_streams(|_, hash| {
            let (name, place) = places.next().expect("every world has the same streams");
            // Another revision may not have had this stream.
            let excused = place.is_none() && self.header.revision != SIMULATION_REVISION;
            if !excused && place.and_then(|place| hashes.get(place)) != Some(&hash.to_le_bytes()) {
                differs(name);
            }
        });
    }

    fn record(&self, index: u64) -> Option<&[u8]> {
        self.records.chunks_exact(self.header.record_bytes()).nth(usize::try_from(index).ok()?)
    }
}

fn unpack(mut bytes: &[u8]) -> Result<(Header, Vec<u8>), String> {
    if !bytes.starts_with(MAGIC) && !MAGIC.starts_with(bytes) {
        return Err("this is not a replay: record one with `--record FILE`".to_owned());
    }
    let mut take = |count: u64, what: &str| {
        let part = usize::try_from(count).ok().and_then(|count| bytes.split_off(..count));
        part.ok_or_else(|| format!("the replay is cut off, in its {what}"))
    };
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
    take(MAGIC.len() as u64, "header")?;
    let version = number(take(4, "header")?);
    if !(1..=VERSION.into()).contains(&version) {
        return Err(format!("unknown replay version {version}: this release reads versions 1 to {VERSION}"));
    }
    let length = number(take(8, "header")?);
    let encoded = take(length, "opening")?;
    let header = Header::decode(version, encoded).ok().filter(|header| !header.streams.is_empty());
    let header = header.ok_or("the replay is corrupt: its header cannot be read")?;
    let ended = bytes.split_last_chunk::<HASH_BYTES>().and_then(|(rest, sum)| Some((rest.strip_suffix(END)?, sum)));
    let (mut packed, stated) = ended.filter(|it| !it.0.is_empty()).ok_or("the replay is cut off, in its ticks")?;
    if checksum(encoded, packed) != number(stated) {
        return Err("the replay is corrupt: its checksum does not match".to_owned());
    }
    const PARTIAL: &str = "the replay is corrupt: its last tick is not whole";
    let input_bytes = Some(header.input_bytes as usize).filter(|&bytes| bytes < packed.len()).ok_or(PARTIAL)?;
    let (mut packer, mut records) = (Packer::new(input_bytes, header.record_bytes()), Vec::new());
    while !packed.is_empty() {
        let room = records.try_reserve(header.record_bytes());
        room.map_err(|_| format!("out of memory for the replay's ticks, after {} bytes", records.len()))?;
        records.extend_from_slice(packer.unpack(&mut packed).ok_or(PARTIAL)?);
    }
    Ok((header, records))
}

impl fmt::Debug for Replay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Replay").field("path", &self.path).field("ticks", &self.ticks()).finish_non_exhaustive()
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tick {
            Some(tick) => write!(out, "the run parts from the replay at tick {tick}")?,
            None => write!(out, "the run differs from the replay before the first tick")?,
        }
        write!(out, ", in {}", self.streams.join(", "))?;
        if self.recorded_revision != SIMULATION_REVISION {
            write!(out, "; it was {}", OtherRevision { recorded: self.recorded_revision })?;
        }
        Ok(())
    }
}

impl fmt::Display for OtherRevision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "recorded with simulation revision {}, and this is revision {SIMULATION_REVISION}", self.recorded)
    }
}

impl std::error::Error for Divergence {}
