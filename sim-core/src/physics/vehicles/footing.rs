//! What the solver is told of each wheel in a tick, and what it answers.

use core::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::cast::{Cast, Touch, Tyre};
use super::engine::Power;
use super::{Record, Vehicles, WheelRecord, wheel_flags};
use crate::Capacities;
use crate::lanes::{Lanes, Vec3s, with_lanes};
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::bodies::{Bodies, BodyId};
use crate::physics::constants::{
    MAX_METRES_PER_SECOND, SEAM_METRES, SOLVER_LEAD_TICKS, SPECULATIVE_METRES, STANDARD_GRAVITY,
};
use crate::physics::contacts::Contacts;
use crate::physics::geometry::Pose;
use crate::physics::parameters::Parameters;
use crate::physics::queries::{Ray, first_static_hit};
use crate::physics::space::Space;
use crate::physics::waking::wake;
use crate::position::Origin;
use crate::threads::split::Split;
use crate::threads::team::ThreadTeam;

const VEHICLES_PER_CHUNK: usize = 16;
/// Wheels that share one search of the trees.
const CASTS_TOGETHER: usize = 4;
/// A tyre gives by this share of its radius over an edge, once its travel is used up. A rigid one would throw its vehicle over.
const EDGE_GIVE_RADII: f32 = 0.5;
/// What lies on the level, and is this many times lighter than the vehicle, is as good as part of it under a wheel.
const FLATTENING_MASS_RATIO: f32 = 100.0;
/// The share of a body's mass that its wheels' inertia comes to, by default.
const RIM_MASS_SHARE: f32 = 0.02;
/// A full brake asks this many times the grip, and the handbrake this many.
const BRAKE_GRIPS: f32 = 1.1;
const HANDBRAKE_GRIPS: f32 = 3.0;
/// A load beyond this many times a wheel's own is an impact's, and is not warm started.
const MOST_WARM_LOADS: f32 = 8.0;
/// In a skid, the shares of its grip that a wheel may still brake with: one that steers, and one that keeps the tail in line.
const LEAST_BRAKING_SHARES: [f32; 2] = [0.8, 0.3];

with_lanes! {
    /// A wheel against the ground or a wall. Its rows are along the normal, along `forward`, and to the left of that.
    Footing, FootingLanes {
        normal[3],
        /// How far the spring is pressed, along the normal.
        pressed,
        /// From the body's centre to where it touches.
        arm[3],
        /// To the rigid stop, along the normal.
        gap,
        forward[3],
        friction,
        /// Of the surface, beyond what the solver gives a dynamic ground.
        ground_velocity[3],
        /// The force of the spring and the anti-roll bar, were it not pressed.
        preload,
        stiffness,
        damping,
        /// Of the vehicle's load, at rest.
        share,
        /// Its inertia over the square of its radius.
        rim_mass,
        /// These are forces at the rim.
        drive,
        brake,
        brake_per_load,
        handbrake,
        /// The forces along its rows at the end of the last tick.
        forces[3],
        rim_speed,
        /// Along and across, where grip peaks and where it has ceased to fall.
        peak_slips[2],
        sliding_slips[2],
        sliding_grip,
        /// Slower than this, slip is not measured against speed.
        crawl_speed,
        most_rim_speed,
        limited_slip,
        /// The least share of its grip that the brake and the drive may use while it corners. Above 1, they are not held back.
        least_shares[2],
        /// One over the number of driven wheels if it is one of them, and else zero.
        driven_share,
        padding,
    }
}

/// How a wheel's tick went.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Outcome {
    pub forces: [f32; 3],
    pub rim_speed: f32,
    /// Along and across, as shares of its speed.
    pub slips: [f32; 2],
    /// Along the normal, since the start of the tick.
    pub sunk: f32,
    pub padding: f32,
}

