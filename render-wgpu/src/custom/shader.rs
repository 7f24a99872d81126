//! The handle by which a game changes its material or pass while it runs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wgpu::{BufferUsages, Device, RenderPipeline};

use super::Wgsl;
use crate::Error;
use crate::device::{Pass, in_wgpu, make};

type Build = dyn Fn(&Device, &Wgsl) -> Result<Vec<RenderPipeline>, Error> + Send + Sync;

/// A game's material or pass, as it now is. It needs no access to the content that it is in, and a clone shares it.
///
/// ```
/// use render_wgpu::{Content, Wgsl};
/// # let Ok(gpu) = render_wgpu::Gpu::headless() else { return Ok(()) };
/// let dim = "struct Parameters { gain: f32 }
///     fn shade_pixel(pixel: vec2f) -> vec4f { return scene_colour(pixel) * parameters.gain; }";
/// let (pass, shader) = Content::new(&gpu.device, &gpu.queue).add_screen_pass(&Wgsl::new("dim.wgsl", dim))?;
/// shader.set_parameters(&0.5_f32);
///
/// let fault = shader.replace(&Wgsl::new("dim.wgsl", &dim.replace(".gain", ".gian"))).unwrap_err();
/// assert!(fault.to_string().starts_with("dim.wgsl:2: "));
/// # Ok::<(), render_wgpu::Error>(())
/// ```
#[derive(Clone)]
pub struct Shader(Arc<Shared>);

struct Shared {
    device: Device,
    build: Box<Build>,
    buffer: wgpu::Buffer,
    current: Mutex<Current>,
}

struct Current {
    /// For every quality, so that no frame has to build one.
    pipelines: Vec<RenderPipeline>,
    /// Held until a frame is drawn, since wgpu would pile up the writes of a minimised game.
    new_parameters: Option<[u8; Shader::PARAMETER_BYTES]>,
}

impl Shader {
    /// The most that its `Parameters` may take.
    pub const PARAMETER_BYTES: usize = 1024;

    pub(super) fn new(device: &Device, source: &Wgsl, build: Box<Build>) -> Result<Self, Error> {
        let current = Mutex::new(Current { pipelines: build(device, source)?, new_parameters: None });
        let bytes = Self::PARAMETER_BYTES as u64;
        let buffer = make::buffer(device, "the size in bytes of the parameters", bytes, BufferUsages::UNIFORM)?;
        Ok(Self(Arc::new(Shared { device: device.clone(), build, buffer, current })))
    }

    /// Sets the bytes of its `parameters` for all that is drawn from now on. Lay them out as WGSL lays out a uniform.
    /// They start as zeroes, as is whatever lies beyond the value. It does not allocate.
    pub fn set_parameters<T: bytemuck::NoUninit>(&self, value: &T) {
        const { assert!(size_of::<T>() <= Self::PARAMETER_BYTES, "the parameters are over Shader::PARAMETER_BYTES") };
        self.current().new_parameters.insert([0; _])[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
    }

    /// Replaces its source, and keeps its parameters. A bad source leaves the old one in place. It allocates.
    pub fn replace(&self, source: &Wgsl) -> Result<(), Error> {
        (self.0.build)(&self.0.device, source).map(|pipelines| self.current().pipelines = pipelines)
    }

    pub(crate) fn parameters(&self) -> wgpu::BindingResource<'_> {
        self.0.buffer.as_entire_binding()
    }

    pub(crate) fn upload_parameters(&self, queue: &wgpu::Queue) {
        if let Some(bytes) = self.current().new_parameters.take() {
            in_wgpu(|| queue.write_buffer(&self.0.buffer, 0, &bytes));
        }
    }

    pub(crate) fn set_pipeline(&self, pass: &mut Pass<'_>, index: usize) {
        pass.pipeline(&self.current().pipelines[index]);
    }

    fn current(&self) -> MutexGuard<'_, Current> {
        self.0.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
