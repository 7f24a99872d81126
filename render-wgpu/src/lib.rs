//! Draws a [render queue's frame](sim_core::render::Frame) with wgpu. It knows no game and no window.
//!
//! [`Renderer::render`] makes no heap allocation of its own, from the first frame. Those that wgpu makes inside itself
//! are marked as [foreign](alloc_guard::foreign). Everything else here is for between frames, and allocates.
//!
//! ```no_run
//! use render_wgpu::{Content, Gpu, Offscreen, Quality, Renderer};
//! use sim_assets::{Geometry, model::Material};
//! use sim_core::glam::{Vec3, vec3};
//! use sim_core::render::{Camera, DrawLimits, RenderQueue};
//! use sim_core::{Capacities, Settings, Transform, World, memory::HeapRegion};
//!
//! let limits = DrawLimits::new().with_instances(10);
//! let capacities = Capacities::new().with_draw_bytes(limits.bytes());
//! let mut region = HeapRegion::new(&capacities)?;
//! let world = World::new(&mut region, &capacities, &Settings::default())?;
//!
//! let gpu = Gpu::headless()?; // Or use a device and a queue of your own.
//! let mut content = Content::new(&gpu.device, &gpu.queue);
//! let ball = content.add_shape(&Geometry::sphere(1.0), &Material::coloured([0.8, 0.1, 0.1]))?;
//! let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Offscreen::FORMAT, Quality::HIGH)?;
//! renderer.reserve(&limits, &capacities)?;
//! let target = Offscreen::new(&gpu, [640, 360])?;
//!
//! let camera = Camera::new(640, 360).looking_at(vec3(0.0, 1.0, 4.0), Vec3::ZERO);
//! let mut queue = RenderQueue::new(&world, &limits, &camera, 1.0)?;
//! queue.mesh(&ball, Transform::IDENTITY);
//! renderer.render(&content, &queue.finish(), target.view())?;
//! target.read(&gpu)?.save("ball.png".as_ref())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod content;
mod custom;
mod device;
mod error;
mod frame;
mod graph;
mod passes;
mod quality;
mod renderer;
mod viewport;

pub use content::{Content, DrawnModel, Filter, Typeface};
pub use custom::{CustomPass, PassContext, SceneTextures, Shader, Stage, Wgsl};
#[doc(hidden)]
pub use device::block_on;
pub use device::{Gpu, Offscreen, Picture};
pub use error::Error;
pub use quality::Quality;
pub use renderer::{FrameReport, Renderer};
pub use viewport::Viewport;
pub use wgpu;
