//! Text, laid out left to right as one sprite for each glyph. It is formatted straight into the queue, with no buffer.

use core::fmt::{self, Display, Write};

use glam::Vec2;

use super::{ImageId, RenderQueue, Sprite};
use crate::lanes::Lanes;
use crate::settings::builders;

/// One character's picture, in the texels of its font.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Glyph {
    /// What it shows.
    pub character: char,
    /// The left, top, width and height of its part of the texture.
    pub source: [f32; 4],
    /// From the pen, which is at the top of the line, to its top left.
    pub offset: Vec2,
    /// How far it moves the pen.
    pub advance: f32,
}

impl Glyph {
    /// From its four values.
    pub const fn new(character: char, source: [f32; 4], offset: Vec2, advance: f32) -> Self {
        Self { character, source, offset, advance }
    }
}

/// Glyphs in one texture. A character that it lacks shows as `?`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Font<'a> {
    /// One of the renderer's.
    pub texture: ImageId,
    /// From one line to the next, in texels.
    pub line_height: f32,
    /// In order of character.
    pub glyphs: &'a [Glyph],
}

impl<'a> Font<'a> {
    /// From its three values.
    pub const fn new(texture: ImageId, line_height: f32, glyphs: &'a [Glyph]) -> Self {
        Self { texture, line_height, glyphs }
    }

    fn glyph(&self, character: char) -> Option<&Glyph> {
        let find = |character| self.glyphs.binary_search_by_key(&character, |glyph| glyph.character).ok();
        find(character).or_else(|| find('?')).map(|index| &self.glyphs[index])
    }
}

/// How text looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextStyle<'a> {
    /// Its glyphs.
    pub font: Font<'a>,
    /// From one line to the next, in pixels.
    pub size: f32,
    /// The default is white.
    pub colour: [u8; 4],
    /// The point of the text that is at its position: (0, 0), the default, is its top left, and (0.5, 0.5) its middle.
    pub anchor: Vec2,
    /// As [a sprite's](Sprite::layer).
    pub layer: i32,
}

impl<'a> TextStyle<'a> {
    /// White.
    pub const fn new(font: Font<'a>, size: f32) -> Self {
        Self { font, size, colour: [255; 4], anchor: Vec2::ZERO, layer: 0 }
    }

    builders! {
        with_colour(colour: [u8; 4]),
        with_anchor(anchor: Vec2),
        on_layer(layer: i32),
    }

    /// The width and height that some text takes, in pixels.
    pub fn measure(&self, text: impl Display) -> Vec2 {
        self.lay_out(&text, &mut |_| ())
    }

    /// Calls `put` with each glyph, placed from the text's top left, and returns the text's size.
    fn lay_out(&self, text: &dyn Display, put: &mut dyn FnMut(Sprite)) -> Vec2 {
        let mut pen = Pen { style: self, at: Vec2::ZERO, width: 0.0, put };
        // The pen never fails, and what a failing `Display` has written is still worth showing.
        _ = write!(pen, "{text}");
        Vec2::new(pen.width, pen.at.y + self.size)
    }
}

struct Pen<'a> {
    style: &'a TextStyle<'a>,
    at: Vec2,
    width: f32,
    put: &'a mut dyn FnMut(Sprite),
}

impl Write for Pen<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let TextStyle { font, size, colour, layer, .. } = self.style;
        let scale = size / font.line_height;
        for character in text.chars().filter(|&it| it != '\r') {
            if character == '\n' {
                self.at = Vec2::new(0.0, self.at.y + size);
            } else if let Some(&Glyph { source, offset, advance, .. }) = font.glyph(character) {
                if source[2] > 0.0 {
                    let sprite = Sprite::new(font.texture, source, self.at + offset * scale).on_layer(*layer);
                    (self.put)(sprite.with_size(Vec2::new(source[2], source[3]) * scale).with_tint(*colour));
                }
                self.at.x += advance * scale;
                self.width = Lanes::max(self.width, self.at.x);
            }
        }
        Ok(())
    }
}

impl RenderQueue<'_> {
    /// Adds a `&str`, a number or a `format_args!`. A line feed starts a new line.
    pub fn text(&mut self, style: &TextStyle<'_>, position: Vec2, text: impl Display) {
        let size = if style.anchor == Vec2::ZERO { Vec2::ZERO } else { style.measure(&text) };
        let corner = (position - size * style.anchor).round();
        style.lay_out(&text, &mut |glyph| self.sprite(Sprite { origin: corner + glyph.origin, ..glyph }));
    }
}
