//! How far loading has come.

use std::sync::atomic::{AtomicU32, Ordering};

/// How far [loading](crate::Desktop::load) has come.
#[derive(Debug)]
pub struct Progress {
    thousandths: AtomicU32,
}

impl Progress {
    /// What the bar shows as the window opens, and once the renderer is ready.
    pub(crate) const OPENED: f32 = 0.1;
    pub(crate) const READY: f32 = 0.4;

    pub(crate) fn new(share: f32) -> Self {
        Self { thousandths: AtomicU32::new(in_thousandths(share)) }
    }

    /// Fills this share of the bar, from 0 to 1. It never goes back, and opening the window fills the first 0.4.
    pub fn set(&self, share: f32) {
        self.thousandths.fetch_max(in_thousandths(share), Ordering::Relaxed);
        super::system::progress_was_set(self);
    }

    pub(crate) fn thousandths(&self) -> u32 {
        self.thousandths.load(Ordering::Relaxed)
    }
}

fn in_thousandths(share: f32) -> u32 {
    (share.clamp(0.0, 1.0) * 1000.0) as u32
}
