//! The plug-in as a game sees it. They are one program, since each would take as long to link.
#![expect(clippy::disallowed_methods, reason = "the answers are worked out apart from the state")]

mod allocations;
mod bodies;
mod carrying;
mod colliders;
mod collisions;
mod edits;
mod game;
#[cfg(feature = "gizmos")]
mod gizmos;
mod interpolation;
mod joints;
mod manual;
#[cfg(feature = "mesh")]
mod meshes;
mod pile;
mod players;
mod queries;
mod refusals;
#[cfg(feature = "ggrs")]
mod rollback;
