//! How a game describes, drives and reads a vehicle.

use glam::{DVec3, Quat, Vec3};

use super::engine::EngineDef;
use crate::physics::constants::{MASS_KILOGRAMS, MAX_LOAD};
use crate::physics::{BodyId, ColliderId};
use crate::settings::builders;
use crate::{Error, check};

/// Wheels for a dynamic body, whose forward is its +x and whose up is its +y.
///
/// ```
/// use sim_core::glam::{Vec3, vec3};
/// use sim_core::physics::{BodyDef, Controls, Shape, VehicleDef, WheelDef};
/// use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial};
///
/// const CAPACITIES: Capacities = Capacities::for_bodies(2).with_vehicles(1).with_wheels(4);
/// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
/// let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
/// world.physics.create(&BodyDef::fixed(Shape::cuboid(99.0, 1.0, 99.0)).at(Vec3::NEG_Y))?;
///
/// let car = world.physics.create(&BodyDef::dynamic(Shape::cuboid(2.0, 0.3, 0.9)).at(Vec3::Y * 0.65).with_mass(1200.0))?;
/// let wheels = [[1.3, 0.8], [1.3, -0.8], [-1.3, 0.8], [-1.3, -0.8]]
///     .map(|[x, z]| WheelDef::new(vec3(x, -0.3, z), 0.35).with_steers(x > 0.0).with_driven(x < 0.0));
/// world.physics.add_vehicle(car, &VehicleDef::new(&wheels).with_torque(840.0))?;
///
/// world.physics.drive(car, Controls::default().with_throttle(1.0))?;
/// (0..60).for_each(|_| _ = world.tick(&Serial));
/// assert!((world.physics.vehicle(car)?.speed - 2.0).abs() < 0.1);
/// # Ok::<(), sim_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VehicleDef<'a> {
    /// From 1 to [`MAX_WHEELS`](Self::MAX_WHEELS).
    pub wheels: &'a [WheelDef],
    /// In newton metres, at the driven wheels together and at full throttle, if there is no engine.
    pub torque: f32,
    /// In place of that torque.
    pub engine: Option<EngineDef<'a>>,
    /// The default is 1. A tyre's peak friction is the geometric mean of this and the ground's friction.
    pub grip: f32,
    /// How grip follows slip.
    pub tyres: SlipCurve,
    /// By default it suits the body's mass and height.
    pub suspension: Suspension,
    /// In newton metres, at all the wheels together. By default a full brake just uses all the grip.
    pub brake_torque: Option<f32>,
    /// The share of a driven wheel's torque that passes to the others when it outruns them. The default is 0.3, and 0 is an open differential.
    pub limited_slip: f32,
    /// Whether the brake eases before a wheel locks. The handbrake never does. The default is true.
    pub anti_lock: bool,
    /// Whether the throttle eases before a wheel spins. The default is true.
    pub traction_control: bool,
    /// As [a body's](crate::physics::BodyDef::rolling_resistance).
    pub rolling_resistance: f32,
}

/// One wheel. It is cast at the ground, and is no body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelDef {
    /// Of its centre, in the body's frame, when the vehicle rests on level ground.
    pub position: Vec3,
    /// From 1 mm to 100 m.
    pub radius: f32,
    /// The default is 0.6 of the radius.
    pub width: Option<f32>,
    /// Whether it steers.
    pub steers: bool,
    /// Whether it has a share of the torque.
    pub driven: bool,
    /// Whether the handbrake holds it. By default that holds those that do not steer.
    pub handbrake: Option<bool>,
    /// In place of [the vehicle's](VehicleDef::grip).
    pub grip: Option<f32>,
    /// About its axle, in kg m². By default the wheels together make the vehicle 2% harder to speed up.
    pub inertia: Option<f32>,
}

/// The springs of a vehicle. Each is preloaded for its share of the body's weight, and follows any change of mass.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspension {
    /// How fast the body would bounce. By default it sags by 0.3 of a wheel's radius, or by less if it is tall.
    pub hertz: Option<f32>,
    /// The default is 0.6.
    pub damping_ratio: f32,
    /// How far a wheel can rise from rest, to a rigid stop. The default is half its radius.
    pub travel: Option<f32>,
    /// The stiffness of the bar between the two wheels of an axle, as a share of their springs'. The default is 0.4.
    pub anti_roll: f32,
}

