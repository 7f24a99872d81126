//! Takes turns between two sides, runs again what looks slower, and decides.

use std::collections::{BTreeMap, BTreeSet};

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
    /// Each round's own ratios, in rising order.
    round_ratios: BTreeMap<String, Vec<f64>>,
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
            let mut sides = [Readings::default(), Readings::default()];
            for side in [round % 2, 1 - round % 2] {
                match side {
                    0 => sides[0] = before.measure(suspects.as_ref())?,
                    _ => sides[1] = now.measure(suspects.as_ref())?,
                }
            }
            all.add_round(sides);
        }
        Ok(all)
    }

    fn add_round(&mut self, [before, now]: [Readings; 2]) {
        for (name, reading) in &now.0 {
            if let Some(earlier) = before.0.get(name) {
                let ratios = self.round_ratios.entry(name.clone()).or_default();
                ratios.push(reading.value() / earlier.value());
                ratios.sort_by(f64::total_cmp);
            }
        }
        self.before.keep_best(before);
        self.now.keep_best(now);
    }

    /// The median round must agree, since one quiet moment can give a side a best that the other never meets.
    fn is_worse(&self, name: &str) -> bool {
        self.ratio(name).is_some_and(|ratio| ratio > FAILS_ABOVE)
            && self.round_ratios.get(name).is_some_and(|ratios| ratios[ratios.len() / 2] > FAILS_ABOVE)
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
                    let mark = match (self.is_worse(name), ratio > FAILS_ABOVE) {
                        (true, _) => "  WORSE",
                        (false, true) => "  not in most rounds",
                        (false, false) => "",
                    };
                    format!("{:>+8.1}%{mark}", (ratio - 1.0) * 100.0)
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
        let worse: BTreeSet<_> = self.now.0.keys().filter(|name| self.is_worse(name)).cloned().collect();
        match (worse.len(), self.above(0.0).len()) {
            (_, 0) => Err("the two sides have no metric in common".into()),
            (0, compared) => {
                println!("Passed: none of {compared} metrics is over 10% worse.");
                Ok(())
            }
            (count, compared) => {
                Err(format!("{count} of {compared} metrics are over 10% worse: {}", list(&worse)).into())
            }
        }
    }
}

fn shown(reading: &Reading) -> String {
    match (reading.unit, reading.value()) {
        (Unit::Bytes, bytes) => format!("{} MB", figure(bytes / 1e6)),
        (Unit::Instructions, count) => format!("{} M", figure(count / 1e6)),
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
    fn one_quiet_moment_on_the_earlier_side_is_no_slowdown() {
        assert_eq!(check(&[10.0, 7.0, 10.0], &[10.0]), (Ok(()), 7));
        assert!(check(&[10.0, 7.0, 10.0], &[12.0]).0.is_err());
    }

    #[test]
    fn nothing_to_compare_is_no_pass() {
        assert!(Comparison::default().judge("typo").is_err());
    }
}
