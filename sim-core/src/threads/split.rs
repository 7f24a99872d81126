//! Data that can be cut into disjoint runs of rows, so that threads share it with no `unsafe`.

use core::ops::Range;

/// Rows that can be cut off the front. Arrays and tuples of them are cut in step.
pub trait Split: Send + Sized {
    /// Removes the first `rows` rows and returns them.
    fn take_front(&mut self, rows: usize) -> Self;
}

impl<T: Send> Split for &mut [T] {
    #[inline]
    fn take_front(&mut self, rows: usize) -> Self {
        self.split_off_mut(..rows).expect("every stream has a value for each row")
    }
}

impl<T: Sync> Split for &[T] {
    #[inline]
    fn take_front(&mut self, rows: usize) -> Self {
        self.split_off(..rows).expect("every stream has a value for each row")
    }
}

/// A slice whose rows are each this many elements, but for the last, which may be fewer.
pub struct Chunks<'a, T>(pub &'a mut [T], pub usize);

impl<T: Send> Split for Chunks<'_, T> {
    #[inline]
    fn take_front(&mut self, rows: usize) -> Self {
        let elements = self.0.len().min(rows * self.1);
        Self(self.0.take_front(elements), self.1)
    }
}

impl Split for Range<usize> {
    #[inline]
    fn take_front(&mut self, rows: usize) -> Self {
        self.start += rows;
        self.start - rows..self.start
    }
}

impl<S: Split, const N: usize> Split for [S; N] {
    #[inline]
    fn take_front(&mut self, rows: usize) -> Self {
        core::array::from_fn(|index| self[index].take_front(rows))
    }
}

impl<A: Split, B: Split> Split for (A, B) {
    #[inline]
    fn take_front(&mut self, rows: usize) -> Self {
        (self.0.take_front(rows), self.1.take_front(rows))
    }
}

/// Declares a struct of streams that are cut in step.
macro_rules! split_struct {
    (
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident<$a:lifetime> {
            $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$meta])*
        $visibility struct $name<$a> {
            $($(#[$field_meta])* $field_visibility $field: $type,)*
        }

        impl $crate::threads::split::Split for $name<'_> {
            #[inline]
            fn take_front(&mut self, rows: usize) -> Self {
                Self { $($field: $crate::threads::split::Split::take_front(&mut self.$field, rows),)* }
            }
        }
    };
}
pub(crate) use split_struct;
