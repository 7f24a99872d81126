//! A device, for programs that have none of their own.

use std::sync::{Arc, OnceLock};

use super::{block_on, in_wgpu, waiting};
use crate::Error;

/// An adapter, with a device that has what the renderer can use. A clone shares them.
///
/// wgpu's variables choose among several, such as `WGPU_BACKEND=vulkan` and `WGPU_POWER_PREF=low`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// The GPU, or the program that stands in for one.
    pub adapter: wgpu::Adapter,
    /// For a renderer and its content.
    pub device: wgpu::Device,
    /// The device's.
    pub queue: wgpu::Queue,
    first_fault: Arc<OnceLock<String>>,
}

impl Gpu {
    /// One that needs no display.
    pub fn headless() -> Result<Self, Error> {
        Self::new(&Self::instance(), None)
    }

    /// An instance to make a surface with. The driver's debugging layers stay off unless `WGPU_VALIDATION=1` is set.
    pub fn instance() -> wgpu::Instance {
        let flags = wgpu::InstanceFlags::empty();
        wgpu::Instance::new(
            wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() }.with_env(),
        )
    }

    /// The fastest one that can draw to `surface`.
    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self, Error> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let wanted =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter = block_on(instance.request_adapter(&wanted));
        let adapter = adapter.map_err(|cause| Error::NoAdapter { cause: cause.to_string() })?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TEXTURE_COMPRESSION_BC,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let opened = block_on(adapter.request_device(&descriptor));
        let (device, queue) = opened.map_err(|cause| Error::NoAdapter { cause: cause.to_string() })?;

        let first_fault = Arc::new(OnceLock::new());
        let [on_error, on_loss] = [(); 2].map(|()| Arc::clone(&first_fault));
        device.on_uncaptured_error(Arc::new(move |fault: wgpu::Error| _ = on_error.set(fault.to_string())));
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(format!("it was lost. {message}")));
        Ok(Self { adapter, device, queue, first_fault })
    }

    /// Whether the CPU does the drawing.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Fails if the device has been lost, or wgpu has reported anything.
    pub fn check(&self) -> Result<(), Error> {
        self.first_fault.get().map_or(Ok(()), |cause| Err(Error::Device { cause: in_wgpu(|| cause.clone()) }))
    }

    /// Waits until all that was submitted is drawn, and then [checks](Self::check).
    pub fn wait(&self) -> Result<(), Error> {
        self.check()?;
        let waited = in_wgpu(|| waiting::until_drawn(self));
        self.check()?;
        waited.map_err(|cause| Error::Device { cause })
    }
}
