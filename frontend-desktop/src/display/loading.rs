//! A bar of progress. It has a pipeline of its own, since it is also shown while the renderer's are built.

use std::sync::atomic::{AtomicU32, Ordering};

use render_wgpu::{Gpu, wgpu};

/// How far [loading](crate::Desktop::load) has come.
#[derive(Debug)]
pub struct Progress {
    thousandths: AtomicU32,
}

impl Progress {
    /// What the bar shows as the window opens, and once the renderer is ready.
    pub(crate) const OPENED: f32 = 0.1;
    pub(crate) const READY: f32 = 0.4;

    pub(crate) fn new(share: f32) -> Self {
        let progress = Self { thousandths: AtomicU32::new(0) };
        progress.set(share);
        progress
    }

    /// Fills this share of the bar, from 0 to 1. It never goes back, and opening the window fills the first 0.4.
    pub fn set(&self, share: f32) {
        self.thousandths.fetch_max((share.clamp(0.0, 1.0) * 1000.0) as u32, Ordering::Relaxed);
    }
}

pub struct ProgressBar(wgpu::RenderPipeline);

impl ProgressBar {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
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

    pub fn draw(&self, gpu: &Gpu, view: &wgpu::TextureView, progress: &Progress) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let colour =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(colour)],
            ..Default::default()
        });
        let thousandths = progress.thousandths.load(Ordering::Relaxed);
        pass.set_pipeline(&self.0);
        pass.draw(0..3, thousandths..thousandths + 1);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
