//! The body of an export: for each stream that differs from its base, what must be added to each word of that.
//!
//! A whole export is a delta against nothing, so both have one format. A record is a stream's tag and size, and then its
//! [rows](super::rows). Tags rise, so the base is read once, beside the streams.

use core::ops::Range;

use super::bytes::{Reader, Writer, malformed};
use super::rows::{BLOCK_ROWS, Block, Grid, PANEL_WORDS, panels};
use crate::ExportFault;
use crate::memory::state::{Raw, RawMut};
use crate::physics::MOST_PREDICTED_WORDS;

/// Fills a slice with what is expected of the rows from an index on. Only the difference from that is sent.
pub type Prediction<'a> = &'a dyn Fn(usize, &mut [u32]);

#[derive(Clone, Copy, PartialEq)]
struct Record {
    tag: u32,
    /// In elements, beyond the least that the stream can have.
    len: u32,
    rows: usize,
    width: usize,
}

impl Record {
    /// That of a stream that is empty, or gone.
    const fn blank(tag: u32) -> Self {
        Self { tag, len: 0, rows: 0, width: 0 }
    }

    fn write(self, out: &mut Writer<'_>) {
        [self.tag, self.len, self.rows as u32, self.width as u32].into_iter().for_each(|number| out.put_number(number));
    }
}

/// The records of one body, in order.
struct Records<'a> {
    input: Reader<'a>,
    block: Block,
}

impl<'a> Records<'a> {
    fn new(body: &'a [u8]) -> Self {
        Self { input: Reader(body), block: Block::new() }
    }

    /// Goes to the rows of the next record, if its tag is at most `most`. The caller must read or [`skip`](Self::skip) them.
    fn next_up_to(&mut self, most: u32) -> Result<Option<Record>, ExportFault> {
        if self.next_tag()?.is_none_or(|tag| tag > most) {
            return Ok(None);
        }
        let input = &mut self.input;
        let (tag, len) = (input.number()?, input.number()?);
        Ok(Some(Record { tag, len, rows: input.number()? as usize, width: input.number()? as usize }))
    }

    fn next_tag(&self) -> Result<Option<u32>, ExportFault> {
        (!self.input.0.is_empty()).then(|| { self.input }.number()).transpose()
    }

    /// The same for just this tag.
    fn find(&mut self, tag: u32) -> Result<Option<Record>, ExportFault> {
        loop {
            match self.next_up_to(tag)? {
                Some(earlier) if earlier.tag < tag => self.skip(earlier)?,
                found => return Ok(found),
            }
        }
    }

    /// The same in a base, where a record of another width is of another table, and so of no use.
    fn find_alike(&mut self, tag: u32, width: usize) -> Result<Option<Record>, ExportFault> {
        match self.find(tag)? {
            Some(other) if other.width != width => self.skip(other).map(|()| None),
            found => Ok(found),
        }
    }

    fn skip(&mut self, record: Record) -> Result<(), ExportFault> {
        for panel in panels(record.width) {
            self.block.start(panel.len());
            while self.advance()?.is_some() {}
        }
        Ok(())
    }

    #[inline]
    fn advance(&mut self) -> Result<Option<usize>, ExportFault> {
        self.block.advance(&mut self.input)
    }

    /// Starts a panel of a record, if there is one, and returns its first row.
    fn first_row(&mut self, record: Option<Record>, panel: &Range<usize>) -> Result<Option<usize>, ExportFault> {
        self.block.start(panel.len());
        if record.is_some() { self.advance() } else { Ok(None) }
    }

    /// Adds a record's rows to a stream's. Those past its end are from a base that had more.
    fn add_to(&mut self, grid: Grid, bytes: &mut [u8]) -> Result<(), ExportFault> {
        for panel in panels(grid.width) {
            self.block.start(panel.len());
            while let Some(row) = self.advance()? {
                if row < grid.rows {
                    grid.add(bytes, row, &panel, self.block.words());
                }
            }
        }
        Ok(())
    }
}

pub struct Encoder<'a> {
    out: Writer<'a>,
    base: Records<'a>,
    block: Block,
    predicted: [u32; BLOCK_ROWS * MOST_PREDICTED_WORDS],
}

impl<'a> Encoder<'a> {
    pub fn new(out: Writer<'a>, base: &'a [u8]) -> Self {
        Self { out, base: Records::new(base), block: Block::new(), predicted: [0; _] }
    }

