//! The gems, timer and score, the way to the nearest gem, and the blast's reload.

use std::fmt::{self, Display};

use sample_rules::{BLAST_RELOAD_TICKS, Game, Gem, TICKS_A_SECOND};
use sim_core::glam::{Vec2, Vec3, vec2};
use sim_core::{Error, World};

use super::Canvas;
use super::palette::{DIM, GEM, GOLD, HURT, INK, PAST, WHITE, faded};
use crate::generated::icons::Icon;

const MARGIN: f32 = 24.0;
const BADGE: Vec2 = vec2(176.0, 52.0);
const CHANGE_TICKS: u32 = 60;
const HINT_TICKS: u32 = 14 * TICKS_A_SECOND;

/// It remembers the score's last change, to show it.
#[derive(Default)]
pub struct Hud {
    score: Option<u32>,
    change: i64,
    ticks_left: u32,
}

pub fn clock(ticks: u32) -> impl Display {
    let tenths = ticks / (TICKS_A_SECOND / 10);
    fmt::from_fn(move |out| write!(out, "{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10))
}

impl Hud {
    pub fn ticked(&mut self, game: &Game) {
        let score = game.progress.score;
        let change = self.score.replace(score).map_or(0, |before| i64::from(score) - i64::from(before));
        self.ticks_left = self.ticks_left.saturating_sub(1);
        // A restart is no loss of points.
        if change != 0 && game.progress.ticks > 1 {
            (self.change, self.ticks_left) = (change, CHANGE_TICKS);
        }
    }

    pub fn draw(
        &self,
        canvas: &mut Canvas<'_, '_>,
        world: &World<'_>,
        seat: usize,
        hint: Option<impl Display>,
    ) -> Result<(), Error> {
        let (game, [taken, all], size) = (Game::read(world)?, Gem::tally(world)?, canvas.size);
        let player = game.player(seat);
        if player.is_stunned() {
            canvas.picture(Icon::Vignette, Vec2::ZERO, size, faded(HURT, 0.6));
        }
        let [left, middle, right] = [MARGIN, (size.x - BADGE.x) / 2.0, size.x - MARGIN - BADGE.x].map(|x| {
            canvas.pill(vec2(x, MARGIN), BADGE, faded(INK, 0.55));
            vec2(x, MARGIN + BADGE.y / 2.0)
        });
        canvas.icon(Icon::Gem, left + Vec2::X * 34.0, 34.0, 0.0, GEM);
        canvas.text(left + Vec2::X * 108.0, 0.5, 34.0, WHITE, format_args!("{taken} / {all}"));
        // From a fixed point, or it would jitter as its digits change width.
        let timer = middle + Vec2::X * (BADGE.x - canvas.width_of(34.0, "0:00.0")) / 2.0;
        canvas.text(timer, 0.0, 34.0, WHITE, clock(game.progress.ticks));
        canvas.text(right + Vec2::X * 22.0, 0.0, 19.0, DIM, "SCORE");
        canvas.text(right + Vec2::X * (BADGE.x - 20.0), 1.0, 32.0, GOLD, game.progress.score);
        if self.ticks_left > 0 {
            let share = self.ticks_left as f32 / CHANGE_TICKS as f32;
            let colour = faded(if self.change > 0 { GOLD } else { HURT }, share * 2.0);
            canvas.text(size * vec2(0.5, 0.3 + 0.07 * share), 0.5, 44.0, colour, format_args!("{:+}", self.change));
        }
        if game.progress.is_won() {
            return Ok(());
        }
        reload(canvas, 1.0 - player.reload_ticks as f32 / BLAST_RELOAD_TICKS as f32);
        let shown = HINT_TICKS.saturating_sub(game.progress.ticks) as f32 / TICKS_A_SECOND as f32;
        if let Some(hint) = hint.filter(|_| shown > 0.0) {
            caption(canvas, 110.0, shown, "Take every gem, and keep clear of the swarm");
            caption(canvas, size.y - 76.0, shown, hint);
        }
        let feet = world.physics.character(player.body)?.position;
        Gem::nearest(world, feet, None).map(|gem| gem.into_iter().for_each(|gem| point_to(canvas, gem)))
    }
}

/// Under the timer.
pub fn announce(canvas: &mut Canvas<'_, '_>, news: impl Display) {
    caption(canvas, 156.0, 1.0, news);
}

/// For a spectator, in the place of the hint.
pub fn show_watching(canvas: &mut Canvas<'_, '_>, seat: usize, control: &str) {
    let down = canvas.size.y - 76.0;
    caption(canvas, down, 1.0, format_args!("Watching player {seat}   ·   {control}: the next player"));
}

/// While time runs backward.
pub fn show_rewinding(canvas: &mut Canvas<'_, '_>) {
    canvas.picture(Icon::Vignette, Vec2::ZERO, canvas.size, faded(PAST, 0.75));
    for across in [-13.0, 13.0] {
        canvas.icon(Icon::Arrow, vec2(canvas.size.x / 2.0 + across, 160.0), 52.0, 180.0, WHITE);
    }
}

fn caption(canvas: &mut Canvas<'_, '_>, down: f32, shown: f32, text: impl Display) {
    let (middle, size) = (vec2(canvas.size.x / 2.0, down), vec2(canvas.width_of(22.0, &text) + 40.0, 36.0));
    canvas.pill(middle - size / 2.0, size, faded(faded(INK, 0.55), shown));
    canvas.text(middle, 0.5, 22.0, faded(WHITE, shown), text);
}

fn reload(canvas: &mut Canvas<'_, '_>, share: f32) {
    let corner = vec2(canvas.size.x / 2.0 - 80.0, canvas.size.y - 48.0);
    canvas.pill(corner, vec2(160.0, 24.0), faded(INK, 0.55));
    let colour = if share < 1.0 { faded(DIM, 0.6) } else { GOLD };
    canvas.pill(corner + 3.0, vec2(18.0 + 136.0 * share.clamp(0.0, 1.0), 18.0), colour);
    if share >= 1.0 {
        canvas.text(corner + vec2(80.0, 12.0), 0.5, 18.0, INK, "BLAST");
    }
}

/// An arrow over a gem that is in the picture, or one near the edge that leads to it.
fn point_to(canvas: &mut Canvas<'_, '_>, gem: Vec3) {
    let (camera, middle) = (canvas.queue.camera(), canvas.size / 2.0);
    let seen = camera.pixel_of(gem + Vec3::Y * 0.6).map(|pixel| pixel / canvas.unit - Vec2::Y * 18.0);
    let (point, degrees) = match seen.filter(|point| (*point - middle).abs().cmplt(middle - 30.0).all()) {
        Some(point) => (point, 90.0),
        None => {
            let ([right, _, back, _], offset) = (camera.transform().columns(), (gem - camera.position).with_y(0.0));
            let way = vec2(offset.dot(right), offset.dot(back.with_y(0.0).normalize_or_zero())).normalize_or(Vec2::Y);
            (middle + way * (middle - vec2(50.0, 130.0)), libm::atan2f(way.y, way.x).to_degrees())
        }
    };
    canvas.icon(Icon::Arrow, point, 48.0, degrees, faded(INK, 0.5));
    canvas.icon(Icon::Arrow, point, 36.0, degrees, GEM);
}
