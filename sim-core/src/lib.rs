//! A game-simulation core that never allocates.
//!
//! - **No heap.** This crate does not link `alloc`. A [`World`] lives in one region that you lend it, sized by
//!   [`Capacities`]. A full pool is an [`Error`] from a create call, or a counted drop in a [`TickReport`].
//! - **Plain data.** [`World::save`] is a copy, and after [`World::restore`] the game continues bit for bit.
//! - **The same bits** on every [SIMD back end](lanes) and any number of [threads].
//!
//! ```
//! use sim_core::glam::vec3;
//! use sim_core::physics::{BodyDef, Shape};
//! use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial};
//!
//! const CAPACITIES: Capacities = Capacities::for_bodies(8);
//! let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
//! let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
//!
//! world.physics.create(&BodyDef::fixed(Shape::cuboid(10.0, 1.0, 10.0)).at(vec3(0.0, -1.0, 0.0)))?;
//! let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(vec3(0.0, 3.0, 0.0)))?;
//! for _ in 0..120 {
//!     world.tick(&Serial);
//! }
//! assert!((world.physics.body(ball)?.position.y - 0.5).abs() < 0.01);
//! # Ok::<(), sim_core::Error>(())
//! ```
//!
//! Units are metres, seconds, kilograms and radians.
//!
//! Threads, each subsystem but the physics and the tables, and each back end but the scalar one are Cargo features, on by
//! default. No feature changes a hash. `std` adds `OwnedWorld`, which needs no region from you.
#![no_std]
#![cfg_attr(
    not(feature = "default"),
    allow(dead_code, unused_imports, unused_macros, reason = "some of it serves only subsystems that are left out")
)]

#[cfg(any(test, feature = "std"))]
extern crate std;

#[cfg(feature = "animation")]
pub mod animation;
#[cfg(feature = "audio")]
pub mod audio;
mod capacities;
mod check;
mod error;
mod export;
pub mod input;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod invariant;
pub mod lanes;
pub mod memory;
#[cfg(feature = "navigation")]
pub mod navigation;
mod owners;
#[cfg(feature = "particles")]
pub mod particles;
pub mod physics;
mod plain;
mod position;
#[cfg(feature = "ragdolls")]
pub mod ragdolls;
mod random;
#[cfg(feature = "render")]
pub mod render;
mod report;
mod rounding;
mod settings;
mod snapshot;
#[cfg(feature = "steering")]
pub mod steering;
mod subsystem;
mod sync;
pub mod tables;
pub mod telemetry;
pub mod threads;
#[cfg(feature = "tilemaps")]
pub mod tilemap;
mod transform;
mod world;

pub use capacities::{Capacities, Capacity};
pub use error::{Error, ExportFault, SnapshotFault};
pub use export::apply_delta;
pub use memory::state::StreamName;
pub use random::Random;
pub use report::{Dropped, Effort, Phase, TickReport};
pub use settings::Settings;
pub use snapshot::{Difference, SnapshotRing};
pub use transform::Transform;
#[cfg(feature = "std")]
pub use world::OwnedWorld;
pub use world::World;
pub use {bytemuck, glam};

/// Raised by every change to the bits that a simulation produces. Two programs agree only if their revisions do.
pub const SIMULATION_REVISION: u32 = 10;
