//! The threads that serve devices for as long as a play lasts.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{Builder, Scope};

use alloc_guard::Guard;

pub struct Background<'a> {
    guard: Option<&'a Guard>,
    has_ended: AtomicBool,
}

impl<'a> Background<'a> {
    pub fn new(guard: Option<&'a Guard>) -> Self {
        Self { guard, has_ended: AtomicBool::new(false) }
    }

    /// Starts a thread that calls `open`, which may allocate, and waits for that. The thread then repeats the turn that
    /// it got, watched for allocations, until the play ends or a turn returns false.
    pub fn start<'scope, Turn: FnMut() -> bool>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        name: &str,
        open: impl FnOnce() -> Result<Turn, String> + Send + 'scope,
    ) -> Result<(), String> {
        let (sender, receiver) = std::sync::mpsc::sync_channel(1);
        let serve = move || {
            let opened = open();
            _ = sender.send(opened.as_ref().map(drop).map_err(String::clone));
            if let Ok(mut turn) = opened {
                let mut goes_on = || !self.has_ended.load(Ordering::Relaxed) && turn();
                watch(self.guard, || while goes_on() {});
            }
        };
        Builder::new().name(name.to_owned()).spawn_scoped(scope, serve).map_err(|cause| cause.to_string())?;
        receiver.recv().map_err(|_| "its thread panicked")?
    }

    /// The threads end when the result is dropped, even by a panic.
    pub fn end_on_drop(&self) -> impl Drop {
        struct End<'a>(&'a AtomicBool);
        impl Drop for End<'_> {
            fn drop(&mut self) {
                self.0.store(true, Ordering::Relaxed);
            }
        }
        End(&self.has_ended)
    }
}

pub fn watch<R>(guard: Option<&Guard>, work: impl FnOnce() -> R) -> R {
    match guard {
        Some(guard) => guard.watch(work),
        None => work(),
    }
}
