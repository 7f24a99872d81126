//! Another revision of the repository, beside the working tree.

use std::path::Path;
use std::process::Command;

use benches::data::repository;

use crate::Failure;
use crate::programs::{Workspace, output_of, work_folder};

/// In a clone that is kept, so that the next revision builds only what differs.
pub fn check_out(revision: &str) -> Result<Workspace, Failure> {
    let commit = git(repository(), &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
        .map_err(|cause| format!("`{revision}` is no revision of this repository ({cause})"))?;
    let (folder, commit) = (work_folder()?, commit.trim());
    let root = folder.join("against");
    if !root.join(".git").exists() {
        git(&folder, &["init", "--quiet", "against"])?;
    }
    git(&root, &["fetch", "--quiet", "--depth=1", &repository().to_string_lossy(), commit])?;
    git(&root, &["checkout", "--quiet", "--force", "--detach", commit])?;
    #[cfg(unix)]
    lend_content(&root).map_err(|cause| format!("cannot link content into {}: {cause}", root.display()))?;
    println!("Against {}", git(&root, &["log", "-1", "--format=%h, \"%s\"."])?.trim());
    Ok(Workspace { target: root.join("target"), root, flags: &[] })
}

/// The loading benchmarks look for content in their own repository, and a clone has none.
#[cfg(unix)]
fn lend_content(clone: &Path) -> std::io::Result<()> {
    let link = clone.join("data");
    if link.is_symlink() {
        std::fs::remove_file(&link)?;
    }
    benches::data::folder("game").map_or(Ok(()), |content| std::os::unix::fs::symlink(content, link))
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String, Failure> {
    output_of(Command::new("git").current_dir(folder).args(arguments))
}
