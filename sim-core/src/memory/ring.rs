//! A queue of fixed size for one thread.

use bytemuck::{Pod, Zeroable};

use crate::plain::Plain;

/// A first-in, first-out queue of up to `N` values, stored in place. It never allocates. When it is full,
/// [`push`](Self::push) hands the value back and [`overwrite`](Self::overwrite) drops the oldest.
///
/// It is [`Pod`], so it can be part of a game's state. Values go in and out by copy.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Ring<T, const N: usize> {
    oldest: u32,
    len: u32,
    values: [Unaligned<T>; N],
}

/// With no alignment there is no padding, whatever `T` is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Unaligned<T>(T);

impl<T: Pod + Send + Sync, const N: usize> Plain for Ring<T, N> {}

impl<T: Pod, const N: usize> Ring<T, N> {
    /// An empty ring.
    pub fn new() -> Self {
        const { assert!(N > 0 && N <= u32::MAX as usize / 2, "a ring holds from 1 to 2^31 - 1 values") };
        Self::zeroed()
    }

    /// How many values it holds.
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Appends `value`, or returns it if the ring is full.
    #[inline]
    pub fn push(&mut self, value: T) -> Result<(), T> {
        if self.len() == N {
            return Err(value);
        }
        self.values[self.place(self.len())] = Unaligned(value);
        self.len += 1;
        Ok(())
    }

    /// Appends `value`, and returns the oldest value if that had to make way.
    #[inline]
    pub fn overwrite(&mut self, value: T) -> Option<T> {
        let oldest = if self.len() == N { self.pop() } else { None };
        self.push(value).err().or(oldest)
    }

    /// Takes the oldest value.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let value = self.get(0)?;
        self.oldest = self.place(1) as u32;
        self.len -= 1;
        Some(value)
    }

    /// The value that has `index` older ones.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        (index < self.len()).then(|| self.values[self.place(index)].0)
    }

    /// The values, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
        (0..self.len()).map(|index| self.values[self.place(index)].0)
    }

    #[inline]
    fn place(&self, index: usize) -> usize {
        (self.oldest as usize + index) % N
    }
}

impl<T: Pod, const N: usize> Default for Ring<T, N> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::Ring;
    use crate::Random;

    #[test]
    fn a_ring_behaves_like_a_bounded_deque() {
        let (mut ring, mut model, mut random) = (Ring::<u64, 5>::new(), VecDeque::new(), Random::new(3));
        for value in 0..10_000 {
            match random.below(3) {
                0 => assert_eq!(ring.pop(), model.pop_front()),
                1 if model.len() == 5 => assert_eq!(ring.push(value), Err(value)),
                1 => {
                    model.push_back(value);
                    assert_eq!(ring.push(value), Ok(()));
                }
                _ => {
                    model.push_back(value);
                    assert_eq!(ring.overwrite(value), if model.len() > 5 { model.pop_front() } else { None });
                }
            }
            assert!(ring.iter().eq(model.iter().copied()));
        }
    }
}
