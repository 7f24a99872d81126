//! Creating, driving and reading vehicles.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};
use sim_core::glam::Vec3;
use sim_core::physics::{Controls, EngineDef, SlipCurve, Suspension, VehicleDef, Wheel, WheelDef};

use super::ids::{Id, change, efBodyId, efColliderId, efWorldId, get, read};
use super::math::{efPos, efQuat, efVec3};
use crate::boundary::{Definition, Flag, In, List, Out, Outcome, Raw, UNSET, definition, efResult, fail, optional};

/// Whether the handbrake holds a wheel.
#[derive(Clone, Copy, CheckedBitPattern, NoUninit)]
#[repr(i32)]
pub enum efHandbrake {
    EF_HANDBRAKE_UNLESS_IT_STEERS = 0,
    EF_HANDBRAKE_ALWAYS = 1,
    EF_HANDBRAKE_NEVER = 2,
}

/// One wheel. It is cast at the ground, and is no body. Start from `efDefaultWheelDef`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efWheelDef {
    /// Of its centre, in the body's frame, when the vehicle rests on level ground.
    pub position: efVec3,
    /// The default is 0.35.
    pub radius: f32,
    /// Unset, it is 0.6 of the radius.
    pub width: f32,
    pub steers: Flag,
    /// Whether it has a share of the torque.
    pub driven: Flag,
    pub handbrake: Raw<efHandbrake>,
    /// Unset, it is the vehicle's.
    pub grip: f32,
    /// About its axle, in kg m^2. Unset, the wheels together make the vehicle 2% harder to speed up.
    pub inertia: f32,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efWheelDef, efDefaultWheelDef);

impl efWheelDef {
    fn get(self) -> Outcome<WheelDef> {
        let mut def = WheelDef::new(self.position.into(), self.radius);
        [def.width, def.grip, def.inertia] = [self.width, self.grip, self.inertia].map(optional);
        def.handbrake = match self.handbrake.get()? {
            efHandbrake::EF_HANDBRAKE_UNLESS_IT_STEERS => None,
            efHandbrake::EF_HANDBRAKE_ALWAYS => Some(true),
            efHandbrake::EF_HANDBRAKE_NEVER => Some(false),
        };
        Ok(def.with_steers(self.steers.get("steers")?).with_driven(self.driven.get("driven")?))
    }
}

/// The share of an engine's best torque that it has at a share of its most rpm.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct efCurvePoint {
    pub rpm_share: f32,
    pub torque_share: f32,
}

/// An engine and its gearbox. Start from `efDefaultEngineDef`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efEngineDef {
    /// At its best. The default is 200 N m.
    pub torque: f32,
    /// From one to eight points, in order. It is level beyond its ends.
    pub curve: In<efCurvePoint>,
    pub curve_count: usize,
    /// The default is 900.
    pub idle_rpm: f32,
    /// The default is 6,500.
    pub max_rpm: f32,
    /// Up to 18 ratios, each lower than the last. The default is five, from 3.2 to 0.8.
    pub gears: In<f32>,
    pub gear_count: usize,
    /// Its ratio. The default is 3.2.
    pub reverse: f32,
    /// Multiplies every ratio. The default is 3.5.
    pub final_drive: f32,
    /// How long a shift leaves the wheels with no torque. The default is 0.25.
    pub shift_seconds: f32,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efEngineDef, efDefaultEngineDef);

impl efEngineDef {
    fn get(&self) -> Outcome<EngineDef<'_>> {
        Ok(EngineDef::new(self.torque)
            .with_curve(bytemuck::cast_slice(self.curve.slice(self.curve_count, "curve")?))
            .with_idle_rpm(self.idle_rpm)
            .with_max_rpm(self.max_rpm)
            .with_gears(self.gears.slice(self.gear_count, "gears")?)
            .with_reverse(self.reverse)
            .with_final_drive(self.final_drive)
            .with_shift_seconds(self.shift_seconds))
    }
}

/// The springs of a vehicle. Each is preloaded for its share of the body's weight.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efSuspension {
    /// How fast the body would bounce. Unset, it suits the wheels' size and the body's height.
    pub hertz: f32,
    /// The default is 0.6.
    pub damping_ratio: f32,
    /// How far a wheel can rise from rest. Unset, it is half its radius.
    pub travel: f32,
    /// The stiffness of the bar between the wheels of an axle, as a share of their springs'. The default is 0.4.
    pub anti_roll: f32,
}

impl efSuspension {
    fn get(self) -> Suspension {
        let mut it = Suspension::SUITED.with_damping_ratio(self.damping_ratio).with_anti_roll(self.anti_roll);
        (it.hertz, it.travel) = (optional(self.hertz), optional(self.travel));
        it
    }
}

/// A tyre's grip rises with its slip as far as a peak, and then falls.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efSlipCurve {
    /// The share by which the rim outruns or trails the ground at the peak. The default is 0.06.
    pub peak_slip: f32,
    /// The same where it has ceased to fall. The default is 0.2.
    pub sliding_slip: f32,
    /// The slip angle at the peak, in radians. The default is 3 degrees.
    pub peak_angle: f32,
    /// The same where it has ceased to fall. The default is 20 degrees.
    pub sliding_angle: f32,
    /// The share of the peak that is left there. The default is 5/6.
    pub sliding_grip: f32,
}

