//! The pictures of the HUD and the menus: white, to be tinted.

use sim_assets::Texture;
use sim_core::glam::{Vec2, vec2};
use sim_core::lanes::Lanes;

use super::textures::ramp;

pub const ICON_TEXELS: u32 = 64;

#[derive(Clone, Copy)]
pub enum Icon {
    Disc,
    Gem,
    /// It points to the right.
    Arrow,
    /// Solid on the left, and clear on the right.
    Fade,
    /// Clear in the middle.
    Vignette,
}

const ALL: [Icon; 5] = [Icon::Disc, Icon::Gem, Icon::Arrow, Icon::Fade, Icon::Vignette];

/// All of them in a row.
pub fn sheet() -> Texture {
    Texture::from_fn([ICON_TEXELS * ALL.len() as u32, ICON_TEXELS], true, |x, y| {
        let place = (vec2((x % ICON_TEXELS) as f32, y as f32) + 0.5) / ICON_TEXELS as f32 * 2.0 - 1.0;
        let [shade, cover] = ALL[(x / ICON_TEXELS) as usize].at(place).map(|share| (share * 255.0) as u8);
        [shade, shade, shade, cover]
    })
}

impl Icon {
    /// Its shade and its cover, at a place from -1 to 1.
    fn at(self, place: Vec2) -> [f32; 2] {
        let inside = |distance: f32| ramp(0.0, 0.04, distance);
        match self {
            Self::Disc => [1.0, inside(1.0 - place.length())],
            Self::Gem => {
                let (depth, width) = (place.y + 0.25, place.x.abs());
                let half = if depth > 0.0 { 0.95 - depth * 0.8 } else { 0.95 + depth * 0.8 };
                let facet = if width < half * 0.4 { 1.0 } else { 0.78 - 0.1 * place.x.signum() };
                [facet * if depth > 0.0 { 0.85 } else { 1.0 }, inside(Lanes::min(half - width, place.y + 0.8))]
            }
            Self::Arrow => {
                [1.0, inside(Lanes::min((0.9 - place.x) * 0.45 - place.y.abs(), place.x + 0.3 + 0.6 * place.y.abs()))]
            }
            Self::Fade => [1.0, 1.0 - ramp(-1.0, 1.0, place.x)],
            Self::Vignette => [1.0, ramp(0.55, 1.4, place.length())],
        }
    }
}
