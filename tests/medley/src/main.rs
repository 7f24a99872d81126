//! Prints the medley's hash on each back end that this CPU has, on one thread and on two.

use sim_core::lanes::{Block, Simd};
use sim_core::threads::WorkerThreads;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut memory = vec![Block::default(); medley::MEMORY_BYTES.div_ceil(size_of::<Block>())];
    for (simd, threads) in Simd::available().map(|simd| (simd, 1)).chain([(Simd::widest(), 2)]) {
        let (world, hash) = medley::play(bytemuck::cast_slice_mut(&mut memory), simd, &WorkerThreads::new(threads)?)?;
        println!("{hash:016x} {} {simd} × {threads}, {} ticks", std::env::consts::ARCH, world.ticks());
    }
    Ok(())
}
