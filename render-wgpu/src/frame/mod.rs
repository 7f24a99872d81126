//! What changes in each frame, worked out on the CPU and uploaded.

mod buffers;
mod cascades;
mod casters;
mod globals;

pub use self::buffers::{FrameBuffers, Room};
pub use self::cascades::{MOST_CASCADES, Shadows};
pub use self::casters::Casters;
pub use self::globals::{CLUSTERS, Globals};
