//! What to say if memory runs out.

use std::path::Path;

/// Says what memory is taken for from now on.
pub fn is_for(path: &Path, purpose: &str) {
    alloc_guard::ExitWhenFull::say(format!("{}: out of memory for {purpose}", path.display()));
}
