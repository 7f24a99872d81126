//! Runs of values that are each much like the one before, such as inputs.
//!
//! A value is how many of its 16-bit words have changed, and then the index and the content of each. The first follows
//! all zeroes.

use bytemuck::Pod;

const CHANGE_BYTES: usize = 3;

/// The most that one value takes.
pub const fn most_bytes<T>() -> usize {
    1 + size_of::<T>() / 2 * CHANGE_BYTES
}

fn words<T: Pod>(value: &T) -> &[[u8; 2]] {
    const { assert!(size_of::<T>() / 2 <= u8::MAX as usize && size_of::<T>().is_multiple_of(2)) };
    bytemuck::bytes_of(value).as_chunks().0
}

/// Returns its length, unless there is no room for it.
pub fn pack<T: Pod>(previous: &T, value: &T, buffer: &mut [u8]) -> Option<usize> {
    let (count, rest) = buffer.split_first_mut()?;
    let mut room = rest.as_chunks_mut::<CHANGE_BYTES>().0.iter_mut();
    *count = 0;
    for (index, (_, &[low, high])) in
        words(previous).iter().zip(words(value)).enumerate().filter(|(_, it)| it.0 != it.1)
    {
        (*room.next()?, *count) = ([index as u8, low, high], *count + 1);
    }
    Some(1 + usize::from(*count) * CHANGE_BYTES)
}

/// As many as there is room for, and how many that is.
pub fn pack_all<T: Pod>(values: impl Iterator<Item = T>, buffer: &mut [u8]) -> (&[u8], u64) {
    let (mut previous, mut filled, mut count) = (T::zeroed(), 0, 0);
    for value in values {
        let Some(length) = pack(&previous, &value, &mut buffer[filled..]) else { break };
        (previous, filled, count) = (value, filled + length, count + 1);
    }
    (&buffer[..filled], count)
}

/// A place in a run, which may grow meanwhile.
pub struct Cursor<T> {
    value: T,
    offset: usize,
}

impl<T: Pod> Default for Cursor<T> {
    fn default() -> Self {
        Self { value: T::zeroed(), offset: 0 }
    }
}

impl<T: Pod> Cursor<T> {
    /// Nothing at the end, or at a value that is not whole.
    pub fn read(&mut self, run: &[u8]) -> Option<T> {
        let (&count, rest) = run.get(self.offset..)?.split_first()?;
        let (changes, mut value) = (rest.as_chunks::<CHANGE_BYTES>().0.get(..count.into())?, self.value);
        for &[index, low, high] in changes {
            *bytemuck::bytes_of_mut(&mut value).as_chunks_mut().0.get_mut(usize::from(index))? = [low, high];
        }
        (self.value, self.offset) = (value, self.offset + 1 + size_of_val(changes));
        Some(value)
    }
}

pub fn unpack_all<T: Pod>(run: &[u8]) -> impl Iterator<Item = T> {
    let mut cursor = Cursor::default();
    std::iter::from_fn(move || cursor.read(run))
}