/// The ground of a footing, if the solver moves it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Ground {
    /// Or [`NONE`].
    pub row: u32,
    pub arm: Vec3,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Chassis {
    /// The work of pressing its springs onto steps that rose too fast for the solver to feel.
    unpaid_joules: f32,
    /// Or [`NONE`] if it is not awake and dynamic.
    pub row: u32,
    /// Its footings are one for each wheel, and then one for each wall.
    pub first: u32,
    pub count: u32,
    /// Whether any of their grounds is dynamic.
    pub moves_ground: u32,
}

/// With room for two footings to each wheel.
#[derive(Default)]
pub struct Footings<'a> {
    pub chassis: &'a mut [Chassis],
    pub list: &'a mut [Footing],
    pub grounds: &'a mut [Ground],
    pub outcomes: &'a mut [Outcome],
}

pub const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let count = 2 * capacities.wheels as u64;
    bytes_of::<Chassis>(capacities.vehicles as u64)
        + bytes_of::<Footing>(count)
        + bytes_of::<Ground>(count)
        + bytes_of::<Outcome>(count)
}

impl Chassis {
    pub fn range(&self) -> core::ops::Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

impl Footings<'_> {
    pub fn awake(&self) -> impl Iterator<Item = &Chassis> + Clone {
        self.chassis.iter().filter(|it| it.row != NONE)
    }

    /// The rows of a body and of a dynamic ground, with the load between them.
    pub fn links(&self) -> impl Iterator<Item = ([u32; 2], f32)> + Clone {
        self.awake().filter(|it| it.moves_ground != 0).flat_map(move |chassis| {
            let places = chassis.range().filter(|&place| self.grounds[place].row != NONE);
            places.map(|place| ([chassis.row, self.grounds[place].row], self.list[place].forces[0]))
        })
    }
}

/// Some vehicles, with all that is theirs.
struct Part<'a> {
    records: &'a mut [Record],
    chassis: &'a mut [Chassis],
    wheels: &'a mut [WheelRecord],
    footings: (&'a mut [Footing], &'a mut [Ground]),
}

impl Split for Part<'_> {
    fn take_front(&mut self, vehicles: usize) -> Self {
        let records = self.records.take_front(vehicles);
        let wheels = records.iter().map(|it| it.wheels as usize).sum();
        let (chassis, footings) = (self.chassis.take_front(vehicles), self.footings.take_front(2 * wheels));
        Self { records, chassis, wheels: self.wheels.take_front(wheels), footings }
    }
}

