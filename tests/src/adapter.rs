//! The adapter that tests draw on.

use std::sync::LazyLock;

use render_wgpu::Gpu;

use crate::skip;

/// With none, the test is skipped.
pub fn gpu() -> Option<&'static Gpu> {
    static GPU: LazyLock<Option<Gpu>> = LazyLock::new(|| Gpu::headless().ok());
    GPU.as_ref().or_else(|| {
        skip("a graphics adapter (package mesa-vulkan-drivers)");
        None
    })
}
