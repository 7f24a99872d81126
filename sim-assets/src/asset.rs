//! Any file of content, told by its first bytes and not by its name.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::cooked::{self, Kind};
use crate::gltf::Wanted;
use crate::{Audio, Error, Map, Model, files, gltf, tiled};

/// A model, a map or audio, from its source or cooked.
///
/// A cooked file is mapped into memory for as long as anything from it lives. Replace such a file by renaming another
/// over it, as [`cook`](Self::cook) does, and never by writing into it.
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

    /// Writes it as one file that loads with no decoding. The same source always gives the same bytes.
    ///
    /// `progress` hears how much is done and how much there is, from any thread. The file takes its name only once it
    /// is whole, and never that of a source.
    pub fn cook(&self, output: &Path, progress: &(dyn Fn(u64, u64) + Sync)) -> Result<(), Error> {
        let target = files::identity(output);
        if self.origin().files.iter().any(|file| files::identity(file) == target) {
            return Err(Error::new(output, "cooking would overwrite its own source"));
        }
        let (kind, sections) = match self {
            Self::Model(model) => (Kind::Model, model.cook(progress)),
            Self::Map(map) => (Kind::Map, map.cook()),
            Self::Audio(audio) => (Kind::Audio, audio.cook()),
        };
        let written = files::Replacement::create(output).and_then(|mut new| {
            cooked::write(&mut new.file, kind, self.warnings(), &sections)?;
            new.finish()
        });
        written.map_err(|cause| Error::new(output, format!("cannot write the cooked file: {cause}")))
    }

    pub(crate) fn read(path: &Path, what: &str, wanted: Wanted) -> Result<Self, Error> {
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
            Self::import(files::read(path, what)?, path, wanted).map_err(|cause| Error::new(path, cause))?;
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

    fn import(bytes: Vec<u8>, path: &Path, wanted: Wanted) -> Result<Self, String> {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii_start();
        let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default().to_ascii_lowercase();
        let has_key = |key: &[u8]| text.windows(key.len()).any(|window| window == key);
        let is_map = || match extension.as_str() {
            "gltf" | "glb" => false,
            "tmj" | "tsj" | "tj" => true,
            _ => has_key(b"\"tilewidth\"") && !has_key(b"\"asset\""),
        };
        match text {
            [] => Err("the file is empty".to_owned()),
            [b'O', b'g', b'g', b'S', ..] | [b'R', b'I', b'F', b'F', ..] => Audio::import(bytes).map(Self::Audio),
            [b'<', ..] => tiled::import(&bytes, path).map(Self::Map),
            [b'{', ..] if is_map() => tiled::import(&bytes, path).map(Self::Map),
            [b'{', ..] | [b'g', b'l', b'T', b'F', ..] => gltf::import(&bytes, path, wanted).map(Self::Model),
            _ => Err("not a valid glTF, Tiled, Ogg, WAV or cooked file: it does not start like one".to_owned()),
        }
    }

    fn uncook(file: &File) -> Result<Self, String> {
        let (kind, warnings, sections) = cooked::read(file)?;
        let opened = match kind {
            Kind::Model => Model::uncook(&sections).map(Self::Model),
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
