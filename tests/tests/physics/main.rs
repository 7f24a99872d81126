//! The physics against textbook results and against parry3d, over seeded sizes, speeds and angles.
#![allow(clippy::disallowed_methods, reason = "expected values may use any arithmetic")]

mod chains;
mod characters;
mod cloth;
mod colliders;
mod contacts;
mod drives;
mod effort;
mod events;
mod fast_bodies;
mod filters;
mod free_motion;
mod impacts;
mod joint_frames;
mod joints;
mod kinematic;
mod large_worlds;
mod machines;
mod meshes;
mod moving_targets;
mod oracle;
mod overrides;
mod particles;
mod queries;
mod ranges;
mod resting;
mod round_shapes;
mod scenes;
mod seams;
mod shapes;
mod sleep;
mod throws;
mod vehicles;
mod water;
mod weight;

#[track_caller]
fn near(what: &str, got: f32, expected: f32, tolerance: f32) {
    assert!((got - expected).abs() <= tolerance, "{what} is {got}, expected {expected} ± {tolerance}");
}
