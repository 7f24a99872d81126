//! The cursors that an export is written and read through.

use crate::ExportFault;

/// It counts on past the end of its buffer, so that an error can say how much is needed.
pub struct Writer<'a> {
    pub buffer: &'a mut [u8],
    pub len: usize,
}

impl Writer<'_> {
    pub fn put(&mut self, bytes: &[u8]) {
        let end = self.len.saturating_add(bytes.len());
        self.buffer.get_mut(self.len..end).into_iter().for_each(|room| room.copy_from_slice(bytes));
        self.len = end;
    }

    /// In LEB128.
    pub fn put_number(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.put(&[number as u8 | 0x80]);
            number >>= 7;
        }
        self.put(&[number as u8]);
    }
}

#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], ExportFault> {
        self.0.split_off(..count).ok_or(malformed("a stream runs past the end"))
    }

    pub fn byte(&mut self) -> Result<u8, ExportFault> {
        self.take(1).map(|bytes| bytes[0])
    }

    pub fn number(&mut self) -> Result<u32, ExportFault> {
        let mut number = 0;
        for shift in (0..u32::BITS).step_by(7) {
            let byte = self.byte()?;
            number |= u32::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(malformed("a number is too long"))
    }
}

pub const fn malformed(reason: &'static str) -> ExportFault {
    ExportFault::Invalid { reason }
}
