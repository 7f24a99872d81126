//! The browser's sound output. With no thread to wait on it, each frame mixes enough to last until the next.

use sim_core::audio::{Command, Mixer, Sound};
use sim_core::memory::Consumer;
use web_host::sound;

use super::VOICES;
use crate::background::Service;

const BLOCK_FRAMES: usize = 1024;

pub struct Speaker<'a> {
    mixer: Mixer<'a, VOICES>,
    commands: Consumer<'a, Command, 256>,
}

impl<'a> Speaker<'a> {
    pub fn open(sounds: &'a [Sound<'a>], commands: Consumer<'a, Command, 256>) -> Result<Self, String> {
        let rate = Some(sound::open()).filter(|&rate| rate > 0).ok_or("the browser has none")?;
        Ok(Self { mixer: Mixer::new(sounds, rate).map_err(|cause| cause.to_string())?, commands })
    }
}

impl Service for Speaker<'_> {
    fn turn(&mut self) -> bool {
        let mut block = [[0.0; 2]; BLOCK_FRAMES];
        self.mixer.receive(&mut self.commands);
        for _ in 0..sound::frames_wanted().div_ceil(BLOCK_FRAMES as u32) {
            self.mixer.mix(&mut block);
            sound::write(block.as_flattened());
        }
        true
    }
}
