//! Pointers from C. The header declares `In<T>` as `const T *`, and `Out<T>` as `T *`.
//!
//! Only C can make one, and the header's contract makes using it sound: a pointer that is not null leads to as many
//! elements as the count that came with it, and no other thread writes them during the call. All else is checked here.
//! Each `T` is valid with any bits, since it holds `Flag` and `Raw` in place of bools and enums.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ops::Range;
use std::slice;

use sim_core::Error;
use smallvec::SmallVec;

use super::{Definition, Outcome, fail};

/// The longest list that is converted on the stack.
const MOST_LISTED: usize = 256;

/// A `void *` of the caller's, which is only ever handed back.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Opaque(pub *mut c_void);

impl Opaque {
    pub const NULL: Self = Self(std::ptr::null_mut());
}

/// The addresses of `count` elements, once they are known to be possible.
fn span<T>(start: *const T, count: usize, name: &str) -> Outcome<Range<usize>> {
    if start.is_null() && count > 0 {
        fail!(EF_ERROR_NULL_POINTER, "`{name}` is a null pointer");
    }
    if !start.is_aligned() {
        fail!(EF_ERROR_MISALIGNED, "`{name}` is misaligned: its address must be a multiple of {}", align_of::<T>());
    }
    let bytes = count.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize);
    match bytes.and_then(|bytes| start.addr().checked_add(bytes)) {
        Some(end) => Ok(start.addr()..end),
        None => fail!(EF_ERROR_INVALID_ARGUMENT, "`{name}` cannot be {count} long: was its count negative?"),
    }
}

