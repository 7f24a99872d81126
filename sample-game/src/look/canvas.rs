//! Flat drawing for the HUD and the menus, in units that scale with the picture.

use std::fmt::Display;

use render_wgpu::{Content, Filter, Typeface};
use sim_core::glam::{Vec2, vec2};
use sim_core::render::{ImageId, RenderQueue, Sprite, TextStyle};

use super::Kit;
use crate::generated::icons::{self, ICON_TEXELS, Icon};

pub mod palette {
    pub type Colour = [u8; 4];

    pub const WHITE: Colour = [245, 245, 250, 255];
    pub const DIM: Colour = [175, 180, 205, 255];
    pub const INK: Colour = [12, 12, 30, 255];
    pub const GEM: Colour = [80, 255, 190, 255];
    pub const GOLD: Colour = [255, 205, 90, 255];
    pub const HURT: Colour = [255, 80, 110, 255];
    pub const PAST: Colour = [90, 150, 255, 255];

    pub fn faded([red, green, blue, alpha]: Colour, share: f32) -> Colour {
        [red, green, blue, (f32::from(alpha) * share.clamp(0.0, 1.0)) as u8]
    }
}

use self::palette::{Colour, INK, faded};

/// The least that a canvas is, in its units.
const LEAST_SIZE: Vec2 = vec2(960.0, 720.0);

pub struct Pens {
    typeface: Typeface,
    icons: ImageId,
}

impl Pens {
    pub fn load(kit: &Kit, content: &mut Content) -> Result<Self, render_wgpu::Error> {
        Ok(Self { typeface: content.add_font(&kit.font)?, icons: content.add_image(&icons::sheet(), Filter::Smooth)? })
    }
}

/// Text is on a layer above the shapes, so that a frame has two batches and not two for each label.
pub struct Canvas<'a, 'q> {
    pub queue: &'a mut RenderQueue<'q>,
    pub size: Vec2,
    /// In pixels.
    pub unit: f32,
    pens: &'a Pens,
}

impl<'a, 'q> Canvas<'a, 'q> {
    pub fn new(queue: &'a mut RenderQueue<'q>, pens: &'a Pens) -> Self {
        let pixels = queue.camera().size.as_vec2();
        Self { queue, size: pixels / Self::unit_of(pixels), unit: Self::unit_of(pixels), pens }
    }

    pub fn unit_of(pixels: Vec2) -> f32 {
        (pixels / LEAST_SIZE).min_element()
    }

    pub fn panel(&mut self, corner: Vec2, size: Vec2, colour: Colour) {
        self.part(Icon::Fade, [0.0, 1.0 / ICON_TEXELS as f32], [corner, corner + size], colour);
    }

    /// A panel with round ends.
    pub fn pill(&mut self, corner: Vec2, size: Vec2, colour: Colour) {
        let (end, far) = (size.min_element() / 2.0, corner + size);
        self.part(Icon::Disc, [0.0, 0.5], [corner, far.with_x(corner.x + end)], colour);
        self.part(
            Icon::Disc,
            [0.5, 0.5 + 1.0 / ICON_TEXELS as f32],
            [corner + Vec2::X * end, far - Vec2::X * end],
            colour,
        );
        self.part(Icon::Disc, [0.5, 1.0], [corner.with_x(far.x - end), far], colour);
    }

    pub fn picture(&mut self, icon: Icon, corner: Vec2, size: Vec2, colour: Colour) {
        self.part(icon, [0.0, 1.0], [corner, corner + size], colour);
    }

    pub fn icon(&mut self, icon: Icon, middle: Vec2, size: f32, degrees: f32, colour: Colour) {
        let sprite = self.sprite(icon, [0.0, 1.0], [middle - size / 2.0, middle + size / 2.0], colour);
        self.queue.sprite(sprite.turned(sprite.centre(), degrees));
    }

    /// `anchor` is 0 for text that starts at the point, and 1 for text that ends there. Light text has a shadow.
    pub fn text(&mut self, point: Vec2, anchor: f32, size: f32, colour: Colour, text: impl Display) {
        let style = self.style(size).with_anchor(vec2(anchor, 0.5)).on_layer(1);
        if colour != INK {
            let shadow = style.with_colour(faded(INK, f32::from(colour[3]) / 400.0));
            self.queue.text(&shadow, (point + Vec2::Y * size * 0.05) * self.unit, &text);
        }
        self.queue.text(&style.with_colour(colour), point * self.unit, text);
    }

    pub fn width_of(&self, size: f32, text: impl Display) -> f32 {
        self.style(size).measure(text).x / self.unit
    }

    /// A capital is about half of `size`, whatever room the font leaves between its lines.
    fn style(&self, size: f32) -> TextStyle<'a> {
        let font = self.pens.typeface.font();
        let capital =
            font.glyphs.iter().find(|glyph| glyph.character == 'H').map_or(0.5, |it| it.source[3] / font.line_height);
        TextStyle::new(font, size * self.unit * 0.6 / capital)
    }

    fn part(&mut self, icon: Icon, across: [f32; 2], corners: [Vec2; 2], colour: Colour) {
        self.queue.sprite(self.sprite(icon, across, corners, colour));
    }

    /// On whole pixels, so that the parts of a pill meet.
    fn sprite(&self, icon: Icon, [from, to]: [f32; 2], corners: [Vec2; 2], colour: Colour) -> Sprite {
        let ([near, far], texels) = (corners.map(|corner| (corner * self.unit).round()), ICON_TEXELS as f32);
        let source = [(icon as u32 as f32 + from) * texels, 0.0, (to - from) * texels, texels];
        Sprite::new(self.pens.icons, source, near).with_size(far - near).with_tint(colour)
    }
}
