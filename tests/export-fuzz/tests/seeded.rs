//! A seeded share of the fuzzing. `EVENFRAME_CASES` sets how many there are, and `EVENFRAME_ROUND` which seeds they take.

use std::panic::{AssertUnwindSafe, catch_unwind};

use export_fuzz::Target;
use sim_core::Random;

#[test]
fn a_damaged_export_is_refused_or_runs_with_no_panic() {
    let setting = |name, default: u64| std::env::var(name).map_or(default, |it| it.parse().expect("a whole number"));
    let (cases, round) = (setting("EVENFRAME_CASES", 10_000), setting("EVENFRAME_ROUND", 0));
    let (mut target, random, mut accepted, mut failures) = (Target::new(), &mut Random::new(round), 0, Vec::new());
    let seeds = target.seeds();
    assert!(seeds.iter().all(|seed| target.try_out(&mut seed.clone())), "a sound export was refused");

    // Half the cases add to damage that was accepted, to reach states that no single change does.
    let mut survivors = seeds.clone();
    for case in 0..cases {
        let (kind, from) = (random.below(seeds.len() as u32) as usize, [&seeds, &survivors][random.below(2) as usize]);
        let mut export = from[kind].clone();
        if random.below(4) == 0 || !target.damage_state(&mut export, random) {
            Target::damage_bytes(&mut export, random);
        }
        match catch_unwind(AssertUnwindSafe(|| target.try_out(&mut export))) {
            Ok(true) => {
                (survivors[kind], accepted) =
                    (if random.below(30) == 0 { seeds[kind].clone() } else { export }, accepted + 1)
            }
            Ok(false) => {}
            Err(_) => {
                let path = format!("{}/export-{round}-{case}", env!("CARGO_TARGET_TMPDIR"));
                std::fs::write(&path, export).unwrap();
                failures.push(path);
                target = Target::new();
            }
        }
    }
    println!("{cases} cases, of which {accepted} were accepted");
    assert!(failures.is_empty(), "{} cases panicked, and are kept: {failures:?}", failures.len());
    assert!(accepted > cases / 20 && accepted < cases * 3 / 4, "the damage must reach both sides of the checks");
}
