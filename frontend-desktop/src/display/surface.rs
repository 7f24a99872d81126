//! A window's surface, which is mended between frames whenever it has failed or the window's size has changed.

use std::sync::Arc;

use alloc_guard::{Library, foreign};
use render_wgpu::Gpu;
use render_wgpu::wgpu::{self, CurrentSurfaceTexture, PresentMode, TextureFormat};
use winit::window::Window;

use super::Target;
use crate::Error;

/// About two seconds of trying.
const MOST_FAILURES: u32 = 120;

pub struct Surface {
    /// Absent once it is lost.
    surface: Option<wgpu::Surface<'static>>,
    instance: wgpu::Instance,
    configuration: wgpu::SurfaceConfiguration,
    is_stale: bool,
    /// How often in a row it could not be configured.
    failures: u32,
    #[cfg(feature = "internals")]
    has_planted_loss: bool,
}

impl Surface {
    pub fn open(window: &Arc<Window>, vsync: bool) -> Result<(Self, Gpu), Error> {
        let instance = Gpu::instance();
        // With no driver this fails first, and the adapter's absence is the better thing to say.
        let surface = create(&instance, window);
        let gpu = Gpu::new(&instance, surface.as_ref().ok())?;
        let surface = surface?;
        let unsupported = || Error::NoDisplay("the adapter cannot draw to this window".to_owned());
        let mut configuration = surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(unsupported)?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let plain = formats.into_iter().find(|it| matches!(it, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm));
        configuration.format = plain.unwrap_or(configuration.format);
        configuration.present_mode = if vsync { PresentMode::Fifo } else { PresentMode::AutoNoVsync };
        let surface = Self {
            surface: Some(surface),
            instance,
            configuration,
            is_stale: true,
            failures: 0,
            #[cfg(feature = "internals")]
            has_planted_loss: false,
        };
        Ok((surface, gpu))
    }

    pub fn format(&self) -> TextureFormat {
        self.configuration.format
    }

    /// Returns the size that its textures now have.
    pub fn mend(&mut self, gpu: &Gpu, window: &Arc<Window>, size: [u32; 2]) -> Result<[u32; 2], Error> {
        let (most, configuration) = (gpu.device.limits().max_texture_dimension_2d, &mut self.configuration);
        let size = size.map(|side| side.min(most));
        if self.surface.is_none() {
            (self.surface, self.is_stale) = (Some(create(&self.instance, window)?), true);
        }
        if let Some(surface) = &self.surface
            && (self.is_stale || size != [configuration.width, configuration.height])
        {
            [configuration.width, configuration.height] = size;
            // The window may have changed again, or gone. Then the next frame tries again, or finds it closed.
            let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            surface.configure(&gpu.device, configuration);
            let fault = render_wgpu::block_on(scope.pop());
            (self.is_stale, self.failures) = (fault.is_some(), if fault.is_some() { self.failures + 1 } else { 0 });
            if let Some(fault) = fault.filter(|_| self.failures >= MOST_FAILURES) {
                return Err(render_wgpu::Error::Device { cause: fault.to_string() }.into());
            }
        }
        Ok(size)
    }

    pub fn acquire(&mut self) -> Option<Target> {
        let surface = self.surface.as_ref().filter(|_| !self.is_stale)?;
        let current = foreign(Library::Wgpu, || {
            #[cfg(feature = "internals")]
            if std::mem::take(&mut self.has_planted_loss) {
                return CurrentSurfaceTexture::Lost;
            }
            surface.get_current_texture()
        });
        self.is_stale = matches!(current, CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated);
        match current {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                let view = foreign(Library::Wgpu, || texture.texture.create_view(&Default::default()));
                return Some(Target { view: Some(view), of_surface: Some(texture) });
            }
            CurrentSurfaceTexture::Lost => foreign(Library::Wgpu, || self.surface = None),
            _ => {}
        }
        None
    }

    #[cfg(feature = "internals")]
    pub fn plant_loss(&mut self) {
        self.has_planted_loss = true;
    }
}

fn create(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>, Error> {
    instance.create_surface(Arc::clone(window)).map_err(|cause| Error::NoDisplay(cause.to_string()))
}
