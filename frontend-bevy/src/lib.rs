//! Evenframe's physics as a Bevy plug-in.
//!
//! ```
//! use bevy::{prelude::*, time::TimeUpdateStrategy};
//! use frontend_bevy::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, PhysicsPlugins::default()));
//! app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
//!
//! app.world_mut().spawn((Collider::cuboid(20.0, 2.0, 20.0), Transform::from_xyz(0.0, -1.0, 0.0)));
//! let ball = app.world_mut().spawn((RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(0.0, 3.0, 0.0))).id();
//! (0..120).for_each(|_| app.update());
//! assert!((app.world().get::<Transform>(ball).unwrap().translation.y - 0.5).abs() < 0.01);
//! ```
//!
//! Components say what there is, and may be changed, added and removed at any time. Before each tick, what differs from
//! them is copied into the [`PhysicsWorld`]; after it, what moved is copied back. A value that is refused becomes a
//! [`PhysicsError`], and changes nothing.
#![expect(clippy::type_complexity, reason = "queries are spelt as types")]

mod collisions;
mod components;
#[cfg(feature = "gizmos")]
mod debug_render;
mod error;
mod frame;
mod geometry;
mod interpolation;
#[cfg(feature = "mesh")]
mod mesh;
mod plugin;
#[cfg(feature = "ggrs")]
mod rollback;
mod simulation;
mod spatial_query;
mod sync;

pub use sim_core;

pub use self::error::Refusal;
pub use self::prelude::*;

/// All that most games need.
pub mod prelude {
    pub use sim_core::physics::{AxisDef, EngineDef, JointAxis, JointKind, Motor, Spring, Suspension};

    pub use crate::collisions::{CollisionEnd, CollisionStart, Collisions, Impact, JointBroken};
    pub use crate::components::body::*;
    pub use crate::components::character::*;
    pub use crate::components::collider::*;
    pub use crate::components::forces::*;
    pub use crate::components::joint::*;
    pub use crate::components::vehicle::*;
    #[cfg(feature = "gizmos")]
    pub use crate::debug_render::{PhysicsDebugPlugin, PhysicsGizmos};
    pub use crate::error::PhysicsError;
    pub use crate::interpolation::NoTransformEasing;
    #[cfg(feature = "mesh")]
    pub use crate::mesh::{ColliderConstructor, ColliderConstructorHierarchy};
    pub use crate::plugin::{PhysicsPlugins, PhysicsSystems};
    #[cfg(feature = "ggrs")]
    pub use crate::rollback::PhysicsRollbackPlugin;
    pub use crate::simulation::{Gravity, PhysicsWorld};
    pub use crate::spatial_query::{QueryHit, SpatialQuery, SpatialQueryFilter};
}
