//! Graph colouring: contacts of one colour share no dynamic body, so they can be solved at once.

use crate::physics::bodies::Bodies;

pub const COLOURS: usize = 32;
/// The colour of contacts that found no other. They are solved one at a time.
pub const OVERFLOW: u8 = COLOURS as u8;

/// The colour masks of a contact's bodies: those that are dynamic and still exist.
pub struct ColourMasks<'a> {
    masks: &'a mut [u32],
    pub rows: [Option<usize>; 2],
}

impl<'a> ColourMasks<'a> {
    /// A body that is gone has no row.
    pub fn new(bodies: &'a mut Bodies<'_>, rows: [Option<usize>; 2]) -> Self {
        let rows = rows.map(|row| row.filter(|&row| bodies.is_dynamic(row)));
        Self { masks: &mut bodies.colours, rows }
    }

    /// Contacts with a body that cannot give way take the last colours, so that they have the last word in each pass.
    pub(super) fn take(&mut self) -> u8 {
        let free = !self.rows.iter().flatten().fold(0, |used, &row| used | self.masks[row]);
        if free == 0 {
            return OVERFLOW;
        }
        let colour = if self.rows.contains(&None) { free.ilog2() } else { free.trailing_zeros() };
        self.rows.iter().flatten().for_each(|&row| self.masks[row] |= 1 << colour);
        colour as u8
    }

    pub(super) fn give_back(&mut self, colour: u8) {
        if colour != OVERFLOW {
            self.rows.iter().flatten().for_each(|&row| self.masks[row] &= !(1 << colour));
        }
    }
}
