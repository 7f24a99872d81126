//! A measured figure beside its right answer.

use serde::{Deserialize, Serialize};

/// One thing that a case requires.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    /// With its unit.
    pub what: String,
    /// Absent if it is not finite.
    pub measured: Option<f64>,
    /// The right answer, in words.
    pub right: String,
    /// Whether the figure is right.
    pub holds: bool,
}

impl Check {
    fn new(what: &str, measured: f64, right: String, holds: bool) -> Self {
        let measured = measured.is_finite().then_some(measured);
        Self { what: what.to_owned(), measured, right, holds: holds && measured.is_some() }
    }

    pub(super) fn near(what: &str, measured: f64, right: f64, tolerance: f64) -> Self {
        let [shown, margin] = [right, tolerance].map(|value| (value * 1e4).round() / 1e4);
        Self::new(what, measured, format!("{shown} ± {margin}"), (measured - right).abs() <= tolerance)
    }

    pub(super) fn under(what: &str, measured: f64, bound: f64) -> Self {
        Self::new(what, measured, format!("under {bound}"), measured < bound)
    }

    pub(super) fn over(what: &str, measured: f64, bound: f64) -> Self {
        Self::new(what, measured, format!("over {bound}"), measured > bound)
    }

    pub(super) fn none(what: &str, count: usize) -> Self {
        Self::new(what, count as f64, "0".to_owned(), count == 0)
    }

    /// The worst of ten starting places. `measure` is given each as a share of one tick's travel.
    pub(super) fn near_at_each_phase<E>(
        what: &str,
        measure: impl Fn(f64) -> Result<f64, E>,
        right: f64,
        tolerance: f64,
    ) -> Result<Self, E> {
        let figures = (0..10).map(|tenths| measure(f64::from(tenths) / 10.0)).collect::<Result<Vec<_>, _>>()?;
        let worst = figures.into_iter().max_by(|a, b| (a - right).abs().total_cmp(&(b - right).abs()));
        Ok(Self::near(what, worst.expect("there are ten"), right, tolerance))
    }
}

/// Unlike `f64::max`, it does not hide a NaN.
pub(super) fn greatest(figures: impl IntoIterator<Item = f64>) -> f64 {
    figures.into_iter().fold(f64::NEG_INFINITY, |most, it| if it > most || it.is_nan() { it } else { most })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_wrong_phase_or_a_figure_that_is_not_finite_fails() {
        let with = |odd: f64| {
            let measure = |phase| Ok::<_, ()>(if phase == 0.7 { odd } else { 5.05 });
            Check::near_at_each_phase("speed", measure, 5.0, 0.1).map(|it| (it.holds, it.measured)).unwrap()
        };
        assert_eq!([5.0, 4.8, f64::NAN].map(with), [(true, Some(5.05)), (false, Some(4.8)), (false, None)]);
        assert!(!Check::under("speed", greatest([1.0, f64::NAN, 2.0]), 6.0).holds);
        assert!(!Check::under("speed", greatest([]), 6.0).holds);
    }
}
