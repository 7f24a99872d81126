//! The renderer: what lasts between frames, and one frame's course.

use sim_core::Capacities;
use sim_core::render::{DrawLimits, Frame};
use wgpu::{TextureFormat, TextureFormatFeatureFlags};

use crate::device::{Recorder, make};
use crate::frame::{Casters, FrameBuffers, Globals, MOST_CASCADES, Room, Shadows};
use crate::graph::{self, Steps};
use crate::passes::{Drawing, Output, Passes, Scene, custom};
use crate::{Content, Error, Quality, Stage, Viewport};

/// Draws frames on one device, to targets of one format. wgpu's default limits are enough, and it needs no feature.
///
/// ```
/// # use render_wgpu::{Content, Gpu, Offscreen, Quality, Renderer};
/// # use sim_core::render::{Camera, DrawLimits, RenderQueue, Sprite};
/// # use sim_core::{Capacities, Settings, World, glam::Vec2, memory::HeapRegion};
/// # let Ok(gpu) = Gpu::headless() else { return Ok(()) };
/// # let limits = DrawLimits::new().with_sprites(1);
/// # let capacities = Capacities::new().with_draw_bytes(limits.bytes());
/// # let mut region = HeapRegion::new(&capacities)?;
/// # let world = World::new(&mut region, &capacities, &Settings::default())?;
/// let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Offscreen::FORMAT, Quality::LOW)?;
/// renderer.reserve(&limits, &capacities)?;
/// let (content, target) = (Content::new(&gpu.device, &gpu.queue), Offscreen::new(&gpu, [16, 16])?);
///
/// let mut queue = RenderQueue::new(&world, &limits, &Camera::new(16, 16), 1.0)?;
/// queue.sprite(Sprite::panel(Vec2::ZERO, Vec2::splat(8.0), [255, 0, 0, 255]));
/// renderer.render(&content, &queue.finish(), target.view())?;
/// assert_eq!(target.read(&gpu)?.pixels[4 * 16 + 4], [255, 0, 0, 255]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    format: TextureFormat,
    quality: Quality,
    size: [u32; 2],
    passes: Passes,
    viewports: Vec<Viewport>,
    /// For each size of picture: first the whole target's, and then the viewports'.
    steps: Vec<([u32; 2], Steps)>,
    buffers: FrameBuffers,
    casters: Casters,
    #[cfg(feature = "internals")]
    is_planted: bool,
}

/// What one frame asked of the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameReport {
    /// Render and compute passes.
    pub passes: u32,
    /// Over all of those.
    pub draw_calls: u32,
}

