//! The passes over a cloth's points and rows, sixteen at a time.
//!
//! ```text
//! An edge:    C = |b - a| - length              A tether:  |p - pin| <= length              A plane:  n . p >= offset + margin
//! ```

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Wind;
use super::block::{PLANES, Plane, PointBlock};
use super::fabric::{Edges, Fabric, Tethers};
use super::store::Record;
use crate::lanes::{BLOCK_LANES, Block, Lanes, Vec3s, offsets};
use crate::physics::geometry::Aabb;

/// A point that is squeezed against a static collider keeps this far from it, so that rounding never puts it behind.
const LEAST_MARGIN_METRES: f32 = 3e-4;
/// Half the density of air, times the drag coefficient of a flat plate.
const AIR_KILOGRAMS_PER_CUBIC_METRE: f32 = 0.7;
const MAX_METRES_PER_SECOND: f32 = 300.0;
/// Every gust comes round again in this time.
pub const GUST_SECONDS: f32 = 100.0;

/// A point, and its inverse mass as a share of a free point's.
pub type Row = [f32; 4];

/// What sixteen points need through a tick.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Work {
    /// At the start of the sub-step.
    pub before: [Block; 3],
    /// What the forces add to a sub-step's shift.
    pub fall: [Block; 3],
    /// The normal, times the root of the share of a shift along it that the air takes away.
    pub sail: [Block; 3],
    /// Where they were when their planes were found, and how far they may go from there.
    pub start: [Block; 3],
    pub reach: Block,
    /// Of these the first `planes` are in use.
    pub list: [Plane; PLANES],
    pub bounds: Aabb,
    pub planes: u32,
    /// One bit for each point that may have a plane which moves.
    pub moving: u32,
    padding: [u32; 8],
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn load<L: Lanes>(rows: &[Row; BLOCK_LANES], lane: usize) -> (Vec3s<L>, L) {
    let rows = &rows[lane..][..L::WIDTH];
    Vec3s::from_row(L::gather(
        #[inline(always)]
        |lane| rows[lane],
    ))
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn store<L: Lanes>(rows: &mut [Row; BLOCK_LANES], lane: usize, point: Vec3s<L>, weight: L) {
    let rows = &mut rows[lane..][..L::WIDTH];
    L::scatter(
        point.to_row(weight),
        #[inline(always)]
        |lane, row| rows[lane] = row,
    );
}

/// `rows` has a power of two, so that no index needs checking.
#[cfg_attr(not(unoptimised), inline(always))]
fn gather<L: Lanes>(rows: &[Row], indices: &[u32; BLOCK_LANES], lane: usize) -> (Vec3s<L>, L) {
    let (indices, last) = (&indices[lane..][..L::WIDTH], rows.len() - 1);
    Vec3s::from_row(L::gather(
        #[inline(always)]
        |lane| rows[indices[lane] as usize & last],
    ))
}

#[cfg_attr(not(unoptimised), inline(always))]
fn scatter<L: Lanes>(rows: &mut [Row], indices: &[u32; BLOCK_LANES], lane: usize, row: [L; 4]) {
    let (indices, last) = (&indices[lane..][..L::WIDTH], rows.len() - 1);
    L::scatter(
        row,
        #[inline(always)]
        |lane, row| rows[indices[lane] as usize & last] = row,
    );
}

/// Reads a cloth's points, all free, as if they had come to where they are through a sub-step of `seconds`.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn begin<L: Lanes>(blocks: &[PointBlock], points: usize, seconds: f32, rows: &mut [Row], work: &mut [Work]) {
    for (first, (block, (rows, work))) in
        (0..).step_by(BLOCK_LANES).zip(blocks.iter().zip(rows.as_chunks_mut().0.iter_mut().zip(work)))
    {
        for lane in offsets::<L>() {
            let (point, is_live) =
                (Vec3s::<L>::get(&block.position, lane), L::first(points.saturating_sub(first + lane)));
            store(rows, lane, point, L::select(is_live, L::splat(1.0), L::zero()));
            (point - Vec3s::get(&block.velocity, lane) * L::splat(seconds)).set(&mut work.before, lane);
        }
    }
}

