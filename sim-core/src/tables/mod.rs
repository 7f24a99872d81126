//! The game's own tables: rows of a struct, stored as one aligned column for each field.
//!
//! Tables are state. Snapshots and hashes cover their living rows, and nothing here allocates.
//!
//! ```
//! use sim_core::glam::Vec3;
//! use sim_core::{Capacities, Settings, World, memory::FixedRegion};
//!
//! sim_core::table! {
//!     struct Ship {
//!         position: Vec3,
//!         velocity: Vec3,
//!         hull: i32,
//!     }
//! }
//!
//! sim_core::kernel! {
//!     /// Runs on as many ships at once as the CPU has lanes.
//!     fn drift(Ship { mut position, velocity }, seconds: f32) {
//!         position += velocity * seconds;
//!     }
//! }
//!
//! const CAPACITIES: Capacities = Capacities::new().with_table::<Ship>(100);
//! let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
//! let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
//!
//! let mut ships = world.tables.reserve::<Ship>(100)?;
//! let scout = ships.create(Ship { position: Vec3::ZERO, velocity: Vec3::X, hull: 3 })?;
//! ships.run(drift(2.0));
//! ships.update(scout, |ship| ship.hull -= 1)?;
//! assert_eq!(ships.get(scout)?.position.x, 2.0);
//! assert_eq!(ships.columns().hull, [2]);
//! # Ok::<(), sim_core::Error>(())
//! ```

mod declare;
mod field;
mod id;
mod later;
mod loops;
mod storage;
mod store;
mod table;

pub(crate) use self::declare::origin_of;
pub use self::declare::{Row, RowKernel};
pub use self::field::{Field, LaneField};
pub use self::id::Id;
pub use self::later::Later;
pub use self::store::{RowSet, Tables};
pub use self::table::{Table, TableView};
pub use crate::plain::Plain;

/// What the macros expand to. It is not covered by any compatibility promise.
#[doc(hidden)]
pub mod plumbing {
    pub use super::declare::key_of;
    pub use super::field::{Cursor, lanes_of, set_lanes};
    pub use crate::threads::split::Split;
}
