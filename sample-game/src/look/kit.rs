//! What every level shares, loaded once: from the packs where they have been fetched, and else generated.

use frontend_desktop::Assets;
use render_wgpu::Content;
use sample_rules::Sound;
use sim_assets::model::{Material, TextureUse};
use sim_assets::{Audio, FontAtlas, Model, Texture};

use crate::generated::{music, sounds, textures};
use crate::packs::Packs;

const FONT: &str = "font-lilita-one/lilita_one_regular.ttf";
/// Enough for the title.
const FONT_TEXELS: u32 = 128;

pub struct Kit {
    pub font: FontAtlas,
    pub knight: Option<Model>,
    /// In the order of [`Sound::ALL`], and then the title's music. There are none with no window.
    sounds: Vec<Audio>,
}

impl Kit {
    pub fn load(packs: &Packs, has_sound: bool) -> Result<Self, String> {
        let atlas = |font: &[u8]| FontAtlas::with_line_height(font, "", FONT_TEXELS).map_err(|cause| cause.to_string());
        let font = packs.optional(FONT, |path| {
            atlas(&sim_assets::files::read(path, "font")?).map_err(|cause| sim_assets::Error::new(path, cause))
        });
        let recorded = |name: &str| packs.optional(&format!("junkala-{name}.ogg"), Audio::load);
        let effect = |sound: Sound| file_of(sound).and_then(recorded).unwrap_or_else(|| sounds::effect(sound));
        let title = || recorded("music/title_screen").unwrap_or_else(music::title);
        Ok(Self {
            font: font.map_or_else(|| atlas(notosans::BOLD_TTF), Ok)?,
            knight: packs.optional("kaykit-adventurers/Knight.glb", super::figure::load_knight),
            sounds: if has_sound { Sound::ALL.map(effect).into_iter().chain([title()]).collect() } else { Vec::new() },
        })
    }

    pub fn add_sounds(&self, assets: &mut Assets, is_title: bool) {
        let Some((title, all)) = self.sounds.split_last() else { return };
        for (sound, audio) in Sound::ALL.into_iter().zip(all) {
            assets.add_sound(if is_title && sound == Sound::Music { title } else { audio }.clone());
        }
    }
}

fn file_of(sound: Sound) -> Option<&'static str> {
    Some(match sound {
        Sound::Music => "music/level_1",
        Sound::Step => "sfx/sfx_movement_footsteps1a",
        Sound::Jump => "sfx/sfx_movement_jump10",
        Sound::Land => "sfx/sfx_movement_jump10_landing",
        Sound::Knock => "sfx/sfx_sounds_impact1",
        Sound::Burst => "sfx/sfx_sounds_impact6",
        Sound::Catch => "sfx/sfx_damage_hit1",
        Sound::Respawn => "sfx/sfx_sounds_powerup2",
        Sound::Gem => "sfx/sfx_coin_double1",
        Sound::Win => "sfx/sfx_sounds_fanfare1",
        Sound::MenuMove => "sfx/sfx_menu_move1",
        Sound::MenuChoose => "sfx/sfx_menu_select1",
        Sound::Blast => return None,
    })
}

/// A generated surface, whose tile is this many metres wide.
pub fn patterned(content: &mut Content, pattern: textures::Pattern, metres: f32) -> Material {
    let add = |texture: Texture| TextureUse::new(content.add_texture(&texture)).repeated(1.0 / metres);
    let [colours, normals] = textures::bake(pattern).map(add);
    let mut material = Material::coloured([1.0; 3]).with_finish(0.0, 0.75).with_texture(colours);
    material.normal_texture = Some(normals);
    material
}
