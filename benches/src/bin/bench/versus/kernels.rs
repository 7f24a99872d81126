//! Particles, free bodies and the arena, in this process.

use benches::{COUNTS, arena, bodies, particles};
use sim_core::lanes::Simd;

use super::time_in_turns;
use crate::figure;
use crate::table::{self, Target};

const PARTICLES_PER_SAMPLE: u32 = 1 << 23;

pub fn compare(simd: Simd) {
    let columns =
        ["Count", "Forces", "Ours", "hecs", "40-byte structs", "Scaling", "hecs over ours", "Ours over scaling"];
    table::head("Particle integration, in nanoseconds a particle", &columns);
    for count in COUNTS {
        integration::<false>(count, simd);
        integration::<true>(count, simd);
    }

    table::head_of_pairs("Kernels");
    let count = COUNTS[1];
    let (mut ours, mut scaling) = (particles::whole_update(count, simd), particles::scaling(count));
    let [ours, scaling] = time_in_turns([&mut ours, &mut scaling], 8).map(|seconds| seconds * 1e3);
    table::pair(
        ("The whole update of 1M particles", ours),
        ("Scaling 24 bytes of each", scaling),
        "ms",
        Target::AtMost(1.5),
    );
    let [ours, structs] = time_in_turns([&mut bodies::evenframe(count, simd), &mut bodies::structs(count)], 1)
        .map(|seconds| seconds * 1e3);
    table::pair(("1M free bodies as plain structs", structs), ("In our solver", ours), "ms", Target::AtLeast(2.0));
    let [ours, bumpalo] =
        time_in_turns([&mut arena::evenframe(), &mut arena::bumpalo()], 1000).map(|seconds| seconds * 1e6);
    table::pair(("1,024 allocations in bumpalo", bumpalo), ("In our arena", ours), "µs", Target::AtLeast(1.0));
}

fn integration<const DRAGGED: bool>(count: u32, simd: Simd) {
    let contenders: [&mut dyn FnMut(); 4] = [
        &mut particles::evenframe::<DRAGGED>(count, simd),
        &mut particles::hecs::<DRAGGED>(count),
        &mut particles::structs::<DRAGGED>(count),
        &mut particles::scaling(count),
    ];
    let times = time_in_turns(contenders, PARTICLES_PER_SAMPLE / count).map(|seconds| seconds * 1e9 / f64::from(count));
    let [ours, hecs, structs, scaling] = times;
    let labels = [count.to_string(), if DRAGGED { "And drag" } else { "Gravity" }.to_owned()];
    table::row(labels.into_iter().chain([ours, hecs, structs, scaling, hecs / ours, ours / scaling].map(figure)));
}
