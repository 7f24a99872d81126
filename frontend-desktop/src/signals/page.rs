//! Leaving a page, which ends its program at the next wait, whatever that does.

pub use web_host::waiting::is_leaving as is_pending;

pub fn defer() {}

pub fn stop_deferring() {}

pub fn deliver() {}
