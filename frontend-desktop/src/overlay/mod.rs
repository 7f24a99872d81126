//! The overlay on F3: frame times against the budget, phases, the solver's effort, capacities and allocations.

mod meters;

use std::fmt::Display;

use alloc_guard::Library;
use sim_core::glam::{Vec2, vec2};
use sim_core::lanes::Lanes;
use sim_core::render::{DroppedDraws, Font, RenderQueue, Sprite, TextStyle};
use sim_core::{Capacity, Effort, Phase, World};

pub use self::meters::Meters;

/// The most that it draws.
pub const SPRITES: u32 = 3000;

// In logical pixels.
const LINE: f32 = 16.0;
const MARGIN: f32 = 10.0;
const WIDTH: f32 = 540.0;
const GRAPH_HEIGHT: f32 = 64.0;
const SECOND_COLUMN: f32 = 230.0;

const WHITE: [u8; 4] = [235, 238, 242, 255];
const GREY: [u8; 4] = [150, 158, 170, 255];
const GREEN: [u8; 4] = [90, 210, 130, 255];
const RED: [u8; 4] = [255, 100, 90, 255];
const YELLOW: [u8; 4] = [250, 210, 90, 255];
const BAR: [u8; 4] = [90, 130, 200, 110];

/// Draws rows from the top down.
struct Pen<'a, 'q> {
    queue: &'a mut RenderQueue<'q>,
    font: Font<'a>,
    scale: f32,
    at: Vec2,
}

pub fn draw(queue: &mut RenderQueue<'_>, world: &World<'_>, meters: &Meters, font: Font<'_>, scale: f32) {
    let capacities = Capacity::ALL.iter().filter(|&&it| world.capacities().get(it) > 0);
    let rows = 9 + capacities.clone().count().max(Phase::ALL.len());
    let size = vec2(WIDTH, rows as f32 * LINE + GRAPH_HEIGHT + MARGIN) + 2.0 * MARGIN;
    let scale = Lanes::min(scale, (queue.camera().size.as_vec2() / size).min_element());
    let mut pen = Pen { queue, font, scale, at: Vec2::splat(MARGIN) };
    pen.panel(-pen.at, size, [12, 14, 20, 215]);
    pen.graph(meters);
    pen.counts(meters);
    pen.effort(meters);

    let top = pen.at.y + MARGIN / 2.0;
    pen.at.y = top;
    pen.phases(meters);
    pen.at = vec2(MARGIN + SECOND_COLUMN, top);
    pen.row(GREY, format_args!("{:<19}{:>9}{:>10}", "capacity", "most", "of"));
    let marks = world.high_water_marks();
    for &capacity in capacities {
        let (mark, room) = (marks.get(capacity), world.capacities().get(capacity));
        let has_dropped = meters.dropped.by_capacity().any(|it| it.0 == capacity);
        pen.bar(mark as f32 / room as f32, WIDTH - SECOND_COLUMN);
        pen.row(if has_dropped { RED } else { WHITE }, format_args!("{:<19}{mark:>9}{room:>10}", capacity.name()));
    }
}

impl Pen<'_, '_> {
    /// Each frame's own work, in front of the whole time until the next.
    fn graph(&mut self, meters: &Meters) {
        let (frames, budget) = (|| meters.telemetry.frames(), meters.budget.nanoseconds());
        let intervals = || frames().zip(frames().skip(1)).map(|(frame, next)| next.start() - frame.start());
        let (interval, work) = (mean_milliseconds(intervals()), mean_milliseconds(frames().map(|it| it.nanoseconds())));
        let (rate, over) =
            (if interval > 0.0 { 1e3 / interval } else { 0.0 }, meters.telemetry.overruns(meters.budget).frames());
        self.row(
            WHITE,
            format_args!("{rate:.0} fps   work {work:.2} of {:.2} ms   {over} frames over", budget as f64 / 1e6),
        );

        let width = WIDTH / meters::FRAMES as f32;
        let mut column = |at: usize, nanoseconds: u64, colour| {
            let height = Lanes::max(nanoseconds.min(2 * budget) as f32 / (2 * budget) as f32 * GRAPH_HEIGHT, 1.0);
            self.panel(vec2(at as f32 * width, GRAPH_HEIGHT - height), vec2(width - 1.0, height), colour);
        };
        intervals().enumerate().for_each(|(at, interval)| column(at, interval, BAR));
        for (at, work) in frames().map(|frame| frame.nanoseconds()).enumerate() {
            column(at, work, if work > budget { RED } else { GREEN });
        }
        self.panel(vec2(0.0, GRAPH_HEIGHT / 2.0), vec2(WIDTH, 1.0), YELLOW);
        self.at.y += GRAPH_HEIGHT + MARGIN / 2.0;
    }

