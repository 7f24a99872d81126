//! A stream as rows of words, of which only those that are not all zeroes are sent.
//!
//! Wide rows are cut into *panels* of up to 32 words. A panel is blocks of up to 32 rows, and then a zero. A block is its number of
//! rows, the gaps between them, and then each word of the rows in turn, since a word is most like the same one of the row before.

use core::ops::Range;

use super::bytes::{Reader, Writer, malformed};
use super::packing::{MOST_WORDS, pack, unpack};
use crate::ExportFault;
use crate::memory::state::Extent;

pub const BLOCK_ROWS: usize = MOST_WORDS;
pub const PANEL_WORDS: usize = 32;

/// Where the words of a stream's live rows are in its bytes.
#[derive(Clone, Copy)]
pub struct Grid {
    pub rows: usize,
    pub width: usize,
    row_bytes: usize,
    word_bytes: usize,
    /// Of the live bytes. It may fall within the last word.
    end: usize,
}

impl Grid {
    /// Elements that are no whole words are taken as one run of words.
    pub fn of(extent: Extent, len: u32) -> Self {
        let (rows, end) = (len as usize, extent.live(len).last().map_or(0, |column| column.end));
        match extent {
            Extent { columns: width @ 2.., column_bytes: word_bytes, .. } => {
                Self { rows, width, row_bytes: 4, word_bytes, end }
            }
            Extent { element_bytes: row_bytes, .. } if row_bytes % 4 == 0 => {
                Self { rows, width: row_bytes / 4, row_bytes, word_bytes: 4, end }
            }
            _ => Self { rows: end.div_ceil(4), width: 1, row_bytes: 4, word_bytes: 4, end },
        }
    }

    fn places(&self, row: usize, panel: &Range<usize>) -> impl Iterator<Item = usize> + use<> {
        let (first, step) = (row * self.row_bytes, self.word_bytes);
        panel.clone().map(move |word| first + word * step)
    }

    #[inline]
    pub fn read(&self, bytes: &[u8], row: usize, panel: &Range<usize>, words: &mut [u32]) {
        words.iter_mut().zip(self.places(row, panel)).for_each(|(word, at)| *word = word_at(&bytes[at..self.end]));
    }

    #[inline]
    pub fn add(&self, bytes: &mut [u8], row: usize, panel: &Range<usize>, words: impl Iterator<Item = u32>) {
        for (word, at) in words.zip(self.places(row, panel)) {
            let rest = &mut bytes[at..self.end];
            let sum = word_at(rest).wrapping_add(word).to_le_bytes();
            match rest.first_chunk_mut() {
                Some(whole) => *whole = sum,
                None => rest.copy_from_slice(&sum[..rest.len()]),
            }
        }
    }
}

#[inline]
fn word_at(rest: &[u8]) -> u32 {
    let partial = || rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    rest.first_chunk().map_or_else(partial, |&whole| u32::from_le_bytes(whole))
}

/// The words of each panel, for rows of this many.
pub fn panels(width: usize) -> impl Iterator<Item = Range<usize>> {
    (0..width).step_by(PANEL_WORDS).map(move |first| first..first + PANEL_WORDS.min(width - first))
}

/// One block of a panel, as it is written or read.
pub struct Block {
    /// The gaps, and then each word.
    columns: [[u32; BLOCK_ROWS]; 1 + PANEL_WORDS],
    /// Of the block before.
    last: [u32; 1 + PANEL_WORDS],
    width: usize,
    len: usize,
    /// For a reader, its place in the block.
    place: usize,
    /// The row after the last that was written or read.
    next_row: usize,
}

impl Block {
    pub fn new() -> Self {
        Self { columns: [[0; _]; _], last: [0; _], width: 0, len: 0, place: 0, next_row: 0 }
    }

    /// For a panel of this many words.
    pub fn start(&mut self, width: usize) {
        (self.last, self.width, self.len, self.place, self.next_row) = ([0; _], width, 0, 0, 0);
    }

    #[inline]
    pub fn push(&mut self, row: usize, words: &[u32], out: &mut Writer<'_>) {
        let place = self.len % BLOCK_ROWS;
        self.columns[0][place] = (row - core::mem::replace(&mut self.next_row, row + 1)) as u32;
        self.columns[1..].iter_mut().zip(words).for_each(|(column, &word)| column[place] = word);
        self.len += 1;
        if self.len == BLOCK_ROWS {
            self.write(out);
        }
    }

    /// Ends the panel. Returns whether it had any rows.
    pub fn finish(&mut self, out: &mut Writer<'_>) -> bool {
        if self.len > 0 {
            self.write(out);
        }
        out.put(&[0]);
        self.next_row > 0
    }

    fn write(&mut self, out: &mut Writer<'_>) {
        let len = core::mem::take(&mut self.len);
        out.put(&[len as u8]);
        self.columns[..=self.width]
            .iter()
            .zip(&mut self.last)
            .for_each(|(column, last)| pack(&column[..len], last, out));
    }

    /// Goes on to the panel's next row that was sent, and returns its index. After `None` the reader is past the panel.
    #[inline]
    pub fn advance(&mut self, input: &mut Reader<'_>) -> Result<Option<usize>, ExportFault> {
        self.place += 1;
        if self.place >= self.len && !self.read(input)? {
            return Ok(None);
        }
        let row = self.next_row.saturating_add(self.columns[0][self.place % BLOCK_ROWS] as usize);
        self.next_row = row.saturating_add(1);
        Ok(Some(row))
    }

    /// Of that row.
    #[inline]
    pub fn words(&self) -> impl Iterator<Item = u32> {
        self.columns[1..=self.width].iter().map(|column| column[self.place % BLOCK_ROWS])
    }

    fn read(&mut self, input: &mut Reader<'_>) -> Result<bool, ExportFault> {
        (self.len, self.place) = (input.byte()?.into(), 0);
        if self.len > BLOCK_ROWS {
            return Err(malformed("a block has more than 32 rows"));
        }
        for (column, last) in self.columns[..=self.width].iter_mut().zip(&mut self.last).filter(|_| self.len > 0) {
            unpack(input, last, &mut column[..self.len])?;
        }
        Ok(self.len > 0)
    }
}
