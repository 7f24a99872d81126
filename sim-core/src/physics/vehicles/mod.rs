//! Vehicles. A wheel is a cast and three rows in the solver, not a body, as in Jolt.

mod cast;
mod definition;
mod engine;
mod footing;
mod invariants;
mod suspension;
mod verbatim;

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub use self::definition::{Controls, SlipCurve, Suspension, Vehicle, VehicleDef, Wheel, WheelDef, WheelGround};
use self::engine::Engine;
pub use self::engine::EngineDef;
pub(super) use self::footing::{Footing, FootingLanes, Footings, Outcome, scratch_bytes};
pub use self::verbatim::{Gearbox, WheelCarry};
use super::bodies::{Bodies, BodyId};
use super::colliders::ColliderId;
use super::contacts::Contacts;
use super::geometry::Aabb;
use super::space::{Disturbances, Space};
use super::waking::wake;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::NONE;
use crate::memory::state::state;
use crate::memory::stream::Stream;
use crate::{Capacities, Capacity, Error};

/// In place of a gear.
const AUTOMATIC: i32 = i32::MIN;

state! {
    pub(super) struct Vehicles<'r>(capacities: &Capacities) {
        /// In the order of their bodies' slots.
        pub list: Stream<'r, Record> = capacities.vehicles,
        /// Those of each in turn.
        pub wheels: Stream<'r, WheelRecord> = capacities.wheels,
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    slot: u32,
    first_wheel: u32,
    wheels: u32,
    driven_wheels: f32,
    torque: f32,
    engine: Engine,
    /// Below zero where it follows the grip.
    brake_torque: f32,
    limited_slip: f32,
    /// One or zero.
    anti_lock: f32,
    traction_control: f32,
    rolling_resistance: f32,
    /// The slip at the peak and where it slides, the tangents of the two angles, and the sliding grip.
    tyres: [f32; 5],
    /// Zero where it suits the body.
    hertz: f32,
    damping_ratio: f32,
    anti_roll: f32,
    /// The x of the line that it turns about, the way from there to the wheel that the steer is of, and that wheel's z.
    ackermann: [f32; 3],
    /// The centre of mass that its springs were last suited to.
    suited_to: Vec3,
    /// The most that they may sag and still hold it upright.
    most_sag: f32,
    /// Holds its wheels wherever they are, in the body's frame.
    envelope: Aabb,
    /// The throttle, the brake, the steer and the handbrake.
    controls: [f32; 4],
    gear: i32,
    steer_sine: f32,
    steer_cosine: f32,
}

mod wheel_flags {
    pub const STEERS: u32 = 1;
    pub const DRIVEN: u32 = 2;
    pub const HANDBRAKE: u32 = 4;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct WheelRecord {
    position: Vec3,
    radius: f32,
    half_width: f32,
    travel: f32,
    grip: f32,
    /// Zero where it follows the body's mass.
    inertia: f32,
    flags: u32,
    /// The other wheel of its axle, among its vehicle's, or [`NONE`].
    partner: u32,
    /// Of the body's weight, at rest.
    share: f32,
    /// How far it has rolled, within a turn.
    angle: f32,
    compression: f32,
    outcome: Outcome,
    /// It names nothing in the air.
    ground: BodyId,
    collider: ColliderId,
    material: u32,
    friction: f32,
    normal: Vec3,
}

impl Record {
    fn range(&self) -> Range<usize> {
        self.first_wheel as usize..(self.first_wheel + self.wheels) as usize
    }

    pub fn controls(&self) -> Controls {
        let [throttle, brake, steer, handbrake] = self.controls;
        Controls { throttle, brake, steer, handbrake, gear: Some(self.gear).filter(|&it| it != AUTOMATIC) }
    }

    pub fn set_controls(&mut self, Controls { throttle, brake, steer, handbrake, gear }: Controls) {
        (self.controls, self.gear) = ([throttle, brake, steer, handbrake], gear.unwrap_or(AUTOMATIC));
        (self.steer_sine, self.steer_cosine) = libm::sincosf(steer);
    }

