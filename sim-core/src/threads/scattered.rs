//! Writes from several threads to scattered elements of one slice, through indices that are known to differ.
#![allow(unsafe_code)]

use core::marker::PhantomData;

use super::split::Split;
use crate::lanes::prefetch_at;

/// One field of some records, in which no value below `bound` comes twice.
///
/// Indices often come from state, which a game may have restored from any bytes. So they are checked in every build.
#[derive(Clone, Copy)]
pub(crate) struct Distinct<'a, const FIELDS: usize> {
    records: &'a [[u32; FIELDS]],
    field: usize,
    bound: usize,
}

impl<'a, const FIELDS: usize> Distinct<'a, FIELDS> {
    /// `None` unless each index is greater than the last.
    pub fn ascending(records: &'a [[u32; FIELDS]], field: usize) -> Option<Self> {
        records.is_sorted_by(|a, b| a[field] < b[field]).then_some(Self { records, field, bound: usize::MAX })
    }

    /// `None` if an index comes twice. `marks` is scratch, and an index that has no bit in it picks nothing.
    pub fn check(records: &'a [[u32; FIELDS]], field: usize, marks: &mut [u32]) -> Option<Self> {
        marks.fill(0);
        let mut repeated = 0;
        for index in records.iter().map(|record| record[field]) {
            if let Some(word) = marks.get_mut(index as usize / 32) {
                repeated |= *word & 1 << (index % 32);
                *word |= 1 << (index % 32);
            }
        }
        (repeated == 0).then_some(Self { records, field, bound: marks.len().saturating_mul(32) })
    }

    /// One row for each record, which is the element that its index names.
    pub fn pick<T>(self, elements: &'a mut [T]) -> Scattered<'a, T, FIELDS> {
        let indices = Self { bound: self.bound.min(elements.len()), ..self };
        Scattered { indices, start: elements.as_mut_ptr(), elements: PhantomData }
    }
}

/// Some elements of a slice, which no other `Scattered` has.
pub(crate) struct Scattered<'a, T, const FIELDS: usize> {
    indices: Distinct<'a, FIELDS>,
    start: *mut T,
    elements: PhantomData<&'a mut [T]>,
}

// SAFETY: it is the only way to its elements, like a `&mut [T]`.
unsafe impl<T: Send, const FIELDS: usize> Send for Scattered<'_, T, FIELDS> {}

impl<T, const FIELDS: usize> Scattered<'_, T, FIELDS> {
    /// Starts to load a row's element into the cache, if there is such a row.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        if let Some(record) = self.indices.records.get(row) {
            prefetch_at(self.start.wrapping_add((record[self.indices.field] as usize).min(self.indices.bound)));
        }
    }

    /// `None` where the row's index is out of range.
    #[inline(always)]
    pub fn get_mut(&mut self, row: usize) -> Option<&mut T> {
        let index = self.indices.records[row][self.indices.field] as usize;
        // SAFETY: in bounds, and no other row of this part or of another has this index.
        (index < self.indices.bound).then(|| unsafe { &mut *self.start.add(index) })
    }
}

impl<T: Send, const FIELDS: usize> Split for Scattered<'_, T, FIELDS> {
    #[inline]
    fn take_front(&mut self, rows: usize) -> Self {
        Self { indices: Distinct { records: self.indices.records.take_front(rows), ..self.indices }, ..*self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_that_comes_twice_is_refused_or_picks_nothing() {
        assert!(Distinct::ascending(&[[1], [1]], 0).is_none());
        assert!(Distinct::check(&[[9, 31], [8, 2], [7, 31]], 1, &mut [0]).is_none());
        let mut elements = [0; 64];
        let mut picked = Distinct::check(&[[40], [3], [40]], 0, &mut [u32::MAX]).unwrap().pick(&mut elements);
        let mut front = picked.take_front(2);
        assert!(front.get_mut(0).is_none() && picked.get_mut(0).is_none());
        *front.get_mut(1).unwrap() = 7;
        assert_eq!(elements.iter().position(|&it| it == 7), Some(3));
    }
}
