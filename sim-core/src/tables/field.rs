//! What a row's fields may be, and how each kind is laid out in columns.

use core::array::from_fn;

use bytemuck::Pod;
use glam::{Quat, Vec2, Vec3};

use crate::lanes::{Lanes, Quats, Vec2s, Vec3s};
use crate::plain::Plain;
use crate::threads::split::Split;

/// The type of a field of a [`table!`](crate::table). A `Vec2`, `Vec3` or `Quat` takes one column for each component.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of a table",
    note = "derive `Pod` for a type of your own, and add `impl sim_core::tables::Plain for {Self} {{}}`",
    note = "`bool`, `usize` and enums are not plain data: use `u8` or `u32`, and `Id::NONE` for no row"
)]
pub trait Field: Pod + Send + Sync {
    /// `&[Self]`, or an array of `&[f32]` with one for each component.
    type Column<'a>: Copy;
    /// The same, to write.
    type ColumnMut<'a>: Split;

    #[doc(hidden)]
    const PARTS: usize;
    #[doc(hidden)]
    fn column<'a>(cursor: &mut Cursor<&'a [u8]>) -> Self::Column<'a>;
    #[doc(hidden)]
    fn column_mut<'a>(cursor: &mut Cursor<&'a mut [u8]>) -> Self::ColumnMut<'a>;
    #[doc(hidden)]
    fn shared<'a>(column: &'a Self::ColumnMut<'_>) -> Self::Column<'a>;
    #[doc(hidden)]
    fn read(column: Self::Column<'_>, row: usize) -> Self;
    #[doc(hidden)]
    fn write(self, column: &mut Self::ColumnMut<'_>, row: usize);
}

/// A field, or an argument, that a [`kernel!`](crate::kernel) can take.
#[diagnostic::on_unimplemented(message = "a kernel takes only `f32`, `Vec2`, `Vec3` and `Quat`, not `{Self}`")]
pub trait LaneField: Field {
    /// What the kernel sees: `L`, [`Vec2s<L>`], [`Vec3s<L>`] or [`Quats<L>`].
    type Wide<L: Lanes>: Copy;

    #[doc(hidden)]
    fn widen<L: Lanes>(self) -> Self::Wide<L>;
    #[doc(hidden)]
    fn load<L: Lanes>(column: &Self::ColumnMut<'_>, row: usize) -> Self::Wide<L>;
    #[doc(hidden)]
    fn store<L: Lanes>(value: Self::Wide<L>, column: &mut Self::ColumnMut<'_>, row: usize, count: usize);
}

/// Hands out a table's columns in order.
#[doc(hidden)]
pub struct Cursor<Bytes> {
    pub(super) bytes: Bytes,
    /// The rows that each column has room for, and those to hand out.
    pub(super) stride: usize,
    pub(super) rows: usize,
}

impl<'a> Cursor<&'a [u8]> {
    #[inline(always)]
    pub(super) fn next<T: Pod>(&mut self) -> &'a [T] {
        let column = self.bytes.split_off(..self.stride * size_of::<T>()).expect("laid out for this row");
        &bytemuck::cast_slice(column)[..self.rows]
    }
}

impl<'a> Cursor<&'a mut [u8]> {
    #[inline(always)]
    pub(super) fn next<T: Pod>(&mut self) -> &'a mut [T] {
        let column = self.bytes.split_off_mut(..self.stride * size_of::<T>()).expect("laid out for this row");
        &mut bytemuck::cast_slice_mut(column)[..self.rows]
    }
}

#[diagnostic::do_not_recommend]
impl<T: Plain> Field for T {
    type Column<'a> = &'a [T];
    type ColumnMut<'a> = &'a mut [T];
    const PARTS: usize = 1;

    #[inline(always)]
    fn column<'a>(cursor: &mut Cursor<&'a [u8]>) -> &'a [T] {
        cursor.next()
    }

    #[inline(always)]
    fn column_mut<'a>(cursor: &mut Cursor<&'a mut [u8]>) -> &'a mut [T] {
        cursor.next()
    }

    #[inline(always)]
    fn shared<'a>(column: &'a Self::ColumnMut<'_>) -> &'a [T] {
        column
    }

    #[inline(always)]
    fn read(column: &[T], row: usize) -> T {
        column[row]
    }

    #[inline(always)]
    fn write(self, column: &mut &mut [T], row: usize) {
        column[row] = self;
    }
}

