//! A thread for each service.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{Builder, Scope};

use alloc_guard::Guard;

use super::{Service, watch};

pub struct Background<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    guard: Option<&'env Guard>,
    has_ended: Arc<AtomicBool>,
}

/// The services that `play` starts have ended when this returns, even by a panic.
pub fn during<'env, R>(guard: Option<&'env Guard>, play: impl FnOnce(&mut Background<'_, 'env>) -> R) -> R {
    std::thread::scope(|scope| play(&mut Background { scope, guard, has_ended: Arc::default() }))
}

impl<'env> Background<'_, 'env> {
    /// Starts a thread that calls `open`, which may allocate, and waits for that. The thread then serves, watched for
    /// allocations, until the play ends.
    pub fn start<S: Service>(
        &mut self,
        name: &str,
        open: impl FnOnce() -> Result<S, String> + Send + 'env,
    ) -> Result<(), String> {
        let (sender, receiver) = std::sync::mpsc::sync_channel(1);
        let (guard, has_ended) = (self.guard, Arc::clone(&self.has_ended));
        let serve = move || {
            let opened = open();
            _ = sender.send(opened.as_ref().map(drop).map_err(String::clone));
            let Ok(mut service) = opened else { return };
            while !has_ended.load(Ordering::Relaxed) {
                if !watch(guard, || service.turn()) {
                    service.reopen();
                }
            }
        };
        Builder::new().name(name.to_owned()).spawn_scoped(self.scope, serve).map_err(|cause| cause.to_string())?;
        receiver.recv().map_err(|_| "its thread panicked")?
    }

    /// The threads take their own turns.
    pub fn serve(&mut self) {}
}

impl Drop for Background<'_, '_> {
    fn drop(&mut self) {
        self.has_ended.store(true, Ordering::Relaxed);
    }
}
