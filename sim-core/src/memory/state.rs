//! What snapshots and hashes see: a tree of named streams, each with a live length.
//!
//! [`state!`] derives a struct's size, layout and traversal from one list of fields, so a stream cannot be laid out
//! and then forgotten by snapshots.

use core::fmt;
use core::ops::{Deref, DerefMut, Range, RangeInclusive};

use bytemuck::Pod;

use super::layout::{Carver, bytes_of};
use super::stream::Stream;

/// The name of one stream of state, such as `physics.bodies.position`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct StreamName {
    parts: [&'static str; 5],
    depth: usize,
}

impl StreamName {
    pub(crate) const ROOT: Self = Self { parts: [""; 5], depth: 0 };

    /// An empty part is left out.
    pub(crate) fn child(mut self, part: &'static str) -> Self {
        self.parts[self.depth] = part;
        self.depth += usize::from(!part.is_empty());
        self
    }

    pub(crate) fn parts(&self) -> &[&'static str] {
        &self.parts[..self.depth]
    }
}

impl fmt::Display for StreamName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, part) in self.parts().iter().enumerate() {
            write!(formatter, "{}{part}", if index == 0 { "" } else { "." })?;
        }
        Ok(())
    }
}

impl fmt::Debug for StreamName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// How a stream's bytes are arranged: equal columns, one after another.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub columns: usize,
    pub column_bytes: usize,
    pub element_bytes: usize,
    pub capacity: usize,
    /// Whether the length is always the capacity.
    pub fixed: bool,
    /// Whether hashes and comparisons see it. Snapshots always do.
    pub hashed: bool,
}

impl Extent {
    pub fn of<T>(capacity: usize) -> Self {
        let element_bytes = size_of::<T>();
        Self { columns: 1, column_bytes: capacity * element_bytes, element_bytes, capacity, fixed: false, hashed: true }
    }

    pub fn single<T>(hashed: bool) -> Self {
        Self { fixed: true, hashed, ..Self::of::<T>(1) }
    }

    /// The lengths that the stream can have.
    pub fn lengths(self) -> RangeInclusive<u32> {
        (if self.fixed { self.capacity as u32 } else { 0 })..=self.capacity as u32
    }

    /// The bytes of the first `len` elements of each column.
    pub fn live(self, len: u32) -> impl Iterator<Item = Range<usize>> {
        let starts = (0..self.columns).map(move |column| column * self.column_bytes);
        starts.map(move |start| start..start + len as usize * self.element_bytes)
    }

    pub fn live_bytes(self, len: u32) -> usize {
        self.columns * len as usize * self.element_bytes
    }
}

pub(crate) struct Raw<'a> {
    pub name: StreamName,
    pub extent: Extent,
    pub len: u32,
    pub bytes: &'a [u8],
}

impl Raw<'_> {
    /// Whether it is as it was in a zeroed region.
    pub fn is_blank(&self) -> bool {
        if self.extent.fixed { self.bytes.iter().all(|&byte| byte == 0) } else { self.len == 0 }
    }
}

pub(crate) struct RawMut<'a> {
    pub extent: Extent,
    /// Absent where the length is fixed.
    pub len: Option<&'a mut u32>,
    pub bytes: &'a mut [u8],
}

/// Both kinds of visit see the same streams in the same order.
pub(crate) trait State {
    fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>));
    fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>));
    /// Takes all that `other` holds, outside the state too. No capacity here is smaller than it is there.
    fn copy_from(&mut self, other: &Self)
    where
        Self: Sized;
}

/// Streams that grow and shrink together, a row at a time.
pub(crate) trait Table {
    fn swap_rows(&mut self, a: usize, b: usize);
    fn copy_row(&mut self, from: usize, to: usize);
    /// Rows that this adds hold stale bytes, which the caller must overwrite.
    fn set_len(&mut self, len: usize);
    /// Whether each stream has this many rows, as an import's may not.
    fn has_len(&self, len: usize) -> bool;
}

/// One value of state.
pub(crate) struct Single<'r, T, const HASHED: bool = true>(&'r mut T);

/// One that is rolled back but not hashed, because it follows from the world's settings and clock.
pub(crate) type Derived<'r, T> = Single<'r, T, false>;

impl<'r, T: Pod, const HASHED: bool> Single<'r, T, HASHED> {
    pub const fn bytes((): ()) -> u64 {
        bytes_of::<T>(1)
    }

    pub fn carve(carver: &mut Carver<'r>, (): ()) -> Self {
        Self(carver.value())
    }
}

impl<T, const HASHED: bool> Deref for Single<'_, T, HASHED> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

impl<T, const HASHED: bool> DerefMut for Single<'_, T, HASHED> {
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

impl<T: Pod, const HASHED: bool> State for Single<'_, T, HASHED> {
    fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>)) {
        visitor(Raw { name, extent: Extent::single::<T>(HASHED), len: 1, bytes: bytemuck::bytes_of(self.0) });
    }

    fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>)) {
        visitor(RawMut { extent: Extent::single::<T>(HASHED), len: None, bytes: bytemuck::bytes_of_mut(self.0) });
    }

    fn copy_from(&mut self, other: &Self) {
        *self.0 = *other.0;
    }
}

