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
    println!("{count:<10}{ours:>10}{hecs:>10}{structs:>10}{scaling:>10}{:>13}{:>16}", "hecs / ours", "ours / scaling");
    for count in COUNTS {
        let mut contenders: [Box<dyn FnMut()>; 4] = [
            Box::new(particles::evenframe(count, simd)),
            Box::new(particles::hecs(count)),
            Box::new(particles::structs(count)),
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
        let (lead, lag) = (hecs / ours, ours / scaling);
        println!("{count:<10}{ours:>10.3}{hecs:>10.3}{structs:>10.3}{scaling:>10.3}{lead:>12.2}x{lag:>15.2}x");
    }
}
