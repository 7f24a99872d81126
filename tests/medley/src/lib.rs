//! A scene that uses every subsystem, with no `std`. What is not state, such as a query, a path, a pose or what
//! is in view, is folded into state, so one hash covers all of it.
#![no_std]

mod harbour;
mod rules;
mod setting;

use sim_core::lanes::Simd;
use sim_core::threads::Executor;
use sim_core::{Error, Random, Settings, World};

pub use self::setting::CAPACITIES;

/// How long it runs.
pub const TICKS: u64 = 1000;
/// For the world, a snapshot and an export.
pub const MEMORY_BYTES: usize =
    CAPACITIES.region_bytes() + CAPACITIES.max_snapshot_bytes() + CAPACITIES.max_export_bytes();

/// Runs it to its end, with a rollback and an import now and then. `memory` is aligned as for a region.
///
/// With the world is a hash of its last state and of the bytes of each export.
pub fn play<'m>(memory: &'m mut [u8], simd: Simd, executor: &impl Executor) -> Result<(World<'m>, u64), Error> {
    let (region, buffers) = memory.split_at_mut(CAPACITIES.region_bytes());
    let ((snapshot, export), mut exports) = (buffers.split_at_mut(CAPACITIES.max_snapshot_bytes()), 0);
    let mut world = World::new(region, &CAPACITIES, &Settings::default().with_seed(8))?;
    world.set_simd(simd);
    world.set_panic_on_drop(true);
    let cast = setting::build(&mut world)?;
    let run = |world: &mut World<'_>, ticks| (0..ticks).try_for_each(|_| rules::tick(world, &cast, executor));
    while world.ticks() < TICKS {
        world.save(snapshot)?;
        run(&mut world, 5)?;
        world.restore(snapshot)?;
        run(&mut world, 100)?;
        let bytes = world.export(export)?;
        exports = export[..bytes].iter().fold(exports, |all, &byte| Random::new(all ^ u64::from(byte)).bits());
        run(&mut world, 1)?;
        world.import(export, snapshot)?;
    }
    let hash = world.hash() ^ exports;
    Ok((world, hash))
}
