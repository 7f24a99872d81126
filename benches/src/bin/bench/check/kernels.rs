//! Runs divan's benchmarks, and reads the table that it prints.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use super::metric::{Reading, Readings, Unit};
use crate::Failure;
use crate::programs::output_of;

/// What is there only to stand beside ours. No change of ours can slow it.
const PEERS: &str = "::(hecs|structs|scaling|plain|plain copy|bumpalo|VecDeque|rtrb)(::|$)";

/// Those named, or else those that start with `prefix`.
pub fn measure(program: &Path, names: Option<&BTreeSet<String>>, prefix: &str) -> Result<Readings, Failure> {
    let mut command = Command::new(program);
    command.args([
        "--bench",
        "--color=never",
        "--min-time=0.05",
        "--max-time=0.05",
        "--skip-ext-time",
        "--skip",
        PEERS,
    ]);
    match names {
        Some(names) => {
            command.args(names.iter().filter(|name| name.starts_with("kernel/")).map(|name| pattern(name) + "$"))
        }
        None => command.arg(pattern(if prefix.starts_with("kernel/") { prefix } else { "kernel/" })),
    };
    parse(&output_of(&mut command)?)
}

/// A regular expression for the paths, as divan spells them, that start with a metric's name.
fn pattern(name: &str) -> String {
    let letters = name.replacen("kernel", "kernels", 1).replace('/', "::");
    letters.chars().fold("^".to_owned(), |all, it| {
        if it.is_ascii_punctuation() { format!("{all}\\{it}") } else { format!("{all}{it}") }
    })
}

/// The fastest sample of each benchmark.
fn parse(table: &str) -> Result<Readings, Failure> {
    let (mut path, mut readings) = (vec!["kernel".to_owned()], Readings::default());
    for (branches, row) in table.lines().filter_map(|line| line.split_once("─ ")) {
        path.truncate(branches.chars().count() / 3 + 1);
        let first_column = row.split('│').next().unwrap_or_default().trim();
        let (name, time) = first_column.split_once("  ").unwrap_or((first_column, ""));
        path.push(name.to_owned());
        if let Some((number, unit)) = time.trim().split_once(' ') {
            let units = [("ps", 1e-9), ("ns", 1e-6), ("µs", 1e-3), ("ms", 1.0), ("s", 1e3)];
            let scale = units.iter().find(|it| it.0 == unit).ok_or_else(|| format!("cannot read divan's `{row}`"))?.1;
            readings.0.insert(path.join("/"), Reading::single(number.parse::<f64>()? * scale, Unit::Ms));
        }
    }
    Ok(readings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_leaf_of_the_table_is_a_metric_in_milliseconds() {
        let table = "\
kernels                  fastest       │ slowest       │ samples
├─ loading                             │               │
│  ╰─ model                            │               │
│     ╰─ a.glb, cooked   1.5 ms        │ 2 ms          │ 9
╰─ memory                              │               │
   ├─ arena              250 ns        │ 2 µs          │ 9
   │                     4 Gitem/s     │ 1 Gitem/s     │
   ╰─ rings                            │               │
      ╰─ Ring            2 µs          │ 3 µs          │ 9";
        let readings: Vec<_> = parse(table).unwrap().0.into_iter().map(|(name, it)| (name, it.value())).collect();
        let expected = [("loading/model/a.glb, cooked", 1.5), ("memory/arena", 0.00025), ("memory/rings/Ring", 0.002)];
        assert_eq!(readings, expected.map(|(name, time)| (format!("kernel/{name}"), time)));
        assert_eq!(pattern("kernel/a.glb"), r"^kernels\:\:a\.glb");
    }
}