impl Vehicles<'_> {
    /// Casts the wheels of the awake vehicles, and wakes what they stand on.
    pub fn find_footings<'a>(
        &mut self,
        space: &mut Space<'_>,
        contacts: &mut Contacts<'_>,
        parameters: &Parameters,
        scratch: &'a Arena<'_>,
        team: &ThreadTeam<'_>,
    ) -> Footings<'a> {
        let (count, room) = (self.list.len(), 2 * self.wheels.len());
        let all = Footings {
            chassis: scratch.scratch(count),
            list: scratch.scratch(room),
            grounds: scratch.scratch(room),
            outcomes: scratch.scratch(room),
        };
        all.chassis.fill(Chassis { row: NONE, ..Chassis::zeroed() });
        // What is woken may have wheels too.
        let mut awake = 0;
        while core::mem::replace(&mut awake, space.bodies.awake()) != awake {
            let (footings, seen) = ((&mut *all.list, &mut *all.grounds), &*space);
            let part = Part { records: &mut self.list, chassis: all.chassis, wheels: &mut self.wheels, footings };
            team.for_runs(part, count, VEHICLES_PER_CHUNK, |_, count, mut part| {
                for Part { records, chassis, wheels, footings } in (0..count).map(|_| part.take_front(1)) {
                    let row = seen.bodies.row(records[0].slot);
                    if chassis[0].row == NONE && row < awake && seen.bodies.is_dynamic(row) {
                        chassis[0] = Rig::new(seen, parameters, row).stand(&mut records[0], wheels, footings);
                    }
                }
            });
            for chassis in all.chassis.iter().filter(|it| it.row != NONE && it.moves_ground != 0) {
                for slot in all.grounds[chassis.range()].iter().map(|it| it.row).filter(|&slot| slot != NONE) {
                    if space.bodies.row(slot) >= space.bodies.awake() {
                        wake(space, contacts, space.bodies.row(slot));
                    }
                }
            }
        }
        // Until now these were slots, since waking moves rows.
        for chassis in all.chassis.iter().filter(|it| it.row != NONE && it.moves_ground != 0) {
            let grounds = all.grounds[chassis.range()].iter_mut().filter(|it| it.row != NONE);
            grounds.for_each(|ground| ground.row = space.bodies.row(ground.row) as u32);
        }
        all
    }

    pub fn remember(&mut self, footings: &Footings<'_>, bodies: &mut Bodies<'_>, seconds: f32) {
        for (record, chassis) in self.list.iter().zip(&*footings.chassis).filter(|it| it.1.row != NONE) {
            let (up, places) = (bodies.axes(chassis.row as usize).turn(Vec3::Y), chassis.range());
            let solved = footings.list[places.clone()].iter().zip(&footings.outcomes[places]);
            for (wheel, (footing, outcome)) in self.wheels[record.range()].iter_mut().zip(solved) {
                let turned = wheel.angle + 0.5 * (wheel.outcome.rim_speed + outcome.rim_speed) * seconds / wheel.radius;
                (wheel.outcome, wheel.angle) = (*outcome, turned - Lanes::floor(turned / TAU) * TAU);
                if footing.stiffness > 0.0 {
                    let (cosine, pressed) =
                        (Lanes::max(up.dot(footing.normal.into()), 0.1), footing.pressed + outcome.sunk);
                    let risen = (Lanes::max(pressed, 0.0) - Lanes::max(footing.pressed, 0.0)) / cosine;
                    wheel.compression = Lanes::min(wheel.compression + risen, wheel.travel);
                }
                if outcome.forces[0] == 0.0 && footing.pressed + outcome.sunk < 0.0 {
                    wheel.ground = BodyId::default();
                }
            }
            if chassis.unpaid_joules > 0.0 {
                let (row, velocity) =
                    (chassis.row as usize, bodies.velocity_of(chassis.row as usize).reject_from_normalized(up));
                let share = Lanes::min(
                    chassis.unpaid_joules * (bodies.mass(row) * velocity.length_squared()).recip_above(1e-12),
                    0.1,
                );
                bodies.set_motion(row, bodies.velocity_of(row) - velocity * share, bodies.spin_of(row));
            }
            if record.controls().throttle != 0.0 {
                bodies.still_seconds.set(chassis.row as usize, [0.0]);
            }
        }
    }
}

/// A vehicle's body, at the start of the tick.
struct Rig<'a> {
    space: &'a Space<'a>,
    row: usize,
    origin: Origin,
    pose: Pose<f32>,
    centre: Vec3,
    up: Vec3,
    velocity: Vec3,
    spin: Vec3,
    mass: f32,
    gravity: f32,
    seconds: f32,
}

impl<'a> Rig<'a> {
    fn new(space: &'a Space<'a>, parameters: &Parameters, row: usize) -> Self {
        let (bodies, origin) = (&space.bodies, space.bodies.origin(row));
        let pose = bodies.pose(row, origin);
        Self {
            space,
            row,
            origin,
            pose,
            centre: bodies.centre(row, origin),
            up: pose.turn(Vec3::Y),
            velocity: bodies.velocity_of(row),
            spin: bodies.spin_of(row),
            mass: bodies.mass(row),
            gravity: parameters.gravity.length() * bodies.extra(row).gravity_scale().abs(),
            seconds: parameters.tick_seconds,
        }
    }

