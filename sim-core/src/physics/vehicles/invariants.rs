//! What must hold of the vehicles.

use super::{Record, VehicleDef, Vehicles, WheelRecord, wheel_flags};
use crate::check::MAX_MAGNITUDE;
use crate::invariant::{Checked, HUGE, is_between, is_unit, is_within, require, rises};
use crate::memory::NONE;
use crate::physics::bodies::Bodies;
use crate::physics::constants::{MASS_KILOGRAMS, MAX_LOAD};

impl Vehicles<'_> {
    /// For bodies that have been checked.
    pub fn check(&self, bodies: &Bodies<'_>) -> Checked {
        let slots = self.list.iter().map(|it| it.slot);
        require(rises(slots.clone()) && slots.clone().all(|it| bodies.try_row(it).is_some()), "a vehicle has no body")?;
        let mut next = 0;
        for record in self.list.iter() {
            let is_next =
                record.first_wheel as usize == next && (1..=VehicleDef::MAX_WHEELS).contains(&(record.wheels as usize));
            let wheels =
                is_next.then(|| self.wheels.get(record.range())).flatten().ok_or("a vehicle has another's wheels")?;
            require(record.is_in_range(wheels), "a vehicle is out of range")?;
            require(wheels.iter().all(|it| it.is_in_range(record.wheels)), "a wheel is out of range")?;
            next += wheels.len();
        }
        require(next == self.wheels.len(), "a wheel has no vehicle")
    }
}

impl Record {
    fn is_in_range(&self, wheels: &[WheelRecord]) -> bool {
        let driven = wheels.iter().filter(|it| it.flags & wheel_flags::DRIVEN != 0).count();
        let [peak_slip, sliding_slip, peak_tangent, sliding_tangent, sliding_grip] = self.tyres;
        let has_tyres = is_between([peak_slip, sliding_slip, peak_tangent, sliding_tangent], 9e-4, 15.0)
            && sliding_slip > 1.2 * peak_slip
            && sliding_tangent > 1.2 * peak_tangent;
        let has_power = self.driven_wheels == driven as f32
            && (driven > 0 || self.torque == 0.0 && !self.engine.is_fitted())
            && is_between(self.torque, 0.0, MAX_LOAD)
            && is_between(self.brake_torque, -1.0, MAX_LOAD)
            && self.engine.is_in_range();
        let has_springs = (self.hertz == 0.0 || is_between(self.hertz, 0.3, 100.0))
            && is_between([self.damping_ratio, self.anti_roll], 0.0, 10.0)
            && is_between(self.most_sag, 0.0, HUGE * HUGE)
            && is_within(self.suited_to, HUGE)
            && self.envelope.is_sound();
        let steers = self.controls().validate().is_ok()
            && is_unit([self.steer_sine, self.steer_cosine])
            && is_within(self.ackermann, 3e3);
        has_tyres
            && has_power
            && has_springs
            && steers
            && is_between([sliding_grip, self.limited_slip, self.anti_lock, self.traction_control], 0.0, 1.0)
            && is_between(self.rolling_resistance, 0.0, MAX_MAGNITUDE)
    }
}

impl WheelRecord {
    /// On a vehicle with this many.
    fn is_in_range(&self, wheels: u32) -> bool {
        is_within(self.position, 1e3)
            && is_between([self.radius, self.half_width * 10.0], 9e-4, 1e3)
            && is_between([self.travel, self.grip], 0.0, 100.0)
            && (self.inertia == 0.0 || is_between(self.inertia, 1e-12, MASS_KILOGRAMS.1))
            && (self.partner == NONE || self.partner < wheels)
            && is_between(self.share, f32::MIN_POSITIVE, 1.001)
            && is_between(self.friction, 0.0, MAX_MAGNITUDE)
            && is_within([self.angle, self.compression, self.outcome.rim_speed], HUGE)
            && is_within(self.outcome, HUGE * HUGE)
            && is_within(self.normal, 1.001)
    }
}