impl efSlipCurve {
    fn get(self) -> SlipCurve {
        SlipCurve::ROAD
            .with_peak_slip(self.peak_slip)
            .with_sliding_slip(self.sliding_slip)
            .with_peak_angle(self.peak_angle)
            .with_sliding_angle(self.sliding_angle)
            .with_sliding_grip(self.sliding_grip)
    }
}

/// Wheels for a dynamic body, whose forward is its +x and whose up is its +y. Start from `efDefaultVehicleDef`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efVehicleDef {
    /// From 1 to 256.
    pub wheels: In<efWheelDef>,
    pub wheel_count: usize,
    /// At the driven wheels together and at full throttle, if there is no engine. The default is 0.
    pub torque: f32,
    /// Null for none.
    pub engine: In<efEngineDef>,
    /// A tyre's peak friction is the geometric mean of this and the ground's friction. The default is 1.
    pub grip: f32,
    pub tyres: efSlipCurve,
    pub suspension: efSuspension,
    /// At all the wheels together. Unset, a full brake just uses all the grip.
    pub brake_torque: f32,
    /// The share of a driven wheel's torque that passes to the others when it outruns them. The default is 0.3.
    pub limited_slip: f32,
    /// Whether the brake eases before a wheel locks. The default is true.
    pub anti_lock: Flag,
    /// Whether the throttle eases before a wheel spins. The default is true.
    pub traction_control: Flag,
    /// As a body's.
    pub rolling_resistance: f32,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efVehicleDef, efDefaultVehicleDef);

/// What the driver does. All zeroes is coasting.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efControls {
    /// From -1, which is backward, to 1.
    pub throttle: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// Within 1.5 radians of zero. Positive turns left, toward -z.
    pub steer: f32,
    /// From 0 to 1.
    pub handbrake: f32,
    /// Whether you choose the engine's gear. If not, it shifts by itself, and a negative throttle chooses reverse.
    pub manual: Flag,
    /// If you do: -1 is reverse, and 0 neutral. If not, it must be 0.
    pub gear: i32,
}

/// A copy of a vehicle's state.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efVehicleState {
    /// As they were last set.
    pub controls: efControls,
    /// Along its forward.
    pub speed: f32,
    /// Of its engine, or zero if it has none.
    pub rpm: f32,
    /// The same.
    pub gear: i32,
}

/// A copy of a wheel's state, for drawing and sound.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efWheelState {
    /// Of its centre, in the body's frame.
    pub position: efVec3,
    /// In the body's frame, steered and rolled. Its axle is along its own z.
    pub rotation: efQuat,
    pub radius: f32,
    pub width: f32,
    /// How fast it rolls forward, in radians a second.
    pub spin: f32,
    /// How far it is above its place at rest.
    pub compression: f32,
    /// The force that it presses on the ground with.
    pub load: f32,
    /// The share by which its rim outruns the ground: -1 if it is locked, and up to 1 as it spins.
    pub slip: f32,
    /// Between the way that it points and the way that it goes, in radians.
    pub slip_angle: f32,
    /// What it stands on. In the air this is null, and all that follows is zero.
    pub ground: efBodyId,
    pub ground_collider: efColliderId,
    pub ground_point: efPos,
    pub ground_normal: efVec3,
    pub ground_friction: f32,
    /// The index of the triangle's material.
    pub ground_material: u8,
}

impl efWheelState {
    fn of(world: efWorldId, wheel: Wheel) -> Self {
        let ground = wheel.ground;
        Self {
            position: wheel.position.into(),
            rotation: wheel.rotation.into(),
            radius: wheel.radius,
            width: wheel.width,
            spin: wheel.spin,
            compression: wheel.compression,
            load: wheel.load,
            slip: wheel.slip,
            slip_angle: wheel.slip_angle,
            ground: Id::or_null(world, ground.map(|it| it.body)),
            ground_collider: Id::or_null(world, ground.map(|it| it.collider)),
            ground_point: ground.map_or(efPos::default(), |it| it.point.into()),
            ground_normal: ground.map_or(efVec3::default(), |it| it.normal.into()),
            ground_friction: ground.map_or(0.0, |it| it.friction),
            ground_material: ground.map_or(0, |it| it.material),
        }
    }
}

/// A car's wheel at the body's origin, which only rolls and brakes.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultWheelDef() -> efWheelDef {
    let def = WheelDef::new(Vec3::ZERO, 0.35);
    efWheelDef {
        position: def.position.into(),
        radius: def.radius,
        width: UNSET,
        steers: def.steers.into(),
        driven: def.driven.into(),
        handbrake: efHandbrake::EF_HANDBRAKE_UNLESS_IT_STEERS.into(),
        grip: UNSET,
        inertia: UNSET,
        internal_value: efWheelDef::SIGNATURE,
    }
}

