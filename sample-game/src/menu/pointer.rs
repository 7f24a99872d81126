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
    dragged: Option<Setting>,
}

impl Pointer {
    /// Returns a click on a row: -1 on its left arrow, and else 1.
    pub fn update(
        &mut self,
        shell: &Shell,
        open: &mut Option<(Screen, usize)>,
        is_enabled: bool,
        settings: &mut Settings,
    ) -> Option<i32> {
        // A mouse that lies still does not take the choice from the keys.
        let has_moved =
            std::mem::replace(&mut self.last, shell.cursor()).is_some_and(|last| Some(last) != shell.cursor());
        let (input, point) = (shell.input(), shell.cursor()? / Canvas::unit_of(UVec2::from(shell.size()).as_vec2()));
        let (screen, row) = open.as_mut().filter(|_| is_enabled)?;
        let (is_clicked, along) = (input.pressed(MENU_CLICK), point.x - LEFT);
        self.dragged = self.dragged.filter(|_| input.held(MENU_CLICK) && !is_clicked);
        if self.dragged.is_none() {
            *row = screen.row_at(point).filter(|_| has_moved || is_clicked)?;
            match screen.items()[*row] {
                _ if !is_clicked => return None,
                Item::Adjust(setting) if settings.share(setting).is_some() => {
                    self.dragged = (VALUE[0] - SLOP..VALUE[1] + SLOP).contains(&along).then_some(setting);
                }
                _ => return Some(if (along - screen.arrows()[0]).abs() < SLOP { -1 } else { 1 }),
            }
        }
        settings.slide(self.dragged?, (along - VALUE[0]) / (VALUE[1] - VALUE[0]));
        None
    }
}
