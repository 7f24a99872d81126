//! A stream of vectors, stored as one aligned column for each component.

use core::array;

use super::layout::{Carver, bytes_of};
use super::state::{Extent, Raw, RawMut, State, StreamName, Table};
use crate::invariant::are_within;
use crate::lanes::BLOCK_LANES;

/// `N` columns of `f32`, each 64-byte aligned and padded to whole blocks.
///
/// Kernels may load padding lanes, but those hold anything, so nothing that is live may depend on them.
pub(crate) struct Columns<'r, const N: usize> {
    len: &'r mut u32,
    capacity: u32,
    stride: usize,
    values: &'r mut [f32],
}

/// An odd number of cache lines, so that the columns of one row fall in different cache sets.
const fn stride(capacity: u32) -> u64 {
    ((capacity as u64).div_ceil(BLOCK_LANES as u64) | 1) * BLOCK_LANES as u64
}

impl<'r, const N: usize> Columns<'r, N> {
    pub const fn bytes(capacity: u32) -> u64 {
        bytes_of::<u32>(1) + bytes_of::<f32>(N as u64 * stride(capacity))
    }

    pub fn carve(carver: &mut Carver<'r>, capacity: u32) -> Self {
        let stride = stride(capacity) as usize;
        Self { len: carver.value(), capacity, stride, values: carver.slice(N * stride) }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> [f32; N] {
        debug_assert!(row < *self.len as usize);
        // A plain loop, because `array::from_fn` is not inlined into large kernels.
        let mut values = [0.0; N];
        for (column, value) in values.iter_mut().enumerate() {
            *value = self.values[column * self.stride + row];
        }
        values
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, values: [f32; N]) {
        debug_assert!(row < *self.len as usize);
        for (column, value) in values.into_iter().enumerate() {
            self.values[column * self.stride + row] = value;
        }
    }

    /// The first `rows` values of each column. They may reach into the padding.
    #[inline(always)]
    pub fn columns(&self, rows: usize) -> [&[f32]; N] {
        let mut columns = [&[][..]; N];
        for (index, column) in columns.iter_mut().enumerate() {
            *column = &self.values[index * self.stride..][..rows];
        }
        columns
    }

    /// See [`columns`](Self::columns).
    #[inline]
    pub fn columns_mut(&mut self, rows: usize) -> [&mut [f32]; N] {
        let mut columns = self.values.chunks_exact_mut(self.stride);
        array::from_fn(|_| &mut columns.next().expect("N columns were carved")[..rows])
    }

    /// Whether no live value is beyond ±`bound`, or NaN.
    pub fn are_within(&self, bound: f32) -> bool {
        self.columns(*self.len as usize).iter().all(|column| are_within(column, bound))
    }

    fn extent(&self) -> Extent {
        Extent { columns: N, column_bytes: self.stride * size_of::<f32>(), ..Extent::of::<f32>(self.capacity as usize) }
    }
}

/// `rows`, rounded up to whole blocks.
pub(crate) const fn padded(rows: usize) -> usize {
    rows.next_multiple_of(BLOCK_LANES)
}

impl<const N: usize> Table for Columns<'_, N> {
    fn swap_rows(&mut self, a: usize, b: usize) {
        let (at_a, at_b) = (self.get(a), self.get(b));
        self.set(a, at_b);
        self.set(b, at_a);
    }

    #[inline]
    fn copy_row(&mut self, from: usize, to: usize) {
        self.set(to, self.get(from));
    }

    fn set_len(&mut self, len: usize) {
        assert!(len <= self.capacity as usize);
        *self.len = len as u32;
    }

    fn has_len(&self, len: usize) -> bool {
        *self.len as usize == len
    }
}

impl<const N: usize> State for Columns<'_, N> {
    fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>)) {
        visitor(Raw { name, extent: self.extent(), len: *self.len, bytes: bytemuck::cast_slice(self.values) });
    }

    fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>)) {
        let extent = self.extent();
        visitor(RawMut { extent, len: Some(self.len), bytes: bytemuck::cast_slice_mut(self.values) });
    }

    fn copy_from(&mut self, other: &Self) {
        let rows = *other.len as usize;
        self.set_len(rows);
        self.columns_mut(rows).into_iter().zip(other.columns(rows)).for_each(|(to, from)| to.copy_from_slice(from));
    }
}

/// Columns of a table that are empty, and so in no snapshot, until some row has a value other than zero.
pub(crate) struct LazyColumns<'r, const N: usize>(Columns<'r, N>);

impl<'r, const N: usize> LazyColumns<'r, N> {
    pub const fn bytes(capacity: u32) -> u64 {
        Columns::<N>::bytes(capacity)
    }

    pub fn carve(carver: &mut Carver<'r>, capacity: u32) -> Self {
        Self(Columns::carve(carver, capacity))
    }

    pub fn is_in_use(&self) -> bool {
        *self.0.len > 0
    }

    /// For a table of this many rows.
    pub fn start_using(&mut self, rows: usize) {
        if !self.is_in_use() {
            self.0.set_len(rows);
            self.0.columns_mut(rows).into_iter().for_each(|column| column.fill(0.0));
        }
    }

    pub fn get(&self, row: usize) -> [f32; N] {
        if self.is_in_use() { self.0.get(row) } else { [0.0; N] }
    }

    /// The same for the table's `rows`.
    pub fn set(&mut self, row: usize, values: [f32; N], rows: usize) {
        if self.is_in_use() || values != [0.0; N] {
            self.start_using(rows);
            self.0.set(row, values);
        }
    }

    pub fn are_within(&self, bound: f32) -> bool {
        self.0.are_within(bound)
    }

    /// They are empty unless it is in use.
    pub fn columns(&self, rows: usize) -> [&[f32]; N] {
        self.0.columns(if self.is_in_use() { rows } else { 0 })
    }

    /// The same.
    pub fn columns_mut(&mut self, rows: usize) -> [&mut [f32]; N] {
        self.0.columns_mut(if self.is_in_use() { rows } else { 0 })
    }
}

impl<const N: usize> Table for LazyColumns<'_, N> {
    fn swap_rows(&mut self, a: usize, b: usize) {
        if self.is_in_use() {
            self.0.swap_rows(a, b);
        }
    }

    fn copy_row(&mut self, from: usize, to: usize) {
        if self.is_in_use() {
            self.0.copy_row(from, to);
        }
    }

    fn set_len(&mut self, len: usize) {
        if self.is_in_use() {
            self.0.set_len(len);
        }
    }

    fn has_len(&self, len: usize) -> bool {
        !self.is_in_use() || self.0.has_len(len)
    }
}

impl<const N: usize> State for LazyColumns<'_, N> {
    fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>)) {
        self.0.visit(name, visitor);
    }

    fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>)) {
        self.0.visit_mut(visitor);
    }

    fn copy_from(&mut self, other: &Self) {
        self.0.copy_from(&other.0);
    }
}
