//! All that is about wgpu itself: getting a device, making its objects, recording commands and reading a picture back.

pub(crate) mod depth_map;
mod gpu;
pub(crate) mod make;
mod offscreen;
mod recorder;
mod waiting;

pub use self::gpu::Gpu;
pub use self::offscreen::{Offscreen, Picture};
pub(crate) use self::recorder::{Attachments, Pass, Recorder, in_wgpu};
pub use self::waiting::block_on;