    pub fn state(&self, bodies: &Bodies<'_>) -> Vehicle {
        let row = bodies.row(self.slot);
        let speed = bodies.axes(row).unturn(bodies.velocity_of(row)).x;
        Vehicle { controls: self.controls(), speed, rpm: self.engine.rpm, gear: self.engine.gear }
    }

    /// The way that a wheel points, in the body's frame. All the axles meet at one centre, as Ackermann has it.
    #[inline]
    fn heading(&self, wheel: &WheelRecord) -> Vec3 {
        let ([pivot, base, middle], sine, cosine) = (self.ackermann, self.steer_sine, self.steer_cosine);
        if wheel.flags & wheel_flags::STEERS == 0 || sine == 0.0 {
            return Vec3::X;
        }
        let way =
            Vec3s::new(cosine * base + sine * (wheel.position.z - middle), 0.0, sine * (pivot - wheel.position.x));
        if base > 0.0 { way.direction_or(1e-9, Vec3s::splat(Vec3::X)).0.into() } else { Vec3::new(cosine, 0.0, -sine) }
    }
}

impl Vehicles<'_> {
    pub fn find(&self, slot: u32) -> Result<usize, Error> {
        self.list.binary_search_by_key(&slot, |it| it.slot).map_err(|_| Error::NotVehicle)
    }

    /// For a definition that has been checked. It takes the place of any that the body has.
    pub fn add(&mut self, bodies: &Bodies<'_>, row: usize, vehicle: &VehicleDef<'_>) -> Result<(), Error> {
        let (slot, count) = (bodies.slot[row], vehicle.wheels.len());
        let before = self.find(slot).ok().map(|index| self.list[index]);
        before.map_or_else(|| self.list.check_room(Capacity::Vehicles), |_| Ok(()))?;
        if count > self.wheels.room() + before.map_or(0, |it| it.wheels as usize) {
            return Err(Error::Full { capacity: Capacity::Wheels, limit: self.wheels.capacity() as u64 });
        }
        self.remove(slot);
        let index = self.list.partition_point(|it| it.slot < slot);
        let first_wheel = self.list.get(index).map_or(self.wheels.len() as u32, |it| it.first_wheel);
        let (tyres, rim_speed) = (&vehicle.tyres, bodies.axes(row).unturn(bodies.velocity_of(row)).x);
        let [peak_tangent, sliding_tangent] = [tyres.peak_angle, tyres.sliding_angle].map(libm::tanf);
        let mut record = Record {
            slot,
            first_wheel,
            wheels: count as u32,
            driven_wheels: vehicle.wheels.iter().filter(|it| it.driven).count() as f32,
            torque: vehicle.torque,
            engine: vehicle.engine.as_ref().map_or(Engine::zeroed(), Engine::new),
            brake_torque: vehicle.brake_torque.unwrap_or(-1.0),
            limited_slip: vehicle.limited_slip,
            anti_lock: vehicle.anti_lock.into(),
            traction_control: vehicle.traction_control.into(),
            rolling_resistance: vehicle.rolling_resistance,
            tyres: [tyres.peak_slip, tyres.sliding_slip, peak_tangent, sliding_tangent, tyres.sliding_grip],
            hertz: vehicle.suspension.hertz.unwrap_or(0.0),
            damping_ratio: vehicle.suspension.damping_ratio,
            anti_roll: vehicle.suspension.anti_roll,
            ackermann: suspension::ackermann(vehicle.wheels),
            ..Record::zeroed()
        };
        record.set_controls(before.map_or(Controls::default(), |it| it.controls()));
        for (place, wheel) in vehicle.wheels.iter().enumerate() {
            let flags = [wheel.steers, wheel.driven, wheel.handbrake.unwrap_or(!wheel.steers)];
            self.wheels.push(WheelRecord {
                position: wheel.position,
                radius: wheel.radius,
                half_width: 0.5 * wheel.width.unwrap_or(0.6 * wheel.radius),
                travel: vehicle.suspension.travel.unwrap_or(0.5 * wheel.radius),
                grip: wheel.grip.unwrap_or(vehicle.grip),
                inertia: wheel.inertia.unwrap_or(0.0),
                flags: (0..).zip(flags).map(|(bit, is_set)| u32::from(is_set) << bit).sum(),
                partner: suspension::partner(vehicle.wheels, place).map_or(NONE, |it| it as u32),
                outcome: Outcome { rim_speed, ..Outcome::zeroed() },
                ..WheelRecord::zeroed()
            });
        }
        self.wheels[first_wheel as usize..].rotate_right(count);
        self.list[index..].iter_mut().for_each(|later| later.first_wheel += count as u32);
        let wheels = &mut self.wheels[record.range()];
        record.suit(wheels, bodies.extra(row).centre);
        self.list.insert(index, record);
        Ok(())
    }

