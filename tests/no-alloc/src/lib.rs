//! A static library with no global allocator. If anything in it links `alloc`, the compiler demands one; if anything
//! links `std`, there are two panic handlers.
#![cfg_attr(panic = "abort", no_std)]

#[cfg(planted)]
extern crate alloc;

use sample_rules::Autopilot;
use sim_core::memory::FixedRegion;
use sim_core::physics::{BodyDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Settings, World};

const CAPACITIES: Capacities = Capacities::for_bodies(4);

/// Drops a ball for some ticks, and returns the world's hash.
#[unsafe(no_mangle)]
pub extern "C" fn evenframe_drop(ticks: u32) -> u64 {
    let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
    let Ok(mut world) = World::new(&mut region, &CAPACITIES, &Settings::default()) else { return 0 };
    _ = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)));
    for _ in 0..ticks {
        world.tick(&Serial);
    }
    world.hash()
}

/// Has the autopilot play one tick of the sample game, and returns whether it could.
#[unsafe(no_mangle)]
pub fn evenframe_play(world: &mut World<'_>) -> bool {
    Autopilot::new(0).play(world).and_then(|input| sample_rules::tick(world, &[input])).is_ok()
}

// A test harness unwinds, and brings `std`'s handler.
#[cfg(panic = "abort")]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
