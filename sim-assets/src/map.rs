//! A tilemap with its images.

use sim_core::tilemap::Tilemap;

use crate::Texture;
use crate::asset::Origin;
use crate::cooked::Blob;
use crate::error::nth;

/// A Tiled map, encoded for [`Tilemaps::add`](sim_core::tilemap::Tilemaps::add), and its images. A clone shares them.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("room.tmx");
/// # std::fs::write(&path, r#"<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
/// #     <layer name="Doors" width="2" height="1"><data encoding="csv">0,0</data></layer></map>"#)?;
/// let room = sim_assets::Map::load(&path)?;
/// assert_eq!(room.tilemap().layer("Doors"), Some(0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Map {
    pub(crate) encoded: Blob,
    pub(crate) images: Vec<Texture>,
    pub(crate) origin: Origin,
}

impl Map {
    /// What a world stores.
    pub fn encoded(&self) -> &[u8] {
        &self.encoded
    }

    /// The map, to read without a world. This checks the encoding, so keep the result.
    pub fn tilemap(&self) -> Tilemap<'_> {
        Tilemap::decode(&self.encoded).expect("checked at load")
    }

    /// What its tiles are cut from. They are never compressed or given mipmaps, which would smear pixel art and mix
    /// neighbouring tiles.
    pub fn images(&self) -> &[Texture] {
        &self.images
    }

    pub(crate) fn cook(&self) -> Vec<Blob> {
        [self.encoded.clone()].into_iter().chain(self.images.iter().map(Texture::section)).collect()
    }

    pub(crate) fn uncook(sections: &[Blob]) -> Result<Self, String> {
        let (encoded, images) = sections.split_first().ok_or("it has no sections")?;
        let tiles = Tilemap::decode(encoded).map_err(|cause| cause.to_string())?.tiles;
        tiles
            .iter()
            .filter(|it| it.source[2] > 0.0)
            .try_for_each(|it| nth(images, it.image as usize, "image").map(drop))?;
        let images = images.iter().map(Texture::open).collect::<Result<_, _>>()?;
        Ok(Self { encoded: encoded.clone(), images, origin: Origin::default() })
    }
}
