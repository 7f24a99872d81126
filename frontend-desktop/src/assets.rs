//! What one level is drawn and heard with.

use std::path::Path;

use render_wgpu::{Content, Gpu, Typeface};
use sim_assets::{Audio, FontAtlas};
use sim_core::Capacities;
use sim_core::audio::SoundId;
use sim_core::render::DrawLimits;

use crate::{Error, Watcher, overlay};

/// For the outlines of colliders.
const OUTLINE_LINES: u32 = 200_000;

/// What one level is drawn and heard with. Dropping it frees all of that.
#[non_exhaustive]
pub struct Assets {
    /// Its meshes, materials and images.
    pub content: Content,
    /// A monospaced font with Latin-1, which is in that content.
    pub typeface: Typeface,
    /// What one frame of the game may hold. The overlay has room of its own.
    pub limits: DrawLimits,
    pub(crate) sounds: Vec<Audio>,
    pub(crate) watcher: Option<Watcher>,
}

impl Assets {
    pub(crate) fn new(gpu: &Gpu, font: &FontAtlas, limits: DrawLimits) -> Result<Self, Error> {
        let mut content = Content::new(&gpu.device, &gpu.queue);
        Ok(Self { typeface: content.add_font(font)?, content, limits, sounds: Vec::new(), watcher: None })
    }

    /// Adds a sound, and returns its handle for a [cue](sim_core::audio::Cue).
    pub fn add_sound(&mut self, sound: Audio) -> SoundId {
        self.sounds.push(sound);
        SoundId::new(self.sounds.len() as u32 - 1)
    }

    /// Has the game [reload](crate::Game::reload) when any of these files is saved.
    pub fn watch(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Error> {
        match &self.watcher {
            Some(watcher) => watcher.add(paths),
            None => self.watcher = Some(Watcher::new(paths)?),
        }
        Ok(())
    }

    /// A game's capacities, with the draw arena that its frames and the overlay need added.
    pub fn with_room_to_draw(&self, capacities: Capacities) -> Capacities {
        capacities.with_draw_bytes(capacities.draw_bytes.saturating_add(self.limits_with(true, true).bytes()))
    }

    pub(crate) fn limits_with(&self, overlay: bool, outlines: bool) -> DrawLimits {
        let sprites = self.limits.sprites.saturating_add(u32::from(overlay) * overlay::SPRITES);
        self.limits
            .with_sprites(sprites)
            .with_lines(self.limits.lines.saturating_add(u32::from(outlines) * OUTLINE_LINES))
    }
}
