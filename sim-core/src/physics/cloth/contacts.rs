//! Points against the planes of bodies that move, one at a time since they share those bodies.
//!
//! A point is far too light to stop a heavy body. But where its tethers are taut it cannot give way, and then the body's own mass
//! takes the correction.

use glam::Vec3;

use super::fabric::MOST_TETHERS;
use super::hooks::{End, Hooks, STRETCH, point_of};
use super::proxies::{Proxies, Proxy};
use super::rows::{Row, Work, clear_of_statics, within_reach};
use crate::lanes::{BLOCK_LANES, Lanes, Vec3s, set_lanes};

/// A point slides over a body this many times to ease its tethers, before they pull on the body.
const EASINGS: usize = 3;
/// Tethers that lie closer to the surface than this sine hold softly.
const LEAST_SINE: f32 = 0.05;
/// Each point takes away this share of its error in a sub-step. With all of it, the first would bear the whole load and rock the body.
const FIRMNESS: f32 = 0.2;
/// What rolls or swings in a cloth is slowed by this share of its load, since it must keep bending the cloth.
const ROLLING_RESISTANCE: f32 = 0.05;

struct Contact {
    proxy: usize,
    normal: Vec3,
    friction: f32,
}

/// Moves points out of the planes that they start behind, with no gain of speed.
pub fn settle(rows: &mut [Row], work: &mut [Work]) {
    for (rows, work) in rows.as_chunks_mut::<BLOCK_LANES>().0.iter_mut().zip(work).filter(|it| it.1.planes > 0) {
        let mut behind = 0;
        for plane in &work.list[..work.planes as usize] {
            let [[x, y, z], [i, j, k]] = [&work.start, &plane.normal].map(|it| it.each_ref().map(|block| &block.0));
            let is_behind = |at: usize| {
                x[at] * i[at] + y[at] * j[at] + z[at] * k[at] < plane.offset.0[at] + 0.9 * plane.margin.0[at]
            };
            behind = (0..BLOCK_LANES).fold(behind, |bits, lane| bits | u32::from(is_behind(lane)) << lane);
        }
        for lane in set_lanes(behind) {
            let (start, before) = (Vec3s::<f32>::get(&work.start, lane), Vec3s::<f32>::get(&work.before, lane));
            let mut point = start;
            for moving in [false, true] {
                for plane in work.list[..work.planes as usize].iter().filter(|it| (it.proxy.0[lane] >= 0.0) == moving) {
                    let normal = Vec3s::get(&plane.normal, lane);
                    point += normal * Lanes::max(plane.offset.0[lane] + plane.margin.0[lane] - normal.dot(point), 0.0);
                }
                // Only the level may push it past its reach, beyond which there may be more of that.
                if moving {
                    point = within_reach(point, work, lane);
                } else {
                    point.set(&mut work.start, lane);
                }
            }
            start.set(&mut work.before, lane);
            let point = clear_of_statics(point, work, lane);
            (before + (point - start)).set(&mut work.before, lane);
            point.set(&mut work.start, lane);
            rows[lane] = point.to_row(rows[lane][3]);
        }
    }
}

pub fn solve(rows: &mut [Row], work: &[Work], hooks: &Hooks<'_>, proxies: &mut Proxies<'_>) {
    for (first, work) in (0..).step_by(BLOCK_LANES).zip(work) {
        for lane in set_lanes(work.moving).filter(|&lane| !hooks.is_hooked(first + lane)) {
            let [start, before] = [&work.start, &work.before].map(|it| Vec3::from(Vec3s::<f32>::get(it, lane)));
            let (mut point, mut is_pushed) = (point_of(&rows[first + lane]), false);
            for plane in work.list[..work.planes as usize].iter().filter(|it| it.proxy.0[lane] >= 0.0) {
                let normal = Vec3s::<f32>::get(&plane.normal, lane).into();
                let contact = Contact { proxy: plane.proxy.0[lane] as usize, normal, friction: plane.friction.0[lane] };
                let body = proxies.get(contact.proxy);
                let depth =
                    plane.offset.0[lane] + plane.margin.0[lane] + normal.dot(body.shift_since_search(start) - point);
                if depth > 0.0 {
                    (point, is_pushed) = (contact.push(body, [before, point], depth), true);
                    if body.is_pushable() && body.is_supported == 0 {
                        point = contact.hold(point, first + lane, hooks, proxies);
                    }
                }
            }
            if is_pushed {
                rows[first + lane] =
                    clear_of_statics(within_reach(Vec3s::<f32>::splat(point), work, lane), work, lane).to_row(1.0);
            }
        }
    }
}

impl Contact {
    /// Between the point's own mass and the body's. Returns where the point is then.
    fn push(&self, body: &mut Proxy, [before, point]: [Vec3; 2], depth: f32) -> Vec3 {
        let arm = body.arm_to(point);
        let normal_push = depth / (1.0 + body.inverse_mass_at(arm, self.normal));
        let (way, slide) = direction((point - before - body.step_at(arm)).reject_from_normalized(self.normal));
        let push = self.normal * normal_push
            - way * Lanes::min(slide / (1.0 + body.inverse_mass_at(arm, way)), self.friction * normal_push);
        body.push_at(arm, -push);
        point + push
    }

