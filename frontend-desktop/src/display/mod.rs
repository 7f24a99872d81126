//! Where frames go: a window, which in a page is a canvas; or a texture.

mod events;
mod progress;
mod surface;
#[cfg_attr(not(target_arch = "wasm32"), path = "native/mod.rs")]
#[cfg_attr(target_arch = "wasm32", path = "page.rs")]
mod system;
mod window;

use std::sync::Weak;
use std::time::Duration;

use alloc_guard::{Guard, Library, foreign};
use render_wgpu::{Gpu, Offscreen, wgpu};
use sim_core::telemetry::Budget;

pub use self::events::Listener;
pub use self::progress::Progress;
use self::window::Window;
use crate::input::Inputs;
use crate::{Error, Options, Shell};

pub enum Display {
    Window(Box<Window>),
    Headless(Offscreen),
}

/// What one frame is drawn to.
pub struct Target {
    /// Absent only while it is dropped.
    view: Option<wgpu::TextureView>,
    of_surface: Option<wgpu::SurfaceTexture>,
}

impl Display {
    pub fn open(options: &Options) -> Result<(Self, Gpu), Error> {
        if options.headless {
            let gpu = Gpu::headless()?;
            return Ok((Self::Headless(Offscreen::new(&gpu, options.size)?), gpu));
        }
        Window::open(options).map(|(window, gpu)| (Self::Window(Box::new(window)), gpu))
    }

    pub fn is_window(&self) -> bool {
        matches!(self, Self::Window(_))
    }

    pub fn winit_window(&self) -> Weak<winit::window::Window> {
        if let Self::Window(window) = self { window.downgrade() } else { Weak::new() }
    }

    pub fn set_title(&self, title: &str) {
        if let Self::Window(window) = self {
            system::set_title(&window.window, title);
        }
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        if let Self::Window(window) = self { window.surface.format() } else { Offscreen::FORMAT }
    }

    pub fn size_and_scale(&self) -> ([u32; 2], f32) {
        match self {
            Self::Window(window) => window.size_and_scale(),
            Self::Headless(offscreen) => (size_of(offscreen.view()), 1.0),
        }
    }

    /// The tightest that the display's refresh rate calls for.
    pub fn budget(&self) -> Budget {
        match if let Self::Window(window) = self { window.refresh_hertz() } else { 0 } {
            ..100 => Budget::Hz60,
            100..132 => Budget::Hz120,
            _ => Budget::Hz144,
        }
    }

    /// Does what the shell asks of the window, and mends its surface. Returns the size of the next target, if there is
    /// to be one. It may allocate.
    pub fn prepare(&mut self, gpu: &Gpu, shell: &Shell) -> Result<Option<[u32; 2]>, Error> {
        match self {
            Self::Window(window) => window.prepare(gpu, shell),
            Self::Headless(offscreen) => Ok(Some(size_of(offscreen.view()))),
        }
    }

    /// Does `work` while a window shows its progress. `is_blank` if no frame has been drawn yet.
    pub fn load<T: Send>(
        &mut self,
        gpu: &Gpu,
        progress: &Progress,
        is_blank: bool,
        work: impl FnOnce() -> T + Send,
    ) -> Result<T, Error> {
        let Self::Window(window) = self else { return Ok(work()) };
        system::load(window, gpu, progress, is_blank, work)
    }

    /// Waits for the display. If there is nothing to draw to, it waits for up to `idle` instead.
    pub fn wait_for_target(&mut self, shell: &Shell, idle: Duration) -> Option<Target> {
        match self {
            Self::Window(window) => {
                system::wait_for(|| shell.is_visible().then(|| window.surface.acquire()).flatten(), idle)
            }
            Self::Headless(offscreen) => Some(Target { view: Some(offscreen.view().clone()), of_surface: None }),
        }
    }

    pub fn read_events(
        &mut self,
        shell: &mut Shell,
        inputs: &mut Inputs,
        guard: Option<&Guard>,
        listener: &mut dyn Listener,
    ) {
        if let Self::Window(window) = self {
            window.read_events(shell, inputs, guard, listener);
        }
    }

    #[cfg(feature = "internals")]
    pub fn lose_surface(&mut self) {
        if let Self::Window(window) = self {
            window.surface.plant_loss();
        }
    }

    #[cfg(feature = "internals")]
    pub fn terminate(&mut self) {
        if let Self::Window(window) = self {
            window.system.is_terminating = true;
        }
    }
}

impl Target {
    pub fn view(&self) -> &wgpu::TextureView {
        self.view.as_ref().expect("it is not being dropped")
    }

    pub fn size(&self) -> [u32; 2] {
        size_of(self.view())
    }

    /// With no display to wait for, it waits for the GPU, so that frames cannot pile up.
    pub fn present(mut self, gpu: &Gpu) -> Result<(), render_wgpu::Error> {
        let Some(texture) = self.of_surface.take() else { return gpu.wait() };
        foreign(Library::Wgpu, || gpu.queue.present(texture));
        Ok(())
    }
}

/// A frame that fails drops its target unshown, and wgpu may allocate over that.
impl Drop for Target {
    fn drop(&mut self) {
        foreign(Library::Wgpu, || (self.view, self.of_surface) = (None, None));
    }
}

fn size_of(view: &wgpu::TextureView) -> [u32; 2] {
    [view.texture().width(), view.texture().height()]
}
