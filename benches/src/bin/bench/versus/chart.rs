//! The scenes' times as bars: a panel for each scene, since their scales differ.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use sim_assets::Error;
use sim_assets::files::{self, FileKind};
use sim_core::lanes::Simd;

use super::scenes::Results;
use crate::{Failure, figure};

pub const KIND: FileKind = FileKind::checked_by("chart", |path| {
    let text = files::read_text(path, "chart")?;
    (text.starts_with("<svg") && text.contains(TITLE))
        .then_some(())
        .ok_or_else(|| Error::new(path, "it is not a chart"))
});

const TITLE: &str = "Milliseconds of physics on one thread";
const ENGINES: [(&str, RGBColor); 3] =
    [("Evenframe", RGBColor(0, 114, 178)), ("rapier3d", RGBColor(230, 159, 0)), ("Box3D", RGBColor(0, 158, 115))];
const WIDTH: i32 = 810;
const TITLE_HEIGHT: i32 = 64;
const SCENE_HEIGHT: i32 = 78;
const BAR_HEIGHT: i32 = 20;
/// Where the bars of the mean and of the worst tick start.
const COLUMNS: [(&str, i32); 2] = [("Mean tick", 220), ("Worst tick", 520)];
const LONGEST_BAR: f64 = 235.0;

pub fn draw(results: &Results, simd: Simd) -> Result<String, Failure> {
    let mut svg = String::new();
    let size = (WIDTH as u32, (TITLE_HEIGHT + SCENE_HEIGHT * results.len() as i32) as u32);
    let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let text = |words: &str, at, size| {
        page.draw_text(words, &TextStyle::from(("sans-serif", size)).pos(Pos::new(HPos::Left, VPos::Center)), at)
    };
    page.fill(&WHITE)?;
    text(&format!("{TITLE}, with {simd}. Shorter is better."), (12, 18), 20)?;
    COLUMNS.iter().try_for_each(|&(title, left)| text(title, (left, TITLE_HEIGHT - 16), 18))?;
    for ((scene, outcomes), top) in results.iter().zip((TITLE_HEIGHT..).step_by(SCENE_HEIGHT as usize)) {
        let middle_of = |bar: usize| top + BAR_HEIGHT * bar as i32 + BAR_HEIGHT / 2;
        text(scene, (12, middle_of(1)), 18)?;
        (0..3)
            .filter(|&bar| outcomes[bar].is_some())
            .try_for_each(|bar| text(ENGINES[bar].0, (145, middle_of(bar)), 15))?;
        let times = [outcomes.map(|it| Some(it?.mean_ms)), outcomes.map(|it| Some(it?.worst_ms))];
        for (times, (_, left)) in times.into_iter().zip(COLUMNS) {
            let longest = times.into_iter().flatten().max_by(f64::total_cmp).unwrap_or(1.0);
            for (bar, time) in times.into_iter().enumerate().filter_map(|(bar, time)| Some((bar, time?))) {
                let (right, middle) = (left + (time / longest * LONGEST_BAR) as i32, middle_of(bar));
                page.draw(&Rectangle::new([(left, middle - 8), (right, middle + 8)], ENGINES[bar].1.filled()))?;
                text(&figure(time), (right + 6, middle), 15)?;
            }
        }
    }
    page.present()?;
    drop(page);
    Ok(svg)
}
