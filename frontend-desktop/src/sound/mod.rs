//! The sound thread: it mixes what the game sends, as fast as the device takes it.

mod speaker;
#[cfg_attr(target_os = "linux", path = "alsa.rs")]
#[cfg_attr(not(target_os = "linux"), path = "cpal.rs")]
mod system;

use std::thread::Scope;

use sim_core::audio::{Command, Sound};
use sim_core::memory::Consumer;

use self::speaker::Speaker;
use crate::background::Background;
use crate::warn;

/// Returns whether there is a device.
pub fn start<'scope>(
    scope: &'scope Scope<'scope, '_>,
    background: &'scope Background<'_>,
    sounds: &'scope [Sound<'scope>],
    commands: Consumer<'scope, Command, 256>,
) -> bool {
    let open = move || Speaker::<system::Device>::open(sounds, commands);
    let complain = |cause: &String| warn(format_args!("no sound device, so the game is silent: {cause}"));
    !sounds.is_empty() && background.start(scope, "evenframe-sound", open).inspect_err(complain).is_ok()
}
