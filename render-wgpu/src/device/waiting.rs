//! Waiting for the GPU. A page has it answer through the browser's events.

pub use system::*;

#[cfg(not(target_arch = "wasm32"))]
mod system {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    pub use pollster::block_on;

    use crate::Gpu;

    pub fn until_drawn(gpu: &Gpu) -> Result<(), String> {
        // wgpu tells of a device that is lost during the wait by its callback, and then panics.
        let poll = || gpu.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(|it| it.to_string());
        catch_unwind(AssertUnwindSafe(poll)).unwrap_or_else(|_| Err("it was lost".to_owned()))
    }
}

#[cfg(target_arch = "wasm32")]
mod system {
    pub use web_host::waiting::block_on;

    use crate::Gpu;

    pub fn until_drawn(gpu: &Gpu) -> Result<(), String> {
        web_host::waiting::for_callback(|callback| gpu.queue.on_submitted_work_done(callback));
        Ok(())
    }
}