pub fn are_apart(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.is_empty() || b.is_empty() || a.end <= b.start || b.end <= a.start
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct In<T>(*const T);

impl<T: Copy> In<T> {
    pub const NULL: Self = Self(std::ptr::null());

    /// For a default that is a list.
    pub fn of(elements: &'static [T]) -> Self {
        Self(elements.as_ptr())
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// A copy, so that what the call gives back may overlap it.
    pub fn get(&self, name: &str) -> Outcome<T> {
        Ok(self.slice(1, name)?[0])
    }

    pub fn definition(&self, name: &str) -> Outcome<T>
    where
        T: Definition,
    {
        self.get(name)?.checked()
    }

    pub fn slice(&self, count: usize, name: &str) -> Outcome<&[T]> {
        if span(self.0, count, name)?.is_empty() {
            return Ok(&[]);
        }
        // SAFETY: it is aligned and not null, and C vouches for the count.
        Ok(unsafe { slice::from_raw_parts(self.0, count) })
    }

    /// Each element in the core's form. Up to `MOST_LISTED` of them take no heap.
    pub fn converted<U>(
        &self,
        count: usize,
        name: &str,
        convert: impl Fn(&T) -> Outcome<U>,
    ) -> Outcome<SmallVec<[U; MOST_LISTED]>> {
        let (elements, mut list) = (self.slice(count, name)?, SmallVec::new());
        list.try_reserve_exact(count).map_err(|_| Error::OutOfMemory { bytes: size_of_val(elements) })?;
        elements.iter().try_for_each(|it| convert(it).map(|it| list.push(it)))?;
        Ok(list)
    }

    /// The same for a list that rules may pass in any frame, which must never take the heap.
    pub fn converted_on_stack<U>(
        &self,
        count: usize,
        name: &str,
        convert: impl Fn(&T) -> Outcome<U>,
    ) -> Outcome<SmallVec<[U; MOST_LISTED]>> {
        if count > MOST_LISTED {
            fail!(EF_ERROR_INVALID_ARGUMENT, "`{name}` may have up to {MOST_LISTED} elements, not {count}");
        }
        self.converted(count, name, convert)
    }
}

impl In<c_void> {
    pub fn bytes(&self, size: usize, name: &str) -> Outcome<&[u8]> {
        if span(self.0.cast::<u8>(), size, name)?.is_empty() {
            return Ok(&[]);
        }
        // SAFETY: it is not null, and C vouches for the size.
        Ok(unsafe { slice::from_raw_parts(self.0.cast(), size) })
    }
}

#[repr(transparent)]
pub struct Out<T>(*mut T);

/// Where one result goes. It is checked before the call changes anything.
pub struct Place<T>(*mut T);

impl<T> Out<T> {
    pub fn place(self, name: &str) -> Outcome<Place<T>> {
        span(self.0, 1, name).map(|_| Place(self.0))
    }
}

impl<T> Place<T> {
    pub fn put(&self, value: T) {
        // SAFETY: it is aligned and not null, and C vouches that it can be written.
        unsafe { self.0.write(value) }
    }
}

impl Place<usize> {
    /// Puts the size that was written, or else the size that would have been enough.
    pub fn put_size(&self, written: Result<usize, Error>) -> Outcome {
        if let Ok(size) | Err(Error::BufferTooSmall { needed: size, .. }) = written {
            self.put(size);
        }
        Ok(written.map(drop)?)
    }
}

impl Out<c_void> {
    pub fn addresses(&self, size: usize, name: &str) -> Outcome<Range<usize>> {
        span(self.0.cast::<u8>(), size, name)
    }

    /// Bytes to write, unless they overlap `others`, which must be all that the call has borrowed.
    pub fn bytes(&mut self, size: usize, name: &str, others: &[Range<usize>]) -> Outcome<&mut [u8]> {
        let own = self.addresses(size, name)?;
        if !others.iter().all(|it| are_apart(&own, it)) {
            fail!(EF_ERROR_IN_USE, "`{name}` overlaps the world's memory, or another buffer of this call");
        }
        if own.is_empty() {
            return Ok(&mut []);
        }
        // SAFETY: it is not null, C vouches for the size, and nothing else that the call uses is in it.
        Ok(unsafe { slice::from_raw_parts_mut(self.0.cast(), size) })
    }

    /// # Safety
    ///
    /// No open world may be in the bytes, and they must not be used once C has destroyed the world that they are for.
    pub unsafe fn into_region(self, size: usize) -> Outcome<&'static mut [u8]> {
        span(self.0.cast::<u8>(), size.max(1), "memory")?;
        // SAFETY: it is not null, C vouches for the size, and the caller for the rest.
        Ok(unsafe { slice::from_raw_parts_mut(self.0.cast(), size) })
    }

    /// The next multiple of `alignment`. Null stays null.
    pub fn aligned(self, alignment: usize) -> Self {
        Self(self.0.map_addr(|it| it.checked_next_multiple_of(alignment).unwrap_or(0)))
    }
}

/// A caller's buffer for a list of results.
pub struct List<T> {
    start: *mut T,
    capacity: usize,
}

impl<T> List<T> {
    pub fn new(buffer: Out<T>, capacity: usize, name: &str) -> Outcome<Self> {
        span(buffer.0, capacity, name).map(|_| Self { start: buffer.0, capacity })
    }

    pub fn put(&self, index: usize, value: T) {
        assert!(index < self.capacity);
        // SAFETY: it is aligned and within the capacity, which C vouches for.
        unsafe { self.start.add(index).write(value) }
    }

    /// Writes as many as fit, and counts them all.
    pub fn fill(&self, mut results: impl Iterator<Item = T>, count: &Place<usize>) -> Outcome {
        let written = (0..self.capacity).zip(&mut results).map(|(index, it)| self.put(index, it)).count();
        self.finish(written + results.count(), count)
    }

    /// For a query that sorts its results in a buffer of their own type. It is lent this one, and they are then widened
    /// where they lie.
    pub fn fill_in_place<Narrow: Copy + Default>(
        &self,
        query: impl FnOnce(&mut [Narrow]) -> Result<usize, Error>,
        widen: impl Fn(Narrow) -> T,
        count: &Place<usize>,
    ) -> Outcome {
        const { assert!(size_of::<Narrow>() <= size_of::<T>() && align_of::<Narrow>() <= align_of::<T>()) };
        let start = if self.capacity == 0 { std::ptr::dangling_mut() } else { self.start.cast::<Narrow>() };
        // SAFETY: narrow elements fit wherever wide ones do, and each is written before the slice is made.
        let narrow = unsafe {
            (0..self.capacity).for_each(|index| start.add(index).write(Narrow::default()));
            slice::from_raw_parts_mut(start, self.capacity)
        };
        let found = match query(narrow) {
            Ok(found) | Err(Error::TooManyResults { found, .. }) => found,
            Err(error) => return Err(error.into()),
        };
        for index in (0..found.min(self.capacity)).rev() {
            // SAFETY: from the last to the first, a wide one covers only narrow ones that have been read.
            self.put(index, widen(unsafe { start.add(index).read() }));
        }
        self.finish(found, count)
    }

    fn finish(&self, found: usize, count: &Place<usize>) -> Outcome {
        count.put(found);
        if found > self.capacity { Err(Error::TooManyResults { found, room: self.capacity }.into()) } else { Ok(()) }
    }
}
