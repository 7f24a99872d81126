//! The worlds that C has open, and the threads that tick them.

mod registry;
mod tasks;

pub use self::registry::{Hosted, change, destroy, exists, grow, open, peek, read};
pub(crate) use self::tasks::{Callbacks, Jobs, MOST_THREADS, efEnqueueTaskCallback, efFinishTaskCallback};
