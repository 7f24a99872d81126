//! An engine and its gearbox.

use core::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};

use super::Controls;
use crate::invariant::{is_between, is_within, is_zeroed};
use crate::lanes::Lanes;
use crate::physics::constants::MAX_LOAD;
use crate::settings::builders;
use crate::{Error, check};

pub(super) const MAX_POINTS: usize = 8;
const RPM_PER_RADIAN_PER_SECOND: f32 = 60.0 / TAU;
/// Of the most rpm: it shifts up above the first, and down if that would leave it under the second.
const SHIFT_SHARES: [f32; 2] = [0.92, 0.7];
/// With no throttle it holds the wheels back by this share of its torque, at its most rpm.
const BRAKING_SHARE: f32 = 0.15;

/// An engine, with a clutch that slips below its idling speed.
///
/// ```
/// use sim_core::physics::EngineDef;
///
/// let diesel = EngineDef::new(900.0).with_max_rpm(2600.0).with_idle_rpm(600.0).with_gears(&[9.0, 5.0, 3.0, 1.7, 1.0]);
/// assert!(diesel.validate().is_ok());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EngineDef<'a> {
    /// At its best, in newton metres.
    pub torque: f32,
    /// Up to eight points, each a share of the most rpm and the share of the torque there, in order. It is level beyond its ends.
    pub curve: &'a [[f32; 2]],
    /// The default is 900.
    pub idle_rpm: f32,
    /// The default is 6,500.
    pub max_rpm: f32,
    /// Up to [`MAX_GEARS`](Self::MAX_GEARS) ratios, each lower than the last. The default is five, from 3.2 to 0.8.
    pub gears: &'a [f32],
    /// Its ratio. The default is 3.2.
    pub reverse: f32,
    /// Multiplies every ratio. The default is 3.5.
    pub final_drive: f32,
    /// How long a shift leaves the wheels with no torque. The default is 0.25.
    pub shift_seconds: f32,
}

impl<'a> EngineDef<'a> {
    /// The most forward gears.
    pub const MAX_GEARS: usize = 18;

    /// That of a family car, with this torque.
    pub const fn new(torque: f32) -> Self {
        Self {
            torque,
            curve: &[[0.0, 0.7], [0.6, 1.0], [1.0, 0.8]],
            idle_rpm: 900.0,
            max_rpm: 6500.0,
            gears: &[3.2, 2.0, 1.4, 1.0, 0.8],
            reverse: 3.2,
            final_drive: 3.5,
            shift_seconds: 0.25,
        }
    }

    builders! {
        with_curve(curve: &'a [[f32; 2]]),
        with_idle_rpm(idle_rpm: f32),
        with_max_rpm(max_rpm: f32),
        with_gears(gears: &'a [f32]),
        with_reverse(reverse: f32),
        with_final_drive(final_drive: f32),
        with_shift_seconds(shift_seconds: f32),
    }

    /// The checks that are made on a vehicle's.
    pub fn validate(&self) -> Result<(), Error> {
        check::range("an engine's torque", self.torque, 0.0, MAX_LOAD)?;
        check::range("the number of points in an engine's curve", self.curve.len() as f32, 1.0, MAX_POINTS as f32)?;
        self.curve.iter().try_fold(0.0, |least, &[speed, torque]| {
            check::range("a share of the torque in an engine's curve", torque, 0.0, 1.0)?;
            check::range("a share of the rpm in an engine's curve, in rising order,", speed, least, 1.0)
        })?;
        check::range("max_rpm", self.max_rpm, 1.0, 1e6)?;
        check::range("idle_rpm", self.idle_rpm, 0.0, self.max_rpm)?;
        check::range("the number of gears", self.gears.len() as f32, 1.0, Self::MAX_GEARS as f32)?;
        self.gears
            .iter()
            .try_fold(1e3, |most, &it| check::range("a gear's ratio, in falling order,", it, 1e-2, most))?;
        check::range("the ratio of reverse", self.reverse, 1e-2, 1e3)?;
        check::range("final_drive", self.final_drive, 1e-2, 1e3)?;
        check::range("shift_seconds", self.shift_seconds, 0.0, 10.0).map(drop)
    }
}

/// All zeroes for a vehicle that has none.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Engine {
    pub torque: f32,
    /// The last point is repeated to fill it.
    pub curve: [[f32; 2]; MAX_POINTS],
    pub idle_rpm: f32,
    pub max_rpm: f32,
    /// With the final drive: reverse, neutral, and the forward gears.
    pub ratios: [f32; EngineDef::MAX_GEARS + 2],
    pub gears: i32,
    pub shift_seconds: f32,
    pub gear: i32,
    pub shifting_seconds: f32,
    pub rpm: f32,
}

/// What reaches the driven wheels together.
#[derive(Clone, Copy)]
pub(super) struct Power {
    pub torque: f32,
    pub braking_torque: f32,
    /// Beyond which there is no torque, in radians a second.
    pub most_spin: f32,
}

impl Engine {
    pub fn new(it: &EngineDef<'_>) -> Self {
        let mut ratios = [0.0; EngineDef::MAX_GEARS + 2];
        ratios
            .iter_mut()
            .zip([-it.reverse, 0.0].iter().chain(it.gears))
            .for_each(|(to, from)| *to = from * it.final_drive);
        Self {
            torque: it.torque,
            curve: core::array::from_fn(|index| it.curve[index.min(it.curve.len() - 1)]),
            idle_rpm: it.idle_rpm,
            max_rpm: it.max_rpm,
            ratios,
            gears: it.gears.len() as i32,
            shift_seconds: it.shift_seconds,
            gear: 0,
            shifting_seconds: 0.0,
            rpm: it.idle_rpm,
        }
    }

