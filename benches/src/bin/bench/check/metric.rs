//! What is tracked, and how its rounds are combined.
//!
//! The work is the same in every round, and a busy machine only ever adds time. So the least time is kept, and for a
//! scene the least of each tick: a disturbance then counts only if it strikes the same tick in every round.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Ms,
    Bytes,
    Instructions,
}

/// One metric. Less is better.
#[derive(Clone, Debug)]
pub struct Reading {
    steps: Vec<f64>,
    takes_worst: bool,
    pub unit: Unit,
}

impl Reading {
    pub fn single(value: f64, unit: Unit) -> Self {
        Self { unit, ..Self::mean_ms(vec![value]) }
    }

    pub fn mean_ms(steps: Vec<f64>) -> Self {
        Self { steps, takes_worst: false, unit: Unit::Ms }
    }

    pub fn worst_ms(steps: Vec<f64>) -> Self {
        Self { takes_worst: true, ..Self::mean_ms(steps) }
    }

    pub fn value(&self) -> f64 {
        match self.takes_worst {
            true => self.steps.iter().copied().max_by(f64::total_cmp).unwrap_or(0.0),
            false => self.steps.iter().sum::<f64>() / self.steps.len() as f64,
        }
    }
}

/// By name, such as `scene/pile/mean`.
#[derive(Clone, Debug, Default)]
pub struct Readings(pub BTreeMap<String, Reading>);

impl Readings {
    pub fn keep_best(&mut self, round: Self) {
        for (name, new) in round.0 {
            let best = self.0.entry(name).or_insert_with(|| new.clone());
            for (best, new) in best.steps.iter_mut().zip(new.steps) {
                *best = if new < *best { new } else { *best };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disturbance_counts_only_if_it_strikes_one_tick_in_every_round() {
        let mut best = Readings::default();
        for ticks in [vec![9.0, 2.0, 6.0], vec![1.0, 9.0, 6.0]] {
            let round = [("mean", Reading::mean_ms(ticks.clone())), ("worst", Reading::worst_ms(ticks))];
            best.keep_best(Readings(round.map(|(name, reading)| (name.to_owned(), reading)).into()));
        }
        assert_eq!((best.0["mean"].value(), best.0["worst"].value()), (3.0, 6.0));
    }
}
