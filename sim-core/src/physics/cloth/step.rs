//! One tick of one cloth.

use glam::Vec3;

use super::fabric::{Fabric, FabricDef};
use super::hooks::{self, Hooks};
use super::planes::{self, Search};
use super::proxies::{self, Proxies};
use super::rows::{self, Air, GUST_SECONDS, Row, Work};
use super::store::{Parts, PinRecord, Record};
use super::{Wind, contacts};
use crate::Capacities;
use crate::lanes::{BLOCK_LANES, Lanes, Simd, Vec3s, dispatch};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::constants::{STILL_METRES_PER_SECOND, STILL_SECONDS};
use crate::physics::geometry::Aabb;
use crate::physics::space::Space;
use crate::physics::{BodyId, Physics};
use crate::position::Origin;

/// At least this many, whatever the tick rate, so that stiffness does not depend on it.
const SUB_STEPS_PER_SECOND: f32 = 480.0;
const MOST_SUB_STEPS: u32 = 64;
/// The rows against stretch get another pass while the last finds more strain than the first of these, and lose one below the second.
const STRAINS: [f32; 2] = [0.012, 0.004];
/// They lose none while the cloth is slower than this, or the changes would keep it trembling.
const SETTLING_METRES_PER_SECOND: f32 = 1.0;
/// For a cloth of up to so many points, and for a larger one.
pub const MOST_EXTRA_PASSES: (u32, [u32; 2]) = (4096, [6, 3]);
/// A point may gain this factor in speed while its planes last, and then go this much further.
const REACH_SPEEDS: f32 = 2.0;
const REACH_METRES: f32 = 0.02;
/// Planes are found again once anything may have moved this far, or by the points' spacing.
const SEARCH_METRES: f32 = 0.05;
/// A cloth whose pins have all gone further than this in a tick has been teleported, and goes with them.
const TELEPORT_METRES_PER_SECOND: f32 = 150.0;
/// A body that ends a tick further than this beyond a cloth is not met.
const FASTEST_METRES_PER_TICK: f32 = 3.0;
/// A little less than a body may draw a tether out by, so that the points under it are not pulled into it.
pub const GIVE: f32 = hooks::STRETCH - 1.0005;
/// A cloth that is faster wakes what it touches.
const WAKING_METRES_PER_SECOND: f32 = 3.0 * STILL_METRES_PER_SECOND;
/// Its origin follows once its middle is this far off.
const DRIFT_METRES: f32 = 2.0;

#[derive(Clone, Copy)]
pub struct Conditions {
    pub wind: Wind,
    /// Whether it pushes bodies.
    pub pushes: bool,
    pub simd: Simd,
}

pub(crate) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let most = if capacities.cloth_points > capacities.cosmetic_cloth_points {
        capacities.cloth_points
    } else {
        capacities.cosmetic_cloth_points
    };
    let points = if most as usize > FabricDef::MAX_POINTS { FabricDef::MAX_POINTS } else { most as usize };
    let of_points = bytes_of::<Row>(row_count(points) as u64) + bytes_of::<Work>(points.div_ceil(BLOCK_LANES) as u64);
    if points == 0 { 0 } else { of_points + hooks::scratch_bytes(points as u64) + proxies::scratch_bytes(capacities) }
}

/// With a spare one after the last block.
const fn row_count(points: usize) -> usize {
    (points.next_multiple_of(BLOCK_LANES) + 1).next_power_of_two()
}

