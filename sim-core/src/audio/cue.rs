//! What the game says to the mixer.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::memory::SpscRing;
use crate::memory::index_id::index_id;
use crate::position::FURTHEST_METRES;
use crate::settings::builders;
use crate::{Error, check};

/// The loudest that a cue or a bus may be set.
pub(super) const MOST_VOLUME: f32 = 16.0;

index_id! {
    /// Names a sound, by its place among those that the [mixer](super::Mixer) was given.
    SoundId
}

/// A group of sounds with one volume.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bus(pub(super) u8);

impl Bus {
    /// How many there are, apart from the master.
    pub const COUNT: u8 = 8;
    /// Bus 0, the default.
    pub const EFFECTS: Self = Self(0);
    /// Bus 1.
    pub const MUSIC: Self = Self(1);
    /// What all the others go through.
    pub const MASTER: Self = Self(Self::COUNT);

    /// Panics unless `number` is below [`COUNT`](Self::COUNT), which in a `const` is an error at compile time.
    pub const fn new(number: u8) -> Self {
        assert!(number < Self::COUNT, "buses are numbered from 0 to 7");
        Self(number)
    }
}

/// A sound to play, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cue {
    /// What is heard.
    pub sound: SoundId,
    /// Multiplies its samples, from 0 to 16. The default is 1.
    pub volume: f32,
    /// Multiplies its speed, from 1/16 to 16: 2 is an octave up. The default is 1.
    pub pitch: f32,
    /// Where it is in the world. By default it is nowhere, and comes from both sides as it was recorded.
    pub position: Option<Vec3>,
    /// Beyond this distance, 2 m by default, it falls by half with each doubling.
    pub near: f32,
    /// Over the last quarter of this distance, 60 m by default, it fades to nothing.
    pub far: f32,
    /// What it goes through.
    pub bus: Bus,
    /// When no voice is free, the lowest gives way first, and among equals the quietest. The default is 128.
    pub priority: u8,
    /// How long it takes to fade in, and a loop to fade out.
    pub fade_seconds: f32,
}

impl Cue {
    /// A sound as it was recorded.
    pub const fn new(sound: SoundId) -> Self {
        let (near, far) = (2.0, 60.0);
        Self {
            sound,
            volume: 1.0,
            pitch: 1.0,
            position: None,
            near,
            far,
            bus: Bus::EFFECTS,
            priority: 128,
            fade_seconds: 0.0,
        }
    }

    builders! {
        with_volume(volume: f32),
        with_pitch(pitch: f32),
        with_near(near: f32),
        with_far(far: f32),
        on(bus: Bus),
        with_priority(priority: u8),
        with_fade_seconds(fade_seconds: f32),
    }

    builders! {
        some:
        at(position: Vec3),
    }

    pub(super) fn pack(&self) -> Result<Packed, Error> {
        Ok(Packed {
            sound: self.sound,
            volume: check::range("volume", self.volume, 0.0, MOST_VOLUME)?,
            pitch: check::range("pitch", self.pitch, 1.0 / 16.0, 16.0)?,
            position: check::vector_within("a sound's position", self.position.unwrap_or_default(), FURTHEST_METRES)?,
            near: check::range("near", self.near, 0.01, check::MAX_MAGNITUDE)?,
            far: check::range("far", self.far, self.near, check::MAX_MAGNITUDE)?,
            fade_seconds: check::range("fade_seconds", self.fade_seconds, 0.0, 60.0)?,
            bus: self.bus.0,
            priority: self.priority,
            is_placed: self.position.is_some().into(),
        })
    }
}

/// A cue that has been checked.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Packed {
    pub sound: SoundId,
    pub volume: f32,
    pub pitch: f32,
    pub position: Vec3,
    pub near: f32,
    pub far: f32,
    pub fade_seconds: f32,
    pub bus: u8,
    pub priority: u8,
    pub is_placed: u16,
}

impl Packed {
    pub fn is_in_range(&self) -> bool {
        let Self { sound, volume, pitch, position, near, far, fade_seconds, bus, priority, .. } = *self;
        let cue =
            Cue { sound, volume, pitch, position: Some(position), near, far, bus: Bus(bus), priority, fade_seconds };
        bus <= Bus::MASTER.0 && cue.pack().is_ok()
    }
}

/// How the player hears everything.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Listener {
    pub position: Vec3,
    pub right: Vec3,
    /// The master's is last.
    pub volumes: [f32; Bus::COUNT as usize + 1],
}

impl Listener {
    pub const DEFAULT: Self = Self { position: Vec3::ZERO, right: Vec3::X, volumes: [1.0; _] };
}

/// One message from [`Audio::send`](super::Audio::send) to [`Mixer::receive`](super::Mixer::receive).
#[derive(Clone, Copy, Debug)]
pub struct Command(pub(super) Message);

#[derive(Clone, Copy, Debug)]
pub(super) enum Message {
    Play(Packed),
    /// Starts the loop with this tag, or changes it.
    Hold(u32, Packed),
    Release(u32),
    SetListener(Listener),
    /// Stops everything.
    StopAll,
}

/// A ring of a size that suits most games. One of any size will do.
pub type CommandRing = SpscRing<Command, 256>;
