//! Drawing the open screen: a column on the left, with the game in view beside it.

use std::fmt::Display;

use sample_rules::Progress;
use sim_core::glam::{Vec2, vec2};

use super::Menu;
use super::screens::{Item, LEFT, ROW_HEIGHT, Screen, VALUE};
use crate::config::controls::BINDABLE;
use crate::config::{SLOTS, Settings};
use crate::generated::icons::Icon;
use crate::look::palette::{Colour, DIM, GEM, GOLD, HURT, INK, WHITE, faded};
use crate::look::{Canvas, clock};

const TEXT: f32 = 28.0;
const SMALL: f32 = 21.0;
const PADDING: f32 = 22.0;
/// The middles of the columns of keys and of gamepad buttons.
const DEVICES: [f32; 2] = [280.0, 460.0];

impl Menu {
    pub fn draw(&self, canvas: &mut Canvas<'_, '_>, settings: &Settings, progress: &Progress) {
        let Some((screen, chosen)) = self.open else { return };
        let (solid, height) = (screen.row_size().x - 60.0, canvas.size.y);
        canvas.panel(Vec2::ZERO, vec2(solid, height), faded(INK, 0.82));
        canvas.picture(Icon::Fade, Vec2::X * solid, vec2(420.0, height), faded(INK, 0.82));
        heading(canvas, screen, progress, self.labels.is_shared);
        for (index, &item) in screen.items().iter().enumerate() {
            let (corner, is_chosen) = (screen.row_corner(index), index == chosen);
            canvas.pill(corner, screen.row_size(), if is_chosen { GEM } else { faded(WHITE, 0.06) });
            let (start, colour) = (corner + Vec2::Y * ROW_HEIGHT / 2.0, if is_chosen { INK } else { WHITE });
            self.draw_item(&mut Row { canvas, screen, start, colour }, item, settings);
        }
        let leaves =
            screen == Screen::Pause && matches!(self.item(), Some(Item::Restart | Item::ShowTitle | Item::Quit));
        let help = match (self.waiting, self.is_on_pad) {
            (Some(_), _) => "Press a key or a button, or Escape to leave it as it is",
            _ if leaves && self.labels.keeps_runs => "An unsaved run is kept, as \"Last run\" under Load",
            (None, true) => "Pad south: choose   ·   Pad east: back",
            (None, false) => "Arrows or mouse   ·   Enter: choose   ·   Escape: back",
        };
        let lines = self.labels.notice.lines().count() as f32;
        let (colour, words) = match self.labels.is_fault {
            _ if lines == 0.0 => (DIM, help),
            true => (HURT, self.labels.notice.as_str()),
            false => (GOLD, self.labels.notice.as_str()),
        };
        if lines > 0.0 {
            canvas.panel(vec2(0.0, 664.0 - 13.0 * lines), vec2(canvas.size.x, 26.0 * lines + 16.0), faded(INK, 0.8));
        }
        canvas.text(vec2(LEFT + PADDING, 672.0), 0.0, SMALL, colour, words);
    }

    fn draw_item(&self, row: &mut Row<'_, '_, '_>, item: Item, settings: &Settings) {
        match item {
            Item::Play => row.label("Play"),
            Item::Resume => row.label("Resume"),
            Item::Restart => row.label(if row.screen == Screen::Won { "Play again" } else { "Restart" }),
            Item::NextLevel => row.label("Next level"),
            Item::Open(screen) => row.label(screen.heading()),
            Item::ShowTitle => row.label("Title screen"),
            Item::Quit => row.label("Quit"),
            Item::Back => row.label("Done"),
            Item::ResetControls => row.label("Reset to the defaults"),
            Item::Level => {
                row.label("Level");
                row.choice(&self.labels.level);
            }
            Item::Adjust(setting) => {
                row.label(setting.label());
                match settings.share(setting) {
                    Some(share) => row.slider(share, settings.shown(setting)),
                    None => row.choice(settings.shown(setting)),
                }
            }
            Item::Bind(action) if self.waiting.is_some() && row.colour == INK => {
                row.label(BINDABLE[action].1);
                row.value("Press a key or a button");
            }
            Item::Bind(action) => {
                row.label(BINDABLE[action].1);
                DEVICES
                    .into_iter()
                    .zip(&self.labels.bindings[action])
                    .for_each(|(along, name)| row.text(along, 0.5, 24.0, name));
            }
            Item::Slot(slot) => {
                match slot.checked_sub(SLOTS) {
                    None => row.label(format_args!("Slot {}", slot + 1)),
                    Some(0) => row.label("Last run"),
                    Some(age) => row.label(format_args!("{} runs ago", age + 1)),
                }
                row.value(&self.labels.slots[slot]);
            }
        }
    }
}