pub fn step(
    mut cloth: Parts<'_>,
    fabric: &Fabric<'_>,
    physics: &mut Physics<'_>,
    conditions: Conditions,
    scratch: &Arena<'_>,
) {
    let (Conditions { wind, pushes, simd }, tick_seconds) = (conditions, physics.parameters.tick_seconds);
    let may_sleep = physics.parameters.may_sleep != 0 && wind.velocity * wind.gusts == Vec3::ZERO;
    if (cloth.record.is_asleep != 0 || may_sleep && cloth.is_ready_to_sleep(&physics.space))
        && !cloth.is_stirred(fabric, &physics.space)
    {
        return cloth.sleep();
    }
    cloth.follow_teleport(fabric, &physics.space, tick_seconds);
    let steps = (-Lanes::floor(0.01 - SUB_STEPS_PER_SECOND * tick_seconds) as u32).clamp(1, MOST_SUB_STEPS);
    let (step_seconds, record, space) = (tick_seconds / steps as f32, &*cloth.record, &physics.space);

    let (rows, work) =
        (scratch.scratch::<Row>(row_count(fabric.points.len())), scratch.scratch::<Work>(cloth.blocks.len()));
    rows[work.len() * BLOCK_LANES] = [0.0; 4];
    dispatch!(simd, rows::begin(cloth.blocks, fabric.points.len(), step_seconds, rows, work));
    let air = Air { wind, gravity: physics.parameters.gravity, step_seconds };
    dispatch!(simd, rows::find_forces(record, fabric, cloth.blocks, air, rows, work));
    let proxies = &mut Proxies::new(record, &space.bodies, pushes, (steps, step_seconds), scratch);
    let groups = if record.stiffness[2] == 1.0 { fabric.summary.groups as usize } else { 0 };
    let hooks = &mut Hooks::new(
        (fabric, cloth.pins, groups),
        (&space.bodies, record.origin, step_seconds),
        rows,
        proxies,
        scratch,
    );

    let own = Lanes::max(record.speed * tick_seconds, hooks.longest_lag())
        + (air.gravity.length() + wind.velocity.length()) * tick_seconds * tick_seconds;
    let (is_near, lead) = cloth.look_around(space, REACH_SPEEDS * own + REACH_METRES + fabric.summary.spacing, proxies);
    proxies.find_supports(physics);
    let travel = Lanes::max(own, lead);
    let searches =
        if is_near { (travel / Lanes::max(SEARCH_METRES, fabric.summary.spacing)) as u32 } else { 0 }.saturating_add(1);
    let between = (steps / searches.min(steps)).max(1);
    let share = between as f32 / steps as f32;
    let (reach, lead) = (REACH_SPEEDS * travel * share + REACH_METRES, lead * share);
    let search = Search { space, cloth: record, spacing: fabric.summary.spacing, reach, lead, simd };
    let mut extra_passes = record.extra_passes;
    for done in 0..steps {
        if done % between == 0 {
            proxies.note_search();
            search.run(rows, work, proxies);
            hooks.let_in(rows, work);
            contacts::settle(rows, work);
        }
        proxies.advance();
        dispatch!(simd, rows::integrate(rows::kept(record, step_seconds), rows, work));
        hooks.advance((steps - done - 1, steps), rows, proxies);
        extra_passes = sub_step((record, extra_passes), (rows, work), hooks, proxies, simd);
    }

    let (has_pushed, loads) = (proxies.has_pushed(), proxies.correct(physics));
    if has_pushed {
        let (space, spacing) = (&physics.space, fabric.summary.spacing);
        Search { space, cloth: cloth.record, spacing, reach, lead: 0.0, simd }.run(rows, work, proxies);
        hooks.let_in(rows, work);
        contacts::settle(rows, work);
    }
    cloth.record.speed = Lanes::sqrt(dispatch!(simd, rows::end(cloth.blocks, step_seconds, rows, work)));
    (cloth.record.loads, cloth.record.extra_passes) = (loads, extra_passes);
    cloth.record.give = if loads[0].body != BodyId::default() {
        GIVE
    } else {
        Lanes::max(cloth.record.give - GIVE * tick_seconds, 0.0)
    };
    cloth.finish(tick_seconds);
    if cloth.record.speed > WAKING_METRES_PER_SECOND && pushes {
        proxies.wake_touched(physics);
    }
}