/// The engine of a family car.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultEngineDef() -> efEngineDef {
    let def = EngineDef::new(200.0);
    efEngineDef {
        torque: def.torque,
        curve: In::of(bytemuck::cast_slice(def.curve)),
        curve_count: def.curve.len(),
        idle_rpm: def.idle_rpm,
        max_rpm: def.max_rpm,
        gears: In::of(def.gears),
        gear_count: def.gears.len(),
        reverse: def.reverse,
        final_drive: def.final_drive,
        shift_seconds: def.shift_seconds,
        internal_value: efEngineDef::SIGNATURE,
    }
}

/// With no wheels and no torque.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultVehicleDef() -> efVehicleDef {
    let def = VehicleDef::new(&[]);
    let SlipCurve { peak_slip, sliding_slip, peak_angle, sliding_angle, sliding_grip, .. } = def.tyres;
    let Suspension { damping_ratio, anti_roll, .. } = def.suspension;
    efVehicleDef {
        wheels: In::NULL,
        wheel_count: 0,
        torque: def.torque,
        engine: In::NULL,
        grip: def.grip,
        tyres: efSlipCurve { peak_slip, sliding_slip, peak_angle, sliding_angle, sliding_grip },
        suspension: efSuspension { hertz: UNSET, damping_ratio, travel: UNSET, anti_roll },
        brake_torque: UNSET,
        limited_slip: def.limited_slip,
        anti_lock: def.anti_lock.into(),
        traction_control: def.traction_control.into(),
        rolling_resistance: def.rolling_resistance,
        internal_value: efVehicleDef::SIGNATURE,
    }
}

/// Gives a dynamic body wheels, in place of any that it has. The body's id names the vehicle.
#[unsafe(no_mangle)]
pub extern "C" fn efCreateVehicle(body: efBodyId, def: In<efVehicleDef>) -> efResult {
    change(body, |physics, body| {
        let given = def.definition("def")?;
        let wheels = given.wheels.converted_on_stack(given.wheel_count, "wheels", |it| it.checked()?.get())?;
        let engine = (!given.engine.is_null()).then(|| given.engine.definition("engine")).transpose()?;
        let mut def = VehicleDef::new(&wheels)
            .with_torque(given.torque)
            .with_grip(given.grip)
            .with_tyres(given.tyres.get())
            .with_suspension(given.suspension.get())
            .with_limited_slip(given.limited_slip)
            .with_anti_lock(given.anti_lock.get("anti_lock")?)
            .with_traction_control(given.traction_control.get("traction_control")?)
            .with_rolling_resistance(given.rolling_resistance);
        def.engine = engine.as_ref().map(efEngineDef::get).transpose()?;
        def.brake_torque = optional(given.brake_torque);
        Ok(physics.add_vehicle(body, &def)?)
    })
}

/// Takes a body's wheels away. The body stays.
#[unsafe(no_mangle)]
pub extern "C" fn efDestroyVehicle(vehicle: efBodyId) -> efResult {
    change(vehicle, |physics, vehicle| Ok(physics.remove_vehicle(vehicle)?))
}

/// Sets the controls, which stay so until they are set again.
#[unsafe(no_mangle)]
pub extern "C" fn efVehicle_Drive(vehicle: efBodyId, controls: In<efControls>) -> efResult {
    change(vehicle, |physics, vehicle| {
        let efControls { throttle, brake, steer, handbrake, manual, gear } = controls.get("controls")?;
        let mut it = Controls::default().with_throttle(throttle).with_brake(brake).with_steer(steer);
        it.gear = manual.get("manual")?.then_some(gear);
        if it.gear.is_none() && gear != 0 {
            fail!(EF_ERROR_INVALID_ARGUMENT, "`gear` is {gear}, but the engine shifts by itself: set `manual` too");
        }
        Ok(physics.drive(vehicle, it.with_handbrake(handbrake))?)
    })
}

/// Reads a vehicle's state.
#[unsafe(no_mangle)]
pub extern "C" fn efVehicle_GetState(vehicle: efBodyId, state: Out<efVehicleState>) -> efResult {
    get(vehicle, (state, "state"), |physics, vehicle| {
        let it = physics.vehicle(vehicle)?;
        let Controls { throttle, brake, steer, handbrake, gear, .. } = it.controls;
        let (manual, gear) = (gear.is_some().into(), gear.unwrap_or(0));
        let controls = efControls { throttle, brake, steer, handbrake, manual, gear };
        Ok(efVehicleState { controls, speed: it.speed, rpm: it.rpm, gear: it.gear })
    })
}

/// Lists a vehicle's wheels, in the order that they were given.
#[unsafe(no_mangle)]
pub extern "C" fn efVehicle_GetWheels(
    vehicle: efBodyId,
    wheels: Out<efWheelState>,
    capacity: usize,
    count: Out<usize>,
) -> efResult {
    read(vehicle, |physics, handle| {
        let all = physics.wheels(handle)?.map(|it| efWheelState::of(vehicle.world, it));
        List::new(wheels, capacity, "wheels")?.fill(all, &count.place("count")?)
    })
}