/// A tyre's grip rises in proportion to its slip as far as a peak, and then falls. Grip along and across it share one circle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SlipCurve {
    /// The share by which the rim outruns or trails the ground at the peak. The default is 0.06.
    pub peak_slip: f32,
    /// The same where it has ceased to fall. The default is 0.2.
    pub sliding_slip: f32,
    /// The angle at the peak, in radians. The default is 3°. Wheels that steer have a sixth more and others a sixth less, which
    /// keeps a vehicle straight.
    pub peak_angle: f32,
    /// The same where it has ceased to fall. The default is 20°.
    pub sliding_angle: f32,
    /// The share of the peak that is left there. The default is 5/6.
    pub sliding_grip: f32,
}

/// What the driver does. It stays so until it is set again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// From -1, which is backward, to 1.
    pub throttle: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// The angle of a wheel midway between those that steer, within ±1.5 radians. Positive turns left, toward -z.
    pub steer: f32,
    /// From 0 to 1.
    pub handbrake: f32,
    /// An engine's gear: -1 is reverse, and 0 neutral. By default it shifts by itself, and a negative throttle chooses reverse.
    pub gear: Option<i32>,
}

/// A copy of one vehicle's state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vehicle {
    /// As they were last set.
    pub controls: Controls,
    /// Along its forward, in metres a second.
    pub speed: f32,
    /// Of its engine, or zero if it has none.
    pub rpm: f32,
    /// The same.
    pub gear: i32,
}

/// A copy of one wheel's state, for drawing and sound.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wheel {
    /// Of its centre, in the body's frame.
    pub position: Vec3,
    /// In the body's frame, steered and rolled. Its axle is along its own z.
    pub rotation: Quat,
    /// As it was given.
    pub radius: f32,
    /// As it was given, or else the default.
    pub width: f32,
    /// How fast it rolls forward, in radians a second.
    pub spin: f32,
    /// How far it is above its place at rest, in metres.
    pub compression: f32,
    /// What it presses on the ground with, in newtons.
    pub load: f32,
    /// The share by which its rim outruns the ground: -1 if it is locked, and up to 1 as it spins.
    pub slip: f32,
    /// Between the way that it points and the way that it goes, in radians. It is positive if that is to its right.
    pub slip_angle: f32,
    /// What it stands on.
    pub ground: Option<WheelGround>,
}

/// What a wheel stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelGround {
    /// The body.
    pub body: BodyId,
    /// Which of its colliders.
    pub collider: ColliderId,
    /// The index of the triangle's material. Else zero.
    pub material: u8,
    /// Of that surface.
    pub friction: f32,
    /// Where the tyre touches it, in the world.
    pub point: DVec3,
    /// Out of it.
    pub normal: Vec3,
}

impl<'a> VehicleDef<'a> {
    /// The most wheels that one vehicle may have.
    pub const MAX_WHEELS: usize = 256;

    /// With no torque.
    pub const fn new(wheels: &'a [WheelDef]) -> Self {
        Self {
            wheels,
            torque: 0.0,
            engine: None,
            grip: 1.0,
            tyres: SlipCurve::ROAD,
            suspension: Suspension::SUITED,
            brake_torque: None,
            limited_slip: 0.3,
            anti_lock: true,
            traction_control: true,
            rolling_resistance: 0.0,
        }
    }

    builders! {
        with_torque(torque: f32),
        with_grip(grip: f32),
        with_tyres(tyres: SlipCurve),
        with_suspension(suspension: Suspension),
        with_limited_slip(limited_slip: f32),
        with_anti_lock(anti_lock: bool),
        with_traction_control(traction_control: bool),
        with_rolling_resistance(rolling_resistance: f32),
    }

    builders! {
        some: with_engine(engine: EngineDef<'a>),
        with_brake_torque(brake_torque: f32),
    }

    /// The checks that [`add_vehicle`](crate::physics::Physics::add_vehicle) makes, apart from room and the body.
    pub fn validate(&self) -> Result<(), Error> {
        check::range("a vehicle's number of wheels", self.wheels.len() as f32, 1.0, Self::MAX_WHEELS as f32)?;
        self.wheels.iter().try_for_each(WheelDef::validate)?;
        check::range("a vehicle's torque", self.torque, 0.0, MAX_LOAD)?;
        self.engine.iter().try_for_each(EngineDef::validate)?;
        if (self.torque > 0.0 || self.engine.is_some()) && !self.wheels.iter().any(|wheel| wheel.driven) {
            return Err(Error::NoDrivenWheel);
        }
        check::range("grip", self.grip, 0.0, 100.0)?;
        self.brake_torque.map(|it| check::range("brake_torque", it, 0.0, MAX_LOAD)).transpose()?;
        check::range("limited_slip", self.limited_slip, 0.0, 1.0)?;
        check::magnitude("rolling_resistance", self.rolling_resistance)?;
        self.suspension.validate().and(self.tyres.validate())
    }
}

impl WheelDef {
    /// One that only rolls and brakes.
    pub const fn new(position: Vec3, radius: f32) -> Self {
        Self { position, radius, width: None, steers: false, driven: false, handbrake: None, grip: None, inertia: None }
    }