    fn stand(
        &self,
        record: &mut Record,
        wheels: &mut [WheelRecord],
        (footings, grounds): (&mut [Footing], &mut [Ground]),
    ) -> Chassis {
        if record.suited_to != self.space.bodies.extra(self.row).centre {
            record.suit(wheels, self.space.bodies.extra(self.row).centre);
        }
        let (power, mut count, mut unpaid_joules) = (self.power(record, wheels), wheels.len(), 0.0);
        for (first, wheels) in (0..).step_by(CASTS_TOGETHER).zip(wheels.chunks_mut(CASTS_TOGETHER)) {
            let mut casts = [self.cast(record, &wheels[0]); CASTS_TOGETHER];
            casts.iter_mut().zip(&*wheels).skip(1).for_each(|(cast, wheel)| *cast = self.cast(record, wheel));
            Cast::run_all(&mut casts[..wheels.len()], self.space, self.row, self.origin);
            for (place, (wheel, cast)) in (first..).zip(wheels.iter_mut().zip(&casts)) {
                let foreseen = wheel.compression;
                grounds[place] = self.footing(&mut footings[place], (record, wheel), cast, &power);
                let (step, footing) = (wheel.compression - foreseen, &footings[place]);
                if step > SEAM_METRES && step < cast.tyre.shift.length() && grounds[place].row == NONE {
                    unpaid_joules += footing.stiffness * step * Lanes::max(footing.pressed - 0.5 * step, 0.0);
                }
                if let Some(wall) = &cast.wall {
                    let point =
                        cast.tyre.centre + cast.tyre.rim_toward(wall.normal) * wall.normal.dot(cast.tyre.heading).abs();
                    let mut footing =
                        Footing { gap: wall.distance, rim_mass: 1.0, crawl_speed: 1.0, ..Footing::zeroed() };
                    grounds[count] = self.touch(&mut footing, wall, wall.normal, point);
                    (footings[count], count) = (footing, count + 1);
                }
            }
        }
        self.add_anti_roll(record, wheels, footings);
        let moves_ground = grounds[..count].iter().any(|it| it.row != NONE).into();
        Chassis {
            row: self.row as u32,
            first: 2 * record.first_wheel,
            count: count as u32,
            moves_ground,
            unpaid_joules,
        }
    }

    fn power(&self, record: &mut Record, wheels: &[WheelRecord]) -> Power {
        let controls = record.controls();
        if !record.engine.is_fitted() {
            return Power { torque: record.torque * controls.throttle, braking_torque: 0.0, most_spin: f32::MAX };
        }
        let (speed, mut spins) = (self.pose.unturn(self.velocity).x, [0.0; 2]);
        for wheel in wheels.iter().filter(|it| it.flags & wheel_flags::DRIVEN != 0) {
            spins = [spins[0] + wheel.outcome.rim_speed / wheel.radius, spins[1] + speed / wheel.radius];
        }
        record.engine.run(&controls, spins.map(|sum| sum / record.driven_wheels), self.seconds)
    }

    #[inline(always)]
    fn cast(&self, record: &Record, wheel: &WheelRecord) -> Cast {
        let centre = self.pose.point_out(wheel.position) + self.up * wheel.travel;
        let shift = (self.velocity + self.spin.cross(centre - self.centre)) * self.seconds;
        let (heading, up) = (self.pose.turn(record.heading(wheel)), self.up);
        let fall = (Lanes::max(-shift.dot(up), 0.0) + self.gravity * self.seconds * self.seconds) * SOLVER_LEAD_TICKS;
        let reach = wheel.travel + self.gravity / record.squared_rate(wheel, self.gravity) + fall + 0.01 * wheel.radius;
        Cast::new(Tyre { centre, up, heading, radius: wheel.radius, half_width: wheel.half_width, shift }, reach)
    }