/// The reverse. Returns the square of the greatest speed.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn end<L: Lanes>(blocks: &mut [PointBlock], seconds: f32, rows: &[Row], work: &[Work]) -> f32 {
    let mut most = L::zero();
    for (block, (rows, work)) in blocks.iter_mut().zip(rows.as_chunks().0.iter().zip(work)) {
        for lane in offsets::<L>() {
            let (point, _) = load::<L>(rows, lane);
            let velocity = (point - Vec3s::get(&work.before, lane)) * L::splat(1.0 / seconds);
            let velocity = velocity.within(Vec3s::splat(Vec3::splat(MAX_METRES_PER_SECOND)));
            point.flushed().set(&mut block.position, lane);
            velocity.flushed().set(&mut block.velocity, lane);
            most = most.max(velocity.length_squared());
        }
    }
    most.greatest()
}

#[derive(Clone, Copy)]
pub struct Air {
    pub wind: Wind,
    pub gravity: Vec3,

    pub step_seconds: f32,
}

/// Gravity, and the air's push. That is implicit, so it never takes a point past the wind.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn find_forces<L: Lanes>(
    cloth: &Record,
    fabric: &Fabric<'_>,
    blocks: &[PointBlock],
    air: Air,
    rows: &[Row],
    work: &mut [Work],
) {
    let (seconds, area) = (air.step_seconds, fabric.summary.area / cloth.points as f32);
    let (drag, damped) =
        (cloth.drag * AIR_KILOGRAMS_PER_CUBIC_METRE * area / cloth.point_mass * seconds, 1.0 - kept(cloth, seconds));
    for ((block, neighbours), work) in blocks.iter().zip(fabric.neighbours).zip(work) {
        for lane in offsets::<L>() {
            let point = Vec3s::<L>::get(&block.position, lane);
            let (a, b) = (gather::<L>(rows, &neighbours[0], lane).0, gather::<L>(rows, &neighbours[1], lane).0);
            let (normal, _) = (a - point).cross(b - point).direction_or(1e-12, Vec3s::zero());
            let wind = gust(air.wind, point, cloth.seconds);
            let caught = (wind - Vec3s::get(&block.velocity, lane)).length() * drag;
            let sail = normal * (caught * (1.0 - damped) / (caught + 1.0)).sqrt();
            let gain = Vec3s::splat(air.gravity * seconds) + wind * L::splat(damped) + sail * sail.dot(wind);
            (gain * L::splat(seconds)).set(&mut work.fall, lane);
            sail.set(&mut work.sail, lane);
        }
    }
}

/// The share of its speed that a point keeps through a sub-step, in still air and along the cloth.
pub fn kept(cloth: &Record, seconds: f32) -> f32 {
    1.0 / (1.0 + cloth.damping * seconds)
}

/// Waves that run down the wind, in its strength and across it.
#[cfg_attr(not(unoptimised), inline(always))]
fn gust<L: Lanes>(Wind { velocity, gusts }: Wind, point: Vec3s<L>, seconds: f32) -> Vec3s<L> {
    if gusts == 0.0 {
        return Vec3s::splat(velocity);
    }
    let behind = point.dot(Vec3s::splat(velocity.normalize_or_zero() * -0.4 + Vec3::Y * 0.13));
    let strength = wave(behind * 0.3 + 0.23 * seconds) * 0.6 + wave(behind + 0.71 * seconds) * 0.4;
    let veer = wave(behind * 1.7 + 1.37 * seconds) * 0.3 + wave(behind * 0.5 + 0.31 * seconds) * 0.2;
    Vec3s::splat(velocity) * (strength * gusts + 1.0) + Vec3s::splat(velocity.cross(Vec3::Y)) * (veer * gusts)
}

/// Close to the sine of so many turns.
#[cfg_attr(not(unoptimised), inline(always))]
fn wave<L: Lanes>(turns: L) -> L {
    let phase = (turns - turns.floor()) * 2.0 - 1.0;
    phase * (phase.abs() - 1.0) * 4.0
}

/// Each free point goes on as it went in the last sub-step.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn integrate<L: Lanes>(kept: f32, rows: &mut [Row], work: &mut [Work]) {
    for (rows, work) in rows.as_chunks_mut().0.iter_mut().zip(work) {
        for lane in offsets::<L>() {
            let (point, weight) = load::<L>(rows, lane);
            let (last, sail) = (point - Vec3s::get(&work.before, lane), Vec3s::<L>::get(&work.sail, lane));
            let shift = last * L::splat(kept) - sail * sail.dot(last) + Vec3s::get(&work.fall, lane);
            point.set(&mut work.before, lane);
            store(rows, lane, point + shift * weight, weight);
        }
    }
}

