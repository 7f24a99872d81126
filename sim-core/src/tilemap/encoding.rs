//! A map as slices, and its binary encoding: a header, and then each slice as it lies in memory, padded to 64 bytes.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};

use super::{Cell, Chunk, Grid, Layer, LayerKind, Object, Property, Span, Tile, TileFrame};
use crate::memory::layout::{Reader, bytes_of};
use crate::{Error, check};

/// Written as a number, so that a machine of the other byte order refuses it.
const MAGIC: u32 = u32::from_le_bytes(*b"EVTM");
const VERSION: u32 = 1;
/// The bound on every position and size, in pixels or in cells.
const MOST: f32 = 1e8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: u32,
    version: u32,
    counts: [u32; 8],
    grid: Grid,
}

const ELEMENT_BYTES: [usize; 8] = [
    size_of::<Tile>(),
    size_of::<TileFrame>(),
    size_of::<Layer>(),
    size_of::<Chunk>(),
    size_of::<Object>(),
    size_of::<Vec2>(),
    size_of::<Property>(),
    size_of::<u8>(),
];

/// A map as it was made. Its records refer to these arrays by [`Span`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tilemap<'a> {
    /// What holds for all of it.
    pub grid: Grid,
    /// Tile number 1 is the first.
    pub tiles: &'a [Tile],
    /// Of all animated tiles.
    pub frames: &'a [TileFrame],
    /// From the back to the front, with groups flattened.
    pub layers: &'a [Layer],
    /// Of all layers.
    pub chunks: &'a [Chunk],
    /// Of all layers.
    pub objects: &'a [Object],
    /// Of all polygons and polylines.
    pub points: &'a [Vec2],
    /// Of everything.
    pub properties: &'a [Property],
    /// All names and values, in UTF-8.
    pub text: &'a [u8],
}

impl<'a> Tilemap<'a> {
    /// Checks the map, and hands its encoding to `write` in pieces.
    pub fn encode(&self, mut write: impl FnMut(&[u8])) -> Result<(), Error> {
        use bytemuck::cast_slice as bytes;
        self.validate()?;
        let (tiles, frames, layers) = (bytes(self.tiles), bytes(self.frames), bytes(self.layers));
        let (chunks, objects, points) = (bytes(self.chunks), bytes(self.objects), bytes(self.points));
        let arrays: [&[u8]; 8] = [tiles, frames, layers, chunks, objects, points, bytes(self.properties), self.text];
        crate::Capacity::TilemapBytes.check(arrays.iter().map(|array| array.len() as u64).sum())?;
        let counts = core::array::from_fn(|at| (arrays[at].len() / ELEMENT_BYTES[at]) as u32);
        let header = Header { magic: MAGIC, version: VERSION, counts, grid: self.grid };
        for piece in [bytemuck::bytes_of(&header)].into_iter().chain(arrays) {
            write(piece);
            write(&[0; 64][..piece.len().wrapping_neg() % 64]);
        }
        Ok(())
    }

    /// Checks an encoding, which must be aligned to four bytes, and borrows its arrays.
    pub fn decode(encoded: &'a [u8]) -> Result<Self, Error> {
        let header = encoded.get(..size_of::<Header>()).map(bytemuck::pod_read_unaligned::<Header>);
        let header = header.filter(|it| it.magic == MAGIC).ok_or(malformed("it does not start like one"))?;
        let sizes = header.counts.iter().zip(ELEMENT_BYTES).map(|(&count, size)| u64::from(count) * size as u64);
        require(header.version == VERSION, "it is from a later release")?;
        require(
            bytes_of::<Header>(1) + sizes.map(bytes_of::<u8>).sum::<u64>() == encoded.len() as u64,
            "it is cut off, or too long",
        )?;
        require(encoded.as_ptr().cast::<u32>().is_aligned(), "it is not aligned to four bytes")?;
        let map = Self::open(encoded);
        map.validate().map(|()| map)
    }

    pub(super) fn open(encoded: &'a [u8]) -> Self {
        let mut reader = Reader(encoded);
        let header: &Header = &reader.slice(1)[0];
        let [tiles, frames, layers, chunks, objects, points, properties, text] = header.counts.map(|it| it as usize);
        Self {
            grid: header.grid,
            tiles: reader.slice(tiles),
            frames: reader.slice(frames),
            layers: reader.slice(layers),
            chunks: reader.slice(chunks),
            objects: reader.slice(objects),
            points: reader.slice(points),
            properties: reader.slice(properties),
            text: reader.slice(text),
        }
    }

