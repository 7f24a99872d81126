//! Expands a buffer view of `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use bytemuck::{cast_slice, cast_slice_mut};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;

use super::buffers::Buffers;
use super::extension;
use super::extensions::MESHOPT;
use crate::expansion::{Budget, contain};

/// No stream is denser: a byte says that four channels of 256 vertices do not change.
const MOST_BYTES_PER_STORED_BYTE: usize = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CompressedView {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Buffers<'_> {
    /// Returns whether the view is compressed. If so its own buffer is only a fallback, which need not exist.
    pub fn expand_meshopt(&mut self, index: usize) -> Result<bool, String> {
        let view = &self.document.as_json().buffer_views[index];
        let Some((name, fields)) = MESHOPT.into_iter().find_map(|name| Some((name, extension!(view, name)?))) else {
            return Ok(false);
        };
        if !self.expanded.contains_key(&index) {
            let mut expand = || {
                let view = CompressedView::deserialize(fields).map_err(|cause| cause.to_string())?;
                let stored = self.part(index, view.buffer, view.byte_offset, view.byte_length)?.to_vec();
                view.expand(&stored, &mut self.budget)
            };
            let bytes = expand().map_err(|cause| format!("buffer view {index}: {name}: {cause}"))?;
            self.expanded.insert(index, bytes);
        }
        Ok(true)
    }
}

impl CompressedView {
    fn expand(&self, stored: &[u8], budget: &mut Budget) -> Result<Vec<u8>, String> {
        self.check_layout()?;
        let length = self.count.checked_mul(self.byte_stride);
        let length = length.filter(|length| length / MOST_BYTES_PER_STORED_BYTE <= stored.len());
        let length = length.ok_or_else(|| format!("{} bytes cannot hold {} elements", stored.len(), self.count))?;
        // Views may overlap, so the work of reading one counts too.
        budget.spend(length.max(stored.len()) as u64)?;
        // Words, since indices and filters need their alignment.
        let mut words = vec![0_u32; length.div_ceil(4)];
        let bytes = &mut cast_slice_mut(&mut words)[..length];
        contain(|| {
            self.decode(stored, bytes).ok_or("its data is cut off or corrupt")?;
            self.unfilter(bytes);
            Ok(())
        })?;
        Ok(cast_slice(&words)[..length].to_vec())
    }

    /// The decoders take all this on trust.
    fn check_layout(&self) -> Result<(), String> {
        let Self { byte_stride: stride, count, mode, filter, .. } = *self;
        let fits = match (mode, filter) {
            (Mode::Triangles, _) if !count.is_multiple_of(3) => {
                return Err(format!("{count} indices are not whole triangles"));
            }
            (Mode::Attributes, Filter::None | Filter::Exponential) => {
                (4..=256).contains(&stride) && stride.is_multiple_of(4)
            }
            (Mode::Attributes, Filter::Octahedral | Filter::Color) => stride == 4 || stride == 8,
            (Mode::Attributes, Filter::Quaternion) => stride == 8,
            (Mode::Triangles | Mode::Indices, Filter::None) => stride == 2 || stride == 4,
            (Mode::Triangles | Mode::Indices, _) => false,
        };
        if fits { Ok(()) } else { Err(format!("{mode:?} with the filter {filter:?} cannot have a stride of {stride}")) }
    }

    fn decode(&self, stored: &[u8], bytes: &mut [u8]) -> Option<()> {
        match (self.mode, self.byte_stride) {
            (Mode::Attributes, stride) => vertexcodec::decode_vertex_buffer(bytes, self.count, stride, stored).ok(),
            (Mode::Triangles, 2) => indexcodec::decode_index_buffer::<u16>(cast_slice_mut(bytes), stored).ok(),
            (Mode::Triangles, _) => indexcodec::decode_index_buffer::<u32>(cast_slice_mut(bytes), stored).ok(),
            (Mode::Indices, 2) => indexcodec::decode_index_sequence::<u16>(cast_slice_mut(bytes), stored).ok(),
            (Mode::Indices, _) => indexcodec::decode_index_sequence::<u32>(cast_slice_mut(bytes), stored).ok(),
        }
    }

    fn unfilter(&self, bytes: &mut [u8]) {
        match (self.filter, self.byte_stride) {
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(bytes)),
            (Filter::Octahedral, _) => vertexfilter::decode_filter_oct16(cast_slice_mut(bytes)),
            (Filter::Quaternion, _) => vertexfilter::decode_filter_quat(cast_slice_mut(bytes)),
            (Filter::Exponential, _) => vertexfilter::decode_filter_exp(cast_slice_mut(bytes)),
            (Filter::Color, 4) => vertexfilter::decode_filter_color8(bytes),
            (Filter::Color, _) => vertexfilter::decode_filter_color16(cast_slice_mut(bytes)),
        }
    }
}
