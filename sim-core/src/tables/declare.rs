//! The macros that declare a table and a kernel over it, and the traits that they implement.

use super::field::Cursor;
use crate::lanes::Lanes;
use crate::threads::split::Split;

/// A struct that was declared with [`table!`](crate::table).
pub trait Row: Copy + Send + Sync + 'static {
    /// The struct's name.
    const NAME: &'static str;
    /// A struct with the same fields, each of them [a column](super::Field::Column).
    type Columns<'a>: Copy;
    /// The same, to write.
    type ColumnsMut<'a>: Split;

    #[doc(hidden)]
    const KEY: u32;
    /// Each field's size, and its number of columns.
    #[doc(hidden)]
    const FIELDS: &'static [(usize, usize)];
    #[doc(hidden)]
    fn columns<'a>(cursor: &mut Cursor<&'a [u8]>) -> Self::Columns<'a>;
    #[doc(hidden)]
    fn columns_mut<'a>(cursor: &mut Cursor<&'a mut [u8]>) -> Self::ColumnsMut<'a>;
    #[doc(hidden)]
    fn shared<'a>(columns: &'a Self::ColumnsMut<'_>) -> Self::Columns<'a>;
    #[doc(hidden)]
    fn read(columns: &Self::Columns<'_>, row: usize) -> Self;
    #[doc(hidden)]
    fn write(self, columns: &mut Self::ColumnsMut<'_>, row: usize);
    #[doc(hidden)]
    fn mixed_into(&self, salt: u32) -> u32;
    /// Calls `visit` with each field's name, the name of its type, and its bytes.
    #[doc(hidden)]
    fn visit_fields(&mut self, visit: &mut dyn FnMut(&'static str, &'static str, &mut [u8]));
}

/// What a [`kernel!`](crate::kernel) returns, for [`Table::run`](super::Table::run).
pub trait RowKernel<R: Row>: Sync {
    /// The columns are padded to whole blocks beyond `rows`.
    #[doc(hidden)]
    fn run<L: Lanes>(&self, columns: R::ColumnsMut<'_>, rows: usize);
}

/// An odd number that tells one declaration from another: the FNV-1a hash of its text and sizes.
#[doc(hidden)]
pub const fn key_of(names: &str, fields: &[(usize, usize)]) -> u32 {
    let (mut hash, mut at) = (0x811C_9DC5_u32, 0);
    while at < names.len() + fields.len() {
        let value = if at < names.len() { names.as_bytes()[at] as u32 } else { fields[at - names.len()].0 as u32 };
        // Compilers differ on the spaces in a type's text.
        if at >= names.len() || !names.as_bytes()[at].is_ascii_whitespace() {
            hash = (hash ^ value).wrapping_mul(0x0100_0193);
        }
        at += 1;
    }
    hash | 1
}

/// Tells apart two declarations with the same text, by their paths. It reaches no hash, so moving a declaration to
/// another module or crate changes no replay.
pub(crate) fn origin_of<R: Row>() -> u32 {
    twox_hash::XxHash3_64::oneshot(core::any::type_name::<R>().as_bytes()) as u32
}

/// Declares a struct whose values are the rows of a [table](crate::tables).
///
/// The struct is `Clone` and `Copy`, and you may derive more. Each field is a [`Field`](crate::tables::Field). Each
/// such type has a table of its own. There may be 60 columns, of which a `Vec3` takes three.
#[macro_export]
macro_rules! table {
    (
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $type:ty),+ $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        $visibility struct $name {
            $($(#[$field_meta])* $field_visibility $field: $type,)+
        }

        const _: () = {
            #[derive(Clone, Copy)]
            #[doc(hidden)]
            $visibility struct __Columns<'a> {
                $($field_visibility $field: <$type as $crate::tables::Field>::Column<'a>,)+
            }

            #[doc(hidden)]
            $visibility struct __ColumnsMut<'a> {
                $($field_visibility $field: <$type as $crate::tables::Field>::ColumnMut<'a>,)+
            }

            impl $crate::tables::plumbing::Split for __ColumnsMut<'_> {
                #[inline]
                fn take_front(&mut self, rows: usize) -> Self {
                    Self { $($field: $crate::tables::plumbing::Split::take_front(&mut self.$field, rows),)+ }
                }
            }

            impl $crate::tables::Row for $name {
                type Columns<'a> = __Columns<'a>;
                type ColumnsMut<'a> = __ColumnsMut<'a>;
                const NAME: &'static str = stringify!($name);
                const KEY: u32 = $crate::tables::plumbing::key_of(
                    concat!(stringify!($name) $(, ",", stringify!($field), ":", stringify!($type))+),
                    Self::FIELDS,
                );
                const FIELDS: &'static [(usize, usize)] =
                    &[$((::core::mem::size_of::<$type>(), <$type as $crate::tables::Field>::PARTS),)+];

                #[inline(always)]
                fn columns<'a>(cursor: &mut $crate::tables::plumbing::Cursor<&'a [u8]>) -> __Columns<'a> {
                    __Columns { $($field: <$type as $crate::tables::Field>::column(cursor),)+ }
                }

                #[inline(always)]
                fn columns_mut<'a>(cursor: &mut $crate::tables::plumbing::Cursor<&'a mut [u8]>) -> __ColumnsMut<'a> {
                    __ColumnsMut { $($field: <$type as $crate::tables::Field>::column_mut(cursor),)+ }
                }

                #[inline(always)]
                fn shared<'a>(columns: &'a __ColumnsMut<'_>) -> __Columns<'a> {
                    __Columns { $($field: <$type as $crate::tables::Field>::shared(&columns.$field),)+ }
                }

                #[inline(always)]
                fn read(columns: &__Columns<'_>, row: usize) -> Self {
                    Self { $($field: <$type as $crate::tables::Field>::read(columns.$field, row),)+ }
                }

                #[inline(always)]
                fn write(self, columns: &mut __ColumnsMut<'_>, row: usize) {
                    $($crate::tables::Field::write(self.$field, &mut columns.$field, row);)+
                }

                #[inline]
                fn mixed_into(&self, mut salt: u32) -> u32 {
                    $(salt = $crate::tables::plumbing::mix(salt, &self.$field);)+
                    salt
                }

                #[inline]
                fn visit_fields(&mut self, visit: &mut dyn FnMut(&'static str, &'static str, &mut [u8])) {
                    $(visit(
                        stringify!($field),
                        ::core::any::type_name::<$type>(),
                        $crate::bytemuck::bytes_of_mut(&mut self.$field),
                    );)+
                }
            }
        };
    };
}