impl Renderer {
    /// Builds every pipeline. It has room for nothing until it is told to [`reserve`](Self::reserve) some.
    /// A device whose limits are too low is refused, with the limit to raise.
    ///
    /// Prefer a `format` that is not sRGB, such as `Bgra8Unorm`. It is given sRGB numbers all the same, and sprites
    /// then blend as they do in an image editor. An sRGB or a float format is given light.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: TextureFormat,
        quality: Quality,
    ) -> Result<Self, Error> {
        let features = format.guaranteed_format_features(device.features());
        if !features.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
            || !features.flags.contains(TextureFormatFeatureFlags::BLENDABLE)
        {
            return Err(Error::WrongTarget { reason: "its format is not one that colours can be blended into" });
        }
        check_quality(device, &quality)?;
        make::checked(device, || {
            let (passes, size) = (Passes::new(device, format, &quality), [1, 1]);
            Ok(Self {
                device: device.clone(),
                queue: queue.clone(),
                format,
                quality,
                size,
                viewports: Vec::new(),
                steps: vec![(size, Steps::new(device, &passes, graph::plan(size, &quality), None))],
                passes,
                buffers: FrameBuffers::new(device, Room::default())?,
                casters: Casters::new(0)?,
                #[cfg(feature = "internals")]
                is_planted: false,
            })
        })
    }

    /// Makes room for any frame from a queue with these limits, and for the particles of a world with these capacities.
    pub fn reserve(&mut self, limits: &DrawLimits, capacities: &Capacities) -> Result<(), Error> {
        let room = Room::new(limits, capacities);
        if room != self.buffers.room {
            let buffers = make::checked(&self.device, || FrameBuffers::new(&self.device, room))?;
            buffers.warm_up(&self.device, &self.queue);
            (self.buffers, self.casters) = (buffers, Casters::new(room.instances)?);
        }
        Ok(())
    }

    /// Makes its own targets for pictures of this size, if they are not so already.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<(), Error> {
        if size != self.size {
            make::check_size(&self.device, "a side of the picture", size)?;
            (self.steps, self.size) = (self.compile(size, &self.quality, &self.viewports)?, size);
        }
        Ok(())
    }

    /// The parts of the target that [`render_viewport`](Self::render_viewport) draws to.
    pub fn viewports(&self) -> &[Viewport] {
        &self.viewports
    }

    /// Makes its own targets for these, if they have changed.
    pub fn set_viewports(&mut self, viewports: &[Viewport]) -> Result<(), Error> {
        if viewports != self.viewports {
            (self.steps, self.viewports) = (self.compile(self.size, &self.quality, viewports)?, viewports.to_vec());
        }
        Ok(())
    }

    /// What it draws with.
    pub fn quality(&self) -> Quality {
        self.quality
    }

    /// Takes effect from the next frame. All that the new quality needs is built here.
    pub fn set_quality(&mut self, quality: Quality) -> Result<(), Error> {
        check_quality(&self.device, &quality)?;
        if quality == self.quality {
            return Ok(());
        }
        let needs_pipelines =
            (self.quality.msaa, self.quality.has_depth_pass()) != (quality.msaa, quality.has_depth_pass());
        let scene = make::checked(&self.device, || Ok(needs_pipelines.then(|| Scene::new(&self.device, &quality))))?;
        let old_scene = scene.map(|scene| std::mem::replace(&mut self.passes.scene, scene));
        let compiled = self
            .compile(self.size, &quality, &self.viewports)
            .map(|steps| (self.steps, self.quality) = (steps, quality));
        if let Some(scene) = old_scene.filter(|_| compiled.is_err()) {
            self.passes.scene = scene;
        }
        compiled
    }

    /// Draws a frame over the whole of `target`, and submits it. The target is as large as the frame's camera says.
    ///
    /// It does not allocate, unless that size has changed with no call of [`resize`](Self::resize). A frame that is
    /// refused draws nothing.
    pub fn render(
        &mut self,
        content: &Content,
        frame: &Frame<'_>,
        target: &wgpu::TextureView,
    ) -> Result<FrameReport, Error> {
        self.draw(content, frame, target, Viewport::WHOLE, Some(wgpu::Color::TRANSPARENT))
    }

    /// The same for one of the [viewports](Self::set_viewports), whose [size](Viewport::size) the frame's camera has.
    /// The first clears all of the target to black, and each is blended over what is there.
    pub fn render_viewport(
        &mut self,
        content: &Content,
        frame: &Frame<'_>,
        target: &wgpu::TextureView,
        index: usize,
    ) -> Result<FrameReport, Error> {
        let viewport = self.viewports.get(index).copied();
        let viewport =
            viewport.ok_or(Error::WrongTarget { reason: "Renderer::set_viewports was given no such viewport" })?;
        self.draw(content, frame, target, viewport, (index == 0).then_some(wgpu::Color::BLACK))
    }

    /// The same as [`render`](Self::render), but what the target holds shows through a transparent background. It
    /// suits a HUD over viewports.
    pub fn render_over(
        &mut self,
        content: &Content,
        frame: &Frame<'_>,
        target: &wgpu::TextureView,
    ) -> Result<FrameReport, Error> {
        self.draw(content, frame, target, Viewport::WHOLE, None)
    }

    fn draw(
        &mut self,
        content: &Content,
        frame: &Frame<'_>,
        view: &wgpu::TextureView,
        viewport: Viewport,
        clear: Option<wgpu::Color>,
    ) -> Result<FrameReport, Error> {
        let whole = [view.texture().width(), view.texture().height()];
        let (corner, size) = (viewport.corner(whole), viewport.size(whole));
        self.check_target(frame, view.texture(), size)?;
        self.buffers.room.check(frame)?;
        content.check(frame)?;
        self.resize(whole)?;

        content.upload_parameters();
        let map = frame.environment.map.map(|map| &content.environment_maps[map.index()]);
        self.buffers.bind_environment_map(&self.device, map);
        let mut shadows = Shadows::fit(frame, &self.quality);
        self.casters.find(frame, &mut shadows);
        self.buffers.write(
            &self.queue,
            frame,
            &Globals::new(frame, &self.quality, &shadows, corner),
            self.casters.entries(),
        );
        #[cfg(feature = "internals")]
        crate::device::in_wgpu(|| self.is_planted.then(|| std::hint::black_box(Vec::<u8>::with_capacity(99))));

        let output = Output { view, format: self.format, corner, clear };
        let drawing =
            Drawing { frame, content, buffers: &self.buffers, casters: &self.casters, cascades: shadows.count, output };
        let mut recorder = Recorder::new(&self.device, &self.buffers.group);
        let Room { instances, particles, lines, .. } = Room::of(frame);
        let has_scene = instances + particles + lines > 0 || content.passes_at(frame, Stage::Scene).next().is_some();
        let (_, steps) = self.steps.iter().find(|steps| steps.0 == size).expect("each viewport's size is compiled");
        match frame.environment.background.filter(|_| !has_scene) {
            Some(background) => self.passes.sprites.record_alone(&mut recorder, &drawing, background),
            None => steps.record(&mut recorder, &self.passes, &drawing),
        }
        custom::record_overlays(&mut recorder, &drawing);
        Ok(recorder.submit(&self.queue))
    }

    /// The frame graph as it is now compiled, in Graphviz's DOT.
    pub fn dot(&self) -> String {
        self.steps[0].1.schedule.dot()
    }

    /// Makes each frame allocate where only a walk of the stack can tell that the allocation is ours.
    #[cfg(feature = "internals")]
    #[doc(hidden)]
    pub fn plant_allocation(&mut self) {
        self.is_planted = true;
    }

    fn compile(
        &self,
        whole: [u32; 2],
        quality: &Quality,
        viewports: &[Viewport],
    ) -> Result<Vec<([u32; 2], Steps)>, Error> {
        make::checked(&self.device, || {
            let mut all: Vec<([u32; 2], Steps)> = Vec::new();
            for size in [whole].into_iter().chain(viewports.iter().map(|viewport| viewport.size(whole))) {
                if all.iter().all(|steps| steps.0 != size) {
                    let first = all.first().map(|first| &first.1);
                    all.push((size, Steps::new(&self.device, &self.passes, graph::plan(size, quality), first)));
                }
            }
            Ok(all)
        })
    }

    fn check_target(&self, frame: &Frame<'_>, texture: &wgpu::Texture, size: [u32; 2]) -> Result<(), Error> {
        let reason = if frame.camera.size.to_array() != size {
            "its size is not the camera's"
        } else if texture.format().remove_srgb_suffix() != self.format.remove_srgb_suffix() {
            "its format is not the one that the renderer was made for"
        } else if texture.sample_count() != 1 || !texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
            "it must have one sample, and the usage RENDER_ATTACHMENT"
        } else {
            return Ok(());
        };
        Err(Error::WrongTarget { reason })
    }
}

fn check_quality(device: &wgpu::Device, quality: &Quality) -> Result<(), Error> {
    Error::check_range("shadow_cascades", quality.shadow_cascades.into(), 0, MOST_CASCADES as u64)?;
    Error::check_range(
        "shadow_texels",
        quality.shadow_texels.into(),
        64,
        device.limits().max_texture_dimension_2d.into(),
    )?;
    Error::check_range("occlusion_slices", quality.occlusion_slices.into(), 0, 8)
}
