//! Noticing that files have changed.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::Builder;
use std::time::{Duration, SystemTime};

use sim_assets::files::{self, Sought};

use crate::{Error, IS_IN_PAGE};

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
/// In a web page it tells of nothing.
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
        if IS_IN_PAGE {
            return Ok(watcher);
        }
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

    /// Runs `load`, and watches every model, map, scene, sound and part of one that it read or looked for, even if it failed.
    pub fn track<T>(&self, load: impl FnOnce() -> T) -> T {
        let (loaded, sought) = files::traced(load);
        self.0.files().add_sought(&sought, &[]);
        loaded
    }

    /// After a reload has failed, a change to any file that it sought tells of `failed` again.
    pub(crate) fn retry_on(&self, sought: &[Sought], failed: &[PathBuf]) {
        self.0.files().add_sought(sought, failed);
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
    /// Whether it is watched for its own sake.
    is_wanted: bool,
    /// The files whose reload failed, and which a change to this one may mend.
    mends: Vec<PathBuf>,
}

impl Files {
    fn add(&mut self, path: &Path) {
        self.entry(path, true).is_wanted = true;
    }

    fn add_sought(&mut self, sought: &[Sought], failed: &[PathBuf]) {
        for Sought { path, was_found } in sought {
            let file = self.entry(path, *was_found);
            file.is_wanted |= failed.is_empty();
            file.mends = failed.to_vec();
        }
    }

    /// One that was not found may have come since, which is a change.
    fn entry(&mut self, path: &Path, was_found: bool) -> &mut File {
        let index = self.all.iter().position(|file| file.path == path).unwrap_or_else(|| {
            let seen = Stamp::of(path);
            let told = seen.filter(|_| was_found);
            self.all.push(File { path: path.to_owned(), seen, told, is_wanted: false, mends: Vec::new() });
            self.all.len() - 1
        });
        &mut self.all[index]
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
        let mut changes = Vec::new();
        for file in self.all.iter_mut().filter(|file| file.has_changed()) {
            file.told = file.seen;
            for path in file.mends.drain(..).chain(file.is_wanted.then(|| file.path.clone())) {
                changes.extend((!changes.contains(&path)).then_some(path));
            }
        }
        self.all.retain(|file| file.is_wanted || file.mends.iter().any(|path| !changes.contains(path)));
        changes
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
    fn the_arrival_of_a_part_that_a_reload_lacked_tells_of_the_file_that_names_it() {
        let (folder, mut files) = (tempfile::tempdir().unwrap(), Files::default());
        let [scene, model, part] = ["scene.toml", "model.gltf", "part.bin"].map(|name| folder.path().join(name));
        let gltf = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [0, 0, 0] }],
            "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "part.bin", "byteLength": 36 }] }"#;
        files.add(&scene);
        for (path, bytes) in [(&model, gltf.as_bytes()), (&part, &[0; 35]), (&part, &[0; 36])] {
            let (loaded, sought) = files::traced(|| sim_assets::Model::load(&model));
            assert!(loaded.is_err());
            // The model comes before it is watched.
            (path == &model).then(|| fs::write(path, bytes).unwrap());
            files.add_sought(&sought, std::slice::from_ref(&scene));
            (path == &part).then(|| fs::write(path, bytes).unwrap());
            assert_eq!(settled(&mut files), std::slice::from_ref(&scene));
        }
        assert!(sim_assets::Model::load(&model).is_ok());
        fs::write(&part, "").unwrap();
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