/// Declares a loop over a [table](crate::tables) that works on as many rows at once as the CPU has lanes.
///
/// The first parameter names the row and the fields to take; those marked `mut` are written back. The others are the
/// same for every row. In the body `L` is the [`Lanes`](crate::lanes::Lanes) type: an `f32` is an `L`, a `Vec3` a
/// [`Vec3s<L>`](crate::lanes::Vec3s), and likewise a `Vec2` or a `Quat`; it takes no other type. Choose with `select`
/// instead of branching, and do not `return`. The result has the same bits on every back end.
///
/// ```
/// # use sim_core::glam::Vec3;
/// # sim_core::table! { struct Spark { position: Vec3, heat: f32 } }
/// sim_core::kernel! {
///     fn warm(Spark { position, mut heat }, fire: Vec3, reach: f32) {
///         let is_near = (position - fire).length().lt(reach);
///         heat = L::select(is_near, L::splat(1.0), heat * 0.9);
///     }
/// }
/// ```
#[macro_export]
macro_rules! kernel {
    ($(
        $(#[$meta:meta])*
        $visibility:vis fn $name:ident(
            $row:ident { $($($word:ident)+),+ $(,)? } $(, $argument:ident: $type:ty)* $(,)?
        ) $body:block
    )+) => {$(
        $(#[$meta])*
        $visibility fn $name($($argument: $type),*) -> impl $crate::tables::RowKernel<$row> {
            #[allow(unused_imports)]
            use $crate::lanes::{Lanes as _, Mask as _};

            struct __Arguments {
                $($argument: $type,)*
            }

            impl $crate::tables::RowKernel<$row> for __Arguments {
                #[inline(always)]
                #[allow(unused_mut, unused_assignments)]
                fn run<L: $crate::lanes::Lanes>(
                    &self,
                    mut columns: <$row as $crate::tables::Row>::ColumnsMut<'_>,
                    rows: usize,
                ) {
                    $(let $argument = $crate::tables::LaneField::widen::<L>(self.$argument);)*
                    for row in (0..rows).step_by(L::WIDTH) {
                        $(let $($word)+ = $crate::kernel!(@load L, $row, columns, row, $($word)+);)+
                        let () = $body;
                        $($crate::kernel!(@store L, $row, columns, (row, rows), $($word)+);)+
                    }
                }
            }

            __Arguments { $($argument,)* }
        }
    )+};
    (@load $lanes:ty, $type:ty, $columns:ident, $row:ident, mut $field:ident) => {
        $crate::kernel!(@load $lanes, $type, $columns, $row, $field)
    };
    (@load $lanes:ty, $type:ty, $columns:ident, $row:ident, $field:ident) => {
        $crate::tables::plumbing::lanes_of::<$type, _, $lanes>(|it| &it.$field, &$columns.$field, $row)
    };
    (@store $lanes:ty, $type:ty, $columns:ident, $rows:expr, mut $field:ident) => {
        $crate::tables::plumbing::set_lanes::<$type, _, $lanes>(|it| &it.$field, &mut $columns.$field, $rows, $field)
    };
    (@store $lanes:ty, $type:ty, $columns:ident, $rows:expr, $field:ident) => {};
}
