//! Reads accessors: interleaved, sparse or quantised. The `gltf` crate's reader takes only float positions, and panics
//! on data that is cut off.

use gltf::accessor::DataType;
use gltf::accessor::sparse::IndexType;
use gltf::buffer::View;

use super::buffers::Buffers;
use crate::error::check_limit;

/// The most elements in one accessor: the indices of the largest mesh.
const MOST_ELEMENTS: u64 = 3 << 24;
/// One that has no buffer view takes no room in the file, however long it is.
const MOST_UNSTORED_ELEMENTS: u64 = 1 << 22;
/// Over all the reads of one file, since many meshes may name one accessor.
const MOST_NUMBERS: u64 = 1 << 27;

/// An accessor's elements, where they came out of a compressed primitive.
pub(super) struct Decoded {
    pub components: usize,
    pub values: Vec<f32>,
}

/// Where some elements lie.
struct Run<'a> {
    view: View<'a>,
    offset: usize,
    count: usize,
    component: DataType,
}

impl Buffers<'_> {
    pub fn floats<const N: usize>(&mut self, index: usize) -> Result<Vec<[f32; N]>, String> {
        let values = self.any_floats(index)?;
        let bad = values.as_flattened().iter().copied().find(|value| !value.is_finite());
        bad.map_or(Ok(values), |bad| Err(format!("accessor {index}: its numbers must be finite, not {bad}")))
    }

    /// They need not be finite.
    pub fn any_floats<const N: usize>(&mut self, index: usize) -> Result<Vec<[f32; N]>, String> {
        if let Some(Decoded { components, values }) = self.decoded.get(&index) {
            if *components != N {
                return Err(format!("accessor {index}: it should have {N} components, but has {components}"));
            }
            let elements = values.as_chunks().0.to_vec();
            self.spend(elements.len() as u64 * N as u64)?;
            return Ok(elements);
        }
        let accessor = self.accessor(index)?;
        let scale = match accessor.data_type() {
            DataType::I8 if accessor.normalized() => 127.0,
            DataType::U8 if accessor.normalized() => 255.0,
            DataType::I16 if accessor.normalized() => 32_767.0,
            DataType::U16 if accessor.normalized() => 65_535.0,
            _ => return self.elements(index, |value| value as f32),
        };
        self.elements(index, |value| if value < -scale { -1.0 } else { (value / scale) as f32 })
    }

    pub fn integers<const N: usize>(&mut self, index: usize) -> Result<Vec<[u32; N]>, String> {
        if !matches!(self.accessor(index)?.data_type(), DataType::U8 | DataType::U16 | DataType::U32) {
            return Err(format!("accessor {index}: indices must be unsigned integers"));
        }
        self.elements(index, |value| value as u32)
    }

    /// Counts numbers that are about to be made.
    pub fn spend(&mut self, numbers: u64) -> Result<(), String> {
        self.numbers_read += numbers;
        check_limit("numbers in the file's meshes and clips", self.numbers_read, MOST_NUMBERS)
    }

    fn elements<T: Copy, const N: usize>(
        &mut self,
        index: usize,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<[T; N]>, String> {
        let accessor = self.accessor(index)?;
        let mut read = || {
            let (count, component) = (accessor.count(), accessor.data_type());
            if accessor.dimensions().multiplicity() != N {
                return Err(format!("it should have {N} components, but is {:?}", accessor.dimensions()));
            }
            check_limit("elements", count as u64, accessor.view().map_or(MOST_UNSTORED_ELEMENTS, |_| MOST_ELEMENTS))?;
            self.spend(count as u64 * N as u64)?;
            let mut elements = match accessor.view() {
                Some(view) => self.run(Run { view, offset: accessor.offset(), count, component }, &convert)?,
                None => vec![[convert(0.0); N]; count],
            };
            let Some(sparse) = accessor.sparse() else { return Ok(elements) };
            let (count, at, values) = (sparse.count(), sparse.indices(), sparse.values());
            let index_type = match at.index_type() {
                IndexType::U8 => DataType::U8,
                IndexType::U16 => DataType::U16,
                IndexType::U32 => DataType::U32,
            };
            let at = Run { view: at.view(), offset: at.offset(), count, component: index_type };
            let values = self.run(Run { view: values.view(), offset: values.offset(), count, component }, &convert)?;
            for ([index], value) in self.run(at, &|index| index as usize)?.into_iter().zip(values) {
                *elements.get_mut(index).ok_or_else(|| format!("sparse index {index} is out of range"))? = value;
            }
            Ok(elements)
        };
        read().map_err(|cause| format!("accessor {index}: {cause}"))
    }

    fn run<T, const N: usize>(&mut self, run: Run<'_>, convert: &impl Fn(f64) -> T) -> Result<Vec<[T; N]>, String> {
        let (bytes, size) = (self.view(&run.view)?, run.component.size());
        let stride = run.view.stride().unwrap_or(N * size);
        if stride < N * size {
            return Err(format!("its elements of {} bytes overlap at a stride of {stride}", N * size));
        }
        let elements = bytes.get(run.offset..).unwrap_or_default().chunks(stride).take(run.count);
        let whole = elements.filter(|element| element.len() >= N * size);
        let read: Vec<_> = whole
            .map(|element| std::array::from_fn(|at| convert(number(run.component, &element[at * size..]))))
            .collect();
        if read.len() < run.count {
            return Err(format!("its {} elements reach past the end of buffer view {}", run.count, run.view.index()));
        }
        Ok(read)
    }
}

/// Every component type fits a double exactly.
fn number(component: DataType, bytes: &[u8]) -> f64 {
    match component {
        DataType::I8 => bytes[0].cast_signed().into(),
        DataType::U8 => bytes[0].into(),
        DataType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
        DataType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        DataType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        DataType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
    }
}