/// Returns the extra passes for the next.
fn sub_step(
    (cloth, extra_passes): (&Record, u32),
    (rows, work): (&mut [Row], &[Work]),
    hooks: &Hooks<'_>,
    proxies: &mut Proxies<'_>,
    simd: Simd,
) -> u32 {
    let ([bending, shear, stretch], edges) = (cloth.stiffness, hooks.fabric.edges);
    for (edges, stiffness) in [(edges[0], bending), (edges[1], shear)].into_iter().filter(|it| it.1 > 0.0) {
        dispatch!(simd, rows::solve_edges(edges, stiffness, rows));
    }
    let strain = (0..=extra_passes).fold(0.0, |_, _| dispatch!(simd, rows::solve_edges(edges[2], stretch, rows)));
    let extra_passes = match strain {
        _ if strain > STRAINS[0] && stretch == 1.0 => {
            MOST_EXTRA_PASSES.1[usize::from(cloth.points > MOST_EXTRA_PASSES.0)].min(extra_passes + 1)
        }
        _ => extra_passes.saturating_sub((strain < STRAINS[1] && cloth.speed > SETTLING_METRES_PER_SECOND).into()),
    };
    if hooks.has_pushable() {
        hooks.solve(1.0 + cloth.give, rows, proxies);
    }
    if hooks.groups > 0 {
        dispatch!(simd, rows::solve_tethers(hooks.fabric.tethers, (hooks.groups, 1.0 + cloth.give), rows));
    }
    dispatch!(simd, rows::solve_planes(rows, work));
    contacts::solve(rows, work, hooks, proxies);
    extra_passes
}

