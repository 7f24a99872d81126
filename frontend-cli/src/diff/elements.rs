//! Simulating both replays up to where they part, since a replay has only hashes.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::Serialize;
use sim_assets::replay::Replay;
use sim_assets::scene::Stage;
use sim_core::threads::Serial;
use sim_core::{Difference, OwnedWorld};

use crate::Failure;
use crate::answers::Names;
use crate::progress::Progress;

pub struct Findings {
    pub elements: Vec<Element>,
    /// The names that more bodies have in A than in B, and the reverse.
    pub only_in: [Vec<String>; 2],
}

/// The first that differs in one stream.
#[derive(Serialize)]
pub struct Element {
    pub stream: String,
    element: usize,
    column: usize,
    offset: usize,
    /// The name of the body whose row it is, if that is the same on both sides.
    name: Option<String>,
    values: [Option<Value>; 2],
    bits: [Option<u32>; 2],
}

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
enum Value {
    Float(f32),
    Whole(u32),
}

/// Each side is a replay and its file's name.
pub fn find(sides: [(&Replay, &str); 2], ticks: u64, shows_progress: bool) -> Result<Findings, Failure> {
    if let Some((game, file)) = sides.map(|it| (it.0.opening().game, it.1)).into_iter().find(|it| !it.0.is_empty()) {
        return Err(format!("{file} needs the rules of `{game}`").into());
    }
    let ((a, a_stage), (b, b_stage)) =
        (simulate(sides[0].0, ticks, shows_progress)?, simulate(sides[1].0, ticks, shows_progress)?);
    let are_reproduced = [sides[0].0.matches(&a), sides[1].0.matches(&b)];
    for ((replay, file), is_reproduced) in sides.into_iter().zip(are_reproduced) {
        if let (Some(notice), false) = (replay.other_revision(), is_reproduced) {
            return Err(format!("{file} was {notice}").into());
        }
    }
    match are_reproduced {
        [true, true] => {}
        [true, false] => return Err(format!("this program reproduces {} but not {}", sides[0].1, sides[1].1).into()),
        [false, true] => return Err(format!("this program reproduces {} but not {}", sides[1].1, sides[0].1).into()),
        [false, false] => return Err("this program reproduces neither".into()),
    }
    let names = [Names::new(&a, &a_stage), Names::new(&b, &b_stage)];
    let rows = [(&a, &names[0]), (&b, &names[1])]
        .map(|(world, names)| Vec::from_iter(world.physics.ids().map(|body| (body, names.of(body)))));
    let mut elements = Vec::new();
    a.differences(&b, |Difference { stream, element, column, offset, bits, .. }| {
        let (stream, [ours, theirs]) = (stream.to_string(), rows.each_ref().map(|rows| rows.get(element)));
        let row = ours.filter(|_| ours == theirs && stream.starts_with("physics.bodies."));
        let name = row.and_then(|row| row.1).map(str::to_owned);
        elements.push(Element { stream, element, column, offset, name, values: values_of(bits), bits });
    });
    let mut surpluses = BTreeMap::<&str, i32>::new();
    for (rows, sign) in rows.iter().zip([1, -1]) {
        rows.iter().filter_map(|row| row.1).for_each(|name| *surpluses.entry(name).or_default() += sign);
    }
    let with_sign = |sign| surpluses.iter().filter(|it| it.1.signum() == sign).map(|it| it.0.to_string()).collect();
    Ok(Findings { elements, only_in: [1, -1].map(with_sign) })
}

fn simulate(replay: &Replay, ticks: u64, shows_progress: bool) -> Result<(OwnedWorld, Stage), Failure> {
    let (scene, mut progress) = (replay.scene()?, Progress::new("tick", shows_progress));
    let (mut world, stage) = scene.realise_owned()?;
    for tick in 0..ticks {
        if let Some(capacities) = stage.growth_at(tick) {
            world.grow(capacities)?;
        }
        stage.apply_events(&mut world)?;
        world.tick(&Serial);
        progress.show(tick, ticks);
    }
    Ok((world, stage))
}

/// State is untyped here. Counts and indices are tiny or NaN as floats, so what would be a likely float is one.
fn values_of(bits: [Option<u32>; 2]) -> [Option<Value>; 2] {
    let is_likely = |bits: &u32| (1e-30..1e12).contains(&f32::from_bits(*bits).abs()) || *bits == 1 << 31;
    let value = if bits.iter().flatten().any(is_likely) { |it| Value::Float(f32::from_bits(it)) } else { Value::Whole };
    bits.map(|bits| bits.map(value))
}

impl Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "element {}", self.element)?;
        self.name.iter().try_for_each(|name| write!(out, " (`{name}`)"))?;
        match self.offset {
            0 => write!(out, ", column {}", self.column)?,
            offset => write!(out, ", byte {offset}")?,
        }
        for ((value, bits), (before, side)) in
            self.values.into_iter().zip(self.bits).zip([(", is", 'A'), (" and", 'B')])
        {
            match value.zip(bits) {
                Some((Value::Float(value), bits)) => write!(out, "{before} {value:?} ({bits:#010x}) in {side}")?,
                Some((Value::Whole(value), _)) => write!(out, "{before} {value} in {side}")?,
                None => write!(out, "{before} absent in {side}")?,
            }
        }
        Ok(())
    }
}
