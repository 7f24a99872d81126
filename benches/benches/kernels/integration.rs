//! Integration on each back end, beside hecs and 40-byte structs.

macro_rules! contenders {
    ($subject:ident: $($baseline:ident),*) => {
        mod $subject {
            use divan::Bencher;
            use sim_core::lanes::Simd;

            #[divan::bench(consts = benches::COUNTS, args = Simd::available(), max_time = 2)]
            fn evenframe<const COUNT: u32>(bencher: Bencher<'_, '_>, simd: Simd) {
                bencher.counter(COUNT).bench_local(benches::$subject::evenframe(COUNT, simd));
            }

            $(
                #[divan::bench(args = benches::COUNTS, max_time = 2)]
                fn $baseline(bencher: Bencher<'_, '_>, count: u32) {
                    bencher.counter(count).bench_local(benches::$subject::$baseline(count));
                }
            )*
        }
    };
}

contenders!(particles: hecs, structs, scaling);
contenders!(bodies: hecs, structs);