    fn counts(&mut self, meters: &Meters) {
        let meters::Drawn { report, dropped, instances, lights, quality } = meters.last;
        self.row(GREY, format_args!("{:.52}, {quality}", meters.adapter));
        self.row(
            WHITE,
            format_args!(
                "{instances} instances, {lights} lights, {} draws, {} passes",
                report.draw_calls, report.passes
            ),
        );
        match meters.allocations {
            Some(counts) => {
                let [wgpu, winit] = [Library::Wgpu, Library::Winit].map(|it| counts.foreign_in_last_frame[it as usize]);
                let colour = if counts.ours == 0 { GREEN } else { RED };
                self.row(
                    colour,
                    format_args!("allocations: {} of ours; wgpu {wgpu} and winit {winit} a frame", counts.ours),
                );
            }
            None => self.row(GREY, "allocations: install GuardedAllocator to count them"),
        }
        let in_ticks = meters.dropped.total();
        self.row(if in_ticks == 0 { GREEN } else { RED }, format_args!("dropped by ticks: {in_ticks}"));
        match most_dropped(&dropped) {
            (_, 0) => self.row(GREEN, "dropped by this frame: 0"),
            (limit, _) => {
                self.row(RED, format_args!("dropped by this frame: {}; raise DrawLimits::{limit}", dropped.total()))
            }
        }
    }

    fn effort(&mut self, meters: &Meters) {
        let (Effort { spent, budget, islands, ran_out, .. }, most) = (meters.last_effort, meters.efforts.max);
        self.bar(spent as f32 / budget.max(1) as f32, WIDTH);
        let colour = if ran_out { RED } else { WHITE };
        self.row(colour, format_args!("effort: {spent} of {budget}, most {most}; hard islands: {islands}"));
        match meters.efforts.ran_out_ticks {
            0 => self.row(GREEN, "ticks out of effort: 0"),
            ticks => self.row(RED, format_args!("ticks out of effort: {ticks}; raise Settings::solver_budget")),
        }
    }

    fn phases(&mut self, meters: &Meters) {
        self.row(GREY, format_args!("{:<13}{:>6}{:>7}", "phase", "ms", "worst"));
        for &phase in Phase::ALL {
            let times = || meters.telemetry.frames().map(|frame| frame.phase(phase));
            let (mean, worst) = (mean_milliseconds(times()), times().max().unwrap_or(0) as f64 / 1e6);
            self.bar((mean * 1e6 / meters.budget.nanoseconds() as f64) as f32, SECOND_COLUMN - 2.0 * MARGIN);
            self.row(WHITE, format_args!("{:<13}{mean:>6.2}{worst:>7.2}", phase.name()));
        }
    }

    fn row(&mut self, colour: [u8; 4], text: impl Display) {
        let style = TextStyle::new(self.font, (LINE - 0.5) * self.scale).with_colour(colour).on_layer(i32::MAX);
        self.queue.text(&style, self.at * self.scale, text);
        self.at.y += LINE;
    }

    fn bar(&mut self, share: f32, width: f32) {
        self.panel(Vec2::Y, vec2(share.clamp(0.0, 1.0) * width, LINE - 2.0), BAR);
    }

    fn panel(&mut self, offset: Vec2, size: Vec2, colour: [u8; 4]) {
        self.queue
            .sprite(Sprite::panel((self.at + offset) * self.scale, size * self.scale, colour).on_layer(i32::MAX - 1));
    }
}

fn mean_milliseconds(nanoseconds: impl Iterator<Item = u64>) -> f64 {
    let (sum, count) = nanoseconds.fold((0, 0_u32), |(sum, count), time| (sum + time, count + 1));
    sum as f64 / 1e6 / f64::from(count.max(1))
}

fn most_dropped(dropped: &DroppedDraws) -> (&'static str, u32) {
    let DroppedDraws { instances, joints, morph_weights, lights, sprites, lines, .. } = *dropped;
    let names = ["instances", "joints", "morph_weights", "lights", "sprites", "lines"];
    names
        .into_iter()
        .zip([instances, joints, morph_weights, lights, sprites, lines])
        .max_by_key(|it| it.1)
        .expect("six")
}