    /// In place, since a copy would wait for each store.
    fn footing(
        &self,
        footing: &mut Footing,
        (record, wheel): (&Record, &mut WheelRecord),
        cast: &Cast,
        power: &Power,
    ) -> Ground {
        let (squared_rate, mass, controls) =
            (record.squared_rate(wheel, self.gravity), self.mass * wheel.share, record.controls());
        let (droop, weight, per_radius) = (self.gravity / squared_rate, mass * STANDARD_GRAVITY, 1.0 / wheel.radius);
        let has = |flag: u32| f32::from(wheel.flags & flag != 0);
        let driven_share = has(wheel_flags::DRIVEN) / Lanes::max(record.driven_wheels, 1.0);
        let [peak_slip, sliding_slip, peak_tangent, sliding_tangent, sliding_grip] = record.tyres;
        let fixed_brake =
            if record.brake_torque < 0.0 { 0.05 * weight } else { record.brake_torque * wheel.share * per_radius };
        let least_braking = LEAST_BRAKING_SHARES[usize::from(wheel.flags & wheel_flags::STEERS == 0)];
        *footing = Footing {
            gap: f32::MAX,
            share: wheel.share,
            rim_mass: if wheel.inertia > 0.0 { wheel.inertia * per_radius * per_radius } else { mass * RIM_MASS_SHARE },
            drive: power.torque * driven_share * per_radius,
            brake: controls.brake * fixed_brake + power.braking_torque * driven_share * per_radius,
            rim_speed: wheel.outcome.rim_speed,
            peak_slips: [peak_slip, peak_tangent * (5.0 + 2.0 * has(wheel_flags::STEERS)) / 6.0],
            sliding_slips: [sliding_slip, sliding_tangent],
            sliding_grip,
            crawl_speed: 0.5 * Lanes::sqrt(STANDARD_GRAVITY * wheel.radius),
            most_rim_speed: Lanes::min(power.most_spin * wheel.radius, MAX_METRES_PER_SECOND),
            limited_slip: record.limited_slip,
            least_shares: [
                least_braking + 2.0 * (1.0 - record.anti_lock),
                LEAST_BRAKING_SHARES[1] + 2.0 * (1.0 - record.traction_control),
            ],
            driven_share,
            ..Footing::zeroed()
        };
        let (mut ground, mut grip) = (Ground { row: NONE, arm: Vec3::ZERO }, wheel.grip);
        (wheel.ground, wheel.compression) = (BodyId::default(), -droop);
        if let Some(touch) = &cast.ground {
            let (collider, tyre) = (self.space.collider(touch.key), &cast.tyre);
            let surface = self.space.shapes.surface_of(collider.shape());
            let material = surface.and_then(|it| it.materials.get(usize::from(touch.material)));
            let (normal, risen) = (normal_over_tick(tyre, touch), wheel.travel - touch.distance);
            let cosine = normal.dot(self.up);
            ground = self.touch(
                footing,
                touch,
                normal,
                tyre.centre - self.up * touch.distance + tyre.rim_toward(touch.normal),
            );
            (wheel.ground, wheel.collider) = (self.space.bodies.id(collider.row), collider.id());
            (wheel.material, wheel.normal) = (touch.material.into(), touch.normal);
            wheel.friction = material.map_or(collider.fixture().friction, |it| it.friction);
            wheel.compression = risen.clamp(-droop, wheel.travel);
            let forward = Vec3s::splat(normal.cross(tyre.heading.cross(self.up)));
            footing.forward = forward.direction_or(1e-6, Vec3s::splat(tyre.heading)).0.to_array();
            let give = if touch.is_edge { EDGE_GIVE_RADII * wheel.radius } else { 0.0 };
            (footing.pressed, footing.gap) = ((risen + droop) * cosine, (touch.distance + give) * cosine);
            footing.stiffness = mass * squared_rate / (cosine * cosine);
            footing.damping = 2.0 * record.damping_ratio * mass * Lanes::sqrt(squared_rate) / (cosine * cosine);
            footing.friction = Lanes::sqrt(wheel.grip * wheel.friction);
            grip = Lanes::max(grip, footing.friction);
            footing.brake_per_load = Lanes::max(record.rolling_resistance, collider.properties().rolling_resistance)
                + if record.brake_torque < 0.0 { controls.brake * BRAKE_GRIPS * footing.friction } else { 0.0 };
            let most = MOST_WARM_LOADS * mass * self.gravity;
            footing.forces =
                wheel.outcome.forces.map(|force| force * most / Lanes::max(wheel.outcome.forces[0], most + 1e-20));
        }
        footing.handbrake = controls.handbrake * has(wheel_flags::HANDBRAKE) * HANDBRAKE_GRIPS * grip * weight;
        ground
    }

