//! The pins, through a tick. One on a body that the cloth can push is a row between the two, and so is each tether to it.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::fabric::{Fabric, MOST_TETHERS};
use super::proxies::Proxies;
use super::rows::{Row, Work};
use super::store::PinRecord;
use crate::lanes::{BLOCK_LANES, Lanes, Vec3s, set_lanes};
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::bodies::Bodies;
use crate::position::Origin;

/// A body may draw a tether out by this share. With none, a cloth that is pinned taut could not sag to bear it.
pub const STRETCH: f32 = 1.007;
/// A body that has drawn one further is brought back at this rate, and within these speeds, so that it gains next to no energy.
const PULL_BACK_PER_SECOND: f32 = 10.0;
const PULL_BACK_METRES_PER_SECOND: [f32; 2] = [0.02, 0.3];

/// To the cloth, a body that it is pinned to has at least this share of its mass, as if that were at the pins.
const LENT_SHARE: f32 = 0.1;
/// How near to a pin a point is beside it.
const BESIDE_SPACINGS: f32 = 2.5;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Hook {
    point: u32,
    /// That of its body, or [`NONE`]. The second is also none if the cloth cannot move it.
    carrier: u32,
    proxy: u32,
    /// Where the tick left it.
    target: Vec3,
    /// From where it was at the start of the tick to its point.
    lag: Vec3,
    /// Where it is in this sub-step and how far it has come, apart from its proxy's step.
    base: Vec3,
    drift: Vec3,
    arm: Vec3,
}

/// One end of a row.
#[derive(Clone, Copy)]
pub struct End {
    pub position: Vec3,
    /// In this sub-step.
    pub step: Vec3,
    /// Its proxy, and its arm.
    pub body: Option<(usize, Vec3)>,
}

pub struct Hooks<'a> {
    list: &'a mut [Hook],
    /// The index of each point's, or [`NONE`].
    of_points: &'a [u32],
    pub fabric: &'a Fabric<'a>,
    /// How many tethers each point has.
    pub groups: usize,
    step_seconds: f32,
}

pub const fn scratch_bytes(points: u64) -> u64 {
    bytes_of::<Hook>(points) + bytes_of::<u32>(points)
}

pub fn point_of(row: &Row) -> Vec3 {
    Vec3::from_slice(row)
}

impl End {
    pub fn inverse_mass(&self, proxies: &mut Proxies<'_>, direction: Vec3) -> f32 {
        self.body.map_or(0.0, |(proxy, arm)| proxies.get(proxy).inverse_mass_at(arm, direction))
    }

    pub fn push(&self, proxies: &mut Proxies<'_>, push: Vec3) {
        self.body.into_iter().for_each(|(proxy, arm)| proxies.get(proxy).push_at(arm, push));
    }
}

