//! The sound thread: it mixes what the game sends, as fast as the device takes it.

#[cfg_attr(target_os = "linux", path = "alsa.rs")]
#[cfg_attr(not(target_os = "linux"), path = "cpal.rs")]
mod system;

use std::thread::Scope;
use std::time::{Duration, Instant};

use sim_core::audio::{Command, Mixer, Sound};
use sim_core::memory::Consumer;

use crate::background::Background;

const VOICES: usize = 64;
const BLOCK_FRAMES: usize = 256;
/// What the device holds ahead of the speaker.
const LATENCY: Duration = Duration::from_millis(40);
/// A device that never makes us wait, such as a file, is fed only this much faster than time passes. A real one's
/// clock is never so far out.
const MOST_SPEED: f32 = 1.02;

/// Returns whether sound will be heard. If a device is lost later, the game goes on in silence.
pub fn start<'scope>(
    scope: &'scope Scope<'scope, '_>,
    background: &'scope Background<'_>,
    sounds: &'scope [Sound<'scope>],
    mut commands: Consumer<'scope, Command, 256>,
) -> bool {
    let open = move || {
        let mut device = system::Device::open(LATENCY)?;
        let mut mixer = Mixer::<VOICES>::new(sounds, device.rate()).map_err(|cause| cause.to_string())?;
        let block_time = Duration::from_secs_f32(BLOCK_FRAMES as f32 / device.rate() as f32 / MOST_SPEED);
        let mut fed_until = Instant::now();
        Ok(move || {
            let mut block = [[0.0; 2]; BLOCK_FRAMES];
            mixer.receive(&mut commands);
            mixer.mix(&mut block);
            fed_until = fed_until.max(Instant::now()) + block_time;
            std::thread::sleep(fed_until.saturating_duration_since(Instant::now() + 4 * LATENCY));
            device.write(&block)
        })
    };
    let warn = |cause: &String| eprintln!("warning: no sound device, so the game is silent: {cause}");
    !sounds.is_empty() && background.start(scope, "evenframe-sound", open).inspect_err(warn).is_ok()
}
