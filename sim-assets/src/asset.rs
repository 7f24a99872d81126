//! Any file of content, told by its first bytes and not by its name.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::cooked::{self, Kind};
use crate::files::{File, FileKind, Output};
use crate::gltf::{Contents, Members, Wanted};
use crate::{Audio, Error, Map, Model, files, gltf, tiled};

/// A model, a map or audio, from its source or cooked.
///
/// It holds no file open, so the file may be changed, cooked again or removed while it lives.
///
/// ```
/// use sim_assets::{Asset, Audio};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("click.cooked");
/// Asset::Audio(Audio::new(&[0, 9000, 0], 1, 48_000)?).cook(&path, &|_, _| ())?;
/// assert!(matches!(Asset::load(&path)?, Asset::Audio(click) if click.samples() == [0, 9000, 0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub enum Asset {
    /// From `.gltf` or `.glb`.
    Model(Model),
    /// From `.tmx` or `.tmj`.
    Map(Map),
    /// From `.ogg` or `.wav`.
    Audio(Audio),
}

/// What every kind of asset has to say of its import.
#[derive(Clone, Default)]
pub(crate) struct Origin {
    pub warnings: Vec<String>,
    pub files: Vec<PathBuf>,
}

impl Asset {
    /// Reads a file of any of the kinds, with the files that it names.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::read(path, "file", Wanted::Everything)
    }

    /// What was left out of the source.
    pub fn warnings(&self) -> &[String] {
        &self.origin().warnings
    }

    /// The files that it was imported from. A cooked one has none.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.origin().files.iter().map(PathBuf::as_path)
    }

    /// Writes it as one file that loads with no decoding. The same source always gives the same bytes.
    ///
    /// `progress` hears how much is done and how much there is, from any thread. The file takes its name only once it
    /// is whole, and replaces only an empty file or a cooked one.
    pub fn cook(&self, output: &Path, progress: &(dyn Fn(u64, u64) + Sync)) -> Result<(), Error> {
        files::check_outputs(&[(Some(output), FileKind::COOKED)], self.files())?;
        let (kind, sections) = match self {
            Self::Model(model) => (Kind::Model, model.cook(progress)),
            Self::Map(map) => (Kind::Map, map.cook()),
            Self::Audio(audio) => (Kind::Audio, audio.cook()),
        };
        Output::new(output, FileKind::COOKED)?.write_with(|file| cooked::write(file, kind, self.warnings(), &sections))
    }

    pub(crate) fn read(path: &Path, what: &str, wanted: Wanted) -> Result<Self, Error> {
        files::note(path);
        let mut start = Vec::new();
        if path.exists() && !path.is_file() {
            return Err(Error::new(path, format!("cannot read the {what}: it is not a file")));
        }
        let file = File::open(path)
            .and_then(|file| (&file).take(cooked::MAGIC.len() as u64).read_to_end(&mut start).map(|_| file));
        let file = file.map_err(|cause| files::cannot_read(path, what, &cause))?;
        if !start.is_empty() && cooked::MAGIC.starts_with(&start) {
            return Self::uncook(&file).map_err(|cause| Error::new(path, cause));
        }
        let mut asset =
            Self::import(&files::read(path, what)?, path, wanted).map_err(|cause| Error::new(path, cause))?;
        asset.origin_mut().files.push(path.to_owned());
        Ok(asset)
    }

    pub(crate) fn is_not(&self, path: &Path, wanted: &str) -> Error {
        let found = match self {
            Self::Model(_) => "a glTF model",
            Self::Map(_) => "a Tiled map",
            Self::Audio(_) => "audio",
        };
        Error::new(path, format!("the file is {found}, not {wanted}"))
    }

    fn import(bytes: &[u8], path: &Path, wanted: Wanted) -> Result<Self, String> {
        if crate::audio::is_audio(bytes) {
            return Audio::import(bytes).map(Self::Audio);
        }
        if bytes.starts_with(b"glTF") {
            return gltf::import_binary(bytes, path, wanted).map(Self::Model);
        }
        let text = files::Text::decode(bytes);
        let is_map =
            |json: &Members<'_>| !json.contains_key("asset") && json.get("tilewidth").or(json.get("type")).is_some();
        match text.lossy.trim_start().chars().next() {
            None => Err("the file is empty".to_owned()),
            Some('<') => tiled::import(tiled::parse(text.exact()?)?, path).map(Self::Map),
            Some('{') => match serde_json::from_str(&text.lossy) {
                Ok(json) if is_map(&json) => tiled::import(tiled::parse(text.exact()?)?, path).map(Self::Map),
                Ok(json) => gltf::import(Contents::of_json(json, &text)?, path, wanted).map(Self::Model),
                Err(cause) => Err(format!("not a valid glTF file or Tiled map: not valid JSON: {cause}")),
            },
            Some(_) => {
                let start = bytes[..bytes.len().min(12)].escape_ascii();
                Err(format!("not a valid glTF, Tiled, Ogg, WAV or cooked file: none starts with `{start}`"))
            }
        }
    }

    fn uncook(file: &File) -> Result<Self, String> {
        let (version, kind, warnings, sections) = cooked::read(file)?;
        let opened = match kind {
            Kind::Model => Model::uncook(version, &sections).map(Self::Model),
            Kind::Map => Map::uncook(&sections).map(Self::Map),
            Kind::Audio => Audio::uncook(&sections).map(Self::Audio),
        };
        let mut asset = opened.map_err(|cause| format!("the cooked file is corrupt: {cause}"))?;
        asset.origin_mut().warnings = warnings;
        Ok(asset)
    }

    fn origin(&self) -> &Origin {
        let (Self::Model(Model { origin, .. }) | Self::Map(Map { origin, .. }) | Self::Audio(Audio { origin, .. })) =
            self;
        origin
    }

    fn origin_mut(&mut self) -> &mut Origin {
        let (Self::Model(Model { origin, .. }) | Self::Map(Map { origin, .. }) | Self::Audio(Audio { origin, .. })) =
            self;
        origin
    }
}

macro_rules! loaders {
    ($($kind:ident $what:literal $wanted:literal,)*) => {$(
        impl $kind {
            #[doc = concat!("[`Asset::load`] for a file that must be ", $wanted, ", or cooked from that.")]
            pub fn load(path: &Path) -> Result<Self, Error> {
                match Asset::read(path, $what, Wanted::Everything)? {
                    Asset::$kind(loaded) => Ok(loaded),
                    other => Err(other.is_not(path, $wanted)),
                }
            }

            /// What was left out of the source.
            pub fn warnings(&self) -> &[String] {
                &self.origin.warnings
            }
        }
    )*};
}

loaders! {
    Model "model" "a glTF model",
    Map "map" "a Tiled map",
    Audio "audio" "Ogg or WAV audio",
}
