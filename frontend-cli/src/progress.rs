//! A progress bar. It is drawn between ticks, where a library's would allocate.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const WIDTH: usize = 30;
const QUIET_AT_FIRST: Duration = Duration::from_millis(400);
const BETWEEN_DRAWS: Duration = Duration::from_millis(100);

pub struct Progress {
    unit: &'static str,
    /// Absent when there is no terminal to draw on.
    next_draw: Option<Instant>,
    drawn: bool,
}

impl Progress {
    pub fn new(unit: &'static str, wanted: bool) -> Self {
        let next_draw = (wanted && io::stderr().is_terminal()).then(|| Instant::now() + QUIET_AT_FIRST);
        Self { unit, next_draw, drawn: false }
    }

    pub fn show(&mut self, done: u64, total: u64) {
        if self.next_draw.is_some_and(|next| Instant::now() >= next) {
            let (unit, filled) = (self.unit, (done as f64 / total as f64 * WIDTH as f64) as usize);
            _ = write!(
                io::stderr(),
                "\r[{:=<filled$}{:rest$}] {unit} {done} of {total}",
                "",
                "",
                rest = WIDTH - filled
            );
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