    /// Between the body and the pins.
    fn hold(&self, mut point: Vec3, index: usize, hooks: &Hooks<'_>, proxies: &mut Proxies<'_>) -> Vec3 {
        let tethers = hooks.tethers(index, proxies);
        let taut = |point: Vec3| {
            let held = tethers.iter().flatten().filter(|it| it.0.body.is_none_or(|body| body.0 != self.proxy));
            held.filter_map(move |(end, length)| {
                let (way, distance) = direction(end.position - point);
                (distance > length * STRETCH).then_some((end, way, distance - length * STRETCH))
            })
        };
        for _ in 0..EASINGS {
            let (pull, count) =
                taut(point).fold((Vec3::ZERO, 0.0), |(sum, count), (_, way, excess)| (sum + way * excess, count + 1.0));
            if count == 0.0 {
                return point;
            }
            point += pull.reject_from_normalized(self.normal) / count;
        }
        if !self.is_locked(point, tethers.iter().flatten()) {
            return point;
        }
        // By least squares, how far into the body the point must go.
        let lifting =
            || taut(point).map(|(end, way, excess)| (end, way, Lanes::max(-way.dot(self.normal), 0.0), excess));
        let squares = lifting().map(|it| it.2 * it.2).sum::<f32>() + LEAST_SINE * LEAST_SINE;
        let depth = lifting().map(|it| it.2 * it.3).sum::<f32>() / squares;
        let Some((pin, along, ..)) = lifting().max_by(|a, b| a.3.total_cmp(&b.3)).filter(|_| depth > 0.0) else {
            return point;
        };
        let of_pins = lifting()
            .map(|(end, way, sine, _)| end.inverse_mass(proxies, way) * (sine / squares) * (sine / squares))
            .sum::<f32>();

        let body = proxies.get(self.proxy);
        let (arm, before) = (body.arm_to(point), body.step);
        let shift = hooks.pull_back(depth * FIRMNESS, (body.step_at(arm) - pin.step).dot(self.normal));
        let load = shift * (body.inverse_mass_at(arm, self.normal) + of_pins).recip_above(1e-20);
        body.push_at(arm, self.normal * -load);
        let lift = (body.step_at(arm) - before[0] - before[1].cross(arm)).dot(self.normal);
        let resistance = self.resist(proxies, arm, (pin, along), load);
        pin.push(proxies, -resistance);
        lifting().for_each(|(end, way, sine, _)| end.push(proxies, way * (-load * sine / squares)));
        point + self.normal * lift
    }

    /// Whether the point cannot slide out from under the body: its taut tethers are all round it, or friction makes up the difference.
    fn is_locked<'a>(&self, point: Vec3, tethers: impl Iterator<Item = &'a (End, f32)>) -> bool {
        let (mut ways, mut count) = ([Vec3::ZERO; MOST_TETHERS], 0);
        for (way, _) in tethers
            .map(|(end, length)| (direction(end.position - point), length))
            .filter(|it| it.0.1 > *it.1)
            .map(|it| it.0)
        {
            (ways[count], count) = (way, count + 1);
        }
        let (ways, flat) = (&ways[..count], |way: &Vec3| way.reject_from_normalized(self.normal));
        let turns = |from: &Vec3| ways.iter().any(|to| from.cross(*to).dot(self.normal) > 0.0);
        let balance = |a: &Vec3, b: &Vec3| {
            let share = -flat(a).dot(flat(b) - flat(a)) * flat(a).distance_squared(flat(b)).recip_above(1e-9);
            let pull = a.lerp(*b, share.clamp(0.0, 1.0));
            flat(&pull).length() < LEAST_SINE - Lanes::min(self.friction, 1.0) * pull.dot(self.normal)
        };
        count > 2 && ways.iter().all(turns) || ways.iter().any(|a| ways.iter().any(|b| balance(a, b)))
    }

    /// Friction along a taut tether, where the cloth cannot follow the body, and rolling resistance. Returns their push.
    fn resist(&self, proxies: &mut Proxies<'_>, arm: Vec3, (pin, along): (&End, Vec3), load: f32) -> Vec3 {
        let along = along.reject_from_normalized(self.normal).normalize_or_zero();
        let (across, mut total) = (along.cross(self.normal), Vec3::ZERO);
        for (way, arm, share) in [
            (along, arm, self.friction),
            (along, Vec3::ZERO, ROLLING_RESISTANCE),
            (across, Vec3::ZERO, ROLLING_RESISTANCE),
        ] {
            let (of_pin, body) = (pin.inverse_mass(proxies, way), proxies.get(self.proxy));
            let stop =
                (pin.step - body.step_at(arm)).dot(way) * (body.inverse_mass_at(arm, way) + of_pin).recip_above(1e-20);
            body.push_at(arm, way * stop.within(share * load));
            total += way * stop.within(share * load);
        }
        let body = proxies.get(self.proxy);
        let (axis, turn) = direction(body.step[1]);
        let stop = turn * body.inverse_inertia_about(axis).recip_above(1e-20);
        body.push([Vec3::ZERO, axis * -Lanes::min(stop, ROLLING_RESISTANCE * load * arm.length())]);
        total
    }
}

fn direction(vector: Vec3) -> (Vec3, f32) {
    let (way, length) = Vec3s::<f32>::splat(vector).direction_or(1e-12, Vec3s::zero());
    (way.into(), length)
}
