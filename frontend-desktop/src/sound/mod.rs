//! Mixing what the game sends, as fast as the device takes it.

#[cfg(not(target_arch = "wasm32"))]
mod speaker;
#[cfg_attr(target_os = "linux", path = "alsa.rs")]
#[cfg_attr(not(any(target_os = "linux", target_arch = "wasm32")), path = "cpal.rs")]
#[cfg_attr(target_arch = "wasm32", path = "page.rs")]
mod system;

use sim_core::audio::{Command, Sound};
use sim_core::memory::Consumer;

use crate::background::Background;
use crate::warn;

const VOICES: usize = 64;

/// Returns whether there is a device.
pub fn start<'env>(
    background: &mut Background<'_, 'env>,
    sounds: &'env [Sound<'env>],
    commands: Consumer<'env, Command, 256>,
) -> bool {
    let open = move || system::Speaker::open(sounds, commands);
    let complain = |cause: &String| warn(format_args!("no sound device, so the game is silent: {cause}"));
    !sounds.is_empty() && background.start("evenframe-sound", open).inspect_err(complain).is_ok()
}
