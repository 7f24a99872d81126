//! What follows from where a vehicle's wheels are: their axles, their steering, and springs that suit the body.

use core::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Record, WheelDef, WheelRecord};
use crate::lanes::Lanes;
use crate::physics::constants::STANDARD_GRAVITY;
use crate::physics::geometry::Aabb;

/// By default a wheel sags by this share of its radius, which is 1.5 Hz for a car...
const SAG_RADII: f32 = 0.3;
/// ...or by less, so that the body's weight undoes no more than these shares of the springs' stiffness in pitch and in roll.
const LEANING_SHARES: Vec2 = Vec2::new(0.1, 0.15);
const LEAST_SAG_RADII: f32 = 0.03;
/// A wheel has at least this share of an even share of the weight, even if the body would tip off it.
const LEAST_SHARE: f32 = 0.05;

/// See [`Record::ackermann`]. If every wheel steers, those behind the middle turn the other way.
pub fn ackermann(wheels: &[WheelDef]) -> [f32; 3] {
    let middle_of = |wanted: &dyn Fn(&WheelDef) -> bool| {
        let chosen = || wheels.iter().filter(|it| wanted(it));
        chosen().next().map(|_| chosen().map(|it| it.position).sum::<Vec3>() / chosen().count() as f32)
    };
    let pivot = middle_of(&|it| !it.steers).or(middle_of(&|_| true)).unwrap_or_default();
    let leading = middle_of(&|it| it.steers && it.position.x > pivot.x).or(middle_of(&|it| it.steers)).unwrap_or(pivot);
    let base = (leading.x - pivot.x).abs();
    [pivot.x, if base > 0.1 * wheels[0].radius { base } else { 0.0 }, leading.z]
}

/// The wheel that mirrors this one about the vehicle's middle.
pub fn partner(wheels: &[WheelDef], place: usize) -> Option<usize> {
    let (middle, own) = (wheels.iter().map(|it| it.position.z).sum::<f32>() / wheels.len() as f32, &wheels[place]);
    let mirrored = own.position.with_z(2.0 * middle - own.position.z);
    let is_there = |it: &WheelDef| it.position.distance(mirrored) < 0.25 * own.radius;
    wheels.iter().position(is_there).filter(|_| !is_there(own))
}

impl Record {
    /// Shares out the weight as equal springs under a rigid body would, so that it rests level.
    pub(super) fn suit(&mut self, wheels: &mut [WheelRecord], centre: Vec3) {
        let count = wheels.len() as f32;
        let middle = wheels.iter().map(|it| it.position.xz()).sum::<Vec2>() / count;
        let moment = |of: fn(Vec2) -> f32| wheels.iter().map(|it| of(it.position.xz() - middle)).sum::<f32>();
        let (xx, xz, zz) = (moment(|it| it.x * it.x), moment(|it| it.x * it.y), moment(|it| it.y * it.y));
        // Wheels in one line cannot balance a lean across it.
        let (least, off) = (1e-5 * (xx + zz) + 1e-12, centre.xz() - middle);
        let (xx, zz) = (xx + least, zz + least);
        let slope = Vec2::new(zz * off.x - xz * off.y, xx * off.y - xz * off.x) / (xx * zz - xz * xz);
        let share =
            |it: &WheelRecord| Lanes::max(1.0 / count + slope.dot(it.position.xz() - middle), LEAST_SHARE / count);
        let (total, mut spread, mut height) = (wheels.iter().map(share).sum::<f32>(), Vec2::ZERO, 0.0);
        for wheel in wheels.iter_mut() {
            wheel.share = share(wheel) / total;
            let arm = (wheel.position - centre).xz();
            (spread, height) =
                (spread + arm * arm * wheel.share, height + (centre.y - wheel.position.y + wheel.radius) * wheel.share);
        }
        (self.suited_to, self.most_sag) = (centre, (spread * LEANING_SHARES).min_element() / Lanes::max(height, 1e-6));
        self.envelope = wheels.iter().fold(Aabb::EMPTY, |all, wheel| {
            let droop = STANDARD_GRAVITY / self.squared_rate(wheel, STANDARD_GRAVITY);
            let wheel_bounds = Aabb::around(wheel.position, Vec3::splat(wheel.radius + wheel.half_width));
            all.union(wheel_bounds.swept(Vec3::NEG_Y * droop)).union(wheel_bounds.swept(Vec3::Y * wheel.travel))
        });
    }

    /// A spring's stiffness for each kilogram that it bears.
    #[inline]
    pub(super) fn squared_rate(&self, wheel: &WheelRecord, gravity: f32) -> f32 {
        let sag = self.most_sag.clamp(LEAST_SAG_RADII * wheel.radius, SAG_RADII * wheel.radius);
        if self.hertz > 0.0 { (TAU * self.hertz) * (TAU * self.hertz) } else { Lanes::max(gravity, 1.0) / sag }
    }
}
