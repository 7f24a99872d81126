//! The counts, and their report.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::owner::OURS;
use crate::stack::Stack;

type Counts = BTreeMap<Stack, u64>;

struct Ledger {
    /// Since the last phase finished.
    open: Counts,
    /// In the order in which they first finished.
    phases: Vec<(String, Counts)>,
}

fn ledger() -> MutexGuard<'static, Ledger> {
    static LEDGER: Mutex<Ledger> = Mutex::new(Ledger { open: Counts::new(), phases: Vec::new() });
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn note() {
    let stack = Stack::capture();
    *ledger().open.entry(stack).or_default() += 1;
}

pub fn finish_phase(name: &str) {
    let Ledger { open, phases } = &mut *ledger();
    let index = phases.iter().position(|it| it.0 == name).unwrap_or_else(|| {
        phases.push((name.to_owned(), Counts::new()));
        phases.len() - 1
    });
    std::mem::take(open).into_iter().for_each(|(stack, count)| *phases[index].1.entry(stack).or_default() += count);
}

/// A process that never counted, such as a shell or Cargo on the way to the game, reports nothing.
pub fn report() {
    let phases = std::mem::take(&mut ledger().phases);
    if phases.is_empty() {
        return;
    }
    let (mut text, mut places) = (String::from("# phase, owner, allocations\n"), BTreeMap::<_, u64>::new());
    for (phase, counts) in &phases {
        let mut owners = BTreeMap::from([(OURS, 0)]);
        for (stack, count) in counts {
            let (owner, place) = stack.owner();
            *owners.entry(owner).or_default() += count;
            if owner == OURS {
                *places.entry((phase, place)).or_default() += count;
            }
        }
        owners.iter().for_each(|(owner, count)| _ = writeln!(text, "{phase:<22} {owner:<14} {count}"));
    }
    places.iter().for_each(|((phase, place), count)| _ = writeln!(text, "# {count} of ours in {phase}, at {place}"));
    match std::env::var_os("ALLOC_GUARD_REPORT").map(|path| std::fs::write(path, &text)) {
        Some(Ok(())) => {}
        Some(Err(cause)) => eprint!("alloc-guard: cannot write ALLOC_GUARD_REPORT: {cause}\n{text}"),
        None => eprint!("{text}"),
    }
}
