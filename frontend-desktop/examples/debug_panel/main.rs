//! A debug panel with egui, painted by a pass of the game's own. egui allocates, so it runs between frames.

use std::sync::{Arc, Mutex, OnceLock};

use frontend_desktop::render_wgpu::{CustomPass, PassContext, Stage, wgpu, wgpu::util::DeviceExt};
use frontend_desktop::sim_core::render::{Environment, PassId, RenderQueue};
use frontend_desktop::sim_core::{Capacities, Error, World, input::Input};
use frontend_desktop::winit::{event::MouseButton, event::WindowEvent, window::Window};
use frontend_desktop::{Game, Options, Shell, alloc_guard};

/// Draws egui's triangles, unclipped, from two buffers: their corners and the font's atlas.
#[derive(Default)]
struct Painter(OnceLock<wgpu::RenderPipeline>, Mutex<Option<[wgpu::Buffer; 2]>>);

impl CustomPass for Painter {
    fn record(&self, PassContext { device, encoder, target: view, format, .. }: PassContext<'_>) {
        let Some(buffers) = &*self.1.lock().unwrap() else { return };
        let entry = |binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() };
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let colours = &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
        alloc_guard::foreign(alloc_guard::Library::Wgpu, || {
            let pipeline = self.0.get_or_init(|| pipeline(device, format));
            let (layout, entries) = (&pipeline.get_bind_group_layout(0), &[0, 1].map(entry));
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
            let descriptor = wgpu::RenderPassDescriptor { color_attachments: colours, ..Default::default() };
            let mut pass = encoder.begin_render_pass(&descriptor);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..buffers[0].size() as u32 / 24, 0..1);
        });
    }
}

fn pipeline(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("egui.wgsl"));
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let targets = &[Some(wgpu::ColorTargetState { blend, ..format.into() })];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("egui"),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: <_>::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState { module, entry_point: None, compilation_options: <_>::default(), targets }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

struct Panel {
    egui: egui::Context,
    events: Vec<egui::Event>,
    cursor: egui::Pos2,
    device: wgpu::Device,
    painter: (Arc<Painter>, PassId),
    environment: Environment,
}

impl Game for Panel {
    fn tick(&mut self, _: &mut World<'_>, _: &Input) -> Result<(), Error> {
        Ok(())
    }

    fn draw(&self, _: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        queue.environment(&self.environment).and_then(|()| queue.pass(self.painter.1))
    }

    fn window_event(&mut self, _: &Window, event: &WindowEvent) -> bool {
        if let WindowEvent::CursorMoved { position, .. } = event {
            self.cursor = egui::pos2(position.x as f32, position.y as f32) / self.egui.pixels_per_point();
            self.events.push(egui::Event::PointerMoved(self.cursor));
        } else if let WindowEvent::MouseInput { state, button: MouseButton::Left, .. } = event {
            let (pos, button, pressed) = (self.cursor, egui::PointerButton::Primary, state.is_pressed());
            self.events.push(egui::Event::PointerButton { pos, button, pressed, modifiers: Default::default() });
        }
        self.egui.wants_pointer_input()
    }

    fn between_frames(&mut self, world: &World<'_>, shell: &mut Shell) {
        let size = egui::Vec2::from(shell.size().map(|side| side as f32)) / shell.scale();
        let mut input = egui::RawInput { events: std::mem::take(&mut self.events), ..Default::default() };
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(shell.scale());
        let output = self.egui.run(input, |egui| {
            egui::Window::new("Debug").show(egui, |ui| {
                ui.add(egui::Slider::new(&mut self.environment.exposure, 0.0..=2.0).text("Exposure"));
                ui.checkbox(&mut shell.paused, format!("Paused (tick {})", world.ticks()));
            });
        });
        let ([width, height], mut corners) =
            (self.egui.fonts(|it| it.font_image_size()).map(|it| it as f32), Vec::new());
        for clipped in self.egui.tessellate(output.shapes, output.pixels_per_point) {
            let egui::epaint::Primitive::Mesh(mesh) = clipped.primitive else { continue };
            for egui::epaint::Vertex { pos, uv, color } in mesh.indices.iter().map(|&at| mesh.vertices[at as usize]) {
                corners.extend([pos.x / size.x, pos.y / size.y, uv.x * width, uv.y * height].map(f32::to_le_bytes));
                corners.extend([color.to_array(), width.to_le_bytes()]);
            }
        }
        let (usage, mut buffers) = (wgpu::BufferUsages::STORAGE, self.painter.0.1.lock().unwrap());
        let upload = |words: Vec<[u8; 4]>| {
            let contents = words.as_flattened();
            self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        let kept = buffers.take().filter(|_| output.textures_delta.is_empty()).map(|[_, atlas]| atlas);
        let texels = || self.egui.fonts(|it| it.image()).pixels.iter().map(egui::Color32::to_array).collect();
        *buffers = (!corners.is_empty()).then(|| [upload(corners), kept.unwrap_or_else(|| upload(texels()))]);
    }
}

fn main() -> Result<(), frontend_desktop::Error> {
    let (egui, mut fonts) = (egui::Context::default(), egui::FontDefinitions::empty());
    fonts.font_data.insert("Hack".into(), egui::FontData::from_static(epaint_default_fonts::HACK_REGULAR).into());
    fonts.families.values_mut().for_each(|family| family.push("Hack".into()));
    egui.set_fonts(fonts);
    frontend_desktop::run(&Options::new("Debug panel"), Capacities::new(), |_, assets| {
        let (painter, device) = (Arc::new(Painter::default()), assets.content.device().clone());
        let painter = (painter.clone(), assets.content.add_custom_pass(Stage::Overlay, painter)?);
        Ok(Panel { egui, events: Vec::new(), cursor: egui::Pos2::ZERO, device, painter, environment: <_>::default() })
    })
    .map(drop)
}
