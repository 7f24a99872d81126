//! Integration on each back end, beside hecs and 40-byte structs.

macro_rules! contenders {
    ($group:ident: $ours:path, $($name:ident = $baseline:path),*) => {
        mod $group {
            use divan::Bencher;
            use sim_core::lanes::Simd;

            #[divan::bench(consts = benches::COUNTS, args = Simd::available(), max_time = 2)]
            fn evenframe<const COUNT: u32>(bencher: Bencher<'_, '_>, simd: Simd) {
                bencher.counter(COUNT).bench_local($ours(COUNT, simd));
            }

            $(
                #[divan::bench(args = benches::COUNTS, max_time = 2)]
                fn $name(bencher: Bencher<'_, '_>, count: u32) {
                    bencher.counter(count).bench_local($baseline(count));
                }
            )*
        }
    };
}

contenders! {
    particles: benches::particles::evenframe::<false>,
    hecs = benches::particles::hecs::<false>,
    structs = benches::particles::structs::<false>,
    scaling = benches::particles::scaling
}

contenders! {
    particles_with_drag: benches::particles::evenframe::<true>,
    hecs = benches::particles::hecs::<true>,
    structs = benches::particles::structs::<true>
}

contenders! {
    bodies: benches::bodies::evenframe,
    hecs = benches::bodies::hecs,
    structs = benches::bodies::structs
}

/// Emitting and retiring too.
#[divan::bench(args = sim_core::lanes::Simd::available(), max_time = 2)]
fn whole_particle_update(bencher: divan::Bencher<'_, '_>, simd: sim_core::lanes::Simd) {
    const COUNT: u32 = 1 << 16;
    bencher.counter(COUNT).bench_local(benches::particles::whole_update(COUNT, simd));
}
