//! Recording a frame's commands. Each call into wgpu is marked as foreign, and nothing else is.

use std::ops::Range;

use alloc_guard::Library;
use wgpu::{BindGroup, Buffer, LoadOp, StoreOp, TextureView};

use crate::FrameReport;

#[inline]
pub fn in_wgpu<R>(call: impl FnOnce() -> R) -> R {
    alloc_guard::foreign(Library::Wgpu, call)
}

pub struct Recorder<'a> {
    encoder: wgpu::CommandEncoder,
    /// What every render pass has as its group 0.
    frame_group: &'a BindGroup,
    report: FrameReport,
}

/// What a pass draws to. Each is cleared first, unless it is kept.
#[derive(Clone, Copy, Default)]
pub struct Attachments<'a> {
    pub colour: Option<&'a TextureView>,
    pub clear_colour: wgpu::Color,
    pub keeps_colour: bool,
    pub resolve: Option<&'a TextureView>,
    pub depth: Option<&'a TextureView>,
    pub keeps_depth: bool,
    /// Whether a later pass reads it. With no colour, one always does.
    pub stores_depth: bool,
    /// So that the pass may also bind it.
    pub only_reads_depth: bool,
}

pub struct Pass<'a> {
    pass: wgpu::RenderPass<'a>,
    draw_calls: u32,
}

impl<'a> Recorder<'a> {
    pub fn new(device: &wgpu::Device, frame_group: &'a BindGroup) -> Self {
        let encoder = in_wgpu(|| device.create_command_encoder(&Default::default()));
        Self { encoder, frame_group, report: FrameReport::default() }
    }

    pub fn render(&mut self, label: &str, to: Attachments<'_>, record: impl FnOnce(&mut Pass<'_>)) {
        let store_if = |is_read_later| if is_read_later { StoreOp::Store } else { StoreOp::Discard };
        let load = if to.keeps_colour { LoadOp::Load } else { LoadOp::Clear(to.clear_colour) };
        let ops = wgpu::Operations { load, store: store_if(to.resolve.is_none()) };
        let colour = to.colour.map(|view| {
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: to.resolve, ops })
        });
        let load = if to.keeps_depth { LoadOp::Load } else { LoadOp::Clear(0.0) };
        let store = store_if(to.colour.is_none() || to.stores_depth);
        let depth_ops = (!to.only_reads_depth).then_some(wgpu::Operations { load, store });
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: colour.as_slice(),
            depth_stencil_attachment: to.depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        };
        let mut pass = Pass { pass: in_wgpu(|| self.encoder.begin_render_pass(&descriptor)), draw_calls: 0 };
        pass.bind(0, self.frame_group);
        record(&mut pass);
        self.report.passes += 1;
        self.report.draw_calls += pass.draw_calls;
        in_wgpu(|| drop(pass));
    }

    pub fn compute(&mut self, label: &str, pipeline: &wgpu::ComputePipeline, group: &BindGroup, [x, y]: [u32; 2]) {
        self.report.passes += 1;
        in_wgpu(|| {
            let mut pass = self
                .encoder
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(x, y, 1);
        });
    }

    pub fn copy(&mut self, from: &wgpu::Texture, to: &wgpu::Texture) {
        in_wgpu(|| self.encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size()));
    }

    /// To one of the game's passes.
    pub fn lend(&mut self) -> &mut wgpu::CommandEncoder {
        self.report.passes += 1;
        &mut self.encoder
    }

    pub fn submit(self, queue: &wgpu::Queue) -> FrameReport {
        in_wgpu(|| queue.submit([self.encoder.finish()]));
        self.report
    }
}

impl Pass<'_> {
    pub fn pipeline(&mut self, pipeline: &wgpu::RenderPipeline) {
        in_wgpu(|| self.pass.set_pipeline(pipeline));
    }

    pub fn viewport(&mut self, corner: [u32; 2], size: [u32; 2]) {
        let [[left, top], [width, height]] = [corner, size].map(|pair| pair.map(|it| it as f32));
        in_wgpu(|| self.pass.set_viewport(left, top, width, height, 0.0, 1.0));
    }

    pub fn bind(&mut self, index: u32, group: &BindGroup) {
        in_wgpu(|| self.pass.set_bind_group(index, group, &[]));
    }

    pub fn vertices(&mut self, slot: u32, buffer: &Buffer) {
        in_wgpu(|| self.pass.set_vertex_buffer(slot, buffer.slice(..)));
    }

    pub fn indices(&mut self, buffer: &Buffer) {
        in_wgpu(|| self.pass.set_index_buffer(buffer.slice(..), wgpu::IndexFormat::Uint32));
    }

    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        self.draw_calls += 1;
        in_wgpu(|| self.pass.draw(vertices, instances));
    }

    pub fn draw_indexed(&mut self, indices: u32, instances: Range<u32>) {
        self.draw_calls += 1;
        in_wgpu(|| self.pass.draw_indexed(0..indices, 0, instances));
    }

    /// Draws one triangle over the whole target.
    pub fn cover(&mut self, pipeline: &wgpu::RenderPipeline) {
        self.pipeline(pipeline);
        self.draw(0..3, 0..1);
    }
}
