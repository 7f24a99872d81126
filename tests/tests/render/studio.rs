//! A world and some content to take pictures of.

use std::sync::Mutex;

use render_wgpu::{Content, FrameReport, Gpu, Offscreen, Picture, Quality, Renderer, Shader, Viewport, Wgsl};
use sim_assets::Geometry;
use sim_assets::model::Material;
use sim_core::glam::{Vec3, vec3};
use sim_core::render::{Camera, DrawLimits, Drawable, Environment, RenderQueue, Sky, Sun, ToneMapping};
use sim_core::{Capacities, OwnedWorld, Settings};
use tests::*;

pub const LIMITS: DrawLimits = DrawLimits::new()
    .with_instances(3000)
    .with_joints(32)
    .with_morph_weights(8)
    .with_pose_bytes(1 << 14)
    .with_lights(1000)
    .with_sprites(20_000)
    .with_lines(2000);
pub const SUN: Sun = Sun::new(vec3(1.0, -1.6, -0.8), Vec3::splat(2.5));
/// A pixel is then just the sRGB of the light that the lamps send it.
pub const DARKROOM: Environment = Environment::new(Sky::uniform(Vec3::ZERO)).with_tone_mapping(ToneMapping::None);

/// Renderers that are not in use. Building one's pipelines takes longer than most tests.
static IDLE: Mutex<Vec<Renderer>> = Mutex::new(Vec::new());

pub struct Studio {
    pub gpu: &'static Gpu,
    pub world: OwnedWorld,
    pub content: Content,
    pub quality: Quality,
    pub camera: Camera,
    pub report: FrameReport,
}

impl Studio {
    pub fn new() -> Option<Self> {
        let capacities = Capacities::for_bodies(16).with_shapes(4).with_shape_bytes(1 << 16).with_joints(1);
        let capacities = capacities.with_particles(2000).with_cosmetic_particles(2000).with_emitters(2);
        let capacities = capacities.with_rigs(1).with_rig_bytes(PUPPET_BYTES).with_animators(1);
        let capacities = capacities.with_tilemaps(1).with_tilemap_bytes(1 << 20).with_draw_bytes(LIMITS.bytes());
        gpu().map(|gpu| Self {
            gpu,
            world: world_with(capacities, Settings::default()),
            content: Content::new(&gpu.device, &gpu.queue),
            quality: Quality::LOW,
            camera: Camera::new(160, 120).looking_at(vec3(0.0, 1.2, 3.2), Vec3::ZERO),
            report: FrameReport::default(),
        })
    }

    pub fn shape(&mut self, geometry: &Geometry, material: &Material) -> Drawable {
        self.content.add_shape(geometry, material).unwrap()
    }

    pub fn custom_shape(&mut self, geometry: &Geometry, material: &Material, wgsl: &str) -> (Drawable, Shader) {
        let (material, shader) = self.content.add_custom_material(material, &Wgsl::new("test.wgsl", wgsl)).unwrap();
        let mesh = self.content.add_mesh(&geometry.primitive()).unwrap();
        (self.content.drawable(mesh, material).unwrap(), shader)
    }

    /// A wide slab whose top is at the origin.
    pub fn floor(&mut self) -> Drawable {
        let mut slab = Geometry::default();
        slab.add(&Geometry::cuboid(40.0, 0.5, 40.0), sim_core::Transform::at(Vec3::NEG_Y * 0.5));
        self.shape(&slab, &Material::coloured([0.5; 3]).with_finish(0.0, 1.0))
    }

    fn renderer(&self) -> Renderer {
        let (gpu, kind) = (self.gpu, |it: Quality| (it.msaa, it.occlusion_slices > 0));
        let idle = IDLE.lock().unwrap().extract_if(.., |it| kind(it.quality()) == kind(self.quality)).next();
        let mut renderer =
            idle.unwrap_or_else(|| Renderer::new(&gpu.device, &gpu.queue, Offscreen::FORMAT, self.quality).unwrap());
        renderer.set_quality(self.quality).unwrap();
        renderer.reserve(&LIMITS, self.world.capacities()).unwrap();
        renderer
    }

    pub fn shoot_viewports(&mut self, viewports: &[Viewport], fill: impl Fn(&mut RenderQueue<'_>, usize)) -> Picture {
        let (mut renderer, whole) = (self.renderer(), self.camera.size.into());
        let target = Offscreen::new(self.gpu, whole).unwrap();
        renderer.set_viewports(viewports).unwrap();
        for (index, [width, height]) in viewports.iter().map(|viewport| viewport.size(whole)).enumerate() {
            self.world.draw.rewind();
            let mut queue = RenderQueue::new(&self.world, &LIMITS, &Camera::new(width, height), 1.0).unwrap();
            fill(&mut queue, index);
            renderer.render_viewport(&self.content, &queue.finish(), target.view(), index).unwrap();
        }
        renderer.set_viewports(&[]).unwrap();
        IDLE.lock().unwrap().push(renderer);
        target.read(self.gpu).unwrap()
    }

    /// Fails if wgpu has anything to report.
    pub fn shoot(&mut self, fill: impl FnOnce(&mut RenderQueue<'_>)) -> Picture {
        let (gpu, mut renderer) = (self.gpu, self.renderer());
        self.world.draw.rewind();
        let mut queue = RenderQueue::new(&self.world, &LIMITS, &self.camera, 1.0).unwrap();
        fill(&mut queue);
        let (frame, target) = (queue.finish(), Offscreen::new(gpu, self.camera.size.into()).unwrap());
        assert_eq!(frame.dropped.total(), 0);
        self.report = renderer.render(&self.content, &frame, target.view()).unwrap();
        let picture = target.read(gpu).unwrap();
        IDLE.lock().unwrap().push(renderer);
        picture
    }
}

pub fn pixel(picture: &Picture, x: u32, y: u32) -> [u8; 4] {
    picture.pixels[(y * picture.size[0] + x) as usize]
}

pub fn apart(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}

/// How many pixels differ by more than `tolerance` in some channel.
pub fn differing(a: &[[u8; 4]], b: &[[u8; 4]], tolerance: u8) -> usize {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).filter(|(a, b)| apart(**a, **b) > tolerance).count()
}

pub fn srgb(light: f32) -> u8 {
    (255.0 * if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055 }).round()
        as u8
}
