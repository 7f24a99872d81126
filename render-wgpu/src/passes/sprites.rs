//! Sprites, over everything else.

use sim_core::render::Sprite;
use wgpu::TextureFormat;

use super::{Drawing, Output, output_constants, takes_light};
use crate::content::Images;
use crate::device::make::{Pipeline, shader};
use crate::device::{Pass, Recorder};
use crate::frame::FrameBuffers;

pub struct Sprites {
    pipeline: wgpu::RenderPipeline,
    background: wgpu::RenderPipeline,
}

impl Sprites {
    pub fn new(device: &wgpu::Device, output: TextureFormat) -> Self {
        let module = shader!(device, "globals", "screen", "output", "sprites");
        let layouts = [&FrameBuffers::layout(device), &Images::layout(device)];
        let buffer = wgpu::VertexBufferLayout {
            array_stride: size_of::<Sprite>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![
                0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Float32x4, 4 => Unorm8x4
            ],
        };
        let pipeline = Pipeline {
            vertex: "sprite_corner",
            constants: &output_constants(output),
            buffers: &[Some(buffer)],
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            blends: true,
            ..Pipeline::covering(&module, &layouts, "sprite", output)
        };
        let background = Pipeline {
            vertex: "cover",
            fragment: Some("background"),
            layouts: &layouts[..1],
            buffers: &[],
            ..pipeline
        };
        Self { pipeline: pipeline.build(device), background: background.build(device) }
    }

    pub fn draw(&self, pass: &mut Pass<'_>, drawing: &Drawing<'_>) {
        pass.pipeline(&self.pipeline);
        pass.vertices(0, &drawing.buffers.sprites);
        for batch in drawing.frame.sprite_batches {
            pass.bind(1, drawing.content.images.get(batch.texture));
            pass.draw(0..4, batch.sprites());
        }
    }

    /// The whole of a frame that has no scene.
    pub fn record_alone(&self, recorder: &mut Recorder<'_>, drawing: &Drawing<'_>, background: [u8; 4]) {
        let [colour @ .., a] = background.map(|byte| f64::from(byte) / 255.0);
        let light = |it: f64| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) };
        let [r, g, b] = colour.map(|it| a * if takes_light(drawing.output.format) { light(it) } else { it });
        // Clearing is cheaper than drawing, but it cannot blend or keep to a viewport.
        let is_alone = drawing.output.clear == Some(wgpu::Color::TRANSPARENT);
        let clear = if is_alone { Some(wgpu::Color { r, g, b, a }) } else { drawing.output.clear };
        Drawing { output: Output { clear, ..drawing.output }, ..*drawing }.render_output(recorder, "sprites", |pass| {
            if !is_alone && a > 0.0 {
                pass.cover(&self.background);
            }
            self.draw(pass, drawing);
        });
    }
}
