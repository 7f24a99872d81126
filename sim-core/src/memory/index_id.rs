//! Handles that are a place in a list which the world does not hold.

/// Declares one.
macro_rules! index_id {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        ///
        /// It is plain data. The default is the first.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// The one at this place, counted from 0.
            pub const fn new(index: u32) -> Self {
                Self(index)
            }

            /// Its place.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl $crate::plain::Plain for $name {}
    };
}
pub(crate) use index_id;
