//! Decodes a layer's cells, in any of Tiled's encodings, into chunks.

use std::collections::BTreeMap;
use std::io::Read;

use bytemuck::Zeroable;
use serde_json::Value;
use sim_core::glam::IVec2;
use sim_core::tilemap::{Cell, Chunk};

use super::Importer;
use super::element::{self, Element};
use crate::error::check_limit;

/// Over all layers.
const MOST_CELLS: u64 = 1 << 26;
/// As many as those cells fill, since a thin layer takes whole chunks too.
const MOST_CHUNKS: u64 = MOST_CELLS / 256;
/// From the origin.
const MOST_DISTANCE_CELLS: u64 = 1 << 24;

impl Importer {
    /// Adds a layer's chunks, and returns its bounds.
    pub(super) fn add_cells(
        &mut self,
        layer: Element<'_>,
        name: &str,
        is_infinite: bool,
    ) -> Result<[IVec2; 2], String> {
        let has_chunks = layer.get("chunks").is_some() || (is_infinite && layer.get("data").is_none());
        let pieces: Vec<_> = if has_chunks { layer.list("chunks")?.collect() } else { vec![layer] };
        let (mut chunks, mut bounds) = (BTreeMap::new(), None::<[IVec2; 2]>);
        let (mut first_stale, mut stale) = (None, 0);
        for piece in pieces {
            let size = |key: &str, map: u32| Ok::<_, String>(piece.whole(key)?.unwrap_or(map));
            let [width, height] = [size("width", self.grid.size.x)?, size("height", self.grid.size.y)?];
            let first = IVec2::new(piece.whole("x")?.unwrap_or(0), piece.whole("y")?.unwrap_or(0));
            let reach = [first.x.unsigned_abs(), first.y.unsigned_abs(), width, height].into_iter().max().unwrap_or(0);
            self.cells_read = self.cells_read.saturating_add(u64::from(width) * u64::from(height));
            check_limit("cells over all layers", self.cells_read, MOST_CELLS)?;
            check_limit("cells from the origin", reach.into(), MOST_DISTANCE_CELLS)?;
            let end = first + IVec2::new(width as i32, height as i32);
            bounds = Some(bounds.map_or([first, end], |[least, most]| [least.min(first), most.max(end)]));

            let data = piece.get("data").ok_or("it has no data")?.0;
            for (index, cell) in
                (0..).zip(decode(layer, data, width as usize * height as usize)?).filter(|it| it.1.tile() > 0)
            {
                let at = first + IVec2::new(index % width as i32, index / width as i32);
                if !self.has_tile(cell) {
                    (first_stale, stale) = (first_stale.or(Some((at, cell.tile()))), stale + 1);
                    continue;
                }
                let (at, [row, column]) = Chunk::locate(at);
                chunks.entry((at.y, at.x)).or_insert_with(|| Chunk { at, ..Chunk::zeroed() }).cells[row][column] = cell;
                check_limit("chunks of 16 × 16 cells", (self.chunks.len() + chunks.len()) as u64, MOST_CHUNKS)?;
            }
        }
        if let Some((IVec2 { x, y }, tile)) = first_stale {
            let more = if stale > 1 { format!(", as are {} more such cells", stale - 1) } else { String::new() };
            self.warnings.add(format!(
                "layer `{name}`: cell ({x}, {y}) has tile {tile}, which no tileset has, and is left empty{more}"
            ));
        }
        self.chunks.extend(chunks.into_values());
        Ok(bounds.unwrap_or_default())
    }

    /// Tiled keeps the number of a tile that has gone from its tileset.
    pub(super) fn has_tile(&self, cell: Cell) -> bool {
        self.tiles[..self.placeable_tiles].get(cell.tile() as usize - 1).is_some_and(|tile| tile.source[2] > 0.0)
    }
}

fn decode(layer: Element<'_>, data: &Value, count: usize) -> Result<Vec<Cell>, String> {
    let bad = |text: &str| format!("`{text:.40}` is not a tile's number");
    let cells: Vec<u32> = match (data, layer.text("encoding")) {
        (Value::Array(cells), _) => cells
            .iter()
            .map(|it| element::whole(it).and_then(element::gid).ok_or_else(|| bad(&it.to_string())))
            .collect::<Result<_, _>>()?,
        (Value::String(text), Some("csv")) => {
            let numbers = text.split(|it: char| it == ',' || it.is_ascii_whitespace()).filter(|it| !it.is_empty());
            numbers.map(|it| it.parse().ok().and_then(element::gid).ok_or_else(|| bad(it))).collect::<Result<_, _>>()?
        }
        (Value::String(text), Some("base64")) => {
            let bytes = expand(&base64(text)?, layer.text("compression"), count * size_of::<u32>())?;
            bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
        }
        (_, encoding) => return Err(format!("the encoding `{}` is unknown", encoding.unwrap_or_default())),
    };
    match cells.len() {
        found if found < count => Err(format!("its data is cut off: it has {found} cells of {count}")),
        found if found > count => Err(format!("its data has more than its {count} cells")),
        _ => Ok(cells.into_iter().map(Cell).collect()),
    }
}

/// Tiled breaks its lines, and passes over padding wherever it is.
pub(super) fn base64(text: &str) -> Result<Vec<u8>, String> {
    data_url::forgiving_base64::decode_to_vec(text.replace('=', "").as_bytes())
        .map_err(|cause| format!("bad base64: {cause}"))
}

/// Reads only a little more than is `expected`, however much the data would expand to.
fn expand(bytes: &[u8], compression: Option<&str>, expected: usize) -> Result<Vec<u8>, String> {
    let corrupt = |cause: &dyn std::fmt::Display| {
        format!("its {} data is cut off or corrupt: {cause}", compression.unwrap_or_default())
    };
    let reader: Box<dyn Read> = match compression {
        None => Box::new(bytes),
        Some("zlib") => Box::new(flate2::read::ZlibDecoder::new(bytes)),
        Some("gzip") => Box::new(flate2::read::GzDecoder::new(bytes)),
        Some("zstd") => Box::new(ruzstd::decoding::StreamingDecoder::new(bytes).map_err(|cause| corrupt(&cause))?),
        Some(other) => return Err(format!("the compression `{other}` is unknown")),
    };
    let mut expanded = Vec::new();
    reader.take((expected + size_of::<u32>()) as u64).read_to_end(&mut expanded).map_err(|cause| corrupt(&cause))?;
    Ok(expanded)
}
