//! What the player is told. It is written in a frame, with no allocation, and printed between frames.

use std::fmt::{Display, Write};

use sample_rules::TICKS_A_SECOND;

use crate::say;

/// No line is longer. One that might not fit is dropped.
const LINE_BYTES: usize = 512;
const LINES: usize = 16;
const HEADLINE_TICKS: u64 = 6 * TICKS_A_SECOND as u64;

pub struct Bulletin {
    unprinted: String,
    headline: String,
    headline_tick: u64,
    failure: String,
}

impl Bulletin {
    pub fn new() -> Self {
        let [unprinted, headline, failure] = [LINES, 1, 1].map(|lines| String::with_capacity(lines * LINE_BYTES));
        Self { unprinted, headline, headline_tick: 0, failure }
    }

    pub fn say(&mut self, line: impl Display) {
        if self.unprinted.capacity() - self.unprinted.len() >= LINE_BYTES {
            _ = writeln!(self.unprinted, "{line}");
        }
    }

    pub fn warn(&mut self, line: impl Display) {
        self.say(format_args!("warning: {line}"));
    }

    pub fn print(&mut self) {
        self.unprinted.lines().for_each(say);
        self.unprinted.clear();
    }

    /// In the picture, for some seconds from `tick`.
    pub fn show(&mut self, tick: u64, headline: impl Display) {
        self.headline.clear();
        _ = write!(self.headline, "{headline}");
        self.headline_tick = tick;
    }

    pub fn headline(&self, tick: u64) -> Option<&str> {
        Some(&*self.headline).filter(|it| !it.is_empty() && tick < self.headline_tick + HEADLINE_TICKS)
    }

    /// The first cause stands.
    pub fn fail(&mut self, cause: impl Display) {
        if self.failure.is_empty() {
            _ = write!(self.failure, "{cause}");
        }
    }

    pub fn failure(&self) -> Option<&str> {
        Some(&*self.failure).filter(|it| !it.is_empty())
    }
}