    builders! {
        with_steers(steers: bool),
        with_driven(driven: bool),
    }

    builders! {
        some: with_width(width: f32),
        with_handbrake(handbrake: bool),
        with_grip(grip: f32),
        with_inertia(inertia: f32),
    }

    /// The checks that are made on each of a vehicle's.
    pub fn validate(&self) -> Result<(), Error> {
        check::vector_within("a wheel's position", self.position, 1e3)?;
        check::range("a wheel's radius", self.radius, 1e-3, 100.0)?;
        self.width.map(|it| check::range("a wheel's width", it, 2e-4, 100.0)).transpose()?;
        self.grip.map(|it| check::range("grip", it, 0.0, 100.0)).transpose()?;
        self.inertia.map(|it| check::range("a wheel's inertia", it, 1e-12, MASS_KILOGRAMS.1)).transpose().map(drop)
    }
}

impl Suspension {
    /// The defaults.
    pub const SUITED: Self = Self { hertz: None, damping_ratio: 0.6, travel: None, anti_roll: 0.4 };

    builders! {
        with_damping_ratio(damping_ratio: f32),
        with_anti_roll(anti_roll: f32),
    }

    builders! {
        some: with_hertz(hertz: f32),
        with_travel(travel: f32),
    }

    /// The checks that are made on a vehicle's.
    pub fn validate(&self) -> Result<(), Error> {
        self.hertz.map(|it| check::range("the suspension's hertz", it, 0.3, 100.0)).transpose()?;
        self.travel.map(|it| check::range("the suspension's travel", it, 0.0, 100.0)).transpose()?;
        check::range("the suspension's damping_ratio", self.damping_ratio, 0.0, 10.0)?;
        check::range("anti_roll", self.anti_roll, 0.0, 10.0).map(drop)
    }
}

impl SlipCurve {
    /// The defaults.
    pub const ROAD: Self = Self {
        peak_slip: 0.06,
        sliding_slip: 0.2,
        peak_angle: 3_f32.to_radians(),
        sliding_angle: 20_f32.to_radians(),
        sliding_grip: 5.0 / 6.0,
    };

    builders! {
        with_peak_slip(peak_slip: f32),
        with_sliding_slip(sliding_slip: f32),
        with_peak_angle(peak_angle: f32),
        with_sliding_angle(sliding_angle: f32),
        with_sliding_grip(sliding_grip: f32),
    }

    /// The checks that are made on a vehicle's.
    pub fn validate(&self) -> Result<(), Error> {
        check::range("peak_slip", self.peak_slip, 1e-3, 0.5)?;
        check::range("sliding_slip (beyond the peak)", self.sliding_slip, 1.25 * self.peak_slip, 1.0)?;
        check::range("peak_angle, in radians,", self.peak_angle, 1e-3, 0.6)?;
        check::range("sliding_angle (beyond the peak), in radians,", self.sliding_angle, 1.25 * self.peak_angle, 1.5)?;
        check::range("sliding_grip", self.sliding_grip, 0.0, 1.0).map(drop)
    }
}

impl Controls {
    builders! {
        with_throttle(throttle: f32),
        with_brake(brake: f32),
        with_steer(steer: f32),
        with_handbrake(handbrake: f32),
    }

    builders! {
        some: with_gear(gear: i32),
    }

    /// The checks that [`drive`](crate::physics::Physics::drive) makes. A gear that the engine lacks is its highest.
    pub fn validate(&self) -> Result<(), Error> {
        check::range("throttle", self.throttle, -1.0, 1.0)?;
        check::range("brake", self.brake, 0.0, 1.0)?;
        check::range("steer, in radians,", self.steer, -1.5, 1.5)?;
        check::range("gear", self.gear.unwrap_or(0) as f32, -1.0, EngineDef::MAX_GEARS as f32)?;
        check::range("handbrake", self.handbrake, 0.0, 1.0).map(drop)
    }
}
