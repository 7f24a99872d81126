//! The gallery's list of scenes, down the left of the window.

use frontend_desktop::Shell;
use sim_core::glam::{Vec2, vec2};
use sim_core::input::Button;
use sim_core::render::{Font, RenderQueue, Sprite, TextStyle};

use crate::gallery::EXHIBITS;

pub const NEXT_SCENE: Button = Button::new(18);
pub const LAST_SCENE: Button = Button::new(19);
pub const HIDE_LIST: Button = Button::new(20);

/// Below the scrubber's grip.
const TOP_PIXELS: f32 = 30.0;
const ROW_PIXELS: Vec2 = vec2(124.0, 25.0);
const TEXT_PIXELS: f32 = 17.0;
const MARGIN_PIXELS: f32 = 8.0;
/// The most of the window's height that the list may take.
const HEIGHT_SHARE: f32 = 0.7;
const SHADE: [u8; 4] = [0, 0, 0, 150];

pub struct Menu {
    pub shown: usize,
    /// Another scene, or the same from its start.
    pub chosen: Option<usize>,
    hovered: Option<usize>,
    is_hidden: bool,
}

impl Menu {
    pub fn new(shown: usize) -> Self {
        Self { shown, chosen: None, hovered: None, is_hidden: false }
    }

    /// Whether the cursor is over it.
    pub fn has_cursor(&self) -> bool {
        self.hovered.is_some()
    }

    pub fn steer(&mut self, shell: &Shell, click: Button) {
        let (input, count) = (shell.input(), EXHIBITS.len());
        self.is_hidden ^= input.presses(HIDE_LIST) % 2 == 1;
        let row_at = |cursor: Vec2| {
            let place = (cursor - Vec2::Y * TOP_PIXELS * shell.scale()) / (ROW_PIXELS * scale(shell));
            (!self.is_hidden && place.x < 1.0 && (0.0..count as f32).contains(&place.y)).then_some(place.y as usize)
        };
        let steps = i32::from(input.presses(NEXT_SCENE)) - i32::from(input.presses(LAST_SCENE));
        let stepped = (steps != 0).then(|| (self.shown as i32 + steps).rem_euclid(count as i32) as usize);
        let clicked = shell.presses().filter(|it| it.is(click)).find_map(|it| row_at(it.cursor));
        (self.hovered, self.chosen) = (shell.cursor().and_then(row_at), clicked.or(stepped));
    }

    pub fn draw(&self, queue: &mut RenderQueue<'_>, font: Font<'_>, shell: &Shell) {
        if self.is_hidden {
            return;
        }
        let (row, margin) = (ROW_PIXELS * scale(shell), MARGIN_PIXELS * scale(shell));
        let mut style = TextStyle::new(font, TEXT_PIXELS * scale(shell)).on_layer(i32::MAX - 2);
        style.anchor = Vec2::Y / 2.0;
        let corner = |index: usize| Vec2::Y * (TOP_PIXELS * shell.scale() + index as f32 * row.y);
        let mut label = |style: &TextStyle<'_>, corner: Vec2, width: f32, colour, text: &str| {
            queue.sprite(Sprite::panel(corner, vec2(width, row.y), colour).on_layer(style.layer - 1));
            queue.text(style, corner + vec2(margin, row.y / 2.0), text);
        };
        for (index, exhibit) in EXHIBITS.iter().enumerate() {
            let colour = match index {
                _ if index == self.shown => [190, 120, 20, 235],
                _ if Some(index) == self.hovered => [70, 80, 100, 220],
                _ => SHADE,
            };
            label(&style, corner(index), row.x, colour, exhibit.name);
        }
        let summary = EXHIBITS[self.hovered.unwrap_or(self.shown)].summary();
        style.size *= ((shell.size()[0] as f32 - row.x - 3.0 * margin) / style.measure(summary).x).clamp(0.0, 1.0);
        let width = style.measure(summary).x + 2.0 * margin;
        label(&style, corner(self.hovered.unwrap_or(0)) + Vec2::X * (row.x + margin), width, SHADE, summary);
    }
}

fn scale(shell: &Shell) -> f32 {
    (HEIGHT_SHARE * shell.size()[1] as f32 / (EXHIBITS.len() as f32 * ROW_PIXELS.y)).clamp(0.0, shell.scale())
}
