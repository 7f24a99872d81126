//! A progress bar. It is drawn between ticks, where a library's would allocate.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const WIDTH: usize = 30;
const QUIET_AT_FIRST: Duration = Duration::from_millis(400);
const BETWEEN_DRAWS: Duration = Duration::from_millis(100);

pub struct Progress {
    total: u64,
    /// Absent when there is no terminal to draw on.
    next_draw: Option<Instant>,
    drawn: bool,
}

impl Progress {
    pub fn new(total: u64, wanted: bool) -> Self {
        let next_draw = (wanted && io::stderr().is_terminal()).then(|| Instant::now() + QUIET_AT_FIRST);
        Self { total, next_draw, drawn: false }
    }

    pub fn show(&mut self, done: u64) {
        if self.next_draw.is_some_and(|next| Instant::now() >= next) {
            let (total, filled) = (self.total, (done as f64 / self.total as f64 * WIDTH as f64) as usize);
            _ = write!(io::stderr(), "\r[{:=<filled$}{:rest$}] tick {done} of {total}", "", "", rest = WIDTH - filled);
            (self.next_draw, self.drawn) = (Some(Instant::now() + BETWEEN_DRAWS), true);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.drawn {
            _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}
