//! A bump allocator over borrowed bytes.
#![allow(unsafe_code)]

use core::fmt::{self, Write};
use core::marker::PhantomData;
use core::ptr::NonNull;

use bytemuck::Pod;

use super::cursor::Cursor;
use super::layout::REGION_ALIGNMENT;
use crate::{Capacity, Error};

/// Short-lived storage that never touches the heap. When it is full, a call returns [`Error::Full`] and takes nothing.
///
/// [`rewind`](Self::rewind) frees everything at once. It needs `&mut self`, so no reference can outlive it:
///
/// ```compile_fail,E0502
/// let mut bytes = [0; 64];
/// let mut arena = sim_core::memory::Arena::new(&mut bytes);
/// let value = arena.alloc(7_u32).unwrap();
/// arena.rewind();
/// *value = 8;
/// ```
///
/// ```
/// let mut bytes = [0; 256];
/// let mut arena = sim_core::memory::Arena::new(&mut bytes);
/// assert_eq!(arena.format(format_args!("Score {}", 7))?, "Score 7");
/// arena.rewind();
/// assert_eq!(arena.used(), 0);
/// # Ok::<(), sim_core::Error>(())
/// ```
pub struct Arena<'r> {
    start: NonNull<u8>,
    cursor: Cursor,
    end: usize,
    /// What its errors name.
    capacity: Capacity,
    limit: usize,
    bytes: PhantomData<&'r mut [u8]>,
}

// SAFETY: the arena is the only way to its bytes, like the `&mut [u8]` that it was made from.
unsafe impl Send for Arena<'_> {}

#[expect(clippy::mut_from_ref, reason = "each call returns bytes that no other call has returned since the rewind")]
impl<'r> Arena<'r> {
    /// An arena over bytes of your own.
    pub fn new(bytes: &'r mut [u8]) -> Self {
        let (size, start) = (bytes.len(), NonNull::from(bytes).cast::<u8>());
        Self {
            start,
            cursor: Cursor::new(start),
            end: start.addr().get() + size,
            capacity: Capacity::FrameBytes,
            limit: size,
            bytes: PhantomData,
        }
    }

    /// Names the capacity that its errors say to raise.
    pub(crate) fn sized_by(self, capacity: Capacity) -> Self {
        Self { capacity, ..self }
    }

    /// Makes every call that takes `&self` safe to make from several threads at once.
    #[cfg(feature = "std")]
    pub(crate) fn make_atomic(&mut self) {
        self.cursor.is_atomic = true;
    }

    #[cfg(feature = "std")]
    pub(crate) fn is_atomic(&self) -> bool {
        self.cursor.is_atomic
    }

    /// Where its bytes are.
    #[cfg(feature = "std")]
    pub(crate) fn addresses(&self) -> [usize; 2] {
        [self.start.addr().get(), self.end]
    }

    /// Stores one value.
    #[inline]
    pub fn alloc<T: Pod>(&self, value: T) -> Result<&mut T, Error> {
        Ok(&mut self.alloc_slice(1, value)?[0])
    }

    /// Stores `count` copies of `value`.
    #[inline]
    pub fn alloc_slice<T: Pod>(&self, count: usize, value: T) -> Result<&mut [T], Error> {
        let slice = self.reserve(count, align_of::<T>())?;
        slice.fill(value);
        Ok(slice)
    }

    /// Stores a copy of `values`.
    #[inline]
    pub fn alloc_copy<T: Pod>(&self, values: &[T]) -> Result<&mut [T], Error> {
        let slice = self.reserve(values.len(), align_of::<T>())?;
        slice.copy_from_slice(values);
        Ok(slice)
    }

    /// Stores the text of a `format_args!`.
    pub fn format(&self, arguments: fmt::Arguments<'_>) -> Result<&str, Error> {
        // Hold all that is left while formatting, in case a `Display` allocates here too.
        let (first, bytes) = self.hold_rest();
        let (held, mut text) = (bytes.len(), Text { bytes, len: 0 });
        let written = text.write_fmt(arguments);
        self.give_back(first, held, if written.is_ok() { text.len } else { 0 });
        written.map_err(|_| self.full())?;
        Ok(str::from_utf8(&text.bytes[..text.len]).expect("only whole strings were written"))
    }

