//! A struct of floats for one item, and its twin with a [`Block`] in place of each, for sixteen.

use bytemuck::Pod;

use super::{Block, Lanes};

/// Declares both. The floats must come to whole rows of four.
macro_rules! with_lanes {
    ($(#[$meta:meta])* $one:ident, $many:ident { $($(#[$field_meta:meta])* $field:ident $([$len:literal])?,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $one {
            $($(#[$field_meta])* pub $field: with_lanes!(@of f32, $($len)?),)*
        }

        #[doc = concat!("Sixteen of [`", stringify!($one), "`].")]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $many {
            $(pub $field: with_lanes!(@of $crate::lanes::Block, $($len)?),)*
        }
    };
    (@of $type:ty,) => { $type };
    (@of $type:ty, $len:literal) => { [$type; $len] };
}
pub(crate) use with_lanes;

/// Transposes a struct from each lane into its twin. Each row of four is multiplied by `scales`.
#[inline(always)]
pub(crate) fn gather_into<'a, L: Lanes, One: Pod>(
    many: &mut impl Pod,
    lane: usize,
    scales: [f32; 4],
    of: impl Fn(usize) -> &'a One,
) {
    let blocks = bytemuck::cast_slice_mut::<_, [Block; 4]>(core::slice::from_mut(many));
    for (row, blocks) in blocks.iter_mut().enumerate() {
        let values = L::gather(
            #[inline(always)]
            |lane| bytemuck::cast_slice::<_, [f32; 4]>(core::slice::from_ref(of(lane)))[row],
        );
        for ((block, value), scale) in blocks.iter_mut().zip(values).zip(scales) {
            block.set(lane, value * scale);
        }
    }
}
