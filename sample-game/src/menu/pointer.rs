//! The mouse in a menu: pointing at rows, clicking them, and dragging sliders.

use frontend_desktop::Shell;
use sim_core::glam::{UVec2, Vec2};

use super::screens::{Item, LEFT, Screen, VALUE};
use crate::config::controls::MENU_CLICK;
use crate::config::{Setting, Settings};
use crate::look::Canvas;

/// How near a click must be to an arrow or a slider's end.
const SLOP: f32 = 24.0;

#[derive(Default)]
pub struct Pointer {
    last: Option<Vec2>,
    /// A canvas's, in pixels.
    unit: f32,
    dragged: Option<Setting>,
}

impl Pointer {
    /// Chooses the row under a mouse that moves. One that lies still does not take the choice from the keys.
    pub fn follow(&mut self, shell: &Shell, open: Option<&mut (Screen, usize)>, settings: &mut Settings) {
        self.unit = Canvas::unit_of(UVec2::from(shell.size()).as_vec2());
        self.dragged = self.dragged.filter(|_| shell.input().held(MENU_CLICK) && !shell.input().pressed(MENU_CLICK));
        let last = std::mem::replace(&mut self.last, shell.cursor());
        let (Some(last), Some(cursor), Some((screen, row))) = (last, shell.cursor(), open) else { return };
        match self.dragged {
            Some(setting) => settings.slide(setting, share_at(cursor.x / self.unit - LEFT)),
            None => *row = screen.row_at(cursor / self.unit).filter(|_| cursor != last).unwrap_or(*row),
        }
    }

    /// Chooses the row that is clicked. Unless that is a slider, it returns -1 for its left arrow, and else 1.
    pub fn click(&mut self, cursor: Vec2, (screen, row): &mut (Screen, usize), settings: &mut Settings) -> Option<i32> {
        // The mouse may have gone on since, within the same frame.
        self.last = Some(cursor);
        *row = screen.row_at(cursor / self.unit)?;
        let along = cursor.x / self.unit - LEFT;
        match screen.items()[*row] {
            Item::Adjust(setting) if settings.share(setting).is_some() => {
                self.dragged = (VALUE[0] - SLOP..VALUE[1] + SLOP).contains(&along).then_some(setting);
                settings.slide(self.dragged?, share_at(along));
                None
            }
            _ => Some(if (along - screen.arrows()[0]).abs() < SLOP { -1 } else { 1 }),
        }
    }
}

fn share_at(along: f32) -> f32 {
    (along - VALUE[0]) / (VALUE[1] - VALUE[0])
}
