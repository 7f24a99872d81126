//! A page has one thread, so the frame gives each service its turn.

use alloc_guard::Guard;

use super::Service;

pub struct Background<'scope, 'env> {
    services: &'scope mut Vec<Box<dyn Service + 'env>>,
}

/// The services that `play` starts have ended when this returns. The frame's guard watches them.
pub fn during<'env, R>(_: Option<&'env Guard>, play: impl FnOnce(&mut Background<'_, 'env>) -> R) -> R {
    play(&mut Background { services: &mut Vec::new() })
}

impl<'env> Background<'_, 'env> {
    pub fn start<S: Service + 'env>(
        &mut self,
        _: &str,
        open: impl FnOnce() -> Result<S, String>,
    ) -> Result<(), String> {
        open().map(|service| self.services.push(Box::new(service)))
    }

    pub fn serve(&mut self) {
        self.services.iter_mut().for_each(|service| _ = service.turn());
    }
}