/// A stream that is rolled back but not hashed, because two programs that are in step may differ in it.
pub(crate) struct Unhashed<'r, T>(pub Stream<'r, T>);

impl<'r, T: Pod> Unhashed<'r, T> {
    pub const fn bytes(capacity: u32) -> u64 {
        Stream::<T>::bytes(capacity)
    }

    pub fn carve(carver: &mut Carver<'r>, capacity: u32) -> Self {
        Self(Stream::carve(carver, capacity))
    }
}

impl<T: Pod> State for Unhashed<'_, T> {
    fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>)) {
        self.0.visit(name, &mut |raw| visitor(Raw { extent: Extent { hashed: false, ..raw.extent }, ..raw }));
    }

    fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>)) {
        self.0.visit_mut(&mut |raw| visitor(RawMut { extent: Extent { hashed: false, ..raw.extent }, ..raw }));
    }

    fn copy_from(&mut self, other: &Self) {
        self.0.copy_from(&other.0);
    }
}

/// Declares a struct that lives in the region. Each field gives the argument that sizes it, and is state unless it is
/// in the `outside` block. With `as`, its streams go by another name. All zeroes must be a valid, empty value.
macro_rules! state {
    (
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident<$r:lifetime>($argument:ident: $argument_type:ty) {
            $($(#[$field_meta:meta])* $field_visibility:vis $field:ident $(as $label:literal)?: $type:ty = $size:expr,)*
        }
        $(outside {
            $($(#[$other_meta:meta])* $other_visibility:vis $other:ident: $other_type:ty = $other_size:expr,)*
        })?
    ) => {
        $(#[$meta])*
        $visibility struct $name<$r> {
            $($(#[$field_meta])* $field_visibility $field: $type,)*
            $($($(#[$other_meta])* $other_visibility $other: $other_type,)*)?
        }

        impl<$r> $name<$r> {
            pub(crate) const fn bytes($argument: $argument_type) -> u64 {
                0 $(+ <$type>::bytes($size))* $($(+ <$other_type>::bytes($other_size))*)?
            }

            #[allow(dead_code, reason = "only the world's own fields are asked")]
            pub(crate) const fn state_bytes($argument: $argument_type) -> u64 {
                0 $(+ <$type>::bytes($size))*
            }

            pub(crate) fn carve(carver: &mut $crate::memory::layout::Carver<$r>, $argument: $argument_type) -> Self {
                Self {
                    $($field: <$type>::carve(carver, $size),)*
                    $($($other: <$other_type>::carve(carver, $other_size),)*)?
                }
            }
        }

        const _: () = {
            use $crate::memory::state::{Raw, RawMut, State, StreamName};

            impl State for $name<'_> {
                fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>)) {
                    $(self.$field.visit(name.child([$($label,)? stringify!($field)][0]), visitor);)*
                }

                fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>)) {
                    $(self.$field.visit_mut(visitor);)*
                }

                fn copy_from(&mut self, other: &Self) {
                    $(self.$field.copy_from(&other.$field);)*
                    $($(self.$other.copy_from(&other.$other);)*)?
                }
            }
        };
    };
}
pub(crate) use state;

/// Declares a [`Table`] of state: streams with one capacity and one length. Those `beside` it have that capacity, but no rows.
macro_rules! streams {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident<$r:lifetime> { $($fields:tt)* } $($beside:tt)*) => {
        $crate::memory::state::streams! {
            $(#[$meta])* $visibility struct $name<$r>(capacity: u32 => capacity) { $($fields)* } $($beside)*
        }
    };
    (
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident<$r:lifetime>($argument:ident: $argument_type:ty => $rows:expr) {
            $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $type:ty,)*
        }
        $(beside {
            $($(#[$other_meta:meta])* $other_visibility:vis $other:ident: $other_type:ty $(= $size:expr)?,)*
        })?
    ) => {
        $crate::memory::state::state! {
            $(#[$meta])*
            $visibility struct $name<$r>($argument: $argument_type) {
                $($(#[$field_meta])* $field_visibility $field: $type = $rows,)*
                $($($(#[$other_meta])* $other_visibility $other: $other_type = ($($size,)? $rows,).0,)*)?
            }
        }

        impl $crate::memory::state::Table for $name<'_> {
            fn swap_rows(&mut self, a: usize, b: usize) {
                $($crate::memory::state::Table::swap_rows(&mut self.$field, a, b);)*
            }

            #[inline]
            fn copy_row(&mut self, from: usize, to: usize) {
                $($crate::memory::state::Table::copy_row(&mut self.$field, from, to);)*
            }

            fn set_len(&mut self, len: usize) {
                $($crate::memory::state::Table::set_len(&mut self.$field, len);)*
            }

            fn has_len(&self, len: usize) -> bool {
                $($crate::memory::state::Table::has_len(&self.$field, len))&&*
            }
        }
    };
}
pub(crate) use streams;
