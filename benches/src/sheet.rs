//! A sheet of 16,384 points. The peers include this file, so that every contender is measured alike.

use sim_core::glam::Vec3;

/// Its points along each edge.
pub const SIDE: usize = 128;
/// The length of each edge.
pub const METRES: f32 = 2.0;

/// It starts level, and swings down from one pinned edge. It may meet a ball on the way.
pub fn scene(has_ball: bool) -> String {
    let ball = "[[body]]\nkind = 'static'\nshape = { sphere = 0.5 }\nposition = [1, -1, 0.8]\n";
    let (pinned, ball) = (Vec::from_iter(0..SIDE), if has_ball { ball } else { "" });
    let corners = format!("[[0, 0, 0], [{METRES}, 0, 0], [0, 0, {METRES}]]");
    format!(
        "ticks = 300\nsleep = false\n{ball}[[cloth]]\ncorners = {corners}\npoints = [{SIDE}, {SIDE}]\nmass = 1\npinned = {pinned:?}\n"
    )
}

/// The share by which its longest thread is longer than at rest.
pub fn stretch(points: &[Vec3]) -> f32 {
    let length = |first: usize, step: usize| {
        (1..SIDE).map(|at| points[first + at * step].distance(points[first + (at - 1) * step])).sum::<f32>()
    };
    let threads = (0..SIDE).flat_map(|at| [length(at * SIDE, 1), length(at, SIDE)]);
    threads.max_by(f32::total_cmp).unwrap_or(0.0) / METRES - 1.0
}