/// Takes away the share `stiffness` of each one's error, and returns the greatest strain.
/// Jakobsen's first step of Newton's method stands in for the square root.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn solve_edges<L: Lanes>(edges: &[Edges], stiffness: f32, rows: &mut [Row]) -> f32 {
    assert!(!rows.is_empty());
    let mut worst = L::zero();
    for Edges { ends: [first, second], squared_length } in edges {
        for lane in offsets::<L>() {
            let ((a, of_a), (b, of_b)) = (gather::<L>(rows, first, lane), gather::<L>(rows, second, lane));
            let (now, rest) = ((b - a).length_squared(), squared_length.get::<L>(lane));
            let share = (now - rest) / ((now + rest) * (of_a + of_b).max(L::splat(1.0)));
            let pull = (b - a) * (share * stiffness);
            worst = worst.max(share * (of_a + of_b));
            scatter(rows, first, lane, (a + pull * of_a).to_row(of_a));
            scatter(rows, second, lane, (b - pull * of_b).to_row(of_b));
        }
    }
    worst.greatest()
}

/// To the pins that nothing can move. Each block has `groups`, which pull together, since in turn the last would drag a load along.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn solve_tethers<L: Lanes>(tethers: &[Tethers], (groups, stretch): (usize, f32), rows: &mut [Row]) {
    assert!(!rows.is_empty());
    for (block, tethers) in tethers.chunks_exact(groups).enumerate() {
        for lane in offsets::<L>() {
            let (mut point, weight) = load::<L>(&rows.as_chunks().0[block], lane);
            let mut pull = Vec3s::zero();
            for Tethers { anchors, length } in tethers {
                let (anchor, of_anchor) = gather::<L>(rows, anchors, lane);
                let distance = (anchor - point).length().max(L::splat(1e-9));
                let excess = (distance - length.get::<L>(lane) * stretch).max(L::zero()) * (-of_anchor + 1.0);
                pull += (anchor - point) * (excess / distance);
            }
            point += pull * (weight * (1.0 / groups as f32));
            store(&mut rows.as_chunks_mut().0[block], lane, point, weight);
        }
    }
}

/// Keeps each free point within its reach, and off the static planes.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn solve_planes<L: Lanes>(rows: &mut [Row], work: &[Work]) {
    for (rows, work) in rows.as_chunks_mut().0.iter_mut().zip(work) {
        for lane in offsets::<L>() {
            let (free, weight) = load::<L>(rows, lane);
            let mut point = within_reach(free, work, lane);
            for plane in &work.list[..work.planes as usize] {
                let normal = Vec3s::<L>::get(&plane.normal, lane);
                let depth = static_depth(plane, lane, point, plane.margin.get(lane));
                let moved = point - Vec3s::get(&work.before, lane);
                let slide = moved - normal * moved.dot(normal);
                let most = depth * plane.friction.get::<L>(lane);
                point += normal * depth - slide * (most / slide.length().max(most).max(L::splat(1e-20)));
            }
            if work.planes > 1 {
                point = clear_of_statics(point, work, lane);
            }
            store(rows, lane, Vec3s::select(weight.gt(L::zero()), point, free), weight);
        }
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn within_reach<L: Lanes>(point: Vec3s<L>, work: &Work, lane: usize) -> Vec3s<L> {
    let (way, reach) = (point - Vec3s::get(&work.start, lane), work.reach.get::<L>(lane));
    let length = way.length().max(L::splat(1e-20));
    point - way * ((length - reach).max(L::zero()) / length)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn static_depth<L: Lanes>(plane: &Plane, lane: usize, point: Vec3s<L>, margin: L) -> L {
    let depth = plane.offset.get::<L>(lane) + margin - Vec3s::get(&plane.normal, lane).dot(point);
    L::select(plane.proxy.get::<L>(lane).lt(L::zero()), depth.max(L::zero()), L::zero())
}

/// The last word, for a point that other planes have pushed. In a wedge too sharp for this it stays where it was.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn clear_of_statics<L: Lanes>(mut point: Vec3s<L>, work: &Work, lane: usize) -> Vec3s<L> {
    let (planes, mut deepest) = (&work.list[..work.planes as usize], L::zero());
    for plane in planes {
        point += Vec3s::get(&plane.normal, lane) * static_depth(plane, lane, point, L::splat(LEAST_MARGIN_METRES));
    }
    for plane in planes {
        deepest = deepest.max(static_depth(plane, lane, point, L::zero()));
    }
    Vec3s::select(deepest.gt(L::zero()), Vec3s::get(&work.before, lane), point)
}
