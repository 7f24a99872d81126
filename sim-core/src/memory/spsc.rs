//! A queue of fixed size between two threads.
#![allow(unsafe_code)]

use core::mem::MaybeUninit;
use core::sync::atomic::Ordering;

use crate::sync::{AtomicUsize, UnsafeCell};

/// A lock-free queue of up to `N` values from one thread to one other. `N` is a power of two.
///
/// It never allocates and never waits: a push to a full ring hands the value back, and a pop from an empty one returns
/// `None`.
///
/// ```
/// let mut ring = sim_core::memory::SpscRing::<u32, 64>::new();
/// let (mut producer, mut consumer) = ring.split();
/// std::thread::scope(|scope| {
///     scope.spawn(move || producer.push(7));
/// });
/// assert_eq!(consumer.pop(), Some(7));
/// ```
pub struct SpscRing<T, const N: usize> {
    pushed: Counter,
    popped: Counter,
    values: [UnsafeCell<MaybeUninit<T>>; N],
}

/// On cache lines of its own, so that the two threads do not contend for one.
#[repr(align(128))]
struct Counter(AtomicUsize);

// SAFETY: a shared ring is reached only through its one producer and one consumer. The counters give each cell to just
// one of them at a time, and hand it over with release and acquire.
unsafe impl<T: Send, const N: usize> Sync for SpscRing<T, N> {}

/// The writing end of an [`SpscRing`].
pub struct Producer<'a, T, const N: usize>(End<'a, T, N>);

/// The reading end of an [`SpscRing`].
pub struct Consumer<'a, T, const N: usize>(End<'a, T, N>);

struct End<'a, T, const N: usize> {
    ring: &'a SpscRing<T, N>,
    /// This end's own counter.
    position: usize,
    /// How far `position` may go before the other end's counter must be read again.
    limit: usize,
}

impl<T: Copy, const N: usize> SpscRing<T, N> {
    /// An empty ring.
    #[cfg(not(loom))]
    pub const fn new() -> Self {
        const { assert!(N.is_power_of_two(), "the size of an SpscRing is a power of two") };
        Self {
            pushed: Counter(AtomicUsize::new(0)),
            popped: Counter(AtomicUsize::new(0)),
            values: [const { UnsafeCell::new(MaybeUninit::uninit()) }; N],
        }
    }

    /// The model checker's cells cannot be made in a constant.
    #[cfg(loom)]
    pub fn new() -> Self {
        let [pushed, popped] = [0; 2].map(AtomicUsize::new).map(Counter);
        Self { pushed, popped, values: [MaybeUninit::uninit(); N].map(UnsafeCell::new) }
    }

    /// The two ends. Values stay in the ring when they are dropped.
    pub fn split(&mut self) -> (Producer<'_, T, N>, Consumer<'_, T, N>) {
        let [pushed, popped] = [&self.pushed, &self.popped].map(|counter| counter.0.load(Ordering::Relaxed));
        let end = |position| End { ring: &*self, position, limit: position };
        (Producer(end(pushed)), Consumer(end(popped)))
    }
}

impl<T: Copy, const N: usize> Default for SpscRing<T, N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Copy, const N: usize> Producer<'_, T, N> {
    /// Appends `value`, or returns it if the ring is full.
    #[inline]
    pub fn push(&mut self, value: T) -> Result<(), T> {
        let End { ring, position, limit } = &mut self.0;
        if position == limit {
            *limit = ring.popped.0.load(Ordering::Acquire).wrapping_add(N);
            if position == limit {
                return Err(value);
            }
        }
        // SAFETY: the consumer has finished with this cell, and will not look at it until the store below.
        ring.values[*position % N].with_mut(|cell| unsafe { cell.write(MaybeUninit::new(value)) });
        *position = position.wrapping_add(1);
        ring.pushed.0.store(*position, Ordering::Release);
        Ok(())
    }
}

impl<T: Copy, const N: usize> Consumer<'_, T, N> {
    /// Takes the oldest value.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let End { ring, position, limit } = &mut self.0;
        if position == limit {
            *limit = ring.pushed.0.load(Ordering::Acquire);
            if position == limit {
                return None;
            }
        }
        // SAFETY: the producer has written this cell, and will not touch it again until the store below.
        let value = ring.values[*position % N].with(|cell| unsafe { cell.read().assume_init() });
        *position = position.wrapping_add(1);
        ring.popped.0.store(*position, Ordering::Release);
        Some(value)
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::thread;

    use super::SpscRing;

    #[test]
    fn full_and_empty_are_reported() {
        let mut ring = SpscRing::<u8, 2>::new();
        let (mut producer, mut consumer) = ring.split();
        assert_eq!(consumer.pop(), None);
        assert_eq!([1, 2, 3].map(|value| producer.push(value)), [Ok(()), Ok(()), Err(3)]);
        assert_eq!(consumer.pop(), Some(1));
        let (mut producer, mut consumer) = ring.split();
        assert_eq!([4, 5].map(|value| producer.push(value)), [Ok(()), Err(5)]);
        assert_eq!([(); 3].map(|()| consumer.pop()), [Some(2), Some(4), None]);
    }

    #[test]
    fn values_cross_threads_whole_and_in_order() {
        let mut ring = SpscRing::<[u64; 4], 64>::new();
        let (mut producer, mut consumer) = ring.split();
        thread::scope(|scope| {
            scope.spawn(move || {
                for value in 0..100_000 {
                    while producer.push([value; 4]).is_err() {
                        thread::yield_now();
                    }
                }
            });
            let mut next = 0;
            while next < 100_000 {
                let Some(value) = consumer.pop() else {
                    thread::yield_now();
                    continue;
                };
                assert_eq!(value, [next; 4]);
                next += 1;
            }
        });
    }
}