    /// A name, or other text. It is empty for a span that is not this map's.
    pub fn text(&self, span: Span) -> &'a str {
        self.text.get(span.range()).and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }

    /// The value of the first of some properties that has this name.
    pub fn property(&self, among: Span, name: &str) -> Option<&'a str> {
        self.properties.get(among.range())?.iter().find(|it| self.text(it.name) == name).map(|it| self.text(it.value))
    }

    /// The index of the first layer of that name.
    pub fn layer(&self, name: &str) -> Option<usize> {
        self.layers.iter().position(|layer| self.text(layer.name) == name)
    }

    /// A cell's tile, if it has one.
    pub fn tile(&self, cell: Cell) -> Option<&'a Tile> {
        self.tiles.get((cell.tile() as usize).wrapping_sub(1))
    }

    /// The tile that a cell shows after so many milliseconds of the game.
    pub fn tile_at_time(&self, cell: Cell, milliseconds: u64) -> Option<&'a Tile> {
        let frames = self.frames.get(self.tile(cell)?.frames.range())?;
        let period: u64 = frames.iter().map(|frame| u64::from(frame.milliseconds)).sum();
        let mut left = milliseconds.checked_rem(period).unwrap_or(0);
        let shown =
            frames.iter().find(|frame| left.checked_sub(frame.milliseconds.into()).map(|it| left = it).is_none());
        self.tile(shown.map_or(cell, |frame| Cell(frame.tile)))
    }

    /// The first cell of any layer of tiles, and the one past the last.
    pub fn extent(&self) -> [IVec2; 2] {
        let bounds = self.layers.iter().filter(|it| it.kind == LayerKind::TILES).map(|it| it.bounds);
        bounds.filter(|[first, end]| first != end).reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]).unwrap_or_default()
    }

    pub(super) fn check_cell(&self, cell: Cell) -> Result<(), Error> {
        (cell.tile() as usize)
            .checked_sub(1)
            .map_or(Ok(()), |index| check::index("tile index", index, self.tiles.len()))
    }

    fn validate(&self) -> Result<(), Error> {
        let numbers = |values: &[Vec2]| {
            check::all_within("a position or a size in a tilemap", bytemuck::cast_slice(values), MOST)
        };
        let within = |spans: &[Span], len: usize| {
            require(spans.iter().all(|span| span.range().end <= len), "a record refers past the end of an array")
        };
        let (grid, text, properties) = (&self.grid, self.text.len(), self.properties.len());
        numbers(&[
            grid.cell_size,
            grid.skew,
            grid.parallax_origin,
            Vec2::splat(grid.hexagon_side),
            grid.size.as_vec2(),
        ])?;
        let [across, down] = grid.steps();
        require(grid.orientation.is_known(), "its orientation is unknown")?;
        require(grid.cell_size.min_element() >= 1.0 && across.perp_dot(down).abs() >= 0.25, "its cells have no area")?;
        within(&[grid.properties], properties)?;
        for tile in self.tiles {
            numbers(&[tile.size, tile.offset, tile.anchor])?;
            numbers(bytemuck::cast_slice(&tile.source))?;
            check::all_within("a tile's solid part", bytemuck::cast_slice(&tile.solid), 1.0)?;
            within(&[tile.frames], self.frames.len())
                .and(within(&[tile.class], text))
                .and(within(&[tile.properties], properties))?;
        }
        for layer in self.layers {
            let ([first, end], is_tiles) = (layer.bounds, layer.kind == LayerKind::TILES);
            numbers(&[layer.offset, layer.parallax, first.as_vec2(), end.as_vec2()])?;
            require(layer.kind.is_known() && first.cmple(end).all(), "a layer's kind or bounds make no sense")?;
            within(&[layer.items], if is_tiles { self.chunks.len() } else { self.objects.len() })?;
            within(&[layer.name], text)
                .and(within(&[layer.properties], properties))
                .and(self.check_cell(layer.image))?;
            let chunks = if is_tiles { &self.chunks[layer.items.range()] } else { &[] };
            let [least, most] = [first, end - 1].map(|cell| Chunk::locate(cell).0);
            require(
                chunks.iter().all(|it| it.at.cmpge(least).all() && it.at.cmple(most).all()),
                "a chunk is outside its layer",
            )?;
            require(
                chunks.is_sorted_by(|a, b| (a.at.y, a.at.x) < (b.at.y, b.at.x)),
                "a layer's chunks are out of order",
            )?;
        }
        for object in self.objects {
            numbers(&[object.position, object.size, Vec2::new(object.degrees, object.opacity)])?;
            require(object.shape.is_known(), "an object's shape is unknown")?;
            within(&[object.name, object.class, object.text], text).and(within(&[object.properties], properties))?;
            within(&[object.points], self.points.len()).and(self.check_cell(object.cell))?;
        }
        numbers(self.points)?;
        self.properties.iter().try_for_each(|it| within(&[it.name, it.value], text))?;
        let cells = self.chunks.iter().flat_map(|chunk| chunk.cells.as_flattened()).map(|cell| cell.tile());
        self.check_cell(Cell(cells.chain(self.frames.iter().map(|frame| Cell(frame.tile).tile())).max().unwrap_or(0)))
    }
}

fn malformed(reason: &'static str) -> Error {
    Error::Malformed { what: "tilemap", reason }
}

fn require(holds: bool, reason: &'static str) -> Result<(), Error> {
    holds.then_some(()).ok_or(malformed(reason))
}