impl Parts<'_> {
    fn point(&self, point: u32) -> Vec3 {
        Vec3s::<f32>::get(&self.blocks[point as usize / BLOCK_LANES].position, point as usize % BLOCK_LANES).into()
    }

    /// From each point that is held to its pin.
    fn pin_gaps<'a>(&'a self, fabric: &'a Fabric<'_>, space: &'a Space<'_>) -> impl Iterator<Item = Vec3> {
        let pins = self.pins.iter().zip(fabric.pinned);
        pins.filter_map(|(pin, &point)| Some(pin.target(&space.bodies, self.record.origin)?.0 - self.point(point)))
    }

    fn is_stirred(&self, fabric: &Fabric<'_>, space: &Space<'_>) -> bool {
        let has_lost_pin =
            self.pins.iter().any(|pin| pin.is_held != 0 && pin.target(&space.bodies, self.record.origin).is_none());
        has_lost_pin
            || self.pins.iter().zip(fabric.pinned).any(|(pin, &point)| self.has_moved(pin, point, space))
            || space
                .is_stirred(self.record.region().grown(fabric.summary.spacing), &|it| planes::meets(self.record, it))
    }

    /// A point is sprung to a dynamic body, and so rests a little off its pin.
    fn has_moved(&self, pin: &PinRecord, point: u32, Space { bodies, .. }: &Space<'_>) -> bool {
        pin.target(bodies, self.record.origin).is_some_and(|(target, row)| {
            let is_sprung =
                row.is_some_and(|row| bodies.is_dynamic(row) && row >= bodies.awake()) && pin.last == pin.place.rounded;
            !is_sprung && target.distance_squared(self.point(point)) > 1e-8
        })
    }

    fn follow_teleport(&mut self, fabric: &Fabric<'_>, space: &Space<'_>, seconds: f32) {
        let origin = self.record.origin;
        self.pins
            .iter_mut()
            .filter(|pin| pin.target(&space.bodies, origin).is_none())
            .for_each(|pin| *pin = bytemuck::Zeroable::zeroed());
        let least = self.pin_gaps(fabric, space).min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        if let Some(jump) = least.filter(|it| it.length() > (TELEPORT_METRES_PER_SECOND + self.record.speed) * seconds)
        {
            self.record.origin = Origin(origin.0 + jump.round());
            let rest = self.pin_gaps(fabric, space).min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
            self.shift(rest.unwrap_or_default());
        }
    }

    fn shift(&mut self, shift: Vec3) {
        for block in &mut *self.blocks {
            block
                .position
                .iter_mut()
                .zip(shift.to_array())
                .for_each(|(values, shift)| values.0.iter_mut().for_each(|it| *it += shift));
        }
        self.record.bounds = self.record.bounds.seen_from(Origin(-shift));
    }

    /// Adds a proxy for each body that may come near. Returns whether any collider may, and the furthest that one has moved.
    fn look_around(&self, space: &Space<'_>, reach: f32, proxies: &mut Proxies<'_>) -> (bool, f32) {
        let (bodies, mut is_near, mut lead) = (&space.bodies, false, 0.0);
        let region = self.record.region().grown(reach);
        let mut note = |row: usize| {
            if row < bodies.awake() {
                lead = Lanes::max(lead, bodies.travel[row].shift.length() + bodies.travel[row].turn_metres);
            }
            proxies.find_or_add(bodies, row);
        };
        self.pins.iter().filter_map(|pin| bodies.find(pin.body).ok()).for_each(&mut note);
        // A fast body may have gone right through, and be beyond.
        space.all_within(region.grown(FASTEST_METRES_PER_TICK), &mut |collider| {
            let shift = if collider.row < bodies.awake() { bodies.travel[collider.row].shift } else { Vec3::ZERO };
            if planes::meets(self.record, collider) && collider.bounds().swept(-shift).overlaps(&region) {
                is_near = true;
                note(collider.row);
            }
        });
        (is_near, lead)
    }

    fn finish(&mut self, seconds: f32) {
        let (last, block) = (self.record.points - 1, self.blocks.len() - 1);
        let point = Vec3s::<f32>::splat(self.point(last));
        for lane in last as usize % BLOCK_LANES + 1..BLOCK_LANES {
            point.set(&mut self.blocks[block].position, lane);
        }
        let [least, most] = [Lanes::min, Lanes::max].map(|choose: fn(f32, f32) -> f32| {
            Vec3::from_array([0, 1, 2].map(|axis| {
                let lanes = self
                    .blocks
                    .iter()
                    .map(|it| it.position[axis].0)
                    .reduce(|a, b| core::array::from_fn(|at| choose(a[at], b[at])));
                lanes.into_iter().flatten().reduce(choose).unwrap_or(0.0)
            }))
        });
        self.record.bounds = Aabb { min: least, max: most };
        self.record.is_asleep = 0;
        self.record.still_seconds =
            if self.record.speed > STILL_METRES_PER_SECOND { 0.0 } else { self.record.still_seconds + seconds };
        self.pins
            .iter_mut()
            .filter(|pin| pin.is_held != 0)
            .for_each(|pin| (pin.has_held, pin.last) = (1, pin.place.rounded));
        self.record.seconds = if self.record.seconds < GUST_SECONDS { self.record.seconds + seconds } else { seconds };
        if self.record.bounds.centre().abs().max_element() > DRIFT_METRES {
            let drift = self.record.bounds.centre().round();
            self.record.origin = Origin(self.record.origin.0 + drift + 0.0);
            self.shift(-drift);
        }
    }

    /// It goes at once with the last of its loads, since a step without them would jolt it.
    fn is_ready_to_sleep(&self, Space { bodies, .. }: &Space<'_>) -> bool {
        let mut loads = self.record.loads.iter().filter_map(|it| bodies.find(it.body).ok()).peekable();
        let seconds = if loads.peek().is_some() { 0.5 * STILL_SECONDS } else { 2.0 * STILL_SECONDS };
        self.record.still_seconds >= seconds && loads.all(|row| row >= bodies.awake())
    }

    fn sleep(&mut self) {
        if core::mem::replace(&mut self.record.is_asleep, 1) == 0 {
            self.record.speed = 0.0;
            self.blocks.iter_mut().for_each(|block| block.velocity = Default::default());
        }
    }
}
