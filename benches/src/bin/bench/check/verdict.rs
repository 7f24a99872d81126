//! Takes turns between two sides, runs again what looks slower, and decides.

use std::collections::BTreeSet;

use super::metric::{Reading, Readings, Unit};
use crate::{Failure, figure};

const FAILS_ABOVE: f64 = 1.10;
/// Lower, so that a slowdown is not missed because the earlier side had bad luck in its first rounds.
const REPEATED_ABOVE: f64 = 1.06;

/// One side: a build, or a baseline.
pub trait Contender {
    /// One round of everything, or of at least the metrics named.
    fn measure(&mut self, names: Option<&BTreeSet<String>>) -> Result<Readings, Failure>;
}

#[derive(Default)]
pub struct Comparison {
    before: Readings,
    now: Readings,
}

impl Comparison {
    pub fn of(before: &mut dyn Contender, now: &mut dyn Contender, rounds: u32, repeats: u32) -> Result<Self, Failure> {
        let mut all = Self::default();
        for round in 0..rounds.saturating_add(repeats) {
            let suspects = (round >= rounds).then(|| all.above(REPEATED_ABOVE));
            match &suspects {
                None => eprintln!("Round {} of {rounds}", round + 1),
                Some(suspects) if suspects.is_empty() => break,
                Some(suspects) => eprintln!(
                    "Running again what looks slower ({} of {repeats}): {}",
                    round + 1 - rounds,
                    list(suspects)
                ),
            }
            // Neither side always goes first, in case going first matters.
            for side in [round % 2, 1 - round % 2] {
                match side {
                    0 => all.before.keep_best(before.measure(suspects.as_ref())?),
                    _ => all.now.keep_best(now.measure(suspects.as_ref())?),
                }
            }
        }
        Ok(all)
    }

    fn ratio(&self, name: &str) -> Option<f64> {
        Some(self.now.0.get(name)?.value() / self.before.0.get(name)?.value())
    }

    fn above(&self, limit: f64) -> BTreeSet<String> {
        self.now.0.keys().filter(|name| self.ratio(name).is_some_and(|ratio| ratio > limit)).cloned().collect()
    }

    /// Prints each metric that starts with `prefix`.
    pub fn show(&self, prefix: &str, is_compared: bool) -> Result<(), Failure> {
        if self.now.0.is_empty() {
            return Err(format!("nothing was measured: no metric here starts with `{prefix}`").into());
        }
        let names = self.before.0.keys().chain(self.now.0.keys()).filter(|name| name.starts_with(prefix));
        println!("\n{:<64}{:>12}{:>12}", "", "before", "now");
        for name in names.collect::<BTreeSet<_>>() {
            let [before, now] = [&self.before, &self.now].map(|side| side.0.get(name).map_or("-".to_owned(), shown));
            let change = match self.ratio(name).filter(|_| is_compared) {
                Some(ratio) => {
                    format!("{:>+8.1}%{}", (ratio - 1.0) * 100.0, if ratio > FAILS_ABOVE { "  WORSE" } else { "" })
                }
                None => String::new(),
            };
            println!("{name:<64}{before:>12}{now:>12}{change}");
        }
        println!();
        Ok(())
    }

    pub fn judge(&self, prefix: &str) -> Result<(), Failure> {
        self.show(prefix, true)?;
        let is_missing = |name: &&String| name.starts_with(prefix) && !self.now.0.contains_key(*name);
        let missing: BTreeSet<_> = self.before.0.keys().filter(is_missing).cloned().collect();
        if !missing.is_empty() {
            println!("NOT MEASURED this time, so not compared: {}", list(&missing));
        }
        let (worse, compared) = (self.above(FAILS_ABOVE), self.above(0.0).len());
        match (worse.len(), compared) {
            (_, 0) => Err("the two sides have no metric in common".into()),
            (0, _) => {
                println!("Passed: none of {compared} metrics is over 10% worse.");
                Ok(())
            }
            (count, _) => Err(format!("{count} of {compared} metrics are over 10% worse: {}", list(&worse)).into()),
        }
    }
}

fn shown(reading: &Reading) -> String {
    match (reading.unit, reading.value()) {
        (Unit::Bytes, bytes) => format!("{} MB", figure(bytes / 1e6)),
        (Unit::Ms, time @ ..1.0) => format!("{} µs", figure(time * 1e3)),
        (Unit::Ms, time) => format!("{} ms", figure(time)),
    }
}

fn list(names: &BTreeSet<String>) -> String {
    let shown = names.iter().take(4).cloned().collect::<Vec<_>>().join(", ");
    if names.len() > 4 { format!("{shown} and {} more", names.len() - 4) } else { shown }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives `steady` the same time in each round, and `moody` these in turn, the last for ever.
    struct Scripted(Vec<f64>, usize);

    impl Contender for Scripted {
        fn measure(&mut self, names: Option<&BTreeSet<String>>) -> Result<Readings, Failure> {
            assert!(names.is_none_or(|names| !names.contains("steady")));
            let time = self.0[self.1.min(self.0.len() - 1)];
            self.1 += 1;
            Ok(Readings(
                [("steady", 1.0), ("moody", time)]
                    .map(|(name, time)| (name.into(), Reading::single(time, Unit::Ms)))
                    .into(),
            ))
        }
    }

    /// The verdict, and how many rounds it took.
    fn check(before: &[f64], now: &[f64]) -> (Result<(), String>, usize) {
        let (mut before, mut now) = (Scripted(before.to_vec(), 0), Scripted(now.to_vec(), 0));
        let comparison = Comparison::of(&mut before, &mut now, 2, 5).unwrap();
        assert_eq!(before.1, now.1);
        (comparison.judge("").map_err(|failure| failure.to_string()), now.1)
    }

    #[test]
    fn a_lasting_slowdown_fails_by_name_after_every_repeat() {
        assert_eq!(check(&[10.0], &[11.1]), (Err("1 of 2 metrics are over 10% worse: moody".into()), 7));
    }

    #[test]
    fn a_slowdown_within_the_limit_and_a_speed_up_pass() {
        assert_eq!(check(&[10.0], &[10.9]).0, Ok(()));
        assert_eq!(check(&[10.0], &[5.0]), (Ok(()), 2));
    }

    #[test]
    fn a_busy_spell_passes_once_it_is_over() {
        assert_eq!(check(&[10.0], &[13.0, 13.0, 12.0, 10.1]), (Ok(()), 4));
    }

    #[test]
    fn a_busy_spell_on_the_earlier_side_does_not_hide_a_slowdown() {
        assert!(check(&[11.2, 11.2, 10.0], &[12.0]).0.is_err());
    }

    #[test]
    fn nothing_to_compare_is_no_pass() {
        assert!(Comparison::default().judge("typo").is_err());
    }
}
