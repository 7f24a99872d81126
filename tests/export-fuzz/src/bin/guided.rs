//! The target for libFuzzer. Its first argument is the corpus's folder, which it fills with the seeds.
#![no_main]

use std::cell::RefCell;

use export_fuzz::Target;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use sim_core::Random;

thread_local! {
    static TARGET: RefCell<Target> = RefCell::default();
    /// Most of a corpus is refused, so the parents that were not are kept for damage to their state.
    static SOUND: RefCell<Vec<Vec<u8>>> = RefCell::default();
    static TALLY: RefCell<[u64; 2]> = RefCell::default();
}

fn write_seeds() {
    let Some(corpus) = std::env::args().nth(1).filter(|it| std::path::Path::new(it).is_dir()) else { return };
    for (index, seed) in TARGET.with_borrow_mut(Target::seeds).iter().enumerate() {
        std::fs::write(format!("{corpus}/seed-{index}"), seed).unwrap();
    }
}

fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    let was_accepted = TARGET.with_borrow_mut(|target| target.try_out(&mut bytes.to_vec()));
    TALLY.with_borrow_mut(|[cases, accepted]| {
        (*cases, *accepted) = (*cases + 1, *accepted + u64::from(was_accepted));
        if cases.is_multiple_of(50_000) {
            eprintln!("{cases} cases, of which {accepted} were accepted");
        }
    });
});

fn damage_state(export: &mut Vec<u8>, random: &mut Random) -> bool {
    const MOST_KEPT: u32 = 2000;
    let damage = |export: &mut _, random: &mut _| TARGET.with_borrow_mut(|target| target.damage_state(export, random));
    SOUND.with_borrow_mut(|sound| {
        let parent = export.clone();
        if damage(export, random) {
            sound.push(parent);
            sound.drain(..sound.len().saturating_sub(MOST_KEPT as usize));
            return true;
        }
        sound.get(random.below(sound.len() as u32) as usize).is_some_and(|other| {
            export.clone_from(other);
            damage(export, random)
        })
    })
}

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let (mut export, random) = (bytes[..size].to_vec(), &mut Random::new(seed.into()));
    let is_damaged = random.below(2) == 0 && damage_state(&mut export, random);
    match bytes[..most].get_mut(..export.len()).filter(|_| is_damaged) {
        Some(room) => {
            room.copy_from_slice(&export);
            export.len()
        }
        None => fuzzer_mutate(bytes, size, most),
    }
});
