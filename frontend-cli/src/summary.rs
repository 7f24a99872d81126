//! The report, for a person.

use std::io::{self, Write};

use sim_assets::timing::Spread;
use sim_core::Capacity;

use crate::answers::{Answers, States};
use crate::arguments::Transfers;
use crate::report::Report;
use crate::run::Plan;
use crate::timing::Overrun;

const MEBIBYTE: f64 = 1024.0 * 1024.0;

pub fn write(out: &mut impl Write, plan: &Plan<'_>, report: &Report) -> io::Result<()> {
    let Report { ticks, simd, threads, hash, allocations, particles, body_count, awake, snapshot, .. } = report;
    let plural = if *threads == 1 { "" } else { "s" };
    writeln!(out, "{}: {ticks} ticks on {simd}, {threads} thread{plural}", plan.path.display())?;
    writeln!(out, "  hash         {hash:016x}")?;
    writeln!(out, "  allocations  {allocations}")?;
    writeln!(out, "  dropped      {}", report.dropped.total())?;
    writeln!(out, "  bodies       {body_count}, {awake} awake")?;
    writeln!(out, "  particles    {particles}")?;
    times(out, "tick", report.step_ms)?;
    times(out, "physics", report.physics_ms)?;
    for Overrun { budget_ms, ticks, blamed } in report.over_budget.iter().filter(|it| it.ticks > 0) {
        let blamed: Vec<_> = blamed.iter().map(|(phase, ticks)| format!("{phase} {ticks}")).collect();
        writeln!(out, "  over budget  {ticks} over {budget_ms} ms: {}", blamed.join(", "))?;
    }
    writeln!(out, "  effort       {}", report.effort)?;
    if report.effort.ran_out_ticks > 0 {
        writeln!(out, "               so heavy things may have sagged: raise `solver_budget` in the scene")?;
    }
    writeln!(out, "  memory       {:.2} MiB", report.memory_bytes as f64 / MEBIBYTE)?;
    if let (Some(save), Some(restore)) = (snapshot.save_ms, snapshot.restore_ms) {
        let size = snapshot.bytes as f64 / MEBIBYTE;
        writeln!(out, "  snapshot     {size:.2} MiB, saved in {save:.3} ms, restored in {restore:.3} ms")?;
    }
    if let Some(time) = report.export.export_ms {
        writeln!(out, "  export       {} bytes, packed in {time:.3} ms", report.export.bytes)?;
    }
    let capacities = [Capacity::Contacts, Capacity::Pairs];
    let [contacts, pairs] = capacities.map(|it| (report.high_water.0.get(it), report.capacities.0.get(it)));
    writeln!(out, "  high water   {} of {} contacts, {} of {} pairs", contacts.0, contacts.1, pairs.0, pairs.1)?;

    if plan.rollback > 0 {
        let checked = (ticks - report.first_tick + 1).saturating_sub(plan.rollback.into());
        writeln!(out, "  rollback     went back {} ticks {checked} times; no hash differed", plan.rollback)?;
    }
    let Transfers { import, export, dump } = &plan.transfers;
    if let Some(path) = import {
        writeln!(out, "  imported     the first {} ticks, from {}", report.first_tick, path.display())?;
    }
    for (label, path) in [("recorded", plan.record), ("exported", export.as_deref()), ("dumped", dump.as_deref())] {
        path.map_or(Ok(()), |path| writeln!(out, "  {label:<12} {}", path.display()))?;
    }
    if plan.replay.is_some() {
        writeln!(out, "  replay       every tick matches the recording")?;
    }
    things(out, report)
}

/// The scene's own bodies, answers and events.
fn things(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let name = |name: Option<&'_ str>| name.unwrap_or("(unnamed)").to_owned();
    let Answers { rays, casts, overlaps, closest } = &report.answers;
    for (kind, hits) in [("ray", rays), ("cast", casts), ("closest", closest)] {
        for (label, hit) in (1..).map(|number| format!("{kind} {number}")).zip(hits) {
            match hit {
                Some(hit) => writeln!(
                    out,
                    "  {label:<12} {} at {:.3} m, normal {:.3?}",
                    name(hit.name.as_deref()),
                    hit.distance,
                    hit.normal
                )?,
                None => writeln!(out, "  {label:<12} nothing")?,
            }
        }
    }
    for (number, bodies) in (1..).zip(overlaps) {
        let names: Vec<_> = bodies.iter().map(|it| name(it.as_deref())).collect();
        writeln!(
            out,
            "  overlap {number:<4} {}",
            if names.is_empty() { "nothing".to_owned() } else { names.join(", ") }
        )?;
    }
    if let Some(States { bodies, characters, joints, vehicles, cloths }) = &report.states {
        for it in bodies {
            let state = if it.asleep { ", asleep" } else { "" };
            writeln!(
                out,
                "  {:<12} at {:.3?}, moving {:.3?}{state}",
                name(it.name.as_deref()),
                it.position,
                it.velocity
            )?;
        }
        for it in characters {
            let state = if it.swimming {
                "swimming"
            } else if it.grounded {
                "on the ground"
            } else {
                "in the air"
            };
            writeln!(
                out,
                "  {:<12} at {:.3?}, moving {:.3?}, {state}",
                name(it.name.as_deref()),
                it.position,
                it.velocity
            )?;
        }
        for it in joints {
            let label = it.name.as_deref().unwrap_or("(a joint)");
            writeln!(out, "  {label:<12} at {:.3}, bearing {:.3} N and {:.3} N m", it.position, it.force, it.torque)?;
        }
        for it in vehicles {
            let (label, grounded) =
                (it.name.as_deref().unwrap_or("(a vehicle)"), it.wheels.iter().filter(|it| it.grounded).count());
            writeln!(out, "  {label:<12} at {:.3} m/s, on {grounded} of its {} wheels", it.speed, it.wheels.len())?;
        }
        for it in cloths {
            let (label, state) = (it.name.as_deref().unwrap_or("(a cloth)"), if it.asleep { ", asleep" } else { "" });
            writeln!(out, "  {label:<12} of {} points, the first at {:.3?}{state}", it.points.len(), it.points[0])?;
        }
    }
    for line in report.events.iter().flat_map(|log| log.lines()) {
        let name = |body: Option<&str>, collider: Option<&str>| match (body.unwrap_or("(unnamed)"), collider) {
            (body, Some(collider)) if body != collider => format!("{body}'s {collider}"),
            (body, _) => body.to_owned(),
        };
        write!(out, "  tick {:<7} {} {}", line.tick, line.kind, name(line.a, line.collider_a))?;
        if !matches!(line.kind, "sleep" | "wake") {
            write!(out, ", {}", name(line.b, line.collider_b))?;
        }
        line.impact.map_or(Ok(()), |it| write!(out, " at {:.2} m/s, with {:.3} N s", it.speed, it.impulse))?;
        writeln!(out)?;
    }
    Ok(())
}

fn times(out: &mut impl Write, label: &str, spread: Spread) -> io::Result<()> {
    let Spread { median: Some(median), p99: Some(p99), mean: Some(mean), max: Some(max), .. } = spread else {
        return Ok(());
    };
    writeln!(out, "  {label:<12} median {median:.3} ms, mean {mean:.3}, p99 {p99:.3}, max {max:.3}")
}