    /// Lends all that is free to `work` as an arena of its own, and takes it back afterwards. This one is full
    /// meanwhile.
    pub fn scoped<R>(&self, work: impl FnOnce(&Arena<'_>) -> R) -> R {
        let (first, rest) = self.hold_rest();
        let held = rest.len();
        let inner = Arena { limit: self.limit, ..Arena::new(rest).sized_by(self.capacity) };
        let result = work(&inner);
        if held > 0 {
            self.cursor.raise_peak(self.offset_of(first) + inner.high_water_mark());
        }
        self.give_back(first, held, 0);
        result
    }

    /// Frees everything, in constant time.
    #[inline]
    pub fn rewind(&mut self) {
        self.cursor.raise_peak(self.used());
        self.cursor.set_next(self.start);
    }

    /// The bytes in use since the last rewind.
    #[inline]
    pub fn used(&self) -> usize {
        self.offset_of(self.cursor.next())
    }

    /// The most bytes that were ever in use at once.
    #[inline]
    pub fn high_water_mark(&self) -> usize {
        self.cursor.peak().max(self.used())
    }

    /// Room that holds stale bytes, which the caller overwrites before it reads them.
    pub(crate) fn stale<T: Pod>(&self, count: usize) -> Result<&mut [T], Error> {
        self.reserve(count, REGION_ALIGNMENT.max(align_of::<T>()))
    }

    /// Aligned scratch for the engine, holding stale bytes. Its size was derived from the capacities, so it fits.
    pub(crate) fn scratch<T: Pod>(&self, count: usize) -> &mut [T] {
        self.stale(count).expect("scratch is sized from the capacities")
    }

    #[cfg(feature = "internals")]
    pub(crate) fn scribble(&mut self, byte: u8) {
        self.rewind();
        self.hold_rest().1.fill(byte);
        self.cursor.set_next(self.start);
    }

    /// `alignment` is a power of two, and at least that of `T`.
    #[inline]
    fn reserve<T: Pod>(&self, count: usize, alignment: usize) -> Result<&mut [T], Error> {
        let first = self.cursor.take(
            #[inline(always)]
            |mut first| {
                // A branch, since padding is rare and would otherwise hold up each allocation until the last had finished.
                if first.addr().get() & (alignment - 1) != 0 {
                    core::hint::cold_path();
                    first = self.after(first, first.addr().get().wrapping_neg() & (alignment - 1))?;
                }
                Some([first, self.after(first, count.checked_mul(size_of::<T>())?)?])
            },
        );
        let first = first.ok_or_else(|| self.full())?;
        // SAFETY: the range is aligned, inside the borrowed bytes, and past all that was handed out since the rewind.
        // The bytes are initialised, and `Pod` both accepts any bytes and leaves none uninitialised.
        Ok(unsafe { core::slice::from_raw_parts_mut(first.cast().as_ptr(), count) })
    }

    /// Takes all that is free, and says where that starts.
    fn hold_rest(&self) -> (NonNull<u8>, &mut [u8]) {
        let first =
            self.cursor.take(|next| Some([next, self.after(next, self.free_from(next))?])).expect("what is free fits");
        // SAFETY: as in `reserve`.
        (first, unsafe { core::slice::from_raw_parts_mut(first.as_ptr(), self.free_from(first)) })
    }

    /// Frees all but the first `kept` of the bytes that [`hold_rest`](Self::hold_rest) took.
    fn give_back(&self, first: NonNull<u8>, held: usize, kept: usize) {
        // If there were none, another thread may be the one that holds the rest.
        if held > 0 {
            self.cursor.set_next(self.after(first, kept).expect("no more is kept than was held"));
        }
    }

    /// `bytes` further on than a place in the arena, unless that is past its end.
    #[inline(always)]
    fn after(&self, place: NonNull<u8>, bytes: usize) -> Option<NonNull<u8>> {
        // SAFETY: that many bytes follow it.
        (bytes <= self.free_from(place)).then(|| unsafe { place.add(bytes) })
    }

    #[inline(always)]
    fn free_from(&self, place: NonNull<u8>) -> usize {
        self.end - place.addr().get()
    }

    #[inline(always)]
    fn offset_of(&self, place: NonNull<u8>) -> usize {
        place.addr().get() - self.start.addr().get()
    }

    #[inline]
    fn full(&self) -> Error {
        core::hint::cold_path();
        Error::Full { capacity: self.capacity, limit: self.limit as u64 }
    }
}

struct Text<'a> {
    bytes: &'a mut [u8],
    len: usize,
}

impl Write for Text<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes[self.len..].get_mut(..text.len()).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.len += text.len();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::Block;
    use crate::memory::FixedRegion;

    #[test]
    fn allocations_are_aligned_and_apart() {
        let mut region = FixedRegion::<512>::new();
        let arena = Arena::new(&mut region[1..]);
        let (byte, block) = (arena.alloc(1_u8).unwrap(), arena.alloc(Block([2.0; 16])).unwrap());
        let words = arena.alloc_copy(&[3_u64, 4]).unwrap();
        assert!(core::ptr::from_mut(block).is_aligned() && words.as_ptr().is_aligned());
        assert_eq!((*byte, block.0, &*words), (1, [2.0; 16], &[3, 4][..]));
    }

    #[test]
    fn a_refusal_takes_nothing_and_a_rewind_frees_all() {
        let mut region = FixedRegion::<64>::new();
        let mut arena = Arena::new(&mut region);
        arena.alloc_slice(60, 0_u8).unwrap();
        assert!(matches!(arena.alloc(0_u64), Err(Error::Full { limit: 64, .. })));
        assert!(arena.alloc_slice(usize::MAX, 0_u32).is_err());
        assert!(arena.format(format_args!("{}", 12345)).is_err());
        assert_eq!(arena.format(format_args!("é{}", 12)), Ok("é12"));
        arena.rewind();
        assert_eq!((arena.used(), arena.high_water_mark()), (0, 64));
        assert!(arena.alloc_slice(8, 0_u64).is_ok());
    }

    #[test]
    fn formatting_cannot_overlap_an_allocation_made_meanwhile() {
        struct Greedy<'a>(&'a Arena<'a>);
        impl fmt::Display for Greedy<'_> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}", self.0.alloc(1_u8).is_ok())
            }
        }
        let mut bytes = [0; 32];
        let arena = Arena::new(&mut bytes);
        assert_eq!(arena.format(format_args!("{}", Greedy(&arena))), Ok("false"));
    }
}
