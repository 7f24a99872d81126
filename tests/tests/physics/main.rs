//! The physics against textbook results and against parry3d, over seeded sizes, speeds and angles.
#![allow(clippy::disallowed_methods, reason = "expected values may use any arithmetic")]

mod contacts;
mod fast_bodies;
mod free_motion;
mod kinematic;
mod meshes;
mod particles;
mod resting;
mod scenes;
mod sleep;

#[track_caller]
fn near(what: &str, got: f32, expected: f32, tolerance: f32) {
    assert!((got - expected).abs() <= tolerance, "{what} is {got}, expected {expected} ± {tolerance}");
}
