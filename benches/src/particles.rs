//! Particle integration: position and velocity under gravity, with drag or without.

use std::hint::black_box;

use sim_core::glam::Vec3;
use sim_core::lanes::{BLOCK_LANES, Block, Kernel, Lanes, Simd, offsets};
use sim_core::particles::{Pool, Spray};
use sim_core::threads::Serial;
use sim_core::{Capacities, OwnedWorld, Settings, internals};

use crate::{GRAVITY, TICK_SECONDS};

/// So slight that no speed decays to a denormal, which would slow the contenders that do not flush them.
const DRAG: f32 = 1e-4;

#[inline]
fn step<const DRAGGED: bool>(position: &mut Vec3, velocity: &mut Vec3, gravity: Vec3, retained: f32) {
    *velocity = if DRAGGED { *velocity * retained } else { *velocity } + gravity * TICK_SECONDS;
    *position += *velocity * TICK_SECONDS;
}

fn retained() -> f32 {
    black_box(1.0 - DRAG * TICK_SECONDS)
}

/// The core's own kernel, in a real world.
pub fn evenframe<const DRAGGED: bool>(count: u32, simd: Simd) -> impl FnMut() {
    let capacities = Capacities::new().with_particles(count);
    let mut world = OwnedWorld::new(&capacities, &Settings::default()).unwrap();
    world.set_simd(simd);
    world.particles.set_drag(Pool::Simulated, if DRAGGED { DRAG } else { 0.0 }).unwrap();
    world.particles.burst(&Spray::default(), count).unwrap();
    move || internals::integrate_particles(black_box(&mut world))
}

/// A whole tick of a pool that four emitters keep at `count`, with lives of two seconds.
pub fn whole_update(count: u32, simd: Simd) -> impl FnMut() {
    let capacities = Capacities::new().with_particles(count + count / 64).with_emitters(4);
    let mut world = OwnedWorld::new(&capacities, &Settings::default()).unwrap();
    world.set_simd(simd);
    for life in [1.9, 2.0, 2.0, 2.1] {
        let spray = Spray::default().with_life(life).with_speed(6.0);
        world.particles.add_emitter(&spray, count as f32 / 4.0 / life).unwrap();
    }
    // For several lifetimes, since the order of the rows settles slowly.
    (0..1000).for_each(|_| _ = world.tick(&Serial));
    assert!(world.particles.streams(Pool::Simulated).len().abs_diff(count as usize) <= 8);
    move || _ = black_box(&mut world).tick(&Serial)
}

/// A hecs query over glam vectors.
pub fn hecs<const DRAGGED: bool>(count: u32) -> impl FnMut() {
    struct Position(Vec3);
    struct Velocity(Vec3);
    let mut world = hecs::World::new();
    world.spawn_batch((0..count).map(|_| (Position(Vec3::ZERO), Velocity(Vec3::ONE)))).for_each(drop);
    move || {
        let (gravity, retained) = (black_box(GRAVITY), retained());
        for (position, velocity) in black_box(&mut world).query_mut::<(&mut Position, &mut Velocity)>() {
            step::<DRAGGED>(&mut position.0, &mut velocity.0, gravity, retained);
        }
    }
}

/// An array of 40-byte structs, which also hold what integration does not need.
pub fn structs<const DRAGGED: bool>(count: u32) -> impl FnMut() {
    let mut particles = vec![(Vec3::ZERO, Vec3::ONE, [0_u32; 4]); count as usize];
    assert_eq!(size_of_val(&particles[0]), 40);
    move || {
        let (gravity, retained) = (black_box(GRAVITY), retained());
        black_box(&mut particles)
            .iter_mut()
            .for_each(|(position, velocity, _)| step::<DRAGGED>(position, velocity, gravity, retained));
    }
}

/// The limit: multiplying 24 bytes for each particle in place, with the widest instructions.
pub fn scaling(count: u32) -> impl FnMut() {
    struct Scale<'a>(&'a mut [Block], f32);
    impl Kernel for Scale<'_> {
        type Output = ();

        #[inline(always)]
        fn run<L: Lanes>(self) {
            for block in self.0 {
                for lane in offsets::<L>() {
                    block.set(lane, block.get::<L>(lane) * self.1);
                }
            }
        }
    }
    let (mut blocks, simd) = (vec![Block([1.0; 16]); 6 * count as usize / BLOCK_LANES], Simd::widest());
    move || simd.run(Scale(black_box(&mut blocks), retained()))
}
