//! A font's glyphs, drawn into one texture.

use sim_core::glam::{UVec2, Vec2};
use sim_core::render::Glyph;

use crate::Invalid;
use crate::Texture;

/// Around each glyph, so that one drawn small still covers every pixel that it touches.
const MARGIN_TEXELS: u32 = 3;
const MOST_GLYPHS: usize = 8192;
/// A glyph may be this many lines wide or high.
const MOST_LINES: f32 = 4.0;

/// White glyphs on a transparent texture, and where each one is.
#[derive(Clone)]
#[non_exhaustive]
pub struct FontAtlas {
    /// For a renderer.
    pub texture: Texture,
    /// From one line to the next, in texels.
    pub line_height: f32,
    /// In order of character.
    pub glyphs: Vec<Glyph>,
}

impl FontAtlas {
    /// Draws the printable characters of Latin-1 from a TrueType or OpenType font, and those of `more`. Any that it
    /// lacks are left out. It is refused, with the cause, if the bytes are no font.
    ///
    /// A line is 64 texels high, and text is sharp from a sixth of that size to about the whole of it.
    pub fn new(font: &[u8], more: &str) -> Result<Self, Invalid> {
        Self::with_line_height(font, more, 64)
    }

    /// The same, with lines of 8 to 512 texels.
    pub fn with_line_height(font: &[u8], more: &str, texels: u32) -> Result<Self, Invalid> {
        Self::rasterise(font, more, texels).map_err(Invalid)
    }

    fn rasterise(font: &[u8], more: &str, texels: u32) -> Result<Self, String> {
        if !(8..=512).contains(&texels) {
            return Err(format!("a font's line cannot be {texels} texels high: it is from 8 to 512"));
        }
        let line_height = texels as f32;
        let font = fontdue::Font::from_bytes(font, fontdue::FontSettings::default());
        let font = font.map_err(|cause| format!("not a TrueType or OpenType font: {cause}"))?;
        let line = font.horizontal_line_metrics(1.0).filter(|it| it.new_line_size > 0.1);
        let line = line.ok_or("the font has no horizontal metrics")?;
        let em = line_height / line.new_line_size;
        let baseline = ((line.ascent + line.line_gap / 2.0) * em).round();

        let mut characters: Vec<_> = (' '..='~').chain('\u{a0}'..='ÿ').chain(more.chars()).collect();
        characters.retain(|&it| font.has_glyph(it));
        characters.sort_unstable();
        characters.dedup();
        crate::error::check_limit("glyphs", characters.len() as u64, MOST_GLYPHS as u64)?;

        let mut shelves = Shelves::new((characters.len().isqrt() as u32 + 8) * texels * 3 / 4);
        let (mut glyphs, mut coverage) = (Vec::new(), Vec::new());
        for character in characters {
            let metrics = font.metrics(character, em);
            if metrics.width.max(metrics.height) as f32 > MOST_LINES * line_height {
                return Err(format!("the font's `{character}` is over {MOST_LINES} lines across"));
            }
            let ink = UVec2::new(metrics.width as u32, metrics.height as u32);
            let size = if ink.min_element() == 0 { UVec2::ZERO } else { ink + 2 * MARGIN_TEXELS };
            let corner = shelves.place(size);
            coverage.resize((shelves.width * shelves.bottom) as usize, 0);
            for (y, row) in
                (corner.y + MARGIN_TEXELS..).zip(font.rasterize(character, em).1.chunks(metrics.width.max(1)))
            {
                coverage[(y * shelves.width + corner.x + MARGIN_TEXELS) as usize..][..row.len()].copy_from_slice(row);
            }
            let offset = Vec2::new(metrics.xmin as f32, baseline - metrics.ymin as f32 - ink.y as f32);
            let source = [corner.x, corner.y, size.x, size.y].map(|texels| texels as f32);
            glyphs.push(Glyph::new(character, source, offset - MARGIN_TEXELS as f32, metrics.advance_width));
        }
        if !(1..=16_384).contains(&shelves.bottom) {
            return Err("the font has none of the characters, or they are too large for one texture".to_owned());
        }
        let texel = |x, y| [255, 255, 255, coverage[(y * shelves.width + x) as usize]];
        Ok(Self { texture: Texture::from_fn([shelves.width, shelves.bottom], true, texel), line_height, glyphs })
    }
}

/// Packs rectangles from left to right, in rows.
struct Shelves {
    width: u32,
    bottom: u32,
    next: UVec2,
}

impl Shelves {
    fn new(width: u32) -> Self {
        Self { width, bottom: 0, next: UVec2::ZERO }
    }

    fn place(&mut self, size: UVec2) -> UVec2 {
        let corner = if self.next.x + size.x > self.width { UVec2::new(0, self.bottom) } else { self.next };
        (self.next, self.bottom) = (corner + UVec2::X * size.x, self.bottom.max(corner.y + size.y));
        corner
    }
}