    pub fn is_in_range(&self) -> bool {
        is_zeroed(self)
            || (1..=EngineDef::MAX_GEARS as i32).contains(&self.gears)
                && (-1..=self.gears).contains(&self.gear)
                && is_between(self.torque, 0.0, MAX_LOAD)
                && is_between(self.curve, 0.0, 1.0)
                && is_between(self.max_rpm, 1.0, 1e6)
                && is_between([self.idle_rpm, self.rpm], 0.0, self.max_rpm)
                && is_within(self.ratios, 1.001e6)
                && is_between([self.shift_seconds, self.shifting_seconds], 0.0, 10.0)
    }

    pub fn is_fitted(&self) -> bool {
        self.gears > 0
    }

    /// For one tick. `spin` is the mean of the driven wheels, and `rolling_spin` what that would be with no slip.
    pub fn run(&mut self, controls: &Controls, [spin, rolling_spin]: [f32; 2], seconds: f32) -> Power {
        let gear =
            controls.gear.map_or_else(|| self.choose_gear(controls.throttle, rolling_spin), |it| it.min(self.gears));
        self.shifting_seconds = Lanes::max(self.shifting_seconds - seconds, 0.0);
        // Into first or reverse, the clutch is already out.
        if core::mem::replace(&mut self.gear, gear) != gear && gear > 1 && self.rpm > self.idle_rpm {
            self.shifting_seconds = self.shift_seconds;
        }
        let (ratio, throttle) = (self.ratio(gear), controls.throttle.abs());
        let free = self.idle_rpm + throttle * (self.max_rpm - self.idle_rpm);
        let rpm = if gear == 0 { free } else { spin * ratio * RPM_PER_RADIAN_PER_SECOND };
        self.rpm = rpm.clamp(self.idle_rpm, self.max_rpm);
        let at_wheels = if self.shifting_seconds > 0.0 { 0.0 } else { self.torque * ratio };
        Power {
            torque: at_wheels * throttle * self.share_at(self.rpm / self.max_rpm),
            braking_torque: at_wheels.abs() * (1.0 - throttle) * BRAKING_SHARE * self.rpm / self.max_rpm,
            most_spin: self.max_rpm / RPM_PER_RADIAN_PER_SECOND * ratio.abs().recip_above(0.0),
        }
    }

    fn ratio(&self, gear: i32) -> f32 {
        self.ratios[(gear + 1) as usize]
    }

    fn choose_gear(&self, throttle: f32, rolling_spin: f32) -> i32 {
        if throttle < 0.0 || throttle == 0.0 && self.gear < 0 {
            return -1;
        }
        let share = |gear: i32| rolling_spin * self.ratio(gear) * RPM_PER_RADIAN_PER_SECOND / self.max_rpm;
        let lowest_under = |most: f32| (1..self.gears).find(|&gear| share(gear) < most).unwrap_or(self.gears);
        match self.gear {
            gear @ 1.. if self.shifting_seconds > 0.0 => gear,
            gear => gear.min(lowest_under(SHIFT_SHARES[1])).max(lowest_under(SHIFT_SHARES[0])),
        }
    }

    fn share_at(&self, speed: f32) -> f32 {
        let after = self.curve.partition_point(|point| point[0] < speed).min(MAX_POINTS - 1);
        let [[from, low], [to, high]] = [self.curve[after.saturating_sub(1)], self.curve[after]];
        low + (high - low) * ((speed - from) * (to - from).recip_above(1e-6)).clamp(0.0, 1.0)
    }
}
