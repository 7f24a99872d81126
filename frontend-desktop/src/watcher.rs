//! Noticing that files have changed.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::Builder;
use std::time::{Duration, SystemTime};

use crate::Error;

const INTERVAL: Duration = Duration::from_millis(100);
/// A save may be several writes, to several files. It is over once so many looks in a row find nothing new.
const QUIET_LOOKS: u32 = 3;

/// Tells when files have been saved. Asking neither allocates nor waits while none has.
///
/// ```no_run
/// let watcher = frontend_desktop::Watcher::new(["water.wgsl"])?;
/// // Later, between two frames:
/// for path in watcher.take_changes() {
///     println!("{} has changed", path.display());
/// }
/// # Ok::<(), frontend_desktop::Error>(())
/// ```
///
/// A thread looks at each path ten times a second, and so follows a file that is replaced, on any file system. A change
/// is told once all the files have been left alone for 0.3 s. A file that is missing has changed when it comes back.
#[derive(Debug)]
pub struct Watcher(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    files: Mutex<Files>,
    has_changes: AtomicBool,
}

impl Watcher {
    /// Starts to watch these files, which need not exist yet. Its thread ends when it is dropped.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let watcher = Self(Arc::default());
        watcher.add(paths);
        let shared = Arc::downgrade(&watcher.0);
        let watch = move || {
            while shared.upgrade().inspect(|shared| shared.look()).is_some() {
                std::thread::sleep(INTERVAL);
            }
        };
        let started = Builder::new().name("evenframe-watcher".to_owned()).spawn(watch);
        started.map(|_| watcher).map_err(|cause| format!("cannot start to watch files: {cause}").into())
    }

    /// Watches these too. Add a file before you read it, so that no change is missed.
    pub fn add(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        let mut files = self.0.files();
        paths.into_iter().for_each(|path| files.add(path.as_ref()));
    }

    /// Whether there are changes to [take](Self::take_changes).
    pub fn has_changes(&self) -> bool {
        self.0.has_changes.load(Ordering::Relaxed)
    }

    /// The files that have changed since the last call, by the paths that were given.
    pub fn take_changes(&self) -> Vec<PathBuf> {
        if !self.has_changes() {
            return Vec::new();
        }
        let mut files = self.0.files();
        self.0.has_changes.store(false, Ordering::Relaxed);
        files.take_changes()
    }
}

impl Shared {
    fn files(&self) -> MutexGuard<'_, Files> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn look(&self) {
        let mut files = self.files();
        self.has_changes.store(files.look(), Ordering::Relaxed);
    }
}

#[derive(Debug, Default)]
struct Files {
    all: Vec<File>,
    quiet_looks: u32,
}

#[derive(Debug)]
struct File {
    path: PathBuf,
    /// At the last look, and as it was last told of.
    seen: Option<Stamp>,
    told: Option<Stamp>,
}

impl Files {
    fn add(&mut self, path: &Path) {
        if self.all.iter().all(|file| file.path != path) {
            let stamp = Stamp::of(path);
            self.all.push(File { path: path.to_owned(), seen: stamp, told: stamp });
        }
    }

    /// Returns whether a save is over, and has not been told of.
    fn look(&mut self) -> bool {
        self.quiet_looks = self.quiet_looks.saturating_add(1);
        for file in &mut self.all {
            let now = Stamp::of(&file.path);
            if std::mem::replace(&mut file.seen, now) != now {
                self.quiet_looks = 0;
            }
        }
        self.quiet_looks >= QUIET_LOOKS && self.all.iter().any(File::has_changed)
    }

    fn take_changes(&mut self) -> Vec<PathBuf> {
        let take = |file: &mut File| {
            file.told = file.seen;
            file.path.clone()
        };
        self.all.iter_mut().filter(|file| file.has_changed()).map(take).collect()
    }
}

impl File {
    fn has_changed(&self) -> bool {
        self.seen.is_some() && self.seen != self.told
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// The inode and when it changed, since a copy or a rename may keep the size and the time.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let metadata = std::fs::metadata(path).ok()?;
        Some(Self {
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn settled(files: &mut Files) -> Vec<PathBuf> {
        if (0..=QUIET_LOOKS).any(|_| files.look()) { files.take_changes() } else { Vec::new() }
    }

    #[test]
    fn a_save_in_several_writes_to_several_files_is_told_once_when_it_is_over() {
        let (folder, mut files) = (tempfile::tempdir().unwrap(), Files::default());
        let paths = ["model.gltf", "model.bin", "untouched.png"].map(|name| folder.path().join(name));
        for path in &paths {
            fs::write(path, "").unwrap();
            files.add(path);
        }
        assert!(settled(&mut files).is_empty());
        for length in 1..9 {
            fs::write(&paths[length / 5], "x".repeat(length)).unwrap();
            assert!(!files.look() && !files.look());
        }
        assert_eq!(settled(&mut files), paths[..2]);
        assert!(settled(&mut files).is_empty());
    }

    #[test]
    fn a_file_that_is_renamed_away_has_changed_when_another_takes_its_place() {
        let (folder, mut files) = (tempfile::tempdir().unwrap(), Files::default());
        let [path, backup, new] = ["map.tmx", "map.tmx~", "map.tmp"].map(|name| folder.path().join(name));
        fs::write(&path, "old").unwrap();
        files.add(&path);
        fs::rename(&path, &backup).unwrap();
        assert!(settled(&mut files).is_empty());
        fs::write(&new, "new").unwrap();
        // With the same size and time.
        #[cfg(unix)]
        fs::File::open(&new).unwrap().set_modified(backup.metadata().unwrap().modified().unwrap()).unwrap();
        fs::rename(&new, &path).unwrap();
        assert_eq!(settled(&mut files), [path]);
    }
}
