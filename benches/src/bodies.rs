//! One tick of free, spinning bodies.
//!
//! Ours is the whole solver with no contacts: forces, inertia, four sub-steps, speed caps and sleep timers. The others
//! are the least that a game could write for itself: four sub-steps of gravity and turning.
#![allow(clippy::disallowed_methods, reason = "the baselines use glam as a game would")]

use std::hint::black_box;

use sim_core::glam::{Quat, Vec3};
use sim_core::lanes::Simd;
use sim_core::physics::{BodyDef, Shape};
use sim_core::{Capacities, OwnedWorld, Settings, internals};

use crate::{GRAVITY, TICK_SECONDS};

const SUB_STEPS: u32 = 4;

#[inline]
fn step(position: &mut Vec3, rotation: &mut Quat, velocity: &mut Vec3, spin: Vec3) {
    let seconds = TICK_SECONDS / SUB_STEPS as f32;
    for _ in 0..SUB_STEPS {
        *velocity += GRAVITY * seconds;
        *position += *velocity * seconds;
        *rotation = (*rotation + Quat::from_vec4((spin * (seconds / 2.0)).extend(0.0)) * *rotation).normalize();
    }
}

/// The core's solver, in a real world.
pub fn evenframe(count: u32, simd: Simd) -> impl FnMut() {
    let capacities = Capacities::new().with_bodies(count);
    let mut world = OwnedWorld::new(&capacities, &Settings::default()).unwrap();
    world.set_simd(simd);
    for _ in 0..count {
        world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).with_spin(Vec3::ONE)).unwrap();
    }
    move || internals::solve(black_box(&mut world))
}

/// A hecs query over glam vectors.
pub fn hecs(count: u32) -> impl FnMut() {
    struct Position(Vec3);
    struct Velocity(Vec3);
    struct Spin(Vec3);
    let mut world = hecs::World::new();
    let body = |_| (Position(Vec3::ZERO), Quat::IDENTITY, Velocity(Vec3::ZERO), Spin(Vec3::ONE));
    world.spawn_batch((0..count).map(body)).for_each(drop);
    move || {
        let query = black_box(&mut world).query_mut::<(&mut Position, &mut Quat, &mut Velocity, &Spin)>();
        for (position, rotation, velocity, spin) in query {
            step(&mut position.0, rotation, &mut velocity.0, spin.0);
        }
    }
}

/// An array of 40-byte structs, beside one of spins.
pub fn structs(count: u32) -> impl FnMut() {
    let mut bodies = vec![(Vec3::ZERO, Quat::IDENTITY.to_array(), Vec3::ZERO); count as usize];
    let spins = vec![Vec3::ONE; count as usize];
    assert_eq!(size_of_val(&bodies[0]), 40);
    move || {
        for ((position, stored, velocity), &spin) in black_box(&mut bodies).iter_mut().zip(&spins) {
            let mut rotation = Quat::from_array(*stored);
            step(position, &mut rotation, velocity, spin);
            *stored = rotation.to_array();
        }
    }
}
