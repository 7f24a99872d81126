//! A square net of balls and ball joints that hangs from its top row, after the joint grid in Box3D's benchmarks.

use serde::{Deserialize, Serialize};
use sim_core::glam::{DVec3, dvec3};

use super::check::greatest;
use super::run::run;
use super::text::{SLEEPLESS, ball, joint};
use super::{Engine, Stop, Tick};

/// The balls along a side of `joint_grid`, a metre apart.
pub const SIDE: usize = 100;
/// How long it hangs.
pub const TICKS: u64 = 100;

/// A joint's error is the distance between its two anchors.
#[derive(Debug, Serialize, Deserialize)]
pub struct Stretch {
    /// After the last tick.
    pub mean_error_metres: f64,
    /// After the last tick.
    pub worst_error_metres: f64,
    /// After any tick, since a net that stretches also bounces.
    pub worst_error_ever_metres: f64,
    /// The bottom row's mean, after the last tick.
    pub drop_metres: f64,
    /// Of the mean tick.
    pub milliseconds: f64,
}

/// A column, and a row from the top.
type Cell = [usize; 2];

fn start([column, row]: Cell) -> DVec3 {
    dvec3(column as f64, -(row as f64), 0.0)
}

fn cells(side: usize) -> impl Iterator<Item = Cell> {
    (0..side * side).map(move |index| [index / side, index % side])
}

/// Each ball below the top row is joined to the one above it, and to the one on its left.
fn links(side: usize) -> impl Iterator<Item = [Cell; 2]> {
    cells(side).filter(|cell| cell[1] > 0).flat_map(|[column, row]| {
        let neighbours = [Some([column, row - 1]), column.checked_sub(1).map(|left| [left, row])];
        neighbours.into_iter().flatten().map(move |neighbour| [neighbour, [column, row]])
    })
}

fn anchor([a, b]: [Cell; 2]) -> DVec3 {
    start(a).midpoint(start(b))
}

fn scene(side: usize) -> String {
    let name = |[column, row]: Cell| format!("{column}_{row}");
    let balls = cells(side).map(|cell| {
        let kind = if cell[1] == 0 { "static" } else { "dynamic" };
        ball(0.4, start(cell), &format!("name = '{}'\nkind = '{kind}'\nlayer = 2\nmask = 1", name(cell)))
    });
    let joints = links(side).map(|link| joint("ball", [&name(link[0]), &name(link[1])], anchor(link), ""));
    [SLEEPLESS.to_owned()].into_iter().chain(balls).chain(joints).collect()
}

/// Hangs a net with `side` balls along each side.
pub fn measure(engine: &Engine<'_>, side: usize) -> Result<Stretch, Stop> {
    let run = run(engine, TICKS, &scene(side))?;
    // Where the point of a ball that began at `point` is now.
    let carried = |tick: &Tick, cell @ [column, row]: Cell, point: DVec3| match row {
        0 => point,
        _ => tick.bodies[column * (side - 1) + row - 1].place(point - start(cell)),
    };
    let errors = |tick: &Tick| {
        let ends = links(side).map(|link| link.map(|cell| carried(tick, cell, anchor(link))));
        Vec::from_iter(ends.map(|[a, b]| a.distance(b)))
    };
    let (last, bottom_row) = (errors(run.last()), cells(side).filter(|cell| cell[1] == side - 1));
    let drops = bottom_row.map(|cell| start(cell).y - carried(run.last(), cell, start(cell)).y);
    Ok(Stretch {
        mean_error_metres: last.iter().sum::<f64>() / last.len() as f64,
        worst_error_metres: greatest(last),
        worst_error_ever_metres: greatest(run.ticks.iter().flat_map(errors)),
        drop_metres: drops.sum::<f64>() / side as f64,
        milliseconds: run.mean_milliseconds(),
    })
}
