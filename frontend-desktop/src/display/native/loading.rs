//! Loading under a bar of progress. That has a pipeline of its own, since it is also shown while the renderer's are built.

use std::panic::resume_unwind;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread::Builder;
use std::time::Duration;

use render_wgpu::{Gpu, wgpu};

use crate::Error;
use crate::display::Progress;
use crate::display::window::Window;

/// Loading that is quicker than this leaves the last frame in the window.
const BAR_DELAY: Duration = Duration::from_millis(300);
const BAR_INTERVAL: Duration = Duration::from_millis(50);
/// As much as a main thread has.
const LOADING_STACK_BYTES: usize = 8 << 20;

/// Does `work` on a thread of its own while the window shows its progress. `is_blank` if no frame has been drawn yet.
pub fn load<T: Send>(
    window: &mut Window,
    gpu: &Gpu,
    progress: &Progress,
    is_blank: bool,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let (working, ended) = channel::<()>();
        let work = move || {
            let _working = working;
            work()
        };
        let thread = Builder::new().name("evenframe-loading".to_owned()).stack_size(LOADING_STACK_BYTES);
        let thread = thread.spawn_scoped(scope, work).map_err(|cause| format!("cannot start to load: {cause}"))?;
        let mut wait = if is_blank { Duration::ZERO } else { BAR_DELAY };
        while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
            show_progress(window, gpu, progress)?;
            wait = BAR_INTERVAL;
        }
        Ok(thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}

/// The window's own thread reads it.
pub fn progress_was_set(_: &Progress) {}

/// Keeps the window alive and drawn, outside any frame.
fn show_progress(window: &mut Window, gpu: &Gpu, progress: &Progress) -> Result<(), Error> {
    if !window.system.postpone_events() {
        return Ok(());
    }
    let size: [u32; 2] = window.window.inner_size().into();
    if !size.contains(&0) {
        window.surface.mend(gpu, &window.window, size)?;
        if let Some(target) = window.surface.acquire() {
            let bar = window.system.bar.get_or_insert_with(|| ProgressBar::new(gpu, window.surface.format()));
            bar.draw(gpu, target.view(), progress);
            target.present(gpu)?;
        }
    }
    Ok(())
}

pub struct ProgressBar(wgpu::RenderPipeline);

impl ProgressBar {
    fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("loading.wgsl"));
        Self(gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("loading"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        }))
    }

    fn draw(&self, gpu: &Gpu, view: &wgpu::TextureView, progress: &Progress) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let colour =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(colour)],
            ..Default::default()
        });
        let thousandths = progress.thousandths();
        pass.set_pipeline(&self.0);
        pass.draw(0..3, thousandths..thousandths + 1);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
