//! A vehicle as a scene dump reads and restores it.

use glam::Vec3;

use super::engine::{Engine, MAX_POINTS};
use super::{EngineDef, Record, SlipCurve, Suspension, VehicleDef, Vehicles, WheelDef, WheelRecord, wheel_flags};
use crate::rounding::preimage;
use crate::{Error, check};

/// What an engine has from its last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gearbox {
    /// The one that it is in.
    pub gear: i32,
    /// Of the engine.
    pub rpm: f32,
    /// What is left of a shift.
    pub shifting_seconds: f32,
}

/// The same of a wheel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WheelCarry {
    /// In metres a second.
    pub rim_speed: f32,
    /// How far it has rolled.
    pub angle: f32,
    /// How far it is above its place at rest.
    pub compression: f32,
}

impl Gearbox {
    /// The checks that restoring it makes.
    pub fn validate(&self, vehicle: &VehicleDef<'_>) -> Result<(), Error> {
        check::range("gear", self.gear as f32, -1.0, vehicle.engine.map_or(0, |it| it.gears.len()) as f32)?;
        check::magnitude("rpm", self.rpm)?;
        check::range("shifting_seconds", self.shifting_seconds, 0.0, 10.0).map(drop)
    }
}

impl WheelCarry {
    /// The checks that restoring it makes.
    pub fn validate(&self) -> Result<(), Error> {
        let values = [("rim_speed", self.rim_speed), ("angle", self.angle), ("compression", self.compression)];
        values.into_iter().try_for_each(|(what, value)| check::vector(what, Vec3::splat(value)).map(drop))
    }
}

impl Vehicles<'_> {
    pub fn read<T>(&self, index: usize, read: impl FnOnce(&VehicleDef<'_>, Option<Gearbox>, &[WheelCarry]) -> T) -> T {
        let (record, stored) = (&self.list[index], &self.wheels[self.list[index].range()]);
        let mut wheels = [WheelDef::new(Vec3::ZERO, 1.0); VehicleDef::MAX_WHEELS];
        let mut carries = [WheelCarry::default(); VehicleDef::MAX_WHEELS];
        for (place, wheel) in stored.iter().enumerate() {
            let WheelRecord { angle, compression, outcome, .. } = *wheel;
            wheels[place] = wheel.definition(stored[0].grip);
            carries[place] = WheelCarry { rim_speed: outcome.rim_speed, angle, compression };
        }
        let (mut gears, engine) = ([0.0; EngineDef::MAX_GEARS], &record.engine);
        let gearbox = Gearbox { gear: engine.gear, rpm: engine.rpm, shifting_seconds: engine.shifting_seconds };
        let definition = VehicleDef {
            wheels: &wheels[..stored.len()],
            engine: engine.is_fitted().then(|| engine.definition(&mut gears)),
            ..record.definition(stored)
        };
        read(&definition, engine.is_fitted().then_some(gearbox), &carries[..stored.len()])
    }

    pub fn restore(&mut self, index: usize, gearbox: Option<Gearbox>, wheels: &[Option<WheelCarry>]) {
        let record = &mut self.list[index];
        if let Some(Gearbox { gear, rpm, shifting_seconds }) = gearbox.filter(|_| record.engine.is_fitted()) {
            (record.engine.gear, record.engine.rpm, record.engine.shifting_seconds) = (gear, rpm, shifting_seconds);
        }
        for (wheel, carry) in self.wheels[record.range()].iter_mut().zip(wheels) {
            if let Some(WheelCarry { rim_speed, angle, compression }) = *carry {
                (wheel.outcome.rim_speed, wheel.angle, wheel.compression) = (rim_speed, angle, compression);
            }
        }
    }
}

impl Record {
    /// With no wheels or engine.
    fn definition(&self, wheels: &[WheelRecord]) -> VehicleDef<'static> {
        let [peak_slip, sliding_slip, peak_tangent, sliding_tangent, sliding_grip] = self.tyres;
        let angle = |tangent: f32, least: f32, most: f32| {
            let fits = |it: f32| libm::tanf(it) == tangent && (least..=most).contains(&it);
            preimage(libm::atanf(tangent), fits).clamp(least, most)
        };
        let peak_angle = angle(peak_tangent, 1e-3, 0.6);
        let sliding_angle = angle(sliding_tangent, 1.25 * peak_angle, 1.5);
        VehicleDef {
            torque: self.torque,
            grip: wheels[0].grip,
            tyres: SlipCurve { peak_slip, sliding_slip, peak_angle, sliding_angle, sliding_grip },
            suspension: Suspension {
                hertz: Some(self.hertz).filter(|&it| it > 0.0),
                damping_ratio: self.damping_ratio,
                travel: wheels.iter().any(|it| it.travel != 0.5 * it.radius).then_some(wheels[0].travel),
                anti_roll: self.anti_roll,
            },
            brake_torque: Some(self.brake_torque).filter(|&it| it >= 0.0),
            limited_slip: self.limited_slip,
            anti_lock: self.anti_lock != 0.0,
            traction_control: self.traction_control != 0.0,
            rolling_resistance: self.rolling_resistance,
            ..VehicleDef::new(&[])
        }
    }
}

impl WheelRecord {
    /// On a vehicle with this grip.
    fn definition(&self, grip: f32) -> WheelDef {
        let [steers, driven, handbrake] =
            [wheel_flags::STEERS, wheel_flags::DRIVEN, wheel_flags::HANDBRAKE].map(|bit| self.flags & bit != 0);
        WheelDef {
            width: Some(2.0 * self.half_width).filter(|&it| it != 0.6 * self.radius),
            steers,
            driven,
            handbrake: Some(handbrake).filter(|&it| it == steers),
            grip: Some(self.grip).filter(|&it| it != grip),
            inertia: Some(self.inertia).filter(|&it| it > 0.0),
            ..WheelDef::new(self.position, self.radius)
        }
    }
}

impl Engine {
    /// Only the products of the ratios and the final drive are kept. A power of two parts them again with no rounding.
    fn definition<'a>(&'a self, gears: &'a mut [f32]) -> EngineDef<'a> {
        let (forward, reverse) = (&self.ratios[2..][..self.gears as usize], -self.ratios[0]);
        let fits = |drive: &f32| forward.iter().chain([&reverse]).all(|it| (1e-2..=1e3).contains(&(it / drive)));
        let powers = [0].into_iter().chain(-6..10).map(|power| libm::ldexpf(1.0, power));
        let final_drive = powers.chain([1e-2, 1e3]).find(fits).unwrap_or(1.0);
        let ratio = |product: f32| (product / final_drive).clamp(1e-2, 1e3);
        gears.iter_mut().zip(forward).for_each(|(gear, &product)| *gear = ratio(product));
        let repeats = self.curve.iter().rev().take_while(|&&it| it == self.curve[MAX_POINTS - 1]).count();
        EngineDef {
            torque: self.torque,
            curve: &self.curve[..=MAX_POINTS - repeats],
            idle_rpm: self.idle_rpm,
            max_rpm: self.max_rpm,
            gears: &gears[..forward.len()],
            reverse: ratio(reverse),
            final_drive,
            shift_seconds: self.shift_seconds,
        }
    }
}
