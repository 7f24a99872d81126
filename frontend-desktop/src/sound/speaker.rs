//! Feeding the system's default device from the mixer, and finding the next when that one goes.

use std::time::{Duration, Instant};

use sim_core::audio::{Command, Mixer, Sound};
use sim_core::memory::Consumer;

use super::VOICES;
use crate::background::Service;
use crate::warn;

const BLOCK_FRAMES: usize = 256;
/// What the device holds ahead of the speaker.
const LATENCY: Duration = Duration::from_millis(40);
/// A device that never makes us wait, such as a file, is fed only this much faster than time passes. A real one's
/// clock is never so far out.
const MOST_SPEED: f32 = 1.02;
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

pub type Block = [[f32; 2]; BLOCK_FRAMES];

/// The system's default output.
pub trait Playback: Sized {
    fn open(latency: Duration) -> Result<Self, String>;

    fn rate(&self) -> u32;

    /// Waits until the device has taken all of it, and returns whether it is still there.
    fn write(&mut self, block: &Block) -> bool;
}

pub struct Speaker<'a, D> {
    /// While there is none, the mixer keeps time in silence.
    device: Option<D>,
    rate: u32,
    mixer: Mixer<'a, VOICES>,
    commands: Consumer<'a, Command, 256>,
    fed_until: Instant,
    next_retry: Instant,
}

impl<'a, D: Playback> Speaker<'a, D> {
    pub fn open(sounds: &'a [Sound<'a>], commands: Consumer<'a, Command, 256>) -> Result<Self, String> {
        let (device, now) = (D::open(LATENCY)?, Instant::now());
        let mixer = Mixer::new(sounds, device.rate()).map_err(|cause| cause.to_string())?;
        Ok(Self { rate: device.rate(), device: Some(device), mixer, commands, fed_until: now, next_retry: now })
    }
}

impl<D: Playback> Service for Speaker<'_, D> {
    fn turn(&mut self) -> bool {
        let (mut block, now) = ([[0.0; 2]; BLOCK_FRAMES], Instant::now());
        self.mixer.receive(&mut self.commands);
        self.mixer.mix(&mut block);
        self.fed_until =
            self.fed_until.max(now) + Duration::from_secs_f32(BLOCK_FRAMES as f32 / self.rate as f32 / MOST_SPEED);
        std::thread::sleep(self.fed_until.saturating_duration_since(now + 4 * LATENCY));
        match &mut self.device {
            Some(device) => device.write(&block),
            None => now < self.next_retry,
        }
    }

    /// The first try is at once, since headphones that are pulled out leave the speakers as the default.
    fn reopen(&mut self) {
        let was_playing = self.device.take().is_some();
        if Instant::now() >= self.next_retry {
            self.device = D::open(LATENCY).ok().filter(|device| self.mixer.set_rate(device.rate()).is_ok());
            self.next_retry = Instant::now() + RETRY_INTERVAL;
        }
        match &self.device {
            Some(device) => self.rate = device.rate(),
            None if was_playing => warn("the sound device was lost, so the game is silent until there is one again"),
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use sim_core::audio::{CommandRing, Cue};
    use sim_core::memory::HeapRegion;
    use sim_core::{Capacities, Settings, World};

    use super::*;

    thread_local!(static RATES: RefCell<Vec<u32>> = RefCell::new(vec![32_000, 48_000]));

    /// Each that is opened has another rate.
    struct Tape {
        rate: u32,
        left: Vec<f32>,
    }

    impl Playback for Tape {
        fn open(_: Duration) -> Result<Self, String> {
            Ok(Self { rate: RATES.with_borrow_mut(Vec::pop).ok_or("none")?, left: Vec::new() })
        }

        fn rate(&self) -> u32 {
            self.rate
        }

        fn write(&mut self, block: &Block) -> bool {
            self.left.extend(block.map(|frame| frame[0]));
            true
        }
    }

    #[test]
    fn music_goes_on_at_its_pitch_on_a_replacement_device_with_another_rate() {
        let capacities = Capacities::new().with_sounds(1).with_sound_loops(1);
        let mut region = HeapRegion::new(&capacities).unwrap();
        let mut world = World::new(&mut region, &capacities, &Settings::default()).unwrap();
        // A square wave of 1 kHz.
        let (sounds, mut ring) = ([Sound::mono(&[9000, 9000, -9000, -9000], 4000).unwrap()], CommandRing::new());
        let (mut to_mixer, from_game) = ring.split();
        world.audio.set_loop(0, &Cue::new(sim_core::audio::SoundId::new(0))).unwrap();
        world.audio.send(&mut to_mixer);

        let mut speaker = Speaker::<Tape>::open(&sounds, from_game).unwrap();
        for expected_rate in [48_000, 32_000] {
            assert!((0..25).all(|_| speaker.turn()));
            let Tape { rate, left } = speaker.device.as_ref().unwrap();
            let cycles = left.windows(2).filter(|it| it[0] < 0.0 && it[1] >= 0.0).count();
            let hertz = cycles * *rate as usize / left.len();
            assert!(*rate == expected_rate && hertz.abs_diff(1000) < 50, "{hertz} Hz at {rate}");
            speaker.reopen();
        }
    }
}
