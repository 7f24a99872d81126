//! A world on a microcontroller, with no operating system and no heap. The region is a `static`.
//!
//! ```sh
//! rustup target add thumbv7em-none-eabihf
//! RUSTFLAGS="-C link-arg=-Tlink.x -L sim-core/examples/bare_metal" \
//!     cargo build --profile small -p sim-core --no-default-features --example bare_metal --target thumbv7em-none-eabihf
//! ```
//!
//! `memory.x` says where the chip's flash and RAM are. On a desktop the same code runs, and prints its hash.
#![cfg_attr(target_os = "none", no_std, no_main)]

use sim_core::glam::Vec3;
use sim_core::memory::FixedRegion;
use sim_core::physics::{BodyDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};
use static_cell::ConstStaticCell;

const CAPACITIES: Capacities = Capacities::for_bodies(8).with_contacts(32);

/// It is all zeroes, so it takes no room in flash.
static REGION: ConstStaticCell<FixedRegion<{ CAPACITIES.region_bytes() }>> = ConstStaticCell::new(FixedRegion::new());

fn topple() -> Result<u64, Error> {
    let mut world = World::new(REGION.take(), &CAPACITIES, &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(20.0, 1.0, 20.0)).at(Vec3::NEG_Y))?;
    for storey in 0..7_u8 {
        let place = Vec3::new(0.2, 1.0, 0.0) * (f32::from(storey) + 0.5);
        world.physics.create(&BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(place))?;
    }
    (0..300).for_each(|_| _ = world.tick(&Serial));
    Ok(world.hash())
}

#[cfg(not(target_os = "none"))]
fn main() -> Result<(), Error> {
    topple().map(|hash| println!("{hash:016x}, in a region of {} bytes", CAPACITIES.region_bytes()))
}

#[cfg(target_os = "none")]
#[cortex_m_rt::entry]
fn main() -> ! {
    use cortex_m as _;
    use cortex_m_semihosting::{debug, hprintln};
    // Through the debugger, or qemu.
    let shown = topple().map(|hash| hprintln!("{:016x}, in a region of {} bytes", hash, CAPACITIES.region_bytes()));
    loop {
        debug::exit(if shown.is_ok() { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    }
}

#[cfg(target_os = "none")]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        cortex_m_semihosting::debug::exit(cortex_m_semihosting::debug::EXIT_FAILURE);
    }
}
