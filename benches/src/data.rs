//! Where other people's content is, for the benchmarks and tests that need it.

use std::path::{Path, PathBuf};

/// The repository's root.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The folder of that content, if it holds `needed`.
pub fn folder(needed: &str) -> Option<PathBuf> {
    ["data", "../shared/data"].map(|folder| repository().join(folder)).into_iter().find(|it| it.join(needed).exists())
}
