//! What Evenframe reads and writes between frames: [scene] files, glTF levels and [replay]s.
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

mod error;
mod gltf;
mod mesh;
pub mod replay;
pub mod scene;

pub use error::Error;
pub use hecs;
pub use mesh::TriangleMesh;
