//! What has begun and not yet ended. Only what is in the tracker can end, and it stays there until its end has been
//! reported, so each beginning has exactly one end however little room there is.

use bytemuck::Pod;

use crate::Dropped;
use crate::invariant::rises;
use crate::memory::Arena;
use crate::memory::layout::{Carver, bytes_of};
use crate::memory::state::{Raw, RawMut, State, StreamName, Table};
use crate::memory::stream::Stream;

/// All three streams are in order.
pub struct Tracker<'r, T> {
    pub open: Stream<'r, T>,
    pub begun: Stream<'r, T>,
    pub ended: Stream<'r, T>,
}

/// What was seen to be true in one tick.
pub struct Observations<'a, T> {
    /// For each that is open.
    seen: &'a mut [u8],
    new: &'a mut [T],
    /// It may be more than there is room for.
    new_count: usize,
}

impl<'r, T: Pod + Ord> Tracker<'r, T> {
    /// For the most that may be open, and the most that may begin or end in a tick.
    pub const fn bytes((open, events): (u32, u32)) -> u64 {
        Stream::<T>::bytes(open) + 2 * Stream::<T>::bytes(events)
    }

    pub const fn scratch_bytes(open: u32, events: u32) -> u64 {
        bytes_of::<u8>(open as u64) + bytes_of::<T>(events as u64)
    }

    pub fn carve(carver: &mut Carver<'r>, (open, events): (u32, u32)) -> Self {
        Self {
            open: Stream::carve(carver, open),
            begun: Stream::carve(carver, events),
            ended: Stream::carve(carver, events),
        }
    }

    pub fn is_in_order(&self) -> bool {
        [&self.open, &self.begun, &self.ended].into_iter().all(|it| rises(it.iter()))
    }

    pub fn start<'a>(&self, scratch: &'a Arena<'_>) -> Observations<'a, T> {
        let seen = scratch.scratch(self.open.len());
        seen.fill(0);
        Observations { seen, new: scratch.scratch(self.begun.capacity()), new_count: 0 }
    }

    /// Ends what was not seen, and then begins what is new. What finds no room waits for another tick.
    pub fn settle(&mut self, observations: Observations<'_, T>, dropped: &mut Dropped) {
        self.ended.set_len(0);
        let mut seen = observations.seen.iter();
        self.open.retain(|&item| {
            let is_over = seen.next() == Some(&0);
            if is_over && self.ended.room() > 0 {
                self.ended.push(item);
                return false;
            }
            dropped.events += u64::from(is_over);
            true
        });

        let kept = observations.new_count.min(observations.new.len());
        dropped.events += (observations.new_count - kept) as u64;
        observations.new[..kept].sort_unstable();
        self.begun.set_len(0);
        for same in observations.new[..kept].chunk_by(|a, b| a == b) {
            match self.begun.len() < self.open.room() {
                true => _ = self.begun.push(same[0]),
                false => dropped.touches += 1,
            }
        }
        // Merged from the back, in place.
        let (mut old, mut new) = (self.open.len(), self.begun.len());
        self.open.set_len(old + new);
        while new > 0 {
            let takes_old = old > 0 && self.open[old - 1] > self.begun[new - 1];
            self.open[old + new - 1] = if takes_old { self.open[old - 1] } else { self.begun[new - 1] };
            *if takes_old { &mut old } else { &mut new } -= 1;
        }
    }
}

impl<T: Pod + Ord> Observations<'_, T> {
    /// Keeps `item` open if it is, and else begins it if it `may_begin`.
    pub fn see(&mut self, tracker: &Tracker<'_, T>, item: T, may_begin: bool) {
        match tracker.open.binary_search(&item) {
            Ok(index) => self.keep(index),
            Err(_) if may_begin => self.begin(item),
            Err(_) => {}
        }
    }

    /// By its place among those that are open.
    pub fn keep(&mut self, index: usize) {
        self.seen[index] = 1;
    }

    /// For one that is not open.
    pub fn begin(&mut self, item: T) {
        self.new.get_mut(self.new_count).into_iter().for_each(|place| *place = item);
        self.new_count += 1;
    }

    /// Keeps open those that were not seen, but for which `holds` is true.
    pub fn assume(&mut self, tracker: &Tracker<'_, T>, holds: impl Fn(&T) -> bool) {
        self.seen
            .iter_mut()
            .zip(tracker.open.iter())
            .for_each(|(seen, item)| *seen = u8::from(*seen != 0 || holds(item)));
    }
}

impl<T: Pod> State for Tracker<'_, T> {
    fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>)) {
        for (part, stream) in [("open", &self.open), ("begun", &self.begun), ("ended", &self.ended)] {
            stream.visit(name.child(part), visitor);
        }
    }

    fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>)) {
        [&mut self.open, &mut self.begun, &mut self.ended].into_iter().for_each(|stream| stream.visit_mut(visitor));
    }

    fn copy_from(&mut self, other: &Self) {
        self.open.copy_from(&other.open);
        self.begun.copy_from(&other.begun);
        self.ended.copy_from(&other.ended);
    }
}