    /// Places a footing. A dynamic ground is named by its slot.
    fn touch(&self, footing: &mut Footing, touch: &Touch, normal: Vec3, point: Vec3) -> Ground {
        let (bodies, row) = (&self.space.bodies, self.space.row(touch.key));
        (footing.normal, footing.arm) = (normal.into(), (point - self.centre).into());
        let mut velocity = bodies.extra(row).surface_velocity;
        if velocity != Vec3::ZERO {
            velocity = bodies.axes(row).turn(velocity).reject_from_normalized(normal);
        }
        if row < bodies.awake() && !bodies.is_dynamic(row) {
            velocity += bodies.velocity_at(row, point, self.origin);
        }
        footing.ground_velocity = velocity.into();
        match bodies.is_dynamic(row) && !self.is_flattened(row, normal, point) {
            true => Ground { row: bodies.slot[row], arm: point - bodies.centre(row, self.origin) },
            false => Ground { row: NONE, arm: Vec3::ZERO },
        }
    }

    /// Whether a light body is caught between the wheel and the level. The solver would have them rattle.
    fn is_flattened(&self, row: usize, normal: Vec3, point: Vec3) -> bool {
        let (space, own) = (self.space, self.space.own(row));
        let thickness = 2.0 * (space.bodies.axes(row).unturn(normal).abs().dot(own.shape().half) + own.shape().radius);
        let ray = Ray::starting(self.origin.position(point), -normal, thickness + SPECULATIVE_METRES);
        space.bodies.mass(row) * FLATTENING_MASS_RATIO < self.mass
            && normal.dot(self.up) > 0.9
            && first_static_hit(space, &ray, &|other| space.may_collide(own, other)).is_some()
    }

    /// A bar stiffens each wheel's spring, and is eased by where the other wheel will be half way through the tick.
    fn add_anti_roll(&self, record: &Record, wheels: &[WheelRecord], footings: &mut [Footing]) {
        for (wheel, footing) in wheels.iter().zip(footings).filter(|it| it.1.stiffness > 0.0) {
            let Some(other) = wheels.get(wheel.partner as usize) else { continue };
            let cosine = self.up.dot(footing.normal.into());
            let bar = record.anti_roll * footing.stiffness * Lanes::min(other.share / wheel.share, 1.0);
            let droop = self.gravity / record.squared_rate(other, self.gravity);
            let of_other = Lanes::max(other.compression + 0.5 * other.outcome.sunk + droop, 0.0);
            (footing.stiffness, footing.preload) = (footing.stiffness + bar, -bar * of_other * cosine);
        }
    }
}

/// A wheel rolls over an edge on an arc. Its chord through the tick takes the place of its tangent, which would be a ramp with no end.
fn normal_over_tick(tyre: &Tyre, touch: &Touch) -> Vec3 {
    let (way, run) =
        (tyre.heading * 1.0.flipped_by(tyre.shift.dot(tyre.heading)), tyre.shift.dot(tyre.heading).abs() / tyre.radius);
    let (ahead, height) = (-touch.normal.dot(way), touch.normal.dot(tyre.up));
    if !touch.is_edge || ahead <= 0.0 || run < 0.01 {
        return touch.normal;
    }
    let on_arc = |ahead: f32| Lanes::sqrt(1.0 - Lanes::min(ahead * ahead, 1.0));
    let slope = (on_arc(Lanes::max(ahead - run, 0.0)) - on_arc(ahead)) / run;
    (touch.normal + way * (ahead - slope * height)).normalize()
}
