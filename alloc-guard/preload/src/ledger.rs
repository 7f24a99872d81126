//! The counts, and their report.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

use sim_assets::files::{FileKind, Output};

use crate::owner::OURS;
use crate::stack::Stack;

const HEADING: &str = "# phase, owner, allocations\n";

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
    let (mut text, mut places) = (String::from(HEADING), BTreeMap::<_, u64>::new());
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
    match output().map(|output| output?.write(text.as_bytes())) {
        Some(Ok(())) => {}
        Some(Err(fault)) => eprint!("alloc-guard: {fault}\n{text}"),
        None => eprint!("{text}"),
    }
}

/// Ends the program before it starts, if the report could not be written.
pub fn check_output() {
    if let Some(Err(fault)) = output() {
        eprintln!("alloc-guard: ALLOC_GUARD_REPORT: {fault}");
        std::process::exit(1);
    }
}

fn output() -> Option<Result<Output, sim_assets::Error>> {
    let path = std::env::var_os("ALLOC_GUARD_REPORT").filter(|path| !path.is_empty())?;
    Some(Output::new(path.as_ref(), FileKind::starting_with("report", HEADING.as_bytes())))
}
