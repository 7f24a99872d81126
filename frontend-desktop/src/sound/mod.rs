//! The sound thread: it mixes what the game sends, as fast as the device takes it.

#[cfg_attr(target_os = "linux", path = "alsa.rs")]
#[cfg_attr(not(target_os = "linux"), path = "cpal.rs")]
mod system;

use std::thread::Scope;
use std::time::{Duration, Instant};

use sim_core::audio::{Command, Mixer, Sound};
use sim_core::memory::Consumer;

use crate::background::{Background, Service};

const VOICES: usize = 64;
const BLOCK_FRAMES: usize = 256;
/// What the device holds ahead of the speaker.
const LATENCY: Duration = Duration::from_millis(40);
/// A device that never makes us wait, such as a file, is fed only this much faster than time passes. A real one's
/// clock is never so far out.
const MOST_SPEED: f32 = 1.02;
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

struct Speaker<'a> {
    /// While there is none, the mixer keeps time in silence.
    device: Option<system::Device>,
    rate: u32,
    mixer: Mixer<'a, VOICES>,
    commands: Consumer<'a, Command, 256>,
    fed_until: Instant,
    last_opened: Instant,
}

/// Returns whether there is a device.
pub fn start<'scope>(
    scope: &'scope Scope<'scope, '_>,
    background: &'scope Background<'_>,
    sounds: &'scope [Sound<'scope>],
    commands: Consumer<'scope, Command, 256>,
) -> bool {
    let open = move || {
        let (device, now) = (system::Device::open(LATENCY)?, Instant::now());
        let mixer = Mixer::new(sounds, device.rate()).map_err(|cause| cause.to_string())?;
        Ok(Speaker { rate: device.rate(), device: Some(device), mixer, commands, fed_until: now, last_opened: now })
    };
    let warn = |cause: &String| eprintln!("warning: no sound device, so the game is silent: {cause}");
    !sounds.is_empty() && background.start(scope, "evenframe-sound", open).inspect_err(warn).is_ok()
}

impl Service for Speaker<'_> {
    fn turn(&mut self) -> bool {
        let (mut block, now) = ([[0.0; 2]; BLOCK_FRAMES], Instant::now());
        self.mixer.receive(&mut self.commands);
        self.mixer.mix(&mut block);
        self.fed_until =
            self.fed_until.max(now) + Duration::from_secs_f32(BLOCK_FRAMES as f32 / self.rate as f32 / MOST_SPEED);
        std::thread::sleep(self.fed_until.saturating_duration_since(now + 4 * LATENCY));
        match &mut self.device {
            Some(device) => device.write(&block),
            None => now < self.last_opened + RETRY_INTERVAL,
        }
    }

    fn reopen(&mut self) {
        if self.device.take().is_some() {
            eprintln!("warning: the sound device was lost, so the game is silent until there is one again");
        } else {
            self.device = system::Device::open(LATENCY).ok().filter(|device| device.rate() == self.rate);
        }
        self.last_opened = Instant::now();
    }
}
