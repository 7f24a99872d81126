//! What Evenframe reads and writes between frames: [scene] files, [replay]s, and [`Asset`]s: glTF [model]s,
//! Tiled [`Map`]s and [`Audio`], from their sources or cooked.
//!
//! ```
//! use sim_assets::scene::Scene;
//! use sim_core::{memory::HeapRegion, threads::Serial};
//!
//! let scene = Scene::parse("[[body]]\nname = 'ball'\nshape = { sphere = 0.5 }", "drop.toml".as_ref())?;
//! let mut region = HeapRegion::new(&scene.capacities()?)?;
//! let (mut world, stage) = scene.realise(&mut region)?;
//! for _ in 0..scene.ticks {
//!     stage.apply_events(&mut world)?;
//!     world.tick(&Serial);
//! }
//! let ball = stage.named(&world, "ball").next().unwrap();
//! assert!(world.physics.body(ball)?.position.y < -400.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod asset;
mod audio;
mod cooked;
mod decomposition;
#[doc(hidden)]
pub mod effort;
mod environment_map;
mod error;
mod expansion;
#[doc(hidden)]
pub mod files;
mod font;
mod geometry;
mod gltf;
mod map;
mod mesh;
pub mod model;
pub mod replay;
#[cfg(feature = "scenes")]
pub mod scene;
mod texture;
mod tiled;
#[doc(hidden)]
pub mod timing;

pub use asset::Asset;
pub use audio::Audio;
pub use cooked::VERSION as COOKED_VERSION;
pub use decomposition::Decomposition;
pub use environment_map::EnvironmentMap;
pub use error::{Error, Invalid};
pub use font::FontAtlas;
pub use geometry::Geometry;
pub use map::Map;
pub use mesh::TriangleMesh;
pub use model::Model;
pub use texture::{Texture, TextureFormat};
