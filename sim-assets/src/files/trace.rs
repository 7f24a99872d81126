//! Which files a load read or looked for, even if it failed.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

thread_local!(static SOUGHT: RefCell<Option<Vec<Sought>>> = const { RefCell::new(None) });

/// A file that a load needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sought {
    /// As it was opened.
    pub path: PathBuf,
    /// Whether it was there then.
    pub was_found: bool,
}

/// Runs `load`, and lists the files that it sought on this thread.
pub fn traced<T>(load: impl FnOnce() -> T) -> (T, Vec<Sought>) {
    let outer = SOUGHT.replace(Some(Vec::new()));
    let loaded = load();
    let sought = SOUGHT.take().unwrap_or_default();
    SOUGHT.set(outer.map(|outer| [&outer[..], &sought].concat()));
    (loaded, sought)
}

pub(crate) fn note(path: &Path) {
    SOUGHT.with_borrow_mut(|all| {
        all.iter_mut().for_each(|all| all.push(Sought { path: path.to_owned(), was_found: super::exists(path) }));
    });
}