    /// If the body has one.
    pub fn remove(&mut self, slot: u32) {
        let Ok(index) = self.find(slot) else { return };
        let wheels = self.list[index].range();
        self.wheels.remove_run(wheels.start, wheels.len());
        self.list.remove(index);
        self.list[index..].iter_mut().for_each(|later| later.first_wheel -= wheels.len() as u32);
    }

    pub fn bodies(&self, bodies: &Bodies<'_>) -> impl ExactSizeIterator<Item = BodyId> {
        self.list.iter().map(|it| bodies.id_in(it.slot))
    }

    /// As they were `lag_seconds` before the end of the last tick.
    pub fn wheel_states(
        &self,
        index: usize,
        bodies: &Bodies<'_>,
        lag_seconds: f32,
    ) -> impl ExactSizeIterator<Item = Wheel> {
        let (record, row) = (&self.list[index], bodies.row(self.list[index].slot));
        self.wheels[record.range()].iter().map(move |wheel| {
            let (heading, outcome, is_awake) = (record.heading(wheel), &wheel.outcome, row < bodies.awake());
            let spin = if is_awake { outcome.rim_speed / wheel.radius } else { 0.0 };
            let steered = Quats::facing(Vec3s::splat(heading.cross(Vec3::Y)));
            let (sine, cosine) = libm::sincosf(-0.5 * (wheel.angle - spin * lag_seconds));
            let position = wheel.position + Vec3::Y * wheel.compression;
            let ground = bodies.find(wheel.ground).is_ok().then(|| WheelGround {
                body: wheel.ground,
                collider: wheel.collider,
                material: wheel.material as u8,
                friction: wheel.friction,
                point: bodies.place(row).precise()
                    + (bodies.axes(row).turn(position) - wheel.normal * wheel.radius).as_dvec3(),
                normal: wheel.normal,
            });
            Wheel {
                position,
                rotation: (steered * Quats::from_row([0.0, 0.0, sine, cosine])).into(),
                radius: wheel.radius,
                width: 2.0 * wheel.half_width,
                spin,
                compression: wheel.compression,
                load: outcome.forces[0],
                slip: outcome.slips[0].within(1.0),
                slip_angle: libm::atanf(outcome.slips[1]),
                ground,
            }
        })
    }

    /// No collider holds a wheel, so this is how a vehicle learns that something has come near one, or gone from under it.
    pub fn wake_disturbed(&self, space: &mut Space<'_>, contacts: &mut Contacts<'_>, disturbances: &Disturbances) {
        for record in self.list.iter() {
            let (bodies, row) = (&space.bodies, space.bodies.row(record.slot));
            if row >= bodies.awake() && bodies.is_dynamic(row) {
                let region =
                    bodies.pose(row, bodies.origin(row)).bounds_out(record.envelope).in_world(bodies.origin(row));
                if disturbances.reach(region)
                    || space.is_stirred(region, &|other| space.may_collide(space.own(row), other))
                {
                    wake(space, contacts, row);
                }
            }
        }
    }

    /// The slots of each awake body with wheels, and of what one of those stands on.
    pub fn supports<'a>(&'a self, bodies: &'a Bodies<'_>) -> impl Iterator<Item = [u32; 2]> + 'a {
        self.list.iter().filter(|it| bodies.row(it.slot) < bodies.awake()).flat_map(move |record| {
            let grounds = self.wheels[record.range()].iter().filter(|wheel| bodies.find(wheel.ground).is_ok());
            grounds.map(|wheel| [record.slot, wheel.ground.slot()])
        })
    }
}
