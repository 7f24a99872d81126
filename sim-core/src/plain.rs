//! The mark of a type that a table may keep. It is apart from the tables, so that whatever they hold need not know them.

use bytemuck::Pod;

/// Makes a [`Pod`] type of your own a [`Field`](crate::tables::Field), kept whole in one column: `impl Plain for Team {}`.
pub trait Plain: Pod + Send + Sync {}

macro_rules! plain {
    ($($type:ty),*) => {$(impl Plain for $type {})*};
}
plain!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64, glam::IVec2, glam::UVec2, glam::IVec3, glam::UVec3);
impl<T: Pod + Send + Sync, const N: usize> Plain for [T; N] {}
