//! Particle integration, in this process.

use std::time::Instant;

use benches::{COUNTS, particles};
use sim_core::lanes::Simd;

use crate::median;

const ROUNDS: usize = 31;
const PARTICLES_PER_SAMPLE: u32 = 1 << 23;

pub fn compare(simd: Simd) {
    println!("\nParticle integration ({simd}), in nanoseconds a particle; medians of {ROUNDS} rounds.\n");
    let [count, ours, hecs, structs, scaling] = ["count", "evenframe", "hecs", "structs", "scaling"];
    println!(
        "{count:<9}{:<9}{ours:>10}{hecs:>8}{structs:>9}{scaling:>9}{:>13}{:>16}",
        "", "hecs / ours", "ours / scaling"
    );
    for count in COUNTS {
        row::<false>(count, simd);
        row::<true>(count, simd);
    }
}

fn row<const DRAGGED: bool>(count: u32, simd: Simd) {
    let mut contenders: [Box<dyn FnMut()>; 4] = [
        Box::new(particles::evenframe::<DRAGGED>(count, simd)),
        Box::new(particles::hecs::<DRAGGED>(count)),
        Box::new(particles::structs::<DRAGGED>(count)),
        Box::new(particles::scaling(count)),
    ];
    let mut all_samples = [const { Vec::new() }; 4];
    for _ in 0..ROUNDS {
        for (tick, samples) in contenders.iter_mut().zip(&mut all_samples) {
            // Once untimed, to bring its data back into the cache.
            tick();
            let start = Instant::now();
            (0..PARTICLES_PER_SAMPLE / count).for_each(|_| tick());
            samples.push(start.elapsed().as_secs_f64() * 1e9 / f64::from(PARTICLES_PER_SAMPLE));
        }
    }
    let [ours, hecs, structs, scaling] = all_samples.map(|samples| median(samples.into_iter()));
    let (forces, lead, lag) = (if DRAGGED { "and drag" } else { "gravity" }, hecs / ours, ours / scaling);
    println!("{count:<9}{forces:<9}{ours:>10.3}{hecs:>8.3}{structs:>9.3}{scaling:>9.3}{lead:>12.2}x{lag:>15.2}x");
}
