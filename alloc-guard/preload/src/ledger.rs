//! The counts, and their report.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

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
    match std::env::var_os("ALLOC_GUARD_REPORT").map(|path| write(path.as_ref(), &text)) {
        Some(Ok(())) => {}
        Some(Err(cause)) => eprint!("alloc-guard: cannot write ALLOC_GUARD_REPORT: {cause}\n{text}"),
        None => eprint!("{text}"),
    }
}

/// Replaces only an empty file or an earlier report, and only once the new one is whole. This library is loaded into
/// other people's programs, so it cannot bring `sim-assets` along to do that.
fn write(path: &Path, text: &str) -> io::Result<()> {
    let (target, mut start) = (path.canonicalize().unwrap_or(path.to_owned()), Vec::new());
    if path.exists() && (!target.is_file() || target.is_symlink()) {
        return std::fs::write(path, text);
    }
    if target.exists() {
        std::fs::File::open(&target)?.take(HEADING.len() as u64).read_to_end(&mut start)?;
    }
    if !HEADING.as_bytes().starts_with(&start) {
        return Err(io::Error::other(format!("{} is not a report, and is left as it is", path.display())));
    }
    let partial = target.with_added_extension(format!("{}.partial", std::process::id()));
    let written = std::fs::write(&partial, text).and_then(|()| std::fs::rename(&partial, &target));
    written.inspect_err(|_| _ = std::fs::remove_file(&partial))
}
