//! The render queue: what to draw in one frame, culled, sorted and batched, in the draw arena.
//!
//! It knows no GPU. Meshes, materials and images are handles that a renderer handed out, and a [`Frame`] is slices of
//! plain data for it to upload. Drawing only reads the world, so it never changes a hash.
//!
//! [`RenderQueue`] has an example.

mod camera;
#[cfg(feature = "cloth")]
mod cloth;
mod environment;
mod fog;
mod frame;
mod frustum;
mod ids;
mod lights;
mod limits;
mod lines;
mod list;
mod meshes;
mod particles;
mod placements;
mod queue;
mod sorting;
mod sprites;
mod text;
mod tiles;
#[cfg(feature = "water")]
mod water;
#[cfg(feature = "vehicles")]
mod wheels;

pub use self::camera::{Camera, Projection};
pub use self::environment::{Environment, Sky, ToneMapping};
pub use self::fog::Fog;
pub use self::frame::{Batch, DroppedDraws, Frame, Instance, Line, SpriteBatch};
pub use self::frustum::Frustum;
pub use self::ids::{EnvironmentMapId, ImageId, MaterialId, MeshId, PassId};
pub use self::lights::{Light, Sun};
pub use self::limits::DrawLimits;
pub use self::meshes::{Drawable, ModelPart};
pub use self::particles::ParticleStyle;
pub use self::placements::Placements;
pub use self::queue::RenderQueue;
pub use self::sprites::Sprite;
pub use self::text::{Font, Glyph, TextStyle};
pub use self::tiles::MapView;
