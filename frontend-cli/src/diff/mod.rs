//! What `diff` reports. The field names are the JSON keys.

mod elements;

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use sim_assets::replay::{Opening, Replay};

use self::elements::Element;
use crate::Failure;

#[derive(Serialize)]
pub struct Comparison {
    same: bool,
    /// The first after which they differ. It is null too if they differ before the first.
    tick: Option<u64>,
    streams: Vec<String>,
    /// The first whose inputs differ, unless that is after they part.
    input_tick: Option<u64>,
    /// How what they start from differs, if it does.
    opening: Option<String>,
    elements: Option<Vec<Element>>,
    only_in: Option<[Vec<String>; 2]>,
    /// Why there are no elements.
    not_simulated: Option<String>,
    files: [String; 2],
    ticks: [u64; 2],
    revisions: [u32; 2],
}

impl Comparison {
    pub fn new(paths: [&Path; 2], shows_progress: bool) -> Result<Self, Failure> {
        let (a, b) = (Replay::load(paths[0])?, Replay::load(paths[1])?);
        let (files, divergence) = (paths.map(|path| path.display().to_string()), a.parts_from(&b));
        let (same, tick) = (divergence.is_none(), divergence.as_ref().and_then(|it| it.tick));
        let compared = if same { a.ticks().min(b.ticks()) } else { tick.map_or(0, |tick| tick + 1) };
        let found = (!same).then(|| elements::find([(&a, &files[0]), (&b, &files[1])], compared, shows_progress));
        let not_simulated = found.as_ref().and_then(|found| Some(found.as_ref().err()?.to_string()));
        let (elements, only_in) = found.and_then(Result::ok).map(|it| (it.elements, it.only_in)).unzip();
        Ok(Self {
            same,
            tick,
            streams: divergence.map_or_else(Vec::new, |it| it.streams),
            input_tick: (0..compared).find(|&tick| a.input(tick) != b.input(tick)),
            opening: contrast(a.opening(), b.opening()),
            elements,
            only_in,
            not_simulated,
            files,
            ticks: [a.ticks(), b.ticks()],
            revisions: [a.revision(), b.revision()],
        })
    }

    pub fn verdict(&self) -> Result<(), Failure> {
        let ([a, b], [a_revision, b_revision]) = (&self.files, self.revisions);
        let why = match a_revision == b_revision {
            true => String::new(),
            false => format!("; they were recorded with simulation revisions {a_revision} and {b_revision}"),
        };
        match self.tick {
            _ if self.same => Ok(()),
            Some(tick) => Err(format!("{a} and {b} part at tick {tick}{why}").into()),
            None => Err(format!("{a} and {b} differ before the first tick{why}").into()),
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let ([a, b], [a_ticks, b_ticks], [a_revision, b_revision]) = (&self.files, self.ticks, self.revisions);
        writeln!(out, "A: {a}, {a_ticks} ticks\nB: {b}, {b_ticks} ticks")?;
        if a_revision != b_revision {
            writeln!(out, "A was recorded with simulation revision {a_revision}, and B with revision {b_revision}.")?;
        }
        self.opening.iter().try_for_each(|how| writeln!(out, "Their openings differ: {how}."))?;
        if let Some(tick) = self.input_tick {
            writeln!(out, "Their inputs first differ at tick {tick}.")?;
        }
        match self.tick {
            _ if self.same => return writeln!(out, "Their state is the same for {} ticks.", a_ticks.min(b_ticks)),
            Some(tick) => writeln!(out, "They part at tick {tick}, in:")?,
            None => writeln!(out, "They differ before the first tick, in:")?,
        }
        for stream in &self.streams {
            match self.elements.iter().flatten().find(|element| element.stream == *stream) {
                Some(element) => writeln!(out, "  {stream}: {element}")?,
                None => writeln!(out, "  {stream}")?,
            }
        }
        for (names, side) in self.only_in.iter().flatten().zip(['A', 'B']).filter(|it| !it.0.is_empty()) {
            writeln!(out, "Bodies that only {side} has: `{}`.", names.join("`, `"))?;
        }
        self.not_simulated.iter().try_for_each(|cause| writeln!(out, "No values are shown, since {cause}."))
    }
}

fn contrast(a: Opening<'_>, b: Opening<'_>) -> Option<String> {
    if a.game != b.game {
        let [a, b] = [a.game, b.game].map(|game| if game.is_empty() { "a scene".into() } else { format!("`{game}`") });
        return Some(format!("A is of {a}, and B of {b}"));
    }
    let lines = [a.text, b.text].map(|text| Vec::from_iter(text.lines()));
    if let Some(at) = (0..lines[0].len().max(lines[1].len())).find(|&at| lines[0].get(at) != lines[1].get(at)) {
        let [a, b] = lines.map(|lines| lines.get(at).map_or("absent".into(), |line| format!("`{line:.80}`")));
        return Some(format!("line {} is {a} in A, and {b} in B", at + 1));
    }
    let [a, b] = [a, b].map(|it| it.level.map(|level| (&level.vertices, &level.triangles)));
    (a != b).then(|| "their levels have other triangles".to_owned())
}
