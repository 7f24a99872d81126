//! The render queue: what to draw in one frame, culled, sorted and batched, in the draw arena.
//!
//! It knows no GPU. Meshes, materials and textures are numbers that a renderer handed out, and a [`Frame`] is slices of
//! plain data for it to upload. Drawing only reads the world, so it never changes a hash.
//!
//! ```
//! # use sim_core::{Capacities, Settings, Transform, World, memory::FixedRegion, glam::{Vec3, vec3}};
//! use sim_core::render::{Camera, DrawLimits, Drawable, RenderQueue};
//! const LIMITS: DrawLimits = DrawLimits::new().with_instances(100);
//! const CAPACITIES: Capacities = Capacities::new().with_draw_bytes(LIMITS.bytes());
//! # let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
//! # let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
//! let (mesh, material) = (0, 0);
//! let tree = Drawable::new(mesh, material, Vec3::ZERO, 1.0);
//! let camera = Camera::new(1280, 720).looking_at(Vec3::ZERO, Vec3::NEG_Z);
//!
//! world.draw.rewind();
//! let mut queue = RenderQueue::new(&world, &LIMITS, &camera, 1.0)?;
//! for z in [-20.0, -10.0, 10.0] {
//!     queue.mesh(&tree, Transform::at(vec3(0.0, 0.0, z)));
//! }
//! let frame = queue.finish();
//! assert_eq!((frame.instances.len(), frame.opaque.len()), (2, 1));
//! # Ok::<(), sim_core::Error>(())
//! ```

mod camera;
mod environment;
mod frame;
mod frustum;
mod lights;
mod limits;
mod lines;
mod list;
mod meshes;
mod placements;
mod queue;
mod sorting;
mod sprites;
mod text;
mod tiles;

pub use self::camera::{Camera, Projection};
pub use self::environment::{Environment, Sky, ToneMapping};
pub use self::frame::{Batch, DroppedDraws, Frame, Instance, Line, SpriteBatch};
pub use self::frustum::Frustum;
pub use self::lights::{Light, Sun};
pub use self::limits::DrawLimits;
pub use self::meshes::{Drawable, ModelPart};
pub use self::placements::Placements;
pub use self::queue::RenderQueue;
pub use self::sprites::Sprite;
pub use self::text::{Font, Glyph, TextStyle};
pub use self::tiles::MapView;