impl<'a> Hooks<'a> {
    /// Also takes the weight from each point that the cloth cannot move.
    pub fn new(
        (fabric, pins, groups): (&'a Fabric<'a>, &[PinRecord], usize),
        (bodies, origin, step_seconds): (&Bodies<'_>, Origin, f32),
        rows: &mut [Row],
        proxies: &mut Proxies<'_>,
        scratch: &'a Arena<'_>,
    ) -> Self {
        let (list, of_points, mut count) =
            (scratch.scratch::<Hook>(pins.len()), scratch.scratch::<u32>(fabric.points.len()), 0);
        of_points.fill(NONE);
        for (pin, &point) in pins.iter().zip(fabric.pinned) {
            let Some((target, row)) = pin.target(bodies, origin) else { continue };
            let index = row.and_then(|row| proxies.find_or_add(bodies, row));
            index.into_iter().for_each(|index| proxies.get(index).is_touched = 1);
            let carrier = index.map_or(NONE, |it| it as u32);
            let index = index.filter(|&index| proxies.get(index).is_pushable());
            let lag = match index.zip(row) {
                // What the last tick left unsolved is no motion of the pin. As one, it would do work on the body.
                Some((_, row)) if pin.has_held != 0 => bodies.axes(row).turn(pin.last - pin.place.rounded),
                Some((index, _)) => point_of(&rows[point as usize]) - proxies.get(index).carry(target),
                None => point_of(&rows[point as usize]) - target,
            };
            rows[point as usize][3] = f32::from(index.is_some());
            list[count] =
                Hook { point, carrier, proxy: index.map_or(NONE, |it| it as u32), target, lag, ..Hook::zeroed() };
            (of_points[point as usize], count) = (count as u32, count + 1);
        }
        let mass = LENT_SHARE * fabric.points.len() as f32;
        for run in list[..count].chunk_by(|a, b| a.proxy == b.proxy).filter(|it| it[0].proxy != NONE) {
            let proxy = proxies.get(run[0].proxy as usize);
            proxy.lend(
                mass,
                mass * run.iter().map(|it| proxy.arm_to(proxy.carry(it.target)).length_squared()).fold(0.0, Lanes::max),
            );
        }
        Self { list: &mut list[..count], of_points, fabric, groups, step_seconds }
    }

    /// The furthest that any takes its point in the tick, apart from what its proxy does.
    pub fn longest_lag(&self) -> f32 {
        self.list.iter().fold(0.0, |most, hook| Lanes::max(most, hook.lag.length()))
    }

    pub fn has_pushable(&self) -> bool {
        self.list.iter().any(|hook| hook.proxy != NONE)
    }

    pub fn is_hooked(&self, point: usize) -> bool {
        self.of_points[point] != NONE
    }

    /// A pin may be on its body's surface, or inside. The points beside it are then let in as far, or they would fight it for ever.
    pub fn let_in(&self, rows: &[Row], work: &mut [Work]) {
        let (groups, spacing) = (self.fabric.summary.groups as usize, self.fabric.summary.spacing);
        for (work, tethers) in work.iter_mut().zip(self.fabric.tethers.chunks_exact(groups.max(1))) {
            for (lane, tether) in
                set_lanes(work.moving).flat_map(|lane| tethers.iter().map(move |tether| (lane, tether)))
            {
                let Some(hook) = self.list.get(self.of_points[tether.anchors[lane] as usize] as usize) else {
                    continue;
                };
                for plane in
                    work.list[..work.planes as usize].iter_mut().filter(|it| it.proxy.0[lane] == hook.carrier as f32)
                {
                    let height =
                        Vec3::from(Vec3s::<f32>::get(&plane.normal, lane)).dot(point_of(&rows[hook.point as usize]));
                    let depth = plane.offset.0[lane] + plane.margin.0[lane] - height;
                    if depth > 0.0 && tether.length.0[lane] < depth + BESIDE_SPACINGS * spacing {
                        plane.offset.0[lane] -= depth;
                    }
                }
            }
        }
    }

    /// To the end of the sub-step after which `left` of the tick's `steps` remain.
    pub fn advance(&mut self, (left, steps): (u32, u32), rows: &mut [Row], proxies: &mut Proxies<'_>) {
        for hook in &mut *self.list {
            let lag = hook.lag * (left as f32 / steps as f32);
            hook.drift = hook.lag / -(steps as f32);
            if hook.proxy == NONE {
                hook.base = hook.target + lag;
                rows[hook.point as usize] = Vec3s::splat(hook.base).to_row(0.0);
            } else {
                let proxy = proxies.get(hook.proxy as usize);
                let place = proxy.carry(hook.target) + lag;
                hook.arm = proxy.arm_to(place);
                hook.base = place - proxy.step_at(hook.arm);
            }
        }
    }

    fn end(&self, point: usize, proxies: &mut Proxies<'_>) -> Option<End> {
        let hook = self.list.get(self.of_points[point] as usize)?;
        let body = (hook.proxy != NONE).then_some((hook.proxy as usize, hook.arm));
        let step = body.map_or(Vec3::ZERO, |(proxy, arm)| proxies.get(proxy).step_at(arm));
        Some(End { position: hook.base + step, step: hook.drift + step, body })
    }

    /// The far end and the length of each of a point's tethers whose pin holds.
    pub fn tethers(&self, point: usize, proxies: &mut Proxies<'_>) -> [Option<(End, f32)>; MOST_TETHERS] {
        core::array::from_fn(|group| self.tether(point, group, proxies))
    }

    fn tether(&self, point: usize, group: usize, proxies: &mut Proxies<'_>) -> Option<(End, f32)> {
        let tether = (group < self.groups).then(|| &self.fabric.tethers[point / BLOCK_LANES * self.groups + group])?;
        Some((self.end(tether.anchors[point % BLOCK_LANES] as usize, proxies)?, tether.length.0[point % BLOCK_LANES]))
    }

    /// The rows that push bodies, one at a time.
    pub fn solve(&self, stretch: f32, rows: &mut [Row], proxies: &mut Proxies<'_>) {
        for (point, row) in rows[..self.of_points.len()].iter_mut().enumerate() {
            for group in 0..self.groups {
                match (self.end(point, proxies), self.tether(point, group, proxies)) {
                    (None, Some((anchor @ End { body: Some(_), .. }, length))) => {
                        tie(row, &anchor, length * stretch, proxies)
                    }
                    (Some(own), Some((anchor, length))) => self.tie_ends([own, anchor], length * STRETCH, proxies),
                    _ => {}
                }
            }
        }
        for hook in self.list.iter().filter(|it| it.proxy != NONE) {
            let end = self.end(hook.point as usize, proxies).expect("it has a hook");
            tie(&mut rows[hook.point as usize], &end, 0.0, proxies);
        }
    }

    /// How much of an `excess` to take away from a body that has `gained` so much in this sub-step.
    pub fn pull_back(&self, excess: f32, gained: f32) -> f32 {
        let speed =
            (excess * PULL_BACK_PER_SECOND).clamp(PULL_BACK_METRES_PER_SECOND[0], PULL_BACK_METRES_PER_SECOND[1]);
        Lanes::max(Lanes::min(excess, gained + speed * self.step_seconds), 0.0)
    }

    /// A tether between two pins, which is how a weight hangs from a cloth.
    fn tie_ends(&self, [a, b]: [End; 2], length: f32, proxies: &mut Proxies<'_>) {
        let (way, distance) = Vec3s::<f32>::splat(b.position - a.position).direction_or(1e-9, Vec3s::zero());
        if distance > length && a.body.map(|it| it.0) != b.body.map(|it| it.0) {
            let (way, shift) = (Vec3::from(way), self.pull_back(distance - length, (b.step - a.step).dot(way.into())));
            let inverse_mass = a.inverse_mass(proxies, way) + b.inverse_mass(proxies, way);
            let push = way * shift * inverse_mass.recip_above(1e-20);
            a.push(proxies, push);
            b.push(proxies, -push);
        }
    }
}

/// Keeps a free point within `length` of an end.
fn tie(row: &mut Row, end: &End, length: f32, proxies: &mut Proxies<'_>) {
    let way = end.position - point_of(row);
    if way.length_squared() > length * length + 1e-18 {
        let direction = way.normalize();
        let push = direction * (way.length() - length) / (1.0 + end.inverse_mass(proxies, direction));
        *row = Vec3s::splat(point_of(row) + push).to_row(1.0);
        end.push(proxies, -push);
    }
}