impl LaneField for f32 {
    type Wide<L: Lanes> = L;

    #[inline(always)]
    fn widen<L: Lanes>(self) -> L {
        L::splat(self)
    }

    #[inline(always)]
    fn load<L: Lanes>(column: &&mut [f32], row: usize) -> L {
        L::load(&column[row..])
    }

    #[inline(always)]
    fn store<L: Lanes>(value: L, column: &mut &mut [f32], row: usize, count: usize) {
        // The bits of a NaN differ between builds and CPUs.
        let value = L::select(value.le(value), value, L::splat(f32::from_bits(0x7FC0_0000)));
        // Rows that wait to be created lie just past the living ones.
        let kept = if count < L::WIDTH { L::select(L::first(count), value, L::load(&column[row..])) } else { value };
        kept.store(&mut column[row..]);
    }
}

macro_rules! split_field {
    ($type:ty, $wide:ident, $parts:literal, $([$index:literal] $($name:ident).+),*; $join:expr) => {
        impl Field for $type {
            type Column<'a> = [&'a [f32]; $parts];
            type ColumnMut<'a> = [&'a mut [f32]; $parts];
            const PARTS: usize = $parts;

            #[inline(always)]
            fn column<'a>(cursor: &mut Cursor<&'a [u8]>) -> Self::Column<'a> {
                from_fn(|_| cursor.next())
            }

            #[inline(always)]
            fn column_mut<'a>(cursor: &mut Cursor<&'a mut [u8]>) -> Self::ColumnMut<'a> {
                from_fn(|_| cursor.next())
            }

            #[inline(always)]
            fn shared<'a>(column: &'a Self::ColumnMut<'_>) -> Self::Column<'a> {
                [$(&*column[$index]),*]
            }

            #[inline(always)]
            fn read(column: Self::Column<'_>, row: usize) -> Self {
                Self::from_array([$(column[$index][row]),*])
            }

            #[inline(always)]
            fn write(self, column: &mut Self::ColumnMut<'_>, row: usize) {
                $(column[$index][row] = self.to_array()[$index];)*
            }
        }

        impl LaneField for $type {
            type Wide<L: Lanes> = $wide<L>;

            #[inline(always)]
            fn widen<L: Lanes>(self) -> $wide<L> {
                $wide::splat(self)
            }

            #[inline(always)]
            fn load<L: Lanes>(column: &Self::ColumnMut<'_>, row: usize) -> $wide<L> {
                $join([$(L::load(&column[$index][row..])),*])
            }

            #[inline(always)]
            fn store<L: Lanes>(value: $wide<L>, column: &mut Self::ColumnMut<'_>, row: usize, count: usize) {
                $(<f32 as LaneField>::store(value.$($name).+, &mut column[$index], row, count);)*
            }
        }
    };
}
split_field!(Vec2, Vec2s, 2, [0] x, [1] y; |[x, y]: [L; 2]| Vec2s { x, y });
split_field!(Vec3, Vec3s, 3, [0] x, [1] y, [2] z; |[x, y, z]: [L; 3]| Vec3s { x, y, z });
split_field!(Quat, Quats, 4, [0] xyz.x, [1] xyz.y, [2] xyz.z, [3] w; Quats::from_row);

/// Loads a field whose type the macro cannot name: the first argument only selects it.
#[doc(hidden)]
#[inline(always)]
pub fn lanes_of<R, F: LaneField, L: Lanes>(_: fn(&R) -> &F, column: &F::ColumnMut<'_>, row: usize) -> F::Wide<L> {
    F::load(column, row)
}

/// The reverse of [`lanes_of`], for the rows below `end`.
#[doc(hidden)]
#[inline(always)]
pub fn set_lanes<R, F: LaneField, L: Lanes>(
    _: fn(&R) -> &F,
    column: &mut F::ColumnMut<'_>,
    (row, end): (usize, usize),
    value: F::Wide<L>,
) {
    F::store(value, column, row, end - row);
}
