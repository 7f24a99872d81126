//! The threads that serve devices for as long as a play lasts.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{Builder, Scope};

use alloc_guard::Guard;

/// What one thread does.
pub trait Service {
    /// A moment's work, with no allocation. It returns false if its device is to be opened again.
    fn turn(&mut self) -> bool;

    /// May allocate.
    fn reopen(&mut self) {}
}

impl<F: FnMut()> Service for F {
    fn turn(&mut self) -> bool {
        self();
        true
    }
}

pub struct Background<'a> {
    guard: Option<&'a Guard>,
    has_ended: AtomicBool,
}

impl<'a> Background<'a> {
    pub fn new(guard: Option<&'a Guard>) -> Self {
        Self { guard, has_ended: AtomicBool::new(false) }
    }

    /// Starts a thread that calls `open`, which may allocate, and waits for that. The thread then serves, watched for
    /// allocations, until the play ends.
    pub fn start<'scope, S: Service>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        name: &str,
        open: impl FnOnce() -> Result<S, String> + Send + 'scope,
    ) -> Result<(), String> {
        let (sender, receiver) = std::sync::mpsc::sync_channel(1);
        let serve = move || {
            let opened = open();
            _ = sender.send(opened.as_ref().map(drop).map_err(String::clone));
            let Ok(mut service) = opened else { return };
            while !self.has_ended.load(Ordering::Relaxed) {
                if !watch(self.guard, || service.turn()) {
                    service.reopen();
                }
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