    pub fn put(&mut self, tag: u32, stream: &Raw<'_>, prediction: Option<Prediction<'_>>) -> Result<(), ExportFault> {
        let grid = Grid::of(stream.extent, stream.len);
        self.end_tags_below(tag)?;
        let (start, was_there) = (self.out.len, self.base.next_tag()? == Some(tag));
        let before = self.base.find_alike(tag, grid.width)?;
        let record =
            Record { tag, len: stream.len - stream.extent.lengths().start(), rows: grid.rows, width: grid.width };
        let mut has_changed = if was_there { before != Some(record) } else { record.len > 0 };
        record.write(&mut self.out);
        for panel in panels(grid.width) {
            self.block.start(panel.len());
            let mut of_base = self.base.first_row(before, &panel)?;
            let words = &mut [0; PANEL_WORDS][..panel.len()];
            for row in 0..grid.rows {
                grid.read(stream.bytes, row, &panel, words);
                if let Some(predict) = prediction {
                    if row % BLOCK_ROWS == 0 {
                        predict(row, &mut self.predicted[..BLOCK_ROWS.min(grid.rows - row) * grid.width]);
                    }
                    subtract(words, self.predicted[row % BLOCK_ROWS * grid.width..][panel.clone()].iter().copied());
                }
                if of_base == Some(row) {
                    subtract(words, self.base.block.words());
                    of_base = self.base.advance()?;
                }
                if words.iter().any(|&word| word != 0) {
                    self.block.push(row, words, &mut self.out);
                }
            }
            while of_base.is_some() {
                of_base = self.base.advance()?;
            }
            has_changed |= self.block.finish(&mut self.out);
        }
        self.out.len = if has_changed { self.out.len } else { start };
        Ok(())
    }

    pub fn finish(mut self) -> Result<Writer<'a>, ExportFault> {
        self.end_tags_below(u32::MAX).map(|()| self.out)
    }

    /// Says of the base's next streams that they are gone.
    fn end_tags_below(&mut self, tag: u32) -> Result<(), ExportFault> {
        while let Some(gone) = tag.checked_sub(1).map_or(Ok(None), |most| self.base.next_up_to(most))? {
            self.base.skip(gone)?;
            Record::blank(gone.tag).write(&mut self.out);
        }
        Ok(())
    }
}

#[inline]
fn subtract(words: &mut [u32], others: impl Iterator<Item = u32>) {
    words.iter_mut().zip(others).for_each(|(word, other)| *word = word.wrapping_sub(other));
}

/// Writes the body that a base and a delta add up to. It needs no world, since both are sent less the same predictions.
pub fn merge(base: &[u8], changes: &[u8], out: &mut Writer<'_>) -> Result<(), ExportFault> {
    let ([mut base, mut changes], mut block) = ([base, changes].map(Records::new), Block::new());
    while let Some(tag) = base.next_tag()?.into_iter().chain(changes.next_tag()?).min() {
        let change = changes.find(tag)?;
        let before = if let Some(it) = change { base.find_alike(tag, it.width)? } else { base.find(tag)? };
        let (record, start) = (change.or(before).expect("one has the tag"), out.len);
        let mut is_needed = record.len > 0;
        record.write(out);
        for panel in panels(record.width) {
            block.start(panel.len());
            let mut rows = [base.first_row(before, &panel)?, changes.first_row(change, &panel)?];
            while let Some(row) = rows.into_iter().flatten().min() {
                let words = &mut [0_u32; PANEL_WORDS][..panel.len()];
                for (next, records) in rows.iter_mut().zip([&mut base, &mut changes]).filter(|it| *it.0 == Some(row)) {
                    words.iter_mut().zip(records.block.words()).for_each(|(sum, word)| *sum = sum.wrapping_add(word));
                    *next = records.advance()?;
                }
                if row < record.rows && words.iter().any(|&word| word != 0) {
                    block.push(row, words, out);
                }
            }
            is_needed |= block.finish(out);
        }
        out.len = if is_needed { out.len } else { start };
    }
    Ok(())
}

pub struct Decoder<'a> {
    base: Records<'a>,
    changes: Records<'a>,
}

impl<'a> Decoder<'a> {
    pub fn new(base: &'a [u8], changes: &'a [u8]) -> Self {
        Self { base: Records::new(base), changes: Records::new(changes) }
    }

    /// Overwrites a stream, and returns its length. What was predicted is still to be added.
    pub fn fill(&mut self, tag: u32, stream: RawMut<'_>) -> Result<u32, ExportFault> {
        let (width, lengths) = (Grid::of(stream.extent, 0).width, stream.extent.lengths());
        let (before, change) = (self.base.find_alike(tag, width)?, self.changes.find(tag)?);
        let len = change.or(before).map_or(0, |it| it.len).saturating_add(*lengths.start());
        if !lengths.contains(&len) || change.is_some_and(|it| it.width != width) {
            return Err(malformed("a stream is not of the size that its header calls for"));
        }
        stream.len.into_iter().for_each(|live| *live = len);
        stream.extent.live(len).for_each(|column| stream.bytes[column].fill(0));
        for (_, records) in
            [(before, &mut self.base), (change, &mut self.changes)].into_iter().filter(|it| it.0.is_some())
        {
            records.add_to(Grid::of(stream.extent, len), stream.bytes)?;
        }
        Ok(len)
    }
}
