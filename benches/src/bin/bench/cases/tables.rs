//! The tables of `bench cases`. Each slice has an element for each contender.

use benches::cases::grid::{self, Stretch};
use benches::cases::{Outcome, Outcomes, PILE_TICKS, SPEED, Stop, WEIGHT};

use super::Contender;
use crate::figure;
use crate::table::{self, cell};

pub fn totals(contenders: &[Contender], outcomes: Option<&[Outcomes]>, costs: Option<&[Option<f64>]>) {
    let caption = format!(
        "The cases that hold, of those that an engine is given; and the mean of `pile`'s first {PILE_TICKS} ticks"
    );
    table::head(&caption, &["Engine × sub-steps", "Weight", "Speed", "`pile`, ms", "Over its first row"]);
    for (at, contender) in contenders.iter().enumerate() {
        let [weight, speed] = outcomes.map(|all| all[at].0.each_ref().map(|it| score(it))).unwrap_or_default();
        let first = contenders.iter().position(|it| it.engine() == contender.engine()).unwrap_or(at);
        let [cost, first_cost] = [at, first].map(|at| costs.and_then(|all| all[at]));
        table::row([contender.label(), weight, speed, cell(cost), cell(cost.zip(first_cost).map(|(a, b)| a / b))]);
    }
}

fn score(outcomes: &[Outcome]) -> String {
    let holding = outcomes.iter().flatten().filter(|checks| checks.iter().all(|check| check.holds));
    let given = outcomes.iter().filter(|outcome| !matches!(outcome, Err(Stop::NotGiven(_))));
    format!("{} of {}", holding.count(), given.count())
}

/// A row for each case.
pub fn figures(contenders: &[Contender], outcomes: &[Outcomes]) {
    let labels = Vec::from_iter(contenders.iter().map(Contender::label));
    let columns = Vec::from_iter(["Case", "Figure", "Right"].into_iter().chain(labels.iter().map(String::as_str)));
    for (group, (title, cases)) in [("weight", WEIGHT), ("speed", SPEED)].into_iter().enumerate() {
        let caption = format!("The cases of {title}. One that holds is bold; brackets have what else is wrong");
        table::head(&caption, &columns);
        let mut notes = Vec::new();
        for (at, (name, _)) in cases.iter().enumerate() {
            let row = Vec::from_iter(outcomes.iter().map(|it| &it.0[group][at]));
            let main = row.iter().find_map(|outcome| outcome.as_ref().ok()?.first());
            let (what, right) = main.map(|check| (check.what.clone(), check.right.clone())).unwrap_or_default();
            table::row([format!("`{name}`"), what, right].into_iter().chain(row.iter().map(|it| verdict(it))));
            let stops = contenders.iter().zip(row).filter_map(|(who, it)| Some((who.engine(), it.as_ref().err()?)));
            notes.extend(stops.map(|(engine, stop)| format!("\n- `{name}` on {engine}: {stop}")));
        }
        notes.dedup();
        println!("{}", notes.concat());
    }
}

fn verdict(outcome: &Outcome) -> String {
    let checks = match outcome {
        Ok(checks) => checks,
        Err(Stop::NotGiven(_)) => return "not given".to_owned(),
        Err(Stop::Failed(_)) => return "failed".to_owned(),
    };
    let shown = |measured: Option<f64>| match measured {
        Some(count) if count.fract() == 0.0 => (count + 0.0).to_string(),
        Some(value) => figure(value),
        None => "not finite".to_owned(),
    };
    let main = shown(checks[0].measured);
    match checks.iter().position(|check| !check.holds) {
        None => format!("**{main}**"),
        Some(0) => main,
        Some(other) => format!("{main} ({}: {})", checks[other].what, shown(checks[other].measured)),
    }
}

pub fn grid(contenders: &[Contender], stretches: &[Stretch]) {
    let caption = format!("`joint_grid`, {0} × {0} balls, after {1} ticks. Lengths are in mm", grid::SIDE, grid::TICKS);
    let columns = ["Engine", "Mean joint error", "Worst", "Worst in any tick", "The bottom row's drop", "A tick, ms"];
    table::head(&caption, &columns);
    for (contender, it) in contenders.iter().zip(stretches) {
        let metres = [it.mean_error_metres, it.worst_error_metres, it.worst_error_ever_metres, it.drop_metres];
        let time = cell(contender.is_timed().then_some(it.milliseconds));
        table::row([contender.label()].into_iter().chain(metres.map(|it| figure(it * 1e3))).chain([time]));
    }
}