fn heading(canvas: &mut Canvas<'_, '_>, screen: Screen, progress: &Progress, is_shared: bool) {
    let at = |down: f32| vec2(LEFT + PADDING, down);
    match screen {
        Screen::Title => {
            canvas.icon(Icon::Gem, vec2(LEFT + 45.0, 160.0), 84.0, -8.0, GEM);
            canvas.text(vec2(LEFT + 100.0, 158.0), 0.0, 104.0, WHITE, screen.heading());
            canvas.text(at(236.0), 0.0, 25.0, DIM, "The sample game of Evenframe");
        }
        Screen::Won => {
            canvas.text(at(110.0), 0.0, 88.0, GOLD, screen.heading());
            let (time, bonus) = (clock(progress.ticks), progress.time_bonus());
            let lines: [(&str, &dyn Display, f32); 4] = [
                ("Time", &time, TEXT),
                ("Time bonus", &bonus, TEXT),
                ("Times caught", &progress.catches, TEXT),
                ("Score", &progress.score, 44.0),
            ];
            for ((label, value, size), down) in lines.into_iter().zip([200.0, 238.0, 276.0, 334.0]) {
                canvas.text(at(down), 0.0, size, DIM, label);
                canvas.text(at(down) + Vec2::X * (screen.row_size().x - 2.0 * PADDING), 1.0, size, WHITE, value);
            }
        }
        Screen::Pause if is_shared => canvas.text(at(88.0), 0.0, 66.0, WHITE, "Play goes on"),
        _ => canvas.text(at(88.0), 0.0, 66.0, WHITE, screen.heading()),
    }
    if screen == Screen::Controls {
        for (along, device) in DEVICES.into_iter().zip(["KEYBOARD", "GAMEPAD"]) {
            canvas.text(vec2(LEFT + along, 133.0), 0.5, 18.0, DIM, device);
        }
    }
}

struct Row<'c, 'a, 'q> {
    canvas: &'c mut Canvas<'a, 'q>,
    screen: Screen,
    /// The middle of its left end.
    start: Vec2,
    colour: Colour,
}

impl Row<'_, '_, '_> {
    fn text(&mut self, along: f32, anchor: f32, size: f32, text: impl Display) {
        self.canvas.text(self.start + Vec2::X * along, anchor, size, self.colour, text);
    }

    fn label(&mut self, text: impl Display) {
        self.text(PADDING, 0.0, TEXT, text);
    }

    fn value(&mut self, text: impl Display) {
        self.text(self.screen.row_size().x - PADDING, 1.0, 24.0, text);
    }

    fn choice(&mut self, text: impl Display) {
        let [left, right] = self.screen.arrows();
        for (along, degrees) in [(left, 180.0), (right, 0.0)] {
            self.canvas.icon(Icon::Arrow, self.start + Vec2::X * along, 18.0, degrees, self.colour);
        }
        let fit = ((right - left - 30.0) / self.canvas.width_of(TEXT, &text)).clamp(0.3, 1.0);
        self.text((left + right) / 2.0, 0.5, TEXT * fit, text);
    }

    fn slider(&mut self, share: f32, text: impl Display) {
        let (corner, length) = (self.start + vec2(VALUE[0], -3.0), VALUE[1] - VALUE[0]);
        self.canvas.pill(corner, vec2(length, 6.0), faded(self.colour, 0.25));
        self.canvas.pill(corner, vec2(6.0 + (length - 6.0) * share, 6.0), self.colour);
        self.canvas.icon(Icon::Disc, corner + vec2(length * share, 3.0), 18.0, 0.0, self.colour);
        self.value(text);
    }
}
